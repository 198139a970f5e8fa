//! The keys of a keyboard, numbered as in the kernel's `input-event-codes.h`.

macro_rules! keys {
    ($($name:ident = $code:literal,)*) => {
        /// A key, by its place on a US keyboard: `W` is above `S` whatever the user's layout.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Key {
            $(#[doc = concat!("The ", stringify!($name), " key.")] $name,)*
        }

        impl Key {
            /// The key with this evdev code.
            pub(crate) fn from_code(code: u16) -> Option<Self> {
                match code {
                    $($code => Some(Self::$name),)*
                    _ => None,
                }
            }

            pub(crate) fn code(self) -> u16 {
                match self {
                    $(Self::$name => $code,)*
                }
            }
        }
    };
}

keys! {
    Escape = 1, Digit1 = 2, Digit2 = 3, Digit3 = 4, Digit4 = 5, Digit5 = 6, Digit6 = 7,
    Digit7 = 8, Digit8 = 9, Digit9 = 10, Digit0 = 11, Minus = 12, Equal = 13, Backspace = 14,
    Tab = 15, Q = 16, W = 17, E = 18, R = 19, T = 20, Y = 21, U = 22, I = 23, O = 24, P = 25,
    LeftBracket = 26, RightBracket = 27, Enter = 28, LeftCtrl = 29, A = 30, S = 31, D = 32,
    F = 33, G = 34, H = 35, J = 36, K = 37, L = 38, Semicolon = 39, Apostrophe = 40, Grave = 41,
    LeftShift = 42, Backslash = 43, Z = 44, X = 45, C = 46, V = 47, B = 48, N = 49, M = 50,
    Comma = 51, Period = 52, Slash = 53, RightShift = 54, KeypadMultiply = 55, LeftAlt = 56,
    Space = 57, CapsLock = 58, F1 = 59, F2 = 60, F3 = 61, F4 = 62, F5 = 63, F6 = 64, F7 = 65,
    F8 = 66, F9 = 67, F10 = 68, NumLock = 69, ScrollLock = 70, Keypad7 = 71, Keypad8 = 72,
    Keypad9 = 73, KeypadMinus = 74, Keypad4 = 75, Keypad5 = 76, Keypad6 = 77, KeypadPlus = 78,
    Keypad1 = 79, Keypad2 = 80, Keypad3 = 81, Keypad0 = 82, KeypadPeriod = 83, F11 = 87,
    F12 = 88, KeypadEnter = 96, RightCtrl = 97, KeypadDivide = 98, PrintScreen = 99,
    RightAlt = 100, Home = 102, Up = 103, PageUp = 104, Left = 105, Right = 106, End = 107,
    Down = 108, PageDown = 109, Insert = 110, Delete = 111, VolumeDown = 114, VolumeUp = 115,
    Pause = 119, LeftMeta = 125, RightMeta = 126, Menu = 127,
}

//! Turns SDL's events into Palmlight's. The layouts are those of `SDL_events.h`.

use super::library::RawEvent;
use crate::platform::display::MouseMode;
use crate::platform::input::{Edge, Event, Key, MouseButton};
use glam::Vec2;

/// The evdev code of each of USB's keyboard usages from 4 on, which are SDL's scancodes.
#[rustfmt::skip]
const CODES: [u8; 98] = [
    30, 48, 46, 32, 18, 33, 34, 35, 23, 36, 37, 38, 50, 49, 24, 25, 16, 19, 31, 20, 22, 47, 17, 45, 21, 44,
    2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 28, 1, 14, 15, 57, 12, 13, 26, 27, 43, 43, 39, 40, 41, 51, 52, 53, 58,
    59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 87, 88, 99, 70, 119, 110, 102, 104, 111, 107, 109, 106, 105, 108, 103,
    69, 98, 55, 74, 78, 96, 79, 80, 81, 75, 76, 77, 71, 72, 73, 82, 83, 86, 127,
];
/// Likewise, from 224 on.
const MODIFIERS: [u8; 8] = [29, 42, 56, 125, 97, 54, 100, 126];

fn key(scancode: i32) -> Option<Key> {
    let code = match usize::try_from(scancode).ok()? {
        128 => 115,
        129 => 114,
        at @ 224.. => *MODIFIERS.get(at - 224)?,
        at => *CODES.get(at.checked_sub(4)?)?,
    };
    Key::from_code(code.into())
}

/// The window is `height` of its own units high, and each is `scale` pixels.
pub(super) fn translate(
    RawEvent(words): &RawEvent,
    (height, scale): (f32, f32),
    mode: MouseMode,
    sink: &mut dyn FnMut(Event),
) {
    let (kind, byte) = (words[0], |word: usize, at: usize| words[word].to_ne_bytes()[at]);
    let edge = |down| if kind == down { Edge::Down } else { Edge::Up };
    let event = match kind {
        0x100 => Some(Event::Quit),
        // A window's: it is minimised, loses the keys, or is closed.
        0x200 => match byte(3, 0) {
            7 | 13 => Some(Event::FocusLost),
            14 => Some(Event::Quit),
            _ => None,
        },
        0x300 | 0x301 => {
            key(words[4]).filter(|_| byte(3, 1) == 0).map(|key| Event::Key(key, edge(0x300)))
        }
        0x400 => {
            let [x, y, across, down] = [5, 6, 7, 8].map(|at| words[at] as f32 * scale);
            sink(Event::MouseMoved(Vec2::new(across, -down)));
            (mode == MouseMode::Free)
                .then(|| Event::MouseAt(Vec2::new(x, height * scale - 1.0 - y)))
        }
        0x401 | 0x402 => [MouseButton::Left, MouseButton::Middle, MouseButton::Right]
            .get(usize::from(byte(4, 0)).wrapping_sub(1))
            .map(|&button| Event::MouseButton(button, edge(0x401))),
        0x403 => Some(Event::Wheel(words[5] as f32)),
        _ => None,
    };
    event.into_iter().for_each(sink);
}

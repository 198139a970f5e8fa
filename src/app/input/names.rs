//! How controls are spelt in saved bindings and in scripts, and named to the player.

use super::{Binding, Button};
use crate::{Error, ErrorKind, Key, MouseButton, PadAxis, PadButton, Result};
use std::fmt::{self, Debug, Display, Write};
use std::str::FromStr;

/// Private-use characters that the overlay draws as four buttons with one lit: south, east, west and north.
pub(crate) const FACE_BUTTON_ICONS: [char; 4] =
    ['\u{10ff00}', '\u{10ff01}', '\u{10ff02}', '\u{10ff03}'];

impl Button {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let keys = (0..128).filter_map(Key::from_code).map(Self::Key);
        keys.chain(MouseButton::ALL.map(Self::Mouse)).chain(PadButton::ALL.map(Self::Pad))
    }
}

/// The words of a variant's name, in lower case or with capitals.
fn words(variant: impl Debug, separator: char, is_lower: bool) -> impl Display {
    struct Words<'a, 'b>(&'a mut fmt::Formatter<'b>, char, bool);

    impl Write for Words<'_, '_> {
        fn write_str(&mut self, name: &str) -> fmt::Result {
            let Self(f, separator, is_lower) = self;
            let (name, mut last) = (name.trim_start_matches("Digit"), ' ');
            name.chars().try_for_each(|letter| {
                if std::mem::replace(&mut last, letter).is_lowercase() && !letter.is_lowercase() {
                    f.write_char(*separator)?;
                }
                f.write_char(if *is_lower { letter.to_ascii_lowercase() } else { letter })
            })
        }
    }

    fmt::from_fn(move |f| write!(Words(f, separator, is_lower), "{variant:?}"))
}

/// Its spelling, such as `key:left-shift`, `mouse:right`, `pad:south`, `pad:left-x`, `pad:left-x+`
/// or `pad:left-trigger-axis`. That never changes.
impl Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (device, name, ending): (_, &dyn Debug, _) = match self {
            Self::Button(Button::Key(key)) => ("key", key, ""),
            Self::Button(Button::Mouse(button)) => ("mouse", button, ""),
            Self::Button(Button::Pad(button)) => ("pad", button, ""),
            Self::Axis(axis) => {
                ("pad", axis, if axis.as_button().is_some() { "-axis" } else { "" })
            }
            Self::Positive(axis) => ("pad", axis, "+"),
            Self::Negative(axis) => ("pad", axis, "-"),
        };
        write!(f, "{device}:{}{ending}", words(name, '-', true))
    }
}

/// Reads a spelling, in any case. The name of a variant will do after the colon, as in `key:LeftShift`.
impl FromStr for Binding {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let letters = |text: &str| {
            let plain = text.to_ascii_lowercase().replace(['-', '_'], "").replace(":digit", ":");
            (plain, text.ends_with('-'))
        };
        let axes = PadAxis::ALL
            .into_iter()
            .flat_map(|axis| [Self::Axis, Self::Positive, Self::Negative].map(|form| form(axis)));
        let wanted = letters(text);
        Button::all()
            .map(Self::Button)
            .chain(axes)
            .find(|it| letters(&it.to_string()) == wanted)
            .ok_or_else(|| {
                let remedy =
                    "spell it like key:escape, key:left-shift, mouse:left, pad:south or pad:left-x";
                Error::new(
                    ErrorKind::InvalidData,
                    format!("\"{text:.80}\" is not a control"),
                    remedy,
                )
            })
    }
}

impl Binding {
    /// Its name for a player, in English: "Left Shift", "Bottom button", "Left stick ◀".
    pub fn name(self) -> impl Display {
        use PadButton as Pad;
        fmt::from_fn(move |f| {
            let (axis, arrows) = match self {
                Self::Button(Button::Key(key)) => return words(key, ' ', false).fmt(f),
                Self::Button(Button::Mouse(button)) => return write!(f, "{button:?} click"),
                Self::Button(Button::Pad(button)) => {
                    return f.write_str(match button {
                        Pad::South => "Bottom button",
                        Pad::East => "Right button",
                        Pad::West => "Left button",
                        Pad::North => "Top button",
                        Pad::Up => "D-pad ▲",
                        Pad::Down => "D-pad ▼",
                        Pad::Left => "D-pad ◀",
                        Pad::Right => "D-pad ▶",
                        Pad::LeftShoulder => "L1",
                        Pad::RightShoulder => "R1",
                        Pad::LeftTrigger => "L2",
                        Pad::RightTrigger => "R2",
                        Pad::LeftStick => "L3",
                        Pad::RightStick => "R3",
                        Pad::Start => "Start",
                        Pad::Select => "Select",
                        Pad::Home => "Home",
                    });
                }
                Self::Axis(axis) => (axis, ["", ""]),
                Self::Positive(axis) => (axis, [" ▶", " ▲"]),
                Self::Negative(axis) => (axis, [" ◀", " ▼"]),
            };
            match axis {
                PadAxis::LeftX | PadAxis::LeftY => {
                    write!(f, "Left stick{}", arrows[usize::from(axis == PadAxis::LeftY)])
                }
                PadAxis::RightX | PadAxis::RightY => {
                    write!(f, "Right stick{}", arrows[usize::from(axis == PadAxis::RightY)])
                }
                PadAxis::LeftTrigger => f.write_str("L2"),
                PadAxis::RightTrigger => f.write_str("R2"),
            }
        })
    }

    /// Its name for the overlay, where a face button is an icon of its place. Makers disagree on
    /// which letter goes where.
    pub fn prompt(self) -> impl Display {
        fmt::from_fn(move |f| match self {
            Self::Button(Button::Pad(button)) if (button as usize) < 4 => {
                f.write_char(FACE_BUTTON_ICONS[button as usize])
            }
            _ => self.name().fmt(f),
        })
    }

    /// Whether it is a pad's, and not the keyboard's or the mouse's.
    pub fn is_on_pad(self) -> bool {
        !matches!(self, Self::Button(Button::Key(_) | Button::Mouse(_)))
    }
}

//! The Pandora's controls: keyboard codes on one node, and a node without buttons for each nub.

use super::Capabilities;
use super::mapping::{BindingInput, BindingOutput, Mapping, Span, whole};
use crate::platform::input::{PadAxis, PadButton};
use evdev::{AbsoluteAxisCode as Abs, KeyCode};

const BUTTONS: [(PadButton, KeyCode); 12] = [
    (PadButton::South, KeyCode::KEY_PAGEDOWN),
    (PadButton::East, KeyCode::KEY_END),
    (PadButton::West, KeyCode::KEY_HOME),
    (PadButton::North, KeyCode::KEY_PAGEUP),
    (PadButton::Up, KeyCode::KEY_UP),
    (PadButton::Down, KeyCode::KEY_DOWN),
    (PadButton::Left, KeyCode::KEY_LEFT),
    (PadButton::Right, KeyCode::KEY_RIGHT),
    (PadButton::LeftShoulder, KeyCode::KEY_RIGHTSHIFT),
    (PadButton::RightShoulder, KeyCode::KEY_RIGHTCTRL),
    (PadButton::Start, KeyCode::KEY_LEFTALT),
    (PadButton::Select, KeyCode::KEY_LEFTCTRL),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PandoraPart {
    Buttons,
    LeftNub,
    RightNub,
}

impl PandoraPart {
    /// The name is not enough: any board's GPIO buttons have it, and a nub may be in a mouse mode.
    pub fn of(device: &Capabilities) -> Option<Self> {
        let is_stick = device.has_axes(&[Abs::ABS_X, Abs::ABS_Y]);
        match device.name.as_str() {
            "gpio-keys" if BUTTONS.iter().all(|&(_, key)| device.has_key(key)) => {
                Some(Self::Buttons)
            }
            "nub0" | "vsense66" if is_stick => Some(Self::LeftNub),
            "nub1" | "vsense67" if is_stick => Some(Self::RightNub),
            _ => None,
        }
    }

    pub(super) fn mapping(self) -> Mapping {
        let stick = |x, y| {
            let axes = [(x, Abs::ABS_X), (y, Abs::ABS_Y)];
            axes.map(|(axis, code)| (whole(axis), BindingInput::Axis(code, Span::Whole))).to_vec()
        };
        let bindings = match self {
            Self::LeftNub => stick(PadAxis::LeftX, PadAxis::LeftY),
            Self::RightNub => stick(PadAxis::RightX, PadAxis::RightY),
            Self::Buttons => {
                let buttons = BUTTONS.map(|(button, key)| (BindingOutput::Button(button), key));
                let optional = [
                    (BindingOutput::Button(PadButton::Home), KeyCode::KEY_MENU),
                    (whole(PadAxis::LeftTrigger), KeyCode::KEY_KPPLUS),
                    (whole(PadAxis::RightTrigger), KeyCode::KEY_KPMINUS),
                ];
                let keys = buttons.into_iter().chain(optional);
                keys.map(|(target, key)| (target, BindingInput::Key(key))).collect()
            }
        };
        Mapping { origin: "the Pandora's layout".into(), bindings }
    }
}

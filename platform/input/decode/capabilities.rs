//! What an event node says that it can report, and what kind of device that makes it.

use super::PandoraPart;
use evdev::{
    AbsoluteAxisCode as Abs, AttributeSet, BusType, KeyCode, PropType, RelativeAxisCode as Rel,
};
use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Identity {
    pub bus: u16,
    pub vendor: u16,
    pub product: u16,
    pub version: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct AxisRange {
    pub min: i32,
    pub max: i32,
    /// It has a fuzz, a flat or a resolution, which a switch would not.
    pub is_filtered: bool,
}

impl AxisRange {
    /// From 0 to 1. The kernel does not keep values within the range, which may be empty.
    pub fn fraction(self, value: i32) -> Option<f32> {
        let (min, max) = (f64::from(self.min), f64::from(self.max));
        (min != max).then(|| ((f64::from(value) - min) / (max - min)).clamp(0.0, 1.0) as f32)
    }

    pub fn is_digital(self) -> bool {
        (self.min, self.max) == (-1, 1) || !self.is_filtered
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Capabilities {
    pub name: String,
    pub identity: Identity,
    pub properties: AttributeSet<PropType>,
    pub keys: AttributeSet<KeyCode>,
    pub motions: AttributeSet<Rel>,
    /// Such as a lid's, or a headphone socket's.
    pub has_switches: bool,
    /// In the order of their codes.
    pub axes: Vec<(Abs, AxisRange)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum InputKind {
    Gamepad,
    Keyboard,
    Mouse,
    Touchscreen,
    Ignored,
}

impl fmt::Display for InputKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

/// Whether a console would act on the key. Those from mute on are for volume, power and media.
pub(super) fn is_console_key(key: KeyCode) -> bool {
    (KeyCode::KEY_ESC..=KeyCode::KEY_DELETE).contains(&key)
}

impl Capabilities {
    pub fn has_key(&self, key: KeyCode) -> bool {
        self.keys.contains(key)
    }

    pub fn range(&self, axis: Abs) -> Option<AxisRange> {
        self.axes.iter().find(|(known, _)| *known == axis).map(|&(_, range)| range)
    }

    #[inline(never)]
    pub fn has_axes(&self, axes: &[Abs]) -> bool {
        axes.iter().all(|&axis| self.range(axis).is_some())
    }

    pub fn can_type(&self) -> bool {
        self.keys.iter().any(is_console_key)
    }

    /// Whether the firmware reads it too, for volume, brightness, power, a hold switch or a lid. A plain
    /// keyboard declares those keys whether or not it has them.
    pub fn is_the_firmwares(&self) -> bool {
        use KeyCode as K;
        let keys = [
            K::KEY_MUTE,
            K::KEY_VOLUMEDOWN,
            K::KEY_VOLUMEUP,
            K::KEY_POWER,
            K::KEY_SLEEP,
            K::KEY_COFFEE,
            K::KEY_BRIGHTNESSDOWN,
            K::KEY_BRIGHTNESSUP,
        ];
        let is_built_in = self.identity.bus == BusType::BUS_HOST.0 || self.name == "keypad";
        (self.has_switches || keys.into_iter().any(|key| self.has_key(key)))
            && (is_built_in || !self.has_letters())
    }

    /// Whether a command could be typed or run with it.
    pub fn can_command(&self) -> bool {
        self.has_letters() || self.has_key(KeyCode::KEY_ENTER)
    }

    pub fn kind(&self) -> InputKind {
        if self.properties.contains(PropType::ACCELEROMETER) {
            InputKind::Ignored
        } else if PandoraPart::of(self).is_some() || self.is_pad() {
            InputKind::Gamepad
        } else if self.is_touchscreen() {
            InputKind::Touchscreen
        } else if self.has_letters() {
            InputKind::Keyboard
        } else if self.is_mouse() {
            InputKind::Mouse
        } else if self.can_type() {
            InputKind::Keyboard
        } else {
            InputKind::Ignored
        }
    }

    fn has_letters(&self) -> bool {
        (KeyCode::KEY_Q.0..=KeyCode::KEY_P.0).all(|code| self.has_key(KeyCode(code)))
    }

    pub(super) fn is_mouse(&self) -> bool {
        self.motions.contains(Rel::REL_X) && self.motions.contains(Rel::REL_Y)
    }

    fn is_tablet_or_touchpad(&self) -> bool {
        let tools = [KeyCode::BTN_TOOL_PEN, KeyCode::BTN_STYLUS, KeyCode::BTN_TOOL_FINGER];
        tools.into_iter().any(|tool| self.has_key(tool))
    }

    /// Axes do not identify a pad: sensors and keyboards have them, and some pads have none.
    fn is_pad(&self) -> bool {
        let has_buttons = self.has_key(KeyCode::BTN_DPAD_UP)
            || self
                .keys
                .iter()
                .any(|key| (KeyCode::BTN_TRIGGER..=KeyCode::BTN_EAST).contains(&key));
        // A mouse's 17th button has a joystick's code, and virtual keyboards declare every code.
        let is_by_accident =
            !self.has_axes(&[Abs::ABS_X]) && (self.is_mouse() || self.has_letters());
        has_buttons && !is_by_accident && !self.is_tablet_or_touchpad()
    }

    fn is_touchscreen(&self) -> bool {
        let has_position = self.has_axes(&[Abs::ABS_X, Abs::ABS_Y])
            || self.has_axes(&[Abs::ABS_MT_POSITION_X, Abs::ABS_MT_POSITION_Y]);
        // Older drivers set no property.
        let senses_contact =
            self.has_key(KeyCode::BTN_TOUCH) || self.has_axes(&[Abs::ABS_PRESSURE]);
        let is_indirect =
            self.is_tablet_or_touchpad() || self.properties.contains(PropType::POINTER);
        has_position
            && (self.properties.contains(PropType::DIRECT) || senses_contact && !is_indirect)
    }
}

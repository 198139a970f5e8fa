//! Descriptions of typical devices, for the fakes and for uinput.

use crate::platform::input::decode::{AxisRange, Capabilities, Identity};
use evdev::{AbsoluteAxisCode as Abs, EventType, InputEvent, KeyCode, PropType, RelativeAxisCode};

pub const REPORT: (u16, u16, i32) = (0, 0, 0);
pub const DROPPED: (u16, u16, i32) = (0, 3, 0);

pub fn key(key: KeyCode, value: i32) -> (u16, u16, i32) {
    (EventType::KEY.0, key.0, value)
}

pub fn axis(axis: evdev::AbsoluteAxisCode, value: i32) -> (u16, u16, i32) {
    (EventType::ABSOLUTE.0, axis.0, value)
}

pub fn raw(events: &[(u16, u16, i32)]) -> Vec<InputEvent> {
    events.iter().map(|&(kind, code, value)| InputEvent::new(kind, code, value)).collect()
}

pub fn device(
    name: &str,
    keys: impl IntoIterator<Item = u16>,
    axes: &[(u16, i32, i32)],
) -> Capabilities {
    let range = |&(code, min, max)| (Abs(code), AxisRange { min, max, is_filtered: false });
    let mut axes: Vec<_> = axes.iter().map(range).collect();
    axes.sort_by_key(|(axis, _)| axis.0);
    Capabilities {
        name: name.into(),
        identity: Identity { bus: 3, vendor: 0x1234, product: 0x5678, version: 0x0110 },
        keys: keys.into_iter().map(KeyCode).collect(),
        axes,
        ..Default::default()
    }
}

/// Laid out as xpad does it, with the GUID `PAD_GUID`.
pub fn pad() -> Capabilities {
    let sticks = [0, 1, 3, 4].map(|code| (code, -100, 100));
    let rest = [(2, 0, 100), (5, 0, 100), (16, -1, 1), (17, -1, 1)];
    device(
        "Test pad",
        [304, 305, 307, 308, 310, 311, 314, 315, 316, 317, 318],
        &[sticks, rest].concat(),
    )
}

pub const PAD_GUID: &str = "03000000341200007856000010010000";

pub fn keyboard() -> Capabilities {
    device("Test keyboard", 1..=111, &[])
}

pub fn mouse() -> Capabilities {
    let motions = [0, 1, 8].map(RelativeAxisCode).into_iter().collect();
    Capabilities { motions, ..device("Test mouse", 272..=274, &[]) }
}

pub fn touchscreen() -> Capabilities {
    let axes = [(47, 0, 9), (53, 0, 800), (54, 0, 400), (57, 0, 65535)];
    Capabilities {
        properties: [PropType::DIRECT].into_iter().collect(),
        ..device("Test screen", [330], &axes)
    }
}

pub fn gpio_keys(keys: impl IntoIterator<Item = u16>) -> Capabilities {
    let identity = Identity { bus: 0x19, vendor: 1, product: 1, version: 0x100 };
    Capabilities { identity, ..device("gpio-keys", keys, &[]) }
}

pub fn pandora() -> [Capabilities; 3] {
    let nub = |name| device(name, [], &[(0, -256, 256), (1, -256, 256)]);
    let buttons = [29, 54, 56, 74, 78, 97, 102, 103, 104, 105, 106, 107, 108, 109, 139, 152];
    [gpio_keys(buttons), nub("nub0"), nub("nub1")]
}

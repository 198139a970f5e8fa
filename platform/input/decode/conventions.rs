//! Maps a pad that has no mapping line, by the kernel's gamepad specification and by the habits of
//! the drivers that are older than it.

use super::Capabilities;
use super::mapping::{BindingInput, BindingOutput, Mapping, Span, whole};
use crate::platform::input::PadAxis::{self, LeftX, LeftY, RightX, RightY};
use crate::platform::input::PadButton::{self, *};
use evdev::{AbsoluteAxisCode as Abs, KeyCode};

const MICROSOFT: u16 = 0x045e;
const VALVE: u16 = 0x28de;
/// Its vendor and its product.
const SWITCH_PRO: (u16, u16) = (0x057e, 0x2009);

/// Each button, its code on a gamepad, and its code on the common USB pads that pose as joysticks.
const BUTTONS: [(PadButton, KeyCode, KeyCode); 13] = [
    (South, KeyCode::BTN_SOUTH, KeyCode::BTN_THUMB2),
    (East, KeyCode::BTN_EAST, KeyCode::BTN_THUMB),
    (West, KeyCode::BTN_WEST, KeyCode::BTN_TOP),
    (North, KeyCode::BTN_NORTH, KeyCode::BTN_TRIGGER),
    (LeftShoulder, KeyCode::BTN_TL, KeyCode::BTN_TOP2),
    (RightShoulder, KeyCode::BTN_TR, KeyCode::BTN_PINKIE),
    (LeftTrigger, KeyCode::BTN_TL2, KeyCode::BTN_BASE),
    (RightTrigger, KeyCode::BTN_TR2, KeyCode::BTN_BASE2),
    (Select, KeyCode::BTN_SELECT, KeyCode::BTN_BASE3),
    (Start, KeyCode::BTN_START, KeyCode::BTN_BASE4),
    (LeftStick, KeyCode::BTN_THUMBL, KeyCode::BTN_BASE5),
    (RightStick, KeyCode::BTN_THUMBR, KeyCode::BTN_BASE6),
    (Home, KeyCode::BTN_MODE, KeyCode(KeyCode::BTN_BASE6.0 + 1)),
];

const DPAD: [(PadButton, KeyCode); 4] = [
    (Left, KeyCode::BTN_DPAD_LEFT),
    (Right, KeyCode::BTN_DPAD_RIGHT),
    (Up, KeyCode::BTN_DPAD_UP),
    (Down, KeyCode::BTN_DPAD_DOWN),
];

/// A shoulder button may be analogue alone.
const SHOULDERS: [(PadButton, KeyCode, Abs); 2] = [
    (LeftShoulder, KeyCode::BTN_TL, Abs::ABS_HAT1Y),
    (RightShoulder, KeyCode::BTN_TR, Abs::ABS_HAT1X),
];

const XY: [Abs; 2] = [Abs::ABS_X, Abs::ABS_Y];
const Z_RZ: [Abs; 2] = [Abs::ABS_Z, Abs::ABS_RZ];

pub(super) fn mapping(pad: &Capabilities) -> Mapping {
    let first_of = |pairs: &[[Abs; 2]]| pairs.iter().copied().find(|pair| pad.has_axes(pair));
    let right_stick = first_of(&[[Abs::ABS_RX, Abs::ABS_RY], Z_RZ]);
    // A trigger starts at zero. The same codes on a joystick are hats, which rest in the middle.
    let is_trigger = |axis| pad.range(axis).is_some_and(|range| range.min >= 0);
    let triggers = Some([Abs::ABS_HAT2Y, Abs::ABS_HAT2X])
        .filter(|pair| pair.iter().copied().all(is_trigger))
        .or_else(|| first_of(&[[Abs::ABS_BRAKE, Abs::ABS_GAS], Z_RZ]))
        .filter(|&pair| Some(pair) != right_stick);

    let mut bindings = Vec::new();
    let (is_gamepad, goes_by_labels) = (pad.has_key(KeyCode::BTN_SOUTH), goes_by_xbox_labels(pad));
    for (number, (button, gamepad_key, joystick_key)) in (0..).zip(BUTTONS) {
        let gamepad_key =
            if is_numbered(pad) { KeyCode(KeyCode::BTN_SOUTH.0 + number) } else { gamepad_key };
        let target = match button {
            LeftTrigger | RightTrigger if triggers.is_some() => continue,
            LeftTrigger => whole(PadAxis::LeftTrigger),
            RightTrigger => whole(PadAxis::RightTrigger),
            West if goes_by_labels => BindingOutput::Button(North),
            North if goes_by_labels => BindingOutput::Button(West),
            button => BindingOutput::Button(button),
        };
        if pad.has_key(gamepad_key) {
            bindings.push((target, BindingInput::Key(gamepad_key)));
        } else if !is_gamepad && pad.has_key(joystick_key) {
            bindings.push((target, BindingInput::Key(joystick_key)));
        }
    }

    for (button, key, axis) in SHOULDERS {
        if is_gamepad && !pad.has_key(key) && is_trigger(axis) {
            bindings.push((BindingOutput::Button(button), BindingInput::Axis(axis, Span::Whole)));
        }
    }

    // Buttons come first, as a pad that has them may use its hat for a touchpad. With neither, and
    // no second stick, X and Y are most likely the d-pad.
    let cross = first_of(&[[Abs::ABS_HAT0X, Abs::ABS_HAT0Y], XY])
        .filter(|&pair| pair != XY || right_stick.is_none());
    for (at, (button, key)) in DPAD.into_iter().enumerate() {
        let half = cross
            .map(|axes| BindingInput::Axis(axes[at / 2], [Span::Negative, Span::Positive][at % 2]));
        let source = pad.has_key(key).then_some(BindingInput::Key(key)).or(half);
        bindings.extend(source.map(|source| (BindingOutput::Button(button), source)));
    }

    for (axes, codes) in [
        ([LeftX, LeftY], first_of(&[XY])),
        ([RightX, RightY], right_stick),
        ([PadAxis::LeftTrigger, PadAxis::RightTrigger], triggers),
    ] {
        let sources = codes.into_iter().flatten().map(|code| BindingInput::Axis(code, Span::Whole));
        bindings.extend(axes.map(whole).into_iter().zip(sources));
    }
    Mapping { origin: "the kernel's conventions".into(), bindings }
}

/// Without hid-nintendo, generic HID numbers a Switch Pro's buttons in the order of `BUTTONS`.
fn is_numbered(pad: &Capabilities) -> bool {
    (pad.identity.vendor, pad.identity.product) == SWITCH_PRO && pad.has_key(KeyCode::BTN_C)
}

/// BTN_X has the number of BTN_NORTH, yet xpad, hid-steam and generic HID send it for the button
/// marked X, which is on the left.
fn goes_by_xbox_labels(pad: &Capabilities) -> bool {
    let is_xpad = pad.has_axes(&Z_RZ) && !pad.has_key(KeyCode::BTN_TL2);
    let is_generic_hid = pad.has_key(KeyCode::BTN_C) && pad.has_key(KeyCode::BTN_Z);
    let has_known_maker = matches!(pad.identity.vendor, MICROSOFT | VALVE);
    pad.has_key(KeyCode::BTN_SOUTH)
        && !is_numbered(pad)
        && (is_xpad || is_generic_hid || has_known_maker)
}

//! The built-in pads of retro handhelds. Their firmwares' mapping lines often go by label, and the
//! button marked A is on the right.

use super::mapping::{BindingInput, BindingOutput, Mapping, Span, whole};
use super::{Capabilities, Identity};
use crate::platform::input::PadAxis::{self, LeftX, LeftY, RightX, RightY};
use crate::platform::input::PadButton::*;
use evdev::{AbsoluteAxisCode as Abs, KeyCode};

const HARDKERNEL: u16 = 0x484b;
/// The RG351's controller, and the pad that muOS makes.
const OPEN_SIM_HARDWARE: (u16, u16) = (0x1209, 0x3100);
const MUOS: u16 = 0x756d;

/// Anbernic's H700 handhelds, on the vendor's kernel. Any board's GPIO buttons have the same ids.
fn is_h700(pad: &Capabilities) -> bool {
    matches!(pad.identity, Identity { bus: 0x19, vendor: 1, product: 1, .. })
        && (304..=312).all(|code| pad.has_key(KeyCode(code)))
        && pad.has_axes(&[Abs::ABS_HAT0X])
}

/// For a pad that has no line, and does not follow the kernel's conventions.
pub(super) fn mapping(pad: &Capabilities) -> Option<Mapping> {
    let buttons =
        [East, South, West, North, LeftShoulder, RightShoulder, Select, Start, Home, LeftStick];
    let others = [
        whole(PadAxis::LeftTrigger),
        whole(PadAxis::RightTrigger),
        BindingOutput::Button(RightStick),
    ];
    let keys =
        buttons.map(BindingOutput::Button).into_iter().chain(others).zip((304..).map(KeyCode));
    let keys =
        keys.filter(|&(_, key)| pad.has_key(key)).map(|(to, key)| (to, BindingInput::Key(key)));
    let halves = [Abs::ABS_HAT0X, Abs::ABS_HAT0Y]
        .map(|axis| [Span::Negative, Span::Positive].map(|half| BindingInput::Axis(axis, half)));
    let cross = [Left, Right, Up, Down]
        .map(BindingOutput::Button)
        .into_iter()
        .zip(halves.into_iter().flatten());
    let sticks = [LeftX, LeftY, RightX, RightY]
        .into_iter()
        .zip((2..).map(Abs))
        .filter(|it| pad.has_axes(&[it.1]));
    let sticks = sticks.map(|(to, axis)| (whole(to), BindingInput::Axis(axis, Span::Whole)));
    is_h700(pad).then(|| Mapping {
        origin: "the H700's layout".into(),
        bindings: keys.chain(cross).chain(sticks).collect(),
    })
}

/// Exchanges both pairs of face buttons, if a line has put `South` on what is known to be the right one.
pub(super) fn by_position(mut mapping: Mapping, pad: &Capabilities) -> Mapping {
    let Identity { vendor, product, .. } = pad.identity;
    let is_bottom_first = match vendor {
        HARDKERNEL => true,
        _ if is_h700(pad) || vendor == MUOS || (vendor, product) == OPEN_SIM_HARDWARE => false,
        _ => return mapping,
    };
    let code = |button| {
        mapping.bindings.iter().find_map(|binding| match *binding {
            (BindingOutput::Button(own), BindingInput::Key(key)) if own == button => Some(key.0),
            _ => None,
        })
    };
    if code(South)
        .zip(code(East))
        .is_some_and(|(south, east)| south.abs_diff(east) == 1 && (south < east) != is_bottom_first)
    {
        for (target, _) in &mut mapping.bindings {
            let pairs = [(South, East), (East, South), (West, North), (North, West)];
            let other = pairs.into_iter().find(|pair| *target == BindingOutput::Button(pair.0));
            *target = other.map_or(*target, |pair| BindingOutput::Button(pair.1));
        }
        mapping.origin += ", with its face buttons by position";
    }
    mapping
}

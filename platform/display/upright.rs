//! Works out how a screen is mounted, since most handhelds' panels were made for phones.

use super::Rotation;
use super::machine::Machine;
use glam::UVec2;
use std::fmt;

/// A rotation, and what it is known from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Upright(pub Rotation, pub &'static str);

impl fmt::Display for Upright {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "turned by {} degrees, {}", self.0 as u32 * 90, self.1)
    }
}

fn clockwise(quarters: u8) -> Rotation {
    [Rotation::None, Rotation::Quarter, Rotation::Half, Rotation::ThreeQuarters]
        [usize::from(quarters % 4)]
}

/// `panel` is what the kernel says of the panel, if it says that it is turned.
pub(super) fn of_panel(machine: &dyn Machine, panel: Rotation) -> Upright {
    match (machine.sdl_rotation(), panel, machine.fbcon_rotation()) {
        (Some(anticlockwise), ..) => {
            Upright(clockwise(4 - anticlockwise % 4), "as SDL_ROTATION asks")
        }
        (_, Rotation::None, Some(quarters @ 1..)) => {
            Upright(clockwise(quarters), "as the text console is")
        }
        (_, Rotation::None, _) => Upright(panel, "since nothing asks for more"),
        _ => Upright(panel, "as the panel's orientation asks"),
    }
}

/// A handheld's firmware may say nothing at all, and leave it to its SDL to turn a tall framebuffer.
pub(super) fn of_framebuffer(machine: &dyn Machine, size: UVec2) -> Upright {
    match of_panel(machine, Rotation::None) {
        Upright(Rotation::None, _) if size.x < size.y && machine.sdl_rotation().is_none() => {
            Upright(Rotation::ThreeQuarters, "since the framebuffer is taller than it is wide")
        }
        known => known,
    }
}

#[cfg(test)]
mod tests {
    use super::super::fakes::FakeMachine;
    use super::*;

    #[test]
    fn the_firmwares_word_beats_the_panels_which_beats_the_consoles_which_beats_the_shape() {
        use Rotation::*;
        let machine = |sdl_rotation, fbcon_rotation| FakeMachine {
            sdl_rotation,
            fbcon_rotation,
            ..FakeMachine::default()
        };
        let (unset, tall) = (Option::None, UVec2::new(480, 640));
        assert_eq!(of_panel(&machine(Some(1), Some(2)), Quarter).0, ThreeQuarters);
        assert_eq!(of_panel(&machine(unset, Some(2)), Quarter).0, Quarter);
        assert_eq!(of_panel(&machine(unset, Some(3)), None).0, ThreeQuarters);
        assert_eq!(of_framebuffer(&machine(unset, Some(1)), tall).0, Quarter);
        assert_eq!(of_framebuffer(&machine(unset, Some(0)), tall).0, ThreeQuarters);
        assert_eq!(of_framebuffer(&machine(Some(0), unset), tall).0, None);
        assert_eq!(of_framebuffer(&machine(unset, unset), UVec2::new(640, 480)).0, None);
    }
}

//! Turns a finger or the mouse into pointing, taps and scrolling.

use super::layout::{Layout, ROW, Spot};
use crate::overlay::place::Screen;
use crate::{Input, MouseButton, Vec2};

#[derive(Clone, Copy, Debug)]
pub(super) enum Gesture {
    Point(Spot),
    /// Down and up again over one spot.
    Tap(Spot),
    /// By this many rows towards the end of the list.
    Scroll(isize),
}

/// A finger, or the left button, that came down on the menu.
#[derive(Clone, Copy, Debug)]
struct Grip {
    /// `None` for the mouse.
    finger: Option<usize>,
    /// Where it came down, until it drags.
    spot: Option<Spot>,
    /// The height in pixels that dragging counts from.
    height: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pointer {
    mouse: Vec2,
    /// What a smooth wheel has turned short of a notch.
    wheel: f32,
    grip: Option<Grip>,
}

impl Pointer {
    /// A mouse that merely lies over the menu takes no focus.
    pub fn starting(input: &Input) -> Self {
        Self { mouse: input.mouse_position(), ..Self::default() }
    }

    pub fn gesture(&mut self, input: &Input, layout: &Layout, screen: Screen) -> Option<Gesture> {
        let (mouse, spot_at) = (input.mouse_position(), |pixel| layout.spot(pixel, screen));
        let has_moved = std::mem::replace(&mut self.mouse, mouse) != mouse;
        let touches = input.touches().iter().filter(|touch| touch.pressed());
        let press = (touches.map(|touch| (Some(touch.finger()), touch.position())))
            .chain(input.pressed(MouseButton::Left).then_some((None, mouse)))
            .find_map(|(finger, at)| Some(Grip { finger, spot: Some(spot_at(at)?), height: at.y }));
        self.grip = press.or(self.grip);
        let Some(mut grip) = self.grip.take() else {
            let turned = self.wheel - input.wheel();
            self.wheel = turned.fract();
            return match turned as isize {
                0 => spot_at(mouse).filter(|_| has_moved).map(Gesture::Point),
                rows => Some(Gesture::Scroll(rows)),
            };
        };
        let (at, is_down) = match grip.finger {
            None => (mouse, input.held(MouseButton::Left)),
            Some(finger) => {
                let touch = input.touches().iter().rfind(|touch| touch.finger() == finger)?;
                (touch.position(), !touch.released())
            }
        };
        if !is_down {
            let row = |spot| if let Spot::Previous(row) = spot { Spot::Row(row) } else { spot };
            return grip
                .spot
                .filter(|&spot| spot_at(at).map(row) == Some(row(spot)))
                .map(Gesture::Tap);
        }
        let rows = ((at.y - grip.height) / (ROW * screen.unit)) as isize;
        if rows != 0 {
            (grip.spot, grip.height) = (None, grip.height + rows as f32 * ROW * screen.unit);
        }
        self.grip = Some(grip);
        if rows != 0 { Some(Gesture::Scroll(rows)) } else { press?.spot.map(Gesture::Point) }
    }
}

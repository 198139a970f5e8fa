//! Turns the d-pad, the stick and the keys into navigation steps, with auto-repeat.

use crate::{Button, Input, Key, PadButton, Vec2};

/// In seconds.
const FIRST_REPEAT: f32 = 0.4;
const NEXT_REPEAT: f32 = 0.1;
/// Hysteresis: a stick engages at the first tilt and releases under the second, so that jitter
/// around either makes no steps.
const ENGAGING_TILT: f32 = 0.55;
const RELEASING_TILT: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    fn buttons(self) -> [Button; 3] {
        let (pad, arrow, letter) = match self {
            Self::Up => (PadButton::Up, Key::Up, Key::W),
            Self::Down => (PadButton::Down, Key::Down, Key::S),
            Self::Left => (PadButton::Left, Key::Left, Key::A),
            Self::Right => (PadButton::Right, Key::Right, Key::D),
        };
        [pad.into(), arrow.into(), letter.into()]
    }

    fn tilt(self, stick: Vec2) -> f32 {
        match self {
            Self::Up => stick.y,
            Self::Down => -stick.y,
            Self::Left => -stick.x,
            Self::Right => stick.x,
        }
    }

    fn of(stick: Vec2) -> Option<Self> {
        let least = ENGAGING_TILT.max(stick.abs().max_element());
        Self::ALL.into_iter().find(|direction| direction.tilt(stick) >= least)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NavigationStep {
    pub direction: Direction,
    pub is_repeat: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Navigation {
    stick: Option<Direction>,
    /// With the seconds until it repeats.
    held: Option<(Direction, f32)>,
}

impl Navigation {
    /// A stick that is tilted already makes no step.
    pub fn starting(input: &Input) -> Self {
        Self { stick: Direction::of(input.left_stick()), held: None }
    }

    pub fn step(&mut self, input: &Input, dt: f32) -> Option<NavigationStep> {
        let (tilt, before) = (input.left_stick(), self.stick);
        self.stick = before.filter(|way| way.tilt(tilt) > RELEASING_TILT).or(Direction::of(tilt));
        let pressed = (Direction::ALL.into_iter())
            .find(|way| way.buttons().into_iter().any(|button| input.pressed(button)));
        if let Some(direction) = pressed.or(self.stick.filter(|_| self.stick != before)) {
            self.held = Some((direction, FIRST_REPEAT));
            return Some(NavigationStep { direction, is_repeat: false });
        }
        self.held = self.held.filter(|&(way, _)| {
            self.stick == Some(way) || way.buttons().into_iter().any(|button| input.held(button))
        });
        let (direction, wait) = self.held.as_mut()?;
        *wait -= dt;
        (*wait <= 0.0).then(|| {
            *wait = (*wait + NEXT_REPEAT).max(0.0);
            NavigationStep { direction: *direction, is_repeat: true }
        })
    }
}

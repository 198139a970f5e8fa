//! The state of one pad.

use super::buttons::{Buttons, Phase};
use crate::{PadAxis, PadButton};
use glam::Vec2;

/// A trigger rests against a stop, so it needs less than a stick.
const MAX_TRIGGER_DEAD_ZONE: f32 = 0.04;

/// One pad in this frame. Every make has the same layout, by position.
#[derive(Clone, Debug)]
pub struct Pad {
    pub(super) number: usize,
    /// `None` while nothing is plugged in.
    pub(super) name: Option<String>,
    pub(super) dead_zone: f32,
    pub(super) buttons: Buttons,
    pub(super) axes: Axes,
    pub(super) last_axes: Axes,
}

/// As the pad reports them, by `PadAxis`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Axes(pub [f32; 6]);

impl Axes {
    /// A scaled radial dead zone: what lies past it is rescaled to start from zero.
    pub fn read(&self, axis: PadAxis, dead_zone: f32) -> f32 {
        let (partner, dead_zone) = match axis {
            PadAxis::LeftX => (Some(PadAxis::LeftY), dead_zone),
            PadAxis::LeftY => (Some(PadAxis::LeftX), dead_zone),
            PadAxis::RightX => (Some(PadAxis::RightY), dead_zone),
            PadAxis::RightY => (Some(PadAxis::RightX), dead_zone),
            PadAxis::LeftTrigger | PadAxis::RightTrigger => {
                (None, dead_zone.min(MAX_TRIGGER_DEAD_ZONE))
            }
        };
        let tilt =
            Vec2::new(self.0[axis as usize], partner.map_or(0.0, |other| self.0[other as usize]));
        tilt.normalize_or_zero().x
            * ((tilt.length() - dead_zone) / (1.0 - dead_zone)).clamp(0.0, 1.0)
    }
}

impl Pad {
    pub(super) fn unplugged(number: usize, dead_zone: f32) -> Self {
        let (buttons, axes, last_axes) = Default::default();
        Self { number, name: None, dead_zone, buttons, axes, last_axes }
    }
    /// Its number, from 0. It keeps that until it is pulled out; a new pad takes the lowest free.
    pub fn number(&self) -> usize {
        self.number
    }

    /// What the device calls itself.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// Whether a button is down.
    pub fn held(&self, button: PadButton) -> bool {
        self.buttons.is(Phase::Held, button as u8)
    }

    /// Whether a button went down since the last frame, even if it is up again.
    pub fn pressed(&self, button: PadButton) -> bool {
        self.buttons.is(Phase::Pressed, button as u8)
    }

    /// Whether a button came up since the last frame.
    pub fn released(&self, button: PadButton) -> bool {
        self.buttons.is(Phase::Released, button as u8)
    }

    /// An axis, past its dead zone.
    pub fn axis(&self, axis: PadAxis) -> f32 {
        self.axes.read(axis, self.dead_zone)
    }

    /// The left stick, with +Y up and a length of at most 1.
    pub fn left_stick(&self) -> Vec2 {
        Vec2::new(self.axis(PadAxis::LeftX), self.axis(PadAxis::LeftY))
    }

    /// The right stick, with +Y up and a length of at most 1.
    pub fn right_stick(&self) -> Vec2 {
        Vec2::new(self.axis(PadAxis::RightX), self.axis(PadAxis::RightY))
    }

    pub(super) fn release_all(&mut self) {
        self.buttons.release_all();
        self.axes = Axes::default();
    }
}

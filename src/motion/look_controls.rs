//! The controls that turn a camera.

use super::seconds;
use crate::{Input, Key, MouseButton, MouseMode};
use glam::Vec2;

/// Radians a second at full tilt of a stick, and radians a pixel of the mouse.
const TURN_RATE: f32 = 2.0;
const MOUSE_RATE: f32 = 0.004;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LookControls {
    pub sensitivity: f32,
    pub mouse: MouseMode,
}

impl LookControls {
    pub const DEFAULT: Self = Self { sensitivity: 1.0, mouse: MouseMode::Free };

    /// Radians to the right and upwards.
    pub fn read(self, input: &Input, dt: f32) -> Vec2 {
        let keys = Vec2::new(input.axis(Key::Left, Key::Right), input.axis(Key::Down, Key::Up));
        let tilt = (keys + input.right_stick()).clamp(Vec2::NEG_ONE, Vec2::ONE);
        let mut turn = tilt * TURN_RATE * seconds(dt);
        if self.mouse != MouseMode::Free || input.held(MouseButton::Left) {
            turn += input.mouse_motion() * MOUSE_RATE;
        }
        turn * self.sensitivity
    }
}

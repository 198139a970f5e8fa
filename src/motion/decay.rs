//! Exponential decay, integrated exactly over a frame, so damping is frame-rate independent.

use std::ops::{Add, Mul};

/// One step of `x' = input - rate * x`, with the input steady throughout.
#[derive(Clone, Copy)]
pub(super) struct Decay {
    /// The share of `x` that is left at the end.
    pub left: f32,
    /// That share's mean over the step.
    pub mean: f32,
    /// The mean of what the input adds to `x`, as a share of `input * dt`.
    pub mean_gain: f32,
}

impl Decay {
    pub fn new(rate: f32, dt: f32) -> Self {
        let x = f64::from(rate) * f64::from(dt);
        // Near 0 the quotient cancels to nothing, and its series takes over.
        let mean_gain = if x < 1e-5 { 0.5 - x / 6.0 } else { (x + libm::expm1(-x)) / (x * x) };
        let mean = if x == 0.0 { 1.0 } else { -libm::expm1(-x) / x };
        Self { left: libm::exp(-x) as f32, mean: mean as f32, mean_gain: mean_gain as f32 }
    }

    /// `x` at the end, where `added` is the input times the step. For something that trails a
    /// goal, `x` is how far behind it is, and `added` how far the goal has moved.
    pub fn of<T: Add<Output = T> + Mul<f32, Output = T>>(self, x: T, added: T) -> T {
        x * self.left + added * self.mean
    }
}

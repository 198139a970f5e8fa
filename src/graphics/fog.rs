//! Fog.

use crate::{Color, Error, Result};

/// Fog, which thickens with depth along the camera's view.
///
/// ```
/// # use palmlight::*;
/// # let mut scene = Scene::new();
/// scene.set_fog(Fog::linear(scene.background(), 20.0, 100.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    color: Color,
    pub(crate) falloff: Falloff,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Falloff {
    Linear { start: f32, end: f32 },
    Exponential { density: f32 },
    ExponentialSquared { density: f32 },
}

impl Fog {
    /// No fog nearer than `start`, and nothing but fog past `end`.
    pub fn linear(color: Color, start: f32, end: f32) -> Self {
        Self { color, falloff: Falloff::Linear { start, end } }
    }

    /// Haze that leaves e^-(density x depth) of a surface's colour.
    pub fn exponential(color: Color, density: f32) -> Self {
        Self { color, falloff: Falloff::Exponential { density } }
    }

    /// Fog that is clearer nearby, and leaves e^-(density x depth)² of a surface's colour.
    pub fn exponential_squared(color: Color, density: f32) -> Self {
        Self { color, falloff: Falloff::ExponentialSquared { density } }
    }

    /// The colour.
    pub fn color(&self) -> Color {
        self.color
    }

    /// How much of a surface's own colour is left at a depth.
    pub(crate) fn clarity(&self, depth: f32) -> f32 {
        let clarity = match self.falloff {
            Falloff::Linear { start, end } => (end - depth) / (end - start),
            Falloff::Exponential { density } => libm::expf(-density * depth),
            Falloff::ExponentialSquared { density } => {
                libm::expf(-(density * depth.max(0.0)).powi(2))
            }
        };
        clarity.clamp(0.0, 1.0)
    }

    /// Fog that leaves this much at every depth that matters.
    pub(crate) fn even(clarity: f32) -> Self {
        const SPAN: f32 = 1e6;
        Self::linear(Color::BLACK, (clarity - 1.0) * SPAN, clarity * SPAN)
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.falloff {
            Falloff::Linear { start, end } if !(0.001..1e9).contains(&(end - start)) => {
                let cause = format!("the fog starts at {start} and ends at {end}");
                Err(Error::argument(cause, "give it a finite end that lies past its start"))
            }
            Falloff::Exponential { density } | Falloff::ExponentialSquared { density }
                if !(0.0..=1000.0).contains(&density) =>
            {
                let cause = format!("the fog's density is {density}");
                Err(Error::argument(cause, "keep it between 0 and 1000, such as 0.02"))
            }
            _ => Ok(()),
        }
    }
}

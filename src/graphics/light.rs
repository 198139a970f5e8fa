//! Lights.

use crate::Color;
use glam::{Affine3, Vec3};
use std::f32::consts::FRAC_PI_2;

/// A source of light. It moves and turns with its node; a direction is in that node's axes.
///
/// ```
/// # use palmlight::*;
/// # let mut scene = Scene::new();
/// scene.add_light(Light::sun(Vec3::new(-1.0, -2.0, -1.0)));
/// scene.add_light(Light::point(5.0).with_color(Color::RED)).set_position(Vec3::Y * 2.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub(crate) kind: LightKind,
    color: Color,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LightKind {
    Sun { direction: Vec3 },
    Point { reach: f32 },
    Spot { direction: Vec3, angle: f32, reach: f32 },
}

impl Light {
    /// White light that travels in one direction, from far away.
    pub fn sun(direction: Vec3) -> Self {
        Self { kind: LightKind::Sun { direction }, color: Color::WHITE }
    }

    /// A white lamp. It is half as bright at `reach`, and fades as 1 / (1 + (distance / reach)²).
    pub fn point(reach: f32) -> Self {
        Self { kind: LightKind::Point { reach }, color: Color::WHITE }
    }

    /// A lamp that shines in a cone, brightest in the middle. `angle` runs from the middle to the
    /// edge, in radians, up to a right angle.
    pub fn spot(direction: Vec3, angle: f32, reach: f32) -> Self {
        let angle = FRAC_PI_2.min(angle.max(0.001));
        Self { kind: LightKind::Spot { direction, angle, reach }, color: Color::WHITE }
    }

    /// Sets the colour, which may be brighter than white: `Color::WHITE * 2.0`.
    #[must_use]
    pub fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// The colour.
    pub fn color(&self) -> Color {
        self.color
    }

    /// A sun has none.
    pub(crate) fn reach(&self) -> Option<f32> {
        match self.kind {
            LightKind::Sun { .. } => None,
            LightKind::Point { reach } | LightKind::Spot { reach, .. } => Some(reach),
        }
    }

    pub(crate) fn default_rig() -> [Self; 3] {
        [
            Self::sun(Vec3::new(0.5, -0.7, -0.7)).with_color(Color::rgb(0.74, 0.72, 0.68)),
            Self::sun(Vec3::new(-0.9, 0.1, -0.4)).with_color(Color::rgb(0.28, 0.30, 0.34)),
            Self::sun(Vec3::new(-0.1, -0.4, 0.9)).with_color(Color::gray(0.35)),
        ]
    }

    pub(crate) fn turned(mut self, world: &Affine3) -> Self {
        if let LightKind::Sun { direction } | LightKind::Spot { direction, .. } = &mut self.kind {
            *direction = world.transform_vector3(*direction);
        }
        self
    }
}

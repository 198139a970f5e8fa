//! The one wind that all of a scene shares.

use super::Scene;
use glam::Vec3;
use std::f64::consts::TAU;

/// What bends plants and carries snow, rain and particles. A scene starts without any.
///
/// ```
/// # use palmlight::{outdoors::*, *};
/// # let mut scene = Scene::new();
/// scene.set_wind(Wind::new(Vec3::X, 5.0).with_gustiness(0.5));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wind {
    direction: Vec3,
    speed: f32,
    gustiness: f32,
    /// Waves that have passed. Only its fraction reaches the GPU, so it never loses precision.
    waves: f64,
}

impl Wind {
    /// Wind that blows towards a direction of the world, at up to 100 metres a second.
    pub fn new(direction: Vec3, speed: f32) -> Self {
        Self {
            direction: direction.normalize_or_zero(),
            speed: 100f32.min(speed.max(0.0)),
            gustiness: 0.6,
            waves: 0.0,
        }
    }

    /// Sets how much it varies, from 0, steady, to 1. It is 0.6 otherwise.
    #[must_use]
    pub fn with_gustiness(self, gustiness: f32) -> Self {
        Self { gustiness: 1f32.min(gustiness.max(0.0)), ..self }
    }

    /// The unit vector that it blows towards.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// Its mean speed.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// How much it varies.
    pub fn gustiness(&self) -> f32 {
        self.gustiness
    }

    /// Its velocity just now, gusts included.
    pub fn velocity(&self) -> Vec3 {
        let swell =
            0.4 * libm::sin(self.waves * TAU / 3.1) + 0.2 * libm::sin(self.waves * TAU / 1.3);
        self.direction * self.speed * (1.0 + self.gustiness * swell as f32)
    }

    /// From 0 to 1, as a wave passes.
    pub(crate) fn phase(&self) -> f32 {
        self.waves.rem_euclid(1.0) as f32
    }

    pub(super) fn advance(&mut self, seconds: f64) {
        if self.speed > 0.0 {
            self.waves += seconds * (0.3 + 0.04 * f64::from(self.speed));
        }
    }
}

impl Scene {
    /// The wind.
    pub fn wind(&self) -> Wind {
        self.wind
    }

    /// Changes the wind. Its gusts go on from where they were, so it can change every frame.
    pub fn set_wind(&mut self, wind: Wind) {
        self.wind = Wind { waves: self.wind.waves, ..wind };
    }
}

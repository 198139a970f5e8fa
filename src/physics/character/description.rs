//! What a character is to be.

use crate::physics::body::within;
use crate::{Layers, Result};

/// A description for [`Physics::add_character`](crate::physics::Physics::add_character).
/// It is an upright capsule with its feet at its node, and it faces -Z.
///
/// ```
/// use palmlight::physics::{Character, Physics};
/// use palmlight::{Scene, Vec3};
///
/// let (mut scene, mut physics) = (Scene::new(), Physics::new());
/// let hero = scene.add_node().id();
/// physics.add_character(&scene, hero, &Character::new(0.3, 1.8))?;
/// physics.gait_mut(hero).unwrap().walk(Vec3::NEG_Z * 4.0).jump(1.0);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Character {
    pub(super) radius: f32,
    pub(super) height: f32,
    pub(super) step_height: f32,
    pub(super) max_slope: f32,
    pub(super) mass: f32,
    pub(super) acceleration: f32,
    pub(super) air_control: f32,
    pub(super) turn_rate: f32,
    pub(super) gravity_scale: f32,
    pub(super) air_jumps: u32,
    pub(super) coyote_time: f32,
    pub(super) jump_buffer: f32,
    pub(super) layers: Layers,
    pub(super) mask: Layers,
}

impl Character {
    /// A character of this size in metres, whatever its node's scale. It is at least as tall as it
    /// is wide.
    pub fn new(radius: f32, height: f32) -> Self {
        Self {
            radius,
            height,
            step_height: height / 5.0,
            max_slope: 0.8,
            mass: 70.0,
            acceleration: 40.0,
            air_control: 0.3,
            turn_rate: 12.0,
            gravity_scale: 1.0,
            air_jumps: 0,
            coyote_time: 0.1,
            jump_buffer: 0.1,
            layers: Layers::DEFAULT,
            mask: Layers::ALL,
        }
    }

    /// Sets the highest stair that it walks up or down, which starts at a fifth of its height.
    #[must_use]
    pub fn with_step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// Sets the steepest ground that it can stand on, which starts at 0.8 radians.
    #[must_use]
    pub fn with_max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Sets the mass, which starts at 70 kg. It decides what it can push, and what pushes it.
    #[must_use]
    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Sets how quickly it starts and stops, which is at first 40 m/s². Less is like ice.
    #[must_use]
    pub fn with_acceleration(self, acceleration: f32) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets how fast it turns to face the way it walks, which starts at 12 radians a second. With
    /// 0, the game turns the node.
    #[must_use]
    pub fn with_turn_rate(self, turn_rate: f32) -> Self {
        Self { turn_rate, ..self }
    }

    /// Sets the share of its acceleration that it has in the air, which starts at 0.3.
    #[must_use]
    pub fn with_air_control(self, air_control: f32) -> Self {
        Self { air_control, ..self }
    }

    /// Multiplies its gravity. A jump keeps its height, and is quicker with more.
    #[must_use]
    pub fn with_gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// Sets how many more times it can jump before it lands. 1 is a double jump.
    #[must_use]
    pub fn with_air_jumps(self, air_jumps: u32) -> Self {
        Self { air_jumps, ..self }
    }

    /// Sets for how many seconds it can still jump after walking off an edge. It starts at 0.1.
    #[must_use]
    pub fn with_coyote_time(self, coyote_time: f32) -> Self {
        Self { coyote_time, ..self }
    }

    /// Sets for how many seconds a jump that it cannot make yet is kept. It starts at 0.1.
    #[must_use]
    pub fn with_jump_buffer(self, jump_buffer: f32) -> Self {
        Self { jump_buffer, ..self }
    }

    /// As [`Body::with_layers`](crate::physics::Body::with_layers).
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// As [`Body::with_mask`](crate::physics::Body::with_mask).
    #[must_use]
    pub fn with_mask(self, mask: Layers) -> Self {
        Self { mask, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        within("radius", self.radius, 0.01, 100.0)?;
        within("height", self.height, 0.05, 100.0)?;
        within("step's height", self.step_height, self.height / 50.0, self.height * 0.75)?;
        within("steepest slope", self.max_slope, 0.0, 1.4)?;
        within("acceleration", self.acceleration, 0.0, 1e4)?;
        within("air control", self.air_control, 0.0, 1.0)?;
        within("turn rate", self.turn_rate, 0.0, 1e4)?;
        within("gravity scale", self.gravity_scale, 0.0, 100.0)?;
        within("coyote time", self.coyote_time, 0.0, 10.0)?;
        within("jump buffer", self.jump_buffer, 0.0, 10.0)
    }
}

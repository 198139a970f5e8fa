//! What a body is to be: how it moves, its skins and what it is made of.

use super::Skin;
use super::contacts::rollers;
use crate::{Error, Layers, Result};
use glam::Vec3;
use rapier3d::prelude::{
    ActiveCollisionTypes, ActiveEvents, CoefficientCombineRule, Collider, ColliderBuilder,
    InteractionGroups, InteractionTestMode, RigidBodyBuilder,
};

/// Kilograms a cubic metre: about that of wood.
const USUAL_DENSITY: f32 = 500.0;

/// A description for [`Physics::add`](super::Physics::add), which checks it. One serves many nodes.
///
/// ```
/// use palmlight::Vec3;
/// use palmlight::physics::{Body, Skin};
///
/// let weight = |x| Skin::sphere(0.2).with_position(Vec3::X * x);
/// let dumbbell = Body::dynamic(weight(-0.4)).with_skin(weight(0.4)).with_mass(20.0);
/// ```
#[derive(Clone, Debug)]
pub struct Body {
    pub(super) role: Role,
    skins: Vec<Skin>,
    mass: Option<f32>,
    friction: f32,
    bounce: f32,
    damping: [f32; 2],
    turns: bool,
    /// A vehicle's wheels keep it from rolling on its skins.
    is_chassis: bool,
    pub(super) layers: Layers,
    pub(super) mask: Layers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Fixed,
    Dynamic,
    Kinematic,
    Trigger,
}

impl Body {
    fn new(role: Role, skin: Skin) -> Self {
        let (friction, bounce, damping) = (0.7, 0.0, [0.0, 0.3]);
        let (skins, layers, mask) = (vec![skin], Layers::DEFAULT, Layers::ALL);
        Self {
            role,
            skins,
            mass: None,
            friction,
            bounce,
            damping,
            turns: true,
            is_chassis: false,
            layers,
            mask,
        }
    }

    /// A body that stays put, such as the ground or a wall. If its node is moved, it is warped there.
    pub fn fixed(skin: Skin) -> Self {
        Self::new(Role::Fixed, skin)
    }

    /// A body that falls and collides, and moves its node. If the game moves the node, the body is
    /// warped there and keeps its velocity.
    pub fn dynamic(skin: Skin) -> Self {
        Self::new(Role::Dynamic, skin)
    }

    /// A body that follows its node, such as a lift. It pushes and carries dynamic bodies, and
    /// nothing stops it.
    pub fn kinematic(skin: Skin) -> Self {
        Self::new(Role::Kinematic, skin)
    }

    /// A volume that stops nothing, and reports the dynamic and kinematic bodies that pass through.
    pub fn trigger(skin: Skin) -> Self {
        Self::new(Role::Trigger, skin)
    }

    /// Adds another skin.
    #[must_use]
    pub fn with_skin(mut self, skin: Skin) -> Self {
        self.skins.push(skin);
        self
    }

    /// Sets the mass in kilograms. Otherwise it is 500 for each cubic metre of the skins.
    #[must_use]
    pub fn with_mass(self, kilograms: f32) -> Self {
        Self { mass: Some(kilograms), ..self }
    }

    /// Sets the friction, which starts at 0.7. Of two bodies, the lower counts.
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the share of its speed that it rebounds with, from 0. Of two bodies, the higher counts.
    #[must_use]
    pub fn with_bounce(self, bounce: f32) -> Self {
        Self { bounce, ..self }
    }

    /// Sets the share of its speed and of its spin that it loses a second. They start at 0 and 0.3,
    /// so that a ball on the level stops rolling.
    #[must_use]
    pub fn with_damping(self, linear: f32, angular: f32) -> Self {
        Self { damping: [linear, angular], ..self }
    }

    /// Keeps collisions from turning it. The game may still turn its node.
    #[must_use]
    pub fn with_locked_rotation(self) -> Self {
        Self { turns: false, ..self }
    }

    /// Sets the collision layers that it is on, which start as [`Layers::DEFAULT`].
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Sets the layers that it meets, which start as all. Two bodies meet only if each one's mask
    /// has a layer of the other.
    #[must_use]
    pub fn with_mask(self, mask: Layers) -> Self {
        Self { mask, ..self }
    }

    pub(super) fn groups(&self) -> InteractionGroups {
        InteractionGroups::new(self.layers.0.into(), self.mask.0.into(), InteractionTestMode::And)
    }

    pub(super) fn chassis(skin: Skin) -> Self {
        Self { is_chassis: true, ..Self::dynamic(skin) }
    }

    fn check(&self) -> Result<()> {
        let [linear, angular] = self.damping;
        within("mass", self.mass.unwrap_or(1.0), 1e-3, 1e9)?;
        within("friction", self.friction, 0.0, 100.0)?;
        within("bounce", self.bounce, 0.0, 1.0)?;
        within("damping", linear, 0.0, 1e3)?;
        within("damping", angular, 0.0, 1e3)?;
        if self.role == Role::Dynamic && !self.skins.iter().all(Skin::has_volume) {
            let cause = "a dynamic body cannot have a mesh or a terrain for a skin";
            return Err(Error::argument(cause, "use `Skin::hull`, or several simple skins"));
        }
        Ok(())
    }

    pub(super) fn build(&self, scale: Vec3) -> Result<(RigidBodyBuilder, Vec<Collider>)> {
        self.check()?;
        let shapes =
            self.skins.iter().map(|s| s.build(scale)).collect::<Result<Vec<_>>>()?.concat();
        let density = match (self.role, self.mass) {
            (Role::Dynamic, None) => USUAL_DENSITY,
            (Role::Dynamic, Some(mass)) => {
                let volumes = shapes.iter().map(|(shape, _)| shape.mass_properties(1.0).mass());
                mass / volumes.sum::<f32>()
            }
            _ => 0.0,
        };
        // Rapier holds spin to an eighth of a turn a step, which would brake a small rolling ball.
        let is_round = shapes.iter().all(|(shape, _)| shape.as_ball().is_some());
        let meets = match self.role {
            Role::Trigger => {
                ActiveCollisionTypes::default() | ActiveCollisionTypes::KINEMATIC_FIXED
            }
            _ => ActiveCollisionTypes::default(),
        };
        let can_roll = self.role == Role::Dynamic && self.turns && !self.is_chassis;
        let colliders = shapes.into_iter().map(|(shape, pose)| {
            ColliderBuilder::new(if can_roll { rollers::marked(shape) } else { shape })
                .position(pose.into())
                .density(density)
                .friction(self.friction)
                .friction_combine_rule(CoefficientCombineRule::Min)
                .restitution(self.bounce)
                .restitution_combine_rule(CoefficientCombineRule::Max)
                .collision_groups(self.groups())
                .sensor(self.role == Role::Trigger)
                .active_collision_types(meets)
                .active_events(ActiveEvents::COLLISION_EVENTS)
                .build()
        });
        let body = match self.role {
            Role::Fixed | Role::Trigger => RigidBodyBuilder::fixed(),
            Role::Dynamic => RigidBodyBuilder::dynamic(),
            Role::Kinematic => RigidBodyBuilder::kinematic_position_based(),
        };
        let body = body
            .linear_damping(self.damping[0])
            .angular_damping(self.damping[1])
            .allow_fast_rotation(is_round);
        Ok((if self.turns { body } else { body.lock_rotations() }, colliders.collect()))
    }
}

pub(super) fn within(name: &str, value: f32, least: f32, most: f32) -> Result<()> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    Err(Error::argument(format!("the {name} cannot be {value}"), format!("give {least} to {most}")))
}

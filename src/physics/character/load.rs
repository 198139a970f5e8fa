//! A character's weight on a dynamic body.
//!
//! For one step its mass is made part of that body. A force would fling a light one away.

use super::Gait;
use crate::physics::convert::vector;
use glam::Vec3;
use rapier3d::dynamics::RigidBodyAdditionalMassProps::MassProps;
use rapier3d::prelude::{MassProperties, PhysicsWorld, RigidBodyHandle};

pub(super) struct Load {
    body: RigidBodyHandle,
    /// What the body had besides its skins' mass.
    before: MassProperties,
}

impl Load {
    pub fn put(world: &mut PhysicsWorld, gait: &Gait) -> Option<Self> {
        let (footing, mass) = (gait.footing?, gait.character.mass);
        let (body, point) = (&world.bodies[footing.body], vector(footing.point));
        let before = match body.mass_properties().additional_local_mprops.as_deref() {
            Some(&MassProps(before)) => before,
            _ => MassProperties::default(),
        };
        let local = body.position().inverse_transform_point(point);
        // A light body would spin freely about a heavy point, and no contact could hold it up.
        let inertia = Vec3::splat(mass * gait.character.radius * gait.character.radius);
        set_mass(world, footing.body, before + MassProperties::new(local, mass, vector(inertia)));
        let blow = vector(Vec3::NEG_Y * gait.impact * mass);
        world.bodies[footing.body].apply_impulse_at_point(blow, point, true);
        Some(Self { body: footing.body, before })
    }

    pub fn lift(self, world: &mut PhysicsWorld) {
        set_mass(world, self.body, self.before);
    }
}

/// Velocity is that of the centre of mass, which this moves.
fn set_mass(world: &mut PhysicsWorld, body: RigidBodyHandle, additional: MassProperties) {
    let body = &mut world.bodies[body];
    let centre = body.center_of_mass();
    body.set_additional_mass_properties(additional, true);
    body.recompute_mass_properties_from_colliders(&world.colliders);
    body.set_linvel(body.linvel() + body.angvel().cross(body.center_of_mass() - centre), true);
}

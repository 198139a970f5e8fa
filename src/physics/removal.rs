//! Takes bodies out of rapier's world, in an order that keeps that linear.
//!
//! Rapier finds a contact by walking those of each of its skins, newest first. A floor has one for all
//! that lies on it, so removing those bodies oldest first would take quadratic time.

use rapier3d::prelude::{InteractionGroups, PhysicsWorld, RigidBodyHandle};

/// Marks a body's user data, which is otherwise its place.
const REMOVED: u128 = u128::MAX;

#[derive(Default)]
pub(super) struct Removals(Vec<RigidBodyHandle>);

pub(super) fn is_removed(world: &PhysicsWorld, body: RigidBodyHandle) -> bool {
    world.bodies.get(body).is_none_or(|body| body.user_data == REMOVED)
}

impl Removals {
    /// No query finds the body from now on, and its joints are gone.
    pub fn defer(&mut self, world: &mut PhysicsWorld, handle: RigidBodyHandle) {
        if world.impulse_joints.attached_joints(handle).next().is_some() {
            return drop(world.remove_body(handle));
        }
        let body = &mut world.bodies[handle];
        body.user_data = REMOVED;
        for &skin in body.colliders() {
            world.colliders[skin].set_collision_groups(InteractionGroups::none());
        }
        self.0.push(handle);
    }

    pub fn carry_out(&mut self, world: &mut PhysicsWorld) {
        /// Fewer are not worth a pass over all contacts.
        const MANY: usize = 32;
        if self.0.len() >= MANY {
            let skins =
                world.narrow_phase.contact_pairs().flat_map(|it| [it.collider1, it.collider2]);
            let bodies = skins.filter_map(|skin| world.colliders.get(skin)?.parent());
            self.0.extend(bodies.filter(|&body| is_removed(world, body)));
            self.0.reverse();
        }
        self.0.drain(..).for_each(|body| drop(world.remove_body(body)));
    }
}

//! What rapier asks about each pair of skins that has a hook.

use super::sync::BodySync;
use super::{sync_of, turntables};
use rapier3d::prelude::{
    ContactModificationContext, PairFilterContext, PhysicsHooks, RigidBodyHandle, SolverFlags,
};

pub(super) struct Hooks<'a>(pub &'a [BodySync]);

impl PhysicsHooks for Hooks<'_> {
    /// Keeps the solver from what a character is swept against.
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let (first, second) = (pair.rigid_body1?, pair.rigid_body2?);
        let is_swept = |own: RigidBodyHandle, other: RigidBodyHandle| {
            let gait = sync_of(self.0, &pair.bodies[own]).gait();
            gait.is_some_and(|gait| {
                !pair.bodies[other].is_dynamic() || gait.ground_body() == Some(other)
            })
        };
        let has_trigger =
            [pair.collider1, pair.collider2].iter().any(|&it| pair.colliders[it].is_sensor());
        (has_trigger || !is_swept(first, second) && !is_swept(second, first))
            .then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        turntables::follow_chords(pair);
    }
}

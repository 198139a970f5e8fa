//! Continuous collision detection. By itself, rapier sweeps fast bodies against fixed ones alone.

use super::convert::{Pose, aabb, vec3, vector};
use super::tie::Tie;
use super::{Physics, query, tie_of};
use glam::Vec3;
use rapier3d::parry::query::{ShapeCastOptions, cast_shapes};
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use smallvec::SmallVec;

/// A body that closes on another by this share of its half size in a step could come out behind.
const RISKY: f32 = 0.8;

fn is_risky(tie: &Tie, pose: &Pose, velocity: Vec3) -> bool {
    let (travel, limit) = (velocity * Physics::STEP, tie.bounds.size() * (RISKY / 2.0));
    travel.length_squared() > limit.min_element() * limit.min_element()
        && (pose.rotation.conjugate() * travel).abs().cmpgt(limit).any()
}

/// Rapier sweeps a bullet against all but other bullets, so a body is one only while it is fast.
pub(super) fn flag_if_fast(tie: &Tie, world: &mut PhysicsWorld) {
    let body = &world.bodies[tie.handle];
    if body.is_sleeping() || tie.gait().is_some() {
        return;
    }
    let is_fast = is_risky(tie, &tie.before, vec3(body.linvel()));
    if is_fast != body.is_ccd_enabled() {
        world.bodies[tie.handle].enable_ccd(is_fast);
    }
}

impl Physics {
    /// Rapier never sweeps a kinematic body. So what one would strike within the step is put
    /// against it now, and the solver pushes it for the whole step, which ends in the same place.
    pub(super) fn sweep_movers(&mut self) {
        for &place in &self.movers {
            for (body, shift) in struck_by(&self.ties[place], &self.ties, &self.world) {
                let body = &mut self.world.bodies[body];
                body.set_translation(body.translation() + vector(shift), true);
                body.enable_ccd(true);
            }
        }
    }
}

fn struck_by(
    mover: &Tie,
    ties: &[Tie],
    world: &PhysicsWorld,
) -> SmallVec<[(RigidBodyHandle, Vec3); 8]> {
    let own = &world.bodies[mover.handle];
    let (now, next) = (mover.before, Pose::from(own.next_position()));
    let (min, max) = (now.position.min(next.position), now.position.max(next.position));
    let swept = aabb(min - mover.reach(), max + mover.reach());
    let mut struck = SmallVec::<[(RigidBodyHandle, Vec3); 8]>::new();
    for (_, skin) in
        world.intersect_aabb_conservative(swept, query::solids_met_by(world, mover.handle))
    {
        let Some(handle) = skin.parent().filter(|&body| world.bodies[body].is_dynamic()) else {
            continue;
        };
        let (body, tie) = (&world.bodies[handle], tie_of(ties, &world.bodies[handle]));
        let centre = vec3(skin.translation());
        let closing = vec3(body.linvel()) - now.travel(&next, centre) / Physics::STEP;
        if tie.gait().is_some() || !is_risky(tie, &tie.before, closing) {
            continue;
        }
        let options = ShapeCastOptions::with_max_time_of_impact(Physics::STEP);
        let times = own.colliders().iter().filter_map(|&part| {
            let (part, still) = (&world.colliders[part], vector(Vec3::ZERO));
            let (at, velocity) = (skin.position(), vector(closing));
            let hit = cast_shapes(
                part.position(),
                still,
                part.shape(),
                at,
                velocity,
                skin.shape(),
                options,
            );
            Some(hit.ok()??.time_of_impact)
        });
        let Some(shift) = times.reduce(f32::min).map(|time| closing * time) else { continue };
        match struck.iter_mut().find(|(other, _)| *other == handle) {
            Some((_, least)) if shift.length_squared() < least.length_squared() => *least = shift,
            Some(_) => {}
            None => struck.push((handle, shift)),
        }
    }
    struck
}

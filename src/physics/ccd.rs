//! Continuous collision detection. By itself, rapier sweeps fast bodies against fixed ones alone.

use super::convert::{Pose, aabb, vec3, vector};
use super::sync::BodySync;
use super::{Physics, query, sync_of};
use glam::Vec3;
use rapier3d::parry::query::{ShapeCastOptions, cast_shapes};
use rapier3d::prelude::{PhysicsWorld, RigidBody, RigidBodyHandle};
use smallvec::SmallVec;

/// A body that closes on another by this share of its half size in a step could come out behind.
const RISKY: f32 = 0.8;

pub(super) fn is_risky(sync: &BodySync, pose: &Pose, velocity: Vec3) -> bool {
    let (travel, limit) = (velocity * Physics::STEP, sync.bounds.size() * (RISKY / 2.0));
    travel.length_squared() > limit.min_element() * limit.min_element()
        && (pose.rotation.conjugate() * travel).abs().cmpgt(limit).any()
}

/// Rapier sweeps a bullet against all but other bullets, so a body is one only while it is fast.
pub(super) fn flag_if_fast(sync: &BodySync, world: &mut PhysicsWorld) -> bool {
    let body = &world.bodies[sync.handle];
    if body.is_sleeping() || sync.gait().is_some() {
        return false;
    }
    let is_fast = is_risky(sync, &sync.before, vec3(body.linvel())) && !is_cargo(sync, world);
    if is_fast != body.is_ccd_enabled() {
        world.bodies[sync.handle].enable_ccd(is_fast);
    }
    is_fast
}

/// A bullet is swept against where others end the step, so what carries it would stand in its way.
fn is_cargo(sync: &BodySync, world: &PhysicsWorld) -> bool {
    let own = &world.bodies[sync.handle];
    query::touching(world, sync.handle).any(|other| {
        let closing = own.linvel() - world.bodies[other].velocity_at_point(own.translation());
        !is_risky(sync, &sync.before, vec3(closing))
    })
}

/// What a kinematic body's motion means for a dynamic one that is near its path.
#[derive(Clone, Copy)]
struct Brush {
    body: RigidBodyHandle,
    /// What puts it where it will be struck.
    shift: Option<Vec3>,
    /// Whether rapier's sweep would stop it on the wrong side of the kinematic body.
    is_overtaken: bool,
}

impl Physics {
    /// Rapier never sweeps a kinematic body. So what one would strike within the step is put
    /// against it now, and the solver pushes it for the whole step, which ends in the same place.
    pub(super) fn sweep_movers(&mut self) {
        for &place in &self.movers {
            for brush in brushed_by(&self.syncs[place], &self.syncs, &self.world) {
                let body = &mut self.world.bodies[brush.body];
                if let Some(shift) = brush.shift {
                    body.set_translation(body.translation() + vector(shift), true);
                }
                body.enable_ccd(!brush.is_overtaken);
            }
        }
    }
}

fn brushed_by(mover: &BodySync, syncs: &[BodySync], world: &PhysicsWorld) -> SmallVec<[Brush; 8]> {
    let own = &world.bodies[mover.handle];
    let (now, next) = (mover.before, Pose::from(own.next_position()));
    let (min, max) = (now.position.min(next.position), now.position.max(next.position));
    let swept = aabb(min - mover.reach(), max + mover.reach());
    let mut brushed = SmallVec::<[Brush; 8]>::new();
    for (_, skin) in
        world.intersect_aabb_conservative(swept, query::solids_met_by(world, mover.handle))
    {
        let Some(handle) = skin.parent().filter(|&body| world.bodies[body].is_dynamic()) else {
            continue;
        };
        let (body, sync) = (&world.bodies[handle], sync_of(syncs, &world.bodies[handle]));
        if sync.gait().is_some() || brushed.iter().any(|brush| brush.body == handle) {
            continue;
        }
        let surface = now.travel(&next, sync.before.position) / Physics::STEP;
        let (velocity, is_swift) = (vec3(body.linvel()), is_risky(sync, &sync.before, surface));
        let closing = velocity - surface;
        let time = is_risky(sync, &sync.before, closing).then(|| {
            time_of_impact(world, (own, own.position()), (body, body.position()), closing)
        });
        let shift = time.flatten().map(|time| closing * time);
        let is_in_the_way = || {
            body.is_ccd_enabled()
                && time_of_impact(
                    world,
                    (own, own.next_position()),
                    (body, body.position()),
                    velocity,
                )
                .is_some()
        };
        let is_overtaken = is_swift && (shift.is_some() || is_in_the_way());
        if shift.is_some() || is_overtaken {
            brushed.push(Brush { body: handle, shift, is_overtaken });
        }
    }
    brushed
}

/// When in this step a body meets a target that stands still at a pose.
pub(super) fn time_of_impact(
    world: &PhysicsWorld,
    (target, pose): (&RigidBody, &rapier3d::prelude::Pose),
    (body, start): (&RigidBody, &rapier3d::prelude::Pose),
    velocity: Vec3,
) -> Option<f32> {
    let options = ShapeCastOptions {
        // Or rolling along its floor would hide its wall.
        stop_at_penetration: false,
        ..ShapeCastOptions::with_max_time_of_impact(Physics::STEP)
    };
    let (still, velocity) = (vector(Vec3::ZERO), vector(velocity));
    let pairs =
        target.colliders().iter().flat_map(|a| body.colliders().iter().map(move |b| (*a, *b)));
    let times = pairs.filter_map(|(part, skin)| {
        let (part, skin) = (&world.colliders[part], &world.colliders[skin]);
        let (at, from) = (pose * part.position_wrt_parent()?, start * skin.position_wrt_parent()?);
        let hit = cast_shapes(&at, still, part.shape(), &from, velocity, skin.shape(), options);
        Some(hit.ok()??.time_of_impact)
    });
    times.reduce(f32::min)
}

//! What rapier's sweep of a fast body, or bullet, leaves out: other bullets, what a bullet sets going, and the step
//! after it strikes.

use super::ccd::{is_risky, time_of_impact};
use super::convert::{Pose, aabb, vec3, vector};
use super::sync::{BodySync, publish};
use super::{Physics, query, sync_of};
use crate::Ray;
use glam::Vec3;
use rapier3d::parry::query::distance;
use rapier3d::prelude::{Collider, PhysicsWorld, RigidBodyHandle};

/// Stopping one bullet can put it in another's way, so the search is made again, up to this often.
const ROUNDS: usize = 8;

#[derive(Default)]
pub(super) struct Bullets {
    pub bodies: Vec<RigidBodyHandle>,
    struck: Vec<RigidBodyHandle>,
    paths: Vec<Path>,
}

/// Where a bullet went in the last step.
struct Path {
    body: RigidBodyHandle,
    start: Pose,
    travel: Vec3,
    min: Vec3,
    max: Vec3,
}

impl Bullets {
    /// What touches a bullet may be one by the end of the step.
    pub fn flag_the_struck(&mut self, syncs: &[BodySync], world: &mut PhysicsWorld) {
        let (margin, mut done) = (world.integration_parameters.prediction_distance(), 0);
        while let Some(&striker) = self.bodies.get(done) {
            let sync = sync_of(syncs, &world.bodies[striker]);
            let (middle, reach) = (sync.before.position, sync.reach() + margin);
            let near = world.intersect_aabb_conservative(
                aabb(middle - reach, middle + reach),
                query::solids_met_by(world, striker),
            );
            self.struck.extend(near.filter_map(|(_, skin)| skin.parent()).filter(|&other| {
                let body = &world.bodies[other];
                body.is_dynamic()
                    && !body.is_ccd_enabled()
                    && sync_of(syncs, body).gait().is_none()
                    && are_touching([striker, other], world)
            }));
            for body in self.struck.drain(..) {
                if !world.bodies[body].is_ccd_enabled() {
                    world.bodies[body].enable_ccd(true);
                    self.bodies.push(body);
                }
            }
            done += 1;
        }
    }

    /// Follows a step. Rapier does not sweep a body against what it touches already, and a strike on one
    /// corner may only set it spinning. So one whose centre went through fixed ground is put back before it.
    pub fn keep_above_ground(&self, syncs: &[BodySync], world: &mut PhysicsWorld) {
        for &handle in &self.bodies {
            let body = &world.bodies[handle];
            let (sync, end) = (sync_of(syncs, body), body.center_of_mass());
            let start = sync.before.point(vec3(body.local_center_of_mass()));
            let (direction, length) = (vec3(end) - start).normalize_and_length();
            let is_fixed =
                |_, skin: &Collider| skin.parent().is_some_and(|it| world.bodies[it].is_fixed());
            let ground = query::solids_met_by(world, handle).predicate(&is_fixed);
            let Some(hit) = query::cast(world, Ray::new(start, direction), length, ground) else {
                continue;
            };
            // The centre of a body with several skins may be in none of them.
            let mut skins = body.colliders().iter().map(|&skin| &world.colliders[skin]);
            if hit.distance > 0.0 && skins.any(|it| it.shape().contains_point(it.position(), end)) {
                let clear = (hit.distance - sync.bounds.size().min_element() / 2.0).max(0.0);
                let place = body.translation() - vector(direction * (length - clear));
                world.bodies[handle].set_translation(place, true);
                publish(world, handle);
            }
        }
    }

    /// Follows a step. Two that met in it go back to where they did, for the next to find their contact.
    pub fn stop_where_they_met(&mut self, syncs: &[BodySync], world: &mut PhysicsWorld) {
        self.paths.clear();
        self.paths.extend(self.bodies.drain(..).map(|body| {
            let sync = sync_of(syncs, &world.bodies[body]);
            let (from, to) = (sync.before.position, vec3(world.bodies[body].translation()));
            let (min, max) = (from.min(to) - sync.reach(), from.max(to) + sync.reach());
            Path { body, start: sync.before, travel: to - from, min, max }
        }));
        self.paths.sort_unstable_by(|a, b| a.min.x.total_cmp(&b.min.x));
        for _ in 0..ROUNDS {
            let (mut rest, mut have_met) = (&mut self.paths[..], false);
            while let [one, others @ ..] = rest {
                let end = one.max.x;
                for other in others.iter_mut().take_while(|it| it.min.x <= end) {
                    if one.min.cmple(other.max).all()
                        && other.min.cmple(one.max).all()
                        && let Some([first, second]) = meeting(one, other, syncs, world)
                    {
                        one.cut(first, world);
                        other.cut(second, world);
                        have_met = true;
                    }
                }
                rest = others;
            }
            if !have_met {
                break;
            }
        }
    }
}

impl Path {
    fn cut(&mut self, share: f32, world: &mut PhysicsWorld) {
        self.travel *= share;
        world.bodies[self.body].set_translation(vector(self.start.position + self.travel), true);
        publish(world, self.body);
    }

    /// The share of `travel` after which it meets another that stands at `place`.
    fn share_until(
        &self,
        travel: Vec3,
        other: &Self,
        place: Vec3,
        world: &PhysicsWorld,
    ) -> Option<f32> {
        let target = (&world.bodies[other.body], &Pose { position: place, ..other.start }.into());
        let own = (&world.bodies[self.body], &self.start.into());
        Some(time_of_impact(world, target, own, travel / Physics::STEP)? / Physics::STEP)
    }
}

/// The share of its path that each keeps, if one went so far into the other that it could come out behind.
fn meeting(one: &Path, other: &Path, syncs: &[BodySync], world: &PhysicsWorld) -> Option<[f32; 2]> {
    let closing = one.travel - other.travel;
    let is_deep = |depth: Vec3| {
        [one, other].iter().any(|it| {
            is_risky(sync_of(syncs, &world.bodies[it.body]), &it.start, depth / Physics::STEP)
        })
    };
    let share = is_deep(closing)
        .then(|| one.share_until(closing, other, other.start.position, world))??;
    if !is_deep(closing * (1.0 - share)) {
        return None;
    }
    // One that is caught up with goes on, or whatever follows it could hold it back for ever.
    let behind = |chaser: &Path, leader: &Path| {
        let is_chase = leader.travel.dot(chaser.travel - leader.travel) > 0.0;
        let end = leader.start.position + leader.travel;
        is_chase.then(|| chaser.share_until(chaser.travel, leader, end, world))?
    };
    let chase =
        behind(one, other).map(|it| [it, 1.0]).or_else(|| behind(other, one).map(|it| [1.0, it]));
    Some(chase.unwrap_or([share; 2]))
}

/// Whether they are near enough for rapier to give them a contact.
fn are_touching(pair: [RigidBodyHandle; 2], world: &PhysicsWorld) -> bool {
    let skins = |body: RigidBodyHandle| {
        world.bodies[body].colliders().iter().map(|&skin| &world.colliders[skin])
    };
    skins(pair[0]).any(|a| {
        skins(pair[1]).any(|b| {
            distance(a.position(), a.shape(), b.position(), b.shape())
                .is_ok_and(|gap| gap.distance < world.integration_parameters.prediction_distance())
        })
    })
}

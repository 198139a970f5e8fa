//! A dynamic body is shown a step late, and a kinematic one's node is not. So what a kinematic body
//! carries or pushes is shown as far ahead as that node is.

use super::body::Role;
use super::convert::{Pose, vec3};
use super::sync::BodySync;
use super::{Physics, query};
use glam::Vec3;
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};

/// A rider takes up its lead, and gives it back, over this many steps, so that it never jumps.
const EASING_STEPS: u8 = 6;
/// A longer lead than this, in metres, comes from a node that was put somewhere else.
const LONGEST_LEAD: f32 = 2.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Ride {
    carrier: RigidBodyHandle,
    /// Whether it went with the carrier in the last step.
    is_aboard: bool,
    /// Up to `EASING_STEPS`.
    steps: u8,
}

#[derive(Default)]
pub(super) struct Riders {
    /// The places of bodies whose own riders are still to be found, each with its carrier's.
    bearers: Vec<(usize, usize)>,
    are_any: bool,
}

impl Physics {
    /// Follows a step. Whatever goes with a rider rides too.
    pub(super) fn find_riders(&mut self) {
        let Self { world, syncs, movers, riders, characters, places, .. } = self;
        if movers.is_empty() && !riders.are_any {
            return;
        }
        syncs.iter_mut().flat_map(|sync| &mut sync.ride).for_each(|ride| ride.is_aboard = false);
        riders.bearers.extend(movers.iter().map(|&place| (place, place)));
        while let Some((bearer, mover)) = riders.bearers.pop() {
            let (bearer, carrier) = (syncs[bearer].handle, syncs[mover].handle);
            let moves = (syncs[mover].before, Pose::from(world.bodies[carrier].position()));
            let walkers = characters.nodes.iter().map(|node| places[node]);
            let touched =
                query::touching(world, bearer).map(|body| world.bodies[body].user_data as usize);
            for place in touched.chain(walkers) {
                let sync = &mut syncs[place];
                if sync.ride.is_none_or(|it| !it.is_aboard) && goes_with(sync, world, bearer, moves)
                {
                    let steps = sync.ride.map_or(0, |it| it.steps);
                    sync.ride = Some(Ride { carrier, is_aboard: true, steps });
                    riders.bearers.push((place, mover));
                }
            }
        }
        riders.are_any = false;
        for BodySync { ride, .. } in syncs {
            *ride = ride.and_then(|it| {
                let steps = if it.is_aboard { it.steps + 1 } else { it.steps.checked_sub(1)? };
                Some(Ride { steps: steps.min(EASING_STEPS), ..it })
            });
            riders.are_any |= ride.is_some();
        }
    }

    /// How far ahead of its own place, `share` of the way through the last step, a body is shown.
    pub(super) fn lead(&self, sync: &BodySync, share: f32) -> Option<Vec3> {
        let Ride { carrier, steps, is_aboard } = sync.ride?;
        let body = self.world.bodies.get(carrier)?;
        // A body that has been removed stays in the world for a while.
        let carrier = self.syncs.get(body.user_data as usize).filter(|it| it.handle == carrier)?;
        let late = carrier.before.lerp(body.position().into(), share);
        let now = vec3(self.world.bodies[sync.handle].translation());
        let mut lead = late.travel(&carrier.shown, sync.before.position.lerp(now, share));
        // Or a jump from a sinking platform would begin with a dip.
        if !is_aboard && now.y > sync.before.position.y {
            lead.y = lead.y.max(0.0);
        }
        (lead.length() < LONGEST_LEAD).then(|| lead * f32::from(steps) / f32::from(EASING_STEPS))
    }
}

/// What a body slides past is not carried by it.
fn goes_with(
    sync: &BodySync,
    world: &PhysicsWorld,
    bearer: RigidBodyHandle,
    (before, after): (Pose, Pose),
) -> bool {
    if let Some(gait) = sync.gait() {
        return gait.ground_body() == Some(bearer);
    }
    let carried = before.travel(&after, sync.before.position);
    let moved = vec3(world.bodies[sync.handle].translation()) - sync.before.position;
    sync.role == Role::Dynamic && moved.distance(carried) < carried.length() / 2.0
}

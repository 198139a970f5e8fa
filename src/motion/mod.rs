//! Ways to move nodes: a [`Mover`], camera rigs, and a [`Path`] with its [`Follower`].
//!
//! Each is a plain value whose `update` places a node in the world, whatever its parent. An update
//! allocates nothing and gives the same bits on every CPU. A `dt` that is negative or not finite
//! counts as 0, a node that was removed is left alone, and a setting that is NaN is ignored.

mod chase;
mod cockpit;
mod decay;
mod first_person;
mod follower;
mod look_controls;
mod mover;
mod orbit;
mod path;
#[cfg(test)]
mod tests;
#[cfg(feature = "physics")]
mod third_person;

use crate::{NodeId, Scene};
pub use chase::Chase;
pub use cockpit::Cockpit;
pub use first_person::{Fly, Walk};
pub use follower::{Follower, Gaze};
use glam::{EulerRot, Quat, Vec3};
pub use mover::{Angle, Axis, Direction, Lock, Mover, Velocity};
pub use orbit::Orbit;
pub use path::Path;
use std::f32::consts::{PI, TAU};
use std::ops::RangeInclusive;
#[cfg(feature = "physics")]
pub use third_person::ThirdPerson;

/// Bounds on a setting, which keep products of settings finite.
const ANY: RangeInclusive<f32> = -1e15..=1e15;
const NOT_NEGATIVE: RangeInclusive<f32> = 0.0..=1e15;
/// Metres that a camera keeps above a terrain, to leave room for its near plane.
const CLEARANCE: f32 = 0.6;

fn seconds(dt: f32) -> f32 {
    if dt.is_finite() && dt > 0.0 { dt } else { 0.0 }
}

fn sanitized(new: f32, range: RangeInclusive<f32>, old: f32) -> f32 {
    if new.is_nan() { old } else { new.clamp(*range.start(), *range.end()) }
}

/// The same angle, from -π to π.
fn wrap_angle(angle: f32) -> f32 {
    libm::remainderf(angle, TAU).clamp(-PI, PI)
}

fn euler_rotation(heading: f32, pitch: f32, roll: f32) -> Quat {
    Quat::from_euler(EulerRot::YXZ, heading, pitch, roll)
}

fn heading_of(direction: Vec3) -> f32 {
    libm::atan2f(-direction.x, -direction.z)
}

fn pitch_of(direction: Vec3) -> f32 {
    libm::atan2f(direction.y, direction.with_y(0.0).length())
}

/// Lifts an eye until it is clear of the terrain, and so is the middle of its line of sight.
fn above_terrain(scene: &Scene, terrain: Option<NodeId>, mut eye: Vec3, focus: Vec3) -> Vec3 {
    let ground = |point| Some(scene.ground(terrain?, point)?.y);
    let over_crest = ground(eye.midpoint(focus)).map(|crest| crest * 2.0 - focus.y);
    for least in [ground(eye).map(|y| y + CLEARANCE), over_crest].into_iter().flatten() {
        if eye.y < least {
            eye.y = least;
        }
    }
    eye
}

fn set_world_pose(scene: &mut Scene, node: NodeId, position: Vec3, rotation: Quat) {
    if let Some(mut node) = scene.get_mut(node)
        && position.is_finite()
        && rotation.is_finite()
    {
        node.set_world_position(position).set_world_rotation(rotation);
    }
}

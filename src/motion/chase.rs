//! The rig that follows a node from behind.

use super::decay::Decay;
use super::{
    ANY, NOT_NEGATIVE, above_terrain, euler_rotation, heading_of, pitch_of, sanitized, seconds,
    set_world_pose, wrap_angle,
};
use crate::{NodeId, Scene};
use glam::{Quat, Vec2, Vec3};

/// The camera swings while the height of the target's up vector is above the first of these, and
/// at its full stiffness above the second.
const UPRIGHT: [f32; 2] = [0.3, 0.8];
/// Height is followed this much more stiffly than heading.
const HEIGHT_STIFFNESS: f32 = 2.0;
/// How far the height may trail, as a share of the distance.
const HEIGHT_SLACK: f32 = 0.25;

/// A camera that swings in behind a target's -Z, at a distance that speed does not stretch.
///
/// It never rolls, and keeps its heading while the target tumbles or points straight up.
///
/// ```
/// # use palmlight::{motion::*, outdoors::*, *};
/// # let mut scene = Scene::new();
/// # let [camera, car, ground] = [(); 3].map(|()| scene.add_node().id());
/// let mut chase = Chase::new().with_distance(6.0).with_height(2.0);
/// // In each frame, once the car has moved:
/// chase.update(&mut scene, camera, car, 1.0 / 60.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Chase {
    distance: f32,
    height: f32,
    look_height: f32,
    stiffness: f32,
    terrain: Option<NodeId>,
    state: Option<ChaseState>,
}

/// Each is a heading and a height.
#[derive(Clone, Copy, Debug, PartialEq)]
struct ChaseState {
    goal: Vec2,
    lag: Vec2,
}

impl Default for Chase {
    fn default() -> Self {
        Self::new()
    }
}

impl Chase {
    /// A rig that suits a small car.
    pub fn new() -> Self {
        Self {
            distance: 5.0,
            height: 2.0,
            look_height: 1.0,
            stiffness: 5.0,
            terrain: None,
            state: None,
        }
    }

    /// Sets how far behind the target it is, on the level. The default is 5 m.
    #[must_use]
    pub fn with_distance(self, distance: f32) -> Self {
        Self { distance: sanitized(distance, NOT_NEGATIVE, self.distance), ..self }
    }

    /// Sets how far above the target it is. The default is 2 m.
    #[must_use]
    pub fn with_height(self, height: f32) -> Self {
        Self { height: sanitized(height, ANY, self.height), ..self }
    }

    /// Sets how far above the target it looks. The default is 1 m.
    #[must_use]
    pub fn with_look_height(self, height: f32) -> Self {
        Self { look_height: sanitized(height, ANY, self.look_height), ..self }
    }

    /// Sets how fast it swings: it trails a steady turn by `1 / stiffness` seconds. The default
    /// is 5.
    #[must_use]
    pub fn with_stiffness(self, stiffness: f32) -> Self {
        Self { stiffness: sanitized(stiffness, NOT_NEGATIVE, self.stiffness), ..self }
    }

    /// Keeps the camera above a node's terrain.
    #[must_use]
    pub fn with_terrain(self, terrain: NodeId) -> Self {
        Self { terrain: Some(terrain), ..self }
    }

    /// Makes the next update jump straight behind the target, as is wanted after a warp.
    pub fn snap(&mut self) {
        self.state = None;
    }

    /// Follows the target for `dt` seconds and places the camera. Call it once the target has moved.
    pub fn update(&mut self, scene: &mut Scene, camera: NodeId, target: NodeId, dt: f32) {
        let Some(target) = scene.get(target) else { return };
        let (position, forward, up) = (target.world_position(), target.forward(), target.up());
        if !position.is_finite() {
            return;
        }
        // A nose that points straight up or down has no heading, but the top then has.
        let ahead = if forward.y.abs() < 0.999 { forward } else { up * -forward.y };
        let goal = Vec2::new(heading_of(ahead), position.y);
        let lag = self.state.map_or(Vec2::ZERO, |last| self.next_lag(last, goal, up, dt));
        self.state = lag.is_finite().then_some(ChaseState { goal, lag });

        let heading = goal.x - lag.x;
        let offset = Vec3::new(0.0, self.height - lag.y, self.distance);
        // Aiming part of the way to the true height keeps bumps from shaking the picture.
        let focus = position + Vec3::Y * (self.look_height - lag.y / 2.0);
        let eye = position + Quat::from_rotation_y(heading) * offset;
        let eye = above_terrain(scene, self.terrain, eye, focus);
        set_world_pose(scene, camera, eye, euler_rotation(heading, pitch_of(focus - eye), 0.0));
    }

    fn next_lag(&self, last: ChaseState, goal: Vec2, up: Vec3, dt: f32) -> Vec2 {
        let decay = |share: f32| Decay::new(self.stiffness * share, seconds(dt));
        let upright = ((up.y - UPRIGHT[0]) / (UPRIGHT[1] - UPRIGHT[0])).clamp(0.0, 1.0);
        let (moved, slack) = (goal - last.goal, self.distance * HEIGHT_SLACK);
        Vec2::new(
            wrap_angle(decay(upright).of(last.lag.x, wrap_angle(moved.x))),
            decay(HEIGHT_STIFFNESS).of(last.lag.y, moved.y).clamp(-slack, slack),
        )
    }
}

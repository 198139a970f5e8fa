//! The rig that rides in a node.

use super::decay::Decay;
use super::{ANY, NOT_NEGATIVE, sanitized, seconds, set_world_pose};
use crate::{NodeId, Scene};
use glam::{Quat, Vec3};

/// The sine of the most that the view trails the target's tilt by, which is 30°.
const SLACK: f32 = 0.5;

/// A camera that sits in a target and looks along its -Z.
///
/// ```
/// # use palmlight::{motion::*, outdoors::*, *};
/// # let mut scene = Scene::new();
/// # let [camera, car, ground] = [(); 3].map(|()| scene.add_node().id());
/// let mut cockpit = Cockpit::new(Vec3::new(0.0, 1.1, 0.2));
/// // In each frame, once the car has moved:
/// cockpit.update(&mut scene, camera, car, 1.0 / 60.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Cockpit {
    eye: Vec3,
    pitch: f32,
    smoothing: f32,
    state: Option<CockpitState>,
}

/// Of the target's up vector. Unlike angles, that has no trouble with a roll or a loop.
#[derive(Clone, Copy, Debug, PartialEq)]
struct CockpitState {
    up: Vec3,
    lag: Vec3,
}

impl Cockpit {
    /// A rig with the eye at this point of the target's own space.
    pub fn new(eye: Vec3) -> Self {
        Self { eye, pitch: 0.0, smoothing: 0.0, state: None }
    }

    /// Tilts the view within the target. A negative angle looks down.
    #[must_use]
    pub fn with_pitch(self, pitch: f32) -> Self {
        Self { pitch: sanitized(pitch, ANY, self.pitch), ..self }
    }

    /// Lets pitch and roll trail the target's by this many seconds, and by 30° at most. About 0.1
    /// takes out bumps. The default is 0.
    #[must_use]
    pub fn with_smoothing(self, seconds: f32) -> Self {
        Self { smoothing: sanitized(seconds, NOT_NEGATIVE, self.smoothing), ..self }
    }

    /// Makes the next update take the target's tilt at once, as is wanted after a warp.
    pub fn snap(&mut self) {
        self.state = None;
    }

    /// Follows the target for `dt` seconds and places the camera. Call it once the target has moved.
    pub fn update(&mut self, scene: &mut Scene, camera: NodeId, target: NodeId, dt: f32) {
        let Some(target) = scene.get(target) else { return };
        let (eye, rotation) = (target.local_to_world(self.eye), target.world_rotation());
        let (up, rate) = (rotation * Vec3::Y, self.smoothing.recip());
        let lag = self.state.filter(|_| rate.is_finite()).map_or(Vec3::ZERO, |last| {
            Decay::new(rate, seconds(dt)).of(last.lag, up - last.up).clamp_length_max(SLACK)
        });
        self.state = (up + lag).is_finite().then_some(CockpitState { up, lag });

        // glam's `from_rotation_arc` rounds small angles to none, which would show as a twitch.
        let smooth = (up - lag).normalize();
        let tilt = Quat::from_vec4(up.cross(smooth).extend(1.0 + up.dot(smooth))).normalize();
        set_world_pose(scene, camera, eye, tilt * rotation * Quat::from_rotation_x(self.pitch));
    }
}

//! The rig that follows a character: a spring arm, shortened by sphere casts.

use super::decay::Decay;
use super::look_controls::LookControls;
use super::{ANY, NOT_NEGATIVE, euler_rotation, sanitized, seconds, set_world_pose, wrap_angle};
use crate::physics::{Physics, QueryFilter};
use crate::{Input, Layers, MouseMode, NodeId, Ray, Scene};
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;

/// The rate, per second, at which the arm extends again once a wall is gone.
const RECOVERY: f32 = 4.0;
/// Each cast is a little narrower than the last, so that it does not start in contact.
const NARROWING: f32 = 0.9;

/// A camera that follows a node from any side that the player chooses, and keeps out of walls.
/// It needs the `physics` feature.
///
/// ```
/// # use palmlight::{motion::*, physics::*, *};
/// # fn play(frame: &Frame, scene: &mut Scene, physics: &mut Physics, hero: NodeId, camera: NodeId) {
/// let mut rig = ThirdPerson::new().with_distance(6.0);
/// // In each frame:
/// rig.steer(frame.input(), frame.dt());
/// physics.gait_mut(hero).unwrap().walk(rig.to_world(frame.input().left_stick()) * 4.0);
/// physics.advance(scene, frame.dt());
/// rig.update(scene, physics, camera, hero, frame.dt());
/// # }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ThirdPerson {
    heading: f32,
    pitch: f32,
    pitch_limits: [f32; 2],
    distance: f32,
    look_height: Option<f32>,
    stiffness: f32,
    radius: f32,
    mask: Layers,
    look_controls: LookControls,
    /// `None` until the first update, and after a snap.
    state: Option<SpringArm>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct SpringArm {
    /// The point that it means to look at, and how far its focus is behind that.
    goal: Vec3,
    lag: Vec3,
    /// How far back from the focus it is.
    arm: f32,
}

impl Default for ThirdPerson {
    fn default() -> Self {
        Self::new()
    }
}

impl ThirdPerson {
    /// A rig that looks along -Z and a little down, from 5 m away.
    pub fn new() -> Self {
        Self {
            heading: 0.0,
            pitch: -0.35,
            pitch_limits: [-1.3, 0.6],
            distance: 5.0,
            look_height: None,
            stiffness: 10.0,
            radius: 0.25,
            mask: Layers::ALL,
            look_controls: LookControls::DEFAULT,
            state: None,
        }
    }

    /// Sets how far back it is when nothing is in the way.
    #[must_use]
    pub fn with_distance(mut self, metres: f32) -> Self {
        self.set_distance(metres);
        self
    }

    /// Sets how far above the node it looks. Otherwise that is near the top of the node's body.
    #[must_use]
    pub fn with_look_height(self, metres: f32) -> Self {
        Self { look_height: Some(sanitized(metres, ANY, self.look_height.unwrap_or(0.0))), ..self }
    }

    /// Sets the way that it looks. A negative pitch looks down, from above.
    #[must_use]
    pub fn with_angles(mut self, heading: f32, pitch: f32) -> Self {
        self.heading = wrap_angle(sanitized(heading, ANY, self.heading));
        self.pitch = sanitized(pitch, ANY, self.pitch);
        self.turn(0.0, 0.0);
        self
    }

    /// Sets the lowest and the highest pitch, which start at -1.3 and 0.6.
    #[must_use]
    pub fn with_pitch_limits(mut self, lowest: f32, highest: f32) -> Self {
        let lowest = sanitized(lowest, -FRAC_PI_2..=FRAC_PI_2, self.pitch_limits[0]);
        self.pitch_limits =
            [lowest, sanitized(highest, lowest..=FRAC_PI_2, self.pitch_limits[1].max(lowest))];
        self.turn(0.0, 0.0);
        self
    }

    /// Sets how quickly it catches up with the node, which starts at 10 a second.
    #[must_use]
    pub fn with_stiffness(self, stiffness: f32) -> Self {
        Self { stiffness: sanitized(stiffness, NOT_NEGATIVE, self.stiffness), ..self }
    }

    /// Sets how far it keeps from walls, which starts at 0.25 m. That suits a near plane of 0.1 m.
    #[must_use]
    pub fn with_radius(self, metres: f32) -> Self {
        Self { radius: sanitized(metres, 0.01..=1e3, self.radius), ..self }
    }

    /// Sets the layers whose bodies stop it, which start as all.
    #[must_use]
    pub fn with_mask(self, mask: Layers) -> Self {
        Self { mask, ..self }
    }

    /// Scales how fast [`steer`](Self::steer) turns it. The default is 1.
    #[must_use]
    pub fn with_sensitivity(mut self, sensitivity: f32) -> Self {
        self.look_controls.sensitivity =
            sanitized(sensitivity, ANY, self.look_controls.sensitivity);
        self
    }

    /// Tells it the mode that the game has set. A captured mouse turns it without a drag.
    #[must_use]
    pub fn with_mouse_mode(mut self, mode: MouseMode) -> Self {
        self.look_controls.mouse = mode;
        self
    }

    /// Changes its distance, for a zoom.
    pub fn set_distance(&mut self, metres: f32) -> &mut Self {
        self.distance = sanitized(metres, 0.0..=1e6, self.distance);
        self
    }

    /// Reads the controls: the right stick, the arrows or the mouse.
    pub fn steer(&mut self, input: &Input, dt: f32) -> &mut Self {
        let turn = self.look_controls.read(input, dt);
        self.turn(-turn.x, turn.y)
    }

    /// Adds to the heading and the pitch, for controls of your own.
    pub fn turn(&mut self, heading: f32, pitch: f32) -> &mut Self {
        if Vec2::new(heading, pitch).is_finite() {
            self.heading = wrap_angle(self.heading + heading);
            self.pitch = (self.pitch + pitch).clamp(self.pitch_limits[0], self.pitch_limits[1]);
        }
        self
    }

    /// The way that it looks, counter-clockwise from -Z as seen from above.
    pub fn heading(&self) -> f32 {
        self.heading
    }

    /// The level direction that a stick means, with up as away from the camera. It is at most 1 long.
    pub fn to_world(&self, stick: Vec2) -> Vec3 {
        Quat::from_rotation_y(self.heading)
            * Vec3::new(stick.x, 0.0, -stick.y).clamp_length_max(1.0)
    }

    /// Makes the next update jump into place, as it should when the node has warped.
    pub fn snap(&mut self) -> &mut Self {
        self.state = None;
        self
    }

    /// Places the camera. Call it after [`Physics::advance`].
    pub fn update(
        &mut self,
        scene: &mut Scene,
        physics: &Physics,
        camera: NodeId,
        target: NodeId,
        dt: f32,
    ) {
        let Some(node) = scene.get(target).filter(|node| node.world_position().is_finite()) else {
            return;
        };
        let (middle, width) = physics.core(target).unwrap_or((Vec3::Y * 0.5, f32::INFINITY));
        let (feet, dt) = (node.world_position(), seconds(dt));
        let goal = feet + Vec3::Y * self.look_height.unwrap_or(middle.y * 1.6);
        let lag = self
            .state
            .map_or(Vec3::ZERO, |it| Decay::new(self.stiffness, dt).of(it.lag, goal - it.goal));

        // Each leg starts where the last was clear: from inside the body, to the focus, to the eye.
        let (filter, radius) =
            (QueryFilter::from(target).with_mask(self.mask), self.radius.min(width / 2.0));
        let inside = feet + node.world_rotation() * middle;
        let to_focus = Ray::new(inside, goal - lag - inside);
        let free =
            physics.clearance(radius * NARROWING, to_focus, inside.distance(goal - lag), filter);
        let focus = if free > 0.0 { to_focus.at(free) } else { inside };
        let rotation = euler_rotation(self.heading, self.pitch, 0.0);
        let to_eye = Ray::new(focus, rotation * Vec3::Z);
        let free = physics.clearance(radius * NARROWING * NARROWING, to_eye, self.distance, filter);
        let eased = |it: SpringArm| {
            self.distance + (it.arm - self.distance) * Decay::new(RECOVERY, dt).left
        };
        let arm = self.state.map_or(free, eased).min(free);
        self.state = Some(SpringArm { goal, lag, arm });
        set_world_pose(scene, camera, to_eye.at(arm), rotation);
    }
}

//! The rig that circles a point.

use super::{
    ANY, above_terrain, euler_rotation, pitch_of, sanitized, seconds, set_world_pose, wrap_angle,
};
use crate::{Input, Key, MouseButton, NodeId, PadButton, Scene};
use glam::{Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;

/// Radians a second at full tilt of a stick, and radians a pixel of a drag.
const TURN_RATE: f32 = 2.0;
const DRAG_RATE: f32 = 0.008;
/// The logarithm of the zoom: a second at full tilt, and a notch of the wheel.
const ZOOM_RATE: f32 = 1.5;
const WHEEL_RATE: f32 = 0.12;

/// A camera that circles a point and looks at it: on its own, under the player's control, or both.
///
/// ```
/// # use palmlight::{motion::*, outdoors::*, overlay::*, *};
/// # fn turn(frame: &mut Frame, scene: &mut Scene, camera: NodeId, ground: NodeId) -> Result<()> {
/// let mut orbit = Orbit::new(Vec3::ZERO, 10.0).with_zoom_limits(2.0, 50.0);
/// // In each frame:
/// orbit.steer(frame.input(), frame.dt()).update(scene, camera, frame.dt());
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Orbit {
    center: Vec3,
    distance: f32,
    /// Heading and pitch: the first, and the present.
    home: Vec2,
    angles: Vec2,
    zoom: f32,
    zoom_limits: [f32; 2],
    spin: f32,
    terrain: Option<NodeId>,
}

impl Orbit {
    /// An orbit that looks from +Z, and a little from above.
    pub fn new(center: Vec3, distance: f32) -> Self {
        let home = Vec2::new(0.0, -0.35);
        let mut orbit = Self {
            center: Vec3::ZERO,
            distance: 1.0,
            home,
            angles: home,
            zoom: 1.0,
            zoom_limits: [0.02, 20.0],
            spin: 0.0,
            terrain: None,
        };
        orbit.set_center(center).set_distance(distance);
        orbit
    }

    /// Sets the way that the camera first looks. A negative pitch looks down, from above.
    #[must_use]
    pub fn with_angles(self, heading: f32, pitch: f32) -> Self {
        let home = Vec2::new(
            wrap_angle(sanitized(heading, ANY, self.home.x)),
            sanitized(pitch, -FRAC_PI_2..=FRAC_PI_2, self.home.y),
        );
        Self { home, angles: home, ..self }
    }

    /// Makes it circle on its own, in radians a second, counter-clockwise from above.
    #[must_use]
    pub fn with_spin(self, spin: f32) -> Self {
        Self { spin: sanitized(spin, ANY, self.spin), ..self }
    }

    /// Sets how near and how far the player can zoom, as multiples of the distance. The defaults
    /// are 0.02 and 20.
    #[must_use]
    pub fn with_zoom_limits(self, nearest: f32, farthest: f32) -> Self {
        let [near, far] = self.zoom_limits;
        let zoom_limits =
            [sanitized(nearest, 1e-6..=1.0, near), sanitized(farthest, 1.0..=1e6, far)];
        Self { zoom_limits, ..self }
    }

    /// Keeps the camera above a node's terrain.
    #[must_use]
    pub fn with_terrain(self, terrain: NodeId) -> Self {
        Self { terrain: Some(terrain), ..self }
    }

    /// Moves the point that it circles.
    pub fn set_center(&mut self, center: Vec3) -> &mut Self {
        if center.is_finite() {
            self.center = center;
        }
        self
    }

    /// Changes the distance that the player's zoom multiplies.
    pub fn set_distance(&mut self, distance: f32) -> &mut Self {
        self.distance = sanitized(distance, 0.0..=f32::MAX, self.distance);
        self
    }

    /// How far the camera is from the centre, with the zoom.
    pub fn distance(&self) -> f32 {
        self.distance * self.zoom
    }

    /// Reads the controls. The arrows, a drag, the left stick or the d-pad circle. + and -, the
    /// wheel, the right stick or the shoulder buttons zoom. R or the top button resets.
    pub fn steer(&mut self, input: &Input, dt: f32) -> &mut Self {
        let (dt, stick) = (seconds(dt), input.left_stick());
        let tilt = Vec3::new(
            input.axis(Key::Left, Key::Right)
                + input.axis(PadButton::Left, PadButton::Right)
                + stick.x,
            input.axis(Key::Up, Key::Down) + input.axis(PadButton::Up, PadButton::Down) - stick.y,
            input.axis(Key::Minus, Key::Equal)
                + input.axis(Key::KeypadMinus, Key::KeypadPlus)
                + input.axis(PadButton::LeftShoulder, PadButton::RightShoulder)
                + input.right_stick().y,
        )
        .clamp(Vec3::NEG_ONE, Vec3::ONE);
        self.turn_by(tilt.truncate() * TURN_RATE * dt);
        if input.held(MouseButton::Left) {
            self.turn_by(input.mouse_motion() * Vec2::new(-DRAG_RATE, DRAG_RATE));
        }
        let closer = tilt.z * ZOOM_RATE * dt + input.wheel() * WHEEL_RATE;
        let [near, far] = self.zoom_limits;
        self.zoom = sanitized(self.zoom * libm::expf(-closer), near..=far, self.zoom);
        if input.pressed(Key::R) || input.pressed(PadButton::North) {
            (self.angles, self.zoom) = (self.home, 1.0);
        }
        self
    }

    /// Adds to the heading and the pitch, for controls of your own.
    pub fn turn(&mut self, heading: f32, pitch: f32) -> &mut Self {
        self.turn_by(Vec2::new(heading, pitch));
        self
    }

    fn turn_by(&mut self, by: Vec2) {
        let to = self.angles + by;
        if to.is_finite() {
            self.angles = Vec2::new(wrap_angle(to.x), to.y.clamp(-FRAC_PI_2, FRAC_PI_2));
        }
    }

    /// Spins on by `dt` seconds and places the camera.
    pub fn update(&mut self, scene: &mut Scene, camera: NodeId, dt: f32) {
        self.turn(self.spin * seconds(dt), 0.0);
        let Vec2 { x: heading, y: pitch } = self.angles;
        let free = self.center + euler_rotation(heading, pitch, 0.0) * Vec3::Z * self.distance();
        let eye = above_terrain(scene, self.terrain, free, self.center);
        let pitch = if eye == free { pitch } else { pitch_of(self.center - eye) };
        set_world_pose(scene, camera, eye, euler_rotation(heading, pitch, 0.0));
    }
}

//! The viewer's own camera: it frames a model, and circles it under the user's control.

use palmlight::{
    Action, Bounds, Camera, EulerRot, Frame, Key, MouseButton, Node, NodeMut, PadAxis, PadButton,
    Quat, Vec2, Vec3,
};
use std::f32::consts::FRAC_PI_2;

const FIELD_OF_VIEW: f32 = 0.6;
/// Yaw and pitch, in radians: from the front, a little to the right and above.
const THREE_QUARTERS: Vec2 = Vec2::new(0.5, -0.35);
const MARGIN: f32 = 1.12;

pub struct Orbit {
    bounds: Bounds,
    home: Vec2,
    angles: Vec2,
    zoom: f32,
    controls: [Action; 4],
}

impl Orbit {
    /// `swept` is the box that an animated model moves within.
    pub fn around(model: Node, swept: Option<Bounds>) -> Self {
        let has_size = |bounds: &Bounds| bounds.size().length().is_normal();
        let unit = Bounds::new(model.world_position() - 1.0, model.world_position() + 1.0);
        let bounds = swept.or(model.world_bounds()).filter(has_size).unwrap_or(unit);
        // A flat model can only be seen from its front.
        let home = front_of_flat(model).map_or(THREE_QUARTERS, |front| {
            Vec2::new(
                front.x.atan2(front.z.abs().max(1e-3).copysign(front.z + 1e-3)),
                -front.y.asin(),
            )
        });
        let controls = [
            Action::new("sideways")
                .with_pair(Key::Left, Key::Right)
                .with_pair(PadButton::Left, PadButton::Right)
                .with(PadAxis::LeftX),
            Action::new("upwards")
                .with_pair(Key::Down, Key::Up)
                .with_pair(PadButton::Down, PadButton::Up)
                .with(PadAxis::LeftY),
            Action::new("closer")
                .with_pair(Key::Minus, Key::Equal)
                .with_pair(Key::KeypadMinus, Key::KeypadPlus)
                .with_pair(PadButton::LeftShoulder, PadButton::RightShoulder)
                .with(PadAxis::RightY),
            Action::new("reset").with(Key::R).with(PadButton::North),
        ];
        Self { bounds, home, angles: home, zoom: 1.0, controls }
    }

    pub fn steer(&mut self, frame: &Frame) {
        let (input, dt) = (frame.input(), frame.dt());
        let [sideways, upwards, closer, reset] = &self.controls;
        self.angles += Vec2::new(sideways.value(input), -upwards.value(input)) * 2.0 * dt;
        if input.held(MouseButton::Left) {
            self.angles += input.mouse_motion() * Vec2::new(-0.008, 0.008);
        }
        self.angles.y = self.angles.y.clamp(-FRAC_PI_2, FRAC_PI_2);
        let closer = closer.value(input) * 1.5 * dt + input.wheel() * 0.12;
        self.zoom = (self.zoom * (-closer).exp()).clamp(0.02, 20.0);
        if reset.pressed(input) {
            (self.angles, self.zoom) = (self.home, 1.0);
        }
    }

    pub fn place(&self, mut camera: NodeMut, screen: Vec2) {
        let distance = self.framing_distance(screen) * self.zoom;
        let (rotation, radius) = (turned(self.angles), self.bounds.size().length() / 2.0);
        // The depth buffer may have only 16 bits, but another animation may need more room.
        let (near, far) =
            ((distance - radius * 3.0).max(distance / 50.0), distance + radius * 10.0);
        camera.set_camera(Camera::perspective(FIELD_OF_VIEW, near, far)).set_rotation(rotation);
        camera.set_position(self.bounds.center() + rotation * Vec3::Z * distance);
    }

    /// How far away every corner of the box is on screen, seen from the first angle.
    fn framing_distance(&self, screen: Vec2) -> f32 {
        let slope = Vec2::new(screen.x / screen.y, 1.0) * (FIELD_OF_VIEW / 2.0).tan() / MARGIN;
        let corners = (0..8).map(|bits| {
            let signs = Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
            turned(self.home).inverse() * (self.bounds.size() * signs)
        });
        let least = self.bounds.size().length() * 0.6;
        corners.map(|at| at.z + (at.truncate().abs() / slope).max_element()).fold(least, f32::max)
    }
}

fn turned(angles: Vec2) -> Quat {
    Quat::from_euler(EulerRot::YXZ, angles.x, angles.y, 0.0)
}

/// The way that nearly all of a model's surface faces, if there is one.
fn front_of_flat(model: Node) -> Option<Vec3> {
    let (mut sum, mut area) = (Vec3::ZERO, 0.0);
    for (node, mesh) in model.descendants().filter_map(|node| Some((node, node.mesh()?))) {
        let world = node.world_matrix();
        let handedness = world.determinant().signum();
        for [a, b, c] in mesh.geometry().triangles() {
            let face = world.transform_vector3(b - a).cross(world.transform_vector3(c - a));
            (sum, area) = (sum + face * handedness, area + face.length());
        }
    }
    sum.try_normalize()
        .filter(|_| sum.length() > area * 0.95)
        .map(|v| v.clamp(Vec3::NEG_ONE, Vec3::ONE))
}

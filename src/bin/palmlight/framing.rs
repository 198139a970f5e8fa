//! The viewer's own camera: it frames a model, and circles it under the user's control.

use palmlight::motion::Orbit;
use palmlight::{Bounds, Camera, EulerRot, Frame, Mesh, Node, NodeId, Quat, Scene, Vec2, Vec3};
use std::collections::HashSet;

const FIELD_OF_VIEW: f32 = 0.6;
/// Yaw and pitch, in radians: from the front, a little to the right and above.
const THREE_QUARTERS: Vec2 = Vec2::new(0.5, -0.35);
const MARGIN: f32 = 1.12;

pub struct Framing {
    bounds: Bounds,
    home: Vec2,
    orbit: Orbit,
}

impl Framing {
    /// `swept` is the box that an animated model moves within.
    pub fn around(model: Node, swept: Option<Bounds>) -> Self {
        let has_size = |bounds: &Bounds| bounds.size().length().is_normal();
        let unit = Bounds::new(model.world_position() - 1.0, model.world_position() + 1.0);
        let bounds = swept.or_else(|| shown_bounds(model)).filter(has_size).unwrap_or(unit);
        // A flat model can only be seen from its front.
        let home = front_of_flat(model).map_or(THREE_QUARTERS, |front| {
            Vec2::new(
                front.x.atan2(front.z.abs().max(1e-3).copysign(front.z + 1e-3)),
                -front.y.asin(),
            )
        });
        Self { bounds, home, orbit: Orbit::new(bounds.center(), 1.0).with_angles(home.x, home.y) }
    }

    pub fn update(&mut self, scene: &mut Scene, camera: NodeId, frame: &Frame) {
        let (framed, dt) = (self.framing_distance(frame.size()), frame.dt());
        self.orbit.set_distance(framed).steer(frame.input(), dt).update(scene, camera, dt);
        let (distance, radius) = (self.orbit.distance(), self.bounds.size().length() / 2.0);
        // The depth buffer may have only 16 bits, but another animation may need more room.
        let (near, far) =
            ((distance - radius * 3.0).max(distance / 50.0), distance + radius * 10.0);
        scene.node_mut(camera).set_camera(Camera::perspective(FIELD_OF_VIEW, near, far));
    }

    /// How far away every corner of the box is on screen, seen from the first angle.
    fn framing_distance(&self, screen: Vec2) -> f32 {
        let slope = Vec2::new(screen.x / screen.y, 1.0) * (FIELD_OF_VIEW / 2.0).tan() / MARGIN;
        let to_view = Quat::from_euler(EulerRot::YXZ, self.home.x, self.home.y, 0.0).inverse();
        let corners = corners(self.bounds).map(|corner| to_view * (corner - self.bounds.center()));
        let least = self.bounds.size().length() * 0.6;
        corners.map(|at| at.z + (at.truncate().abs() / slope).max_element()).fold(least, f32::max)
    }
}

fn shown_meshes(model: Node<'_>) -> impl Iterator<Item = (Node<'_>, &Mesh)> {
    // Parents come first, so a hidden one is known before its children.
    let mut hidden = HashSet::new();
    model.descendants().filter_map(move |node| {
        if !node.is_visible() || node.parent().is_some_and(|parent| hidden.contains(&parent.id())) {
            hidden.insert(node.id());
            return None;
        }
        Some((node, node.mesh()?))
    })
}

/// Around the meshes that are not hidden.
pub fn shown_bounds(model: Node) -> Option<Bounds> {
    Bounds::around(shown_meshes(model).flat_map(|(node, mesh)| {
        let (world, bounds) = (node.world_matrix(), mesh.bounds());
        bounds.into_iter().flat_map(corners).map(move |corner| world.transform_point3(corner))
    }))
}

fn corners(bounds: Bounds) -> impl Iterator<Item = Vec3> {
    (0..8).map(move |bits| {
        let signs = Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
        bounds.center() + bounds.size() * signs
    })
}

/// The way that nearly all of a model's surface faces, if there is one.
fn front_of_flat(model: Node) -> Option<Vec3> {
    let (mut sum, mut area) = (Vec3::ZERO, 0.0);
    for (node, mesh) in shown_meshes(model) {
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

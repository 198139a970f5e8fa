//! The debug view: each body's skins as lines.

use super::body::Role;
use super::convert::{Pose, vec3};
use super::sync::BodySync;
use crate::{Color, Geometry, Material, Mesh, Scene, Topology};
use glam::Vec3;
use rapier3d::math::Vector;
use rapier3d::parry::shape::{HeightField, Shape, TypedShape};
use rapier3d::prelude::PhysicsWorld;

const ROUND_SEGMENTS: u32 = 16;
/// A terrain is drawn as a net of at most this many lines each way.
const NET_LINES: usize = 64;
/// Lines that lay exactly in a surface would flicker with it.
const LIFT: f32 = 0.03;

/// Gives the body an outline if it has none, and keeps that where the body is shown.
pub(super) fn show(sync: &mut BodySync, world: &PhysicsWorld, scene: &mut Scene) {
    let kept = sync.outline.filter(|&node| scene.get(node).is_some());
    let node = kept.unwrap_or_else(|| {
        let mut ends = Vec::new();
        for &skin in world.bodies[sync.handle].colliders() {
            let collider = &world.colliders[skin];
            let offset = collider.position_wrt_parent().map(Pose::from).unwrap_or_default();
            ends.extend(lines(collider.shape()).into_iter().map(|end| offset.point(end)));
        }
        let mut node = scene.add_node();
        if let Ok(mesh) = Mesh::new(Geometry::new(Topology::Lines, ends)) {
            node.set_mesh(&mesh, &Material::unlit(color(sync.role)));
        }
        node.id()
    });
    sync.outline = Some(node);
    let now = scene.node(node);
    if (Pose { position: now.position(), rotation: now.rotation() }) != sync.shown {
        scene.node_mut(node).set_position(sync.shown.position).set_rotation(sync.shown.rotation);
    }
}

fn color(role: Role) -> Color {
    match role {
        Role::Fixed => Color::RED,
        Role::Dynamic => Color::GREEN,
        Role::Kinematic => Color::rgb(0.2, 0.6, 1.0),
        Role::Trigger => Color::rgb(1.0, 0.9, 0.0),
    }
}

/// The two ends of each line.
fn lines(shape: &dyn Shape) -> Vec<Vec3> {
    let ends = |(points, lines): (Vec<Vector>, Vec<[u32; 2]>)| {
        let lifted = |point: Vec3| point + point.signum() * LIFT / 3.0;
        lines.as_flattened().iter().map(|&at| lifted(vec3(points[at as usize]))).collect()
    };
    match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => ends(cuboid.to_outline()),
        TypedShape::Ball(ball) => ends(ball.to_outline(ROUND_SEGMENTS)),
        TypedShape::Capsule(capsule) => ends(capsule.to_outline(ROUND_SEGMENTS)),
        TypedShape::RoundCylinder(cylinder) => ends(cylinder.to_outline(ROUND_SEGMENTS, 2)),
        TypedShape::ConvexPolyhedron(hull) => {
            let edges =
                hull.edges_adj_to_face().iter().map(|&at| hull.edges()[at as usize].vertices);
            ends((hull.points().into(), edges.collect()))
        }
        TypedShape::TriMesh(mesh) => {
            let edges = mesh.triangles().flat_map(|t| {
                let lift = t.normal().unwrap_or_default() * LIFT;
                [t.a, t.b, t.b, t.c, t.c, t.a].map(|end| vec3(end + lift))
            });
            edges.collect()
        }
        TypedShape::HeightField(field) => net(field),
        _ => Vec::new(),
    }
}

fn net(field: &HeightField) -> Vec<Vec3> {
    let point = |row, column| {
        let height = field.heights()[(row, column)] * field.scale().y;
        Vec3::new(field.x_at(column), height + LIFT, field.z_at(row))
    };
    // Each line has several joints between two crossings, so that it follows the ground.
    let marks = |cells: usize, most| (0..cells).step_by(cells.div_ceil(most)).chain([cells]);
    let spans = |cells| marks(cells, NET_LINES * 4).zip(marks(cells, NET_LINES * 4).skip(1));
    let (rows, columns) = (field.nrows(), field.ncols());
    let across = marks(rows, NET_LINES)
        .flat_map(|row| spans(columns).flat_map(move |(a, b)| [point(row, a), point(row, b)]));
    let down = marks(columns, NET_LINES)
        .flat_map(|at| spans(rows).flat_map(move |(a, b)| [point(a, at), point(b, at)]));
    across.chain(down).collect()
}

//! The scene's tests, none of which needs GL, and what they share.

mod aiming;
mod cameras;
mod hierarchy;
mod matrices;
mod picking;
mod properties;
mod spaces;
mod stacks;
mod updates;

use crate::*;
use std::f32::consts::{FRAC_PI_2, PI};

const SCREEN: Vec2 = Vec2::new(800.0, 400.0);

fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

/// A rotation that is square to no axis, so that rounding shows.
fn askew() -> Quat {
    Quat::from_euler(EulerRot::YXZ, 0.7, -0.4, 1.9)
}

fn viewport() -> Viewport {
    Viewport::whole(SCREEN.as_uvec2())
}

fn add_child(scene: &mut Scene, parent: NodeId) -> NodeId {
    scene.add_node().set_parent(parent, Keep::Local).unwrap().id()
}

fn add_cube(scene: &mut Scene) -> NodeMut<'_> {
    scene.add_mesh(&Mesh::cube(2.0), &Material::lit(Color::WHITE))
}

fn shown_meshes(scene: &mut Scene) -> usize {
    scene.update_transforms();
    scene.mesh_instances().filter(|(slot, _)| scene.graph.shown_world(*slot).is_some()).count()
}

/// A scene with a parent at (10, 0, 0) and its child, whose ids follow it.
fn family(rotation: Quat, scale: Vec3) -> (Scene, NodeId, NodeId) {
    let mut scene = Scene::new();
    let mut parent = scene.add_node();
    let parent = parent.set_position(Vec3::X * 10.0).set_rotation(rotation).set_scale(scale).id();
    let child = add_child(&mut scene, parent);
    (scene, parent, child)
}

/// Even, uneven, and mirrored in one, two and three axes.
fn scales() -> [Vec3; 5] {
    [Vec3::splat(2.0), v(0.5, 3.0, 1.0), v(1.0, -2.0, 1.0), v(-1.0, 2.0, -3.0), Vec3::NEG_ONE]
}

#[track_caller]
fn assert_near(got: Vec3, expected: Vec3) {
    let tolerance = 1e-4 * expected.abs().max_element().max(1.0);
    assert!(got.abs_diff_eq(expected, tolerance), "{got}, not {expected}");
}

#[track_caller]
fn assert_same_matrix(got: Mat4, expected: Mat4) {
    (0..4).for_each(|column| {
        assert_near(got.col(column).truncate(), expected.col(column).truncate())
    });
    assert!(got.row(3).abs_diff_eq(expected.row(3), 1e-6), "{got}, not {expected}");
}

#[track_caller]
fn assert_same_rotation(got: Quat, expected: Quat) {
    assert_same_matrix(Mat4::from_quat(got), Mat4::from_quat(expected));
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    assert!(error.reason().contains(cause) && !error.remedy().is_empty(), "{error}");
}

#[test]
fn scenes_and_assets_can_cross_threads() {
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let _ = (shared::<Mesh>, shared::<Material>, shared::<Texture>, shared::<Model>);
    let (scene, _, child) = shared(family(Quat::IDENTITY, Vec3::ONE));
    let read = std::thread::scope(|s| s.spawn(|| scene.node(child).world_position()).join());
    assert_eq!(read.unwrap(), Vec3::X * 10.0);
}

//! What holds for everything in the module, and what its tests share.

mod mover;
mod path;
mod rigs;

use super::*;
use crate::outdoors::{Heightmap, Terrain};
use crate::render::mock::count_allocations;
use crate::{Input, Keep, Key};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const RATES: [u32; 3] = [30, 60, 240];

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn points(reach: f32) -> impl Strategy<Value = Vec3> {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(Vec3::from)
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.distance(expected) <= tolerance, "{found} is not {expected}");
}

/// Calls `frame` with `dt` for so many seconds.
fn run(seconds: u32, rate: u32, mut frame: impl FnMut(f32)) {
    (0..seconds * rate).for_each(|_| frame(1.0 / rate as f32));
}

/// A scene with a camera and a target.
fn stage() -> (Scene, NodeId, NodeId) {
    let mut scene = Scene::new();
    let (camera, target) = (scene.add_node().id(), scene.add_node().id());
    (scene, camera, target)
}

/// Steep ground from -50 to 50 in X, and from -30 to 30 in Z.
fn add_hills(scene: &mut Scene) -> NodeId {
    let heights = Heightmap::noise(33, 17, 4).unwrap();
    let terrain = Terrain::new(&heights, Vec3::new(100.0, 40.0, 60.0)).unwrap();
    scene.add_terrain(&terrain).set_position(Vec3::Y * -7.0).id()
}

type Update = Box<dyn FnMut(&mut Scene, NodeId, f32)>;

/// One of each, with every number set to `value`.
fn everything(value: f32, target: NodeId, land: NodeId) -> [Update; 7] {
    let [flying, walking, circling] = [(); 3].map(|()| Input::holding(&[Key::W, Key::Left], &[]));
    let mut mover = Mover::new().with_acceleration(value).with_friction(value);
    let mut fly = Fly::new(mover.clone().with_pitch_limit(value)).with_sensitivity(value);
    let mut walk = Walk::new(mover.clone(), land).with_eye_height(value);
    let mut orbit = Orbit::new(Vec3::splat(value), value).with_angles(value, value);
    orbit = orbit.with_spin(value).with_zoom_limits(value, value).with_terrain(land);
    let mut chase = Chase::new().with_distance(value).with_height(value).with_terrain(land);
    chase = chase.with_look_height(value).with_stiffness(value);
    let mut cockpit = Cockpit::new(Vec3::splat(value)).with_pitch(value).with_smoothing(value);
    let path = Path::closed(&[Vec3::X, Vec3::Y, Vec3::Z]).unwrap();
    let mut follower = Follower::new(&path, value).with_gaze(Gaze::Ahead(value));
    [
        Box::new(move |scene, node, dt| {
            mover
                .warp(Vec3::splat(value))
                .accelerate(Direction::Up, value)
                .turn(Angle::Roll, value);
            mover.look_at(Vec3::X * value).update(scene, node, dt);
            assert!(mover.position().is_finite() && mover.velocity().is_finite());
        }),
        Box::new(move |scene, node, dt| fly.update(scene, node, &flying, dt)),
        Box::new(move |scene, node, dt| walk.update(scene, node, &walking, dt)),
        Box::new(move |scene, node, dt| orbit.steer(&circling, dt).update(scene, node, dt)),
        Box::new(move |scene, node, dt| chase.update(scene, node, target, dt)),
        Box::new(move |scene, node, dt| cockpit.update(scene, node, target, dt)),
        Box::new(move |scene, node, dt| {
            follower.update(scene, node, dt);
            let along = path.nearest_within(Vec3::splat(value), value, value);
            assert!(path.direction(value).is_normalized() && path.point(along).is_finite());
        }),
    ]
}

const WILD: [f32; 8] = [f32::NAN, f32::INFINITY, -f32::INFINITY, f32::MAX, -1.0, 0.0, 1e-40, 2.0];

#[test]
fn wild_settings_and_steps_leave_a_node_with_a_finite_pose() {
    let (mut scene, camera, target) = stage();
    let land = add_hills(&mut scene);
    for value in WILD {
        for (number, mut update) in everything(value, target, land).into_iter().enumerate() {
            for dt in WILD {
                update(&mut scene, camera, dt);
                assert!(scene.node(camera).world_matrix().is_finite(), "{number}: {value}, {dt}");
            }
        }
    }
}

#[test]
fn a_step_that_is_negative_or_not_finite_moves_nothing() {
    let (mut scene, camera, target) = stage();
    let land = add_hills(&mut scene);
    for mut update in everything(2.0, target, land).into_iter().skip(1) {
        update(&mut scene, camera, 0.1);
        let before = scene.node(camera).world_matrix();
        for dt in [f32::NAN, f32::INFINITY, -1.0] {
            update(&mut scene, camera, dt);
            assert!(scene.node(camera).world_matrix().abs_diff_eq(before, 1e-5));
        }
    }
}

#[test]
fn a_removed_node_is_left_alone_and_so_is_the_one_in_its_slot() {
    let (mut scene, camera, gone) = stage();
    scene.remove(gone);
    let heir = scene.add_node().id();
    for mut update in everything(2.0, gone, gone) {
        update(&mut scene, gone, 0.1);
        update(&mut scene, camera, 0.1);
        assert_eq!(scene.node(heir).world_matrix(), glam::Mat4::IDENTITY);
    }
}

#[test]
fn a_parent_makes_no_difference_to_the_pose_in_the_world() {
    let (mut scene, camera, target) = stage();
    let land = add_hills(&mut scene);
    let parent =
        scene.add_node().set_position(Vec3::X).set_rotation(euler_rotation(1.0, 0.5, 2.0)).id();
    let child = scene.add_node().set_parent(parent, Keep::Local).unwrap().id();
    let [free, held] = [(); 2].map(|()| everything(2.0, target, land));
    for (mut free, mut held) in free.into_iter().zip(held) {
        free(&mut scene, camera, 0.1);
        held(&mut scene, child, 0.1);
        let [free, held] = [camera, child].map(|id| scene.node(id).world_matrix());
        assert!(free.abs_diff_eq(held, 1e-4), "{free} is not {held}");
    }
}

#[test]
fn updates_allocate_nothing() {
    let (mut scene, camera, target) = stage();
    let land = add_hills(&mut scene);
    for mut update in everything(2.0, target, land) {
        update(&mut scene, camera, 0.1);
        assert_eq!(count_allocations(|| run(1, 30, |dt| update(&mut scene, camera, dt))), 0);
    }
}

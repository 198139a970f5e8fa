use super::*;
use crate::platform::input::{Edge, Event, PadSlot};
use crate::{MouseButton, MouseMode, PadAxis, Space};
use glam::Vec2;
use std::f32::consts::FRAC_PI_2;

fn stick(axis: PadAxis, value: f32) -> Input {
    Input::holding(&[], &[Event::PadConnected(PadSlot(0)), Event::PadAxis(PadSlot(0), axis, value)])
}

fn flown(mut fly: Fly, input: &Input, frames: u32) -> Mover {
    let (mut scene, camera, _) = stage();
    run(1, frames, |dt| fly.update(&mut scene, camera, input, dt));
    Mover::from_node(scene.node(camera))
}

#[test]
fn keys_and_sticks_fly_alike_and_a_diagonal_is_no_faster() {
    let fly = |input| flown(Fly::new(Mover::new().with_friction(0.0)), &input, 30);
    let keys = |keys| Input::holding(keys, &[]);
    for (input, way) in [
        (keys(&[Key::W]), Vec3::NEG_Z),
        (stick(PadAxis::LeftY, 1.0), Vec3::NEG_Z),
        (stick(PadAxis::LeftX, -1.0), Vec3::NEG_X),
        (keys(&[Key::S, Key::D, Key::E]), Vec3::new(0.5, 0.5f32.sqrt(), 0.5)),
    ] {
        assert_near(fly(input).position(), way * 15.0, 1e-3);
    }
    for input in [keys(&[Key::Right]), stick(PadAxis::RightX, 1.0)] {
        assert!((fly(input).angle(Angle::Heading) + 2.0).abs() < 1e-4);
    }
}

#[test]
fn the_mouse_turns_a_flyer_only_in_a_drag_or_when_captured() {
    let moved = Event::MouseMoved(Vec2::new(0.0, 100.0));
    let drag = [moved, Event::MouseButton(MouseButton::Left, Edge::Down)];
    for (mode, events, pitch) in [
        (MouseMode::Free, &[moved][..], 0.0),
        (MouseMode::Free, &drag, 0.8),
        (MouseMode::Captured, &[moved], 0.8),
    ] {
        let fly = Fly::new(Mover::new()).with_mouse_mode(mode).with_sensitivity(2.0);
        let found = flown(fly, &Input::holding(&[], events), 1).angle(Angle::Pitch);
        assert!((found - pitch).abs() < 1e-5, "{found}");
    }
}

#[test]
fn a_walker_keeps_its_eye_height_and_slides_along_the_edges_into_a_corner() {
    let (mut scene, camera, _) = stage();
    let land = add_hills(&mut scene);
    let mut walk = Walk::new(Mover::new(), land).with_eye_height(1.5);
    walk.mover_mut().set_angle(Angle::Pitch, -1.5);
    let input = Input::holding(&[Key::W, Key::D], &[]);
    run(16, 30, |dt| {
        walk.update(&mut scene, camera, &input, dt);
        let eye = scene.node(camera).position();
        assert_near(eye, scene.ground(land, eye).unwrap() + Vec3::Y * 1.5, 1e-3);
    });
    assert_near(walk.mover().position().with_y(0.0), Vec3::new(50.0, 0.0, -30.0), 0.1);
}

#[test]
fn an_orbit_circles_on_its_own_and_faces_its_centre() {
    for rate in RATES {
        let (mut scene, camera, _) = stage();
        let mut orbit = Orbit::new(Vec3::Y, 4.0).with_angles(0.0, -PI / 6.0).with_spin(FRAC_PI_2);
        run(1, rate, |dt| orbit.update(&mut scene, camera, dt));
        let node = scene.node(camera);
        assert_near(node.position(), Vec3::new(12f32.sqrt(), 3.0, 0.0), 1e-3);
        assert_near(node.position() + node.forward() * 4.0, Vec3::Y, 1e-4);
    }
}

#[test]
fn an_orbit_turns_by_the_games_own_controls_and_ignores_nan() {
    let (mut scene, camera, _) = stage();
    let mut orbit = Orbit::new(Vec3::ZERO, 4.0).with_angles(0.0, 0.0);
    orbit.turn(FRAC_PI_2, -PI / 6.0).turn(f32::NAN, 1.0).set_center(Vec3::Y);
    orbit.update(&mut scene, camera, 0.1);
    assert_near(scene.node(camera).position(), Vec3::new(12f32.sqrt(), 3.0, 0.0), 1e-3);
}

#[test]
fn a_steered_orbit_stops_overhead_and_at_its_zoom_limit_and_resets() {
    let (mut scene, camera, _) = stage();
    let mut orbit = Orbit::new(Vec3::ZERO, 4.0).with_angles(0.0, 0.0).with_zoom_limits(0.5, 2.0);
    for (keys, expected) in [
        (&[Key::Up, Key::Equal][..], Vec3::Y * 2.0),
        (&[Key::R], Vec3::Z * 4.0),
        (&[Key::Right, Key::Minus], Vec3::new(2f32.sin(), 0.0, 2f32.cos()) * 8.0),
    ] {
        let input = Input::holding(keys, &[]);
        run(1, 30, |dt| orbit.steer(&input, dt).update(&mut scene, camera, dt));
        assert_near(scene.node(camera).position(), expected, 1e-4);
    }
}

#[test]
fn a_chase_trails_a_fast_turn_alike_at_any_frame_rate_and_keeps_its_distance() {
    for rate in RATES {
        let (mut scene, camera, kart) = stage();
        let mut chase = Chase::new().with_distance(6.0).with_height(3.0).with_stiffness(4.0);
        run(5, rate, |dt| {
            scene
                .node_mut(kart)
                .yaw(dt, Space::World)
                .translate(Vec3::Z * -35.0 * dt, Space::Local);
            chase.update(&mut scene, camera, kart, dt);
        });
        let (eye, kart) = (scene.node(camera), scene.node(kart));
        let behind = Quat::from_rotation_y(-0.25) * Vec3::new(0.0, 3.0, 6.0);
        assert_near(eye.position(), kart.local_to_world(behind), 1e-3);
        assert_near(eye.forward(), (kart.position() + Vec3::Y - eye.position()).normalize(), 1e-4);
    }
}

#[test]
fn a_chase_stays_level_and_behind_through_a_flip_and_a_roll() {
    for axis in [Vec3::X, Vec3::NEG_X, Vec3::Z] {
        let (mut scene, camera, kart) = stage();
        let mut chase = Chase::new();
        for step in 0..=64 {
            let tumble = Quat::from_axis_angle(axis, step as f32 / 32.0 * TAU);
            scene.node_mut(kart).set_rotation(Quat::from_rotation_y(FRAC_PI_2) * tumble);
            chase.update(&mut scene, camera, kart, 1.0 / 60.0);
            assert_near(scene.node(camera).position(), Vec3::new(5.0, 2.0, 0.0), 1e-3);
            assert_near(scene.node(camera).right(), Vec3::NEG_Z, 1e-4);
        }
    }
}

#[test]
fn a_snap_puts_a_chase_behind_a_warped_target_even_one_that_points_straight_up() {
    let (mut scene, camera, kart) = stage();
    let mut chase = Chase::new();
    for (heading, pitch) in [(0.0, 0.0), (PI, 0.0), (1.0, FRAC_PI_2), (-2.0, -FRAC_PI_2)] {
        let at = Vec3::splat(heading * 50.0);
        scene.node_mut(kart).set_position(at).set_rotation(euler_rotation(heading, pitch, 0.0));
        chase.snap();
        chase.update(&mut scene, camera, kart, 0.01);
        let behind = Quat::from_rotation_y(heading) * Vec3::new(0.0, 2.0, 5.0);
        assert_near(scene.node(camera).position(), at + behind, 1e-3);
    }
}

#[test]
fn a_cockpit_without_smoothing_is_fixed_in_its_target() {
    let (mut scene, camera, kart) = stage();
    let mut cockpit = Cockpit::new(Vec3::new(0.1, 0.8, 0.3)).with_pitch(-FRAC_PI_2);
    run(1, 10, |dt| {
        scene.node_mut(kart).rotate(euler_rotation(0.3, 0.7, 1.1), Space::Local);
        scene.node_mut(kart).translate(Vec3::ONE, Space::Local);
        cockpit.update(&mut scene, camera, kart, dt);
        let (eye, kart) = (scene.node(camera), scene.node(kart));
        assert_near(eye.position(), kart.local_to_world(Vec3::new(0.1, 0.8, 0.3)), 1e-5);
        assert_near(eye.forward(), -kart.up(), 1e-5);
    });
}

#[test]
fn a_smoothed_cockpit_trails_a_roll_by_its_time_up_to_a_limit_and_never_trails_a_turn() {
    for (rate, (spin, trail)) in RATES.into_iter().flat_map(|rate| {
        [(Vec3::Z, 0.1), (Vec3::X * 2.0, 0.197), (Vec3::Y * 3.0, 0.0)].map(|case| (rate, case))
    }) {
        let (mut scene, camera, kart) = stage();
        let mut cockpit = Cockpit::new(Vec3::Y).with_smoothing(0.1);
        let mut apart = |cockpit: &mut Cockpit, turn: Vec3, dt: f32| {
            scene.node_mut(kart).rotate(Quat::from_scaled_axis(turn), Space::Local);
            cockpit.update(&mut scene, camera, kart, dt);
            (scene.node(camera).rotation().inverse() * scene.node(kart).rotation()).to_scaled_axis()
        };
        run(4, rate, |dt| _ = apart(&mut cockpit, spin * dt, dt));
        assert_near(apart(&mut cockpit, Vec3::ZERO, 0.0), spin.normalize() * trail, 2e-3);
        assert!(apart(&mut cockpit, Vec3::Z * 2.0, 0.0).length() <= PI / 6.0 + 1e-4);
        cockpit.snap();
        assert_near(apart(&mut cockpit, Vec3::X, 0.0), Vec3::ZERO, 1e-5);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_chase_and_an_orbit_stay_level_and_above_the_terrain(
        poses in proptest::collection::vec((points(20.0), points(PI)), 12),
    ) {
        let (mut scene, camera, kart) = stage();
        let (land, circling) = (add_hills(&mut scene), scene.add_node().id());
        let mut chase = Chase::new().with_height(0.5).with_terrain(land);
        let mut orbit = Orbit::new(Vec3::ZERO, 9.0).with_spin(9.0).with_terrain(land);
        for (at, angles) in poses {
            let at = scene.ground(land, at).unwrap();
            scene.node_mut(kart).set_position(at).set_rotation(euler_rotation(angles.x, angles.y, angles.z));
            chase.update(&mut scene, camera, kart, 0.1);
            orbit.set_center(at).update(&mut scene, circling, 0.1);
            for eye in [camera, circling].map(|id| scene.node(id)) {
                let height = eye.position().y - scene.ground(land, eye.position()).unwrap().y;
                prop_assert!(height > 0.599 && eye.right().y.abs() < 1e-5 && eye.up().y > 0.0);
            }
            assert_near(scene.node(circling).forward(), (at - scene.node(circling).position()).normalize(), 1e-4);
        }
    }
}

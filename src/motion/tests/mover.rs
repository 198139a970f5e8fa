use super::*;
use proptest::sample::select;
use std::f32::consts::FRAC_PI_2;

const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];
const ANGLES: [Angle; 3] = [Angle::Heading, Angle::Pitch, Angle::Roll];

/// Frictionless, with an acceleration of 2, so that a second's push moves it a metre.
fn puck() -> Mover {
    Mover::new().with_acceleration(2.0).with_friction(0.0)
}

#[test]
fn each_direction_follows_the_orientation_and_strafing_stays_level() {
    let mut tilted = puck();
    tilted.set_angle(Angle::Heading, FRAC_PI_2).set_angle(Angle::Pitch, PI / 6.0);
    tilted.set_angle(Angle::Roll, FRAC_PI_2);
    let forward = Vec3::new(-0.75f32.sqrt(), 0.5, 0.0);
    assert_near(tilted.forward(), forward, 1e-6);
    assert_near(tilted.up(), Vec3::Z, 1e-6);
    for (direction, expected) in [
        (Direction::Forward, forward),
        (Direction::Back, -forward),
        (Direction::Left, Vec3::Z),
        (Direction::Right, -Vec3::Z),
        (Direction::Up, Vec3::Z),
        (Direction::Down, -Vec3::Z),
    ] {
        let (mut mover, (mut scene, node, _)) = (tilted.clone(), stage());
        mover.accelerate(direction, 1.0).update(&mut scene, node, 1.0);
        assert_near(scene.node(node).position(), expected, 1e-6);
        assert_near(scene.node(node).forward(), forward, 1e-6);
        assert_near(Mover::from_node(scene.node(node)).up(), Vec3::Z, 1e-6);
    }
}

#[test]
fn the_own_velocity_turns_with_it_and_each_is_zeroed_apart() {
    let mut mover = puck();
    mover.accelerate(Direction::Forward, 1.0).accelerate_along(Axis::Z, -2.0);
    mover.accelerate_along(Axis::Y, 1.0).advance(1.0);
    mover.set_angle(Angle::Heading, FRAC_PI_2);
    assert_near(mover.velocity(), Vec3::new(-2.0, 2.0, -4.0), 1e-6);
    mover.stop_along(Velocity::World, Axis::Z);
    assert_eq!(mover.velocity_of(Velocity::World), Vec3::Y * 2.0);
    assert_eq!(mover.velocity_of(Velocity::Own), Vec3::Z * -2.0);
    assert_eq!(mover.stop_along(Velocity::Own, Axis::Z).velocity(), Vec3::Y * 2.0);
    assert!(!mover.stop().is_moving());
}

#[test]
fn it_is_moving_along_minus_x_and_where_the_components_cancel() {
    for y in [0.0, 1.0] {
        let mut mover = Mover::new();
        assert!(!mover.is_moving());
        mover.accelerate_along(Axis::X, -1.0).accelerate_along(Axis::Y, y).advance(0.01);
        assert!(mover.is_moving() && mover.position().x < 0.0);
    }
}

#[test]
fn it_tops_out_at_acceleration_over_friction_and_coasts_to_a_full_stop() {
    let mut mover = Mover::new().with_acceleration(40.0).with_friction(4.0);
    run(5, 60, |dt| mover.accelerate(Direction::Right, 1.0).advance(dt));
    assert_near(mover.velocity(), Vec3::X * 10.0, 1e-3);
    assert_near(mover.position(), Vec3::X * 47.5, 1e-3);
    run(5, 60, |dt| mover.advance(dt));
    assert_near(mover.position(), Vec3::X * 50.0, 1e-3);
    assert_eq!(mover.velocity(), Vec3::ZERO);
}

#[test]
fn pitch_stops_at_its_limit_unless_that_is_pi_and_heading_wraps() {
    let pitched = |mut mover: Mover| mover.turn(Angle::Pitch, -4.0).angle(Angle::Pitch);
    assert_eq!(pitched(Mover::new()), -FRAC_PI_2);
    assert_eq!(pitched(Mover::new().with_pitch_limit(0.5)), -0.5);
    assert_eq!(pitched(Mover::new().with_pitch_limit(PI)), TAU - 4.0);
    assert_eq!(Mover::new().turn(Angle::Heading, 7.0).angle(Angle::Heading), 7.0 - TAU);
}

#[test]
fn a_push_against_a_lock_is_no_motion_and_is_not_saved_up() {
    let (mut mover, lock) = (puck(), Lock::Position(Axis::Y));
    mover.accelerate_along(Axis::Y, 1.0).advance(1.0);
    mover.lock(lock).accelerate_along(Axis::Y, 1.0).advance(1.0);
    assert!(mover.is_locked(lock) && !mover.is_moving() && !mover.unlock(lock).is_moving());
    assert_eq!(mover.set_coordinate(Axis::Y, 3.0).position(), Vec3::Y * 3.0);
}

fn call(mover: &mut Mover, (which, index, value): (u8, usize, Vec3)) {
    let (axis, angle) = (AXES[index], ANGLES[index]);
    let direction = [Direction::Left, Direction::Up, Direction::Forward][index];
    match which {
        0 => mover.warp(value),
        1 => mover.set_coordinate(axis, value.x),
        2 => mover.accelerate(direction, value.x),
        3 => mover.accelerate_along(axis, value.x),
        4 => mover.set_angle(angle, value.x),
        5 => mover.turn(angle, value.x),
        6 => mover.look_at(value),
        _ => return *mover = mover.clone().with_pitch_limit(value.x.abs()),
    };
    mover.advance(value.y.abs());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn two_seconds_end_within_one_percent_at_any_frame_rate(
        friction in prop_oneof![Just(0.0), 0f32..30.0],
        push in points(1.0),
        turn in prop_oneof![Just(Vec3::ZERO), points(2.5)],
    ) {
        let ends = RATES.map(|rate| {
            let mut mover = Mover::new().with_friction(friction);
            run(2, rate, |dt| {
                for (angle, speed) in ANGLES.into_iter().zip(turn.to_array()) {
                    mover.turn(angle, speed * dt);
                }
                mover.accelerate(Direction::Forward, 1.0).accelerate(Direction::Left, push.x);
                mover.accelerate(Direction::Up, push.y).accelerate_along(Axis::X, push.z).advance(dt);
            });
            mover.position()
        });
        prop_assert!(ends[2].length() > 0.1);
        ends.iter().for_each(|&end| assert_near(end, ends[2], ends[2].length() * 0.01));
    }

    #[test]
    fn a_locked_axis_never_changes(
        axis in select(&AXES[..]),
        angle in select(&ANGLES[..]),
        calls in proptest::collection::vec((0..8u8, 0..3usize, points(4.0)), 60),
    ) {
        let mut mover = Mover::new();
        calls[..10].iter().for_each(|&one| call(&mut mover, one));
        mover.lock(Lock::Position(axis)).lock(Lock::View(angle));
        let (before, start) = (mover.angle(angle), mover.position());
        for &one in &calls[10..] {
            call(&mut mover, one);
            prop_assert_eq!(mover.angle(angle), before);
            prop_assert_eq!(mover.position()[axis as usize], start[axis as usize]);
        }
        prop_assert_ne!(mover.position(), start);
    }

    #[test]
    fn it_faces_the_point_that_it_looks_at(from in points(9.0), to in points(9.0)) {
        assert_near(Mover::new().warp(from).look_at(to).forward(), (to - from).normalize(), 1e-5);
    }
}

//! Nothing fast passes through.

use super::*;

/// Twenty starts, spread over a step's travel.
fn starts(speed: f32) -> impl Iterator<Item = f32> {
    (0..20).map(move |n| -1.0 - speed * FRAME * (1.0 + n as f32 / 20.0))
}

fn shoot(yard: &mut Yard, from: Vec3, speed: f32) -> NodeId {
    yard.physics.set_gravity(Vec3::ZERO);
    let ball = yard.add(from, &Body::dynamic(Skin::sphere(0.05)));
    yard.physics.body_mut(ball).unwrap().set_velocity(Vec3::X * speed);
    ball
}

#[test]
fn a_ball_never_passes_a_thin_door_whichever_of_them_moves() {
    for (speed, door_speed) in
        [(10.0, 0.0), (100.0, 0.0), (0.0, 10.0), (0.0, 60.0), (10.0, 10.0), (50.0, -10.0)]
    {
        for start in starts(speed + door_speed) {
            let mut yard = Yard::default();
            let door =
                yard.add(Vec3::ZERO, &Body::kinematic(Skin::cuboid(Vec3::new(0.1, 2.0, 2.0))));
            let (ball, mut events) = (shoot(&mut yard, Vec3::X * start, speed), Vec::new());
            for _ in 0..20 {
                yard.scene.node_mut(door).translate(Vec3::NEG_X * door_speed * FRAME, Space::World);
                events.extend(yard.run(FRAME));
            }
            yard.run(FRAME);
            assert!(
                yard.at(ball).x < yard.at(door).x,
                "{speed} and {door_speed} m/s, from {start}"
            );
            assert!(touches(&events, door) > 0, "{speed} and {door_speed} m/s, from {start}");
        }
    }
}

#[test]
fn a_small_ball_rides_in_a_fast_cart_with_thin_walls() {
    for is_kinematic in [true, false] {
        let (mut yard, floor) = (Yard::default(), Skin::cuboid(Vec3::new(6.0, 0.1, 6.0)));
        let cart = if is_kinematic { Body::kinematic(floor) } else { Body::dynamic(floor) };
        let wall = Skin::cuboid(Vec3::new(0.05, 1.0, 6.0)).with_position(Vec3::Y * 0.5);
        let cart = yard.add(Vec3::ZERO, &cart.with_skin(wall));
        let ball = yard.add(Vec3::new(0.1, 0.1, 0.0), &Body::dynamic(Skin::sphere(0.05)));
        for frame in 0..180 {
            let velocity = Vec3::X * frame as f32 / 6.0;
            match yard.physics.body_mut(cart) {
                Some(mut body) => _ = body.set_velocity(velocity).set_spin(Vec3::ZERO),
                None => _ = yard.scene.node_mut(cart).translate(velocity * FRAME, Space::World),
            }
            yard.advance(FRAME);
        }
        assert_near(yard.at(ball).x - yard.at(cart).x, 0.075, 0.02);
    }
}

#[test]
fn a_swinging_bat_hits_a_ball() {
    for start in 0..20 {
        let mut yard = Yard::default();
        let bat = Skin::cuboid(Vec3::new(2.0, 0.3, 0.06)).with_position(Vec3::X);
        let (bat, ball) =
            (yard.add(Vec3::ZERO, &Body::kinematic(bat)), shoot(&mut yard, Vec3::NEG_Z * 1.5, 0.0));
        for turn in [start as f32 * 0.015].into_iter().chain([0.3; 8]) {
            yard.scene.node_mut(bat).yaw(turn, Space::World);
            yard.advance(FRAME);
        }
        assert!(yard.physics.velocity(ball).unwrap().x < -15.0, "from {start}");
    }
}

#[test]
fn a_ball_never_passes_a_character() {
    for (speed, height) in [(10.0, 1.0), (100.0, 1.0), (100.0, 0.32), (350.0, 1.4)] {
        for start in starts(speed) {
            let (mut yard, hero) = Yard::with_hero();
            let ball = shoot(&mut yard, Vec3::new(start, height, 0.0), speed);
            assert!(touches(&yard.run(0.4), hero) > 0, "{speed} m/s, from {start}");
            assert!(yard.at(ball).x < yard.at(hero).x, "{speed} m/s, from {start}");
        }
    }
}

#[test]
fn a_thrown_character_never_passes_a_thin_wall() {
    for body in [Body::fixed, Body::kinematic] {
        for start in starts(100.0) {
            let mut yard = Yard::floored().0;
            yard.add(Vec3::ZERO, &body(Skin::cuboid(Vec3::new(0.1, 9.0, 9.0))));
            let hero = yard.hero(Vec3::X * start);
            yard.gait(hero).knock_back(Vec3::X * 100.0, 1.0);
            yard.run(0.5);
            assert_near(yard.at(hero).x, -0.35, 0.02);
        }
    }
}

#[test]
fn two_fast_balls_meet_head_on_or_across_and_a_near_miss_changes_nothing() {
    for (speed, way) in
        [(10.0, Vec3::NEG_X), (100.0, Vec3::NEG_X), (60.0, Vec3::Z), (300.0, Vec3::Z)]
    {
        for (start, aside) in starts(speed).flat_map(|start| [(start, 0.0), (start, 0.15)]) {
            let mut yard = Yard::default();
            let one = shoot(&mut yard, Vec3::X * start, speed);
            let other = shoot(&mut yard, way * start + Vec3::Y * aside, 0.0);
            yard.physics.body_mut(other).unwrap().set_velocity(way * speed);
            let met = touches(&yard.run(0.3), one);
            let closing =
                yard.physics.velocity(one).unwrap() - yard.physics.velocity(other).unwrap();
            let kept = closing.dot(Vec3::X - way) / (speed * Vec3::X.distance_squared(way));
            let is_right =
                if aside == 0.0 { met == 1 && kept < 0.05 } else { met == 0 && kept > 0.9 };
            assert!(
                is_right,
                "{speed} m/s along {way}, from {start}, {aside} aside: {met}, {kept}"
            );
        }
    }
}

#[test]
fn two_fast_bouncy_balls_rebound_and_a_wall_between_them_stops_both() {
    for (start, has_wall) in starts(50.0).flat_map(|start| [(start, false), (start, true)]) {
        let mut yard = Yard::default();
        yard.physics.set_gravity(Vec3::ZERO);
        let balls = [1.0, -1.0].map(|side| {
            let ball = yard
                .add(Vec3::X * start * side, &Body::dynamic(Skin::sphere(0.05)).with_bounce(0.8));
            yard.physics.body_mut(ball).unwrap().set_velocity(Vec3::X * 50.0 * side);
            ball
        });
        has_wall.then(|| yard.block(Vec3::X * 0.2, Vec3::new(0.02, 2.0, 2.0)));
        yard.run(0.2);
        assert!(
            yard.at(balls[0]).x < 0.2 && (!has_wall || yard.at(balls[1]).x > 0.2),
            "from {start}"
        );
        let speed = -yard.physics.velocity(balls[0]).unwrap().x;
        assert!(has_wall || (speed - 40.0).abs() < 4.0, "from {start}: {speed}");
    }
}

#[test]
fn fast_boxes_and_plates_that_meet_squarely_do_not_pass() {
    for size in [Vec3::splat(0.2), Vec3::ONE, Vec3::new(0.02, 1.0, 1.0)] {
        for (speed, start) in
            [10.0, 50.0, 150.0].into_iter().flat_map(|it| starts(it).map(move |start| (it, start)))
        {
            let mut yard = Yard::default();
            yard.physics.set_gravity(Vec3::ZERO);
            let [left, right] = [1.0, -1.0].map(|side| {
                let node = yard.add(
                    Vec3::X * start * side,
                    &Body::dynamic(Skin::cuboid(size)).with_bounce(0.5),
                );
                yard.physics.body_mut(node).unwrap().set_velocity(Vec3::X * speed * side);
                node
            });
            yard.run(0.4);
            assert!(yard.at(left).x < yard.at(right).x, "{size} at {speed} m/s, from {start}");
        }
    }
}

#[test]
fn a_ball_that_is_struck_does_not_pass_the_next() {
    for (speed, gap) in [(100.0, 0.3), (300.0, 0.3), (300.0, 0.0)] {
        for start in starts(speed) {
            let mut yard = Yard::default();
            yard.physics.set_gravity(Vec3::ZERO);
            let ball = Body::dynamic(Skin::sphere(0.1)).with_bounce(0.8);
            let row = [start, 0.0, 0.2 + gap, 1.0].map(|x| yard.add(Vec3::X * x, &ball));
            yard.physics.body_mut(row[0]).unwrap().set_velocity(Vec3::X * speed);
            yard.run(0.4);
            let places = row.map(|it| yard.at(it).x);
            assert!(places.is_sorted(), "{speed} m/s, from {start}: {places:?}");
        }
    }
}

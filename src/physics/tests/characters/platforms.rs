//! Characters on and against what moves.

use super::*;

impl Yard {
    /// A kinematic slab whose top is at zero.
    fn platform(&mut self) -> NodeId {
        self.add(Vec3::NEG_Y * 0.25, &Body::kinematic(Skin::cuboid(Vec3::new(8.0, 0.5, 8.0))))
    }
}

#[test]
fn it_turns_with_a_turntable_and_does_not_drift() {
    for rate in [30, 60, 144] {
        let mut yard = Yard::default();
        let (table, hero) = (yard.platform(), yard.hero(Vec3::X * 2.0));
        yard.run(0.1);
        for _ in 0..30 * rate {
            yard.scene.node_mut(table).yaw(1.0 / rate as f32, Space::World);
            yard.advance(1.0 / rate as f32);
        }
        yard.run(0.5);
        let (table, hero) = (yard.scene.node(table), yard.scene.node(hero));
        assert_near(hero.position().length(), 2.0, 0.005);
        assert!(hero.position().abs_diff_eq(table.right() * 2.0, 0.02), "{}", hero.position());
        assert!(hero.forward().abs_diff_eq(table.forward(), 0.01));
    }
}

#[test]
fn a_jump_from_a_sinking_platform_has_its_whole_height() {
    for rate in [30, 60, 144] {
        let (mut yard, dt) = (Yard::default(), 1.0 / rate as f32);
        let (lift, hero) = (yard.platform(), yard.hero(Vec3::ZERO));
        yard.run(0.1);
        let mut heights = Vec::new();
        for frame in 0..rate * 2 {
            if frame == rate {
                assert!(yard.gait(hero).is_grounded());
                yard.gait(hero).jump(1.0);
            }
            yard.scene.node_mut(lift).translate(Vec3::NEG_Y * 7.0 * dt, Space::World);
            yard.advance(dt);
            heights.push(yard.at(hero).y);
        }
        let top = heights[rate..].iter().copied().fold(f32::MIN, f32::max);
        assert_near(top - heights[rate - 1], 1.0, 0.02);
    }
}

#[test]
fn a_jump_on_a_moving_platform_lands_where_it_began() {
    let mut yard = Yard::default();
    let (train, hero) = (yard.platform(), yard.hero(Vec3::ZERO));
    yard.run(0.1);
    for frame in 0..180 {
        if frame == 60 {
            yard.gait(hero).jump(1.0);
        }
        yard.scene.node_mut(train).translate(Vec3::X * 6.0 * FRAME, Space::World);
        yard.advance(FRAME);
    }
    yard.run(0.2);
    assert!(yard.at(hero).abs_diff_eq(yard.at(train) + Vec3::Y * 0.25, 0.15), "{}", yard.at(hero));
}

#[test]
fn a_thin_kinematic_wall_pushes_it_at_any_speed() {
    for speed in [1.0, 10.0, 100.0] {
        let (mut yard, hero) = Yard::with_hero();
        let wall = Body::kinematic(Skin::cuboid(Vec3::new(0.1, 3.0, 5.0)));
        let wall = yard.add(Vec3::new(-1.0, 1.5, 0.0), &wall);
        let mut events = Vec::new();
        for _ in 0..120 {
            yard.scene.node_mut(wall).translate(Vec3::X * speed * FRAME, Space::World);
            events.extend(yard.run(FRAME));
        }
        assert_eq!(touches(&events, wall), 1, "at {speed} m/s");
        yard.run(FRAME);
        assert!(yard.at(hero).x > yard.at(wall).x + 0.3, "at {speed} m/s");
    }
}

#[test]
fn it_falls_when_its_ground_is_removed_or_shrinks_away() {
    let ends: [fn(&mut Yard, NodeId); 2] = [
        |yard, node| yard.scene.remove(node),
        |yard, node| _ = yard.scene.node_mut(node).set_scale(Vec3::ZERO),
    ];
    for end in ends {
        let mut yard = Yard::default();
        let (ground, hero) = (yard.platform(), yard.hero(Vec3::ZERO));
        yard.run(0.1);
        end(&mut yard, ground);
        assert_eq!(yard.run(1.0), [Event::Parted { bodies: [ground, hero] }]);
        assert!(yard.at(hero).y < -4.0);
    }
}

#[test]
fn a_lift_crushes_it_against_a_ceiling_and_never_pushes_it_through() {
    let mut yard = Yard::default();
    let (lift, hero) = (yard.platform(), yard.hero(Vec3::ZERO));
    yard.block(Vec3::Y * 2.5, Vec3::new(20.0, 0.2, 20.0));
    for frame in 0..140 {
        yard.scene.node_mut(lift).translate(Vec3::Y * FRAME, Space::World);
        yard.advance(FRAME);
        assert!(yard.at(hero).y < 0.75, "{} in frame {frame}", yard.at(hero));
        if frame == 30 || frame == 50 {
            assert_eq!(yard.gait(hero).is_crushed(), frame == 50);
        }
    }
}

#[test]
fn riders_and_their_riders_are_shown_in_place_on_a_lift_at_any_frame_rate() {
    for rate in [30, 50, 60, 144] {
        let (mut yard, dt) = (Yard::default(), 1.0 / rate as f32);
        let (lift, cube) = (yard.platform(), Body::dynamic(Skin::cuboid(Vec3::ONE)));
        let [low, high] = [0.5, 1.5].map(|y| yard.add(Vec3::new(2.0, y, 0.0), &cube));
        let riders = [yard.hero(Vec3::ZERO), low, high];
        yard.run(0.5);
        let places = |yard: &Yard| riders.map(|rider| yard.at(rider) - yard.at(lift));
        let at_rest = places(&yard);
        for frame in 0..rate * 4 {
            let speed = (frame as f32 * dt).min(3.0);
            yard.scene
                .node_mut(lift)
                .translate(Vec3::new(0.5, 1.0, 0.0) * speed * dt, Space::World);
            yard.advance(dt);
        }
        for (place, expected) in places(&yard).into_iter().zip(at_rest) {
            assert!(place.abs_diff_eq(expected, 0.01), "at {rate} Hz, {place} is not {expected}");
        }
        yard.scene.remove(lift);
        yard.run(1.0);
        assert!(riders.iter().all(|&rider| yard.physics.velocity(rider).unwrap().y < -5.0));
    }
}

#[test]
fn a_platform_that_is_put_far_away_leaves_it_behind() {
    let mut yard = Yard::default();
    let (platform, hero) = (yard.platform(), yard.hero(Vec3::ZERO));
    yard.run(0.1);
    yard.scene.node_mut(platform).translate(Vec3::X * 10.0, Space::World);
    for _ in 0..60 {
        yard.advance(FRAME);
        assert_near(yard.at(hero).x, 0.0, 1e-3);
    }
    assert!(yard.at(hero).y < -4.0);
}

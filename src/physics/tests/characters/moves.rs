//! Air jumps, coyote time, the jump buffer, cut jumps and knock-back.

use super::*;

fn standing(character: Character) -> (Yard, NodeId) {
    let mut yard = Yard::floored().0;
    let hero = yard.character(Vec3::ZERO, &character);
    yard.run(0.2);
    (yard, hero)
}

fn plain() -> Character {
    Character::new(0.3, 1.8)
}

#[test]
fn a_jump_is_as_high_at_any_frame_rate_and_gravity() {
    for (rate, gravity) in [(30, 1.0), (60, 2.5), (144, 1.0), (144, 0.5)] {
        let (mut yard, hero) = standing(plain().with_gravity_scale(gravity));
        yard.gait(hero).jump(1.0);
        let (mut top, mut jumps, mut landings) = (0.0f32, 0, Vec::new());
        for _ in 0..rate * 2 {
            yard.advance(1.0 / rate as f32);
            top = top.max(yard.at(hero).y);
            jumps += u32::from(yard.gait(hero).has_jumped());
            landings.extend(yard.gait(hero).landing_speed());
        }
        assert_near(top, 1.0, 0.01);
        assert_eq!((jumps, landings.len()), (1, 1));
        assert_near(landings[0], (2.0 * 9.81 * gravity).sqrt(), 0.5);
    }
}

#[test]
fn air_jumps_are_used_up_and_landing_gives_them_back() {
    for air_jumps in 0..3 {
        let (mut yard, hero) = standing(plain().with_air_jumps(air_jumps));
        for _ in 0..2 {
            assert_eq!(yard.gait(hero).air_jumps_left(), air_jumps);
            let mut trace = Vec::new();
            for _ in 0..air_jumps + 2 {
                yard.gait(hero).jump(1.0);
                trace.extend(yard.trace(hero, 27));
            }
            assert_near(highest(&trace), 1.0 + air_jumps as f32, 0.03);
            yard.run(2.0);
        }
    }
}

#[test]
fn it_can_jump_for_its_coyote_time_after_walking_off_an_edge() {
    for (coyote_time, late, jumps) in [(0.2, 0.15, true), (0.2, 0.25, false), (0.0, 0.05, false)] {
        let mut yard = Yard::default();
        yard.block(Vec3::NEG_Y, Vec3::splat(2.0));
        let hero = yard.character(Vec3::ZERO, &plain().with_coyote_time(coyote_time));
        yard.gait(hero).walk(Vec3::X * 4.0);
        assert!((0..60).any(|_| !yard.trace(hero, 1)[0].1));
        yard.run(late);
        assert_eq!(yard.leap(hero) > 0.9, jumps, "{late} s late");
    }
}

#[test]
fn a_jump_is_kept_for_its_buffer_and_no_longer() {
    for (early, jumps) in [(0.15, true), (0.25, false)] {
        let mut yard = Yard::floored().0;
        let hero = yard.character(Vec3::Y * 9.81 / 2.0, &plain().with_jump_buffer(0.2));
        yard.run(1.0 - early);
        yard.gait(hero).jump(1.0);
        yard.run(early + 0.45);
        assert_eq!(yard.at(hero).y > 0.9, jumps, "{early} s early");
    }
}

#[test]
fn the_sooner_a_jump_is_cut_the_lower_it_is_and_a_throw_is_never_cut() {
    let heights = [0, 6, 14, 40].map(|held| {
        let (mut yard, hero) = Yard::with_hero();
        yard.gait(hero).jump(1.0);
        let mut trace = yard.trace(hero, held);
        for _ in 0..60 {
            yard.gait(hero).cut_jump();
            trace.extend(yard.trace(hero, 1));
        }
        highest(&trace)
    });
    assert!(heights.is_sorted_by(|a, b| a + 0.1 < *b), "{heights:?}");
    assert_near(heights[0], 0.25, 0.02);
    assert_near(heights[3], 1.0, 0.02);

    let throws: [fn(&mut Yard, NodeId); 2] = [
        |yard, hero| _ = yard.gait(hero).knock_back(Vec3::Y * 9.81, 0.0),
        |yard, hero| _ = yard.physics.body_mut(hero).unwrap().set_velocity(Vec3::Y * 9.81),
    ];
    for throw in throws {
        let (mut yard, hero) = Yard::with_hero();
        yard.gait(hero).jump(1.0);
        yard.run(0.2);
        throw(&mut yard, hero);
        let start = yard.trace(hero, 1)[0].0.y;
        yard.gait(hero).cut_jump();
        assert_near(highest(&yard.trace(hero, 90)) - start, 9.81 / 2.0, 0.02);
    }
}

#[test]
fn a_knock_back_overrides_the_controls_for_its_time() {
    for lift in [0.0, 3.0] {
        let (mut yard, hero) = Yard::with_hero();
        yard.gait(hero).walk(Vec3::X * 4.0).knock_back(Vec3::new(-6.0, lift, 0.0), 0.5).jump(3.0);
        assert!(highest(&yard.trace(hero, 31)) < 0.5);
        assert_near(yard.at(hero).x, -3.0, 0.05);
        yard.run(1.0);
        assert!(yard.physics.velocity(hero).unwrap().abs_diff_eq(Vec3::X * 4.0, 1e-3));
    }
}

#[test]
fn a_ceiling_ends_a_jump_and_is_touched_from_below() {
    let (mut yard, hero) = Yard::with_hero();
    let brick = yard.block(Vec3::Y * 2.8, Vec3::ONE);
    yard.gait(hero).jump(2.0);
    let events = yard.run(0.2);
    let from_below = |event: &Event| matches!(event, Event::Touched { bodies, normal, .. } if *bodies == [hero, brick] && normal.y > 0.99);
    assert!(events.iter().any(from_below), "{events:?}");
    assert!(yard.at(hero).y < 0.51 && yard.physics.velocity(hero).unwrap().y < 0.0);
}

#[test]
fn its_ground_has_the_normal_of_the_slope() {
    let (mut yard, hero) = Yard::with_hero();
    yard.ramp(0.5);
    yard.gait(hero).walk(Vec3::X * 4.0);
    yard.run(2.0);
    let ground = yard.gait(hero).ground().unwrap();
    assert!(ground.normal().abs_diff_eq(Quat::from_rotation_z(0.5) * Vec3::Y, 1e-3));
    assert!(ground.point().distance(yard.at(hero)) < 0.1);
    yard.gait(hero).jump(1.0);
    yard.run(0.1);
    assert_eq!(yard.gait(hero).ground(), None);
}

//! Faces with many corners, very large ones, rollers, and shapes that touch exactly.

use super::*;
use crate::Vec2;
use std::f32::consts::{FRAC_PI_2, TAU};

fn prism(sides: u32, radius: f32, height: f32) -> Skin {
    let corner = |at: u32| {
        let up = if at.is_multiple_of(2) { height } else { -height };
        Quat::from_rotation_y((at / 2) as f32 * TAU / sides as f32)
            * Vec3::new(radius, up / 2.0, 0.0)
    };
    Skin::hull(&Vec::from_iter((0..sides * 2).map(corner)))
}

/// Level floors of each kind, whose tops are at zero.
fn floors(side: f32) -> [(&'static str, Yard); 4] {
    let size = Vec3::new(side, 1.0, side);
    let skins = [
        ("cuboid", Skin::cuboid(size)),
        ("mesh", Skin::mesh(&Mesh::cuboid(size))),
        ("hull", prism(7, side / 2.0, 1.0)),
        ("cylinder", Skin::cylinder(side / 2.0, 1.0)),
    ];
    skins.map(|(name, skin)| {
        let mut yard = Yard::default();
        yard.add(Vec3::NEG_Y * 0.5, &Body::fixed(skin));
        (name, yard)
    })
}

#[track_caller]
fn assert_settles(yard: &mut Yard, loads: &[NodeId], case: &str) {
    let places = Vec::from_iter(loads.iter().map(|&load| yard.at(load)));
    yard.run(4.0);
    for (&load, place) in loads.iter().zip(places) {
        let (moved, spin) = (yard.at(load) - place, yard.physics.spin(load).unwrap());
        assert!(
            moved.length() < 0.01 && spin.length() < 1e-3,
            "{case}, at {place}: {moved}, {spin}"
        );
    }
}

#[test]
fn loads_rest_anywhere_on_a_hull_with_many_sides_even_over_its_edge() {
    let skins =
        [Skin::cuboid(Vec3::new(0.8, 0.5, 0.7)), Skin::cylinder(0.4, 0.5), prism(9, 0.4, 0.5)];
    for sides in [5, 6, 7, 12, 32] {
        for (kind, skin) in skins.iter().enumerate() {
            let mut yard = Yard::default();
            yard.add(Vec3::NEG_Y * 0.2, &Body::fixed(prism(sides, 6.0, 0.4)));
            let edge = 6.0 * (TAU / 2.0 / sides as f32).cos();
            let loads = Vec::from_iter((0..12).map(|at| {
                let out = if at % 2 == 0 { 2.5 } else { edge - 0.2 };
                let place = Quat::from_rotation_y(at as f32 / 2.0) * Vec3::new(out, 0.25, 0.0);
                yard.add(place, &Body::dynamic(skin.clone()).with_mass(20.0))
            }));
            assert_settles(&mut yard, &loads, &format!("{sides} sides, skin {kind}"));
        }
    }
}

#[test]
fn barrels_with_many_sides_stand_on_any_floor_and_on_each_other() {
    for side in [20.0, 2000.0] {
        for (name, mut yard) in floors(side) {
            let mut barrels = Vec::new();
            for (x, sides) in [(-6.0, 4), (-4.0, 6), (0.0, 12), (4.0, 32)] {
                let barrel = Body::dynamic(prism(sides, 0.4, 1.0));
                barrels.extend([0.5, 1.5].map(|y| yard.add(Vec3::new(x, y, 1.0), &barrel)));
            }
            assert_settles(&mut yard, &barrels, &format!("a {name} of {side} m"));
        }
    }
}

#[test]
fn a_wheel_gains_no_speed_on_a_floor_of_any_size() {
    for side in [39.0, 200.0, 2000.0] {
        for (name, mut yard) in floors(side) {
            let skin = Skin::cylinder(0.4, 0.2).with_rotation(Quat::from_rotation_z(FRAC_PI_2));
            let wheel =
                yard.add(Vec3::new(1.0, 0.4, -15.0), &Body::dynamic(skin).with_damping(0.0, 0.0));
            yard.physics
                .body_mut(wheel)
                .unwrap()
                .set_velocity(Vec3::Z * 3.0)
                .set_spin(Vec3::X * 7.5);
            yard.run(if side < 100.0 { 10.0 } else { 30.0 });
            let speed = yard.physics.velocity(wheel).unwrap().length();
            assert!((2.9..=3.0).contains(&speed), "{speed} m/s on a {name} of {side} m");
        }
    }
}

#[test]
fn a_body_deep_inside_a_large_block_leaves_by_the_nearest_face() {
    let mut yard = Yard::default();
    yard.block(Vec3::NEG_Y * 50.0, Vec3::splat(100.0));
    let barrel = yard.add(Vec3::NEG_Y * 5.0, &Body::dynamic(Skin::cylinder(0.4, 1.0)));
    yard.run(6.0);
    assert!(yard.at(barrel).y > 0.3 && yard.at(barrel).length() < 3.0, "{}", yard.at(barrel));
}

#[test]
fn a_rolling_barrel_comes_to_rest() {
    let skins = [
        Skin::cylinder(0.4, 0.2),
        Skin::cylinder(0.3, 1.0),
        Skin::capsule(0.3, 1.4),
        Skin::capsule(0.3, 0.6),
        Skin::sphere(0.3),
        prism(32, 0.3, 1.0),
    ];
    for side in [39.0, 2000.0] {
        for (kind, skin) in skins.iter().enumerate() {
            for (name, mut yard) in floors(side) {
                let skin = skin.clone().with_rotation(Quat::from_rotation_z(FRAC_PI_2));
                let barrel = yard.add(Vec3::new(1.0, 0.4, -10.0), &Body::dynamic(skin));
                yard.physics.body_mut(barrel).unwrap().set_velocity(Vec3::Z * 1.5);
                yard.run(45.0);
                let speed = yard.physics.velocity(barrel).unwrap().length();
                assert!(speed < 0.01, "skin {kind} on a {name} of {side} m: {speed} m/s");
            }
        }
    }
}

fn cone(sides: u32, radius: f32, height: f32) -> Skin {
    Skin::hull(Mesh::cone(radius, height, sides).geometry().positions())
}

#[test]
fn cones_that_are_placed_exactly_on_a_mesh_stay_on_it() {
    let mut random = fastrand::Rng::with_seed(4);
    for side in [30.0, 300.0] {
        for case in 0..150 {
            let mut yard = Yard::default();
            yard.add(Vec3::ZERO, &Body::fixed(Skin::mesh(&Mesh::plane(Vec2::splat(side), 4))));
            let (radius, height) = (0.2 + random.f32() * 0.4, 0.2 + random.f32() * 0.8);
            let turn = Quat::from_rotation_y(random.f32() * TAU);
            let skin = cone([4, 16][case % 2], radius, height).with_rotation(turn);
            let place = turn * Vec3::new(random.f32() * side * 0.4, height / 2.0, 0.0);
            let cone = yard.add(place, &Body::dynamic(skin));
            yard.run(0.3);
            assert!(yard.at(cone).distance(place) < 0.01, "{place} became {}", yard.at(cone));
        }
    }
}

#[test]
fn a_prop_that_is_hurled_at_any_floor_lands_on_it() {
    let mut random = fastrand::Rng::with_seed(6);
    let skins = [
        Skin::cuboid(Vec3::new(0.5, 0.9, 0.3)),
        Skin::cylinder(0.3, 0.8),
        cone(16, 0.3, 1.0),
        Skin::sphere(0.2),
    ];
    for case in 0..120 {
        for (name, mut yard) in floors([300.0, 2000.0][case / 4 % 2]) {
            let turn = Quat::from_scaled_axis(Vec3::from([(); 3].map(|()| random.f32() * 3.0)));
            let body = Body::dynamic(skins[case % 4].clone().with_rotation(turn));
            let prop = yard.add(Vec3::new(9.0, 1.5 + random.f32() * 3.0, -5.0), &body);
            yard.physics.body_mut(prop).unwrap().set_velocity(Vec3::NEG_Y * 150.0);
            let events = yard.run(0.5);
            let height = yard.at(prop).y;
            assert!(
                height > 0.0 && touches(&events, prop) > 0,
                "case {case}, on a {name}: {height}"
            );
        }
    }
}

#[test]
fn a_ring_still_falls_over_a_post() {
    let (mut yard, _) = Yard::floored();
    yard.block(Vec3::Y * 2.0, Vec3::new(0.4, 4.0, 0.4));
    let part = |out: Vec3| Skin::sphere(0.2).with_position(out);
    let ring = [Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].into_iter().map(part);
    let ring = yard.add(Vec3::Y * 6.0, &ring.fold(Body::dynamic(part(Vec3::X)), Body::with_skin));
    yard.physics.body_mut(ring).unwrap().set_velocity(Vec3::NEG_Y * 40.0);
    yard.run(1.0);
    assert_near(yard.at(ring).y, 0.2, 0.02);
}

#[test]
fn a_disc_of_any_size_bears_a_ball_and_a_box_at_its_rim() {
    for radius in [2.0, 15.0, 1000.0] {
        let mut yard = Yard::default();
        yard.add(Vec3::NEG_Y * 0.1, &Body::fixed(Skin::cylinder(radius, 0.2)));
        let cube = Body::dynamic(Skin::cuboid(Vec3::new(0.6, 0.4, 0.5)));
        let mut loads = Vec::from_iter((0..5).map(|at| {
            yard.add(Quat::from_rotation_y(at as f32) * Vec3::new(radius - 0.08, 0.2, 0.0), &cube)
        }));
        loads.push(yard.add(Vec3::new(radius * 0.3, 0.5, 0.1), &ball()));
        assert_settles(&mut yard, &loads, &format!("a radius of {radius} m"));
    }
}

#[test]
fn a_very_thin_slab_can_be_a_hull() {
    let mut yard = Yard::default();
    yard.add(Vec3::NEG_Y * 0.005, &Body::fixed(prism(6, 20.0, 0.01)));
    let load = yard.add(Vec3::new(7.0, 0.5, 3.0), &Body::dynamic(Skin::cuboid(Vec3::ONE)));
    assert_settles(&mut yard, &[load], "a slab");
}

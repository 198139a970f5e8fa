use super::*;
use crate::render::mock::count_allocations;
use crate::{Keep, Mesh, Quat, Space, Vec2};
use std::f32::consts::PI;

/// The chassis's height over level ground.
const RIDE: f32 = 0.45;

pub(super) fn add_kart(yard: &mut Yard, position: Vec3) -> (NodeId, [NodeId; 4]) {
    add_tuned_kart(yard, position, |vehicle| vehicle)
}

fn add_tuned_kart(
    yard: &mut Yard,
    position: Vec3,
    tune: impl Fn(Vehicle) -> Vehicle,
) -> (NodeId, [NodeId; 4]) {
    let kart = yard.scene.add_node().set_position(position).id();
    let wheels = [(-0.6, 0.7), (-0.6, -0.7), (0.6, -0.7), (0.6, 0.7)].map(|(x, z)| {
        let mut wheel = yard.scene.add_node();
        wheel.set_position(Vec3::new(x, -0.2, z)).set_parent(kart, Keep::Local).unwrap().id()
    });
    let vehicle = tune(Vehicle::new(Skin::cuboid(Vec3::new(1.2, 0.3, 1.8)), 0.25));
    yard.physics.add_vehicle(&yard.scene, kart, wheels, &vehicle).unwrap();
    (kart, wheels)
}

fn kart_on_a_floor() -> (Yard, NodeId, [NodeId; 4]) {
    let (mut yard, _) = Yard::floored();
    let (kart, wheels) = add_kart(&mut yard, Vec3::Y * RIDE);
    (yard, kart, wheels)
}

/// Gives the speed at the end.
fn drive(yard: &mut Yard, kart: NodeId, controls: Controls, seconds: f32) -> f32 {
    yard.physics.drive_mut(kart).unwrap().set_controls(controls);
    yard.run(seconds);
    yard.physics.drive(kart).unwrap().speed()
}

fn flat_out() -> Controls {
    Controls::new().with_throttle(1.0)
}

#[test]
fn it_settles_with_its_wheels_where_they_were_placed() {
    let (mut yard, _) = Yard::floored();
    let (kart, wheels) = add_kart(&mut yard, Vec3::Y * 3.0);
    yard.run(3.0);
    assert!(yard.at(kart).distance(Vec3::Y * RIDE) < 0.01, "{}", yard.at(kart));
    wheels.into_iter().for_each(|wheel| assert_near(yard.at(wheel).y, 0.25, 0.005));
    assert_eq!(yard.physics.drive(kart).unwrap().wheels_on_ground(), 4);
}

#[test]
fn it_reaches_its_top_speed_boosts_past_it_brakes_and_reverses() {
    let (mut yard, kart, _) = kart_on_a_floor();
    assert_near(drive(&mut yard, kart, flat_out(), 8.0), 25.0, 0.2);
    assert_near(drive(&mut yard, kart, flat_out().with_boost(1.0), 6.0), 35.0, 0.2);
    assert!(yard.at(kart).z < -300.0 && yard.at(kart).x.abs() < 0.5, "{}", yard.at(kart));
    assert_near(drive(&mut yard, kart, flat_out().with_brake(1.0), 2.0), 3.0, 1.0);
    assert_near(drive(&mut yard, kart, Controls::new().with_brake(1.0), 5.0), -8.75, 0.2);
    assert_near(drive(&mut yard, kart, Controls::new(), 6.0), 0.0, 1e-3);
}

#[test]
fn full_lock_at_full_speed_turns_that_way_and_neither_spins_nor_tips() {
    for side in [-1.0, 1.0] {
        let (mut yard, kart, _) = kart_on_a_floor();
        drive(&mut yard, kart, flat_out().with_boost(1.0), 6.0);
        drive(&mut yard, kart, flat_out().with_steering(side), 2.0);
        assert!(yard.at(kart).x * side > 20.0, "{}", yard.at(kart));
        for _ in 0..30 {
            yard.run(0.2);
            let (node, velocity) = (yard.scene.node(kart), yard.physics.velocity(kart).unwrap());
            assert!(node.up().y > 0.98 && node.forward().dot(velocity.normalize()) > 0.95);
        }
    }
}

#[test]
fn less_traction_makes_a_wider_turn() {
    let [dry, icy] = [1.0, 0.4].map(|traction| {
        let (mut yard, kart, _) = kart_on_a_floor();
        drive(&mut yard, kart, flat_out(), 5.0);
        yard.physics.drive_mut(kart).unwrap().set_traction(traction);
        drive(&mut yard, kart, flat_out().with_steering(1.0), 1.0);
        yard.at(kart).x
    });
    assert!(icy > 0.0 && icy < dry * 0.6, "{icy} and {dry}");
}

#[test]
fn the_lock_limits_the_front_wheels_and_less_grip_makes_a_wider_turn() {
    let [firm, loose] = [1.9, 0.7].map(|grip| {
        let (mut yard, _) = Yard::floored();
        let tune = |vehicle: Vehicle| vehicle.with_grip(grip).with_steering_lock(0.3);
        let (kart, [_, front, ..]) = add_tuned_kart(&mut yard, Vec3::Y * RIDE, tune);
        drive(&mut yard, kart, Controls::new().with_steering(1.0), 0.5);
        assert_near(yard.scene.node(front).forward().x, libm::sinf(0.3), 1e-3);
        drive(&mut yard, kart, flat_out(), 5.0);
        let before = yard.at(kart).x;
        drive(&mut yard, kart, flat_out().with_steering(1.0), 1.0);
        yard.at(kart).x - before
    });
    assert!(loose > 0.0 && loose < firm * 0.6, "{loose} and {firm}");
}

#[test]
fn the_front_wheels_steer_and_all_of_them_roll_forwards() {
    let (mut yard, kart, [rear, front, ..]) = kart_on_a_floor();
    drive(&mut yard, kart, Controls::new().with_steering(1.0), 0.5);
    assert_near(yard.scene.node(front).forward().x, libm::sinf(0.55), 1e-3);
    assert_near(yard.scene.node(rear).forward().x, 0.0, 1e-3);
    drive(&mut yard, kart, Controls::new(), 0.5);
    drive(&mut yard, kart, flat_out(), 0.25);
    let rolled = yard.scene.node(rear).rotation().to_scaled_axis().x;
    assert!(rolled < -0.8);
    assert_near(rolled * 0.25, yard.at(kart).z, 0.05);
}

#[test]
fn it_stays_parked_on_a_slope() {
    let (mut yard, floor) = Yard::floored();
    yard.scene.node_mut(floor).pitch(0.25, Space::World).roll(0.2, Space::World);
    let (kart, _) = add_kart(&mut yard, Vec3::Y * 0.8);
    yard.run(3.0);
    let parked = yard.at(kart);
    yard.run(5.0);
    assert!(yard.at(kart).distance(parked) < 0.05, "{parked} to {}", yard.at(kart));
}

#[test]
fn it_is_set_back_on_its_wheels_from_its_roof_or_its_side() {
    for roll in [PI, PI / 2.0] {
        let (mut yard, kart, _) = kart_on_a_floor();
        let turn = Quat::from_rotation_y(1.0) * Quat::from_rotation_z(roll);
        yard.scene.node_mut(kart).set_position(Vec3::Y * 0.7).set_rotation(turn);
        yard.run(1.0);
        assert!(roll < PI || yard.scene.node(kart).up().y < -0.9);
        yard.run(3.0);
        let node = yard.scene.node(kart);
        assert!(node.up().y > 0.999 && node.forward().dot(turn * Vec3::NEG_Z) > 0.99);
        assert_near(yard.at(kart).y, RIDE, 0.01);
    }
}

#[test]
fn a_light_thing_under_a_wheel_does_not_throw_it() {
    let (mut yard, kart, _) = kart_on_a_floor();
    let brick = Body::dynamic(Skin::cuboid(Vec3::new(0.3, 0.25, 1.0))).with_mass(2.0);
    yard.add(Vec3::new(0.6, 0.125, -10.0), &brick);
    yard.physics.body_mut(kart).unwrap().set_velocity(Vec3::NEG_Z * 25.0);
    for _ in 0..20 {
        yard.run(0.05);
        assert_eq!(yard.physics.drive(kart).unwrap().wheels_on_ground(), 4);
    }
}

#[test]
fn a_long_fall_levels_it_and_does_not_stop_it() {
    let mut yard = Yard::default();
    let (kart, _) = add_kart(&mut yard, Vec3::ZERO);
    yard.scene.node_mut(kart).roll(2.5, Space::Local);
    yard.run(4.0);
    assert_near(yard.physics.velocity(kart).unwrap().y, -9.81 * 4.0, 0.1);
    assert!(yard.scene.node(kart).up().y > 0.99);
}

#[test]
fn no_barrier_lets_it_through_at_boosted_speed_or_after_a_frame_of_a_second() {
    let barriers =
        [Skin::cuboid(Vec3::new(900.0, 6.0, 0.05)), Skin::mesh(&Mesh::quad(Vec2::new(900.0, 6.0)))];
    for (barrier, dt) in barriers.iter().flat_map(|skin| [(skin, FRAME), (skin, 1.0)]) {
        // Every tenth of a step's travel, head on and at a slant.
        for (phase, slant) in (0..6).flat_map(|phase| [(phase, 0.0), (phase, 0.9)]) {
            let (mut yard, kart, _) = kart_on_a_floor();
            let wall = Vec3::NEG_Z * (8.0 + phase as f32 * 0.1);
            yard.add(wall, &Body::fixed(barrier.clone()));
            let heading = yard.scene.node_mut(kart).yaw(slant, Space::World).as_node().forward();
            yard.physics.body_mut(kart).unwrap().set_velocity(heading * 35.0);
            yard.physics.drive_mut(kart).unwrap().set_controls(flat_out().with_boost(1.0));
            while yard.physics.time() < 1.5 {
                yard.advance(dt);
                assert!(yard.at(kart).z > wall.z, "{phase} {slant} {dt}: {}", yard.at(kart));
            }
        }
    }
}

#[test]
fn rough_ground_never_lets_it_through_at_boosted_speed_or_after_a_frame_of_a_second() {
    let terrain = lopsided_terrain();
    for (turn, dt) in (0..8).flat_map(|turn| [(turn, FRAME), (turn, 1.0)]) {
        let mut yard = Yard::default();
        yard.add(Vec3::ZERO, &Body::fixed(Skin::terrain(&terrain)));
        let (kart, _) = add_kart(&mut yard, Vec3::Y * 12.0);
        let mut node = yard.scene.node_mut(kart);
        // Half of them dive at the ground, nose first.
        node.yaw(turn as f32, Space::World).pitch((turn % 2) as f32 * -1.2, Space::Local);
        let velocity = node.as_node().forward() * 35.0;
        yard.physics.body_mut(kart).unwrap().set_velocity(velocity);
        yard.physics.drive_mut(kart).unwrap().set_controls(flat_out().with_boost(1.0));
        while let Some(ground) = terrain.height_at(yard.at(kart).x, yard.at(kart).z)
            && yard.physics.time() < 6.0
        {
            assert!(yard.at(kart).y > ground, "{turn} {dt}: {} under {ground}", yard.at(kart));
            yard.advance(dt);
        }
        assert!(yard.physics.time() > 1.0);
    }
}

#[test]
fn wheels_that_are_not_its_own_or_stand_in_a_line_are_refused() {
    let (mut yard, kart, wheels) = kart_on_a_floor();
    let (vehicle, stray) = (Vehicle::new(Skin::sphere(1.0), 0.3), yard.scene.add_node().id());
    for (wheels, vehicle, cause) in [
        ([wheels[0], wheels[1], wheels[2], stray], vehicle.clone(), "not beneath"),
        ([wheels[0]; 4], vehicle.clone(), "one line"),
        (wheels, vehicle.with_engine(5.0, f32::NAN), "top speed cannot be NaN"),
    ] {
        let error = yard.physics.add_vehicle(&yard.scene, kart, wheels, &vehicle).unwrap_err();
        assert!(error.reason().contains(cause), "{error}");
    }
}

#[test]
fn a_frame_allocates_only_the_seven_scratch_lists_of_rapiers_step() {
    let (mut yard, kart, _) = kart_on_a_floor();
    yard.physics.set_skins_visible(true);
    drive(&mut yard, kart, flat_out().with_steering(0.5), 5.0);
    assert_eq!(count_allocations(|| (0..9).for_each(|_| yard.advance(FRAME / 10.0))), 0);
    assert_eq!(count_allocations(|| (0..60).for_each(|_| yard.advance(FRAME))), 7 * 60);
}

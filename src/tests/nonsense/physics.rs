//! Calls of bodies, characters and vehicles.

use super::{Dice, Game};
use crate::physics::*;
use crate::*;

impl Dice {
    fn skin(&self) -> Skin {
        let skin = match self.below(7) {
            5 => Skin::cylinder(self.number(), self.number()),
            0 => Skin::sphere(self.number()),
            1 => Skin::capsule(self.number(), self.number() + 4.0),
            2 => Skin::hull(&self.some(8, Self::direction)),
            3 => Skin::mesh(&self.mesh()),
            4 if let Ok(terrain) = self.terrain() => Skin::terrain(&terrain),
            _ => Skin::cuboid(self.vec3()),
        };
        skin.with_position(self.direction()).with_rotation(self.quat())
    }
}

pub(super) fn body(game: &mut Game, _: &mut Frame) {
    let (old, Game { dice, scene, ids, physics, .. }) = (game.id(), game);
    let roles = [Body::fixed, Body::kinematic, Body::trigger, Body::dynamic, Body::dynamic];
    let around = dice.pick(&[Skin::cuboid_of as fn(Node) -> Skin, Skin::hull_of, Skin::mesh_of]);
    let skin = scene.get(old).filter(|_| dice.one_in(5)).map_or_else(|| dice.skin(), around);
    let mut body = dice.pick(&roles)(skin);
    for _ in 0..dice.below(4) {
        body = match dice.below(5) {
            0 => body.with_skin(dice.skin()),
            1 => body.with_mass(dice.number()),
            2 => body.with_friction(dice.number()).with_bounce(dice.number() / 2.2),
            3 => body.with_damping(dice.number(), dice.number()),
            _ => body.with_locked_rotation(),
        };
    }
    let node = if dice.one_in(3) { old } else { scene.add_node().set_matrix(dice.matrix()).id() };
    ids.extend(physics.add(scene, node, &body).map(|()| node));
}

pub(super) fn vehicle(game: &mut Game, _: &mut Frame) {
    let (other, Game { dice, scene, ids, physics, .. }) = (game.id(), game);
    let (n, chassis) = (|| dice.number(), scene.add_node().set_position(dice.vec3()).id());
    let mut wheels = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, z)| {
        let mut wheel = scene.add_node();
        wheel.set_position(Vec3::new(x, -0.3, z) * dice.vec3());
        wheel.set_parent(chassis, Keep::Local).unwrap().id()
    });
    if dice.one_in(8) {
        wheels[dice.below(4)] = dice.pick(&[other, chassis, wheels[0]]);
    }
    let mut vehicle = Vehicle::new(dice.skin(), n());
    for _ in 0..dice.below(4) {
        vehicle = match dice.below(5) {
            0 => vehicle.with_mass(n()),
            1 => vehicle.with_suspension(n()),
            2 => vehicle.with_engine(n(), n()).with_boost(n() + 1.0),
            3 => vehicle.with_grip(n()).with_steering_lock(n() / 2.0),
            _ => vehicle.with_skin(dice.skin()),
        };
    }
    if physics.add_vehicle(scene, chassis, wheels, &vehicle).is_ok() {
        ids.extend([chassis, chassis, wheels[0]]);
    }
}

pub(super) fn character(Game { dice, scene, ids, physics, .. }: &mut Game, _: &mut Frame) {
    let (n, node) = (|| dice.number(), scene.add_node().set_matrix(dice.matrix()).id());
    let character = Character::new(n(), n() + 3.0).with_step_height(n()).with_mass(n());
    let character = character.with_max_slope(n() / 2.0).with_acceleration(n()).with_turn_rate(n());
    let character = character.with_gravity_scale(n()).with_coyote_time(n()).with_air_jumps(1);
    ids.extend(physics.add_character(scene, node, &character).map(|()| node));
}

pub(super) fn push(game: &mut Game, _: &mut Frame) {
    let (id, other, Game { dice, physics, .. }) = (game.id(), game.id(), game);
    let (n, v) = (|| dice.number(), || dice.direction());
    _ = physics.cast(dice.ray(), n(), id);
    _ = physics.cast_shape(&dice.skin(), dice.ray(), n(), id);
    _ = physics.overlaps(&dice.skin(), v(), None).map(Iterator::count);
    _ = physics.contacts(id).count();
    let joints = [Joint::hinge(v(), v()), Joint::ball(v()), Joint::slider(v()), Joint::fixed()];
    let joint = dice.pick(&joints);
    let joint = dice.pick(&[joint, joint.with_limits(-n(), n()), joint.with_swing_limit(v(), n())]);
    if let Ok(joint) = physics.add_joint(id, dice.one_in(2).then_some(other), &joint) {
        let motor = dice.pick(&[Motor::speed(n()), Motor::position(n()).with_spring(n(), n())]);
        _ = physics.set_motor(joint, dice.one_in(2).then_some(motor.with_max_force(n())));
        _ = physics.joint_position(joint);
    }
    if let Some(drive) = physics.drive_mut(id) {
        let pedals = Controls::new().with_throttle(n()).with_brake(n() - 1.0);
        drive.set_controls(pedals.with_steering(n()).with_boost(n()));
        drive.set_traction(n());
    }
    if let Some(gait) = physics.gait_mut(id) {
        gait.walk(v()).jump(n());
        if dice.one_in(4) {
            gait.cut_jump().knock_back(v(), n());
        }
    }
    match (dice.below(9), physics.body_mut(id)) {
        (0, Some(mut body)) => _ = body.set_velocity(v()).set_spin(v()),
        (1, Some(mut body)) => _ = body.apply_impulse(v()).apply_impulse_at(v(), v()),
        (2, Some(mut body)) => _ = body.apply_force(v()).apply_force_at(v(), v()),
        (3, Some(mut body)) => _ = body.apply_torque(v()),
        (4, _) => physics.remove(id),
        (5, _) => physics.set_skins_visible(dice.one_in(3)),
        _ => physics.set_gravity(v()),
    }
}

pub(super) fn step(Game { dice, scene, ids, physics, .. }: &mut Game, _: &mut Frame) {
    physics.advance(scene, dice.number() / 40.0);
    for &id in ids.iter() {
        let motion = [physics.velocity(id), physics.spin(id)];
        assert!(motion.iter().flatten().all(|it| it.is_finite()), "{motion:?}");
    }
}

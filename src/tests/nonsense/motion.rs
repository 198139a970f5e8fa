//! Calls of movers, camera rigs and paths.

use super::{Dice, Game};
use crate::motion::*;
use crate::*;

impl Dice {
    fn mover(&self, mover: Mover) -> Mover {
        let mover = mover.with_acceleration(self.number()).with_friction(self.number());
        mover.with_pitch_limit(self.number())
    }
}

pub(super) fn mover(game: &mut Game, _: &mut Frame) {
    let (id, Game { dice, scene, .. }) = (game.id(), game);
    let mut mover = dice.mover(scene.get(id).map_or_else(Mover::new, Mover::from_node));
    for _ in 0..8 {
        let axis = dice.pick(&[Axis::X, Axis::Y, Axis::Z]);
        let angle = dice.pick(&[Angle::Heading, Angle::Pitch, Angle::Roll]);
        match dice.below(8) {
            0 => mover.warp(dice.vec3()).set_coordinate(axis, dice.number()),
            1 => mover.accelerate(dice.pick(&[Direction::Forward, Direction::Up]), dice.number()),
            2 => mover.accelerate_along(axis, dice.number()),
            3 => mover.set_angle(angle, dice.number()).turn(angle, dice.number()),
            4 => mover.look_at(dice.direction()),
            5 => mover.lock(dice.pick(&[Lock::Position(axis), Lock::View(angle)])),
            6 => mover.stop_along(dice.pick(&[Velocity::Own, Velocity::World]), axis),
            _ => mover.set_acceleration(dice.number()).set_friction(dice.number()),
        };
        mover.update(scene, id, dice.number());
        assert!(mover.position().is_finite() && mover.rotation().is_finite(), "{mover:?}");
    }
}

pub(super) fn rig(game: &mut Game, _: &mut Frame) {
    let ([id, target, land], Game { dice, scene, .. }) = ([(); 3].map(|()| game.id()), game);
    let (n, input) = (|| dice.number(), Input::holding(&[Key::W, Key::Left], &[]));
    let mut fly = Fly::new(dice.mover(Mover::new())).with_sensitivity(n());
    let mut walk = Walk::new(dice.mover(Mover::new()), land).with_eye_height(n());
    let orbit = Orbit::new(dice.vec3(), n()).with_angles(n(), n()).with_spin(n());
    let mut orbit = orbit.with_zoom_limits(n(), n()).with_terrain(land);
    let chase = Chase::new().with_distance(n()).with_height(n()).with_look_height(n());
    let mut chase = chase.with_stiffness(n()).with_terrain(land);
    let mut cockpit = Cockpit::new(dice.vec3()).with_pitch(n()).with_smoothing(n());
    for _ in 0..8 {
        match dice.below(6) {
            0 => fly.update(scene, id, &input, n()),
            1 => walk.update(scene, id, &input, n()),
            2 => orbit.steer(&input, n()).update(scene, id, n()),
            3 => _ = orbit.set_center(dice.vec3()).set_distance(n()),
            4 => chase.update(scene, id, target, n()),
            _ => cockpit.update(scene, id, target, n()),
        }
    }
}

pub(super) fn path(game: &mut Game, _: &mut Frame) {
    let (id, other, Game { dice, scene, .. }) = (game.id(), game.id(), game);
    let (n, points) = (|| dice.number(), dice.some(5, Dice::direction));
    let Ok(path) = dice.pick(&[Path::open, Path::closed])(&points) else { return };
    let nearest = [path.nearest(dice.vec3()), path.nearest_within(dice.vec3(), n(), n())];
    assert!(nearest.iter().all(|&along| path.point(along).is_finite()), "{points:?}");
    assert!(path.direction(n()).is_finite(), "{points:?}");
    let gaze = dice.pick(&[Gaze::Ahead(n()), Gaze::Point(dice.vec3()), Gaze::Node(other)]);
    let mut follower = Follower::new(&path, n()).with_gaze(gaze);
    follower.update(scene, id, n());
    follower.set_distance(n()).set_speed(n()).update(scene, id, n());
}

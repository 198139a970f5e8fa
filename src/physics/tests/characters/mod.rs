mod bodies;
mod moves;
mod platforms;
mod wandering;

use super::*;
use crate::render::mock::count_allocations;

impl Yard {
    pub(super) fn with_hero() -> (Self, NodeId) {
        let mut yard = Self::floored().0;
        let hero = yard.hero(Vec3::ZERO);
        yard.run(0.2);
        (yard, hero)
    }

    /// It takes stairs of 0.36 m.
    pub(super) fn hero(&mut self, feet: Vec3) -> NodeId {
        self.character(feet, &Character::new(0.3, 1.8))
    }

    pub(super) fn character(&mut self, feet: Vec3, character: &Character) -> NodeId {
        let hero = self.scene.add_node().set_position(feet).id();
        self.physics.add_character(&self.scene, hero, character).unwrap();
        hero
    }

    /// How far a jump of 1 m takes it up.
    fn leap(&mut self, hero: NodeId) -> f32 {
        let start = self.at(hero).y;
        self.gait(hero).jump(1.0);
        highest(&self.trace(hero, 60)) - start
    }

    /// A block that begins at this X and has no end in sight.
    fn ledge(&mut self, x: f32, height: f32) -> NodeId {
        let block = Body::fixed(Skin::cuboid(Vec3::new(100.0, height, 100.0)));
        self.add(Vec3::new(x + 50.0, height / 2.0, 0.0), &block)
    }

    /// A plane that rises from the floor at X = 2.
    fn ramp(&mut self, slope: f32) {
        let turn = Quat::from_rotation_z(slope);
        let slab = Body::fixed(Skin::cuboid(Vec3::new(100.0, 2.0, 100.0)).with_rotation(turn));
        self.add(Vec3::X * 2.0 + turn * Vec3::NEG_Y, &slab);
    }

    pub(super) fn gait(&mut self, hero: NodeId) -> &mut Gait {
        self.physics.gait_mut(hero).unwrap()
    }

    /// Where it is in each frame, and whether it stands.
    fn trace(&mut self, hero: NodeId, frames: usize) -> Vec<(Vec3, bool)> {
        let frame = |_| {
            self.advance(FRAME);
            (self.at(hero), self.gait(hero).is_grounded())
        };
        (0..frames).map(frame).collect()
    }
}

fn highest(trace: &[(Vec3, bool)]) -> f32 {
    trace.iter().map(|(feet, _)| feet.y).fold(f32::MIN, f32::max)
}

#[test]
fn it_lands_on_its_feet_from_any_height_without_sinking_or_bouncing() {
    for height in [0.0, 0.1, 2.0, 100.0] {
        let mut yard = Yard::floored().0;
        let hero = yard.hero(Vec3::Y * height);
        let trace = yard.trace(hero, 300);
        let landed = trace.iter().position(|&(_, stands)| stands).unwrap();
        assert!(trace[landed + 1..].iter().all(|&(feet, stands)| stands && feet.y.abs() < 0.01));
    }
}

#[test]
fn it_walks_at_the_speed_asked_faces_that_way_and_stops() {
    let (mut yard, hero) = Yard::with_hero();
    yard.gait(hero).walk(Vec3::new(4.0, 9.0, 0.0));
    yard.run(1.0);
    assert!(yard.physics.velocity(hero).unwrap().abs_diff_eq(Vec3::X * 4.0, 1e-3));
    assert!(yard.scene.node(hero).forward().abs_diff_eq(Vec3::X, 1e-3));
    yard.gait(hero).walk(Vec3::ZERO);
    yard.run(0.2);
    assert!(yard.physics.velocity(hero).unwrap().length() < 1e-3);
    assert!(yard.scene.node(hero).forward().abs_diff_eq(Vec3::X, 1e-3));
}

#[test]
fn with_no_turn_rate_the_game_turns_it() {
    let (mut yard, hero) = Yard::with_hero();
    let strafer = Character::new(0.3, 1.8).with_turn_rate(0.0);
    yard.physics.add_character(&yard.scene, hero, &strafer).unwrap();
    yard.gait(hero).walk(Vec3::X * 4.0);
    yard.scene.node_mut(hero).yaw(std::f32::consts::PI, Space::World);
    yard.run(1.0);
    assert!(yard.scene.node(hero).forward().abs_diff_eq(Vec3::Z, 1e-3) && yard.at(hero).x > 3.0);
}

#[test]
fn it_goes_up_and_down_stairs_without_leaving_the_ground() {
    let (mut yard, hero) = Yard::with_hero();
    (1..=4).for_each(|stair| _ = yard.ledge(stair as f32, stair as f32 * 0.33));
    for (way, steps, end) in [(4.0, 120, 1.32), (-4.0, 150, 0.0)] {
        yard.gait(hero).walk(Vec3::X * way);
        let trace = yard.trace(hero, steps);
        assert!(trace.iter().all(|&(_, stands)| stands) && highest(&trace) < 1.33);
        assert_near(yard.at(hero).y, end, 0.01);
    }
}

#[test]
fn it_slides_along_what_is_higher_than_a_stair_and_reports_the_touch() {
    for height in [0.4, 5.0] {
        let (mut yard, hero) = Yard::with_hero();
        let wall = yard.ledge(1.0, height);
        yard.gait(hero).walk(Vec3::new(3.0, 0.0, 3.0));
        let events = yard.run(2.0);
        assert!(matches!(events[0], Event::Touched { bodies, .. } if bodies.contains(&wall)));
        assert!(yard.at(hero).z > 5.0, "{}", yard.at(hero));
        for (feet, _) in yard.trace(hero, 600) {
            assert!(feet.with_z(0.0).abs_diff_eq(Vec3::X * 0.7, 0.02), "{feet}");
        }
    }
}

#[test]
fn it_keeps_its_feet_on_a_slope_and_stands_still_there() {
    let (mut yard, hero) = Yard::with_hero();
    yard.ramp(0.7);
    for (way, frames) in [(4.0, 180), (-4.0, 60), (0.0, 30)] {
        yard.gait(hero).walk(Vec3::X * way);
        for (feet, stands) in yard.trace(hero, frames).into_iter().filter(|(at, _)| at.x > 3.0) {
            assert!(stands);
            assert_near(feet.y, (feet.x - 2.0) * 0.7f32.tan(), 0.02);
        }
    }
    let rest = yard.at(hero);
    yard.run(5.0);
    assert!(rest.y > 4.0 && yard.at(hero).abs_diff_eq(rest, 1e-3), "{rest}");
}

#[test]
fn neither_walking_nor_jumping_takes_it_up_too_steep_a_slope() {
    for slope in [0.85, 1.1, 1.4] {
        let (mut yard, hero) = Yard::with_hero();
        yard.ramp(slope);
        for _ in 0..40 {
            yard.gait(hero).walk(Vec3::X * 4.0).jump(0.5);
            assert!(highest(&yard.trace(hero, 10)) < 1.5, "at {slope}");
        }
    }
}

#[test]
fn a_jump_reaches_its_height_and_needs_the_ground() {
    let (mut yard, hero) = Yard::with_hero();
    yard.gait(hero).jump(1.2);
    let mut trace = yard.trace(hero, 20);
    yard.gait(hero).jump(5.0);
    trace.extend(yard.trace(hero, 200));
    assert_near(highest(&trace), 1.2, 0.03);
    assert!(!trace[5].1 && trace[100..].iter().all(|&(_, stands)| stands));
}

#[test]
fn a_jump_just_before_landing_is_kept() {
    let mut yard = Yard::floored().0;
    let hero = yard.hero(Vec3::Y * 0.02);
    yard.gait(hero).jump(1.0);
    assert_near(highest(&yard.trace(hero, 60)), 1.0, 0.04);
}

#[test]
fn it_rides_a_lift_and_enters_a_trigger() {
    let mut yard = Yard::default();
    let lift = yard.add(Vec3::NEG_Y, &Body::kinematic(Skin::cuboid(Vec3::splat(2.0))));
    let prize = yard.add(Vec3::new(4.0, 3.0, 0.0), &Body::trigger(Skin::sphere(0.3)));
    let (hero, mut events) = (yard.hero(Vec3::ZERO), Vec::new());
    for way in [Vec3::ZERO, Vec3::new(2.0, 1.0, 0.0), Vec3::new(-1.0, -3.0, 0.0)] {
        for _ in 0..120 {
            yard.scene.node_mut(lift).translate(way * FRAME, Space::World);
            events.extend(yard.run(FRAME));
        }
        assert!(yard.at(hero).abs_diff_eq(yard.at(lift) + Vec3::Y, 0.1), "{}", yard.at(hero));
    }
    assert!(matches!(events[0], Event::Touched { bodies, .. } if bodies == [lift, hero]));
    assert_eq!(events[1], Event::Entered { trigger: prize, body: hero });
}

#[test]
fn it_pushes_a_light_crate_and_not_a_heavy_one() {
    for (mass, moves) in [(20.0, true), (5000.0, false)] {
        let (mut yard, hero) = Yard::with_hero();
        let body = Body::dynamic(Skin::cuboid(Vec3::ONE)).with_mass(mass).with_friction(0.4);
        let load = yard.add(Vec3::new(2.0, 0.5, 0.0), &body);
        yard.gait(hero).walk(Vec3::X * 2.0);
        yard.run(3.0);
        assert_eq!(yard.at(load).x > 2.2, moves, "{}", yard.at(load));
    }
}

#[test]
fn it_follows_a_terrain_and_its_steering_allocates_nothing() {
    let (mut yard, terrain) = (Yard::default(), lopsided_terrain());
    yard.add(Vec3::ZERO, &Body::fixed(Skin::terrain(&terrain)));
    let hero = yard.hero(Vec3::Y * terrain.height_at(0.0, 0.0).unwrap());
    yard.gait(hero).walk(Vec3::new(2.0, 0.0, 3.0));
    for (feet, stands) in yard.trace(hero, 600).into_iter().skip(5) {
        assert!(stands);
        // Past a crest, its rim is still on the higher ground.
        assert_near(feet.y, terrain.height_at(feet.x, feet.z).unwrap(), 0.1);
    }
    assert!(yard.at(hero).z > 29.0);
    // Rapier begins a list of changed bodies at the first change in a step.
    let mut step = || {
        yard.physics.move_characters();
        yard.physics.carry_characters();
    };
    step();
    assert_eq!(count_allocations(step), 0);
}

#[test]
fn a_size_that_cannot_be_is_named() {
    let (mut yard, hero) = Yard::with_hero();
    let mut add =
        |character| yard.physics.add_character(&yard.scene, hero, &character).unwrap_err();
    assert_eq!(add(Character::new(0.0, 1.8)).reason(), "the radius cannot be 0");
    assert!(add(Character::new(0.3, 1.8).with_step_height(2.0)).reason().contains("step"));
    assert!(yard.physics.gait(hero).is_some() && yard.physics.drive(hero).is_none());
}

//! The game without its screen: the state that a driver's input changes.

use super::course::{BARRIER, Course, ROAD};
use super::driver::DriverInput;
use super::kart::Kart;
use super::props::Props;
use super::race::{Race, RaceEvent};
use super::scenery::{Conditions, Planet, Scenery};
use super::track;
use palmlight::outdoors::Heightmap;
use palmlight::physics::{Body, Controls, Drive, Event, Physics, Skin};
use palmlight::{NodeId, Ray, Result, Scene, Shadows, Vec3};

/// The kart starts this far before the line.
const GRID: f32 = -16.0;
/// Shares of a full boost: a second of use, of waiting and of flight, and a prop knocked over.
const BOOST_USE: f32 = 0.4;
const BOOST_REST: f32 = 0.04;
const BOOST_FLIGHT: f32 = 0.25;
const BOOST_PROP: f32 = 0.08;
/// The share of its speed that the verge takes in a second.
const VERGE_DRAG: f32 = 0.55;
/// The Earth's, and one gentler. Under Mars's own, a ramp throws the kart past the next bend.
const GRAVITY: [f32; 2] = [9.81, 6.0];

pub struct World {
    pub scene: Scene,
    pub physics: Physics,
    pub course: Course,
    pub scenery: Scenery,
    pub kart: Kart,
    pub props: Props,
    pub race: Race,
    gates: [NodeId; 4],
    /// Metres along the centre line.
    pub progress: f32,
    /// What is left of it, from 0 to 1.
    pub boost: f32,
    /// Once it runs out, the button has to be let go.
    boost_is_spent: bool,
    lost_for: f32,
}

/// What one frame brought.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub race_event: Option<RaceEvent>,
    /// How hard the kart hit something, from 0 to 1.
    pub jolt: f32,
    pub has_respawned: bool,
    pub is_on_verge: bool,
    pub boosts: bool,
}

impl World {
    pub fn new(heightmap: Option<&Heightmap>, conditions: Conditions) -> Result<Self> {
        let (mut scene, mut physics, course) =
            (Scene::new(), Physics::new(), Course::new(heightmap)?);
        scene.set_shadows(Shadows::new().with_distance(16.0).with_taps(1));
        let ground = scene.add_node().id();
        physics.add(&scene, ground, &Body::fixed(Skin::terrain(&course.terrain)))?;
        let mut world = Self {
            gates: track::build(&course, &mut scene, &mut physics)?,
            props: Props::new(&course, &mut scene)?,
            scenery: Scenery::new(&course, &mut scene, conditions)?,
            kart: Kart::new(&mut scene)?,
            race: Race::starting_at(0.0),
            progress: 0.0,
            boost: 0.0,
            boost_is_spent: false,
            lost_for: 0.0,
            scene,
            physics,
            course,
        };
        world.set_conditions(conditions)?;
        world.line_up(0.0)?;
        Ok(world)
    }

    pub fn set_conditions(&mut self, conditions: Conditions) -> Result<()> {
        self.physics.set_gravity(Vec3::NEG_Y * GRAVITY[conditions.planet as usize]);
        self.scenery.set(&mut self.scene, conditions)
    }

    /// Sets all up for a race that starts after a countdown.
    pub fn line_up(&mut self, countdown: f64) -> Result<()> {
        self.race = Race::starting_at(self.physics.time() + countdown);
        (self.progress, self.boost) = (self.course.line.length() + GRID, 0.5);
        self.props.set_up(&mut self.scene, &mut self.physics)?;
        self.respawn()
    }

    fn respawn(&mut self) -> Result<()> {
        self.lost_for = 0.0;
        let mut station = self.course.station(self.progress);
        // A ramp may stand there.
        let down = Ray::new(station.at(0.0, 2.0), Vec3::NEG_Y);
        station.point =
            self.physics.cast(down, 3.0, self.kart.node).map_or(station.point, |hit| hit.point());
        self.kart.place(&mut self.scene, &mut self.physics, station)
    }

    pub fn speed(&self) -> f32 {
        self.physics.drive(self.kart.node).map_or(0.0, Drive::speed)
    }

    /// As a share of that on a dry road on Earth.
    pub fn grip(&self) -> f32 {
        let lightness = if self.scenery.conditions.planet == Planet::Mars { 0.8 } else { 1.0 };
        self.scenery.traction * lightness
    }

    pub fn is_going_the_wrong_way(&self) -> bool {
        let velocity = self.physics.velocity(self.kart.node).unwrap_or_default();
        self.speed() > 4.0 && velocity.dot(self.course.station(self.progress).ahead) < -3.0
    }

    pub fn advance(&mut self, driver_input: DriverInput, dt: f32) -> Result<Outcome> {
        self.scenery.advance(&mut self.scene, dt);
        let has_started = self.race.elapsed(self.physics.time()) >= 0.0;
        let driver_input = if has_started {
            driver_input
        } else {
            DriverInput { steering: driver_input.steering, ..DriverInput::default() }
        };
        let position = self.scene.node(self.kart.node).position();
        self.progress = self.course.line.nearest_within(position, self.progress, 12.0);
        let away = position - self.course.line.point(self.progress);
        let is_lost = away.with_y(0.0).length() > BARRIER + 0.5 || away.y < -3.0;
        self.lost_for = if is_lost { self.lost_for + dt } else { 0.0 };
        let has_respawned = driver_input.respawn || self.lost_for > 1.5;
        if has_respawned {
            self.respawn()?;
        }

        let is_on_verge = !has_respawned && away.with_y(0.0).length() > ROAD + 1.0;
        let (is_dusty, boosts) = self.apply_input(driver_input, is_on_verge, dt);
        self.physics.advance(&mut self.scene, dt);
        self.kart.show_effects(&mut self.scene, &self.physics, is_dusty, boosts);
        let outcome = self.take_events();
        let starts = !has_started && self.race.elapsed(self.physics.time()) >= 0.0;
        Ok(Outcome {
            has_respawned,
            is_on_verge,
            boosts,
            race_event: starts.then_some(RaceEvent::Go).or(outcome.race_event),
            ..outcome
        })
    }

    /// Says whether the kart raises dust, and whether it boosts.
    fn apply_input(
        &mut self,
        driver_input: DriverInput,
        is_on_verge: bool,
        dt: f32,
    ) -> (bool, bool) {
        self.boost_is_spent = driver_input.boost && (self.boost_is_spent || self.boost == 0.0);
        let boosts = driver_input.boost && !self.boost_is_spent && driver_input.brake < 0.5;
        let (traction, kart) = (self.scenery.traction, self.kart.node);
        let Some(drive) = self.physics.drive_mut(kart) else { return (false, false) };
        drive.set_traction(traction * if is_on_verge { 0.8 } else { 1.0 });
        let controls =
            Controls::new().with_throttle(driver_input.throttle).with_brake(driver_input.brake);
        drive.set_controls(controls.with_steering(driver_input.steering).with_boost(boosts.into()));

        let (flies, slides, is_fast) =
            (drive.wheels_on_ground() == 0, drive.slip() > 1.5, drive.speed() > 4.0);
        let gain = if flies { BOOST_FLIGHT } else { BOOST_REST };
        self.boost = (self.boost + if boosts { -BOOST_USE } else { gain } * dt).clamp(0.0, 1.0);
        let drags = is_on_verge && !flies;
        if drags
            && let Some((velocity, mut body)) =
                self.physics.velocity(kart).zip(self.physics.body_mut(kart))
        {
            body.apply_force(-velocity * VERGE_DRAG * body.mass());
        }
        (is_fast && (drags || slides), boosts)
    }

    fn take_events(&mut self) -> Outcome {
        let (mut outcome, kart) = (Outcome::default(), self.kart.node);
        for number in 0..self.physics.events().len() {
            match self.physics.events()[number] {
                Event::Entered { trigger, body, .. } if body == kart => {
                    let gate = self.gates.iter().position(|&gate| gate == trigger);
                    outcome.race_event =
                        gate.and_then(|gate| self.race.pass(gate, self.physics.time()));
                }
                Event::Touched { bodies: [a, b], speed, .. } if a == kart || b == kart => {
                    let other = if a == kart { b } else { a };
                    if self.props.knock(other, &mut self.physics) {
                        self.boost = (self.boost + BOOST_PROP).min(1.0);
                    }
                    let hardest = if self.props.contains(other) { 0.3 } else { 1.0 };
                    outcome.jolt = outcome.jolt.max((speed / 15.0).min(hardest));
                }
                _ => {}
            }
        }
        outcome
    }
}

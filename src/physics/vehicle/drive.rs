//! A vehicle under way: from its controls to the impulses of one step.

use super::Tuning;
use super::wheel::{Footing, GRAVITY, Wheel};
use crate::physics::Physics;
use crate::physics::convert::{Pose, vec3, vector};
use crate::{Scene, math};
use glam::{Quat, Vec3};
use rapier3d::prelude::{PhysicsWorld, RigidBody, RigidBodyHandle};

const STEP: f32 = Physics::STEP;
/// Slower than this, the brake reverses, and a vehicle left alone parks.
const CREEP: f32 = 0.8;
const REVERSE_SHARE: f32 = 0.35;
/// Decelerations, in metres a second squared.
const BRAKING: f32 = 16.0;
const COASTING: f32 = 2.0;
/// Full locks a second.
const STEERING_RATE: f32 = 7.0;
/// The share of a tyre's sideways slip that one step takes away.
const BITE: f32 = 0.5;
/// Rapier adds gravity in four parts, so a step's mean velocity lacks this share of it.
const MEAN_LAG: f32 = 3.0 / 8.0;
/// The rear tyres hold this much better, so that it runs wide before it spins.
const REAR_GRIP: f32 = 1.2;
/// Tyres push this share of the way down from hub to ground: enough to lean, and too little to tip.
const LEAN: f32 = 0.45;
/// The seconds that it may lie helpless before it is set on its wheels.
const RIGHTING_DELAY: f32 = 1.5;

/// What the driver is doing. Values are held to their ranges, and NaN is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    throttle: f32,
    brake: f32,
    steering: f32,
    boost: f32,
}

fn held(value: f32, least: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(least, 1.0) }
}

impl Controls {
    /// Hands and feet off. The vehicle coasts to a stop, and then stays there.
    pub fn new() -> Self {
        Self::default()
    }

    /// From 0 to 1.
    #[must_use]
    pub fn with_throttle(self, throttle: f32) -> Self {
        Self { throttle: held(throttle, 0.0), ..self }
    }

    /// From 0 to 1. It overrules the throttle, and once the vehicle has stopped drives it backwards.
    #[must_use]
    pub fn with_brake(self, brake: f32) -> Self {
        Self { brake: held(brake, 0.0), ..self }
    }

    /// From -1, which is left, to 1.
    #[must_use]
    pub fn with_steering(self, steering: f32) -> Self {
        Self { steering: held(steering, -1.0), ..self }
    }

    /// From 0 to 1. It acts as throttle too.
    #[must_use]
    pub fn with_boost(self, boost: f32) -> Self {
        Self { boost: held(boost, 0.0), ..self }
    }
}

/// A vehicle in a simulation, from [`Physics::drive`].
#[derive(Debug)]
pub struct Drive {
    tuning: Tuning,
    /// The front pair first.
    wheels: [Wheel; 4],
    controls: Controls,
    traction: f32,
    /// Follows the controls' steering at a limited rate.
    steering: f32,
    speed: f32,
    slip: f32,
    grounded: usize,
    helpless_for: f32,
}

impl Drive {
    pub(super) fn new(tuning: Tuning, wheels: [Wheel; 4]) -> Self {
        Self {
            tuning,
            wheels,
            controls: Controls::new(),
            traction: 1.0,
            steering: 0.0,
            speed: 0.0,
            slip: 0.0,
            grounded: 0,
            helpless_for: 0.0,
        }
    }

    /// Sets the controls, which hold until they are set again.
    pub fn set_controls(&mut self, controls: Controls) {
        self.controls = controls;
    }

    /// Sets the share of its grip that the ground gives, from 0 to 1, for rain, mud or ice.
    pub fn set_traction(&mut self, traction: f32) {
        self.traction = held(traction, 0.0);
    }

    /// Metres a second forwards. It is negative in reverse.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// How fast its tyres slide sideways, in metres a second: a cue for smoke.
    pub fn slip(&self) -> f32 {
        self.slip
    }

    /// How many wheels touch something.
    pub fn wheels_on_ground(&self) -> usize {
        self.grounded
    }

    /// Gives the pose to warp to, if the vehicle has to be set on its wheels.
    pub(in crate::physics) fn step(
        &mut self,
        world: &mut PhysicsWorld,
        chassis: RigidBodyHandle,
    ) -> Option<Pose> {
        let (tuning, gravity) = (self.tuning, vec3(world.gravity));
        let footings = self.wheels.each_mut().map(|wheel| wheel.feel(world, chassis, &tuning));
        let body = &world.bodies[chassis];
        let pose = Pose::from(body.position());
        let over_ground = footings.iter().flatten().map(|footing| footing.velocity).sum::<Vec3>();
        self.grounded = footings.iter().flatten().count();
        let velocity = match self.grounded {
            0 => vec3(body.linvel()),
            wheels => over_ground / wheels as f32,
        };
        (self.speed, self.slip) = (velocity.dot(pose.rotation * Vec3::NEG_Z), 0.0);
        let angle = self.steer();

        for (number, footing) in footings.into_iter().enumerate() {
            let (angle, grip) = if number < 2 { (angle, 1.0) } else { (0.0, REAR_GRIP) };
            let Some(footing) = footing else {
                self.wheels[number].turn(angle, None);
                continue;
            };
            let axle = pose.rotation * Quat::from_rotation_y(-angle) * Vec3::X;
            let ahead = footing.normal.cross(axle).normalize_or_zero();
            let tyre = self.tyre(&footing, ahead, gravity, grip) * tuning.mass / 4.0;
            let spring = footing.normal * footing.push * tuning.mass / 4.0;
            let hub = pose.point(self.wheels[number].hub);
            let body = &mut world.bodies[chassis];
            body.set_angvel(body.angvel() + vector(footing.damped / 4.0), true);
            body.apply_impulse_at_point(vector(spring), vector(hub), true);
            body.apply_impulse_at_point(vector(tyre), vector(hub.lerp(footing.point, LEAN)), true);
            press(&mut world.bodies[footing.ground], -(spring + tyre), footing.point, tuning.mass);
            self.wheels[number]
                .turn(angle, Some(footing.velocity.dot(ahead) / tuning.wheel_radius));
        }
        self.stay_upright(&mut world.bodies[chassis], pose, -gravity.normalize_or(Vec3::NEG_Y))
    }

    /// The front wheels' angle, positive to the right.
    fn steer(&mut self) -> f32 {
        let most = STEERING_RATE * STEP;
        self.steering += (self.controls.steering - self.steering).clamp(-most, most);
        let wheelbase = self.wheels[3].hub.z - self.wheels[0].hub.z;
        let sideways = self.tuning.grip * self.traction.max(0.3) * GRAVITY;
        // A little past what the tyres hold, so that full lock at speed slides.
        let tightest = libm::atan2f(wheelbase * sideways * 1.1, self.speed * self.speed);
        self.steering * self.tuning.lock.min(tightest)
    }

    /// The velocity that one tyre gives its quarter of the mass.
    fn tyre(&mut self, footing: &Footing, ahead: Vec3, gravity: Vec3, grip: f32) -> Vec3 {
        let Controls { throttle, brake, boost, .. } = self.controls;
        let Tuning { acceleration, top_speed, .. } = self.tuning;
        let (right, speed) = (ahead.cross(footing.normal), self.speed);
        // What it would take to stand still, against the slope and the ground's acceleration too.
        let mean_velocity = footing.velocity - gravity * STEP * MEAN_LAG;
        let drift = mean_velocity * BITE + gravity * STEP - footing.keeping_up;
        let holding = |axis: Vec3| -drift.dot(axis);
        let slowing = |rate: f32| holding(ahead).clamp(-rate * STEP, rate * STEP);
        let pulling = |speed: f32, factor: f32| {
            let share = (speed / (top_speed * factor)).max(0.0);
            (acceleration * factor.max(0.7) * (1.0 - share * share)).max(-COASTING * 2.0) * STEP
        };
        let pedal = throttle.max(boost) * (1.0 - brake) - brake;
        let along = if pedal * speed < -CREEP * pedal.abs() {
            slowing(BRAKING * pedal.abs())
        } else if pedal > 0.0 {
            pedal * pulling(speed, 1.0 + (self.tuning.boost - 1.0) * boost)
        } else if pedal < 0.0 {
            pedal * pulling(-speed, REVERSE_SHARE)
        } else {
            slowing(if speed.abs() < CREEP { BRAKING } else { COASTING })
        };

        // Half of the load is taken as constant, or every ripple would loosen the tyre.
        let load = (GRAVITY * STEP + footing.push.min(2.0 * GRAVITY * STEP)) / 2.0;
        let most = self.tuning.grip * self.traction * grip * load;
        if holding(right).abs() > most {
            self.slip = self.slip.max(footing.velocity.dot(right).abs());
        }
        ahead * along.clamp(-most, most) + right * holding(right).clamp(-most, most)
    }

    fn stay_upright(&mut self, body: &mut RigidBody, pose: Pose, sky: Vec3) -> Option<Pose> {
        let (up, spin) = (pose.rotation * Vec3::Y, vec3(body.angvel()));
        let is_overturned = up.dot(sky) < 0.3;
        let flies = self.grounded == 0 && vec3(body.linvel()).dot(sky).abs() > 3.0;
        if flies || self.grounded == 0 && !is_overturned {
            // A jump that keeps the ramp's last kick lands on its nose.
            let levelling = up.cross(sky) * 9.0 - spin * 4.5 - sky * self.steering * 2.0;
            body.set_angvel(vector(spin + levelling * STEP), true);
        }
        let is_stranded = self.grounded < 2 && body.linvel().length() < 0.5;
        let is_helpless = is_stranded || is_overturned && self.grounded < 3 && !flies;
        self.helpless_for = if is_helpless { self.helpless_for + STEP } else { 0.0 };
        if self.helpless_for < RIGHTING_DELAY {
            return None;
        }
        self.helpless_for = 0.0;
        body.set_angvel(vector(Vec3::ZERO), true);
        body.set_linvel(vector(Vec3::ZERO), true);
        let heading = (pose.rotation * Vec3::NEG_Z).reject_from_normalized(sky);
        let heading = heading.try_normalize().unwrap_or_else(|| sky.any_orthonormal_vector());
        let reach = self.wheels.iter().map(|wheel| wheel.hub.length()).fold(0.0, f32::max);
        let rotation = math::facing(heading, sky, Vec3::X)?;
        Some(Pose { position: pose.position + sky * (reach + self.tuning.wheel_radius), rotation })
    }

    pub(in crate::physics) fn show(&self, scene: &mut Scene, share: f32) {
        self.wheels.iter().for_each(|wheel| wheel.show(scene, share));
    }
}

/// Passes a wheel's push on to what it stands on. A light thing takes less, or it would shoot away.
fn press(ground: &mut RigidBody, impulse: Vec3, point: Vec3, vehicle_mass: f32) {
    if ground.is_dynamic() {
        let share = (ground.mass() / vehicle_mass).min(1.0);
        ground.apply_impulse_at_point(vector(impulse * share), vector(point), true);
    }
}

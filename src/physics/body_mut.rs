//! Pushing a body.

use super::convert::{is_sound, vec3, vector};
use super::sync::Wrench;
use glam::Vec3;
use rapier3d::prelude::RigidBody;

/// A dynamic body, to push. Vectors and points are in the world. One that is NaN, or past ten million
/// (for each kilogram, where it is a push), is ignored.
#[derive(Debug)]
pub struct BodyMut<'a> {
    pub(super) body: &'a mut RigidBody,
    pub(super) forces: &'a mut Wrench,
}

impl BodyMut<'_> {
    /// Its mass in kilograms.
    pub fn mass(&self) -> f32 {
        self.body.mass()
    }

    /// Sets its velocity, in metres a second.
    pub fn set_velocity(&mut self, velocity: Vec3) -> &mut Self {
        if is_sound(velocity) {
            self.body.set_linvel(vector(velocity), true);
        }
        self
    }

    /// Sets its spin: the axis, times radians a second.
    pub fn set_spin(&mut self, spin: Vec3) -> &mut Self {
        if is_sound(spin) {
            self.body.set_angvel(vector(spin), true);
        }
        self
    }

    /// Strikes its centre of mass, in newton seconds.
    pub fn apply_impulse(&mut self, impulse: Vec3) -> &mut Self {
        self.apply_impulse_at(impulse, vec3(self.body.center_of_mass()))
    }

    /// Strikes it at a point, which also turns it.
    pub fn apply_impulse_at(&mut self, impulse: Vec3, point: Vec3) -> &mut Self {
        if is_sound(impulse / self.mass()) && is_sound(point) {
            self.body.apply_impulse_at_point(vector(impulse), vector(point), true);
        }
        self
    }

    /// Pushes its centre of mass, in newtons, for the time of the next
    /// [`advance`](super::Physics::advance).
    pub fn apply_force(&mut self, force: Vec3) -> &mut Self {
        self.apply_force_at(force, vec3(self.body.center_of_mass()))
    }

    /// Pushes it at a point, for the time of the next `advance`.
    pub fn apply_force_at(&mut self, force: Vec3, point: Vec3) -> &mut Self {
        if is_sound(force / self.mass()) && is_sound(point) {
            self.forces.linear += force;
            self.forces.angular += (point - vec3(self.body.center_of_mass())).cross(force);
        }
        self
    }

    /// Twists it, in newton metres, for the time of the next `advance`.
    pub fn apply_torque(&mut self, torque: Vec3) -> &mut Self {
        if is_sound(torque / self.mass()) {
            self.forces.angular += torque;
        }
        self
    }
}

//! Motors, which drive joints.

use super::body::within;
use super::convert::{Pose, vec3, vector};
use super::joint::main_axis;
use super::{JointId, Physics};
use crate::Result;
use glam::Vec3;
use rapier3d::prelude::{
    GenericJoint, ImpulseJoint, JointAxesMask, JointAxis, RigidBodyHandle, RigidBodySet,
};
use std::f32::consts::{PI, TAU};

/// What drives a [`Joint`](super::Joint). Its units are radians and newton metres, or for a slider metres and newtons.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motor {
    position: Option<f32>,
    speed: f32,
    hertz: f32,
    damping_ratio: f32,
    max_force: f32,
}

impl Motor {
    /// Keeps the joint moving at this many radians or metres a second. With a speed of 0 and a
    /// [limit](Self::with_max_force), it is friction.
    pub fn speed(speed: f32) -> Self {
        Self { position: None, speed, hertz: 8.0, damping_ratio: 1.0, max_force: f32::MAX }
    }

    /// Brings the joint to an angle or a distance, and holds it there.
    pub fn position(position: f32) -> Self {
        Self { position: Some(position), ..Self::speed(0.0) }
    }

    /// Makes a position's motor a spring that swings so many times a second, whatever the mass.
    /// A damping ratio of 1 just stops it overshooting. They start at 8 and 1.
    #[must_use]
    pub fn with_spring(self, hertz: f32, damping_ratio: f32) -> Self {
        Self { hertz, damping_ratio, ..self }
    }

    /// Sets the most force or torque that it has, which starts without limit.
    #[must_use]
    pub fn with_max_force(self, max_force: f32) -> Self {
        Self { max_force, ..self }
    }

    /// Its stiffness and damping.
    fn gains(&self) -> [f32; 2] {
        /// Enough to reach a speed within one step.
        const SPEED_GAIN: f32 = 1e4;
        let rate = self.hertz * TAU;
        self.position.map_or([0.0, SPEED_GAIN], |_| [rate * rate, 2.0 * self.damping_ratio * rate])
    }
}

/// A ball joint's motor drives its twist, and holds its swing at zero.
pub(super) fn apply(motor: Option<Motor>, joint: &mut GenericJoint) -> Result<()> {
    const SWING: JointAxesMask = JointAxesMask::ANG_Y.union(JointAxesMask::ANG_Z);
    let is_ball = joint.locked_axes == JointAxesMask::LOCKED_SPHERICAL_AXES;
    joint.motor_axes = JointAxesMask::empty();
    if let Some(motor @ Motor { position, speed, hertz, damping_ratio, max_force }) = motor {
        let main = main_axis(joint)?;
        let farthest = if main == JointAxis::LinX { 1e6 } else { PI };
        within("motor's position", position.unwrap_or(0.0), -farthest, farthest)?;
        within("motor's speed", speed, -400.0, 400.0)?;
        within("spring's frequency", hertz, 0.01, 60.0)?;
        within("spring's damping ratio", damping_ratio, 0.0, 100.0)?;
        within("motor's force", max_force.min(1e12), 0.0, 1e12)?;
        let [stiffness, damping] = motor.gains();
        let swing = [JointAxis::AngY, JointAxis::AngZ].into_iter().filter(|_| is_ball);
        for (axis, share) in swing.map(|axis| (axis, 0.0)).chain([(main, 1.0)]) {
            let goal = position.unwrap_or(0.0) * share;
            joint.set_motor(axis, goal, speed * share, stiffness, damping);
            joint.set_motor_max_force(axis, max_force);
        }
    }
    // Rapier's round cone has no motors, so one that is driven is square.
    if let Some(swing) = joint.limits(JointAxis::AngY).map(|limits| limits.max) {
        joint.limit_axes -= SWING;
        if motor.is_some() {
            joint.coupled_axes = JointAxesMask::empty();
            joint
                .set_limits(JointAxis::AngY, [-swing, swing])
                .set_limits(JointAxis::AngZ, [-swing, swing]);
        } else {
            joint.coupled_axes = SWING;
            joint.set_limits(JointAxis::AngY, [0.0, swing]);
        }
    }
    Ok(())
}

impl Physics {
    /// Changes a joint's motor, or with `None` lets it move freely. A joint that is gone is left alone.
    pub fn set_motor(&mut self, joint: JointId, motor: impl Into<Option<Motor>>) -> Result<()> {
        let (motor, place) = (motor.into(), self.motors.iter().position(|it| it.0 == joint));
        // Setting the same one in every frame lets the bodies sleep.
        if place.map(|place| self.motors[place].1) == motor {
            return Ok(());
        }
        let Some(old) = self.world.impulse_joints.get_mut(joint.0, true) else { return Ok(()) };
        let mut new = old.data;
        apply(motor, &mut new)?;
        old.data = new;
        place.into_iter().for_each(|place| _ = self.motors.remove(place));
        self.motors.extend(motor.map(|motor| (joint, motor)));
        Ok(())
    }

    pub(super) fn drive_motors(&mut self) {
        self.motors.retain(|(joint, _)| self.world.impulse_joints.contains(joint.0));
        for &(id, motor) in &self.motors {
            let error = motor.position.zip(self.joint_position(id)).map(|(goal, now)| goal - now);
            let Some(joint) = self.world.impulse_joints.get(id.0) else { continue };
            let (bodies, axis) = ([joint.body1(), joint.body2()], main_axis(&joint.data));
            if motor.speed != 0.0 {
                // Rapier would take a slow one for still.
                bodies.into_iter().for_each(|body| self.world.bodies[body].wake_up(true));
            }
            let is_awake = |body: RigidBodyHandle| {
                self.world.bodies[body].is_dynamic() && !self.world.bodies[body].is_sleeping()
            };
            if let (Some(error), Ok(axis)) = (error, axis)
                && motor.max_force < f32::MAX
                && motor.damping_ratio >= 1.0
                && bodies.into_iter().any(is_awake)
            {
                let braking = motor.max_force * mobility(joint, axis, &self.world.bodies);
                let (goal, [stiffness, damping]) = (motor.position.unwrap_or(0.0), motor.gains());
                // The spring heads in at stiffness / damping times the error. It must be able to stop.
                let damping = damping.max(stiffness * (error.abs() / braking.max(1e-6)).sqrt());
                if let Some(joint) = self.world.impulse_joints.get_mut(id.0, false) {
                    joint.data.set_motor(axis, goal, 0.0, stiffness, damping);
                }
            }
        }
    }
}

/// The acceleration that a unit of force or torque gives a joint.
fn mobility(joint: &ImpulseJoint, axis: JointAxis, bodies: &RigidBodySet) -> f32 {
    let frame = Pose::from(&(bodies[joint.body1()].position() * joint.data.local_frame1));
    let along = frame.rotation * Vec3::X;
    let moving = [joint.body1(), joint.body2()].map(|body| &bodies[body]);
    let inertias = moving.into_iter().filter(|body| body.is_dynamic()).map(|body| {
        if axis == JointAxis::LinX {
            return body.mass();
        }
        let lever = (vec3(body.center_of_mass()) - frame.position).reject_from_normalized(along);
        let own = body.mass_properties().local_mprops.reconstruct_inertia_matrix();
        let local = body.rotation().inverse() * vector(along);
        local.dot(own * local) + body.mass() * lever.length_squared()
    });
    inertias.map(f32::recip).sum()
}

//! Joints, and their limits.

use super::body::within;
use super::convert::{Pose, is_sound};
use super::motor::apply;
use super::{Motor, Physics};
use crate::{Error, NodeId, Result};
use glam::{Quat, Vec3};
use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, RigidBodyBuilder,
};
use std::f32::consts::PI;

/// A description for [`Physics::add_joint`], which checks it. Points and axes are in the world, as
/// the bodies stand then. That is also where its angle or distance is zero.
///
/// ```
/// # use palmlight::{physics::*, *};
/// # let (mut scene, mut physics) = (Scene::new(), Physics::new());
/// let door = scene.add_node().set_position(Vec3::new(0.5, 1.0, 0.0)).id();
/// physics.add(&scene, door, &Body::dynamic(Skin::cuboid(Vec3::new(1.0, 2.0, 0.1))))?;
/// let hinge = physics.add_joint(door, None, &Joint::hinge(Vec3::ZERO, Vec3::Y).with_limits(0.0, 1.6))?;
/// physics.set_motor(hinge, Motor::position(1.5).with_max_force(200.0))?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    kind: Kind,
    /// `None` is the body's own position.
    anchor: Option<Vec3>,
    axis: Vec3,
    limits: Option<[f32; 2]>,
    swing: Option<f32>,
    motor: Option<Motor>,
    collides: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Hinge,
    Ball,
    Slider,
    Fixed,
}

/// Names a joint of one [`Physics`]. A joint goes when either of its bodies does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JointId(pub(super) ImpulseJointHandle);

impl Joint {
    fn new(kind: Kind, anchor: Option<Vec3>, axis: Vec3) -> Self {
        Self { kind, anchor, axis, limits: None, swing: None, motor: None, collides: false }
    }

    /// Turns about an axis through a point, as a door or a wheel does. Its angle grows as the body
    /// turns counter-clockwise, seen from the axis's tip.
    pub fn hinge(anchor: Vec3, axis: Vec3) -> Self {
        Self::new(Kind::Hinge, Some(anchor), axis)
    }

    /// Turns any way about a point, as a chain's link does. Its angle is its twist about +Y, or about
    /// the axis of its [swing limit](Self::with_swing_limit).
    pub fn ball(anchor: Vec3) -> Self {
        Self::new(Kind::Ball, Some(anchor), Vec3::Y)
    }

    /// Slides along an axis without turning, as a piston does.
    pub fn slider(axis: Vec3) -> Self {
        Self::new(Kind::Slider, None, axis)
    }

    /// Holds two bodies as one.
    pub fn fixed() -> Self {
        Self::new(Kind::Fixed, None, Vec3::X)
    }

    /// Sets its least and greatest angle, within ±π, or a slider's distances.
    #[must_use]
    pub fn with_limits(self, least: f32, most: f32) -> Self {
        Self { limits: Some([least, most]), ..self }
    }

    /// Keeps a ball joint within a cone, of this angle from an axis.
    #[must_use]
    pub fn with_swing_limit(self, axis: Vec3, angle: f32) -> Self {
        Self { axis, swing: Some(angle), ..self }
    }

    /// Gives it a motor. [`Physics::set_motor`] changes that later.
    #[must_use]
    pub fn with_motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    /// Lets its two bodies collide with each other, which they otherwise do not.
    #[must_use]
    pub fn with_collisions(self) -> Self {
        Self { collides: true, ..self }
    }

    /// Rapier's joints turn about, and slide along, the X axis of their frame.
    fn build(&self, bodies: [Pose; 2]) -> Result<GenericJoint> {
        let anchor = self.anchor.unwrap_or(bodies[1].position);
        let Some(axis) = self.axis.try_normalize().filter(|_| is_sound(anchor)) else {
            let cause = format!("a joint cannot be at {anchor} with the axis {}", self.axis);
            return Err(Error::argument(
                cause,
                "give a finite point, and an axis that is not zero",
            ));
        };
        let rotation = Quat::from_rotation_arc(Vec3::X, axis);
        let [first, second] = bodies.map(|body| Pose {
            position: body.local(anchor),
            rotation: (body.rotation.conjugate() * rotation).normalize(),
        });
        let mut joint = GenericJoint::new(match self.kind {
            Kind::Hinge => JointAxesMask::LOCKED_REVOLUTE_AXES,
            Kind::Ball => JointAxesMask::LOCKED_SPHERICAL_AXES,
            Kind::Slider => JointAxesMask::LOCKED_PRISMATIC_AXES,
            Kind::Fixed => JointAxesMask::LOCKED_FIXED_AXES,
        });
        joint.set_local_frame1(first.into()).set_local_frame2(second.into());
        joint.set_contacts_enabled(self.collides);
        if let Some([least, most]) = self.limits {
            let farthest = if self.kind == Kind::Slider { 1e6 } else { PI };
            within("lower limit", least, -farthest, farthest)?;
            within("upper limit", most, least, farthest)?;
            joint.set_limits(main_axis(&joint)?, [least, most]);
        }
        if let Some(angle) = self.swing {
            if self.kind != Kind::Ball {
                return Err(Error::argument(
                    "only a ball joint has a swing limit",
                    "use `with_limits`",
                ));
            }
            within("swing limit", angle, 0.0, PI)?;
            joint.set_limits(JointAxis::AngY, [0.0, angle]);
        }
        apply(self.motor, &mut joint).map(|()| joint)
    }
}

pub(super) fn main_axis(joint: &GenericJoint) -> Result<JointAxis> {
    let is_free = |&axis: &JointAxis| !joint.locked_axes.contains(axis.into());
    [JointAxis::LinX, JointAxis::AngX].into_iter().find(is_free).ok_or_else(|| {
        Error::argument(
            "a fixed joint has no limit, motor or position",
            "use another kind of joint",
        )
    })
}

impl Physics {
    /// Joins a node's body to another's, or with `None` to the world. One must be dynamic.
    pub fn add_joint(
        &mut self,
        node: NodeId,
        to: impl Into<Option<NodeId>>,
        joint: &Joint,
    ) -> Result<JointId> {
        let handle = |node| {
            let missing = || Error::argument("a joint's node has no body", "add the body first");
            self.sync(node).map(|sync| sync.handle).ok_or_else(missing)
        };
        let (own, other) = (handle(node)?, to.into().map(handle).transpose()?);
        let other = other.unwrap_or_else(|| {
            *self.anchor.get_or_insert_with(|| self.world.insert_body(RigidBodyBuilder::fixed()))
        });
        let bodies = [other, own].map(|body| &self.world.bodies[body]);
        if own == other || !bodies.iter().any(|body| body.is_dynamic()) {
            let cause = "a joint needs two bodies, of which one is dynamic";
            return Err(Error::argument(cause, "join a dynamic body to another, or to `None`"));
        }
        let data = joint.build(bodies.map(|body| body.position().into()))?;
        for body in [own, other] {
            // With one pass, a motor under load runs several percent slow.
            self.world.bodies[body].set_additional_pgs_iterations(3);
        }
        let id = JointId(self.world.insert_impulse_joint(other, own, data));
        self.motors.extend(joint.motor.map(|motor| (id, motor)));
        Ok(id)
    }

    /// Takes a joint away. One that is gone already is left at that.
    pub fn remove_joint(&mut self, joint: JointId) {
        self.world.remove_impulse_joint(joint.0);
    }

    /// A joint's angle, within ±π, or a slider's distance. `None` if it is fixed or gone.
    pub fn joint_position(&self, joint: JointId) -> Option<f32> {
        let joint = self.world.impulse_joints.get(joint.0)?;
        let first = self.world.bodies[joint.body1()].position() * joint.data.local_frame1;
        let second = self.world.bodies[joint.body2()].position() * joint.data.local_frame2;
        let Pose { position, rotation } = (&first.inv_mul(&second)).into();
        Some(match main_axis(&joint.data).ok()? {
            JointAxis::LinX => position.x,
            _ => 2.0 * libm::atan2f(rotation.x * rotation.w.signum(), rotation.w.abs()),
        })
    }
}

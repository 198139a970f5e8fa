//! One wheel: its spring, and its node.

use super::Tuning;
use crate::physics::Physics;
use crate::physics::convert::{Pose, vec3, vector};
use crate::physics::query::{Found, cast, solids_met_by};
use crate::physics::turntables::GroundMotion;
use crate::{Error, NodeId, Ray, Result, Scene};
use glam::{Quat, Vec3};
use rapier3d::prelude::{Collider, PhysicsWorld, RigidBodyHandle};
use std::f32::consts::TAU;
use std::iter;

/// Springs and grip are sized for this gravity, and stay the same on another planet.
pub(super) const GRAVITY: f32 = 9.81;
/// Of the damping that would just stop the spring from swinging.
const DAMPING: f32 = 0.6;
/// A surface that leans further from the wheel than this cosine is a wall, and not ground.
const STEEPEST: f32 = 0.4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Wheel {
    node: NodeId,
    /// In the chassis's axes, in metres.
    pub hub: Vec3,
    /// The node as it was given.
    rest: Pose,
    /// From the chassis's axes to those of the node's parent.
    to_parent: Quat,
    /// One metre up the chassis, in the parent's space.
    up: Vec3,
    /// Before the last step, and after it.
    looks: [WheelPose; 2],
    /// Radians a second.
    rolling: f32,
}

#[derive(Clone, Copy, Debug, Default)]
struct WheelPose {
    lift: f32,
    steering: f32,
    roll: f32,
}

/// A wheel on the ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footing {
    pub ground: RigidBodyHandle,
    pub point: Vec3,
    pub normal: Vec3,
    /// Of the hub, over the ground.
    pub velocity: Vec3,
    /// The velocity that the hub must gain in this step, only to keep up with the ground.
    pub keeping_up: Vec3,
    /// What damping has taken from the spin that the chassis shares with the ground. It is given back.
    pub damped: Vec3,
    /// The speed that the spring gives its quarter of the mass in this step.
    pub push: f32,
}

impl Wheel {
    pub fn new(scene: &Scene, chassis: NodeId, id: NodeId) -> Result<Self> {
        let found = scene.get(id).and_then(|node| {
            let mut above = iter::successors(node.parent(), |node| node.parent());
            Some((node, node.parent()?, above.find(|node| node.id() == chassis)?))
        });
        let (node, parent, chassis) = found.ok_or_else(|| {
            let cause = "a wheel's node is not beneath the node of its chassis";
            Error::argument(cause, "attach it with `set_parent` first")
        })?;
        let (turn, at) = (chassis.world_rotation(), node.world_position());
        let raised = parent.world_to_local(at + turn * Vec3::Y).unwrap_or(node.position());
        Ok(Self {
            node: id,
            hub: turn.conjugate() * (at - chassis.world_position()),
            rest: Pose { position: node.position(), rotation: node.rotation() },
            to_parent: parent.world_rotation().conjugate() * turn,
            up: raised - node.position(),
            looks: Default::default(),
            rolling: 0.0,
        })
    }

    /// Feels for the ground, and works out what the spring does about it.
    pub fn feel(
        &mut self,
        world: &PhysicsWorld,
        chassis: RigidBodyHandle,
        tuning: &Tuning,
    ) -> Option<Footing> {
        let Tuning { wheel_radius: radius, travel, .. } = *tuning;
        let body = &world.bodies[chassis];
        let pose = Pose::from(body.position());
        let (hub, up) = (pose.point(self.hub), pose.rotation * Vec3::Y);
        // It starts high, so that it finds ground that a hard landing has pushed the hub into.
        let above = radius + travel;
        let ray = Ray::new(hub + up * above, -up);
        // A wheel that climbed a light thing at speed would throw the vehicle over.
        let can_bear = |_, skin: &Collider| {
            let body = skin.parent().map(|body| &world.bodies[body]);
            body.is_some_and(|body| !body.is_dynamic() || body.mass() >= tuning.mass / 4.0)
        };
        let filter = solids_met_by(world, chassis).predicate(&can_bear);
        let found = cast(world, ray, above * 2.0, filter);
        let found = found.filter(|found| found.distance > 0.0 && found.normal.dot(up) > STEEPEST);

        self.looks[0] = self.looks[1];
        let Some(Found { body: ground, distance, normal }) = found else {
            self.looks[1].lift += (-travel - self.looks[1].lift) * 0.3;
            return None;
        };
        let lift = above + radius - distance;
        self.looks[1].lift = lift.min(travel * 1.5);
        let point = ray.at(distance);
        let beneath = GroundMotion::at(world, ground, point, hub);
        let damped = beneath.spin * (body.angular_damping() * Physics::STEP);
        let arm = hub - vec3(body.center_of_mass());
        let velocity =
            vec3(body.velocity_at_point(vector(hub))) + damped.cross(arm) - beneath.velocity;

        let (stiffness, closing) = (GRAVITY / travel, -velocity.dot(normal));
        let spring = stiffness * (lift + travel) + 2.0 * DAMPING * stiffness.sqrt() * closing;
        // At the end of its travel it stops dead, and is eased back out.
        let room = travel - lift;
        let stop = closing - room / Physics::STEP * if room < 0.0 { 0.1 } else { 1.0 };
        let push = (spring * Physics::STEP).max(stop).max(0.0);
        Some(Footing { ground, point, normal, velocity, keeping_up: beneath.change, damped, push })
    }

    /// `rolling` is `None` in the air, where it keeps turning.
    pub fn turn(&mut self, steering: f32, rolling: Option<f32>) {
        self.rolling = rolling.unwrap_or(self.rolling * 0.99);
        self.looks[0].roll %= TAU;
        self.looks[1].roll = self.looks[0].roll + self.rolling * Physics::STEP;
        self.looks[1].steering = steering;
    }

    pub fn show(&self, scene: &mut Scene, share: f32) {
        let Some(mut node) = scene.get_mut(self.node) else { return };
        let [before, after] = self.looks;
        let mix = |before: f32, after: f32| before + (after - before) * share;
        let turn = Quat::from_rotation_y(-mix(before.steering, after.steering))
            * Quat::from_rotation_x(-mix(before.roll, after.roll));
        node.set_position(self.rest.position + self.up * mix(before.lift, after.lift));
        node.set_rotation(self.to_parent * turn * self.to_parent.conjugate() * self.rest.rotation);
    }
}

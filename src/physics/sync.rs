//! Keeps a body and its node in step, in both directions.

use super::body::Role;
use super::convert::{Pose, vec3, vector};
use super::events::Inbox;
use super::riders::Ride;
use super::{Body, Drive, Gait, Physics};
use crate::{Bounds, Node, NodeId, Scene};
use glam::{Mat4, Vec3};
use rapier3d::prelude::{InteractionGroups, PhysicsWorld, RigidBody, RigidBodyHandle};

/// A force with its torque, or an impulse with its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Wrench {
    pub linear: Vec3,
    pub angular: Vec3,
}

#[derive(Debug)]
pub(super) struct BodySync {
    pub node: NodeId,
    pub handle: RigidBodyHandle,
    pub role: Role,
    /// Kept to make its skins again at another scale.
    pub body: Box<Body>,
    /// `None` if it does not follow its node's.
    scale: Option<Vec3>,
    /// Its node is scaled to what no skin can be, such as zero, so it meets nothing.
    has_vanished: bool,
    /// Around its skins, in its own axes.
    pub bounds: Bounds,
    /// The pose before the last step, to interpolate from.
    pub before: Pose,
    /// Where the node was put or found, in the world. A kinematic body heads for it.
    pub shown: Pose,
    /// The node as it was then, to see whether the game has moved it.
    seen: Seen,
    pub forces: Wrench,
    /// What forces have added up to since the last step.
    owed: Wrench,
    pub pilot: Option<Pilot>,
    pub ride: Option<Ride>,
    pub outline: Option<NodeId>,
}

/// What steers a body in each step.
#[derive(Debug)]
pub(super) enum Pilot {
    Drive(Box<Drive>),
    Gait(Box<Gait>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Seen {
    /// A dynamic body does not ride on its node's parent.
    Local(Pose),
    World(Mat4),
}

impl Seen {
    fn of(node: Node, role: Role) -> Self {
        match role {
            Role::Dynamic => {
                Self::Local(Pose { position: node.position(), rotation: node.rotation() })
            }
            _ => Self::World(node.world_matrix()),
        }
    }
}

pub(super) fn pose_of(node: Node) -> Pose {
    Pose { position: node.world_position(), rotation: node.world_rotation() }
}

impl BodySync {
    pub fn new(
        node: Node,
        world: &PhysicsWorld,
        handle: RigidBodyHandle,
        body: &Body,
        scale: Option<Vec3>,
    ) -> Self {
        let (pose, role) = (pose_of(node), body.role);
        Self {
            node: node.id(),
            handle,
            role,
            body: Box::new(body.clone()),
            scale,
            has_vanished: false,
            bounds: local_bounds(world, handle),
            before: pose,
            shown: pose,
            seen: Seen::of(node, role),
            forces: Wrench::default(),
            owed: Wrench::default(),
            pilot: None,
            ride: None,
            outline: None,
        }
    }

    pub fn gait(&self) -> Option<&Gait> {
        if let Some(Pilot::Gait(gait)) = &self.pilot { Some(gait) } else { None }
    }

    /// How far its skins reach from its origin.
    pub fn reach(&self) -> f32 {
        self.bounds.min().abs().max(self.bounds.max().abs()).length()
    }

    /// Makes its skins again if its node's scale has changed, and says whether it has.
    pub fn rescale(&mut self, node: Node, world: &mut PhysicsWorld, inbox: &mut Inbox) -> bool {
        let Some(scale) = self.scale.as_mut() else { return false };
        let now = if node.parent().is_some() { node.world_scale() } else { node.scale() };
        // Setting a matrix rounds the scale.
        if now == *scale || !now.is_finite() || (now - *scale).abs().cmple(scale.abs() * 1e-4).all()
        {
            return false;
        }
        *scale = now;
        let built = self.body.build(now).ok();
        // A dynamic body would fall through the floor, so it keeps the skins that it had.
        self.has_vanished = built.is_none() && self.role != Role::Dynamic;
        let skins = world.bodies[self.handle].colliders().to_vec();
        // Parry keeps a pair's contact points for as long as its skins last, whatever their shapes.
        let old = skins.iter().filter(|_| built.is_some()).filter_map(|&skin| {
            world
                .remove_collider(skin)
                .inspect(|old| inbox.retire(skin, self.handle, old.is_sensor()))
        });
        // A vehicle's skins have no mass of their own. Counting removes them all, where `any` would stop.
        let is_massless = old.filter(|old| old.density() != 0.0).count() == 0;
        for mut new in built.into_iter().flat_map(|built| built.1) {
            if is_massless {
                new.set_density(0.0);
            }
            world.insert_collider(new, Some(self.handle));
        }
        world.bodies[self.handle].recompute_mass_properties_from_colliders(&world.colliders);
        self.bounds = local_bounds(world, self.handle);
        self.apply_layers(world);
        publish(world, self.handle);
        true
    }

    pub fn apply_layers(&self, world: &mut PhysicsWorld) {
        let groups = if self.has_vanished { InteractionGroups::none() } else { self.body.groups() };
        let body = &mut world.bodies[self.handle];
        body.wake_up(true);
        for &skin in body.colliders() {
            world.colliders[skin].set_collision_groups(groups);
        }
    }

    /// Takes in what the game did in the last `seconds`. Says whether its scale may have changed.
    pub fn follow(&mut self, node: Node, world: &mut PhysicsWorld, seconds: f32) -> bool {
        if let Some(Pilot::Gait(gait)) = &mut self.pilot {
            gait.begin_frame();
        }
        let forces = std::mem::take(&mut self.forces);
        self.owed.linear += forces.linear * seconds;
        self.owed.angular += forces.angular * seconds;

        let now = Seen::of(node, self.role);
        let last = std::mem::replace(&mut self.seen, now);
        if now == last {
            return self.role == Role::Dynamic;
        }
        let pose = pose_of(node);
        match (last, now) {
            _ if !pose.is_sound() => {}
            _ if self.role == Role::Kinematic
                && pose.position.distance(self.shown.position)
                    <= Physics::MAX_SPEED * seconds.max(Physics::STEP) =>
            {
                self.shown = pose
            }
            // The node trails its body by part of a step, so turning it must not drag the body back.
            (Seen::Local(last), Seen::Local(now)) if last.position == now.position => {
                let body = &mut world.bodies[self.handle];
                let turned = Pose { rotation: pose.rotation, ..body.position().into() };
                body.set_position(turned.into(), true);
                self.before.rotation = pose.rotation;
            }
            _ => self.warp(world, pose),
        }
        true
    }

    pub fn warp(&mut self, world: &mut PhysicsWorld, pose: Pose) {
        (self.before, self.shown) = (pose, pose);
        world.bodies[self.handle].set_position(pose.into(), true);
        publish(world, self.handle);
    }

    /// Prepares a step that takes `share` of what is left to do.
    pub fn begin_step(&mut self, world: &mut PhysicsWorld, share: f32) {
        self.before = world.bodies[self.handle].position().into();
        if self.role == Role::Kinematic && self.before != self.shown {
            let is_there = self.before.position.abs_diff_eq(self.shown.position, 1e-5)
                && self.before.rotation.abs_diff_eq(self.shown.rotation, 1e-6);
            let next = if is_there { self.shown } else { self.before.lerp(self.shown, share) };
            world.bodies[self.handle].set_next_kinematic_position(next.into());
        } else if self.owed != Wrench::default() {
            let body = &mut world.bodies[self.handle];
            body.apply_impulse(vector(self.owed.linear * share), true);
            body.apply_torque_impulse(vector(self.owed.angular * share), true);
            let Wrench { linear, angular } = self.owed;
            // The dregs would keep it awake.
            let rest = if (linear.abs() + angular.abs()).max_element() < 1e-6 * body.mass() {
                0.0
            } else {
                1.0 - share
            };
            self.owed = Wrench { linear: linear * rest, angular: angular * rest };
        }
    }

    pub fn drive(&mut self, world: &mut PhysicsWorld) {
        if let Some(Pilot::Drive(drive)) = &mut self.pilot
            && let Some(righted) = drive.step(world, self.handle)
        {
            self.warp(world, righted);
        }
    }

    /// Puts the node `share` of the way through the last step, and ahead by any `lead`.
    pub fn show(&mut self, scene: &mut Scene, body: &RigidBody, share: f32, lead: Option<Vec3>) {
        if self.role == Role::Dynamic {
            let now = Pose::from(body.position());
            let mut pose = if now == self.before { now } else { self.before.lerp(now, share) };
            pose.position = lead.map_or(pose.position, |lead| pose.position + lead);
            let mut node = scene.node_mut(self.node);
            if node.as_node().parent().is_some() {
                node.set_world_position(pose.position).set_world_rotation(pose.rotation);
            } else if pose != self.shown {
                node.set_position(pose.position).set_rotation(pose.rotation);
            }
            (self.shown, self.seen) = (pose, Seen::of(node.as_node(), self.role));
        }
        if let Some(Pilot::Drive(drive)) = &self.pilot {
            drive.show(scene, share);
        }
    }
}

fn local_bounds(world: &PhysicsWorld, handle: RigidBodyHandle) -> Bounds {
    let corners = world.bodies[handle].colliders().iter().flat_map(|&skin| {
        let skin = &world.colliders[skin];
        let around =
            skin.shape().compute_aabb(&skin.position_wrt_parent().copied().unwrap_or_default());
        [vec3(around.mins), vec3(around.maxs)]
    });
    Bounds::around(corners).unwrap_or(Bounds::new(Vec3::ZERO, Vec3::ZERO))
}

/// Lets rays find a body where it is now, and not only after the next step.
pub(super) fn publish(world: &mut PhysicsWorld, handle: RigidBodyHandle) {
    let body = &world.bodies[handle];
    for &skin in body.colliders() {
        let collider = &mut world.colliders[skin];
        if let Some(offset) = collider.position_wrt_parent().copied() {
            collider.set_position(body.position() * offset);
        }
        world.broad_phase.set_aabb(&world.integration_parameters, skin, collider.compute_aabb());
    }
}

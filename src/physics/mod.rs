//! Bodies that fall, collide, walk and drive, each tied to a node. It needs the `physics` feature.
//!
//! A [`Body`] is made of [`Skin`]s. A [`Character`] is a body on legs, and a [`Vehicle`] one on
//! wheels. A [`Joint`] holds two together. [`Physics`] moves them in fixed steps, and gives the same bits on every CPU.

mod body;
mod body_mut;
mod bullets;
mod ccd;
mod character;
mod contacts;
mod convert;
mod events;
mod hooks;
mod joint;
mod motor;
mod outline;
mod query;
mod removal;
mod riders;
mod shapes;
mod skin;
mod sync;
#[cfg(test)]
mod tests;
mod turntables;
mod vehicle;

use crate::{Error, Layers, NodeId, Result, Scene};
pub use body::Body;
use body::Role;
pub use body_mut::BodyMut;
pub use character::{Character, Gait};
use convert::{is_sound, vec3, vector};
pub use events::Event;
use events::Events;
use glam::Vec3;
pub use joint::{Joint, JointId};
pub use motor::Motor;
pub use query::{Contact, QueryFilter};
use rapier3d::prelude::{
    Collider, NarrowPhase, PhysicsWorld, RigidBody, RigidBodyBuilder, RigidBodyHandle,
};
use rustc_hash::FxHashMap;
pub use skin::Skin;
use std::fmt;
use sync::BodySync;
pub use vehicle::{Controls, Drive, Vehicle};

/// A simulation of the bodies of one [`Scene`]. A body is named by its node, and goes with it.
///
/// ```
/// use palmlight::physics::{Body, Physics, Skin};
/// use palmlight::{Scene, Vec3};
///
/// let (mut scene, mut physics) = (Scene::new(), Physics::new());
/// let floor = scene.add_node().id();
/// physics.add(&scene, floor, &Body::fixed(Skin::cuboid(Vec3::new(10.0, 2.0, 10.0))))?;
/// let ball = scene.add_node().set_position(Vec3::Y * 5.0).id();
/// physics.add(&scene, ball, &Body::dynamic(Skin::sphere(0.5)))?;
///
/// for _ in 0..120 {
///     physics.advance(&mut scene, 1.0 / 60.0);
/// }
/// assert!((scene.node(ball).position().y - 1.5).abs() < 0.01);
/// # Ok::<(), palmlight::Error>(())
/// ```
pub struct Physics {
    world: PhysicsWorld,
    /// In the order of their adding, but for the last taking the place of one that is removed.
    syncs: Vec<BodySync>,
    /// Places in `syncs`. A rigid body's user data is its place too.
    places: FxHashMap<NodeId, usize>,
    events: Events,
    removals: removal::Removals,
    characters: character::Characters,
    /// The places of the kinematic bodies that move in this step.
    movers: Vec<usize>,
    riders: riders::Riders,
    bullets: bullets::Bullets,
    /// What a joint to the world is joined to. It has no skin and no node.
    anchor: Option<RigidBodyHandle>,
    motors: Vec<(JointId, Motor)>,
    /// Seconds that have passed and are not yet simulated.
    behind: f32,
    steps: u64,
    skins_are_shown: bool,
    /// Outlines of removed bodies, until the scene is at hand.
    litter: Vec<NodeId>,
}

impl Default for Physics {
    fn default() -> Self {
        Self::new()
    }
}

impl Physics {
    /// The seconds that one step simulates.
    pub const STEP: f32 = 1.0 / 60.0;
    /// The most steps that one [`advance`](Self::advance) takes. Time beyond them is dropped, so a
    /// slow device slows the game and does not fall ever further behind.
    pub const MAX_STEPS: u32 = 6;
    /// Rapier holds bodies to these, in metres and radians a second.
    const MAX_SPEED: f32 = 400.0;
    const MAX_SPIN: f32 = std::f32::consts::FRAC_PI_4 / Self::STEP;

    /// An empty simulation, with the Earth's gravity.
    pub fn new() -> Self {
        let mut world = PhysicsWorld::new();
        world.narrow_phase = NarrowPhase::with_query_dispatcher(contacts::Dispatcher);
        world.integration_parameters.dt = Self::STEP;
        // Otherwise a chain with a load on it stretches.
        world.integration_parameters.warmstart_joints = true;
        Self {
            world,
            syncs: Vec::new(),
            places: FxHashMap::default(),
            events: Events::default(),
            removals: Default::default(),
            characters: Default::default(),
            movers: Vec::new(),
            riders: Default::default(),
            bullets: Default::default(),
            anchor: None,
            motors: Vec::new(),
            behind: 0.0,
            steps: 0,
            skins_are_shown: false,
            litter: Vec::new(),
        }
    }

    /// The acceleration of all that falls.
    pub fn gravity(&self) -> Vec3 {
        vec3(self.world.gravity)
    }

    /// Sets it. One that is not finite is ignored.
    pub fn set_gravity(&mut self, gravity: Vec3) {
        if is_sound(gravity) {
            self.world.gravity = vector(gravity);
            self.world.wake_up_all(true);
        }
    }

    /// Gives a node a body, where the node is now, in place of any that it had.
    pub fn add(&mut self, scene: &Scene, node: NodeId, body: &Body) -> Result<()> {
        self.insert(scene, node, body, None, |body, _| body).map(drop)
    }

    /// `scale` takes the place of the node's, for good.
    fn insert(
        &mut self,
        scene: &Scene,
        id: NodeId,
        description: &Body,
        scale: Option<Vec3>,
        adjust: impl FnOnce(RigidBodyBuilder, &mut [Collider]) -> RigidBodyBuilder,
    ) -> Result<&mut BodySync> {
        let node = scene.get(id).ok_or_else(|| {
            Error::argument("a body's node was removed", "choose a node that is in the scene")
        })?;
        let pose = sync::pose_of(node);
        if !pose.is_sound() {
            let cause =
                format!("a body cannot be at {}, turned by {}", pose.position, pose.rotation);
            return Err(Error::argument(cause, "put its node within 10,000 km of the origin"));
        }
        let (body, mut colliders) = description.build(scale.unwrap_or(node.world_scale()))?;
        let body = adjust(body, &mut colliders);
        self.remove(id);
        let place = self.syncs.len();
        let handle = self.world.insert_body(body.pose(pose.into()).user_data(place as u128));
        for collider in colliders {
            self.world.insert_collider(collider, Some(handle));
        }
        self.world.bodies[handle].recompute_mass_properties_from_colliders(&self.world.colliders);
        sync::publish(&mut self.world, handle);
        self.places.insert(id, place);
        let followed = scale.is_none().then(|| node.world_scale());
        Ok(self.syncs.push_mut(BodySync::new(node, &self.world, handle, description, followed)))
    }

    /// Takes away a node's body, if it has one. The node stays.
    pub fn remove(&mut self, node: NodeId) {
        let Some(place) = self.places.remove(&node) else { return };
        let sync = self.syncs.swap_remove(place);
        self.removals.defer(&mut self.world, sync.handle);
        self.events.forget(node);
        if sync.gait().is_some() {
            self.characters.nodes.retain(|&character| character != node);
        }
        self.litter.extend(sync.outline);
        if let Some(moved) = self.syncs.get(place) {
            self.places.insert(moved.node, place);
            self.world.bodies[moved.handle].user_data = place as u128;
        }
    }

    /// Simulates the time that has passed, in whole steps, and moves the nodes of dynamic bodies.
    /// They trail by up to one step, between two poses, so they move smoothly at any frame rate.
    pub fn advance(&mut self, scene: &mut Scene, dt: f32) {
        let dt = (Self::STEP * Self::MAX_STEPS as f32).min(dt.max(0.0));
        for place in (0..self.syncs.len()).rev() {
            let sync = &mut self.syncs[place];
            let Some(node) = scene.get(sync.node) else {
                self.remove(self.syncs[place].node);
                continue;
            };
            if sync.follow(node, &mut self.world, dt)
                && sync.rescale(node, &mut self.world, &mut self.events.inbox)
            {
                self.litter.extend(sync.outline.take());
            }
        }
        self.removals.carry_out(&mut self.world);
        self.events.end_forgotten();
        self.behind += dt;
        // The allowance keeps rounding from turning six steps into five.
        let steps = ((self.behind / Self::STEP + 1e-3) as u32).min(Self::MAX_STEPS);
        self.behind = (self.behind - steps as f32 * Self::STEP).max(0.0);
        // What the game did is spread over all the time that is owed, the part of a step too.
        let part = self.behind / Self::STEP;
        (1..=steps).rev().for_each(|left| self.step(1.0 / (left as f32 + part)));
        self.events.publish();

        let share = (self.behind / Self::STEP).min(1.0);
        for place in 0..self.syncs.len() {
            let lead = self.lead(&self.syncs[place], share);
            let sync = &mut self.syncs[place];
            sync.show(scene, &self.world.bodies[sync.handle], share, lead);
            if self.skins_are_shown {
                outline::show(sync, &self.world, scene);
            } else {
                self.litter.extend(sync.outline.take());
            }
        }
        self.litter.drain(..).for_each(|outline| scene.remove(outline));
    }

    fn step(&mut self, share: f32) {
        self.movers.clear();
        // Kinematic bodies first, since a tyre needs to know where its ground is going.
        for (place, sync) in self.syncs.iter_mut().enumerate() {
            if sync.role == Role::Kinematic {
                sync.begin_step(&mut self.world, share);
                if sync.before != sync.shown {
                    self.movers.push(place);
                }
            }
        }
        for sync in self.syncs.iter_mut().filter(|it| it.role == Role::Dynamic) {
            sync.begin_step(&mut self.world, share);
            sync.drive(&mut self.world);
            if ccd::flag_if_fast(sync, &mut self.world) {
                self.bullets.bodies.push(sync.handle);
            }
        }
        self.drive_motors();
        self.sweep_movers();
        self.bullets.flag_the_struck(&self.syncs, &mut self.world);
        self.hook_turning_skins();
        self.move_characters();
        self.world.step_with_events(&hooks::Hooks(&self.syncs), &self.events.inbox);
        self.bullets.keep_above_ground(&self.syncs, &mut self.world);
        self.bullets.stop_where_they_met(&self.syncs, &mut self.world);
        self.carry_characters();
        self.find_riders();
        self.events.sort_inbox(|handle| node_of(&self.syncs, &self.world, handle));
        self.steps += 1;
    }

    /// The seconds that have been simulated.
    pub fn time(&self) -> f64 {
        self.steps as f64 / 60.0
    }

    /// What happened in the last [`advance`](Self::advance), in order.
    pub fn events(&self) -> &[Event] {
        &self.events.published
    }

    /// Changes the layers that a node's body is on and the mask of those that it meets.
    pub fn set_layers(&mut self, node: NodeId, layers: Layers, mask: Layers) {
        if let Some(&place) = self.places.get(&node) {
            let sync = &mut self.syncs[place];
            (sync.body.layers, sync.body.mask) = (layers, mask);
            sync.apply_layers(&mut self.world);
        }
    }

    fn sync(&self, node: NodeId) -> Option<&BodySync> {
        self.places.get(&node).map(|&place| &self.syncs[place])
    }

    fn sync_mut(&mut self, node: NodeId) -> Option<&mut BodySync> {
        self.places.get(&node).map(|&place| &mut self.syncs[place])
    }

    fn body(&self, node: NodeId) -> Option<&RigidBody> {
        self.sync(node).map(|sync| &self.world.bodies[sync.handle])
    }

    /// The velocity of a node's body, if it has one.
    pub fn velocity(&self, node: NodeId) -> Option<Vec3> {
        // rapier applies its limits only when it next moves the body.
        self.body(node).map(|body| vec3(body.linvel()).clamp_length_max(Self::MAX_SPEED))
    }

    /// The spin of a node's body: the axis, times radians a second.
    pub fn spin(&self, node: NodeId) -> Option<Vec3> {
        let body = self.body(node)?;
        let is_limited = body.is_dynamic() && !body.is_fast_rotation_allowed();
        Some(vec3(body.angvel()).clamp_length_max(if is_limited {
            Self::MAX_SPIN
        } else {
            f32::MAX
        }))
    }

    /// A node's body, to push, if it has a dynamic one.
    pub fn body_mut(&mut self, node: NodeId) -> Option<BodyMut<'_>> {
        let sync = &mut self.syncs[*self.places.get(&node)?];
        let is_dynamic = sync.role == Role::Dynamic;
        is_dynamic.then(|| BodyMut {
            body: &mut self.world.bodies[sync.handle],
            forces: &mut sync.forces,
        })
    }

    /// Shows or hides the outlines of all skins, from the next `advance`. Fixed bodies are red,
    /// dynamic ones green, kinematic ones blue and triggers yellow. Each body's is a node and a draw.
    pub fn set_skins_visible(&mut self, visible: bool) {
        self.skins_are_shown = visible;
    }
}

fn sync_of<'a>(syncs: &'a [BodySync], body: &RigidBody) -> &'a BodySync {
    &syncs[body.user_data as usize]
}

fn node_of(syncs: &[BodySync], world: &PhysicsWorld, body: RigidBodyHandle) -> NodeId {
    sync_of(syncs, &world.bodies[body]).node
}

impl fmt::Debug for Physics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Physics");
        fields
            .field("bodies", &self.syncs.len())
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}

//! Asking what is where: ray casts, shape casts, overlaps and contacts.

use super::convert::{Pose, is_sound, vec3, vector};
use super::removal::is_removed;
use super::skin::Primitive;
use super::{Physics, Skin, events, node_of, sync_of};
use crate::{Error, Hit, Layers, NodeId, Ray, Result};
use glam::Vec3;
use rapier3d::parry::query::{ShapeCastOptions, intersection_test};
use rapier3d::parry::shape::{Shape, SharedShape};
use rapier3d::prelude::{self as rapier, Collider, PhysicsWorld, RigidBodyHandle};

/// Which bodies a query can find. A node, or `None`, converts to the filter that leaves it out.
///
/// ```
/// # use palmlight::{physics::*, *};
/// # let (physics, hero) = (Physics::new(), Scene::new().add_node().id());
/// const ENEMIES: Layers = Layers::one(1);
/// let filter = QueryFilter::new().with_mask(ENEMIES).with_triggers().without(hero);
/// let hit = physics.cast(Ray::new(Vec3::Y, Vec3::NEG_Z), 100.0, filter);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryFilter {
    mask: Layers,
    has_triggers: bool,
    except: Option<NodeId>,
}

impl Default for QueryFilter {
    fn default() -> Self {
        Self::new()
    }
}

impl From<NodeId> for QueryFilter {
    fn from(except: NodeId) -> Self {
        Some(except).into()
    }
}

impl From<Option<NodeId>> for QueryFilter {
    fn from(except: Option<NodeId>) -> Self {
        Self { except, ..Self::new() }
    }
}

impl QueryFilter {
    /// Finds solid bodies on any layer.
    pub fn new() -> Self {
        Self { mask: Layers::ALL, has_triggers: false, except: None }
    }

    /// Finds only bodies that are on one of these layers.
    #[must_use]
    pub fn with_mask(self, mask: Layers) -> Self {
        Self { mask, ..self }
    }

    /// Finds triggers too.
    #[must_use]
    pub fn with_triggers(self) -> Self {
        Self { has_triggers: true, ..self }
    }

    /// Leaves out one node's body, which is usually the one that is asking.
    #[must_use]
    pub fn without(self, node: NodeId) -> Self {
        Self { except: Some(node), ..self }
    }
}

/// Where a body touches another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub(super) node: NodeId,
    pub(super) point: Vec3,
    pub(super) normal: Vec3,
}

impl Contact {
    /// The other body's node.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// The point, in the world.
    pub fn point(&self) -> Vec3 {
        self.point
    }

    /// The other body's unit normal, which points out of it.
    pub fn normal(&self) -> Vec3 {
        self.normal
    }
}

/// A skin's shape, for one query.
enum Probe {
    Primitive(Primitive),
    Hull(SharedShape),
}

impl Probe {
    fn new(skin: &Skin, position: Vec3) -> Result<(Self, Pose)> {
        if !skin.has_volume() {
            let cause = "a query cannot have a mesh or a terrain for its shape";
            return Err(Error::argument(cause, "use a sphere, capsule, cuboid, cylinder or hull"));
        }
        // GJK gives any normal for shapes that just touch, as one does that stands on a floor.
        let scale = Vec3::splat(0.999);
        let (probe, pose) = match skin.primitive(scale)? {
            Some((primitive, pose)) => (Self::Primitive(primitive), pose),
            None => (Self::Hull(skin.build(scale)?.remove(0).0), Pose::default()),
        };
        Ok((probe, Pose { position: pose.position + position, ..pose }))
    }

    fn shape(&self) -> &dyn Shape {
        match self {
            Self::Primitive(primitive) => primitive.shape(),
            Self::Hull(hull) => &**hull,
        }
    }
}

impl Physics {
    fn admits(&self, filter: QueryFilter, skin: &Collider) -> bool {
        (filter.has_triggers || !skin.is_sensor())
            && filter.mask.intersects(Layers(skin.collision_groups().memberships.bits()))
            && skin.parent().map(|body| node_of(&self.syncs, &self.world, body)) != filter.except
    }

    /// The first body along a ray, within `reach` metres. `filter` is a [`QueryFilter`], or the node
    /// that is looking, or `None`. A ray that starts inside a body hits it at once.
    pub fn cast(&self, ray: Ray, reach: f32, filter: impl Into<QueryFilter>) -> Option<Hit> {
        let filter = filter.into();
        let admits = |_, skin: &Collider| self.admits(filter, skin);
        let found = cast(&self.world, ray, reach, rapier::QueryFilter::new().predicate(&admits))?;
        Some(Hit::new(
            node_of(&self.syncs, &self.world, found.body),
            ray,
            found.distance,
            found.normal,
        ))
    }

    /// The first body that a shape meets as it moves along a ray. The hit's distance is how far the
    /// shape has moved, and its point is where the two touch. A body that the shape starts in counts
    /// only if it moves further in. A mesh, a terrain or an impossible size is an error.
    pub fn cast_shape(
        &self,
        shape: &Skin,
        ray: Ray,
        reach: f32,
        filter: impl Into<QueryFilter>,
    ) -> Result<Option<Hit>> {
        let filter = filter.into();
        self.cast_shape_among(shape, ray, reach, |skin| self.admits(filter, skin))
    }

    /// As far as a ball gets along a ray before scenery stops it. Characters and props are not scenery.
    pub(crate) fn clearance(&self, radius: f32, ray: Ray, reach: f32, filter: QueryFilter) -> f32 {
        /// In metres from its origin.
        const LARGEST_PROP: f32 = 1.0;
        let is_scenery = |skin: &Collider| {
            let Some(body) = skin.parent().map(|body| &self.world.bodies[body]) else {
                return false;
            };
            let sync = sync_of(&self.syncs, body);
            let is_prop = body.is_dynamic() && sync.reach() < LARGEST_PROP || sync.gait().is_some();
            !is_prop && self.admits(filter, skin)
        };
        let hit = self.cast_shape_among(&Skin::sphere(radius), ray, reach, is_scenery);
        hit.ok().flatten().map_or(reach, |hit| hit.distance())
    }

    /// The middle of a node's body, in the node's axes, and its least width.
    pub(crate) fn core(&self, node: NodeId) -> Option<(Vec3, f32)> {
        self.sync(node).map(|sync| (sync.bounds.center(), sync.bounds.size().min_element()))
    }

    fn cast_shape_among(
        &self,
        shape: &Skin,
        ray: Ray,
        reach: f32,
        admits: impl Fn(&Collider) -> bool,
    ) -> Result<Option<Hit>> {
        let (probe, pose) = Probe::new(shape, ray.origin())?;
        if !is_castable(ray, reach) {
            return Ok(None);
        }
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(reach.min(1e8))
        };
        let admits = |_, skin: &Collider| admits(skin);
        let filter = rapier::QueryFilter::new().predicate(&admits);
        let direction = vector(ray.direction());
        let hit = self.world.cast_shape(&pose.into(), direction, probe.shape(), options, filter);
        Ok(hit.and_then(|(skin, hit)| {
            let node = node_of(&self.syncs, &self.world, self.world.colliders[skin].parent()?);
            Some(
                Hit::new(node, ray, hit.time_of_impact, vec3(hit.normal1))
                    .with_point(vec3(hit.witness1)),
            )
        }))
    }

    /// The nodes whose bodies a shape overlaps at a position, each once. A mesh or a terrain counts
    /// only where its surface is crossed. Errors are as for [`cast_shape`](Self::cast_shape).
    pub fn overlaps<F: Into<QueryFilter>>(
        &self,
        shape: &Skin,
        position: Vec3,
        filter: F,
    ) -> Result<impl Iterator<Item = NodeId> + use<'_, F>> {
        let ((probe, pose), filter) = (Probe::new(shape, position)?, filter.into());
        let (is_sound, pose) = (pose.is_sound(), pose.into());
        let near = self
            .world
            .intersect_aabb_conservative(probe.shape().compute_aabb(&pose), Default::default());
        let overlaps = move |skin: &Collider| {
            let test = intersection_test(&pose, probe.shape(), skin.position(), skin.shape());
            test.is_ok_and(|test| test.intersecting)
        };
        Ok(near.filter(move |near| is_sound && self.admits(filter, near.1)).filter_map(
            move |(handle, skin)| {
                let body = &self.world.bodies[skin.parent().filter(|_| overlaps(skin))?];
                let mut earlier = body.colliders().iter().take_while(|&&other| other != handle);
                let is_first = !earlier.any(|&other| overlaps(&self.world.colliders[other]));
                is_first.then(|| sync_of(&self.syncs, body).node)
            },
        ))
    }

    /// What a node's body touches, as of the last step. One that it touches in several places, such as
    /// a level's floor and wall, may come more than once.
    pub fn contacts(&self, node: NodeId) -> impl Iterator<Item = Contact> {
        let skins = self.body(node).into_iter().flat_map(|body| body.colliders());
        let solved = skins.flat_map(move |&own| {
            let pairs = self.world.contact_pairs_with(own).filter(|it| it.has_any_active_contact());
            pairs.filter_map(move |pair| {
                let (point, normal) = events::deepest(pair, &self.world.colliders)?;
                let is_first = pair.collider1 == own;
                let (other, normal) =
                    if is_first { (pair.collider2, -normal) } else { (pair.collider1, normal) };
                let other = self
                    .world
                    .colliders
                    .get(other)?
                    .parent()
                    .filter(|&it| !is_removed(&self.world, it))?;
                Some(Contact { node: node_of(&self.syncs, &self.world, other), point, normal })
            })
        });
        let swept = self.gait(node).into_iter().flat_map(|gait| gait.contacts());
        let by_characters = self.characters.nodes.iter().flat_map(move |&character| {
            let theirs = self.gait(character).into_iter().flat_map(|gait| gait.contacts());
            let with_this = theirs.filter(move |contact| contact.node == node);
            with_this.map(move |it| Contact { node: character, normal: -it.normal, ..it })
        });
        swept.filter(|contact| self.sync(contact.node).is_some()).chain(by_characters).chain(solved)
    }
}

/// The solid skins, other than its own, that a body's layers and mask let it meet.
pub(super) fn solids_met_by(
    world: &PhysicsWorld,
    body: RigidBodyHandle,
) -> rapier::QueryFilter<'static> {
    let groups = world.colliders[world.bodies[body].colliders()[0]].collision_groups();
    rapier::QueryFilter::new().exclude_rigid_body(body).exclude_sensors().groups(groups)
}

/// The bodies that press on one.
pub(super) fn touching(
    world: &PhysicsWorld,
    body: RigidBodyHandle,
) -> impl Iterator<Item = RigidBodyHandle> {
    let pairs =
        world.bodies[body].colliders().iter().flat_map(|&skin| world.contact_pairs_with(skin));
    let skins =
        pairs.filter(|it| it.has_any_active_contact()).flat_map(|it| [it.collider1, it.collider2]);
    skins.filter_map(|skin| world.colliders.get(skin)?.parent()).filter(move |&other| other != body)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub body: RigidBodyHandle,
    pub distance: f32,
    pub normal: Vec3,
}

fn is_castable(ray: Ray, reach: f32) -> bool {
    is_sound(ray.origin()) && ray.direction().is_normalized() && reach >= 0.0
}

pub(super) fn cast(
    world: &PhysicsWorld,
    ray: Ray,
    reach: f32,
    filter: rapier::QueryFilter,
) -> Option<Found> {
    if !is_castable(ray, reach) {
        return None;
    }
    let theirs = rapier::Ray::new(vector(ray.origin()), vector(ray.direction()));
    let (skin, hit) = world.cast_ray_and_get_normal(&theirs, reach.min(1e8), true, filter)?;
    let normal = ray.facing(vec3(hit.normal));
    Some(Found { body: world.colliders[skin].parent()?, distance: hit.time_of_impact, normal })
}

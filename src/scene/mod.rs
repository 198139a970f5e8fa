//! The scene: a tree of nodes that carry meshes, lights and cameras.

mod animation;
mod appearance;
mod attached;
mod baked;
mod camera;
mod component;
mod compose;
mod decal;
#[cfg(feature = "audio")]
mod departed;
mod digest;
mod graph;
mod inherited;
mod layers;
mod meshes;
mod node;
mod node_mut;
mod picking;
mod projector;
mod range;
mod renderable;
mod slot_set;
mod stacks;
#[cfg(test)]
mod tests;
mod transform;
mod wind;
mod work;

use crate::graphics::{Identity, LightProbes};
use crate::{Color, Extras, Fog, Light, Material, Mesh, Shadows, Skybox};
pub use animation::{Animation, Animator, Repeat};
use animation::{AnimationPlayer, Deformer};
pub(crate) use animation::{Channel, Influence, Interpolation, Offset, Track};
pub(crate) use animation::{Deformation, Property, Repertoire, SkinJoint};
use appearance::Appearances;
pub(crate) use attached::Attached;
pub use camera::{Camera, Target};
pub(crate) use component::{
    Component, Environment, EnvironmentSource, Pickable, Simulated, TimeStep,
};
pub(crate) use digest::Digest;
use glam::Vec3;
pub use graph::NodeId;
pub(crate) use graph::{Graph, Slot};
use inherited::Inherited;
pub use layers::Layers;
use meshes::Meshes;
pub(crate) use meshes::{Changes, MeshInstance};
pub use node::Node;
pub use node_mut::{Aim, Keep, NodeMut, Space};
pub use picking::Hit;
pub use projector::Projector;
use range::VisibilityRange;
pub(crate) use renderable::{DrawCache, DrawItem, ItemKind, Optics, Renderable, Viewer};
use slot_set::SlotSet;
pub use stacks::{MatrixStack, MatrixStacks};
use std::sync::Arc;
pub(crate) use transform::{Transform, inverse};
#[cfg(feature = "physics")]
pub(crate) use transform::{mirrored, unit};
pub use wind::Wind;
pub(crate) use work::{Need, Urgency, WorkBudget, Workshop};

/// A world to draw: a tree of nodes, with a background, ambient light and fog.
///
/// ```
/// use palmlight::{Color, Keep, Material, Mesh, Scene, Space, Vec3};
///
/// let mut scene = Scene::new();
/// let sun = scene.add_node().id();
/// let earth = scene.add_mesh(&Mesh::sphere(0.5, 16), &Material::lit(Color::BLUE)).id();
/// scene.node_mut(earth).set_parent(sun, Keep::Local)?.set_position(Vec3::X * 4.0);
/// scene.node_mut(sun).yaw(90f32.to_radians(), Space::Local);
/// assert!(scene.node(earth).world_position().distance(Vec3::Z * -4.0) < 1e-5);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    /// A clone has another, so what is kept for one scene is never used for the other.
    identity: Identity,
    graph: Graph,
    names: Attached<Box<str>>,
    extras: Attached<Extras>,
    meshes: Meshes,
    layers: Inherited<Layers>,
    ranges: Inherited<VisibilityRange>,
    appearances: Appearances,
    lights: Attached<Light>,
    light_probes: Attached<Arc<LightProbes>>,
    cameras: Attached<Camera>,
    /// On the root of a model: the node that carries each of the file's cameras.
    model_cameras: Attached<Box<[Option<NodeId>]>>,
    players: Attached<AnimationPlayer>,
    deformers: Attached<Deformer>,
    morph_weights: Attached<Box<[f32]>>,
    /// The revision of the graph that the deformed meshes show, unless more than nodes has changed.
    deformed_at: Option<u64>,
    components: Attached<Box<dyn Component>>,
    #[cfg(feature = "audio")]
    departed: departed::Departed,
    wind: Wind,
    /// Seconds that `animate` has been given.
    time: f64,

    background: Color,
    ambient: Color,
    fog: Option<Fog>,
    /// A visible sky's, which stands in for those three.
    environment: Option<Environment>,
    skybox: Option<Skybox>,
    shadows: Option<Shadows>,
    /// The renderer's setting, which is only kept here.
    pub(crate) batch_budget: Option<usize>,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    pub(crate) const DEFAULT_BACKGROUND: Color = Color::hex(0x20242c);
    pub(crate) const DEFAULT_AMBIENT: Color = Color::gray(0.25);

    /// An empty scene, with a dark background and a little ambient light.
    pub fn new() -> Self {
        Self {
            identity: Identity::default(),
            graph: Graph::new(),
            names: Attached::default(),
            extras: Attached::default(),
            meshes: Meshes::default(),
            layers: Inherited::default(),
            ranges: Inherited::default(),
            appearances: Appearances::default(),
            lights: Attached::default(),
            light_probes: Attached::default(),
            cameras: Attached::default(),
            model_cameras: Attached::default(),
            players: Attached::default(),
            deformers: Attached::default(),
            morph_weights: Attached::default(),
            deformed_at: None,
            components: Attached::default(),
            #[cfg(feature = "audio")]
            departed: Default::default(),
            wind: Wind::default(),
            time: 0.0,

            background: Self::DEFAULT_BACKGROUND,
            ambient: Self::DEFAULT_AMBIENT,
            fog: None,
            environment: None,
            skybox: None,
            shadows: Some(Shadows::new()),
            batch_budget: None,
        }
    }

    /// Adds an empty node at the origin, to group or to place others.
    pub fn add_node(&mut self) -> NodeMut<'_> {
        let slot = self.graph.insert();
        NodeMut::new(self, slot)
    }

    /// Adds a node that draws a mesh.
    pub fn add_mesh(&mut self, mesh: &Mesh, material: &Material) -> NodeMut<'_> {
        let mut node = self.add_node();
        node.set_mesh(mesh, material);
        node
    }

    /// Adds a node that gives light. There can be any number of lamps, and eight suns.
    pub fn add_light(&mut self, light: Light) -> NodeMut<'_> {
        let mut node = self.add_node();
        node.set_light(light);
        node
    }

    /// Adds a key, a fill and a back light that show any shape well from +Z.
    /// The node that is returned turns, hides and removes all three.
    pub fn add_default_lights(&mut self) -> NodeMut<'_> {
        let rig = self.graph.insert();
        for light in Light::default_rig() {
            let slot = self.graph.insert();
            self.graph.reparent(slot, rig);
            self.lights.insert(slot, light);
        }
        NodeMut::new(self, rig)
    }

    /// Adds a node to draw the scene from. It looks along its own -Z.
    pub fn add_camera(&mut self, camera: Camera) -> NodeMut<'_> {
        let mut node = self.add_node();
        node.set_camera(camera);
        node
    }

    /// Removes a node and all beneath it. A node that is gone already is left at that.
    pub fn remove(&mut self, id: NodeId) {
        let Some(top) = self.graph.slot(id) else { return };
        #[cfg(feature = "audio")]
        self.departed.note(&mut self.graph, top);
        self.graph.remove(top, |slot| {
            self.names.remove(slot);
            self.extras.remove(slot);
            self.meshes.remove(slot);
            self.layers.remove(slot);
            self.ranges.remove(slot);
            self.appearances.remove(slot);
            self.lights.remove(slot);
            self.light_probes.remove(slot);
            self.cameras.remove(slot);
            self.model_cameras.remove(slot);
            self.players.remove(slot);
            self.components.remove(slot);
            self.deformers.remove(slot);
            self.morph_weights.remove(slot);
        });
    }

    /// A node, to read.
    ///
    /// # Panics
    /// If the node was removed. [`Scene::get`] is for an id that may be stale.
    #[track_caller]
    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        self.get(id).expect(REMOVED)
    }

    /// A node, to change.
    ///
    /// # Panics
    /// If the node was removed. [`Scene::get_mut`] is for an id that may be stale.
    #[track_caller]
    #[inline]
    pub fn node_mut(&mut self, id: NodeId) -> NodeMut<'_> {
        self.get_mut(id).expect(REMOVED)
    }

    /// A node to read, unless it was removed.
    #[inline]
    pub fn get(&self, id: NodeId) -> Option<Node<'_>> {
        self.graph.slot(id).map(|slot| Node::new(self, slot))
    }

    /// A node to change, unless it was removed.
    #[inline]
    pub fn get_mut(&mut self, id: NodeId) -> Option<NodeMut<'_>> {
        self.graph.slot(id).map(|slot| NodeMut::new(self, slot))
    }

    /// Every node, parents before their children.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        Node::new(self, Slot::ROOT).descendants()
    }

    /// The first node with this name. [`Node::find`] searches one subtree.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes().find(|node| node.name() == Some(name)).map(|node| node.id())
    }

    /// How many nodes there are.
    pub fn node_count(&self) -> usize {
        self.graph.len()
    }

    /// Recomputes the world transforms that changed, and takes the pose of skinned and morphed
    /// meshes. Drawing does this. Reading a transform is right without it, but a deformed mesh, its
    /// bounds and [`Scene::pick`] are as of the last update.
    pub fn update_transforms(&mut self) {
        self.graph.update();
        self.pose_meshes();
        self.update_environment();
    }

    /// The colour where nothing is drawn. Like the ambient light and the fog, it is a sky's while
    /// one is visible.
    pub fn background(&self) -> Color {
        self.environment.as_ref().map_or(self.background, |environment| environment.background)
    }

    /// Sets the colour where nothing is drawn.
    pub fn set_background(&mut self, color: Color) {
        self.background = color;
    }

    /// The light that comes from everywhere.
    pub fn ambient(&self) -> Color {
        self.environment.as_ref().map_or(self.ambient, |environment| environment.ambient)
    }

    /// Sets the light that comes from everywhere.
    pub fn set_ambient(&mut self, color: Color) {
        self.ambient = color;
    }

    /// The fog, if there is any.
    pub fn fog(&self) -> Option<Fog> {
        self.environment.as_ref().map_or(self.fog, |environment| environment.fog)
    }

    /// Sets the fog, or lifts it with `None`. It looks best with a background of its colour.
    pub fn set_fog(&mut self, fog: impl Into<Option<Fog>>) {
        self.fog = fog.into();
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.identity
    }

    #[inline]
    pub(crate) fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The seconds that it has been animated for.
    pub(crate) fn time(&self) -> f64 {
        self.time
    }

    pub(crate) fn light_count(&self) -> usize {
        self.lights.all().len()
    }

    pub(crate) fn all_lights(&self) -> impl Iterator<Item = Light> {
        self.lights.all().iter().map(|(_, light)| *light)
    }

    /// The lights that are on, as of the last update, in world space.
    pub(crate) fn shown_lights(&self) -> impl Iterator<Item = (Light, Vec3)> {
        self.lights.all().iter().filter_map(|(slot, light)| {
            let world = self.graph.shown_world(*slot)?;
            Some((light.turned(world), world.translation))
        })
    }
}

const REMOVED: &str =
    "this node was removed, or is another scene's; use `Scene::get` or `get_mut` for such an id";

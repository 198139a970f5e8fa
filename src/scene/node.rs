//! Reading a node.

use super::{Camera, Layers, NodeId, Scene, Slot, transform};
use crate::{Bounds, Extras, Light, Material, Mesh};
use glam::{Affine3, Mat4, Quat, Vec3};
use std::fmt;

/// A node of a [`Scene`], to read. What it says of the world is never out of date.
///
/// ```
/// # use palmlight::*;
/// # let mut scene = Scene::new();
/// let id = scene.add_node().set_name("hero").set_position(Vec3::X).id();
/// let hero = scene.node(id);
/// assert_eq!((hero.name(), hero.world_position()), (Some("hero"), Vec3::X));
/// ```
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) scene: &'a Scene,
    pub(super) slot: Slot,
}

impl<'a> Node<'a> {
    pub(super) fn new(scene: &'a Scene, slot: Slot) -> Self {
        Self { scene, slot }
    }

    /// The id to keep.
    pub fn id(self) -> NodeId {
        self.scene.graph.id(self.slot)
    }

    /// The name, if it was given one.
    pub fn name(self) -> Option<&'a str> {
        self.scene.names.get(self.slot).map(AsRef::as_ref)
    }

    /// What its model's file says of it. The node from [`Scene::add_model`] has the scene's.
    pub fn extras(self) -> &'a Extras {
        self.scene.extras.get(self.slot).unwrap_or(Extras::NONE)
    }

    /// The parent, unless the node is at the top.
    pub fn parent(self) -> Option<Self> {
        self.scene.graph.lineage(self.slot).nth(1).map(|slot| Self { slot, ..self })
    }

    /// The children, in the order in which they were attached.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.scene.graph.children(self.slot).map(move |slot| Self { slot, ..self })
    }

    /// All the nodes beneath this one, parents before their children.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.subtree().skip(1)
    }

    fn subtree(self) -> impl Iterator<Item = Self> {
        self.scene.graph.subtree(self.slot).map(move |slot| Self { slot, ..self })
    }

    /// The first node with this name, among this one and those beneath it.
    pub fn find(self, name: &str) -> Option<NodeId> {
        self.subtree().find(|node| node.name() == Some(name)).map(Self::id)
    }

    /// The node's own setting. A hidden ancestor hides it all the same.
    pub fn is_visible(self) -> bool {
        !self.scene.graph.is_hidden(self.slot)
    }

    /// Whether the node and all its ancestors are visible.
    pub fn is_visible_in_tree(self) -> bool {
        !self.scene.graph.lineage(self.slot).any(|slot| self.scene.graph.is_hidden(slot))
    }

    /// The layers that it is drawn on: its own, or else its nearest ancestor's.
    pub fn layers(self) -> Layers {
        self.scene.layers_at(self.slot)
    }

    /// The mesh that it draws.
    pub fn mesh(self) -> Option<&'a Mesh> {
        self.scene.posed_mesh(self.slot)
    }

    /// The material of its mesh.
    pub fn material(self) -> Option<&'a Material> {
        self.scene.mesh_at(self.slot).map(|instance| &instance.material)
    }

    /// The weights of its morph targets. It is empty if the node has none.
    pub fn morph_weights(self) -> &'a [f32] {
        self.scene.morph_weights.get(self.slot).map_or(&[], |weights| weights)
    }

    /// The light that it gives.
    pub fn light(self) -> Option<Light> {
        self.scene.lights.get(self.slot).copied()
    }

    /// Its camera.
    pub fn camera(self) -> Option<Camera> {
        self.scene.cameras.get(self.slot).copied()
    }

    /// On a node from [`Scene::add_model`]: the node that carries the file's camera `number`,
    /// counted from 0. `None` if the model shows no such camera, or its node was removed.
    pub fn model_camera(self, number: usize) -> Option<NodeId> {
        let camera = *self.scene.model_cameras.get(self.slot)?.get(number)?;
        camera.filter(|&id| self.scene.get(id).is_some())
    }

    /// The position within the parent.
    pub fn position(self) -> Vec3 {
        self.scene.graph.local(self.slot).position
    }

    /// The rotation within the parent.
    pub fn rotation(self) -> Quat {
        self.scene.graph.local(self.slot).rotation
    }

    /// The scale along its own axes.
    pub fn scale(self) -> Vec3 {
        self.scene.graph.local(self.slot).scale
    }

    /// The matrix from its own space to the parent's.
    pub fn matrix(self) -> Mat4 {
        self.scene.graph.local(self.slot).matrix().into()
    }

    pub(super) fn world(self) -> Affine3 {
        self.scene.graph.world(self.slot)
    }

    /// The matrix from its own space to the world's: the product of its ancestors' and its own.
    pub fn world_matrix(self) -> Mat4 {
        self.world().into()
    }

    /// The position in the world.
    pub fn world_position(self) -> Vec3 {
        self.world().translation
    }

    /// The rotation in the world. It leaves out the shear that an unevenly scaled ancestor adds.
    pub fn world_rotation(self) -> Quat {
        self.scene.graph.world_rotation_and_scale(self.slot).0
    }

    /// The product of its scale and its ancestors'. It leaves out shear.
    pub fn world_scale(self) -> Vec3 {
        self.scene.graph.world_rotation_and_scale(self.slot).1
    }

    /// Its -Z axis in the world, as a unit vector.
    pub fn forward(self) -> Vec3 {
        -self.world().matrix3.z_axis.normalize_or(Vec3::Z)
    }

    /// Its +X axis in the world, as a unit vector.
    pub fn right(self) -> Vec3 {
        self.world().matrix3.x_axis.normalize_or(Vec3::X)
    }

    /// Its +Y axis in the world, as a unit vector.
    pub fn up(self) -> Vec3 {
        self.world().matrix3.y_axis.normalize_or(Vec3::Y)
    }

    /// Where a point of its own space is in the world.
    pub fn local_to_world(self, point: Vec3) -> Vec3 {
        self.world().transform_point3(point)
    }

    /// Where a point of the world is in its own space, unless a scale of zero has flattened that.
    pub fn world_to_local(self, point: Vec3) -> Option<Vec3> {
        transform::inverse(&self.world()).map(|inverse| inverse.transform_point3(point))
    }

    /// A box in the world around its mesh or terrain and those beneath it, hidden or not.
    pub fn world_bounds(self) -> Option<Bounds> {
        let around = |(slot, world)| {
            let of_mesh = Self { slot, ..self }.mesh().and_then(Mesh::bounds);
            let of_component = || Some(self.scene.component_at(slot)?.as_pickable()?.bounds());
            Some(of_mesh.or_else(of_component)?.transformed(&world))
        };
        let nodes = self.scene.graph.subtree_worlds(self.slot, |_| true);
        nodes.filter_map(around).reduce(Bounds::union)
    }

    /// It and the nodes beneath it, each with the matrix to this one's own space.
    pub(crate) fn tree(self) -> impl Iterator<Item = (Self, Mat4)> {
        let mut waiting = vec![(self, Mat4::IDENTITY)];
        std::iter::from_fn(move || {
            let (node, matrix) = waiting.pop()?;
            waiting.extend(node.children().map(|child| (child, matrix * child.matrix())));
            Some((node, matrix))
        })
    }

    /// The triangles of its mesh and of those beneath it, in its own space.
    pub(crate) fn triangles_in_tree(self) -> impl Iterator<Item = [Vec3; 3]> {
        self.tree().flat_map(|(node, matrix)| {
            let triangles = node.mesh().into_iter().flat_map(|mesh| mesh.geometry().triangles());
            triangles.map(move |corners| corners.map(|corner| matrix.transform_point3(corner)))
        })
    }

    #[cfg(feature = "physics")]
    pub(crate) fn scene(self) -> &'a Scene {
        self.scene
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node").field("id", &self.id()).field("name", &self.name()).finish()
    }
}

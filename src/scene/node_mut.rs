//! Changing a node.

use super::transform::{self, Transform, unit};
use super::{Camera, Layers, Node, NodeId, Scene, Slot};
use crate::{Error, Extras, Light, Material, Mesh, Result, math};
use glam::{Affine3, Mat4, Quat, Vec3};
use std::fmt;

/// Whose axes a vector, a point or a rotation is given in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Space {
    /// The node's own.
    Local,
    /// Its parent's.
    Parent,
    /// The world's.
    World,
}

/// What stays the same when a node changes parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Keep {
    /// Its transform within the parent, so it jumps.
    Local,
    /// Its pose in the world, so it stays where it is.
    World,
    /// Its size in the world. It jumps as with `Local`, but its position and scale are no longer
    /// shrunk or stretched by the parent's. This is for a prop on a bone, whose rig may be in any unit.
    Size,
}

/// How a node rolls when it turns to face a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Aim {
    /// It turns as little as it can.
    ShortestArc,
    /// Its top stays towards this direction.
    Up(Vec3, Space),
}

/// A node of a [`Scene`], to change. The calls chain.
///
/// Under an ancestor with a scale of zero there is no way back from world space, so a change of
/// place that is given in it does nothing.
///
/// ```
/// # use palmlight::*;
/// # let mut scene = Scene::new();
/// # let id = scene.add_node().id();
/// scene.node_mut(id).yaw(0.5, Space::Local).translate(Vec3::NEG_Z, Space::Local);
/// ```
pub struct NodeMut<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) slot: Slot,
}

impl<'a> NodeMut<'a> {
    #[inline]
    pub(super) fn new(scene: &'a mut Scene, slot: Slot) -> Self {
        Self { scene, slot }
    }

    /// The id to keep.
    pub fn id(&self) -> NodeId {
        self.as_node().id()
    }

    /// The node, to read.
    pub fn as_node(&self) -> Node<'_> {
        Node::new(self.scene, self.slot)
    }

    /// Names the node, for [`Scene::find`].
    pub fn set_name(&mut self, name: &str) -> &mut Self {
        self.scene.names.insert(self.slot, name.into());
        self
    }

    /// Shows or hides the node and all beneath it. A hidden light is off.
    pub fn set_visible(&mut self, visible: bool) -> &mut Self {
        self.scene.graph.set_hidden(self.slot, !visible);
        self
    }

    /// Puts the node on some layers, with all beneath it that have none of their own. A camera draws
    /// the layers of its [mask](Camera::with_mask). With `None`, the node follows its parent again.
    pub fn set_layers(&mut self, layers: impl Into<Option<Layers>>) -> &mut Self {
        let Scene { graph, meshes, layers: all, .. } = &mut *self.scene;
        all.set(graph, self.slot, layers.into(), |slot| _ = meshes.touch(slot));
        self
    }

    /// Makes the node draw a mesh, in place of any that it had.
    pub fn set_mesh(&mut self, mesh: &Mesh, material: &Material) -> &mut Self {
        self.scene.meshes.set(self.slot, mesh.clone(), material.clone());
        self.scene.graph.watch(self.slot);
        self.scene.deformers.remove(self.slot);
        self
    }

    /// Its mesh, to edit or replace for this node alone. A skinned or morphed mesh stays so,
    /// unless its positions or normals are changed.
    pub fn mesh_mut(&mut self) -> Option<&mut Mesh> {
        self.scene.lend_deformed_mesh(self.slot);
        self.scene.meshes.mesh_mut(self.slot)
    }

    /// Its material, to change or replace for this node alone.
    pub fn material_mut(&mut self) -> Option<&mut Material> {
        self.scene.meshes.material_mut(self.slot)
    }

    /// Makes the node give a light, in place of any that it gave.
    pub fn set_light(&mut self, light: Light) -> &mut Self {
        self.scene.lights.insert(self.slot, light);
        self
    }

    /// Makes the node a camera, in place of any that it was.
    pub fn set_camera(&mut self, camera: Camera) -> &mut Self {
        self.scene.cameras.insert(self.slot, camera);
        self
    }

    /// The weights of its morph targets, to change. It is empty if the node has none.
    pub fn morph_weights_mut(&mut self) -> &mut [f32] {
        self.scene.deformed_at = None;
        self.scene.morph_weights.get_mut(self.slot).map_or(&mut [], |weights| weights)
    }

    pub(crate) fn give_morph_weights(&mut self, weights: &[f32]) {
        self.scene.morph_weights.insert(self.slot, weights.into());
    }

    /// Replaces its [extras](crate::Node::extras).
    pub fn set_extras(&mut self, extras: &Extras) -> &mut Self {
        match extras.is_empty() {
            true => self.scene.extras.remove(self.slot),
            false => self.scene.extras.insert(self.slot, extras.clone()),
        }
        self
    }

    pub(crate) fn set_model_cameras(&mut self, cameras: Box<[Option<NodeId>]>) {
        self.scene.model_cameras.insert(self.slot, cameras);
    }

    /// Moves the node under another, or to the top with `None`.
    ///
    /// Fails, and changes nothing, if the parent was removed or lies beneath the node, or if it is
    /// scaled to zero and the world pose or the size is to be kept.
    pub fn set_parent(
        &mut self,
        parent: impl Into<Option<NodeId>>,
        keep: Keep,
    ) -> Result<&mut Self> {
        let graph = &mut self.scene.graph;
        let parent =
            parent.into().map_or(Some(Slot::ROOT), |id| graph.slot(id)).ok_or_else(|| {
                Error::argument("the new parent was removed", "choose a node that is in the scene")
            })?;
        if graph.is_within(parent, self.slot) {
            let cause = "the new parent is the node itself or lies beneath it, which makes a cycle";
            return Err(Error::argument(cause, "move that node out of the subtree first"));
        }
        if keep == Keep::World {
            let to_parent = transform::inverse(&graph.settled_world(parent)).ok_or_else(|| {
                let cause = "the new parent is scaled to zero, so no node under it keeps its pose";
                Error::argument(cause, "give it a scale, or use `Keep::Local`")
            })?;
            let local = to_parent * graph.settled_world(self.slot);
            let signs = |slot| graph.world_rotation_and_scale(slot).1.signum();
            let local = Transform::from_matrix(&local, signs(self.slot) * signs(parent));
            *graph.local_mut(self.slot) = local;
        }
        if keep == Keep::Size {
            let size = |slot| graph.world_rotation_and_scale(slot).1.abs();
            let ratio = size(graph.parent(self.slot)) / size(parent);
            if !ratio.is_finite() {
                let cause = "the new parent is scaled to zero, so no node under it keeps its size";
                return Err(Error::argument(cause, "give it a scale, or use `Keep::Local`"));
            }
            let local = graph.local_mut(self.slot);
            (local.position, local.scale) = (local.position * ratio, local.scale * ratio);
        }
        graph.reparent(self.slot, parent);
        self.scene.layers.follow_parent(graph, self.slot, |slot| _ = self.scene.meshes.touch(slot));
        self.scene.ranges.follow_parent(graph, self.slot, |slot| _ = self.scene.meshes.touch(slot));
        self.scene.inherit_appearance(self.slot);
        Ok(self)
    }

    #[inline]
    fn local(&mut self) -> &mut Transform {
        self.scene.graph.local_mut(self.slot)
    }

    fn world_to_parent(&mut self) -> Option<Affine3> {
        let parent = self.scene.graph.parent(self.slot);
        transform::inverse(&self.scene.graph.settled_world(parent))
    }

    /// Places the node within its parent.
    #[inline]
    pub fn set_position(&mut self, position: Vec3) -> &mut Self {
        self.local().position = position;
        self
    }

    /// Sets the rotation within the parent.
    #[inline]
    pub fn set_rotation(&mut self, rotation: Quat) -> &mut Self {
        self.local().rotation = unit(rotation);
        self
    }

    /// Sets the scale along its own axes; a negative one mirrors. It ends any shear of its own.
    pub fn set_scale(&mut self, scale: Vec3) -> &mut Self {
        let local = self.local();
        (local.scale, local.shear) = (scale, Vec3::ZERO);
        self
    }

    /// Sets the whole transform within the parent, shear included. The bottom row is not read.
    pub fn set_matrix(&mut self, matrix: Mat4) -> &mut Self {
        let local = self.local();
        *local = Transform::from_matrix(&Affine3::from_mat4(matrix), local.scale);
        self
    }

    /// Places the node in the world.
    pub fn set_world_position(&mut self, position: Vec3) -> &mut Self {
        match self.world_to_parent() {
            Some(to_parent) => self.set_position(to_parent.transform_point3(position)),
            None => self,
        }
    }

    /// Sets the rotation in the world.
    pub fn set_world_rotation(&mut self, rotation: Quat) -> &mut Self {
        let graph = &self.scene.graph;
        let (above, scale) = graph.world_rotation_and_scale(graph.parent(self.slot));
        self.set_rotation(transform::mirrored(above.conjugate() * rotation, scale))
    }

    /// Sets the whole transform in the world. The bottom row is not read.
    pub fn set_world_matrix(&mut self, matrix: Mat4) -> &mut Self {
        match self.world_to_parent() {
            Some(to_parent) => self.set_matrix(Mat4::from(to_parent) * matrix),
            None => self,
        }
    }

    /// A direction in the parent's axes. The node's own scale plays no part.
    #[inline]
    fn in_parent(&mut self, vector: Vec3, space: Space) -> Vec3 {
        match space {
            Space::Local => self.scene.graph.local(self.slot).rotation * vector,
            Space::Parent => vector,
            Space::World => self.world_to_parent().map_or(Vec3::ZERO, |m| m.matrix3 * vector),
        }
    }

    /// Moves the node by `delta`. The space gives the axes, never an origin, and the node's own
    /// scale does not stretch the step.
    #[inline]
    pub fn translate(&mut self, delta: Vec3, space: Space) -> &mut Self {
        let delta = self.in_parent(delta, space);
        self.local().position += delta;
        self
    }

    /// Turns the node on the spot, about axes of this space.
    #[inline]
    pub fn rotate(&mut self, rotation: Quat, space: Space) -> &mut Self {
        let current = self.scene.graph.local(self.slot).rotation;
        match space {
            Space::Local => self.set_rotation(current * rotation),
            Space::Parent => self.set_rotation(rotation * current),
            Space::World => self.set_world_rotation(rotation * self.as_node().world_rotation()),
        }
    }

    /// Turns it about X, in radians: a positive angle raises the nose.
    pub fn pitch(&mut self, angle: f32, space: Space) -> &mut Self {
        self.rotate(Quat::from_rotation_x(angle), space)
    }

    /// Turns it about Y, in radians: a positive angle turns left.
    pub fn yaw(&mut self, angle: f32, space: Space) -> &mut Self {
        self.rotate(Quat::from_rotation_y(angle), space)
    }

    /// Turns it about Z, in radians: a positive angle banks left.
    pub fn roll(&mut self, angle: f32, space: Space) -> &mut Self {
        self.rotate(Quat::from_rotation_z(angle), space)
    }

    /// Turns its -Z to a point of the world, and keeps it upright.
    pub fn look_at(&mut self, target: Vec3) -> &mut Self {
        self.aim_at(target, Space::World, Aim::Up(Vec3::Y, Space::World))
    }

    /// Turns its -Z to a point of any space. A target at the node itself changes nothing.
    pub fn aim_at(&mut self, target: Vec3, space: Space, aim: Aim) -> &mut Self {
        // The parent's matrix keeps lines straight, so aiming within it holds under shear too.
        let local = *self.scene.graph.local(self.slot);
        let target = match space {
            Space::Local => local.matrix().transform_point3(target),
            Space::Parent => target,
            Space::World => match self.world_to_parent() {
                // The way back from the world rounds, which would make up a direction.
                Some(_) if target == self.as_node().world_position() => return self,
                Some(to_parent) => to_parent.transform_point3(target),
                None => return self,
            },
        };
        let Some(direction) = (target - local.position).try_normalize() else { return self };
        let rotation = match aim {
            Aim::ShortestArc => local.rotation,
            Aim::Up(up, space) => {
                let (up, signs) = (self.in_parent(up, space), local.scale.signum());
                math::facing(direction * signs.z, up * signs.y, local.rotation * Vec3::X)
                    .unwrap_or(local.rotation)
            }
        };
        let nose = Transform { rotation, ..local }.matrix().transform_vector3(Vec3::NEG_Z);
        let nose = nose.normalize_or(rotation * Vec3::NEG_Z);
        self.set_rotation(shortest_arc(nose, direction, rotation * Vec3::Y) * rotation)
    }
}

/// Unlike glam's, it is exact for tiny angles, and turns about `up` to face straight behind.
fn shortest_arc(from: Vec3, to: Vec3, up: Vec3) -> Quat {
    // The sum keeps the cross product's precision where the two are nearly opposite.
    let across = from.cross(from + to);
    let (sine, cosine) = (across.length(), from.dot(to));
    let axis = if cosine < 0.0 && sine < 1e-5 { up.reject_from_normalized(from) } else { across };
    Quat::from_axis_angle(axis.normalize_or(up), libm::atan2f(sine, cosine))
}

impl fmt::Debug for NodeMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_node().fmt(f)
    }
}

//! Morphs and skins meshes. An update only takes the pose. The GPU skins by that, or else the CPU does
//! when the mesh is first drawn or asked for, so a mesh that is out of view costs no vertex.

use super::rig::Rig;
use crate::graphics::GpuSkin;
use crate::kernels::{Influence, Unit};
use crate::scene::{Graph, NodeId, Scene, Slot, transform};
use crate::{Bounds, Mesh};
use glam::{Affine3, Vec3};
use std::sync::{Arc, Mutex, OnceLock};

/// How a mesh can be deformed. Every copy of a model shares it.
#[derive(Debug)]
pub(crate) struct Deformation {
    pub base: Mesh,
    /// For each morph target, the vertices that it moves.
    pub morphs: Vec<Vec<Offset>>,
    /// The same number for each vertex, the heaviest first. They add up to 1, or are all 0.
    pub influences: Vec<Influence>,
    rig: OnceLock<Rig>,
}

impl Deformation {
    pub fn new(base: Mesh, morphs: Vec<Vec<Offset>>, influences: Vec<Influence>) -> Self {
        Self { base, morphs, influences, rig: OnceLock::new() }
    }

    fn rig(&self) -> &Rig {
        self.rig.get_or_init(|| Rig::of(self))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Offset {
    pub vertex: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SkinJoint {
    pub node: NodeId,
    /// From the mesh's space to the joint's, in the pose that it was bound in.
    pub from_mesh: Affine3,
}

/// Skins and morphs one node's mesh.
#[derive(Clone, Debug)]
pub(in crate::scene) struct Deformer {
    deformation: Arc<Deformation>,
    /// Empty without a skin; otherwise, one for each joint that an influence can name.
    joints: Arc<[SkinJoint]>,
    /// The node that holds the morph weights.
    weighted: NodeId,
    /// The pose, as of the last update.
    palette: Box<[Affine3]>,
    weights: Box<[f32]>,
    /// Around any vertex of that pose, and a little loose. `None` if the pose is not finite.
    bounds: Option<Bounds>,
    posed: Posed,
    /// The node's own mesh is at rest, but for while the game has taken it to edit. These are then the
    /// mesh at rest, and the mesh as it was taken.
    lent: Option<[Mesh; 2]>,
}

/// The mesh in its pose, made when it is first needed.
#[derive(Debug, Default)]
struct Posed {
    mesh: OnceLock<Mesh>,
    /// An earlier pose, kept for its memory here and on the GPU.
    spare: Mutex<Option<Mesh>>,
}

impl Clone for Posed {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Deformer {
    /// Whether the pose has changed.
    fn follow(&mut self, graph: &Graph, slot: Slot, weights: &[f32]) -> bool {
        let mut changed = false;
        for (held, &weight) in self.weights.iter_mut().zip(weights) {
            changed |= std::mem::replace(held, weight) != weight;
        }
        if self.joints.is_empty() {
            return changed;
        }
        // glTF ignores the skinned node's own transform, so it is taken out again.
        let world = graph.world(slot);
        let Some(to_node) = transform::inverse(&world) else { return changed };
        // Moving the whole model changes these by rounding alone, which is no reason to skin it.
        let reach =
            world.translation.abs().max_element() * to_node.matrix3.x_axis.abs().max_element();
        let (rounding, unit) = (2e-6 * (1.0 + reach), Unit::best());
        for number in self.deformation.rig().joints() {
            let Some((held, joint)) = self.palette.get_mut(number).zip(self.joints.get(number))
            else {
                continue;
            };
            let Some(joint_slot) = graph.slot(joint.node) else { continue };
            let in_node = unit.product(&to_node, graph.updated_world(joint_slot));
            let matrix = unit.product(&in_node, &joint.from_mesh);
            if !(matrix.matrix3.abs_diff_eq(held.matrix3, 2e-6)
                && matrix.translation.abs_diff_eq(held.translation, rounding))
            {
                (*held, changed) = (matrix, true);
            }
        }
        changed
    }

    fn take_pose(&mut self) {
        self.bounds = self.deformation.rig().bounds(&self.palette, &self.weights);
        if let Some(old) = self.posed.mesh.take() {
            self.posed.spare = Mutex::new(Some(old));
        }
    }

    fn posed(&self, rest: &Mesh) -> &Mesh {
        self.posed.mesh.get_or_init(|| {
            let spare = self.posed.spare.lock().ok().and_then(|mut spare| spare.take());
            let mut mesh = spare.unwrap_or_else(|| rest.clone());
            let morph = |positions: &mut _, normals: &mut _| self.morph(positions, normals);
            let influences = &self.deformation.influences;
            mesh.reshape(|positions, normals| {
                Unit::best().skin((positions, normals), morph, influences, &self.palette);
            });
            mesh
        })
    }

    fn morph(&self, positions: &mut [Vec3], normals: &mut [Vec3]) {
        let Deformation { base, morphs, .. } = &*self.deformation;
        positions.copy_from_slice(base.geometry().positions());
        normals.copy_from_slice(base.geometry().normals());
        for (offsets, &weight) in morphs.iter().zip(&self.weights).filter(|(_, w)| **w != 0.0) {
            for offset in offsets {
                positions[offset.vertex as usize] += offset.position * weight;
                if let Some(normal) = normals.get_mut(offset.vertex as usize) {
                    *normal += offset.normal * weight;
                }
            }
        }
    }
}

impl Scene {
    /// Makes a node's mesh follow some joints, and the morph weights of `weighted`.
    pub(crate) fn deform(
        &mut self,
        node: NodeId,
        deformation: Arc<Deformation>,
        joints: Arc<[SkinJoint]>,
        weighted: NodeId,
    ) {
        let Some(slot) = self.graph.slot(node) else { return };
        let palette = vec![Affine3::IDENTITY; joints.len()].into();
        let weights = vec![0.0; deformation.morphs.len()].into();
        let (bounds, posed) = (deformation.base.bounds(), Posed::default());
        let deformer =
            Deformer { deformation, joints, weighted, palette, weights, bounds, posed, lent: None };
        self.deformers.insert(slot, deformer);
        self.meshes.touch(slot);
        self.deformed_at = None;
    }

    pub(crate) fn is_deformed(&self, slot: Slot) -> bool {
        self.deformers.get(slot).is_some()
    }

    fn deformer_at(&self, slot: Slot) -> Option<&Deformer> {
        self.deformers.get(slot).filter(|deformer| deformer.lent.is_none())
    }

    /// A node's mesh, in its pose if it has one.
    #[inline]
    pub(crate) fn posed_mesh(&self, slot: Slot) -> Option<&Mesh> {
        let own = &self.meshes.get(slot)?.mesh;
        Some(self.deformer_at(slot).map_or(own, |deformer| deformer.posed(own)))
    }

    /// A box around that, which takes no skinning to find.
    pub(crate) fn loose_bounds(&self, slot: Slot) -> Option<Bounds> {
        let own = self.meshes.get(slot)?.mesh.bounds()?;
        self.deformer_at(slot).map_or(Some(own), |deformer| deformer.bounds)
    }

    /// What a GPU needs to pose a node's own mesh, if it can.
    pub(crate) fn skin_at(&self, slot: Slot) -> Option<GpuSkin<'_>> {
        let Deformer { deformation, palette, weights, bounds, .. } = self.deformer_at(slot)?;
        deformation.rig().skin(palette, (*bounds)?).filter(|_| weights.is_empty())
    }

    /// Puts a deformed mesh in its pose, and notes it, to see later whether the game has given it another shape.
    pub(in crate::scene) fn lend_deformed_mesh(&mut self, slot: Slot) {
        let deformer = self.deformers.get_mut(slot).filter(|deformer| deformer.lent.is_none());
        if let Some((deformer, own)) = deformer.zip(self.meshes.mesh_mut(slot)) {
            let posed = deformer.posed(own).clone();
            deformer.lent = Some([std::mem::replace(own, posed.clone()), posed]);
            self.deformed_at = None;
        }
    }

    /// Follows an update of the transforms. A hidden mesh waits until it is shown.
    pub(in crate::scene) fn pose_meshes(&mut self) {
        let Self { graph, deformers, meshes, morph_weights, deformed_at, .. } = self;
        if deformed_at.replace(graph.revision) == Some(graph.revision) {
            return;
        }
        let mut reshaped = Vec::new();
        for (slot, deformer) in deformers.all_mut() {
            if let Some([rest, taken]) = deformer.lent.take()
                && let Some(own) = meshes.mesh_mut(slot)
            {
                if own.is_clone_of(&taken) {
                    *own = rest;
                } else if has_same_shape(&taken, own) {
                    deformer.posed = Posed::default();
                    own.reshape(|positions, normals| {
                        positions.copy_from_slice(rest.geometry().positions());
                        normals.copy_from_slice(rest.geometry().normals());
                    });
                } else {
                    reshaped.push(slot);
                    continue;
                }
            }
            let weights = graph.slot(deformer.weighted).and_then(|slot| morph_weights.get(slot));
            if graph.shown_world(slot).is_some()
                && deformer.follow(graph, slot, weights.map_or(&[], |weights| weights))
            {
                deformer.take_pose();
                meshes.touch(slot);
            }
        }
        reshaped.into_iter().for_each(|slot| deformers.remove(slot));
    }
}

fn has_same_shape(old: &Mesh, new: &Mesh) -> bool {
    let (a, b) = (old.geometry(), new.geometry());
    // An edit that has failed leaves no bounds, and deforming must not give it any.
    (a.positions(), a.normals()) == (b.positions(), b.normals()) && new.bounds().is_some()
}

//! Morphs and skins meshes on the CPU. ES 1.1 has no other way, and ES 2.0's uniforms would hold
//! only a few dozen joints; this way both draw the same vertices, and bounds are exact.

use crate::Mesh;
use crate::kernels::{Influence, Unit};
use crate::scene::{Graph, NodeId, Scene, Slot, transform};
use glam::{Affine3, Vec3};
use std::sync::Arc;

/// How a mesh can be deformed. Every copy of a model shares it.
#[derive(Debug)]
pub(crate) struct Deformation {
    pub base: Mesh,
    /// For each morph target, the vertices that it moves.
    pub morphs: Vec<Vec<Offset>>,
    /// The same number for each vertex, the heaviest first. They add up to 1, or are all 0.
    pub influences: Vec<Influence>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Offset {
    pub vertex: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Joint {
    pub node: NodeId,
    /// From the mesh's space to the joint's, in the pose that it was bound in.
    pub from_mesh: Affine3,
}

/// Skins and morphs one node's mesh.
#[derive(Clone, Debug)]
pub(in crate::scene) struct Deformer {
    deformation: Arc<Deformation>,
    /// Empty without a skin; otherwise, one for each joint that an influence can name.
    joints: Arc<[Joint]>,
    /// The node that holds the morph weights.
    weighted: NodeId,
    /// What the mesh was last deformed by.
    palette: Box<[Affine3]>,
    weights: Box<[f32]>,
    /// The mesh as it was when the game took it to edit.
    lent: Option<Mesh>,
}

impl Deformer {
    /// Whether the mesh has to be deformed again.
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
        let rounding = 2e-6 * (1.0 + reach);
        for (held, joint) in self.palette.iter_mut().zip(&*self.joints) {
            let Some(joint_slot) = graph.slot(joint.node) else { continue };
            let matrix = to_node * graph.world(joint_slot) * joint.from_mesh;
            if !(matrix.matrix3.abs_diff_eq(held.matrix3, 2e-6)
                && matrix.translation.abs_diff_eq(held.translation, rounding))
            {
                (*held, changed) = (matrix, true);
            }
        }
        changed
    }

    fn deform(&self, positions: &mut [Vec3], normals: &mut [Vec3]) {
        let morph = |positions: &mut _, normals: &mut _| self.morph(positions, normals);
        Unit::best().skin((positions, normals), morph, &self.deformation.influences, &self.palette);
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
        joints: Arc<[Joint]>,
        weighted: NodeId,
    ) {
        let Some(slot) = self.graph.slot(node) else { return };
        let palette = vec![Affine3::IDENTITY; joints.len()].into();
        let weights = vec![0.0; deformation.morphs.len()].into();
        self.deformers
            .insert(slot, Deformer { deformation, joints, weighted, palette, weights, lent: None });
        self.deformed_at = None;
    }

    pub(crate) fn is_deformed(&self, slot: Slot) -> bool {
        self.deformers.get(slot).is_some()
    }

    /// Notes how a deformed mesh stands, to see later whether the game has given it another shape.
    pub(in crate::scene) fn lend_deformed_mesh(&mut self, slot: Slot) {
        if let (Some(deformer), Some(own)) = (self.deformers.get_mut(slot), self.meshes.get(slot)) {
            deformer.lent.get_or_insert_with(|| own.mesh.clone());
            self.deformed_at = None;
        }
    }

    /// Follows an update of the transforms. A hidden mesh waits until it is shown.
    pub(in crate::scene) fn deform_meshes(&mut self) {
        let Self { graph, deformers, meshes, morph_weights, deformed_at, .. } = self;
        if deformed_at.replace(graph.revision) == Some(graph.revision) {
            return;
        }
        let mut reshaped = Vec::new();
        for (slot, deformer) in deformers.all_mut() {
            let lent = deformer.lent.take().zip(meshes.get(slot));
            if lent.is_some_and(|(lent, own)| !has_same_shape(&lent, &own.mesh)) {
                reshaped.push(slot);
                continue;
            }
            let weights = graph.slot(deformer.weighted).and_then(|slot| morph_weights.get(slot));
            if graph.shown_world(slot).is_some()
                && deformer.follow(graph, slot, weights.map_or(&[], |weights| weights))
                && let Some(mesh) = meshes.mesh_mut(slot)
            {
                mesh.reshape(|positions, normals| deformer.deform(positions, normals));
            }
        }
        reshaped.into_iter().for_each(|slot| deformers.remove(slot));
    }
}

fn has_same_shape(old: &Mesh, new: &Mesh) -> bool {
    let (a, b) = (old.geometry(), new.geometry());
    // An edit that has failed leaves no bounds, and deforming must not give it any.
    old.is_clone_of(new)
        || (a.positions(), a.normals()) == (b.positions(), b.normals()) && new.bounds().is_some()
}

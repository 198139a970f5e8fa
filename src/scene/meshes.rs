//! The meshes that nodes draw, and the log of what has changed about them.

use super::{Attached, Layers, Scene, Slot, SlotSet};
use crate::{Material, Mesh};
use std::mem;

#[derive(Clone, Debug)]
pub(crate) struct MeshInstance {
    pub mesh: Mesh,
    pub material: Material,
    /// Its place in the order of adding. Of two that lie in one plane, the later is on top.
    pub sequence: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Meshes {
    all: Attached<MeshInstance>,
    added: u32,
    edited: SlotSet,
    has_material_edits: bool,
    /// How many sets of changes have been taken.
    taken: u64,
}

/// What has happened to a scene's meshes since one reader last looked. The reader drains the sets.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// Nodes whose mesh, material or layers may be new or gone.
    pub edited: SlotSet,
    /// Nodes that have moved, or been shown or hidden.
    pub moved: SlotSet,
    pub has_material_edits: bool,
    taken: Option<u64>,
}

impl Meshes {
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&MeshInstance> {
        self.all.get(slot)
    }

    /// Logs it as edited.
    pub fn touch(&mut self, slot: Slot) -> Option<&mut MeshInstance> {
        self.all.get_mut(slot).inspect(|_| self.edited.insert(slot))
    }

    pub fn mesh_mut(&mut self, slot: Slot) -> Option<&mut Mesh> {
        self.touch(slot).map(|instance| &mut instance.mesh)
    }

    pub fn material_mut(&mut self, slot: Slot) -> Option<&mut Material> {
        self.has_material_edits = true;
        self.touch(slot).map(|instance| &mut instance.material)
    }

    pub fn set(&mut self, slot: Slot, mesh: Mesh, material: Material) {
        let sequence = self.all.get(slot).map(|old| old.sequence).unwrap_or_else(|| {
            self.added = self.added.wrapping_add(1);
            self.added
        });
        self.all.insert(slot, MeshInstance { mesh, material, sequence });
        self.material_mut(slot);
    }

    pub fn remove(&mut self, slot: Slot) {
        if self.touch(slot).is_some() {
            self.all.remove(slot);
        }
    }
}

impl Scene {
    /// Follows an update of the transforms. If this reader has missed any changes, which another has
    /// taken, it is told that all is new, and `false` is returned.
    pub(crate) fn take_changes(&mut self, changes: &mut Changes) -> bool {
        let Self { meshes, graph, .. } = self;
        let is_continuous = changes.taken == Some(meshes.taken);
        if !(meshes.edited.is_empty() && graph.moved.is_empty()) {
            mem::swap(&mut changes.edited, &mut meshes.edited);
            mem::swap(&mut changes.moved, &mut graph.moved);
            meshes.taken += 1;
        }
        changes.has_material_edits = mem::take(&mut meshes.has_material_edits);
        changes.taken = Some(meshes.taken);
        if !is_continuous {
            meshes.all.all().iter().for_each(|(slot, _)| changes.edited.insert(*slot));
        }
        is_continuous
    }

    #[inline]
    pub(crate) fn mesh_at(&self, slot: Slot) -> Option<&MeshInstance> {
        self.meshes.get(slot)
    }

    pub(crate) fn mesh_instances(&self) -> impl Iterator<Item = (Slot, &MeshInstance)> {
        self.meshes.all.all().iter().map(|(slot, instance)| (*slot, instance))
    }

    pub(crate) fn layers_at(&self, slot: Slot) -> Layers {
        self.layers.get(slot).unwrap_or(Layers::DEFAULT)
    }
}

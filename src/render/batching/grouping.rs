//! Groups the unbatched nodes that a pass sees into instanced and dynamic batches.

use super::{Batcher, Entry, Runs, Winding};
use crate::Scene;
use crate::scene::Slot;

/// Fewer nodes than this are cheaper drawn one by one.
const LEAST_IN_A_BATCH: usize = 3;
/// Transforming more vertices than this costs the CPU more than a draw does.
const MOST_DYNAMIC_VERTICES_EACH: usize = 96;
const MOST_DYNAMIC_VERTICES: usize = 16384;

/// Which kinds of batch a pass may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) enum Sharing {
    Off,
    Dynamic,
    InstancedOrDynamic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) enum GroupKind {
    Single,
    Instanced,
    Dynamic,
}

/// Keeps its memory from frame to frame.
#[derive(Default)]
pub(in crate::render) struct Grouper {
    /// The nodes of the material at hand: those with the latest mesh, and those for a dynamic batch.
    instances: Vec<Slot>,
    dynamic: Vec<Slot>,
}

type Emit<'a> = &'a mut dyn FnMut(GroupKind, &[Slot]);

fn vertex_count(scene: &Scene, slot: Slot) -> usize {
    scene.mesh_at(slot).map_or(1, |instance| instance.mesh.geometry().positions().len())
}

impl Grouper {
    pub fn group(
        &mut self,
        (scene, batcher): (&Scene, &Batcher),
        sharing: Sharing,
        is_seen: impl Fn(Slot, &Entry) -> bool,
        emit: Emit,
    ) {
        let (mut last, mut can_instance) = (None::<Runs>, false);
        for (slot, entry, runs) in
            batcher.unbatched().filter(|&(slot, entry, _)| is_seen(slot, entry))
        {
            if last.is_none_or(|last| last.instances != runs.instances) {
                if sharing == Sharing::Off || !entry.key.can_share() {
                    emit(GroupKind::Single, &[slot]);
                    continue;
                }
                self.close_instances(scene, can_instance, emit);
                can_instance =
                    sharing == Sharing::InstancedOrDynamic && entry.key.winding == Winding::Kept;
                if last.replace(runs).is_some_and(|last| last.material != runs.material) {
                    self.close_dynamic(scene, emit);
                }
            }
            self.instances.push(slot);
        }
        self.close_instances(scene, can_instance, emit);
        self.close_dynamic(scene, emit);
    }

    fn close_instances(&mut self, scene: &Scene, can_instance: bool, emit: Emit) {
        let Some(&first) = self.instances.first() else { return };
        if can_instance && self.instances.len() >= LEAST_IN_A_BATCH {
            emit(GroupKind::Instanced, &self.instances);
        } else if vertex_count(scene, first) <= MOST_DYNAMIC_VERTICES_EACH {
            self.dynamic.extend_from_slice(&self.instances);
        } else {
            self.instances.iter().for_each(|&slot| emit(GroupKind::Single, &[slot]));
        }
        self.instances.clear();
    }

    fn close_dynamic(&mut self, scene: &Scene, emit: Emit) {
        // Meshes come in the order of their addresses, which differs from run to run.
        self.dynamic.sort_unstable();
        let largest = self.dynamic.iter().map(|&slot| vertex_count(scene, slot)).max().unwrap_or(1);
        for nodes in self.dynamic.chunks(MOST_DYNAMIC_VERTICES / largest) {
            match nodes.len() {
                ..LEAST_IN_A_BATCH => {
                    nodes.iter().for_each(|&slot| emit(GroupKind::Single, &[slot]))
                }
                _ => emit(GroupKind::Dynamic, nodes),
            }
        }
        self.dynamic.clear();
    }
}

//! Words for a node, for messages about it.

use crate::Scene;
use crate::scene::Slot;
use std::fmt::Write;

impl Scene {
    /// Its name, or else what it is and the nearest name above it. Alike nodes get the same words.
    #[cold]
    pub(super) fn describe(&self, slot: Slot, words: &mut String) {
        let named = self
            .graph()
            .lineage(slot)
            .find_map(|at| Some((at, self.node(self.graph().id(at)).name()?)));
        if let Some((_, name)) = named.filter(|&(at, _)| at == slot) {
            return words.extend(["\"", name, "\""]);
        }
        match (self.mesh_at(slot), self.component_at(slot)) {
            (Some(instance), _) => {
                let triangles = instance.mesh.geometry().triangle_count();
                let _ = write!(words, "unnamed meshes of {triangles} triangles");
            }
            (_, component) => {
                words.push_str(component.map_or("a node", |component| component.noun()))
            }
        }
        words.extend(named.into_iter().flat_map(|(_, name)| [" under \"", name, "\""]));
    }
}

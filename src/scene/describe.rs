//! Words for a node, for messages about it.

use super::{Scene, Slot};
use std::fmt::Write;

impl Scene {
    /// Its name, or else what it is and the nearest name above it. Alike nodes get the same words.
    #[cold]
    pub(crate) fn describe(&self, slot: Slot, words: &mut String) {
        let named = self.graph.lineage(slot).find_map(|at| Some((at, self.names.get(at)?)));
        if let Some((_, name)) = named.filter(|&(at, _)| at == slot) {
            return words.extend(["\"", name, "\""]);
        }
        match (self.drawables.get(slot), self.effects.get(slot)) {
            (Some(drawable), _) => {
                let triangles = drawable.mesh.geometry().triangle_count();
                let _ = write!(words, "unnamed meshes of {triangles} triangles");
            }
            (_, effect) => words.push_str(effect.map_or("a node", |effect| effect.noun())),
        }
        words.extend(named.into_iter().flat_map(|(_, name)| [" under \"", name, "\""]));
    }
}

//! The light that baked levels bring to a scene.

use super::{NodeId, Scene};
use crate::graphics::{BakedSun, LightProbes};
use glam::Affine3;
use std::sync::Arc;

impl Scene {
    /// They move with the node, and go out when it is hidden.
    pub(crate) fn add_light_probes(&mut self, node: NodeId, probes: &Arc<LightProbes>) {
        if let Some(slot) = self.graph.slot(node) {
            self.light_probes.insert(slot, probes.clone());
        }
    }

    pub(crate) fn has_light_probes(&self) -> bool {
        !self.light_probes.is_empty()
    }

    /// As of the last update, each with its matrix to the world.
    pub(crate) fn shown_light_probes(&self) -> impl Iterator<Item = (&Arc<LightProbes>, &Affine3)> {
        let all = self.light_probes.all().iter();
        all.filter_map(|(slot, probes)| Some((probes, self.graph.shown_world(*slot)?)))
    }

    /// In the world. Levels that are shown together share one sun, which is the first one's.
    pub(crate) fn baked_sun(&self) -> Option<BakedSun> {
        self.shown_light_probes().find_map(|(probes, world)| {
            let direction = world.transform_vector3(probes.sun?.direction).try_normalize()?;
            Some(BakedSun { direction, ..probes.sun? })
        })
    }
}

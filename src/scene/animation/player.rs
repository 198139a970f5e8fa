//! Blends the animation layers of one copy of a model, and moves its nodes.

use super::clip::{self, Property, Repertoire};
use super::layer::AnimationLayer;
use crate::scene::{Attached, Graph, NodeId};
use glam::Vec3;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(in crate::scene) struct AnimationPlayer {
    pub(super) repertoire: Arc<Repertoire>,
    /// The node of each track.
    pub(super) nodes: Box<[NodeId]>,
    /// From the lowest up. The first is layer 0.
    pub(super) layers: Vec<AnimationLayer>,
    pose: Box<[f32]>,
    /// The tracks that some layer moves. The rest are the user's.
    driven: Box<[bool]>,
}

impl AnimationPlayer {
    pub fn new(repertoire: Arc<Repertoire>, model_nodes: &[NodeId]) -> Self {
        Self {
            nodes: repertoire.tracks.iter().map(|track| model_nodes[track.node]).collect(),
            layers: vec![AnimationLayer::new(0, &repertoire)],
            pose: repertoire.rest[..].into(),
            driven: vec![false; repertoire.tracks.len()].into(),
            repertoire,
        }
    }

    /// The place of a layer, which is made if it is new.
    pub(super) fn layer(&mut self, number: u32) -> usize {
        self.layers.binary_search_by_key(&number, |layer| layer.number).unwrap_or_else(|place| {
            self.layers.insert(place, AnimationLayer::new(number, &self.repertoire));
            place
        })
    }

    /// Whether the pose may have changed.
    pub fn advance(&mut self, dt: f32) -> bool {
        let mut has_changed = false;
        for layer in &mut self.layers {
            if layer.advance(dt) {
                layer.sample(&self.repertoire);
                has_changed = true;
            }
        }
        has_changed
    }

    pub fn apply(&mut self, graph: &mut Graph, morph_weights: &mut Attached<Box<[f32]>>) {
        for (at, track) in self.repertoire.tracks.iter().enumerate() {
            let was_driven = std::mem::take(&mut self.driven[at]);
            // A blend is written out. Anything else is read where it lies.
            let mut whole = Some(&self.repertoire.rest[track.numbers.clone()]);
            for layer in self.layers.iter().filter(|layer| layer.mask[at]) {
                let over = &layer.pose.numbers[track.numbers.clone()];
                match layer.pose.coverage[at] * layer.weight {
                    ..=0.0 => continue,
                    1.0.. => whole = Some(over),
                    share => {
                        let blend = &mut self.pose[track.numbers.clone()];
                        whole.take().into_iter().for_each(|beneath| blend.copy_from_slice(beneath));
                        track.property.blend(blend, over, share);
                    }
                }
                self.driven[at] = true;
            }
            let value = whole.unwrap_or_else(|| &self.pose[track.numbers.clone()]);
            // A track that is let go is put back once.
            let slot = graph.slot(self.nodes[at]).filter(|_| was_driven || self.driven[at]);
            let Some(slot) = slot else { continue };
            match track.property {
                Property::Position => graph.local_mut(slot).position = Vec3::from_slice(value),
                Property::Rotation => graph.local_mut(slot).rotation = clip::rotation(value),
                Property::Scale => graph.local_mut(slot).scale = Vec3::from_slice(value),
                Property::MorphWeights => {
                    morph_weights
                        .get_mut(slot)
                        .into_iter()
                        .for_each(|weights| weights.copy_from_slice(value));
                }
            }
        }
    }
}

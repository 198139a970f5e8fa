//! Where the latest nodes to be removed were, for a sound that starts at one in the frame that removes it.

use super::{Graph, NodeId, Scene, Slot};
use glam::Vec3;
use std::collections::VecDeque;

const MOST: usize = 256;
/// So that one large model does not push all the others out.
const MOST_AT_ONCE: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Departed(VecDeque<(NodeId, Vec3)>);

impl Departed {
    /// All beneath `top` count as being where it is.
    pub fn note(&mut self, graph: &mut Graph, top: Slot) {
        let position = graph.settled_world(top).translation;
        self.0.reserve_exact(MOST - self.0.len());
        for slot in graph.subtree(top).take(MOST_AT_ONCE) {
            self.0.truncate(MOST - 1);
            self.0.push_front((graph.id(slot), position));
        }
    }
}

impl Scene {
    pub(crate) fn last_position(&self, removed: NodeId) -> Option<Vec3> {
        self.departed.0.iter().find(|it| it.0 == removed).map(|it| it.1)
    }
}

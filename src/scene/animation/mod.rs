//! Animation: keys move nodes, and joints and morph weights deform meshes.

mod animator;
mod clip;
mod deform;
mod layer;
mod playback;
mod player;
mod rig;
mod slerp;

use super::{NodeId, Scene};
pub(crate) use crate::kernels::Influence;
pub use animator::Animator;
pub use clip::Animation;
pub(crate) use clip::{Channel, Interpolation, Property, Repertoire, Track};
pub(super) use deform::Deformer;
pub(crate) use deform::{Deformation, Offset, SkinJoint};
pub use playback::Repeat;
pub(super) use player::AnimationPlayer;
use std::sync::Arc;

impl Scene {
    /// Gives the root of a model its animator. `nodes` are the model's, in its own order.
    pub(crate) fn add_player(
        &mut self,
        root: NodeId,
        repertoire: &Arc<Repertoire>,
        nodes: &[NodeId],
    ) {
        if let Some(slot) = self.graph.slot(root).filter(|_| !repertoire.animations.is_empty()) {
            self.players.insert(slot, AnimationPlayer::new(repertoire.clone(), nodes));
        }
    }
}

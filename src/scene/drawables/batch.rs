//! Still nodes of one material, near each other, that are culled and drawn as one.

use super::style::Class;
use crate::Bounds;
use crate::graphics::Identity;
use crate::scene::Slot;

/// It holds no vertices: the renderer packs them from the members.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub identity: Identity,
    pub class: Class,
    pub bounds: Bounds,
    /// Each node with its first vertex. One that leaves takes its indices along and no more.
    pub members: Vec<(Slot, u16)>,
    pub vertices: usize,
    /// How many members have left.
    pub revision: u64,
    pub(super) live_vertices: usize,
    pub(super) bytes: usize,
}

//! What each draw of a pass has cost, for the diagnostics.

use super::Stats;
use super::draw_list::{AlphaPass, BatchKind, Draw, ShadowRole};
use crate::scene::Slot;

#[derive(Clone, Copy)]
pub(crate) struct DrawCost {
    /// The node that it was for, or the first of them.
    pub node: Slot,
    /// How many nodes show that node's mesh in it. `None` if they may have any mesh.
    pub copies: Option<u32>,
    pub mesh: usize,
    /// Its keys among the GPU's holdings.
    pub vertices: Option<usize>,
    pub images: [Option<usize>; 2],
    pub stats: Stats,
}

impl DrawCost {
    #[cold]
    pub(super) fn of(draw: &Draw, stats: Stats) -> Self {
        let copies = match draw.batch {
            BatchKind::Static(_) | BatchKind::Dynamic(_) => None,
            _ if matches!(
                draw.alpha_pass,
                AlphaPass::Fringe | AlphaPass::Depth | AlphaPass::Shaded { .. }
            ) || draw.shadow == ShadowRole::Caster
                || draw.indices.is_some_and(|[first, _]| first > 0) =>
            {
                Some(0)
            }
            BatchKind::Instanced(instances) => Some(instances.count),
            BatchKind::Unbatched | BatchKind::Sprites(_) | BatchKind::Skinned(_) => Some(1),
        };
        Self {
            node: Slot::numbered(draw.owner),
            copies,
            mesh: draw.mesh.identity().key(),
            vertices: draw.stored_as().map(|(key, _)| key),
            images: draw
                .material
                .layers
                .each_ref()
                .map(|it| Some(it.as_ref()?.texture.image_key())),
            stats,
        }
    }
}

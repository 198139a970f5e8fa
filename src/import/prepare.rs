//! Resizes and mipmaps textures while they load, so that no frame has to.

use super::budget::Budget;
use super::derived;
use super::model::Contents;
use crate::graphics::mipmaps::{MipChain, MipSpec};
use crate::graphics::{Image, Sampler};
use crate::{Mipmaps, Result, Wrap};

/// What there is no memory or time for is done at the first draw instead.
pub(super) fn prepare(image: &Image, sampler: Sampler, cutoff: Option<u8>, budget: &mut Budget) {
    let (spec, has_mipmaps) =
        (MipSpec::of(image, sampler, cutoff, true), sampler.mipmaps != Mipmaps::Off);
    let size = spec.fit(image.size, MipChain::MAX_SIDE).size;
    let mut make = || -> Result<()> {
        let bytes = u64::from(size.element_product()) * 4;
        budget.spend(bytes * 2, "mipmaps")?;
        let pixels = derived::pixels(image, budget)?;
        // A cut-out's levels are copied to be scaled, and pixel art's first level to be sampled.
        let most = bytes * if spec.fitting.is_none() && size == image.size { 1 } else { 3 };
        budget.reserve(most)?;
        let chain = MipChain::new(&pixels, spec, has_mipmaps);
        budget.release(most.saturating_sub(chain.bytes() as u64));
        image.add_chain(chain, pixels);
        Ok(())
    };
    if (has_mipmaps || size != image.size) && image.lacks_chain(spec, has_mipmaps) {
        make().ok();
    }
}

impl Contents {
    pub fn prepare_textures(&self, budget: &mut Budget) {
        for part in self.nodes.iter().filter_map(|node| node.part.as_ref()) {
            let surface = part.material.surface();
            for layer in surface.all_layers() {
                let mut sampler = layer.texture.sampler();
                if layer.is_better_clamped(&part.mesh) {
                    sampler.wrap = [Wrap::Clamp; 2];
                }
                prepare(layer.texture.image(), sampler, layer.cutoff(surface.alpha_mode), budget);
            }
        }
        // A resized picture is drawn from its levels alone, unless it was made smaller than this GPU takes.
        for texture in self.textures().filter(|it| it.size().max_element() <= MipChain::MAX_SIDE) {
            if texture.image().has_chains() {
                texture.image().release();
            }
        }
    }
}

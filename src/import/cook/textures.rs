//! Sizes, mipmaps and compresses a texture, or keeps it exact.

use super::container::Section;
use super::{Memory, etc1, harm};
use crate::graphics::mipmaps::{Fitting, MipChain, MipSpec};
use crate::graphics::{Extremes, Pixels};
use crate::import::images::ContentKey;
use crate::{Filter, Mipmaps, Result, Texture};
use glam::UVec2;
use image::RgbaImage;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// What is known of how a texture is drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TextureUse {
    pub cutoff: Option<u8>,
    /// Whether its alpha is heeded, so that the colour of clear texels does not matter.
    pub hides_clear: bool,
    /// A sprite is cut from it by pixels.
    pub keeps_size: bool,
    pub is_exact: bool,
}

impl TextureUse {
    pub const LOOSE: Self =
        Self { cutoff: None, hides_clear: true, keeps_size: true, is_exact: false };
    /// ETC1's blocks would mix its charts, and show as seams.
    pub const LIGHTMAP: Self = Self { is_exact: true, ..Self::LOOSE };
}

#[derive(Clone)]
pub(super) struct CookedImage {
    pub section: Arc<[u8]>,
    pub memory: Memory,
}

type Done = BTreeMap<(ContentKey, u32, Option<TextureUse>), Arc<OnceLock<(Arc<[u8]>, Stored)>>>;

pub(super) struct TextureCook {
    max_side: u32,
    done: Mutex<Done>,
}

#[derive(Clone, Copy)]
enum Stored {
    Exact(UVec2),
    Compressed,
}

impl TextureCook {
    pub fn new(max_side: u32) -> Self {
        Self { max_side, done: Mutex::default() }
    }

    pub fn cook(&self, texture: &Texture, mut usage: TextureUse) -> Result<CookedImage> {
        let (pixels, sampler) = (texture.pixels()?, texture.sampler());
        let spec = MipSpec::of(texture.image(), sampler, usage.cutoff, true);
        usage.cutoff = spec.cutoff;
        usage.hides_clear &= texture.image().extremes().has_alpha();
        let is_exact = usage.is_exact || sampler.filter == Filter::Nearest;
        let key = (ContentKey::of(&pixels), pixels.width(), (!is_exact).then_some(usage));
        let slot = self
            .done
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        // A thread of the pool must not wait here: it could be the one that is compressing.
        let compute = || if is_exact { exact(&pixels) } else { self.section(&pixels, usage) };
        let (section, stored) = match rayon::current_thread_index() {
            None => slot.get_or_init(compute).clone(),
            Some(_) => slot.get().cloned().unwrap_or_else(compute),
        };
        let with_levels =
            |bytes: u64| if sampler.mipmaps == Mipmaps::Off { bytes } else { bytes * 4 / 3 };
        let as_rgba = |size| {
            with_levels(u64::from(spec.fit(size, MipChain::MAX_SIDE).size.element_product()) * 4)
        };
        let after = match stored {
            Stored::Exact(size) => as_rgba(size),
            Stored::Compressed => with_levels(section.len() as u64 * 3 / 4),
        };
        Ok(CookedImage { section, memory: Memory { before: as_rgba(texture.size()), after } })
    }

    fn section(&self, pixels: &Pixels, usage: TextureUse) -> (Arc<[u8]>, Stored) {
        let (size, spec) = (
            pixels.dimensions().into(),
            MipSpec { fitting: Some([Fitting::Resampled; 2]), cutoff: usage.cutoff },
        );
        let fit = spec.fit(size, self.max_side);
        // A loose image has no filter yet to say that it is pixel art.
        let is_paletted = harm::is_paletted(pixels);
        let may_be_a_sprite = usage.keeps_size && (is_paletted || harm::is_half_flat(pixels));
        if may_be_a_sprite || harm::is_flat_art(pixels) {
            return exact(pixels);
        }
        let (Extremes { least_alpha, most_alpha, .. }, mut section, mut lossy) =
            (Extremes::of(pixels), Section::default(), None);
        section.flag(true);
        [size, fit.size].iter().for_each(|it| _ = section.word(it.x as usize).word(it.y as usize));
        section.bytes(&[usage.cutoff.unwrap_or(0), least_alpha, most_alpha]);
        let header = section.0.len();
        spec.for_each_level(pixels, (fit, UVec2::ONE, true), &mut |level| {
            if lossy.is_some() {
                return;
            }
            let blocks = etc1::encode(&level, usage.hides_clear);
            if section.0.len() == header && harm::is_too_lossy(&level, &blocks, is_paletted) {
                return lossy = Some(level);
            }
            section
                .bytes(&blocks)
                .0
                .extend(level.pixels().map(|it| it[3]).filter(|_| least_alpha < u8::MAX));
        });
        match lossy {
            None => (section.0.into(), Stored::Compressed),
            Some(level) if size.max_element() > self.max_side && !usage.keeps_size => exact(&level),
            Some(_) => exact(pixels),
        }
    }
}

fn exact(image: &RgbaImage) -> (Arc<[u8]>, Stored) {
    let mut section = vec![false.into()];
    let mut encoder = png::Encoder::new(&mut section, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(image));
    written.expect("a PNG holds any texture, and memory takes it");
    (section.into(), Stored::Exact(image.dimensions().into()))
}

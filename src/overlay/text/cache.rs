//! The glyph atlas. It grows up to a bound, and then evicts what was used least recently.

use super::mask::Mask;
use super::shaping::Glyph;
use super::{bitmap_font, symbols};
use crate::overlay::quads::UvRect;
use crate::{ColorBits, Filter, Mipmaps, Texture, Wrap};
use etagere::{AllocId, AtlasAllocator, size2};
use glam::{IVec2, UVec2, Vec2};
use rustc_hash::FxHashMap;

const FIRST_SIDE: u32 = 256;
const LARGEST_SIDE: u32 = 2048;
const MAX_GLYPHS: usize = 8192;
/// The patch for panels is this wide, so that it stays solid where the GPU gets a smaller atlas.
const SOLID_SIDE: u32 = 16;
const SHADOW: u8 = 221;
/// All around a shadowed glyph, since white on snow would otherwise have no upper left edge.
const RIM: u8 = 85;

/// Lengths are in quarters of a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Effect {
    Plain,
    /// With its shadow in it, so that it takes no more triangles.
    Shadowed,
    Dilated(u8),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GlyphKey {
    face: u32,
    glyph: u32,
    em: u16,
    effect: Effect,
}

/// In texels, with +Y up.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub bottom_left: Vec2,
    pub size: Vec2,
    pub uvs: UvRect,
}

struct Entry {
    /// `None` for a blank.
    placed: Option<(AllocId, Patch)>,
    last_used: u64,
}

pub(super) struct Full;

pub(in crate::overlay) struct GlyphCache {
    pub texture: Texture,
    pub solid: UvRect,
    /// Changes whenever patches that were given out stop being valid.
    pub generation: u32,
    largest_side: u32,
    allocator: AtlasAllocator,
    entries: FxHashMap<GlyphKey, Entry>,
    uses: u64,
    masks: [Mask; 2],
    rgba: Vec<u8>,
}

impl GlyphCache {
    pub fn new() -> Self {
        let mut cache = Self::empty(FIRST_SIDE, 0);
        // Changing a texture in the middle of a frame can stall a tiling GPU.
        for effect in [Effect::Plain, Effect::Shadowed] {
            ('!'..='~').for_each(|character| _ = cache.get(Glyph::Bitmap(character), 0, effect));
        }
        cache
    }

    fn empty(side: u32, generation: u32) -> Self {
        let texture = Texture::from_rgba(side, side, vec![0; (side * side * 4) as usize])
            .expect("the atlas has the size that it claims")
            .with_wrap(Wrap::Clamp, Wrap::Clamp)
            .with_filter(Filter::Nearest)
            .with_mipmaps(Mipmaps::Off)
            .with_bits(ColorBits::Sixteen);
        let mut cache = Self {
            texture,
            solid: UvRect { top_left: Vec2::ZERO, bottom_right: Vec2::ZERO },
            generation,
            largest_side: side,
            allocator: AtlasAllocator::new(size2(side as i32, side as i32)),
            entries: FxHashMap::with_capacity_and_hasher(400, Default::default()),
            uses: 0,
            masks: Default::default(),
            rgba: vec![255; (SOLID_SIDE * SOLID_SIDE * 4) as usize],
        };
        let (_, uvs) = cache.place(UVec2::splat(SOLID_SIDE)).expect("the atlas is empty");
        let middle = uvs.top_left.midpoint(uvs.bottom_right);
        cache.solid = UvRect { top_left: middle, bottom_right: middle };
        cache
    }

    /// The bound is twice the screen's shorter side, or the next power of two.
    pub fn fit_screen(&mut self, pixels: Vec2) {
        let side = (pixels.min_element() as u32 * 2).next_power_of_two();
        self.largest_side = side.clamp(2 * FIRST_SIDE, LARGEST_SIDE).max(self.texture.size().x);
    }

    /// In texels. Larger text is magnified.
    pub(super) fn largest_em(&self) -> f32 {
        (self.largest_side * 3 / 8) as f32
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// `em` is in quarters of a texel, and zero for the built-in font.
    pub(super) fn get(
        &mut self,
        glyph: Glyph,
        em: u16,
        effect: Effect,
    ) -> Result<Option<Patch>, Full> {
        let key = match glyph {
            Glyph::Bitmap(it) | Glyph::Symbol(it) => {
                GlyphKey { face: 0, glyph: it.into(), em, effect }
            }
            Glyph::Outline(face, glyph) => {
                GlyphKey { face: face.id(), glyph: glyph.into(), em, effect }
            }
        };
        self.uses += 1;
        let placed = match self.entries.get_mut(&key) {
            Some(entry) => {
                entry.last_used = self.uses;
                entry.placed
            }
            None => {
                let placed = self.insert(glyph, f32::from(em) / 4.0, effect)?;
                self.entries.insert(key, Entry { placed, last_used: self.uses });
                placed
            }
        };
        Ok(placed.map(|(_, patch)| patch))
    }

    #[cold]
    fn insert(
        &mut self,
        glyph: Glyph,
        em: f32,
        effect: Effect,
    ) -> Result<Option<(AllocId, Patch)>, Full> {
        if self.entries.len() >= MAX_GLYPHS {
            return Err(Full);
        }
        let [mask, spare] = &mut self.masks;
        match glyph {
            Glyph::Bitmap(character) => bitmap_font::rasterize(character, mask),
            Glyph::Symbol(character) => symbols::rasterize(character, em, mask),
            Glyph::Outline(face, glyph) => {
                face.rasterize(glyph, em, self.largest_side * 3 / 4, mask)
            }
        }
        if mask.coverage.is_empty() {
            return Ok(None);
        }
        if let Effect::Dilated(radius) = effect {
            mask.dilate(f32::from(radius) / 4.0, spare);
            std::mem::swap(mask, spare);
        }
        self.rgba.clear();
        for (index, &own) in (0..).zip(&mask.coverage) {
            let at = IVec2::new(index % mask.size.x as i32, index / mask.size.x as i32);
            let is_cast = |from: &[IVec2]| from.iter().any(|&by| mask.at(at - by) > 0);
            self.rgba.extend(match (effect, glyph) {
                (Effect::Shadowed, _) if own == 0 && is_cast(&[IVec2::ONE, IVec2::X, IVec2::Y]) => {
                    [0, 0, 0, SHADOW]
                }
                (Effect::Shadowed, _) if own == 0 && is_cast(&[IVec2::NEG_X, IVec2::NEG_Y]) => {
                    [0, 0, 0, RIM]
                }
                (_, Glyph::Bitmap(_)) => [if own > 127 { 255 } else { 0 }; 4],
                _ => [255, 255, 255, own],
            });
        }
        let (bearing, size) = (mask.bearing.as_vec2(), mask.size);
        let is_hopeless = self.entries.is_empty() && self.texture.size().x == self.largest_side;
        let Some((id, uvs)) = self.place(size) else {
            return if is_hopeless { Ok(None) } else { Err(Full) };
        };
        let size = size.as_vec2();
        Ok(Some((id, Patch { bottom_left: bearing - Vec2::Y * size.y, size, uvs })))
    }

    /// Copies `rgba` into the atlas.
    fn place(&mut self, size: UVec2) -> Option<(AllocId, UvRect)> {
        let room = self.allocator.allocate(size2(size.x as i32, size.y as i32))?;
        let at = IVec2::new(room.rectangle.min.x, room.rectangle.min.y).as_uvec2();
        self.texture.update(at.x, at.y, size.x, size.y, &self.rgba).ok()?;
        let [top_left, bottom_right] =
            [at, at + size].map(|it| it.as_vec2() / self.texture.size().as_vec2());
        Some((room.id, UvRect { top_left, bottom_right }))
    }

    /// All that has been laid out with it must have been drawn.
    pub fn make_room(&mut self) {
        let (side, largest_side) = (self.texture.size().x, self.largest_side);
        self.generation = self.generation.wrapping_add(1);
        if side < largest_side {
            *self = Self { largest_side, ..Self::empty(side * 2, self.generation) };
            return;
        }
        let mut uses = Vec::from_iter(self.entries.values().map(|entry| entry.last_used));
        let middle = uses.len() / 2;
        let median = if uses.is_empty() { 0 } else { *uses.select_nth_unstable(middle).1 };
        for (_, entry) in self.entries.extract_if(|_, entry| entry.last_used <= median) {
            entry.placed.iter().for_each(|&(id, _)| self.allocator.deallocate(id));
        }
    }
}

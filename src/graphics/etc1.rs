//! ETC1, as `OES_compressed_ETC1_RGB8_texture` defines it: 8 bytes for each block of 4x4 texels.

use super::Pixels;
use glam::UVec2;
use image::RgbaImage;

/// What each table adds to a base colour, for each of a texel's four selectors.
pub(crate) const MODIFIERS: [[i32; 4]; 8] = [
    [2, 8, -2, -8],
    [5, 17, -5, -17],
    [9, 29, -9, -29],
    [13, 42, -13, -42],
    [18, 60, -18, -60],
    [24, 80, -24, -80],
    [33, 106, -33, -106],
    [47, 183, -47, -183],
];

/// From 4 or 5 bits to 8.
pub(crate) fn widen(value: i32, bits: i32) -> i32 {
    value << (8 - bits) | value >> (2 * bits - 8)
}

/// Column by column.
pub(crate) fn decode_block(block: &[u8; 8]) -> [[u8; 3]; 16] {
    let [red, green, blue, modes, ..] = block.map(i32::from);
    let (is_differential, is_flipped) = (modes & 2 != 0, modes & 1 != 0);
    let bases = [red, green, blue].map(|byte| match is_differential {
        true => [byte >> 3, ((byte >> 3) + (byte << 29 >> 29)) & 31].map(|it| widen(it, 5)),
        false => [byte >> 4, byte & 15].map(|it| widen(it, 4)),
    });
    let shades = [(0, modes >> 5), (1, modes >> 2 & 7)].map(|(half, table)| {
        MODIFIERS[table as usize].map(|by| bases.map(|base| (base[half] + by).clamp(0, 255) as u8))
    });
    let selectors = u64::from_be_bytes(*block) as u32 as usize;
    std::array::from_fn(|at| {
        let half = if is_flipped { at % 4 / 2 } else { at / 8 };
        shades[half][(selectors >> (at + 15) & 2) | (selectors >> at & 1)]
    })
}

/// A whole mip chain. ETC1 has no alpha, so any is in a plane of its own, at a byte a texel.
pub(crate) struct Compressed {
    /// Each side is a power of two.
    pub size: UVec2,
    pub has_alpha: bool,
    /// The cutoff whose coverage its levels keep.
    pub cutoff: Option<u8>,
    /// Each level's blocks, and then its alpha.
    pub bytes: Vec<u8>,
}

pub(crate) struct CompressedLevel<'a> {
    pub size: UVec2,
    pub blocks: &'a [u8],
    /// Empty if it is opaque.
    pub alpha: &'a [u8],
}

impl Compressed {
    /// Each level's size, and the bytes of its blocks and of its alpha.
    fn layout(size: UVec2, has_alpha: bool) -> impl Iterator<Item = (UVec2, usize, usize)> {
        (0..=size.max_element().ilog2()).map(move |number| {
            let size = (size >> number).max(UVec2::ONE);
            let (blocks, texels) = (((size + 3) / 4).element_product(), size.element_product());
            (size, blocks as usize * 8, texels as usize * usize::from(has_alpha))
        })
    }

    pub fn length(size: UVec2, has_alpha: bool) -> usize {
        Self::layout(size, has_alpha).map(|(_, blocks, alpha)| blocks + alpha).sum()
    }

    pub fn levels(&self) -> impl Iterator<Item = CompressedLevel<'_>> {
        let mut rest = &self.bytes[..];
        Self::layout(self.size, self.has_alpha).map_while(move |(size, blocks, alpha)| {
            Some(CompressedLevel {
                size,
                blocks: rest.split_off(..blocks)?,
                alpha: rest.split_off(..alpha)?,
            })
        })
    }

    /// With its mip levels, if they keep the coverage that is wanted.
    pub fn decoded(&self, cutoff: Option<u8>) -> Pixels {
        let count = if cutoff.is_none() || cutoff == self.cutoff { usize::MAX } else { 1 };
        let mut levels = self.levels().take(count).map(|level| level.decoded());
        Pixels::new(levels.next().unwrap_or_default(), levels.collect())
    }
}

impl CompressedLevel<'_> {
    pub fn decoded(&self) -> RgbaImage {
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        let mut image = RgbaImage::new(self.size.x, self.size.y);
        let (texels, across) = (image.as_chunks_mut().0, width.div_ceil(4));
        for (number, block) in self.blocks.as_chunks().0.iter().enumerate() {
            let (left, top) = (number % across * 4, number / across * 4);
            for (at, [red, green, blue]) in decode_block(block).into_iter().enumerate() {
                let (x, y) = (left + at / 4, top + at % 4);
                if x < width && y < height {
                    let alpha = self.alpha.get(y * width + x).copied().unwrap_or(u8::MAX);
                    texels[y * width + x] = [red, green, blue, alpha];
                }
            }
        }
        image
    }
}

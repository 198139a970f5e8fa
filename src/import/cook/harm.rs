//! Tells the pictures that ETC1 would visibly harm from photographs and paintings, which hide its errors.

use super::etc1::block_at;
use crate::graphics::etc1::decode_block;
use image::RgbaImage;
use rustc_hash::FxHashSet;

/// A picture of so few texels is seen magnified, and takes little memory anyway.
const FEW_TEXELS: usize = 64 * 64;
/// Mean squared errors: 26 dB, and for drawn art, 36 dB.
const MOST_ERROR: u64 = 163;
const MOST_ERROR_OF_DRAWN_ART: u64 = 16;

fn blocks(image: &RgbaImage) -> impl Iterator<Item = [[u8; 4]; 16]> {
    let across = image.width().div_ceil(4);
    (0..across * image.height().div_ceil(4))
        .map(move |it| block_at(image, it % across, it / across))
}

fn shown_blocks(image: &RgbaImage) -> impl Iterator<Item = [[u8; 4]; 16]> {
    blocks(image).filter(|block| block.iter().any(|it| it[3] > 0))
}

fn colors(block: &[[u8; 4]; 16]) -> usize {
    (0..16).filter(|&at| !block[..at].iter().any(|it| it[..3] == block[at][..3])).count()
}

/// Whether it is a palette, enlarged pixel art or flat art: nearly all of it is flat, or ramps along one axis. A mesh
/// takes a whole face's colour from a few such texels, so the least error shows.
pub(super) fn is_flat_art(image: &RgbaImage) -> bool {
    let shown = shown_blocks(image);
    let (all, varied) =
        shown.fold((0, 0), |(all, varied), it| (all + 1, varied + usize::from(colors(&it) > 4)));
    image.pixels().len() <= FEW_TEXELS || varied * 10 < all
}

/// Whether it has at most 256 colours, and is not merely grey.
pub(super) fn is_paletted(image: &RgbaImage) -> bool {
    let (mut palette, mut shown) = (FxHashSet::default(), image.pixels().filter(|it| it[3] > 0));
    let is_short = shown.all(|it| !palette.insert([it[0], it[1], it[2]]) || palette.len() <= 256);
    is_short && palette.iter().any(|[r, g, b]| r != g || g != b)
}

/// Whether half of it is flat, as a panel with text on it is.
pub(super) fn is_half_flat(image: &RgbaImage) -> bool {
    shown_blocks(image).map(|it| if colors(&it) == 1 { 1 } else { -1 }).sum::<i32>() > 0
}

/// Whether the blocks stray too far from the picture, where that shows and is not flat.
pub(super) fn is_too_lossy(image: &RgbaImage, encoded: &[u8], is_drawn: bool) -> bool {
    let (mut error, mut samples) = (0, 0);
    for (block, encoded) in blocks(image).zip(encoded.as_chunks().0).filter(|it| colors(&it.0) > 1)
    {
        for (own, decoded) in block.iter().zip(decode_block(encoded)).filter(|it| it.0[3] > 0) {
            error += (0..3).map(|at| u64::from(own[at].abs_diff(decoded[at])).pow(2)).sum::<u64>();
            samples += 3;
        }
    }
    error > samples * if is_drawn { MOST_ERROR_OF_DRAWN_ART } else { MOST_ERROR }
}

//! Works into a texture's pixels what a material cannot apply as it draws.

use super::budget::Budget;
use crate::graphics::Pixels;
use crate::{AlphaMode, Result, Texture};
use glam::UVec2;
use image::{Pixel, Rgba, RgbaImage};
use std::sync::Arc;

pub(super) fn pixels(texture: &Texture) -> Arc<Pixels> {
    texture.pixels().expect("a file holds no render target")
}

fn paint(
    size: UVec2,
    budget: &mut Budget,
    pixel: impl FnMut(u32, u32) -> Rgba<u8>,
) -> Result<Texture> {
    budget.reserve_for::<Rgba<u8>>(size.element_product() as usize)?;
    Texture::from_rgba(size.x, size.y, RgbaImage::from_fn(size.x, size.y, pixel).into_raw())
}

pub(super) fn has_alpha(image: &RgbaImage) -> bool {
    image.pixels().any(|pixel| pixel[3] < u8::MAX)
}

/// A copy of `color`, or white, that is as opaque as `mask`, and the mode that suits it.
/// A mask speaks by its alpha if it uses any, and otherwise by its brightness.
pub(super) fn masked(
    color: Option<&Texture>,
    mask: &Texture,
    budget: &mut Budget,
) -> Result<(Texture, AlphaMode)> {
    let size = color.map_or(mask.size(), |color| color.size().max(mask.size()));
    let (color, mask) = (color.map(pixels), &pixels(mask));
    let stretched = |image: &RgbaImage, x, y| {
        let at = UVec2::new(x, y) * UVec2::from(image.dimensions()) / size;
        image[(at.x, at.y)]
    };
    let (color, has_alpha) = (color.as_ref(), has_alpha(mask));
    let mut translucent = 0;
    let texture = paint(size, budget, |x, y| {
        let Rgba([r, g, b, _]) = color.map_or(Rgba([u8::MAX; 4]), |color| stretched(color, x, y));
        let mask = stretched(mask, x, y);
        let alpha = if has_alpha { mask[3] } else { mask.to_luma()[0] };
        translucent += u32::from((16..240).contains(&alpha));
        Rgba([r, g, b, alpha])
    })?;
    // A cut-out is translucent only along its edges, and needs no sorting.
    let is_glass = translucent > size.element_product() / 4;
    Ok((texture, if is_glass { AlphaMode::Blend } else { AlphaMode::Cutout(0.5) }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(pixels: &[[u8; 4]]) -> Texture {
        Texture::from_rgba(pixels.len() as u32, 1, pixels.as_flattened()).unwrap()
    }

    #[test]
    fn a_mask_gives_its_alpha_or_else_its_brightness_at_the_larger_size() {
        let red = row(&[[255, 0, 0, 255]]);
        for (color, mask, expected, mode) in [
            (
                Some(&red),
                [[0, 0, 0, 255], [255; 4]],
                [[255, 0, 0, 0], [255, 0, 0, 255]],
                AlphaMode::Cutout(0.5),
            ),
            (
                None,
                [[0, 0, 0, 255], [255, 255, 255, 99]],
                [[255; 4], [255, 255, 255, 99]],
                AlphaMode::Blend,
            ),
        ] {
            let baked = masked(color, &row(&mask), &mut Budget::new(None)).unwrap();
            assert_eq!((&pixels(&baked.0).as_raw()[..], baked.1), (expected.as_flattened(), mode));
        }
    }
}

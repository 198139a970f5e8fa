//! Works into a texture's pixels what a material cannot apply as it draws.

use super::budget::Budget;
use crate::graphics::Content;
use crate::{AlphaMode, Color, Result, Texture};
use glam::UVec2;
use image::{Pixel, Rgba, RgbaImage};

fn pixels(texture: &Texture) -> &RgbaImage {
    match texture.content() {
        Content::Pixels(pixels) => pixels,
        Content::Target(_) => unreachable!("a file holds no render target"),
    }
}

fn paint(
    size: UVec2,
    budget: &mut Budget,
    pixel: impl FnMut(u32, u32) -> Rgba<u8>,
) -> Result<Texture> {
    budget.reserve_for::<Rgba<u8>>(size.element_product() as usize)?;
    Texture::from_rgba(size.x, size.y, RgbaImage::from_fn(size.x, size.y, pixel).into_raw())
}

pub(super) fn has_alpha(texture: &Texture) -> bool {
    pixels(texture).pixels().any(|pixel| pixel[3] < u8::MAX)
}

/// An opaque copy that is multiplied by a colour.
pub(super) fn tinted(texture: &Texture, tint: Color, budget: &mut Budget) -> Result<Texture> {
    let (source, tint) = (pixels(texture), Rgba(tint.bytes()).to_rgb());
    let product = |a, b| ((u16::from(a) * u16::from(b) + 127) / 255) as u8;
    paint(texture.size(), budget, |x, y| source[(x, y)].to_rgb().map2(&tint, product).to_rgba())
}

/// A copy of `color`, or white, that is as opaque as `mask`, and the mode that suits it.
/// A mask speaks by its alpha if it uses any, and otherwise by its brightness.
pub(super) fn masked(
    color: Option<&Texture>,
    mask: &Texture,
    budget: &mut Budget,
) -> Result<(Texture, AlphaMode)> {
    let size = color.map_or(mask.size(), |color| color.size().max(mask.size()));
    let stretched = |texture, x, y| {
        let at = UVec2::new(x, y) * Texture::size(texture) / size;
        pixels(texture)[(at.x, at.y)]
    };
    let has_alpha = has_alpha(mask);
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
    fn a_tint_multiplies_each_channel_and_drops_alpha() {
        let tint = Color::rgb(1.0, 0.2, 0.0);
        let baked = tinted(&row(&[[200, 100, 50, 7]]), tint, &mut Budget::default()).unwrap();
        assert_eq!(pixels(&baked).as_raw(), &[200, 20, 0, 255]);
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
            let baked = masked(color, &row(&mask), &mut Budget::default()).unwrap();
            assert_eq!((&pixels(&baked.0).as_raw()[..], baked.1), (expected.as_flattened(), mode));
        }
    }
}

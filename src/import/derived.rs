//! Works into a texture's pixels what a material cannot apply as it draws.

use super::budget::Budget;
use super::images::{ContentKey, shared};
use crate::graphics::{Image, ImageSource, Pixels};
use crate::{AlphaMode, Result, Texture};
use glam::UVec2;
use image::{Pixel, Rgba, RgbaImage};
use std::sync::Arc;

/// If they have to be decoded again, they count against the budget until they are given to `finish_with`.
pub(super) fn pixels(image: &Image, budget: &mut Budget) -> Result<Arc<Pixels>> {
    if image.is_held() {
        return image.pixels();
    }
    budget.spend(image.texel_bytes as u64 * 2, "images")?;
    let pixels = image.pixels_within(Some(budget.room()))?;
    budget.reserve_for::<u8>(pixels.len()).map(|()| pixels)
}

pub(super) fn finish_with(pixels: Arc<Pixels>, budget: &mut Budget) {
    budget.release(Arc::into_inner(pixels).map_or(0, |pixels| pixels.len() as u64));
}

/// An image that `make` works out from others, and can work out again. Models that have the same `recipe` share it.
pub(super) fn image(
    (recipe, inputs): (Vec<u32>, Vec<usize>),
    budget: &mut Budget,
    make: impl Fn(&mut Budget) -> Result<RgbaImage> + Send + Sync + 'static,
) -> Result<Texture> {
    shared(ContentKey::Derived(recipe, inputs), || {
        let image = Image::rgba(make(budget)?, Vec::new());
        let read = Box::new(move |limit| make(&mut Budget::new(limit)).map(Into::into));
        Ok(image.with_source(Some(ImageSource { bytes: 0, read })))
    })
}

/// A copy of `color`, or white, that is as opaque as `mask`, and the mode that suits it.
/// A mask speaks by its alpha if it uses any, and otherwise by its brightness.
pub(super) fn masked(
    color: Option<&Texture>,
    mask: &Texture,
    budget: &mut Budget,
) -> Result<(Texture, AlphaMode)> {
    let inputs = Vec::from_iter(color.into_iter().chain([mask]).cloned());
    let (keys, own) =
        (inputs.iter().map(Texture::image_key).collect(), (color.cloned(), mask.clone()));
    let texture = image((Vec::new(), keys), budget, move |budget| {
        apply_mask(own.0.as_ref(), &own.1, budget)
    })?;
    let result = pixels(texture.image(), budget)?;
    // A cut-out is translucent only along its edges, and needs no sorting.
    let is_glass =
        result.pixels().filter(|it| (16..240).contains(&it[3])).count() > result.pixels().len() / 4;
    finish_with(result, budget);
    inputs.iter().for_each(|it| budget.release(it.image().release() as u64));
    Ok((texture, if is_glass { AlphaMode::Blend } else { AlphaMode::Cutout(0.5) }))
}

fn apply_mask(color: Option<&Texture>, mask: &Texture, budget: &mut Budget) -> Result<RgbaImage> {
    let size = color.map_or(mask.size(), |color| color.size().max(mask.size()));
    let has_alpha = mask.image().extremes().has_alpha();
    let (color, mask) =
        (color.map(|it| pixels(it.image(), budget)).transpose()?, pixels(mask.image(), budget)?);
    let stretched = |image: &RgbaImage, x, y| {
        let at = UVec2::new(x, y) * UVec2::from(image.dimensions()) / size;
        image[(at.x, at.y)]
    };
    budget.reserve_for::<Rgba<u8>>(size.element_product() as usize)?;
    let image = RgbaImage::from_fn(size.x, size.y, |x, y| {
        let Rgba([r, g, b, _]) =
            color.as_ref().map_or(Rgba([u8::MAX; 4]), |color| stretched(color, x, y));
        let mask = stretched(&mask, x, y);
        Rgba([r, g, b, if has_alpha { mask[3] } else { mask.to_luma()[0] }])
    });
    color.into_iter().chain([mask]).for_each(|it| finish_with(it, budget));
    Ok(image)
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
            assert_eq!(
                (&baked.0.pixels().unwrap().as_raw()[..], baked.1),
                (expected.as_flattened(), mode)
            );
        }
    }
}

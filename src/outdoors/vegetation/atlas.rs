//! Packs the plants' pictures side by side, so that a cell of any mixture is one draw.

use crate::graphics::Pixels;
use crate::{Error, Result, Texture, Wrap};
use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};
use std::sync::Arc;

/// Clear pixels between two pictures, so that the first mipmaps do not mix them.
const GAP: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct AtlasRegion {
    pub uvs: [Vec2; 2],
    /// Width for each unit of height.
    pub aspect: f32,
}

/// Gives the texture, and where each of the images is in it.
pub(super) fn pack(images: &[Texture]) -> Result<(Texture, Vec<AtlasRegion>)> {
    let mut placed: Vec<(&Texture, Arc<Pixels>, u32)> = Vec::new();
    let mut extent = UVec2::ZERO;
    for image in images {
        if image.image().is_target() {
            return Err(Error::argument(
                "a plant's picture is a render target",
                "give it an image",
            ));
        }
        if placed.iter().all(|(other, ..)| *other != image) {
            let pixels = image.pixels()?;
            placed.push((image, pixels.clone(), extent.x));
            extent = UVec2::new(
                extent.x.saturating_add(pixels.width() + GAP),
                extent.y.max(pixels.height()),
            );
        }
    }
    if placed.is_empty() || extent.x > Texture::MAX_SIDE {
        let cause = format!(
            "the vegetation has {} pictures, {} pixels wide in all",
            placed.len(),
            extent.x
        );
        return Err(Error::argument(
            cause,
            format!("give at least one, and at most {} pixels", Texture::MAX_SIDE),
        ));
    }
    let size = extent.map(u32::next_power_of_two);
    // Filtering mixes in the colour of clear pixels, so they take the plants' own.
    let mut atlas = RgbaImage::from_pixel(size.x, size.y, clear_like(&placed[0].1));
    for &(_, ref pixels, left) in &placed {
        let (clear, top) = (clear_like(pixels), size.y - pixels.height());
        for (x, y, &pixel) in pixels.enumerate_pixels() {
            atlas.put_pixel(left + x, top + y, if pixel[3] == 0 { clear } else { pixel });
        }
    }
    let picture = |image: &Texture| {
        let left = placed.iter().find(|(other, ..)| *other == image).map_or(0, |found| found.2);
        let (own, corner) = (image.size(), UVec2::new(left, size.y - image.size().y));
        let uvs =
            [corner.as_vec2() + 0.5, (corner + own).as_vec2() - 0.5].map(|at| at / size.as_vec2());
        AtlasRegion { uvs, aspect: own.x as f32 / own.y as f32 }
    };
    let pictures = images.iter().map(picture).collect();
    let texture = Texture::from_rgba(size.x, size.y, atlas.into_raw())?;
    Ok((
        texture.with_wrap(Wrap::Clamp, Wrap::Clamp).with_filter(images[0].sampler().filter),
        pictures,
    ))
}

/// The picture's mean colour, wholly clear.
fn clear_like(image: &RgbaImage) -> Rgba<u8> {
    let [r, g, b, weight] = image.pixels().fold([0u64; 4], |sums, &Rgba([r, g, b, a])| {
        let own = [r, g, b, 1];
        std::array::from_fn(|at| sums[at] + u64::from(u16::from(own[at]) * u16::from(a)))
    });
    let [r, g, b] = [r, g, b].map(|sum| (sum / weight.max(1)) as u8);
    Rgba([r, g, b, 0])
}

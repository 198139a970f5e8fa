//! Makes a mip level from the one above it, with a box filter.

use crate::graphics::Region;
use glam::UVec2;
use image::RgbaImage;

pub(super) fn halved(image: &RgbaImage) -> RgbaImage {
    let size = (UVec2::from(image.dimensions()) / 2).max(UVec2::ONE);
    let mut half = RgbaImage::new(size.x, size.y);
    halve_region(image, &mut half, Region { min: UVec2::ZERO, max: size });
    half
}

/// The region is of `half`.
pub(crate) fn halve_region(image: &RgbaImage, half: &mut RgbaImage, Region { min, max }: Region) {
    let (width, height, pitch) = (image.width() as usize, image.height(), half.width() as usize);
    let (source, out, left) =
        (image.as_chunks::<4>().0, half.as_chunks_mut::<4>().0, min.x as usize);
    for y in min.y..max.y {
        let [upper, lower] = [0, 1]
            .map(|row| &source[(2 * y + row).min(height - 1) as usize * width..][2 * left..width]);
        let out = &mut out[y as usize * pitch..][left..max.x as usize];
        if let ([upper], [lower]) = (upper, lower) {
            out.fill(mean([*upper, *upper, *lower, *lower]));
        }
        for (out, (&[a, b], &[c, d])) in
            out.iter_mut().zip(upper.as_chunks().0.iter().zip(lower.as_chunks().0))
        {
            *out = mean([a, b, c, d]);
        }
    }
}

#[inline]
fn mean(texels: [[u8; 4]; 4]) -> [u8; 4] {
    let [a, b, c, d] = texels.map(u32::from_le_bytes);
    if ((a ^ b) | (a ^ c) | (a ^ d)) >> 24 != 0 {
        return mean_by_alpha(texels);
    }
    // Two channels in each word.
    const EVEN: u32 = 0x00ff_00ff;
    let even = (a & EVEN) + (b & EVEN) + (c & EVEN) + (d & EVEN) + 0x0002_0002;
    let odd = (a >> 8 & EVEN) + (b >> 8 & EVEN) + (c >> 8 & EVEN) + (d >> 8 & EVEN) + 0x0002_0002;
    (even >> 2 & EVEN | odd << 6 & !EVEN).to_le_bytes()
}

/// Colour is weighed by alpha, or cut-outs would get a dark rim.
fn mean_by_alpha(texels: [[u8; 4]; 4]) -> [u8; 4] {
    let (mut color, mut weights) = ([0u32; 3], 0);
    for texel in texels {
        // Never zero, so that a wholly clear area keeps its colour for filtering.
        let weight = u32::from(texel[3]) * 256 + 1;
        weights += weight;
        (0..3).for_each(|channel| color[channel] += u32::from(texel[channel]) * weight);
    }
    let [r, g, b] = color.map(|sum| ((sum + weights / 2) / weights) as u8);
    [r, g, b, ((weights + 512) / 1024) as u8]
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::Rgba;

    #[test]
    fn a_mipmap_takes_no_colour_from_clear_pixels() {
        let pixel = |x, _| if x == 0 { Rgba([200, 100, 0, 255]) } else { Rgba([0; 4]) };
        assert_eq!(halved(&RgbaImage::from_fn(2, 2, pixel)).into_raw(), [200, 100, 0, 128]);
    }

    #[test]
    fn texels_of_one_alpha_have_the_same_mean_by_either_way() {
        let mut random = fastrand::Rng::with_seed(1);
        for alpha in (0..=255).cycle().take(5000) {
            let texels = [(); 4].map(|()| [random.u8(..), random.u8(250..), random.u8(..3), alpha]);
            assert_eq!(mean(texels), mean_by_alpha(texels));
        }
    }
}

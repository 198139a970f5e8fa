//! Resizes pictures in integers, with one row of working memory.

use glam::UVec2;
use image::RgbaImage;

/// What the weights of one pixel's taps add up to.
const ONE: u32 = 256;

/// Spreads a picture over so many texels, and repeats its edge as far as `size`.
pub(super) fn nearest(image: &RgbaImage, spread: UVec2, size: UVec2) -> RgbaImage {
    let own = UVec2::from(image.dimensions());
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let at = ((UVec2::new(x, y) * 2 + 1) * own / (spread * 2)).min(own - 1);
        image[(at.x, at.y)]
    })
}

/// Bilinear where it enlarges, and a box filter where it reduces.
pub(crate) fn smooth(image: &RgbaImage, size: UVec2) -> RgbaImage {
    let is_opaque = image.pixels().all(|pixel| pixel[3] == u8::MAX);
    if is_opaque { filtered(image, size, mix) } else { filtered(image, size, mix_by_alpha) }
}

/// A source pixel's offset along one axis, and its weight.
type Tap = (usize, u32);

fn filtered(
    image: &RgbaImage,
    size: UVec2,
    mix: impl Fn(&[[u8; 4]], &[Tap]) -> [u8; 4],
) -> RgbaImage {
    let (source, width) = (image.as_chunks().0, image.width() as usize);
    let across = Vec::from_iter((0..size.x).map(|x| taps(x, image.width(), size.x, 1)));
    let (mut resized, mut row) = (RgbaImage::new(size.x, size.y), vec![[0; 4]; width]);
    for (y, out) in (0..).zip(resized.as_chunks_mut().0.chunks_mut(size.x as usize)) {
        let down = taps(y, image.height(), size.y, width);
        row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = mix(&source[x..], &down));
        out.iter_mut().zip(&across).for_each(|(pixel, taps)| *pixel = mix(&row, taps));
    }
    resized
}

/// For pixel `at` of `to`, among `from` pixels that lie `stride` apart. Either filter is the share
/// of each pixel in a window, which is at least one pixel wide.
fn taps(at: u32, from: u32, to: u32, stride: usize) -> Vec<Tap> {
    // In units of which a source pixel has `2 * to`.
    let (at, from, to) = (i64::from(at), i64::from(from), i64::from(to));
    let (pixel, window) = (2 * to, 2 * from.max(to));
    let start = (2 * at + 1) * from - window / 2;
    let before =
        |n: i64| ((n * pixel - start).clamp(0, window) * i64::from(ONE) + window / 2) / window;
    let tap = |n: i64| (n.clamp(0, from - 1) as usize * stride, (before(n + 1) - before(n)) as u32);
    (start.div_euclid(pixel)..=(start + window - 1) / pixel).map(tap).collect()
}

fn mix(pixels: &[[u8; 4]], taps: &[Tap]) -> [u8; 4] {
    // Two channels in each word.
    let (mut even, mut odd) = (0x0080_0080, 0x0080_0080);
    for &(at, weight) in taps {
        let pixel = u32::from_le_bytes(pixels[at]);
        even += (pixel & 0x00ff_00ff) * weight;
        odd += (pixel >> 8 & 0x00ff_00ff) * weight;
    }
    (even >> 8 & 0x00ff_00ff | odd & 0xff00_ff00).to_le_bytes()
}

/// Clear pixels give no colour, or a cut-out would get a dark rim.
fn mix_by_alpha(pixels: &[[u8; 4]], taps: &[Tap]) -> [u8; 4] {
    let plain = mix(pixels, taps);
    // A wholly clear area keeps its colour, for filtering.
    if plain[3] == 0 || plain[3] == u8::MAX {
        return plain;
    }
    let (mut sums, mut total) = ([0; 3], 0);
    for &(at, weight) in taps {
        let weight = weight * u32::from(pixels[at][3]);
        total += weight;
        (0..3).for_each(|channel| sums[channel] += u32::from(pixels[at][channel]) * weight);
    }
    let [r, g, b] = sums.map(|sum| ((sum + total / 2) / total) as u8);
    [r, g, b, plain[3]]
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::Rgba;

    #[test]
    fn enlarging_interpolates_and_reducing_averages() {
        let resized = |greys: &[u8], width| {
            let pixel = |x, _| Rgba([greys[x as usize], 0, 255, 255]);
            let image = RgbaImage::from_fn(greys.len() as u32, 3, pixel);
            let resized = smooth(&image, UVec2::new(width, 2));
            assert!(resized.pixels().all(|pixel| pixel.0[1..] == [0, 255, 255]));
            Vec::from_iter((0..width).map(|x| resized[(x, 1)][0]))
        };
        assert_eq!(resized(&[0, 200], 4), [0, 50, 150, 200]);
        assert_eq!(resized(&[0, 200, 40, 0, 9, 9, 9, 9], 2), [60, 9]);
        assert_eq!(resized(&[0, 90, 180], 2), [30, 150]);
    }
}

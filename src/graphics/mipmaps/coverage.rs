//! Mip levels that keep a cut-out's coverage.
//!
//! Averaging takes thin parts below the cutoff, so a fence would vanish in the distance. Each level's
//! alpha is scaled until as much of it passes as of the whole picture.

use image::RgbaImage;

/// A share of texels, from 0 to 1.
pub(super) fn coverage(image: &RgbaImage, cutoff: u8) -> f32 {
    image.pixels().filter(|pixel| pixel[3] >= cutoff).count() as f32 / image.pixels().len() as f32
}

/// The alpha that comes nearest to letting a share of the filtered picture pass, and the share that does.
fn threshold(image: &RgbaImage, wanted: f32) -> (u32, f32) {
    let ((width, height), mut counts) = (image.dimensions(), [0u32; 256]);
    for (x, y, own) in image.enumerate_pixels() {
        // A quarter of a texel from its middle, towards each neighbour in turn.
        let beside = |at: u32, is_on, side: u32| {
            if is_on { (at + 1) % side } else { (at + side - 1) % side }
        };
        for is_on in [true, false] {
            let (u, v) = (beside(x, is_on, width), beside(y, is_on == ((x + y) % 2 == 0), height));
            let [own, across, down, far] =
                [own[3], image[(u, y)][3], image[(x, v)][3], image[(u, v)][3]].map(usize::from);
            counts[(own * 9 + (across + down) * 3 + far + 8) / 16] += 1;
        }
    }
    let (mut passing, mut best) = (0, (256, 0.0f32));
    for alpha in (1..256).rev() {
        passing += counts[alpha as usize];
        let share = passing as f32 / (2 * width * height) as f32;
        if (share - wanted).abs() < (best.1 - wanted).abs() {
            best = (alpha, share);
        }
    }
    best
}

pub(super) fn with_coverage(level: &RgbaImage, cutoff: u8, wanted: f32) -> RgbaImage {
    let (mut level, mut found) = (level.clone(), threshold(level, wanted));
    // Where alpha has become even, any scale passes all of it or none, so it is dithered first.
    if (found.1 - wanted).abs() > wanted.min(1.0 - wanted) * 0.2 {
        for (x, y, pixel) in level.enumerate_pixels_mut() {
            // The R2 sequence, which is even over any area.
            let noise = x.wrapping_mul(0xc13f_a9a9).wrapping_add(y.wrapping_mul(0x91e1_0da5)) >> 24;
            pixel[3] = (u32::from(pixel[3]) * (256 - noise) / 256) as u8;
        }
        found = threshold(&level, wanted);
    }
    // Half a step below the threshold, so that rounding takes nothing across it.
    let (to, from) = (u32::from(cutoff) * 2, found.0 * 2 - 1);
    level
        .pixels_mut()
        .for_each(|pixel| pixel[3] = (u32::from(pixel[3]) * to / from).min(255) as u8);
    level
}

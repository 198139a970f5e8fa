//! Filters over the lightmap that keep to its charts and stop at walls.

use super::surfels::{AROUND, Surfels};
use glam::Vec4;
use rayon::prelude::*;

impl Surfels {
    /// A binomial blur of 3x3, on the texels that are `chosen`.
    pub fn blur(&self, texels: &mut Vec<Vec4>, chosen: impl Fn(usize) -> bool + Sync) {
        let blurred = |at: usize| {
            let links = self.links[at];
            if links == 0 || !chosen(at) {
                return texels[at];
            }
            let (mut sum, mut total) = (texels[at] * 4.0, 4.0);
            for (step, (x, y)) in AROUND.into_iter().enumerate().filter(|it| links >> it.0 & 1 == 1)
            {
                let weight = if step % 2 == 0 { 2.0 } else { 1.0 };
                sum += texels[at.wrapping_add_signed(y * self.side as isize + x)] * weight;
                total += weight;
            }
            sum / total
        };
        *texels = (0..texels.len()).into_par_iter().map(blurred).collect();
    }

    /// A wall that is thinner than a texel has one texel show on both its sides. That takes the darker side's light, since a
    /// rim looks like a corner's own shade, and a leak does not.
    pub fn seal(&self, texels: &mut [Vec4]) {
        let limits =
            Vec::from_iter(self.leaks.iter().map(|&(at, other)| (at, texels[other as usize])));
        limits
            .into_iter()
            .for_each(|(at, limit)| texels[at as usize] = texels[at as usize].min(limit));
    }
}

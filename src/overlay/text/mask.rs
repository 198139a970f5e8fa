//! A glyph's coverage, as it is rasterized.

use glam::{IVec2, UVec2};

#[derive(Default)]
pub(super) struct Mask {
    /// From the pen, on the baseline, to its top left corner, with +Y up.
    pub bearing: IVec2,
    pub size: UVec2,
    /// Top row first.
    pub coverage: Vec<u8>,
}

impl Mask {
    pub fn reset(&mut self, bearing: IVec2, size: UVec2) {
        (self.bearing, self.size) = (bearing, size);
        self.coverage.clear();
        self.coverage.resize(size.element_product() as usize, 0);
    }

    /// Zero outside it.
    pub fn at(&self, at: IVec2) -> u8 {
        let UVec2 { x, y } = at.as_uvec2();
        if x < self.size.x && y < self.size.y {
            self.coverage[(y * self.size.x + x) as usize]
        } else {
            0
        }
    }

    pub fn raise(&mut self, at: UVec2, to: u8) {
        let texel = &mut self.coverage[(at.y * self.size.x + at.x) as usize];
        *texel = to.max(*texel);
    }

    /// Dilates by a disc whose radius is in texels, with a smooth edge.
    pub fn dilate(&self, radius: f32, into: &mut Self) {
        let reach = radius.ceil() as i32;
        into.reset(self.bearing + IVec2::new(-reach, reach), self.size + 2 * reach as u32);
        let offsets =
            (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| IVec2::new(x, y)));
        let depth = |by: IVec2| ((radius - by.as_vec2().length()) * 255.0) as i32;
        let disc = Vec::from_iter(offsets.map(|by| (by, depth(by))).filter(|it| it.1 > -255));
        for (index, &own) in (0..).zip(&self.coverage).filter(|(_, own)| **own > 0) {
            let at = IVec2::new(index % self.size.x as i32, index / self.size.x as i32);
            into.raise((at + reach).as_uvec2(), own);
            // What lies inside adds nothing to what the edge covers.
            if IVec2::AXES.iter().any(|&by| self.at(at + by).min(self.at(at - by)) < 255) {
                for &(by, depth) in &disc {
                    into.raise(
                        (at + by + reach).as_uvec2(),
                        (depth + i32::from(own)).clamp(0, 255) as u8,
                    );
                }
            }
        }
    }
}

//! What the ground looks like: colour by height and slope, and the default detail texture.

use crate::{Color, Result, Texture};
use glam::Vec3;
use std::borrow::Cow;

/// The colours of a [`Terrain`](super::Terrain): bands by height, under rock where it is steep.
#[derive(Clone, Debug, PartialEq)]
pub struct TerrainColors {
    /// In rising order.
    bands: Cow<'static, [(f32, Color)]>,
    rock: Option<Rock>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Rock {
    color: Color,
    /// The cosines of the slopes at which it starts to show, and covers all.
    starts: f32,
    covers: f32,
}

impl TerrainColors {
    /// Meadows, dry uplands, grey rock, and snow on the peaks.
    pub const EARTH: Self = Self {
        bands: Cow::Borrowed(&[
            (0.0, Color::hex(0x3f6b2c)),
            (0.22, Color::hex(0x588636)),
            (0.45, Color::hex(0x7a9443)),
            (0.65, Color::hex(0x8f8c58)),
            (0.8, Color::hex(0x8c857a)),
            (0.9, Color::hex(0xeef1f5)),
        ]),
        rock: Some(Rock { color: Color::hex(0x7d7468), starts: 0.86, covers: 0.68 }),
    };

    /// Dark basins, rusty plains and pale dust.
    pub const MARS: Self = Self {
        bands: Cow::Borrowed(&[
            (0.0, Color::hex(0x7a3d24)),
            (0.3, Color::hex(0xab5c32)),
            (0.65, Color::hex(0xc67f4a)),
            (1.0, Color::hex(0xdfae80)),
        ]),
        rock: Some(Rock { color: Color::hex(0x63392a), starts: 0.92, covers: 0.72 }),
    };

    /// Blends between colours at levels from 0, the terrain's floor, to 1, its ceiling. With no
    /// band the ground is white.
    pub fn by_height(bands: impl Into<Vec<(f32, Color)>>) -> Self {
        let mut bands = bands.into();
        bands.retain(|(level, _)| level.is_finite());
        bands.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { bands: bands.into(), rock: None }
    }

    /// Fades to `color` between two slopes, in radians from the level.
    #[must_use]
    pub fn with_slope(self, color: Color, starts: f32, covers: f32) -> Self {
        let (starts, covers) = (libm::cosf(starts.min(covers)), libm::cosf(starts.max(covers)));
        Self { rock: Some(Rock { color, starts, covers }), ..self }
    }

    pub(super) fn at(&self, level: f32, normal: Vec3) -> Color {
        let (below, above) = self.bands.split_at(self.bands.partition_point(|b| b.0 <= level));
        let ground = match (below.last(), above.first()) {
            (Some(low), Some(high)) => low.1.lerp(high.1, (level - low.0) / (high.0 - low.0)),
            (low, high) => low.or(high).map_or(Color::WHITE, |band| band.1),
        };
        match self.rock {
            Some(Rock { color, starts, covers }) if normal.y < starts => {
                ground.lerp(color, ((starts - normal.y) / (starts - covers)).min(1.0))
            }
            _ => ground,
        }
    }
}

impl Default for TerrainColors {
    fn default() -> Self {
        Self::EARTH
    }
}

/// Tiling mottles around mid grey, so that from afar it changes nothing.
pub(super) fn grain() -> Result<Texture> {
    const SIDE: u32 = 128;
    let mut random = fastrand::Rng::with_seed(1);
    let octaves = [(8, 0.05), (16, 0.06), (32, 0.07), (64, 0.08), (128, 0.08)].map(|(n, depth)| {
        (n, (0..n * n).map(|_| (random.f32() - 0.5) * depth).collect::<Vec<_>>())
    });
    Texture::from_fn(SIDE, SIDE, |x, y| {
        let shades = octaves.iter().map(|(knots, values)| {
            let step = SIDE / knots;
            let knot =
                |i, j| values[((y / step + j) % knots * knots + (x / step + i) % knots) as usize];
            let mix = |a: f32, b: f32, at| a + (b - a) * (at % step) as f32 / step as f32;
            mix(mix(knot(0, 0), knot(1, 0), x), mix(knot(0, 1), knot(1, 1), x), y)
        });
        Color::gray(0.5 + shades.sum::<f32>())
    })
}

//! Writes textured rectangles into a mesh's geometry.

use super::font;
use super::place::ScreenMetrics;
use crate::{Color, Geometry, Vec2};

/// A rectangle of a texture, in texture coordinates.
#[derive(Clone, Copy)]
pub(super) struct UvRect {
    pub top_left: Vec2,
    pub bottom_right: Vec2,
}

pub(super) struct Quads<'a> {
    pub screen: ScreenMetrics,
    geometry: &'a mut Geometry,
}

/// Counter-clockwise from the bottom left.
#[inline]
pub(super) fn corners(low: Vec2, high: Vec2) -> [Vec2; 4] {
    [low, Vec2::new(high.x, low.y), high, Vec2::new(low.x, high.y)]
}

impl Quads<'_> {
    /// Replaces the geometry with the quads that `write` adds.
    pub fn fill(geometry: &mut Geometry, screen: ScreenMetrics, write: impl FnOnce(&mut Quads)) {
        geometry.positions_mut().clear();
        geometry.colors_mut().clear();
        geometry.uvs_mut().clear();
        write(&mut Quads { screen, geometry });
        // Indices depend on nothing but their number, so the old ones stay.
        let count = geometry.positions().len() / 4;
        let indices = geometry.indices_mut();
        indices.truncate(count * 6);
        for quad in indices.len() / 6..count {
            indices.extend([0, 1, 2, 0, 2, 3].map(|corner| quad as u32 * 4 + corner));
        }
    }

    /// Makes room for this many more quads.
    pub fn reserve(geometry: &mut Geometry, count: usize) {
        geometry.positions_mut().reserve(count * 4);
        geometry.colors_mut().reserve(count * 4);
        geometry.uvs_mut().reserve(count * 4);
        geometry.indices_mut().reserve(count * 6);
    }

    /// The corners are in pixels, in the order of [`corners`].
    #[inline]
    pub fn add(&mut self, pixels: [Vec2; 4], patch: UvRect, color: Color) {
        let UvRect { top_left, bottom_right } = patch;
        let uvs =
            corners(Vec2::new(top_left.x, bottom_right.y), Vec2::new(bottom_right.x, top_left.y));
        self.geometry.positions_mut().extend(pixels.map(|pixel| pixel.extend(0.0)));
        self.geometry.uvs_mut().extend(uvs);
        self.geometry.colors_mut().extend([color; 4]);
    }

    /// As much of a plain rectangle as is on the screen.
    pub fn add_solid(&mut self, low: Vec2, high: Vec2, color: Color) {
        if !low.cmplt(high).all() || color.a <= 0.0 {
            return;
        }
        let (low, high) = (low.max(Vec2::ZERO), high.min(self.screen.size));
        if low.cmplt(high).all() {
            self.add(corners(low, high), font::SOLID, color);
        }
    }
}

//! Writes textured rectangles into a mesh's geometry.

use super::place::ScreenMetrics;
use super::text::GlyphCache;
use crate::{Color, Geometry, Vec2};

/// A rectangle of a texture, in texture coordinates.
#[derive(Clone, Copy)]
pub(super) struct UvRect {
    pub top_left: Vec2,
    pub bottom_right: Vec2,
}

pub(super) struct Quads<'a> {
    pub screen: ScreenMetrics,
    pub glyphs: &'a mut GlyphCache,
    geometry: &'a mut Geometry,
    /// How many quads have been offered, and how many of them an earlier mesh has drawn.
    offered: usize,
    drawn: usize,
    is_stopped: bool,
}

/// Counter-clockwise from the bottom left.
#[inline]
pub(super) fn corners(low: Vec2, high: Vec2) -> [Vec2; 4] {
    [low, Vec2::new(high.x, low.y), high, Vec2::new(low.x, high.y)]
}

impl Quads<'_> {
    /// Replaces the geometry with the quads that `write` adds, less the first `drawn`. If the glyph
    /// cache fills up, it stops there, and gives the number to go on from.
    pub fn fill(
        geometry: &mut Geometry,
        (screen, glyphs): (ScreenMetrics, &mut GlyphCache),
        drawn: usize,
        write: impl FnOnce(&mut Quads),
    ) -> Option<usize> {
        geometry.positions_mut().clear();
        geometry.colors_mut().clear();
        geometry.uvs_mut().clear();
        let mut quads = Quads { screen, glyphs, geometry, offered: 0, drawn, is_stopped: false };
        write(&mut quads);
        let rest = quads.is_stopped.then(|| quads.offered - 1);
        // Indices depend on nothing but their number, so the old ones stay.
        let count = geometry.positions().len() / 4;
        let indices = geometry.indices_mut();
        indices.truncate(count * 6);
        for quad in indices.len() / 6..count {
            indices.extend([0, 1, 2, 0, 2, 3].map(|corner| quad as u32 * 4 + corner));
        }
        rest
    }

    /// Counts a quad, and says whether it belongs in this mesh.
    #[inline]
    pub fn take_turn(&mut self) -> bool {
        self.offered += usize::from(!self.is_stopped);
        !self.is_stopped && self.offered > self.drawn
    }

    /// Leaves the quad whose turn it is, and all after it, to the next mesh.
    pub fn stop(&mut self) {
        self.is_stopped = true;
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
        if self.take_turn() {
            self.push(pixels, patch, color);
        }
    }

    /// For a quad that has taken its turn.
    #[inline]
    pub fn push(&mut self, pixels: [Vec2; 4], patch: UvRect, color: Color) {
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
            self.add(corners(low, high), self.glyphs.solid, color);
        }
    }
}

//! Billboard and point sprite expansion on the CPU, matching ES 2.0's vertex shader.

use super::{ROUNDER, Unit};
use glam::{Vec2, Vec3, Vec4};
use std::mem::MaybeUninit;

/// How far behind the wave the highest rank sways.
pub(super) const SWAY_LAG: f32 = 0.3;
/// The least width of a point, and the least divisor of it.
pub(super) const POINT_EPSILON: f32 = 1e-3;

/// Moves a corner by `lean` for each unit of its height, or a tiled sprite as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sway {
    pub lean: Vec3,
    /// The share of the lean that comes and goes.
    pub gustiness: f32,
    /// Waves for each unit of distance.
    pub waves: Vec3,
    pub phase: f32,
}

/// Shrinks sprites away with distance. Their alpha is then a rank, and the highest go first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Thinning {
    pub center: Vec3,
    pub start: f32,
    pub end: f32,
}

impl Default for Thinning {
    fn default() -> Self {
        Self { center: Vec3::ZERO, start: 0.0, end: 1.0 }
    }
}

/// Roots run from 0 to 1. They are shifted, wrapped, and spread over a cube around the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tiling {
    pub shift: Vec3,
    pub side: f32,
}

impl Sway {
    /// The share of the lean at `d` waves from a crest is `a + d * d * (b + c * d)`: a smoothstep.
    pub(super) fn curve(&self) -> [f32; 3] {
        [1.0 + self.gustiness, -24.0 * self.gustiness, 32.0 * self.gustiness]
    }
}

impl Thinning {
    /// A sprite takes an eighth of the ranks to shrink.
    pub(super) const STEEPNESS: f32 = 8.0;

    pub(super) fn slope(&self) -> f32 {
        (self.end - self.start).recip()
    }

    /// The rank below which sprites show at this distance.
    pub fn share_at(&self, distance: f32) -> f32 {
        let nearness = ((self.end - distance) * self.slope()).clamp(0.0, 1.0);
        nearness * nearness * (1.0 + 1.0 / Self::STEEPNESS)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Point,
    /// Counter-clockwise from the bottom left.
    Quad,
}

impl Shape {
    pub const fn vertices(self) -> usize {
        if matches!(self, Self::Point) { 1 } else { 4 }
    }

    /// How many floats one expands to.
    pub(super) const fn floats(self) -> usize {
        if matches!(self, Self::Point) { 4 } else { 12 }
    }
}

/// The vertices of some sprites, with one value in each list for each vertex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sprites<'a> {
    pub shape: Shape,
    pub roots: &'a [Vec3],
    /// A corner's offset across and up, or a point's width.
    pub corners: &'a [Vec2],
    pub colors: &'a [[f32; 4]],
}

impl Sprites<'_> {
    pub(super) fn count(&self) -> usize {
        let vertices = self.roots.len().min(self.corners.len()).min(self.colors.len());
        if self.shape == Shape::Point { vertices } else { vertices / 4 }
    }

    fn skip(self, count: usize) -> Self {
        let (Self { shape, roots, corners, colors }, at) = (self, count * self.shape.vertices());
        Self { shape, roots: &roots[at..], corners: &corners[at..], colors: &colors[at..] }
    }
}

/// The parameters of billboard expansion for one camera.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expansion {
    pub sway: Option<Sway>,
    pub thinning: Option<Thinning>,
    pub tiling: Option<Tiling>,
    pub right: Vec3,
    pub up: Vec3,
    /// Gives the divisor of a point's width from its position.
    pub depth: Vec4,
    /// The pixels that a unit covers where that divisor is 1.
    pub pixels: f32,
}

impl Expansion {
    /// A sprite's root, its scale if it is thinned, and the direction of its height.
    #[inline(always)]
    fn expand(&self, mut root: Vec3, rank: f32) -> (Vec3, Option<f32>, Vec3) {
        let lean = self.sway.map(|sway| {
            let wave = sway.phase - sway.waves.dot(root);
            let wave = if self.thinning.is_some() { wave + rank * SWAY_LAG } else { wave };
            let (away, [a, b, c]) = (offset_from_round(wave).abs(), sway.curve());
            sway.lean * (a + away * away * (b + c * away))
        });
        let mut up = self.up;
        if let Some(Tiling { shift, side }) = self.tiling {
            root = (root + (shift - 0.5)).map(offset_from_round) * side + lean.unwrap_or_default();
        } else if let Some(lean) = lean {
            up += lean;
        }
        let scale = self.thinning.map(|thinning| {
            // glam's own square root is libm's, which is a long routine on 32-bit ARM.
            let share = thinning.share_at(root.distance_squared(thinning.center).sqrt());
            ((share - rank) * Thinning::STEEPNESS).clamp(0.0, 1.0)
        });
        (root, scale, up)
    }

    fn points(self, sprites: Sprites, out: &mut [MaybeUninit<f32>]) {
        let points = sprites.roots.iter().zip(sprites.corners).zip(sprites.colors);
        for (((&root, size), color), out) in points.zip(out.as_chunks_mut::<4>().0) {
            let (root, scale, _) = self.expand(root, color[3]);
            let divisor = self.depth.dot(root.extend(1.0)).max(POINT_EPSILON);
            let width = size.x * scale.unwrap_or(1.0) * self.pixels / divisor;
            out.write_copy_of_slice(&root.extend(width.max(POINT_EPSILON)).to_array());
        }
    }

    fn quads(self, sprites: Sprites, out: &mut [MaybeUninit<f32>]) {
        let quads = sprites.roots.as_chunks::<4>().0.iter().zip(sprites.corners.as_chunks().0);
        let quads = quads.zip(sprites.colors.as_chunks::<4>().0);
        for (((roots, corners), colors), out) in quads.zip(out.as_chunks_mut::<12>().0) {
            let (root, scale, up) = self.expand(roots[0], colors[0][3]);
            let sides = sides(corners);
            let [bottom, right, top, left] = scale.map_or(sides, |by| sides.map(|side| side * by));
            let (left, right) = (self.right * left, self.right * right);
            let (bottom, top) = (root + up * bottom, root + up * top);
            let corners = [bottom + left, bottom + right, top + right, top + left];
            out.write_copy_of_slice(corners.map(|corner| corner.to_array()).as_flattened());
        }
    }
}

/// A quad's bottom, right, top and left: the four that lie side by side in memory.
#[inline(always)]
pub(super) fn sides(corners: &[Vec2; 4]) -> [f32; 4] {
    [corners[1].y, corners[2].x, corners[2].y, corners[3].x]
}

/// The offset from the nearest whole number.
#[inline(always)]
fn offset_from_round(value: f32) -> f32 {
    value - ((value + ROUNDER) - ROUNDER)
}

impl Unit {
    /// Appends each vertex's position, and after a point's its width in pixels.
    pub fn expand_billboards(self, expansion: &Expansion, sprites: Sprites, out: &mut Vec<f32>) {
        let each = sprites.shape.floats();
        let floats = sprites.count() * each;
        // Zeroing the room first would cost as much as filling it.
        out.reserve(floats);
        let room = &mut out.spare_capacity_mut()[..floats];
        let done = match self {
            Self::Scalar => 0,
            #[cfg(target_arch = "arm")]
            Self::Neon(neon) => neon.expand(expansion, sprites, room),
            #[cfg(target_pointer_width = "64")]
            Self::Wide => super::wide::expand(expansion, sprites, room),
        };
        match sprites.shape {
            Shape::Point => expansion.points(sprites.skip(done), &mut room[done * each..]),
            Shape::Quad => expansion.quads(sprites.skip(done), &mut room[done * each..]),
        }
        // SAFETY: the first `done` sprites and then all the rest were written, which is `floats`.
        unsafe { out.set_len(out.len() + floats) };
    }
}

//! The full-detail surface, and the boxes around its squares. A cell lies between four samples, and
//! its diagonal alternates like a chessboard, as repeated halving of a right triangle leaves it.

use crate::outdoors::Heightmap;
use crate::{Bounds, Ray};
use glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use std::fmt;

/// A node of the quadtree, in cells. Its side is a power of two, and it may overhang the far edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Square {
    pub corner: UVec2,
    pub side: u32,
}

pub(super) struct Field {
    pub map: Heightmap,
    pub size: Vec3,
    pub cells: UVec2,
    /// In metres.
    pub cell: Vec2,
    /// The metres between one sample value and the next.
    pub rise: f32,
    /// The slope, along each axis, of one sample value in one cell.
    gradient: Vec2,
    /// The least and greatest sample of each square, from the smallest squares up to the root.
    ranges: Vec<Vec<[u16; 2]>>,
}

/// The side of the smallest square whose range is kept.
const RANGED_SIDE: u32 = 8;

impl Field {
    pub fn new(map: &Heightmap, size: Vec3) -> Self {
        let cells = map.size() - 1;
        let (cell, rise) = (size.xz() / cells.as_vec2(), size.y / 65535.0);
        let (map, gradient) = (map.clone(), rise / cell);
        let mut field = Self { map, size, cells, cell, rise, gradient, ranges: Vec::new() };
        for side in (RANGED_SIDE.ilog2()..=field.root().side.ilog2()).map(|power| 1 << power) {
            let (across, down) = (cells.x.div_ceil(side), cells.y.div_ceil(side));
            let corners = (0..across * down).map(|at| UVec2::new(at % across, at / across) * side);
            let ranges = corners.map(|corner| field.find_range(Square { corner, side })).collect();
            field.ranges.push(ranges);
        }
        field
    }

    fn find_range(&self, square: Square) -> [u16; 2] {
        let mut range = [u16::MAX, 0];
        let mut widen = |[low, high]: [u16; 2]| range = [range[0].min(low), range[1].max(high)];
        let Square { corner, side } = square;
        if side > RANGED_SIDE {
            self.quarters(square).for_each(|quarter| widen(self.range(quarter)));
        } else {
            for z in corner.y..=corner.y + side {
                (corner.x..=corner.x + side).for_each(|x| widen([self.map.nearest(x, z); 2]));
            }
        }
        range
    }

    fn range(&self, square: Square) -> [u16; 2] {
        let side = square.side.max(RANGED_SIDE);
        let at = square.corner.y / side * self.cells.x.div_ceil(side) + square.corner.x / side;
        self.ranges[(side / RANGED_SIDE).ilog2() as usize][at as usize]
    }

    pub fn root(&self) -> Square {
        let side = self.cells.max_element().next_power_of_two().max(RANGED_SIDE);
        Square { corner: UVec2::ZERO, side }
    }

    /// Those that hold a cell.
    pub fn quarters(&self, square: Square) -> impl Iterator<Item = Square> + use<> {
        let (side, cells) = (square.side / 2, self.cells);
        let corners =
            [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|at| square.corner + at * side);
        let inside = corners.into_iter().filter(move |corner| corner.cmplt(cells).all());
        inside.map(move |corner| Square { corner, side })
    }

    pub fn bounds(&self, square: Square) -> Bounds {
        let [low, high] = self.range(square).map(|sample| f32::from(sample) * self.rise);
        let far = (square.corner + square.side).min(self.cells);
        Bounds::new(self.point(square.corner.as_vec2(), low), self.point(far.as_vec2(), high))
    }

    /// How far a skirt reaches past what it has to cover, so that rounding leaves no crack.
    pub fn overlap(&self) -> f32 {
        self.cell.x * 0.1
    }

    /// The height that no skirt hangs below.
    pub fn base(&self) -> f32 {
        f32::from(self.range(self.root())[0]) * self.rise - self.overlap()
    }

    /// From a place, in cells, to the terrain's space.
    pub fn point(&self, place: Vec2, height: f32) -> Vec3 {
        let flat = (place / self.cells.as_vec2() - 0.5) * self.size.xz();
        Vec3::new(flat.x, height, flat.y)
    }

    /// The place of a point that is over the terrain.
    pub fn place(&self, x: f32, z: f32) -> Option<Vec2> {
        let flat = Vec2::new(x, z);
        flat.abs().cmple(self.size.xz() * 0.5).all().then(|| self.nearest_place(flat))
    }

    pub fn nearest_place(&self, flat: Vec2) -> Vec2 {
        let cells = self.cells.as_vec2();
        (flat / self.cell + cells * 0.5).max(Vec2::ZERO).min(cells)
    }

    pub fn sample_height(&self, at: UVec2) -> f32 {
        f32::from(self.map.nearest(at.x, at.y)) * self.rise
    }

    /// The samples at the corners of the triangle over a place, each with its weight.
    fn triangle(&self, place: Vec2) -> [(UVec2, f32); 3] {
        let cell = place.as_uvec2().min(self.cells - 1);
        let Vec2 { x, y: z } = place - cell.as_vec2();
        // Mirrored across X where the diagonal runs the other way.
        let (left, right, x) =
            if (cell.x + cell.y).is_multiple_of(2) { (0, 1, x) } else { (1, 0, 1.0 - x) };
        let side = if x >= z { UVec2::new(right, 0) } else { UVec2::new(left, 1) };
        [
            (cell + UVec2::new(left, 0), 1.0 - x.max(z)),
            (cell + side, (x - z).abs()),
            (cell + UVec2::new(right, 1), x.min(z)),
        ]
    }

    /// Each corner's position and normal, anticlockwise from above.
    pub fn triangles_under(&self, bounds: &Bounds) -> impl Iterator<Item = [(Vec3, Vec3); 3]> {
        let [low, high] = [bounds.min(), bounds.max()]
            .map(|at| self.nearest_place(at.xz()).as_uvec2().min(self.cells - 1));
        let cells = (low.y..=high.y)
            .flat_map(move |z| (low.x..=high.x).map(move |x| UVec2::new(x, z).as_vec2()));
        cells.flat_map(|cell| [0.1, 0.9].map(|z| cell + Vec2::new(0.5, z))).map(|place| {
            let [a, b, c] = self.triangle(place).map(|(at, _)| {
                (
                    self.point(at.as_vec2(), self.sample_height(at)),
                    self.smooth_normal(at.as_vec2(), 1),
                )
            });
            if (b.0 - a.0).cross(c.0 - a.0).y > 0.0 { [a, b, c] } else { [a, c, b] }
        })
    }

    pub fn height(&self, place: Vec2) -> f32 {
        self.triangle(place).iter().map(|&(at, weight)| self.sample_height(at) * weight).sum()
    }

    pub fn face_normal(&self, place: Vec2) -> Vec3 {
        let [a, b, c] = self.triangle(place).map(|(at, _)| {
            let flat = (at.as_vec2() - place.floor()) * self.cell;
            Vec3::new(flat.x, self.sample_height(at), flat.y)
        });
        let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
        normal * normal.y.signum()
    }

    /// By the slope between the samples `reach` cells to either side.
    pub fn smooth_normal(&self, place: Vec2, reach: u32) -> Vec3 {
        self.blended_normal(self.triangle(place), reach)
    }

    /// The same, at a sample.
    pub fn sample_normal(&self, at: UVec2, reach: u32) -> Vec3 {
        self.normal_of(self.ascent(at, reach))
    }

    /// The height, the triangle's normal and the smooth one.
    pub fn surface(&self, place: Vec2) -> (f32, [Vec3; 2]) {
        let corners @ [a, b, c] = self.triangle(place);
        let sample = |at: UVec2| i32::from(self.map.nearest(at.x, at.y));
        // One short side runs along each axis.
        let ascent = [(a.0, b.0), (b.0, c.0)]
            .map(|(from, to)| (to.as_ivec2() - from.as_ivec2()) * (sample(to) - sample(from)));
        let height = corners.iter().map(|&(at, weight)| self.sample_height(at) * weight).sum();
        (
            height,
            [self.normal_of((ascent[0] + ascent[1]).as_vec2()), self.blended_normal(corners, 1)],
        )
    }

    fn blended_normal(&self, corners: [(UVec2, f32); 3], reach: u32) -> Vec3 {
        let [a, b, c] = corners.map(|(at, weight)| self.ascent(at, reach) * weight);
        self.normal_of(a + b + c)
    }

    /// In sample values for each cell.
    #[inline(always)]
    fn ascent(&self, at: UVec2, reach: u32) -> Vec2 {
        // Each plant asks three times, and nearly always away from the edges.
        if let (1, Some([[left, right], [back, front]])) = (reach, self.map.neighbours(at)) {
            let rise = |from, to| i32::from(to) - i32::from(from);
            return IVec2::new(rise(left, right), rise(back, front)).as_vec2() * 0.5;
        }
        let (low, high) = (at.saturating_sub(UVec2::splat(reach)), (at + reach).min(self.cells));
        let sample = |x, z| i32::from(self.map.nearest(x, z));
        let across = sample(high.x, at.y) - sample(low.x, at.y);
        let down = sample(at.x, high.y) - sample(at.x, low.y);
        IVec2::new(across, down).as_vec2() / (high - low).as_vec2()
    }

    fn normal_of(&self, ascent: Vec2) -> Vec3 {
        let slope = ascent * self.gradient;
        // glam's square root is in software, to give the same bits everywhere. So does the FPU's.
        let up = (slope.length_squared() + 1.0).sqrt().recip();
        Vec3::new(-slope.x * up, up, -slope.y * up)
    }

    /// The nearest hit within a square.
    pub fn cast(&self, ray: Ray, square: Square) -> Option<f32> {
        // The room above and below lets a ray change sides within the box of level ground.
        let room = Vec3::Y * (self.size.max_element() + ray.origin().y.abs()) * 1e-4;
        let bounds = self.bounds(square);
        let (enter, leave) = ray.span_in(&Bounds::new(bounds.min() - room, bounds.max() + room))?;
        if square.side == 1 {
            return self.cast_in_cell(ray, square.corner, enter, leave);
        }
        let mut quarters = [None; 4];
        let backwards = ray.direction().xz().cmplt(Vec2::ZERO).bitmask();
        for quarter in self.quarters(square) {
            let order = quarter.corner.cmpne(square.corner).bitmask() ^ backwards;
            quarters[order as usize] = Some(quarter);
        }
        quarters.into_iter().flatten().find_map(|quarter| self.cast(ray, quarter))
    }

    /// Finds where the ray changes sides. Neighbouring cells agree on its side at their border, so
    /// no ray slips between them.
    fn cast_in_cell(&self, ray: Ray, cell: UVec2, enter: f32, leave: f32) -> Option<f32> {
        let place = |distance| self.nearest_place(ray.at(distance).xz());
        let clearance = |distance| ray.at(distance).y - self.height(place(distance));
        let off_diagonal = |distance| {
            let Vec2 { x, y: z } = place(distance) - cell.as_vec2();
            if (cell.x + cell.y).is_multiple_of(2) { x - z } else { 1.0 - x - z }
        };
        let fold = zero_between(enter, leave, off_diagonal).unwrap_or(leave);
        zero_between(enter, fold, clearance).or_else(|| zero_between(fold, leave, clearance))
    }
}

/// Where a linear function is zero.
fn zero_between(from: f32, to: f32, function: impl Fn(f32) -> f32) -> Option<f32> {
    let (first, last) = (function(from), function(to));
    let share = if first == 0.0 { 0.0 } else { first / (first - last) };
    (0.0..=1.0).contains(&share).then_some(from + (to - from) * share)
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} over {} m", self.map, self.size)
    }
}

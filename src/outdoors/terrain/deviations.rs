//! How much the surface changes when a triangle is halved at a sample. Each figure includes those
//! of the halvings that depend on it, so one threshold always selects a mesh without cracks.

use super::field::Field;
use crate::outdoors::Heightmap;
use glam::UVec2;
use std::fmt;

/// Triangles that overhang the far edges have corners there, which are drawn at the edge. Of each
/// power of two, at most one multiple out there belongs to such a triangle, and gets a spare line.
const SPARE_LINES: u32 = Heightmap::MAX_SIDE.ilog2() + 1;

pub(super) struct Deviations {
    cells: UVec2,
    values: Vec<u16>,
}

impl Deviations {
    pub fn new(field: &Field) -> Self {
        let (cells, root) = (field.cells, field.root().side);
        let count = (cells + 1 + SPARE_LINES).element_product() as usize;
        let mut all = Self { cells, values: vec![0; count] };
        for half in (0..root.ilog2()).map(|power| 1 << power) {
            let lines = |first, cells: u32| (first..cells + half).step_by(2 * half as usize);
            // The middles of the squares' sides, and then of the squares.
            for (first_x, first_z) in [(half, 0), (0, half), (half, half)] {
                for z in lines(first_z, cells.y) {
                    for x in lines(first_x, cells.x) {
                        let value = all.find(&field.map, x, z, half);
                        if let Some(at) = all.index(x, z) {
                            all.values[at] = value;
                        }
                    }
                }
            }
        }
        all
    }

    /// In sample values.
    pub fn at(&self, x: u32, z: u32) -> u16 {
        self.index(x, z).map_or(0, |at| self.values[at])
    }

    fn index(&self, x: u32, z: u32) -> Option<usize> {
        let line = |at: u32, cells: u32| match at <= cells {
            true => Some(at),
            false => (at & (at - 1) < cells).then(|| cells + 1 + at.trailing_zeros()),
        };
        let width = self.cells.x + 1 + SPARE_LINES;
        Some((line(z, self.cells.y)? * width + line(x, self.cells.x)?) as usize)
    }

    fn find(&self, map: &Heightmap, x: u32, z: u32, half: u32) -> u16 {
        let (reach_x, reach_z) = (x & half, z & half);
        let (mut from_x, mut to_x) = (x - reach_x, x + reach_x);
        let (from_z, to_z) = (z - reach_z, z + reach_z);
        let is_square = reach_x == reach_z;
        if is_square && (x ^ z) & (2 * half) != 0 {
            (from_x, to_x) = (to_x, from_x);
        }
        let sample = |x, z| i32::from(map.nearest(x, z));
        let (from, to, real) = (sample(from_x, from_z), sample(to_x, to_z), sample(x, z));
        let own = if x + reach_x <= self.cells.x && z + reach_z <= self.cells.y {
            ((from + to - 2 * real).abs() / 2) as u16
        } else {
            // The middle of an overhanging triangle's long side is moved off centre.
            let share = |from: u32, at: u32, to: u32, cells: u32| {
                let (from, at, to) = (from.min(cells), at.min(cells), to.min(cells));
                at.abs_diff(from) as f32 / to.abs_diff(from).max(1) as f32
            };
            let (u, v) =
                (share(from_x, x, to_x, self.cells.x), share(from_z, z, to_z, self.cells.y));
            let miss = |bend: i32, u: f32, v: f32| {
                ((from - real) as f32 + (bend - from) as f32 * u + (to - bend) as f32 * v).abs()
            };
            miss(sample(to_x, from_z), u, v).max(miss(sample(from_x, to_z), v, u)) as u16
        };
        let step = half as i32;
        let dependents = match is_square {
            true => [(step, 0), (-step, 0), (0, step), (0, -step)],
            false if half == 1 => return own,
            false => {
                [(1, 1), (1, -1), (-1, 1), (-1, -1)].map(|(i, j)| (i * step / 2, j * step / 2))
            }
        };
        let of = |(i, j)| Some(self.at(x.checked_add_signed(i)?, z.checked_add_signed(j)?));
        dependents.into_iter().filter_map(of).fold(own, u16::max)
    }
}

impl fmt::Debug for Deviations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deviations").finish_non_exhaustive()
    }
}

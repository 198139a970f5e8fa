//! Finds the ground that stands against the sky, where a missing bump shows most.

use super::field::Field;
use super::focus::{Eye, Focus};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

/// Bearings are fixed to the terrain, so that turning does not change what they find.
const BEARINGS: u32 = 256;
/// The cosine of the widest angle from straight ahead that is searched.
const WIDEST: f32 = 0.5;
/// Each sample along a bearing is this much farther than the last.
const STRIDE: f32 = 1.04;
/// Ground this many pixels under the highest sample may have a peak between samples.
const MARGIN: f32 = 5.0;

/// Some of a chunk's 8x8 tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tiles(u64);

impl Tiles {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    /// Those under a rectangle, in a chunk that reaches from 0 to 1.
    fn under(min: Vec2, max: Vec2) -> u64 {
        let [min, max] = [min, max].map(|at| (at * 8.0).as_uvec2().min(UVec2::splat(7)));
        let row = (2u64 << max.x) - (1 << min.x);
        (min.y..=max.y).map(|z| row << (z * 8)).sum()
    }

    pub fn add(&mut self, at: Vec2) {
        if at.min_element() >= 0.0 && at.max_element() <= 1.0 {
            self.0 |= Self::under(at, at);
        }
    }

    pub fn come_within(self, reach: f32, of: Vec2) -> bool {
        self == Self::ALL || self.0 & Self::under(of - reach, of + reach) != 0
    }

    /// Whether these hold the others, and few more.
    pub fn serve(self, others: Self) -> bool {
        others.0 & !self.0 == 0 && (self.0 & !others.0).count_ones() <= 4
    }
}

/// Calls `found` with cells on or just under the skyline ahead.
pub(super) fn trace(field: &Field, focus: &Focus, forward: Vec3, mut found: impl FnMut(UVec2)) {
    let Eye::At(eye) = focus.eye else { return };
    let (ahead, start) = (forward.xz().normalize_or_zero(), field.cell.max_element() * 4.0);
    let farthest = (eye.xz().abs() + field.size.xz() * 0.5).length();
    let bearing = |n| Vec2::from_angle(n as f32 * std::f32::consts::TAU / BEARINGS as f32);
    for way in (0..BEARINGS).map(bearing).filter(|way| way.dot(ahead) > WIDEST) {
        let distances = std::iter::successors(Some(start), |distance| Some(distance * STRIDE));
        let mut samples = SmallVec::<[(UVec2, f32); 256]>::new();
        for distance in distances.take(samples.inline_size()).take_while(|&d| d < farthest) {
            let flat = eye.xz() + way * distance;
            if let Some(cell) = field.place(flat.x, flat.y).map(|place| (place + 0.5).as_uvec2()) {
                samples.push((cell, (field.sample_height(cell) - eye.y) / distance));
            }
        }
        let margin = MARGIN / focus.lens * (way * focus.scale.xz()).length() / focus.scale.y;
        let lowest = samples.iter().map(|sample| sample.1).fold(f32::MIN, f32::max) - margin;
        samples.iter().filter(|sample| sample.1 >= lowest).for_each(|sample| found(sample.0));
    }
}

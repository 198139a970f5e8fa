//! Builds a chunk by halving right triangles until each is good enough for the camera. Chunks are
//! built at different times, so their edges differ a little: a skirt hangs in each gap.

use super::Terrain;
use super::focus::{Eye, Focus};
use super::pool::Order;
use super::skyline::Tiles;
use crate::{Bounds, Geometry, Topology};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// Within this many steps of the camera, every triangle is of the smallest size.
const FULL_DETAIL_STEPS: f32 = 16.0;
/// Light, colour and fog are worked out at the vertices, so even level ground needs some.
const WIDEST_ANGLE: f32 = 0.125;
/// Lamps have the vertices that they need as far away as this many of their sides.
const LAMP_SIDES: f32 = 40.0;
/// All the halvings that depend on one lie within this many of its long sides.
const DEPENDENTS_RADIUS: f32 = 1.25;
/// Far normals average the slope over this angle, or sparse vertices would pick up stray bumps.
const NORMAL_ANGLE: f32 = 0.012;
/// In tolerances. The deviations of several halvings can add up, and a neighbour may be relaxed.
const SKIRT_DEPTH: f32 = 12.0;

/// The tolerance is multiplied by this outside the tiles that are to be sharp.
pub(super) const RELAXED: f32 = 3.0;

/// Keeps its memory from chunk to chunk.
#[derive(Debug)]
pub(super) struct Mesher {
    geometry: Geometry,
    numbers: FxHashMap<(UVec2, Tier), u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Tier {
    Surface,
    Hem,
}

/// One chunk in the making. Corners are counted in steps, which are cells or parts of them.
struct Job<'a> {
    mesher: &'a mut Mesher,
    terrain: &'a Terrain,
    focus: Focus,
    leeway: f32,
    sharp: Tiles,
    bounds: Bounds,
    first: UVec2,
    last: UVec2,
    /// The terrain's far corner.
    end: UVec2,
    /// The longer side of a step, in the world's metres.
    step: f32,
    /// The deviation, in sample values, that is tolerated for each metre of distance.
    tolerated: f32,
    first_tile: Vec2,
}

impl Default for Mesher {
    fn default() -> Self {
        let geometry = Geometry::new(Topology::Triangles, []);
        Self { geometry, numbers: FxHashMap::default() }
    }
}

impl Mesher {
    /// The chunk is good for any eye within `leeway` metres of the focus.
    pub fn build(&mut self, terrain: &Terrain, order: Order) -> &Geometry {
        let Order { square, focus, leeway, sharp } = order;
        self.geometry.clear();
        self.numbers.clear();
        let (field, steps) = (&terrain.field, terrain.steps_a_cell);
        let (first, last) = (square.corner * steps, (square.corner + square.side) * steps);
        let bounds = field.bounds(square);
        let mut job = Job {
            mesher: self,
            terrain,
            focus,
            leeway,
            sharp,
            bounds,
            first,
            last,
            end: field.cells * steps,
            step: terrain.step(&focus),
            tolerated: terrain.tolerance / (focus.lens * field.rise * focus.scale.y),
            first_tile: (bounds.center().xz() / terrain.tile).round(),
        };
        let mut corners = [first, first.with_y(last.y), last, first.with_x(last.x)];
        if !(square.corner / square.side).element_sum().is_multiple_of(2) {
            corners.rotate_left(1);
        }
        let [a, b, c, d] = corners;
        let diagonal = (last.x - first.x) as f32 * std::f32::consts::SQRT_2;
        job.refine(c, a, b, diagonal);
        job.refine(a, c, d, diagonal);
        &self.geometry
    }
}

impl Job<'_> {
    /// The corners run counter-clockwise from above, and the side from `a` to `b` is `length` long.
    fn refine(&mut self, a: UVec2, b: UVec2, apex: UVec2, length: f32) {
        if a.min(b).min(apex).cmpge(self.end).any() {
            return;
        }
        let middle = (a + b) / 2;
        if length > 1.5 && self.needs(middle, length * self.step) {
            let length = length * std::f32::consts::FRAC_1_SQRT_2;
            self.refine(apex, a, middle, length);
            self.refine(b, apex, middle, length);
            return;
        }
        let [a, b, c] = [a, b, apex].map(|corner| corner.min(self.end));
        if (b.as_vec2() - a.as_vec2()).perp_dot(c.as_vec2() - a.as_vec2()) != 0.0 {
            self.triangle([a, b, c].map(|corner| (corner, Tier::Surface)));
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if self.may_show_gap(from, to) {
                    self.triangle([(to, Tier::Surface), (from, Tier::Surface), (from, Tier::Hem)]);
                    self.triangle([(to, Tier::Surface), (from, Tier::Hem), (to, Tier::Hem)]);
                }
            }
        }
    }

    fn place(&self, corner: UVec2) -> Vec2 {
        corner.as_vec2() / self.terrain.steps_a_cell as f32
    }

    /// To the chunk's whole range of heights, so that neighbouring corners differ as on a map.
    fn distance(&self, corner: UVec2) -> f32 {
        let low = self.terrain.field.point(self.place(corner), self.bounds.min().y);
        self.focus.distance(low, low.with_y(self.bounds.max().y))
    }

    /// Never true of a corner unless it is of those that it depends on, which keeps cracks out.
    fn needs(&self, corner: UVec2, length: f32) -> bool {
        let distance = self.distance(corner) - self.leeway - length * DEPENDENTS_RADIUS;
        let steps = self.terrain.steps_a_cell;
        let deviation = match (corner.x | corner.y) & (steps - 1) {
            0 => self.terrain.deviations.at(corner.x >> steps.ilog2(), corner.y >> steps.ilog2()),
            _ => 0,
        };
        let (deviation, tolerated) = (f32::from(deviation), distance * self.tolerated);
        let is_sharp = || {
            let side = (self.last.x - self.first.x) as f32;
            let reach = length / self.step * DEPENDENTS_RADIUS;
            self.sharp.come_within(reach / side, (corner - self.first).as_vec2() / side)
        };
        distance < FULL_DETAIL_STEPS * self.step
            || length > distance * WIDEST_ANGLE
            || length
                > self.focus.lamp_side * 1.5
                    + 0f32.max(distance - self.focus.lamp_side * LAMP_SIDES) * WIDEST_ANGLE
            || deviation > tolerated * RELAXED
            || (deviation > tolerated && is_sharp())
            || (self.terrain.tolerance == 0.0 && length > 1.5 * self.step * steps as f32)
    }

    /// Whether an edge borders another chunk, and faces the camera.
    fn may_show_gap(&self, from: UVec2, to: UVec2) -> bool {
        (0..2).any(|axis| {
            let line = from[axis];
            let outwards = match line {
                _ if line != to[axis] || line == 0 || line == self.end[axis] => return false,
                _ if line == self.first[axis] => -1.0,
                _ if line == self.last[axis] => 1.0,
                _ => return false,
            };
            let Eye::At(eye) = self.focus.eye else { return true };
            let to_eye = (eye - self.terrain.field.point(self.place(from), 0.0)) * self.focus.scale;
            to_eye.xz()[axis] * outwards >= -self.leeway
        })
    }

    fn triangle(&mut self, corners: [(UVec2, Tier); 3]) {
        for corner in corners {
            let next = self.mesher.numbers.len() as u32;
            let number = *self.mesher.numbers.entry(corner).or_insert(next);
            if number == next {
                self.add_vertex(corner);
            }
            self.mesher.geometry.indices_mut().push(number);
        }
    }

    fn add_vertex(&mut self, (corner, tier): (UVec2, Tier)) {
        let (terrain, field, place) = (self.terrain, &self.terrain.field, self.place(corner));
        let mut position = field.point(place, field.height(place));
        let distance = self.focus.distance(position, position);
        let cell = self.step * terrain.steps_a_cell as f32;
        let reach = ((distance * NORMAL_ANGLE / cell) as u32).clamp(1, 16);
        let normal = field.smooth_normal(place, reach);
        let color = terrain.color(position.y, normal);
        if tier == Tier::Hem {
            let gap = (distance + self.leeway) * SKIRT_DEPTH * terrain.tolerance / self.focus.lens;
            position -=
                Vec3::Y * ((gap / self.focus.scale.y).min(field.size.y) + field.cell.x * 0.1);
        }
        let geometry = &mut self.mesher.geometry;
        geometry.positions_mut().push(position);
        geometry.normals_mut().push(normal);
        geometry.colors_mut().push(color);
        geometry.uvs_mut().push(position.xz() / terrain.tile - self.first_tile);
    }
}

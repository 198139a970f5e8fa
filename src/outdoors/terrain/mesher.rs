//! Builds a chunk by halving right triangles until each is good enough for the camera. Chunks are
//! built at different times, so their edges differ a little: a skirt hangs in each gap.
//! The terrain's rim has one down to a level base, which hides the others from outside.

use super::Terrain;
use super::detail::Detail;
use super::order::{Order, Skirts};
use super::pins::Pins;
use crate::scene::WorkBudget;
use crate::{Geometry, Topology};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// Far normals average the slope over this angle, or sparse vertices would pick up stray bumps.
const NORMAL_ANGLE: f32 = 0.012;
/// In tolerances. The deviations of several halvings can add up, and a neighbour may be relaxed.
const SKIRT_DEPTH: f32 = 12.0;

const TRIANGLE_WORK: usize = 330;
const VERTEX_WORK: usize = 800;

/// Keeps its memory from chunk to chunk.
#[derive(Debug)]
pub(super) struct Mesher {
    geometry: Geometry,
    numbers: FxHashMap<(UVec2, Tier), u32>,
    /// Those that are still to be halved or added, the next one last.
    triangles: Vec<Triangle>,
    job: Option<Job>,
    /// That of the last job, for its memory.
    spent: Option<Detail>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Tier {
    Surface,
    Hem,
}

/// Corners are counted in steps, which are cells or parts of them. They run counter-clockwise from
/// above, and the last is the right angle.
#[derive(Clone, Copy, Debug)]
struct Triangle {
    corners: [UVec2; 3],
    halvings: usize,
}

/// The chunk in the making.
#[derive(Debug)]
struct Job {
    order: Order,
    detail: Detail,
    skirts: Skirts,
    first: UVec2,
    last: UVec2,
    /// The terrain's far corner.
    end: UVec2,
    /// In the terrain's space.
    origin: Vec2,
    step: Vec2,
    floor: f32,
    base: f32,
    /// The cells that a normal reaches over, for each metre of distance.
    normal_reach: f32,
    tiles_a_metre: f32,
    first_tile: Vec2,
}

impl Default for Mesher {
    fn default() -> Self {
        let geometry = Geometry::new(Topology::Triangles, []);
        Self {
            geometry,
            numbers: FxHashMap::default(),
            triangles: Vec::new(),
            job: None,
            spent: None,
        }
    }
}

impl Mesher {
    pub fn order(&self) -> Option<&Order> {
        self.job.as_ref().map(|job| &job.order)
    }

    /// Drops any chunk that it was making.
    pub fn begin(&mut self, terrain: &Terrain, pins: &Pins, order: Order) {
        let last_pin = pins.latest();
        let order = Order { last_pin, pin_weight: pins.weight(order.square, last_pin), ..order };
        let (field, steps, square) = (&terrain.field, terrain.steps_a_cell, order.square);
        let (first, last) = (square.corner * steps, (square.corner + square.side) * steps);
        let bounds = field.bounds(square);
        let mut corners = [first, first.with_y(last.y), last, first.with_x(last.x)];
        if !(square.corner / square.side).element_sum().is_multiple_of(2) {
            corners.rotate_left(1);
        }
        let [a, b, c, d] = corners;
        self.geometry.clear();
        self.numbers.clear();
        self.triangles.clear();
        self.triangles
            .extend([[a, c, d], [c, a, b]].map(|corners| Triangle { corners, halvings: 0 }));
        self.job = Some(Job {
            order,
            detail: Detail::new((terrain, pins), &order, &bounds, self.spent.take()),
            skirts: order.skirts(field),
            first,
            last,
            end: field.cells * steps,
            origin: field.size.xz() * -0.5,
            step: field.cell / steps as f32,
            floor: bounds.min().y,
            base: field.base(),
            normal_reach: NORMAL_ANGLE / (terrain.step(&order.focus) * steps as f32),
            tiles_a_metre: terrain.tile.recip(),
            first_tile: (bounds.center().xz() / terrain.tile).round(),
        });
    }

    /// Gives the chunk once it is whole, and the budget also has `handling` for each of its vertices.
    pub fn go_on(
        &mut self,
        terrain: &Terrain,
        budget: &mut WorkBudget,
        handling: usize,
    ) -> Option<(Order, &Geometry)> {
        let Self { geometry, numbers, triangles, job, spent } = self;
        let own = job.as_ref()?;
        while !budget.is_spent()
            && let Some(Triangle { corners: corners @ [a, b, apex], halvings }) = triangles.pop()
        {
            if a.min(b).min(apex).cmpge(own.end).any() {
                continue;
            }
            let middle = (a + b) / 2;
            if own.detail.needs(terrain, middle, halvings) {
                let halves = [[b, apex, middle], [apex, a, middle]];
                triangles
                    .extend(halves.map(|corners| Triangle { corners, halvings: halvings + 1 }));
                continue;
            }
            let before = numbers.len();
            own.add(corners, &mut |corners| {
                for corner in corners {
                    let next = numbers.len() as u32;
                    let number = *numbers.entry(corner).or_insert(next);
                    if number == next {
                        own.add_vertex(terrain, corner, geometry);
                    }
                    geometry.indices_mut().push(number);
                }
            });
            budget.spend(2 * TRIANGLE_WORK + (numbers.len() - before) * VERTEX_WORK);
        }
        let is_done = triangles.is_empty() && budget.try_spend(numbers.len() * handling);
        let Job { order, detail, .. } = job.take_if(|_| is_done)?;
        *spent = Some(detail);
        Some((order, &*geometry))
    }
}

impl Job {
    /// Gives a triangle, and those of its skirts.
    fn add(&self, corners: [UVec2; 3], triangle: &mut impl FnMut([(UVec2, Tier); 3])) {
        let [a, b, c] = corners.map(|corner| corner.min(self.end));
        let [ab, ac] = [b, c].map(|it| (it.as_ivec2() - a.as_ivec2()).to_array().map(i64::from));
        if ab[0] * ac[1] == ab[1] * ac[0] {
            return;
        }
        triangle([a, b, c].map(|corner| (corner, Tier::Surface)));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            if self.has_skirt(from, to) {
                triangle([(to, Tier::Surface), (from, Tier::Surface), (from, Tier::Hem)]);
                triangle([(to, Tier::Surface), (from, Tier::Hem), (to, Tier::Hem)]);
            }
        }
    }

    fn has_skirt(&self, from: UVec2, to: UVec2) -> bool {
        (0..2).any(|axis| {
            let lies_on = |edge: UVec2| from[axis] == edge[axis] && to[axis] == edge[axis];
            lies_on(self.first) && self.skirts.low.test(axis)
                || lies_on(self.last.min(self.end)) && self.skirts.high.test(axis)
        })
    }

    fn add_vertex(&self, terrain: &Terrain, (corner, tier): (UVec2, Tier), into: &mut Geometry) {
        let (field, focus, steps) = (&terrain.field, &self.order.focus, terrain.steps_a_cell);
        let flat = self.origin + corner.as_vec2() * self.step;
        let at = |height| Vec3::new(flat.x, height, flat.y);
        let reach = |distance: f32| ((distance * self.normal_reach) as u32).clamp(1, 16);
        let distance = self.detail.distance_squared(corner).sqrt();
        let (mut position, mut normal) = if (corner.x | corner.y) & (steps - 1) == 0 {
            let sample = corner >> steps.ilog2();
            (at(field.sample_height(sample)), field.sample_normal(sample, reach(distance)))
        } else {
            let place = corner.as_vec2() / steps as f32;
            (at(field.height(place)), field.smooth_normal(place, reach(distance)))
        };
        let (mut height, mut unfolded) = (position.y, flat);
        if tier == Tier::Hem {
            let outward =
                Vec2::from(corner.cmpeq(self.end)) - Vec2::from(corner.cmpeq(UVec2::ZERO));
            if let Some(outward) = outward.try_normalize() {
                // The rim is lit, coloured and textured as a cliff.
                unfolded += outward * (position.y - self.base);
                (height, position.y) = (self.base, self.base);
                normal = Vec3::new(outward.x, 0.0, outward.y);
            } else {
                // From the floor, since the neighbour may be a rough stand-in.
                let gap =
                    (distance + self.order.leeway) * SKIRT_DEPTH * terrain.tolerance / focus.lens;
                position.y = (self.floor - gap / focus.scale.y - field.overlap()).max(self.base);
            }
        }
        into.colors_mut().push(terrain.color(height, normal));
        into.positions_mut().push(position);
        into.normals_mut().push(normal);
        into.uvs_mut().push(unfolded * self.tiles_a_metre - self.first_tile);
    }
}

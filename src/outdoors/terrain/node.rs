//! A terrain in a scene: the chunks that each camera sees, and queries in the world's space.

use super::field::Square;
use super::focus::Focus;
use super::mesher::{Mesher, RELAXED};
use super::pool::{Order, Pool};
use super::skyline::Tiles;
use super::{Terrain, skyline};
use crate::scene::{Component, DrawCache, DrawItem, ItemKind, Pickable, Renderable, Viewer};
use crate::{Bounds, Color, Hit, Mesh, NodeId, NodeMut, Ray, Scene};
use glam::{Affine3, Vec3};
use std::cmp::Reverse;

/// The side of the smallest chunk, in steps.
const SMALLEST_CHUNK: u32 = 32;
/// A chunk is quartered when it is nearer than this many of its widths.
const NEAREST_WIDTHS: f32 = 0.6;
/// The triangles that one more draw has to save.
const TRIANGLES_A_DRAW: f32 = 100.0;
/// How far the camera moves before a chunk is built again: a share of the distance, or some steps.
const LEEWAY: f32 = 0.1;
const LEAST_LEEWAY_STEPS: f32 = 3.0;
/// Past this many triangles in a picture, the ground under the skyline is relaxed.
const BUDGET: usize = 24_000;

#[derive(Debug)]
struct Seen {
    square: Square,
    mesh: Mesh,
    skyline: Tiles,
}

#[derive(Clone, Debug)]
struct TerrainNode {
    terrain: Terrain,
}

/// Chooses and builds the levels of detail.
struct Chunks {
    terrain: Terrain,
    pool: Pool,
    mesher: Mesher,
    /// Empty between pictures.
    seen: Vec<Seen>,
}

impl Chunks {
    fn new(terrain: &Terrain) -> Self {
        Self {
            terrain: terrain.clone(),
            pool: Pool::default(),
            mesher: Mesher::default(),
            seen: Vec::new(),
        }
    }

    fn visit(&mut self, square: Square, viewer: &Viewer, focus: Focus) {
        if !self.is_seen(square, viewer, &focus) {
            return;
        }
        let bounds = self.terrain.field.bounds(square);
        let distance = focus.distance_to(&bounds);
        let can_split = square.side > (SMALLEST_CHUNK / self.terrain.steps_a_cell).max(1);
        if !can_split || distance >= focus.width(bounds.size()) * NEAREST_WIDTHS {
            let Some(mesh) = self.chunk(square, focus, Tiles::ALL) else { return };
            let triangles = mesh.geometry().triangle_count() as f32;
            let may_pay = can_split && triangles > TRIANGLES_A_DRAW;
            if !may_pay || !self.culling_pays(square, triangles, viewer, &focus) {
                return self.seen.push(Seen { square, mesh, skyline: Tiles::NONE });
            }
        }
        let quarters = self.terrain.field.quarters(square);
        quarters.for_each(|quarter| self.visit(quarter, viewer, focus));
    }

    fn is_seen(&self, square: Square, viewer: &Viewer, focus: &Focus) -> bool {
        let bounds = self.terrain.field.bounds(square);
        // A coarse neighbour's edge may lie outside this box, with only this chunk's skirt between.
        let gap = focus.distance_to(&bounds) * 2.0 * RELAXED * self.terrain.tolerance / focus.lens;
        let margin = Vec3::Y * gap / focus.scale.y;
        viewer.frustum.sees(&Bounds::new(bounds.min() - margin, bounds.max() + margin))
    }

    /// Whether the quarters that are out of view hold enough triangles to pay for the added draws.
    fn culling_pays(&self, square: Square, triangles: f32, viewer: &Viewer, focus: &Focus) -> bool {
        let quarters = || self.terrain.field.quarters(square);
        let seen =
            quarters().filter(|&quarter| self.is_seen(quarter, viewer, focus)).count() as f32;
        triangles * (1.0 - seen / quarters().count() as f32) > (seen - 1.0) * TRIANGLES_A_DRAW
    }

    /// Relaxes as few chunks as it takes, the heaviest first.
    fn meet_budget(&mut self, viewer: &Viewer, focus: Focus) {
        let weight = |seen: &Seen| seen.mesh.geometry().triangle_count();
        let is_over = |all: &[Seen]| all.iter().map(weight).sum::<usize>() > BUDGET;
        if !is_over(&self.seen) || self.terrain.tolerance == 0.0 {
            return;
        }
        skyline::trace(&self.terrain.field, &focus, viewer.forward, |cell| {
            for Seen { square, skyline, .. } in &mut self.seen {
                skyline.add((cell.as_vec2() - square.corner.as_vec2()) / square.side as f32);
            }
        });
        self.seen.sort_unstable_by_key(|seen| Reverse(weight(seen)));

        for at in 0..self.seen.len() {
            let Seen { square, skyline, .. } = self.seen[at];
            if is_over(&self.seen)
                && let Some(mesh) = self.chunk(square, focus, skyline)
            {
                self.seen[at].mesh = mesh;
            }
        }
    }

    fn chunk(&mut self, square: Square, focus: Focus, sharp: Tiles) -> Option<Mesh> {
        self.pool.find(square, &focus, sharp).or_else(|| {
            let distance = focus.distance_to(&self.terrain.field.bounds(square));
            let leeway = (distance * LEEWAY).max(self.terrain.step(&focus) * LEAST_LEEWAY_STEPS);
            let order = Order { square, focus, leeway, sharp };
            self.pool.insert(order, self.mesher.build(&self.terrain, order))
        })
    }
}

impl Renderable for TerrainNode {
    fn collect(&self, viewer: &Viewer, cache: &mut DrawCache, items: &mut Vec<DrawItem>) {
        let (chunks, focus) = (cache.get_or(|| Chunks::new(&self.terrain)), Focus::of(viewer));
        chunks.pool.begin_picture();
        chunks.visit(self.terrain.field.root(), viewer, focus);
        chunks.meet_budget(viewer, focus);
        items.extend(chunks.seen.drain(..).map(|Seen { mesh, .. }| {
            let material = self.terrain.material.clone();
            DrawItem { mesh, material, model: viewer.to_world, kind: ItemKind::Mesh }
        }));
    }

    fn can_cast_shadow(&self) -> bool {
        true
    }

    fn variants(&self, items: &mut Vec<DrawItem>) {
        let cube = Mesh::cube(1.0).geometry().clone().with_colors([Color::WHITE; 24]);
        items.extend(
            Mesh::new(cube)
                .map(|like| DrawItem::variant(&like, &self.terrain.material, ItemKind::Mesh)),
        );
    }
}

impl Pickable for TerrainNode {
    fn cast(&self, ray: Ray) -> Option<(f32, Vec3)> {
        let (distance, bounds) = (self.terrain.cast(ray)?, self.terrain.bounds());
        // Rounding may put a hit at the edge just past it.
        let point = ray.at(distance).clamp(bounds.min(), bounds.max());
        Some((distance, self.terrain.normal_at(point.x, point.z).unwrap_or(Vec3::Y)))
    }

    fn bounds(&self) -> Bounds {
        self.terrain.bounds()
    }

    fn triangles_in(&self, bounds: &Bounds, found: &mut dyn FnMut([(Vec3, Vec3); 3])) {
        if bounds.overlaps(&self.terrain.bounds()) {
            self.terrain.field.triangles_under(bounds).for_each(found);
        }
    }
}

impl Component for TerrainNode {
    fn noun(&self) -> &'static str {
        "terrain"
    }

    fn as_pickable(&self) -> Option<&dyn Pickable> {
        Some(self)
    }
}

impl Scene {
    /// Adds a node that shows a terrain.
    pub fn add_terrain(&mut self, terrain: &Terrain) -> NodeMut<'_> {
        self.add_component(TerrainNode { terrain: terrain.clone() })
    }

    /// The terrain that a node shows, if it shows one.
    pub fn terrain(&self, id: NodeId) -> Option<&Terrain> {
        self.component::<TerrainNode>(id).map(|node| &node.terrain)
    }

    /// The point of a node's terrain that is straight below or above a point, both in the world.
    /// If a tilted terrain has several, it is the highest.
    pub fn ground(&self, id: NodeId, point: Vec3) -> Option<Vec3> {
        let (terrain, to_world) =
            (self.terrain(id)?, Affine3::from_mat4(self.get(id)?.world_matrix()));
        let above = terrain.bounds().transformed(&to_world).max().y + 1.0;
        let ray = Ray::new(point.with_y(above), Vec3::NEG_Y);
        self.cast_terrain(id, ray).map(|hit| hit.point())
    }

    /// Where a ray in the world meets a node's terrain, from above or below.
    pub fn cast_terrain(&self, id: NodeId, ray: Ray) -> Option<Hit> {
        self.cast_component_of(id, ray)
    }
}

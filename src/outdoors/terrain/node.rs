//! A terrain in a scene: the chunks that each camera sees, and queries in the world's space.

use super::Terrain;
use super::field::Square;
use super::focus::Focus;
use super::mesher::Mesher;
use super::pool::{Order, Pool};
use crate::scene::{Effect, Kind, Piece, Viewer, inverse};
use crate::{Bounds, NodeId, NodeMut, Ray, Scene};
use glam::{Affine3, Vec3};

/// The side of the smallest chunk, in steps.
const SMALLEST_CHUNK: u32 = 32;
/// A chunk is quartered when it is nearer than this many of its widths.
const NEAREST_WIDTHS: f32 = 0.9;
/// How far the camera moves before a chunk is built again: a share of the distance, or some steps.
const LEEWAY: f32 = 0.12;
const LEAST_LEEWAY_STEPS: f32 = 3.0;

#[derive(Debug)]
struct TerrainNode {
    terrain: Terrain,
    pool: Pool,
    mesher: Mesher,
}

impl TerrainNode {
    fn new(terrain: &Terrain) -> Self {
        Self { terrain: terrain.clone(), pool: Pool::default(), mesher: Mesher::default() }
    }

    fn visit(&mut self, square: Square, viewer: &Viewer, focus: Focus, pieces: &mut Vec<Piece>) {
        let terrain = &self.terrain;
        let bounds = terrain.field.bounds(square);
        let distance = focus.distance_to(&bounds);
        // A coarse neighbour's edge may lie outside this box, with only this chunk's skirt between.
        let margin = Vec3::Y * (distance * 2.0 * terrain.tolerance / focus.lens / focus.scale.y);
        if !viewer.frustum.sees(&Bounds::new(bounds.min() - margin, bounds.max() + margin)) {
            return;
        }
        if square.side > (SMALLEST_CHUNK / terrain.steps_a_cell).max(1)
            && distance < focus.width(bounds.size()) * NEAREST_WIDTHS
        {
            let quarters = terrain.field.quarters(square);
            return quarters.for_each(|quarter| self.visit(quarter, viewer, focus, pieces));
        }
        let mesh = self.pool.find(square, &focus).or_else(|| {
            let leeway = (distance * LEEWAY).max(terrain.step(&focus) * LEAST_LEEWAY_STEPS);
            let built = self.mesher.build(terrain, square, focus, leeway);
            self.pool.insert(Order { square, focus, leeway }, built)
        });
        let (material, model) = (terrain.material.clone(), viewer.to_world);
        pieces.extend(mesh.map(|mesh| Piece { mesh, material, model, kind: Kind::Mesh }));
    }
}

impl Effect for TerrainNode {
    fn emit(&mut self, viewer: &Viewer, pieces: &mut Vec<Piece>) {
        self.pool.begin_picture();
        self.visit(self.terrain.field.root(), viewer, Focus::of(viewer), pieces);
    }

    fn boxed_clone(&self) -> Box<dyn Effect> {
        Box::new(Self::new(&self.terrain))
    }
}

impl Scene {
    /// Adds a node that shows a terrain.
    pub fn add_terrain(&mut self, terrain: &Terrain) -> NodeMut<'_> {
        self.add_effect(TerrainNode::new(terrain))
    }

    /// The terrain that a node shows, if it shows one.
    pub fn terrain(&self, id: NodeId) -> Option<&Terrain> {
        self.effect::<TerrainNode>(id).map(|node| &node.terrain)
    }

    /// The point of a node's terrain that is straight below or above a point, both in the world.
    /// If a tilted terrain has several, it is the highest.
    pub fn ground(&self, id: NodeId, point: Vec3) -> Option<Vec3> {
        let (terrain, to_world) = self.placed_terrain(id)?;
        let above = terrain.bounds().transformed(&to_world).max().y + 1.0;
        let ray = Ray::new(point.with_y(above), Vec3::NEG_Y);
        self.cast_terrain(id, ray).map(|distance| ray.at(distance))
    }

    /// How far along a ray in the world a node's terrain is, from above or below.
    pub fn cast_terrain(&self, id: NodeId, ray: Ray) -> Option<f32> {
        let (terrain, to_world) = self.placed_terrain(id)?;
        let to_node = inverse(&to_world)?;
        let direction = to_node.transform_vector3(ray.direction());
        let distance = terrain.cast(Ray::new(to_node.transform_point3(ray.origin()), direction))?;
        Some(distance / direction.length())
    }

    fn placed_terrain(&self, id: NodeId) -> Option<(&Terrain, Affine3)> {
        Some((self.terrain(id)?, Affine3::from_mat4(self.get(id)?.world_matrix())))
    }
}

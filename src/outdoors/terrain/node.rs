//! A terrain in a scene, and queries in the world's space.

use super::Terrain;
use super::chunks::Chunks;
use super::pins::Pins;
use crate::scene::{Component, DrawCache, DrawItem, ItemKind, Pickable, Renderable, Viewer};
use crate::{Bounds, Color, Hit, Mesh, NodeId, NodeMut, Ray, Scene};
use glam::{Affine3, Vec3};

#[derive(Clone, Debug)]
struct TerrainNode {
    terrain: Terrain,
    pins: Pins,
}

impl Renderable for TerrainNode {
    fn collect(&self, viewer: &Viewer, cache: &mut DrawCache, items: &mut Vec<DrawItem>) {
        cache.workshop_or(|| Chunks::new(&self.terrain)).collect(viewer, &self.pins, items);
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

    fn take_decal(&mut self, bounds: Bounds, decal: &Mesh) {
        self.pins.add(&self.terrain.field, bounds, decal);
    }

    fn as_pickable(&self) -> Option<&dyn Pickable> {
        Some(self)
    }
}

impl Scene {
    /// Adds a node that shows a terrain.
    pub fn add_terrain(&mut self, terrain: &Terrain) -> NodeMut<'_> {
        self.add_component(TerrainNode { terrain: terrain.clone(), pins: Pins::default() })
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

//! What a ray meets in a scene.

use super::{NodeId, Scene, Slot};
use crate::Ray;
use glam::Vec3;

/// Where a ray met a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    node: NodeId,
    distance: f32,
    point: Vec3,
}

impl Hit {
    /// The node whose mesh it met.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// How far along the ray.
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// The point, in the world.
    pub fn point(&self) -> Vec3 {
        self.point
    }
}

impl Scene {
    /// The nearest triangle of a visible mesh that a ray meets, from either side.
    /// It tries every triangle of each mesh whose box the ray crosses.
    pub fn pick(&self, ray: Ray) -> Option<Hit> {
        // The test is made in the world, since a flattened node has no way back from there.
        let hit = |(slot, world)| {
            let mesh = &self.drawables.get(slot)?.mesh;
            ray.span_in(&mesh.bounds()?.transformed(&world))?;
            let triangles = mesh.geometry().triangles();
            let distance = triangles
                .filter_map(|t| ray.distance_to_triangle(t.map(|p| world.transform_point3(p))))
                .reduce(f32::min)?;
            Some(Hit { node: self.graph.id(slot), distance, point: ray.at(distance) })
        };
        let shown = self.graph.subtree_worlds(Slot::ROOT, |slot| !self.graph.is_hidden(slot));
        shown.filter_map(hit).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

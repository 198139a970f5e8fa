//! What a ray meets in a scene.

use super::{Node, NodeId, Scene, transform};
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
        let hit = |node: Node| {
            let mesh = node.mesh().filter(|_| node.is_visible_in_tree())?;
            let local = ray.transformed(&transform::inverse(&node.world())?);
            local.span_in(&mesh.bounds()?)?;
            let triangles = mesh.geometry().triangles();
            let distance =
                triangles.filter_map(|t| local.distance_to_triangle(t)).reduce(f32::min)?;
            Some(Hit { node: node.id(), distance, point: ray.at(distance) })
        };
        self.nodes().filter_map(hit).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

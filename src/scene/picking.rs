//! What a ray meets in a scene.

use super::{NodeId, Scene, Slot, inverse};
use crate::Ray;
use glam::{Affine3, Vec3};

/// Where a ray or a moving shape met a mesh, a terrain or a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    node: NodeId,
    distance: f32,
    point: Vec3,
    normal: Vec3,
}

impl Hit {
    /// The normal may have any length, and either sign.
    pub(crate) fn new(node: NodeId, ray: Ray, distance: f32, normal: Vec3) -> Self {
        Self { node, distance, point: ray.at(distance), normal: ray.facing(normal) }
    }

    /// For a shape, which touches off the line that it moves along.
    #[cfg(feature = "physics")]
    pub(crate) fn with_point(self, point: Vec3) -> Self {
        Self { point, ..self }
    }

    /// The node that it met.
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

    /// The surface's unit normal, which faces the ray.
    pub fn normal(&self) -> Vec3 {
        self.normal
    }
}

impl Scene {
    /// The nearest triangle of a visible mesh or terrain that a ray meets, from either side.
    /// It tries every triangle of each mesh whose box the ray crosses, and passes through decals.
    pub fn pick(&self, ray: Ray) -> Option<Hit> {
        // The test is made in the world, since a flattened node has no way back from there.
        let hit = |(slot, world)| {
            let Some(instance) = self.mesh_at(slot) else {
                return self.cast_component(slot, &world, ray);
            };
            let bounds =
                self.loose_bounds(slot).filter(|_| !instance.material.surface().is_decal)?;
            ray.span_in(&bounds.transformed(&world))?;
            let mesh = self.posed_mesh(slot).filter(|mesh| mesh.bounds().is_some())?;
            let triangles =
                mesh.geometry().triangles().map(|t| t.map(|p| world.transform_point3(p)));
            let met = triangles.filter_map(|t| Some((ray.distance_to_triangle(t)?, t)));
            let (distance, [a, b, c]) = met.min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some(Hit::new(self.graph.id(slot), ray, distance, (b - a).cross(c - a)))
        };
        let shown = self.graph.subtree_worlds(Slot::ROOT, |slot| !self.graph.is_hidden(slot));
        shown.filter_map(hit).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Whether or not it is visible.
    pub(crate) fn cast_component_of(&self, id: NodeId, ray: Ray) -> Option<Hit> {
        let slot = self.graph.slot(id)?;
        self.cast_component(slot, &self.graph.world(slot), ray)
    }

    fn cast_component(&self, slot: Slot, to_world: &Affine3, ray: Ray) -> Option<Hit> {
        let (surface, id) = (self.component_at(slot)?.as_pickable()?, self.graph.id(slot));
        let to_node = inverse(to_world)?;
        let direction = to_node.transform_vector3(ray.direction());
        let (distance, normal) =
            surface.cast(Ray::new(to_node.transform_point3(ray.origin()), direction))?;
        Some(Hit::new(id, ray, distance / direction.length(), to_node.matrix3.transpose() * normal))
    }
}

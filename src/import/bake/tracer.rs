//! Casts rays at a level's triangles.

use super::level::{Face, Level};
use glam::{Vec2, Vec3};
use obvhs::cwbvh::{CwBvh, builder::build_cwbvh};
use obvhs::ray::{Ray, RayHit};
use obvhs::{BvhBuildParams, aabb::Aabb};

/// Triangles overlap by this share, so that no ray slips between two.
const OVERLAP: f32 = 2e-5;

pub(super) struct Tracer {
    bvh: CwBvh,
    /// In the order that the tree names them.
    triangles: Vec<Edges>,
    gap: f32,
}

struct Edges {
    origin: Vec3,
    edges: [Vec3; 2],
    normal: Vec3,
    triangle: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub face: Face,
    pub distance: f32,
    /// Of its triangle's second and third corners.
    pub weights: Vec2,
}

/// obvhs misses every box with a direction that has a -0 in it, and adding zero makes that 0.
fn ray(origin: Vec3, direction: Vec3, reach: f32) -> Ray {
    Ray::new(origin.into(), (direction + 0.0).into(), 0.0, reach)
}

impl Edges {
    /// Möller and Trumbore's test.
    #[inline]
    fn meet(&self, origin: Vec3, direction: Vec3) -> Option<Hit> {
        let ([first, second], offset) = (self.edges, origin - self.origin);
        let across = direction.cross(second);
        let scale = first.dot(across).recip();
        let u = offset.dot(across) * scale;
        if !(-OVERLAP..=1.0 + OVERLAP).contains(&u) {
            return None;
        }
        let up = offset.cross(first);
        let (v, distance) = (direction.dot(up) * scale, second.dot(up) * scale);
        (v >= -OVERLAP && u + v <= 1.0 + OVERLAP && distance > 0.0).then(|| Hit {
            face: Face::new(self.triangle as usize, direction.dot(self.normal) > 0.0),
            distance,
            weights: Vec2::new(u, v),
        })
    }
}

impl Tracer {
    pub fn new(level: &Level) -> Self {
        let solid = Vec::from_iter(level.triangles.iter().zip(0..).filter(|it| it.0.area > 0.0));
        let boxes = Vec::from_iter(solid.iter().map(|(triangle, _)| {
            let [a, b, c] = triangle.corners;
            Aabb::new(
                (a.min(b).min(c) - level.gap()).into(),
                (a.max(b).max(c) + level.gap()).into(),
            )
        }));
        let bvh = build_cwbvh(&boxes, BvhBuildParams::medium_build(), &mut Default::default());
        let triangles = bvh.primitive_indices.iter().map(|&at| {
            let (own, triangle) = solid[at as usize];
            let [origin, b, c] = own.corners;
            Edges { origin, edges: [b - origin, c - origin], normal: own.normal, triangle }
        });
        Self { triangles: triangles.collect(), bvh, gap: level.gap() }
    }

    /// The nearest hit that `counts`. `direction` is a unit.
    pub fn cast(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
        counts: &mut dyn FnMut(&Hit) -> bool,
    ) -> Option<Hit> {
        let (ray, mut nearest) = (ray(origin, direction, reach), None);
        self.bvh.ray_traverse(ray, &mut RayHit::none(), |ray, at| {
            let Some(hit) = self.triangles[at].meet(origin, direction) else {
                return f32::INFINITY;
            };
            // Where two faces lie back to back, the one that faces the ray wins.
            let rank = hit.distance + if hit.face.is_back() { self.gap } else { 0.0 };
            if rank >= ray.tmax || !counts(&hit) {
                return f32::INFINITY;
            }
            nearest = Some(hit);
            rank
        });
        nearest
    }

    /// It passes through glass and cut-outs.
    pub fn cast_at_solids(
        &self,
        level: &Level,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
    ) -> Option<Hit> {
        self.cast(origin, direction, reach, &mut |hit| {
            level.triangles[hit.face.triangle()].is_opaque
        })
    }

    /// Whether the ray starts inside a solid: it meets a back first, or leaves more solids than it enters.
    pub fn starts_inside(&self, level: &Level, origin: Vec3, direction: Vec3) -> bool {
        let mut depth = 0;
        self.cast(origin, direction, f32::MAX, &mut |hit| {
            let own = &level.triangles[hit.face.triangle()];
            depth -= hit.face.sign() as i32 * i32::from(own.is_opaque && !own.has_back);
            false
        });
        depth > 0
            || self
                .cast_at_solids(level, origin, direction, f32::MAX)
                .is_some_and(|it| !level.is_shown(it.face))
    }

    /// The share of light that gets through.
    pub fn transmittance(&self, level: &Level, origin: Vec3, direction: Vec3, reach: f32) -> f32 {
        let mut left = 1.0;
        self.bvh.ray_traverse_miss(ray(origin, direction, reach), |_, at| {
            if let Some(hit) =
                self.triangles[at].meet(origin, direction).filter(|it| it.distance < reach)
            {
                left *= 1.0 - level.opacity(hit.face.triangle(), hit.weights);
            }
            if left > 0.0 { f32::INFINITY } else { 0.0 }
        });
        left
    }
}

//! The surface that plants stand on, and random points of it.

use crate::outdoors::Terrain;
use crate::{Bounds, Error, NodeId, Result, Scene};
use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(super) enum Ground {
    Terrain(Terrain),
    /// Those that face up, in the ground node's space, with the box around them.
    Triangles(Arc<[[Vec3; 3]]>, Bounds),
}

pub(super) struct Spot {
    pub point: Vec3,
    /// Of the triangle.
    pub normal: Vec3,
    /// What the ground is lit by.
    pub shading: Vec3,
}

impl Ground {
    pub fn of(scene: &Scene, id: NodeId) -> Result<Self> {
        if let Some(terrain) = scene.terrain(id) {
            return Ok(Self::Terrain(terrain.clone()));
        }
        let mut triangles = Vec::new();
        if let Some(top) = scene.get(id) {
            let to_top = top.world_matrix().inverse();
            for (node, mesh) in
                [top].into_iter().chain(top.descendants()).filter_map(|n| Some((n, n.mesh()?)))
            {
                let matrix = if node.id() == id {
                    glam::Mat4::IDENTITY
                } else {
                    to_top * node.world_matrix()
                };
                let is_mirrored = matrix.determinant() < 0.0;
                let placed = mesh
                    .geometry()
                    .triangles()
                    .map(|corners| corners.map(|c| matrix.transform_point3(c)));
                let fronts =
                    placed.map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
                triangles.extend(fronts.filter(|corners| normal(corners).y > 0.0));
            }
        }
        let bounds = Bounds::around(triangles.as_flattened().iter().copied()).ok_or_else(|| {
            let remedy = "pass a node that has a terrain, or a mesh with faces that look up";
            Error::argument("there is no ground for the vegetation to stand on", remedy)
        })?;
        Ok(Self::Triangles(triangles.into(), bounds))
    }

    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Terrain(terrain) => terrain.bounds(),
            Self::Triangles(_, bounds) => *bounds,
        }
    }

    /// Finds points between two corners, `density` to the square unit as seen from above.
    pub fn scatter(
        &self,
        [low, high]: [Vec2; 2],
        density: f32,
        random: &mut Rng,
        mut found: impl FnMut(Spot, &mut Rng),
    ) {
        let mut within = |from: Vec2, to: Vec2, spot: &dyn Fn(Vec2) -> Option<Spot>| {
            let (from, size) = (from.max(low), (to.min(high) - from.max(low)).max(Vec2::ZERO));
            if size.min_element() > 0.0 {
                for _ in 0..(size.element_product() * density + random.f32()) as u32 {
                    if let Some(spot) = spot(from + size * Vec2::new(random.f32(), random.f32())) {
                        found(spot, random);
                    }
                }
            }
        };
        match self {
            Self::Terrain(terrain) => {
                within(self.bounds().min().xz(), self.bounds().max().xz(), &|at| {
                    let point = Vec3::new(at.x, terrain.height_at(at.x, at.y)?, at.y);
                    Some(Spot {
                        point,
                        normal: terrain.normal_at(at.x, at.y)?,
                        shading: terrain.smooth_normal_at(at.x, at.y),
                    })
                })
            }
            Self::Triangles(triangles, _) => {
                for corners @ [a, b, c] in triangles.iter() {
                    within(a.min(*b).min(*c).xz(), a.max(*b).max(*c).xz(), &|at| {
                        spot_on(corners, at)
                    });
                }
            }
        }
    }
}

fn normal(&[a, b, c]: &[Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

fn spot_on(corners: &[Vec3; 3], at: Vec2) -> Option<Spot> {
    let [a, b, c] = corners.map(|corner| corner.xz() - at);
    let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let weights = weights / weights.element_sum();
    weights.cmpge(Vec3::ZERO).all().then(|| {
        let (height, normal) =
            (weights.dot(corners.map(|corner| corner.y).into()), normal(corners));
        Spot { point: Vec3::new(at.x, height, at.y), normal, shading: normal }
    })
}

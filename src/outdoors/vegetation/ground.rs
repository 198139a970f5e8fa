//! The surface that plants stand on, and random points of it.

use crate::outdoors::Terrain;
use crate::scene::WorkBudget;
use crate::{Bounds, Error, NodeId, Ray, Result, Scene};
use fastrand::Rng;
use glam::{Affine3, Mat3, Vec2, Vec3, Vec3Swizzles};
use std::sync::Arc;

/// How far a ground may be tilted, in radians, before its plants are scattered anew.
const MOST_TILT: f32 = 0.2;

const SPOT_WORK: usize = 1400;
const TRIANGLE_WORK: usize = 900;

/// It is measured in its level space: metres from its node's origin, with the world's up, and
/// turning with the node.
#[derive(Clone, Debug)]
pub(super) struct Ground {
    surface: Surface,
    /// From the node's space to the level one, and back. `None` if they are one.
    pub levelling: Option<[Mat3; 2]>,
    pub bounds: Bounds,
}

#[derive(Clone, Debug)]
enum Surface {
    Terrain(Terrain),
    /// In the node's space.
    Triangles(Arc<[[Vec3; 3]]>),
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
        let ground = scene.get(id).and_then(|top| {
            let surface = scene.terrain(id).cloned().map_or_else(
                || {
                    let meshes =
                        top.tree().filter_map(|(node, matrix)| Some((node.mesh()?, matrix)));
                    let fronts = meshes.flat_map(|(mesh, matrix)| {
                        placed(mesh.geometry().triangles(), Affine3::from_mat4(matrix))
                    });
                    Surface::Triangles(fronts.collect())
                },
                Surface::Terrain,
            );
            Self::new(surface, &Mat3::from_mat4(top.world_matrix()))
        });
        ground.ok_or_else(|| {
            let remedy = "pass a node that has a terrain, or a mesh with faces that look up";
            Error::argument("there is no ground for the vegetation to stand on", remedy)
        })
    }

    fn new(surface: Surface, to_world: &Mat3) -> Option<Self> {
        let flat = |axis: Vec3| axis.normalize_or_zero().with_y(0.0);
        let (x, z) = (flat(to_world.x_axis), flat(to_world.z_axis));
        let across = if x.length() > 0.1 { x } else { Vec3::Y.cross(z) }.normalize_or(Vec3::X);
        let to_level =
            Mat3::from_cols(across, Vec3::Y, across.cross(Vec3::Y)).transpose() * *to_world;
        // A node that is flattened may yet be given a size.
        let levelling = Some([to_level, to_level.inverse()])
            .filter(|it| it[1].is_finite() && !to_level.abs_diff_eq(Mat3::IDENTITY, 1e-4));
        let matrix = to_level_space(levelling);
        let bounds = match &surface {
            Surface::Terrain(terrain) => terrain.bounds().transformed(&matrix),
            Surface::Triangles(all) => {
                Bounds::around(placed(all.iter().copied(), matrix).filter(looks_up).flatten())?
            }
        };
        Some(Self { surface, levelling, bounds })
    }

    /// Whether plants on it are still upright and of their own size.
    pub fn suits(&self, to_world: &Mat3) -> bool {
        let axes = self.levelling.map_or(*to_world, |[_, to_node]| *to_world * to_node);
        (axes.transpose() * axes).abs_diff_eq(Mat3::IDENTITY, 0.02)
            && axes.y_axis.y > 1.0 - MOST_TILT * MOST_TILT / 2.0
    }

    /// `None` if none of it looks up any more.
    pub fn levelled(&self, to_world: &Mat3) -> Option<Self> {
        Self::new(self.surface.clone(), to_world)
    }

    fn spot_on_terrain(&self, terrain: &Terrain, at: Vec2) -> Option<Spot> {
        let own = |Vec2 { x, y: z }| {
            let (height, [normal, shading]) = terrain.surface_at(x, z)?;
            Some(Spot { point: Vec3::new(x, height, z), normal, shading })
        };
        let Some([to_level, to_node]) = self.levelling else { return own(at) };
        let above = Vec3::new(at.x, self.bounds.max().y + 1.0, at.y);
        let down = Ray::new(to_node * above, -to_node.y_axis);
        let is_plumb = down.direction().xz().length() < 1e-5;
        let spot = own(if is_plumb { down.origin() } else { down.at(terrain.cast(down)?) }.xz())?;
        let [normal, shading] =
            [spot.normal, spot.shading].map(|it| (to_node.transpose() * it).normalize_or_zero());
        Some(Spot { point: to_level * spot.point, normal, shading })
    }
}

/// Finds random points between two corners, `density` to the square metre as seen from above.
#[derive(Debug)]
pub(super) struct Scattering {
    corners: [Vec2; 2],
    density: f32,
    /// How many triangles have been taken up. A terrain counts as one.
    taken: usize,
    triangle: [Vec3; 3],
    /// The corner and the size of the rectangle that is being tried, and the tries that are left.
    from: Vec2,
    size: Vec2,
    tries: u32,
}

impl Scattering {
    pub fn new(corners: [Vec2; 2], density: f32) -> Self {
        let (triangle, from, size) = Default::default();
        Self { corners, density, taken: 0, triangle, from, size, tries: 0 }
    }

    /// Tries one point or takes up one triangle. `false` if there are no more.
    pub fn step(
        &mut self,
        ground: &Ground,
        random: &mut Rng,
        budget: &mut WorkBudget,
        found: impl FnOnce(Spot, &mut Rng, &mut WorkBudget),
    ) -> bool {
        if self.tries > 0 {
            self.tries -= 1;
            budget.spend(SPOT_WORK);
            let at = self.from + self.size * Vec2::new(fraction(random), fraction(random));
            let spot = match &ground.surface {
                Surface::Terrain(terrain) => ground.spot_on_terrain(terrain, at),
                Surface::Triangles(_) => spot_on(&self.triangle, at),
            };
            if let Some(spot) = spot {
                found(spot, random, budget);
            }
            return true;
        }
        let [low, high] = self.corners;
        let bounds = match &ground.surface {
            Surface::Terrain(_) => Some(ground.bounds).filter(|_| self.taken == 0),
            Surface::Triangles(all) => {
                let rest = all[self.taken.min(all.len())..].iter().copied();
                let next = placed(rest, to_level_space(ground.levelling)).next();
                next.inspect(|&it| self.triangle = it).and_then(Bounds::around)
            }
        };
        let Some(bounds) = bounds else { return false };
        budget.spend(TRIANGLE_WORK);
        self.taken += 1;
        self.from = bounds.min().xz().max(low);
        self.size = bounds.max().xz().min(high) - self.from;
        let is_terrain = matches!(ground.surface, Surface::Terrain(_));
        if self.size.min_element() > 0.0 && (is_terrain || looks_up(&self.triangle)) {
            self.tries = (self.size.element_product() * self.density + fraction(random)) as u32;
        }
        true
    }
}

fn to_level_space(levelling: Option<[Mat3; 2]>) -> Affine3 {
    levelling.map_or(Affine3::IDENTITY, |[to_level, _]| Affine3::from_mat3(to_level))
}

/// Their fronts stay their fronts in a mirror.
fn placed(
    triangles: impl Iterator<Item = [Vec3; 3]>,
    matrix: Affine3,
) -> impl Iterator<Item = [Vec3; 3]> {
    let is_mirrored = matrix.matrix3.determinant() < 0.0;
    triangles.map(move |[a, b, c]| {
        if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|at| matrix.transform_point3(at))
    })
}

fn looks_up(corners: &[Vec3; 3]) -> bool {
    normal(corners).y > 1e-4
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

/// From 0 up to 1. `Rng::f32` converts 64 bits, which on 32-bit ARM is a library call.
pub(super) fn fraction(random: &mut Rng) -> f32 {
    (random.u64(..) >> 40) as u32 as f32 / (1 << 24) as f32
}

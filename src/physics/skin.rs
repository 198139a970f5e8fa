//! Collision skins: the shapes that bodies are made of.

use super::convert::{Pose, is_sound, vector};
use crate::outdoors::Terrain;
use crate::scene::unit;
use crate::{Bounds, Error, Mesh, Node, Result};
use glam::{Quat, Vec3};
use rapier3d::parry::shape::{HeightField, HeightFieldCellStatus, HeightFieldFlags, TriMeshFlags};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::SharedShape;
use std::ops::RangeInclusive;
use std::sync::Arc;

const SIZES: RangeInclusive<f32> = 1e-3..=1e6;

/// A shape to collide with, in the space of its body's node.
///
/// The node's scale applies as it is when the body is added. A sphere, a capsule and a cylinder stay
/// round, and take the largest scale across them.
///
/// ```
/// # use palmlight::{physics::*, *};
/// let handle = Skin::capsule(0.05, 1.0);
/// let head = Skin::cuboid(Vec3::new(0.4, 0.2, 0.2)).with_position(Vec3::Y * 0.5);
/// let hammer = Body::dynamic(handle).with_skin(head);
/// ```
#[derive(Clone, Debug)]
pub struct Skin {
    form: Form,
    offset: Pose,
}

#[derive(Clone, Debug)]
enum Form {
    Cuboid(Vec3),
    Sphere(f32),
    Capsule { radius: f32, height: f32 },
    Cylinder { radius: f32, height: f32 },
    Hull(Vec<Vec3>),
    Triangles(Arc<[[Vec3; 3]]>),
    Terrain(Terrain),
}

impl Skin {
    fn new(form: Form) -> Self {
        Self { form, offset: Pose::default() }
    }

    /// A box, as [`Mesh::cuboid`] is.
    pub fn cuboid(size: Vec3) -> Self {
        Self::new(Form::Cuboid(size))
    }

    /// A ball, which is the cheapest skin.
    pub fn sphere(radius: f32) -> Self {
        Self::new(Form::Sphere(radius))
    }

    /// A capsule along Y, whose height includes its ends, as [`Mesh::capsule`]'s does.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::new(Form::Capsule { radius, height })
    }

    /// A cylinder along Y, as [`Mesh::cylinder`] is.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::new(Form::Cylinder { radius, height })
    }

    /// The smallest convex shape around some points, such as a mesh's positions.
    pub fn hull(points: &[Vec3]) -> Self {
        Self::new(Form::Hull(points.into()))
    }

    /// A mesh's triangles, solid from both sides. It has no inside, so no dynamic body can have it.
    pub fn mesh(mesh: &Mesh) -> Self {
        Self::new(Form::Triangles(mesh.geometry().triangles().collect()))
    }

    /// A terrain's full-detail triangles. No dynamic body can have it.
    pub fn terrain(terrain: &Terrain) -> Self {
        Self::new(Form::Terrain(terrain.clone()))
    }

    /// The box around all triangles of a node and of those beneath it, such as a model, for a body
    /// on that node or on another copy of the model.
    pub fn cuboid_of(node: Node) -> Self {
        let bounds = Bounds::around(node.triangles_in_tree().flatten());
        let bounds = bounds.unwrap_or(Bounds::new(Vec3::ZERO, Vec3::ZERO));
        Self::cuboid(bounds.size()).with_position(bounds.center())
    }

    /// As [`cuboid_of`](Self::cuboid_of), but their [hull](Self::hull).
    pub fn hull_of(node: Node) -> Self {
        Self::new(Form::Hull(node.triangles_in_tree().flatten().collect()))
    }

    /// As [`cuboid_of`](Self::cuboid_of), but the triangles [themselves](Self::mesh), as a level needs.
    pub fn mesh_of(node: Node) -> Self {
        Self::new(Form::Triangles(node.triangles_in_tree().collect()))
    }

    /// Moves it within the body.
    #[must_use]
    pub fn with_position(self, position: Vec3) -> Self {
        Self { offset: Pose { position, ..self.offset }, ..self }
    }

    /// Turns it about its own centre.
    #[must_use]
    pub fn with_rotation(self, rotation: Quat) -> Self {
        Self { offset: Pose { rotation: unit(rotation), ..self.offset }, ..self }
    }

    pub(super) fn has_volume(&self) -> bool {
        !matches!(self.form, Form::Triangles(_) | Form::Terrain(_))
    }

    /// The shape and its place in a body whose node has this scale.
    pub(super) fn build(&self, scale: Vec3) -> Result<(SharedShape, Pose)> {
        let Self { form, offset } = self;
        let placed = Pose {
            position: offset.position * scale,
            rotation: crate::scene::mirrored(offset.rotation, scale),
        };
        if !placed.is_sound() {
            let cause = format!("a skin cannot lie at {} in its body", placed.position);
            return Err(Error::argument(cause, "give it a finite position and rotation"));
        }
        let stretch = Vec3::from(Vec3::AXES.map(|axis| (offset.rotation * axis * scale).length()));
        let baked = |points: &[Vec3]| {
            let points = points.iter().map(|&point| offset.point(point) * scale);
            let points: Option<Vec<_>> = points.map(|p| is_sound(p).then(|| vector(p))).collect();
            points.ok_or_else(|| {
                Error::argument("a point of a skin is NaN or too far", "keep it within 10,000 km")
            })
        };
        Ok(match form {
            Form::Cuboid(size) => {
                let [x, y, z] = (size * stretch).to_array().map(length);
                (SharedShape::cuboid(x? / 2.0, y? / 2.0, z? / 2.0), placed)
            }
            Form::Sphere(radius) => {
                (SharedShape::ball(length(radius * stretch.max_element())?), placed)
            }
            Form::Capsule { radius, height } => {
                let radius = length(radius * stretch.x.max(stretch.z))?;
                let half = (length(height * stretch.y)? / 2.0 - radius).max(0.0);
                (SharedShape::capsule_y(half, radius), placed)
            }
            Form::Cylinder { radius, height } => {
                let radius = length(radius * stretch.x.max(stretch.z))?;
                let half = length(height * stretch.y)? / 2.0;
                // With a sharp rim, a cylinder that slides along a wall is now and then thrown off it.
                let rim = radius.min(half) * 0.1;
                (SharedShape::round_cylinder(half - rim, radius - rim, rim), placed)
            }
            Form::Hull(points) => (hull(&baked(points)?)?, Pose::default()),
            Form::Triangles(triangles) => (surface(triangles, baked)?, Pose::default()),
            Form::Terrain(_) if scale.min_element() < 0.0 => {
                let cause = "a terrain's skin cannot be mirrored";
                return Err(Error::argument(cause, "give its node a positive scale"));
            }
            Form::Terrain(terrain) => (height_field(terrain, stretch)?, placed),
        })
    }
}

fn length(metres: f32) -> Result<f32> {
    SIZES.contains(&metres).then_some(metres).ok_or_else(|| {
        let remedy = "make it from a millimetre to 1,000 km, the node's scale included";
        Error::argument(format!("a skin cannot measure {metres} metres"), remedy)
    })
}

fn hull(points: &[rapier3d::math::Vector]) -> Result<SharedShape> {
    let has_volume = |shape: &SharedShape| shape.mass_properties(1.0).mass() > 1e-10;
    let shape = (points.len() >= 4).then(|| SharedShape::convex_hull(points)).flatten();
    shape.filter(has_volume).ok_or_else(|| {
        let cause = format!("the {} points of a hull enclose nothing", points.len());
        Error::argument(cause, "give four or more that are not in one plane")
    })
}

fn surface(
    triangles: &[[Vec3; 3]],
    baked: impl Fn(&[Vec3]) -> Result<Vec<rapier3d::math::Vector>>,
) -> Result<SharedShape> {
    let has_area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).try_normalize().is_some();
    let corners: Vec<_> = triangles.iter().copied().filter(has_area).flatten().collect();
    let triangles = (0..corners.len() as u32 / 3).map(|n| [n * 3, n * 3 + 1, n * 3 + 2]).collect();
    // Without the first, a body that slides over a seam bumps on it.
    let flags =
        TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
    SharedShape::trimesh_with_flags(baked(&corners)?, triangles, flags).map_err(|_| {
        Error::argument("a skin's mesh has no triangles", "give a mesh with a surface")
    })
}

fn height_field(terrain: &Terrain, stretch: Vec3) -> Result<SharedShape> {
    let (map, size) = terrain.samples();
    let size = size * stretch;
    let size = Vec3::new(length(size.x)?, length(size.y.max(*SIZES.start()))?, length(size.z)?);
    let (columns, rows) = (map.size().x, map.size().y);
    let level = |at| f32::from(map.sample(at / rows, at % rows).unwrap_or_default()) / 65535.0;
    let (rows, columns) = (rows as usize, columns as usize);
    let levels = Array2::new(rows, columns, (0..(rows * columns) as u32).map(level).collect());
    let mut field =
        HeightField::with_flags(levels, vector(size), HeightFieldFlags::FIX_INTERNAL_EDGES);
    // The same chessboard of diagonals as the terrain's own.
    for column in 0..columns - 1 {
        for row in (column % 2..rows - 1).step_by(2) {
            field.set_cell_status(row, column, HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
        }
    }
    Ok(SharedShape::new(field))
}

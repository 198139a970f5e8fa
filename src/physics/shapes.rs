//! Makes rapier's hulls, meshes and height fields.

use super::convert::{Pose, is_sound, vec3, vector};
use crate::outdoors::Terrain;
use crate::{Error, Result};
use glam::{Mat4, Vec3};
use rapier3d::math::Vector;
use rapier3d::parry::shape::{HeightField, HeightFieldCellStatus, HeightFieldFlags, TriMeshFlags};
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{Aabb, SharedShape};
use std::ops::RangeInclusive;

const SIZES: RangeInclusive<f32> = 1e-3..=1e6;

pub(super) fn length(metres: f32) -> Result<f32> {
    SIZES.contains(&metres).then_some(metres).ok_or_else(|| {
        let remedy = "make it from a millimetre to 1,000 km, the node's scale included";
        Error::argument(format!("a skin cannot measure {metres} metres"), remedy)
    })
}

fn checked(points: impl Iterator<Item = Vec3>) -> Result<Vec<Vector>> {
    points.map(|point| is_sound(point).then(|| vector(point))).collect::<Option<_>>().ok_or_else(
        || Error::argument("a point of a skin is NaN or too far", "keep it within 10,000 km"),
    )
}

pub(super) fn hull(points: impl Iterator<Item = Vec3>) -> Result<SharedShape> {
    let points = &checked(points)?;
    let has_volume = |shape: &SharedShape| shape.mass_properties(1.0).mass() > 1e-10;
    let plain = || SharedShape::convex_hull(points).filter(has_volume);
    // Parry takes a slab for flat if it is thinner than a thousandth of its width.
    let from_cube = || {
        let size = Aabb::from_points_ref(points).extents();
        (size.min_element() >= *SIZES.start()).then_some(())?;
        let squeezed = Vec::from_iter(points.iter().map(|it| it / size));
        let (mut corners, triangles) = try_convex_hull(&squeezed).ok()?;
        corners.iter_mut().for_each(|it| *it *= size);
        SharedShape::convex_mesh(corners, &triangles).filter(has_volume)
    };
    (points.len() >= 4).then(|| plain().or_else(from_cube)).flatten().ok_or_else(|| {
        let cause = format!("the {} points of a hull enclose nothing", points.len());
        Error::argument(cause, "give four or more that are not in one plane")
    })
}

pub(super) fn surface(
    triangles: impl Iterator<Item = [Vec3; 3]>,
    place: impl Fn(Vec3) -> Vec3,
) -> Result<SharedShape> {
    let has_area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).try_normalize().is_some();
    let corners = checked(triangles.filter(has_area).flatten().map(place))?;
    let triangles = (0..corners.len() as u32 / 3).map(|n| [n * 3, n * 3 + 1, n * 3 + 2]).collect();
    // Without the first, a body that slides over a seam bumps on it.
    let flags =
        TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
    SharedShape::trimesh_with_flags(corners, triangles, flags).map_err(|_| {
        Error::argument("a skin's mesh has no triangles", "give a mesh with a surface")
    })
}

pub(super) fn height_field(terrain: &Terrain, stretch: Vec3) -> Result<HeightField> {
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
    Ok(field)
}

/// A height field cannot be sheared or mirrored, so such a terrain becomes a mesh.
pub(super) fn placed_terrain(terrain: &Terrain, matrix: Mat4) -> Result<(SharedShape, Pose)> {
    let (scale, rotation, position) = matrix.to_scale_rotation_translation();
    let pose = Pose { position, rotation: rotation.normalize() };
    let again = Mat4::from_scale_rotation_translation(scale, pose.rotation, position);
    if scale.min_element() > 0.0
        && pose.is_sound()
        && again.abs_diff_eq(matrix, scale.max_element() * 1e-5)
    {
        return Ok((SharedShape::new(height_field(terrain, scale)?), pose));
    }
    let field = height_field(terrain, Vec3::ONE)?;
    let triangles = field.triangles().map(|triangle| triangle.vertices().map(vec3));
    Ok((surface(triangles, |corner| matrix.transform_point3(corner))?, Pose::default()))
}

pub(super) fn samples(field: HeightField) -> impl Iterator<Item = Vec3> {
    let (rows, columns) = (field.nrows() + 1, field.ncols() + 1);
    (0..rows * columns).map(move |at| {
        let (row, column) = (at % rows, at / rows);
        let height = field.heights()[(row, column)] * field.scale().y;
        Vec3::new(field.x_at(column), height, field.z_at(row))
    })
}

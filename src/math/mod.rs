//! The geometry that glam lacks: boxes, rays, planes and safe ways to aim.

mod bounds;
mod extent;
mod frustum;
mod median;
mod plane;
mod ray;
mod viewport;

pub use bounds::Bounds;
pub(crate) use extent::Extent;
pub(crate) use frustum::Frustum;
use glam::{Mat3, Quat, Vec3};
pub(crate) use median::split_longest;
pub use plane::Plane;
pub use ray::Ray;
pub use viewport::Viewport;

/// Whether a GPU can compute with these. GLSL ES promises no range past 2^62, and they will be
/// multiplied by more.
#[inline]
pub(crate) fn is_in_range(values: &[f32]) -> bool {
    values.iter().fold(true, |so_far, value| so_far & (value.abs() < 1e15))
}

/// The rotation that turns -Z to `direction` and keeps +Y as near to `up` as it can.
/// Where the two are parallel, +X stays as near to `right` as it can.
/// `None` if there is no direction.
pub(crate) fn facing(direction: Vec3, up: Vec3, right: Vec3) -> Option<Quat> {
    let back = (-direction).try_normalize()?;
    // Below this sine, the cross product is mostly rounding error.
    let square_to_back = |v: Vec3| {
        let v = v - back * v.dot(back);
        (v.length_squared() > 1e-10).then(|| v.normalize())
    };
    let right = square_to_back(up.normalize_or_zero().cross(back))
        .or_else(|| square_to_back(right))
        .unwrap_or_else(|| back.any_orthonormal_vector());
    Some(Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)).normalize())
}

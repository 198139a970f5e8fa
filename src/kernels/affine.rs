//! The products that each moving node, joint and draw costs in a frame.
//!
//! They are game state, so every unit does glam's operations in glam's order, and gives its bits.
//! NEON flushes denormals to zero, and leaves the work to the scalar form when it has.

use super::Unit;
use glam::{Affine3, Mat3, Mat4, Quat, Vec3, Vec4};

impl Unit {
    /// `outer * inner`.
    #[inline(always)]
    pub fn product(self, outer: &Affine3, inner: &Affine3) -> Affine3 {
        match self {
            Self::Scalar => None,
            #[cfg(target_arch = "arm")]
            Self::Neon(neon) => neon.product(outer, inner),
            #[cfg(target_pointer_width = "64")]
            Self::Wide => Some(super::wide::product(outer, inner)),
        }
        .unwrap_or_else(|| scalar_product(outer, inner))
    }

    /// The same, for matrices of four rows.
    #[inline]
    pub fn product4(self, outer: &Mat4, inner: &Mat4) -> Mat4 {
        #[cfg(target_arch = "arm")]
        if let Self::Neon(neon) = self
            && let Some(product) = neon.product4(outer, inner)
        {
            return product;
        }
        *outer * *inner
    }

    /// The axes of a rotation, each times its scale.
    #[cfg_attr(target_pointer_width = "64", allow(dead_code, reason = "the scene has its own"))]
    #[inline]
    pub fn axes(self, rotation: &Quat, scale: &Vec3) -> Mat3 {
        #[cfg(target_arch = "arm")]
        if let Self::Neon(neon) = self
            && let Some(axes) = neon.axes(rotation, scale)
        {
            return axes;
        }
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_quat(*rotation);
        Mat3::from_cols(x * scale.x, y * scale.y, z * scale.z)
    }

    /// The box around a transformed box. Each is a centre and half a size.
    #[inline(always)]
    pub fn transform_box(self, matrix: &Affine3, extent: &[Vec3; 2]) -> [Vec3; 2] {
        match self {
            Self::Scalar => None,
            #[cfg(target_arch = "arm")]
            Self::Neon(neon) => neon.transform_box(matrix, extent),
            #[cfg(target_pointer_width = "64")]
            Self::Wide => Some(super::wide::transform_box(matrix, extent)),
        }
        .unwrap_or_else(|| scalar_box(matrix, extent))
    }

    /// The rotation that four numbers stand for, which is none if they have no length.
    #[inline]
    pub fn normalize(self, numbers: &[f32; 4]) -> Quat {
        #[cfg(target_arch = "arm")]
        if let Self::Neon(neon) = self
            && let Some(rotation) = neon.normalize(numbers)
        {
            return rotation;
        }
        Quat::from_vec4(Vec4::from_array(*numbers).normalize_or(Vec4::W))
    }

    /// `(ends[0] * weights.x + ends[1] * weights.y) * weights.z`, the last step of a slerp.
    #[inline]
    pub fn weighted_sum(self, ends: &[Quat; 2], weights: Vec3) -> Quat {
        #[cfg(target_arch = "arm")]
        if let Self::Neon(neon) = self
            && let Some(sum) = neon.weighted_sum(ends, &weights)
        {
            return sum;
        }
        (ends[0] * weights.x + ends[1] * weights.y) * weights.z
    }
}

#[inline(never)]
fn scalar_product(outer: &Affine3, inner: &Affine3) -> Affine3 {
    *outer * *inner
}

#[inline(never)]
fn scalar_box(matrix: &Affine3, &[center, half]: &[Vec3; 2]) -> [Vec3; 2] {
    [matrix.transform_point3(center), matrix.matrix3.abs() * half]
}

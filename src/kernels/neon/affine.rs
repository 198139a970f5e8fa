//! Single products and tests. Each gives `None` where its bits would not be the scalar form's.

use super::Neon;
use crate::kernels::Planes;
use glam::{Affine3, Mat3, Mat4, Quat, Vec3};
use std::mem::MaybeUninit;

assembly!("product.s" + "is_exact.s", fn product(a: &Affine3, b: &Affine3, out: *mut Affine3) -> bool);
assembly!("product4.s" + "is_exact.s", fn product4(a: &Mat4, b: &Mat4, out: *mut Mat4) -> bool);
assembly!("axes.s" + "is_exact.s", fn axes(rotation: &Quat, scale: &Vec3, out: *mut Mat3) -> bool);
assembly!("transform_box.s" + "is_exact.s", fn transform_box(
    matrix: &Affine3, extent: &[Vec3; 2], out: *mut [Vec3; 2]
) -> bool);
assembly!("normalize.s" + "is_exact.s", fn normalize(numbers: &[f32; 4], out: *mut Quat) -> bool);
assembly!("weighted_sum.s" + "is_exact.s", fn weighted_sum(
    ends: &[Quat; 2], weights: &Vec3, out: *mut Quat
) -> bool);
assembly!("sees.s", fn sees(planes: &Planes, extent: &[Vec3; 2]) -> bool);

/// Calls one of those with room for its result, and gives that if it returns true.
macro_rules! exact {
    ($function:ident($($argument:expr),*)) => {{
        let mut out = MaybeUninit::uninit();
        // SAFETY: a `Neon` proves that the CPU has it. The function reads only its arguments, and
        // has written all of `out` when it returns true.
        unsafe { $function($($argument),*, out.as_mut_ptr()).then(|| out.assume_init()) }
    }};
}

impl Neon {
    #[inline(always)]
    pub(crate) fn product(self, outer: &Affine3, inner: &Affine3) -> Option<Affine3> {
        exact!(product(outer, inner))
    }

    #[inline(always)]
    pub(crate) fn product4(self, outer: &Mat4, inner: &Mat4) -> Option<Mat4> {
        exact!(product4(outer, inner))
    }

    #[inline(always)]
    pub(crate) fn axes(self, rotation: &Quat, scale: &Vec3) -> Option<Mat3> {
        exact!(axes(rotation, scale))
    }

    #[inline(always)]
    pub(crate) fn transform_box(self, matrix: &Affine3, extent: &[Vec3; 2]) -> Option<[Vec3; 2]> {
        exact!(transform_box(matrix, extent))
    }

    #[inline(always)]
    pub(crate) fn normalize(self, numbers: &[f32; 4]) -> Option<Quat> {
        exact!(normalize(numbers))
    }

    #[inline(always)]
    pub(crate) fn weighted_sum(self, ends: &[Quat; 2], weights: &Vec3) -> Option<Quat> {
        exact!(weighted_sum(ends, weights))
    }

    #[inline(always)]
    pub(crate) fn sees(self, planes: &Planes, extent: &[Vec3; 2]) -> bool {
        // SAFETY: the CPU has NEON, and the function reads only its arguments.
        unsafe { sees(planes, extent) }
    }
}

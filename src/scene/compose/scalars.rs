//! The product for 32-bit CPUs: in NEON where they have it, and otherwise in plain floats.

use crate::kernels::Unit;
use crate::scene::Transform;
use glam::{Affine3, Mat3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes(Mat3);

impl Axes {
    #[inline(always)]
    pub fn of(local: &Transform) -> Self {
        // Tested as integers, which spares ARM a trip through the FPU's flags.
        if local.shear.to_array().into_iter().fold(0, |all, it| all | it.to_bits()) != 0 {
            std::hint::cold_path();
            return Self(local.matrix().matrix3);
        }
        Self(Unit::best().axes(&local.rotation, &local.scale))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Matrix(Affine3);

impl Matrix {
    #[inline(always)]
    pub fn load(matrix: &Affine3) -> Self {
        Self(*matrix)
    }

    #[inline(always)]
    pub fn times(self, axes: &Axes, local: &Transform) -> Self {
        Self(Unit::best().product(&self.0, &Affine3::from_mat3_translation(axes.0, local.position)))
    }

    #[inline(always)]
    pub fn equals(&self, other: &Affine3) -> bool {
        self.0 == *other
    }

    #[inline(always)]
    pub fn store(&self, out: &mut Affine3) {
        *out = self.0;
    }
}

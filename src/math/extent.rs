//! A box in the form that is cheapest to move and to cull.

use super::Bounds;
use crate::kernels::Unit;
use glam::{Affine3, Vec3};

#[derive(Clone, Copy, Debug, bytemuck::NoUninit)]
#[repr(C)]
pub(crate) struct Extent {
    pub center: Vec3,
    /// Half the size.
    pub half: Vec3,
}

impl Extent {
    #[inline]
    pub fn of(bounds: &Bounds) -> Self {
        Self { center: bounds.center(), half: bounds.size() * 0.5 }
    }

    #[inline]
    pub fn transformed(&self, transform: &Affine3) -> Self {
        let [center, half] = Unit::best().transform_box(transform, self.as_vectors());
        Self { center, half }
    }

    #[inline(always)]
    pub(super) fn as_vectors(&self) -> &[Vec3; 2] {
        bytemuck::cast_ref(self)
    }
}

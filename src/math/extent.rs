//! A box in the form that is cheapest to move and to cull.

use super::Bounds;
use glam::{Affine3, Vec3};

#[derive(Clone, Copy, Debug)]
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
        let center = transform.transform_point3(self.center);
        Self { center, half: transform.matrix3.abs() * self.half }
    }
}

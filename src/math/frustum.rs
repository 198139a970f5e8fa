//! The volume that a camera sees.

use super::{Bounds, Extent};
use crate::kernels::{Planes, Unit};
use glam::Mat4;

pub(crate) struct Frustum(Planes);

impl Frustum {
    pub fn new(clip_from_world: &Mat4) -> Self {
        Self(Planes::of(clip_from_world))
    }

    /// The same volume in another space, which `matrix` takes to this one's.
    pub fn within(&self, matrix: &Mat4) -> Self {
        Self::new(&(self.0.clip_from_world * *matrix))
    }

    /// Errs towards `true`, except that a box with a NaN or an infinity is never seen.
    pub fn sees(&self, bounds: &Bounds) -> bool {
        let extent = Extent::of(bounds);
        self.sees_finite(&extent) && extent.half.is_finite()
    }

    #[inline]
    pub fn sees_finite(&self, extent: &Extent) -> bool {
        Unit::best().sees(&self.0, extent.as_vectors())
    }
}

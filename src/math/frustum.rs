//! The volume that a camera sees.

use super::{Bounds, Extent};
use glam::{Mat4, Vec3, Vec4};

pub(crate) struct Frustum {
    clip_from_world: Mat4,
    planes: [Vec4; 6],
}

impl Frustum {
    pub fn new(&clip_from_world: &Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        Self { clip_from_world, planes: [w + x, w - x, w + z, w - z, w + y, w - y] }
    }

    /// The same volume in another space, which `matrix` takes to this one's.
    pub fn within(&self, matrix: &Mat4) -> Self {
        Self::new(&(self.clip_from_world * *matrix))
    }

    /// Errs towards `true`, except that a box with a NaN or an infinity is never seen.
    pub fn sees(&self, bounds: &Bounds) -> bool {
        let extent = Extent::of(bounds);
        self.sees_finite(&extent) && extent.half.is_finite()
    }

    /// Most boxes that are seen have their middle in view, which takes a fifth of the work to tell.
    #[inline]
    pub fn sees_finite(&self, extent: &Extent) -> bool {
        let middle = self.clip_from_world * extent.center.extend(1.0);
        middle.truncate().abs().cmple(Vec3::splat(middle.w)).all() || self.reaches(extent)
    }

    #[inline(never)]
    fn reaches(&self, &Extent { center, half }: &Extent) -> bool {
        self.planes.iter().all(|plane| {
            let normal = plane.truncate();
            normal.dot(center) + plane.w + normal.abs().dot(half) >= 0.0
        })
    }
}

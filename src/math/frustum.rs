//! The volume that a camera sees.

use super::Bounds;
use glam::{Mat4, Vec4};

pub(crate) struct Frustum([Vec4; 6]);

impl Frustum {
    pub fn new(clip_from_world: &Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        Self([w + x, w - x, w + z, w - z, w + y, w - y])
    }

    /// Errs towards `true`, except that a box with a NaN or an infinity is never seen.
    pub fn sees(&self, bounds: &Bounds) -> bool {
        let (center, half) = (bounds.center(), bounds.size() * 0.5);
        self.0.iter().all(|plane| {
            let normal = plane.truncate();
            normal.dot(center) + plane.w + normal.abs().dot(half) >= 0.0
        }) && half.is_finite()
    }
}

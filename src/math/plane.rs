//! Planes, as mirrors and as things to aim a ray at.

use glam::{Affine3, Mat3, Vec3, Vec4};

/// A plane with a front, which its normal points out of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    normal: Vec3,
    offset: f32,
}

impl Plane {
    /// The plane through `point`. A normal of no length counts as +Y.
    pub fn new(point: Vec3, normal: Vec3) -> Self {
        let normal = normal.normalize_or(Vec3::Y);
        Self { normal, offset: -normal.dot(point) }
    }

    /// The unit vector out of the front.
    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    /// How far in front of the plane a point is; negative behind it.
    pub fn distance(&self, point: Vec3) -> f32 {
        self.normal.dot(point) + self.offset
    }

    pub(crate) fn coefficients(&self) -> Vec4 {
        self.normal.extend(self.offset)
    }

    pub(crate) fn reflection(&self) -> Affine3 {
        let n = self.normal;
        let along_normal = Mat3::from_cols(n * n.x, n * n.y, n * n.z);
        Affine3::from_mat3_translation(Mat3::IDENTITY - along_normal * 2.0, n * -2.0 * self.offset)
    }
}

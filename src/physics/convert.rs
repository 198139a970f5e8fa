//! Between this crate's glam and rapier's, which is another version.

use glam::{Quat, Vec3};
use rapier3d::math::{self as theirs, Rotation, Vector};
use rapier3d::prelude::Aabb;

/// Past this many metres an `f32` no longer tells one metre from the next.
const FARTHEST: f32 = 1e7;

pub(super) fn vector(v: Vec3) -> Vector {
    Vector::new(v.x, v.y, v.z)
}

pub(super) fn vec3(v: Vector) -> Vec3 {
    Vec3::new(v.x, v.y, v.z)
}

/// Whether a simulation can take it. NaN fails.
pub(super) fn is_sound(v: Vec3) -> bool {
    v.abs().cmple(Vec3::splat(FARTHEST)).all()
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    pub fn is_sound(&self) -> bool {
        is_sound(self.position) && self.rotation.is_finite()
    }

    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, share),
            rotation: self.rotation.lerp(other.rotation, share),
        }
    }

    pub fn point(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local
    }

    pub fn local(&self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.position)
    }

    /// How far a point moves that goes with a body from this pose to another.
    pub fn travel(&self, to: &Self, point: Vec3) -> Vec3 {
        match self.rotation == to.rotation {
            true => to.position - self.position,
            false => to.point(self.local(point)) - point,
        }
    }
}

impl From<&theirs::Pose> for Pose {
    fn from(pose: &theirs::Pose) -> Self {
        let rotation = Quat::from_array(pose.rotation.to_array());
        Self { position: vec3(pose.translation), rotation }
    }
}

impl From<Pose> for theirs::Pose {
    fn from(pose: Pose) -> Self {
        Self::from_parts(vector(pose.position), Rotation::from_array(pose.rotation.to_array()))
    }
}

pub(super) fn aabb(min: Vec3, max: Vec3) -> Aabb {
    Aabb::new(vector(min), vector(max))
}

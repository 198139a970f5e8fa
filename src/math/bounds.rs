//! Axis-aligned boxes.

use super::Extent;
use glam::{Affine3, Vec3};

/// An axis-aligned box that holds at least one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    min: Vec3,
    max: Vec3,
}

impl Bounds {
    /// The box between two opposite corners.
    pub fn new(a: Vec3, b: Vec3) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The smallest box around some points, or `None` if there are none.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The corner with the least coordinates.
    pub fn min(&self) -> Vec3 {
        self.min
    }

    /// The corner with the greatest coordinates.
    pub fn max(&self) -> Vec3 {
        self.max
    }

    /// The middle.
    pub fn center(&self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The length along each axis.
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// How far outside a point is.
    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        point.distance(point.max(self.min).min(self.max))
    }

    /// With this much more room on every side.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.min().max(other.min()).cmple(self.max().min(other.max())).all()
    }

    pub(crate) fn grown(&self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn transformed(&self, transform: &Affine3) -> Self {
        Self::of(Extent::of(self).transformed(transform))
    }

    pub(crate) fn of(Extent { center, half }: Extent) -> Self {
        Self { min: center - half, max: center + half }
    }
}

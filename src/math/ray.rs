//! Rays, and where they meet things.

use super::{Bounds, Plane};
use glam::Vec3;

/// A half-line, such as the one through a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
}

impl Ray {
    /// A ray from `origin`. One whose direction has no length hits nothing.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction: direction.normalize_or_zero() }
    }

    /// Where it starts.
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// The unit vector along it.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// The point at this distance along it.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// How far along the ray a plane is, if the ray meets it.
    pub fn distance_to(&self, plane: Plane) -> Option<f32> {
        let distance = -plane.distance(self.origin) / plane.normal().dot(self.direction);
        (distance.is_finite() && distance >= 0.0).then_some(distance)
    }

    /// The distances at which the ray enters and leaves a box.
    pub(crate) fn span_in(&self, bounds: &Bounds) -> Option<(f32, f32)> {
        let (mut enter, mut leave) = (0.0f32, f32::INFINITY);
        for axis in 0..3 {
            let low = bounds.min()[axis] - self.origin[axis];
            let high = bounds.max()[axis] - self.origin[axis];
            let speed = self.direction[axis];
            if speed != 0.0 {
                let (a, b) = (low / speed, high / speed);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (enter <= leave).then_some((enter, leave))
    }

    /// The distance to either face of a triangle.
    pub(crate) fn distance_to_triangle(&self, [a, b, c]: [Vec3; 3]) -> Option<f32> {
        // A little slack, so that no ray slips between two triangles that share an edge.
        const SLACK: f32 = 1e-5;
        let (ab, ac, from_a) = (b - a, c - a, self.origin - a);
        let (p, q) = (self.direction.cross(ac), from_a.cross(ab));
        let scale = ab.dot(p).recip();
        let (u, v) = (from_a.dot(p) * scale, self.direction.dot(q) * scale);
        let distance = ac.dot(q) * scale;
        (u >= -SLACK && v >= -SLACK && u + v <= 1.0 + SLACK && distance >= 0.0).then_some(distance)
    }

    /// A surface's normal, of unit length and turned towards the ray. One that starts inside a
    /// solid meets no surface, and gets its own direction reversed.
    pub(crate) fn facing(&self, normal: Vec3) -> Vec3 {
        let normal = normal.normalize_or(-self.direction);
        if normal.dot(self.direction) > 0.0 { -normal } else { normal }
    }
}

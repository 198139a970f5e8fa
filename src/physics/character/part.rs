//! One convex part of the world, and how near a character's capsule is to it.

use crate::physics::convert::{vec3, vector};
use glam::Vec3;
use rapier3d::parry::query::{PointQuery, Ray, RayCast};
use rapier3d::parry::shape::{SharedShape, Triangle};
use rapier3d::prelude::{Pose, RigidBodyHandle};

pub(super) struct ConvexPart {
    pub body: RigidBodyHandle,
    pub bulk: Bulk,
    pub shape: Convex,
    pub min: Vec3,
    pub max: Vec3,
}

/// What a character makes of a body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bulk {
    /// Fixed, kinematic or underfoot: it stops the character.
    Solid,
    /// Dynamic, and fit to step on.
    Heavy,
    /// Dynamic, and kicked aside unless it is landed on.
    Light,
}

pub(super) enum Convex {
    Triangle(Triangle),
    Other(SharedShape, Pose),
}

/// A capsule as its upright axis, which runs between the centres of its ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capsule {
    pub radius: f32,
    pub length: f32,
}

/// Where a capsule is nearest to a part.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub body: RigidBodyHandle,
    /// Negative where they overlap.
    pub gap: f32,
    pub point: Vec3,
    /// Out of the part.
    pub normal: Vec3,
}

impl ConvexPart {
    #[inline]
    pub fn is_within(&self, min: Vec3, max: Vec3) -> bool {
        self.min.cmple(max).all() && self.max.cmpge(min).all()
    }

    /// The nearest point of its surface, and whether `from` is inside it.
    pub fn project(&self, from: Vec3) -> (Vec3, bool) {
        match &self.shape {
            Convex::Triangle(triangle) => {
                (vec3(triangle.project_local_point(vector(from), true).point), false)
            }
            // Parry projects on to a rounded shape by GJK, which stops far short on a curved one.
            Convex::Other(shape, pose) if let Some(round) = shape.as_round_cylinder() => {
                let core = round.inner_shape.project_point(pose, vector(from), false);
                let outwards = (from - vec3(core.point)) * if core.is_inside { -1.0 } else { 1.0 };
                let is_inside = core.is_inside || outwards.length() < round.border_radius;
                (vec3(core.point) + outwards.normalize_or_zero() * round.border_radius, is_inside)
            }
            Convex::Other(shape, pose) => {
                let nearest = shape.project_point(pose, vector(from), false);
                (vec3(nearest.point), nearest.is_inside)
            }
        }
    }

    /// The height and the normal of its top, straight down from a point outside it.
    pub fn top(&self, from: Vec3, reach: f32) -> Option<(f32, Vec3)> {
        if from.x < self.min.x || from.x > self.max.x || from.z < self.min.z || from.z > self.max.z
        {
            return None;
        }
        let ray = Ray::new(vector(from), vector(Vec3::NEG_Y));
        let hit = match &self.shape {
            Convex::Triangle(triangle) => triangle.cast_local_ray_and_get_normal(&ray, reach, true),
            Convex::Other(shape, pose) => shape.cast_ray_and_get_normal(pose, &ray, reach, true),
        };
        hit.filter(|hit| hit.time_of_impact > 0.0)
            .map(|hit| (from.y - hit.time_of_impact, vec3(hit.normal)))
    }

    /// A triangle's, on its upper side.
    pub fn face_normal(&self) -> Option<Vec3> {
        let Convex::Triangle(triangle) = &self.shape else { return None };
        let normal = vec3(triangle.scaled_normal()).try_normalize()?;
        Some(if normal.y < 0.0 { -normal } else { normal })
    }

    /// `base` is the capsule's lowest point.
    pub fn touch(&self, capsule: Capsule, base: Vec3) -> Touch {
        let low = base + Vec3::Y * capsule.radius;
        let (on_axis, point, is_inside) =
            self.nearest_to_axis(low, capsule.length, capsule.radius * 1e-3);
        let distance = on_axis.distance(point);
        let (normal, distance) = if distance > capsule.radius * 0.02 {
            let signed = if is_inside { -distance } else { distance };
            ((on_axis - point) / signed, signed)
        } else if let Some(normal) = self.face_normal() {
            // The axis pierces it. The way out is up from a floor, and otherwise the shorter one.
            let [bottom, top] =
                [0.0, capsule.length].map(|y| (low + Vec3::Y * y - point).dot(normal));
            if bottom + top >= 0.0 || normal.y > 0.7 { (normal, bottom) } else { (-normal, -top) }
        } else {
            let outwards = (on_axis - point).normalize_or(Vec3::Y);
            (if is_inside && distance > 0.0 { -outwards } else { outwards }, 0.0)
        };
        Touch { body: self.body, gap: distance - capsule.radius, point, normal }
    }

    /// Along the axis, the distance to a convex shape is least where the nearest point is level.
    /// How far the axis is above that point only rises, and does so in straight stretches.
    fn nearest_to_axis(&self, low: Vec3, length: f32, tolerance: f32) -> (Vec3, Vec3, bool) {
        let at = |y: f32| {
            let (point, is_inside) = self.project(low.with_y(y));
            (low.with_y(y), point, is_inside)
        };
        let excess = |(on_axis, point, _): (Vec3, Vec3, bool)| on_axis.y - point.y;
        let mut below = at(low.y);
        if below.2 || excess(below) >= -tolerance {
            return below;
        }
        let mut above = at(low.y + length);
        if above.2 || excess(above) <= tolerance {
            return above;
        }
        let mut best = below;
        for round in 0..8 {
            let (under, over, span) = (excess(below), excess(above), below.0.y..above.0.y);
            let level = if over > -under { above.1.y } else { below.1.y };
            let secant = span.start + (span.end - span.start) * under / (under - over);
            best = at(if round % 2 == 0 && span.contains(&level) { level } else { secant });
            if best.2 || excess(best).abs() <= tolerance {
                break;
            }
            *(if excess(best) < 0.0 { &mut below } else { &mut above }) = best;
        }
        best
    }
}

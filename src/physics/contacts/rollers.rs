//! Parry keeps a contact point until its shape has turned by a degree. On a roller that point climbs
//! the back, and pushes it on for ever. So a roller's contacts are found anew in each step.

use super::cropped::has_many_sided_face;
use rapier3d::geometry::ContactManifold;
use rapier3d::parry::shape::{Shape, SharedShape};

/// Marks a capsule as free to roll. The dispatcher sees shapes and not bodies, so the mark is
/// that its ends are swapped.
pub(in crate::physics) fn marked(shape: SharedShape) -> SharedShape {
    match shape.as_capsule() {
        Some(it) => SharedShape::capsule(it.segment.b, it.segment.a, it.radius),
        None => shape,
    }
}

pub(super) fn can_roll(shape: &dyn Shape) -> bool {
    shape.as_round_cylinder().is_some()
        || shape.as_capsule().is_some_and(|it| it.segment.b.y.is_sign_negative())
        || has_many_sided_face(shape)
}

/// Whether it stands on a face. A line of contact has three points: its ends, and the nearest.
pub(super) fn stands_flat(manifold: &ContactManifold) -> bool {
    manifold.points.iter().filter(|it| it.dist < 1e-3).count() > 3
}

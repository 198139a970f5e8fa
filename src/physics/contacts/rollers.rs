//! Parry keeps a contact point until its shape has turned by a degree. On a roller that point climbs
//! the back, and pushes it on for ever. So a roller's contacts are found anew in each step.

use rapier3d::math::Vector;
use rapier3d::parry::shape::{Shape, SharedShape};

/// Marks a capsule as free to roll. The dispatcher sees shapes and not bodies, so the mark is
/// that its ends are swapped.
pub(in crate::physics) fn marked(shape: SharedShape) -> SharedShape {
    match shape.as_capsule() {
        Some(it) => SharedShape::capsule(it.segment.b, it.segment.a, it.radius),
        None => shape,
    }
}

/// `normal` is the contact's, in the shape's own axes. A cylinder on its end does not roll.
pub(super) fn can_roll(shape: &dyn Shape, normal: Vector) -> bool {
    shape.as_round_cylinder().is_some() && normal.y.abs() < 0.999
        || shape.as_capsule().is_some_and(|it| it.segment.b.y.is_sign_negative())
}

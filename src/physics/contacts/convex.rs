//! The contacts of two convex shapes.

use super::cropped::{self, Cropped};
use super::rollers;
use rapier3d::geometry::ContactManifold;
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::details::{
    NormalConstraints, contact_manifold_convex_ball, contact_manifold_pfm_pfm,
};
use rapier3d::parry::query::{DefaultQueryDispatcher, PersistentQueryDispatcher, Unsupported};
use rapier3d::parry::shape::{Ball, RoundCylinder, Shape, ShapeType};

/// Half a millimetre, along no axis.
const NUDGE: Vector = Vector::new(1.8e-4, 4e-4, 2.4e-4);
/// Shapes touch if they are within this many metres of it, nudged or not.
const TOUCHING: f32 = 1e-3;

pub(super) struct Pair<'a> {
    pub shapes: [&'a dyn Shape; 2],
    /// Those of a mesh's triangle.
    pub normals: [Option<&'a dyn NormalConstraints>; 2],
    pub prediction: f32,
}

impl Pair<'_> {
    /// `pose` is the second shape's, in the first one's space.
    pub fn update(&self, pose: &Pose, manifold: &mut ContactManifold) -> Result<(), Unsupported> {
        if self.shapes.into_iter().any(rollers::can_roll) && !rollers::stands_flat(manifold) {
            // Parry compares this with the first normal, to tell whether the points still serve.
            manifold.local_n2 = Vector::ZERO;
        }
        let is_new = manifold.points.is_empty();
        self.find(pose, manifold)?;
        // Where shapes touch exactly, as they do when a game places them, EPA may give any normal.
        if is_new
            && !self.is_plain()
            && self.gap(pose, manifold).is_some_and(|it| it < -2.0 * TOUCHING)
        {
            let mut nudged = ContactManifold { points: Default::default(), ..manifold.clone() };
            self.find(&pose.append_translation(NUDGE), &mut nudged)?;
            if self.gap(pose, &nudged).is_some_and(|it| it.abs() < TOUCHING) {
                for point in &mut nudged.points {
                    point.dist = (pose * point.local_p2 - point.local_p1).dot(nudged.local_n1);
                }
                *manifold = nudged;
            }
        }
        Ok(())
    }

    /// Parry parts these by their separating axes, which is right at any size.
    fn is_plain(&self) -> bool {
        self.shapes
            .iter()
            .all(|it| matches!(it.shape_type(), ShapeType::Cuboid | ShapeType::Triangle))
    }

    /// How far apart the shapes are along the normal, if they have a contact.
    fn gap(&self, pose: &Pose, manifold: &ContactManifold) -> Option<f32> {
        let normal = manifold.points.first().map(|_| manifold.local_n1)?;
        let [first, second] = self.shapes.map(|it| it.as_support_map());
        Some(
            (second?.support_point(pose, -normal) - first?.local_support_point(normal)).dot(normal),
        )
    }

    fn find(&self, pose: &Pose, manifold: &mut ContactManifold) -> Result<(), Unsupported> {
        let Self { shapes: [first, second], normals: [normals1, normals2], prediction } = *self;
        if let (Some(cylinder), Some(ball)) = (first.as_round_cylinder(), second.as_ball()) {
            self.ball_on_cylinder(pose, cylinder, ball, false, manifold);
        } else if let (Some(ball), Some(cylinder)) = (first.as_ball(), second.as_round_cylinder()) {
            self.ball_on_cylinder(&pose.inverse(), cylinder, ball, true, manifold);
        } else if !self.is_plain()
            && (cropped::is_needed(first, second) || cropped::is_needed(second, first))
            && let Some(a) = Cropped::new(first, second, *pose, prediction)
            && let Some(b) = Cropped::new(second, first, pose.inverse(), prediction)
        {
            let [radius1, radius2] = [a.border_radius, b.border_radius];
            contact_manifold_pfm_pfm(
                pose, &a, radius1, normals1, &b, radius2, normals2, prediction, manifold,
            );
        } else {
            return DefaultQueryDispatcher.contact_manifold_convex_convex(
                pose, first, second, normals1, normals2, prediction, manifold,
            );
        }
        Ok(())
    }

    /// Moves the cylinder's border onto the ball, which gives a closed form in place of GJK.
    fn ball_on_cylinder(
        &self,
        pose: &Pose,
        cylinder: &RoundCylinder,
        ball: &Ball,
        is_ball_first: bool,
        manifold: &mut ContactManifold,
    ) {
        let (core, border) = (&cylinder.inner_shape, cylinder.border_radius);
        let larger = Ball::new(ball.radius + border);
        contact_manifold_convex_ball(
            pose,
            core,
            &larger,
            None,
            None,
            self.prediction,
            manifold,
            is_ball_first,
        );
        let growth = if is_ball_first { -border } else { border };
        for point in &mut manifold.points {
            point.local_p1 += manifold.local_n1 * growth;
            point.local_p2 -= manifold.local_n2 * growth;
        }
    }
}

//! Finds contacts as parry does, but for faces with many corners, very large shapes, rollers, and shapes that touch exactly.

mod cropped;
pub(super) mod rollers;

use cropped::Cropped;
use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::details::{
    NormalConstraints, contact_manifold_pfm_pfm, contact_manifolds_heightfield_shape_shapes,
    contact_manifolds_trimesh_shape_shapes,
};
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{Shape, ShapeType};

/// Half a millimetre, along no axis.
const NUDGE: Vector = Vector::new(1.8e-4, 4e-4, 2.4e-4);

pub(super) struct Dispatcher;

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let each_triangle = match [first, second].map(|it| it.shape_type()) {
            _ if first.is_convex() && second.is_convex() => {
                manifolds.resize_with(1, ContactManifold::new);
                let only = &mut manifolds[0];
                return self.contact_manifold_convex_convex(
                    pose, first, second, None, None, prediction, only,
                );
            }
            _ if !first.is_convex() && !second.is_convex() => {
                return DefaultQueryDispatcher
                    .contact_manifolds(pose, first, second, prediction, manifolds, workspace);
            }
            [ShapeType::TriMesh, _] | [_, ShapeType::TriMesh] => {
                contact_manifolds_trimesh_shape_shapes
            }
            _ => contact_manifolds_heightfield_shape_shapes,
        };
        each_triangle(self, pose, first, second, prediction, manifolds, workspace);
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        first_normals: Option<&dyn NormalConstraints>,
        second_normals: Option<&dyn NormalConstraints>,
        prediction: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        let normals = [first_normals, second_normals];
        let kinds = [first, second].map(|it| it.shape_type());
        // Parry parts these by their separating axes, which is right at any size.
        let is_plain = kinds.iter().all(|it| matches!(it, ShapeType::Cuboid | ShapeType::Triangle));
        let crops =
            !is_plain && (cropped::is_needed(first, second) || cropped::is_needed(second, first));
        let find = |pose: &Pose, manifold: &mut ContactManifold| {
            if crops
                && let Some(a) = Cropped::new(first, second, *pose, prediction)
                && let Some(b) = Cropped::new(second, first, pose.inverse(), prediction)
            {
                contact_manifold_pfm_pfm(
                    pose,
                    &a,
                    a.border_radius,
                    normals[0],
                    &b,
                    b.border_radius,
                    normals[1],
                    prediction,
                    manifold,
                );
                return Ok(());
            }
            DefaultQueryDispatcher.contact_manifold_convex_convex(
                pose, first, second, normals[0], normals[1], prediction, manifold,
            )
        };
        if rollers::can_roll(first, manifold.local_n1)
            || rollers::can_roll(second, manifold.local_n2)
        {
            // Parry compares this with the first normal, to tell whether the points still serve.
            manifold.local_n2 = Vector::ZERO;
        }
        let is_new = manifold.points.is_empty();
        find(pose, manifold)?;
        // A mesh corrects its own normals.
        if is_new
            && !is_plain
            && !kinds.contains(&ShapeType::Triangle)
            && is_degenerate(manifold, pose, first, second)
        {
            manifold.clear();
            find(&pose.append_translation(NUDGE), manifold)?;
            for point in &mut manifold.points {
                point.dist = (pose * point.local_p2 - point.local_p1).dot(manifold.local_n1);
            }
        }
        Ok(())
    }
}

/// Where shapes touch exactly, as they do when a game stacks them, EPA may give any normal.
/// Such a normal does not part them.
fn is_degenerate(
    manifold: &ContactManifold,
    pose: &Pose,
    first: &dyn Shape,
    second: &dyn Shape,
) -> bool {
    let normal = manifold.local_n1;
    manifold.points.last().is_some_and(|nearest| nearest.dist.abs() < 1e-5)
        && first.as_support_map().zip(second.as_support_map()).is_some_and(|(first, second)| {
            let gap = second.support_point(pose, -normal) - first.local_support_point(normal);
            gap.dot(normal) < -1e-3
        })
}

macro_rules! delegate {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $found:ty;)*) => {$(
        fn $name(&self, $($argument: $kind),*) -> Result<$found, Unsupported> {
            DefaultQueryDispatcher.$name($($argument),*)
        }
    )*};
}

impl QueryDispatcher for Dispatcher {
    delegate! {
        intersection_test(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeIntersection;
        distance(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance;
        contact(pose: &Pose, a: &dyn Shape, b: &dyn Shape, within: f32) -> Option<Contact>;
        closest_points(pose: &Pose, a: &dyn Shape, b: &dyn Shape, within: f32) -> ClosestPoints;
        cast_shapes(
            pose: &Pose, velocity: Vector, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            a_motion: &NonlinearRigidMotion, a: &dyn Shape,
            b_motion: &NonlinearRigidMotion, b: &dyn Shape,
            start: f32, end: f32, stops_inside: bool
        ) -> Option<ShapeCastHit>;
    }
}

//! Finds contacts as parry does, but for the shapes that it gets wrong.

mod convex;
mod cropped;
pub(super) mod rollers;

use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::details::{
    NonlinearShapeCastMode, NormalConstraints, cast_shapes_nonlinear_shape_composite_shape,
    cast_shapes_nonlinear_support_map_support_map, closest_points_support_map_support_map,
    contact_manifolds_heightfield_shape_shapes, contact_manifolds_trimesh_shape_shapes,
    contact_support_map_support_map,
};
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{Shape, ShapeType};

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
        let (shapes, normals) = ([first, second], [first_normals, second_normals]);
        convex::Pair { shapes, normals, prediction }.update(pose, manifold)
    }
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
        cast_shapes(
            pose: &Pose, velocity: Vector, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
    }

    // The rest is rapier's sweep of a fast cylinder, or of anything against one.

    fn contact(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        within: f32,
    ) -> Result<Option<Contact>, Unsupported> {
        cropped::query(pose, a, b, |a, b| contact_support_map_support_map(pose, a, b, within))
            .map_or_else(|| DefaultQueryDispatcher.contact(pose, a, b, within), Ok)
    }

    fn closest_points(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        within: f32,
    ) -> Result<ClosestPoints, Unsupported> {
        cropped::query(pose, a, b, |a, b| {
            closest_points_support_map_support_map(pose, a, b, within)
        })
        .map_or_else(|| DefaultQueryDispatcher.closest_points(pose, a, b, within), Ok)
    }

    fn cast_shapes_nonlinear(
        &self,
        a_motion: &NonlinearRigidMotion,
        a: &dyn Shape,
        b_motion: &NonlinearRigidMotion,
        b: &dyn Shape,
        start: f32,
        end: f32,
        stops_inside: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        match (a.as_support_map(), b.as_support_map(), b.as_composite_shape()) {
            (Some(a_map), Some(b_map), _) if !stops_inside => {
                let mode = NonlinearShapeCastMode::directional_toi(a, b);
                Ok(cast_shapes_nonlinear_support_map_support_map(
                    self, a_motion, a_map, a, b_motion, b_map, b, start, end, mode,
                ))
            }
            (Some(_), _, Some(mesh)) => Ok(cast_shapes_nonlinear_shape_composite_shape(
                self,
                a_motion,
                a,
                b_motion,
                mesh,
                start,
                end,
                stops_inside,
            )),
            _ => DefaultQueryDispatcher.cast_shapes_nonlinear(
                a_motion,
                a,
                b_motion,
                b,
                start,
                end,
                stops_inside,
            ),
        }
    }
}

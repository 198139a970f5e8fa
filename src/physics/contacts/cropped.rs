//! The part of a convex shape that lies near another.
//!
//! Parry takes only four corners of a hull's face or a cylinder's end, so that a load beside them rocks or tips. And
//! its GJK tilts a normal by rounding where corners are far away, so that a wheel gathers speed on a large floor.

use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::shape::{
    ConvexPolyhedron, PackedFeatureId, PolygonalFeature, PolygonalFeatureMap, RoundCylinder, Shape,
    ShapeType, SupportMap,
};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::f32::consts::FRAC_1_SQRT_2;

/// A shape that is longer than this, in metres, is cropped for GJK.
const LARGE: f32 = 40.0;
/// A cylinder rolls on the least tilt, so for one it is this many of its own widths.
const LARGE_FOR_A_CYLINDER: f32 = 4.0;
/// How far past the other shape a face is kept, so that contacts keep their names from step to step.
const FACE_MARGIN: f32 = 0.05;

thread_local! {
    /// A polygon, and room to clip it.
    static POLYGON: RefCell<[Vec<Vector>; 2]> = RefCell::default();
}

pub(super) struct Cropped<'a> {
    shape: &'a dyn Shape,
    whole: &'a dyn PolygonalFeatureMap,
    pub border_radius: f32,
    /// The other shape's pose, and its box in its own axes.
    other: (Pose, Aabb),
    /// Those of a large shape's near part. Otherwise there are none.
    corners: SmallVec<[Vector; 32]>,
}

fn length(shape: &dyn Shape) -> f32 {
    shape.compute_local_aabb().extents().max_element()
}

fn is_large(shape: &dyn Shape, other: &dyn Shape) -> bool {
    use ShapeType::{ConvexPolyhedron, Cuboid, RoundCylinder, Triangle};
    let most = match other.shape_type() {
        RoundCylinder => LARGE.min(length(other) * LARGE_FOR_A_CYLINDER),
        _ => LARGE,
    };
    matches!(shape.shape_type(), Cuboid | Triangle | ConvexPolyhedron | RoundCylinder)
        && length(shape) > most
}

pub(super) fn has_many_sided_face(shape: &dyn Shape) -> bool {
    let mut faces = shape.as_convex_polyhedron().into_iter().flat_map(|hull| hull.faces());
    faces.any(|face| face.num_vertices_or_edges > 4)
}

pub(super) fn is_needed(shape: &dyn Shape, other: &dyn Shape) -> bool {
    has_many_sided_face(shape)
        || shape.as_round_cylinder().is_some_and(|it| it.inner_shape.radius * 2.0 > length(other))
        || is_large(shape, other)
}

/// Asks about two shapes with the large one cropped, if one is large and the other is near it.
pub(super) fn query<T>(
    pose: &Pose,
    first: &dyn Shape,
    second: &dyn Shape,
    ask: impl FnOnce(&dyn SupportMap, &dyn SupportMap) -> T,
) -> Option<T> {
    let near = |shape, other, pose| {
        Cropped::new(shape, other, pose, 0.0).filter(|it| !it.corners.is_empty())
    };
    match near(first, second, *pose) {
        Some(part) => Some(ask(&part, second.as_support_map()?)),
        None => Some(ask(first.as_support_map()?, &near(second, first, pose.inverse())?)),
    }
}

/// A polygon inside a circle about the Y axis, which follows it closely for `width` on either side of a point's bearing.
fn disc_corners(radius: f32, height: f32, toward: Vector, width: f32) -> [Vector; 8] {
    let out = toward.with_y(0.0).normalize_or(Vector::X);
    let side = Vector::Y.cross(out) * height.signum();
    let at = |cosine: f32, sine: f32| (out * cosine + side * sine) * radius + Vector::Y * height;
    let sine = (width / radius).min(FRAC_1_SQRT_2);
    let (cosine, half) = ((1.0 - sine * sine).sqrt(), FRAC_1_SQRT_2);
    [
        at(cosine, -sine),
        at(1.0, 0.0),
        at(cosine, sine),
        at(0.0, 1.0),
        at(-half, half),
        at(-1.0, 0.0),
        at(-half, -half),
        at(0.0, -1.0),
    ]
}

fn face_corners(hull: &ConvexPolyhedron, face: usize) -> impl Iterator<Item = Vector> {
    let face = &hull.faces()[face];
    let numbers = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..].iter();
    numbers.take(face.num_vertices_or_edges as usize).map(|&it| hull.points()[it as usize])
}

fn with_clipped<T>(
    corners: impl IntoIterator<Item = Vector>,
    region: &Aabb,
    take: impl FnOnce(&mut Vec<Vector>) -> T,
) -> T {
    POLYGON.with_borrow_mut(|[polygon, workspace]| {
        polygon.clear();
        polygon.extend(corners);
        region.clip_polygon_with_workspace(polygon, workspace);
        take(polygon)
    })
}

/// Drops the corners that add least to its area.
fn reduce_to_quad(polygon: &mut Vec<Vector>) {
    while polygon.len() > 4 {
        let count = polygon.len();
        let ear = |at: usize| {
            let [before, after] = [count - 1, 1].map(|step| polygon[(at + step) % count]);
            (before - polygon[at]).cross(after - polygon[at]).length_squared()
        };
        let least = (0..count).map(|at| (at, ear(at))).min_by(|a, b| a.1.total_cmp(&b.1));
        polygon.remove(least.map_or(0, |least| least.0));
    }
}

impl<'a> Cropped<'a> {
    /// `pose` is the other shape's, in this one's space. A sphere has no faces, and gives `None`.
    pub fn new(
        shape: &'a dyn Shape,
        other: &dyn Shape,
        pose: Pose,
        prediction: f32,
    ) -> Option<Self> {
        let (whole, border_radius) = shape.as_polygonal_feature_map()?;
        let around = other.compute_local_aabb().loosened(prediction + FACE_MARGIN + border_radius);
        let mut part =
            Self { shape, whole, border_radius, other: (pose, around), corners: SmallVec::new() };
        let near = around.transform_by(&pose);
        // From deep inside, the nearest way out could be through a cut.
        if is_large(shape, other) && !shape.contains_local_point(near.center()) {
            part.crop(&near.loosened(near.extents().max_element()));
        }
        Some(part)
    }

    /// Makes a feature of the part of a face that lies by the other shape, if any does.
    fn keep_near_part(
        &self,
        face: impl IntoIterator<Item = Vector>,
        feature: &mut PolygonalFeature,
    ) {
        let (pose, around) = &self.other;
        let corners = face.into_iter().map(|it| pose.inverse_transform_point(it));
        with_clipped(corners, around, |polygon| {
            reduce_to_quad(polygon);
            if polygon.len() >= 3 {
                feature.num_vertices = polygon.len();
                for (at, &corner) in polygon.iter().enumerate() {
                    feature.vertices[at] = pose.transform_point(corner);
                    feature.vids[at] = PackedFeatureId::vertex(at as u32);
                    feature.eids[at] = PackedFeatureId::edge(at as u32);
                }
            }
        });
    }

    fn crop(&mut self, region: &Aabb) {
        let shape = self.shape;
        let mut keep = |polygon: &mut Vec<Vector>| self.corners.extend_from_slice(polygon);
        if let Some(triangle) = shape.as_triangle() {
            with_clipped(*triangle.vertices(), region, keep);
        } else if let Some(hull) = shape.as_convex_polyhedron() {
            (0..hull.faces().len())
                .for_each(|face| with_clipped(face_corners(hull, face), region, &mut keep));
        } else if let Some(shared) = shape.compute_local_aabb().intersection(region) {
            // Away from its rim, a cylinder is as good as a box.
            let reach = shared.mins.abs().max(shared.maxs.abs()).with_y(0.0).length();
            if shape.as_round_cylinder().is_none_or(|it| reach < it.inner_shape.radius) {
                self.corners.extend(shared.vertices());
                self.border_radius = 0.0;
            }
        }
    }
}

impl SupportMap for Cropped<'_> {
    fn local_support_point(&self, direction: Vector) -> Vector {
        let farthest =
            self.corners.iter().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)));
        farthest.copied().unwrap_or_else(|| self.whole.local_support_point(direction))
    }
}

impl PolygonalFeatureMap for Cropped<'_> {
    fn local_support_feature(&self, direction: Vector, feature: &mut PolygonalFeature) {
        self.local_support_feature_toward(direction, direction, feature);
    }

    fn local_support_feature_toward(
        &self,
        direction: Vector,
        hint: Vector,
        feature: &mut PolygonalFeature,
    ) {
        self.whole.local_support_feature_toward(direction, hint, feature);
        if let Some(hull) = self.shape.as_convex_polyhedron() {
            let face = feature.fid.unpack().unwrap_face() as usize;
            if hull.faces()[face].num_vertices_or_edges > 4 {
                self.keep_near_part(face_corners(hull, face), feature);
            }
        } else if let Some(RoundCylinder { inner_shape: core, border_radius }) =
            self.shape.as_round_cylinder()
            && feature.num_vertices == 4
        {
            let (pose, around) = &self.other;
            let height =
                (core.half_height + border_radius - self.border_radius).copysign(direction.y);
            feature.vertices.iter_mut().for_each(|it| it.y = height);
            let width = around.half_extents().max_element();
            if width < core.radius {
                self.keep_near_part(
                    disc_corners(core.radius, height, pose * around.center(), width),
                    feature,
                );
            }
        }
    }
}

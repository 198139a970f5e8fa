//! Whether any of a mesh's shape lands in a picture, by clipping it as GL does.

use super::Unseen;
use crate::{Geometry, Projector, Sides, Topology};
use glam::{Affine3, DVec2, DVec3, DVec4, Mat4, Vec2, Vec4Swizzles};
use smallvec::SmallVec;

/// Corners in the camera's space. Each cut can add one.
type Polygon = SmallVec<[DVec4; 10]>;

/// What can stop a primitive, in the order in which it meets them.
const STOPS: [Unseen; 6] = [
    Unseen::NothingToDraw,
    Unseen::BehindCamera,
    Unseen::OutsideView,
    Unseen::TooNear,
    Unseen::TooFar,
    Unseen::FacingAway,
];

/// If nothing shows, the reason is that of the primitive that came closest to showing.
/// `is_clear` tells whether the fog lets something show at a depth.
pub(super) fn check(
    geometry: &Geometry,
    sides: Sides,
    world: &Affine3,
    (projector, pixels): (&Projector, Vec2),
    is_clear: &dyn Fn(f32) -> bool,
) -> Result<(), Unseen> {
    let model_view = projector.view().as_dmat4() * Mat4::from(*world).as_dmat4();
    let projection = projector.projection().as_dmat4();
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| projection.row(row));
    let (has_perspective, is_mirrored) = (w != DVec4::W, world.matrix3.determinant() < 0.0);
    let is_flat = world.matrix3.determinant() == 0.0;

    let shown_part = |polygon: Polygon| {
        let normal = match polygon[..] {
            [a, b, c] => Some((b - a).xyz().cross((c - a).xyz())),
            _ => None,
        };
        if normal == Some(DVec3::ZERO) || matches!(polygon[..], [a, b] if a == b) {
            return Err(Unseen::NothingToDraw);
        }
        let to_eye = if has_perspective { -polygon[0].xyz() } else { DVec3::Z };
        let is_behind = polygon.iter().all(|corner| corner.z > 0.0);
        let cuts = [
            (w + x, Unseen::OutsideView),
            (w - x, Unseen::OutsideView),
            (w + y, Unseen::OutsideView),
            (w - y, Unseen::OutsideView),
            (w + z, Unseen::TooNear),
            (w - z, Unseen::TooFar),
        ];
        let polygon = cuts.into_iter().try_fold(polygon, |polygon, (plane, reason)| {
            let is_past_the_lens = is_behind && (has_perspective || reason == Unseen::TooNear);
            cut(&polygon, plane).ok_or(if is_past_the_lens { Unseen::BehindCamera } else { reason })
        })?;
        let facing = normal.map(|normal| normal.dot(to_eye) * if is_mirrored { -1.0 } else { 1.0 });
        match (facing, sides) {
            (Some(0.0), _) => Err(Unseen::FacingAway),
            // A flattened mesh is drawn with a slight thickness, so one of its sides shows.
            _ if is_flat => Ok(polygon),
            (Some(..0.0), Sides::Front) | (Some(0.0..), Sides::Back) => Err(Unseen::FacingAway),
            _ => Ok(polygon),
        }
    };

    let (mut closest, mut nearest, mut is_large) = (0, f64::INFINITY, false);
    let (mut low, mut high) = (DVec2::MAX, DVec2::MIN);
    let each = geometry.topology().indices_each();
    for first in (0..geometry.index_count()).step_by(each) {
        let corners = (first..first + each).map(|at| geometry.positions()[geometry.vertex_at(at)]);
        match shown_part(corners.map(|at| model_view * at.extend(1.0).as_dvec4()).collect()) {
            Err(reason) => {
                closest = closest.max(STOPS.iter().position(|&s| s == reason).unwrap_or(0))
            }
            Ok(polygon) => {
                for corner in polygon {
                    let on_screen = DVec2::new(x.dot(corner), y.dot(corner)) / w.dot(corner);
                    (low, high) = (low.min(on_screen), high.max(on_screen));
                    nearest = nearest.min(-corner.z);
                }
                let span = ((high - low) * pixels.as_dvec2() / 2.0).max_element();
                is_large = span >= 1.0 || geometry.topology() == Topology::Points;
                if is_large && is_clear(nearest as f32) {
                    return Ok(());
                }
            }
        }
    }
    Err(match is_large {
        true => Unseen::LostInFog,
        false if nearest < f64::INFINITY => Unseen::TooSmall,
        false => STOPS[closest],
    })
}

/// The part on the plane's positive side.
fn cut(polygon: &Polygon, plane: DVec4) -> Option<Polygon> {
    let mut kept = Polygon::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [here, there] = [from, to].map(|corner| plane.dot(corner));
        if here >= 0.0 {
            kept.push(from);
        }
        if (here >= 0.0) != (there >= 0.0) {
            kept.push(from.lerp(to, here / (here - there)));
        }
    }
    (!kept.is_empty()).then_some(kept)
}

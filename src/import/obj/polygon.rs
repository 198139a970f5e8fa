//! Cuts a polygon into triangles that face the way it does.

use crate::Result;
use crate::import::{Draft, damaged, too_large};
use glam::DVec3;

/// Ear clipping takes square time, or cubic time and a deep stack on a face that crosses itself.
const MAX_CONCAVE_CORNERS: usize = 4096;

/// Square to the polygon, and twice its area long.
pub(super) fn normal(points: &[DVec3]) -> DVec3 {
    fan(points).sum()
}

fn fan(points: &[DVec3]) -> impl Iterator<Item = DVec3> {
    points.windows(2).skip(1).map(|edge| (edge[0] - points[0]).cross(edge[1] - points[0]))
}

/// Fills `triangles` with places in `points`.
pub(super) fn triangulate(
    points: &[DVec3],
    triangles: &mut Vec<[usize; 3]>,
    draft: &mut Draft,
) -> Result<()> {
    let normal = normal(points);
    triangles.clear();
    if fan(points).all(|facing| facing.dot(normal) >= 0.0) {
        triangles.extend((2..points.len()).map(|last| [0, last - 1, last]));
        return Ok(());
    }
    if points.len() > MAX_CONCAVE_CORNERS {
        let cause = format!("a concave face is past the limit of {MAX_CONCAVE_CORNERS} corners");
        return Err(too_large(cause));
    }
    let count = points.len() as u64;
    draft.budget.spend(count * count * 4, "concave faces")?;
    // Dropping an axis, unlike rotating, keeps points that are in line exactly so.
    let axis = normal.abs().max_position();
    let flat: Vec<f64> =
        points.iter().flat_map(|p| [p[(axis + 1) % 3], p[(axis + 2) % 3]]).collect();
    let corners = earcutr::earcut(&flat, &[], 2)
        .map_err(|_| damaged("a face cannot be cut into triangles"))?;
    let mut covered = 0.0;
    triangles.extend(corners.as_chunks().0.iter().map(|&[a, b, c]| {
        let facing = (points[b] - points[a]).cross(points[c] - points[a]);
        covered += facing[axis].abs();
        if facing[axis] * normal[axis] < 0.0 { [a, c, b] } else { [a, b, c] }
    }));
    if (covered - normal[axis].abs()).abs() > covered * 1e-6 {
        draft.warn("a face crosses itself, so its triangles may not cover it as was meant");
        draft.budget.spend(count * count * count, "faces that cross themselves")?;
    }
    Ok(())
}

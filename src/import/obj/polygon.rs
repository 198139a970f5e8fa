//! Triangulates a polygon, as a fan or by ear clipping, and keeps its winding.

use crate::Result;
use crate::import::{Draft, damaged, too_large};
use glam::{DVec2, DVec3};

/// Ear clipping takes quadratic time.
const MAX_CONCAVE_CORNERS: usize = 4096;
/// On a face that crosses or touches itself, it takes cubic time and recurses.
const MAX_SELF_INTERSECTING_CORNERS: usize = 256;

/// The polygon's normal, whose length is twice its area.
pub(super) fn normal(points: &[DVec3]) -> DVec3 {
    fan(points).sum()
}

fn fan(points: &[DVec3]) -> impl Iterator<Item = DVec3> {
    points.windows(2).skip(1).map(|edge| (edge[0] - points[0]).cross(edge[1] - points[0]))
}

/// Adds to `triangles`, as indices into `points`.
pub(super) fn triangulate(
    points: &[DVec3],
    triangles: &mut Vec<[usize; 3]>,
    draft: &mut Draft,
) -> Result<()> {
    let normal = normal(points);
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
    let flat =
        Vec::from_iter(points.iter().map(|p| DVec2::new(p[(axis + 1) % 3], p[(axis + 2) % 3])));
    if self_intersects(flat.clone()) {
        if points.len() > MAX_SELF_INTERSECTING_CORNERS {
            let face = "a face that crosses or touches itself";
            return Err(too_large(format!(
                "{face} is past the limit of {MAX_SELF_INTERSECTING_CORNERS} corners"
            )));
        }
        draft.budget.spend(count * count * count * 4, "faces that cross or touch themselves")?;
    }
    let indices = earcutr::earcut(&Vec::from_iter(flat.iter().flat_map(DVec2::to_array)), &[], 2)
        .map_err(|_| damaged("a face cannot be cut into triangles"))?;
    let mut covered = 0.0;
    triangles.extend(indices.as_chunks().0.iter().map(|&[a, b, c]| {
        let facing = (points[b] - points[a]).cross(points[c] - points[a]);
        covered += facing[axis].abs();
        if facing[axis] * normal[axis] < 0.0 { [a, c, b] } else { [a, b, c] }
    }));
    if (covered - normal[axis].abs()).abs() > covered * 1e-6 {
        draft.warn("a face crosses itself, so its triangles may not cover it as was meant");
    }
    Ok(())
}

/// Whether two edges meet that are not neighbours.
fn self_intersects(mut ring: Vec<DVec2>) -> bool {
    ring.push(ring[0]);
    ring.dedup();
    let edges = Vec::from_iter(ring.array_windows().map(|&[a, b]| ([a, b], a.min(b), a.max(b))));
    let straddles = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| {
        (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) <= 0.0
    };
    edges.iter().enumerate().any(|(index, &(edge, low, high))| {
        // The last edge is a neighbour of the first.
        let mut later = edges[..edges.len() - usize::from(index == 0)].iter().skip(index + 2);
        later.any(|&(other, min, max)| {
            let boxes_meet = min.x <= high.x && low.x <= max.x && min.y <= high.y && low.y <= max.y;
            boxes_meet && straddles(edge, other) && straddles(other, edge)
        })
    })
}

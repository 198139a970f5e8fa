//! Unwraps a level into charts: patches of triangles that lie flat without overlapping.

use super::level::{Face, Level, Triangle};
use crate::math::split_longest;
use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::array;

/// The least cosine between a chart's first triangle and any other.
const FLATNESS: f32 = 0.7;
/// In texels: a hard edge that is shorter than this is not worth a chart's border.
const SHORT_EDGE: f32 = 3.0;
/// A chart that has this many texels in its rectangle is split if it fills less than this share.
const LARGE: f32 = 600.0;
const LEAST_FILL: f32 = 0.4;

#[derive(Clone)]
pub(super) struct Chart {
    /// With their corners laid flat, in metres from the corner of its rectangle.
    pub faces: Vec<(Face, [Vec2; 3])>,
    /// It is no higher than it is wide.
    pub size: Vec2,
    /// Multiplies its texels along a metre.
    pub density: f32,
    /// Whether it is laid out as the artist has it.
    pub is_artists: bool,
    /// Whether the backs of its faces show its texels too.
    pub is_two_sided: bool,
}

fn area([a, b, c]: [Vec2; 3]) -> f32 {
    (b - a).perp_dot(c - a).abs() / 2.0
}

/// The weights of the second and the third corner.
pub(super) fn weights_at([a, b, c]: [Vec2; 3], point: Vec2) -> Vec2 {
    Vec2::new((point - a).perp_dot(c - a), (b - a).perp_dot(point - a)) / (b - a).perp_dot(c - a)
}

pub(super) fn rectangle(points: impl Iterator<Item = Vec2>) -> [Vec2; 2] {
    points.fold([Vec2::MAX, Vec2::MIN], |[low, high], it| [low.min(it), high.max(it)])
}

/// The artist's, if they are any good.
pub(super) fn artists_uvs(level: &Level, triangle: usize) -> Option<[Vec2; 3]> {
    let first = level.triangles[triangle].number as usize * 3;
    let uvs: [Vec2; 3] = *level.part_of(triangle).uvs.as_ref()?.get(first..)?.first_chunk()?;
    (area(uvs).is_normal() && uvs.iter().all(|it| it.abs().max_element() < 1e4)).then_some(uvs)
}

/// Those of the fronts of all lit triangles.
pub(super) fn unwrap(level: &Level, resolution: u32) -> Vec<Chart> {
    let is_mapped =
        |at: &usize| level.triangles[*at].area > 0.0 && level.part_of(*at).look.is_lit();
    let all = Vec::from_iter((0..level.triangles.len()).filter(is_mapped));
    let weighted =
        |&at: &usize| f64::from(level.triangles[at].area * level.part_of(at).density.powi(2));
    let texel = (all.iter().map(weighted).sum::<f64>() / 0.6).sqrt() as f32 / resolution as f32;
    let parts = all.par_chunk_by(|a, b| level.triangles[*a].part == level.triangles[*b].part);
    let of_part = |triangles: &[usize]| {
        let (texel, mut charts) = (texel / level.part_of(triangles[0]).density, Vec::new());
        for faces in grow(level, triangles, texel) {
            let is_artists = artists_uvs(level, faces[0].0.triangle()).is_some();
            add(level, (faces, is_artists), (texel, resolution), &mut charts);
        }
        charts
    };
    parts.flat_map_iter(of_part).collect()
}

/// For each edge of each triangle, the one across it.
fn neighbours(level: &Level, triangles: &[usize]) -> Vec<[Option<(usize, usize)>; 3]> {
    let (mut open, mut across) =
        (FxHashMap::<_, (usize, usize)>::default(), vec![[None; 3]; triangles.len()]);
    for (own, &triangle) in triangles.iter().enumerate() {
        let uvs = artists_uvs(level, triangle).unwrap_or([Vec2::MAX; 3]);
        let keys: [_; 3] = array::from_fn(|at| {
            // Adding zero makes one of -0 and 0.
            let position = level.triangles[triangle].corners[at] + 0.0;
            (position.to_array().map(f32::to_bits), (uvs[at] + 0.0).to_array().map(f32::to_bits))
        });
        for edge in 0..3 {
            let (from, to) = (keys[edge], keys[(edge + 1) % 3]);
            match open.remove(&(to, from)) {
                Some((other, its_edge)) => {
                    across[own][edge] = Some((other, its_edge));
                    across[other][its_edge] = Some((own, edge));
                }
                None => _ = open.insert((from, to), (own, edge)),
            }
        }
    }
    across
}

/// Grows patches from the largest triangles. Each is an island of the artist's, or is projected on to its first one's plane.
fn grow(level: &Level, triangles: &[usize], texel: f32) -> Vec<Vec<(Face, [Vec2; 3])>> {
    let (across, of) = (neighbours(level, triangles), |at: usize| &level.triangles[triangles[at]]);
    let is_smooth = |own: &Triangle, edge: usize, other: &Triangle, its_edge: usize| {
        let [next, its_next] = [edge, its_edge].map(|it| (it + 1) % 3);
        own.normals[edge]
            .dot(other.normals[its_next])
            .min(own.normals[next].dot(other.normals[its_edge]))
            > 0.99
            || own.corners[edge].distance(own.corners[next]) < SHORT_EDGE * texel
    };
    let mut seeds = Vec::from_iter(0..triangles.len());
    seeds.sort_by(|&a, &b| of(b).area.total_cmp(&of(a).area));
    let mut is_taken = vec![false; triangles.len()];
    let patch = |seed: usize| {
        if std::mem::replace(&mut is_taken[seed], true) {
            return None;
        }
        let (mut members, mut next) = (vec![seed], 0);
        let is_artists = artists_uvs(level, triangles[seed]).is_some();
        while let Some(&own) = members.get(next) {
            next += 1;
            for (edge, (other, its_edge)) in
                (0..3).filter_map(|edge| Some((edge, across[own][edge]?)))
            {
                // Filtering would carry light round a hard edge, also in the artist's islands.
                let is_flat = is_artists || of(other).normal.dot(of(seed).normal) > FLATNESS;
                if !is_taken[other] && is_flat && is_smooth(of(own), edge, of(other), its_edge) {
                    is_taken[other] = true;
                    members.push(other);
                }
            }
        }
        let ((x, y), origin) = (of(seed).normal.any_orthonormal_pair(), of(seed).corners[0]);
        let project = |at: Vec3| Vec2::new((at - origin).dot(x), (at - origin).dot(y));
        let flat = |at: usize| {
            artists_uvs(level, triangles[at]).unwrap_or_else(|| of(at).corners.map(project))
        };
        let areas = members.iter().map(|&at| Vec2::new(of(at).area, area(flat(at)))).sum::<Vec2>();
        let scale = (areas.x / areas.y.max(f32::MIN_POSITIVE)).sqrt().min(1e9);
        let face = |at: usize| (Face::new(triangles[at], false), flat(at).map(|it| it * scale));
        Some(members.into_iter().map(face).collect())
    };
    seeds.into_iter().filter_map(patch).collect()
}

/// Adds a patch as one chart, or else its halves.
fn add(
    level: &Level,
    (mut faces, is_artists): (Vec<(Face, [Vec2; 3])>, bool),
    (texel, resolution): (f32, u32),
    charts: &mut Vec<Chart>,
) {
    let size = straighten(&mut faces);
    let (texels, filled) = (size / texel, faces.iter().map(|it| area(it.1)).sum::<f32>());
    let is_wasteful =
        texels.element_product() > LARGE && filled < LEAST_FILL * size.element_product();
    let is_awkward = !is_artists && (is_wasteful || texels.x > 1.5 * resolution as f32);
    if faces.len() > 2 && is_awkward || faces.len() > 1 && overlaps(&faces, size) {
        let middle = |face: &(Face, _)| level.point(face.0, Vec2::splat(1.0 / 3.0));
        let mut points = Vec::from_iter(faces.iter().map(middle).zip(0..));
        let (low, high) = split_longest(&mut points, faces.len() / 2);
        for half in [low, high] {
            let half = half.iter().map(|it| faces[it.1 as usize]).collect();
            add(level, (half, false), (texel, resolution), charts);
        }
    } else {
        let density = level.part_of(faces[0].0.triangle()).density;
        charts.push(Chart { faces, size, density, is_artists, is_two_sided: false });
    }
}

/// Turns a patch into the smallest rectangle that lies along one of its first edges, and gives that one's size.
fn straighten(faces: &mut [(Face, [Vec2; 3])]) -> Vec2 {
    let around = |turn: Vec2| rectangle(faces.iter().flat_map(|it| it.1).map(|it| turn.rotate(it)));
    let edges = faces.iter().take(4).flat_map(|&(_, [a, b, c])| [b - a, c - b, a - c]);
    let turns = edges.filter_map(|edge| Vec2::new(edge.x, -edge.y).try_normalize());
    let tried = [Vec2::X].into_iter().chain(turns).map(|turn| (turn, around(turn)));
    // A right triangle has as small a rectangle along its long side, and a little of the perimeter settles that.
    let cost = |[low, high]: [Vec2; 2]| {
        (high - low).element_product() + 1e-3 * (high - low).length_squared()
    };
    let best = tried.min_by(|a, b| cost(a.1).total_cmp(&cost(b.1)));
    let (turn, [low, high]) = best.expect("one turn is always tried");
    let lay = |it: Vec2| if high.x - low.x < high.y - low.y { Vec2::new(it.y, it.x) } else { it };
    faces.iter_mut().flat_map(|it| &mut it.1).for_each(|it| *it = lay(turn.rotate(*it) - low));
    lay(high - low)
}

/// Whether the middle of any face lies within another, as on a spiral ramp.
fn overlaps(faces: &[(Face, [Vec2; 3])], size: Vec2) -> bool {
    let side = faces.len().isqrt() as u32;
    let cell = |point: Vec2| (point / size * side as f32).as_uvec2().min(UVec2::splat(side - 1));
    let mut middles = vec![Vec::new(); (side * side) as usize];
    for &(face, corners) in faces {
        let middle = corners.iter().sum::<Vec2>() / 3.0;
        middles[(cell(middle).y * side + cell(middle).x) as usize].push((face, middle));
    }
    faces.iter().any(|&(face, corners)| {
        let [low, high] = rectangle(corners.into_iter()).map(cell);
        let cells =
            (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (y * side + x) as usize));
        cells.flat_map(|at| &middles[at]).any(|&(other, middle)| {
            let weights = weights_at(corners, middle);
            other != face && weights.min_element() > 1e-3 && weights.element_sum() < 1.0 - 1e-3
        })
    })
}

//! Gives the backs of two-sided faces their own light.
//!
//! Blender makes every material two-sided, and one lightmap texel cannot hold the light of both sides of a wall. So a back that
//! can be seen becomes a face of its own, and one that is the inside of a solid is dropped.

use super::charts::Chart;
use super::level::{Face, Level};
use super::sampling::{Stream, hemisphere, in_triangle, random};
use super::tracer::Tracer;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const RAYS_EACH: u32 = 16;
/// In the level's units: if most rays behind a shell are shorter than this, it is no room.
const CRAMPED: f32 = 1.6;
/// A shell of under so many square units is a solid despite holes of this share, such as a head has for its eyes.
const PROP_AREA: f32 = 80.0;
const PROP_HOLES: f32 = 0.04;
const SEALED_DENSITY: f32 = 0.3;

/// Triangles of one part that hang together.
#[derive(Clone, Copy, Default)]
struct Shell {
    has_border: bool,
    survey: Survey,
}

/// What rays from the backs of some faces have met, by the area that they stand for.
#[derive(Clone, Copy, Default)]
struct Survey {
    area: f32,
    near: f32,
    /// Only those that left a face that looks down.
    fell: f32,
    /// Those that met the sky, or something in the open.
    open: f32,
    /// Whether any met a lamp or a glow.
    is_lit: bool,
}

/// Each triangle's shell, by the number of one of its triangles.
fn shells(level: &Level) -> (Vec<usize>, Vec<Shell>) {
    fn root(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            (parents[at], at) = (parents[parents[at]], parents[at]);
        }
        at
    }
    let (mut parents, mut edges) = (Vec::from_iter(0..level.triangles.len()), FxHashMap::default());
    for (at, own) in level.triangles.iter().enumerate().filter(|it| it.1.has_back) {
        let keys = own.corners.map(|it| (it + 0.0).to_array().map(f32::to_bits));
        for (from, to) in [(0, 1), (1, 2), (2, 0)]
            .map(|(a, b)| (keys[a], keys[b]))
            .into_iter()
            .filter(|it| it.0 != it.1)
        {
            let (first, is_border) =
                edges.entry((own.part, from.min(to), from.max(to))).or_insert((at, false));
            *is_border ^= true;
            let joined = root(&mut parents, at);
            parents[joined] = root(&mut parents, *first);
        }
    }
    let numbers = Vec::from_iter((0..parents.len()).map(|at| root(&mut parents, at)));
    let mut shells = vec![Shell::default(); numbers.len()];
    edges.values().for_each(|&(first, is_border)| shells[numbers[first]].has_border |= is_border);
    (numbers, shells)
}

fn survey(level: &Level, tracer: &Tracer, chart: &Chart, shell: &Shell) -> Survey {
    let mut random = random(Stream::Sides, chart.faces[0].0.index());
    let area = chart.faces.iter().map(|it| level.triangles[it.0.triangle()].area).sum();
    let (mut found, points) = (Survey { area, ..Survey::default() }, chart.faces.len().isqrt() + 1);
    let share = area / (points as u32 * RAYS_EACH) as f32;
    for point in 0..points {
        let back = Face::new(chart.faces[point * chart.faces.len() / points].0.triangle(), true);
        let normal = level.normal(back);
        let origin = level.point(back, in_triangle(&mut random)) + normal * level.gap();
        for way in hemisphere(normal, RAYS_EACH, &mut random) {
            match tracer.cast_at_solids(level, origin, way, f32::MAX) {
                Some(hit) if hit.distance < CRAMPED * level.unit => found.near += share,
                // Within a closed shell, a front is that of something that it stands on or overlaps.
                Some(hit) => {
                    found.open += share * f32::from(shell.has_border && !hit.face.is_back());
                    found.is_lit |= level.part_of(hit.face.triangle()).look.may_glow();
                }
                None => {
                    found.open += share * f32::from(shell.has_border);
                    found.fell += if normal.y < -0.3 { share } else { 0.0 };
                }
            }
        }
        found.is_lit |= level.lamps.iter().any(|lamp| {
            let (way, distance) = (lamp.position - origin).normalize_and_length();
            way.dot(normal) > 0.0 && tracer.transmittance(level, origin, way, distance) > 0.0
        });
    }
    found
}

pub(super) fn add_backs(level: &mut Level, tracer: &Tracer, charts: &mut Vec<Chart>) {
    let ((numbers, mut shells), first) =
        (shells(level), |chart: &Chart| chart.faces[0].0.triangle());
    let of_chart = |chart: &Chart| {
        let (own, shell) = (&level.triangles[first(chart)], &shells[numbers[first(chart)]]);
        let found = own.has_back.then(|| survey(level, tracer, chart, shell))?;
        Some(Survey { is_lit: found.is_lit || !own.is_opaque, ..found })
    };
    let surveys: Vec<_> = charts.par_iter().map(of_chart).collect();
    let surveys = || surveys.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?)));
    for (at, own) in surveys() {
        let all = &mut shells[numbers[first(&charts[at])]].survey;
        (all.area, all.near, all.open) =
            (all.area + own.area, all.near + own.near, all.open + own.open);
        all.is_lit |= own.is_lit;
    }
    for (at, own) in surveys() {
        let (all, front) = (shells[numbers[first(&charts[at])]].survey, &mut charts[at]);
        let is_prop = all.area < PROP_AREA * level.unit * level.unit;
        let is_open = all.is_lit || all.open > if is_prop { all.area * PROP_HOLES } else { 0.0 };
        if !is_open && all.near > all.area / 2.0 {
            front.faces.iter().for_each(|it| level.triangles[it.0.triangle()].has_back = false);
        } else if own.fell > own.area * 0.75 {
            // Nobody sees the underside of the ground.
            front.is_two_sided = true;
        } else {
            let mut back = Chart { is_artists: false, ..front.clone() };
            back.faces.iter_mut().for_each(|it| it.0 = Face::new(it.0.triangle(), true));
            back.density *= if is_open { 1.0 } else { SEALED_DENSITY };
            charts.push(back);
        }
    }
}

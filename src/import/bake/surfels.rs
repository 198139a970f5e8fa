//! Surfels: the points that light is found at, one for each texel.
//!
//! A floor runs on under a wall. A texel there would be black, and show as a dark rim, so its surfel is pushed out of the wall.
//! Texels that a wall parts are not linked, so that no filter carries light through it.

use super::Progress;
use super::atlas::{Atlas, Owner};
use super::level::{Face, Level};
use super::sampling::{Stream, in_triangle, random};
use super::tracer::{Hit, Tracer};
use glam::{Vec2, Vec3};
use std::f32::consts::FRAC_1_SQRT_2 as SLANT;

/// The steps to a texel's neighbours. Each is opposite the one that is four on.
pub(super) const AROUND: [(isize, isize); 8] =
    [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
/// In texels: the farthest that filtering shows one from its middle.
const FOOTPRINT: f32 = 1.6;

#[derive(Clone, Copy, Default)]
pub(super) struct Surfel {
    /// Just off its surface.
    pub position: Vec3,
    pub normal: Vec3,
    /// That of its triangle.
    pub plane: Vec3,
    /// How far its samples may stray along that.
    pub spread: f32,
    pub albedo: Vec3,
    pub is_pushed: bool,
    chart: u32,
}

pub(super) struct Surfels {
    pub side: usize,
    pub all: Vec<Option<Surfel>>,
    /// For each, a bit for each neighbour that shares its light.
    pub links: Vec<u8>,
    /// Pairs of a texel and a neighbour on whose side of a thin wall it would show.
    pub leaks: Vec<(u32, u32)>,
}

impl Surfel {
    /// One in the open air.
    pub fn facing(position: Vec3, normal: Vec3) -> Self {
        Self { position, normal, plane: normal, ..Self::default() }
    }
}

/// The way up from a surface, and four around that.
fn ways_up(up: Vec3) -> [Vec3; 5] {
    let (x, y) = up.any_orthonormal_pair();
    [up, x, -x, y, -y].map(|it| (it + up * 0.5).normalize())
}

fn is_inside(level: &Level, tracer: &Tracer, point: Vec3, up: Vec3) -> bool {
    ways_up(up).into_iter().filter(|&way| tracer.starts_inside(level, point, way)).count() >= 3
}

/// Whether two-sided faces close over it from behind, as where an eye is set into a head.
fn is_tucked_in(level: &Level, tracer: &Tracer, point: Vec3, up: Vec3) -> bool {
    let meets_back = |way: &Vec3| {
        tracer
            .cast_at_solids(level, point, *way, 0.5 * level.unit)
            .is_some_and(|it| it.face.is_back())
    };
    meets_back(&up) && ways_up(up).into_iter().filter(meets_back).count() >= 3
}

fn surfel(
    level: &Level,
    tracer: &Tracer,
    atlas: &Atlas,
    Owner { face, weights, .. }: Owner,
    place: usize,
) -> Option<Surfel> {
    let (chart, plane, gap) = (atlas.chart_of(face)?, level.normal(face), level.gap() * 2.0);
    let (texel, mut position) =
        (atlas.charts[chart as usize].texel, level.point(face, weights) + plane * gap);
    // What lies under a poster takes the poster's light.
    let cover = tracer.cast_at_solids(level, position, plane, (texel / 2.0).min(0.03 * level.unit));
    if let Some(cover) =
        cover.filter(|it| !level.is_shown(it.face) && level.normal(it.face).dot(plane) < -0.99)
    {
        position += plane * (cover.distance + gap);
    }

    let ((x, y), mut is_near_a_wall, mut exit) =
        (plane.any_orthonormal_pair(), false, None::<(f32, Vec3)>);
    let is_tucked = |point| !face.is_back() && is_tucked_in(level, tracer, point, plane);
    for (across, along) in AROUND {
        let way =
            (x * across as f32 + y * along as f32) * if across * along == 0 { 1.0 } else { SLANT };
        let mut gone = 0.0;
        // Walls overlap at a corner, so the first way out may lead into another.
        for _ in 0..3 {
            let reach = exit.map_or(FOOTPRINT * texel, |it| it.0) - gone;
            let hit = tracer.cast_at_solids(level, position + way * gone, way, reach.max(0.0));
            is_near_a_wall |= hit.is_some();
            let is_way_out =
                |hit: &Hit| !level.is_shown(hit.face) || hit.face.is_back() && is_tucked(position);
            let Some(hit) = hit.filter(is_way_out) else { break };
            gone += hit.distance + gap + 0.04 * texel.min(level.unit);
            if !is_inside(level, tracer, position + way * gone, plane)
                && !is_tucked(position + way * gone)
            {
                exit = Some((gone, position + way * gone));
                break;
            }
        }
    }

    // One point of a chequered texture would not stand for a texel.
    let (mut random, own) = (random(Stream::Sides, place), &level.triangles[face.triangle()]);
    let share = 1f32.min(texel / own.area.sqrt());
    let mut albedo =
        |_| level.albedo(face.triangle(), Vec2::lerp(weights, in_triangle(&mut random), share));
    Some(Surfel {
        position: exit.map_or(position, |it| it.1),
        normal: level.shading_normal(face, weights),
        plane,
        spread: if is_near_a_wall { 0.0 } else { 0.7 * texel },
        albedo: (0..4).map(&mut albedo).sum::<Vec3>() / 4.0,
        is_pushed: exit.is_some(),
        chart,
    })
}

pub(super) fn place(
    level: &Level,
    tracer: &Tracer,
    atlas: &Atlas,
    owners: &[Option<Owner>],
    progress: &Progress,
) -> Surfels {
    let all = progress.map(owners.len(), |at| surfel(level, tracer, atlas, owners[at]?, at));
    let mut surfels = Surfels { side: atlas.side, all, links: Vec::new(), leaks: Vec::new() };
    let of_texel = |at: usize| {
        let (mut links, mut leaks) = (0, 0);
        let Some(own) = surfels.all[at] else { return [0; 2] };
        for step in 0..AROUND.len() {
            let other = surfels.neighbour(at, step).and_then(|it| surfels.all[it]);
            let Some(other) = other.filter(|it| it.chart == own.chart) else { continue };
            let (way, distance) = (other.position - own.position).normalize_and_length();
            // On a curve, the line between two runs through their own chart.
            let wall = (own.spread.min(other.spread) == 0.0 && distance > 0.0).then(|| {
                tracer.cast(own.position, way, distance, &mut |hit| {
                    let triangle = hit.face.triangle();
                    let is_own =
                        |is_back| atlas.chart_of(Face::new(triangle, is_back)) == Some(own.chart);
                    level.triangles[triangle].is_opaque && !is_own(false) && !is_own(true)
                })
            });
            match wall.flatten() {
                None => links |= u8::from(own.normal.dot(other.normal) > 0.9) << step,
                Some(hit) => leaks |= u8::from(level.is_shown(hit.face) && !own.is_pushed) << step,
            }
        }
        let is_hidden = || {
            [is_inside, is_tucked_in]
                .iter()
                .any(|test| test(level, tracer, own.position, own.plane))
        };
        [links, if leaks != 0 && is_hidden() { 0 } else { leaks }]
    };
    let found = progress.part(1.0..1.0).map(owners.len(), of_texel);
    surfels.links = found.iter().map(|it| it[0]).collect();
    for (at, [_, leaks]) in found.into_iter().enumerate() {
        for other in Vec::from_iter(surfels.neighbours(at, leaks)) {
            // Round a corner, light gets there anyway.
            let linked = |at: usize| surfels.neighbours(at, surfels.links[at]);
            if !linked(at).flat_map(linked).any(|it| it == other) {
                surfels.leaks.push((other as u32, at as u32));
            }
        }
    }
    surfels
}

impl Surfels {
    /// Those that have their bits set.
    fn neighbours(&self, at: usize, bits: u8) -> impl Iterator<Item = usize> {
        (0..AROUND.len())
            .filter(move |step| bits >> step & 1 == 1)
            .filter_map(move |step| self.neighbour(at, step))
    }

    fn neighbour(&self, at: usize, step: usize) -> Option<usize> {
        let moved = |from: usize, by| from.checked_add_signed(by).filter(|&it| it < self.side);
        Some(
            moved(at / self.side, AROUND[step].1)? * self.side
                + moved(at % self.side, AROUND[step].0)?,
        )
    }
}

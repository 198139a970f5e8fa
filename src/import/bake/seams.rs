//! Seams: where one smooth surface goes on in another chart, of the same mesh or not. Stitching makes both show the same there.

use super::atlas::Atlas;
use super::level::{Face, Level, mix};
use super::surfels::Surfels;
use super::tracer::Tracer;
use glam::{Vec2, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The four texels that filtering reads at a point, with their weights.
type Taps = [(u32, f32); 4];

pub(super) struct Seams(Vec<[Taps; 2]>);

#[derive(Clone, Copy)]
struct Finder<'a> {
    level: &'a Level,
    tracer: &'a Tracer,
    atlas: &'a Atlas,
    surfels: &'a Surfels,
}

impl Seams {
    pub fn find(level: &Level, tracer: &Tracer, atlas: &Atlas, surfels: &Surfels) -> Self {
        let finder = Finder { level, tracer, atlas, surfels };
        Self(
            atlas
                .charts
                .par_iter()
                .flat_map_iter(|chart| finder.around(&chart.faces, chart.texel))
                .collect(),
        )
    }

    /// One round of Kaczmarz's method: each pair is made to agree by the least change to its texels.
    pub fn stitch(&self, texels: &mut [Vec4]) {
        for pair in &self.0 {
            let [own, other] = pair.map(|taps| {
                taps.iter().map(|&(at, weight)| texels[at as usize] * weight).sum::<Vec4>()
            });
            let step =
                (own - other) * 0.7 / pair.as_flattened().iter().map(|it| it.1 * it.1).sum::<f32>();
            for (taps, step) in pair.iter().zip([-step, step]) {
                for &(at, weight) in taps {
                    texels[at as usize] = (texels[at as usize] + step * weight).max(Vec4::ZERO);
                }
            }
        }
    }
}

impl Finder<'_> {
    fn around(&self, faces: &[Face], texel: f32) -> Vec<[Taps; 2]> {
        let key = |face: Face, edge: usize| {
            let (corners, points) = (
                self.atlas.corners(face).unwrap_or_default(),
                self.level.triangles[face.triangle()].corners,
            );
            let mut ends = [edge, (edge + 1) % 3].map(|at| {
                (
                    corners[at].to_array().map(f32::to_bits),
                    (points[at] + 0.0).to_array().map(f32::to_bits),
                )
            });
            ends.sort_unstable();
            ends
        };
        let edges = || faces.iter().flat_map(|&face| (0..3).map(move |edge| (face, edge)));
        let mut uses = FxHashMap::<_, u32>::default();
        edges().for_each(|(face, edge)| *uses.entry(key(face, edge)).or_default() += 1);
        let border = edges().filter(|&(face, edge)| uses[&key(face, edge)] == 1);
        border.flat_map(|(face, edge)| self.along(face, edge, texel)).collect()
    }

    fn along(&self, face: Face, edge: usize, texel: f32) -> impl Iterator<Item = [Taps; 2]> {
        let (Self { level, tracer, atlas, .. }, up) = (*self, self.level.normal(face));
        let [from, to, opposite] =
            [0, 1, 2].map(|it| [Vec2::ZERO, Vec2::X, Vec2::Y][(edge + it) % 3]);
        let [start, end, inner] = [from, to, opposite].map(|it| level.point(face, it));
        let across = (end - start).cross(up).normalize_or_zero();
        let out = across * -across.dot(inner - start).signum();
        let (step, count) = (
            0.02 * texel + 2.0 * level.gap(),
            ((start.distance(end) / texel * 2.0).ceil() as usize).min(atlas.side * 4),
        );
        (0..count).filter_map(move |n| {
            let weights = from.lerp(to, (n as f32 + 0.5) / count as f32);
            let above = level.point(face, weights) + up * step * 2.0;
            let hit = tracer
                .cast(above + out * step, -up, step * 4.0, &mut |hit| level.is_shown(hit.face))?;
            let is_smooth = level
                .shading_normal(face, weights)
                .dot(level.shading_normal(hit.face, hit.weights))
                > 0.98;
            let [own, other] =
                [mix(atlas.corners(face)?, weights), mix(atlas.corners(hit.face)?, hit.weights)];
            let is_parted =
                || tracer.cast_at_solids(level, above - out * step, out, step * 2.0).is_some();
            (is_smooth && own.distance(other) > 0.9 && !is_parted())
                .then_some([self.taps(own)?, self.taps(other)?])
        })
    }

    /// `None` under a wall, where the two sides' texels are of different rooms.
    fn taps(&self, point: Vec2) -> Option<Taps> {
        let (low, part) = (point.floor(), point - point.floor());
        let taps = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| {
            let weight = (1.0 - (step - part).abs()).element_product();
            (self.atlas.texel_at(low + step) as u32, if weight > 0.01 { weight } else { 0.0 })
        });
        let total = taps.iter().map(|it| it.1).sum::<f32>();
        let is_sound = |&(at, weight): &(u32, f32)| {
            weight == 0.0 || self.surfels.all[at as usize].is_some_and(|it| !it.is_pushed)
        };
        taps.iter().all(is_sound).then(|| taps.map(|(at, weight)| (at, weight / total)))
    }
}

//! Light from glowing surfaces.
//!
//! Rays to points of them find a small or far one, and gathering finds a large or near one. Multiple importance sampling shares
//! the light between the two, by the balance heuristic.

use super::gather::Transport;
use super::level::{Face, Level};
use super::luminance;
use super::sampling::{Stream, in_triangle, random};
use super::surfels::Surfel;
use fastrand::Rng;
use glam::Vec3;
use std::f32::consts::PI;

/// Each shadow ray goes to one of so many points, chosen by their light: resampled importance sampling.
const CANDIDATES: u32 = 8;

pub(super) struct Emitters {
    /// Each triangle that glows, with the share of all the power that is in it and those before.
    by_power: Vec<(usize, f32)>,
    /// For every triangle, how likely each square metre of it is to be chosen.
    densities: Vec<f32>,
}

impl Emitters {
    pub fn new(level: &Level) -> Self {
        let brightness = |at: usize| {
            let mut random = random(Stream::Glow, at);
            let count = if level.part_of(at).look.may_glow() { 16 } else { 0 };
            (0..count).map(|_| luminance(level.glow(at, in_triangle(&mut random)))).sum::<f32>()
        };
        let mut densities = Vec::from_iter((0..level.triangles.len()).map(brightness));
        let (mut total, mut sums) = (0f64, Vec::new());
        for (at, power) in
            densities.iter().zip(&level.triangles).map(|(it, own)| it * own.area).enumerate()
        {
            total += f64::from(power);
            sums.extend((power > 0.0).then_some((at, total)));
        }
        densities.iter_mut().for_each(|it| *it = (f64::from(*it) / total.max(1e-30)) as f32);
        Self {
            by_power: sums.into_iter().map(|(at, sum)| (at, (sum / total) as f32)).collect(),
            densities,
        }
    }

    /// What a face's glow counts for, along one ray of either kind.
    pub fn weight(
        &self,
        level: &Level,
        face: Face,
        (way, distance): (Vec3, f32),
        normal: Vec3,
    ) -> f32 {
        let gathering = normal.dot(way).max(0.0) / PI * level.normal(face).dot(way).abs();
        let aiming = self.densities[face.triangle()] * distance * distance;
        gathering / (gathering + aiming).max(f32::MIN_POSITIVE)
    }
}

impl Transport<'_> {
    /// The share that gathering leaves out.
    pub fn glow(&self, surfel: &Surfel, random: &mut Rng) -> Vec3 {
        let (Self { level, emitters, .. }, rays) = (self, (self.samples / 4).max(4));
        let Some(last) = emitters.by_power.len().checked_sub(1) else { return Vec3::ZERO };
        let (mut sum, shift) = (Vec3::ZERO, random.f32());
        for ray in 0..rays {
            let (mut chosen, mut total) = (None, 0.0);
            for candidate in 0..CANDIDATES {
                let share = ((candidate * rays + ray) as f32 + shift) / (CANDIDATES * rays) as f32;
                let triangle = emitters.by_power
                    [emitters.by_power.partition_point(|it| it.1 < share).min(last)]
                .0;
                let (front, weights) = (Face::new(triangle, false), in_triangle(random));
                let path @ (way, _) =
                    (level.point(front, weights) - surfel.position).normalize_and_length();
                let face = Face::new(triangle, level.normal(front).dot(way) > 0.0);
                if !level.is_shown(face) || way.dot(surfel.plane) <= 0.0 {
                    continue;
                }
                let weight = emitters.weight(level, face, path, surfel.normal)
                    * level.opacity(triangle, weights);
                let light = level.glow(triangle, weights) * weight;
                total += luminance(light);
                if random.f32() * total < luminance(light) {
                    chosen = Some((light / luminance(light), path));
                }
            }
            if let Some((color, (way, distance))) = chosen {
                let reach = (distance * 0.999 - 2.0 * level.gap()).max(0.0);
                sum +=
                    color * total * self.tracer.transmittance(level, surfel.position, way, reach);
            }
        }
        sum / (rays * CANDIDATES) as f32
    }
}

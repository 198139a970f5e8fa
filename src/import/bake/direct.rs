//! Light that comes straight from suns and lamps, with soft shadows.

use super::gather::Transport;
use super::level::{Lamp, Level, Sun};
use super::sampling::{Stream, disc, hemisphere, random};
use super::surfels::Surfel;
use super::tracer::Tracer;
use crate::error::printable;
use fastrand::Rng;
use glam::{Vec2, Vec3};

/// In the level's units.
const USUAL_RADIUS: f32 = 0.1;
/// Less light than this is not worth a ray, and less than `FAINT` is worth only one.
const UNSEEN: f32 = 1e-4;
const FAINT: f32 = 2e-3;

/// Gives each lamp a radius that reaches through no wall.
pub(super) fn fit_lamps(level: &mut Level, tracer: &Tracer, warnings: &mut Vec<String>) {
    for at in 0..level.lamps.len() {
        let (Lamp { name, position, radius, .. }, mut random) =
            (&level.lamps[at], random(Stream::Direct, at));
        let ways =
            [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y].map(|it| hemisphere(it, 32, &mut random));
        let hits = Vec::from_iter(
            ways.into_iter()
                .flatten()
                .map(|way| tracer.cast_at_solids(level, *position, way, f32::MAX)),
        );
        if hits.iter().all(|hit| {
            hit.is_some_and(|it| !level.is_shown(it.face) || it.distance < 0.3 * level.unit)
        }) {
            let name = printable(name);
            warnings.push(format!("the lamp {name:.200} is shut inside a mesh, and lights nothing: move it out, or mark the mesh `bake: false`"));
        }
        let wanted = radius.unwrap_or(USUAL_RADIUS * level.unit);
        level.lamps[at].radius =
            Some(hits.iter().flatten().fold(wanted, |least, it| least.min(it.distance * 0.9)));
    }
}

impl Transport<'_> {
    /// The share of a source that a surfel sees. `ray` gives the way to a point of its disc, and how far that is.
    fn visibility(
        &self,
        surfel: &Surfel,
        is_faint: bool,
        random: &mut Rng,
        ray: &dyn Fn(Vec3, Vec2) -> (Vec3, f32),
    ) -> f32 {
        let through = |origin, at| {
            let (way, distance) = ray(origin, at);
            self.tracer.transmittance(self.level, origin, way, distance)
        };
        if is_faint {
            return through(surfel.position, Vec2::ZERO);
        }
        let (x, y) = surfel.plane.any_orthonormal_pair();
        let mut mean = |count: u32, least_radius: f32| {
            // Two spirals that turn opposite ways, so that the place in the texel says nothing of that on the source.
            let samples = disc(count, random).zip(disc(count, random)).map(|(own, at)| {
                let (radius, way) = (own.length(), own.normalize_or(Vec2::X));
                let own =
                    way * (1.0 - radius * radius).max(0.0).sqrt().max(least_radius) * surfel.spread;
                through(
                    surfel.position + x * own.y + y * own.x,
                    at.normalize_or(Vec2::X) * at.length().max(least_radius),
                )
            });
            samples.sum::<f32>() / count as f32
        };
        // Rays to the rim tell whether it is in a penumbra.
        match mean(6, 0.9) {
            all @ (0.0 | 1.0) => all,
            _ => mean(self.samples.clamp(24, 256), 0.0),
        }
    }

    /// The share of the sun's colour that falls on it.
    pub fn sunlight(&self, surfel: &Surfel, sun: &Sun, random: &mut Rng) -> f32 {
        let (facing, (x, y)) = (surfel.normal.dot(sun.towards), sun.towards.any_orthonormal_pair());
        let ray = |_, at: Vec2| {
            ((sun.towards + (x * at.x + y * at.y) * sun.spread).normalize(), f32::MAX)
        };
        if facing > 0.0 { facing * self.visibility(surfel, false, random, &ray) } else { 0.0 }
    }

    /// That of the lamps, and of every sun but the first.
    pub fn direct(&self, surfel: &Surfel, random: &mut Rng) -> Vec3 {
        let suns = self
            .level
            .suns
            .iter()
            .skip(1)
            .map(|sun| sun.color * self.sunlight(surfel, sun, random));
        let mut sum = suns.sum::<Vec3>();
        for lamp in &self.level.lamps {
            let (towards, distance) = (lamp.position - surfel.position).normalize_and_length();
            let radius = lamp.radius.unwrap_or(0.0);
            // As `KHR_lights_punctual` recommends.
            let cone = lamp.cone.map_or(1.0, |(axis, [outer, inner])| {
                ((-towards.dot(axis) - outer) / (inner - outer).max(0.001)).clamp(0.0, 1.0).powi(2)
            });
            let window = (1.0 - (distance / lamp.range).powi(4)).max(0.0);
            let falloff = window / distance.max(radius).max(self.level.gap()).powi(2);
            let light = lamp.color * (surfel.normal.dot(towards).max(0.0) * cone * falloff);
            if light.max_element() > UNSEEN {
                let (x, y) = towards.any_orthonormal_pair();
                let ray = |origin: Vec3, at: Vec2| {
                    let (way, distance) = (lamp.position + (x * at.x + y * at.y) * radius - origin)
                        .normalize_and_length();
                    // A lamp may be right on the ceiling.
                    (way, (distance - 4.0 * self.level.gap()).max(0.0))
                };
                sum += light * self.visibility(surfel, light.max_element() < FAINT, random, &ray);
            }
        }
        sum
    }
}

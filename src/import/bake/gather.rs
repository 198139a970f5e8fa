//! Final gathering: rays from a point bring back the sky, and the light that the lightmap has so far where they land.

use super::atlas::Atlas;
use super::glow::Emitters;
use super::level::Level;
use super::luminance;
use super::sampling::hemisphere;
use super::surfels::Surfel;
use super::tracer::Tracer;
use fastrand::Rng;
use glam::{Vec3, Vec4};

/// All that light is found from.
pub(super) struct Transport<'a> {
    pub level: &'a Level,
    pub tracer: &'a Tracer,
    pub atlas: &'a Atlas,
    pub emitters: Emitters,
    pub samples: u32,
    /// What each texel reflects.
    pub radiance: Vec<Vec3>,
}

impl<'a> Transport<'a> {
    pub fn new(level: &'a Level, tracer: &'a Tracer, atlas: &'a Atlas, samples: u32) -> Self {
        let (emitters, radiance) =
            (Emitters::new(level), vec![Vec3::ZERO; atlas.side * atlas.side]);
        Self { level, tracer, atlas, emitters, samples, radiance }
    }

    /// For each ray, the light of the sky or of a glow that it meets, and any texel that it lands on.
    pub fn rays(
        &self,
        surfel: &Surfel,
        count: u32,
        random: &mut Rng,
    ) -> impl Iterator<Item = (Vec3, Option<usize>)> {
        let level = self.level;
        hemisphere(surfel.normal, count, random).map(move |way| {
            // A smooth normal leans, and some of its rays would go into the surface.
            let way = way - surfel.plane * 2.0 * way.dot(surfel.plane).min(0.0);
            let hit = self.tracer.cast(surfel.position, way, f32::MAX, &mut |hit| {
                let opacity = level.opacity(hit.face.triangle(), hit.weights);
                opacity == 1.0 || random.f32() < opacity
            });
            let Some(hit) = hit else { return (level.sky, None) };
            let (face, mut glow) = (hit.face, Vec3::ZERO);
            if level.part_of(face.triangle()).look.may_glow() && level.is_shown(face) {
                let weight = self.emitters.weight(level, face, (way, hit.distance), surfel.normal);
                glow = level.glow(face.triangle(), hit.weights) * weight;
            }
            (glow, self.atlas.nearest_texel(face, hit.weights))
        })
    }

    /// The mean light, with the mean square of its luminance in `w`.
    pub fn gather(&self, surfel: &Surfel, count: u32, random: &mut Rng) -> Vec4 {
        let lights = self
            .rays(surfel, count, random)
            .map(|(own, texel)| own + texel.map_or(Vec3::ZERO, |at| self.radiance[at]));
        lights.map(|it| it.extend(luminance(it).powi(2))).sum::<Vec4>() / count as f32
    }
}

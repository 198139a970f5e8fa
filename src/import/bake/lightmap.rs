//! The lightmap: direct light, its bounces, a final gather, and the denoiser.

use super::gather::Transport;
use super::sampling::{Stream, random};
use super::seams::Seams;
use super::surfels::{Surfel, Surfels};
use super::{Progress, luminance};
use crate::graphics::{light_of, srgb_of};
use fastrand::Rng;
use glam::{Vec3, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

/// The brightest that a surface is drawn, over its own colour.
const HEADROOM: f32 = 2.0;
/// Bounces before the last reuse these few rays of each texel, whose noise the last one averages away.
const BOUNCE_RAYS: usize = 4;
/// A noisy texel gets up to this many times the mean number of rays.
const MOST_RAYS: f32 = 6.0;
/// The noise, on the screen, that the denoiser leaves, and the most blurs that it makes.
const NOISE: f32 = 0.3 / 255.0;
const MOST_BLURS: u32 = 32;
const STITCHES: u32 = 12;

pub(super) struct Lightmap {
    pub image: RgbaImage,
    /// The share of its colour that a sunlit texel usually loses in shadow.
    pub sun_loss: Vec3,
}

/// The light that the image's white stands for.
pub(super) fn intensity() -> f32 {
    light_of(HEADROOM)
}

/// What a surface's colour is multiplied by on the screen.
pub(super) fn shown(light: Vec3) -> Vec3 {
    light.map(|it| srgb_of(it).min(HEADROOM))
}

impl Surfels {
    fn map<T: Default + Send>(
        &self,
        stream: Stream,
        progress: Progress,
        work: impl Fn(usize, &Surfel, &mut Rng) -> T + Sync,
    ) -> Vec<T> {
        let each = |at: usize| {
            self.all[at].as_ref().map(|surfel| work(at, surfel, &mut random(stream, at)))
        };
        progress.map(self.all.len(), |at| each(at).unwrap_or_default())
    }
}

/// It leaves what each texel reflects in `light`.
pub(super) fn bake(
    light: &mut Transport,
    surfels: &Surfels,
    bounces: u32,
    progress: &Progress,
) -> Lightmap {
    let sun = light.level.suns.first();
    let sun_color = sun.map_or(Vec3::ZERO, |it| it.color);
    // With the first sun's share in `w`. Its shadows are sharp, so it is not denoised.
    let sharp = surfels.map(Stream::Direct, progress.part(0.0..0.12), |_, surfel, random| {
        let sunlight = sun.map_or(0.0, |sun| light.sunlight(surfel, sun, random));
        (light.direct(surfel, random) + sun_color * sunlight).extend(sunlight)
    });
    let glow = surfels.map(Stream::Glow, progress.part(0.12..0.25), |_, surfel, random| {
        light.glow(surfel, random)
    });
    let direct =
        Vec::from_iter(sharp.iter().zip(&glow).map(|(sharp, glow)| sharp.truncate() + glow));
    bounce(light, surfels, &direct, bounces, progress.part(0.25..0.3));

    let (mut smooth, blurs) = gather(light, surfels, (&direct, &glow), &progress.part(0.3..1.0));
    let seams = Seams::find(light.level, light.tracer, light.atlas, surfels);
    // Stitching between the blurs carries them across the seams.
    for round in 0..MOST_BLURS {
        surfels.blur(&mut smooth, |at| blurs[at] > round);
        seams.stitch(&mut smooth);
    }

    let losses = |at: usize| {
        let total = sharp[at].truncate() + smooth[at].truncate();
        let (sunlit, shaded) = (shown(total), shown(total - sun_color * sharp[at].w));
        (sunlit, (sunlit - shaded) / sunlit.max(Vec3::splat(1e-6)))
    };
    let all: Vec<_> = (0..sharp.len()).into_par_iter().map(losses).collect();
    let usual = all
        .iter()
        .zip(&sharp)
        .map(|(it, sharp)| (it.1.extend(1.0) * sharp.w).as_dvec4())
        .sum::<glam::DVec4>();
    let mut texels =
        Vec::from_iter(all.iter().map(|(color, loss)| color.extend(loss.max_element())));
    (0..STITCHES).for_each(|_| seams.stitch(&mut texels));
    surfels.seal(&mut texels);
    let encode = |texel: &Vec4| {
        let color = texel.truncate().map(|it| srgb_of(light_of(it) / intensity()));
        color.extend(1.0 - texel.w).to_array().map(|it| (it * 255.0 + 0.5) as u8)
    };
    let (side, bytes) = (surfels.side as u32, texels.par_iter().flat_map_iter(encode).collect());
    Lightmap {
        image: RgbaImage::from_raw(side, side, bytes).expect("it has four bytes for each texel"),
        sun_loss: (usual.truncate() / usual.w.max(1e-9)).as_vec3(),
    }
}

/// Makes all but the last bounce, which gathering adds.
fn bounce(
    light: &mut Transport,
    surfels: &Surfels,
    direct: &[Vec3],
    bounces: u32,
    progress: Progress,
) {
    let paths = surfels.map(Stream::Bounce, progress, |at, surfel, random| {
        let (mut sum, mut texels) = (direct[at], [None; BOUNCE_RAYS]);
        for ((own, texel), kept) in light.rays(surfel, BOUNCE_RAYS as u32, random).zip(&mut texels)
        {
            (sum, *kept) = (sum + own / BOUNCE_RAYS as f32, texel.map(|it| it as u32));
        }
        (sum, texels)
    });
    for _ in 0..bounces {
        let arriving = |(direct, texels): &(Vec3, [Option<u32>; BOUNCE_RAYS])| {
            let reflected =
                texels.iter().flatten().map(|&at| light.radiance[at as usize]).sum::<Vec3>();
            (direct + reflected / BOUNCE_RAYS as f32).extend(0.0)
        };
        let mut arriving = paths.par_iter().map(arriving).collect();
        surfels.blur(&mut arriving, |_| true);
        surfels.seal(&mut arriving);
        let reflected = |(light, surfel): (&Vec4, &Option<Surfel>)| {
            surfel.map_or(Vec3::ZERO, |it| it.albedo * light.truncate())
        };
        light.radiance = arriving.par_iter().zip(&surfels.all).map(reflected).collect();
    }
}

/// Gives the noisy light, and the blurs that each texel needs. A pilot run shows where rays are best spent.
fn gather(
    light: &Transport,
    surfels: &Surfels,
    (direct, glow): (&[Vec3], &[Vec3]),
    progress: &Progress,
) -> (Vec<Vec4>, Vec<u32>) {
    let first = light.samples / 4;
    let pilot = surfels.map(Stream::Pilot, progress.part(0.0..0.25), |_, surfel, random| {
        light.gather(surfel, first, random)
    });
    let mut moments = pilot.clone();
    (0..6).for_each(|_| surfels.blur(&mut moments, |_| true));
    let mut even_glow = Vec::from_iter(glow.iter().map(|it| it.extend(luminance(*it).powi(2))));
    (0..3).for_each(|_| surfels.blur(&mut even_glow, |_| true));
    let variance = |moments: Vec4| (moments.w - luminance(moments.truncate()).powi(2)).max(0.0);
    // How far one ray's luminance is off, on the screen. The eye is harder on noise in the dark.
    let slope = |at: usize| {
        0.44 * libm::powf((luminance(direct[at] + moments[at].truncate())).max(0.003), -0.58)
    };
    let slopes: Vec<f32> = (0..pilot.len()).into_par_iter().map(slope).collect();
    let errors =
        Vec::from_iter(moments.iter().zip(&slopes).map(|(&it, slope)| variance(it).sqrt() * slope));
    let mean = errors.iter().map(|&it| f64::from(it)).sum::<f64>()
        / surfels.all.iter().flatten().count() as f64;
    let more = |at: usize| {
        ((errors[at] / (mean as f32).max(1e-9)).min(MOST_RAYS) * (light.samples - first) as f32)
            as u32
            + 1
    };
    let smooth = surfels.map(Stream::Gather, progress.part(0.25..1.0), |at, surfel, random| {
        let sum =
            pilot[at] * first as f32 + light.gather(surfel, more(at), random) * more(at) as f32;
        (sum.truncate() / (first + more(at)) as f32 + glow[at]).extend(0.0)
    });
    let blurs = |at: usize| {
        // Evenly spread rays have about half the variance of random ones, and n blurs divide it by about 2πn.
        let left = errors[at].powi(2) / (2 * (first + more(at))) as f32
            + variance(even_glow[at]) * slopes[at].powi(2);
        (left / (NOISE * NOISE * std::f32::consts::TAU)).ceil() as u32
    };
    (smooth, (0..pilot.len()).map(blurs).collect())
}

//! Paints the pictures that the outdoors comes with, so that a game needs no files.

use crate::{Color, Texture, Wrap};
use fastrand::Rng;
use glam::{IVec2, UVec2, Vec2};
use std::f32::consts::{PI, TAU};

const WITHIN_LIMIT: &str = "these sizes are within the limit";

/// Positions are in heights of the picture, from the middle of its bottom edge, with +Y up.
struct Canvas {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
}

impl Canvas {
    fn new(width: u32, height: u32) -> Self {
        Self { size: UVec2::new(width, height), pixels: vec![[0; 4]; (width * height) as usize] }
    }

    /// In integers, since a Cortex-A8 would take half a second over these pictures in floats.
    fn dab(&mut self, at: Vec2, radius: f32, color: Color) {
        const PIXEL: i32 = 64;
        let (size, color) = (self.size.as_ivec2(), color.bytes());
        let scale = (size.y * PIXEL) as f32;
        let center =
            IVec2::new(size.x / 2, size.y) * PIXEL + (at * scale).as_ivec2() * IVec2::new(1, -1);
        let rim = (radius * scale) as i32 + PIXEL / 2;
        let (low, high) =
            (((center - rim) / PIXEL).max(IVec2::ZERO), ((center + rim) / PIXEL + 1).min(size));
        for y in low.y..high.y {
            for x in low.x..high.x {
                let square = (IVec2::new(x, y) * PIXEL + PIXEL / 2).distance_squared(center);
                if square >= rim * rim {
                    continue;
                }
                let cover = ((rim - (square as f32).sqrt() as i32) * 256 / PIXEL).min(255);
                let pixel = &mut self.pixels[(y * size.x + x) as usize];
                let alpha = cover.max(pixel[3].into());
                let share = if alpha == cover {
                    256
                } else if alpha == 255 {
                    cover
                } else {
                    cover * 256 / alpha
                };
                for (own, new) in pixel.iter_mut().zip(color).take(3) {
                    *own = ((i32::from(*own) * (256 - share) + i32::from(new) * share + 128) >> 8)
                        as u8;
                }
                pixel[3] = alpha as u8;
            }
        }
    }

    /// A curve that leaves `from` along `heading` and bends by `bend`. Gives its end.
    fn stroke(
        &mut self,
        from: Vec2,
        [heading, bend]: [Vec2; 2],
        radii: [f32; 2],
        colors: [Color; 2],
    ) -> Vec2 {
        let steps = ((heading.length() + bend.length()) * self.size.y as f32).max(2.0) as u32;
        for t in (0..=steps).map(|step| step as f32 / steps as f32) {
            let radius = radii[0] + (radii[1] - radii[0]) * t * t;
            self.dab(from + heading * t + bend * t * t, radius, colors[0].lerp(colors[1], t));
        }
        from + heading + bend
    }

    fn finish(self) -> Texture {
        Texture::from_rgba(self.size.x, self.size.y, self.pixels.into_flattened())
            .expect(WITHIN_LIMIT)
    }
}

fn paint(size: UVec2, color: impl FnMut(u32, u32) -> Color) -> Texture {
    Texture::from_fn(size.x, size.y, color).expect(WITHIN_LIMIT)
}

/// From -1 to 1.
pub(super) fn signed(random: &mut Rng) -> f32 {
    random.f32() * 2.0 - 1.0
}

/// A tuft, with blooms of a colour if one is given.
pub(super) fn grass(seed: u64, bloom: Option<Color>) -> Texture {
    let (mut canvas, random) = (Canvas::new(120, 96), &mut Rng::with_seed(seed));
    for blade in 0..30 {
        let (across, blooms) = (signed(random), bloom.filter(|_| blade >= 27));
        let height =
            if blooms.is_some() { 0.75 + 0.15 * random.f32() } else { 0.35 + 0.6 * random.f32() };
        let curve =
            [Vec2::new(across * 0.1, height), Vec2::new(across * 0.1 + signed(random) * 0.1, 0.0)];
        let tip = Color::hex(0x7fae3c).lerp(Color::hex(0xbcc863), random.f32());
        let colors = [Color::hex(0x47702a), tip * (0.85 + 0.15 * random.f32())];
        let end = canvas.stroke(Vec2::X * across * 0.3, curve, [0.017, 0.003], colors);
        if let Some(bloom) = blooms {
            (0..5).for_each(|petal| {
                canvas.dab(end + Vec2::from_angle(petal as f32 * TAU / 5.0) * 0.027, 0.02, bloom)
            });
            canvas.dab(end, 0.014, Color::hex(0xe8b020));
        }
    }
    canvas.finish()
}

const BARK: [Color; 2] = [Color::hex(0x40301f), Color::hex(0x5a452e)];

pub(super) fn conifer(seed: u64) -> Texture {
    let (mut canvas, random) = (Canvas::new(124, 256), &mut Rng::with_seed(seed));
    canvas.stroke(Vec2::ZERO, [Vec2::Y * 0.97, Vec2::ZERO], [0.016, 0.003], BARK);
    for up in (0..260).map(|bough| bough as f32 / 260.0) {
        let reach = signed(random) * (0.012 + 0.2 * (1.0 - up)) * (0.8 + 0.2 * (up * 9.0).fract());
        let curve = [Vec2::new(reach, -0.11 * (1.0 - up) - 0.02), Vec2::Y * reach.abs() * 0.25];
        let tip = Color::hex(0x2f5f33).lerp(Color::hex(0x5f8f45), random.f32() * (0.5 + 0.5 * up));
        canvas.stroke(
            Vec2::Y * (0.22 + 0.76 * up),
            curve,
            [0.013 - 0.008 * up, 0.003],
            [Color::hex(0x1d3d26), tip],
        );
    }
    canvas.finish()
}

pub(super) fn broadleaf(seed: u64) -> Texture {
    let (mut canvas, random) = (Canvas::new(220, 256), &mut Rng::with_seed(seed));
    let fork = canvas.stroke(Vec2::ZERO, [Vec2::Y * 0.3, Vec2::X * 0.015], [0.026, 0.018], BARK);
    let crowns: Vec<Vec2> = (0..22)
        .map(|n| {
            Vec2::Y * 0.61
                + Vec2::from_angle(n as f32 * 2.4)
                    * (1.0 - n as f32 / 22.0).sqrt()
                    * Vec2::new(0.29, 0.26)
        })
        .collect();
    for &crown in &crowns[..9] {
        canvas.stroke(fork, [Vec2::Y * 0.1, crown - fork - Vec2::Y * 0.1], [0.012, 0.004], BARK);
    }
    for crown in crowns {
        let radius = 0.075 + 0.035 * random.f32();
        for _ in 0..170 {
            let offset = Vec2::from_angle(random.f32() * TAU) * random.f32().sqrt();
            let light = 0.42 + 0.25 * offset.y + 0.8 * (crown.y - 0.6) + 0.13 * signed(random);
            let color = Color::hex(0x24481f).lerp(Color::hex(0x86b043), light.clamp(0.0, 1.0));
            canvas.dab(crown + offset * radius, 0.006 + 0.005 * random.f32(), color);
        }
    }
    canvas.finish()
}

/// Round, with a colour for each distance from the middle, where the rim is at 1.
fn round(side: u32, color: impl Fn(Vec2) -> Color) -> Texture {
    let at = |x, y| (UVec2::new(x, y).as_vec2() + 0.5) / side as f32 * 2.0 - 1.0;
    paint(UVec2::splat(side), |x, y| color(at(x, y))).with_wrap(Wrap::Clamp, Wrap::Clamp)
}

pub(super) fn glow() -> Texture {
    round(128, |at| {
        Color::WHITE.with_alpha(
            (0.98 - at.length()).max(0.0).powi(2)
                * (0.45 + 0.55 / (1.0 + 30.0 * at.length_squared())),
        )
    })
}

/// The disc fills the middle half, and the rest is its halo.
pub(super) fn sun() -> Texture {
    round(64, |at| {
        Color::WHITE.with_alpha(
            ((0.5 - at.length()) * 12.0).clamp((0.97 - at.length()).max(0.0).powi(2), 1.0),
        )
    })
}

pub(super) fn moon() -> Texture {
    let seas = [(-0.15, -0.17, 0.19), (0.14, -0.1, 0.15), (-0.2, 0.12, 0.12), (0.1, 0.22, 0.08)];
    round(64, |at| {
        let shade: f32 = seas
            .iter()
            .map(|&(x, y, r)| (1.0 - at.distance(Vec2::new(x, y)) / r).clamp(0.0, 0.4))
            .sum();
        let halo = (0.97 - at.length()).max(0.0).powi(2) * 0.5;
        Color::gray(1.0 - 0.55 * shade).with_alpha(((0.5 - at.length()) * 24.0).clamp(halo, 1.0))
    })
}

/// White, with the clouds in its alpha. It tiles, being a sum of whole waves.
pub(super) fn clouds() -> Texture {
    const SIDE: u32 = 128;
    let random = &mut Rng::with_seed(5);
    let sines: Vec<f32> =
        (0..SIDE).map(|step| libm::sinf(step as f32 * 2.0 * PI / SIDE as f32)).collect();
    let waves: Vec<_> = (0..48)
        .map(|n| {
            let cycles = 1.5 * libm::powf(1.06, n as f32);
            let heading = (Vec2::from_angle(random.f32() * TAU) * cycles).round().as_ivec2();
            (heading, random.i32(0..SIDE as i32), 0.42 * libm::powf(cycles, -0.8))
        })
        .collect();
    paint(UVec2::splat(SIDE), |x, y| {
        let wave = |&(heading, phase, height): &(IVec2, i32, f32)| {
            sines[(heading.x * x as i32 + heading.y * y as i32 + phase).rem_euclid(SIDE as i32)
                as usize]
                * height
        };
        let depth: f32 = waves.iter().map(wave).sum();
        let cover = (depth * 1.1).clamp(0.0, 1.0);
        Color::gray(1.0 - 0.14 * (depth - 0.6).clamp(0.0, 1.0))
            .with_alpha(cover * cover * (3.0 - 2.0 * cover))
    })
}

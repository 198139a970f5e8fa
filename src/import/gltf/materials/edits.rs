//! Changes to an image's pixels, for what two texture layers cannot apply as they draw.

use super::shading::{glass_opacity, with_metal};
use crate::graphics::{light_of, srgb_of};
use glam::{UVec2, Vec3, Vec4};
use gltf::json::{self, Index};
use image::{Rgba, RgbaImage};
use std::array;
use std::sync::LazyLock;

/// Factors that can be a key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Factors([u32; 4]);

impl From<Vec4> for Factors {
    fn from(factors: Vec4) -> Self {
        Self(factors.to_array().map(f32::to_bits))
    }
}

impl Factors {
    fn get(self) -> Vec4 {
        self.0.map(f32::from_bits).into()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Edit {
    /// Makes it white, so that a map can stand in for a colour texture that the material lacks.
    Whiten,
    /// Multiplies it in linear light. An added layer's alpha would cut the surface out, so it goes.
    Glow(Factors),
    /// Darkens it by the red of an occlusion map. `w` is the strength.
    Occlude(Index<json::Image>, Factors),
    /// Multiplies it by `diffuse`, and colours its metal from a specular map.
    Metal { map: Index<json::Image>, diffuse: Factors, specular: Factors },
    /// Makes its alpha all or nothing, as it reaches `w` or not.
    Cut(Factors),
    /// Makes it as clear as glass of its colour times `xyz`. `w` is the clarity, times a map's red.
    Transmit(Option<Index<json::Image>>, Factors),
    /// Multiplies it by `x` in linear light, and halves it. Its alpha is kept only if `w` is 1.
    Lightmap(Factors),
}

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| array::from_fn(|byte| light_of(byte as f32 / 255.0)));

/// The byte of a lightmap, as it is drawn, that gives so much light.
pub(super) fn halved(light: f32) -> u8 {
    (srgb_of(light) * 127.5 + 0.5) as u8
}

fn linear(Rgba([r, g, b, _]): Rgba<u8>) -> Vec3 {
    [r, g, b].map(|byte| LINEAR[usize::from(byte)]).into()
}

/// The byte that is nearest, which spares a `powf` for each channel.
fn encoded(light: f32) -> u8 {
    let above = LINEAR.partition_point(|&step| step < light).clamp(1, 255);
    (above - usize::from(light * 2.0 < LINEAR[above - 1] + LINEAR[above])) as u8
}

/// The mean of its colour in linear light, and of its alpha.
pub(super) fn mean(image: &RgbaImage) -> Vec4 {
    let value = |&pixel: &Rgba<u8>| linear(pixel).extend(f32::from(pixel[3]) / 255.0).as_dvec4();
    (image.pixels().map(value).sum::<glam::DVec4>() / (image.len() / 4) as f64).as_vec4()
}

impl Edit {
    pub fn map(self) -> Option<Index<json::Image>> {
        match self {
            Self::Occlude(map, _) | Self::Metal { map, .. } => Some(map),
            Self::Transmit(map, _) => map,
            Self::Whiten | Self::Glow(_) | Self::Cut(_) | Self::Lightmap(_) => None,
        }
    }

    /// All that decides its result, but for its map.
    pub fn recipe(self) -> impl Iterator<Item = u32> {
        let none = Factors([0; 4]);
        let (kind, first, second) = match self {
            Self::Whiten => (0, none, none),
            Self::Glow(factors) => (1, factors, none),
            Self::Occlude(_, factors) => (2, factors, none),
            Self::Metal { diffuse, specular, .. } => (3, diffuse, specular),
            Self::Cut(factors) => (4, factors, none),
            Self::Transmit(map, factors) => (5 + u32::from(map.is_some()), factors, none),
            Self::Lightmap(factors) => (7, factors, none),
        };
        [kind].into_iter().chain(first.0).chain(second.0)
    }

    /// Roughly, in the budget's steps.
    pub fn steps_a_pixel(self) -> u64 {
        if matches!(self, Self::Metal { .. }) { 48 } else { 8 }
    }

    /// `map` is stretched over the image.
    pub fn apply(self, image: &mut RgbaImage, map: Option<&RgbaImage>) {
        match self {
            Self::Whiten => image.fill(u8::MAX),
            Self::Glow(factors) => {
                let tables = factors.get().to_array().map(|by| LINEAR.map(|it| encoded(it * by)));
                each(image, None, |pixel, _| {
                    (0..3).for_each(|n| pixel[n] = tables[n][usize::from(pixel[n])]);
                    pixel[3] = u8::MAX;
                });
            }
            Self::Occlude(_, factors) => {
                let light = |red: usize| 1.0 + factors.get().w * (red as f32 / 255.0 - 1.0);
                let shades: [u8; 256] = array::from_fn(|red| encoded(light(red)));
                each(image, map, |pixel, occlusion| {
                    let shade = u16::from(shades[usize::from(occlusion[0])]);
                    (0..3)
                        .for_each(|n| pixel[n] = ((u16::from(pixel[n]) * shade + 127) / 255) as u8);
                });
            }
            Self::Metal { diffuse, specular, .. } => each(image, map, |pixel, mapped| {
                let diffuse = linear(*pixel) * diffuse.get().truncate();
                let color = with_metal(diffuse, linear(mapped) * specular.get().truncate());
                (0..3).for_each(|n| pixel[n] = encoded(color[n]));
            }),
            Self::Lightmap(factors) => {
                let table = LINEAR.map(|it| halved(it * factors.get().x));
                let least_alpha = if factors.get().w == 1.0 { 0 } else { u8::MAX };
                for [r, g, b, a] in image.as_chunks_mut().0 {
                    [r, g, b].into_iter().for_each(|it| *it = table[usize::from(*it)]);
                    *a |= least_alpha;
                }
            }
            Self::Cut(factors) => each(image, None, |pixel, _| {
                pixel[3] = if f32::from(pixel[3]) < factors.get().w * 255.0 { 0 } else { u8::MAX };
            }),
            Self::Transmit(source, factors) => each(image, map, |pixel, mapped| {
                let share = if source.is_some() { f32::from(mapped[0]) / 255.0 } else { 1.0 };
                let color = linear(*pixel) * factors.get().truncate();
                let opacity = glass_opacity(color, factors.get().w * share);
                pixel[3] = (f32::from(pixel[3]) * opacity + 0.5) as u8;
            }),
        }
    }
}

fn each(image: &mut RgbaImage, map: Option<&RgbaImage>, change: impl Fn(&mut Rgba<u8>, Rgba<u8>)) {
    let size = UVec2::from(image.dimensions());
    for (x, y, pixel) in image.enumerate_pixels_mut() {
        let mapped = map.map_or(*pixel, |map| {
            let at = (UVec2::new(x, y) * 2 + 1) * UVec2::from(map.dimensions()) / (size * 2);
            map[(at.x, at.y)]
        });
        change(pixel, mapped);
    }
}

#[cfg(test)]
mod tests {
    use super::super::from_linear;
    use super::*;

    #[test]
    fn a_byte_is_encoded_as_a_factor_is_and_survives_a_round_trip() {
        for byte in 0..=255 {
            let light = LINEAR[usize::from(byte)];
            assert_eq!([encoded(light), from_linear(Vec4::splat(light)).bytes()[0]], [byte; 2]);
        }
        assert_eq!([-1.0, 9.0].map(encoded), [0, 255]);
    }
}

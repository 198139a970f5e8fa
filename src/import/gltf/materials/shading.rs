//! Reduces a physically based material's factors to a diffuse colour and a Blinn-Phong highlight.

use super::schema::{Extensions, MaterialJson, SpecularGlossiness};
use crate::graphics::srgb_of;
use crate::{Color, Material};
use glam::{Vec3, Vec4};

/// How much light a surface that is not metal mirrors, seen head on, at glTF's default index of
/// refraction.
const DIELECTRIC_REFLECTANCE: f32 = 0.04;
/// Roughly how much of its colour a sheen adds, over all angles.
const SHEEN_ALBEDO: f32 = 0.2;
/// How much clear glass lets through. Blending scales its highlight too, so some must be left.
const GLASS_CLARITY: f32 = 0.82;

/// In linear light.
pub(super) struct Shading {
    pub color: Vec4,
    reflectance: Vec3,
    roughness: f32,
    /// How much of it can let light through.
    dielectric: f32,
    /// How much of its surroundings it mirrors.
    pub reflection: f32,
}

/// A sphere map is sharp, so rough metal mirrors less of it. Some of the lights' own highlight is always left.
pub(super) fn reflection(metallic: f32, roughness: f32) -> f32 {
    0.85 * metallic * (1.0 - roughness * roughness)
}

pub(super) fn fraction(factor: Option<f32>, default: f32) -> f32 {
    factor.unwrap_or(default).clamp(0.0, 1.0)
}

impl Shading {
    /// Metal keeps its diffuse colour, which shows where it is too rough to mirror.
    pub fn metallic_roughness(source: &MaterialJson, extensions: &Extensions) -> Self {
        let pbr = &source.pbr_metallic_roughness;
        let color = pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from);
        let metallic = fraction(pbr.metallic_factor, 1.0);
        let ior = extensions.refraction.as_ref().and_then(|it| it.ior);
        let mut reflectance = Vec3::splat(ior.map_or(DIELECTRIC_REFLECTANCE, |ior| {
            // Zero is allowed, and stands for infinity.
            if ior < 1.0 { 1.0 } else { (1.0 - 2.0 / (ior + 1.0)) * (1.0 - 2.0 / (ior + 1.0)) }
        }));
        if let Some(specular) = &extensions.specular {
            let tint = specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from);
            reflectance =
                (reflectance * tint).min(Vec3::ONE) * fraction(specular.specular_factor, 1.0);
        }
        Self {
            color,
            reflectance: reflectance.lerp(color.truncate(), metallic),
            roughness: fraction(pbr.roughness_factor, 1.0),
            // With a texture, the factor is only the most metallic that any part is.
            dielectric: if pbr.metallic_roughness_texture.is_some() { 1.0 } else { 1.0 - metallic },
            reflection: reflection(metallic, fraction(pbr.roughness_factor, 1.0)),
        }
    }

    /// `mean` is that of its specular-glossiness texture.
    pub fn specular_glossiness(source: &SpecularGlossiness, mean: Vec4) -> Self {
        let color = source.diffuse_factor.map_or(Vec4::ONE, Vec4::from);
        let reflectance = source.specular_factor.map_or(Vec3::ONE, Vec3::from) * mean.truncate();
        let roughness = 1.0 - fraction(source.glossiness_factor, 1.0) * mean.w;
        let reflection = reflection(metalness(color.truncate(), reflectance), roughness);
        Self { color, reflectance, roughness, dielectric: 1.0, reflection }
    }

    pub fn show_metal(&mut self) {
        self.color = with_metal(self.color.truncate(), self.reflectance).extend(self.color.w);
    }

    /// There is one highlight, so a clear coat's takes its place only if it is the brighter.
    pub fn add_coats(&mut self, extensions: &Extensions) {
        if let Some(coat) =
            extensions.clearcoat.as_ref().filter(|it| it.clearcoat_texture.is_none())
        {
            let reflectance =
                Vec3::splat(DIELECTRIC_REFLECTANCE * fraction(coat.clearcoat_factor, 0.0));
            let roughness = fraction(coat.clearcoat_roughness_factor, 0.0);
            let coated = Self { reflectance, roughness, ..*self };
            let brightness = |it: &Self| it.highlight().vec4().truncate().max_element();
            if brightness(&coated) > brightness(self) {
                *self = coated;
            }
        }
        if let Some(sheen) = extensions.sheen.as_ref().filter(|it| it.sheen_color_texture.is_none())
        {
            let sheen = Vec3::from(sheen.sheen_color_factor.unwrap_or_default()).extend(0.0);
            self.color += (Vec4::ONE - self.color) * sheen * SHEEN_ALBEDO;
        }
    }

    /// Takes on the colour of its volume, and returns how much shows through where it is white.
    pub fn transmit(&mut self, transmission: f32, extensions: &Extensions) -> f32 {
        if let Some(volume) = &extensions.volume
            && let (Some(color), Some(distance)) =
                (volume.attenuation_color, volume.attenuation_distance)
            && distance > 0.0
        {
            // Past its attenuation distance a volume turns black, and the artist's hue is lost.
            let depth = (volume.thickness_factor.unwrap_or(0.0) / distance).clamp(0.0, 1.0);
            let passed = Vec3::from(color.map(|channel| libm::powf(channel.max(0.0), depth)));
            self.color *= Vec3::ONE.lerp(passed, transmission * self.dielectric).extend(1.0);
        }
        // Frosted glass cannot blur what is behind it, so it hides more of it.
        transmission * self.dielectric * GLASS_CLARITY * (1.0 - self.roughness / 2.0)
    }

    fn highlight(&self) -> Color {
        from_linear(self.reflectance.extend(1.0)) * (1.0 - self.roughness)
    }

    pub fn material(&self) -> Material {
        // The exponent whose highlight is as wide as the microfacet model's.
        let slope = self.roughness * self.roughness;
        let shininess = 2.0 / (slope * slope) - 2.0;
        let material = Material::lit(from_linear(self.color)).with_reflection(self.reflection);
        material.with_specular(self.highlight(), shininess)
    }
}

/// Specular-glossiness gives metal a black diffuse colour, and its own colour as the specular one.
fn metalness(diffuse: Vec3, specular: Vec3) -> f32 {
    let is_dark = (1.0 - diffuse.max_element() * 10.0).clamp(0.0, 1.0);
    let is_metal = ((specular.max_element() - 0.15) * 5.0).clamp(0.0, 1.0);
    is_dark * is_metal
}

pub(super) fn with_metal(diffuse: Vec3, specular: Vec3) -> Vec3 {
    diffuse.lerp(specular, metalness(diffuse, specular))
}

/// Blending cannot tint what lies behind, so coloured glass shows more of its own colour instead.
pub(super) fn glass_opacity(color: Vec3, clarity: f32) -> f32 {
    let passed = (color.element_sum() / 3.0 + color.max_element()) / 2.0;
    1.0 - clarity * passed.clamp(0.25, 1.0)
}

/// glTF's factors and vertex colours are amounts of light, where a `Color` is sRGB.
pub(in crate::import::gltf) fn from_linear(color: Vec4) -> Color {
    let encode = |light: f32| if light >= 1.0 { 1.0 } else { srgb_of(light) };
    Color::rgba(encode(color.x), encode(color.y), encode(color.z), color.w)
}

//! The JSON of materials, textures and images, with their extensions. Factors are linear.

use crate::import::gltf::document::ExtrasJson;
use glam::{Affine2, Vec2};
use gltf::json::material::AlphaMode;
use gltf::json::{self, Index, texture::Sampler, validation::Checked};
use serde::{Deserialize, de::IgnoredAny};

/// A texture that is not drawn, but is warned of.
type Unused = Option<IgnoredAny>;
type Map = Option<Box<TextureUse>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::import::gltf) struct MaterialJson {
    pub(super) name: Option<Box<str>>,
    pub(super) pbr_metallic_roughness: MetallicRoughness,
    pub(super) normal_texture: Unused,
    pub(super) occlusion_texture: Map,
    pub(super) emissive_texture: Map,
    pub(super) emissive_factor: [f32; 3],
    pub(super) alpha_mode: Checked<AlphaMode>,
    pub(super) alpha_cutoff: Option<f32>,
    pub(super) double_sided: bool,
    pub(super) extras: ExtrasJson,
    pub(super) extensions: Option<Box<Extensions>>,
}

#[cfg(feature = "cook")]
impl MaterialJson {
    /// Takes out any lightmap, and the strength of its glow, which drawing would clip. It returns that.
    pub(in crate::import::gltf) fn prepare_to_bake(&mut self) -> f32 {
        let Some(extensions) = &mut self.extensions else { return 1.0 };
        extensions.lightmap = None;
        extensions.emissive.take().and_then(|it| it.emissive_strength).unwrap_or(1.0)
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MetallicRoughness {
    pub base_color_factor: Option<[f32; 4]>,
    pub base_color_texture: Map,
    pub metallic_factor: Option<f32>,
    pub roughness_factor: Option<f32>,
    pub metallic_roughness_texture: Map,
}

#[derive(Default, Deserialize)]
pub(super) struct Extensions {
    #[serde(rename = "KHR_materials_unlit")]
    pub unlit: Unused,
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    pub specular_glossiness: Option<SpecularGlossiness>,
    #[serde(rename = "KHR_materials_emissive_strength")]
    pub emissive: Option<EmissiveStrength>,
    #[serde(rename = "KHR_materials_transmission")]
    pub transmission: Option<Transmission>,
    #[serde(rename = "ADOBE_materials_thin_transparency")]
    pub thin_transparency: Option<Transmission>,
    #[serde(rename = "KHR_materials_volume")]
    pub volume: Option<Volume>,
    #[serde(rename = "KHR_materials_ior")]
    pub refraction: Option<Refraction>,
    #[serde(rename = "KHR_materials_specular")]
    pub specular: Option<Specular>,
    #[serde(rename = "KHR_materials_clearcoat")]
    pub clearcoat: Option<Clearcoat>,
    #[serde(rename = "KHR_materials_sheen")]
    pub sheen: Option<Sheen>,
    #[serde(rename = "MOZ_lightmap")]
    pub lightmap: Map,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SpecularGlossiness {
    pub diffuse_factor: Option<[f32; 4]>,
    pub diffuse_texture: Map,
    pub specular_factor: Option<[f32; 3]>,
    pub glossiness_factor: Option<f32>,
    pub specular_glossiness_texture: Map,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EmissiveStrength {
    pub emissive_strength: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Transmission {
    pub transmission_factor: Option<f32>,
    pub transmission_texture: Map,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Volume {
    pub thickness_factor: Option<f32>,
    pub attenuation_distance: Option<f32>,
    pub attenuation_color: Option<[f32; 3]>,
}

#[derive(Deserialize)]
pub(super) struct Refraction {
    pub ior: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Specular {
    pub specular_factor: Option<f32>,
    pub specular_color_factor: Option<[f32; 3]>,
    pub specular_texture: Unused,
    pub specular_color_texture: Unused,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Clearcoat {
    pub clearcoat_factor: Option<f32>,
    pub clearcoat_roughness_factor: Option<f32>,
    pub clearcoat_texture: Unused,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Sheen {
    pub sheen_color_factor: Option<[f32; 3]>,
    pub sheen_color_texture: Unused,
}

/// glTF's `textureInfo`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TextureUse {
    pub index: Index<json::Texture>,
    tex_coord: Option<u32>,
    /// Of occlusion, or of a lightmap.
    #[serde(alias = "intensity")]
    pub strength: Option<f32>,
    extensions: Option<UseExtensions>,
}

#[derive(Deserialize)]
struct UseExtensions {
    #[serde(rename = "KHR_texture_transform")]
    transform: Option<TextureTransform>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Placement {
    pub transform: Affine2,
    /// The `TEXCOORD` set that the transform applies to.
    pub set: u32,
}

impl TextureUse {
    /// `usual` is its set unless it names one.
    pub fn placement(&self, usual: u32) -> Placement {
        let set = self.tex_coord.unwrap_or(usual);
        let Some(moved) = self.extensions.as_ref().and_then(|all| all.transform.as_ref()) else {
            return Placement { transform: Affine2::IDENTITY, set };
        };
        let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
        // The rotation is counter-clockwise as seen, and V runs down.
        let transform =
            Affine2::from_scale_angle_translation(scale, -moved.rotation, moved.offset.into());
        Placement { transform, set: moved.tex_coord.unwrap_or(set) }
    }
}

#[derive(Deserialize)]
pub(in crate::import::gltf) struct TextureJson {
    source: Option<Index<json::Image>>,
    pub(super) sampler: Option<Index<Sampler>>,
    extensions: Option<TextureExtensions>,
}

#[derive(Deserialize)]
struct TextureExtensions {
    #[serde(rename = "EXT_texture_webp")]
    webp: Option<OtherImage>,
    #[serde(rename = "MOZ_texture_rgbe")]
    rgbe: Option<OtherImage>,
}

#[derive(Deserialize)]
struct OtherImage {
    source: Option<Index<json::Image>>,
}

impl TextureJson {
    /// Without the feature, a WebP is chosen only so that the warning names what is lacking.
    pub(super) fn image(&self) -> Option<Index<json::Image>> {
        let webp = self.extensions.as_ref().and_then(|all| all.webp.as_ref()?.source);
        if cfg!(feature = "webp") { webp.or(self.source) } else { self.source.or(webp) }
    }

    /// A Radiance HDR file, in which Hubs keeps a lightmap.
    pub(super) fn rgbe_image(&self) -> Option<Index<json::Image>> {
        self.extensions.as_ref()?.rgbe.as_ref()?.source
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::import::gltf) struct ImageJson {
    pub uri: Option<Box<str>>,
    pub buffer_view: Option<Index<json::buffer::View>>,
}

//! Reduces glTF's physically based materials to diffuse, specular and emissive light.

use super::document::{self, Document, Resource};
use super::{item, known};
use crate::import::{Draft, bake, damaged, images};
use crate::{AlphaMode, Color, Combine, Filter, Layer, LayerSlot, Material, Mipmaps};
use crate::{Result, Sides, Texture, UvSource, Wrap};
use glam::{Affine2, Vec3, Vec4};
use gltf::json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::{self, Index, material};
use rustc_hash::FxHashMap;

/// How much light a surface that is not metal mirrors, seen head on.
const DIELECTRIC_REFLECTANCE: f32 = 0.04;

pub(super) struct Materials<'a> {
    document: &'a Document,
    looks: FxHashMap<Option<Index<json::Material>>, Look>,
    textures: FxHashMap<Recipe, Texture>,
    images: FxHashMap<Index<json::Image>, Option<Texture>>,
    has_alpha: FxHashMap<Index<json::Image>, bool>,
}

/// An image, how it is sampled, and the colour that an opaque copy of it is multiplied by.
type Recipe = (Index<json::Image>, Option<Index<Sampler>>, Option<[u8; 4]>);

#[derive(Clone)]
pub(super) struct Look {
    pub material: Material,
    /// The `TEXCOORD` sets that become a mesh's first and second coordinates.
    pub uv_sets: [Option<u32>; 2],
}

impl Look {
    fn new(material: Material) -> Self {
        Self { material, uv_sets: [Some(0), None] }
    }

    pub fn is_textured(&self) -> bool {
        self.material.layer(LayerSlot::First).is_some()
    }

    fn with_layer(mut self, layer: Layer, set: u32) -> Self {
        let (slot, source) = if !self.is_textured() {
            self.uv_sets[0] = Some(set);
            (LayerSlot::First, UvSource::First)
        } else if self.uv_sets[0] == Some(set) {
            (LayerSlot::Second, UvSource::First)
        } else {
            self.uv_sets[1] = Some(set);
            (LayerSlot::Second, UvSource::Second)
        };
        Self { material: self.material.with_layer(slot, layer.with_uv_source(source)), ..self }
    }
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document) -> Self {
        let (looks, textures, images, has_alpha) = Default::default();
        Self { document, looks, textures, images, has_alpha }
    }

    pub fn look(
        &mut self,
        index: Option<Index<json::Material>>,
        draft: &mut Draft,
    ) -> Result<Look> {
        if !self.looks.contains_key(&index) {
            let source =
                index.map(|index| item(&self.document.materials, index, "material")).transpose()?;
            let look = match index.zip(source) {
                Some((index, source)) => self
                    .read(source, draft)
                    .map_err(|error| error.about(format!("material {}", index.value())))?,
                None => Look::new(Material::lit(Color::WHITE)),
            };
            draft.add_material(source.and_then(|source| source.name.as_deref()), &look.material)?;
            self.looks.insert(index, look);
        }
        Ok(self.looks[&index].clone())
    }

    fn read(&mut self, source: &json::Material, draft: &mut Draft) -> Result<Look> {
        let pbr = &source.pbr_metallic_roughness;
        let is_unlit = source.extensions.as_ref().is_some_and(|all| all.unlit.is_some());
        let material = if is_unlit {
            Material::unlit(from_linear(pbr.base_color_factor.0.into()))
        } else {
            lit(source, draft)
        };
        let alpha_mode = match known(&source.alpha_mode, "alpha mode")? {
            material::AlphaMode::Opaque => AlphaMode::Opaque,
            material::AlphaMode::Mask => {
                AlphaMode::Cutout(source.alpha_cutoff.unwrap_or_default().0)
            }
            material::AlphaMode::Blend => AlphaMode::Blend,
        };
        let sides = if source.double_sided { Sides::Both } else { Sides::Front };
        let mut look = Look::new(material.with_alpha_mode(alpha_mode).with_sides(sides));

        let glow = source.emissive_factor.0;
        let emissive = source.emissive_texture.as_ref().filter(|_| !is_unlit && glow != [0.0; 3]);
        let base = (pbr.base_color_texture.as_ref(), None, Combine::Multiply);
        // A layer is added at full strength, so the factor goes into its pixels.
        let emissive = (emissive, Some(from_linear(Vec3::from(glow).extend(1.0))), Combine::Add);
        for (info, tint, combine) in [base, emissive] {
            if let Some(info) = info
                && let Some(texture) = self.texture(info.index, tint, draft)?
            {
                let (transform, set) = placement(info);
                let layer = Layer::new(&texture).with_transform(transform).with_combine(combine);
                look = look.with_layer(layer, set);
            }
        }
        Ok(look)
    }

    fn texture(
        &mut self,
        index: Index<json::Texture>,
        tint: Option<Color>,
        draft: &mut Draft,
    ) -> Result<Option<Texture>> {
        let source = item(&self.document.textures, index, "texture")?;
        // The parser's mark for a texture whose image only an extension names.
        if source.source.value() == u32::MAX as usize {
            draft.warn("a texture without a PNG or JPEG image is left out");
            return Ok(None);
        }
        let Some(mut texture) = self.image(source.source, draft)? else { return Ok(None) };
        // An added layer's alpha would cut the surface out, where glTF ignores it.
        let has_alpha = self.has_alpha.entry(source.source);
        let tint = tint.filter(|&tint| {
            tint != Color::WHITE || *has_alpha.or_insert_with(|| bake::has_alpha(&texture))
        });
        let key = (source.source, source.sampler, tint.map(Color::bytes));
        if !self.textures.contains_key(&key) {
            if let Some(tint) = tint {
                texture = bake::tinted(&texture, tint, &mut draft.budget)?;
            }
            if let Some(sampler) = source.sampler {
                texture = sampled(texture, item(&self.document.samplers, sampler, "sampler")?)?;
            }
            self.textures.insert(key, texture);
        }
        Ok(Some(self.textures[&key].clone()))
    }

    fn image(&mut self, index: Index<json::Image>, draft: &mut Draft) -> Result<Option<Texture>> {
        if !self.images.contains_key(&index) {
            let source = item(&self.document.images, index, "image")?;
            let loaded = match (source.buffer_view, &source.uri) {
                (Some(view), _) => {
                    images::decode(self.document.view(view)?.bytes, &mut draft.budget)
                }
                (None, Some(uri)) => load_image(uri, draft),
                (None, None) => Err(damaged("it has no URI and no buffer view")),
            };
            let loaded = loaded.map_err(|error| error.about(format!("image {}", index.value())));
            self.images.insert(index, draft.optional("a texture", loaded)?);
            draft.progress.step();
        }
        Ok(self.images[&index].clone())
    }
}

fn load_image(uri: &str, draft: &mut Draft) -> Result<Texture> {
    match document::resolve(uri, draft)? {
        Resource::Data(data) => images::decode(&data, &mut draft.budget),
        Resource::File(path) => images::load(&path, &mut draft.budget),
    }
}

/// Metal keeps its diffuse colour: with no surroundings to mirror, it would be black.
fn lit(source: &json::Material, draft: &mut Draft) -> Material {
    let pbr = &source.pbr_metallic_roughness;
    for (kind, is_there) in [
        ("normal", source.normal_texture.is_some()),
        ("occlusion", source.occlusion_texture.is_some()),
        ("metallic-roughness", pbr.metallic_roughness_texture.is_some()),
    ] {
        if is_there {
            draft.warn(format!("{kind} textures are ignored"));
        }
    }
    let base = Vec4::from(pbr.base_color_factor.0);
    let metallic = pbr.metallic_factor.0.clamp(0.0, 1.0);
    let roughness = pbr.roughness_factor.0.clamp(0.0, 1.0);
    let reflectance = Vec3::splat(DIELECTRIC_REFLECTANCE).lerp(base.truncate(), metallic);
    let specular = from_linear(reflectance.extend(1.0)) * (1.0 - roughness);
    // The Blinn-Phong exponent whose highlight is as wide as the microfacet model's.
    let slope = roughness * roughness;
    let material =
        Material::lit(from_linear(base)).with_specular(specular, 2.0 / (slope * slope) - 2.0);
    match source.emissive_texture {
        Some(_) => material,
        None => {
            material.with_emissive(from_linear(Vec3::from(source.emissive_factor.0).extend(1.0)))
        }
    }
}

/// The texture matrix, and the `TEXCOORD` set that it applies to.
fn placement(info: &Info) -> (Affine2, u32) {
    let Some(moved) = info.extensions.as_ref().and_then(|all| all.texture_transform.as_ref())
    else {
        return (Affine2::IDENTITY, info.tex_coord);
    };
    // The rotation is counter-clockwise as seen, and V runs down.
    let (scale, angle, offset) = (moved.scale.0.into(), -moved.rotation.0, moved.offset.0.into());
    let transform = Affine2::from_scale_angle_translation(scale, angle, offset);
    (transform, moved.tex_coord.unwrap_or(info.tex_coord))
}

fn sampled(texture: Texture, sampler: &Sampler) -> Result<Texture> {
    let wrap = |mode| {
        known(mode, "wrap mode").map(|mode| match mode {
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::Repeat => Wrap::Repeat,
        })
    };
    let far = sampler.min_filter.as_ref().map(|filter| known(filter, "filter")).transpose()?;
    let (far_filter, mipmaps) = match far.unwrap_or(MinFilter::LinearMipmapLinear) {
        MinFilter::Nearest => (Filter::Nearest, Mipmaps::Off),
        MinFilter::Linear => (Filter::Linear, Mipmaps::Off),
        MinFilter::NearestMipmapNearest => (Filter::Nearest, Mipmaps::Nearest),
        MinFilter::LinearMipmapNearest => (Filter::Linear, Mipmaps::Nearest),
        MinFilter::NearestMipmapLinear => (Filter::Nearest, Mipmaps::Linear),
        MinFilter::LinearMipmapLinear => (Filter::Linear, Mipmaps::Linear),
    };
    // A texture has one filter, and the one for close views shows the most.
    let filter = match sampler.mag_filter.as_ref().map(|near| known(near, "filter")).transpose()? {
        Some(MagFilter::Nearest) => Filter::Nearest,
        Some(MagFilter::Linear) => Filter::Linear,
        None => far_filter,
    };
    let texture = texture.with_wrap(wrap(&sampler.wrap_s)?, wrap(&sampler.wrap_t)?);
    Ok(texture.with_filter(filter).with_mipmaps(mipmaps))
}

/// glTF's factors and vertex colours are amounts of light, where a `Color` is sRGB.
pub(super) fn from_linear(color: Vec4) -> Color {
    let encode = |light: f32| match light {
        1.0.. => 1.0,
        0.0031308.. => 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055,
        _ => 12.92 * light.max(0.0),
    };
    Color::rgba(encode(color.x), encode(color.y), encode(color.z), color.w)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, from_value, json};

    fn reduced(source: Value) -> Material {
        lit(&from_value(source).unwrap(), &mut Draft::new(Vec::new(), |_| {}))
    }

    #[test]
    fn the_default_metal_is_matt_and_keeps_its_colour() {
        let material = reduced(json!({"emissiveFactor": [1, 0, 0]}));
        let surface = material.surface();
        assert_eq!((surface.color, surface.specular), (Color::WHITE, Color::BLACK));
        assert_eq!(surface.emissive, Color::RED);
    }

    #[test]
    fn metal_has_a_coloured_highlight_and_plastic_a_faint_white_one() {
        let red = |metallic| {
            reduced(json!({"pbrMetallicRoughness": {
                "baseColorFactor": [1, 0, 0, 1], "metallicFactor": metallic, "roughnessFactor": 0.5
            }}))
        };
        let (metal, plastic) = (red(1), red(0));
        assert_eq!((metal.surface().specular, metal.surface().shininess), (Color::RED * 0.5, 30.0));
        assert!(plastic.surface().specular.vec4().abs_diff_eq(Color::gray(0.11).vec4(), 0.001));
    }

    #[test]
    fn an_emissive_texture_loses_its_alpha_and_a_base_texture_keeps_it() {
        let info = json!({"index": 0});
        let document = json!({"textures": [{"source": 0}], "materials": [{
            "pbrMetallicRoughness": {"baseColorTexture": info},
            "emissiveTexture": info, "emissiveFactor": [1, 1, 1],
        }]});
        let document = serde_json::from_str(&document.to_string()).unwrap();
        let mut materials = Materials::new(&document);
        materials.images.insert(Index::new(0), Texture::from_rgba(1, 1, [9; 4]).ok());
        let look = materials.look(Some(Index::new(0)), &mut Draft::new(Vec::new(), |_| {}));
        let material = look.unwrap().material;
        let has_alpha = |slot| bake::has_alpha(material.layer(slot).unwrap().texture());
        assert_eq!([LayerSlot::First, LayerSlot::Second].map(has_alpha), [true, false]);
    }

    #[test]
    fn a_sampler_sets_wrapping_filter_and_mipmaps() {
        let source = json!({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9985});
        let texture = Texture::from_rgba(1, 1, [0; 4]).unwrap();
        let sampler = sampled(texture, &from_value(source).unwrap()).unwrap().sampler();
        assert_eq!(sampler.wrap, [Wrap::Clamp, Wrap::Mirror]);
        assert_eq!((sampler.filter, sampler.mipmaps), (Filter::Nearest, Mipmaps::Nearest));
    }
}

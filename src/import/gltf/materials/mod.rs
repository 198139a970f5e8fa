//! Reduces glTF's physically based materials to diffuse, specular and emissive light, and two
//! texture layers.

mod edits;
mod schema;
mod shading;
mod textures;

use super::{document::Document, item, known};
use crate::import::Draft;
use crate::{
    AlphaMode, Color, Combine, Layer, LayerSlot, Material, Result, Sides, Texture, UvSource,
};
use edits::Edit;
use glam::{Affine2, Vec3, Vec4};
use gltf::json::{self, Index, material};
use rustc_hash::FxHashMap;
use schema::{Extensions, MetallicRoughness, Placement, SpecularGlossiness};
pub(super) use schema::{ImageJson, MaterialJson, TextureJson};
pub(super) use shading::from_linear;
use shading::{Shading, fraction};
use textures::{Recipe, Textures};

pub(super) struct Materials<'a> {
    document: &'a Document,
    made: FxHashMap<Option<Index<json::Material>>, Mapped>,
    textures: Textures<'a>,
    /// One pixel of each colour that glows over a texture.
    glows: FxHashMap<[u8; 4], Texture>,
}

#[derive(Clone)]
pub(super) struct Mapped {
    pub material: Material,
    /// The `TEXCOORD` sets that become a mesh's first and second coordinates.
    pub uv_sets: [u32; 2],
}

impl Mapped {
    /// Sets 0 and 1 keep their places, unless a texture needs a higher one.
    fn new(
        mut material: Material,
        mut layers: Vec<(Texture, Placement, Combine)>,
        lightmap: Option<(Texture, Placement)>,
        draft: &mut Draft,
    ) -> Self {
        let mut used = Vec::from_iter(lightmap.iter().map(|it| it.1.set));
        layers.retain(|(_, Placement { set, .. }, _)| {
            used.extend(Some(*set).filter(|it| used.len() < 2 && !used.contains(it)));
            if !used.contains(set) {
                draft.warn("a texture is left out, since a mesh has only two sets of coordinates");
            }
            used.contains(set)
        });
        let mut uv_sets = [0, 1];
        let mut place = |texture: &Texture, Placement { transform, set }| {
            if !uv_sets.contains(&set) {
                uv_sets[usize::from(used.contains(&uv_sets[0]))] = set;
            }
            let source = if uv_sets[0] == set { UvSource::First } else { UvSource::Second };
            Layer::new(texture).with_transform(transform).with_uv_source(source)
        };
        for (slot, (texture, placement, combine)) in
            [LayerSlot::First, LayerSlot::Second].into_iter().zip(layers)
        {
            material = material.with_layer(slot, place(&texture, placement).with_combine(combine));
        }
        if let Some((texture, placement)) = lightmap {
            material = material.with_lightmap_layer(place(&texture, placement));
        }
        Self { material, uv_sets }
    }
}

/// A material before its glow and occlusion.
struct Base {
    shading: Shading,
    texture: Option<Recipe>,
    alpha_mode: AlphaMode,
}

impl Base {
    /// The texture that a map can be worked into: the colour's, if both lie alike, or a new one.
    fn canvas_for(&mut self, map: &Recipe) -> Option<&mut Recipe> {
        let texture = self.texture.get_or_insert_with(|| map.whitened());
        (texture.placement == map.placement).then_some(texture)
    }
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document) -> Self {
        let (made, glows) = Default::default();
        Self { document, made, textures: Textures::new(document), glows }
    }

    pub fn get(
        &mut self,
        index: Option<Index<json::Material>>,
        draft: &mut Draft,
    ) -> Result<Mapped> {
        if !self.made.contains_key(&index) {
            let source =
                index.map(|index| item(&self.document.materials, index, "material")).transpose()?;
            let mapped = match index.zip(source) {
                Some((index, source)) => self
                    .read(source, draft)
                    .map_err(|error| error.about(format!("material {}", index.value())))?,
                None => Mapped::new(Material::lit(Color::WHITE), Vec::new(), None, draft),
            };
            self.textures.finish_material(draft);
            draft
                .add_material(source.and_then(|source| source.name.as_deref()), &mapped.material)?;
            self.made.insert(index, mapped);
        }
        Ok(self.made[&index].clone())
    }

    fn read(&mut self, source: &MaterialJson, draft: &mut Draft) -> Result<Mapped> {
        let none = Extensions::default();
        let extensions = source.extensions.as_deref().unwrap_or(&none);
        let alpha_mode = match known(&source.alpha_mode, "alpha mode")? {
            material::AlphaMode::Opaque => AlphaMode::Opaque,
            material::AlphaMode::Mask => AlphaMode::Cutout(source.alpha_cutoff.unwrap_or(0.5)),
            material::AlphaMode::Blend => AlphaMode::Blend,
        };
        let mut base = match &extensions.specular_glossiness {
            Some(source) => self.specular_glossiness(source, alpha_mode, draft)?,
            None => {
                let map = source.pbr_metallic_roughness.base_color_texture.as_deref();
                let shading = Shading::metallic_roughness(source, extensions);
                Base { shading, texture: self.textures.recipe(map, draft)?, alpha_mode }
            }
        };
        let mut layers = Vec::new();
        let material = if extensions.unlit.is_some() {
            self.add_layer(&mut layers, base.texture, Combine::Multiply, draft)?;
            Material::unlit(from_linear(base.shading.color))
        } else {
            warn_of_ignored_textures(source, extensions, draft);
            if extensions.specular_glossiness.is_none() {
                self.average_metal(&mut base.shading, &source.pbr_metallic_roughness, draft)?;
            }
            base.shading.add_coats(extensions);
            self.transmit(&mut base, extensions, draft)?;
            let glow = self.add_lit_layers(&mut layers, base.texture, source, extensions, draft)?;
            base.shading.material().with_emissive(glow)
        };
        let sides = if source.double_sided { Sides::Both } else { Sides::Front };
        let material = material.with_alpha_mode(base.alpha_mode).with_sides(sides);
        let material = material.with_extras(source.extras.read(&mut draft.budget)?);
        let lightmap = extensions.lightmap.as_deref().map(|it| self.textures.lightmap(it, draft));
        Ok(Mapped::new(material, layers, lightmap.transpose()?.flatten(), draft))
    }

    fn specular_glossiness(
        &mut self,
        source: &SpecularGlossiness,
        alpha_mode: AlphaMode,
        draft: &mut Draft,
    ) -> Result<Base> {
        let texture = self.textures.recipe(source.diffuse_texture.as_deref(), draft)?;
        let map = self.textures.recipe(source.specular_glossiness_texture.as_deref(), draft)?;
        let mean = map.as_ref().map(|map| self.textures.mean(map.image, draft)).transpose()?;
        let shading = Shading::specular_glossiness(source, mean.unwrap_or(Vec4::ONE));
        let mut base = Base { shading, texture, alpha_mode };
        let color = base.shading.color;
        if let Some(map) = map
            && let Some(texture) = base.canvas_for(&map)
        {
            let specular = source.specular_factor.map_or(Vec3::ONE, Vec3::from).extend(1.0).into();
            let diffuse = color.with_w(1.0).into();
            texture.edits.push(Edit::Metal { map: map.image, diffuse, specular });
            base.shading.color = Vec3::ONE.extend(color.w);
        } else if base.texture.is_none() {
            base.shading.show_metal();
        }
        Ok(base)
    }

    /// A material mirrors alike all over, so its metallic-roughness texture counts by its mean.
    fn average_metal(
        &mut self,
        shading: &mut Shading,
        source: &MetallicRoughness,
        draft: &mut Draft,
    ) -> Result<()> {
        let (metallic, Some(map)) =
            (fraction(source.metallic_factor, 1.0), &source.metallic_roughness_texture)
        else {
            return Ok(());
        };
        shading.reflection = 0.0;
        // A sheen is not worth failing for, on a machine that has no room to decode the texture.
        match (metallic > 0.0).then(|| self.textures.recipe(Some(map), draft)) {
            Some(Ok(Some(map))) => {
                // Its channels are not sRGB, which the mean takes them for.
                let mean = from_linear(self.textures.mean(map.image, draft)?);
                let roughness = fraction(source.roughness_factor, 1.0) * mean.g;
                shading.reflection = shading::reflection(metallic * mean.b, roughness);
                draft.warn("metallic-roughness textures are averaged");
            }
            _ => draft.warn("metallic-roughness textures are ignored"),
        }
        Ok(())
    }

    /// Transmission becomes blending.
    fn transmit(
        &mut self,
        base: &mut Base,
        extensions: &Extensions,
        draft: &mut Draft,
    ) -> Result<()> {
        let (source, default) = match (&extensions.transmission, &extensions.thin_transparency) {
            (Some(source), _) => (source, 0.0),
            (None, Some(source)) => (source, 1.0),
            (None, None) => return Ok(()),
        };
        let factor = fraction(source.transmission_factor, default);
        let mut clarity = base.shading.transmit(factor, extensions);
        if clarity == 0.0 {
            return Ok(());
        }
        let mut map = self.textures.recipe(source.transmission_texture.as_deref(), draft)?;
        if let Some(map) = map.take_if(|map| base.canvas_for(map).is_none()) {
            draft.warn("a transmission texture that lies apart from the colour's is averaged");
            // Its red is not sRGB, which the mean takes it for.
            clarity *= from_linear(self.textures.mean(map.image, draft)?).r;
        }
        // Alpha that was ignored or cut out must not begin to blend.
        let color = &mut base.shading.color;
        let cutoff = match base.alpha_mode {
            AlphaMode::Opaque => Some(0.0),
            AlphaMode::Cutout(cutoff) => Some(cutoff / color.w.max(f32::MIN_POSITIVE)),
            _ => None,
        };
        color.w = cutoff.map_or(color.w, |cutoff| if cutoff > 1.0 { 0.0 } else { 1.0 });
        match &mut base.texture {
            Some(texture) => {
                texture.edits.extend(cutoff.map(|cutoff| Edit::Cut(Vec4::splat(cutoff).into())));
                let factors = color.with_w(clarity).into();
                texture.edits.push(Edit::Transmit(map.map(|map| map.image), factors));
            }
            None => color.w *= shading::glass_opacity(color.truncate(), clarity),
        }
        base.alpha_mode = AlphaMode::Blend;
        Ok(())
    }

    /// Colour, occlusion and glow, in two layers. Returns the glow that no layer holds.
    fn add_lit_layers(
        &mut self,
        layers: &mut Vec<(Texture, Placement, Combine)>,
        mut color: Option<Recipe>,
        source: &MaterialJson,
        extensions: &Extensions,
        draft: &mut Draft,
    ) -> Result<Color> {
        let strength = extensions.emissive.as_ref().and_then(|it| it.emissive_strength);
        let glow = (Vec3::from(source.emissive_factor) * strength.unwrap_or(1.0)).extend(1.0);
        let glows = glow.truncate().max_element() > 0.0;
        let glow_map = source.emissive_texture.as_deref().filter(|_| glows);
        let mut emissive = self.textures.recipe(glow_map, draft)?;
        if let Some(texture) =
            emissive.as_mut().filter(|it| it.facts.has_alpha() || glow != Vec4::ONE)
        {
            texture.edits.push(Edit::Glow(glow.into()));
        }

        let map = source.occlusion_texture.as_deref();
        let strength = fraction(map.and_then(|map| map.strength), 1.0);
        let occlusion = self.textures.recipe(map.filter(|_| strength > 0.0), draft)?;
        let mut occlusion = occlusion.filter(|map| map.facts.least_red < u8::MAX);
        if let Some(color) =
            color.as_mut().filter(|_| emissive.is_some() || extensions.lightmap.is_some())
            && let Some(map) = occlusion.take()
        {
            if map.placement == color.placement {
                color.edits.push(Edit::Occlude(map.image, Vec4::splat(strength).into()));
            } else {
                draft.warn(
                    "an occlusion texture is left out, since colour and glow or light take both layers",
                );
            }
        }
        self.add_layer(layers, color, Combine::Multiply, draft)?;
        self.add_layer(
            layers,
            occlusion.map(|it| it.as_occlusion(strength)),
            Combine::Multiply,
            draft,
        )?;
        self.add_layer(layers, emissive, Combine::Add, draft)?;

        let glow = if glows && glow_map.is_none() { from_linear(glow) } else { Color::BLACK };
        // A texture would darken the material's own glow, so a free layer adds it afterwards.
        let ([(_, beneath, _)], true) = (&layers[..], glow != Color::BLACK) else {
            return Ok(glow);
        };
        let placement = Placement { transform: Affine2::IDENTITY, ..*beneath };
        let pixel = Texture::from_rgba(1, 1, glow.bytes())?;
        layers.push((
            self.glows.entry(glow.bytes()).or_insert(pixel).clone(),
            placement,
            Combine::Add,
        ));
        Ok(Color::BLACK)
    }

    fn add_layer(
        &mut self,
        layers: &mut Vec<(Texture, Placement, Combine)>,
        recipe: Option<Recipe>,
        combine: Combine,
        draft: &mut Draft,
    ) -> Result<()> {
        if let Some(recipe) = recipe {
            let placement = recipe.placement;
            layers.push((self.textures.make(recipe, draft)?, placement, combine));
        }
        Ok(())
    }
}

fn warn_of_ignored_textures(source: &MaterialJson, extensions: &Extensions, draft: &mut Draft) {
    let Extensions { specular, clearcoat, sheen, .. } = extensions;
    for (kind, texture) in [
        ("normal", source.normal_texture),
        (
            "specular",
            specular.as_ref().and_then(|it| it.specular_texture.or(it.specular_color_texture)),
        ),
        ("clearcoat", clearcoat.as_ref().and_then(|it| it.clearcoat_texture)),
        ("sheen", sheen.as_ref().and_then(|it| it.sheen_color_texture)),
    ] {
        if texture.is_some() {
            draft.warn(format!("{kind} textures are ignored"));
        }
    }
}

#[cfg(test)]
mod tests;

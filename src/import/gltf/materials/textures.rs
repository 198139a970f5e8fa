//! Makes a material's textures from the file's images. Equal recipes share one.

use super::edits::{self, Edit};
use super::schema::{ImageJson, Placement, TextureUse};
use crate::graphics::Extremes;
use crate::import::gltf::buffers::{self, Resource};
use crate::import::gltf::{document::Document, item, known};
use crate::import::{Draft, damaged, derived, files, images};
use crate::{ErrorKind, Filter, Mipmaps, Result, Texture, Wrap};
use glam::Vec4;
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::{self, Index};
use image::RgbaImage;
use rustc_hash::FxHashMap;

type ImageIndex = Index<json::Image>;

/// A texture that is yet to be made. Its image is known to decode.
#[derive(Clone)]
pub(super) struct Recipe {
    pub image: ImageIndex,
    pub edits: Vec<Edit>,
    pub placement: Placement,
    pub facts: Extremes,
    sampler: Option<Index<Sampler>>,
}

impl Recipe {
    /// Its red as shades of grey that darken in linear light.
    pub fn as_occlusion(&self, strength: f32) -> Self {
        let edits = vec![Edit::Whiten, Edit::Occlude(self.image, Vec4::splat(strength).into())];
        Self { edits, ..self.clone() }
    }

    pub fn whitened(&self) -> Self {
        Self { edits: vec![Edit::Whiten], ..self.clone() }
    }
}

impl ImageJson {
    /// Its file, undecoded.
    pub(in crate::import::gltf) fn bytes(
        &self,
        document: &Document,
        draft: &mut Draft,
    ) -> Result<Vec<u8>> {
        match (self.buffer_view, &self.uri) {
            (Some(view), _) => {
                let bytes = document.view(view)?.bytes;
                draft.budget.reserve_for::<u8>(bytes.len()).map(|()| bytes.to_vec())
            }
            (None, Some(uri)) => match buffers::resolve(uri, draft)? {
                Resource::File(path) => files::read(&path, &mut draft.budget),
                Resource::Data(data) => Ok(data),
            },
            (None, None) => Err(damaged("it has no URI and no buffer view")),
        }
    }
}

struct Decoded {
    mean: Option<Vec4>,
    texture: Texture,
    /// Its pixels are kept between materials only if one of them shows it unedited.
    is_shown: bool,
}

pub(super) struct Textures<'a> {
    document: &'a Document,
    /// `None` for one that does not decode.
    images: FxHashMap<ImageIndex, Option<Decoded>>,
    /// Those that the material in hand has had decoded.
    in_hand: Vec<ImageIndex>,
    edited: FxHashMap<(ImageIndex, Vec<Edit>), Texture>,
    sampled: FxHashMap<(ImageIndex, Vec<Edit>, Index<Sampler>), Texture>,
}

impl<'a> Textures<'a> {
    pub fn new(document: &'a Document) -> Self {
        let (images, in_hand, edited, sampled) = Default::default();
        Self { document, images, in_hand, edited, sampled }
    }

    /// `None`, with a warning, if its image cannot be had.
    pub fn recipe(
        &mut self,
        map: Option<&TextureUse>,
        draft: &mut Draft,
    ) -> Result<Option<Recipe>> {
        let Some(map) = map else { return Ok(None) };
        let source = item(&self.document.textures, map.index, "texture")?;
        let Some(image) = source.image() else {
            draft.warn("a texture without a PNG, JPEG or WebP image is left out");
            return Ok(None);
        };
        if !self.images.contains_key(&image) {
            item(&self.document.images, image, "image")?;
            let decoded = self.decode(image, draft);
            let decoded = draft.optional("a texture", decoded)?.map(|texture| Decoded {
                mean: None,
                texture,
                is_shown: false,
            });
            self.images.insert(image, decoded);
            draft.progress.step();
        }
        let (placement, sampler) = (map.placement(0), source.sampler);
        let recipe = |it: &Decoded| Recipe {
            image,
            edits: Vec::new(),
            placement,
            facts: it.texture.image().extremes(),
            sampler,
        };
        Ok(self.images[&image].as_ref().map(recipe))
    }

    /// `MOZ_lightmap` gives the light in sRGB or as HDR, times an intensity.
    pub fn lightmap(
        &mut self,
        map: &TextureUse,
        draft: &mut Draft,
    ) -> Result<Option<(Texture, Placement)>> {
        let source = item(&self.document.textures, map.index, "texture")?;
        let (intensity, placement) = (map.strength.unwrap_or(1.0), map.placement(1));
        let has_mask = self.document.baked().is_some_and(|it| it.lightmap == Some(map.index));
        let edit = Edit::Lightmap(Vec4::new(intensity, 0.0, 0.0, has_mask.into()).into());
        if let Some(image) = source.rgbe_image() {
            let key = (image, vec![edit]);
            if !self.edited.contains_key(&key) {
                let texture = self.decode_rgbe(image, intensity, draft);
                let Some(texture) = draft.optional("a lightmap", texture)? else { return Ok(None) };
                self.edited.insert(key.clone(), texture);
            }
            return Ok(Some((self.with_sampler(key, source.sampler)?, placement)));
        }
        let Some(recipe) = self.recipe(Some(map), draft)? else { return Ok(None) };
        Ok(Some((self.make(Recipe { edits: vec![edit], ..recipe }, draft)?, placement)))
    }

    fn decode_rgbe(&self, index: ImageIndex, intensity: f32, draft: &mut Draft) -> Result<Texture> {
        let bytes = item(&self.document.images, index, "image")?.bytes(self.document, draft)?;
        let encode = |light: f32| edits::halved(light * intensity);
        images::radiance(&bytes, encode, &mut draft.budget).map(Texture::from_image)
    }

    fn decode(&mut self, index: ImageIndex, draft: &mut Draft) -> Result<Texture> {
        self.in_hand.push(index);
        let source = &self.document.images[index.value()];
        let mut decode = || match (source.buffer_view, &source.uri) {
            (Some(view), _) => images::texture(
                self.document.view(view)?.bytes,
                self.document.origin_of(view),
                &mut draft.budget,
            ),
            (None, Some(uri)) => match buffers::resolve(uri, draft)? {
                Resource::File(path) => images::load(&path, &mut draft.budget),
                Resource::Data(data) => {
                    let image = images::texture(&data, None, &mut draft.budget);
                    draft.budget.free(data);
                    image
                }
            },
            (None, None) => Err(damaged("it has no URI and no buffer view")),
        };
        let decoded = decode().map_err(|error| match error.kind() {
            ErrorKind::TooLarge => error.with_remedy(
                "shrink its textures with `gltf-transform resize --width 1024 --height 1024`",
            ),
            _ => error,
        });
        decoded.map_err(|error| error.about(format_args!("image {}", index.value())))
    }

    fn decoded(&mut self, index: ImageIndex) -> &mut Decoded {
        self.images.get_mut(&index).and_then(Option::as_mut).expect("it has a recipe")
    }

    pub fn mean(&mut self, index: ImageIndex, draft: &mut Draft) -> Result<Vec4> {
        let decoded = self.decoded(index);
        if let Some(mean) = decoded.mean {
            return Ok(mean);
        }
        let pixels = derived::pixels(decoded.texture.image(), &mut draft.budget)?;
        let mean = *decoded.mean.insert(edits::mean(&pixels));
        derived::finish_with(pixels, &mut draft.budget);
        Ok(mean)
    }

    pub fn make(&mut self, recipe: Recipe, draft: &mut Draft) -> Result<Texture> {
        let Recipe { image, edits, sampler, .. } = recipe;
        let key = (image, edits);
        if !self.edited.contains_key(&key) {
            let texture = self.edit(image, &key.1, draft)?;
            self.edited.insert(key.clone(), texture);
        }
        self.with_sampler(key, sampler)
    }

    fn with_sampler(
        &mut self,
        key: (ImageIndex, Vec<Edit>),
        sampler: Option<Index<Sampler>>,
    ) -> Result<Texture> {
        let texture = self.edited[&key].clone();
        let Some(sampler) = sampler else { return Ok(texture) };
        let texture = sampled(texture, item(&self.document.samplers, sampler, "sampler")?)?;
        Ok(self.sampled.entry((key.0, key.1, sampler)).or_insert(texture).clone())
    }

    fn edit(&mut self, index: ImageIndex, edits: &[Edit], draft: &mut Draft) -> Result<Texture> {
        let original = self.decoded(index).texture.clone();
        if edits.is_empty() {
            self.decoded(index).is_shown = true;
            return Ok(original);
        }
        let steps = Vec::from_iter(
            edits
                .iter()
                .map(|&edit| (edit, edit.map().map(|map| self.decoded(map).texture.clone()))),
        );
        let inputs = steps.iter().filter_map(|step| step.1.as_ref()).chain([&original]);
        let key = (
            edits.iter().flat_map(|edit| edit.recipe()).collect(),
            inputs.map(Texture::image_key).collect(),
        );
        derived::image(key, &mut draft.budget, move |budget| {
            let source = derived::pixels(original.image(), budget)?;
            budget.reserve_for::<u8>(source.len())?;
            let mut pixels = RgbaImage::clone(&source);
            derived::finish_with(source, budget);
            for (edit, map) in &steps {
                // Making its tables costs as much as some thousands of pixels do.
                budget
                    .spend((pixels.len() as u64 / 4 + 4096) * edit.steps_a_pixel(), "textures")?;
                let map =
                    map.as_ref().map(|map| derived::pixels(map.image(), budget)).transpose()?;
                edit.apply(&mut pixels, map.as_deref().map(|map| &**map));
                map.into_iter().for_each(|map| derived::finish_with(map, budget));
            }
            Ok(pixels)
        })
    }

    /// Frees the images that a material needed only to make others from.
    pub fn finish_material(&mut self, draft: &mut Draft) {
        let decoded = self.in_hand.drain(..).filter_map(|index| self.images.get(&index)?.as_ref());
        decoded
            .filter(|it| !it.is_shown)
            .for_each(|it| draft.budget.release(it.texture.image().release() as u64));
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{from_value, json};

    #[test]
    fn a_sampler_sets_wrapping_filter_and_mipmaps() {
        let source = json!({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9985});
        let texture = Texture::from_rgba(1, 1, [0; 4]).unwrap();
        let sampler = sampled(texture, &from_value(source).unwrap()).unwrap().sampler();
        assert_eq!(sampler.wrap, [Wrap::Clamp, Wrap::Mirror]);
        assert_eq!((sampler.filter, sampler.mipmaps), (Filter::Nearest, Mipmaps::Nearest));
    }
}

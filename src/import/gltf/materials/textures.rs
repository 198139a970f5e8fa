//! Makes a material's textures from the file's images. Equal recipes share one.

use super::edits::{self, Edit};
use super::schema::{Placement, TextureUse};
use crate::import::gltf::buffers::{self, Resource};
use crate::import::gltf::{document::Document, item, known};
use crate::import::{Draft, bake, damaged, images};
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
    pub facts: Facts,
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

#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub has_alpha: bool,
    pub least_red: u8,
}

struct Decoded {
    facts: Facts,
    mean: Option<Vec4>,
    /// Kept between materials only if one of them shows it unedited.
    texture: Option<Texture>,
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
            let decoded = draft.optional("a texture", decoded)?.map(|pixels| {
                let (least_red, least_alpha) = (pixels.pixels())
                    .fold((u8::MAX, u8::MAX), |(r, a), pixel| (r.min(pixel[0]), a.min(pixel[3])));
                let facts = Facts { has_alpha: least_alpha < u8::MAX, least_red };
                let texture = Some(Texture::from_image(pixels));
                Decoded { facts, mean: None, texture, is_shown: false }
            });
            self.images.insert(image, decoded);
            draft.progress.step();
        }
        let (placement, sampler) = (map.placement(), source.sampler);
        let recipe =
            |it: &Decoded| Recipe { image, edits: Vec::new(), placement, facts: it.facts, sampler };
        Ok(self.images[&image].as_ref().map(recipe))
    }

    fn decode(&mut self, index: ImageIndex, draft: &mut Draft) -> Result<RgbaImage> {
        self.in_hand.push(index);
        let source = &self.document.images[index.value()];
        let mut decode = || match (source.buffer_view, &source.uri) {
            (Some(view), _) => images::rgba(self.document.view(view)?.bytes, &mut draft.budget),
            (None, Some(uri)) => match buffers::resolve(uri, draft)? {
                Resource::File(path) => images::load(&path, &mut draft.budget),
                Resource::Data(data) => {
                    let image = images::rgba(&data, &mut draft.budget);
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

    fn original(&mut self, index: ImageIndex, draft: &mut Draft) -> Result<Texture> {
        let texture = match self.decoded(index).texture.clone() {
            Some(texture) => texture,
            None => Texture::from_image(self.decode(index, draft)?),
        };
        Ok(self.decoded(index).texture.insert(texture).clone())
    }

    pub fn mean(&mut self, index: ImageIndex, draft: &mut Draft) -> Result<Vec4> {
        let mean = match self.decoded(index).mean {
            Some(mean) => mean,
            None => edits::mean(&bake::pixels(&self.original(index, draft)?)),
        };
        Ok(*self.decoded(index).mean.insert(mean))
    }

    pub fn make(&mut self, recipe: Recipe, draft: &mut Draft) -> Result<Texture> {
        let Recipe { image, edits, sampler, .. } = recipe;
        let key = (image, edits);
        if !self.edited.contains_key(&key) {
            let texture = self.edit(image, &key.1, draft)?;
            self.edited.insert(key.clone(), texture);
        }
        let texture = self.edited[&key].clone();
        let Some(sampler) = sampler else { return Ok(texture) };
        let texture = sampled(texture, item(&self.document.samplers, sampler, "sampler")?)?;
        Ok(self.sampled.entry((image, key.1, sampler)).or_insert(texture).clone())
    }

    fn edit(&mut self, index: ImageIndex, edits: &[Edit], draft: &mut Draft) -> Result<Texture> {
        let original = self.original(index, draft)?;
        if edits.is_empty() {
            self.decoded(index).is_shown = true;
            return Ok(original);
        }
        draft.budget.reserve_for::<u8>(bake::pixels(&original).len())?;
        let mut pixels = RgbaImage::clone(&bake::pixels(&original));
        for edit in edits {
            // Making its tables costs as much as some thousands of pixels do.
            let steps = (pixels.len() as u64 / 4 + 4096) * edit.steps_a_pixel();
            draft.budget.spend(steps, "textures")?;
            let map = edit.map().map(|map| self.original(map, draft)).transpose()?;
            edit.apply(&mut pixels, map.as_ref().map(bake::pixels).as_deref().map(|map| &**map));
        }
        Ok(Texture::from_image(pixels))
    }

    /// Frees the images that a material needed only to make others from.
    pub fn finish_material(&mut self, draft: &mut Draft) {
        for index in self.in_hand.drain(..) {
            if let Some(Some(decoded)) = self.images.get_mut(&index)
                && let Some(texture) = decoded.texture.take_if(|_| !decoded.is_shown)
            {
                draft.budget.release(bake::pixels(&texture).len() as u64);
            }
        }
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

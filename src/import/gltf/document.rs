//! A glTF file's JSON. The `gltf` crate's own types refuse valid files, such as one with an empty
//! scene, and drop most extensions, so few of them are used for more than to type an index.

use super::baked::BakedJson;
use super::buffers::{BufferJson, Chunk, ViewJson};
use super::materials::{ImageJson, MaterialJson, TextureJson};
use super::{accessor::AccessorJson, animations::AnimationJson, nodes::NodeJson};
use super::{item, primitive::MeshJson, text};
use crate::import::origin::Origin;
use crate::import::{budget::Budget, damaged, legacy};
use crate::{Error, ErrorKind, Extras, Result};
use gltf::json::extensions::scene::khr_lights_punctual::Light;
use gltf::json::{self, Index};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::ops::Range;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Asset,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub scene: Option<Index<SceneJson>>,
    pub scenes: Vec<SceneJson>,
    pub nodes: Vec<NodeJson>,
    pub cameras: Vec<json::Camera>,
    pub skins: Vec<json::Skin>,
    pub animations: Vec<AnimationJson>,
    extensions: Option<Extensions>,
    pub meshes: Vec<MeshJson>,
    pub materials: Vec<MaterialJson>,
    pub textures: Vec<TextureJson>,
    pub samplers: Vec<json::texture::Sampler>,
    pub images: Vec<ImageJson>,
    pub accessors: Vec<AccessorJson>,
    pub buffer_views: Vec<ViewJson>,
    pub buffers: Vec<BufferJson>,
}

const _: () = {
    text::assert_fits::<NodeJson>();
    text::assert_fits::<MaterialJson>();
    text::assert_fits::<AccessorJson>();
    text::assert_fits::<json::Camera>();
    text::assert_fits::<Light>();
};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asset {
    version: String,
    min_version: Option<String>,
    generator: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
pub(super) struct SceneJson {
    #[serde(default)]
    pub nodes: Vec<Index<json::Node>>,
    #[serde(default)]
    pub extras: ExtrasJson,
}

#[derive(Default, Deserialize)]
pub(super) struct ExtrasJson(Option<Box<RawValue>>);

impl ExtrasJson {
    pub fn read(&self, budget: &mut Budget) -> Result<Extras> {
        let Some(json) = &self.0 else { return Ok(Extras::default()) };
        budget.reserve_growth::<u8>(json.get().len() + 16)?;
        Ok(Extras::from_json(legacy::shown(json.get())))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extensions {
    #[serde(rename = "KHR_lights_punctual")]
    lights: Lists,
    #[serde(rename = "KHR_materials_variants")]
    variants: Lists,
    #[serde(rename = "PALMLIGHT_baked_light")]
    baked: Option<BakedJson>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Lists {
    lights: Vec<Light>,
    variants: Vec<Variant>,
}

#[derive(Deserialize)]
struct Variant {
    #[serde(default)]
    name: Box<str>,
}

impl Document {
    /// Also returns a GLB's binary chunk, which keeps the memory of `file`.
    pub fn parse(
        mut file: Vec<u8>,
        origin: Option<Origin>,
        budget: &mut Budget,
    ) -> Result<(Self, Option<Chunk>)> {
        if !file.starts_with(b"glTF") {
            let document = Self::from_json(&mut file, budget)?;
            budget.free(file);
            return Ok((document, None));
        }
        let (json, bin_length) = chunks(&mut file)?;
        let start = json.end + 8;
        let document = Self::from_json(&mut file[json], budget)?;
        let embedded = bin_length.map(|length| {
            file.drain(..start);
            file.truncate(length);
            (file, origin.map(|it| it.after(start as u64)))
        });
        Ok((document, embedded))
    }

    fn from_json(json: &mut [u8], budget: &mut Budget) -> Result<Self> {
        let document: Self = text::parse(json, budget)?;
        match (document.asset.version.as_str(), document.asset.min_version.as_deref()) {
            ("", _) => Err(damaged("the JSON is not glTF: it has no asset version")),
            (version, None | Some("2.0")) if version.split('.').next() == Some("2") => Ok(document),
            (version, None | Some("2.0")) | (_, Some(version)) => Err(Error::new(
                ErrorKind::Unsupported,
                format!("glTF version {version} is not supported"),
                "download the model as glTF 2.0 or OBJ, or convert a glTF 1.0 with `gltf-pipeline`",
            )),
        }
    }

    pub fn default_scene(&self) -> Result<Option<&SceneJson>> {
        let named = self.scene.map(|index| item(&self.scenes, index, "scene")).transpose()?;
        Ok(named.or(self.scenes.first()))
    }

    pub fn is_from_blender(&self) -> bool {
        self.asset.generator.as_ref().is_some_and(|it| it.get().contains("Blender"))
    }

    pub fn lights(&self) -> &[Light] {
        self.extensions.as_ref().map_or(&[], |all| &all.lights.lights)
    }

    pub fn baked(&self) -> Option<&BakedJson> {
        self.extensions.as_ref()?.baked.as_ref()
    }

    pub fn variants(&self) -> impl Iterator<Item = &str> {
        self.extensions.iter().flat_map(|all| &all.variants.variants).map(|variant| &*variant.name)
    }
}

/// Where a GLB's JSON is, and the length of any binary chunk after it.
pub(super) fn chunks(file: &mut [u8]) -> Result<(Range<usize>, Option<usize>)> {
    drop_unknown_chunks(file);
    let glb = split_glb(file)?;
    // The file has a header of 12 bytes, and each chunk has one of 8.
    Ok((20..20 + glb.json.len(), glb.bin.map(|bin| bin.len())))
}

fn word_at(file: &[u8], at: usize) -> Option<u32> {
    file.get(at..)?.first_chunk().map(|word| u32::from_le_bytes(*word))
}

/// A reader has to ignore them, and `Glb` does so only after a binary chunk. That can only be the
/// second, so without it the file is made to end with its JSON.
fn drop_unknown_chunks(file: &mut [u8]) {
    let Some(end) = word_at(file, 12).and_then(|json| json.checked_add(20)) else { return };
    let next = file.get(end as usize..).and_then(|chunk| chunk.get(4..8));
    if next.is_some_and(|kind| kind != b"BIN\0") && word_at(file, 8) > Some(end) {
        file[8..12].copy_from_slice(&end.to_le_bytes());
    }
}

fn split_glb(file: &[u8]) -> Result<gltf::Glb<'_>> {
    let length = word_at(file, 8);
    let length = length.ok_or_else(|| damaged("the GLB is truncated within its header"))? as usize;
    // `Glb` panics on a length that is less than the header's own.
    let whole = file.get(..length).filter(|_| length >= 12).ok_or_else(|| {
        let size = file.len();
        damaged(format!("the GLB is truncated or its length is wrong: {size} bytes, not {length}"))
    })?;
    gltf::Glb::from_slice(whole)
        .map_err(|error| damaged(format!("the GLB's length or chunks are wrong: {error}")))
}

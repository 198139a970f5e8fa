//! A glTF file's JSON, and the bytes that its buffers and URIs stand for.

use super::animations;
use super::primitive::MeshSource;
use super::{item, text};
use crate::import::{Draft, budget::Budget, damaged, files};
use crate::{Error, ErrorKind, Result};
use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use gltf::json::{self, Index};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use std::path::PathBuf;

/// Stands in for `json::Root`, which refuses valid files: those with an empty scene, for one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Asset,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub scene: Option<Index<Scene>>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<json::Node>,
    pub cameras: Vec<json::Camera>,
    pub skins: Vec<json::Skin>,
    pub animations: Vec<animations::Source>,
    pub extensions: Option<json::extensions::root::Root>,
    pub meshes: Vec<MeshSource>,
    pub materials: Vec<json::Material>,
    pub textures: Vec<json::Texture>,
    pub samplers: Vec<json::texture::Sampler>,
    pub images: Vec<json::Image>,
    pub accessors: Vec<json::Accessor>,
    buffer_views: Vec<json::buffer::View>,
    buffers: Vec<json::Buffer>,
    #[serde(skip)]
    buffer_bytes: Vec<Vec<u8>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asset {
    version: String,
    min_version: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<Index<json::Node>>,
}

/// The bytes of a buffer view.
pub(super) struct View<'a> {
    pub bytes: &'a [u8],
    pub stride: Option<usize>,
}

impl Document {
    /// Also returns a GLB's binary chunk, which keeps the memory of `file`.
    pub fn parse(mut file: Vec<u8>, budget: &mut Budget) -> Result<(Self, Option<Vec<u8>>)> {
        if !file.starts_with(b"glTF") {
            return Ok((Self::from_json(&mut file, budget)?, None));
        }
        drop_unknown_chunks(&mut file);
        let glb = split_glb(&file)?;
        // The file has a header of 12 bytes, and each chunk has one of 8.
        let (json, bin_length) = (20..20 + glb.json.len(), glb.bin.map(|bin| bin.len()));
        let start = json.end + 8;
        let document = Self::from_json(&mut file[json], budget)?;
        let embedded = bin_length.map(|length| {
            file.drain(..start);
            file.truncate(length);
            file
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
                "export the model as glTF 2.0",
            )),
        }
    }

    pub fn load_buffers(&mut self, mut embedded: Option<Vec<u8>>, draft: &mut Draft) -> Result<()> {
        // Taken, so that each data URI is freed once it is decoded.
        for (number, buffer) in std::mem::take(&mut self.buffers).into_iter().enumerate() {
            let bytes = load_buffer(&buffer, &mut embedded, draft);
            self.buffer_bytes.push(bytes.map_err(|error| error.about(format!("buffer {number}")))?);
        }
        Ok(())
    }

    pub fn view(&self, index: Index<json::buffer::View>) -> Result<View<'_>> {
        let view = item(&self.buffer_views, index, "buffer view")?;
        let buffer = item(&self.buffer_bytes, view.buffer, "buffer")?;
        let offset = view.byte_offset.map_or(0, |offset| offset.0);
        let bytes = slice(buffer, offset, view.byte_length.0).ok_or_else(|| {
            damaged(format!("buffer view {} runs past the end of its buffer", index.value()))
        })?;
        Ok(View { bytes, stride: view.byte_stride.map(|stride| stride.0).filter(|&s| s != 0) })
    }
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

fn load_buffer(
    buffer: &json::Buffer,
    embedded: &mut Option<Vec<u8>>,
    draft: &mut Draft,
) -> Result<Vec<u8>> {
    let bytes = match buffer.uri.as_deref().map(|uri| resolve(uri, draft)).transpose()? {
        None => embedded.take().ok_or_else(|| damaged("it has no URI and no GLB chunk"))?,
        Some(Resource::Data(bytes)) => bytes,
        Some(Resource::File(path)) => {
            files::read(&path, &mut draft.budget).map_err(|error| error.about(path.display()))?
        }
    };
    let (size, length) = (bytes.len() as u64, buffer.byte_length.0);
    if size < length {
        return Err(damaged(format!("it is truncated: {size} bytes, not {length}")));
    }
    Ok(bytes)
}

pub(super) fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

/// What a URI stands for.
pub(super) enum Resource {
    Data(Vec<u8>),
    File(PathBuf),
}

pub(super) fn resolve(uri: &str, draft: &mut Draft) -> Result<Resource> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (kind, text) = data.split_once(',').ok_or_else(|| damaged("a data URI has no data"))?;
        let text = std::borrow::Cow::from(percent_decode_str(text));
        if !kind.ends_with(";base64") {
            return Ok(Resource::Data(text.into_owned()));
        }
        let bytes = STANDARD_PAD_INDIFFERENT.decode(text).map(Resource::Data);
        return bytes.map_err(|error| damaged(format!("a data URI is not base64: {error}")));
    }
    let name = uri.strip_prefix("file://").unwrap_or(uri);
    if name.contains("://") {
        let cause = format!("{uri:.400} is on a network, and nothing is fetched from one");
        return Err(Error::new(ErrorKind::Unsupported, cause, "put the file beside the model"));
    }
    // Some exporters encode nothing, so `%` may be part of the name.
    let decoded = draft.locate(&percent_decode_str(name).decode_utf8_lossy());
    decoded.or_else(|error| draft.locate(name).or(Err(error))).map(Resource::File)
}

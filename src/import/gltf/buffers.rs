//! The bytes that a glTF file's buffers, buffer views and URIs stand for.

use super::{document::Document, extensions, item};
use crate::import::origin::Origin;
use crate::import::{Draft, damaged, files, legacy};
use crate::{Error, ErrorKind, Result};
use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use gltf::json::{self, Index};
use percent_encoding::percent_decode;
use serde::Deserialize;
use std::borrow::Cow;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BufferJson {
    #[serde(default)]
    byte_length: u64,
    uri: Option<Box<str>>,
    extensions: Option<Meshopt<Fallback>>,
    #[serde(skip)]
    pub bytes: Vec<u8>,
    #[serde(skip)]
    origin: Option<Origin>,
}

#[derive(Deserialize)]
pub(super) struct Meshopt<T> {
    #[serde(rename = "EXT_meshopt_compression")]
    first: Option<T>,
    #[serde(rename = "KHR_meshopt_compression")]
    ratified: Option<T>,
}

impl<T> Meshopt<T> {
    pub fn either(self) -> Option<T> {
        self.ratified.or(self.first)
    }
}

#[derive(Deserialize)]
struct Fallback {
    #[serde(default)]
    fallback: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ViewJson {
    buffer: Index<json::Buffer>,
    byte_offset: Option<u64>,
    byte_length: u64,
    byte_stride: Option<u32>,
    #[cfg(feature = "meshopt")]
    pub extensions: Option<Meshopt<Box<super::meshopt::Stream>>>,
    /// Takes the buffer's place. It is in words because decoders want them aligned.
    #[serde(skip)]
    pub decompressed: Option<Vec<u32>>,
}

#[cfg(feature = "draco")]
impl ViewJson {
    pub fn of(words: Vec<u32>) -> Self {
        Self {
            buffer: Index::new(0),
            byte_offset: None,
            byte_length: 0,
            byte_stride: None,
            #[cfg(feature = "meshopt")]
            extensions: None,
            decompressed: Some(words),
        }
    }
}

/// A GLB's binary chunk, and where it is in its file.
pub(super) type Chunk = (Vec<u8>, Option<Origin>);

/// The bytes of a buffer view.
pub(super) struct BufferView<'a> {
    pub bytes: &'a [u8],
    pub stride: Option<usize>,
}

impl Document {
    pub fn load_buffers(&mut self, mut embedded: Option<Chunk>, draft: &mut Draft) -> Result<()> {
        let is_compressed = cfg!(feature = "meshopt")
            && self.extensions_used.iter().any(|name| extensions::MESHOPT.contains(&&**name));
        for (number, buffer) in self.buffers.iter_mut().enumerate() {
            // Such a buffer is only what compressed views are said to decompress into.
            let marks = buffer.extensions.take().and_then(Meshopt::either);
            let is_placeholder = match marks {
                Some(marks) if marks.fallback => cfg!(feature = "meshopt"),
                _ => is_compressed && number > 0 && buffer.uri.is_none(),
            };
            if !is_placeholder {
                let loaded =
                    buffer.load(&mut embedded, draft).map_err(|error| match error.kind() {
                        ErrorKind::Io => {
                            error.with_remedy("download or copy it along with the model")
                        }
                        _ => error,
                    });
                loaded.map_err(|error| error.about(format_args!("buffer {number}")))?;
            }
        }
        Ok(())
    }

    pub fn origin_of(&self, index: Index<json::buffer::View>) -> Option<Origin> {
        let view = self.buffer_views.get(index.value()).filter(|it| it.decompressed.is_none())?;
        Some(
            self.buffers
                .get(view.buffer.value())?
                .origin
                .as_ref()?
                .after(view.byte_offset.unwrap_or(0)),
        )
    }

    pub fn view(&self, index: Index<json::buffer::View>) -> Result<BufferView<'_>> {
        let view = item(&self.buffer_views, index, "buffer view")?;
        let bytes = match &view.decompressed {
            Some(words) => Some(bytemuck::cast_slice(words)),
            None => {
                let buffer = item(&self.buffers, view.buffer, "buffer")?;
                slice(&buffer.bytes, view.byte_offset.unwrap_or(0), view.byte_length)
            }
        };
        let bytes = bytes.ok_or_else(|| {
            damaged(format!("buffer view {} runs past the end of its buffer", index.value()))
        })?;
        Ok(BufferView { bytes, stride: view.byte_stride.filter(|&s| s != 0).map(|s| s as usize) })
    }
}

impl BufferJson {
    fn load(&mut self, embedded: &mut Option<Chunk>, draft: &mut Draft) -> Result<()> {
        // Taken, so that a data URI is freed once it is decoded.
        let uri = self.uri.take();
        (self.bytes, self.origin) =
            match uri.as_deref().map(|uri| resolve(uri, draft)).transpose()? {
                None => embedded.take().ok_or_else(|| damaged("it has no URI and no GLB chunk"))?,
                Some(Resource::Data(bytes)) => (bytes, None),
                Some(Resource::File(path)) => files::read_with_origin(&path, &mut draft.budget)
                    .map_err(|e| e.about(path.display()))?,
            };
        draft.budget.release(uri.map_or(0, |uri| uri.len() as u64));
        let (size, length) = (self.bytes.len() as u64, self.byte_length);
        if size < length {
            return Err(damaged(format!("it is truncated: {size} bytes, not {length}")));
        }
        Ok(())
    }
}

pub(super) fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

/// What a URI stands for.
pub(super) enum Resource {
    /// Its capacity is reserved.
    Data(Vec<u8>),
    File(PathBuf),
}

pub(super) fn resolve(uri: &str, draft: &mut Draft) -> Result<Resource> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (kind, text) = data.split_once(',').ok_or_else(|| damaged("a data URI has no data"))?;
        draft.budget.spend(text.len() as u64 * 4, "data URIs")?;
        let mut bytes = Vec::new();
        if !kind.ends_with(";base64") {
            draft.budget.grow(&mut bytes, text.len())?;
            bytes.extend(percent_decode(text.as_bytes()));
            return Ok(Resource::Data(bytes));
        }
        draft.budget.grow(&mut bytes, base64::decoded_len_estimate(text.len()))?;
        draft.budget.check(if text.contains('%') { text.len() as u64 * 3 } else { 0 })?;
        let text = Cow::from(percent_decode(text.as_bytes()));
        return match STANDARD_PAD_INDIFFERENT.decode_vec(text, &mut bytes) {
            Ok(()) => Ok(Resource::Data(bytes)),
            Err(error) => Err(damaged(format!("a data URI is not base64: {error}"))),
        };
    }
    let name = uri.strip_prefix("file://").unwrap_or(uri);
    if name.contains("://") {
        let cause = format!("{uri:.400} is on a network, and nothing is fetched from one");
        return Err(Error::new(ErrorKind::Unsupported, cause, "put the file beside the model"));
    }
    draft.budget.check(name.len() as u64 * 16)?;
    // Some exporters encode nothing, so `%` may be part of the name.
    let decoded = draft.locate(&legacy::decode(&Cow::from(percent_decode(name.as_bytes()))));
    decoded.or_else(|error| draft.locate(name).or(Err(error))).map(Resource::File)
}

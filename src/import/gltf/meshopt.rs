//! Decompresses the buffer views of `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use super::buffers::{self, BufferJson, Meshopt};
use super::{document::Document, item};
use crate::Result;
use crate::import::{budget::Budget, damaged};
use bytemuck::cast_slice_mut;
use gltf::json::{self, Index};
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::{vertexcodec::decode_vertex_buffer, vertexfilter as filters};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Stream {
    buffer: Index<json::Buffer>,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: u16,
    count: u32,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

pub(super) fn decompress(document: &mut Document, budget: &mut Budget) -> Result<()> {
    for (number, view) in document.buffer_views.iter_mut().enumerate() {
        if let Some(stream) = view.extensions.take().and_then(Meshopt::either) {
            let words = stream.decode(&document.buffers, budget);
            view.decompressed =
                Some(words.map_err(|error| error.about(format_args!("buffer view {number}")))?);
        }
    }
    Ok(())
}

impl Stream {
    /// The decoders take all of this for granted.
    fn is_consistent(&self) -> bool {
        let stride = self.byte_stride;
        match (self.mode, self.filter) {
            (Mode::Attributes, Filter::None | Filter::Exponential) => {
                (4..=256).contains(&stride) && stride.is_multiple_of(4)
            }
            (Mode::Attributes, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
            (Mode::Attributes, Filter::Quaternion) => stride == 8,
            (Mode::Triangles, Filter::None) => {
                matches!(stride, 2 | 4) && self.count.is_multiple_of(3)
            }
            (Mode::Indices, Filter::None) => matches!(stride, 2 | 4),
            (Mode::Triangles | Mode::Indices, _) => false,
        }
    }

    fn decode(&self, buffers: &[BufferJson], budget: &mut Budget) -> Result<Vec<u32>> {
        if !self.is_consistent() {
            return Err(damaged("its meshopt mode, filter, stride and count do not go together"));
        }
        let buffer = &item(buffers, self.buffer, "buffer")?.bytes;
        let source = buffers::slice(buffer, self.byte_offset, self.byte_length)
            .ok_or_else(|| damaged("its meshopt data runs past the end of its buffer"))?;
        let length = u64::from(self.count) * u64::from(self.byte_stride);
        budget.reserve(length.next_multiple_of(4))?;
        let mut words = vec![0u32; length.div_ceil(4) as usize];
        let (count, stride) = (self.count as usize, usize::from(self.byte_stride));
        let is_whole = match (self.mode, stride) {
            (Mode::Attributes, _) => {
                decode_vertex_buffer(cast_slice_mut(&mut words), count, stride, source).is_ok()
            }
            (Mode::Triangles, 2) => {
                decode_index_buffer::<u16>(&mut cast_slice_mut(&mut words)[..count], source).is_ok()
            }
            (Mode::Triangles, _) => decode_index_buffer(&mut words, source).is_ok(),
            (Mode::Indices, 2) => {
                decode_index_sequence::<u16>(&mut cast_slice_mut(&mut words)[..count], source)
                    .is_ok()
            }
            (Mode::Indices, _) => decode_index_sequence(&mut words, source).is_ok(),
        };
        if !is_whole {
            return Err(damaged("its meshopt data is damaged"));
        }
        match (self.filter, stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => filters::decode_filter_oct8(cast_slice_mut(&mut words)),
            (Filter::Octahedral, _) => filters::decode_filter_oct16(cast_slice_mut(&mut words)),
            (Filter::Quaternion, _) => filters::decode_filter_quat(cast_slice_mut(&mut words)),
            (Filter::Exponential, _) => filters::decode_filter_exp(&mut words),
            (Filter::Color, 4) => filters::decode_filter_color8(cast_slice_mut(&mut words)),
            (Filter::Color, _) => filters::decode_filter_color16(cast_slice_mut(&mut words)),
        }
        Ok(words)
    }
}

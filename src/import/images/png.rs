//! PNG.

use super::raster::{DecodeContext, PixelLayout, Raster};
use super::{truncated, undecodable};
use crate::Result;
use png::{BitDepth, Decoder, DecodingError, Limits, Transformations};
use std::io::Cursor;

/// The inflater's window and buffers, and the widest row.
const DECODER_BYTES: usize = 256 << 10;

pub(super) fn decode(bytes: &[u8], context: &mut DecodeContext) -> Result<Raster> {
    let failed = |error| match error {
        DecodingError::IoError(_) => truncated(),
        error => undecodable(&error),
    };
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    // Both may be compressed, and neither is used.
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(failed)?.size();
    context.check_size(width, height)?;
    // Chunks other than pixels are copied, and a list of them doubles as it grows.
    let limit = DECODER_BYTES + metadata_bytes(bytes) * 3;
    context.reserve(limit as u64)?;
    decoder.set_limits(Limits { bytes: limit });
    let mut reader = decoder.read_info().map_err(failed)?;
    let (color, depth) = reader.output_color_type();
    let sample_bytes = if depth == BitDepth::Sixteen { 2 } else { 1 };
    let layout = PixelLayout { channels: color.samples(), sample_bytes };
    let mut raster = context.allocate(width, height, layout, 0)?;
    reader.next_frame(raster.bytes_mut()).map_err(failed)?;
    Ok(raster.with_exif(reader.info().exif_metadata.as_deref()))
}

/// What comes before the pixels: after the signature, each chunk has a length, a type and a sum.
fn metadata_bytes(bytes: &[u8]) -> usize {
    let mut at = 8usize;
    while let Some(&[a, b, c, d, ref kind @ ..]) =
        bytes.get(at..).and_then(<[u8]>::first_chunk::<8>)
        && kind != b"IDAT"
    {
        at = at.saturating_add(12).saturating_add(u32::from_be_bytes([a, b, c, d]) as usize);
    }
    at.min(bytes.len())
}

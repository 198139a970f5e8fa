//! JPEG.

use super::raster::{DecodeContext, PixelLayout, Raster};
use super::{truncated, undecodable, unsupported};
use crate::{Error, Result};
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};
use zune_jpeg::{JpegDecoder, errors::DecodeErrors};

const END_OF_IMAGE: &[u8] = &[0xff, 0xd9];

pub(super) fn decode(bytes: &[u8], context: &mut DecodeContext) -> Result<Raster> {
    // A download that stops may leave zeros, which would decode as blocks. One may follow an 0xff.
    let last = bytes.iter().rposition(|&byte| byte != 0).unwrap_or(0);
    let bytes = &bytes[..bytes.len().min(last + 1 + usize::from(bytes[last] == 0xff))];
    // It keeps a copy of the metadata, which may be nearly all of the file.
    context.reserve(bytes.len() as u64)?;
    let decoder = past_headers(bytes)?;
    // Some cameras leave the last marker out. With one scan, the blocks show whether all are there.
    if decoder.buffers_all_coefficients() != Some(true) && !bytes.ends_with(END_OF_IMAGE) {
        drop(decoder);
        context.reserve(bytes.len() as u64)?;
        return pixels(past_headers(&[bytes, END_OF_IMAGE].concat())?, context);
    }
    pixels(decoder, context)
}

fn failed(error: DecodeErrors) -> Error {
    match error {
        DecodeErrors::Unsupported(_) => unsupported(&"this kind of JPEG is not supported"),
        error if error.is_recoverable_eof() => truncated(),
        error => undecodable(&error),
    }
}

fn options() -> DecoderOptions {
    DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX)
}

fn past_headers(bytes: &[u8]) -> Result<JpegDecoder<ZCursor<&[u8]>>> {
    // Cameras leave stray bytes between headers, which do no harm.
    let mut decoder =
        JpegDecoder::new_with_options(ZCursor::new(bytes), options().set_strict_mode(false));
    decoder.decode_headers().map(|()| decoder).map_err(failed)
}

fn pixels(mut decoder: JpegDecoder<ZCursor<&[u8]>>, context: &mut DecodeContext) -> Result<Raster> {
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let stored = decoder.input_colorspace().unwrap_or(ColorSpace::RGB);
    let wanted = if stored == ColorSpace::Luma { stored } else { ColorSpace::RGB };
    // Unless it is strict, it fills what is missing or damaged with grey.
    decoder.set_options(options().set_strict_mode(true).jpeg_set_out_colorspace(wanted));
    // A progressive image is held as 16-bit coefficients.
    let is_held = decoder.buffers_all_coefficients() == Some(true);
    let working = if is_held { stored.num_components() as u64 * 2 + 1 } else { 0 };
    let layout = PixelLayout::eight_bit(wanted.num_components());
    let mut raster = context.allocate(width as u32, height as u32, layout, working)?;
    decoder.decode_into(raster.bytes_mut()).map_err(failed)?;
    Ok(raster.with_exif(decoder.exif().map(Vec::as_slice)))
}

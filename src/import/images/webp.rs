//! WebP. An animation gives its first frame.

use super::raster::{DecodeContext, PixelLayout, Raster};
use super::{truncated, undecodable};
use crate::Result;
use crate::import::budget::past_memory_limit;
use crate::platform::memory;
use image_webp::{DecodingError, WebPDecoder};
use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom};

pub(super) fn decode(bytes: &[u8], context: &mut DecodeContext) -> Result<Raster> {
    let failed = |error| match error {
        DecodingError::IoError(error) if error.kind() == io::ErrorKind::OutOfMemory => {
            past_memory_limit(memory::available(), false)
        }
        DecodingError::IoError(_) => truncated(),
        error => undecodable(&error),
    };
    let mut decoder = WebPDecoder::new(ThrottledReader::new(bytes)).map_err(failed)?;
    let (width, height) = decoder.dimensions();
    check_chunks(bytes.get(12..).unwrap_or_default(), width, height)?;
    // It copies the compressed data, and the metadata.
    context.reserve(bytes.len() as u64 * 2)?;
    decoder.set_memory_limit(bytes.len());
    let working = match (decoder.is_animated(), decoder.is_lossy(), decoder.has_alpha()) {
        (true, ..) => 16,
        (_, true, true) => 8,
        (_, true, false) => 2,
        (_, false, true) => 1,
        (_, false, false) => 5,
    };
    let layout = PixelLayout::eight_bit(if decoder.has_alpha() { 4 } else { 3 });
    let mut raster = context.allocate(width, height, layout, working)?;
    decoder.read_image(raster.bytes_mut()).map_err(failed)?;
    Ok(raster.with_exif(decoder.exif_metadata().ok().flatten().as_deref()))
}

/// The decoder pads a cut chunk with zeros, and allocates a lossy frame at the size that the
/// frame claims before it compares that with the canvas.
fn check_chunks(mut chunks: &[u8], width: u32, height: u32) -> Result<()> {
    while let Some((&[a, b, c, d, length @ ..], rest)) = chunks.split_first_chunk::<8>() {
        let length = u32::from_le_bytes(length) as usize;
        match (&[a, b, c, d], rest.get(..length)) {
            (b"VP8 " | b"VP8L" | b"ALPH" | b"ANMF", None) => return Err(truncated()),
            (b"VP8 ", Some(&[_, _, _, _, _, _, w0, w1, h0, h1, ..])) => {
                let side = |low, high| u32::from(u16::from_le_bytes([low, high]) & 0x3fff);
                if side(w0, w1) > width || side(h0, h1) > height {
                    return Err(undecodable(&"a frame is larger than the canvas"));
                }
            }
            (_, None) => break,
            _ => {}
        }
        // An animation frame's own chunks follow 16 bytes of its header.
        let next = if [a, b, c, d] == *b"ANMF" { 16 } else { length + length % 2 };
        chunks = rest.get(next..).unwrap_or_default();
    }
    Ok(())
}

/// A lossless image may have 65,536 sets of Huffman tables, and no header says how many. So the
/// decoder is given no more input at a time than the free memory could hold as tables.
struct ThrottledReader<'a> {
    bytes: Cursor<&'a [u8]>,
    allowance: usize,
}

impl<'a> ThrottledReader<'a> {
    /// Twice the most that a byte of input becomes: a table of 4 KiB takes seven.
    const EXPANSION: u64 = 1200;

    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: Cursor::new(bytes), allowance: 0 }
    }
}

impl BufRead for ThrottledReader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.allowance == 0 {
            let allowance = memory::available() / Self::EXPANSION;
            if allowance < 4096 {
                return Err(io::ErrorKind::OutOfMemory.into());
            }
            self.allowance = usize::try_from(allowance).unwrap_or(usize::MAX);
        }
        let ready = self.bytes.fill_buf()?;
        Ok(&ready[..ready.len().min(self.allowance)])
    }

    fn consume(&mut self, amount: usize) {
        self.allowance = self.allowance.saturating_sub(amount);
        self.bytes.consume(amount);
    }
}

impl Read for ThrottledReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}

impl Seek for ThrottledReader<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

//! Pixels as a decoder gives them, in one buffer that they are also converted in.

use crate::Result;
use crate::import::budget::Budget;
use glam::UVec2;
use image::RgbaImage;
use image::metadata::Orientation;

/// Checks an image's width and height before anything is allocated.
pub(crate) type SizeCheck = fn(u32, u32) -> Result<()>;

/// What a decoder holds for each column, in rows that it is working on.
const COLUMN_BYTES: u64 = 512;

#[derive(Clone, Copy)]
pub(super) struct PixelLayout {
    /// Grey, grey and alpha, RGB or RGBA.
    pub channels: usize,
    /// One, or two with the high byte first.
    pub sample_bytes: usize,
}

impl PixelLayout {
    pub fn eight_bit(channels: usize) -> Self {
        Self { channels, sample_bytes: 1 }
    }

    fn pixel_bytes(self) -> usize {
        self.channels * self.sample_bytes
    }
}

pub(in crate::import) struct Raster {
    pub size: UVec2,
    layout: PixelLayout,
    /// The pixels, and then any room for them to widen into.
    bytes: Vec<u8>,
    orientation: Orientation,
}

/// The memory of one image while it is decoded.
pub(super) struct DecodeContext<'a> {
    check: SizeCheck,
    room: usize,
    budget: &'a mut Budget,
    /// Reserved for the decoder's own use, and for the raster.
    working: u64,
    pixels: u64,
}

impl<'a> DecodeContext<'a> {
    pub fn new(check: SizeCheck, room: usize, budget: &'a mut Budget) -> Self {
        Self { check, room, budget, working: 0, pixels: 0 }
    }

    pub fn check_size(&self, width: u32, height: u32) -> Result<()> {
        if width.min(height) == 0 {
            return Err(super::undecodable(&"it has no pixels"));
        }
        (self.check)(width, height)
    }

    /// Memory that the decoder holds until it is done.
    pub fn reserve(&mut self, bytes: u64) -> Result<()> {
        self.budget.reserve(bytes).map(|()| self.working += bytes)
    }

    /// The decoder takes `working` more bytes a pixel for itself.
    pub fn allocate(
        &mut self,
        width: u32,
        height: u32,
        layout: PixelLayout,
        working: u64,
    ) -> Result<Raster> {
        self.check_size(width, height)?;
        let count = u64::from(width) * u64::from(height);
        let pixels = count * layout.pixel_bytes().max(self.room) as u64;
        // Decoders round the size up to whole blocks.
        let padded = u64::from(width + 32) * u64::from(height + 32);
        let working = padded * working + u64::from(width) * COLUMN_BYTES;
        self.budget.spend(count * 4, "images")?;
        let reserved = self.budget.reserve(pixels + working);
        reserved.map_err(|error| error.about(format_args!("{width}x{height} pixels")))?;
        (self.pixels, self.working) = (pixels, self.working + working);
        let (size, bytes) = (UVec2::new(width, height), vec![0; pixels as usize]);
        Ok(Raster { size, layout, bytes, orientation: Orientation::NoTransforms })
    }

    pub fn finish(self, raster: Result<Raster>) -> Result<Raster> {
        self.budget.release(self.working + if raster.is_err() { self.pixels } else { 0 });
        raster
    }
}

impl Raster {
    fn count(&self) -> usize {
        self.size.element_product() as usize
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        let length = self.count() * self.layout.pixel_bytes();
        &mut self.bytes[..length]
    }

    pub(super) fn with_exif(self, exif: Option<&[u8]>) -> Self {
        // Some writers keep JPEG's prefix in the other formats.
        let tiff = exif.map(|exif| exif.strip_prefix(b"Exif\0\0").unwrap_or(exif));
        let orientation = tiff.and_then(Orientation::from_exif_chunk).unwrap_or(self.orientation);
        Self { orientation, ..self }
    }

    /// Turned and mirrored as its Exif orientation asks.
    pub fn upright(mut self, budget: &mut Budget) -> Result<Self> {
        let (is_transposed, flips) = match self.orientation {
            Orientation::NoTransforms => return Ok(self),
            Orientation::FlipHorizontal => (false, [true, false]),
            Orientation::Rotate180 => (false, [true, true]),
            Orientation::FlipVertical => (false, [false, true]),
            Orientation::Rotate90FlipH => (true, [false, false]),
            Orientation::Rotate90 => (true, [false, true]),
            Orientation::Rotate270FlipH => (true, [true, true]),
            Orientation::Rotate270 => (true, [true, false]),
        };
        budget.reserve(self.bytes.len() as u64)?;
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        let (step, mut turned) = (self.layout.pixel_bytes(), vec![0; self.bytes.len()]);
        for (y, row) in self.bytes_mut().chunks_exact(width * step).enumerate() {
            let y = if flips[1] { height - 1 - y } else { y };
            for (x, pixel) in row.chunks_exact(step).enumerate() {
                let x = if flips[0] { width - 1 - x } else { x };
                let to = if is_transposed { x * height + y } else { y * width + x };
                turned[to * step..][..step].copy_from_slice(pixel);
            }
        }
        budget.free(self.bytes);
        let size = if is_transposed { UVec2::new(self.size.y, self.size.x) } else { self.size };
        Ok(Self { size, bytes: turned, orientation: Orientation::NoTransforms, ..self })
    }

    /// It needs room for four bytes a pixel.
    pub(super) fn into_rgba(self, budget: &mut Budget) -> RgbaImage {
        let (count, Self { size, layout, mut bytes, .. }) = (self.count(), self);
        let samples = &mut bytes[..];
        if layout.sample_bytes == 2 {
            for at in 0..count * layout.channels {
                let deep = u32::from(samples[2 * at]) << 8 | u32::from(samples[2 * at + 1]);
                samples[at] = ((deep + 128) / 257) as u8;
            }
        }
        match layout.channels {
            1 => widen(samples, count, |[grey]| [grey, grey, grey, u8::MAX]),
            2 => widen(samples, count, |[grey, alpha]| [grey, grey, grey, alpha]),
            3 => widen(samples, count, |[r, g, b]| [r, g, b, u8::MAX]),
            _ => {}
        }
        budget.release((bytes.len() - count * 4) as u64);
        bytes.truncate(count * 4);
        bytes.shrink_to_fit();
        RgbaImage::from_raw(size.x, size.y, bytes).expect("it has four bytes a pixel")
    }

    /// An eight-bit sample is repeated, so that white is 65,535 at either depth.
    pub fn first_channel(&self) -> Vec<u16> {
        let pixels = self.bytes.chunks_exact(self.layout.pixel_bytes()).take(self.count());
        let low = self.layout.sample_bytes - 1;
        pixels.map(|pixel| u16::from_be_bytes([pixel[0], pixel[low]])).collect()
    }
}

/// From the last pixel, so that none is overwritten before it is read.
fn widen<const N: usize>(bytes: &mut [u8], count: usize, rgba: impl Fn([u8; N]) -> [u8; 4]) {
    for at in (0..count).rev() {
        let pixel = rgba(bytes.as_chunks().0[at]);
        bytes.as_chunks_mut().0[at] = pixel;
    }
}

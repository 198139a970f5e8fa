//! Heightmaps: grids of 16-bit heights, from an image, an array, a function or seeded noise.

use crate::{Error, ErrorKind, Loader, Result};
use fastnoise_lite::{FastNoiseLite, FractalType};
use glam::UVec2;
use std::{fmt, path::Path, sync::Arc};

/// A grid of heights from 0 to 65,535, top row first. Cloning one is cheap.
///
/// ```
/// # use palmlight::{outdoors::*, *};
/// let ramp = Heightmap::from_fn(65, 65, |x, _| x as f32 / 64.0)?;
/// let terrain = Terrain::new(&ramp, Vec3::new(100.0, 10.0, 100.0))?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Heightmap {
    size: UVec2,
    samples: Arc<Vec<u16>>,
}

impl Heightmap {
    /// The most samples along a side. The least is 2.
    pub const MAX_SIDE: u32 = 4097;

    /// Reads an image whose first channel is height: a PNG of 8 or 16 bits, or a BMP. The file is
    /// looked for where [`Model::load`](crate::Model::load) looks.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().heightmap(path)
    }

    /// Decodes the bytes of such an image. An 8-bit sample is multiplied by 257, so that white is
    /// 65,535 at either depth.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Loader::new().heightmap_from_bytes(bytes)
    }

    /// A heightmap from its samples, row by row from the top left.
    pub fn from_samples(width: u32, height: u32, samples: Vec<u16>) -> Result<Self> {
        check_size(width, height, ErrorKind::InvalidArgument)?;
        if samples.len() != (width * height) as usize {
            let cause = format!("a {width}x{height} heightmap was given {} samples", samples.len());
            return Err(Error::argument(cause, format!("give {}", width * height)));
        }
        Ok(Self { size: UVec2::new(width, height), samples: Arc::new(samples) })
    }

    /// A heightmap from the level at each `(x, y)`, which is clamped between 0 and 1. NaN is 0.
    pub fn from_fn(
        width: u32,
        height: u32,
        mut level: impl FnMut(u32, u32) -> f32,
    ) -> Result<Self> {
        check_size(width, height, ErrorKind::InvalidArgument)?;
        let sample = |at| (level(at % width, at / width) * 65535.0 + 0.5) as u16;
        Self::from_samples(width, height, (0..width * height).map(sample).collect())
    }

    /// Rolling hills with a few ridges, from 0 to 65,535. A seed gives the same landscape on every
    /// CPU, and more samples give it finer.
    pub fn noise(width: u32, height: u32, seed: u64) -> Result<Self> {
        check_size(width, height, ErrorKind::InvalidArgument)?;
        let mut seeds = fastrand::Rng::with_seed(seed);
        let mut layer = |fractal, waves: f32, octaves, gain| {
            // Each octave adds one to the seed.
            let mut noise = FastNoiseLite::with_seed(seeds.i32(0..1 << 30));
            noise.set_frequency(Some(waves / (width.max(height) - 1) as f32));
            noise.set_fractal_type(Some(fractal));
            noise.set_fractal_octaves(Some(octaves));
            noise.set_fractal_gain(Some(gain));
            noise
        };
        let hills = layer(FractalType::FBm, 2.2, 5, 0.4);
        let ridges = layer(FractalType::Ridged, 3.1, 4, 0.42);
        let uplands = layer(FractalType::None, 1.3, 1, 0.0);
        let level = |at| {
            // Every layer is zero at the origin.
            let (x, y) = ((at % width + width) as f32, (at / width + height) as f32);
            let upland = (uplands.get_noise_2d(x, y) * 1.2).clamp(0.0, 1.0);
            let ridge = if upland > 0.0 { ridges.get_noise_2d(x, y) + 1.0 } else { 0.0 };
            hills.get_noise_2d(x, y) + ridge * 1.1 * upland * upland * (3.0 - 2.0 * upland)
        };
        let levels: Vec<f32> = (0..width * height).map(level).collect();
        let low = levels.iter().copied().fold(f32::MAX, f32::min);
        let high = levels.iter().copied().fold(f32::MIN, f32::max);
        Self::from_fn(width, height, |x, y| (levels[(y * width + x) as usize] - low) / (high - low))
    }

    /// The samples across and down.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The sample at `(x, y)` from the top left, if that is inside.
    pub fn sample(&self, x: u32, y: u32) -> Option<u16> {
        (x < self.size.x && y < self.size.y).then(|| self.nearest(x, y))
    }

    /// The samples before and after one along each axis, unless it is on an edge.
    #[inline(always)]
    pub(super) fn neighbours(&self, UVec2 { x, y }: UVec2) -> Option<[[u16; 2]; 2]> {
        let is_inside = x.wrapping_sub(1) < self.size.x - 2 && y.wrapping_sub(1) < self.size.y - 2;
        let (at, row) = (is_inside.then(|| y * self.size.x + x)? as usize, self.size.x as usize);
        let samples = &self.samples[..];
        Some([[samples[at - 1], samples[at + 1]], [samples[at - row], samples[at + row]]])
    }

    /// The edges continue outwards.
    pub(super) fn nearest(&self, x: u32, y: u32) -> u16 {
        self.samples[(y.min(self.size.y - 1) * self.size.x + x.min(self.size.x - 1)) as usize]
    }
}

impl Loader {
    /// As [`Heightmap::load`].
    pub fn heightmap(&self, path: impl AsRef<Path>) -> Result<Heightmap> {
        let (size, samples) = self.heights(path.as_ref(), check_image_size)?;
        Heightmap::from_samples(size.x, size.y, samples)
    }

    /// As [`Heightmap::from_bytes`].
    pub fn heightmap_from_bytes(&self, bytes: &[u8]) -> Result<Heightmap> {
        let (size, samples) = self.heights_from_bytes(bytes, check_image_size)?;
        Heightmap::from_samples(size.x, size.y, samples)
    }
}

fn check_image_size(width: u32, height: u32) -> Result<()> {
    check_size(width, height, ErrorKind::InvalidData)
}

impl fmt::Debug for Heightmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heightmap").field("size", &self.size).finish_non_exhaustive()
    }
}

fn check_size(width: u32, height: u32, too_small: ErrorKind) -> Result<()> {
    let (name, limit) = (format!("a heightmap of {width}x{height} pixels"), Heightmap::MAX_SIDE);
    if width.max(height) > limit {
        let cause = format!("{name} is past the limit of {limit} a side");
        return Err(Error::new(ErrorKind::TooLarge, cause, "scale it down, or split it"));
    }
    if width.min(height) < 2 {
        let remedy = "make it at least 2 pixels each way";
        return Err(Error::new(too_small, format!("{name} is too narrow to have an area"), remedy));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, Luma, Rgb, Rgba};
    use std::io::Cursor;

    fn saved(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        image.into().write_to(&mut file, format).unwrap();
        file.into_inner()
    }

    #[test]
    fn every_kind_of_image_gives_its_first_channel_top_row_first() {
        let deep = |x: u32, y: u32| (x * 1001 + y * 20_003) as u16;
        let shallow = |x: u32, y: u32| (x + y * 100) as u8;
        let grey = GrayImage::from_fn(5, 3, |x, y| Luma([shallow(x, y)]));
        let color = ImageBuffer::from_fn(5, 3, |x, y| Rgb([shallow(x, y), 9, 200]));
        for format in [ImageFormat::Png, ImageFormat::Bmp] {
            for file in [saved(grey.clone(), format), saved(color.clone(), format)] {
                let expected = Heightmap::from_fn(5, 3, |x, y| f32::from(shallow(x, y)) / 255.0);
                assert_eq!(Heightmap::from_bytes(&file).unwrap(), expected.unwrap());
            }
        }
        for file in [
            saved(ImageBuffer::from_fn(5, 3, |x, y| Luma([deep(x, y)])), ImageFormat::Png),
            saved(ImageBuffer::from_fn(5, 3, |x, y| Rgba([deep(x, y), 1, 2, 3])), ImageFormat::Png),
        ] {
            let map = Heightmap::from_bytes(&file).unwrap();
            let found = [(4, 2), (1, 0), (5, 0), (0, 3)].map(|(x, y)| map.sample(x, y));
            assert_eq!(found, [Some(44_010), Some(1001), None, None]);
        }
    }

    #[test]
    fn a_bad_heightmap_is_refused_with_its_cause() {
        let png = |width, height| saved(GrayImage::new(width, height), ImageFormat::Png);
        let mut claims_much = saved(GrayImage::new(2, 2), ImageFormat::Bmp);
        claims_much[18..26].copy_from_slice([30_000u32.to_le_bytes(); 2].as_flattened());
        for (result, kind, cause) in [
            (Heightmap::from_bytes(&png(64, 64)[..60]), ErrorKind::InvalidData, "damaged"),
            (Heightmap::from_bytes(b"words"), ErrorKind::Unsupported, "not a PNG"),
            (Heightmap::from_bytes(&png(1, 9)), ErrorKind::InvalidData, "1x9 pixels is too narrow"),
            (Heightmap::from_bytes(&png(4098, 2)), ErrorKind::TooLarge, "limit of 4097"),
            (Heightmap::from_bytes(&claims_much), ErrorKind::TooLarge, "30000x30000"),
            (Heightmap::noise(u32::MAX, 9, 0), ErrorKind::TooLarge, "limit of 4097"),
            (Heightmap::from_fn(9, 0, |_, _| 0.0), ErrorKind::InvalidArgument, "too narrow"),
            (Heightmap::from_samples(2, 2, vec![0; 5]), ErrorKind::InvalidArgument, "5 samples"),
            (Heightmap::load("absent.png"), ErrorKind::Io, "absent.png"),
        ] {
            let error = result.unwrap_err();
            assert!(error.kind() == kind && error.reason().contains(cause), "{cause}: {error}");
        }
    }

    #[test]
    fn a_seed_gives_the_same_noise_over_the_whole_range() {
        let map = Heightmap::noise(40, 30, 7).unwrap();
        let samples = || map.samples.iter().map(|&sample| u32::from(sample));
        assert_eq!((samples().min(), samples().max()), (Some(0), Some(65_535)));
        assert_eq!(samples().sum::<u32>(), 24_088_532);
        assert_ne!(map, Heightmap::noise(40, 30, 7 + (1 << 40)).unwrap());
    }
}

//! What an image is made of, while that is in main memory.

use super::etc1::Compressed;
use ::image::RgbaImage;
use glam::UVec2;
use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::Arc;

/// After more updates than this between two draws, the whole image is uploaded.
const REMEMBERED_UPDATES: usize = 64;

/// The back end's `Encoding` is how a GPU stores them.
#[derive(Clone)]
pub(crate) enum Texels {
    Rgba(Arc<Pixels>),
    Compressed(Arc<Compressed>),
}

impl Texels {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Rgba(pixels) => {
                pixels.len() + pixels.stored_levels.iter().map(|it| it.len()).sum::<usize>()
            }
            Self::Compressed(chain) => chain.bytes.len(),
        }
    }
}

impl From<RgbaImage> for Texels {
    fn from(image: RgbaImage) -> Self {
        Self::Rgba(Pixels::new(image, Vec::new()).into())
    }
}

/// What is still known of an image once its texels are let go.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extremes {
    #[cfg_attr(not(feature = "gltf"), allow(dead_code, reason = "it tells of occlusion"))]
    pub least_red: u8,
    pub least_alpha: u8,
    pub most_alpha: u8,
}

impl Extremes {
    pub const OPAQUE: Self = Self { least_red: 0, least_alpha: u8::MAX, most_alpha: u8::MAX };

    pub fn of(image: &RgbaImage) -> Self {
        let (mut least_red, mut least_alpha, mut most_alpha) = (u8::MAX, u8::MAX, 0);
        for &[red, _, _, alpha] in image.as_chunks().0 {
            (least_red, least_alpha, most_alpha) =
                (least_red.min(red), least_alpha.min(alpha), most_alpha.max(alpha));
        }
        Self { least_red, least_alpha, most_alpha }
    }

    pub fn has_alpha(self) -> bool {
        self.least_alpha < u8::MAX
    }
}

/// Straight RGBA, top row first. It dereferences to mip level 0.
#[derive(Clone)]
pub(crate) struct Pixels {
    base: RgbaImage,
    /// Mip levels from 1, if the image came with any.
    pub stored_levels: Vec<RgbaImage>,
    /// How many updates there have been.
    pub revision: u32,
    updates: VecDeque<Region>,
}

/// A rectangle of an image, from its top left. `max` is past its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub min: UVec2,
    pub max: UVec2,
}

impl Deref for Pixels {
    type Target = RgbaImage;

    fn deref(&self) -> &RgbaImage {
        &self.base
    }
}

impl Pixels {
    pub fn new(base: RgbaImage, stored_levels: Vec<RgbaImage>) -> Self {
        Self { base, stored_levels, revision: 0, updates: VecDeque::new() }
    }

    /// The region lies within it and is not empty, and `rgba` fills it.
    pub fn update(&mut self, region: Region, rgba: &[u8]) {
        let [left, right, pitch] =
            [region.min.x, region.max.x, self.width()].map(|x| x as usize * 4);
        let rows = (*self.base).chunks_mut(pitch).skip(region.min.y as usize);
        rows.zip(rgba.chunks(right - left))
            .for_each(|(row, new)| row[left..right].copy_from_slice(new));
        self.stored_levels.clear();
        if self.updates.len() == REMEMBERED_UPDATES {
            self.updates.pop_front();
        }
        self.updates.reserve_exact(REMEMBERED_UPDATES - self.updates.len());
        self.updates.push_back(region);
        self.revision = self.revision.wrapping_add(1);
    }

    /// Around all that has been updated since a revision, if that is still known.
    pub fn changed_since(&self, revision: u32) -> Option<Region> {
        let first = self.updates.len().checked_sub(self.revision.wrapping_sub(revision) as usize)?;
        let union = |a: Region, b: Region| Region { min: a.min.min(b.min), max: a.max.max(b.max) };
        self.updates.range(first..).copied().reduce(union)
    }
}

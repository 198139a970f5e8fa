//! Images: the pixels that textures share, apart from how each samples them.

use super::{Identity, Opacity, Wrap};
use ::image::RgbaImage;
use glam::UVec2;
use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::atomic::{AtomicU16, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// After more updates than this between two draws, the whole image is uploaded.
const REMEMBERED_UPDATES: usize = 64;
const WRAPS: [Wrap; 3] = [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror];

pub(crate) struct Image {
    pub identity: Identity,
    pub size: UVec2,
    pub content: Content,
    /// That of its pixels, to be read without their lock.
    revision: AtomicU32,
    /// A bit for each pair of wraps that a texture of it has been given.
    wraps: AtomicU16,
    opacity: OnceLock<Opacity>,
}

/// The format of an image. The back end's `Encoding` is how a GPU stores it.
pub(crate) enum Content {
    Rgba(Mutex<Arc<Pixels>>),
    /// Whatever a camera drew into it. With alpha, its colours are premultiplied.
    Target {
        has_alpha: bool,
    },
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
    /// Around all that has been updated since a revision, if that is still known.
    pub fn changed_since(&self, revision: u32) -> Option<Region> {
        let first = self.updates.len().checked_sub(self.revision.wrapping_sub(revision) as usize)?;
        let union = |a: Region, b: Region| Region { min: a.min.min(b.min), max: a.max.max(b.max) };
        self.updates.range(first..).copied().reduce(union)
    }
}

impl Image {
    pub fn rgba(base: RgbaImage, stored_levels: Vec<RgbaImage>) -> Self {
        let size = base.dimensions().into();
        let pixels = Pixels { base, stored_levels, revision: 0, updates: VecDeque::new() };
        Self::new(size, Content::Rgba(Mutex::new(pixels.into())))
    }

    pub fn new(size: UVec2, content: Content) -> Self {
        Self {
            identity: Identity::default(),
            size,
            content,
            revision: 0.into(),
            wraps: 0.into(),
            opacity: OnceLock::new(),
        }
    }

    /// As they are now. A target has none.
    pub fn pixels(&self) -> Option<Arc<Pixels>> {
        let Content::Rgba(pixels) = &self.content else { return None };
        Some(pixels.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }

    pub fn revision(&self) -> u32 {
        self.revision.load(Relaxed)
    }

    /// One that can change counts as partly solid.
    pub fn opacity(&self) -> Opacity {
        if self.revision() > 0 || self.is_transparent_target() {
            return Opacity::PartlySolid;
        }
        let of = |it: Arc<Pixels>| {
            Opacity::of(it.pixels().map(|it| f32::from(it[3]) >= Opacity::SOLID_ALPHA * 255.0))
        };
        *self.opacity.get_or_init(|| self.pixels().map_or(Opacity::Solid, of))
    }

    pub fn is_target(&self) -> bool {
        matches!(self.content, Content::Target { .. })
    }

    pub fn is_transparent_target(&self) -> bool {
        matches!(self.content, Content::Target { has_alpha: true })
    }

    /// The region lies within it and is not empty, and `rgba` fills it.
    pub fn update(&self, region: Region, rgba: &[u8]) {
        let Content::Rgba(pixels) = &self.content else { return };
        let mut pixels = pixels.lock().unwrap_or_else(PoisonError::into_inner);
        let pixels = Arc::make_mut(&mut pixels);
        let [left, right, pitch] =
            [region.min.x, region.max.x, self.size.x].map(|x| x as usize * 4);
        let rows = (*pixels.base).chunks_mut(pitch).skip(region.min.y as usize);
        rows.zip(rgba.chunks(right - left))
            .for_each(|(row, new)| row[left..right].copy_from_slice(new));
        pixels.stored_levels.clear();
        if pixels.updates.len() == REMEMBERED_UPDATES {
            pixels.updates.pop_front();
        }
        pixels.updates.reserve_exact(REMEMBERED_UPDATES - pixels.updates.len());
        pixels.updates.push_back(region);
        pixels.revision = pixels.revision.wrapping_add(1);
        self.revision.store(pixels.revision, Relaxed);
    }

    /// A target cannot be stored anew in the middle of a pass, so its wraps have to be known before.
    pub fn note_wrap(&self, wrap: [Wrap; 2]) {
        let [across, down] = wrap.map(|wrap| WRAPS.iter().position(|&it| it == wrap).unwrap_or(0));
        self.wraps.fetch_or(1 << (across * 3 + down), Relaxed);
    }

    pub fn wraps(&self) -> impl Iterator<Item = [Wrap; 2]> + use<> {
        let bits = self.wraps.load(Relaxed);
        (0..9).filter(move |bit| bits >> bit & 1 == 1).map(|bit| [WRAPS[bit / 3], WRAPS[bit % 3]])
    }
}

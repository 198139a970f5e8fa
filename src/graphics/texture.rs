//! Textures: pictures, and how they are sampled.

use super::{Color, Identity};
use crate::{ColorBits, Error, ErrorKind, Result};
use glam::UVec2;
use image::RgbaImage;
use std::{fmt, sync::Arc};

/// What is shown past a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texture again, every other copy mirrored. A [`Texture::target`] only repeats on an
    /// ES 1.1 that lacks `GL_OES_texture_mirrored_repeat`.
    Mirror,
    /// The pixel at the edge.
    Clamp,
}

/// How the pixels of a texture are mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// Not at all, for pixel art.
    Nearest,
    /// Smoothly.
    Linear,
}

/// How smaller copies of a texture keep it from sparkling in the distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mipmaps {
    /// There are none, which saves a quarter of the memory.
    Off,
    /// The nearest copy is used.
    Nearest,
    /// The two nearest copies are mixed.
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sampler {
    pub wrap: [Wrap; 2],
    pub filter: Filter,
    pub mipmaps: Mipmaps,
}

#[derive(Clone)]
pub(crate) enum Content {
    Pixels(Arc<RgbaImage>),
    /// Whatever a camera drew into it.
    Target(UVec2),
}

/// A picture of any size, for a [`Material`](crate::Material). Cloning one is cheap, and the
/// clones share their GPU memory. Each `with_` call makes a texture with GPU memory of its own.
///
/// ```
/// use palmlight::{Color, Filter, Texture};
///
/// let checks = Texture::from_fn(8, 8, |x, y| Color::gray(((x + y) % 2) as f32))?;
/// assert_eq!(checks.with_filter(Filter::Nearest).size().x, 8);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone)]
pub struct Texture(Arc<Shared>);

#[derive(Clone)]
struct Shared {
    content: Content,
    sampler: Sampler,
    /// `None` leaves it to the app.
    bits: Option<ColorBits>,
    identity: Identity,
}

impl Texture {
    /// The longest side that a texture can have. One past the GPU's own limit is scaled down.
    pub const MAX_SIDE: u32 = 8192;

    /// A texture from four bytes a pixel, top row first. It repeats and is smoothly mipmapped.
    pub fn from_rgba(width: u32, height: u32, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        check_size(width, height)?;
        let (bytes, wanted) = (bytes.into(), width as usize * height as usize * 4);
        let given = bytes.len();
        let image = RgbaImage::from_raw(width, height, bytes).filter(|_| given == wanted);
        let image = image.ok_or_else(|| {
            let cause = format!("a {width}x{height} texture was given {given} bytes");
            Error::argument(cause, format!("give {wanted}: red, green, blue and alpha"))
        })?;
        Ok(Self::from_image(image))
    }

    /// Its size has been checked.
    pub(crate) fn from_image(image: RgbaImage) -> Self {
        Self::new(Content::Pixels(Arc::new(image)), Wrap::Repeat, Mipmaps::Linear)
    }

    /// A texture from the colour at each `(x, y)`, counted from the top left.
    pub fn from_fn(
        width: u32,
        height: u32,
        mut color: impl FnMut(u32, u32) -> Color,
    ) -> Result<Self> {
        check_size(width, height)?;
        let image = RgbaImage::from_fn(width, height, |x, y| color(x, y).bytes().into());
        Self::from_rgba(width, height, image.into_raw())
    }

    /// An opaque texture to draw into, with [`View::texture`](crate::View::texture). It is black
    /// until then, and again after the GL context is lost. It never has mipmaps.
    pub fn target(width: u32, height: u32) -> Result<Self> {
        check_size(width, height)?;
        Ok(Self::new(Content::Target(UVec2::new(width, height)), Wrap::Clamp, Mipmaps::Off))
    }

    fn new(content: Content, wrap: Wrap, mipmaps: Mipmaps) -> Self {
        let sampler = Sampler { wrap: [wrap; 2], filter: Filter::Linear, mipmaps };
        Self(Arc::new(Shared { content, sampler, bits: None, identity: Identity::default() }))
    }

    /// Sets what is shown past the left and right edges, and past the top and bottom.
    #[must_use]
    pub fn with_wrap(self, across: Wrap, down: Wrap) -> Self {
        self.with(|shared| shared.sampler.wrap = [across, down])
    }

    /// Sets how pixels are mixed.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        self.with(|shared| shared.sampler.filter = filter)
    }

    /// Sets how smaller copies are used.
    #[must_use]
    pub fn with_mipmaps(self, mipmaps: Mipmaps) -> Self {
        match self.0.content {
            Content::Pixels(_) => self.with(|shared| shared.sampler.mipmaps = mipmaps),
            Content::Target(_) => self,
        }
    }

    /// Sets how the GPU stores it, whatever [`Config::with_texture_bits`](crate::Config::with_texture_bits)
    /// says. Sixteen bits take half the memory: RGB565, or RGBA4444 if it is not opaque.
    #[must_use]
    pub fn with_bits(self, bits: ColorBits) -> Self {
        self.with(|shared| shared.bits = Some(bits))
    }

    fn with(mut self, change: impl FnOnce(&mut Shared)) -> Self {
        let shared = Arc::make_mut(&mut self.0);
        change(shared);
        // GL keeps the sampler with the pixels, and the right pixels depend on it.
        shared.identity = Identity::default();
        self
    }

    /// The width and height in pixels.
    pub fn size(&self) -> UVec2 {
        match &self.0.content {
            Content::Pixels(image) => image.dimensions().into(),
            Content::Target(size) => *size,
        }
    }

    pub(crate) fn content(&self) -> &Content {
        &self.0.content
    }

    pub(crate) fn bits(&self) -> Option<ColorBits> {
        self.0.bits
    }

    pub(crate) fn sampler(&self) -> Sampler {
        self.0.sampler
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.0.identity
    }
}

pub(crate) fn check_size(width: u32, height: u32) -> Result<()> {
    let kind = match (width.min(height), width.max(height)) {
        (0, _) => ErrorKind::InvalidArgument,
        (_, side) if side > Texture::MAX_SIDE => ErrorKind::TooLarge,
        _ => return Ok(()),
    };
    let remedy = format!("keep each side between 1 and {} pixels", Texture::MAX_SIDE);
    Err(Error::new(kind, format!("a texture cannot be {width}x{height} pixels"), remedy))
}

/// Two textures are equal when one is a clone of the other.
impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Texture");
        fields.field("size", &self.size()).field("sampler", &self.0.sampler).finish()
    }
}

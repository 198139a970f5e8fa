//! Textures: an image, and how it is sampled.

use super::{Color, Image, Pixels, Region};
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
    /// The texture again, every other copy mirrored.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampler {
    pub wrap: [Wrap; 2],
    pub filter: Filter,
    pub mipmaps: Mipmaps,
}

/// A picture of any size, for a [`Material`](crate::Material). Cloning one is cheap. Its clones,
/// and the textures that its `with_` calls make, all share one image.
///
/// ```
/// use palmlight::{Color, Filter, Texture};
///
/// let checks = Texture::from_fn(8, 8, |x, y| Color::gray(((x + y) % 2) as f32))?;
/// assert_eq!(checks.with_filter(Filter::Nearest).size().x, 8);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone)]
pub struct Texture {
    image: Arc<Image>,
    sampler: Sampler,
    /// `None` leaves it to the app.
    bits: Option<ColorBits>,
}

impl Texture {
    /// The longest side that a texture can have. One past the GPU's own limit is scaled down.
    pub const MAX_SIDE: u32 = 8192;

    /// A texture from four bytes a pixel, top row first. It repeats and is smoothly mipmapped.
    pub fn from_rgba(width: u32, height: u32, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        check_size(width, height)?;
        Ok(Self::from_image(level(width, height, bytes.into())?))
    }

    /// As [`Texture::from_rgba`], with mip levels of your own. The first is the whole picture, and
    /// each is half the size of the last, rounded down. Levels past those given are made as usual.
    pub fn from_mip_levels(width: u32, height: u32, levels: &[&[u8]]) -> Result<Self> {
        check_size(width, height)?;
        let most = width.max(height).ilog2() as usize + 1;
        if !(1..=most).contains(&levels.len()) {
            let cause = format!("a {width}x{height} texture was given {} levels", levels.len());
            return Err(Error::argument(cause, format!("give from 1 to {most}")));
        }
        let levels = levels.iter().enumerate();
        let levels =
            levels.map(|(n, it)| level((width >> n).max(1), (height >> n).max(1), it.to_vec()));
        let mut levels = levels.collect::<Result<Vec<_>>>()?;
        Ok(Self::new(Image::rgba(levels.remove(0), levels).into()))
    }

    /// Its size has been checked.
    pub(crate) fn from_image(image: RgbaImage) -> Self {
        Self::new(Image::rgba(image, Vec::new()).into())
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
        Self::new_target(UVec2::new(width, height), false)
    }

    /// As [`Texture::target`], but clear wherever nothing is drawn. On an ES 1.1 without framebuffer
    /// objects it is opaque, and black there.
    pub fn transparent_target(width: u32, height: u32) -> Result<Self> {
        Self::new_target(UVec2::new(width, height), true)
    }

    pub(crate) fn new_target(size: UVec2, has_alpha: bool) -> Result<Self> {
        check_size(size.x, size.y)?;
        Ok(Self::new(Image::target(size, has_alpha).into()))
    }

    /// With the sampler that its kind of image starts with.
    pub(crate) fn new(image: Arc<Image>) -> Self {
        let (wrap, mipmaps) = if image.is_target() {
            (Wrap::Clamp, Mipmaps::Off)
        } else {
            (Wrap::Repeat, Mipmaps::Linear)
        };
        Self {
            image,
            sampler: Sampler { wrap: [wrap; 2], filter: Filter::Linear, mipmaps },
            bits: None,
        }
    }

    /// Sets what is shown past the left and right edges, and past the top and bottom.
    #[must_use]
    pub fn with_wrap(mut self, across: Wrap, down: Wrap) -> Self {
        self.sampler.wrap = [across, down];
        self.image.note_wrap(self.sampler.wrap);
        self
    }

    /// Sets how pixels are mixed.
    #[must_use]
    pub fn with_filter(mut self, filter: Filter) -> Self {
        self.sampler.filter = filter;
        self
    }

    /// Sets how smaller copies are used.
    #[must_use]
    pub fn with_mipmaps(mut self, mipmaps: Mipmaps) -> Self {
        if !self.image.is_target() {
            self.sampler.mipmaps = mipmaps;
        }
        self
    }

    /// Sets how the GPU stores it, whatever [`Config::with_texture_bits`](crate::Config::with_texture_bits)
    /// says. Sixteen bits take half the memory: RGB565, or RGBA4444 if it is not opaque.
    #[must_use]
    pub fn with_bits(self, bits: ColorBits) -> Self {
        Self { bits: Some(bits), ..self }
    }

    /// Replaces a rectangle of its image, whose top left is `(x, y)`, with four bytes a pixel.
    /// Every texture that shares the image shows that from its next draw.
    ///
    /// Fails if the rectangle leaves the image, if the bytes do not fill it, for a target, or for a model's
    /// texture, which other models may share: update a [`copy`](Self::copy) of that.
    pub fn update(&self, x: u32, y: u32, width: u32, height: u32, bytes: &[u8]) -> Result<()> {
        if self.image.is_target() {
            return Err(Error::argument(
                "a target has no pixels to update",
                "draw into it instead",
            ));
        }
        if self.image.is_shared {
            let remedy = "give the material `texture.copy()?`, and update that";
            return Err(Error::argument(
                "a model's image is shared by all models that have it",
                remedy,
            ));
        }
        let (min, size) = (UVec2::new(x, y), self.size());
        let max = min.saturating_add(UVec2::new(width, height));
        if max.cmpgt(size).any() {
            let cause =
                format!("{width}x{height} pixels at {min} leave a {}x{} texture", size.x, size.y);
            return Err(Error::argument(cause, "keep the rectangle within it"));
        }
        check_length(width, height, bytes.len())?;
        if bytes.is_empty() { Ok(()) } else { self.image.update(Region { min, max }, bytes) }
    }

    /// The same picture and settings, with an image of its own. Fails for a target.
    pub fn copy(&self) -> Result<Self> {
        let image = Arc::new(Image::rgba((**self.pixels()?).clone(), Vec::new()));
        image.note_wrap(self.sampler().wrap);
        Ok(Self { image, ..self.clone() })
    }

    /// The width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.image.size
    }

    pub(crate) fn image(&self) -> &Arc<Image> {
        &self.image
    }

    /// As they are now. A target has none.
    pub(crate) fn pixels(&self) -> Result<Arc<Pixels>> {
        self.image.pixels()
    }

    pub(crate) fn image_key(&self) -> usize {
        self.image.identity.key()
    }

    pub(crate) fn bits(&self) -> Option<ColorBits> {
        self.bits
    }

    pub(crate) fn sampler(&self) -> Sampler {
        self.sampler
    }
}

fn check_length(width: u32, height: u32, given: usize) -> Result<()> {
    let wanted = width as usize * height as usize * 4;
    if given == wanted {
        return Ok(());
    }
    let cause = format!("a {width}x{height} texture was given {given} bytes");
    Err(Error::argument(cause, format!("give {wanted}: red, green, blue and alpha")))
}

fn level(width: u32, height: u32, bytes: Vec<u8>) -> Result<RgbaImage> {
    check_length(width, height, bytes.len())?;
    Ok(RgbaImage::from_raw(width, height, bytes).expect("its length has been checked"))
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

/// Two textures are equal when they share an image, and sample it alike.
impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.image, &other.image)
            && (self.sampler, self.bits) == (other.sampler, other.bits)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Texture");
        fields.field("size", &self.size()).field("sampler", &self.sampler).finish()
    }
}

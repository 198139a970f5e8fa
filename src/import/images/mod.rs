//! Decodes images. Each format's library is called directly, since `image` would hide how much
//! memory it takes, pass a cut JPEG as whole, and link a conversion between any two kinds of pixel.

mod jpeg;
mod png;
mod raster;
mod sharing;
#[cfg(feature = "webp")]
mod webp;

use super::budget::Budget;
use super::origin::Origin;
use super::{cooked, damaged, files};
use crate::graphics::{Image, ImageSource};
use crate::ledger::Account;
use crate::{Error, ErrorKind, Result, Texture, graphics};
use image::codecs::{bmp::BmpDecoder, tga::TgaDecoder};
use image::{ImageDecoder, ImageError, RgbaImage};
pub(crate) use raster::SizeCheck;
use raster::{DecodeContext, PixelLayout, Raster};
pub(super) use sharing::{ContentKey, shared};
use std::fmt::Display;
use std::{io::Cursor, path::Path};

/// As an image viewer shows it.
pub(super) fn upright_image(
    bytes: &[u8],
    origin: Option<Origin>,
    budget: &mut Budget,
) -> Result<Image> {
    image(bytes, origin, budget, |bytes, budget| {
        Ok(decode(bytes, graphics::check_size, 4, budget)?.upright(budget)?.into_rgba(budget))
    })
}

/// As it is stored, which is what a model's coordinates were laid out on.
pub(super) fn stored_image(
    bytes: &[u8],
    origin: Option<Origin>,
    budget: &mut Budget,
) -> Result<Image> {
    image(bytes, origin, budget, rgba)
}

fn rgba(bytes: &[u8], budget: &mut Budget) -> Result<RgbaImage> {
    Ok(decode(bytes, graphics::check_size, 4, budget)?.into_rgba(budget))
}

/// It can be decoded again from its file, or else from a copy of the bytes, if that saves memory.
fn image(
    bytes: &[u8],
    origin: Option<Origin>,
    budget: &mut Budget,
    decode: fn(&[u8], &mut Budget) -> Result<RgbaImage>,
) -> Result<Image> {
    let pixels = decode(bytes, budget)?;
    let source = match origin.and_then(|it| it.extent(bytes)) {
        Some(extent) => Some(ImageSource {
            bytes: 0,
            read: Box::new(move |limit| {
                let budget = &mut Budget::new(limit);
                Ok(decode(&extent.read(budget)?, budget)?.into())
            }),
        }),
        None if bytes.len() < pixels.len() / 4 * 3
            && budget.reserve_for::<u8>(bytes.len()).is_ok() =>
        {
            let copy = bytes.to_vec();
            Some(ImageSource {
                bytes: copy.len(),
                read: Box::new(move |limit| Ok(decode(&copy, &mut Budget::new(limit))?.into())),
            })
        }
        None => None,
    };
    Ok(Image::rgba(pixels, Vec::new()).with_source(source))
}

/// For a model, which shares it with any other that has the same bytes.
pub(super) fn texture(
    bytes: &[u8],
    origin: Option<Origin>,
    budget: &mut Budget,
) -> Result<Texture> {
    budget.spend(bytes.len() as u64, "images")?;
    shared(ContentKey::of(bytes), || stored_image(bytes, origin, budget))
}

/// As `texture`.
pub(super) fn load(path: &Path, budget: &mut Budget) -> Result<Texture> {
    let loaded = files::read_with_origin(path, budget).and_then(|(bytes, origin)| {
        let texture = texture(&bytes, origin, budget);
        budget.free(bytes);
        texture
    });
    let texture = loaded.map_err(|error| error.about(path.display()))?;
    texture.image().charge.assign(&Account::open(path));
    Ok(texture)
}

/// The raster has room for at least `room` bytes a pixel.
pub(super) fn decode(
    bytes: &[u8],
    check: SizeCheck,
    room: usize,
    budget: &mut Budget,
) -> Result<Raster> {
    budget.spend(bytes.len() as u64 * 4, "images")?;
    let mut context = DecodeContext::new(check, room, budget);
    let raster = match bytes {
        [0x89, b'P', b'N', b'G', ..] => png::decode(bytes, &mut context),
        [0xff, 0xd8, 0xff, ..] => jpeg::decode(bytes, &mut context),
        #[cfg(feature = "webp")]
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            webp::decode(bytes, &mut context)
        }
        #[cfg(not(feature = "webp"))]
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            Err(super::switched_off("webp"))
        }
        _ if cooked::is_cooked(bytes) => Err(Error::new(
            ErrorKind::Unsupported,
            "this image is cooked, so only `Texture::load` can read it",
            "cook again, without naming it as a texture",
        )),
        [b'B', b'M', ..] => plain(BmpDecoder::new(Cursor::new(bytes)), &mut context),
        // TGA has no signature: these are its palette flag and its kinds of image.
        [_, 0 | 1, 1..=3 | 9..=11, ..] => plain(TgaDecoder::new(Cursor::new(bytes)), &mut context),
        _ => Err(unsupported(&"this is not a PNG, JPEG, WebP, BMP or TGA image")),
    };
    context.finish(raster)
}

/// A Radiance HDR file, with each channel's light made a byte.
#[cfg(feature = "gltf")]
pub(super) fn radiance(
    bytes: &[u8],
    encode: impl Fn(f32) -> u8,
    budget: &mut Budget,
) -> Result<RgbaImage> {
    let decoder = image::codecs::hdr::HdrDecoder::new(bytes).map_err(|it| undecodable(&it))?;
    let (width, height) = decoder.dimensions();
    graphics::check_size(width, height)?;
    let count = (width * height) as usize;
    budget.spend(count as u64 * 128, "images")?;
    budget.check(count as u64 * 16).and(budget.reserve_for::<[u8; 4]>(count))?;
    let mut lights = vec![[0f32; 3]; count];
    decoder.read_image(bytemuck::cast_slice_mut(&mut lights)).map_err(|it| undecodable(&it))?;
    Ok(RgbaImage::from_fn(width, height, |x, y| {
        let [r, g, b] = lights[(y * width + x) as usize].map(&encode);
        [r, g, b, u8::MAX].into()
    }))
}

/// BMP and TGA, which have eight bits a channel.
fn plain(
    decoder: Result<impl ImageDecoder, ImageError>,
    context: &mut DecodeContext,
) -> Result<Raster> {
    let failed = |error| match error {
        ImageError::Unsupported(cause) => unsupported(&cause),
        error => undecodable(&error),
    };
    let decoder = decoder.map_err(failed)?;
    let (width, height) = decoder.dimensions();
    let layout = PixelLayout::eight_bit(decoder.color_type().channel_count().into());
    // A palette's indices, or packed pixels, are held beside the result.
    let is_packed = decoder.original_color_type() != decoder.color_type().into();
    let mut raster = context.allocate(width, height, layout, if is_packed { 2 } else { 0 })?;
    decoder.read_image(raster.bytes_mut()).map_err(failed)?;
    Ok(raster)
}

fn undecodable(cause: &dyn Display) -> Error {
    damaged(format!("the image is damaged: {}", cause.to_string().trim()))
}

fn truncated() -> Error {
    undecodable(&"it is truncated")
}

fn unsupported(cause: &dyn Display) -> Error {
    Error::new(ErrorKind::Unsupported, cause.to_string(), "save the image as a PNG")
}

#[cfg(test)]
mod tests;

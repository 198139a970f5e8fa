//! Decodes images into textures.

use super::budget::Budget;
use super::{damaged, files, find_asset};
use crate::{Error, ErrorKind, Result, Texture, graphics};
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::{io::Cursor, path::Path};

impl Texture {
    /// Reads a PNG, JPEG, BMP or TGA file, whatever its name ends in. A relative path is looked
    /// for where [`Model::load`](crate::Model::load) looks.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let found = find_asset(path).map_err(|error| error.about(path.display()))?;
        load(&found, &mut Budget::default())
    }

    /// Decodes the bytes of a PNG, JPEG, BMP or TGA file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        decode(bytes, &mut Budget::default())
    }
}

pub(super) fn load(path: &Path, budget: &mut Budget) -> Result<Texture> {
    let texture = files::read(path, budget).and_then(|bytes| {
        let texture = decode(&bytes, budget);
        budget.release(bytes.len() as u64);
        texture
    });
    texture.map_err(|error| error.about(path.display()))
}

pub(super) fn decode(bytes: &[u8], budget: &mut Budget) -> Result<Texture> {
    budget.spend(bytes.len() as u64 * 4, "images")?;
    let decoder = open(bytes)?;
    let (width, height) = decoder.dimensions();
    graphics::check_size(width, height)?;
    // Pixels of any other kind are held beside their conversion for a while.
    let stored = if decoder.color_type() == ColorType::Rgba8 { 0 } else { decoder.total_bytes() };
    let pixels = u64::from(width) * u64::from(height) * 4;
    budget
        .reserve(pixels + stored)
        .map_err(|error| error.about(format!("{width}x{height} pixels")))?;
    let image = DynamicImage::from_decoder(decoder).map_err(undecodable);
    budget.release(stored);
    Texture::from_rgba(width, height, image?.into_rgba8().into_raw())
}

/// Reads the header alone.
pub(super) fn open(bytes: &[u8]) -> Result<impl ImageDecoder> {
    let format = match bytes {
        // TGA has no signature: these are its palette flag and its kinds of image.
        [_, 0 | 1, 1..=3 | 9..=11, ..] => Some(ImageFormat::Tga),
        _ => image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled),
    };
    let format = format.ok_or_else(|| unsupported("this is not a PNG, JPEG, BMP or TGA image"))?;
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.into_decoder().map_err(undecodable)
}

pub(super) fn undecodable(error: ImageError) -> Error {
    match error {
        ImageError::Limits(_) => {
            let remedy = format!("keep each side within {} pixels", Texture::MAX_SIDE);
            Error::new(ErrorKind::TooLarge, "the image claims too many pixels", remedy)
        }
        ImageError::Unsupported(cause) => unsupported(&cause.to_string()),
        _ => damaged(format!("the image is damaged: {error}")),
    }
}

fn unsupported(cause: &str) -> Error {
    Error::new(ErrorKind::Unsupported, cause, "save the image as a PNG")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graphics::Content;
    use image::{Rgb, RgbImage};

    #[test]
    fn every_format_gives_the_top_row_first() {
        let source = RgbImage::from_fn(8, 32, |_, y| Rgb([if y < 16 { 255 } else { 0 }, 0, 0]));
        for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Bmp, ImageFormat::Tga] {
            let mut file = Cursor::new(Vec::new());
            source.write_to(&mut file, format).unwrap();
            let texture = Texture::from_bytes(file.get_ref()).unwrap();
            let Content::Pixels(pixels) = texture.content() else { panic!("no pixels") };
            let (top, bottom) = (pixels[(0, 0)].0, pixels[(7, 31)].0);
            assert!(top[0] > 250 && top[1] < 5 && top[3] == 255 && bottom[0] < 5, "{format:?}");
        }
    }
}

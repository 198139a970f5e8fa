//! Decodes an image's first channel, for heightmaps.

use super::budget::Budget;
use super::{files, find_asset, images};
use crate::Result;
use glam::UVec2;
use image::{DynamicImage, ImageDecoder};
use std::path::Path;

/// Hands a file's bytes to `decode`, and names the file in any error.
pub(crate) fn with_file<T>(path: &Path, decode: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let bytes = find_asset(path).and_then(|found| files::read(&found, &mut Budget::default()));
    bytes.and_then(|bytes| decode(&bytes)).map_err(|error| error.about(path.display()))
}

/// The size, and the samples in 16 bits. `check` hears the size before any memory is taken.
pub(crate) fn first_channel(
    bytes: &[u8],
    check: impl FnOnce(u32, u32) -> Result<()>,
) -> Result<(UVec2, Vec<u16>)> {
    let decoder = images::open(bytes)?;
    let (width, height) = decoder.dimensions();
    check(width, height)?;
    let image = DynamicImage::from_decoder(decoder).map_err(images::undecodable)?;
    let channels = image.color().channel_count().into();
    let samples = match image.as_flat_samples_u16() {
        Some(deep) => deep.samples.iter().step_by(channels).copied().collect(),
        None => image.as_bytes().iter().step_by(channels).map(|&v| u16::from(v) * 257).collect(),
    };
    Ok((UVec2::new(width, height), samples))
}

//! The files that a run leaves: its screenshot and its statistics.

use super::options::Options;
use crate::{Error, ErrorKind, Result, Stats};
use image::RgbImage;
use std::fmt::Display;
use std::fs;
use std::path::Path;

#[derive(serde::Serialize)]
pub(super) struct Report {
    pub backend: String,
    pub display: String,
    pub width: u32,
    pub height: u32,
    pub frames: u64,
    pub over_budget: Vec<&'static str>,
    /// The most that any frame cost, for each figure by itself.
    #[serde(with = "Figures")]
    pub peak: Stats,
    #[serde(flatten, with = "Figures")]
    pub last_frame: Stats,
}

/// Keeps serde out of the public API.
#[derive(serde::Serialize)]
#[serde(remote = "Stats")]
struct Figures {
    draw_calls: u64,
    triangles: u64,
    uploaded_bytes: u64,
    gpu_bytes: u64,
}

pub(super) fn unwritable(path: &Path, cause: impl Display) -> Error {
    let remedy = "name a file in a folder that exists and that you can write to";
    Error::new(ErrorKind::Io, format!("cannot write {}: {cause}", path.display()), remedy)
}

/// So that a mistyped path shows before the run, and so that no file of a run takes another's place.
pub(super) fn check_paths(
    Options { screenshot, stats, record, replay, .. }: &Options,
) -> Result<()> {
    let mut taken: Vec<_> = replay.iter().filter_map(|path| path.canonicalize().ok()).collect();
    for path in [screenshot, stats, record].into_iter().flatten() {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(".".as_ref()).canonicalize();
        let new =
            folder.map_err(|e| unwritable(path, e))?.join(path.file_name().unwrap_or_default());
        let whole = path.canonicalize().unwrap_or(new);
        if taken.contains(&whole) && !whole.starts_with("/dev") {
            let cause = format!("two run options name the file {}", path.display());
            return Err(Error::new(ErrorKind::Usage, cause, "give each a file of its own"));
        }
        taken.push(whole);
    }
    Ok(())
}

pub(super) fn save_picture(path: &Path, picture: &RgbImage) -> Result<()> {
    let mut png = Vec::new();
    // Not through `image`, which would link the messages of all its formats into every game.
    let mut encoder = png::Encoder::new(&mut png, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let encoded = encoder.write_header().and_then(|mut writer| writer.write_image_data(picture));
    encoded.map_err(|error| unwritable(path, error))?;
    fs::write(path, png).map_err(|error| unwritable(path, error))
}

pub(super) fn save_report(path: &Path, report: &Report) -> Result<()> {
    let json = serde_json::to_string_pretty(report).map_err(|error| unwritable(path, error))?;
    fs::write(path, json + "\n").map_err(|error| unwritable(path, error))
}

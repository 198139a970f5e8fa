//! The files that a run leaves: its screenshot and its statistics.

use super::options::Options;
use super::recording::RECORDING;
use crate::platform::storage::unwritable;
use crate::{Error, ErrorKind, FileKind, OutputFile, Result, Stats};
use image::RgbImage;
use std::path::Path;

pub(super) const PICTURE: FileKind =
    FileKind::new("a PNG picture", |start| start.starts_with(b"\x89PNG\r\n\x1a\n"));

/// A glTF file is JSON too, so the keys tell.
pub(super) const REPORT: FileKind = FileKind::new("a run's statistics", |start| {
    let has = |key: &[u8]| start.windows(key.len()).any(|window| window == key);
    start.starts_with(b"{") && has(b"\"backend\"") && has(b"\"draw_calls\"")
});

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
    main_bytes: u64,
}

/// So that a mistyped path shows before the run, and so that no file of a run takes another's place.
pub(super) fn check_paths(
    Options { screenshot, stats, record, replay, audio_out, input, display, .. }: &Options,
) -> Result<()> {
    if input.is_some() && replay.is_some() {
        let cause = "a replay has its own input, and cannot play a script too";
        return Err(Error::new(ErrorKind::Usage, cause, "give --input or --replay"));
    }
    if screenshot.is_some() && *display == Some(crate::DisplayKind::None) {
        let cause = "with no display, there is no picture to save";
        return Err(Error::new(ErrorKind::Usage, cause, "use --display headless"));
    }
    if audio_out.is_some() && cfg!(not(feature = "audio")) {
        let cause = "this build lacks the `audio` feature, so it has no sound to write";
        return Err(Error::new(
            ErrorKind::Unsupported,
            cause,
            "add \"audio\" to Palmlight's features in Cargo.toml",
        ));
    }
    let mut taken: Vec<_> = replay.iter().filter_map(|path| path.canonicalize().ok()).collect();
    for (path, kind) in
        [(screenshot, PICTURE), (stats, REPORT), (record, RECORDING), (audio_out, FileKind::WAV)]
    {
        let Some(path) = path else { continue };
        let Some(whole) = OutputFile::check(path, kind)? else { continue };
        if taken.contains(&whole) {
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
    encoded.map_err(|error| unwritable(path, &error))?;
    OutputFile::write(path, PICTURE, &png)
}

pub(super) fn save_report(path: &Path, report: &Report) -> Result<()> {
    let json = serde_json::to_string_pretty(report).map_err(|error| unwritable(path, &error))?;
    OutputFile::write(path, REPORT, (json + "\n").as_bytes())
}

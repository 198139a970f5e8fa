//! Running programs headless, and reading their pictures.

#![allow(dead_code, reason = "each test binary uses a part")]

use image::RgbImage;
use palmlight::Backend;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const BACKENDS: &[Backend] = &[
    #[cfg(feature = "gles1")]
    Backend::Gles1,
    #[cfg(feature = "gles2")]
    Backend::Gles2,
];

/// An example or the command, as built beside this test.
pub fn built(name: &str) -> Command {
    let path = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join(name);
    assert!(path.exists(), "{} is not built: run `make test`", path.display());
    Command::new(path)
}

pub struct Run {
    pub picture: RgbImage,
    pub stats: serde_json::Value,
}

/// Runs a game headless, for one frame unless the command says otherwise.
pub fn run_headless(command: &mut Command, backend: Backend) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let (picture, stats) = (folder.path().join("last.png"), folder.path().join("stats.json"));
    if !command.get_envs().any(|(name, _)| name == "PALMLIGHT_FRAMES") {
        command.env("PALMLIGHT_FRAMES", "1");
    }
    command.env("PALMLIGHT_DISPLAY", "headless").env("PALMLIGHT_BACKEND", backend.to_string());
    let output = command
        .env("PALMLIGHT_SCREENSHOT", &picture)
        .env("PALMLIGHT_STATS", &stats)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(stats).unwrap()).unwrap();
    assert_eq!(stats["backend"], backend.to_string());
    Run { picture: image::open(picture).unwrap().into_rgb8(), stats }
}

/// Builds a library of `tests/stand_ins` into a folder.
pub fn stand_in(name: &str, folder: &Path) -> PathBuf {
    let (source, library) =
        (format!("tests/stand_ins/{name}.c"), folder.join(format!("{name}.so")));
    let built =
        Command::new("cc").args(["-shared", "-fPIC", &source, "-ldl", "-o"]).arg(&library).status();
    assert!(built.unwrap().success());
    library
}

/// Out of 255.
pub fn mean_difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

/// Checks a pixel, counted from the bottom left, against a colour from 0 to 1.
#[track_caller]
pub fn assert_pixel(picture: &RgbImage, (x, y): (u32, u32), expected: [f32; 3]) {
    let found = picture.get_pixel(x, picture.height() - 1 - y).0;
    let expected = expected.map(|channel| (channel * 255.0).round() as u8);
    let is_close =
        found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 3);
    assert!(is_close, "pixel ({x}, {y}) is {found:?}, not {expected:?}");
}

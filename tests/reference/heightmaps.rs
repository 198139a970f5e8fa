//! Compares each heightmap of a manifest with what Pillow decoded.

use palmlight::{UVec2, outdoors::Heightmap};
use serde::Deserialize;
use std::path::Path;

#[derive(Default, Deserialize)]
struct Manifest {
    #[serde(default)]
    heightmaps: Vec<Expected>,
}

#[derive(Deserialize)]
struct Expected {
    file: String,
    width: u32,
    height: u32,
    pillow_mode: String,
    min: u64,
    max: u64,
    sum: u64,
    samples: Vec<(u32, u32, u64)>,
}

/// Returns how many heightmaps it checked.
pub fn check(dir: &Path) -> usize {
    let dir = dir.join("models");
    let manifest: Manifest = crate::read(&dir.join("manifest.json")).unwrap_or_default();
    for Expected { file, width, height, pillow_mode, min, max, sum, samples } in
        &manifest.heightmaps
    {
        let map = Heightmap::load(dir.join(file)).unwrap();
        assert_eq!(map.size(), UVec2::new(*width, *height), "{file}: the size differs");
        // Pillow's modes of more than 8 bits start with I.
        let scale = if pillow_mode.starts_with('I') { 1 } else { 257 };
        let sample = |x, y| u64::from(map.sample(x, y).unwrap());
        for &(x, y, value) in samples {
            assert_eq!(sample(x, y), value * scale, "{file}: the sample at ({x}, {y}) differs");
        }
        let all = || (0..width * height).map(|at| sample(at % width, at / width));
        let found = [all().min().unwrap(), all().max().unwrap(), all().sum()];
        assert_eq!(found, [min, max, sum].map(|v| v * scale), "{file}: min, max or sum differs");
    }
    manifest.heightmaps.len()
}

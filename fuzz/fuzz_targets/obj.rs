//! Reads the input as an OBJ, whose `a.mtl` follows the first form feed.

#![no_main]

#[path = "../../tests/import/exercise.rs"]
mod exercise;

use std::{fs, sync::LazyLock};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.png"), include_bytes!("../../tests/data/seeds/a.png")).unwrap();
    fs::write(folder.path().join("b.tga"), include_bytes!("../../tests/data/seeds/b.tga")).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = bytes.splitn(2, |&byte| byte == b'\x0c');
    for name in ["a.obj", "a.mtl"] {
        fs::write(FOLDER.path().join(name), files.next().unwrap_or_default()).unwrap();
    }
    if let Ok(model) = palmlight::Model::load(FOLDER.path().join("a.obj")) {
        exercise::exercise(&model);
    }
});

//! `palmlight cook` and `palmlight bake`, and what they write.

mod bake;
mod command;
#[path = "../import/exercise.rs"]
mod exercise;
mod files;
mod pictures;
#[path = "../support/mod.rs"]
mod support;

use image::{Rgba, RgbaImage};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Waves of colour under grain.
fn photo(side: u32, alpha: fn(u32, u32) -> u8) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(side.into());
    RgbaImage::from_fn(side, side, |x, y| {
        let grain = random.u8(..24);
        let [r, g, b] = [x + y, 2 * x, 3 * y]
            .map(|at| (115.0 + 100.0 * (at as f32 / 40.0).sin()) as u8 + grain);
        Rgba([r, g, b, alpha(x, y)])
    })
}

/// Every file beneath a folder, in order.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path()).collect()
}

fn models_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let is_model = |it: &PathBuf| {
        it.extension().is_some_and(|own| ["gltf", "glb", "obj"].iter().any(|it| own == *it))
    };
    files_in(folder.as_ref()).into_iter().filter(is_model).collect()
}

fn reference(folder: &str) -> PathBuf {
    Path::new(&env::var_os("PALMLIGHT_REFERENCE").unwrap()).join(folder)
}

/// A square with a picture, as `NAME.obj`, `NAME.mtl` and `NAME.png`. `more` goes into its material.
fn write_square(folder: &Path, name: &str, picture: &RgbaImage, more: &str) {
    fs::create_dir_all(folder).unwrap();
    picture.save(folder.join(format!("{name}.png"))).unwrap();
    fs::write(
        folder.join(format!("{name}.mtl")),
        format!("newmtl a\nKd 1 1 1\nmap_Kd {name}.png\n{more}"),
    )
    .unwrap();
    let corners = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1";
    fs::write(
        folder.join(format!("{name}.obj")),
        format!("mtllib {name}.mtl\n{corners}\nusemtl a\nf 1/1 2/2 3/3 4/4"),
    )
    .unwrap();
}

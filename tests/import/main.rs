//! Loads small files that the tests write themselves.

// Each format's tests use only a part of what they share.
#![cfg_attr(not(all(feature = "gltf", feature = "obj")), allow(dead_code))]

#[cfg(all(feature = "gltf", feature = "obj"))]
mod assets;
#[cfg(all(feature = "gltf", feature = "obj"))]
mod cases;
mod exercise;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "obj")]
mod obj;
#[cfg(all(feature = "gltf", feature = "obj"))]
mod seeds;

use palmlight::{ErrorKind, Material, Mesh, Model, Result, Scene, Texture, UVec2};
use std::{fmt::Debug, fs, io::Cursor};

/// Writes the files to a new folder, and loads the first.
fn load(files: &[(&str, &[u8])]) -> Result<Model> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    Model::load(folder.path().join(files[0].0))
}

/// One of the valid files that use all that the readers know.
fn seed(name: &str) -> Vec<u8> {
    fs::read(format!("{}/tests/data/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn parts(model: &Model) -> Vec<(Mesh, Material)> {
    let mut scene = Scene::new();
    scene.add_model(model);
    scene
        .nodes()
        .filter_map(|node| Some((node.mesh()?.clone(), node.material()?.clone())))
        .collect()
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::RgbaImage::new(width, height).write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A TGA header for 60,000 pixels a side, and no pixels.
const HUGE_IMAGE: &[u8] = &[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x60, 0xea, 0x60, 0xea, 24, 0];

#[track_caller]
fn assert_refused(result: Result<impl Debug>, kind: ErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    assert!(words.iter().all(|word| error.reason().contains(word)), "{words:?} in {error}");
    assert_eq!(error.kind(), kind, "{error}");
}

#[test]
fn a_model_can_be_shared_between_threads() {
    const fn is_shared<T: Clone + Send + Sync>() -> bool {
        size_of::<T>() == size_of::<usize>()
    }
    assert!(is_shared::<Model>());
}

#[test]
fn a_missing_empty_or_foreign_file_is_named_with_the_cause() {
    assert_refused(Model::load("absent.glb"), ErrorKind::Io, &["absent.glb", "cannot read"]);
    assert_refused(Texture::load("absent.png"), ErrorKind::Io, &["absent.png", "cannot read"]);
    assert_refused(load(&[("a.obj", b"")]), ErrorKind::InvalidData, &["a.obj", "empty"]);
    assert_refused(load(&[("a.fbx", b"x")]), ErrorKind::Unsupported, &["a.fbx", ".gltf"]);
}

#[test]
fn what_a_download_brings_in_place_of_a_file_is_named() {
    for (bytes, what) in [
        (&b"version https://git-lfs.github.com/spec/v1\noid sha256:0"[..], "Git LFS"),
        (b"\n<!DOCTYPE html>\n<html>", "web page"),
        (b"PK\x03\x04\x14\0\0\0", "ZIP"),
    ] {
        for name in ["a.glb", "a.obj"] {
            assert_refused(load(&[(name, bytes)]), ErrorKind::InvalidData, &[name, what]);
        }
    }
}

#[test]
#[cfg(not(feature = "gltf"))]
fn a_build_without_gltf_names_the_feature() {
    assert_refused(load(&[("a.glb", b"x")]), ErrorKind::Unsupported, &["`gltf` feature"]);
}

#[test]
#[cfg(not(feature = "obj"))]
fn a_build_without_obj_names_the_feature() {
    assert_refused(load(&[("a.obj", b"x")]), ErrorKind::Unsupported, &["`obj` feature"]);
}

#[test]
fn an_image_is_known_by_its_bytes_and_not_its_name() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.jpg"), png(3, 5)).unwrap();
    assert_eq!(Texture::load(folder.path().join("a.jpg")).unwrap().size(), UVec2::new(3, 5));
}

#[test]
fn a_bad_image_is_refused_with_its_cause() {
    let wide = png(Texture::MAX_SIDE + 1, 1);
    assert_refused(Texture::from_bytes(&wide), ErrorKind::TooLarge, &["8193x1"]);
    assert_refused(Texture::from_bytes(HUGE_IMAGE), ErrorKind::TooLarge, &["60000x60000"]);
    assert_refused(Texture::from_bytes(&png(9, 9)[..45]), ErrorKind::InvalidData, &["damaged"]);
    assert_refused(Texture::from_bytes(b"GIF89a"), ErrorKind::Unsupported, &["not a PNG"]);
}

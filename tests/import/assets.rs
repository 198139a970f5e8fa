//! Where files are looked for, loading from bytes, and progress.

use crate::{assert_refused, load, parts, png, seed};
use palmlight::{ErrorKind, LayerSlot, Model, Texture, UVec2};
use std::{env, fs, path::Path};

#[test]
fn a_relative_path_is_found_beside_the_executable_and_a_failure_lists_the_folders() {
    let home = env::current_exe().unwrap().parent().unwrap().to_owned();
    let folder = tempfile::tempdir_in(&home).unwrap();
    fs::write(folder.path().join("a.glb"), seed("a.glb")).unwrap();
    fs::write(folder.path().join("a.png"), png(3, 5)).unwrap();
    let assets = Path::new(folder.path().file_name().unwrap());
    assert_eq!(Model::load(assets.join("a.glb")).unwrap().triangle_count(), 4);
    assert_eq!(Texture::load(assets.join("a.png")).unwrap().size(), UVec2::new(3, 5));
    let looked = format!("not in {} or {}", home.display(), env::current_dir().unwrap().display());
    assert_refused(Model::load("absent.obj"), ErrorKind::Io, &["absent.obj", &looked]);
}

#[test]
fn bytes_are_told_apart_by_their_content_and_name_assets() {
    let marked = ["\u{feff}\r\n".as_bytes(), &seed("a.gltf")].concat();
    for bytes in [seed("a.glb"), seed("a.gltf"), marked] {
        let model = Model::from_bytes(&bytes).unwrap();
        assert_eq!((model.triangle_count(), model.warnings()), (4, &[][..]));
    }
    let alone = Model::from_bytes(&seed("a.obj")).unwrap();
    assert!(alone.triangle_count() == 7 && alone.warnings()[0].contains("a.mtl"));
    let text = String::from_utf8(seed("a.obj")).unwrap().replace("a.mtl", "tests/data/seeds/a.mtl");
    let model = Model::from_bytes(text.as_bytes()).unwrap();
    assert!(model.materials().map(|(name, _)| name.unwrap()).eq(["brick", "glass", "plain"]));
    assert_eq!(model.warnings(), [""; 0]);
    assert_refused(
        Model::from_bytes(&png(1, 1)),
        ErrorKind::InvalidData,
        &["not glTF", "no faces"],
    );
    assert_refused(Model::from_bytes(b""), ErrorKind::InvalidData, &["empty"]);
}

#[test]
fn progress_rises_from_zero_to_one() {
    for name in ["a.glb", "a.obj"] {
        let mut heard = Vec::new();
        Model::load_with_progress(format!("tests/data/seeds/{name}"), |f| heard.push(f)).unwrap();
        assert!(heard.len() > 5 && heard.is_sorted_by(|a, b| a < b), "{heard:?}");
        assert_eq!((heard[0], heard[heard.len() - 1]), (0.0, 1.0));
    }
}

#[test]
fn memory_counts_what_is_shared_once() {
    let obj = b"mtllib a.mtl\nv 0 0 0\nvt 0 0\nusemtl a\np 1/1\nusemtl b\np 1/1";
    let mtl = b"newmtl a\nmap_Kd a.png\nnewmtl b\nmap_Kd -clamp on A.PNG";
    let model = load(&[("a.obj", obj), ("a.mtl", mtl), ("a.png", &png(3, 5))]).unwrap();
    assert_eq!(model.memory_bytes(), 2 * (12 + 8 + 4) + 3 * 5 * 4);
}

#[test]
fn a_name_in_a_windows_code_page_finds_the_one_file_that_fits() {
    let obj = b"mtllib mod\xe8le.mtl\nv 0 0 0\nvt 0 0\nusemtl b\xe9ton\np 1/1";
    let mtl = b"newmtl b\xe9ton\nmap_Kd Gr\xf6\xdfe\\C\x9cur.png";
    let (right, wrong) = (png(3, 5), png(1, 1));
    let mut files = vec![
        ("a.obj", &obj[..]),
        ("modèle.mtl", mtl),
        ("größe/cœur.png", &right),
        ("größe/cour.png", &wrong),
    ];
    let material = parts(&load(&files).unwrap()).remove(0).1;
    assert_eq!(material.layer(LayerSlot::First).unwrap().texture().size(), UVec2::new(3, 5));
    assert!(load(&files).unwrap().warnings()[1].ends_with("is taken to mean cœur.png"));
    files.push(("größe/cäur.png", &wrong));
    assert!(load(&files).unwrap().warnings()[1].starts_with("a texture is left out"));
}

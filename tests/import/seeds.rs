//! Valid files, saved in other ways or damaged at random.

use crate::{exercise::exercise, load, parts, seed};
use palmlight::{Model, Result};
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use proptest::{collection::vec, prelude::*};
use serde_json::{Value, json};
use std::cell::Cell;

fn load_obj(name: &str, obj: &[u8], mtl: &[u8]) -> Result<Model> {
    load(&[(name, obj), ("a.mtl", mtl), ("a.png", &seed("a.png")), ("b.tga", &seed("b.tga"))])
}

fn text(name: &str) -> String {
    String::from_utf8(seed(name)).unwrap()
}

/// Textures are equal only to their clones, so the parts are compared as they print.
fn summary(model: Result<Model>) -> String {
    let model = model.unwrap();
    let parts = parts(&model);
    let parts = Vec::from_iter(parts.iter().map(|(mesh, material)| (mesh.geometry(), material)));
    let names = Vec::from_iter(model.materials().map(|(name, _)| name));
    format!("{parts:?} {names:?} {:?} {:?}", model.animations(), model.warnings())
}

#[test]
fn a_file_as_an_editor_saves_it_gives_the_same_result_as_the_clean_one() {
    let forms: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace(' ', "\t").into(),
        |text| text.replace('\n', "  \t\n").into(),
        |text| text.trim_end().into(),
    ];
    let (gltf, obj, mtl) =
        (text("a.gltf"), text("a.obj").replace("front wall", "front"), text("a.mtl"));
    let clean_gltf = summary(load(&[("a.gltf", gltf.as_bytes())]));
    let clean_obj = summary(load_obj("a.obj", obj.as_bytes(), mtl.as_bytes()));
    for form in forms {
        assert_eq!(summary(load(&[("a.GLTF", &form(&gltf))])), clean_gltf);
        assert_eq!(summary(load_obj("a.OBJ", &form(&obj), &form(&mtl))), clean_obj);
    }
    assert_eq!(summary(load(&[("a.GLB", &seed("a.glb"))])), clean_gltf);
    let with_points = gltf.replace("\"count\": 4,", "\"count\": 4.0,");
    assert!(
        with_points != gltf && summary(load(&[("a.gltf", with_points.as_bytes())])) == clean_gltf
    );
    let commented = |text: &str| [b"# \xa9 caf\xe9\n", text.as_bytes(), b"# \xe9"].concat();
    assert_eq!(summary(load_obj("a.obj", &commented(&obj), &commented(&mtl))), clean_obj);
}

/// Some of the damaged files must load and some must not, or the damage would test little.
fn assert_never_panics<S: Strategy>(damage: S, load: impl Fn(S::Value) -> Result<Model>) {
    const CASES: u32 = 1000;
    let config = Config { cases: CASES, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let loaded = Cell::new(0);
    let check = |damage| {
        if let Ok(model) = load(damage) {
            exercise(&model);
            loaded.update(|count| count + 1);
        }
        Ok(())
    };
    runner.run(&damage, check).unwrap();
    assert!((CASES / 20..CASES).contains(&loaded.get()), "{} loaded", loaded.get());
}

/// Where, how many bytes go, and what takes their place.
type Splices = Vec<(Index, usize, Vec<u8>)>;

fn spliced(mut bytes: Vec<u8>, splices: Splices) -> Vec<u8> {
    for (place, length, new) in splices {
        let start = place.index(bytes.len());
        bytes.splice(start..bytes.len().min(start + length), new);
    }
    bytes
}

#[test]
fn damaged_bytes_of_a_glb_never_panic() {
    damage_bytes(&seed("a.glb"));
}

#[test]
#[cfg(all(feature = "meshopt", feature = "draco", feature = "webp"))]
fn damaged_bytes_of_a_compressed_glb_never_panic() {
    for name in ["meshopt-khr", "draco", "webp"] {
        damage_bytes(&seed(&format!("fruit-{name}.glb")));
    }
}

fn damage_bytes(glb: &[u8]) {
    let binary = glb.windows(4).position(|word| word == b"BIN\0").unwrap() + 4;
    let byte = prop_oneof![any::<u8>(), select(&[0u8, 1, 0x7f, 0x80, 0xff][..])];
    // Most harm to the JSON only stops the parser, so most goes to the binary chunk.
    let place = prop_oneof![1 => 0..glb.len(), 5 => binary..glb.len()];
    assert_never_panics(vec((place, byte), 1..8), |changes| {
        let mut bytes = glb.to_vec();
        changes.into_iter().for_each(|(place, byte)| bytes[place] = byte);
        Model::from_bytes(&bytes)
    });
}

#[test]
fn damaged_text_of_an_obj_or_mtl_never_panics() {
    let words = [
        "",
        " ",
        "\n",
        "\r",
        "/",
        "-",
        "0",
        "9",
        "#",
        "\\",
        "e38",
        "nan",
        "inf",
        "é",
        "4294967296",
        " 1 2 3",
    ];
    let new = prop_oneof![vec(any::<u8>(), 0..3), select(words.map(Vec::from).to_vec())];
    let splices = || vec((any::<Index>(), 0..6usize, new.clone()), 0..4);
    assert_never_panics((splices(), splices()), |(obj, mtl)| {
        load_obj("a.obj", &spliced(seed("a.obj"), obj), &spliced(seed("a.mtl"), mtl))
    });
}

#[test]
fn damaged_values_of_a_gltf_never_panic() {
    let document: Value = serde_json::from_slice(&seed("a.gltf")).unwrap();
    let (mut pointers, mut next) = (vec![String::new()], 0);
    while let Some(pointer) = pointers.get(next).cloned() {
        match document.pointer(&pointer).unwrap() {
            Value::Object(map) => pointers.extend(map.keys().map(|key| format!("{pointer}/{key}"))),
            Value::Array(list) => {
                pointers.extend((0..list.len()).map(|n| format!("{pointer}/{n}")))
            }
            _ => {}
        }
        next += 1;
    }
    let odd = json!([
        null,
        [],
        {},
        "",
        "MAT4",
        "CUBICSPLINE",
        -1,
        0.5,
        1e-40,
        3e38,
        1e39,
        5120,
        5125,
        5126,
        65536,
        u32::MAX,
        u64::MAX
    ]);
    let value = prop_oneof![3 => (0..14).prop_map(Value::from), 2 => select(odd.as_array().unwrap().clone())];
    assert_never_panics(vec((select(pointers), value), 1..3), |changes| {
        let mut damaged = document.clone();
        for (pointer, value) in changes {
            damaged.pointer_mut(&pointer).into_iter().for_each(|old| *old = value.clone());
        }
        Model::from_bytes(damaged.to_string().as_bytes())
    });
}

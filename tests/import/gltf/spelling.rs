//! Rare ways to write a file that glTF allows.

use super::*;
use crate::assert_refused;
use palmlight::ErrorKind::{InvalidData, Unsupported};

/// A triangle of zeros, which needs no buffer.
fn text_with(count: &str) -> Vec<u8> {
    let file = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"componentType": F32, "type": "VEC3", "count": "COUNT"}],
    });
    file.to_string().replace("\"COUNT\"", count).into()
}

#[test]
fn an_integer_may_have_an_exponent_and_the_last_of_a_repeated_key_counts() {
    let load = |count| crate::load(&[("model.gltf", &text_with(count))]);
    for count in ["30", "30.0", "3e1", "0.3E+2", "300e-1", r#"3, "count": 30"#] {
        assert_eq!(load(count).unwrap().triangle_count(), 10, "{count}");
    }
    assert_refused(load("35e-1"), InvalidData, &["3.5"]);
}

#[test]
fn a_chunk_of_an_unknown_type_is_ignored() {
    let json = serde_json::from_slice(&text_with("3")).unwrap();
    let mut glb = File { json, bin: vec![0; 4] }.glb();
    let kind = glb.len() - 8;
    glb[kind..][..4].copy_from_slice(b"NOTE");
    assert_eq!(crate::load(&[("model.glb", &glb)]).unwrap().triangle_count(), 1);
}

#[test]
fn a_later_minor_version_loads_unless_the_file_says_that_it_needs_it() {
    let mut file = File::new(&TRIANGLE);
    for asset in [json!({"version": "2.1"}), json!({"version": "2.1", "minVersion": "2.0"})] {
        file.json["asset"] = asset;
        assert_eq!(file.load().unwrap().triangle_count(), 1);
    }
    file.json["asset"] = json!({"version": "2.2", "minVersion": "2.1"});
    assert_refused(file.load(), Unsupported, &["version 2.1"]);
}

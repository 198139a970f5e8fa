//! Files that are wrong give an error with the cause, and never a panic.

use super::*;
use crate::{HUGE_IMAGE, assert_refused, load};
use palmlight::ErrorKind::{InvalidData, TooLarge, Unsupported};

#[test]
fn each_kind_of_damage_is_named() {
    let viewless = |count: u64| json!({"componentType": F32, "type": "VEC3", "count": count});
    for (pointer, value, kind, cause) in [
        ("/asset/version", json!("1.0"), Unsupported, "version 1.0"),
        ("/nodes/0", json!({"children": [0]}), InvalidData, "cycle"),
        ("/nodes", json!([{"children": [1]}, {"children": [1]}]), InvalidData, "cycle"),
        ("/nodes/0", json!({"children": [4]}), InvalidData, "node 4 is out of range"),
        ("/nodes/0", json!({"scale": [1e39, 1, 1]}), InvalidData, "infinite"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), InvalidData, "accessor 9 is out"),
        ("/accessors/0/count", json!(4), InvalidData, "accessor 0: its 4 elements"),
        ("/accessors/0/count", json!(4_000_000_000u64), TooLarge, "4000000000"),
        ("/accessors/0", viewless(4_000_000_000), TooLarge, "4000000000"),
        ("/accessors/0/type", json!("VEC2"), InvalidData, "does not fit"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), InvalidData, "past the end"),
        ("/buffers/0/byteLength", json!(999), InvalidData, "truncated"),
        ("/buffers/0", json!({"uri": "https://a.invalid/a.bin"}), Unsupported, "network"),
    ] {
        let mut file = File::new(&TRIANGLE);
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(file.load(), kind, &["model.glb", cause]);
    }
}

#[test]
fn bad_values_and_huge_images_are_named() {
    assert_refused(File::new(&[Vec3::NAN; 3]).load(), InvalidData, &["accessor 0 is NaN"]);
    let mut file = File::new(&TRIANGLE);
    file.indices(&[0, 1, 3], U8, 3);
    assert_refused(file.load(), InvalidData, &["index 3 is out of range"]);
    let mut file = scenes::textured();
    file.json["images"][0]["bufferView"] = file.view(HUGE_IMAGE).into();
    assert_refused(file.load(), TooLarge, &["image 0", "60000x60000"]);
}

#[test]
fn a_glb_cut_anywhere_or_with_a_wrong_length_is_refused() {
    let whole = File::new(&TRIANGLE).glb();
    for end in 4..whole.len() {
        assert_refused(load(&[("a.glb", &whole[..end])]), InvalidData, &["truncated"]);
    }
    for length in [0, 11, 12, 30, whole.len() as u32 - 4, u32::MAX] {
        let wrong = [&whole[..8], &length.to_le_bytes(), &whole[12..]].concat();
        assert_refused(load(&[("a.glb", &wrong)]), InvalidData, &["length"]);
    }
}

#[test]
fn no_number_in_a_file_can_be_changed_into_a_panic() {
    let mut file = scenes::textured();
    file.indices(&[0, 1, 2], U8, 3);
    let mut pending = vec![String::new()];
    let mut refusals = 0;
    while let Some(pointer) = pending.pop() {
        match file.json.pointer(&pointer).unwrap() {
            Value::Object(map) => pending.extend(map.keys().map(|key| format!("{pointer}/{key}"))),
            Value::Array(list) => pending.extend((0..list.len()).map(|n| format!("{pointer}/{n}"))),
            _ => {
                for number in [0, 1, 2, 7, 5120, 5126, u64::from(u32::MAX), u64::MAX] {
                    let mut changed = file.clone();
                    *changed.json.pointer_mut(&pointer).unwrap() = number.into();
                    match changed.load() {
                        Ok(model) => assert!(crate::parts(&model).len() <= 1),
                        Err(_) => refusals += 1,
                    }
                }
            }
        }
    }
    assert!(refusals > 100, "{refusals}");
}

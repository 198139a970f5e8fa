//! Extensions and extras. Those of materials are tested beside their code.

use super::animation::Staged;
use super::*;
use crate::{assert_refused, parts};
use palmlight::{Color, ErrorKind, LayerSlot, Loader, Scene};
use std::os::unix::ffi::OsStrExt;

#[test]
fn instances_are_placed_within_their_node_and_share_one_mesh() {
    let mut file = File::new(&TRIANGLE);
    let translation = file.accessor(&floats([0.0, 0.0, 0.0, 0.0, 0.0, 4.0]), F32, "VEC3", 2);
    let rotation = file.accessor(&[0, 0, 0, 127, 0, 0, 127, 0], I8, "VEC4", 2);
    let scale = file.accessor(&floats([1.0, 1.0, 1.0, 2.0, 3.0, 1.0]), F32, "VEC3", 2);
    let attributes = json!({"TRANSLATION": translation, "ROTATION": rotation, "SCALE": scale});
    file.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    file.json["nodes"][0]["translation"] = json!([10, 0, 0]);
    let model = file.load().unwrap();
    let bounds = model.bounds().unwrap();
    assert!(bounds.min().abs_diff_eq(Vec3::new(8.0, -3.0, 0.0), 1e-5), "{bounds:?}");
    assert!(bounds.max().abs_diff_eq(Vec3::new(11.0, 1.0, 4.0), 1e-5), "{bounds:?}");
    let [first, second] = &parts(&model)[..] else { panic!("not two instances") };
    assert!(std::ptr::eq(first.0.geometry(), second.0.geometry()));

    file.json["accessors"][scale]["count"] = 1.into();
    assert_refused(file.load(), ErrorKind::InvalidData, &["differ in their count"]);
    let endless = json!({"componentType": F32, "type": "VEC3", "count": 60_000_000});
    file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] =
        json!({"SCALE": push(&mut file.json["accessors"], endless)});
    assert_refused(file.load(), ErrorKind::TooLarge, &["nodes"]);
}

#[test]
fn the_default_variant_is_loaded_unless_another_is_named() {
    let mut file = File::new(&TRIANGLE);
    let color = |factor| json!({"pbrMetallicRoughness": {"baseColorFactor": factor}});
    file.json["materials"] = json!([color([1, 0, 0, 1]), color([0, 0, 1, 1])]);
    file.json["extensions"] =
        json!({"KHR_materials_variants": {"variants": [{"name": "plain"}, {"name": "navy"}]}});
    file.primitive()["material"] = 0.into();
    file.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}});
    assert!(file.load().unwrap().variants().eq(["plain", "navy"]));
    let load = |name| Loader::new().with_variant(name).model_from_bytes(&file.glb());
    let colors =
        [file.load(), load("plain"), load("navy")].map(|it| parts(&it.unwrap())[0].1.color());
    assert_eq!(colors, [Color::RED, Color::RED, Color::BLUE]);
    assert!(load("teal").unwrap_err().to_string().contains("plain, navy"));
}

#[test]
fn a_pointer_to_a_nodes_transform_animates_it() {
    let mut file = File::new(&TRIANGLE);
    file.animate(
        "rise",
        (0, "translation"),
        "LINEAR",
        &[0.0, 1.0],
        &[0.0, 0.0, 0.0, 0.0, 2.0, 0.0],
    );
    let mut point_at = |pointer: &str| {
        file.json["animations"][0]["channels"][0]["target"] = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        file.load().unwrap()
    };
    let mut staged = Staged::of(&point_at("/nodes/0/translation"));
    staged.animator_mut().play("rise").unwrap();
    staged.scene.animate(0.5);
    assert_eq!(staged.scene.node(staged.node).position(), Vec3::Y);
    assert!(point_at("/materials/0/emissiveFactor").warnings()[0].ends_with("is ignored"));
}

#[test]
fn a_required_extension_is_refused_only_if_the_model_is_nothing_without_it() {
    let requiring = |name: &str| {
        let mut file = File::new(&TRIANGLE);
        file.json["extensionsRequired"] = json!([name]);
        file.load()
    };
    assert!(requiring("KHR_xmp_json_ld").unwrap().warnings().is_empty());
    let model = requiring("KHR_materials_iridescence").unwrap();
    assert_eq!(model.warnings(), ["the extension KHR_materials_iridescence is ignored"]);
    for (name, remedy) in [("KHR_texture_basisu", "ktxdecompress"), ("ACME_novel", "Blender")] {
        let message = requiring(name).unwrap_err().to_string();
        assert!([name, "download", remedy].iter().all(|word| message.contains(word)), "{message}");
    }
}

#[test]
fn second_uvs_are_kept_with_no_texture_and_a_third_set_takes_a_free_place() {
    let mut file = scenes::textured();
    file.attribute("TEXCOORD_2", &floats([0.5; 6]), F32, "VEC2");
    let firsts = |file: &File| (file.geometry().uvs()[0].x, file.geometry().second_uvs()[0].x);
    file.json["materials"][0] = json!({});
    assert_eq!(firsts(&file), (0.25, 0.75));
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "occlusionTexture": {"index": 0, "texCoord": 2},
    });
    assert_eq!(firsts(&file), (0.25, 0.5));
}

#[test]
fn a_node_a_material_and_the_scene_keep_extras_of_any_shape() {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Level {
        gravity: [f32; 3],
    }
    let mut file = scenes::textured();
    file.json["nodes"][0]["extras"] = json!("a \" b");
    file.json["materials"][0]["extras"] = json!({"slippery": true, "ticked": 1});
    file.json["scenes"][0]["extras"] = json!({"gravity": [0, -9.5, 0], "other": {}});
    let (model, mut scene) = (file.load().unwrap(), Scene::new());
    assert_eq!(model.extras().parse().unwrap(), Some(Level { gravity: [0.0, -9.5, 0.0] }));
    let root = scene.add_model(&model).id();
    assert_eq!(scene.node(root).extras(), model.extras());
    let node = scene.node(root).children().next().unwrap();
    assert_eq!(node.extras().parse::<String>().unwrap().unwrap(), "a \" b");
    let extras = node.material().unwrap().extras();
    assert_eq!(["slippery", "ticked"].map(|key| extras.get(key).unwrap()), [Some(true); 2]);
    assert_eq!(extras.get("ticked").unwrap(), Some(1));
}

#[test]
fn a_file_name_in_a_legacy_encoding_is_found_by_its_bytes_encoded_or_not() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(std::ffi::OsStr::from_bytes(name));
    std::fs::write(path(b"\xe0.png"), crate::png(1, 1)).unwrap();
    std::fs::write(path(b"\xe1.png"), crate::png(2, 2)).unwrap();
    for uri in [&b"%E1.png"[..], b"\xe1.png"] {
        let mut file = scenes::textured();
        file.json["images"][0] = json!({"uri": "@".repeat(uri.len())});
        let mut glb = file.glb();
        let at = glb.iter().skip(20).position(|&byte| byte == b'@').unwrap() + 20;
        glb[at..][..uri.len()].copy_from_slice(uri);
        std::fs::write(path(b"a.glb"), glb).unwrap();
        let material = parts(&Model::load(path(b"a.glb")).unwrap()).remove(0).1;
        assert_eq!(material.layer(LayerSlot::First).unwrap().texture().size().x, 2);
    }
}

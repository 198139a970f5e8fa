//! Nodes, cameras, skins and materials.

use super::*;
use crate::parts;
use palmlight::{AlphaMode, Bounds, Camera, Color, Combine, LayerSlot, Mat4, Scene, Sides};
use palmlight::{UvSource, Vec2};
use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

#[test]
fn nodes_multiply_and_each_instance_is_measured() {
    let mut file = File::new(&TRIANGLE);
    let sheared = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1];
    file.json["nodes"] = json!([
        {"mesh": 0, "children": [1], "translation": [10, 0, 0], "scale": [2, 3, 1],
         "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]},
        {"mesh": 0, "name": "child", "matrix": sheared},
        {"mesh": 0, "name": "in no scene"},
    ]);
    let model = file.load().unwrap();
    let bounds = model.bounds().unwrap();
    assert!(bounds.min().abs_diff_eq(Vec3::X * 7.0, 1e-5));
    assert!(bounds.max().abs_diff_eq(Vec3::new(10.0, 2.0, 5.0), 1e-5));
    assert!(model.triangle_count() == 2 && (model.area() - 6.0).abs() < 1e-5);

    let mut scene = Scene::new();
    scene.add_model(&model);
    let tip = scene.node(scene.find("child").unwrap()).local_to_world(Vec3::Y);
    assert!(tip.abs_diff_eq(Vec3::new(7.0, 2.0, 5.0), 1e-5), "{tip}");
    assert_eq!(scene.node_count(), 3);
}

#[test]
fn primitives_become_children_and_every_instance_shares_their_data() {
    let mut file = File::new(&TRIANGLE);
    let twin = file.primitive().clone();
    push(&mut file.json["meshes"][0]["primitives"], twin);
    file.json["nodes"][0]["name"] = "pair".into();
    let (model, mut scene) = (file.load().unwrap(), Scene::new());
    scene.add_model(&model);
    scene.add_model(&model);
    assert_eq!(scene.node(scene.find("pair").unwrap()).children().count(), 2);
    let data = Vec::from_iter(scene.nodes().filter_map(|node| Some(node.mesh()?.geometry())));
    assert!(data.len() == 4 && data.iter().all(|&geometry| std::ptr::eq(geometry, data[0])));
}

#[test]
fn a_chain_a_hundred_thousand_deep_loads() {
    let mut file = File::new(&TRIANGLE);
    let links = (1..100_000).map(|next| json!({"children": [next], "translation": [0, 0, 1]}));
    file.json["nodes"] = links.chain([json!({"mesh": 0, "name": "end"})]).collect();
    let (model, mut scene) = (file.load().unwrap(), Scene::new());
    assert_eq!(model.bounds().unwrap().min().z, 99_999.0);
    scene.add_model(&model);
    scene.update_transforms();
    assert_eq!(scene.node(scene.find("end").unwrap()).world_position().z, 99_999.0);
}

#[test]
fn the_default_scene_is_shown_and_another_may_be_empty() {
    let mut file = File::new(&TRIANGLE);
    file.json["scenes"] = json!([{}, {"nodes": [0]}]);
    assert_eq!(file.load().unwrap().bounds(), None);
    file.json["scene"] = 1.into();
    assert_eq!(file.load().unwrap().triangle_count(), 1);
}

#[test]
fn each_instance_finds_its_own_cameras_by_the_files_numbers() {
    let mut file = File::new(&TRIANGLE);
    let perspective = json!({"yfov": 0.7, "znear": 0.1, "aspectRatio": 9});
    let orthographic = json!({"xmag": 9, "ymag": 2, "znear": 0, "zfar": 5});
    file.json["cameras"] = json!([
        {"type": "perspective", "perspective": perspective},
        {"type": "orthographic", "orthographic": orthographic},
        {"type": "perspective", "perspective": perspective},
    ]);
    file.json["nodes"] = json!([{"camera": 1, "children": [1]}, {"camera": 0}]);
    let (model, mut scene) = (file.load().unwrap(), Scene::new());
    let (first, second) = (scene.add_model(&model).id(), scene.add_model(&model).id());
    let lens = |n| scene.node(first).model_camera(n).and_then(|id| scene.node(id).camera());
    assert_eq!(model.camera_count(), 3);
    assert_eq!(lens(0), Some(Camera::perspective(0.7, 0.1, f32::INFINITY)));
    assert_eq!(lens(1), Some(Camera::orthographic(4.0, 0.0, 5.0)));
    assert_eq!((lens(2), lens(3)), (None, None));
    scene.remove(scene.node(first).model_camera(0).unwrap());
    assert_eq!(scene.node(first).model_camera(0), None);
    assert!(scene.node(second).model_camera(0).is_some());
}

#[test]
fn a_skinned_mesh_stands_at_its_skeleton_and_not_at_its_node() {
    let mut file = File::new(&TRIANGLE);
    let inverse = floats(Mat4::from_translation(-Vec3::Y).to_cols_array());
    let matrices = file.accessor(&inverse, F32, "MAT4", 1);
    file.attribute("JOINTS_0", &[0; 12], U8, "VEC4");
    file.attribute("WEIGHTS_0", &floats([0.25; 12]), F32, "VEC4");
    file.json["skins"] = json!([{"joints": [1], "inverseBindMatrices": matrices}]);
    file.json["nodes"] =
        json!([{"mesh": 0, "skin": 0, "translation": [50, 0, 0]}, {"translation": [0, 1, 2]}]);
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    let drawn = Scene::new().add_model(&file.load().unwrap()).as_node().world_bounds();
    assert_eq!(drawn, Some(Bounds::new(Vec3::Z * 2.0, Vec3::new(1.0, 1.0, 2.0))));
}

pub(super) fn textured() -> File {
    let mut file = File::new(&TRIANGLE);
    file.attribute("TEXCOORD_0", &floats([0.25; 6]), F32, "VEC2");
    file.attribute("TEXCOORD_1", &floats([0.75; 6]), F32, "VEC2");
    let mut opaque = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(3, 5).write_to(&mut opaque, image::ImageFormat::Png).unwrap();
    file.json["images"] = json!([{"bufferView": file.view(opaque.get_ref())}]);
    file.json["samplers"] = json!([{"wrapS": 33071}]);
    file.json["textures"] = json!([{"source": 0, "sampler": 0}, {"source": 0, "sampler": 0}]);
    file.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    file.primitive()["material"] = 0.into();
    file
}

#[test]
fn a_material_keeps_its_colour_alpha_mode_sides_and_shading() {
    let mut file = textured();
    let mut material = |source| {
        file.json["materials"][0] = source;
        parts(&file.load().unwrap()).remove(0).1
    };
    let plain = material(json!({}));
    assert!(plain.is_lit());
    assert_eq!((plain.alpha_mode(), plain.sides()), (AlphaMode::Opaque, Sides::Front));
    assert_eq!(material(json!({"alphaMode": "MASK"})).alpha_mode(), AlphaMode::Cutout(0.5));
    let glass = material(json!({
        "alphaMode": "BLEND", "doubleSided": true, "extensions": {"KHR_materials_unlit": {}},
        "pbrMetallicRoughness": {"baseColorFactor": [0.21404, 0, 1, 0.25]},
    }));
    let Color { r, g, b, a } = glass.color();
    assert!((r - 0.5).abs() < 1e-4 && (g, b, a) == (0.0, 1.0, 0.25) && !glass.is_lit());
    assert_eq!((glass.alpha_mode(), glass.sides()), (AlphaMode::Blend, Sides::Both));
}

#[test]
fn textures_follow_their_transform_and_their_coordinate_set() {
    let mut file = textured();
    let moved = json!({"offset": [1, 2], "rotation": FRAC_PI_2, "scale": [3, 4], "texCoord": 1});
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness":
            {"baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": moved}}},
        "emissiveTexture": {"index": 1}, "emissiveFactor": [1, 1, 1],
    });
    let (mesh, material) = parts(&file.load().unwrap()).remove(0);
    let base = material.layer(LayerSlot::First).unwrap();
    assert!(base.transform().transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(5.0, -1.0), 1e-5));
    let glow = palmlight::Layer::new(base.texture());
    assert_eq!(
        base,
        &glow.clone().with_transform(base.transform()).with_uv_source(UvSource::Second)
    );
    assert_eq!(material.layer(LayerSlot::Second), Some(&glow.with_combine(Combine::Add)));
    assert_eq!((mesh.geometry().uvs()[0].x, mesh.geometry().second_uvs()[0].x), (0.25, 0.75));
}

#[test]
fn what_is_ignored_gives_a_warning_and_the_model_still_draws() {
    let mut file = textured();
    assert!(file.load().unwrap().warnings().is_empty());
    file.json["images"][0] = json!({"uri": "gone.png"});
    file.json["extensionsUsed"] = json!(["EXT_\u{1b}novel"]);
    let model = file.load().unwrap();
    assert_eq!(model.warnings()[0], "the extension EXT_\\u{1b}novel is ignored");
    assert!(model.warnings()[1].contains("gone.png") && model.triangle_count() == 1);
}

#[test]
fn spare_attributes_their_morphs_and_meshes_outside_the_scene_give_warnings() {
    let mut file = textured();
    file.primitive()["attributes"]["COLOR_1"] = 0.into();
    file.primitive()["attributes"]["_HEAT"] = 0.into();
    file.primitive()["targets"] = json!([{"TEXCOORD_0": 1}, {"COLOR_0": 0}]);
    push(&mut file.json["nodes"], json!({"mesh": 0}));
    let expected = [
        "custom vertex attributes are ignored",
        "vertex colours other than COLOR_0 are ignored",
        "morph targets of TEXCOORD_0 are ignored",
        "morph targets of COLOR_0 are ignored",
        "meshes whose nodes are in no scene are left out",
    ];
    assert_eq!(file.load().unwrap().warnings(), expected);
}

#[test]
fn an_emissive_factor_gives_its_texture_pixels_of_its_own() {
    let mut file = textured();
    let plain = file.load().unwrap().memory_bytes();
    file.json["materials"][0]["emissiveTexture"] = json!({"index": 0});
    for (factor, more) in [(1.0, 0), (0.5, 3 * 5 * 4)] {
        file.json["materials"][0]["emissiveFactor"] = json!([1, factor, 1]);
        let model = file.load().unwrap();
        assert_eq!((model.memory_bytes(), model.warnings()), (plain + more, &[][..]));
    }
}

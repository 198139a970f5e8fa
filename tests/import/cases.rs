//! Small files that were once misread. `tests/pixels/models.rs` has those that need a picture.

use crate::{assert_refused, load, parts};
use palmlight::{Color, ErrorKind, Keep, LayerSlot, Material, Mesh, Model, Scene, UVec2, Vec3};
use std::fs;

fn case(name: &str) -> Model {
    Model::load(format!("tests/data/cases/{name}")).unwrap()
}

#[test]
fn a_lightmapped_mesh_keeps_its_second_uvs() {
    let (mesh, material) = parts(&case("lightmap.gltf")).remove(0);
    assert_eq!(mesh.geometry().second_uvs().len(), mesh.geometry().positions().len());
    assert!(material.layer(LayerSlot::Second).is_some());
}

#[test]
fn a_spawn_point_gives_its_extras() {
    let mut scene = Scene::new();
    scene.add_model(&case("extras.gltf"));
    let extras = scene.node(scene.find("spawn").unwrap()).extras();
    assert_eq!(extras.get::<String>("enemy").unwrap().as_deref(), Some("bat"));
    assert_eq!(extras.get::<u32>("health").unwrap(), Some(7));
    assert_eq!(extras.get::<u32>("speed").unwrap(), None);
    assert_refused(extras.get::<u32>("enemy"), ErrorKind::InvalidData, &["enemy", "bat"]);
}

#[test]
fn a_rig_in_centimetres_has_its_drawn_height_and_a_prop_on_it_keeps_its_size() {
    let model = case("centimetre_rig.gltf");
    assert!((model.bounds().unwrap().size().y - 1.8).abs() < 1e-4);
    assert!((model.clone().with_height(1.0).bounds().unwrap().size().y - 1.0).abs() < 1e-4);
    let mut scene = Scene::new();
    scene.add_model(&model);
    let hand = scene.find("hand").unwrap();
    let mut prop = scene.add_mesh(&Mesh::cube(1.0), &Material::lit(Color::RED));
    let prop = prop.set_parent(hand, Keep::Size).unwrap().id();
    scene.update_transforms();
    let bounds = scene.node(prop).world_bounds().unwrap();
    assert!(bounds.size().abs_diff_eq(Vec3::ONE, 1e-4), "{bounds:?}");
    assert!(bounds.center().abs_diff_eq(scene.node(hand).world_position(), 1e-4));
}

#[test]
fn names_in_a_legacy_encoding_stay_apart() {
    let colors = Vec::from_iter(parts(&case("ru.obj")).iter().map(|part| part.1.color()));
    assert_eq!(colors, [Color::RED, Color::BLUE]);
}

#[test]
fn a_model_warns_of_a_cut_jpeg_and_does_not_turn_a_photo() {
    let with = |name: &str| {
        let image = fs::read(format!("tests/data/cases/{name}")).unwrap();
        let obj = b"mtllib a.mtl\nv 0 0 0\nvt 0 0\nusemtl a\np 1/1";
        load(&[("a.obj", obj), ("a.mtl", b"newmtl a\nmap_Kd a.jpg"), ("a.jpg", &image)]).unwrap()
    };
    assert!(with("cut.jpg").warnings()[0].ends_with("truncated"));
    let material = parts(&with("exif6.jpg")).remove(0).1;
    assert_eq!(material.layer(LayerSlot::First).unwrap().texture().size(), UVec2::new(32, 48));
}

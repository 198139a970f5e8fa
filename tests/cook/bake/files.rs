//! What a bake reads, keeps, writes and refuses.

use super::*;
use crate::support::built;
use serde_json::json;
use std::fs;

const SAMPLE: &str = "tests/data/baked-1/room.glb";

fn yard() -> Scene {
    let mut scene = Scene::new();
    add_floor(&mut scene, 4.0, &white()).set_name("floor");
    scene.add_light(Light::sun(Vec3::NEG_Y));
    scene
}

#[test]
fn names_extras_cameras_and_animations_are_kept_and_what_moves_is_left_alone() {
    let (mut scene, cube) = (yard(), Mesh::cube(0.8));
    let notes = Extras::default().with("note", "é \" <b>").unwrap().with("pi", 0.1 + 0.2).unwrap();
    scene
        .add_mesh(&cube, &white())
        .set_name("still")
        .set_position(Vec3::new(-1.3, 1.0, 0.0))
        .set_extras(&notes);
    scene.add_mesh(&cube, &white()).set_name("animated").set_position(Vec3::Y);
    let marked = scene.add_node().set_extras(&Extras::default().with("bake", 0).unwrap()).id();
    scene
        .add_mesh(&cube, &white())
        .set_name("marked")
        .set_position(Vec3::new(1.3, 1.0, 0.0))
        .set_parent(marked, Keep::Local)
        .unwrap();
    scene.add_light(Light::point(1.0)).set_name("torch").set_parent(marked, Keep::Local).unwrap();
    scene.add_camera(Camera::perspective(0.7, 0.1, 9.0)).set_name("eye");
    let source = edited(&scene.to_glb().unwrap(), |json| {
        let node = json["nodes"].as_array().unwrap().iter().position(|it| it["name"] == "animated");
        let accessors = json["accessors"].as_array_mut().unwrap();
        let first = accessors.len();
        accessors.extend(
            ["SCALAR", "VEC3"].map(|kind| json!({"componentType": 5126, "count": 1, "type": kind})),
        );
        json["animations"] = json!([{
            "name": "sink", "samplers": [{"input": first, "output": first + 1}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": "translation"}}],
        }]);
        json["extensions"]["ACME_own"] = json!({"kept": [1, 2]});
    });
    let baked = bake_bytes(quick(32).with_bounces(0), &source).unwrap();
    let (meter, model) = (Meter::new(&baked), Model::from_bytes(baked.bytes()).unwrap());
    let node = |name| meter.scene.node(meter.scene.find(name).unwrap());
    let is_baked = ["floor", "still", "animated", "marked"]
        .map(|name| node(name).material().unwrap().lightmap().is_some());
    assert_eq!(is_baked, [true, true, false, false]);
    assert_eq!(
        [-1.3, 0.0, 1.3].map(|x| meter.shown([x, 0.0, 0.0], Vec3::Y) > 128.0),
        [false, true, true]
    );
    assert_eq!((node("still").extras(), model.animations()[0].name()), (&notes, "sink"));
    assert!(node("eye").camera().is_some() && model.is_baked() && model.warnings().is_empty());
    assert!(
        meter
            .scene
            .nodes()
            .filter(|it| it.light().is_some())
            .map(|it| it.name())
            .eq([Some("torch")])
    );
    let json = split(baked.bytes()).0;
    assert_eq!(json["extensions"]["ACME_own"]["kept"], json!([1, 2]));
    assert_eq!(json["extensions"]["KHR_lights_punctual"]["lights"].as_array().unwrap().len(), 2);
    assert!(json["extensionsRequired"].is_null());
}

#[test]
fn the_artists_uvs_are_kept_unless_they_overlap() {
    let plane = Mesh::plane(Vec2::splat(2.0), 1).geometry().clone();
    let uvs = Vec::from_iter(plane.uvs().iter().map(|it| it * 0.5 + 0.1));
    let mesh = Mesh::new(plane.with_second_uvs(uvs.clone())).unwrap();
    let mut scene = Scene::new();
    scene.add_mesh(&mesh, &white().with_sides(Sides::Both)).set_name("first");
    scene.add_light(Light::point(1.0)).set_position(Vec3::Y);
    let baked = quick(32).scene(&scene).unwrap();
    let meter = Meter::new(&baked);
    let kept = meter
        .scene
        .node(meter.scene.find("first").unwrap())
        .mesh()
        .unwrap()
        .geometry()
        .second_uvs();
    assert!(
        kept.iter().all(|own| uvs.iter().any(|it| it.distance(*own) < 1e-6))
            && baked.warnings().is_empty()
    );
    meter.assert_light([0.0; 3], Vec3::Y, 1.0);

    scene.add_mesh(&mesh, &white()).set_position(Vec3::X * 2.0);
    let baked = quick(32).scene(&scene).unwrap();
    assert!(baked.warnings()[0].contains("packed anew"));
    Meter::new(&baked).assert_light([2.0, 0.0, 0.0], Vec3::Y, 5f32.powf(-1.5));
}

#[test]
fn a_texture_on_the_second_uvs_keeps_them() {
    let plane = Mesh::plane(Vec2::splat(2.0), 1).geometry().clone();
    let uvs = Vec::from_iter(plane.uvs().iter().map(|it| it * 7.0));
    let layer = Layer::new(&Texture::from_fn(2, 2, |_, _| Color::RED).unwrap())
        .with_uv_source(UvSource::Second);
    let mut scene = Scene::new();
    scene.add_mesh(
        &Mesh::new(plane.with_second_uvs(uvs)).unwrap(),
        &white().with_layer(LayerSlot::First, layer),
    );
    let scene = scene_of(quick(16).scene(&scene).unwrap().bytes());
    let geometry = scene.nodes().find_map(|it| it.mesh()).unwrap().geometry();
    assert!(
        geometry.uvs().contains(&Vec2::splat(7.0))
            && geometry.second_uvs().iter().all(|it| it.max_element() < 1.0)
    );
}

#[test]
fn compressed_instanced_and_obj_files_are_baked() {
    let models = crate::models_in("tests/data")
        .into_iter()
        .filter(|it| !it.to_string_lossy().contains("cooked"));
    let mut count = 0;
    for path in models {
        let Ok(source) = Model::load(&path) else { continue };
        match quick(64).with_samples(8).with_bounces(0).with_sky(Color::WHITE).model(&path) {
            Ok(baked) => {
                let model = Model::from_bytes(baked.bytes()).unwrap();
                assert!(
                    model.is_baked() && model.bounds() == source.bounds()
                        || model
                            .bounds()
                            .zip(source.bounds())
                            .is_some_and(|(a, b)| a.size().distance(b.size()) < 1e-4),
                    "{path:?}"
                );
                assert_eq!(model.animations().len(), source.animations().len());
                count += 1;
            }
            Err(error) => assert!(error.reason().contains("nothing to bake"), "{error}"),
        }
    }
    assert!(count > 3);
}

#[test]
fn a_level_that_is_dark_degenerate_or_too_large_gets_a_result_or_a_reason() {
    let mut scene = Scene::new();
    assert!(quick(16).scene(&scene).unwrap_err().reason().contains("nothing to bake"));
    let slivers = Geometry::new(
        Topology::Triangles,
        [Vec3::ZERO, Vec3::X, Vec3::X * 2.0, Vec3::Y, Vec3::Y, Vec3::Y],
    );
    scene.add_mesh(&Mesh::new(slivers).unwrap(), &white());
    scene.add_mesh(&Mesh::cube(1.0), &white()).set_scale(Vec3::ZERO);
    assert!(quick(16).scene(&scene).unwrap_err().reason().contains("nothing to bake"));

    let floor = add_floor(&mut scene, 2.0, &white()).id();
    let unlit = quick(16).scene(&scene).unwrap();
    assert!(unlit.warnings()[0].contains("no light"));
    assert_eq!(Model::from_bytes(unlit.bytes()).unwrap().triangle_count(), 16);
    assert!(
        quick(16)
            .with_sky(Color::BLACK)
            .scene(&scene)
            .unwrap_err()
            .reason()
            .contains("no light reaches")
    );
    scene.node_mut(floor).set_scale(Vec3::splat(1e3));
    assert!(
        quick(16).with_samples(8).with_sky(Color::WHITE).scene(&scene).unwrap().warnings()[0]
            .contains("blurred")
    );
    scene.node_mut(floor).set_scale(Vec3::splat(1e9));
    assert_eq!(quick(16).scene(&scene).unwrap_err().kind(), ErrorKind::TooLarge);
    scene.remove(floor);
    (0..50).for_each(|n| {
        add_block(
            &mut scene,
            &white(),
            [n as f32 * 2.0, 0.0, 0.0],
            [n as f32 * 2.0 + 1.0, 1.0, 1.0],
        )
    });
    assert!(quick(16).scene(&scene).unwrap_err().reason().contains("cannot hold"));
}

#[test]
fn the_command_gives_the_same_bytes_on_any_number_of_threads_and_replaces_only_a_bake() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let mut scene = yard();
    add_block(&mut scene, &white().with_emissive(Color::RED), [0.0; 3], [1.0; 3]);
    let source = scene.to_glb().unwrap();
    ["level.glb", "other.glb"].into_iter().for_each(|name| fs::write(path(name), &source).unwrap());
    fs::hard_link(path("level.glb"), path("link.glb")).unwrap();
    let bake = |input: &str, output: &str, threads: &str| {
        let mut command = built("palmlight");
        command
            .arg("bake")
            .arg(path(input))
            .arg("--output")
            .arg(path(output))
            .env("RAYON_NUM_THREADS", threads);
        command
            .args(["--resolution", "32", "--samples", "8", "--sky", "#406080"])
            .output()
            .unwrap()
            .status
            .code()
    };
    let bytes = ["1", "3"].map(|threads| {
        assert_eq!(bake("level.glb", "baked.glb", threads), Some(0));
        fs::read(path("baked.glb")).unwrap()
    });
    assert!(bytes[0] == bytes[1]);
    for output in ["level.glb", "link.glb", "other.glb", "baked.gltf"] {
        assert_eq!(bake("level.glb", output, "1"), Some(2), "{output}");
    }
    assert_eq!(bake("baked.glb", "baked.glb", "1"), Some(2));
    assert!(
        fs::read(path("level.glb")).unwrap() == source
            && fs::read(path("other.glb")).unwrap() == source
    );
    assert_eq!(bake("baked.glb", "again.glb", "2"), Some(0));
    assert_eq!(
        split(&fs::read(path("again.glb")).unwrap()).0["images"].as_array().unwrap().len(),
        1
    );
    assert_eq!(crate::files_in(folder.path()).len(), 5);
}

#[test]
fn a_newer_or_damaged_bake_is_refused() {
    let sample = fs::read(SAMPLE).unwrap();
    let load = |edit: &dyn Fn(&mut Value)| {
        Model::from_bytes(&edited(&sample, edit)).map(drop).map_err(|it| it.kind())
    };
    assert_eq!(load(&|_| {}), Ok(()));
    assert_eq!(
        load(&|it| it["extensions"]["PALMLIGHT_baked_light"]["version"] = 2.into()),
        Err(ErrorKind::Unsupported)
    );
    assert_eq!(
        load(&|it| it["extensions"]["PALMLIGHT_baked_light"]["probes"] = 0.into()),
        Err(ErrorKind::InvalidData)
    );
}

#[test]
fn a_faint_lamp_from_blender_is_no_plain_factor_and_its_data_has_properties_too() {
    let mut scene = Scene::new();
    add_floor(&mut scene, 2.0, &white());
    scene.add_light(Light::point(1.0)).set_name("bulb").set_position(Vec3::Y);
    let with = |key: &str, value: Value| {
        let edit =
            |json: &mut Value| json["extensions"]["KHR_lights_punctual"]["lights"][0][key] = value;
        bake_bytes(quick(16), &edited(&scene.to_glb().unwrap(), edit))
    };
    Meter::new(&with("intensity", json!(543.5)).unwrap()).assert_light(
        [0.0; 3],
        Vec3::Y,
        543.5 / 683.0,
    );
    assert!(
        with("intensity", json!(1e6)).unwrap().warnings()[0].contains("brighter than can be shown")
    );
    assert!(with("extras", json!({"bake": false})).unwrap().warnings()[0].contains("no light"));
    for wrong in [json!(-2), json!("big")] {
        let error = with("extras", json!({"light_radius": wrong})).unwrap_err();
        assert!(error.reason().contains("\"bulb\": its property `light_radius`"), "{error}");
    }
}

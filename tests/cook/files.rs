//! A cooked file holds all that its source did, and a damaged one is an error.

use super::*;
use palmlight::{Cooker, ErrorKind, LayerSlot, Loader, Model, Node, Scene, Texture};

/// All that a game can read of a node, with its triangles in no order.
fn describe(node: Node) -> String {
    let mut triangles = Vec::from_iter(
        node.mesh()
            .into_iter()
            .flat_map(|it| it.geometry().triangles())
            .map(|it| format!("{it:?}")),
    );
    triangles.sort();
    let layers = node.material().map(|it| {
        [LayerSlot::First, LayerSlot::Second].map(|slot| it.layer(slot).map(|it| it.transform()))
    });
    let material = node
        .material()
        .map(|it| (it.color(), it.is_lit(), it.alpha_mode(), it.sides(), it.extras(), layers));
    let parts = (
        node.camera(),
        node.light(),
        node.is_visible(),
        node.extras(),
        node.world_matrix(),
        node.world_bounds(),
    );
    format!("{:?} {parts:?} {material:?} {triangles:?}", node.name())
}

#[track_caller]
fn assert_alike(source: &Model, cooked: &Model, name: &Path) {
    let facts = |model: &Model| {
        let animations =
            Vec::from_iter(model.animations().iter().map(|it| (it.name(), it.duration())));
        let names =
            (Vec::from_iter(model.materials().map(|it| it.0)), Vec::from_iter(model.variants()));
        let counts = (model.triangle_count(), model.camera_count(), model.skin_count());
        format!("{counts:?} {:?} {:?} {names:?} {animations:?}", model.bounds(), model.extras())
    };
    assert_eq!(facts(cooked), facts(source), "{name:?}");
    for animation in [None].into_iter().chain(source.animations().iter().map(Some)) {
        let [source, cooked] = [source, cooked].map(|model| {
            let mut scene = Scene::new();
            let root = scene.add_model(model).id();
            if let Some(animation) = animation {
                scene.animator_mut(root).unwrap().play(animation.name()).unwrap();
                scene.animate(animation.duration() * 0.4);
            }
            scene.update_transforms();
            Vec::from_iter(scene.nodes().map(describe))
        });
        assert!(source == cooked, "{name:?} in {:?}", animation.map(|it| it.name()));
    }
}

/// Gives how many there were.
fn assert_all_are_kept(folder: impl AsRef<Path>) -> usize {
    let (cooker, mut count) = (Cooker::new().with_largest_texture(64), 0);
    for path in models_in(folder) {
        let Ok(source) = Model::load(&path) else { continue };
        let cooked = cooker.model(&path).unwrap();
        assert_alike(&source, &Model::from_bytes(cooked.bytes()).unwrap(), &path);
        count += 1;
    }
    count
}

#[test]
fn each_of_our_models_keeps_its_nodes_triangles_extras_and_animations() {
    assert!(assert_all_are_kept("tests/data/cases") + assert_all_are_kept("tests/data/seeds") > 20);
}

#[test]
#[ignore = "needs PALMLIGHT_REFERENCE"]
fn reference_models_keep_their_nodes_triangles_extras_and_animations() {
    assert!(assert_all_are_kept(reference("models")) + assert_all_are_kept(reference("kit")) > 30);
}

#[test]
fn each_variant_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut file: serde_json::Value =
        serde_json::from_slice(&fs::read("tests/data/triangle.gltf").unwrap()).unwrap();
    let mapping = serde_json::json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}});
    file["extensions"] =
        serde_json::json!({"KHR_materials_variants": {"variants": [{"name": "night"}]}});
    file["materials"]
        .as_array_mut()
        .unwrap()
        .push(serde_json::json!({"name": "dark", "doubleSided": true}));
    file["meshes"][0]["primitives"][0]["extensions"] = mapping;
    let path = folder.path().join("a.gltf");
    fs::write(&path, file.to_string()).unwrap();
    let (cooked, night) =
        (Cooker::new().model(&path).unwrap(), Loader::new().with_variant("night"));
    assert_eq!(night.model(&path).unwrap().materials().next().unwrap().0, Some("dark"));
    for loader in [Loader::new(), night] {
        assert_alike(
            &loader.model(&path).unwrap(),
            &loader.model_from_bytes(cooked.bytes()).unwrap(),
            &path,
        );
    }
    assert!(Loader::new().with_variant("day").model_from_bytes(cooked.bytes()).is_err());
}

#[test]
fn the_samples_of_version_1_still_load_as_their_sources_do() {
    for (sample, source) in [
        ("a.glb", "seeds"),
        ("fruit.glb", "seeds"),
        ("poses.gltf", "cases"),
        ("extras.gltf", "cases"),
    ] {
        let [cooked, source] = ["cooked-1", source]
            .map(|it| Model::load(format!("tests/data/{it}/{sample}")).unwrap());
        assert_alike(&source, &cooked, sample.as_ref());
    }
    assert_eq!(Texture::load("tests/data/cooked-1/photo.png").unwrap().size().x, 80);
}

#[test]
fn a_cut_or_changed_file_is_an_error_that_says_so() {
    let file = fs::read("tests/data/cooked-1/a.glb").unwrap();
    for at in (4..file.len()).step_by(3) {
        let mut changed = file.clone();
        changed[at] ^= 0x10;
        for error in [&file[..at], &changed].map(|it| Model::from_bytes(it).unwrap_err()) {
            assert!(
                error.reason().contains("damaged") || error.reason().contains("version"),
                "{error}"
            );
        }
    }
    let mut newer = file.clone();
    newer[8] += 1;
    let error = Model::from_bytes(&newer).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Unsupported && error.reason().contains("version 2"),
        "{error}"
    );
    assert!(Texture::from_bytes(&file).unwrap_err().reason().contains("cooked model"));
    let heights = palmlight::outdoors::Heightmap::load("tests/data/cooked-1/photo.png");
    assert!(heights.unwrap_err().remedy().contains("without naming it as a texture"));
}

#[test]
fn no_change_that_keeps_the_checksum_right_panics() {
    let (mut random, mut loaded) = (fastrand::Rng::with_seed(1), 0);
    for name in ["a.glb", "poses.gltf", "extras.gltf"].repeat(300) {
        let mut file = fs::read(Path::new("tests/data/cooked-1").join(name)).unwrap();
        let at = random.usize(20..file.len());
        file[at] = [0, 1, 255, random.u8(..)][random.usize(..4)];
        let checksum = crc32fast::hash(&file[20..]);
        file[16..20].copy_from_slice(&checksum.to_le_bytes());
        loaded += Model::from_bytes(&file).inspect(exercise::exercise).iter().count();
    }
    assert!((100..850).contains(&loaded), "{loaded}");
}

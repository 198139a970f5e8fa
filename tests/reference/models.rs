//! Compares each model of a manifest with what other loaders measured.

use palmlight::{Bounds, Model, Scene, Vec3};
use serde::Deserialize;
use std::{fs, path::Path};

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    models: Vec<Expected>,
}

#[derive(Deserialize)]
struct Expected {
    file: String,
    triangles: usize,
    bounds_min: [f32; 3],
    bounds_max: [f32; 3],
    area: f32,
    skinned_bounds: Option<Corners>,
}

#[derive(Clone, Copy, Deserialize)]
struct Corners {
    min: [f32; 3],
    max: [f32; 3],
}

/// Returns how many models it checked.
pub fn check(dir: &Path) -> usize {
    let dir = dir.join("models");
    let path = dir.join("manifest.json");
    if !path.exists() {
        return 0;
    }
    let manifest: Manifest = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    for expected in &manifest.models {
        let file = &expected.file;
        let model = Model::load(dir.join(file)).unwrap();
        let (triangles, area) = (model.triangle_count(), model.area());
        println!("{file}: {triangles} triangles, area {area}, warnings {:?}", model.warnings());
        assert_eq!(triangles, expected.triangles, "{file}: triangles");
        let error = (area - expected.area).abs();
        assert!(error <= 1e-4 * expected.area, "{file}: area {area}, not {}", expected.area);
        let unskinned = Corners { min: expected.bounds_min, max: expected.bounds_max };
        assert_bounds(model.bounds(), unskinned, file);
        assert_bounds(
            bounds_in_a_scene(&model),
            expected.skinned_bounds.unwrap_or(unskinned),
            file,
        );
    }
    manifest.models.len()
}

fn bounds_in_a_scene(model: &Model) -> Option<Bounds> {
    let mut scene = Scene::new();
    scene.add_model(model);
    scene.update_transforms();
    Bounds::around(scene.nodes().flat_map(|node| {
        let triangles = node.mesh().into_iter().flat_map(|mesh| mesh.geometry().triangles());
        triangles.flatten().map(move |corner| node.local_to_world(corner))
    }))
}

fn assert_bounds(bounds: Option<Bounds>, expected: Corners, file: &str) {
    let bounds = bounds.unwrap_or_else(|| panic!("{file}: no bounds"));
    for (got, wanted) in [(bounds.min(), expected.min), (bounds.max(), expected.max)] {
        let wanted = Vec3::from(wanted);
        let tolerance = 1e-4 * wanted.abs().max_element().max(1.0);
        assert!(got.abs_diff_eq(wanted, tolerance), "{file}: a corner is {got}, not {wanted}");
    }
}

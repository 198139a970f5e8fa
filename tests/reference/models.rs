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
    #[serde(flatten)]
    figures: Figures,
}

/// The manifest and `inspect --json` name these alike.
#[derive(Deserialize)]
struct Figures {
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
    for Expected { file, figures: expected } in &manifest.models {
        let model = Model::load(dir.join(file)).unwrap();
        let (triangles, area) = (model.triangle_count(), model.area());
        println!("{file}: {triangles} triangles, area {area}, warnings {:?}", model.warnings());
        expected.assert_matched(triangles, area, model.undeformed_bounds(), file);
        let posed = expected.skinned_bounds.unwrap_or(expected.unskinned());
        assert_bounds(bounds_in_a_scene(&model), posed, file);
        assert_bounds(model.bounds(), posed, file);
        #[cfg(feature = "cli")]
        check_inspect(&dir.join(file), expected);
    }
    manifest.models.len()
}

impl Figures {
    fn unskinned(&self) -> Corners {
        Corners { min: self.bounds_min, max: self.bounds_max }
    }

    fn assert_matched(&self, triangles: usize, area: f32, bounds: Option<Bounds>, file: &str) {
        assert_eq!(triangles, self.triangles, "{file}: triangles");
        let error = (area - self.area).abs();
        assert!(error <= 1e-4 * self.area, "{file}: area {area}, not {}", self.area);
        assert_bounds(bounds, self.unskinned(), file);
    }
}

#[cfg(feature = "cli")]
fn check_inspect(path: &Path, expected: &Figures) {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_palmlight"));
    let output = command.args(["inspect", "--json"]).arg(path).output().unwrap();
    let file = &format!("inspect {}", path.display());
    assert!(output.status.success(), "{file}: {}", String::from_utf8_lossy(&output.stderr));
    let got: Figures = serde_json::from_slice(&output.stdout).unwrap();
    let bounds = |Corners { min, max }| Bounds::new(min.into(), max.into());
    expected.assert_matched(got.triangles, got.area, Some(bounds(got.unskinned())), file);
    if let Some(skinned) = expected.skinned_bounds {
        assert_bounds(got.skinned_bounds.map(bounds), skinned, file);
    }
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

//! One model as the usual tools compress it.

use super::animation::Staged;
use crate::{assert_refused, seed};
use palmlight::{ErrorKind, Model};

#[test]
fn a_compressed_model_has_its_originals_shape_and_motion_or_names_the_feature() {
    let centroid = |model: &Model, seconds| {
        let mut staged = Staged::of(model);
        staged.animator_mut().play(model.animations()[0].name()).unwrap();
        staged.scene.animate(seconds);
        staged.scene.update_transforms();
        let meshes = staged.scene.nodes().filter_map(|node| Some((node, node.mesh()?)));
        let corners = meshes.flat_map(|(node, mesh)| {
            mesh.geometry().triangles().flatten().map(move |corner| node.local_to_world(corner))
        });
        corners.sum::<palmlight::Vec3>() / (model.triangle_count() * 3) as f32
    };
    let original = Model::from_bytes(&seed("fruit.glb")).unwrap();
    assert!(centroid(&original, 0.0).distance(centroid(&original, 0.2)) > 0.05);
    for (name, feature, is_on) in [
        ("meshopt", "meshopt", cfg!(feature = "meshopt")),
        ("meshopt-khr", "meshopt", cfg!(feature = "meshopt")),
        ("draco", "draco", cfg!(feature = "draco")),
        ("draco-sequential", "draco", cfg!(feature = "draco")),
        ("webp", "webp", cfg!(feature = "webp")),
    ] {
        let model = Model::from_bytes(&seed(&format!("fruit-{name}.glb")));
        if !is_on {
            assert_refused(model, ErrorKind::Unsupported, &[&format!("`{feature}` feature")]);
            continue;
        }
        let model = model.unwrap();
        assert_eq!(
            (model.triangle_count(), model.warnings()),
            (original.triangle_count(), &[][..])
        );
        assert!((model.area() - original.area()).abs() < 0.01, "{name}");
        assert!(centroid(&model, 0.2).distance(centroid(&original, 0.2)) < 0.005, "{name}");
    }
}

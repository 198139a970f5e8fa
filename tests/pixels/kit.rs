//! The level of a real platformer kit, from `PALMLIGHT_REFERENCE`, with shadows and its sky.

use super::support::mean_difference;
use super::*;
use std::collections::HashMap;
use std::{env, fs, path::Path};

#[derive(serde::Deserialize)]
struct Placed {
    model: String,
    matrix: [f32; 16],
}

fn add_level(scene: &mut Scene) {
    let kit = Path::new(&env::var_os("PALMLIGHT_REFERENCE").unwrap()).join("kit");
    scene.set_skybox(&Texture::load(kit.join("sprites/skybox.png")).unwrap());
    scene.set_ambient(Color::rgb(0.45, 0.46, 0.55));
    scene.set_fog(Fog::linear(Color::hex(0xdcd8ff), 0.0, 130.0));
    scene.set_shadows(Shadows::new().with_distance(17.0).with_resolution(1024));
    scene.add_light(
        Light::sun(Vec3::new(-0.6, -0.75, 0.25)).with_color(Color::rgb(0.22, 0.17, 0.12)),
    );
    let mut models = HashMap::new();
    for Placed { model: name, matrix } in
        serde_json::from_slice::<Vec<_>>(&fs::read(kit.join("level.json")).unwrap()).unwrap()
    {
        let load = || Model::load(kit.join(format!("models/{name}.glb"))).unwrap();
        let mut node = scene.add_model(models.entry(name.clone()).or_insert_with(load));
        node.set_matrix(Mat4::from_cols_array(&matrix))
            .set_casts_shadow(true)
            .map_materials(doubled);
        match name.as_str() {
            "character" => {
                _ = node
                    .set_position(Vec3::new(-7.0, 1.5, -1.6))
                    .yaw(1.0, Space::Local)
                    .set_blob_shadow(0.45)
            }
            // The hero has come along the row.
            "coin" => _ = node.set_visible(matrix[12].round() != -7.0),
            _ => {}
        }
    }
}

/// Doubled textures under half the light let the sun make a surface brighter than its own colour.
fn doubled(material: Material) -> Material {
    let Some(layer) = material.layer(LayerSlot::First).cloned() else { return material };
    material.with_layer(LayerSlot::First, layer.with_combine(Combine::Detail))
}

#[test]
#[ignore = "needs Mesa and PALMLIGHT_REFERENCE"]
fn reference_level_with_shadows_and_a_sky_fits_a_pandora_and_is_alike_on_both_back_ends() {
    let pictures = stages(pandora(800, 480).with_samples(4)).map(|mut stage| {
        add_level(&mut stage.scene);
        let mut camera = stage.scene.node_mut(stage.camera);
        camera
            .set_camera(Camera::perspective(0.7, 0.5, 100.0))
            .set_position(Vec3::new(-4.6, 6.6, 7.2))
            .look_at(Vec3::new(-7.5, 1.5, -2.0));
        // The first frame costs the most.
        let stats = stage.play(2);
        println!("{stats:?}");
        assert!(
            stats.draw_calls <= 100 && stats.triangles <= 60_000 && stats.gpu_bytes <= 24 << 20
        );
        let picture = stage.picture();
        picture
            .save(format!("{}/kit on {}.png", env!("CARGO_TARGET_TMPDIR"), stage.app.backend()))
            .unwrap();
        stage.scene.set_shadows(None);
        assert!(mean_difference(&picture, &stage.picture()) > 0.2, "there are shadows");
        picture
    });
    let pictures = Vec::from_iter(pictures);
    let difference = mean_difference(&pictures[0], &pictures[pictures.len() - 1]);
    println!("the back ends differ by {difference:.2}");
    assert!(difference <= 3.0);
}

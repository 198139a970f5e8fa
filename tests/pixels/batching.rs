//! Batching leaves real pixels as they were.

use crate::support::{BACKENDS, mean_difference};
use palmlight::*;

/// Lit, textured, coloured, stretched and mirrored nodes, of which every other one turns.
fn picture(backend: Backend, budget: usize) -> (image::RgbImage, Stats) {
    let config = Config::new("").with_display(DisplayKind::Headless).with_backend(backend);
    let (mut app, mut scene) = (App::open(config.with_size(320, 240)).unwrap(), Scene::new());
    scene.set_batch_budget(budget);
    scene.add_default_lights();
    scene.add_light(Light::point(4.0)).set_position(Vec3::Z * 2.0);
    scene.set_fog(Fog::linear(Color::BLUE, 5.0, 30.0));
    let checks = Texture::from_fn(8, 8, |x, y| {
        Color::WHITE.with_alpha(((x + y) % 2) as f32) * (x as f32 / 7.0)
    });
    let materials = [
        Material::lit(Color::rgb(1.0, 0.6, 0.2)).with_specular(Color::WHITE, 20.0),
        Material::lit(Color::WHITE)
            .with_texture(&checks.unwrap())
            .with_alpha_mode(AlphaMode::Cutout(0.5)),
        Material::unlit(Color::GREEN),
    ];
    let tinted =
        Mesh::cube(0.6).geometry().clone().with_colors([Color::RED, Color::WHITE].repeat(12));
    let meshes = [
        Mesh::cube(0.6),
        Mesh::sphere(0.4, 8),
        Mesh::new(tinted).unwrap(),
        Mesh::cone(0.4, 0.7, 6),
    ];
    let scales =
        [Vec3::ONE, Vec3::new(1.4, 0.4, 1.0), Vec3::ONE, Vec3::new(-1.0, 1.0, 0.5), Vec3::ONE];
    let nodes: Vec<_> = (0..143)
        .map(|n| {
            let mut node = scene.add_mesh(&meshes[n / 2 % 4], &materials[n % 3]);
            node.set_position(Vec3::new((n % 13) as f32 - 6.0, (n / 13) as f32 - 5.0, 0.0));
            node.set_scale(scales[n % 5]).yaw(n as f32, Space::Local).pitch(0.5, Space::World).id()
        })
        .collect();
    let camera =
        scene.add_camera(Camera::perspective(1.0, 1.0, 50.0)).set_position(Vec3::Z * 11.0).id();

    let file = tempfile::NamedTempFile::with_suffix(".png").unwrap();
    loop {
        let mut frame = app.next_frame().unwrap().unwrap();
        nodes.iter().step_by(2).for_each(|&node| _ = scene.node_mut(node).roll(0.1, Space::Local));
        frame.draw(&mut scene, camera).unwrap();
        if frame.index() == 14 {
            frame.save_screenshot(&file).unwrap();
            return (image::open(&file).unwrap().into_rgb8(), frame.last_stats());
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn the_picture_is_the_same_with_and_without_batching() {
    for &backend in BACKENDS {
        let [(plain, alone), (batched, shared)] =
            [0, 1 << 20].map(|budget| picture(backend, budget));
        let difference = mean_difference(&plain, &batched);
        println!(
            "{backend}: {difference:.3} of 255, and {} draws for {}",
            shared.draw_calls, alone.draw_calls
        );
        assert!(difference < 0.1 && alone.triangles == shared.triangles);
        assert!(alone.draw_calls == 143 && shared.draw_calls < 40);
    }
}

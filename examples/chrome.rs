//! Chrome and gold mirror a skybox. Name a panorama of your own: `cargo run --release --example chrome -- sky.png`

use palmlight::{App, Camera, Color, Config, Material, Mesh, Result, Scene, Space, Texture, Vec3};
use std::f32::consts::TAU;

/// A sunset behind mountains.
fn panorama() -> Result<Texture> {
    Texture::from_fn(1024, 512, |x, y| {
        let (around, up) = (x as f32 / 1024.0 * TAU, 1.0 - y as f32 / 256.0);
        let glow = (0.5 - 0.5 * around.cos()).powi(3) * (1.0 - up * 3.0).max(0.0);
        let sky = Color::hex(0xf6d8c0).lerp(Color::hex(0x2f5fb0), (up * 2.2).clamp(0.0, 1.0));
        let ground = Color::hex(0x4a3f55).lerp(Color::hex(0xb08a5c), (-up * 2.0).clamp(0.0, 1.0));
        let ridge = 0.05
            + 0.03 * (around * 5.0).sin()
            + 0.015 * (around * 13.0).sin()
            + 0.006 * (around * 37.0).sin();
        ground.lerp(
            sky.lerp(Color::hex(0xffb050), glow.min(1.0)),
            ((up - ridge) * 160.0).clamp(0.0, 1.0),
        )
    })
}

fn main() -> Result<()> {
    let mut app = App::open(Config::new("chrome").with_samples(4))?;
    let mut scene = Scene::new();
    scene.add_default_lights();
    scene.set_skybox(&std::env::args_os().nth(1).map_or_else(panorama, Texture::load)?);

    let chrome = Material::lit(Color::WHITE).with_reflection(1.0);
    let gold =
        Material::lit(Color::hex(0xffa830)).with_specular(Color::WHITE, 40.0).with_reflection(0.55);
    scene.add_mesh(&Mesh::sphere(0.8, 48), &chrome);
    let ring = scene.add_mesh(&Mesh::torus(1.4, 0.24, 64), &gold).pitch(0.9, Space::Local).id();

    let camera = scene.add_camera(Camera::perspective(0.9, 0.5, 50.0)).id();
    while let Some(mut frame) = app.next_frame()? {
        let (sine, cosine) = (frame.time() as f32 * 0.2).sin_cos();
        scene
            .node_mut(camera)
            .set_position(Vec3::new(sine, 0.08, cosine) * 4.2)
            .look_at(Vec3::ZERO);
        scene.node_mut(ring).yaw(frame.dt() * 0.5, Space::World);
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

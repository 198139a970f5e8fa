//! A shader burns a ring away, and its shadow with it. ES 1.1 has no shaders, so there the ring fades.

use palmlight::{
    App, Backend, Camera, Color, Light, Material, Mesh, Scene, Shader, Sides, Space, Texture, Vec2,
    Vec3,
};
use std::f32::consts::TAU;

fn main() -> palmlight::Result<()> {
    let mut app = App::open("dissolve")?;
    let mut scene = Scene::new();
    scene.set_ambient(Color::gray(0.35));
    scene.add_light(Light::sun(Vec3::new(0.5, -1.0, -0.5)).with_color(Color::gray(0.8)));
    scene.add_mesh(&Mesh::plane(Vec2::splat(8.0), 1), &Material::lit(Color::hex(0x8890a0)));

    let noise = Texture::from_fn(64, 64, |x, y| {
        let at = Vec2::new(x as f32, y as f32) / 64.0 * TAU;
        let waves = [(1.0, 2.0), (3.0, -1.0), (-2.0, 3.0), (5.0, 4.0), (7.0, -6.0)].map(Vec2::from);
        let sum: f32 = waves.iter().map(|it| (it.dot(at) + it.x).sin() / it.length().sqrt()).sum();
        Color::gray(0.5 + 0.2 * sum)
    })?;
    let burn = Shader::from_source("dissolve.glsl", include_str!("shaders/dissolve.glsl"))?
        .with_uniform("noise", &noise)?
        .with_uniform("glow", Color::hex(0xffa020))?;
    let paint = Material::lit(Color::hex(0x3a78e0)).with_sides(Sides::Both).with_shader(&burn);
    let mut ring = scene.add_mesh(&Mesh::torus(1.0, 0.42, 48), &paint);
    let ring =
        ring.set_position(Vec3::Y * 1.6).pitch(1.0, Space::Local).set_casts_shadow(true).id();

    let mut camera = scene.add_camera(Camera::perspective(0.7, 0.5, 50.0));
    let camera = camera.set_position(Vec3::new(0.0, 3.6, 6.0)).look_at(Vec3::Y * 1.1).id();
    let has_shaders = app.backend() == Backend::Gles2;
    while let Some(mut frame) = app.next_frame()? {
        let (progress, mut ring) =
            (0.5 - 0.5 * (frame.time() as f32 * 0.85).cos(), scene.node_mut(ring));
        ring.yaw(frame.dt() * 0.3, Space::World).set_opacity(if has_shaders {
            1.0
        } else {
            1.0 - progress
        });
        ring.material_mut().expect("it has a mesh").set_uniform("progress", progress)?;
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

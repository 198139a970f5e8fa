//! Cel shading: a shader cuts the light into bands, shadows and all. ES 1.1 shades the shapes smoothly.

use palmlight::{App, Camera, Color, Light, Material, Mesh, Scene, Shader, Space, Vec2, Vec3};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("cel")?;
    let mut scene = Scene::new();
    scene.set_background(Color::hex(0xffe9b8));
    scene.set_ambient(Color::gray(0.3));
    let sun =
        scene.add_light(Light::sun(Vec3::new(0.8, -1.0, -0.5)).with_color(Color::gray(0.8))).id();

    let cel = Shader::from_source("cel.glsl", include_str!("shaders/cel.glsl"))?
        .with_uniform("shade", Color::rgb(0.5, 0.45, 0.7))?;
    let paint = |color| Material::lit(Color::hex(color)).with_shader(&cel);
    scene.add_mesh(&Mesh::plane(Vec2::splat(9.0), 1), &paint(0xa8dc8c));
    for (mesh, color, place) in [
        (Mesh::sphere(0.9, 48), 0xf05a48, Vec3::new(-2.2, 0.9, 0.0)),
        (Mesh::torus(0.75, 0.35, 48), 0xffc83c, Vec3::new(0.1, 1.2, 0.3)),
        (Mesh::capsule(0.55, 2.2, 48), 0x58a0f0, Vec3::new(2.3, 1.0, 0.0)),
    ] {
        scene
            .add_mesh(&mesh, &paint(color))
            .set_position(place)
            .pitch(0.7, Space::Local)
            .set_casts_shadow(true);
    }

    let mut camera = scene.add_camera(Camera::perspective(0.65, 0.5, 50.0));
    let camera = camera.set_position(Vec3::new(0.0, 4.0, 6.5)).look_at(Vec3::Y * 0.7).id();
    while let Some(mut frame) = app.next_frame()? {
        scene.node_mut(sun).yaw(frame.dt() * 0.3, Space::World);
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

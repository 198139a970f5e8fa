//! A shader makes waves, which light, fog and shadows follow. ES 1.1 shows the water flat.

use palmlight::{
    AlphaMode, App, Camera, Color, Fog, Light, Material, Mesh, Scene, Shader, Vec2, Vec3,
};

const SKY: Color = Color::hex(0xb8dcf4);

fn main() -> palmlight::Result<()> {
    let mut app = App::open("water")?;
    let mut scene = Scene::new();
    scene.set_background(SKY);
    scene.set_fog(Fog::linear(SKY, 10.0, 24.0));
    scene.set_ambient(Color::gray(0.45));
    scene.add_light(Light::sun(Vec3::new(0.8, -0.65, -0.15)).with_color(Color::gray(0.8)));

    let waves = Shader::from_source("water.glsl", include_str!("shaders/water.glsl"))?
        .with_uniform("height", 0.11)?
        .with_uniform("sky", SKY)?;
    let water =
        Material::lit(Color::rgba(0.05, 0.42, 0.62, 0.8)).with_specular(Color::gray(0.6), 60.0);
    let water = water.with_alpha_mode(AlphaMode::Blend).with_shader(&waves);
    scene.add_mesh(&Mesh::plane(Vec2::new(48.0, 30.0), 120), &water).set_position(Vec3::Z * -6.0);

    let sand = Material::lit(Color::hex(0xe8d098));
    scene.add_mesh(&Mesh::plane(Vec2::splat(60.0), 1), &sand).set_position(Vec3::Y * -1.2);
    scene
        .add_mesh(&Mesh::sphere(2.4, 32), &sand)
        .set_scale(Vec3::new(1.0, 0.5, 1.0))
        .set_position(Vec3::Y * -0.6);
    for (level, color) in [0xf4f4f0, 0xd83a30].repeat(2).into_iter().enumerate() {
        let storey = Mesh::cylinder(0.5 - 0.06 * level as f32, 0.7, 20);
        let mut storey = scene.add_mesh(&storey, &Material::lit(Color::hex(color)));
        storey.set_position(Vec3::Y * (0.85 + 0.7 * level as f32)).set_casts_shadow(true);
    }

    let mut camera = scene.add_camera(Camera::perspective(0.75, 0.5, 60.0));
    let camera = camera.set_position(Vec3::new(0.0, 3.0, 8.5)).look_at(Vec3::Y * 0.8).id();
    app.preload(&mut scene)?;
    while let Some(mut frame) = app.next_frame()? {
        scene.animate(frame.dt());
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

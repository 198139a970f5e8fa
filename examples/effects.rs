//! Two full-screen effects in a chain, over a trail, sparks and tumbling debris. ES 1.1 skips the two.

use palmlight::outdoors::{EmissionVolume, Emitter, Trail};
use palmlight::{
    AlphaMode, App, Camera, Color, Keep, Material, Mesh, Scene, Shader, Space, Vec2, Vec3,
};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("effects")?;
    let mut scene = Scene::new();
    scene.set_background(Color::hex(0x1c2444));
    scene.add_default_lights();
    scene.add_mesh(&Mesh::plane(Vec2::splat(8.0), 1), &Material::lit(Color::hex(0x4a5878)));

    let comet = scene.add_mesh(&Mesh::sphere(0.2, 16), &Material::unlit(Color::hex(0xfff4c0))).id();
    let heat = [Color::hex(0xffe080), Color::hex(0xff6020), Color::hex(0xa01060).with_alpha(0.0)];
    let tail = Trail::new(0.35, 1.2).with_widths(0.35, 0.1).with_colors(&heat);
    scene.add_trail(tail).set_parent(comet, Keep::Local)?;
    let sparks = Emitter::new(60.0, 1.0)
        .with_velocity(Vec3::ZERO, 0.6)
        .with_sizes(0.12, 0.03)
        .with_colors(&heat);
    let sparks = sparks.with_alpha_mode(AlphaMode::Additive).with_space(Space::World);
    scene.add_emitter(sparks).set_parent(comet, Keep::Local)?;

    let debris = Emitter::new(25.0, 1.3)
        .with_mesh(&Mesh::cube(1.0), &Material::lit(Color::hex(0x58d8f0)))
        .with_volume(EmissionVolume::Disc(0.5))
        .with_velocity(Vec3::Y * 5.0, 1.2)
        .with_gravity(Vec3::NEG_Y * 8.0)
        .with_sizes(0.25, 0.1)
        .with_spin(8.0);
    scene.add_emitter(debris);

    let bloom = Shader::from_source("bloom.glsl", include_str!("shaders/bloom.glsl"))?;
    let television =
        Shader::from_source("television.glsl", include_str!("shaders/television.glsl"))?
            .with_uniform("bulge", 0.06)?;
    let mut camera = scene.add_camera(Camera::perspective(0.7, 0.5, 50.0));
    let camera = camera.set_position(Vec3::new(0.0, 3.2, 6.0)).look_at(Vec3::Y).id();
    while let Some(mut frame) = app.next_frame()? {
        let angle = frame.time() as f32 * 3.0 - 3.5;
        scene.node_mut(comet).set_position(Vec3::new(
            2.2 * angle.sin(),
            1.3 + 0.4 * (angle * 2.0).sin(),
            2.2 * angle.cos(),
        ));
        scene.animate(frame.dt());
        frame.draw(&mut scene, camera)?;
        frame.apply_effect(&bloom)?;
        frame.apply_effect(&television)?;
    }
    Ok(())
}

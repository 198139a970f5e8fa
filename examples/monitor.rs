//! A second camera tracks a rolling ball, and a monitor in the scene shows what it sees.

use palmlight::{
    App, Camera, Clear, Color, Material, Mesh, Scene, Target, Texture, Vec2, Vec3, View,
};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("monitor")?;
    let mut scene = Scene::new();
    scene.add_default_lights();
    let tiles = Texture::from_fn(256, 256, |x, y| {
        Color::hex(if (x / 32 + y / 32) % 2 == 0 { 0xd8dce4 } else { 0x7888a0 })
    })?;
    let floor = Material::lit(Color::WHITE).with_texture(&tiles);
    scene.add_mesh(&Mesh::plane(Vec2::splat(8.0), 1), &floor);
    let red = Material::lit(Color::hex(0xe83828)).with_specular(Color::gray(0.5), 20.0);
    let ball = scene.add_mesh(&Mesh::sphere(0.4, 32), &red).id();

    let picture = Texture::target(256, 128)?;
    let screen = Material::unlit(Color::WHITE).with_texture(&picture);
    scene
        .add_mesh(&Mesh::quad(Vec2::new(4.0, 2.0)), &screen)
        .set_position(Vec3::new(0.0, 1.6, -3.0));
    let case = Mesh::cuboid(Vec3::new(4.3, 2.8, 0.2));
    scene
        .add_mesh(&case, &Material::lit(Color::gray(0.35)))
        .set_position(Vec3::new(0.0, 1.4, -3.15));

    let lens = Camera::perspective(0.4, 0.1, 50.0).with_target(Target::Node(ball));
    let tracker = scene.add_camera(lens).set_position(Vec3::new(-4.0, 1.2, 2.0)).id();
    let feed = View::texture(&picture).with_clear(Clear::Color(Color::hex(0x80b0e0)));
    let mut camera = scene.add_camera(Camera::perspective(0.7, 0.1, 50.0));
    let camera = camera.set_position(Vec3::new(0.0, 3.0, 6.5)).look_at(Vec3::Y * 0.7).id();

    while let Some(mut frame) = app.next_frame()? {
        let (sin, cos) = frame.time().sin_cos();
        scene.node_mut(ball).set_position(Vec3::new(2.0 * cos as f32, 0.4, 2.0 * sin as f32));
        frame.draw_to(&feed, &mut scene, tracker)?;
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

//! The sun's shadows, from a ring and an arch. The ball has a blob shadow, which drapes over the steps.

use palmlight::{App, Camera, Color, Keep, Light, Material, Mesh, Scene, Space, Vec2, Vec3};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("shadows")?;
    let mut scene = Scene::new();
    scene.set_background(Color::hex(0x9cc4e8));
    scene.set_ambient(Color::rgb(0.4, 0.43, 0.52));
    scene.add_light(
        Light::sun(Vec3::new(0.75, -1.0, -0.35)).with_color(Color::rgb(0.75, 0.68, 0.55)),
    );
    scene.add_mesh(&Mesh::plane(Vec2::splat(14.0), 1), &Material::lit(Color::hex(0x8fbf72)));

    // One call covers a node and all beneath it.
    let ruin = scene.add_node().set_casts_shadow(true).id();
    let stone = Material::lit(Color::hex(0xe6d8bd));
    for (size, place) in [
        (Vec3::new(0.5, 2.4, 0.5), Vec3::new(-3.0, 1.2, -1.6)),
        (Vec3::new(0.5, 2.4, 0.5), Vec3::new(-3.0, 1.2, 0.6)),
        (Vec3::new(0.7, 0.4, 3.2), Vec3::new(-3.0, 2.6, -0.5)),
        (Vec3::new(2.4, 0.4, 2.0), Vec3::new(2.2, 0.2, 0.8)),
        (Vec3::new(1.2, 0.4, 2.0), Vec3::new(2.8, 0.6, 0.8)),
    ] {
        scene
            .add_mesh(&Mesh::cuboid(size), &stone)
            .set_position(place)
            .set_parent(ruin, Keep::Local)?;
    }
    let gold = Material::lit(Color::hex(0xf0b030)).with_specular(Color::gray(0.6), 20.0);
    let mut ring = scene.add_mesh(&Mesh::torus(0.7, 0.2, 32), &gold);
    let ring = ring
        .set_position(Vec3::new(-0.3, 1.6, -0.6))
        .pitch(1.2, Space::Local)
        .set_casts_shadow(true)
        .id();
    let ball = scene
        .add_mesh(&Mesh::sphere(0.35, 20), &Material::lit(Color::hex(0xe04838)))
        .set_blob_shadow(0.4)
        .id();

    let mut camera = scene.add_camera(Camera::perspective(0.7, 0.5, 50.0));
    let camera = camera.set_position(Vec3::new(-0.5, 5.0, 7.5)).look_at(Vec3::Y * 0.7).id();
    while let Some(mut frame) = app.next_frame()? {
        let time = frame.time() as f32;
        scene.node_mut(ring).yaw(frame.dt(), Space::World);
        scene.node_mut(ball).set_position(Vec3::new(
            1.3 + 1.5 * (time * 0.4).sin(),
            1.9 + 0.3 * (time * 3.0).sin(),
            1.2,
        ));
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

//! A first cube.

use palmlight::{App, Camera, Color, Light, Material, Mesh, Scene, Space, Vec3};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("cube")?; // picks the display and the back end
    let mut scene = Scene::new();
    let cube = scene.add_mesh(&Mesh::cube(1.0), &Material::lit(Color::rgb(1.0, 0.5, 0.1))).id();
    scene.add_light(Light::sun(Vec3::new(-1.0, -3.0, -2.0)));
    let lens = Camera::perspective(45f32.to_radians(), 0.1, 100.0);
    let eye = Vec3::new(2.0, 1.5, 2.5);
    let camera = scene.add_camera(lens).set_position(eye).look_at(Vec3::ZERO).id();

    while let Some(mut frame) = app.next_frame()? {
        scene.node_mut(cube).yaw(frame.dt(), Space::Local);
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

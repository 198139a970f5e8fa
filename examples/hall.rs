//! A hall of 64 lamps. Each wall is lit by those that are near it, wherever the camera is.

use palmlight::{App, Camera, Color, Light, Material, Mesh, Scene, Space, Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;

fn main() -> palmlight::Result<()> {
    let mut app = App::open("hall")?;
    let mut scene = Scene::new();
    scene.set_background(Color::BLACK);
    scene.set_ambient(Color::gray(0.06));
    // Light falls on vertices, so each panel has a few.
    let (panel, bulb) = (Mesh::plane(Vec2::splat(4.0), 8), Mesh::sphere(0.09, 6));
    let stone = Material::lit(Color::hex(0xc8bca8));
    let colors = [0xffb060, 0x70b0ff, 0xff7060, 0x90e890].map(Color::hex);
    for bay in 0..32 {
        let middle = Vec3::new(0.0, 2.0, -4.0 * bay as f32);
        for side in 0..4 {
            let turn = side as f32 * FRAC_PI_2;
            let outwards = Vec3::NEG_Y.rotate_z(turn);
            scene
                .add_mesh(&panel, &stone)
                .roll(turn, Space::Local)
                .set_position(middle + outwards * 2.0);
            if side % 2 == 1 {
                let color = colors[(bay + side / 2 * 2) % 4];
                let mut lamp = scene.add_mesh(&bulb, &Material::unlit(color));
                lamp.set_light(Light::point(0.9).with_color(color * 1.2))
                    .set_position(middle + outwards * 1.4);
            }
        }
    }

    let camera = scene.add_camera(Camera::perspective(1.0, 0.2, 140.0)).id();
    while let Some(mut frame) = app.next_frame()? {
        let walked = (frame.time() * 1.5 % 100.0) as f32;
        scene.node_mut(camera).set_position(Vec3::new(0.3, 1.6, 1.5 - walked));
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

//! A flight around a terrain. Name a PNG or BMP heightmap, or get one made from noise:
//! `cargo run --release --example terrain -- hills.png`

use palmlight::outdoors::{Heightmap, Palette, Sky, Terrain};
use palmlight::{App, Camera, Quat, Scene, Vec3};

fn main() -> palmlight::Result<()> {
    let heights = match std::env::args_os().nth(1) {
        Some(path) => Heightmap::load(path)?,
        None => Heightmap::noise(513, 513, 5)?,
    };
    let extent = heights.size().as_vec2() / heights.size().max_element() as f32 * 1000.0;
    let terrain = Terrain::new(&heights, Vec3::new(extent.x, 140.0, extent.y))?;

    let mut app = App::open("terrain")?;
    let mut scene = Scene::new();
    scene.add_terrain(&terrain);
    scene.add_sky(Sky::new(Palette::EARTH).with_hour(8.5));
    let camera = scene.add_camera(Camera::perspective(0.9, 2.0, 2000.0)).id();
    while let Some(mut frame) = app.next_frame()? {
        let turn = Quat::from_rotation_y((frame.time() / 30.0 % std::f64::consts::TAU) as f32);
        let eye = turn * Vec3::new(0.0, 150.0, 400.0);
        scene.node_mut(camera).set_position(eye).look_at(Vec3::Y * 70.0);
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

//! A meadow in the wind. The left and right arrows turn the camera.

use palmlight::outdoors::{Heightmap, Palette, Sky, Terrain, Vegetation, Wind};
use palmlight::{App, Camera, Key, Scene, Space, Vec3};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("meadow")?;
    let mut scene = Scene::new();
    let hills = Terrain::new(&Heightmap::noise(257, 257, 3)?, Vec3::new(900.0, 70.0, 900.0))?;
    let ground = scene.add_terrain(&hills).id();
    scene.add_vegetation(&Vegetation::grass(), ground)?;
    scene.add_vegetation(&Vegetation::trees().with_altitudes(0.0..=40.0), ground)?;
    scene.add_sky(Sky::new(Palette::EARTH));
    scene.set_wind(Wind::new(Vec3::X, 5.0));

    let eye = scene.ground(ground, Vec3::ZERO).unwrap_or_default() + Vec3::Y * 1.7;
    let camera = scene.add_camera(Camera::perspective(0.9, 0.5, 1500.0)).set_position(eye).id();
    while let Some(mut frame) = app.next_frame()? {
        let turn = frame.input().axis(Key::Right, Key::Left) * frame.dt();
        scene.node_mut(camera).yaw(turn, Space::World);
        scene.animate_to(frame.time());
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

//! Mars: another palette for the sky and for the ground, and dust on the wind.

use palmlight::outdoors::{Emitter, Heightmap, Palette, Sky, Terrain, TerrainColors, Wind};
use palmlight::{App, Camera, Color, Scene, Space, Vec3};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("mars")?;
    let mut scene = Scene::new();
    let land = Terrain::new(&Heightmap::noise(513, 513, 11)?, Vec3::new(1000.0, 130.0, 1000.0))?;
    let ground = scene.add_terrain(&land.with_colors(TerrainColors::MARS)).id();
    scene.add_sky(Sky::new(Palette::MARS).with_hour(16.0).with_day_length(240.0));
    scene.set_wind(Wind::new(Vec3::NEG_Z, 8.0));

    let dust = [0.0, 0.12, 0.0].map(|alpha| Color::hex(0xe0b088).with_alpha(alpha));
    let devil = Emitter::new(25.0, 7.0).with_velocity(Vec3::Y * 6.0, 1.0).with_drag(0.15);
    let foot = scene.ground(ground, Vec3::new(-80.0, 0.0, 20.0)).unwrap_or_default();
    scene.add_emitter(devil.with_sizes(2.0, 12.0).with_colors(&dust)).set_position(foot);

    let eye = scene.ground(ground, Vec3::ZERO).unwrap_or_default() + Vec3::Y * 12.0;
    let mut camera = scene.add_camera(Camera::perspective(0.9, 1.0, 1500.0));
    let camera = camera.set_position(eye).yaw(1.6, Space::World).id();
    while let Some(mut frame) = app.next_frame()? {
        scene.animate_to(frame.time() + 7.0);
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

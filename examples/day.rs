//! A day in a minute, from dawn. The camera turns with the sun.

use palmlight::outdoors::{Heightmap, Palette, Sky, Terrain, Vegetation, Wind};
use palmlight::{App, Camera, Scene, Vec3};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("day")?;
    let mut scene = Scene::new();
    let hills = Terrain::new(&Heightmap::noise(257, 257, 3)?, Vec3::new(900.0, 70.0, 900.0))?;
    let ground = scene.add_terrain(&hills).id();
    scene.add_vegetation(&Vegetation::grass(), ground)?;
    scene.add_vegetation(&Vegetation::trees().with_altitudes(0.0..=40.0), ground)?;
    let sky = scene.add_sky(Sky::new(Palette::EARTH).with_hour(6.5).with_day_length(60.0)).id();
    scene.set_wind(Wind::new(Vec3::X, 4.0));

    let eye = scene.ground(ground, Vec3::ZERO).unwrap_or_default() + Vec3::Y * 1.7;
    let camera = scene.add_camera(Camera::perspective(0.9, 0.5, 1500.0)).set_position(eye).id();
    while let Some(mut frame) = app.next_frame()? {
        scene.animate_to(frame.time());
        let sun = scene.sky(sky).map_or(Vec3::X, Sky::sun_direction);
        scene.node_mut(camera).look_at(eye + sun.with_y(0.0).normalize() + Vec3::Y * 0.1);
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

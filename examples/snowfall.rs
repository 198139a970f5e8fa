//! Snow drifts over a campfire. Space turns the weather to rain, to clear, and back.

use palmlight::outdoors::{
    Emitter, Heightmap, Palette, Sky, Terrain, TerrainColors, Vegetation, Weather, Wind,
};
use palmlight::{App, Camera, Color, Key, Scene, Vec2, Vec3};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("snowfall")?;
    let mut scene = Scene::new();
    let hills = Terrain::new(&Heightmap::noise(257, 257, 3)?, Vec3::new(900.0, 70.0, 900.0))?;
    let snow = TerrainColors::by_height([(0.0, Color::hex(0xeef2f8))]).with_slope(
        Color::hex(0x8c8c94),
        0.4,
        0.7,
    );
    let ground = scene.add_terrain(&hills.with_colors(snow)).id();
    let woods = Vegetation::trees().with_density(0.01).with_distance(300.0);
    let clearing = |at: Vec2| (at.length() - 22.0) / 10.0;
    scene.add_vegetation(&woods.with_mask_fn(clearing), ground)?;
    let sky = scene.add_sky(Sky::new(Palette::EARTH).with_weather(Weather::Snow)).id();
    scene.set_wind(Wind::new(Vec3::X, 2.0));

    let camp = scene.ground(ground, Vec3::new(-1.5, 0.0, -7.0)).unwrap_or_default();
    let [faint, gone] = [0.25, 0.0].map(|alpha| Color::gray(0.4).with_alpha(alpha));
    let smoke = Emitter::new(14.0, 5.0)
        .with_velocity(Vec3::Y, 0.2)
        .with_gravity(Vec3::Y * 0.4)
        .with_drag(0.3);
    scene
        .add_emitter(smoke.with_sizes(0.3, 1.6).with_colors(&[faint, gone]))
        .set_position(camp + Vec3::Y * 0.6);
    let heat = [Color::hex(0xffd860), Color::hex(0xff7018), Color::hex(0xc02000).with_alpha(0.0)];
    let flames = Emitter::new(70.0, 0.7).with_velocity(Vec3::Y, 0.45).with_gravity(Vec3::Y);
    scene
        .add_emitter(flames.with_sizes(0.45, 0.1).with_colors(&heat))
        .set_position(camp + Vec3::Y * 0.15);

    let eye = scene.ground(ground, Vec3::ZERO).unwrap_or_default() + Vec3::Y * 1.7;
    let camera = scene.add_camera(Camera::perspective(0.9, 0.5, 1500.0)).set_position(eye).id();
    let mut weathers = [Weather::Rain, Weather::Clear, Weather::Snow].into_iter().cycle();
    while let Some(mut frame) = app.next_frame()? {
        if frame.input().pressed(Key::Space)
            && let Some((sky, weather)) = scene.sky_mut(sky).zip(weathers.next())
        {
            sky.set_weather(weather, 4.0);
        }
        // A head start, so that the fire is burning already.
        scene.animate_to(frame.time() + 5.0);
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

//! A buzzing drone circles the camera, to a tune. Space or the bottom button rings a bell.

use palmlight::audio::{Music, Sound};
use palmlight::{Action, App, Camera, Color, Key, Material, Mesh, PadButton, Scene, Vec2, Vec3};
use std::f32::consts::TAU;

fn main() -> palmlight::Result<()> {
    let mut app = App::open("sound")?;
    let mut scene = Scene::new();
    scene.add_default_lights();
    scene.add_mesh(&Mesh::plane(Vec2::splat(60.0), 1), &Material::lit(Color::hex(0x508048)));
    let drone = scene.add_mesh(&Mesh::torus(0.8, 0.25, 16), &Material::lit(Color::RED)).id();
    let camera =
        scene.add_camera(Camera::perspective(1.2, 0.5, 80.0)).set_position(Vec3::Y * 3.0).id();

    // A game would call `Sound::load("bell.ogg")` and `audio.music("tune.ogg")`.
    let sine = |hertz: f32, time: f32| (hertz * time * TAU).sin();
    let bell = Sound::from_fn(1.0, |time| sine(880.0, time) * 0.5 * (1.0 - time).powi(4))?;
    let buzz = Sound::from_fn(0.1, |time| (sine(200.0, time) + sine(600.0, time) / 3.0) * 0.3)?;
    let tune = Sound::from_fn(2.0, |time| {
        let (note, since) = ([262.0, 330.0, 392.0, 330.0][(time * 2.0) as usize % 4], time % 0.5);
        sine(note, since) * (0.5 - since) * 0.3
    })?;
    app.audio().play_music(&Music::from(tune)).with_fade(1.0);
    app.audio().play(&buzz).with_looping(true).at(drone);

    let ring = Action::new("ring").with(Key::Space).with(PadButton::South);
    while let Some(mut frame) = app.next_frame()? {
        let around = (Vec3::X * 9.0).rotate_y((frame.time() * 1.2 % f64::from(TAU)) as f32);
        scene.node_mut(drone).set_position(around + Vec3::new(0.0, 2.0, -4.0));
        if ring.pressed(frame.input()) {
            frame.audio().play(&bell);
        }
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

//! A camera that follows a `Path` round a tower. Hold Space or the bottom button to look ahead.

use palmlight::motion::{Follower, Gaze, Path};
use palmlight::{App, Camera, Color, Key, Material, Mesh, PadButton, Scene, Vec2, Vec3};

fn main() -> palmlight::Result<()> {
    let path = Path::closed(&[
        Vec3::new(0.0, 9.0, 22.0),
        Vec3::new(16.0, 4.0, 6.0),
        Vec3::new(9.0, 2.5, -10.0),
        Vec3::new(-6.0, 7.0, -14.0),
        Vec3::new(-15.0, 3.0, 2.0),
    ])?;

    let mut app = App::open("path")?;
    let mut scene = Scene::new();
    scene.set_background(Color::hex(0x80b0e0));
    scene.add_default_lights();
    scene.add_mesh(&Mesh::plane(Vec2::splat(80.0), 8), &Material::lit(Color::hex(0x70a860)));
    let stone = Material::lit(Color::hex(0xe0d8c8));
    let tower =
        scene.add_mesh(&Mesh::cylinder(1.5, 7.0, 16), &stone).set_position(Vec3::Y * 3.5).id();
    let tiles = Material::lit(Color::hex(0xc04030));
    scene.add_mesh(&Mesh::cone(2.0, 3.0, 16), &tiles).set_position(Vec3::Y * 8.5);
    // Evenly spaced beads mark the way, a little under the camera.
    let (bead, yellow) = (Mesh::sphere(0.2, 8), Material::lit(Color::hex(0xffc820)));
    for number in 0..60 {
        let at = path.point(number as f32 / 60.0 * path.length());
        scene.add_mesh(&bead, &yellow).set_position(at - Vec3::Y * 1.5);
    }

    let camera = scene.add_camera(Camera::perspective(1.0, 0.5, 200.0)).id();
    let mut follower = Follower::new(&path, 7.0);
    while let Some(mut frame) = app.next_frame()? {
        let looks_ahead = frame.input().held(Key::Space) || frame.input().held(PadButton::South);
        follower.set_gaze(if looks_ahead { Gaze::Ahead(5.0) } else { Gaze::Node(tower) });
        follower.update(&mut scene, camera, frame.dt());
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

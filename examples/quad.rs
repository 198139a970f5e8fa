//! A quad with a colour at each corner. The arrow keys move the camera, and Space switches it
//! between 3D and 2D.

use palmlight::{
    App, Camera, Color, Geometry, Key, Material, Mesh, Scene, Space, Topology, Vec2, Vec3,
};

/// In 2D a unit is a pixel, so the quad is this many wide.
const SIDE: f32 = 200.0;

fn main() -> palmlight::Result<()> {
    let mut app = App::open("quad")?;
    let corners = [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y].map(|corner| corner * SIDE);
    let quad = Geometry::new(Topology::Triangles, corners)
        .with_colors([Color::RED, Color::GREEN, Color::BLUE, Color::WHITE])
        .with_indices([0, 1, 2, 0, 2, 3]);

    let mut scene = Scene::new();
    scene.add_mesh(&Mesh::new(quad)?, &Material::unlit(Color::WHITE));
    let lens = Camera::perspective(90f32.to_radians(), 1.0, 2000.0);
    let in_3d = scene.add_camera(lens).set_position(Vec3::new(0.5, 0.5, 0.75) * SIDE).id();
    let in_2d = scene.add_camera(Camera::two_d()).id();

    let mut camera = in_3d;
    while let Some(mut frame) = app.next_frame()? {
        let input = frame.input();
        if input.pressed(Key::Space) {
            camera = if camera == in_3d { in_2d } else { in_3d };
        }
        let keys = Vec2::new(input.axis(Key::Left, Key::Right), input.axis(Key::Down, Key::Up));
        let heading =
            if camera == in_2d { keys.extend(0.0) } else { Vec3::new(keys.x, 0.0, -keys.y) };
        scene.node_mut(camera).translate(heading * SIDE * frame.dt(), Space::Local);
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

//! One step along +Y in each of the three spaces. From the left: the arrow's own, its tilted
//! parent's, and the world's. The pale arrow shows where each began.

use palmlight::{App, Camera, Color, Keep, Material, Mesh, Scene, Space, Vec3};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("spaces")?;
    let mut scene = Scene::new();
    scene.add_default_lights();
    let camera = scene.add_camera(Camera::orthographic(6.0, -10.0, 10.0)).id();
    let (board, cone) = (Mesh::cuboid(Vec3::new(1.8, 0.15, 1.0)), Mesh::cone(0.25, 0.8, 24));

    let mut arrows = Vec::new();
    for (x, space, color) in [
        (-2.5, Space::Local, Color::hex(0xf0503c)),
        (0.0, Space::Parent, Color::hex(0x50d060)),
        (3.0, Space::World, Color::hex(0x4c90ff)),
    ] {
        let mut parent = scene.add_mesh(&board, &Material::lit(Color::gray(0.7)));
        let parent = parent.set_position(Vec3::new(x, -1.5, 0.0)).roll(-0.5, Space::Local).id();
        let [_start, arrow] = [color.lerp(Color::WHITE, 0.7), color].map(|color| {
            let mut arrow = scene.add_mesh(&cone, &Material::lit(color));
            arrow.set_position(Vec3::Y * 0.5).roll(1.1, Space::Local);
            arrow.set_parent(parent, Keep::Local).map(|arrow| arrow.id())
        });
        arrows.push((arrow?, space));
    }

    while let Some(mut frame) = app.next_frame()? {
        let step = Vec3::Y * (1.5 + 0.7 * frame.time().sin() as f32);
        for &(arrow, space) in &arrows {
            scene.node_mut(arrow).set_position(Vec3::Y * 0.5).translate(step, space);
        }
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

//! Boxes and balls tumble onto a turning paddle. Space shows their collision skins.

use palmlight::physics::{Body, Physics, Skin};
use palmlight::{App, Camera, Color, Key, Material, Mesh, Scene, Space, Vec3};

fn main() -> palmlight::Result<()> {
    let mut app = App::open("falling")?;
    let (mut scene, mut physics) = (Scene::new(), Physics::new());
    scene.add_default_lights();

    let (slab, blade) = (Vec3::new(14.0, 1.0, 14.0), Vec3::new(9.0, 0.8, 0.4));
    let floor = scene.add_mesh(&Mesh::cuboid(slab), &Material::lit(Color::hex(0x68788c))).id();
    physics.add(&scene, floor, &Body::fixed(Skin::cuboid(slab)))?;
    let mut paddle = scene.add_mesh(&Mesh::cuboid(blade), &Material::lit(Color::WHITE));
    let paddle = paddle.set_position(Vec3::Y * 0.9).id();
    physics.add(&scene, paddle, &Body::kinematic(Skin::cuboid(blade)))?;

    let kinds = [
        (Mesh::cube(0.9), 0xe8a040, Body::dynamic(Skin::cuboid(Vec3::splat(0.9)))),
        (Mesh::sphere(0.5, 16), 0x40a8e8, Body::dynamic(Skin::sphere(0.5)).with_bounce(0.7)),
        (Mesh::capsule(0.3, 1.4, 12), 0xe05070, Body::dynamic(Skin::capsule(0.3, 1.4))),
    ]
    .map(|(mesh, color, body)| (mesh, Material::lit(Color::hex(color)), body));
    let mut things = Vec::new();
    for (number, (mesh, material, body)) in (0..30).zip(kinds.iter().cycle()) {
        let mut thing = scene.add_mesh(mesh, material);
        thing.yaw(number as f32 * 2.4, Space::Local);
        thing.translate(Vec3::new(2.5, 2.2 + number as f32 * 0.5, 0.0), Space::Local);
        let thing = thing.roll(number as f32, Space::Local).id();
        physics.add(&scene, thing, body)?;
        things.push(thing);
    }

    let mut camera = scene.add_camera(Camera::perspective(0.9, 0.5, 100.0));
    let camera = camera.set_position(Vec3::new(0.0, 8.0, 15.0)).look_at(Vec3::Y * 2.0).id();
    while let Some(mut frame) = app.next_frame()? {
        scene.node_mut(paddle).yaw(frame.dt() * 0.6, Space::Local);
        for &thing in &things {
            // Moving a node warps its body.
            if scene.node(thing).position().y < -10.0
                && let Some(mut body) = physics.body_mut(thing)
            {
                scene.node_mut(thing).set_position(Vec3::new(2.0, 12.0, 0.0));
                body.set_velocity(Vec3::ZERO);
            }
        }
        physics.set_skins_visible(frame.input().held(Key::Space));
        physics.advance(&mut scene, frame.dt());
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

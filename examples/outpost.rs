//! A robot walks through an outpost on Mars, whose light is baked. Light probes light the robot and the doors.
//! `examples/outpost_level` builds and bakes the level.

use palmlight::motion::ThirdPerson;
use palmlight::physics::{Body, Character, Physics, Skin};
use palmlight::*;

const HAZE: Color = Color::hex(0xf0b888);

fn add_robot(scene: &mut Scene) -> Result<NodeId> {
    let shell = Material::lit(Color::gray(0.95)).with_specular(Color::gray(0.3), 40.0);
    let (paint, rubber) =
        (Material::lit(Color::hex(0xf08030)), Material::lit(Color::hex(0x343a46)));
    let eye = Material::unlit(Color::hex(0x80f0ff));
    let parts = [
        (Mesh::sphere(0.24, 16), &rubber, [0.0, 0.24, 0.0], [1.0; 3]),
        (Mesh::capsule(0.3, 0.8, 18), &shell, [0.0, 0.64, 0.0], [1.0; 3]),
        (Mesh::torus(0.29, 0.04, 18), &paint, [0.0, 0.56, 0.0], [1.0; 3]),
        (Mesh::sphere(0.24, 18), &shell, [0.0, 1.22, 0.0], [1.15, 0.85, 1.0]),
        (Mesh::sphere(0.2, 14), &rubber, [0.0, 1.22, -0.09], [1.1, 0.62, 0.9]),
        (Mesh::sphere(0.035, 8), &eye, [-0.085, 1.23, -0.245], [1.0, 1.3, 0.6]),
        (Mesh::sphere(0.035, 8), &eye, [0.085, 1.23, -0.245], [1.0, 1.3, 0.6]),
        (Mesh::capsule(0.065, 0.46, 10), &paint, [-0.38, 0.68, 0.0], [1.0; 3]),
        (Mesh::capsule(0.065, 0.46, 10), &paint, [0.38, 0.68, 0.0], [1.0; 3]),
    ];
    let robot = scene.add_node().set_casts_shadow(true).set_blob_shadow(0.32).id();
    for (mesh, material, position, scale) in parts {
        let mut part = scene.add_mesh(&mesh, &material.clone().with_shadows(false));
        part.set_position(position.into())
            .set_scale(scale.into())
            .set_parent(robot, Keep::Local)?;
    }
    Ok(robot)
}

fn main() -> Result<()> {
    let mut app = App::open("outpost")?;
    let (mut scene, mut physics) = (Scene::new(), Physics::new());
    scene.add_model(&Model::from_bytes(include_bytes!("assets/outpost.glb"))?);
    let solid = scene.find("solid").expect("the level has it");
    physics.add(&scene, solid, &Body::fixed(Skin::mesh_of(scene.node(solid))))?;
    let doors = scene.nodes().filter(|node| node.name() == Some("door"));
    let doors = Vec::from_iter(doors.map(|door| (door.id(), door.position())));

    let zenith = Color::hex(0x846078);
    let sky = |_, y| zenith.lerp(HAZE, (y as f32 / 31.0).min(1.0).powi(3));
    scene.set_skybox(&Texture::from_fn(4, 64, sky)?);
    scene.set_fog(Fog::linear(HAZE, 16.0, 130.0));
    scene.set_shadows(Shadows::new().with_taps(2).with_resolution(256));

    let robot = add_robot(&mut scene)?;
    scene.node_mut(robot).set_position(Vec3::new(0.2, 0.0, -2.9)).yaw(2.5, Space::Local);
    physics.add_character(&scene, robot, &Character::new(0.35, 1.4))?;
    let camera = scene.add_camera(Camera::perspective(1.0, 0.2, 200.0)).id();
    let mut rig =
        ThirdPerson::new().with_distance(5.8).with_look_height(1.4).with_angles(0.1, -0.06);
    let right = Action::new("right").with_pair(Key::A, Key::D).with(PadAxis::LeftX);
    let ahead = Action::new("ahead").with_pair(Key::S, Key::W).with(PadAxis::LeftY);
    app.preload(&mut scene)?;

    while let Some(mut frame) = app.next_frame()? {
        let (input, dt) = (frame.input(), frame.dt());
        let way = rig.steer(input, dt).to_world(Vec2::new(right.value(input), ahead.value(input)));
        physics.gait_mut(robot).expect("it is a character").walk(way * 3.0);
        physics.advance(&mut scene, dt);
        for &(door, shut) in &doors {
            let is_near = scene.node(robot).position().distance(shut) < 3.9;
            let goal = shut + Vec3::Y * if is_near { 1.12 } else { 0.0 };
            let position = scene.node(door).position().move_towards(goal, 2.5 * dt);
            // It rolls up into its frame.
            let height = 1.0 - (position.y - shut.y) / 1.15;
            scene.node_mut(door).set_position(position).set_scale(Vec3::new(1.0, height, 1.0));
        }
        rig.update(&mut scene, &physics, camera, robot, dt);
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

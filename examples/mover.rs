//! A ship on a `Mover`, with a camera that chases it. The arrows or the left stick drive and turn,
//! A and D strafe, and Space or the bottom button climbs.

use palmlight::motion::{Angle, Axis, Chase, Direction, Mover, Velocity};
use palmlight::{
    Action, App, Camera, Color, Keep, Key, Light, Material, Mesh, PadAxis, PadButton, Scene, Space,
    Vec2, Vec3,
};

const HOVER: f32 = 0.6;

fn main() -> palmlight::Result<()> {
    let mut app = App::open("mover")?;
    let mut scene = Scene::new();
    scene.set_background(Color::hex(0x80b0e0));
    scene.add_light(Light::sun(Vec3::new(-1.0, -3.0, -2.0)));
    scene.add_mesh(&Mesh::plane(Vec2::splat(120.0), 8), &Material::lit(Color::hex(0x508850)));
    let (post, white) = (Mesh::cuboid(Vec3::new(0.6, 3.0, 0.6)), Material::lit(Color::WHITE));
    for number in 0..64 {
        let cell = Vec3::new((number % 8) as f32 - 3.5, 0.0, (number / 8) as f32 - 3.5);
        scene.add_mesh(&post, &white).set_position(cell * 12.0 + Vec3::Y * 1.5);
    }
    let (ship, orange) = (scene.add_node().id(), Material::lit(Color::hex(0xff8020)));
    scene
        .add_mesh(&Mesh::cuboid(Vec3::new(2.0, 0.1, 0.7)), &orange)
        .set_parent(ship, Keep::Local)?;
    let mut hull = scene.add_mesh(&Mesh::cone(0.35, 2.2, 12), &orange);
    hull.set_parent(ship, Keep::Local)?.pitch(-90f32.to_radians(), Space::Local);
    let camera = scene.add_camera(Camera::perspective(1.0, 0.5, 200.0)).id();

    let drive = Action::new("drive").with_pair(Key::Down, Key::Up).with(PadAxis::LeftY);
    let steer = Action::new("steer").with_pair(Key::Left, Key::Right).with(PadAxis::LeftX);
    let strafe = Action::new("strafe").with_pair(Key::A, Key::D).with(PadAxis::RightX);
    let climb = Action::new("climb").with(Key::Space).with(PadButton::South);
    let (mut mover, mut chase) = (Mover::new().with_friction(2.0), Chase::new().with_height(2.5));
    while let Some(mut frame) = app.next_frame()? {
        let (input, dt) = (frame.input(), frame.dt());
        mover.accelerate(Direction::Forward, drive.value(input));
        mover.accelerate(Direction::Right, strafe.value(input));
        mover.turn(Angle::Heading, -2.0 * steer.value(input) * dt);
        mover.set_angle(Angle::Roll, -0.04 * mover.velocity_of(Velocity::Own).x);
        if mover.position().y <= HOVER {
            mover.set_coordinate(Axis::Y, HOVER).stop_along(Velocity::World, Axis::Y);
        } else {
            mover.accelerate_along(Axis::Y, -0.3);
        }
        mover.accelerate_along(Axis::Y, climb.value(input)).update(&mut scene, ship, dt);
        chase.update(&mut scene, camera, ship, dt);
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

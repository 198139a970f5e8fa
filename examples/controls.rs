//! Actions make one program play with a keyboard, a pad or a touchscreen. Roll the ball with the
//! arrows, the d-pad or the left stick; jump with Space or the bottom button; touch to place it.

use palmlight::{
    Action, App, Camera, Color, Key, Material, Mesh, PadAxis, PadButton, Plane, Scene, Vec2, Vec3,
};

fn main() -> palmlight::Result<()> {
    let across = Action::new("across")
        .with_pair(Key::Left, Key::Right)
        .with_pair(PadButton::Left, PadButton::Right)
        .with(PadAxis::LeftX);
    let ahead = Action::new("ahead")
        .with_pair(Key::Down, Key::Up)
        .with_pair(PadButton::Down, PadButton::Up)
        .with(PadAxis::LeftY);
    let jump = Action::new("jump").with(Key::Space).with(PadButton::South);

    let mut app = App::open("controls")?;
    let mut scene = Scene::new();
    scene.add_default_lights();
    scene.add_mesh(&Mesh::plane(Vec2::splat(8.0), 1), &Material::lit(Color::hex(0x5f8fb0)));
    let ball = scene.add_mesh(&Mesh::sphere(0.5, 32), &Material::lit(Color::hex(0xffb030))).id();
    let mut camera = scene.add_camera(Camera::perspective(0.8, 0.5, 50.0));
    let camera = camera.set_position(Vec3::new(0.0, 6.0, 8.0)).look_at(Vec3::ZERO).id();

    let (mut at, mut rise) = (Vec3::ZERO, 0.0);
    while let Some(mut frame) = app.next_frame()? {
        let (input, dt) = (frame.input(), frame.dt());
        if jump.pressed(input) && at.y == 0.0 {
            rise = 6.0;
            input.pads().for_each(|pad| frame.rumble(pad.number(), 0.5, 0.5, 0.1));
        }
        rise -= 15.0 * dt;
        at += Vec3::new(across.value(input) * 4.0, rise, ahead.value(input) * -4.0) * dt;
        if let Some(touch) = input.touches().first() {
            let ray = scene.projector(camera, frame.viewport())?.ray(touch.position());
            at = ray
                .distance_to(Plane::new(Vec3::ZERO, Vec3::Y))
                .map_or(at, |far| ray.at(far).with_y(0.0));
        }
        at = at.clamp(Vec3::new(-3.5, 0.0, -3.5), Vec3::splat(3.5));
        scene.node_mut(ball).set_position(at + Vec3::Y * 0.5);
        frame.draw(&mut scene, camera)?;
    }
    Ok(())
}

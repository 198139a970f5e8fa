//! A figure walks up stairs, pushes crates and picks up coins. Space or the bottom button jumps,
//! twice, and higher if it is held.

use palmlight::motion::ThirdPerson;
use palmlight::overlay::{Anchor, Menu, MenuEvent, Overlay, TextStyle};
use palmlight::physics::{Body, Character, Event, Physics, Skin};
use palmlight::{
    Action, App, Camera, Color, Keep, Key, Material, Mesh, PadButton, Result, Scene, Vec3,
};

fn build_level(scene: &mut Scene, physics: &mut Physics) -> Result<()> {
    let mut add = |mesh: Mesh, color, position, body: fn(Skin) -> Body| {
        let node = scene.add_mesh(&mesh, &Material::lit(color)).set_position(position).id();
        physics.add(scene, node, &body(Skin::hull_of(scene.node(node))))
    };
    add(Mesh::cuboid(Vec3::new(30.0, 2.0, 30.0)), Color::hex(0x5f8f52), Vec3::NEG_Y, Body::fixed)?;
    for number in 1..=5 {
        let n = number as f32;
        let stair = Mesh::cuboid(Vec3::new(3.0, n * 0.3, 1.0));
        add(stair, Color::gray(0.9 - n * 0.06), Vec3::new(-2.5, n * 0.15, -n), Body::fixed)?;
        let coin = Vec3::new(-2.5, n * 0.3 + 0.8, -n);
        add(Mesh::sphere(0.16, 10), Color::YELLOW, coin, Body::trigger)?;
        let light = |skin| Body::dynamic(skin).with_mass(15.0);
        add(Mesh::cube(0.8), Color::hex(0xc88a4a), Vec3::new(0.6 + n * 0.7, 0.4, -n), light)?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut app = App::open("character")?;
    let (mut scene, mut physics, mut overlay) = (Scene::new(), Physics::new(), Overlay::new());
    scene.set_background(Color::hex(0x9cc4e8));
    scene.add_default_lights();
    build_level(&mut scene, &mut physics)?;

    let hero = scene.add_node().id();
    let trunk = (Mesh::capsule(0.3, 1.7, 12), Color::hex(0xe05070), Vec3::Y * 0.85);
    let pack = (Mesh::cube(0.36), Color::WHITE, Vec3::new(0.0, 1.1, 0.3));
    for (mesh, color, position) in [trunk, pack] {
        let mut part = scene.add_mesh(&mesh, &Material::lit(color));
        part.set_position(position).set_parent(hero, Keep::Local)?;
    }
    physics.add_character(&scene, hero, &Character::new(0.3, 1.7).with_air_jumps(1))?;
    let camera = scene.add_camera(Camera::perspective(0.9, 0.1, 100.0)).id();
    let mut rig = ThirdPerson::new().with_distance(6.0);

    let jump = Action::new("jump").with(Key::Space).with(PadButton::South);
    let mut menu = Menu::new("Paused").with_button(false, "Resume").with_button(true, "Quit");
    let mut coins = 0;

    while let Some(mut frame) = app.next_frame()? {
        match menu.update_as_pause(&frame) {
            Some(MenuEvent::Pressed(true)) => frame.quit(),
            Some(MenuEvent::Pressed(false)) => menu.close(),
            _ => {}
        }
        if !menu.is_open() {
            let (input, dt) = (frame.input(), frame.dt());
            let way = rig.steer(input, dt).to_world(input.movement());
            if let Some(gait) = physics.gait_mut(hero) {
                gait.walk(way * 4.0);
                if jump.pressed(input) {
                    gait.jump(1.0);
                } else if !jump.held(input) {
                    gait.cut_jump();
                }
            }
            physics.advance(&mut scene, dt);
            for &event in physics.events() {
                if let Event::Entered { trigger, body, .. } = event
                    && body == hero
                {
                    scene.remove(trigger);
                    coins += 1;
                }
            }
            if scene.node(hero).position().y < -10.0 {
                scene.node_mut(hero).set_position(Vec3::Y * 3.0);
                rig.snap();
            }
            rig.update(&mut scene, &physics, camera, hero, dt);
        }
        frame.draw(&mut scene, camera)?;
        let style = TextStyle::new().with_size(2).with_shadow();
        overlay.text(Anchor::TopLeft.offset(8.0, -8.0), style, format_args!("{coins} of 5"));
        if menu.is_open() {
            overlay.menu(&menu);
        }
        overlay.draw(&mut frame)?;
    }
    Ok(())
}

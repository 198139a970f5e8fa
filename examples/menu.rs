//! A menu and a HUD over a meadow. Escape or Start hides the menu, and brings it back.

use palmlight::outdoors::{Heightmap, Palette, Sky, Terrain, Vegetation, Weather};
use palmlight::overlay::{Anchor, Menu, MenuEvent, Overlay, Panel, Sprite, TextStyle};
use palmlight::{Action, App, Camera, Color, Key, PadButton, Scene, Space, Texture, Vec2, Vec3};

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Resume,
    Weather,
    Speed,
    Stats,
    Quit,
}

fn main() -> palmlight::Result<()> {
    let mut app = App::open("menu")?;
    let mut scene = Scene::new();
    let hills = Terrain::new(&Heightmap::noise(129, 129, 3)?, Vec3::new(600.0, 50.0, 600.0))?;
    let ground = scene.add_terrain(&hills).id();
    scene.add_vegetation(&Vegetation::trees(), ground)?;
    let sky = scene.add_sky(Sky::new(Palette::EARTH)).id();
    let eye = scene.ground(ground, Vec3::ZERO).unwrap_or_default() + Vec3::Y * 12.0;
    let camera = scene.add_camera(Camera::perspective(0.9, 0.5, 1500.0)).set_position(eye).id();

    let weathers = [Weather::Clear, Weather::Rain, Weather::Snow];
    let mut menu = Menu::new("Paused")
        .with_button(Item::Resume, "Resume")
        .with_choice(Item::Weather, "Weather", ["clear", "rain", "snow"])
        .with_slider(Item::Speed, "Speed", 0.0..=9.0, 1.0, 3.0)
        .with_toggle(Item::Stats, "Statistics", true)
        .with_button(Item::Quit, "Quit")
        .with_place(Anchor::Left.offset(12.0, 0.0));
    let pause = Action::new("pause").with(Key::Escape).with(PadButton::Start);
    let needle = Sprite::new(&Texture::from_fn(32, 32, |x, y| {
        let inside = 6.0 - (x as f32 - 15.5).abs() - (y as f32 - 15.5).abs() * 0.4;
        (if y < 16 { Color::hex(0xff4530) } else { Color::WHITE }).with_alpha(inside)
    })?);

    let (mut overlay, mut is_open, mut heading) = (Overlay::new(), true, 0.0);
    while let Some(mut frame) = app.next_frame()? {
        if pause.pressed(frame.input()) {
            is_open = !is_open;
        } else if is_open {
            match menu.update(&frame) {
                Some(MenuEvent::Pressed(Item::Resume) | MenuEvent::Back) => is_open = false,
                Some(MenuEvent::Pressed(Item::Quit)) => frame.quit(),
                Some(MenuEvent::Changed(Item::Weather, index)) => {
                    if let Some(sky) = scene.sky_mut(sky) {
                        sky.set_weather(weathers[index], 1.0);
                    }
                }
                _ => {}
            }
        }
        let speed = menu.slider(Item::Speed).unwrap_or_default();
        let turn = speed * 0.05 * frame.dt();
        heading += turn;
        scene.node_mut(camera).yaw(turn, Space::World);
        scene.animate_to(frame.time());
        frame.draw(&mut scene, camera)?;

        let compass = Anchor::BottomRight.offset(-24.0, 64.0).with_pivot(Anchor::Center);
        overlay.sprite(compass, &needle.clone().with_rotation(-heading));
        let large = TextStyle::new().with_size(2).with_shadow();
        let degrees = heading.to_degrees() % 360.0;
        overlay.text(
            Anchor::BottomRight.offset(-8.0, 18.0),
            large,
            format_args!("{degrees:03.0}°"),
        );
        let gauge = Panel::new(Vec2::new(76.0, 9.0), Color::BLACK.with_alpha(0.5));
        overlay.panel(Anchor::BottomRight.offset(-8.0, 8.0), gauge.with_border(1.0, Color::WHITE));
        let bar = Anchor::BottomRight.offset(-82.0, 10.0).with_pivot(Anchor::BottomLeft);
        overlay.panel(bar, Panel::new(Vec2::new(speed * 8.0, 5.0), Color::hex(0xffc233)));
        if menu.toggle(Item::Stats) == Some(true) {
            overlay.stats(Anchor::TopRight.offset(-4.0, -4.0), &frame);
        }
        if is_open {
            overlay.menu(&menu);
        }
        overlay.draw(&mut frame)?;
    }
    Ok(())
}

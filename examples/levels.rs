//! Levels that load in the background behind a progress bar, and a save of the level reached. Space or the bottom button goes on.

use palmlight::outdoors::{Heightmap, Palette, Sky, Terrain, Vegetation};
use palmlight::overlay::{Anchor, Overlay, Panel, TextStyle};
use palmlight::{
    Action, App, Camera, Color, Key, LoadProgress, Loading, NodeId, PadButton, Result, Scene, Vec2,
    Vec3,
};

struct Level {
    scene: Scene,
    camera: NodeId,
}

enum Screen {
    Loading(Loading<Result<Level>>),
    Preloading(Level),
    Playing(Level),
}

fn build(number: u32, progress: &LoadProgress) -> Result<Level> {
    let (mut scene, heights) = (Scene::new(), Heightmap::noise(257, 257, number.into())?);
    progress.set(0.4);
    let ground = scene.add_terrain(&Terrain::new(&heights, Vec3::new(600.0, 60.0, 600.0))?).id();
    progress.set(0.8);
    scene.add_vegetation(&Vegetation::trees(), ground)?;
    scene.add_sky(Sky::new(Palette::EARTH));
    let eye = scene.ground(ground, Vec3::ZERO).unwrap_or_default() + Vec3::Y * 14.0;
    let camera = scene.add_camera(Camera::perspective(0.9, 0.5, 1500.0)).set_position(eye).id();
    Ok(Level { scene, camera })
}

fn main() -> Result<()> {
    let mut app = App::open("palmlight-levels")?;
    let mut number: u32 = app.saves().load("level")?.unwrap_or(1);
    let load = |number| {
        Screen::Loading(Loading::start_with_progress(move |progress| build(number, &progress)))
    };
    let next = Action::new("next").with(Key::Space).with(PadButton::South);
    let (mut screen, mut overlay, style) =
        (load(number), Overlay::new(), TextStyle::new().with_shadow());
    while let Some(mut frame) = app.next_frame()? {
        let mut show_progress = |share: f32| {
            overlay.fill(Color::BLACK);
            let bar = Anchor::Center.offset(-100.0, 0.0).with_pivot(Anchor::Left);
            overlay.panel(bar, Panel::new(Vec2::new(200.0 * share, 6.0), Color::WHITE));
        };
        screen = match screen {
            Screen::Loading(mut loading) => {
                let level = loading.poll(&mut frame)?.transpose()?;
                show_progress(0.7 * loading.progress());
                level.map_or(Screen::Loading(loading), Screen::Preloading)
            }
            Screen::Preloading(mut level) => {
                let share = frame.preload(&mut level.scene)?;
                show_progress(0.7 + 0.3 * share);
                if share < 1.0 { Screen::Preloading(level) } else { Screen::Playing(level) }
            }
            Screen::Playing(_) if next.pressed(frame.input()) => {
                show_progress(0.0);
                number += 1;
                frame.saves().store("level", &number)?;
                load(number)
            }
            Screen::Playing(mut level) => {
                level.scene.animate(frame.dt());
                frame.draw(&mut level.scene, level.camera)?;
                overlay.text(
                    Anchor::Bottom.offset(0.0, 8.0),
                    style,
                    format_args!("{} goes on", next.prompt(frame.input())),
                );
                Screen::Playing(level)
            }
        };
        overlay.text(
            Anchor::Top.offset(0.0, -8.0),
            style.with_size(2),
            format_args!("Level {number}"),
        );
        overlay.draw(&mut frame)?;
    }
    Ok(())
}

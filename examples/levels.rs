//! Levels that load in the background behind a progress bar, and a save of the level reached. Space or the bottom button goes on.

use palmlight::outdoors::{Heightmap, Palette, Sky, Terrain, Vegetation};
use palmlight::overlay::{Anchor, Overlay, Panel, TextStyle};
use palmlight::{
    Action, App, Camera, Color, Key, LevelLoader, LoadProgress, NodeId, PadButton, Result, Scene,
    Vec2, Vec3,
};

struct Level {
    scene: Scene,
    camera: NodeId,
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
    let mut number = app.saves().load_or_default::<u32>("level").max(1);
    let load =
        |number| LevelLoader::start(move |it| build(number, &it), |it| (&mut it.scene, it.camera));
    let next = Action::new("next").with(Key::Space).with(PadButton::South);
    let (mut loader, mut overlay, style) =
        (load(number), Overlay::new(), TextStyle::new().with_shadow());
    while let Some(mut frame) = app.next_frame()? {
        if loader.level().is_some() && next.pressed(frame.input()) {
            number += 1;
            frame.saves().store("level", &number)?;
            loader = load(number);
        }
        if let Some(level) = loader.poll(&mut frame)? {
            level.scene.animate(frame.dt());
            frame.draw(&mut level.scene, level.camera)?;
            let prompt = next.prompt(frame.input());
            overlay.text(Anchor::Bottom.offset(0.0, 8.0), style, format_args!("{prompt} goes on"));
        } else {
            overlay.fill(Color::BLACK);
            let bar = Anchor::Center.offset(-100.0, 0.0).with_pivot(Anchor::Left);
            overlay.panel(bar, Panel::new(Vec2::new(200.0 * loader.progress(), 6.0), Color::WHITE));
        }
        overlay.text(
            Anchor::Top.offset(0.0, -8.0),
            style.with_size(2),
            format_args!("Level {number}"),
        );
        overlay.draw(&mut frame)?;
    }
    Ok(())
}

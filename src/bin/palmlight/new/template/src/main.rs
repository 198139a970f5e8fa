//! The loop, the pause menu and the save.

#[cfg(test)]
mod tests;
mod world;

use palmlight::audio::Group;
use palmlight::overlay::{Anchor, Menu, MenuEvent, Overlay, TextStyle};
use palmlight::{App, Color, Frame, Result, Shadows};
use serde::{Deserialize, Serialize};
use world::World;

/// The saves' folder is named after it.
const TITLE: &str = "Starter";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)] // so that a save still loads once you add a field
struct Save {
    coins: Vec<String>,
    /// `None` until the player sets it.
    music: Option<f32>,
    effects: Option<f32>,
    shadows: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Row {
    Resume,
    Music,
    Effects,
    Shadows,
    Restart,
    Quit,
}

struct Game {
    world: World,
    save: Save,
    menu: Menu<Row>,
    overlay: Overlay,
}

impl Game {
    fn new(app: &mut App) -> Result<Self> {
        let save: Save = app.saves().load_or_default("game");
        let menu = Menu::new("Paused")
            .with_button(Row::Resume, "Resume")
            .with_slider(Row::Music, "Music", 0.0..=1.0, 0.1, save.music.unwrap_or(0.7))
            .with_slider(Row::Effects, "Effects", 0.0..=1.0, 0.1, save.effects.unwrap_or(1.0))
            .with_toggle(Row::Shadows, "Shadows", save.shadows.unwrap_or(true))
            .with_button(Row::Restart, "Start again")
            .with_button(Row::Quit, "Quit");
        let mut world = World::load()?;
        app.preload(&mut world.scene)?;
        world.start(&save.coins);
        app.audio().music("assets/music.wav")?.with_fade(1.0);
        Ok(Self { world, save, menu, overlay: Overlay::new() })
    }

    fn play(&mut self, frame: &mut Frame) -> Result<()> {
        let Self { world, save, menu, overlay } = self;
        let event = menu.update_as_pause(frame);
        let mut has_changed = matches!(event, Some(MenuEvent::Slid(_) | MenuEvent::Toggled(..)));
        match event {
            Some(MenuEvent::Pressed(Row::Resume)) => menu.close(),
            Some(MenuEvent::Pressed(Row::Quit)) => frame.quit(),
            Some(MenuEvent::Pressed(Row::Restart)) => {
                (save.coins, has_changed) = (Vec::new(), true);
                world.start(&save.coins);
                menu.close();
            }
            _ => {}
        }
        if !menu.is_open()
            && let Some(coin) = world.advance(frame)
        {
            save.coins.push(coin);
            has_changed = true;
        }
        (save.music, save.effects) = (menu.slider(Row::Music), menu.slider(Row::Effects));
        save.shadows = menu.toggle(Row::Shadows);
        if has_changed {
            _ = frame.saves().store("game", save); // a failure is printed, and the game goes on
        }
        frame.audio().set_volume(Group::Music, save.music.unwrap_or_default());
        frame.audio().set_volume(Group::Effects, save.effects.unwrap_or_default());
        let shadows = Shadows::new().with_distance(18.0).with_taps(2);
        world.scene.set_shadows((save.shadows == Some(true)).then_some(shadows));

        frame.draw(&mut world.scene, world.camera)?;
        let style = TextStyle::new().with_size(2).with_color(Color::hex(0xffe060)).with_shadow();
        let corner = Anchor::TopLeft.offset(8.0, -8.0);
        match world.coins_left() {
            0 => overlay.text(corner, style, "You have them all!"),
            left => overlay.text(corner, style, format_args!("{left} to go")),
        }
        if menu.is_open() {
            overlay.menu(menu);
        }
        overlay.draw(frame)
    }
}

fn main() -> Result<()> {
    let mut app = App::open(TITLE)?;
    let mut game = Game::new(&mut app)?;
    while let Some(mut frame) = app.next_frame()? {
        game.play(&mut frame)?;
    }
    Ok(())
}

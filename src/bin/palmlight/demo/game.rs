//! The screens of the game, and the ways between them.

use super::cameras::{CameraMode, Cameras};
use super::driver::{Autopilot, Player};
use super::hud::{self, ACCENT, Hud};
use super::menus::{self, Item, Menus};
use super::race::{Race, RaceEvent};
use super::sounds::{self, Sounds};
use super::world::World;
use palmlight::audio::{Audio, Group};
use palmlight::overlay::{Align, Anchor, Menu, MenuEvent, Overlay, Panel};
use palmlight::{Color, Frame, Result, Vec2};
use std::fmt::Display;
use std::io::{self, Write};

const COUNTDOWN: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameState {
    /// The autopilot races behind it.
    Title,
    /// The autopilot races, with no menu, until the game is quit.
    Watching,
    Racing,
    Paused,
    Results,
}

pub struct Game {
    world: World,
    screen: GameState,
    /// They open over the title or the pause.
    shows_settings: bool,
    view: CameraMode,
    player: Player,
    autopilot: Autopilot,
    cameras: Cameras,
    menus: Menus,
    hud: Hud,
    overlay: Overlay,
    sounds: Sounds,
}

impl Game {
    pub fn new(mut world: World, screen: GameState, audio: &mut Audio) -> Result<Self> {
        Ok(Self {
            screen,
            shows_settings: false,
            view: CameraMode::Chase,
            player: Player::new(),
            autopilot: Autopilot::default(),
            cameras: Cameras::new(&mut world),
            menus: Menus::new(world.scenery.conditions),
            hud: Hud::new(&world.course)?,
            overlay: Overlay::new(),
            sounds: Sounds::new(audio, &world)?,
            world,
        })
    }

    pub fn play(&mut self, frame: &mut Frame) -> Result<()> {
        if frame.index() == 0 {
            self.world.scenery.clock = frame.time();
            self.go_to(self.screen);
        }
        let before = (self.screen, self.shows_settings);
        self.read_buttons(frame)?;
        if (self.screen, self.shows_settings) != before {
            // A menu ignores its first frame, which should be this one, so that no press is lost.
            let opened = Self::menu(&mut self.menus, self.screen, self.shows_settings);
            opened.and_then(|menu| menu.update(frame));
        }
        let dt = if self.screen == GameState::Paused { 0.0 } else { frame.dt() };

        self.drive(frame, dt)?;
        let parades = matches!(self.screen, GameState::Title | GameState::Results);
        self.cameras.update(
            &mut self.world,
            if parades { CameraMode::Orbit } else { self.view },
            dt,
        );
        frame.draw(&mut self.world.scene, self.cameras.node)?;
        self.fill_overlay(frame);
        self.overlay.draw(frame)
    }

    fn go_to(&mut self, screen: GameState) {
        self.screen = screen;
        self.menus.title.set_focus(Item::Race);
        self.menus.pause.set_focus(Item::Resume);
        self.menus.results.set_focus(Item::Race);
        report(format_args!("{screen:?}"));
    }

    fn line_up(&mut self, screen: GameState) -> Result<()> {
        self.world.line_up(if screen == GameState::Racing { COUNTDOWN } else { 0.0 })?;
        self.cameras.cut();
        self.hud.announce(None, 0.0);
        self.go_to(screen);
        Ok(())
    }

    fn menu(menus: &mut Menus, screen: GameState, shows_settings: bool) -> Option<&mut Menu<Item>> {
        match screen {
            _ if shows_settings => Some(&mut menus.settings),
            GameState::Title => Some(&mut menus.title),
            GameState::Paused => Some(&mut menus.pause),
            GameState::Results => Some(&mut menus.results),
            GameState::Racing | GameState::Watching => None,
        }
    }

    fn read_buttons(&mut self, frame: &mut Frame) -> Result<()> {
        let pauses = self.player.pause.pressed(frame.input());
        let Some(menu) = Self::menu(&mut self.menus, self.screen, self.shows_settings) else {
            if self.player.view.pressed(frame.input()) {
                self.view = if self.view == CameraMode::Chase {
                    CameraMode::Cockpit
                } else {
                    CameraMode::Chase
                };
            }
            match self.screen {
                GameState::Racing if pauses || frame.was_interrupted() => {
                    self.go_to(GameState::Paused)
                }
                GameState::Watching if pauses => frame.quit(),
                _ => {}
            }
            return Ok(());
        };
        // The buttons that drive also work a menu, and a player is still pressing them at the line.
        if self.screen == GameState::Results
            && self.world.race.lap_time(self.world.physics.time()).0 < 1.5
        {
            return Ok(());
        }
        let pressed = match menu
            .update(frame)
            .inspect(|event| self.sounds.menu(frame.audio(), event))
        {
            Some(MenuEvent::Pressed(item)) => item,
            Some(MenuEvent::Changed(item @ (Item::Music | Item::Effects), level)) => {
                let group = if item == Item::Music { Group::Music } else { Group::Effects };
                sounds::set_volume(frame.audio(), group, level);
                return Ok(());
            }
            Some(MenuEvent::Changed(item, choice)) => {
                self.world.physics.set_skins_visible(self.menus.is_on(Item::Skins));
                let conditions = menus::changed(self.world.scenery.conditions, item, choice);
                return self.world.set_conditions(conditions);
            }
            Some(MenuEvent::Back) => Item::Back,
            _ if pauses && (self.shows_settings || self.screen == GameState::Paused) => Item::Back,
            _ if pauses => Item::Race,
            _ => return Ok(()),
        };
        match (pressed, self.screen) {
            (Item::Back, _) if self.shows_settings => self.shows_settings = false,
            (Item::Back | Item::Resume, GameState::Paused) => self.go_to(GameState::Racing),
            (Item::Back, GameState::Title) => self.menus.title.set_focus(Item::Quit),
            (Item::Back | Item::Title, _) => self.line_up(GameState::Title)?,
            (Item::Race, _) => self.line_up(GameState::Racing)?,
            (Item::Settings, _) => {
                self.shows_settings = true;
                self.menus.settings.set_focus(Item::Weather);
            }
            (Item::Quit, _) => frame.quit(),
            _ => {}
        }
        Ok(())
    }

    fn drive(&mut self, frame: &mut Frame, dt: f32) -> Result<()> {
        let driver_input = match self.screen {
            GameState::Racing => self.player.drive(frame.input()),
            GameState::Paused => Default::default(),
            _ => self.autopilot.drive(&self.world, dt),
        };
        let outcome = self.world.advance(driver_input, dt)?;
        self.sounds.follow(frame.audio(), &self.world, outcome, dt);
        if outcome.has_respawned {
            self.cameras.cut();
        }
        if outcome.jolt > 0.15 && self.screen == GameState::Racing {
            frame.rumble(0, outcome.jolt, 0.5, 0.15);
        }
        let (Some(race_event), now) = (outcome.race_event, self.world.physics.time()) else {
            return Ok(());
        };
        self.hud.announce(Some(race_event), now);
        if let (RaceEvent::Lap { number, time }, GameState::Racing | GameState::Watching) =
            (race_event, self.screen)
        {
            report(format_args!("Lap {number}: {time}"));
        }
        match self.screen {
            GameState::Racing if self.world.race.is_over() => self.go_to(GameState::Results),
            GameState::Watching if self.world.race.is_over() => {
                self.world.race = Race::starting_at(now)
            }
            _ => {}
        }
        Ok(())
    }

    fn fill_overlay(&mut self, frame: &Frame) {
        let (overlay, style) = (&mut self.overlay, hud::style());
        match self.screen {
            GameState::Title if self.shows_settings => {}
            GameState::Title => {
                overlay.text(Anchor::TopLeft.offset(16.0, -16.0), style.with_size(2), "PALMLIGHT");
                let name = style.with_size(4).with_color(ACCENT);
                overlay.text(Anchor::TopLeft.offset(14.0, -36.0), name, "KART");
            }
            GameState::Results => {
                let race = &self.world.race;
                let board = Panel::new(Vec2::new(176.0, 112.0), Color::BLACK.with_alpha(0.6));
                overlay.panel(Anchor::Top.offset(0.0, -16.0), board);
                let heading = style.with_size(2).with_color(ACCENT);
                overlay.text(Anchor::Top.offset(0.0, -22.0), heading, "FINISHED");
                for (number, &time) in (1..).zip(race.laps()) {
                    let color = if Some(time) == race.best() { ACCENT } else { Color::WHITE };
                    let place = Anchor::Top.offset(0.0, -38.0 - 15.0 * number as f32);
                    overlay.text(
                        place,
                        style.with_color(color),
                        format_args!("Lap {number}  {time}"),
                    );
                }
                let total = race.total();
                overlay.text(
                    Anchor::Top.offset(0.0, -104.0),
                    style,
                    format_args!("Total  {total}"),
                );
            }
            GameState::Paused => self.hud.show(overlay, &self.world),
            GameState::Racing | GameState::Watching => {
                self.hud.show(overlay, &self.world);
                self.hud.show_message(overlay, &self.world);
            }
        }
        if self.screen == GameState::Racing
            && self.world.race.elapsed(self.world.physics.time()) < 0.0
        {
            let hint = match frame.input().pads().next() {
                Some(_) => "▼ go  ◀ brake  ▶ boost  ▲ view\n(the four face buttons)",
                None => "Arrows drive, Space boosts\nC view, R rescue",
            };
            overlay.text(Anchor::Center.offset(0.0, 10.0), style.with_align(Align::Center), hint);
        }
        if self.menus.is_on(Item::Figures) {
            overlay.stats(Anchor::TopLeft.offset(8.0, -36.0), frame);
        }
        if let Some(menu) = Self::menu(&mut self.menus, self.screen, self.shows_settings) {
            overlay.menu(menu);
        }
    }
}

/// A line for the terminal. A race goes on even if nobody reads them.
fn report(line: impl Display) {
    let _ = writeln!(io::stdout(), "{line}");
}

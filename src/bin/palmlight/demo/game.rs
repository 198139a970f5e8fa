//! The screens of the game, and the ways between them.

use super::cameras::{CameraMode, Cameras};
use super::driver::{Autopilot, Player};
use super::hud::{self, ACCENT, Hud};
use super::menus::{Item, Menus};
use super::profile::{self, BestLaps, Settings};
use super::race::{Race, RaceEvent};
use super::sounds::{self, Sounds};
use super::world::World;
use palmlight::audio::{Audio, Group};
use palmlight::overlay::{Align, Anchor, Menu, MenuEvent, Overlay, Panel};
use palmlight::{App, Color, Frame, Result, Vec2};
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

/// What opens over the title or the pause.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Settings,
    Controls,
}

pub struct Game {
    world: World,
    /// The heightmap's name, or nothing for the usual one.
    track: String,
    settings: Settings,
    best_laps: BestLaps,
    /// Whether the last store could not be written.
    is_unsaved: bool,
    screen: GameState,
    page: Option<Page>,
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
    pub fn new(
        mut world: World,
        track: String,
        screen: GameState,
        settings: Settings,
        app: &mut App,
    ) -> Result<Self> {
        let (mut player, mut best_laps) = (Player::new(), BestLaps::default());
        if screen != GameState::Watching {
            player.bind(&app.saves().load_or_default(profile::CONTROLS));
            best_laps = app.saves().load_or_default(profile::BEST_LAPS);
        }
        let mut game = Self {
            screen,
            page: None,
            view: CameraMode::Chase,
            autopilot: Autopilot::default(),
            cameras: Cameras::new(&mut world),
            menus: Menus::new(&settings, world.scenery.conditions, &player)?,
            hud: Hud::new(&world.course)?,
            overlay: Overlay::new(),
            sounds: Sounds::new(app.audio(), &world)?,
            is_unsaved: false,
            world,
            track,
            settings,
            best_laps,
            player,
        };
        game.apply_settings(app.audio());
        Ok(game)
    }

    fn apply_settings(&mut self, audio: &mut Audio) {
        sounds::set_volume(audio, Group::Music, self.settings.music);
        sounds::set_volume(audio, Group::Effects, self.settings.effects);
        self.world.physics.set_skins_visible(self.settings.shows_skins);
    }

    fn change_setting(&mut self, item: Item, frame: &mut Frame) -> Result<()> {
        let mut conditions = self.world.scenery.conditions;
        self.menus.read(item, &mut self.settings, &mut conditions);
        self.apply_settings(frame.audio());
        self.is_unsaved = frame.saves().store(profile::SETTINGS, &self.settings).is_err();
        if conditions == self.world.scenery.conditions {
            Ok(())
        } else {
            self.world.set_conditions(conditions)
        }
    }

    fn store_bindings(&mut self, frame: &mut Frame) {
        self.is_unsaved = frame.saves().store(profile::CONTROLS, &self.player.bindings()).is_err();
    }

    pub fn play(&mut self, frame: &mut Frame) -> Result<()> {
        if frame.index() == 0 {
            self.world.scenery.clock = frame.time();
            self.go_to(self.screen);
        }
        let before = (self.screen, self.page);
        self.read_buttons(frame)?;
        if (self.screen, self.page) != before {
            // A menu ignores its first frame, which should be this one, so that no press is lost.
            let opened = Self::menu(&mut self.menus, self.screen, self.page);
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
        self.is_unsaved |= frame.saves().check().is_err();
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

    fn menu(menus: &mut Menus, screen: GameState, page: Option<Page>) -> Option<&mut Menu<Item>> {
        match screen {
            _ if page == Some(Page::Settings) => Some(&mut menus.settings),
            _ if page == Some(Page::Controls) => Some(&mut menus.controls),
            GameState::Title => Some(&mut menus.title),
            GameState::Paused => Some(&mut menus.pause),
            GameState::Results => Some(&mut menus.results),
            GameState::Racing | GameState::Watching => None,
        }
    }

    fn read_buttons(&mut self, frame: &mut Frame) -> Result<()> {
        let pauses = self.player.pause.pressed(frame.input());
        let Some(menu) = Self::menu(&mut self.menus, self.screen, self.page) else {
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
        let pauses = pauses && !menu.is_rebinding();
        let pressed = match menu
            .update(frame)
            .inspect(|event| self.sounds.menu(frame.audio(), event))
        {
            Some(MenuEvent::Pressed(item)) => item,
            Some(
                MenuEvent::Changed(item, _) | MenuEvent::Toggled(item, _) | MenuEvent::Slid(item),
            ) => {
                return self.change_setting(item, frame);
            }
            Some(MenuEvent::Rebound(_)) => {
                self.store_bindings(frame);
                return Ok(());
            }
            Some(MenuEvent::Back) => Item::Back,
            _ if pauses && (self.page.is_some() || self.screen == GameState::Paused) => Item::Back,
            _ if pauses => Item::Race,
            _ => return Ok(()),
        };
        match (pressed, self.screen) {
            (Item::Back, _) if self.page == Some(Page::Controls) => {
                self.page = Some(Page::Settings)
            }
            (Item::Back, _) if self.page.is_some() => self.page = None,
            (Item::Back | Item::Resume, GameState::Paused) => self.go_to(GameState::Racing),
            (Item::Back, GameState::Title) => self.menus.title.set_focus(Item::Quit),
            (Item::Back | Item::Title, _) => self.line_up(GameState::Title)?,
            (Item::Race, _) => self.line_up(GameState::Racing)?,
            (Item::Settings, _) => {
                self.page = Some(Page::Settings);
                self.menus.settings.set_focus(Item::Weather);
            }
            (Item::Controls, _) => {
                self.page = Some(Page::Controls);
                self.menus.controls.set_focus(Item::Binding("Left"));
            }
            (Item::Defaults, _) => {
                self.player.bind(&Player::new().bindings());
                self.store_bindings(frame);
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
            if self.screen == GameState::Racing
                && self.best_laps.add(&self.track, self.settings.planet, time)
            {
                self.is_unsaved = frame.saves().store(profile::BEST_LAPS, &self.best_laps).is_err();
            }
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
        let record = self.best_laps.get(&self.track, self.settings.planet);
        match self.screen {
            GameState::Title if self.page.is_some() => {}
            GameState::Title => {
                overlay.text(Anchor::TopLeft.offset(16.0, -16.0), style.with_size(2), "PALMLIGHT");
                let name = style.with_size(4).with_color(ACCENT);
                overlay.text(Anchor::TopLeft.offset(14.0, -36.0), name, "KART");
                if let Some(time) = record {
                    overlay.text(
                        Anchor::BottomLeft.offset(16.0, 16.0),
                        style,
                        format_args!("Best lap {time}"),
                    );
                }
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
            GameState::Paused => self.hud.show(overlay, &self.world, record),
            GameState::Racing | GameState::Watching => {
                self.hud.show(overlay, &self.world, record);
                self.hud.show_message(overlay, &self.world);
            }
        }
        if self.screen == GameState::Racing
            && self.world.race.elapsed(self.world.physics.time()) < 0.0
        {
            let Player { throttle, brake, boost, view, respawn, .. } = &self.player;
            let [go, brake, boost, view, rescue] =
                [throttle, brake, boost, view, respawn].map(|it| it.prompt(frame.input()));
            let hint = format_args!(
                "{go} go   {brake} brake   {boost} boost\n{view} view   {rescue} rescue"
            );
            overlay.text(
                Anchor::Center.offset(0.0, 10.0),
                style.with_align(Align::Center).with_wrap(310.0),
                hint,
            );
        }
        if self.settings.shows_figures {
            overlay.stats(Anchor::TopLeft.offset(8.0, -36.0), frame);
        }
        if let Some(menu) = Self::menu(&mut self.menus, self.screen, self.page) {
            overlay.menu(menu);
            if self.is_unsaved {
                overlay.text(
                    Anchor::Bottom.offset(0.0, 2.0),
                    style.with_color(hud::WARNING),
                    "Could not save",
                );
            }
        }
    }
}

/// A line for the terminal. A race goes on even if nobody reads them.
fn report(line: impl Display) {
    let _ = writeln!(io::stdout(), "{line}");
}

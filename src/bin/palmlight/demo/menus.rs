//! The game's menus, and their theme.

use super::driver::Player;
use super::hud::ACCENT;
use super::profile::{Settings, WEATHERS};
use super::scenery::{Conditions, Planet};
use palmlight::overlay::{Anchor, Menu, Sprite, Theme};
use palmlight::{Color, Filter, Mipmaps, Result, Texture};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Race,
    Resume,
    Settings,
    Title,
    Quit,
    Back,
    Weather,
    Hour,
    Planet,
    Skins,
    Figures,
    Music,
    Effects,
    Controls,
    Binding(&'static str),
    Defaults,
}

const PLANETS: [(&str, Planet); 2] = [("Earth", Planet::Earth), ("Mars", Planet::Mars)];

pub struct Menus {
    pub title: Menu<Item>,
    pub pause: Menu<Item>,
    pub results: Menu<Item>,
    pub settings: Menu<Item>,
    pub controls: Menu<Item>,
}

/// Asphalt with cut corners, a chequered flag in two of them, and a slanted bar for the focus.
fn theme() -> Result<Theme> {
    let panel = |x: u32, y: u32| {
        let (across, down) = (x.min(47 - x), y.min(47 - y));
        let depth = across.min(down).min((across + down).saturating_sub(3));
        let is_flag = (x < 24) == (y < 24) && down < 7 && across < 22 - down / 2 * 2;
        match depth {
            _ if across + down < 3 => Color::TRANSPARENT,
            0 => ACCENT,
            _ if is_flag && ((across - 1) / 3 + (down - 1) / 3) % 2 == 0 => Color::gray(0.92),
            _ => Color::hex(0x14161c).with_alpha(0.9),
        }
    };
    let bar = |x: u32, y: u32| {
        if (4..32).contains(&(x * 2 + y / 4)) { ACCENT } else { Color::TRANSPARENT }
    };
    // One sheet for both, so that they share a draw call.
    let sheet = Texture::from_fn(64, 64, |x, y| match (x < 48, y) {
        (true, ..48) => panel(x, y),
        (false, ..19) => bar(x - 48, y),
        _ => Color::TRANSPARENT,
    })?;
    let sheet = Sprite::new(&sheet.with_filter(Filter::Nearest).with_mipmaps(Mipmaps::Off));
    let panel = sheet.clone().with_region(0, 0, 48, 48).with_nine_slice(23, 8, 23, 8);
    let bar = sheet.with_region(48, 0, 16, 19).with_nine_slice(3, 0, 3, 0);
    Ok(Theme::new().with_accent(ACCENT).with_panel(&panel).with_focus_bar(&bar).with_padding(1.0))
}

impl Menus {
    pub fn new(settings: &Settings, conditions: Conditions, player: &Player) -> Result<Self> {
        let theme = theme()?;
        let menu = |title: &str, buttons: &[(Item, &str)]| {
            let menu = Menu::new(title).with_theme(&theme);
            buttons.iter().fold(menu, |menu, &(item, label)| menu.with_button(item, label))
        };
        let hours = (0..24).map(|hour| format!("{hour}:00"));
        let mut options = menu("Settings", &[])
            .with_choice(Item::Weather, "Weather", WEATHERS.map(|(name, _)| name))
            .with_choice(Item::Hour, "Hour", ["passing".to_owned()].into_iter().chain(hours))
            .with_choice(Item::Planet, "Planet", PLANETS.map(|(name, _)| name))
            .with_toggle(Item::Skins, "Collision skins", settings.shows_skins)
            .with_toggle(Item::Figures, "Figures", settings.shows_figures)
            .with_slider(Item::Music, "Music", 0.0..=1.0, 0.1, settings.music)
            .with_slider(Item::Effects, "Effects", 0.0..=1.0, 0.1, settings.effects)
            .with_button(Item::Controls, "Controls")
            .with_button(Item::Back, "Back");
        let weather = WEATHERS.iter().position(|&(_, weather)| weather == conditions.weather);
        options.set_choice(Item::Weather, weather.unwrap_or_default());
        options.set_choice(Item::Hour, conditions.hour.map_or(0, |hour| hour as usize % 24 + 1));
        options.set_choice(Item::Planet, conditions.planet as usize);

        let rows = [
            ("Right", &player.steering),
            ("Go", &player.throttle),
            ("Brake", &player.brake),
            ("Boost", &player.boost),
            ("View", &player.view),
            ("Rescue", &player.respawn),
        ];
        let controls = menu("Controls", &[]).with_reversed_binding(
            Item::Binding("Left"),
            "Left",
            &player.steering,
        );
        let controls = rows.into_iter().fold(controls, |menu, (label, action)| {
            menu.with_binding(Item::Binding(label), label, action)
        });

        let (open, leave) = ((Item::Settings, "Settings"), (Item::Title, "Main menu"));
        Ok(Self {
            title: menu("", &[(Item::Race, "Race"), open, (Item::Quit, "Quit")])
                .with_place(Anchor::Left.offset(16.0, -34.0)),
            pause: menu(
                "Paused",
                &[(Item::Resume, "Resume"), (Item::Race, "Restart"), open, leave],
            ),
            results: menu("", &[(Item::Race, "Race again"), leave])
                .with_place(Anchor::Bottom.offset(0.0, 16.0)),
            settings: options,
            controls: controls
                .with_button(Item::Defaults, "Defaults")
                .with_button(Item::Back, "Back"),
        })
    }

    /// Takes over the row of the settings that has changed.
    pub fn read(&self, item: Item, settings: &mut Settings, conditions: &mut Conditions) {
        let menu = &self.settings;
        let (choice, is_on, level) = (
            menu.choice(item).unwrap_or(0),
            menu.toggle(item) == Some(true),
            menu.slider(item).unwrap_or(1.0),
        );
        match item {
            Item::Weather => {
                (settings.weather, conditions.weather) =
                    (WEATHERS[choice].0.into(), WEATHERS[choice].1)
            }
            Item::Hour => {
                settings.hour = choice.checked_sub(1).map(|hour| hour as u8);
                conditions.hour = settings.hour.map(f32::from);
            }
            Item::Planet => {
                (settings.planet, conditions.planet) = (PLANETS[choice].1, PLANETS[choice].1)
            }
            Item::Skins => settings.shows_skins = is_on,
            Item::Figures => settings.shows_figures = is_on,
            Item::Music => settings.music = level,
            Item::Effects => settings.effects = level,
            _ => {}
        }
    }
}

//! The game's menus, and the settings that one of them holds.

use super::hud::ACCENT;
use super::scenery::{Conditions, Planet};
use palmlight::outdoors::Weather;
use palmlight::overlay::{Anchor, Menu};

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
}

pub const WEATHERS: [(&str, Option<Weather>); 4] = [
    ("changing", None),
    ("clear", Some(Weather::Clear)),
    ("rain", Some(Weather::Rain)),
    ("snow", Some(Weather::Snow)),
];
const PLANETS: [(&str, Planet); 2] = [("Earth", Planet::Earth), ("Mars", Planet::Mars)];

pub struct Menus {
    pub title: Menu<Item>,
    pub pause: Menu<Item>,
    pub results: Menu<Item>,
    pub settings: Menu<Item>,
}

impl Menus {
    pub fn new(conditions: Conditions) -> Self {
        let menu = |title: &str, buttons: &[(Item, &str)]| {
            let menu = Menu::new(title).with_accent(ACCENT);
            buttons.iter().fold(menu, |menu, &(item, label)| menu.with_button(item, label))
        };
        let hours = (0..24).map(|hour| format!("{hour}:00"));
        let levels = || (0..=10).map(|level| format!("{}%", level * 10));
        let mut settings = menu("Settings", &[])
            .with_choice(Item::Weather, "Weather", WEATHERS.map(|(name, _)| name))
            .with_choice(Item::Hour, "Hour", ["passing".to_owned()].into_iter().chain(hours))
            .with_choice(Item::Planet, "Planet", PLANETS.map(|(name, _)| name))
            .with_choice(Item::Skins, "Collision skins", ["off", "on"])
            .with_choice(Item::Figures, "Figures", ["off", "on"])
            .with_choice(Item::Music, "Music", levels())
            .with_choice(Item::Effects, "Effects", levels())
            .with_button(Item::Back, "Back");
        [Item::Music, Item::Effects].into_iter().for_each(|item| settings.set_choice(item, 10));
        let weather = WEATHERS.iter().position(|&(_, weather)| weather == conditions.weather);
        settings.set_choice(Item::Weather, weather.unwrap_or_default());
        settings.set_choice(Item::Hour, conditions.hour.map_or(0, |hour| hour as usize % 24 + 1));

        let (options, leave) = ((Item::Settings, "Settings"), (Item::Title, "Main menu"));
        Self {
            title: menu("", &[(Item::Race, "Race"), options, (Item::Quit, "Quit")])
                .with_place(Anchor::Left.offset(16.0, -34.0)),
            pause: menu(
                "Paused",
                &[(Item::Resume, "Resume"), (Item::Race, "Restart"), options, leave],
            ),
            results: menu("", &[(Item::Race, "Race again"), leave])
                .with_place(Anchor::Bottom.offset(0.0, 16.0)),
            settings,
        }
    }

    pub fn is_on(&self, item: Item) -> bool {
        self.settings.choice(item) == Some(1)
    }
}

/// The conditions once a setting has been changed to its choice of this number.
pub fn changed(conditions: Conditions, item: Item, choice: usize) -> Conditions {
    match item {
        Item::Weather => Conditions { weather: WEATHERS[choice].1, ..conditions },
        Item::Hour => {
            Conditions { hour: choice.checked_sub(1).map(|hour| hour as f32), ..conditions }
        }
        Item::Planet => Conditions { planet: PLANETS[choice].1, ..conditions },
        _ => conditions,
    }
}

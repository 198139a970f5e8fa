//! What the game keeps from one run to the next.

use super::race::Time;
use super::scenery::{Conditions, Planet};
use palmlight::outdoors::Weather;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const SETTINGS: &str = "settings";
pub const BEST_LAPS: &str = "best-laps";
pub const CONTROLS: &str = "controls";

pub const WEATHERS: [(&str, Option<Weather>); 4] = [
    ("changing", None),
    ("clear", Some(Weather::Clear)),
    ("rain", Some(Weather::Rain)),
    ("snow", Some(Weather::Snow)),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// One of the names of [`WEATHERS`].
    pub weather: String,
    pub hour: Option<u8>,
    pub planet: Planet,
    pub shows_skins: bool,
    pub shows_figures: bool,
    pub music: f32,
    pub effects: f32,
}

impl Default for Settings {
    fn default() -> Self {
        let (weather, planet) = (WEATHERS[0].0.into(), Planet::Earth);
        Self {
            weather,
            hour: None,
            planet,
            shows_skins: false,
            shows_figures: false,
            music: 1.0,
            effects: 1.0,
        }
    }
}

pub fn weather_named(name: &str) -> Option<Weather> {
    WEATHERS.iter().find(|(own, _)| *own == name)?.1
}

impl Settings {
    /// The flags hold for one run, and beat what is stored.
    pub fn conditions(&self, flags: Conditions) -> Conditions {
        let hour = self.hour.map(|hour| f32::from(hour % 24));
        Conditions {
            weather: flags.weather.or(weather_named(&self.weather)),
            hour: flags.hour.or(hour),
            planet: self.planet,
        }
    }
}

/// The fastest lap of each track on each planet.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BestLaps(BTreeMap<String, BTreeMap<Planet, Time>>);

impl BestLaps {
    pub fn get(&self, track: &str, planet: Planet) -> Option<Time> {
        self.0.get(track)?.get(&planet).copied()
    }

    /// Says whether the lap is a record.
    pub fn add(&mut self, track: &str, planet: Planet, lap: Time) -> bool {
        let is_record = self.get(track, planet).is_none_or(|best| lap < best);
        if is_record {
            self.0.entry(track.into()).or_default().insert(planet, lap);
        }
        is_record
    }
}

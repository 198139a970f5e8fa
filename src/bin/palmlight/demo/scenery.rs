//! The land, the plants and the sky, as the settings want them.

use super::course::{BARRIER, Course};
use palmlight::outdoors::{Palette, Sky, Terrain, TerrainColors, Vegetation, Weather, Wind};
use palmlight::{AlphaMode, Color, NodeId, Result, Scene, Vec3};

const DAY: f32 = 600.0;
const MORNING: f32 = 9.5;
/// Changing weather goes through these, each for a spell of so many seconds.
const FORECAST: [Weather; 4] = [Weather::Clear, Weather::Rain, Weather::Clear, Weather::Snow];
const SPELL: f64 = 55.0;
/// The seconds that one weather takes to become the next.
const TURN: f32 = 12.0;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
pub enum Planet {
    #[default]
    Earth,
    Mars,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    /// `None` changes by itself.
    pub weather: Option<Weather>,
    /// `None` passes by itself.
    pub hour: Option<f32>,
    pub planet: Planet,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum GroundCover {
    Green,
    White,
    Dust,
}

pub struct Scenery {
    pub conditions: Conditions,
    /// Seconds, which stand still in a pause.
    pub clock: f64,
    /// The share of the tyres' grip that the weather leaves.
    pub traction: f32,
    /// The terrain's node, which is replaced when its colours change.
    land: Option<(NodeId, GroundCover)>,
    sky: NodeId,
    terrain: Terrain,
    grass: Vegetation,
    trees: Vegetation,
}

impl Scenery {
    pub fn new(course: &Course, scene: &mut Scene, conditions: Conditions) -> Result<Self> {
        let grass = Vegetation::grass().with_mask(&course.clearing(BARRIER - 2.0, BARRIER + 0.5)?);
        let trees = Vegetation::trees().with_mask(&course.clearing(BARRIER + 5.0, BARRIER + 9.0)?);
        let sky = Sky::new(Palette::EARTH).with_hour(MORNING).with_precipitation(1500, 2500);
        scene.set_wind(Wind::new(Vec3::X, 3.0));
        let mut scenery = Self {
            conditions,

            clock: 0.0,
            traction: 1.0,
            land: None,
            sky: scene.add_sky(sky).id(),
            terrain: course.terrain.clone(),
            grass: grass.with_density(2.0).with_heights(0.7..=1.3).with_distance(60.0),
            trees: trees.with_density(0.009).with_altitudes(0.0..=52.0).with_distance(520.0),
        };
        scenery.set(scene, conditions)?;
        Ok(scenery)
    }

    pub fn set(&mut self, scene: &mut Scene, conditions: Conditions) -> Result<()> {
        let old = std::mem::replace(&mut self.conditions, conditions);
        let turns = self.land.is_none()
            || (old.weather, old.planet) != (conditions.weather, conditions.planet);
        let (palette, cover) = match conditions {
            Conditions { planet: Planet::Mars, .. } => (Palette::MARS, GroundCover::Dust),
            Conditions { weather: Some(Weather::Snow), .. } => (Palette::EARTH, GroundCover::White),
            _ => (Palette::EARTH, GroundCover::Green),
        };
        if let Some(sky) = scene.sky_mut(self.sky) {
            sky.set_palette(palette);
            sky.set_hour(conditions.hour.unwrap_or(sky.hour()));
            sky.set_day_length(if conditions.hour.is_some() { 0.0 } else { DAY });
            if turns {
                sky.set_weather(conditions.weather.unwrap_or(Weather::Clear), 0.0);
                self.traction = traction_in(sky.weather());
            }
        }
        match self.land {
            Some((_, old)) if old == cover => Ok(()),
            _ => self.lay(scene, cover),
        }
    }

    fn lay(&mut self, scene: &mut Scene, cover: GroundCover) -> Result<()> {
        if let Some((old, _)) = self.land {
            scene.remove(old);
        }
        let colors = match cover {
            GroundCover::Green => TerrainColors::EARTH,
            GroundCover::Dust => TerrainColors::MARS,
            GroundCover::White => TerrainColors::by_height([(0.0, Color::hex(0xeef2f8))])
                .with_slope(Color::hex(0x8c8c94), 0.5, 0.8),
        };
        let land = scene.add_terrain(&self.terrain.clone().with_colors(colors)).id();
        self.land = Some((land, cover));
        let grass = match cover {
            GroundCover::Dust => return Ok(()),
            GroundCover::White => {
                self.grass.clone().with_density(0.5).with_tints(Color::hex(0xffd8b0), Color::WHITE)
            }
            GroundCover::Green => self.grass.clone(),
        };
        // One pass, where soft edges would take two.
        for plants in [grass, self.trees.clone()] {
            scene.add_vegetation(&plants.with_alpha_mode(AlphaMode::Cutout(0.5)), land)?;
        }
        Ok(())
    }

    pub fn advance(&mut self, scene: &mut Scene, dt: f32) {
        self.clock += f64::from(dt);
        if let Conditions { weather: None, planet: Planet::Earth, .. } = self.conditions
            && let Some(sky) = scene.sky_mut(self.sky)
        {
            sky.set_weather(FORECAST[(self.clock / SPELL) as usize % FORECAST.len()], TURN);
            self.traction += (traction_in(sky.weather()) - self.traction) * dt * 2.0 / TURN;
        }
        scene.animate_to(self.clock);
    }

    pub fn weather(&self, scene: &Scene) -> Weather {
        scene.sky(self.sky).map_or(Weather::Clear, Sky::weather)
    }

    pub fn is_dark(&self, scene: &Scene) -> bool {
        scene.sky(self.sky).is_some_and(|sky| sky.sun_direction().y < 0.02)
    }
}

fn traction_in(weather: Weather) -> f32 {
    match weather {
        Weather::Rain => 0.85,
        Weather::Snow => 0.72,
        _ => 1.0,
    }
}

//! The sky: day and night, and weather.

mod backdrop;
mod palette;
mod precipitation;

use crate::graphics::MAX_SPRITES;
use crate::scene::{
    Component, DrawCache, DrawItem, Environment, EnvironmentSource, Renderable, Simulated,
    TimeStep, Viewer,
};
use crate::{Color, Fog, Light, NodeId, NodeMut, Scene};
use backdrop::{Backdrop, Heavens};
use glam::{DVec2, Quat, Vec2, Vec3, Vec3Swizzles};
pub use palette::{Palette, Tones};
use precipitation::{Form, Precipitation, Specks};

/// How far from overhead the sun passes at noon, towards +Z.
const LATITUDE: f32 = 0.6;
/// Metres that can be seen in rain and in snow.
const VISIBILITY: Vec2 = Vec2::new(420.0, 220.0);
/// Metres of wind that move the clouds by one tile.
const CLOUD_TILE: f64 = 900.0;

/// What falls from the sky.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Weather {
    /// Nothing.
    Clear,
    /// Rain, under dark cloud.
    Rain,
    /// Snow, in bright fog.
    Snow,
}

/// Sun, moon, stars, clouds and weather. While its node is visible, it sets the scene's background,
/// ambient light and fog, and the node gives the light of the sun or the moon. The sun rises along
/// the node's +X at 6, and passes on the side of +Z.
///
/// ```
/// use palmlight::Scene;
/// use palmlight::outdoors::{Palette, Sky, Weather};
///
/// let mut scene = Scene::new();
/// let sky = scene.add_sky(Sky::new(Palette::EARTH).with_hour(17.0).with_day_length(600.0)).id();
/// scene.sky_mut(sky).unwrap().set_weather(Weather::Snow, 10.0);
/// scene.animate(25.0);
/// assert_eq!(scene.sky(sky).unwrap().hour(), 18.0);
/// ```
#[derive(Clone, Debug)]
pub struct Sky {
    palette: Palette,
    hour: f64,
    hours_a_second: f64,
    weather: Weather,
    /// How much it rains and snows, from 0 to 1, and how fast that changes.
    falling: Vec2,
    change_a_second: f32,
    cloud_drift: DVec2,
    backdrop: Backdrop,
    rain: Precipitation,
    snow: Precipitation,
}

impl Sky {
    /// A clear sky that stays at ten in the morning.
    pub fn new(palette: Palette) -> Self {
        Self {
            palette,
            hour: 10.0,
            hours_a_second: 0.0,
            weather: Weather::Clear,
            falling: Vec2::ZERO,
            change_a_second: 0.0,
            cloud_drift: DVec2::ZERO,
            backdrop: Backdrop::new(),
            rain: Precipitation::new(Form::Rain, 2500),
            snow: Precipitation::new(Form::Snow, 5000),
        }
    }

    /// Starts at this hour.
    #[must_use]
    pub fn with_hour(mut self, hour: f32) -> Self {
        self.set_hour(hour);
        self
    }

    /// Makes a whole day pass in this many seconds.
    #[must_use]
    pub fn with_day_length(mut self, seconds: f32) -> Self {
        self.set_day_length(seconds);
        self
    }

    /// Starts in this weather.
    #[must_use]
    pub fn with_weather(mut self, weather: Weather) -> Self {
        self.set_weather(weather, 0.0);
        self
    }

    /// Sets how many raindrops and snowflakes surround the camera, each up to 16,384.
    /// There are 2,500 and 5,000 otherwise.
    #[must_use]
    pub fn with_precipitation(self, drops: usize, flakes: usize) -> Self {
        let [rain, snow] = [(Form::Rain, drops), (Form::Snow, flakes)]
            .map(|(form, count)| Precipitation::new(form, count.min(MAX_SPRITES)));
        Self { rain, snow, ..self }
    }

    /// The hour, from 0 to 24.
    pub fn hour(&self) -> f32 {
        self.hour as f32
    }

    /// Jumps to an hour.
    pub fn set_hour(&mut self, hour: f32) {
        if hour.is_finite() {
            self.hour = f64::from(hour).rem_euclid(24.0);
        }
    }

    /// Makes a whole day pass in this many seconds. Zero or infinity stops the sun.
    pub fn set_day_length(&mut self, seconds: f32) {
        self.hours_a_second = if seconds > 0.0 { 24.0 / f64::from(seconds) } else { 0.0 };
    }

    /// The weather that it has, or is turning to.
    pub fn weather(&self) -> Weather {
        self.weather
    }

    /// Blends into another weather over some seconds, or at once.
    pub fn set_weather(&mut self, weather: Weather, seconds: f32) {
        self.weather = weather;
        if seconds > 0.0 {
            self.change_a_second = seconds.recip();
        } else {
            self.falling = self.wanted_falling();
        }
    }

    /// Changes planet.
    pub fn set_palette(&mut self, palette: Palette) {
        self.palette = palette;
    }

    /// The unit vector towards the sun, in the node's axes. The moon is opposite.
    pub fn sun_direction(&self) -> Vec3 {
        self.turn() * Vec3::X
    }

    fn turn(&self) -> Quat {
        Quat::from_rotation_x(LATITUDE)
            * Quat::from_rotation_z((self.hour() - 6.0) * std::f32::consts::PI / 12.0)
    }

    fn wanted_falling(&self) -> Vec2 {
        Vec2::new((self.weather == Weather::Rain).into(), (self.weather == Weather::Snow).into())
    }

    fn overcast(&self) -> f32 {
        self.falling.element_sum().min(1.0)
    }

    fn tones(&self) -> Tones {
        let clear = self.palette.at(self.sun_direction().y);
        let snowiness = self.falling.y / self.falling.element_sum().max(1e-6);
        clear.lerp(clear.overcast(0.7 + 0.3 * snowiness), self.overcast())
    }
}

impl Simulated for Sky {
    fn advance(&mut self, step: &TimeStep) {
        self.hour = (self.hour + step.seconds * self.hours_a_second).rem_euclid(24.0);
        let most = Vec2::splat((self.change_a_second * step.seconds as f32).max(0.0));
        self.falling += (self.wanted_falling() - self.falling).clamp(-most, most);
        let wind = (step.to_node * step.wind.direction() * step.wind.speed()).xz().as_dvec2();
        self.cloud_drift = (self.cloud_drift + wind * step.seconds / CLOUD_TILE).fract_gl();
        self.rain.advance(step);
        self.snow.advance(step);
    }
}

impl EnvironmentSource for Sky {
    fn environment(&self) -> Environment {
        let (tones, sun) = (self.tones(), self.sun_direction());
        let source = if sun.y > palette::TWILIGHT { sun } else { -sun };
        // Light from the very horizon would leave level ground dark all through the sunset.
        let towards = source.with_y(source.y.max(0.3));
        let clear = self.palette.visibility.max(1.0).recip();
        let murk = clear + (VISIBILITY.recip() - clear).max(Vec2::ZERO).dot(self.falling);
        Environment {
            background: tones.horizon,
            ambient: tones.ambient,
            fog: Some(Fog::exponential(tones.horizon, 3.0 * murk)),
            light: Light::sun(-towards).with_color(tones.light),
        }
    }
}

impl Renderable for Sky {
    fn collect(&self, viewer: &Viewer, cache: &mut DrawCache, items: &mut Vec<DrawItem>) {
        let (backdrop, [rain, snow]) =
            cache.get_or(|| (self.backdrop.clone(), [&self.rain, &self.snow].map(Specks::of)));
        let tones = self.tones();
        // Without perspective there is only one direction to look in, and the background is that.
        if viewer.lens.has_perspective {
            let cloud_drift = self.cloud_drift.as_vec2();
            let heavens =
                Heavens { tones, turn: self.turn(), overcast: self.overcast(), cloud_drift };
            backdrop.collect(viewer, &self.palette, &heavens, items);
        }
        let light = tones.horizon.lerp(Color::WHITE, 0.15) * 1.25;
        self.rain.collect(rain, viewer, self.falling.x, light, items);
        self.snow.collect(snow, viewer, self.falling.y, light, items);
    }

    fn variants(&self, items: &mut Vec<DrawItem>) {
        self.backdrop.variants(items);
        self.rain.variants(items);
        self.snow.variants(items);
    }

    fn heeds_cover(&self) -> bool {
        self.falling.max_element() > 0.0
    }
}

impl Component for Sky {
    fn noun(&self) -> &'static str {
        "the sky"
    }

    fn as_simulated(&mut self) -> Option<&mut dyn Simulated> {
        Some(self)
    }

    fn as_environment_source(&self) -> Option<&dyn EnvironmentSource> {
        Some(self)
    }
}

impl Scene {
    /// Adds a node that is the sky. [`Scene::animate`] moves its day and its weather on.
    pub fn add_sky(&mut self, sky: Sky) -> NodeMut<'_> {
        self.add_component(sky)
    }

    /// The sky of a node from [`Scene::add_sky`].
    pub fn sky(&self, id: NodeId) -> Option<&Sky> {
        self.component(id)
    }

    /// The sky of a node from [`Scene::add_sky`], to change.
    pub fn sky_mut(&mut self, id: NodeId) -> Option<&mut Sky> {
        self.component_mut(id)
    }
}

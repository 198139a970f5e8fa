//! Calls of terrain, vegetation, particles, the sky and the wind.

use super::{Dice, Game};
use crate::outdoors::*;
use crate::*;

impl Dice {
    fn heightmap(&self) -> Result<Heightmap> {
        let (width, height) = (self.count(), self.count());
        match self.below(5) {
            0 => Heightmap::from_samples(width, height, vec![u16::MAX; 4]),
            1 => Heightmap::noise(width, height, u64::MAX),
            _ => Heightmap::from_fn(width, height, |_, _| self.number() / 2.0),
        }
    }

    pub fn terrain(&self) -> Result<Terrain> {
        let bands = TerrainColors::by_height(self.some(3, |dice| (dice.number(), dice.color())));
        Ok(Terrain::new(&self.heightmap()?, self.vec3() * 2.0)?
            .with_colors(bands.with_slope(self.color(), self.number(), self.number()))
            .with_detail(&self.texture(), self.number())
            .with_tolerance(self.number()))
    }

    fn palette(&self) -> Palette {
        let mut palette = Palette::EARTH;
        [palette.visibility, palette.cloudiness] = [self.number() * 100.0, self.number()];
        [palette.sun_size, palette.moon_size] = [self.number(), self.number()];
        for tones in [&mut palette.night, &mut palette.twilight, &mut palette.day] {
            [tones.zenith, tones.horizon, tones.glow] = [(); 3].map(|()| self.color());
            [tones.cloud, tones.light, tones.ambient] = [(); 3].map(|()| self.color());
        }
        palette
    }

    fn weather(&self) -> Weather {
        self.pick(&[Weather::Clear, Weather::Rain, Weather::Snow])
    }
}

pub(super) fn terrain(Game { dice, scene, ids, .. }: &mut Game, _: &mut Frame) {
    let Ok(terrain) = dice.terrain() else { return };
    let Vec2 { x, y: z } = dice.vec2() - 1.0;
    _ = (terrain.height_at(x, z), terrain.normal_at(x, z), terrain.color_at(x, z));
    _ = (terrain.cast(dice.ray()), terrain.bounds());
    if dice.one_in(2) {
        ids.push(scene.add_terrain(&terrain).set_matrix(dice.matrix()).id());
    }
}

pub(super) fn vegetation(game: &mut Game, _: &mut Frame) {
    let (ground, Game { dice, scene, ids, .. }) = (game.id(), game);
    let (n, share) = (|| dice.number(), dice.number());
    let mut plants = Vegetation::new(&dice.some(3, Dice::texture)).with_density(n());
    for _ in 0..dice.below(5) {
        plants = match (dice.below(8), dice.heightmap()) {
            (0, _) => plants.with_heights(n()..=n() + 2.0),
            (1, _) => plants.with_tints(dice.color(), dice.color()).with_flexibility(n()),
            (2, _) => plants.with_max_slope(n()),
            (3, _) => plants.with_altitudes(-n()..=n()),
            (4, _) => plants.with_distance(n() * 20.0),
            (5, _) => plants.with_alpha_mode(dice.alpha_mode()),
            (6, Ok(mask)) => plants.with_mask(&mask),
            _ => plants.with_mask_fn(move |_| share),
        };
    }
    ids.extend(scene.add_vegetation(&plants, ground).map(|node| node.id()));
}

pub(super) fn particles(Game { dice, scene, ids, .. }: &mut Game, _: &mut Frame) {
    let n = || dice.number();
    if dice.one_in(2) {
        let facing = dice.pick(&[Facing::Camera, Facing::Upright]);
        let mut billboards = Billboards::new(facing).with_flexibility(n());
        (0..dice.below(4)).for_each(|_| billboards.push(dice.vec3(), dice.vec2(), dice.color()));
        return ids.extend(scene.add_billboards(&billboards, &dice.material()).map(|it| it.id()));
    }
    let emitter = Emitter::new(n() * 10.0, n())
        .with_velocity(dice.direction(), n())
        .with_gravity(dice.direction())
        .with_drag(n())
        .with_sizes(n() / 10.0, n() / 10.0)
        .with_colors(&dice.some(3, Dice::color))
        .with_texture(&dice.texture())
        .with_alpha_mode(dice.alpha_mode())
        .with_space(dice.space());
    ids.push(scene.add_emitter(emitter).id());
}

/// The mock is slow to check a sky, so most games have one or none.
pub(super) fn sky(Game { dice, scene, ids, .. }: &mut Game, _: &mut Frame) {
    scene.set_wind(Wind::new(dice.direction(), dice.number()).with_gustiness(dice.number()));
    if dice.one_in(10) {
        let sky = Sky::new(dice.palette()).with_hour(dice.number() * 12.0);
        let sky = sky.with_day_length(dice.number()).with_weather(dice.weather());
        ids.extend([scene.add_sky(sky.with_precipitation(dice.index(), dice.index())).id(); 3]);
    }
}

/// Takes any node for a terrain, an emitter and a sky.
pub(super) fn tend(game: &mut Game, _: &mut Frame) {
    let (id, Game { dice, scene, .. }) = (game.id(), game);
    _ = (scene.ground(id, dice.direction()), scene.cast_terrain(id, dice.ray()));
    if let Some(emitter) = scene.emitter_mut(id) {
        emitter.set_rate(dice.number());
        emitter.burst(dice.index());
    }
    if let Some(sky) = scene.sky_mut(id) {
        sky.set_hour(dice.number() * 12.0);
        sky.set_day_length(dice.number());
        sky.set_weather(dice.weather(), dice.number());
        sky.set_palette(dice.palette());
        assert!(sky.sun_direction().is_finite());
    }
}

//! What is heard when.

use super::race::RaceEvent;
use super::world::{Outcome, World};
use super::{synth, tune};
use palmlight::Result;
use palmlight::audio::{Audio, Group, Sound, VoiceId};
use palmlight::outdoors::Weather;
use palmlight::overlay::MenuEvent;

/// The speeds at which the gears change, in metres a second.
const GEARS: [f32; 5] = [0.0, 7.0, 14.0, 22.0, 40.0];

pub struct Sounds {
    engine: VoiceId,
    skid: VoiceId,
    gravel: VoiceId,
    boost: VoiceId,
    wind: VoiceId,
    rain: VoiceId,
    knock: Sound,
    tick: Sound,
    choose: Sound,
    back: Sound,
    count: Sound,
    go: Sound,
    lap: Sound,
    /// These lag, so that they swell and die away.
    revs: f32,
    wetness: f32,
    /// The whole seconds of the race, which are below zero in the countdown.
    second: f64,
}

impl Sounds {
    pub fn new(audio: &mut Audio, world: &World) -> Result<Self> {
        audio.play_music(&tune::music()?).with_volume(0.3).with_fade(1.0);
        let mut start = |sound: Sound, is_the_karts: bool| {
            let voice = audio.play(&sound).with_looping(true).with_volume(0.0);
            if is_the_karts { voice.at(world.kart.node).with_reach(7.0) } else { voice }.id()
        };
        Ok(Self {
            engine: start(synth::engine()?, true),
            skid: start(synth::skid()?, true),
            gravel: start(synth::roar(1500.0)?, true),
            boost: start(synth::roar(700.0)?, true),
            wind: start(synth::roar(320.0)?, false),
            rain: start(synth::rain()?, false),
            knock: synth::knock()?,
            tick: synth::chime(&[880.0], 0.04)?,
            choose: synth::chime(&[660.0, 990.0], 0.06)?,
            back: synth::chime(&[660.0, 440.0], 0.06)?,
            count: synth::chime(&[440.0], 0.25)?,
            go: synth::chime(&[880.0], 0.6)?,
            lap: synth::chime(&[523.0, 659.0, 784.0, 1047.0], 0.1)?,
            revs: 0.0,
            wetness: 0.0,
            second: 0.0,
        })
    }

    pub fn menu<Id>(&self, audio: &mut Audio, event: &MenuEvent<Id>) {
        let sound = match event {
            MenuEvent::Pressed(_) => &self.choose,
            MenuEvent::Back => &self.back,
            _ => &self.tick,
        };
        audio.play(sound).with_volume(0.3);
    }

    /// `dt` is zero in a pause.
    pub fn follow(&mut self, audio: &mut Audio, world: &World, outcome: Outcome, dt: f32) {
        let loops = [self.engine, self.skid, self.gravel, self.boost, self.wind, self.rain];
        let Some(drive) = world.physics.drive(world.kart.node).filter(|_| dt > 0.0) else {
            return loops.into_iter().for_each(|id| _ = audio.voice_mut(id).pause());
        };
        let (speed, grip) = (drive.speed().abs(), drive.wheels_on_ground() as f32 / 4.0);
        let gear = GEARS[1..4].iter().filter(|&&change| speed > change).count();
        let revs = 0.3 * gear as f32
            + (speed - GEARS[gear]) / (GEARS[gear + 1] - GEARS[gear])
            + (1.0 - grip) * 0.4;
        self.revs += (revs - self.revs) * (dt * 10.0).min(1.0);
        self.wetness += (f32::from(world.scenery.weather(&world.scene) == Weather::Rain)
            - self.wetness)
            * dt
            * 0.5;
        let (skid, pace) =
            ((drive.slip() / 4.0 - 0.3).clamp(0.0, 1.0) * grip, (speed / 30.0).min(1.0));
        let settings = [
            (0.22 + 0.1 * self.revs, 0.4 + 0.65 * self.revs),
            (0.25 * skid * f32::from(!outcome.is_on_verge), 0.9 + 0.2 * skid),
            (0.4 * pace * grip * f32::from(outcome.is_on_verge), 0.6 + 0.6 * pace),
            (0.45 * f32::from(outcome.boosts), 1.0 + 0.5 * pace),
            (0.05 + 0.25 * pace * pace, 0.8 + pace),
            (0.3 * self.wetness, 1.0),
        ];
        for (id, (volume, pitch)) in loops.into_iter().zip(settings) {
            audio.voice_mut(id).resume().fade_to(volume, 0.06).set_pitch(pitch);
        }
        if outcome.jolt > 0.05 {
            let voice = audio.play(&self.knock).with_volume(0.2 + 0.6 * outcome.jolt);
            voice.with_pitch(1.4 - 0.6 * outcome.jolt).at(world.kart.node).with_reach(7.0);
        }
        let second = world.race.elapsed(world.physics.time()).floor();
        let counts = std::mem::replace(&mut self.second, second) != second && second < 0.0;
        let signal = match outcome.race_event {
            Some(RaceEvent::Go) => Some(&self.go),
            Some(RaceEvent::Lap { .. }) => Some(&self.lap),
            Some(RaceEvent::Checkpoint(_)) => Some(&self.choose),
            Some(RaceEvent::Missed) => Some(&self.back),
            None => counts.then_some(&self.count),
        };
        signal.inspect(|sound| _ = audio.play(sound).with_volume(0.3));
    }
}

/// From 0 to 10. The square makes the steps sound even.
pub fn set_volume(audio: &mut Audio, group: Group, level: f32) {
    audio.set_volume(group, level * level);
}

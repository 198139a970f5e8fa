//! The game's sounds, made from sines and noise.

use palmlight::Result;
use palmlight::audio::Sound;
use std::f32::consts::TAU;

pub const RATE: u32 = 22_050;

fn sine(turns: f32) -> f32 {
    // The system's own would differ from CPU to CPU.
    libm::sinf(turns.fract() * TAU)
}

/// A state-variable filter over white noise.
struct Noise {
    random: fastrand::Rng,
    tuning: f32,
    damping: f32,
    low: f32,
    band: f32,
}

impl Noise {
    /// Less damping makes it ring at `hertz`.
    fn new(hertz: f32, damping: f32) -> Self {
        let (random, tuning) =
            (fastrand::Rng::with_seed(hertz as u64), 2.0 * sine(hertz / RATE as f32 / 2.0));
        Self { random, tuning, damping, low: 0.0, band: 0.0 }
    }

    fn next(&mut self) -> &Self {
        self.low += self.tuning * self.band;
        self.band += self.tuning * (self.random.f32() - 0.5 - self.low - self.damping * self.band);
        self
    }
}

fn samples(seconds: f32, mut sample: impl FnMut(f32) -> f32) -> Vec<f32> {
    (0..(seconds * RATE as f32) as u32).map(|at| sample(at as f32 / RATE as f32)).collect()
}

/// With its peak at 0.9, and nothing left of a constant.
pub fn finish(mut samples: Vec<f32>) -> Result<Sound> {
    let mean = samples.iter().sum::<f32>() / samples.len() as f32;
    let scale = 0.9 / samples.iter().map(|it| (it - mean).abs()).fold(1e-6, f32::max);
    samples.iter_mut().for_each(|it| *it = (*it - mean) * scale);
    Sound::from_samples(RATE, 1, &samples)
}

/// Its end is faded into its start, so that it has no seam.
fn looped(seconds: f32, sample: impl FnMut(f32) -> f32) -> Result<Sound> {
    let mut samples = samples(seconds + 0.1, sample);
    let tail = samples.split_off((seconds * RATE as f32) as usize);
    for (at, (head, late)) in samples.iter_mut().zip(&tail).enumerate() {
        *head = late + (*head - late) * at as f32 / tail.len() as f32;
    }
    finish(samples)
}

/// It dies away to nothing.
fn struck(seconds: f32, mut sample: impl FnMut(f32) -> f32) -> Result<Sound> {
    finish(samples(seconds, |time| {
        sample(time) * (time * 400.0).min(1.0) * (1.0 - time / seconds).powi(3)
    }))
}

/// A two-stroke that fires 100 times a second, each time a little differently. It is made at high revs, since
/// the mixer slows a sound more cheaply than it speeds one up.
pub fn engine() -> Result<Sound> {
    let mut rasp = Noise::new(1800.0, 1.2);
    looped(0.4, |time| {
        let (stroke, since) = ((time * 100.0) as u32 % 40, (time * 100.0).fract());
        let force = 1.0 - 0.06 * (stroke * stroke % 7) as f32;
        let exhaust = sine(since * 3.0) + 0.5 * sine(since * 7.0) + 1.4 * rasp.next().band;
        exhaust * force * (1.0 - since).powi(3) + 0.35 * sine(since)
    })
}

pub fn skid() -> Result<Sound> {
    let [mut low, mut high] = [Noise::new(1050.0, 0.03), Noise::new(1620.0, 0.05)];
    looped(0.9, |_| low.next().band + 0.7 * high.next().band)
}

/// Noise that is mostly below a pitch, for gravel, a flame and the wind.
pub fn roar(hertz: f32) -> Result<Sound> {
    let mut noise = Noise::new(hertz, 0.8);
    looped(1.9, |_| noise.next().low)
}

pub fn rain() -> Result<Sound> {
    let (mut hiss, mut drop) = (Noise::new(3000.0, 1.0), 0.0);
    looped(1.7, |_| {
        drop = if hiss.random.u16(..300) == 0 { 2.0 * hiss.random.f32() } else { drop * 0.98 };
        hiss.next().band * (0.5 + drop)
    })
}

pub fn knock() -> Result<Sound> {
    let mut crack = Noise::new(700.0, 0.6);
    struck(0.3, |time| {
        sine(time * (110.0 - 120.0 * time)) + 3.0 * crack.next().band / (1.0 + time * 60.0)
    })
}

/// Each note lasts `seconds`.
pub fn chime(notes: &[f32], seconds: f32) -> Result<Sound> {
    let note = |&hertz: &f32| {
        samples(seconds, |time| {
            (sine(time * hertz) + 0.25 * sine(time * hertz * 3.0))
                * (time * 400.0).min(1.0)
                * (1.0 - time / seconds)
        })
    };
    finish(notes.iter().flat_map(note).collect())
}

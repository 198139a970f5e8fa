//! `palmlight-mixers WHO SECONDS OUT [MUSIC]`: mixes sixteen mono voices of 48 kHz, each at its own volume
//! and pan, into 44.1 kHz stereo in blocks of 256, and writes that as 16 bits. With a file, it streams that.

use kira::backend::{Backend, Renderer};
use kira::sound::static_sound::StaticSoundData;
use std::io::Write;

const VOICES: usize = 16;
const BLOCK: usize = 256;
const VOLUME: f32 = 0.05;

/// Longer than any run, so that no side has to loop.
fn samples() -> Vec<f32> {
    (0..48)
        .map(|n| (n as f32 / 48.0 * std::f32::consts::TAU).sin())
        .collect::<Vec<_>>()
        .repeat(5000)
}

fn pans() -> impl Iterator<Item = f32> {
    (0..VOICES).map(|n| (n as f32 + 0.5) / VOICES as f32 * 1.6 - 0.8)
}

fn ours(seconds: usize, out: &str, music: Option<&String>) -> palmlight::Result<()> {
    let mut player = palmlight::audio::Player::to_file(out)?;
    let sound = palmlight::audio::Sound::from_samples(48_000, 1, &samples())?;
    match music {
        Some(file) => _ = player.audio().music(file)?,
        None => {
            pans().for_each(|pan| _ = player.audio().play(&sound).with_volume(VOLUME).with_pan(pan))
        }
    }
    (0..seconds * 60).try_for_each(|_| player.advance(1.0 / 60.0))?;
    player.finish()
}

fn drain(seconds: usize, out: &str, mut mix: impl FnMut(&mut [[f32; 2]])) {
    let (mut file, mut block) = (std::fs::File::create(out).unwrap(), [[0.0; 2]; BLOCK]);
    for _ in 0..seconds * 44_100 / BLOCK {
        mix(&mut block);
        let bytes =
            block.map(|frame| frame.map(|sample| ((sample * 32767.0) as i16).to_le_bytes()));
        file.write_all(bytes.as_flattened().as_flattened()).unwrap();
    }
}

struct ByHand(Option<Renderer>);

impl Backend for ByHand {
    type Settings = ();
    type Error = ();

    fn setup((): (), _: usize) -> Result<(Self, u32), ()> {
        Ok((Self(None), 44_100))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
        self.0 = Some(renderer);
        Ok(())
    }
}

fn kira(seconds: usize, out: &str) {
    let mut manager = kira::AudioManager::<ByHand>::new(Default::default()).unwrap();
    let frames = samples().into_iter().map(kira::Frame::from_mono).collect();
    let sound =
        StaticSoundData { sample_rate: 48_000, frames, settings: Default::default(), slice: None };
    pans().for_each(|pan| {
        _ = manager.play(sound.volume(20.0 * VOLUME.log10()).panning(pan)).unwrap()
    });
    let mut renderer = manager.backend_mut().0.take().unwrap();
    drain(seconds, out, |block| {
        renderer.on_start_processing();
        renderer.process(block.as_flattened_mut(), 2);
    });
}

/// oddio pans only by its spatial scene, so this is the least that a user would write around its mixer.
struct Panned(oddio::FramesSignal<f32>, [f32; 2]);

impl oddio::Signal for Panned {
    type Frame = [f32; 2];

    fn sample(&mut self, interval: f32, out: &mut [[f32; 2]]) {
        let mono = &mut [0.0; BLOCK][..out.len()];
        self.0.sample(interval, mono);
        out.iter_mut().zip(mono).for_each(|(out, sample)| *out = self.1.map(|gain| gain * *sample));
    }
}

fn oddio(seconds: usize, out: &str, is_spatial: bool) {
    let frames = oddio::Frames::from_slice(48_000, &samples());
    let signal = || oddio::FramesSignal::from(frames.clone());
    if is_spatial {
        let (mut control, mut scene) = oddio::SpatialScene::new();
        let at = |pan: f32| oddio::SpatialOptions {
            position: [pan, 0.0, -1.0].into(),
            radius: VOLUME,
            ..Default::default()
        };
        let _voices = Vec::from_iter(pans().map(|pan| control.play(signal(), at(pan))));
        return drain(seconds, out, |block| oddio::run(&mut scene, 44_100, block));
    }
    let (mut control, mut mixer) = oddio::Mixer::new();
    let gains = |pan: f32| [1.0 - pan, 1.0 + pan].map(|side| VOLUME * side.min(1.0));
    let _voices = Vec::from_iter(pans().map(|pan| control.play(Panned(signal(), gains(pan)))));
    drain(seconds, out, |block| oddio::run(&mut mixer, 44_100, block));
}

fn main() {
    let arguments = Vec::from_iter(std::env::args());
    let (seconds, out) = (arguments[2].parse().unwrap(), &arguments[3]);
    match arguments[1].as_str() {
        "ours" => ours(seconds, out, arguments.get(4)).unwrap(),
        "kira" => kira(seconds, out),
        "oddio/mixer" => oddio(seconds, out, false),
        "oddio/spatial" => oddio(seconds, out, true),
        other => panic!("there is no mixer {other}"),
    }
}

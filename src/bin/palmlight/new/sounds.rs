//! A new game's sounds.

use palmlight::Result;
use palmlight::audio::{Player, Sound};
use std::f32::consts::TAU;
use std::path::Path;

const BEAT: f32 = 0.3;
/// Each bar's bass note and its melody, in semitones above middle C. A note that is repeated is held.
const BARS: [(i8, [i8; 8]); 4] = [
    (-12, [12, 16, 19, 19, 16, 19, 21, 19]),
    (-15, [16, 16, 12, 9, 12, 12, 16, 14]),
    (-19, [12, 9, 12, 17, 21, 21, 19, 17]),
    (-17, [14, 14, 19, 14, 11, 11, 7, 11]),
];

/// A struck note, `time` seconds after it began. It is silent from `length` on.
fn note(semitones: i8, time: f32, length: f32) -> f32 {
    let phase = TAU * 261.63 * (f32::from(semitones) / 12.0).exp2() * time;
    (phase.sin() + 0.3 * (2.0 * phase).sin() * (-8.0 * time).exp()) * envelope(time, length)
}

fn envelope(time: f32, length: f32) -> f32 {
    (time / 0.005).clamp(0.0, 1.0) * (1.0 - time / length).max(0.0).powi(2)
}

fn arpeggio(notes: &[i8], gap: f32, time: f32) -> f32 {
    let starts = (0u8..).map(|number| f32::from(number) * gap);
    notes.iter().zip(starts).map(|(&it, start)| 0.3 * note(it, time - start, 0.4)).sum()
}

fn music(time: f32) -> f32 {
    let (bass, melody) = BARS[(time / BEAT / 8.0) as usize % BARS.len()];
    let time = time % (8.0 * BEAT);
    let (mut start, mut sum) = (0.0, 0.18 * note(bass, time % (2.0 * BEAT), 2.0 * BEAT));
    for held in melody.chunk_by(|a, b| a == b) {
        let length = held.len() as f32 * BEAT;
        sum += 0.14 * note(held[0], time - start, length);
        start += length;
    }
    sum
}

pub fn write(folder: &Path) -> Result<()> {
    type Wave = fn(f32) -> f32;
    let all: [(&str, f32, Wave); 4] = [
        ("jump.wav", 0.2, |time| {
            0.4 * (TAU * (260.0 + 1100.0 * time) * time).sin() * envelope(time, 0.2)
        }),
        ("coin.wav", 0.5, |time| arpeggio(&[23, 28], 0.07, time)),
        ("win.wav", 1.0, |time| arpeggio(&[12, 16, 19, 24, 28], 0.13, time)),
        ("music.wav", BARS.len() as f32 * 8.0 * BEAT, music),
    ];
    for (name, seconds, wave) in all {
        let mut player = Player::to_file(folder.join(name))?;
        player.audio().play(&Sound::from_fn(seconds, wave)?);
        player.advance(seconds)?;
        player.finish()?;
    }
    Ok(())
}

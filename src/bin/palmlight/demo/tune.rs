//! The game's music: a bass, an arpeggio, a melody and drums. It is made in integers, since a handheld
//! would take a second over so many samples in floating point.

use super::synth::{self, RATE};
use palmlight::Result;
use palmlight::audio::Music;

/// The samples in a sixteenth note, at 147 beats a minute.
const STEP: usize = 2250;
/// Each bar's root, in semitones from A, and whether it is minor.
const CHORDS: [(i32, bool); 8] = [
    (0, true),
    (-4, false),
    (3, false),
    (-2, false),
    (0, true),
    (-4, false),
    (-2, false),
    (-5, false),
];
const REST: i32 = -99;
/// In eighth notes.
const MELODY: [[i32; 8]; 8] = [
    [12, REST, 7, 12, 15, REST, 14, 12],
    [8, REST, 12, 15, 20, REST, 19, 15],
    [19, REST, 15, 10, 15, 17, 19, REST],
    [17, REST, 14, 10, 14, REST, 17, REST],
    [12, REST, 7, 12, 15, REST, 19, 24],
    [20, REST, 19, 15, 12, REST, 15, 20],
    [22, REST, 17, 14, 17, 19, 22, 17],
    [19, REST, 14, 11, 7, REST, 11, REST],
];

/// Adds a note that dies away. A wave goes from a phase of 16 bits to a level from -256 to 256.
fn play(out: &mut [i32], semitones: i32, level: i32, mut wave: impl FnMut(i32) -> i32) {
    let step = (220.0 * libm::exp2f(semitones as f32 / 12.0) / RATE as f32 * 2f32.powi(32)) as u32;
    let (mut phase, mut left, decay) = (0u32, level << 16, (level << 16) / out.len() as i32);
    for (at, sample) in out.iter_mut().enumerate() {
        *sample += (wave((phase >> 16) as i32) * (left >> 12) * at.min(64) as i32) >> 10;
        (phase, left) = (phase.wrapping_add(step), left - decay);
    }
}

fn triangle(phase: i32) -> i32 {
    ((phase - 32768).abs() - 16384) >> 6
}

/// A square wave with sloping sides, which aliases less.
fn reed(phase: i32) -> i32 {
    (triangle(phase) * 4).clamp(-256, 256)
}

/// The melody comes in the second time round.
pub fn music() -> Result<Music> {
    let (mut mix, mut random) =
        (vec![0; 2 * CHORDS.len() * 16 * STEP], fastrand::Rng::with_seed(1));
    for (number, bar) in mix.chunks_mut(16 * STEP).enumerate() {
        let (root, is_minor) = CHORDS[number % 8];
        for (at, step) in bar.chunks_mut(STEP).enumerate() {
            play(step, root + [0, 4 - i32::from(is_minor), 7, 12][at % 4], 14, triangle);
            match at % 8 {
                0 => play(step, -22, 60, triangle),
                4 => play(step, 0, 24, |_| random.i32(-256..256)),
                2 | 6 => play(&mut step[..STEP / 4], 0, 10, |_| random.i32(-256..256)),
                _ => {}
            }
        }
        for (at, eighth) in bar.chunks_mut(2 * STEP).enumerate() {
            play(eighth, root - 12 * (2 - at as i32 % 2), 26, reed);
        }
        for (at, &note) in
            MELODY[number % 8].iter().enumerate().filter(|it| number >= 8 && *it.1 != REST)
        {
            let eighths = if MELODY[number % 8].get(at + 1) == Some(&REST) { 2 } else { 1 };
            play(&mut bar[at * 2 * STEP..][..eighths * 2 * STEP], note, 20, reed);
        }
    }
    Ok(synth::finish(mix.into_iter().map(|sample| sample as f32).collect())?.into())
}

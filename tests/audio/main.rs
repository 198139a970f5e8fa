//! Sound from outside: files that sox makes, the command, and ALSA or a stand-in for it.

mod card;
mod files;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use support::built;
use tempfile::TempDir;

const RATE: usize = 44_100;

fn sox(folder: &Path, arguments: &str) -> Vec<u8> {
    let output = Command::new("sox")
        .args(["-D", "-R"])
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{arguments}: {}", said(&output));
    output.stdout
}

/// 1 kHz at half of full scale on the left, and nothing on the right.
fn tone(folder: &TempDir, form: &str, name: &str, seconds: f32) -> PathBuf {
    // Made at its own rate, it has no resampler's ripple at its ends.
    let rate = form.strip_prefix("-r ").and_then(|rest| rest.split(' ').next()).unwrap_or("48000");
    sox(
        folder.path(),
        &format!("-r {rate} -n -c 2 {form} {name} synth {seconds} sine 1000 vol 0.5 remix 1 0"),
    );
    folder.path().join(name)
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

/// Of 16-bit stereo with no header.
fn sides(bytes: &[u8]) -> [Vec<f32>; 2] {
    let sample = |bytes: &[u8], at: usize| {
        f32::from(i16::from_le_bytes([bytes[at], bytes[at + 1]])) / 32768.0
    };
    [0, 2].map(|at| bytes.chunks_exact(4).map(|frame| sample(frame, at)).collect())
}

fn played(file: &Path) -> [Vec<f32>; 2] {
    let output = built("palmlight")
        .arg("play")
        .arg(file)
        .args(["--audio-out", "/dev/stdout"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", said(&output));
    sides(&output.stdout[44..])
}

fn cycles(samples: &[f32]) -> usize {
    let signs = Vec::from_iter(samples.iter().filter(|it| it.abs() > 0.1).map(|&it| it > 0.0));
    signs.chunk_by(|a, b| a == b).filter(|run| run[0]).count()
}

/// That of a sine with the same power.
fn level(samples: &[f32]) -> f32 {
    (2.0 * samples.iter().map(|it| it * it).sum::<f32>() / samples.len() as f32).sqrt()
}

/// How far any sample is from where a 1 kHz tone would have gone on to.
fn roughness(samples: &[f32]) -> f32 {
    let turn = 2.0 * (std::f32::consts::TAU * 1000.0 / RATE as f32).cos();
    samples.windows(3).map(|it| (it[0] + it[2] - turn * it[1]).abs()).fold(0.0, f32::max)
}

#[test]
#[cfg(feature = "physics")]
#[ignore = "needs Mesa"]
fn the_game_writes_the_same_sound_twice_and_as_long_as_its_frames() {
    let folder = tempfile::tempdir().unwrap();
    let runs = ["a.wav", "b.wav"].map(|name| {
        let mut game = built("palmlight");
        game.args(
            "demo --autopilot --display headless --size 64x48 --frames 150 --audio-out".split(' '),
        );
        assert!(game.arg(name).current_dir(&folder).output().unwrap().status.success());
        sox(folder.path(), &format!("{name} -t raw -"))
    });
    assert!(runs[0] == runs[1] && runs[0].len() == 150 * RATE / 60 * 4);
    assert!(sides(&runs[0]).iter().all(|side| (0.05..0.6).contains(&level(side))));
}

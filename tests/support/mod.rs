//! Running programs headless, and reading their pictures.

#![allow(dead_code, reason = "each test binary uses a part")]

use image::RgbImage;
use palmlight::Backend;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::{thread, time::Duration};

pub const BACKENDS: &[Backend] = &[
    #[cfg(feature = "gles1")]
    Backend::Gles1,
    #[cfg(feature = "gles2")]
    Backend::Gles2,
];

/// An example or the command, as built beside this test.
pub fn built(name: &str) -> Command {
    let path = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join(name);
    assert!(path.exists(), "{} is not built: run `make test`", path.display());
    let mut command = Command::new(path);
    // A test leaves the saves of whoever runs it alone.
    command.env("PALMLIGHT_SAVES", "none");
    command
}

pub struct Run {
    pub picture: RgbImage,
    pub stats: serde_json::Value,
}

/// Runs a game headless, for one frame unless the command says otherwise.
pub fn run_headless(command: &mut Command, backend: Backend) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let (picture, stats) = (folder.path().join("last.png"), folder.path().join("stats.json"));
    if !command.get_envs().any(|(name, _)| name == "PALMLIGHT_FRAMES") {
        command.env("PALMLIGHT_FRAMES", "1");
    }
    command.env("PALMLIGHT_DISPLAY", "headless").env("PALMLIGHT_BACKEND", backend.to_string());
    let output = command
        .env("PALMLIGHT_SCREENSHOT", &picture)
        .env("PALMLIGHT_STATS", &stats)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(stats).unwrap()).unwrap();
    assert_eq!(stats["backend"], backend.to_string());
    Run { picture: image::open(picture).unwrap().into_rgb8(), stats }
}

/// Builds a library of `tests/stand_ins` into a folder.
pub fn stand_in(name: &str, folder: &Path) -> PathBuf {
    let (source, library) =
        (format!("tests/stand_ins/{name}.c"), folder.join(format!("{name}.so")));
    let built =
        Command::new("cc").args(["-shared", "-fPIC", &source, "-ldl", "-o"]).arg(&library).status();
    assert!(built.unwrap().success());
    library
}

/// Out of 255.
pub fn mean_difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

/// Checks a pixel, counted from the bottom left, against a colour from 0 to 1.
#[track_caller]
pub fn assert_pixel(picture: &RgbImage, (x, y): (u32, u32), expected: [f32; 3]) {
    let found = picture.get_pixel(x, picture.height() - 1 - y).0;
    let expected = expected.map(|channel| (channel * 255.0).round() as u8);
    let is_close =
        found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 3);
    assert!(is_close, "pixel ({x}, {y}) is {found:?}, not {expected:?}");
}

/// A process whose lines can be awaited. It ends with the test.
pub struct Running(pub Child, pub Receiver<String>);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, receiver)) =
            (BufReader::new(child.stdout.take().unwrap()).lines(), mpsc::channel());
        thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self(child, receiver)
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.1.recv_timeout(Duration::from_secs(120)).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            // Unlike `Child::kill`, this lets a server remove its socket.
            Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().unwrap();
            self.0.wait().unwrap();
        }
    }
}

/// An X server of the test's own, and its `DISPLAY`.
pub fn xvfb() -> (Running, String) {
    let screen = ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "320x240x24"];
    let server = Running::start(Command::new("Xvfb").args(screen));
    let display = format!(":{}", server.line());
    (server, display)
}

/// The greatest mean difference in any channel of any square of this side, out of 255. A pixel counts
/// for at most 40, since rounding alone may flip one at a cut-out's edge.
pub fn worst_region(a: &RgbImage, b: &RgbImage, side: u32) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let starts = |length: u32| (0..=length - side).step_by(side.div_ceil(2) as usize);
    let mut worst = 0;
    for (left, top) in starts(a.height()).flat_map(|y| starts(a.width()).map(move |x| (x, y))) {
        for channel in 0..3 {
            let pixels = (0..side * side).map(|n| (left + n % side, top + n / side));
            worst = worst.max(
                pixels.map(|at| u32::from(a[at][channel].abs_diff(b[at][channel]).min(40))).sum(),
            );
        }
    }
    f64::from(worst) / f64::from(side * side)
}

//! The run options that every game has, and how their text is read.

use super::saves::SavePlace;
use super::{Profile, RenderScale, outputs, recording, render_scale};
use crate::{
    Backend, ColorBits, DisplayKind, Error, ErrorKind, FileKind, Result, Rotation, WindowMode,
};
use glam::UVec2;
use std::ffi::OsStr;
use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Options {
    pub display: Option<DisplayKind>,
    pub backend: Option<Backend>,
    pub size: Option<UVec2>,
    pub window_mode: WindowMode,
    pub color_bits: Option<ColorBits>,
    pub samples: u8,
    pub render_scale: RenderScale,
    pub rotation: Option<Rotation>,
    pub max_fps: Option<NonZeroU32>,
    pub frames: Option<NonZeroU64>,
    pub start_time: f64,
    pub screenshot: Option<PathBuf>,
    pub stats: Option<PathBuf>,
    pub texture_bits: ColorBits,
    pub profile: Option<Profile>,
    pub record: Option<PathBuf>,
    pub replay: Option<PathBuf>,
    pub audio_out: Option<PathBuf>,
    pub input: Option<PathBuf>,
    pub saves: SavePlace,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            display: None,
            backend: None,
            size: None,
            window_mode: WindowMode::Windowed,
            color_bits: None,
            samples: 1,
            render_scale: RenderScale::Fixed(1.0),
            rotation: None,
            max_fps: None,
            frames: None,
            start_time: 0.0,
            screenshot: None,
            stats: None,
            texture_bits: ColorBits::ThirtyTwo,
            profile: None,
            record: None,
            replay: None,
            audio_out: None,
            input: None,
            saves: SavePlace::Usual,
        }
    }
}

impl Options {
    pub fn set_profile(&mut self, profile: Profile) {
        (self.profile, self.color_bits) = (Some(profile), Some(profile.screen().1));
        self.window_mode = WindowMode::Windowed;
    }
}

/// An option that every game takes from the environment, and may offer as a flag.
#[derive(Clone, Copy, Debug)]
pub struct RunOption {
    name: &'static str,
    values: &'static str,
    help: &'static str,
    /// `None` if the value means nothing.
    read: fn(&mut Options, &OsStr) -> Option<()>,
}

impl RunOption {
    /// Every run option.
    pub const ALL: &[Self] = &[
        // First, so that the other options beat what it sets.
        Self {
            name: "profile",
            values: "pandora|pi|rg35xx",
            help: "Hold the run to that device's screen, limits and budgets",
            read: |options, text| choice(text, Profile::ALL).map(|it| options.set_profile(it)),
        },
        Self {
            name: "display",
            values: "auto|kms|fbdev|x11|sdl|headless|none",
            help: "Where to draw; headless has a fixed seed and steps 1/60 s a frame",
            read: |options, text| set(&mut options.display, auto_or(text, DisplayKind::ALL)),
        },
        Self {
            name: "backend",
            values: "auto|gles1|gles2",
            help: "Which OpenGL ES to draw through",
            read: |options, text| {
                set(&mut options.backend, auto_or(text, &[Backend::Gles1, Backend::Gles2]))
            },
        },
        Self {
            name: "size",
            values: "WxH",
            help: "The window's or the screen's size in pixels, such as 800x480",
            read: |options, text| {
                let (width, height) = trimmed(text)?.split_once(['x', 'X'])?;
                let [width, height] = [width, height].map(|side| side.parse::<NonZeroU32>().ok());
                set(&mut options.size, Some(Some(UVec2::new(width?.get(), height?.get()))))
            },
        },
        Self {
            name: "fullscreen",
            values: Self::SWITCH,
            help: "Fill the screen",
            read: |options, text| {
                let mode = match trimmed(text)? {
                    "1" | "true" => Some(WindowMode::Fullscreen),
                    "0" | "false" => Some(WindowMode::Windowed),
                    _ => None,
                };
                set(&mut options.window_mode, mode)
            },
        },
        Self {
            name: "color-bits",
            values: "16|32",
            help: "The depth of the screen's colour",
            read: |options, text| {
                let bits = match number(text)? {
                    16u8 => Some(ColorBits::Sixteen),
                    32 => Some(ColorBits::ThirtyTwo),
                    _ => None,
                };
                set(&mut options.color_bits, bits.map(Some))
            },
        },
        Self {
            name: "samples",
            values: "1|2|4|8|16",
            help: "Smooth edges by multisampling, as nearly so as the driver can",
            read: |options, text| {
                set(
                    &mut options.samples,
                    number(text).filter(|it: &u8| it.is_power_of_two() && *it <= 16),
                )
            },
        },
        Self {
            name: "render-scale",
            values: "auto|N",
            help: "Draw the 3D picture at 0.25 to 1 times the screen's size; auto holds the frame rate",
            read: |options, text| {
                let share = number(text).filter(|it| (render_scale::LEAST..=1.0).contains(it));
                let auto = (trimmed(text)? == "auto").then_some(RenderScale::Auto);
                set(&mut options.render_scale, share.map(RenderScale::Fixed).or(auto))
            },
        },
        Self {
            name: "rotate",
            values: "0|90|180|270",
            help: "Turn the picture clockwise; by default, as the panel needs",
            read: |options, text| {
                let rotation = match number(text)? {
                    0u16 => Some(Rotation::None),
                    90 => Some(Rotation::Quarter),
                    180 => Some(Rotation::Half),
                    270 => Some(Rotation::ThreeQuarters),
                    _ => None,
                };
                set(&mut options.rotation, rotation.map(Some))
            },
        },
        Self {
            name: "max-fps",
            values: "N",
            help: "Sleep to stay under N frames a second; 0 for no limit",
            read: |options, text| set(&mut options.max_fps, number(text).map(NonZeroU32::new)),
        },
        Self {
            name: "frames",
            values: "N",
            help: "Stop after N frames, 1 or more",
            read: |options, text| set(&mut options.frames, number(text).map(Some)),
        },
        Self {
            name: "time",
            values: "SECONDS",
            help: "Start the clock at this time, from 0 to a billion",
            read: |options, text| {
                set(&mut options.start_time, number(text).filter(|t| (0.0..=1e9).contains(t)))
            },
        },
        Self {
            name: "screenshot",
            values: "FILE.png",
            help: "Save the last frame",
            read: |options, text| set(&mut options.screenshot, file(text)),
        },
        Self {
            name: "stats",
            values: "FILE.json",
            help: "Save what the run and its last frame cost",
            read: |options, text| set(&mut options.stats, file(text)),
        },
        Self {
            name: "audio-out",
            values: "FILE.wav",
            help: "Write the mix to a file, and not to the sound card",
            read: |options, text| set(&mut options.audio_out, file(text)),
        },
        Self {
            name: "input",
            values: "FILE",
            help: "Play a script of input",
            read: |options, text| set(&mut options.input, file(text)),
        },
        Self {
            name: "saves",
            values: "DIR|none",
            help: "Keep saves in this folder, or only in memory",
            read: |options, text| {
                let place = if text == "none" {
                    SavePlace::Memory
                } else {
                    SavePlace::Folder(file(text)??)
                };
                set(&mut options.saves, Some(place))
            },
        },
        Self {
            name: "record",
            values: "FILE",
            help: "Save the seed, time steps and input as the game runs",
            read: |options, text| set(&mut options.record, file(text)),
        },
        Self {
            name: "replay",
            values: "FILE",
            help: "Play a recording again, and name the first frame that differs",
            read: |options, text| set(&mut options.replay, file(text)),
        },
    ];

    const SWITCH: &str = "0|1";

    /// The flag without its dashes, such as `max-fps`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The environment variable, such as `PALMLIGHT_MAX_FPS`.
    pub fn variable(&self) -> String {
        format!("PALMLIGHT_{}", self.name.to_ascii_uppercase().replace('-', "_"))
    }

    /// The form of its value, such as `WxH`. `None` for a switch, whose value is `1` or `0`.
    pub fn values(&self) -> Option<&'static str> {
        (self.values != Self::SWITCH).then_some(self.values)
    }

    /// One line on what it does.
    pub fn help(&self) -> &'static str {
        self.help
    }

    /// The kind of file that a run writes, if its value names one.
    pub fn output(&self) -> Option<FileKind> {
        match self.name {
            "screenshot" => Some(outputs::PICTURE),
            "stats" => Some(outputs::REPORT),
            "audio-out" => Some(FileKind::WAV),
            "record" => Some(recording::RECORDING),
            _ => None,
        }
    }

    /// `source` names the flag or the variable, for the message.
    pub(super) fn apply(&self, options: &mut Options, value: &OsStr, source: &str) -> Result<()> {
        (self.read)(options, value).ok_or_else(|| {
            let cause = format!("{source} cannot be \"{}\"", value.display());
            Error::new(ErrorKind::Usage, cause, format!("give {} ({})", self.values, self.help))
        })
    }
}

fn set<T>(option: &mut T, value: Option<T>) -> Option<()> {
    value.map(|value| *option = value)
}

#[inline(never)]
fn trimmed(text: &OsStr) -> Option<&str> {
    text.to_str().map(str::trim)
}

fn number<T: FromStr>(text: &OsStr) -> Option<T> {
    trimmed(text)?.parse().ok()
}

fn file(text: &OsStr) -> Option<Option<PathBuf>> {
    (!text.is_empty()).then(|| Some(text.into()))
}

fn auto_or<T: Copy + ToString>(text: &OsStr, choices: &[T]) -> Option<Option<T>> {
    if trimmed(text)? == "auto" { Some(None) } else { choice(text, choices).map(Some) }
}

fn choice<T: Copy + ToString>(text: &OsStr, choices: &[T]) -> Option<T> {
    let name = trimmed(text)?;
    choices.iter().find(|choice| choice.to_string() == name).copied()
}

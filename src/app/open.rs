//! Opening an app: its options, its files, its display and its controls.

use super::clock::{Clock, Pace};
use super::controls::InputSources;
use super::options::Options;
use super::recording::{FrameInput, RecordReplay, Recorder, Replay};
use super::render_scale::Scaler;
use super::saves::{SavePlace, SaveStore};
use super::script::Script;
use super::{App, Config, Ending, outputs};
#[cfg(feature = "audio")]
use crate::audio::{Audio, Destination};
use crate::diagnostics::{Profile, Warnings};
use crate::platform::display::{self, Display, Request};
use crate::platform::input::{Claim, Devices};
use crate::platform::lifecycle::Lifecycle;
use crate::platform::storage::default_save_folder;
use crate::render::{self, Limits, Panel, Renderer};
use crate::{Backend, DisplayKind, ErrorKind, Result, Rotation, Stats, WindowMode};
use std::env;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

const HEADLESS_SEED: u64 = 1;

impl App {
    /// Picks the display and the back end, as a title or a [`Config`] and the `PALMLIGHT_*`
    /// variables ask.
    pub fn open(config: impl Into<Config>) -> Result<Self> {
        Self::open_with(&config.into())
    }

    fn open_with(config: &Config) -> Result<Self> {
        let mut options = config.resolve(|name| env::var_os(name))?;
        if options.saves == SavePlace::Usual {
            // With no home, the game's own folder is all that is left.
            options.saves = SavePlace::Folder(
                default_save_folder(&config.name).unwrap_or_else(|| "saves".into()),
            );
        }
        let backends =
            if options.backend.is_some() { options.backend.as_slice() } else { render::BACKENDS };
        let wanted = backends.first().copied().unwrap_or(Backend::Gles2);
        if !render::BACKENDS.contains(&wanted) {
            return Err(render::absent(wanted));
        }
        outputs::check_paths(&options)?;
        let replay = options.replay.as_deref().map(Replay::open).transpose()?;
        let script = options.input.as_deref().map(Script::load).transpose()?.unwrap_or_default();
        let recorded_size = replay.as_ref().and_then(Replay::next).map(|frame_input| {
            // A quarter turn swaps the sides, whichever way it is undone.
            let rotation = options.rotation.unwrap_or(Rotation::None);
            Panel { size: frame_input.size, rotation }.upright_size()
        });
        let profile_size = options.profile.map(|profile| profile.screen().0);
        let Options { size, color_bits, samples, window_mode, .. } = options;
        let window_mode = if replay.is_some() { WindowMode::Windowed } else { window_mode };
        let request = Request {
            title: &config.title,
            backends,
            size,
            window_size: recorded_size.or(profile_size).unwrap_or(config.window_size),
            color_bits,
            samples,
            window_mode,
            is_resizable: recorded_size.or(profile_size).is_none(),
        };
        // A game that took the screen and could not read a key would leave no way out.
        let mut devices = None;
        let opened = first_to_draw(backends, &options, &mut |backends| {
            display::open(options.display, &Request { backends, ..request }, &mut |_| {
                if devices.is_none() {
                    devices = Some(Devices::open(Claim::Everything)?);
                }
                Ok(())
            })
        });
        let (display, renderer) = opened.or_else(|error| {
            if !(config.is_test
                && options.display == Some(DisplayKind::Headless)
                && error.kind() == ErrorKind::Display)
            {
                return Err(error);
            }
            Warnings::new().say(&format!("the test goes on with no picture: {}", error.reason()));
            Ok((display::open(Some(DisplayKind::None), &request, &mut |_| Ok(()))?, None))
        })?;
        if display.is_a_window() {
            devices = Some(Devices::open(Claim::Pads)?);
        }
        Self::on(
            display,
            renderer,
            InputSources::new(devices, config.dead_zone),
            options,
            replay,
            script,
        )
    }

    pub(super) fn on(
        display: Box<dyn Display>,
        mut renderer: Option<Renderer>,
        controls: InputSources,
        options: Options,
        replay: Option<Replay>,
        script: Script,
    ) -> Result<Self> {
        if options.profile.is_some() {
            renderer.iter_mut().for_each(Renderer::count_costs);
        }
        let interval = options.max_fps.map(|most| Duration::from_secs(1) / most.get());
        let (pace, seed) = match display.kind() {
            kind if kind.is_headless() => (Pace::Fixed, HEADLESS_SEED),
            _ => (Pace::Real { interval }, RandomState::new().hash_one(0)),
        };
        let seed = replay.as_ref().map_or(seed, |replay| replay.seed);
        let recorder = options.record.as_deref().map(|path| Recorder::create(path, seed));
        Ok(Self {
            #[cfg(feature = "audio")]
            audio: Audio::new(match (&options.audio_out, pace) {
                (Some(path), _) => Destination::File(path),
                (None, Pace::Fixed) => Destination::Nowhere,
                (None, Pace::Real { .. }) => Destination::Card,
            })?,
            renderer,
            rotation: options.rotation.unwrap_or_else(|| display.panel_rotation()),
            display,
            controls,
            scaler: Scaler::new(
                options.render_scale,
                (pace != Pace::Fixed)
                    .then(|| interval.unwrap_or_default().max(Duration::from_secs(1) / 60)),
            ),
            clock: Clock::new(pace, options.start_time),
            saves: SaveStore::new(if let SavePlace::Folder(folder) = &options.saves {
                Some(std::path::absolute(folder).unwrap_or_else(|_| folder.clone()))
            } else {
                None
            }),
            script,
            options,
            seed,
            last_stats: Stats::default(),
            peak_stats: Stats::default(),
            ending: Ending::NotYet,
            frame_input: FrameInput { events: Vec::with_capacity(64), ..FrameInput::default() },
            record_replay: RecordReplay::new(recorder.transpose()?, replay),
            warnings: Warnings::new(),
            lifecycle: Lifecycle::watch(),
        })
    }
}

type Opener<'a> = &'a mut dyn FnMut(&[Backend]) -> Result<Box<dyn Display>>;

/// A display takes the first back end that gives a context, which may yet lack what drawing needs.
/// If no later one does better, that is the error.
pub(super) fn first_to_draw(
    backends: &[Backend],
    options: &Options,
    open: Opener,
) -> Result<(Box<dyn Display>, Option<Renderer>)> {
    let display = open(backends)?;
    let error = match renderer_on(display.as_ref(), options) {
        Ok(renderer) => return Ok((display, renderer)),
        Err(error) => error,
    };
    let later = backends.rsplit(|&backend| backend == display.backend()).next();
    let Some(later @ [_, ..]) = later else { return Err(error) };
    log::info!("{}", error.reason());
    // A screen has one owner at a time.
    drop(display);
    first_to_draw(later, options, open).inspect_err(|e| log::info!("{}", e.reason())).or(Err(error))
}

pub(super) fn renderer_on(display: &dyn Display, options: &Options) -> Result<Option<Renderer>> {
    let limits = options.profile.map_or(Limits::NONE, Profile::limits);
    let renderer = || {
        Renderer::new(
            display.backend(),
            &|name| display.gl_function(name),
            options.texture_bits,
            limits,
        )
    };
    (display.kind() != DisplayKind::None).then(renderer).transpose()
}

//! The frame loop: it ties a display, the controls, the clock and the renderer together.

mod clock;
mod config;
mod controls;
mod frame;
mod input;
mod options;
mod outputs;
mod recording;
#[cfg(test)]
pub(crate) mod tests;
#[cfg(test)]
mod warning_tests;

#[cfg(feature = "audio")]
use crate::audio::{Audio, Destination};
use crate::diagnostics::{Cost, Profile, Warnings};
use crate::platform::display::{self, Display, Presented, Request};
use crate::platform::input::{Claim, Devices, Event};
use crate::platform::lifecycle::Lifecycle;
use crate::render::{self, Limits, Panel, Renderer};
use crate::{Backend, DisplayKind, Error, ErrorKind, Result, Rotation, Scene, Stats, WindowMode};
use clock::{Clock, Pace};
pub use config::Config;
use controls::Controls;
pub use frame::Frame;
pub use input::{Action, Binding, Button, Input, Pad, Touch};
use options::Options;
pub use options::RunOption;
use recording::{FrameInput, RecordReplay, Recorder, Replay};
use std::hash::{BuildHasher, RandomState};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};
use std::{env, fmt, thread};

const HEADLESS_SEED: u64 = 1;

/// An open display with its controls. The game owns the loop:
///
/// ```no_run
/// use palmlight::{App, Key};
///
/// let mut app = App::open("hello")?;
/// while let Some(mut frame) = app.next_frame()? {
///     if frame.input().pressed(Key::Escape) {
///         frame.quit();
///     }
/// }
/// # Ok::<(), palmlight::Error>(())
/// ```
pub struct App {
    renderer: Renderer,
    // Dropped before the controls, so that the keys stay grabbed until the console is back.
    display: Box<dyn Display>,
    controls: Controls,
    options: Options,
    rotation: Rotation,
    clock: Clock,
    seed: u64,
    last_stats: Stats,
    peak_stats: Stats,
    ending: Ending,
    frame_input: FrameInput,
    record_replay: RecordReplay,
    warnings: Warnings,
    lifecycle: Lifecycle,
    #[cfg(feature = "audio")]
    audio: Audio,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    NotYet,
    /// The user or a run option has asked for it.
    AfterThisFrame,
    /// The game has.
    Quitting,
    Ended,
}

impl App {
    /// Picks the display and the back end, as a title or a [`Config`] and the `PALMLIGHT_*`
    /// variables ask.
    pub fn open(config: impl Into<Config>) -> Result<Self> {
        Self::open_with(&config.into())
    }

    fn open_with(config: &Config) -> Result<Self> {
        let options = config.resolve(|name| env::var_os(name))?;
        let backends =
            if options.backend.is_some() { options.backend.as_slice() } else { render::BACKENDS };
        let wanted = backends.first().copied().unwrap_or(Backend::Gles2);
        if !render::BACKENDS.contains(&wanted) {
            return Err(render::absent(wanted));
        }
        outputs::check_paths(&options)?;
        let replay = options.replay.as_deref().map(Replay::open).transpose()?;
        let recorded_size = replay.as_ref().and_then(Replay::next).map(|frame_input| {
            // A quarter turn swaps the sides, whichever way it is undone.
            let rotation = options.rotation.unwrap_or(Rotation::None);
            Panel { size: frame_input.size, rotation }.upright_size()
        });
        let profile_size = options.profile.map(|profile| profile.screen().0);
        let Options { size, color_bits, window_mode, .. } = options;
        let window_mode = if replay.is_some() { WindowMode::Windowed } else { window_mode };
        let request = Request {
            title: &config.title,
            backends,
            size,
            window_size: recorded_size.or(profile_size).unwrap_or(config.window_size),
            color_bits,
            window_mode,
        };
        // A game that took the screen and could not read a key would leave no way out.
        let mut devices = None;
        let (display, renderer) = first_to_draw(backends, &options, &mut |backends| {
            display::open(options.display, &Request { backends, ..request }, &mut |_| {
                if devices.is_none() {
                    devices = Some(Devices::open(Claim::Everything)?);
                }
                Ok(())
            })
        })?;
        if display.is_a_window() {
            devices = Some(Devices::open(Claim::Pads)?);
        }
        Self::on(display, renderer, Controls::new(devices, config.dead_zone), options, replay)
    }

    fn on(
        display: Box<dyn Display>,
        mut renderer: Renderer,
        controls: Controls,
        options: Options,
        replay: Option<Replay>,
    ) -> Result<Self> {
        if options.profile.is_some() {
            renderer.count_costs();
        }
        let interval = options.max_fps.map(|most| Duration::from_secs(1) / most.get());
        let (pace, seed) = match display.kind() {
            DisplayKind::Headless => (Pace::Fixed, HEADLESS_SEED),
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
            clock: Clock::new(pace, options.start_time),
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

    /// Shows the last frame, waits if it has to, reads the controls and begins the next.
    /// `None` once the window is closed, the game has quit, the frames have run out, or SIGTERM, SIGHUP or
    /// Ctrl+C has asked it to end. After a signal, the process has four seconds to save and exit.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>> {
        if self.ending != Ending::Ended && self.clock.frames > 0 {
            self.finish_frame()?;
        }
        if let Some(replay) =
            self.record_replay.replay.as_ref().filter(|_| self.ending != Ending::Ended)
        {
            match replay.next() {
                Some(frame_input) => self.clock.hold_for(frame_input.dt),
                None => {
                    self.ending = Ending::Ended;
                    let cause = "the recording ends before its first frame";
                    if self.options.screenshot.is_some() || self.options.stats.is_some() {
                        let cause = format!("{cause}, so there is nothing to save");
                        return Err(Error::new(ErrorKind::InvalidData, cause, "record anew"));
                    }
                    self.warnings.say(cause);
                }
            }
        }
        if self.ending == Ending::Ended {
            return Ok(None);
        }
        thread::sleep(self.clock.time_to_sleep(Instant::now()));
        self.clock.begin_frame(Instant::now());
        if self.gather_input()?.is_break() {
            self.ending = Ending::AfterThisFrame;
        }
        let panel = self.panel();
        self.renderer()?.begin_frame(panel);
        Ok(Some(Frame { app: self }))
    }

    /// Gathers all that the frame tells the game, or reads it from a recording. Breaks if the frame
    /// is the last: a closed window gets one more, since one that has been shown cannot be saved.
    fn gather_input(&mut self) -> Result<ControlFlow<()>> {
        let asked =
            self.controls.poll(self.display.as_mut(), self.rotation, &mut self.frame_input)?;
        let has_slept = self.lifecycle.has_slept() && self.display() != DisplayKind::Headless;
        if has_slept || self.frame_input.events.contains(&Event::FocusLost) {
            self.frame_input.events.push(Event::Interrupted);
        }
        let (size, Self { frame_input, clock, .. }) = (self.panel().upright_size(), &mut *self);
        (frame_input.time, frame_input.dt, frame_input.size) =
            (clock.time, clock.step as f32, size);
        frame_input.fps = clock.period.recip() as f32;
        self.record_replay.begin_frame(&mut self.frame_input)?;
        if self.frame_input.size != size {
            self.warnings.replay_has_another_size(self.frame_input.size, size);
        }
        let has_run_out = self.lifecycle.is_asked_to_end()
            || self.record_replay.goes_on() == Some(false)
            || self.options.frames.is_some_and(|most| self.clock.frames >= most.get());
        self.controls.apply(&self.frame_input);
        Ok(if has_run_out { ControlFlow::Break(()) } else { asked })
    }

    fn finish_frame(&mut self) -> Result<()> {
        self.last_stats = self.renderer()?.end_frame();
        self.peak_stats = self.peak_stats.max(self.last_stats);
        if let Some(profile) = self.options.profile {
            self.warnings.check_budget(profile, &self.renderer, self.clock.frames - 1);
        }
        if cfg!(debug_assertions) {
            self.warnings.check_blank(&self.last_stats, self.clock.frames - 1);
        }
        let mut checked = self.record_replay.end_frame();
        if let (Some(replay), Ending::Quitting) = (&self.record_replay.replay, self.ending) {
            checked = checked.and_then(|()| replay.check_ended());
        }
        #[cfg(feature = "audio")]
        {
            self.audio.advance(self.frame_input.dt)?;
            self.audio.report_faults();
        }
        if self.ending != Ending::NotYet || checked.is_err() {
            self.ending = Ending::Ended;
            #[cfg(feature = "audio")]
            let checked = checked.and(self.audio.finish());
            checked.and(self.save_outputs())?;
            if let Some(replay) = &self.record_replay.replay {
                self.warnings.say(&replay.summary());
            }
        }
        let outcome = self.display.present()?;
        follow(outcome, self.display.as_ref(), &mut self.renderer)
    }

    fn save_outputs(&mut self) -> Result<()> {
        let picture = match &self.options.screenshot {
            Some(path) => outputs::save_picture(path, &self.renderer.read_screen()),
            None => Ok(()),
        };
        let Some(path) = &self.options.stats else { return picture };
        let is_broken = |cost: &Cost| self.warnings.broken.contains(cost);
        let report = outputs::Report {
            backend: self.backend().to_string(),
            display: self.display().to_string(),
            width: self.display.size().x,
            height: self.display.size().y,
            frames: self.clock.frames,
            over_budget: Cost::ALL.into_iter().filter(is_broken).map(Cost::key).collect(),
            peak: self.peak_stats,
            last_frame: self.last_stats,
        };
        picture.and(outputs::save_report(path, &report))
    }

    fn panel(&self) -> Panel {
        Panel { size: self.display.size(), rotation: self.rotation }
    }

    /// The renderer, with this app's context current.
    fn renderer(&mut self) -> Result<&mut Renderer> {
        render::Current::make_current(&mut self.display, &mut self.renderer)?;
        Ok(&mut self.renderer)
    }

    /// Compiles the shaders and uploads the textures that a scene can need, so that play does not
    /// stall on them. That covers hidden nodes, every weather, and any number of lamps; a sun that
    /// shines is taken to stay on. To cover what is added later, put one hidden example of it in the scene.
    pub fn preload(&mut self, scene: &mut Scene) -> Result<()> {
        self.renderer()?.preload(scene)
    }

    /// Sounds and music, as [`Frame::audio`] gives them. What is started here is heard from the end of
    /// the next frame.
    #[cfg(feature = "audio")]
    pub fn audio(&mut self) -> &mut Audio {
        &mut self.audio
    }

    /// The back end that was chosen.
    pub fn backend(&self) -> Backend {
        self.display.backend()
    }

    /// The display that was chosen.
    pub fn display(&self) -> DisplayKind {
        self.display.kind()
    }

    /// A seed for the game's random numbers: new for each run, fixed when headless, and the
    /// recorded one in a replay.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

impl render::Current for Box<dyn Display> {
    fn make_current(&mut self, renderer: &mut Renderer) -> Result<()> {
        let outcome = self.as_mut().make_current()?;
        follow(outcome, self.as_ref(), renderer)
    }
}

/// In a new context the old names are unbound, and GL would take a buffer's offset for an address.
fn follow(outcome: Presented, display: &dyn Display, renderer: &mut Renderer) -> Result<()> {
    if outcome == Presented::Shown {
        return Ok(());
    }
    log::warn!("the GL context was lost; meshes and textures are uploaded again");
    renderer.restart(&|name| display.gl_function(name))
}

type Opener<'a> = &'a mut dyn FnMut(&[Backend]) -> Result<Box<dyn Display>>;

/// A display takes the first back end that gives a context, which may yet lack what drawing needs.
/// If no later one does better, that is the error.
fn first_to_draw(
    backends: &[Backend],
    options: &Options,
    open: Opener,
) -> Result<(Box<dyn Display>, Renderer)> {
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

fn renderer_on(display: &dyn Display, options: &Options) -> Result<Renderer> {
    let limits = options.profile.map_or(Limits::NONE, Profile::limits);
    Renderer::new(
        display.backend(),
        &|name| display.gl_function(name),
        options.texture_bits,
        limits,
    )
}

/// A game that breaks out of its loop still gets its screenshot, statistics and last hash.
impl Drop for App {
    fn drop(&mut self) {
        let Options { screenshot, stats, record, replay, audio_out, .. } = &self.options;
        let has_outputs =
            [screenshot, stats, record, replay, audio_out].iter().any(|path| path.is_some());
        if has_outputs
            && self.ending != Ending::Ended
            && self.clock.frames > 0
            && !thread::panicking()
        {
            self.ending = Ending::Quitting;
            if let Err(error) = self.finish_frame() {
                self.warnings.say(&error.to_string());
            }
        }
    }
}

impl fmt::Debug for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("App");
        fields.field("display", &self.display()).field("backend", &self.backend());
        fields.finish_non_exhaustive()
    }
}

//! The frame loop: it ties a display, the controls, the clock and the renderer together.

mod clock;
mod config;
mod controls;
mod diagnosis;
mod frame;
mod input;
mod options;
mod outputs;
#[cfg(test)]
pub(crate) mod tests;

use crate::platform::display::{self, Display, Presented, Request};
use crate::platform::input::{Claim, Devices};
use crate::render::{self, Panel, Renderer};
use crate::{Backend, DisplayKind, Result, Rotation, Scene, Stats};
use clock::{Clock, Pace};
pub use config::Config;
use controls::Controls;
pub use diagnosis::Diagnosis;
pub use frame::Frame;
pub use input::{Action, Binding, Button, Input, Pad, Touch};
use options::Options;
pub use options::RunOption;
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    NotYet,
    AfterThisFrame,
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
        options
            .screenshot
            .iter()
            .chain(&options.stats)
            .try_for_each(|path| outputs::check_folder(path))?;
        let Options { size, color_bits, window_mode, .. } = options;
        let request = Request {
            title: &config.title,
            backends,
            size,
            window_size: config.window_size,
            color_bits,
            window_mode,
        };
        // A game that took the screen and could not read a key would leave no way out.
        let mut devices = None;
        let display = display::open(options.display, &request, &mut |_| {
            if devices.is_none() {
                devices = Some(Devices::open(Claim::Everything)?);
            }
            Ok(())
        })?;
        if display.kind() == DisplayKind::X11 {
            devices = Some(Devices::open(Claim::Pads)?);
        }
        Self::on(display, Controls::new(devices, config.dead_zone), options)
    }

    fn on(display: Box<dyn Display>, controls: Controls, options: Options) -> Result<Self> {
        let (pace, seed) = match display.kind() {
            DisplayKind::Headless => (Pace::Fixed, HEADLESS_SEED),
            _ => (Pace::Real { max_fps: options.max_fps }, RandomState::new().hash_one(0)),
        };
        Ok(Self {
            renderer: renderer_on(display.as_ref(), &options)?,
            rotation: options.rotation.unwrap_or_else(|| display.panel_rotation()),
            display,
            controls,
            clock: Clock::new(pace, options.start_time),
            options,
            seed,
            last_stats: Stats::default(),
            peak_stats: Stats::default(),
            ending: Ending::NotYet,
        })
    }

    /// Shows the last frame, waits if it has to, reads the controls and begins the next.
    /// `None` once the window is closed, the game has quit, or the frames have run out.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>> {
        if self.ending != Ending::Ended && self.clock.frames > 0 {
            self.finish_frame()?;
        }
        if self.ending == Ending::Ended {
            return Ok(None);
        }
        thread::sleep(self.clock.time_to_sleep(Instant::now()));
        self.clock.begin_frame(Instant::now());
        // A closed window gets one more frame, since one that has been shown cannot be saved.
        let asked_to_quit = self.controls.poll(self.display.as_mut(), self.rotation)?.is_break();
        if asked_to_quit
            || self.options.frames.is_some_and(|limit| self.clock.frames >= limit.get())
        {
            self.ending = Ending::AfterThisFrame;
        }
        let panel = self.panel();
        self.renderer()?.begin_frame(panel);
        Ok(Some(Frame { app: self }))
    }

    fn finish_frame(&mut self) -> Result<()> {
        self.last_stats = self.renderer()?.end_frame();
        self.peak_stats = self.peak_stats.max(self.last_stats);
        if self.ending == Ending::AfterThisFrame {
            self.ending = Ending::Ended;
            self.save_outputs()?;
        }
        if self.display.present()? == Presented::ContextReplaced {
            log::warn!("the GL context was lost; meshes and textures are uploaded again");
            self.renderer = renderer_on(self.display.as_ref(), &self.options)?;
        }
        Ok(())
    }

    fn save_outputs(&mut self) -> Result<()> {
        if let Some(path) = &self.options.screenshot {
            outputs::save_picture(path, &self.renderer.read_screen())?;
        }
        let Some(path) = &self.options.stats else { return Ok(()) };
        let report = outputs::Report {
            backend: self.backend().to_string(),
            display: self.display().to_string(),
            width: self.display.size().x,
            height: self.display.size().y,
            frames: self.clock.frames,
            over_budget: Vec::new(),
            peak: self.peak_stats,
            last_frame: self.last_stats,
        };
        outputs::save_report(path, &report)
    }

    fn panel(&self) -> Panel {
        Panel { size: self.display.size(), rotation: self.rotation }
    }

    /// The renderer, with this app's context current.
    fn renderer(&mut self) -> Result<&mut Renderer> {
        self.display.make_current()?;
        Ok(&mut self.renderer)
    }

    /// Compiles the shaders and uploads the textures that a scene can need, so that play does not
    /// stall on them. That covers hidden nodes, every weather, and any number of the scene's lamps
    /// being on; a sun that shines is taken to stay on. To cover what is added later, put one hidden example of it in the scene.
    pub fn preload(&mut self, scene: &mut Scene) -> Result<()> {
        self.renderer()?.preload(scene)
    }

    /// The back end that was chosen.
    pub fn backend(&self) -> Backend {
        self.display.backend()
    }

    /// The display that was chosen.
    pub fn display(&self) -> DisplayKind {
        self.display.kind()
    }

    /// A seed for the game's random numbers: new for each run, but fixed when headless.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

impl render::Current for Box<dyn Display> {
    fn make_current(&mut self) -> Result<()> {
        self.as_mut().make_current()
    }
}

fn renderer_on(display: &dyn Display, options: &Options) -> Result<Renderer> {
    Renderer::new(display.backend(), &|name| display.gl_function(name), options.texture_bits)
}

/// A game that breaks out of its loop still gets its screenshot and statistics.
impl Drop for App {
    fn drop(&mut self) {
        let has_outputs = self.options.screenshot.is_some() || self.options.stats.is_some();
        if has_outputs
            && self.ending != Ending::Ended
            && self.clock.frames > 0
            && !thread::panicking()
        {
            self.ending = Ending::AfterThisFrame;
            if let Err(error) = self.finish_frame() {
                eprintln!("palmlight: {error}");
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

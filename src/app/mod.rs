//! The frame loop: it ties a display, the controls, the clock and the renderer together.

mod assets;
mod clock;
mod config;
mod controls;
mod frame;
mod input;
mod level_loader;
mod loading;
mod open;
mod options;
mod outputs;
mod picture;
mod recording;
mod render_scale;
#[cfg(test)]
mod save_tests;
mod saves;
mod script;
#[cfg(test)]
pub(crate) mod tests;
#[cfg(test)]
mod warning_tests;

#[cfg(feature = "audio")]
use crate::audio::Audio;
use crate::diagnostics::{Cost, Profile, Warnings};
use crate::platform::display::{Display, Presented};
use crate::platform::input::Event;
use crate::platform::lifecycle::Lifecycle;
use crate::render::{self, Panel, Renderer};
use crate::{Backend, DisplayKind, Error, ErrorKind, Result, Rotation, Scene, Shader, Stats};
pub use assets::Assets;
use clock::Clock;
pub use config::Config;
use controls::InputSources;
pub use frame::Frame;
pub use input::{Action, Binding, Bindings, Button, Input, Pad, Touch};
pub(crate) use input::{FACE_BUTTON_ICONS, SharedAction, Sign};
pub use level_loader::LevelLoader;
pub use loading::{LoadProgress, Loading};
use options::Options;
pub use options::RunOption;
pub use picture::Picture;
use recording::{FrameInput, RecordReplay};
pub use render_scale::RenderScale;
use render_scale::{Probe, Scaler};
use saves::SaveStore;
pub use saves::Saves;
use script::Script;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;
use std::{fmt, mem, thread};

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
    /// `None` with no display.
    renderer: Option<Renderer>,
    // Dropped before the controls, so that the keys stay grabbed until the console is back.
    display: Box<dyn Display>,
    controls: InputSources,
    options: Options,
    rotation: Rotation,
    clock: Clock,
    scaler: Scaler,
    seed: u64,
    last_stats: Stats,
    peak_stats: Stats,
    ending: Ending,
    frame_input: FrameInput,
    record_replay: RecordReplay,
    script: Script,
    saves: SaveStore,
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
        self.scaler.begin_frame(self.clock.step as f32);
        let (panel, time, scale) = (self.panel(), self.frame_input.time, self.scaler.scale());
        let gpu_time = self.scaler.wants_probe().then(Default::default);
        if let Some(renderer) = self.renderer()? {
            (renderer.time, renderer.gpu_time) = (time, gpu_time);
            renderer.begin_frame(panel);
            renderer.set_render_scale(scale)?;
        }
        Ok(Some(Frame { app: self }))
    }

    /// Gathers all that the frame tells the game, or reads it from a recording. Breaks if the frame
    /// is the last: a closed window gets one more, since one that has been shown cannot be saved.
    fn gather_input(&mut self) -> Result<ControlFlow<()>> {
        self.controls.poll(self.display.as_mut(), self.rotation, &mut self.frame_input)?;
        self.script.play(self.clock.frames - 1, &self.controls.input, &mut self.frame_input);
        let is_headless = self.display().is_headless();
        let has_slept = self.lifecycle.has_slept() && !is_headless;
        if has_slept || self.frame_input.events.contains(&Event::FocusLost) {
            self.frame_input.events.push(Event::Interrupted);
        }
        let quits = self.frame_input.events.contains(&Event::Quit);
        let (size, Self { frame_input, clock, .. }) = (self.panel().upright_size(), &mut *self);
        (frame_input.time, frame_input.dt, frame_input.size) =
            (clock.time, clock.step as f32, size);
        frame_input.fps = clock.period.recip() as f32;
        self.record_replay.begin_frame(&mut self.frame_input)?;
        if self.frame_input.size != size {
            self.warnings.replay_has_another_size(self.frame_input.size, size);
        }
        // With no window to close, nothing else would end it.
        let is_played_out = is_headless && self.options.input.is_some() && self.script.has_ended();
        let has_run_out = quits
            || self.lifecycle.is_asked_to_end()
            || self.record_replay.goes_on() == Some(false)
            || self.options.frames.map_or(is_played_out, |most| self.clock.frames >= most.get());
        self.controls.apply(&self.frame_input);
        Ok(if has_run_out { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn finish_frame(&mut self) -> Result<()> {
        self.last_stats =
            self.renderer()?.map(Renderer::end_frame).transpose()?.unwrap_or_default();
        if let Some(gpu) = self.renderer.as_mut().and_then(|renderer| renderer.gpu_time.take()) {
            self.scaler
                .follow(Probe { cpu: self.clock.since_frame_began().saturating_sub(gpu), gpu });
        }
        self.last_stats.main_bytes = crate::ledger::total();
        for path in mem::take(&mut self.script.screenshots) {
            self.save_screenshot(&path)?;
        }
        self.peak_stats = self.peak_stats.max(self.last_stats);
        if let Some((profile, renderer)) = self.options.profile.zip(self.renderer.as_ref()) {
            self.warnings.check_budget(profile, (renderer, self.last_stats), self.clock.frames - 1);
        }
        if let Some(name) = self.renderer.as_ref().and_then(Renderer::skipped_shader) {
            self.warnings.shader_is_skipped(name);
        }
        if cfg!(debug_assertions) && self.renderer.is_some() {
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
        self.renderer
            .iter_mut()
            .try_for_each(|renderer| follow(outcome, self.display.as_ref(), renderer))
    }

    fn save_screenshot(&mut self, path: &Path) -> Result<()> {
        match self.renderer()? {
            Some(renderer) => outputs::save_picture(path, &renderer.read_screen()?)?,
            None => {
                self.warnings.say(&format!("with no display, {} is not written", path.display()))
            }
        }
        Ok(())
    }

    fn save_outputs(&mut self) -> Result<()> {
        let picture =
            self.options.screenshot.clone().map_or(Ok(()), |path| self.save_screenshot(&path));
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
    fn renderer(&mut self) -> Result<Option<&mut Renderer>> {
        let Some(renderer) = &mut self.renderer else { return Ok(None) };
        render::Current::make_current(&mut self.display, renderer).map(|()| Some(renderer))
    }

    /// Compiles the shaders and uploads the textures and meshes that a scene can need, so that play does not
    /// stall on them. That covers hidden nodes, every weather, and any number of lamps; a sun that
    /// shines is taken to stay on. To cover what is added later, put one hidden example of it in the scene.
    pub fn preload(&mut self, scene: &mut Scene) -> Result<()> {
        let (panel, is_early) = (self.panel(), self.clock.frames == 0);
        let Some(renderer) = self.renderer()? else { return Ok(()) };
        if is_early {
            renderer.set_panel(panel);
        }
        renderer.preload(scene, u64::MAX).map(drop)
    }

    /// As [`App::preload`], for a shader that [`Frame::apply_effect`] will be given.
    pub fn preload_effect(&mut self, shader: &Shader) -> Result<()> {
        let panel = self.panel();
        self.renderer()?.map_or(Ok(()), |renderer| renderer.preload_effect(shader, panel.size))
    }

    /// How many samples each pixel has: 1, unless [`Config::with_samples`] asked for more and the driver has them.
    pub fn samples(&mut self) -> Result<u32> {
        Ok(self.renderer()?.map_or(1, Renderer::samples))
    }

    /// The game's saves. A store through this waits for the disk, and gives its error.
    pub fn saves(&mut self) -> Saves<'_> {
        Saves { store: &mut self.saves, record_replay: &mut self.record_replay, waits: true }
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

/// A game that breaks out of its loop still gets its screenshot, statistics and last hash.
impl Drop for App {
    fn drop(&mut self) {
        let Options { screenshot, stats, record, replay, audio_out, .. } = &self.options;
        let has_outputs =
            [screenshot, stats, record, replay, audio_out].iter().any(|path| path.is_some());
        if (has_outputs || !self.script.screenshots.is_empty())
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

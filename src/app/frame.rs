//! One turn of the game's loop.

use super::recording::Question;
use super::{App, Ending, Input, Picture, RenderScale, Saves};
use crate::platform::input::{Event, PadSlot};
use crate::{Canvas, MouseMode, NodeId, Result, Scene, Shader, Stats, View, Viewport, WindowMode};
use glam::Vec2;
use std::fmt;
use std::path::Path;
use std::time::Duration;

/// What [`Frame::preload`] does at once, in bytes of uploads.
const PRELOAD_BUDGET: u64 = 256 << 10;

/// The frame that is being made. It is shown by the next [`App::next_frame`].
///
/// ```
/// # use palmlight::*;
/// # fn play(app: &mut App, scene: &mut Scene, camera: NodeId) -> Result<()> {
/// while let Some(mut frame) = app.next_frame()? {
///     scene.animate(frame.dt());
///     frame.draw(scene, camera)?;
/// }
/// # Ok(())
/// # }
/// ```
pub struct Frame<'a> {
    pub(super) app: &'a mut App,
}

impl Frame<'_> {
    /// Seconds since the last frame, at most a quarter.
    pub fn dt(&self) -> f32 {
        self.app.frame_input.dt
    }

    /// Seconds of game time. After a day an `f32` could no longer tell two frames apart well.
    pub fn time(&self) -> f64 {
        self.app.frame_input.time
    }

    /// How many frames came before this one.
    pub fn index(&self) -> u64 {
        self.app.clock.frames - 1
    }

    /// Frames a second, smoothed.
    pub fn fps(&self) -> f32 {
        self.app.frame_input.fps
    }

    /// Whether, since the last frame, the machine slept or the game lost the screen or the focus. A game
    /// should pause then.
    pub fn was_interrupted(&self) -> bool {
        self.app.frame_input.events.contains(&Event::Interrupted)
    }

    /// What the frame before this one cost.
    pub fn last_stats(&self) -> Stats {
        self.app.last_stats
    }

    /// The controls.
    pub fn input(&self) -> &Input {
        &self.app.controls.input
    }

    /// Sounds and music.
    #[cfg(feature = "audio")]
    pub fn audio(&mut self) -> &mut crate::audio::Audio {
        &mut self.app.audio
    }

    /// The screen's width and height in pixels.
    pub fn size(&self) -> Vec2 {
        self.viewport().size().as_vec2()
    }

    /// The whole screen.
    pub fn viewport(&self) -> Viewport {
        Viewport::whole(self.app.frame_input.size)
    }

    /// Draws what a camera sees to the whole screen.
    pub fn draw(&mut self, scene: &mut Scene, camera: NodeId) -> Result<()> {
        self.draw_to(&View::screen(), scene, camera)
    }

    /// Draws what a camera sees to a viewport, a texture or a mirror. A frame can hold many.
    pub fn draw_to(&mut self, view: &View, scene: &mut Scene, camera: NodeId) -> Result<()> {
        match self.app.renderer()? {
            Some(renderer) => renderer.draw(scene, camera, view)?,
            None => _ = scene.projector(camera, self.viewport())?,
        }
        #[cfg(feature = "audio")]
        if view.is_of_screen() {
            self.app.audio.locate(scene, camera);
        }
        self.app.record_replay.add_scene(scene);
        let App { renderer: Some(renderer), warnings, .. } = self.app else { return Ok(()) };
        warnings.attribute_costs(scene, renderer);
        if cfg!(debug_assertions) {
            warnings.look_at(
                scene,
                camera,
                renderer.camera_viewport(view)?,
                view.mask_for(scene, camera),
            );
        }
        Ok(())
    }

    /// Passes all that has been drawn to the screen through a shader. Each call works on the last one's
    /// result, and what is drawn afterwards, such as the overlay, is left alone. ES 1.1 skips it.
    ///
    /// ```
    /// # use palmlight::*;
    /// # fn draw(frame: &mut Frame) -> Result<()> {
    /// let negative = Shader::from_source("negative", "vec4 pixel(Pixel p) { return 1.0 - p.color; }")?;
    /// frame.apply_effect(&negative)?;
    /// # Ok(())
    /// # }
    /// ```
    pub fn apply_effect(&mut self, shader: &Shader) -> Result<()> {
        self.app.renderer()?.map_or(Ok(()), |renderer| renderer.apply_effect(shader))
    }

    /// Does a frame's share of [`App::preload`]: a shader, or some textures and batches. Call it in
    /// each frame of a loading screen. It gives how much is done, which is exactly 1 at the end.
    /// Headless, it does all at once, so that a script plays alike on every back end.
    pub fn preload(&mut self, scene: &mut Scene) -> Result<f32> {
        let step = |app: &mut App, scene: &mut Scene, budget| {
            app.renderer()?.map_or(Ok(1.0), |it| it.preload(scene, budget))
        };
        let budget = if self.app.display().is_headless() { u64::MAX } else { PRELOAD_BUDGET };
        let share = step(self.app, scene, budget)?;
        // Another GPU takes another number of frames.
        let told = self
            .app
            .record_replay
            .ask_progress(Question::Preload, &mut || Ok((share, share >= 1.0)))?;
        let (told, has_ended) = told.unwrap_or((1.0, true));
        if has_ended && share < 1.0 {
            step(self.app, scene, u64::MAX)?;
        }
        Ok(told)
    }

    /// The game's saves. A store through this is written in the background.
    pub fn saves(&mut self) -> Saves<'_> {
        Saves { waits: false, ..self.app.saves() }
    }

    /// Clears a view, to draw meshes into it from matrix stacks.
    pub fn canvas(&mut self, view: &View) -> Result<Canvas<'_>> {
        Canvas::new(self.app.renderer.as_mut(), &mut self.app.display, view)
    }

    /// The size of the 3D picture, as a share of the screen's. See [`RenderScale`](crate::RenderScale).
    /// It is no part of a recording, so a game may show it but must not play by it.
    pub fn render_scale(&self) -> f32 {
        self.app.scaler.scale()
    }

    /// Changes the render scale, from the next frame.
    pub fn set_render_scale(&mut self, scale: RenderScale) {
        self.app.scaler.choose(scale);
    }

    /// What is drawn to the screen after this is at full size.
    pub(crate) fn enlarge(&mut self) -> Result<()> {
        self.app.renderer()?.map_or(Ok(()), |renderer| renderer.enlarge())
    }

    /// Saves what has been drawn so far as a PNG file. It stalls the GPU.
    pub fn save_screenshot(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.app.save_screenshot(path.as_ref())
    }

    /// What has been drawn so far, as a screenshot shows it, or `None` with no display. It stalls the GPU.
    pub fn picture(&mut self) -> Result<Option<Picture>> {
        self.app.renderer()?.map(|renderer| renderer.read_screen().map(Picture)).transpose()
    }

    /// Shakes a pad, if it can shake: its heavy and its light motor, each from 0 to 1.
    pub fn rumble(&self, pad: usize, heavy: f32, light: f32, seconds: f32) {
        if let (Some(devices), Some(_)) = (&self.app.controls.devices, self.input().pad(pad)) {
            let duration = Duration::try_from_secs_f32(seconds).unwrap_or_default();
            devices.rumble(PadSlot(pad as u8), heavy, light, duration);
        }
    }

    /// Captures the mouse, for looking around, or frees it.
    pub fn set_mouse_mode(&mut self, mode: MouseMode) {
        self.app.controls.mouse_mode = mode;
        self.app.display.set_mouse_mode(mode);
    }

    /// Makes a window fill the screen, or stop doing so.
    pub fn set_window_mode(&mut self, mode: WindowMode) {
        self.app.display.set_window_mode(mode);
    }

    /// Makes this the last frame.
    pub fn quit(&mut self) {
        self.app.ending = Ending::Quitting;
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame").field("index", &self.index()).finish_non_exhaustive()
    }
}

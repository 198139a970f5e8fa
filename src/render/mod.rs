//! The renderer. The front end culls and sorts a scene into a draw list; a back end, `gles1` or
//! `gles2`, turns each draw into GL state.

// With one back end or none, parts of what the two share go unused.
#![cfg_attr(not(all(feature = "gles1", feature = "gles2")), allow(dead_code, unused_imports))]

mod cached;
mod canvas;
mod company;
mod destination;
mod draw_list;
mod gl;
#[cfg(feature = "gles1")]
mod gles1;
#[cfg(feature = "gles2")]
mod gles2;
mod ledger;
mod lights;
mod limits;
mod look;
#[cfg(test)]
pub(crate) mod mock;
mod panel;
mod pass;
mod pipeline;
mod pixels;
mod preload;
mod resample;
mod stats;
mod submit;
#[cfg(test)]
pub(crate) mod tests;
mod vertices;
mod view;

use crate::scene::{Kind, Optics};
use crate::{Backend, ColorBits, Fog, Light, NodeId, Result, Scene, Viewport};
pub use canvas::Canvas;
pub(crate) use canvas::Current;
use destination::Screen;
use draw_list::{DrawList, Sharing};
pub(crate) use gl::DriverReport;
use gl::Loader;
use glam::Vec3;
use image::RgbImage;
use ledger::Ledger;
pub(crate) use limits::{Budget, Cost, Limits};
pub(crate) use panel::Panel;
use pass::{Atmosphere, Pass};
pub(crate) use pipeline::{BACKENDS, absent};
pub use stats::Stats;
use submit::{BoundMaterial, Gpu};
pub use view::{Clear, View};

/// Draws into the thread's current GL context. Dropping it calls no GL: the context's objects go
/// with the context.
pub(crate) struct Renderer {
    gpu: Gpu,
    /// What `gpu` was made with.
    setup: (Backend, ColorBits, Limits),
    screen: Screen,
    list: DrawList,
    frames: u64,
    /// Kept only if there is a budget.
    ledger: Option<Ledger>,
    /// A canvas lasts for one frame, so the memory for its lights is kept here.
    canvas_lights: Vec<(Light, Vec3)>,
}

impl Renderer {
    pub fn new(
        backend: Backend,
        loader: Loader,
        texture_bits: ColorBits,
        limits: Limits,
    ) -> Result<Self> {
        Ok(Self {
            gpu: Gpu::new(backend, loader, texture_bits, &limits)?,
            setup: (backend, texture_bits, limits),
            ledger: limits.budget.map(|_| Ledger::default()),
            screen: Screen::new()?,
            list: DrawList::default(),
            frames: 0,
            canvas_lights: Vec::new(),
        })
    }

    /// Moves to a fresh context, which may be in the middle of a frame.
    pub fn restart(&mut self, loader: Loader) -> Result<()> {
        let (backend, texture_bits, limits) = self.setup;
        self.gpu = Gpu::new(backend, loader, texture_bits, &limits)?;
        self.screen.restart(&mut self.gpu);
        Ok(())
    }

    pub fn begin_frame(&mut self, panel: Panel) {
        self.frames += 1;
        self.gpu.free_dropped();
        self.ledger.iter_mut().for_each(Ledger::clear);
        let stats = &mut self.gpu.context.stats;
        *stats = Stats { gpu_bytes: stats.gpu_bytes, ..Stats::default() };
        self.screen.begin_frame(&mut self.gpu, panel);
    }

    pub fn draw(&mut self, scene: &mut Scene, camera: NodeId, view: &View) -> Result<()> {
        scene.prepare_picture(self.frames);
        let projector = scene.projector(camera, self.camera_viewport(view)?)?;
        scene.fog().as_ref().map_or(Ok(()), Fog::check)?;
        let destination = self.screen.enter(&mut self.gpu, view, scene.background())?;
        let pass = Pass::new(
            (projector.view(), projector.projection()),
            destination.fit,
            view.mirror,
            scene.shown_lights(),
            Atmosphere { ambient: scene.ambient(), fog: scene.fog() },
        );
        let drawn = pass.map_or(Ok(()), |pass| self.draw_pass(scene, &pass, view));
        drawn.and(self.screen.leave(&mut self.gpu, view, &destination))
    }

    fn draw_pass(&mut self, scene: &mut Scene, pass: &Pass, view: &View) -> Result<()> {
        let lens = Optics { largest_point: self.gpu.context.largest_point, ..pass.optics };
        let sharing = match scene.drawables().budget() {
            0 => Sharing::Off,
            _ if self.has_palettes(pass) => Sharing::Palettes,
            _ => Sharing::Streams,
        };
        for batch in scene.drawables().new_batches() {
            self.gpu.upload_batch(scene, batch)?;
        }
        self.list.build(scene, pass, lens, sharing);
        let (mut bound, mut backdrop) = (BoundMaterial::default(), None);
        let drawn = self.list.draws(scene).try_for_each(|draw| {
            let pass = match draw.kind {
                _ if submit::reads(draw.surface, view.target.as_ref()) => return Ok(()),
                Kind::Backdrop => backdrop.get_or_insert_with(|| pass.for_backdrop()),
                _ => pass,
            };
            let before = self.gpu.context.stats;
            self.gpu.submit(pass, &draw, &mut bound)?;
            if let Some(ledger) = &mut self.ledger {
                ledger.note(scene, &draw, [before, self.gpu.context.stats]);
            }
            Ok(())
        });
        self.list.clear();
        drawn
    }

    fn has_palettes(&self, pass: &Pass) -> bool {
        let lights = pass.lights.suns.len() + pass.lights.lamps.len();
        lights <= company::LIGHTS_BESIDE_PALETTE && !self.gpu.is_fixed_function()
    }

    pub fn camera_viewport(&self, view: &View) -> Result<Viewport> {
        self.screen.camera_viewport(view)
    }

    /// This frame's, so far.
    pub fn stats(&self) -> Stats {
        self.gpu.context.stats
    }

    /// What has most of a cost in this frame, in words.
    pub fn costliest(&self, cost: Cost) -> Vec<(u64, String)> {
        self.ledger.as_ref().map(|ledger| ledger.costliest(&self.gpu, cost)).unwrap_or_default()
    }

    pub fn end_frame(&mut self) -> Stats {
        self.screen.clear_once(&mut self.gpu);
        self.gpu.context.stats
    }

    /// What has been drawn to the screen in this frame.
    pub fn read_screen(&mut self) -> RgbImage {
        self.screen.clear_once(&mut self.gpu);
        self.gpu.context.read_screen(self.screen.size())
    }
}

//! The renderer. The front end prepares a scene and culls it into a draw list; `backend` turns that
//! list into GL calls.

// With one back end or none, parts of what the two share go unused.
#![cfg_attr(not(all(feature = "gles1", feature = "gles2")), allow(dead_code, unused_imports))]

#[allow(unsafe_code)]
mod backend;
mod batching;
mod canvas;
mod costs;
mod cover;
mod cull;
mod destination;
mod draw_list;
mod effect;
mod lighting;
#[cfg(test)]
#[allow(unsafe_code)]
pub(crate) mod mock;
mod panel;
mod pass;
mod preload;
mod prepare;
mod shadows;
mod sheets;
mod surroundings;
#[cfg(test)]
pub(crate) mod tests;
mod view;
mod work;

use crate::scene::{DrawItem, WorkBudget};
use crate::{Backend, ColorBits, Fog, Layers, Light, NodeId, Projector, Result, Scene, Viewport};
pub use backend::Stats;
pub(crate) use backend::{BACKENDS, DriverReport, Limits, absent};
use backend::{FunctionLoader, Gpu};
use batching::Sharing;
pub use canvas::Canvas;
pub(crate) use canvas::Current;
pub(crate) use costs::DrawCost;
use cull::{Culler, Sight, Subject};
use destination::{Destination, Destinations};
use draw_list::{DrawList, Maps, Queue};
use effect::ScreenCopy;
use glam::{UVec2, Vec3};
use image::RgbImage;
use lighting::Lighting;
pub(crate) use panel::Panel;
use pass::{Pass, PassKind};
use prepare::SceneCaches;
use shadows::{Casters, Onlooker};
use std::mem;
use std::time::{Duration, Instant};
use surroundings::SphereMap;
pub use view::{Clear, View};

/// Draws into the thread's current GL context. Dropping it calls no GL: the context's objects go
/// with the context.
pub(crate) struct Renderer {
    gpu: Gpu,
    /// What `gpu` was made with.
    setup: (Backend, ColorBits, Limits),
    destinations: Destinations,
    scenes: SceneCaches,
    culler: Culler,
    lighting: Lighting,
    /// Empty between passes, and kept for its memory.
    list: DrawList<'static>,
    casters: Casters,
    sphere_map: Option<SphereMap>,
    screen_copy: Option<ScreenCopy>,
    frames: u64,
    budget: WorkBudget,
    /// Empty between frames, and kept for its memory.
    made: Vec<DrawItem>,
    /// The frame's, for shaders that are drawn with no scene.
    pub time: f64,
    /// In a frame that is to wait for the GPU, how long it has waited.
    pub gpu_time: Option<Duration>,
    /// Those of the last scene's draws, once they are asked for.
    costs: Option<Vec<DrawCost>>,
    /// A canvas lasts for one frame, so the memory for its lights is kept here.
    canvas_lights: Vec<(Light, Vec3)>,
}

impl Renderer {
    pub fn new(
        backend: Backend,
        loader: FunctionLoader,
        texture_bits: ColorBits,
        limits: Limits,
    ) -> Result<Self> {
        let gpu = Gpu::new(backend, loader, texture_bits, &limits)?;
        Ok(Self {
            lighting: Lighting::new(gpu.most_lights()),
            gpu,
            setup: (backend, texture_bits, limits),
            destinations: Destinations::new()?,
            scenes: SceneCaches::default(),
            culler: Culler::default(),
            list: DrawList::default(),
            casters: Casters::default(),
            sphere_map: None,
            screen_copy: None,
            frames: 0,
            budget: WorkBudget::default(),
            made: Vec::new(),
            time: 0.0,
            gpu_time: None,
            costs: None,
            canvas_lights: Vec::new(),
        })
    }

    /// Moves to a fresh context, which may be in the middle of a frame.
    pub fn restart(&mut self, loader: FunctionLoader) -> Result<()> {
        let (backend, texture_bits, limits) = self.setup;
        self.gpu = Gpu::new(backend, loader, texture_bits, &limits)?;
        self.destinations.restart(&mut self.gpu);
        Ok(())
    }

    pub fn begin_frame(&mut self, panel: Panel) {
        self.frames += 1;
        self.budget = WorkBudget::default();
        self.scenes.free_dropped();
        self.lighting.begin_frame();
        self.gpu.begin_frame();
        self.set_panel(panel);
    }

    /// Takes the screen's pixels to be undefined.
    pub fn set_panel(&mut self, panel: Panel) {
        self.destinations.begin_frame(&mut self.gpu, panel);
    }

    pub fn draw(&mut self, scene: &mut Scene, camera: NodeId, view: &View) -> Result<()> {
        self.costs.iter_mut().for_each(Vec::clear);
        let projector = scene.projector(camera, self.camera_viewport(view)?)?;
        self.prepare(scene, camera)?;
        scene.fog().as_ref().map_or(Ok(()), Fog::check)?;
        let mut maps = Maps::default();
        if scene.shadows_in_use().is_some() || scene.skybox().is_some() {
            self.draw_maps(scene, (camera, &projector), view, &mut maps)?;
        }
        let destination = self.destinations.enter(&mut self.gpu, view, scene.background())?;
        let pass = Pass {
            kind: view.kind,
            mask: view.mask_for(scene, camera),
            view: projector.view(),
            projection: projector.projection(),
            fit: destination.fit,
            ambient: scene.ambient(),
            fog: scene.fog(),
            time: scene.time(),
        };
        let drawn = pass.constants().map_or(Ok(()), |constants| {
            let skybox = scene
                .skybox()
                .filter(|_| view.shows_background() && pass.mask.intersects(Layers::DEFAULT));
            let (optics, subject) =
                (pass.optics(self.gpu.context.largest_point), Subject::Layers(pass.mask, skybox));
            let sight = Sight {
                constants: &constants,
                optics,
                subject,
                sharing: self.sharing(scene),
                most_joints: self.most_joints(scene),
            };
            self.draw_sight(scene, &sight, &maps)
        });
        drawn.and(self.leave(view, &destination))
    }

    /// They come before the view's own pass, so that a tiling GPU binds each framebuffer once.
    fn draw_maps(
        &mut self,
        scene: &Scene,
        (camera, projector): (NodeId, &Projector),
        view: &View,
        maps: &mut Maps,
    ) -> Result<()> {
        if view.clear == Clear::Nothing && self.gpu.textures.takes_detour() {
            return Ok(());
        }
        let onlooker = Onlooker {
            id: (camera, view.kind != PassKind::Camera),
            view: view.kind.view(projector.view()),
            projection: projector.projection(),
            height: self.camera_viewport(view)?.size().y as f32,
        };
        if let Some(settings) = scene.shadows_in_use() {
            maps.shadow = self.draw_shadow_map(scene, settings, &onlooker)?;
        }
        let has_reflections = self.scenes.get(scene).is_some_and(|it| it.batcher.has_reflections);
        if let Some(skybox) = scene.skybox().filter(|_| has_reflections) {
            maps.sphere = self.draw_sphere_map(skybox, &onlooker.view)?;
        }
        Ok(())
    }

    fn prepare(&mut self, scene: &mut Scene, camera: NodeId) -> Result<()> {
        let (cache, is_first) = self.scenes.prepare(scene, self.frames, &mut self.budget);
        cache.note_camera(camera, self.frames);
        if !is_first || cache.batcher.new_batches().next().is_none() {
            return Ok(());
        }
        // Sent at once, so that many do not fall due in the frame that first sees them.
        let mut list = mem::take(&mut self.list);
        for batch in cache.batcher.new_batches() {
            list.push_in_order(Queue::Opaque, cull::static_draw(scene, batch), false);
        }
        let uploaded = self.gpu.upload(&list, u64::MAX).map(drop);
        self.list = list.recycled();
        uploaded
    }

    fn sharing(&mut self, scene: &Scene) -> Sharing {
        match (
            self.scenes.get(scene).is_some_and(|it| it.batcher.is_off()),
            self.gpu.is_fixed_function(),
        ) {
            (true, _) => Sharing::Off,
            (false, true) => Sharing::Dynamic,
            (false, false) => Sharing::InstancedOrDynamic,
        }
    }

    fn most_joints(&self, scene: &Scene) -> usize {
        // A bake and its probes can add two suns.
        let has_many_lights =
            scene.light_count() > 2 || scene.all_lights().any(|it| it.reach().is_some());
        self.gpu.most_joints(has_many_lights)
    }

    fn draw_sight(&mut self, scene: &Scene, sight: &Sight, maps: &Maps) -> Result<()> {
        let (Some(cache), constants) = (self.scenes.get(scene), sight.constants) else {
            return Ok(());
        };
        let mut list = DrawList { maps: Some(maps), ..mem::take(&mut self.list) };
        self.culler.cull(scene, cache, sight, &mut list);
        if let Subject::Casters(_) = sight.subject {
            list.light_sets.push(Default::default());
        } else {
            self.lighting.begin_scene(scene, &constants.view);
            if let Some(shadow) = &maps.shadow {
                self.lighting.put_sun_first(shadow.sun.suns[0].towards, self.casters.sun_color);
            }
            self.lighting.assign(&mut list, Some((scene, constants)));
            if self.gpu.is_fixed_function() {
                lighting::add_lamp_passes(&mut list);
            }
            if maps.shadow.is_some() {
                self.casters.mark_receivers(scene, &mut list, self.gpu.is_fixed_function());
            }
        }
        let drawn = match &mut self.costs {
            None => self.gpu.execute(constants, &list, None),
            Some(costs) => self.gpu.execute(
                constants,
                &list,
                Some(&mut |draw, stats| costs.push(DrawCost::of(draw, stats))),
            ),
        };
        self.list = list.recycled();
        self.culler.clear();
        drawn
    }

    fn leave(&mut self, view: &View, destination: &Destination) -> Result<()> {
        self.destinations.leave(&mut self.gpu, view, destination)
    }

    pub fn camera_viewport(&self, view: &View) -> Result<Viewport> {
        self.destinations.camera_viewport(view)
    }

    /// This frame's, so far.
    pub fn stats(&self) -> Stats {
        self.gpu.context.stats
    }

    /// The name of the first user's shader that ES 1.1 has had to do without.
    pub fn skipped_shader(&self) -> Option<&str> {
        self.gpu.context.skipped_shader.as_deref()
    }

    pub fn samples(&mut self) -> u32 {
        self.gpu.context.samples()
    }

    pub fn count_costs(&mut self) {
        self.costs.get_or_insert_default();
    }

    /// Those of the last call of `draw`, if they are counted.
    pub fn draw_costs(&self) -> &[DrawCost] {
        self.costs.as_deref().unwrap_or_default()
    }

    /// Each image on the GPU: its key, its size as stored, its bytes, and its file.
    pub fn held_images(&self) -> impl Iterator<Item = (usize, UVec2, u64, Option<&str>)> {
        self.gpu.textures.holdings()
    }

    /// Each set of vertices on the GPU: its key, and its bytes.
    pub fn held_vertices(&self) -> impl Iterator<Item = (usize, u64)> {
        self.gpu.meshes.holdings()
    }

    /// How many nodes each static batch has.
    #[cfg(test)]
    pub fn static_batches(&self) -> impl Iterator<Item = usize> {
        self.scenes.batchers().flat_map(|it| it.batches()).map(|batch| batch.members.len())
    }

    /// Follows `begin_frame`.
    pub fn set_render_scale(&mut self, scale: f32) -> Result<()> {
        self.destinations.set_render_scale(scale)
    }

    /// Ends the part of the frame that the render scale applies to.
    pub fn enlarge(&mut self) -> Result<()> {
        // A driver may wait for the picture when it is sampled, which would pass for the CPU's time.
        self.time_gpu();
        self.destinations.enlarge(&mut self.gpu)
    }

    pub fn end_frame(&mut self) -> Result<Stats> {
        self.enlarge()?;
        self.destinations.clear_once(&mut self.gpu);
        self.work_ahead();
        self.time_gpu();
        Ok(self.gpu.context.stats)
    }

    fn time_gpu(&mut self) {
        if let Some(waited) = &mut self.gpu_time {
            let start = Instant::now();
            self.gpu.context.finish();
            *waited += start.elapsed();
        }
    }

    /// What has been drawn to the screen in this frame.
    pub fn read_screen(&mut self) -> Result<RgbImage> {
        self.enlarge()?;
        self.destinations.clear_once(&mut self.gpu);
        if self.gpu.context.is_mesa && self.samples() > 1 {
            let stats = self.gpu.context.stats;
            self.destinations.resolve_samples(&mut self.gpu)?;
            self.gpu.context.stats = Stats { gpu_bytes: self.gpu.context.stats.gpu_bytes, ..stats };
        }
        Ok(self.gpu.context.read_screen(self.destinations.screen_size()))
    }
}

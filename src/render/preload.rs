//! Compiles shaders and uploads textures before they are first drawn.

use super::draw_list::{BatchKind, Draw, DrawList, Instances, Lights, MAX_LIGHTS, Queue, Sun};
use super::pass::{Fit, Pass};
use super::{Renderer, cull};
use crate::graphics::LightKind;
use crate::scene::ItemKind;
use crate::{AlphaMode, Light, Result, Scene};
use glam::{Mat4, Vec3};
use std::iter;

impl Renderer {
    /// Stops once `budget` is spent, and gives the share that is done. What is done already costs nothing.
    pub fn preload(&mut self, scene: &mut Scene, budget: u64) -> Result<f32> {
        let until = self.gpu.work_done().saturating_add(budget);
        let batcher = &self.scenes.prepare(scene, self.frames).0.batcher;
        let (scene, mut variants, mut list) = (&*scene, Vec::new(), DrawList::default());
        batcher
            .batches()
            .for_each(|it| list.push_in_order(Queue::Opaque, cull::static_draw(scene, it), false));
        let stages = 1 + light_sets(scene).count();
        let share = |stage: usize, done: usize, list: &DrawList| {
            (done < list.draws.len())
                .then(|| (stage as f32 + done as f32 / list.draws.len() as f32) / stages as f32)
        };
        if let Some(share) = share(0, self.gpu.upload(&list, until)?, &list) {
            return Ok(share);
        }
        scene.components().for_each(|(_, component)| component.variants(&mut variants));

        let pass = Pass {
            projection: glam::camera::rh::proj::opengl::perspective(1.0, 1.0, 1.0, 2.0),
            fog: scene.fog().filter(|fog| fog.check().is_ok()),
            ..Pass::plain(Fit { placement: Mat4::IDENTITY, height: 1.0, target: None })
        };
        let Some(constants) = pass.constants() else { return Ok(1.0) };
        for (stage, lights) in (1..).zip(light_sets(scene)) {
            list = list.recycled();
            list.light_sets.push(lights);
            for (slot, instance) in scene.mesh_instances() {
                let draw = Draw::new(&instance.mesh, instance.material.surface(), Mat4::IDENTITY);
                list.push_in_order(Queue::Opaque, draw, true);
                if draw.material.alpha_mode == AlphaMode::Blend {
                    list.push_in_order(Queue::Opaque, draw, false);
                }
                if !self.gpu.is_fixed_function()
                    && batcher.entry(slot).is_some_and(|it| it.key.material.is_shareable)
                {
                    let batch = BatchKind::Instanced(Instances::default());
                    list.push_in_order(Queue::Opaque, Draw { batch, ..draw }, true);
                }
            }
            for item in &variants {
                let is_backdrop = matches!(item.kind, ItemKind::Backdrop);
                let queue = if is_backdrop { Queue::Background } else { Queue::Opaque };
                list.push_in_order(queue, cull::item_draw(item), !is_backdrop);
            }
            if let Some(share) = share(stage, self.gpu.preload(&constants, &list, until)?, &list) {
                return Ok(share);
            }
        }
        Ok(1.0)
    }
}

/// One for each number of suns that may shine, without lamps and with.
fn light_sets(scene: &Scene) -> impl Iterator<Item = Lights> {
    let is_sun = |light: &Light| matches!(light.kind, LightKind::Sun { .. });
    let shining = scene.shown_lights().filter(|(light, _)| is_sun(light)).count();
    let suns = scene.all_lights().filter(is_sun).count();
    (shining.min(MAX_LIGHTS)..=suns.min(MAX_LIGHTS)).flat_map(|suns| {
        let suns = iter::repeat_n(Sun { color: Vec3::ONE, towards: Vec3::Y }, suns);
        [false, true].map(|has_lamps| Lights {
            suns: suns.clone().collect(),
            has_lamps,
            ..Lights::default()
        })
    })
}

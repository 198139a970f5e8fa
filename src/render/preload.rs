//! Compiles shaders and uploads textures and meshes before they are first drawn.

use super::draw_list::{
    AlphaPass, BatchKind, Cone, Draw, DrawList, Instances, Lamp, Lights, MAX_LIGHTS, Maps, Queue,
    ShadowRole, SortKey, Sun,
};
use super::pass::Pass;
use super::shadows::{self, BlobShadows};
use super::{Renderer, cull};
use crate::graphics::{LightKind, Modulation};
use crate::scene::{ItemKind, Slot};
use crate::{AlphaMode, Light, Result, Scene};
use glam::{Mat4, Vec3};
use std::iter;

const WHITE_SUN: Sun = Sun { color: Vec3::ONE, towards: Vec3::Y };

/// What adds to the ways that a node may be drawn.
struct Outlook<'a> {
    scene: &'a Scene,
    has_shadows: bool,
    /// ES 1.1 has no instancing, and has its shadows in further draws.
    has_shaders: bool,
}

impl Outlook<'_> {
    fn add<'a>(&self, list: &mut DrawList<'a>, slot: Slot, draw: Draw<'a>) {
        let (key, start) = (SortKey::new(Queue::Opaque, 0), list.draws.len());
        let is_landscape = self.scene.component_at(slot).is_some_and(|it| it.can_cast_shadow());
        let lights = if draw.material.lightmap.is_some() { 0 } else { 2 - u32::from(is_landscape) };
        let draw = Draw { lights, ..draw };
        list.push_in_order(Queue::Opaque, draw, true);
        if draw.material.alpha_mode == AlphaMode::Blend {
            list.push_in_order(Queue::Opaque, draw, false);
        }
        if self.scene.is_modulated(slot) && !matches!(draw.batch, BatchKind::Instanced(_)) {
            let faded = Draw { modulation: Modulation { opacity: 1, ..Modulation::NONE }, ..draw };
            AlphaPass::faded(&faded)
                .iter()
                .for_each(|&alpha_pass| list.push(key, Draw { alpha_pass, ..faded }));
            for place in start..list.draws.len() {
                let own = list.draws[place];
                list.push(
                    key,
                    Draw { modulation: Modulation { flash: [1; 4], ..own.modulation }, ..own },
                );
            }
        }
        if self.has_shadows && self.has_shaders && shadows::can_receive(&draw) {
            for place in start..list.draws.len() {
                list.push(key, Draw { shadow: ShadowRole::Receiver, ..list.draws[place] });
            }
        }
        if self.has_shadows
            && !self.has_shaders
            && shadows::can_receive(&draw)
            && draw.material.alpha_mode != AlphaMode::Blend
        {
            let alpha_pass = AlphaPass::Shaded { tap: 0, is_last: true };
            list.push(key, Draw { shadow: ShadowRole::Receiver, alpha_pass, ..draw });
        }
        if self.has_shadows && self.scene.casts_shadow_at(slot) && draw.material.can_cast_shadow() {
            list.push(key, Draw { shadow: ShadowRole::Caster, ..draw });
        }
    }
}

impl Renderer {
    /// Stops once `budget` is spent, and gives the share that is done. What is done already costs nothing.
    pub fn preload(&mut self, scene: &mut Scene, budget: u64) -> Result<f32> {
        let until = self.gpu.work_done().saturating_add(budget);
        let has_reflections =
            self.scenes.prepare(scene, self.frames, &mut self.budget).0.batcher.has_reflections;
        let (scene, mut variants, mut maps) = (&*scene, Vec::new(), Maps::default());
        if let Some(settings) = scene.shadows_in_use() {
            maps.shadow = self.blank_shadow_map(scene, settings)?;
        }
        if let Some(skybox) = scene.skybox().filter(|_| has_reflections) {
            maps.sphere = self.preload_sphere_map(skybox)?;
        }
        let most_joints = self.most_joints(scene);
        let (Some(cache), mut list) = (self.scenes.get(scene), DrawList::default()) else {
            return Ok(1.0);
        };
        let batcher = &cache.batcher;
        batcher
            .batches()
            .for_each(|it| list.push_in_order(Queue::Opaque, cull::static_draw(scene, it), false));
        for (slot, _) in batcher.entries().filter(|it| it.1.is_drawn_alone()) {
            let Some(instance) = scene.mesh_at(slot) else { continue };
            let draw = Draw::new(&instance.mesh, instance.material.surface(), Mat4::IDENTITY);
            let batch = cull::gpu_skin(scene, slot, most_joints).map(|skin| list.add_skin(skin));
            if batch.is_some() || !scene.is_deformed(slot) {
                list.push_in_order(
                    Queue::Opaque,
                    Draw { batch: batch.unwrap_or(draw.batch), ..draw },
                    false,
                );
            }
        }
        let stages = 1 + light_sets(scene).count();
        let share = |stage: usize, done: usize, list: &DrawList| {
            (done < list.draws.len())
                .then(|| (stage as f32 + done as f32 / list.draws.len() as f32) / stages as f32)
        };
        if let Some(share) = share(0, self.gpu.upload(&list, until)?, &list) {
            return Ok(share);
        }
        let mut owners = Vec::new();
        for (slot, component) in scene.components() {
            component.variants(&mut variants);
            owners.resize(variants.len(), (slot, component.can_cast_shadow()));
        }
        let blob = (!scene.blob_shadows().is_empty()).then(BlobShadows::variant).flatten();

        let pass = Pass { fog: scene.fog().filter(|fog| fog.check().is_ok()), ..Pass::unseen() };
        let Some(constants) = pass.constants() else { return Ok(1.0) };
        for (stage, lights) in (1..).zip(light_sets(scene)) {
            // For lightmaps, for the landscape, and for what probes light.
            let (sun, key) =
                (scene.baked_sun().iter().count(), usize::from(scene.has_light_probes()));
            let sets = [0, sun, sun + key].map(|more| {
                let count = (lights.suns.len() + more).min(MAX_LIGHTS);
                let lamps = lights.lamps.iter().copied().take(MAX_LIGHTS - count).collect();
                Lights { suns: iter::repeat_n(WHITE_SUN, count).collect(), lamps, ..lights }
            });
            let has_shadows = maps.shadow.is_some() && !sets[1].suns.is_empty();
            let outlook =
                Outlook { scene, has_shadows, has_shaders: !self.gpu.is_fixed_function() };
            list = DrawList { maps: Some(&maps), ..list.recycled() };
            list.light_sets.extend(sets);
            for (slot, instance) in scene.mesh_instances() {
                let draw = Draw::new(&instance.mesh, instance.material.surface(), Mat4::IDENTITY);
                let skin = cull::gpu_skin(scene, slot, most_joints);
                let batch = skin.map_or(draw.batch, |skin| list.add_skin(skin));
                outlook.add(&mut list, slot, Draw { batch, ..draw });
                if outlook.has_shaders
                    && batcher.entry(slot).is_some_and(|it| it.key.material.is_shareable)
                {
                    outlook.add(
                        &mut list,
                        slot,
                        Draw { batch: BatchKind::Instanced(Instances::default()), ..draw },
                    );
                }
            }
            for (item, &(slot, is_solid)) in variants.iter().zip(&owners) {
                match item.kind {
                    ItemKind::Backdrop => {
                        list.push_in_order(Queue::Background, cull::item_draw(item), false)
                    }
                    ItemKind::SpriteBatch(_) if !is_solid => {
                        Outlook { has_shadows: false, ..outlook }.add(
                            &mut list,
                            slot,
                            cull::item_draw(item),
                        );
                    }
                    _ => outlook.add(&mut list, slot, cull::item_draw(item)),
                }
            }
            blob.iter()
                .for_each(|item| list.push_in_order(Queue::Decal, cull::item_draw(item), false));
            for (mesh, material) in scene.skybox().into_iter().flat_map(|it| it.parts()) {
                list.push_in_order(
                    Queue::Background,
                    Draw::new(mesh, material.surface(), Mat4::IDENTITY),
                    false,
                );
            }
            if let Some(share) = share(stage, self.gpu.preload(&constants, &list, until)?, &list) {
                return Ok(share);
            }
        }
        Ok(1.0)
    }
}

/// One for each number of suns that may shine: without lamps, and with a lamp of each kind that the scene has.
fn light_sets(scene: &Scene) -> impl Iterator<Item = Lights> {
    let is_sun = |light: &Light| matches!(light.kind, LightKind::Sun { .. });
    let shining = scene.shown_lights().filter(|(light, _)| is_sun(light)).count();
    let suns = scene.all_lights().filter(is_sun).count();
    let has = |is_kind: fn(LightKind) -> bool| scene.all_lights().any(|light| is_kind(light.kind));
    let lamp = |cone| Lamp { color: Vec3::ONE, position: Vec3::ONE, fade: 1.0, cone };
    let point = has(|kind| matches!(kind, LightKind::Point { .. })).then(|| lamp(None));
    let spot = has(|kind| matches!(kind, LightKind::Spot { .. }))
        .then(|| lamp(Some(Cone { axis: Vec3::NEG_Z, angle: 1.0, exponent: 1.0 })));
    (shining.min(MAX_LIGHTS)..=suns.min(MAX_LIGHTS)).flat_map(move |suns| {
        let suns = iter::repeat_n(WHITE_SUN, suns);
        let kinds =
            [(false, None), (true, point)].into_iter().chain(spot.map(|it| (true, Some(it))));
        kinds.map(move |(has_lamps, lamp)| Lights {
            suns: suns.clone().collect(),
            lamps: lamp.into_iter().collect(),
            has_lamps,
            ambient: Vec3::ZERO,
        })
    })
}

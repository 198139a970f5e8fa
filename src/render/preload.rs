//! Compiles shaders and uploads textures before they are first drawn.

use super::Renderer;
use super::company::Company;
use super::pass::{Atmosphere, Fit, Pass};
use super::submit::{AlphaPass, Draw};
use crate::scene::{DrawItem, Kind, LightKind};
use crate::{Light, Result, Scene};
use glam::{Mat4, Vec3};
use std::iter;

impl Renderer {
    pub fn preload(&mut self, scene: &mut Scene) -> Result<()> {
        scene.prepare_picture(self.frames);
        let (scene, mut samples) = (&*scene, Vec::new());
        scene.sample_effects(&mut samples);
        for (_, batch) in scene.drawables().batches() {
            self.gpu.upload_batch(scene, batch)?;
        }
        let is_sun = |light: &Light| matches!(light.kind, LightKind::Sun { .. });
        let shining = scene.shown_lights().filter(|(light, _)| is_sun(light)).count();
        let suns = scene.all_lights().filter(is_sun).count();
        let lamps = scene.all_lights().count() - suns;
        let most = |count: usize| count.min(super::lights::MAX_LIGHTS);

        for (suns, lamps) in
            (most(shining)..=most(suns)).flat_map(|s| (0..=most(lamps)).map(move |l| (s, l)))
        {
            let lights = iter::repeat_n(Light::sun(Vec3::NEG_Y), suns)
                .chain(iter::repeat_n(Light::point(1.0), lamps));
            let fit = Fit { placement: Mat4::IDENTITY, height: 1.0 };
            let (lights, fog) = (
                lights.map(|light| (light, Vec3::ZERO)),
                scene.fog().filter(|fog| fog.check().is_ok()),
            );
            let lens =
                (Mat4::IDENTITY, glam::camera::rh::proj::opengl::perspective(1.0, 1.0, 1.0, 2.0));
            let atmosphere = Atmosphere { ambient: scene.ambient(), fog };
            let Some(pass) = Pass::new(lens, fit, None, lights, atmosphere) else { continue };
            for drawable in scene.drawables().iter() {
                let mut draw =
                    Draw::new(&drawable.mesh, drawable.material.surface(), Mat4::IDENTITY);
                self.preload_coats(&pass, draw)?;
                if drawable.style.class.is_shareable && self.has_palettes(&pass) {
                    draw.company = Company::Palette(scene, &[]);
                    self.preload_coats(&pass, draw)?;
                }
            }
            for DrawItem { mesh, material, kind, .. } in &samples {
                let draw = Draw { kind, ..Draw::new(mesh, material.surface(), Mat4::IDENTITY) };
                match kind {
                    Kind::Backdrop => self.preload_coats(&pass.for_backdrop(), draw)?,
                    _ => self.preload_coats(&pass, draw)?,
                }
            }
        }
        Ok(())
    }

    fn preload_coats(&mut self, pass: &Pass, draw: Draw) -> Result<()> {
        let mut coats = AlphaPass::all(draw.surface.alpha_mode).iter();
        coats.try_for_each(|&alpha_pass| self.gpu.preload(pass, &Draw { alpha_pass, ..draw }))
    }
}

//! Completes a draw's material state with its textures, which are uploaded if need be.

use super::gl::{Attribute, Context, Textures};
use super::material_state::{
    self, MAX_STAGES, MaterialState, Operation, SHADOW_UNIT, SPHERE_MAP, ShaderState, Stage,
};
use super::pixels::{Channels, Usage};
use super::vertices::Layout;
use super::{lightmaps, premultiplied, shadows};
use crate::graphics::shader::{FIRST_UNIT, Uses};
use crate::graphics::{Opacity, Sampler, built_in};
use crate::render::draw_list::{
    AlphaPass, Draw, DrawList, Lights, Maps, PassConstants, ShadowMap, ShadowRole,
};
use crate::{AlphaMode, Combine, Layer, Result, Shader, Texture, Wrap};
use glam::{Mat4, Vec2, Vec3};
use smallvec::SmallVec;

pub(super) struct Binder<'g> {
    context: &'g mut Context,
    textures: &'g mut Textures,
    is_fixed_function: bool,
    /// Each texture unit in use, and the name of what has to be bound to it.
    bindings: SmallVec<[(usize, u32); 8]>,
}

pub(super) fn is_clamped(draw: &Draw, layer: &Layer) -> bool {
    layer.is_better_clamped(draw.mesh) && draw.texture_matrix.is_none_or(|it| *it == Mat4::IDENTITY)
}

impl<'g> Binder<'g> {
    pub fn new(
        context: &'g mut Context,
        textures: &'g mut Textures,
        is_fixed_function: bool,
    ) -> Self {
        Self { context, textures, is_fixed_function, bindings: SmallVec::new() }
    }

    /// Follows `material`.
    #[inline]
    pub fn bind_all(self) {
        self.bindings.iter().for_each(|&(unit, name)| self.context.bind_texture(unit, name));
    }

    /// All that chooses a draw's shader.
    pub fn material<'a>(
        &mut self,
        pass: &PassConstants,
        (list, draw): (&'a DrawList, &Draw<'a>),
        layout: Layout,
    ) -> Result<MaterialState<'a>> {
        let lights = &list.light_sets[draw.lights as usize];
        let mut material = material_state::untextured(pass, draw, lights, layout);
        if let Some(shader) = &draw.material.shader {
            self.add_shader(&mut material, draw, shader, layout)?;
        }
        // A shader hands on positions that are in the world.
        let model = if material.shader.is_some() { &Mat4::IDENTITY } else { &draw.model };
        match (list.shadow_map(), draw.shadow, draw.alpha_pass) {
            (None, ..) | (_, ShadowRole::None, _) => {}
            (Some(map), ShadowRole::Caster, _) => {
                return self.caster(pass, (draw, model), map, material, layout);
            }
            (Some(map), _, AlphaPass::Shaded { tap, .. }) => {
                let has_room = self.context.texture_units > 2;
                let mask = map.baked_loss.and(draw.material.lightmap.as_ref()).filter(|_| has_room);
                let mut material =
                    shadows::shading(pass, draw, (map, tap), mask.is_some(), material);
                if let Some(mask) = mask {
                    self.add_lightmap(&mut material, pass, draw, mask, layout)?;
                }
                self.bind(0, &map.map)?;
                return self.bind(1, &map.ramp).map(|()| material);
            }
            (Some(map), ..) => {
                material.shadow = Some(shadows::reception(pass, draw, map, &material));
                self.bind(SHADOW_UNIT, &map.map)?;
            }
        }
        if let Some(lightmap) = &draw.material.lightmap {
            material = self.baked(pass, (draw, model), lightmap, material, layout)?;
        } else {
            if draw.material.is_reflective() && layout.normal.is_some() {
                self.add_reflection(&mut material, pass, draw, list.maps)?;
            }
            self.add_layers(&mut material, pass, (draw, model), layout, &|_| true)?;
        }
        if material.stages.iter().any(|it| it.is_premultiplied) {
            let stages = material.stages.len();
            premultiplied::finish(&mut material, draw, self.is_fixed_function);
            if let Some(&(_, name)) =
                self.bindings.last().filter(|_| material.stages.len() > stages)
            {
                self.bindings.push((stages, name));
            }
        }
        Ok(material)
    }

    /// Gives the part of the GL texture that the picture covers, which on ES 2.0 is all.
    fn bind_padded(&mut self, unit: usize, texture: &Texture) -> Result<Vec2> {
        let usage = Usage {
            sampler: texture.sampler(),
            cutoff: None,
            is_second: false,
            channels: Channels::All,
        };
        let (name, covered) = self.textures.get(self.context, texture, usage)?;
        self.bindings.push((unit, name));
        Ok(covered)
    }

    /// For a texture that is stored without padding.
    fn bind(&mut self, unit: usize, texture: &Texture) -> Result<()> {
        self.bind_padded(unit, texture).map(drop)
    }

    /// As a sun's mask, unless `lightmaps::finish` follows. A mesh without UVs gets no stage.
    fn add_lightmap(
        &mut self,
        material: &mut MaterialState,
        pass: &PassConstants,
        draw: &Draw,
        lightmap: &Layer,
        layout: Layout,
    ) -> Result<()> {
        let covered = self.bind_padded(material.stages.len(), &lightmap.texture)?;
        let draw = &Draw { texture_matrix: None, ..*draw };
        let stage = material_state::stage(pass, (draw, &draw.model), lightmap, layout, covered);
        material.stages.extend(stage.map(|it| Stage { operation: Operation::Mask, ..it }));
        Ok(())
    }

    fn baked<'a>(
        &mut self,
        pass: &PassConstants,
        (draw, model): (&Draw, &Mat4),
        lightmap: &Layer,
        mut material: MaterialState<'a>,
        layout: Layout,
    ) -> Result<MaterialState<'a>> {
        if draw.alpha_pass == AlphaPass::Lamps {
            let is_opaque = draw.material.alpha_mode == AlphaMode::Opaque;
            material.fixed_alpha = is_opaque.then_some(1.0);
            let is_wanted = |layer: &Layer| layer.combine != Combine::Add;
            return self
                .add_layers(&mut material, pass, (draw, model), layout, &is_wanted)
                .map(|()| material);
        }
        self.add_lightmap(&mut material, pass, draw, lightmap, layout)?;
        let (has_lightmap, room) = (!material.stages.is_empty(), self.context.texture_units - 1);
        let is_wanted = |layer: &Layer| {
            draw.material.layers.iter().flatten().take(room).any(|it| std::ptr::eq(it, layer))
        };
        self.add_layers(&mut material, pass, (draw, model), layout, &is_wanted)?;
        if has_lightmap {
            lightmaps::finish(&mut material, self.is_fixed_function);
        } else {
            material.shadow.take_if(|it| it.is_baked);
        }
        Ok(material)
    }

    fn add_layers(
        &mut self,
        material: &mut MaterialState,
        pass: &PassConstants,
        (draw, model): (&Draw, &Mat4),
        layout: Layout,
        is_wanted: &dyn Fn(&Layer) -> bool,
    ) -> Result<()> {
        let mut beside = None::<(usize, Sampler)>;
        for layer in draw.material.layers.iter().flatten().filter(|layer| is_wanted(layer)) {
            let mut sampler = layer.texture.sampler();
            if is_clamped(draw, layer) {
                sampler.wrap = [Wrap::Clamp; 2];
            }
            let own = (layer.texture.image_key(), sampler);
            // A GL texture has one sampler at a time.
            let first = beside.replace(own);
            let is_second = first.is_some_and(|first| first.0 == own.0 && first != own);
            let cutoff = layer.cutoff(draw.material.alpha_mode);
            let mut usage = Usage { sampler, cutoff, is_second, channels: Channels::All };
            if layer.texture.image().has_alpha_plane() {
                let stage = material_state::stage(pass, (draw, model), layer, layout, Vec2::ONE);
                match self.add_alpha_plane(material, (draw, layer), stage, usage)? {
                    Some(channels) => usage.channels = channels,
                    None => continue,
                }
            }
            let (name, covered) = self.textures.get(self.context, &layer.texture, usage)?;
            let Some(stage) = material_state::stage(pass, (draw, model), layer, layout, covered)
            else {
                continue;
            };
            if let Some(shader) = material.shader.as_mut().filter(|it| it.picture.1 == Vec2::ZERO) {
                let texels = layer.transform.matrix2.transpose() * layer.texture.size().as_vec2();
                let matrix =
                    Mat4::from_scale(covered.extend(1.0)) * material_state::layer_matrix(layer);
                shader.picture = (matrix, texels.abs());
            }
            self.bindings.push((material.stages.len(), name));
            material.stages.push(stage);
        }
        Ok(())
    }

    /// Gives a compressed image's alpha a stage of its own, where there is room, and the channels that are then
    /// left to sample.
    fn add_alpha_plane(
        &mut self,
        material: &mut MaterialState,
        (draw, layer): (&Draw, &Layer),
        stage: Option<Stage>,
        usage: Usage,
    ) -> Result<Option<Channels>> {
        let (surface, is_caster) = (draw.material, draw.shadow == ShadowRole::Caster);
        // These take alpha and colour from one texel.
        let is_read_whole = layer.combine == Combine::Decal
            || material.shader.is_some()
            || material.is_point_sprites();
        if !self.context.has_etc1 || is_read_whole {
            return Ok(Some(Channels::All));
        }
        let Some(stage) = stage.filter(|_| surface.alpha_mode != AlphaMode::Opaque) else {
            return Ok(Some(Channels::Color));
        };
        let layers = surface.layers.iter().flatten();
        let planes =
            layers.map(|it| 1 + usize::from(it.texture.image().has_alpha_plane())).sum::<usize>();
        if planes + usize::from(surface.is_reflective() || surface.lightmap.is_some())
            > MAX_STAGES.min(self.context.texture_units)
        {
            return Ok(Some(Channels::All));
        }
        let (name, covered) = self.textures.get(
            self.context,
            &layer.texture,
            Usage { channels: Channels::Alpha, ..usage },
        )?;
        self.bindings.push((material.stages.len(), name));
        let matrix = Mat4::from_scale(covered.extend(1.0)) * stage.matrix;
        material.stages.push(Stage { operation: Operation::AlphaPlane, matrix, ..stage });
        Ok((!is_caster).then_some(Channels::Color))
    }

    #[cold]
    fn add_shader<'a>(
        &mut self,
        material: &mut MaterialState<'a>,
        draw: &Draw,
        shader: &'a Shader,
        layout: Layout,
    ) -> Result<()> {
        // A game that is tried on ES 1.1 alone still learns of a texture that it forgot.
        for (unit, texture) in (FIRST_UNIT..).zip(shader.textures()) {
            let texture = texture?;
            if !self.is_fixed_function {
                self.bind(unit, texture)?;
            }
        }
        if self.is_fixed_function {
            self.context.note_skipped(shader);
            return Ok(());
        }
        let has_holes =
            |uses: Uses| uses.has("discard") || draw.material.alpha_mode != AlphaMode::Opaque;
        let pixel = shader.source().pixel.as_ref();
        let colors =
            pixel.is_some_and(|it| draw.shadow != ShadowRole::Caster || has_holes(it.uses));
        material.shader =
            Some(ShaderState { shader, colors, layout, picture: (Mat4::IDENTITY, Vec2::ZERO) });
        Ok(())
    }

    /// It comes before the layers, which tint it as they do the rest.
    fn add_reflection(
        &mut self,
        material: &mut MaterialState,
        pass: &PassConstants,
        draw: &Draw,
        maps: Option<&Maps>,
    ) -> Result<()> {
        if draw.material.layers.iter().flatten().count() >= self.context.texture_units {
            return Ok(());
        }
        let sky = maps.and_then(|maps| maps.sphere.as_ref());
        // The studio is no part of the scene, so it must not shine in the dark.
        let brightness = |Lights { suns, ambient, .. }: &Lights| {
            let light =
                suns.iter().fold(pass.ambient.radiance() + *ambient, |sum, sun| sum + sun.color);
            light.min(Vec3::ONE)
        };
        let shown = if sky.is_none() && material.reflectance.is_some() {
            brightness(material.lights)
        } else {
            Vec3::ONE
        };
        material.first_stage_share = material.color.truncate() * shown * draw.material.reflection;
        self.bind(0, sky.unwrap_or_else(|| built_in::studio()))?;
        let (input, operation) = (Attribute::Normal, Operation::Reflection);
        material.stages.push(Stage {
            input,
            matrix: SPHERE_MAP,
            operation,
            is_premultiplied: false,
        });
        Ok(())
    }

    /// It keeps only what gives it holes.
    fn caster<'a>(
        &mut self,
        pass: &PassConstants,
        (draw, model): (&Draw, &Mat4),
        map: &ShadowMap,
        mut material: MaterialState<'a>,
        layout: Layout,
    ) -> Result<MaterialState<'a>> {
        let is_colored = material.shader.is_some_and(|it| it.colors);
        (material.reflectance, material.fog) = (None, None);
        material.cutoff = match draw.material.alpha_mode {
            AlphaMode::Opaque | AlphaMode::Cutout(_) => material.cutoff,
            _ => Some(Opacity::CASTING_ALPHA),
        };
        material.has_vertex_colors &= material.cutoff.is_some() || material.shader.is_some();
        if !is_colored {
            material.color = Vec3::ONE.extend(material.color.w);
        }
        if material.cutoff.is_some() || is_colored {
            let has_alpha = |layer: &&Layer| {
                layer.combine != Combine::Decal && layer.texture.image().opacity() != Opacity::Solid
            };
            // ES 1.1 has one unit to spare.
            let first = draw.material.layers.iter().flatten().find(has_alpha);
            let is_wanted =
                |layer: &Layer| is_colored || first.is_some_and(|it| std::ptr::eq(it, layer));
            self.add_layers(&mut material, pass, (draw, model), layout, &is_wanted)?;
        }
        self.bind(material.stages.len(), &map.ramp)?;
        material.stages.push(shadows::ramp_stage(
            &(map.from_world * *model),
            0.0,
            Operation::CasterDepth,
        ));
        Ok(material)
    }
}

//! Readies a list's textures and shaders, without showing anything.
//!
//! Linking a program is only half of it. Mesa's vc4 compiles at the first draw, for the blending, the vertex
//! formats and the textures of that draw, and Mesa's ES 1.1 writes its shaders then too. So each such
//! combination is drawn once, into an empty scissor box.

use super::binding::{Binder, is_clamped};
use super::gl::{Attribute, Blend};
use super::material_state::{MAX_STAGES, MaterialState, Operation, raster};
use super::submit::{Blank, for_each, minds_reaching_behind, needs};
use super::vertices::{Layout, UvForm};
use super::{Gpu, Stats};
use crate::graphics::{Opacity, SpriteBatch};
use crate::render::draw_list::{BatchKind, Draw, DrawList, PassConstants};
use crate::{Result, Topology, Wrap};
use glam::{Mat4, Vec3, Vec4};

/// Compiling a shader counts as uploading this many bytes.
const SHADER_WORK: u64 = 1 << 20;

/// What a driver may compile a shader for.
#[derive(PartialEq)]
pub(super) struct Pipeline {
    layout: Layout,
    topology: Topology,
    blend: Blend,
    /// Each with whether its matrix is the identity, and whether it is projective.
    stages: [Option<(Attribute, Operation, [bool; 2])>; MAX_STAGES],
    wraps: [Option<[Wrap; 2]>; 2],
    /// These choose the format of each layer's texture.
    opacities: [Option<Opacity>; 2],
    /// If it is lit: the suns, whether any lamp has a cone, and whether it has highlights and lit backs.
    lighting: Option<(usize, Option<bool>, [bool; 2])>,
    /// ES 1.1 tints vertex colours by lighting them.
    is_tinted: bool,
    /// Whether its sprites sway, thin out and are tiled.
    sprites: Option<[bool; 3]>,
    switches: [bool; 5],
    shader: Option<usize>,
}

impl Pipeline {
    fn of(draw: &Draw, material: &MaterialState, layout: Layout, minds_behind: bool) -> Self {
        let MaterialState { lights, cutoff, fixed_alpha, fog, shadow, sprite_batch, .. } = material;
        Self {
            layout,
            topology: draw.mesh.geometry().topology(),
            blend: raster(draw).blend,
            stages: std::array::from_fn(|at| {
                material.stages.get(at).map(|it| {
                    let form = [it.matrix == Mat4::IDENTITY, it.matrix.row(3) != Vec4::W];
                    (it.input, it.operation, form)
                })
            }),
            wraps: draw.material.layers.each_ref().map(|layer| {
                let own = layer.as_ref()?;
                Some(if is_clamped(draw, own) {
                    [Wrap::Clamp; 2]
                } else {
                    own.texture.sampler().wrap
                })
            }),
            opacities: draw
                .material
                .layers
                .each_ref()
                .map(|it| Some(it.as_ref()?.texture.image().opacity())),
            lighting: material.reflectance.map(|it| {
                let has_cone = lights.lamps.first().map(|lamp| lamp.cone.is_some());
                (
                    lights.suns.len(),
                    has_cone,
                    [it.specular.max_element() > 0.0, it.lights_back_faces],
                )
            }),
            is_tinted: material.has_vertex_colors
                && material.reflectance.is_none()
                && material.color.truncate() != Vec3::ONE,
            sprites: sprite_batch.map(|it| {
                let SpriteBatch { sway, thinning, tiling, .. } = it;
                [sway.is_some(), thinning.is_some(), tiling.is_some()]
            }),
            switches: [
                cutoff.is_some(),
                fixed_alpha.is_some(),
                fog.is_some(),
                shadow.is_some(),
                minds_behind,
            ],
            shader: material.shader.map(|it| it.shader.source().identity.key()),
        }
    }
}

/// As the mesh will most likely be stored.
fn layout_of(list: &DrawList, draw: &Draw) -> Layout {
    let (geometry, mut needs) = (draw.mesh.geometry(), needs(draw, false));
    needs.normals |= !geometry.normals().is_empty();
    let changes = draw.mesh.revision().vertices > 0
        || draw.material.is_finely_meshed
        || matches!(draw.batch, BatchKind::Sprites(_));
    let first_uv =
        if changes { UvForm::Floats } else { UvForm::smallest(std::iter::once(draw.mesh)) };
    let layout = Layout::of(geometry, needs, first_uv).with_skin(list.skin_of(draw));
    if matches!(draw.batch, BatchKind::Instanced(_)) { layout.with_copy_number() } else { layout }
}

impl Gpu {
    /// A count that grows with each upload, by its bytes, and with each shader.
    pub fn work_done(&self) -> u64 {
        let shaders = self.back_end.shader_count() + self.rehearsed.len();
        self.context.stats.uploaded_bytes + shaders as u64 * SHADER_WORK
    }

    /// It stops when the work done reaches `until`, and gives the number of draws that are ready.
    /// A draw whose lights only have room for lamps, and hold none, is linked and not drawn.
    pub fn preload(&mut self, pass: &PassConstants, list: &DrawList, until: u64) -> Result<usize> {
        let mut done = 0;
        for_each(pass, list, &mut |pass, draw| {
            if self.work_done() >= until {
                return Ok(());
            }
            done += 1;
            let (layout, is_fixed) = (layout_of(list, draw), self.is_fixed_function());
            let mut binder = Binder::new(&mut self.context, &mut self.textures, is_fixed);
            let material = binder.material(pass, (list, draw), layout)?;
            drop(binder);
            self.back_end.preload(&mut self.context, &material)?;
            let minds_behind = is_fixed && minds_reaching_behind(pass, draw);
            let pipeline = Pipeline::of(draw, &material, layout, minds_behind);
            let is_unneeded = material.lights.has_lamps && material.lights.lamps.is_empty()
                || material.is_point_sprites() && self.context.largest_point == 0.0;
            if is_unneeded || self.rehearsed.contains(&pipeline) {
                return Ok(());
            }
            let is_sunlit = pipeline.is_tinted || matches!(pipeline.lighting, Some((_, None, _)));
            self.rehearsed.push(pipeline);
            let Stats { draw_calls, triangles, .. } = self.context.stats;
            self.context.hide_draws();
            let sides = 1 + usize::from(minds_behind);
            // Under suns alone, Mesa lights in the mesh's space for as long as the matrix keeps lengths.
            let scales = 1 + usize::from(is_fixed && self.context.is_mesa && is_sunlit);
            let drawn = (0..sides * scales).try_for_each(|case| {
                // Not the identity, for which Mesa keeps what it knew of the matrix before.
                let scale = Mat4::from_scale(Vec3::splat((1 + case / sides) as f32));
                let draw = Draw { model: Mat4::from_translation(Vec3::NEG_Z) * scale, ..*draw };
                let blank = Blank { layout, reaches_behind: case % sides == 1 };
                self.submit(pass, (list, &draw), Some(blank), (&mut None, &mut None))
            });
            self.context.stats = Stats { draw_calls, triangles, ..self.context.stats };
            drawn
        })?;
        Ok(done)
    }
}

//! Turns each draw of a list into calls on the back end.

use super::Gpu;
use super::binding::{Binder, is_clamped};
use super::gl::{Attribute, Raster, copies};
use super::material_state::{instances_a_draw, is_point_sprites, kept_alpha, raster, sprites};
use super::stats::Stats;
use super::vertices::{Alpha, Layout, Needs};
use crate::graphics::{BillboardExpander, Modulation, Shading, Surface};
use crate::kernels::Unit;
use crate::render::draw_list::{
    AlphaPass, BatchKind, Draw, DrawList, Instance, PassConstants, Queue, ShadowRole,
};
use crate::{AlphaMode, Bounds, Result, Texture, Topology, math};
use glam::{Affine3, Mat3, Mat4, Vec3, Vec4};
use smallvec::SmallVec;

/// Is told what each draw has cost.
pub(in crate::render) type Tally<'a> = &'a mut dyn FnMut(&Draw, Stats);

/// A few empty vertices, that are drawn in place of a mesh.
#[derive(Clone, Copy)]
pub(super) struct Blank {
    pub layout: Layout,
    pub reaches_behind: bool,
}

/// The material and the lights that are set, for as long as a run of draws can share them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BoundMaterial {
    surface: *const Surface,
    layout: Layout,
    topology: Topology,
    alpha_pass: AlphaPass,
    shadow: ShadowRole,
    modulation: Modulation,
    lights: u32,
    depth_bias: u8,
    reaches_behind: bool,
    is_clamped: [bool; 2],
}

pub(super) fn needs(draw: &Draw, is_fixed_function: bool) -> Needs {
    let (geometry, surface) = (draw.mesh.geometry(), draw.material);
    let alpha = || (surface.color.a * kept_alpha(draw) * 255.0 + 0.5) as u8;
    let alpha = match draw.batch {
        _ if !is_fixed_function || geometry.colors().is_empty() => Alpha::Scaled(u8::MAX),
        BatchKind::Sprites(sprites) if sprites.thinning.is_some() => Alpha::Replaced(alpha()),
        _ if surface.alpha_mode == AlphaMode::Opaque => Alpha::Scaled(u8::MAX),
        _ => Alpha::Scaled(alpha()),
    };
    let is_sphere_mapped = surface.is_sphere_mapped();
    let reads_normals =
        surface.shading == Shading::Lit || is_sphere_mapped || surface.shader.is_some();
    let normals = reads_normals && geometry.topology() == Topology::Triangles;
    Needs { normals, unit_normals: is_sphere_mapped && is_fixed_function, alpha }
}

/// Gives each draw in order, with the constants that its queue has.
pub(super) fn for_each(
    pass: &PassConstants,
    list: &DrawList,
    visit: &mut dyn FnMut(&PassConstants, &Draw) -> Result<()>,
) -> Result<()> {
    let mut background = None;
    list.order.iter().try_for_each(|&(key, place)| {
        let is_background = key.is_in(Queue::Background);
        let pass = if is_background {
            background.get_or_insert_with(|| pass.for_background())
        } else {
            pass
        };
        visit(pass, &list.draws[place as usize])
    })
}

impl Gpu {
    /// Draws a list.
    pub fn execute(
        &mut self,
        pass: &PassConstants,
        list: &DrawList,
        mut tally: Option<Tally>,
    ) -> Result<()> {
        let (mut bound, mut in_world) = (None, None);
        for_each(pass, list, &mut |pass, draw| {
            let before = self.context.stats;
            self.submit(pass, (list, draw), None, (&mut bound, &mut in_world))?;
            if let Some(tally) = &mut tally {
                tally(draw, self.context.stats.since(before));
            }
            Ok(())
        })
    }

    /// As `preload`, for the vertices.
    pub fn upload(&mut self, list: &DrawList, until: u64) -> Result<usize> {
        for (done, draw) in list.draws.iter().enumerate() {
            if self.work_done() >= until {
                return Ok(done);
            }
            let needs = needs(draw, self.is_fixed_function());
            self.meshes.get(&mut self.context, (list, draw), needs, None)?;
        }
        Ok(list.draws.len())
    }

    /// `in_world` is the pass of the last draw, if that was in the world's space, as batches are.
    pub(super) fn submit(
        &mut self,
        pass: &PassConstants,
        (list, draw): (&DrawList, &Draw),
        blank: Option<Blank>,
        (bound, in_world): (&mut Option<BoundMaterial>, &mut Option<*const PassConstants>),
    ) -> Result<()> {
        let Self { context, textures, meshes, back_end, .. } = self;
        let (surface, geometry, instances) =
            (draw.material, draw.mesh.geometry(), list.instances_of(draw));
        let space = (draw.model == Mat4::IDENTITY).then_some(std::ptr::from_ref(pass));
        let has_last_matrices = space.is_some() && space == *in_world;
        let matrices @ [model_view, _] = if space.is_some() {
            [pass.view, pass.view_projection]
        } else {
            let model_view = Unit::best().product4(&pass.view, &with_thickness(draw.model));
            [model_view, Unit::best().product4(&pass.projection, &model_view)]
        };
        let is_in_range = |matrix: &Mat4| math::is_in_range(matrix.as_ref());
        // GL clamps an alpha test's reference to 1, which opaque pixels would pass.
        let is_cut_away = matches!(surface.alpha_mode, AlphaMode::Cutout(cutoff) if cutoff > 1.0);
        // GL leaves it undefined what a draw reads from the texture that it writes to.
        let is_feedback = pass.target.is_some_and(|target| {
            let is_target = |texture: &Texture| texture.image_key() == target;
            surface.all_layers().any(|layer| is_target(&layer.texture))
                || surface.shader.iter().any(|shader| shader.textures().flatten().any(is_target))
        });
        if is_cut_away
            || is_feedback
            || draw.mesh.bounds().is_none()
            || !(has_last_matrices || matrices.iter().all(is_in_range))
        {
            return Ok(());
        }
        let expander = sprites(draw).map(|sprites| {
            let (camera, depth) = (Affine3::from_mat4(model_view).inverse(), matrices[1].row(3));
            BillboardExpander::new(sprites, &camera, depth, pass.pixels_a_metre)
        });
        let is_fixed = back_end.is_fixed_function();
        let on_cpu = expander.as_ref().filter(|_| is_fixed);
        let mesh = match blank {
            Some(blank) => meshes.blank(context, blank.layout),
            None => meshes.get(context, (list, draw), needs(draw, is_fixed), on_cpu)?,
        };

        let is_behind = is_fixed
            && minds_reaching_behind(pass, draw)
            && blank.map_or_else(
                || reaches_behind(draw, instances, model_view.row(2)),
                |it| it.reaches_behind,
            );
        let topology = geometry.topology();
        let wanted = Some(BoundMaterial {
            surface,
            layout: mesh.layout,
            topology,
            alpha_pass: draw.alpha_pass,
            shadow: draw.shadow,
            modulation: draw.modulation,
            lights: draw.lights,
            depth_bias: draw.depth_bias,
            reaches_behind: is_behind,
            is_clamped: surface
                .layers
                .each_ref()
                .map(|it| it.as_ref().is_some_and(|it| is_clamped(draw, it))),
        });
        let is_another_material = *bound != wanted || expander.is_some();
        let mut shortfalls = SmallVec::new();
        if is_another_material {
            // An upload disturbs the bindings, so all of them come first.
            let mut binder = Binder::new(context, textures, is_fixed);
            let mut material = binder.material(pass, (list, draw), mesh.layout)?;
            material.reaches_behind = is_behind;
            binder.bind_all();
            // Its alpha test would see the fixed alpha. The depth pass has cut the holes out.
            match (is_fixed && material.fixed_alpha.is_some(), draw.alpha_pass) {
                (true, AlphaPass::Depth) => material.fixed_alpha = None,
                (true, _) => material.cutoff = None,
                (false, _) => {}
            }
            context
                .set_raster(Raster { is_premultiplied: material.is_premultiplied, ..raster(draw) });
            back_end.set_material(context, pass, &material)?;
            let follows_model = draw.modulation.flash[3] > 0
                || material.stages.iter().any(|stage| stage.input == Attribute::Position);
            shortfalls = material.shortfalls;
            *bound =
                wanted.filter(|_| !follows_model && expander.is_none() && shortfalls.is_empty());
        }
        let has_shader = surface.shader.is_some() && !is_fixed;
        if is_another_material || !has_last_matrices {
            *in_world = space;
            context.set_handedness(pass.handedness.then(Mat3::from_mat4(model_view).determinant()));
            if has_shader {
                back_end.set_model(&with_thickness(draw.model));
            }
            let matrices = if has_shader { &[pass.view, pass.view_projection] } else { &matrices };
            back_end.set_transform(context, matrices, expander.as_ref());
        }
        if let Some(skin) = list.skin_of(draw) {
            back_end.set_skin(skin);
        }
        if let (BatchKind::Instanced(_), [chunk], None) = (draw.batch, &mesh.chunks[..], blank) {
            back_end.set_vertices(context, chunk, mesh.layout);
            let lights = &list.light_sets[draw.lights as usize];
            let most = match surface.shading {
                Shading::Lit => instances_a_draw(lights.suns.len(), lights.has_lamps, has_shader),
                Shading::Unlit => instances_a_draw(0, false, has_shader),
            };
            for instances in instances.chunks(copies(draw.mesh).min(most)) {
                back_end.set_instances(instances);
                chunk.draw(
                    context,
                    Topology::Triangles,
                    0..instances.len() * geometry.index_count(),
                );
            }
            return Ok(());
        }
        let each = if is_point_sprites(draw) { 1 } else { 6 };
        let all = [0, expander.map_or(usize::MAX, |expander| expander.sprite_batch.count * each)];
        let mut indices = draw.indices.map_or(all, |range| range.map(|index| index as usize));
        for chunk in &mesh.chunks {
            if indices[0] < chunk.index_count.min(indices[1]) {
                back_end.set_vertices(context, chunk, mesh.layout);
                context
                    .in_each_blend(|context| chunk.draw(context, topology, indices[0]..indices[1]));
            }
            indices = indices.map(|index| index.saturating_sub(chunk.index_count));
        }
        for unit in shortfalls {
            let again = Draw { alpha_pass: AlphaPass::Shortfall { unit }, ..*draw };
            self.submit(pass, (list, &again), blank, (bound, in_world))?;
        }
        Ok(())
    }
}

/// Whether fixed-function fog may be used, and go wrong. Sprites are each small.
pub(super) fn minds_reaching_behind(pass: &PassConstants, draw: &Draw) -> bool {
    (pass.fog.is_some() || draw.shadow != ShadowRole::None)
        && !draw.material.is_finely_meshed
        && !matches!(draw.batch, BatchKind::Sprites(_))
}

/// `eye_z` gives Z in the camera's space.
fn reaches_behind(draw: &Draw, instances: &[Instance], eye_z: Vec4) -> bool {
    let reaches = |bounds: Bounds| {
        eye_z.dot(bounds.center().extend(1.0)) + eye_z.truncate().abs().dot(bounds.size()) / 2.0
            > 0.0
    };
    match draw.batch {
        BatchKind::Unbatched | BatchKind::Sprites(_) | BatchKind::Skinned(_) => {
            draw.mesh.bounds().is_some_and(reaches)
        }
        BatchKind::Static(batch) => reaches(batch.bounds),
        BatchKind::Instanced(_) | BatchKind::Dynamic(_) => instances
            .iter()
            .any(|it| it.mesh.bounds().is_some_and(|bounds| reaches(bounds.transformed(it.world)))),
    }
}

/// Gives a flattened mesh a thickness too slight to see. Without one, ES 1.1 has no inverse to turn
/// normals by, and rounding decides which faces are the front.
fn with_thickness(model: Mat4) -> Mat4 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(model);
    let extents = Vec3::from([x, y, z].map(|axis| axis.abs().max_element()));
    if x.dot(y.cross(z)).abs() > 1e-6 * extents.element_product() {
        return model;
    }
    // Each cofactor lies along the normal of the plane that the mesh was pressed into.
    let cofactors = [y.cross(z), z.cross(x), x.cross(y)];
    let longest = cofactors.into_iter().max_by(|a, b| a.length().total_cmp(&b.length()));
    let Some(normal) = longest.and_then(Vec3::try_normalize) else { return model };
    let thickness = 1e-4 / extents.max_element();
    let [x, y, z] = cofactors.map(|column| (normal * column.dot(normal) * thickness).extend(0.0));
    model + Mat4::from_cols(x, y, z, Vec4::ZERO)
}

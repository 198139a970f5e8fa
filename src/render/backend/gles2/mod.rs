//! The ES 2.0 back end: uniforms and generated shaders.

mod program;
mod shader;
mod shadow;
mod sprite_batch;
mod text;
mod user;
mod variant;

use super::back_end::BackEnd;
use super::cached::Cached;
use super::gl::bindings::gles2 as gl;
use super::gl::{Attribute, Context, FunctionLoader, GpuChunk, Pointer, call, load};
use super::material_state::{MOST_JOINTS, MaterialState};
use super::vertices::{Layout, cofactors};
use crate::graphics::{BillboardExpander, Falloff, GpuSkin};
use crate::render::draw_list::Instance;
use crate::render::draw_list::Lights;
use crate::render::draw_list::PassConstants;
use crate::{Error, Result};
use glam::{Affine3, Mat3, Mat4, Vec2, Vec3, Vec4};
use program::{MAX_LIGHT_VECTORS, Program};
use shader::ATTRIBUTES;
use smallvec::SmallVec;
use std::f32::consts::LOG2_E;
use variant::Variant;

pub(super) struct Programmable {
    gl: gl::Gles2,
    /// A game has a few dozen at most, so a search beats a hash.
    programs: Vec<Program>,
    in_use: usize,
    /// The shader's fog value is `x * z + y`, with z in the camera's space.
    fog_by_depth: Vec2,
    /// `u_shadow`, as it would be in the camera's space.
    shadow: [Vec4; shadow::VECTORS],
    has_users_programs: bool,
    spare_matrices: usize,
    /// The rows of a draw's matrices, kept for its memory.
    rows: Vec<[Vec4; 3]>,
    enabled: [bool; ATTRIBUTES.len()],
    pointers: [Cached<Pointer>; ATTRIBUTES.len()],
}

impl Programmable {
    pub fn new(loader: FunctionLoader, context: &Context) -> Result<Self> {
        let gl = load(loader, |find| gl::Gles2::load_with(find))?;
        // ES 2.0 lets a driver take compiled shaders alone.
        let mut has_compiler = 1;
        call!(context.gl.GetIntegerv(gl::SHADER_COMPILER, &mut has_compiler));
        if has_compiler == 0 {
            let remedy = "run with `--backend gles1`";
            return Err(Error::display("the GL driver has no shader compiler", remedy));
        }
        let mut vectors = 0;
        call!(context.gl.GetIntegerv(gl::MAX_VERTEX_UNIFORM_VECTORS, &mut vectors));
        Ok(Self {
            gl,
            spare_matrices: (vectors.max(128) - 128) as usize / 3,
            rows: Vec::with_capacity(MOST_JOINTS),
            programs: Vec::new(),
            in_use: 0,
            fog_by_depth: Vec2::ZERO,
            shadow: Default::default(),
            has_users_programs: false,
            enabled: Default::default(),
            pointers: Default::default(),
        })
    }

    fn set_matrices<'a>(&mut self, matrices: impl Iterator<Item = &'a Affine3>) {
        let rows =
            |it: &Affine3| [0, 1, 2].map(|row| it.matrix3.row(row).extend(it.translation[row]));
        self.rows.clear();
        self.rows.extend(matrices.map(rows));
        self.programs[self.in_use].matrices.set(&self.gl, self.rows.as_flattened());
    }

    fn use_program(&mut self, material: &MaterialState) -> Result<()> {
        let variant = Variant::of(material);
        match self.programs.iter().position(|program| program.variant == variant) {
            Some(found) if found == self.in_use => {}
            Some(found) => {
                call!(self.gl.UseProgram(self.programs[found].name));
                self.in_use = found;
            }
            None => {
                let source = material.shader.map(|it| it.shader.source());
                self.programs.push(Program::new(&self.gl, variant, source)?);
                self.has_users_programs |= source.is_some();
                self.in_use = self.programs.len() - 1;
            }
        }
        Ok(())
    }
}

impl BackEnd for Programmable {
    fn is_fixed_function(&self) -> bool {
        false
    }

    fn shader_count(&self) -> usize {
        self.programs.len()
    }

    fn spare_matrices(&self) -> Option<usize> {
        Some(self.spare_matrices)
    }

    fn free_dropped(&mut self) {
        let is_dropped =
            |program: &Program| program.source.as_ref().is_some_and(|it| it.is_dropped());
        while self.has_users_programs
            && let Some(place) = self.programs.iter().position(is_dropped)
        {
            call!(self.gl.DeleteProgram(self.programs.swap_remove(place).name));
            self.in_use = match self.in_use {
                own if own == place => usize::MAX,
                moved if moved == self.programs.len() => place,
                other => other,
            };
        }
    }

    fn preload(&mut self, _: &mut Context, material: &MaterialState) -> Result<()> {
        self.use_program(material)
    }

    fn set_material(
        &mut self,
        _: &mut Context,
        pass: &PassConstants,
        material: &MaterialState,
    ) -> Result<()> {
        self.use_program(material)?;
        let (gl, program) = (&self.gl, &mut self.programs[self.in_use]);
        program.color.set(gl, &[material.color]);
        if let Some(reflectance) = material.reflectance {
            let specular = reflectance.specular.extend(reflectance.shininess);
            let (ambient, emissive) = (reflectance.ambient, reflectance.emissive);
            let vectors = [
                ambient.extend(material.lights.lamps.len() as f32),
                emissive.extend(0.0),
                specular,
            ];
            program.material.set(gl, &vectors);
            program.lights.set(gl, &light_vectors(material.lights));
        }
        for (stage, uniform) in material.stages.iter().zip(&mut program.uvs) {
            let rows = [0, 1, 3].map(|row| stage.matrix.row(row));
            uniform.set(gl, if rows[2] == Vec4::W { &rows[..2] } else { &rows });
        }
        if let Some((fog, color)) = material.fog {
            program.fog_color.set(gl, &[color]);
            self.fog_by_depth = match fog.falloff {
                Falloff::Linear { start, end } => Vec2::new(1.0, end) / (end - start),
                Falloff::Exponential { density } => Vec2::NEG_X * density * LOG2_E,
                Falloff::ExponentialSquared { density } => Vec2::NEG_X * density * LOG2_E.sqrt(),
            };
        }
        if let Some(reception) = &material.shadow {
            self.shadow =
                shadow::vectors(reception, material.reflectance.is_some() && !reception.is_baked);
            program
                .shadow_size
                .set(gl, &[Vec4::from((reception.map.size, reception.map.size.recip()))]);
        }
        if let Some(shader) = &material.shader {
            let arrays = user::vectors(pass, material.lights, shader);
            program
                .values
                .iter_mut()
                .zip(arrays)
                .for_each(|(uniform, values)| uniform.set(gl, &values));
        }
        program.reflection.set(gl, &[material.first_stage_share.extend(0.0)]);
        let alphas = [material.cutoff, material.fixed_alpha].map(Option::unwrap_or_default);
        program.cutoff.set(gl, &[Vec4::new(alphas[0], alphas[1], 0.0, 0.0)]);
        program.point_size.set(gl, &[Vec4::splat(material.point_size.unwrap_or_default())]);
        Ok(())
    }

    fn set_transform(
        &mut self,
        _: &mut Context,
        [model_view, mvp]: &[Mat4; 2],
        expander: Option<&BillboardExpander>,
    ) {
        let (gl, program) = (&self.gl, &mut self.programs[self.in_use]);
        if let Some(expander) = expander {
            program.sprite_batch.set(gl, &sprite_batch::vectors(expander));
        }
        program.mvp.set(gl, &[mvp.x_axis, mvp.y_axis, mvp.z_axis, mvp.w_axis]);
        if program.normal.is_used() {
            program.normal.set(gl, &normal_matrix(model_view));
        }
        if program.model_view.is_used() {
            program.model_view.set(gl, &[0, 1, 2].map(|row| model_view.row(row)));
        }
        if program.fog_depth.is_used() {
            let depth = model_view.row(2) * self.fog_by_depth.x + Vec4::W * self.fog_by_depth.y;
            program.fog_depth.set(gl, &[depth]);
        }
        if program.shadow.is_used() {
            let (mut vectors, transposed) = (self.shadow, model_view.transpose());
            vectors[..4].iter_mut().for_each(|row| *row = transposed * *row);
            program.shadow.set(gl, &vectors);
        }
    }

    fn set_model(&mut self, model: &Mat4) {
        let vectors = [[0, 1, 2].map(|row| model.row(row)), normal_matrix(model)];
        self.programs[self.in_use].model.set(&self.gl, vectors.as_flattened());
    }

    fn set_instances(&mut self, instances: &[Instance]) {
        self.set_matrices(instances.iter().map(|instance| instance.world));
    }

    fn set_skin(&mut self, skin: &GpuSkin) {
        self.set_matrices(skin.joints.iter().map(|&joint| &skin.palette[usize::from(joint)]));
    }

    fn set_vertices(&mut self, context: &mut Context, chunk: &GpuChunk, layout: Layout) {
        let (gl, reads) = (&self.gl, self.programs[self.in_use].reads);
        for &(attribute, _) in &ATTRIBUTES {
            let (index, location) = (attribute as usize, attribute as u32);
            let pointer = if reads[index] { chunk.pointer(layout, attribute) } else { None };
            match (std::mem::replace(&mut self.enabled[index], pointer.is_some()), pointer) {
                (false, Some(_)) => call!(gl.EnableVertexAttribArray(location)),
                (true, None) => call!(gl.DisableVertexAttribArray(location)),
                _ => {}
            }
            if let Some(pointer) = pointer.filter(|&pointer| self.pointers[index].change(pointer)) {
                let Pointer { components, kind, stride, .. } = pointer;
                let normalized =
                    matches!(attribute, Attribute::Normal | Attribute::Color | Attribute::Weights)
                        .into();
                let offset = pointer.bind(context);
                call!(
                    gl.VertexAttribPointer(location, components, kind, normalized, stride, offset)
                );
            }
        }
    }
}

/// In the order that `shader` reads them.
fn light_vectors(lights: &Lights) -> SmallVec<[Vec4; MAX_LIGHT_VECTORS]> {
    let mut vectors = SmallVec::new();
    for sun in &lights.suns {
        let halfway = (sun.towards + Vec3::Z).normalize_or_zero();
        vectors.extend_from_slice(&[sun.color, sun.towards, halfway].map(|v| v.extend(0.0)));
    }
    for lamp in &lights.lamps {
        let (exponent, cone) = lamp.cone.map_or((0.0, Vec4::NEG_W), |cone| {
            (cone.exponent, cone.axis.extend(libm::cosf(cone.angle)))
        });
        vectors.extend_from_slice(&[
            lamp.color.extend(exponent),
            lamp.position.extend(lamp.fade),
            cone,
        ]);
    }
    vectors
}

/// Scaled to keep it near 1.
fn normal_matrix(model_view: &Mat4) -> [Vec4; 3] {
    let axes = Mat3::from_mat4(*model_view);
    let largest = (axes.x_axis.abs().max(axes.y_axis.abs()).max(axes.z_axis.abs())).max_element();
    let Mat3 { x_axis, y_axis, z_axis } = cofactors(&(axes * largest.max(1e-30).recip()));
    [x_axis, y_axis, z_axis].map(|column| column.extend(0.0))
}

//! The texture units: a material's stages, then any fog. Mesa gets one more, before them.

use super::combiner::{Combiner, Environment};
use super::matrices::Matrices;
use super::{fog, gl};
use crate::kernels;
use crate::render::backend::gl::{Attribute, Context, Switch, call};
use crate::render::backend::material_state::MaterialState;
use crate::render::backend::vertices::cofactors;
use glam::{Mat3, Mat4};

pub(super) const UNITS: usize = 4;

#[derive(Default)]
struct Unit {
    enabled: Switch,
    combiner: Combiner,
}

#[derive(Default)]
pub(super) struct Units {
    units: [Unit; UNITS],
    /// What each that is in use takes its coordinates from.
    pub inputs: [Option<Attribute>; UNITS],
    fog_ramps: Option<u32>,
    /// The matrix of each unit that is in use.
    matrices: [Option<Mat4>; UNITS],
    /// The unit that has the fog, and the matrix to its coordinates from the camera's space.
    fog: Option<(usize, Mat4)>,
    /// Whether a unit has been switched on since the matrices were sent.
    has_new_unit: bool,
}

/// Fills the texture that is bound to the active unit.
fn fill_luminance(context: &Context, [width, height]: [usize; 2], texels: &[u8]) {
    let (gl, target, format) = (&context.gl, gl::TEXTURE_2D, gl::LUMINANCE);
    debug_assert!(texels.len() == width * height);
    for (parameter, value) in
        [(gl::TEXTURE_MIN_FILTER, gl::LINEAR), (gl::TEXTURE_WRAP_S, gl::CLAMP_TO_EDGE)]
    {
        call!(gl.TexParameteri(target, parameter, value as i32));
    }
    let (width, height, data) = (width as i32, height as i32, texels.as_ptr().cast());
    call!(gl.TexImage2D(
        target,
        0,
        format as i32,
        width,
        height,
        0,
        format,
        gl::UNSIGNED_BYTE,
        data
    ));
}

fn new_name(context: &Context) -> u32 {
    let mut name = 0;
    call!(context.gl.GenTextures(1, &mut name));
    name
}

impl Units {
    pub fn new(gl: &gl::Gles1, context: &mut Context) -> Self {
        let mut count = 2;
        call!(context.gl.GetIntegerv(gl::MAX_TEXTURE_UNITS, &mut count));
        if context.is_mesa && count > 2 {
            // Mesa does not clamp light before it textures, but it clamps any sum. This unit adds a
            // constant of zero, so its texture is never read.
            let name = new_name(context);
            call!(context.gl.BindTexture(gl::TEXTURE_2D, name));
            fill_luminance(context, [1, 1], &[0]);
            for (parameter, value) in [
                (gl::TEXTURE_ENV_MODE, gl::COMBINE),
                (gl::COMBINE_RGB, gl::ADD),
                (gl::SRC0_RGB, gl::CONSTANT),
                (gl::COMBINE_ALPHA, gl::REPLACE),
                (gl::SRC0_ALPHA, gl::PREVIOUS),
            ] {
                call!(gl.TexEnvi(gl::TEXTURE_ENV, parameter, value as i32));
            }
            call!(context.gl.Enable(gl::TEXTURE_2D));
            call!(context.gl.ActiveTexture(gl::TEXTURE1));
            context.first_unit = 1;
        }
        context.texture_units = UNITS.min(count as usize - context.first_unit);
        Self::default()
    }

    pub fn fog_unit(&self) -> Option<usize> {
        self.fog.map(|(unit, _)| unit)
    }

    /// Binds the fog's lookup texture, which is made when it is first needed.
    pub fn bind_fog_ramps(&mut self, context: &mut Context, unit: usize) {
        let Some(name) = self.fog_ramps else {
            let name = *self.fog_ramps.insert(new_name(context));
            context.bind_texture(unit, name);
            return fill_luminance(context, fog::RAMP_SIZE, fog::ramps().as_flattened());
        };
        context.bind_texture(unit, name);
    }

    pub fn set(&mut self, gl: &gl::Gles1, context: &mut Context, material: &MaterialState) {
        let spare = material.stages.len();
        // A fixed alpha needs a stage, whose texture goes unread.
        let is_idle = spare == 0 && material.fixed_alpha.is_some();
        let spare = spare + usize::from(is_idle);
        let fog = material.fog.filter(|_| material.reaches_behind && spare < context.texture_units);
        self.fog = fog.map(|(fog, _)| (spare, fog::ramp_matrix(&fog)));
        if is_idle {
            self.bind_fog_ramps(context, 0);
        }
        if fog.is_some() {
            self.bind_fog_ramps(context, spare);
        }
        for (index, unit) in self.units.iter_mut().enumerate() {
            let (stage, fog) = (material.stages.get(index), fog.filter(|_| index == spare));
            let is_on = index < spare || fog.is_some();
            self.matrices[index] = stage.map(|stage| stage.matrix);
            self.inputs[index] =
                is_on.then(|| stage.map_or(Attribute::Position, |stage| stage.input));
            if unit.enabled.is_on() != is_on {
                context.select_unit(index);
                unit.enabled.set(&context.gl, gl::TEXTURE_2D, is_on);
                self.has_new_unit |= is_on;
            }
            if is_on {
                let fixed_alpha = material.fixed_alpha.filter(|_| index + 1 == spare);
                let environment = match fog {
                    Some((_, color)) => Environment::Fog(color),
                    None => Environment::of(
                        stage.map(|it| it.operation),
                        material.first_stage_share,
                        fixed_alpha,
                    ),
                };
                unit.combiner.set(gl, context, index, &environment);
            }
        }
    }

    /// Follows `set`.
    pub fn load_matrices(
        &mut self,
        gl: &gl::Gles1,
        context: &mut Context,
        matrices: &mut Matrices,
        model_view: &Mat4,
    ) {
        if let Some((unit, to_ramp)) = self.fog {
            self.matrices[unit] = Some(kernels::Unit::best().product4(&to_ramp, model_view));
        }
        let has_new_unit = std::mem::take(&mut self.has_new_unit);
        if !self.inputs.contains(&Some(Attribute::Normal)) {
            return matrices.load_textures(gl, context, &self.matrices, has_new_unit);
        }
        // Nothing normalizes a texture coordinate, so an uneven scale is left out.
        let Mat3 { x_axis, y_axis, z_axis } = cofactors(&Mat3::from_mat4(*model_view));
        let [x, y, z] = [x_axis, y_axis, z_axis].map(|axis| axis.normalize_or_zero() / 127.0);
        let mut wanted = self.matrices;
        for (matrix, input) in wanted.iter_mut().zip(self.inputs) {
            if let (Some(matrix), Some(Attribute::Normal)) = (matrix, input) {
                *matrix *= Mat4::from_mat3(Mat3::from_cols(x, y, z));
            }
        }
        matrices.load_textures(gl, context, &wanted, has_new_unit);
    }
}

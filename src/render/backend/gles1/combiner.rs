//! Texture environments: how a unit mixes its texel with what comes before it.

use super::gl;
use crate::Combine;
use crate::render::backend::cached::Cached;
use crate::render::backend::gl::{Context, call};
use crate::render::backend::material_state::Operation;
use crate::render::draw_list::ShadowMap;
use glam::{Vec3, Vec4};

/// The parameters of `GL_COMBINE`, and their values in a fresh context.
const PARAMETERS: [(u32, u32); 10] = [
    (gl::COMBINE_RGB, gl::MODULATE),
    (gl::SRC0_RGB, gl::TEXTURE),
    (gl::SRC1_RGB, gl::PREVIOUS),
    (gl::SRC2_RGB, gl::CONSTANT),
    (gl::OPERAND2_RGB, gl::SRC_ALPHA),
    (gl::RGB_SCALE, 1),
    (gl::COMBINE_ALPHA, gl::MODULATE),
    (gl::SRC0_ALPHA, gl::TEXTURE),
    (gl::SRC1_ALPHA, gl::PREVIOUS),
    (gl::OPERAND0_ALPHA, gl::SRC_ALPHA),
];

#[derive(Clone, Copy)]
pub(super) enum Environment {
    /// One of the modes that take no parameter.
    Plain(u32),
    /// Mixes towards a colour by the texel.
    Fog(Vec4),
    /// A value for each of `PARAMETERS`, and any constant colour.
    Combiner([u32; 10], Option<Vec4>),
}

impl Environment {
    /// With no operation, it passes the colour on.
    #[inline]
    pub fn of(operation: Option<Operation>, share: Vec3, fixed_alpha: Option<f32>) -> Self {
        match (operation, fixed_alpha) {
            (Some(Operation::Layer(Combine::Multiply)), None) => Self::Plain(gl::MODULATE),
            (Some(Operation::Layer(Combine::Add)), None) => Self::Plain(gl::ADD),
            (Some(Operation::Layer(Combine::Decal)), None) => Self::Plain(gl::DECAL),
            _ => Self::combiner(operation, share, fixed_alpha),
        }
    }

    fn combiner(operation: Option<Operation>, share: Vec3, fixed_alpha: Option<f32>) -> Self {
        use gl::{
            CONSTANT, INTERPOLATE, PREVIOUS, PRIMARY_COLOR, REPLACE, SRC_ALPHA, SRC_COLOR, TEXTURE,
        };
        let of_two = |function, scale| [function, TEXTURE, PREVIOUS, CONSTANT, SRC_ALPHA, scale];
        let only = |source| [REPLACE, source, PREVIOUS, CONSTANT, SRC_ALPHA, 1];
        let (product, kept) = ([gl::MODULATE, TEXTURE, PREVIOUS], [REPLACE, PREVIOUS, PREVIOUS]);
        let multiplied = |combine| of_two(gl::MODULATE, 1 + u32::from(combine == Combine::Detail));
        let (color, alpha, constant) = match operation {
            None => (only(PREVIOUS), kept, None),
            Some(Operation::Layer(combine @ (Combine::Multiply | Combine::Detail))) => {
                (multiplied(combine), product, None)
            }
            Some(Operation::Shortfall(Combine::Add | Combine::Decal)) => {
                ([INTERPOLATE, CONSTANT, TEXTURE, TEXTURE, SRC_ALPHA, 1], kept, Some(Vec3::ZERO))
            }
            Some(Operation::Shortfall(combine)) => (multiplied(combine), product, None),
            Some(Operation::ColorPlane(combine)) => (multiplied(combine), kept, None),
            Some(Operation::Layer(Combine::Add)) => (of_two(gl::ADD, 1), product, None),
            Some(Operation::Layer(Combine::Decal)) => {
                ([INTERPOLATE, TEXTURE, PREVIOUS, TEXTURE, SRC_ALPHA, 1], kept, None)
            }
            Some(Operation::Reflection) => {
                ([INTERPOLATE, TEXTURE, PREVIOUS, CONSTANT, SRC_COLOR, 1], kept, Some(share))
            }
            Some(Operation::Lightmap { adds, has_headroom }) => {
                let scale = if has_headroom { 1 } else { 2 };
                match adds {
                    true => (
                        [INTERPOLATE, TEXTURE, PREVIOUS, CONSTANT, SRC_COLOR, scale * 2],
                        kept,
                        Some(share),
                    ),
                    false => (of_two(gl::MODULATE, scale), kept, None),
                }
            }
            Some(Operation::Mask) => {
                ([INTERPOLATE, CONSTANT, PREVIOUS, TEXTURE, SRC_ALPHA, 1], kept, Some(Vec3::ZERO))
            }
            Some(Operation::Premultiply) => (
                [INTERPOLATE, PREVIOUS, CONSTANT, PRIMARY_COLOR, SRC_ALPHA, 1],
                kept,
                Some(Vec3::ZERO),
            ),
            Some(Operation::AlphaPlane) => (only(PREVIOUS), product, None),
            Some(Operation::CasterDepth) => (only(TEXTURE), kept, None),
            Some(Operation::MapDepth) => {
                // DOT3 takes a half off each channel and multiplies by four. Blue is 1, and gives the halves back.
                let weights = ShadowMap::WEIGHTS.extend(ShadowMap::WEIGHTS.element_sum());
                (
                    [gl::DOT3_RGBA, TEXTURE, CONSTANT, CONSTANT, SRC_ALPHA, 1],
                    product,
                    Some(weights / 4.0 + 0.5),
                )
            }
            Some(Operation::DepthTest) => {
                (only(PRIMARY_COLOR), [gl::SUBTRACT, TEXTURE, PREVIOUS], None)
            }
        };
        let mut values = [SRC_ALPHA; 10];
        values[..6].copy_from_slice(&color);
        values[6..9].copy_from_slice(&if fixed_alpha.is_some() {
            [REPLACE, CONSTANT, PREVIOUS]
        } else {
            alpha
        });
        if let Some(Operation::Shortfall(Combine::Multiply | Combine::Detail)) = operation {
            values[9] = gl::ONE_MINUS_SRC_ALPHA;
        }
        let is_read = constant.is_some() || fixed_alpha.is_some();
        Self::Combiner(
            values,
            is_read.then(|| constant.unwrap_or_default().extend(fixed_alpha.unwrap_or(1.0))),
        )
    }
}

/// One unit's environment, as it was last set.
pub(super) struct Combiner {
    mode: Cached<u32>,
    parameters: [Cached<u32>; 10],
    color: Cached<Vec4>,
}

impl Default for Combiner {
    fn default() -> Self {
        let (mode, color) = Default::default();
        Self { mode, parameters: PARAMETERS.map(|(_, fresh)| Cached::known(fresh)), color }
    }
}

impl Combiner {
    pub fn set(
        &mut self,
        gl: &gl::Gles1,
        context: &mut Context,
        unit: usize,
        environment: &Environment,
    ) {
        let (mode, values, color) = match environment {
            Environment::Plain(mode) => (*mode, &[][..], None),
            Environment::Fog(color) => (gl::BLEND, &[][..], Some(color)),
            Environment::Combiner(values, color) => (gl::COMBINE, &values[..], color.as_ref()),
        };
        let mut set = |cached: &mut Cached<u32>, parameter, value: u32| {
            if cached.change(value) {
                context.select_unit(unit);
                call!(gl.TexEnvi(gl::TEXTURE_ENV, parameter, value as i32));
            }
        };
        set(&mut self.mode, gl::TEXTURE_ENV_MODE, mode);
        for ((cached, (parameter, _)), &value) in
            self.parameters.iter_mut().zip(PARAMETERS).zip(values)
        {
            set(cached, parameter, value);
        }
        if let Some(color) = color.filter(|&&color| self.color.change(color)) {
            context.select_unit(unit);
            call!(gl.TexEnvfv(gl::TEXTURE_ENV, gl::TEXTURE_ENV_COLOR, color.as_ref().as_ptr()));
        }
    }
}

//! Fog.
//!
//! GL lets a driver work fog out at each vertex from its distance, and Mesa does. That is wrong all
//! across a triangle that reaches behind the camera. Such a mesh gets its fog from a lookup texture,
//! whose coordinate is its depth, if there is a unit to spare.

use super::gl;
use crate::Fog;
use crate::graphics::Falloff;
use crate::render::backend::cached::Cached;
use crate::render::backend::gl::{Context, Switch, call};
use glam::{Mat4, Vec4};

/// The lookup texture has a row for each curve, and one to spare.
pub(super) const RAMP_SIZE: [usize; 2] = [64, 4];
/// How far along each exponential curve its row reaches, in depth times density.
const REACHES: [f32; 2] = [6.0, 2.5];

/// How much fog there is in each texel.
pub(super) fn ramps() -> [[u8; RAMP_SIZE[0]]; RAMP_SIZE[1]] {
    std::array::from_fn(|row| {
        std::array::from_fn(|column| {
            let along = column as f32 / (RAMP_SIZE[0] - 1) as f32;
            let clear = match row {
                _ if along == 1.0 => 0.0,
                0 => 1.0 - along,
                1 => libm::expf(-along * REACHES[0]),
                _ => libm::expf(-(along * REACHES[1]).powi(2)),
            };
            (255.5 - clear * 255.0) as u8
        })
    })
}

/// From the camera's space to coordinates in the lookup texture.
pub(super) fn ramp_matrix(fog: &Fog) -> Mat4 {
    let (row, start, slope) = match fog.falloff {
        Falloff::Linear { start, end } => (0.0, start, (end - start).recip()),
        Falloff::Exponential { density } => (1.0, 0.0, density / REACHES[0]),
        Falloff::ExponentialSquared { density } => (2.0, 0.0, density / REACHES[1]),
    };
    let [width, height] = RAMP_SIZE.map(|side| side as f32);
    let slope = slope * (width - 1.0) / width;
    let offset = Vec4::new(0.5 / width - start * slope, (row + 0.5) / height, 0.0, 1.0);
    Mat4::from_cols(Vec4::ZERO, Vec4::ZERO, Vec4::NEG_X * slope, offset)
}

#[derive(Default)]
pub(super) struct FogState {
    enabled: Switch,
    color: Cached<Vec4>,
    mode: Cached<f32>,
    start: Cached<f32>,
    end: Cached<f32>,
    density: Cached<f32>,
}

impl FogState {
    pub fn set(&mut self, gl: &gl::Gles1, context: &Context, fog: Option<(Fog, Vec4)>) {
        self.enabled.set(&context.gl, gl::FOG, fog.is_some());
        let Some((fog, color)) = fog else { return };
        if self.color.change(color) {
            call!(gl.Fogfv(gl::FOG_COLOR, color.as_ref().as_ptr()));
        }
        let set = |cached: &mut Cached<f32>, parameter, value| {
            if cached.change(value) {
                call!(gl.Fogf(parameter, value));
            }
        };
        let (mode, density) = match fog.falloff {
            Falloff::Linear { start, end } => {
                set(&mut self.start, gl::FOG_START, start);
                set(&mut self.end, gl::FOG_END, end);
                (gl::LINEAR, None)
            }
            Falloff::Exponential { density } => (gl::EXP, Some(density)),
            Falloff::ExponentialSquared { density } => (gl::EXP2, Some(density)),
        };
        set(&mut self.mode, gl::FOG_MODE, mode as f32);
        if let Some(density) = density {
            set(&mut self.density, gl::FOG_DENSITY, density);
        }
    }
}

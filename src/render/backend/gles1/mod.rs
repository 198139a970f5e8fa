//! The ES 1.1 back end: matrix modes and fixed-function state.

mod arrays;
mod lighting;
mod matrices;

use super::back_end::BackEnd;
use super::cached::Cached;
use super::gl::bindings::gles1 as gl;
use super::gl::{Context, GpuChunk, Loader, Switch, call, load};
use super::material_state::MaterialState;
use super::vertices::Layout;
use crate::graphics::BillboardExpander;
use crate::graphics::Falloff;
use crate::render::draw_list::PassConstants;
use crate::{Combine, Fog, Result};
use arrays::Arrays;
use glam::{Mat4, Vec4};
use lighting::Lighting;
use matrices::{Matrices, Mode};

pub(super) struct FixedFunction {
    gl: gl::Gles1,
    matrices: Matrices,
    lighting: Lighting,
    arrays: Arrays,
    units: [Unit; 2],
    fog: FogState,
    alpha_test: Switch,
    cutoff: Cached<f32>,
    point_size: Cached<f32>,
    sprites: Switch,
}

/// From GL_OES_point_sprite.
const POINT_SPRITE: u32 = 0x8861;
const COORD_REPLACE: u32 = 0x8862;

#[derive(Default)]
struct Unit {
    enabled: Switch,
    mode: Cached<u32>,
    doubles: Cached<()>,
}

#[derive(Default)]
struct FogState {
    enabled: Switch,
    color: Cached<Vec4>,
    mode: Cached<f32>,
    start: Cached<f32>,
    end: Cached<f32>,
    density: Cached<f32>,
}

impl FixedFunction {
    pub fn new(loader: Loader, context: &Context) -> Result<Self> {
        let gl = load(loader, |find| gl::Gles1::load_with(find))?;
        // Normals come as bytes of any length, and nodes are scaled.
        call!(context.gl.Enable(gl::NORMALIZE));
        if context.largest_point > 0.0 {
            call!(gl.TexEnvi(POINT_SPRITE, COORD_REPLACE, gl::TRUE.into()));
        }
        Ok(Self {
            gl,
            matrices: Matrices::new(),
            lighting: Lighting::default(),
            arrays: Arrays::new(loader, context)?,
            units: Default::default(),
            fog: FogState::default(),
            alpha_test: Switch::default(),
            cutoff: Cached::default(),
            point_size: Cached::known(1.0),
            sprites: Switch::default(),
        })
    }

    fn set_stages(&mut self, context: &mut Context, material: &MaterialState) {
        for (index, unit) in self.units.iter_mut().enumerate() {
            let stage = material.stages.get(index);
            if unit.enabled.is_on() != stage.is_some() {
                context.select_unit(index);
                unit.enabled.set(&context.gl, gl::TEXTURE_2D, stage.is_some());
            }
            let Some(stage) = stage else { continue };
            let mode = match stage.combine {
                Combine::Multiply => gl::MODULATE,
                // COMBINE multiplies by default, and is the one mode that heeds RGB_SCALE.
                Combine::Detail => gl::COMBINE,
                Combine::Add => gl::ADD,
                Combine::Decal => gl::DECAL,
            };
            if unit.mode.change(mode) {
                context.select_unit(index);
                call!(self.gl.TexEnvi(gl::TEXTURE_ENV, gl::TEXTURE_ENV_MODE, mode as i32));
                if mode == gl::COMBINE && unit.doubles.change(()) {
                    call!(self.gl.TexEnvf(gl::TEXTURE_ENV, gl::RGB_SCALE, 2.0));
                }
            }
            self.matrices.load_texture(&self.gl, context, index, &stage.matrix);
        }
    }

    fn set_fog(&mut self, context: &Context, fog: Option<(Fog, Vec4)>) {
        let (gl, state) = (&self.gl, &mut self.fog);
        state.enabled.set(&context.gl, gl::FOG, fog.is_some());
        let Some((fog, color)) = fog else { return };
        if state.color.change(color) {
            call!(gl.Fogfv(gl::FOG_COLOR, color.as_ref().as_ptr()));
        }
        let set = |cached: &mut Cached<f32>, parameter, value| {
            if cached.change(value) {
                call!(gl.Fogf(parameter, value));
            }
        };
        let (mode, density) = match fog.falloff {
            Falloff::Linear { start, end } => {
                set(&mut state.start, gl::FOG_START, start);
                set(&mut state.end, gl::FOG_END, end);
                (gl::LINEAR, None)
            }
            Falloff::Exponential { density } => (gl::EXP, Some(density)),
            Falloff::ExponentialSquared { density } => (gl::EXP2, Some(density)),
        };
        set(&mut state.mode, gl::FOG_MODE, mode as f32);
        if let Some(density) = density {
            set(&mut state.density, gl::FOG_DENSITY, density);
        }
    }
}

impl BackEnd for FixedFunction {
    fn is_fixed_function(&self) -> bool {
        true
    }

    fn set_material(
        &mut self,
        context: &mut Context,
        pass: &PassConstants,
        material: &MaterialState,
    ) -> Result<()> {
        self.matrices.load(&self.gl, Mode::Projection, &pass.projection);
        self.lighting.set(&self.gl, context, &mut self.matrices, material.lights, material);
        self.set_stages(context, material);
        self.set_fog(context, material.fog);
        self.alpha_test.set(&context.gl, gl::ALPHA_TEST, material.cutoff.is_some());
        if let Some(cutoff) = material.cutoff.filter(|&cutoff| self.cutoff.change(cutoff)) {
            call!(self.gl.AlphaFunc(gl::GEQUAL, cutoff));
        }
        if let Some(size) = material.point_size.filter(|&size| self.point_size.change(size)) {
            call!(self.gl.PointSize(size));
        }
        self.sprites.set(&context.gl, POINT_SPRITE, material.is_point_sprites());
        self.arrays.choose(material);
        Ok(())
    }

    fn set_transform(&mut self, [model_view, _]: &[Mat4; 2], _: Option<&BillboardExpander>) {
        self.matrices.load(&self.gl, Mode::ModelView, model_view);
    }

    fn set_vertices(&mut self, context: &mut Context, chunk: &GpuChunk, layout: Layout) {
        self.arrays.point_at(&self.gl, context, chunk, layout);
    }
}

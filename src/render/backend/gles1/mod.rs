//! The ES 1.1 back end: matrix modes and fixed-function state.

mod arrays;
mod combiner;
mod fog;
mod lighting;
mod matrices;
mod units;

use super::back_end::BackEnd;
use super::cached::Cached;
use super::gl::bindings::gles1 as gl;
use super::gl::{Context, FunctionLoader, GpuChunk, Switch, call, load};
use super::material_state::MaterialState;
use super::vertices::Layout;
use crate::Result;
use crate::graphics::BillboardExpander;
use crate::render::draw_list::PassConstants;
use arrays::Arrays;
use fog::FogState;
use glam::Mat4;
use lighting::Lighting;
use matrices::{Matrices, Mode};
use units::Units;

pub(super) struct FixedFunction {
    gl: gl::Gles1,
    matrices: Matrices,
    lighting: Lighting,
    arrays: Arrays,
    units: Units,
    fog: FogState,
    alpha_test: Switch,
    cutoff: Cached<f32>,
    point_size: Cached<f32>,
    sprites: Switch,
}

/// From GL_OES_point_sprite.
const POINT_SPRITE: u32 = 0x8861;
const COORD_REPLACE: u32 = 0x8862;

impl FixedFunction {
    pub fn new(loader: FunctionLoader, context: &mut Context) -> Result<Self> {
        let gl = load(loader, |find| gl::Gles1::load_with(find))?;
        // Normals come as bytes of any length, and nodes are scaled.
        call!(context.gl.Enable(gl::NORMALIZE));
        let units = Units::new(&gl, context);
        if context.largest_point > 0.0 {
            call!(gl.TexEnvi(POINT_SPRITE, COORD_REPLACE, gl::TRUE.into()));
        }
        Ok(Self {
            gl,
            matrices: Matrices::new(),
            lighting: Lighting::default(),
            arrays: Arrays::new(loader, context)?,
            units,
            fog: FogState::default(),
            alpha_test: Switch::default(),
            cutoff: Cached::default(),
            point_size: Cached::known(1.0),
            sprites: Switch::default(),
        })
    }
}

impl BackEnd for FixedFunction {
    fn is_fixed_function(&self) -> bool {
        true
    }

    fn preload(&mut self, context: &mut Context, material: &MaterialState) -> Result<()> {
        if material.fog.is_some() || material.fixed_alpha.is_some() {
            self.units.bind_fog_ramps(context, 0);
        }
        Ok(())
    }

    fn set_material(
        &mut self,
        context: &mut Context,
        pass: &PassConstants,
        material: &MaterialState,
    ) -> Result<()> {
        self.matrices.load(&self.gl, Mode::Projection, &pass.projection);
        self.lighting.set(&self.gl, context, &mut self.matrices, material.lights, material);
        self.units.set(&self.gl, context, material);
        self.fog.set(&self.gl, context, material.fog.filter(|_| self.units.fog_unit().is_none()));
        self.alpha_test.set(&context.gl, gl::ALPHA_TEST, material.cutoff.is_some());
        if let Some(cutoff) = material.cutoff.filter(|&cutoff| self.cutoff.change(cutoff)) {
            call!(self.gl.AlphaFunc(gl::GEQUAL, cutoff));
        }
        if let Some(size) = material.point_size.filter(|&size| self.point_size.change(size)) {
            call!(self.gl.PointSize(size));
        }
        self.sprites.set(&context.gl, POINT_SPRITE, material.is_point_sprites());
        self.arrays.choose(material, self.units.inputs);
        Ok(())
    }

    fn set_transform(
        &mut self,
        context: &mut Context,
        [model_view, _]: &[Mat4; 2],
        _: Option<&BillboardExpander>,
    ) {
        self.matrices.load(&self.gl, Mode::ModelView, model_view);
        self.units.load_matrices(&self.gl, context, &mut self.matrices, model_view);
    }

    fn set_vertices(&mut self, context: &mut Context, chunk: &GpuChunk, layout: Layout) {
        self.arrays.point_at(&self.gl, context, chunk, layout);
    }
}

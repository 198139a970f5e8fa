//! The client arrays: which are on, and where they point.

use super::gl;
use super::units::UNITS;
use crate::Result;
use crate::render::backend::cached::Cached;
use crate::render::backend::gl::{
    Attribute, Context, FunctionLoader, GpuChunk, Pointer, call, load,
};
use crate::render::backend::material_state::MaterialState;
use crate::render::backend::vertices::Layout;
use std::ffi::c_void;

/// Each array, with its texture unit if it has one.
const ARRAYS: [(u32, Option<u32>); 8] = [
    (gl::VERTEX_ARRAY, None),
    (gl::NORMAL_ARRAY, None),
    (gl::COLOR_ARRAY, None),
    (gl::TEXTURE_COORD_ARRAY, Some(0)),
    (gl::TEXTURE_COORD_ARRAY, Some(1)),
    (gl::TEXTURE_COORD_ARRAY, Some(2)),
    (gl::TEXTURE_COORD_ARRAY, Some(3)),
    (POINT_SIZE_ARRAY, None),
];

/// From GL_OES_point_size_array.
const POINT_SIZE_ARRAY: u32 = 0x8B9C;
type PointSizePointer = unsafe extern "system" fn(u32, i32, *const c_void);

#[derive(Default)]
pub(super) struct Arrays {
    inputs: [Option<Attribute>; 8],
    enabled: [bool; 8],
    pointers: [Cached<Pointer>; 8],
    unit: Cached<u32>,
    point_size_pointer: Option<PointSizePointer>,
}

impl Arrays {
    pub fn new(loader: FunctionLoader, context: &Context) -> Result<Self> {
        let address = (context.largest_point > 0.0)
            .then(|| load(loader, |find| find("glPointSizePointerOES")));
        // SAFETY: that is the function's signature, and `load` has ruled out null.
        let function =
            |address| unsafe { std::mem::transmute::<*const c_void, PointSizePointer>(address) };
        Ok(Self { point_size_pointer: address.transpose()?.map(function), ..Self::default() })
    }

    /// `units` has what each texture unit takes its coordinates from.
    pub fn choose(&mut self, material: &MaterialState, units: [Option<Attribute>; UNITS]) {
        let position =
            if material.sprite_batch.is_some() { Attribute::Expanded } else { Attribute::Position };
        let stage = |unit: usize| {
            units[unit].map(|it| if it == Attribute::Position { position } else { it })
        };
        self.inputs = [
            Some(position),
            material.reflectance.map(|_| Attribute::Normal),
            material.has_vertex_colors.then_some(Attribute::Color),
            stage(0),
            stage(1),
            stage(2),
            stage(3),
            material.is_point_sprites().then_some(Attribute::Width),
        ];
    }

    pub fn point_at(
        &mut self,
        gl: &gl::Gles1,
        context: &mut Context,
        chunk: &GpuChunk,
        layout: Layout,
    ) {
        for (index, (array, unit)) in ARRAYS.into_iter().enumerate() {
            let pointer = self.inputs[index].and_then(|input| chunk.pointer(layout, input));
            let on = pointer.is_some();
            let switches = std::mem::replace(&mut self.enabled[index], on) != on;
            let moved = pointer.filter(|&pointer| self.pointers[index].change(pointer));
            if let Some(unit) =
                unit.filter(|&u| (switches || moved.is_some()) && self.unit.change(u))
            {
                call!(gl.ClientActiveTexture(gl::TEXTURE0 + context.first_unit as u32 + unit));
            }
            match (switches, on) {
                (true, true) => call!(gl.EnableClientState(array)),
                (true, false) => call!(gl.DisableClientState(array)),
                (false, _) => {}
            }
            let Some(pointer @ Pointer { components, kind, stride, .. }) = moved else { continue };
            let offset = pointer.bind(context);
            match array {
                gl::VERTEX_ARRAY => call!(gl.VertexPointer(components, kind, stride, offset)),
                gl::NORMAL_ARRAY => call!(gl.NormalPointer(kind, stride, offset)),
                gl::COLOR_ARRAY => call!(gl.ColorPointer(components, kind, stride, offset)),
                POINT_SIZE_ARRAY => self
                    .point_size_pointer
                    .iter()
                    .for_each(|point| call!(point(kind, stride, offset))),
                _ => call!(gl.TexCoordPointer(components, kind, stride, offset)),
            }
        }
    }
}

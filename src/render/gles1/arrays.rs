//! The client arrays: which are on, and where they point.

use super::gl;
use crate::render::cached::Cached;
use crate::render::gl::{Attribute, Context, GpuChunk, Pointer, call};
use crate::render::pipeline::Look;
use crate::render::vertices::Layout;

/// Each array, with its texture unit if it has one.
const ARRAYS: [(u32, Option<u32>); 5] = [
    (gl::VERTEX_ARRAY, None),
    (gl::NORMAL_ARRAY, None),
    (gl::COLOR_ARRAY, None),
    (gl::TEXTURE_COORD_ARRAY, Some(gl::TEXTURE0)),
    (gl::TEXTURE_COORD_ARRAY, Some(gl::TEXTURE1)),
];

#[derive(Default)]
pub(super) struct Arrays {
    inputs: [Option<Attribute>; 5],
    enabled: [bool; 5],
    pointers: [Cached<Pointer>; 5],
    unit: Cached<u32>,
}

impl Arrays {
    pub fn choose(&mut self, look: &Look) {
        let stage = |unit: usize| look.stages.get(unit).map(|stage| stage.input);
        self.inputs = [
            Some(Attribute::Position),
            look.reflectance.map(|_| Attribute::Normal),
            look.has_vertex_colors.then_some(Attribute::Color),
            stage(0),
            stage(1),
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
                call!(gl.ClientActiveTexture(unit));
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
                _ => call!(gl.TexCoordPointer(components, kind, stride, offset)),
            }
        }
    }
}

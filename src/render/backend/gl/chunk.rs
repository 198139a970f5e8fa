//! The buffers of one draw, and how GL is pointed at them.

use super::{Context, call, gl};
use crate::Topology;
use crate::render::backend::vertices::{Layout, UvForm};
use std::ffi::c_void;
use std::ops::Range;
use std::ptr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Buffer {
    name: u32,
    bytes: usize,
}

#[derive(Debug, Default)]
pub(in crate::render) struct GpuChunk {
    /// Tells buffers apart when the driver reuses a name.
    serial: u64,
    pub(super) vertices: Buffer,
    pub(super) indices: Buffer,
    /// Where the CPU has expanded billboards, with the floats that each vertex takes there.
    pub(super) expanded: (Buffer, u8),
    pub index_count: usize,
}

/// The parts of a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) enum Attribute {
    Position,
    Normal,
    Color,
    FirstUv,
    SecondUv,
    /// Which matrices move it: that of its copy of the mesh in an instanced draw, or its four joints.
    Matrices,
    Weights,
    /// Expanded billboards' positions, and their points' widths.
    Expanded,
    Width,
}

/// The arguments of a `gl*Pointer` call, and the buffer that they refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) struct Pointer {
    serial: u64,
    buffer: u32,
    pub components: i32,
    pub kind: u32,
    pub stride: i32,
    offset: u8,
}

impl Pointer {
    /// Binds the buffer, and gives the offset as GL takes it.
    pub fn bind(&self, context: &mut Context) -> *const c_void {
        context.bind_buffer(gl::ARRAY_BUFFER, self.buffer);
        ptr::without_provenance(self.offset.into())
    }
}

impl GpuChunk {
    pub(super) fn new(serial: u64) -> Self {
        Self { serial, ..Self::default() }
    }

    pub fn pointer(&self, layout: Layout, attribute: Attribute) -> Option<Pointer> {
        let (offset, components, kind) = match attribute {
            Attribute::Position => (0, 3, gl::FLOAT),
            Attribute::Normal => (layout.normal?, 3, gl::BYTE),
            Attribute::Color => (layout.color?, 4, gl::UNSIGNED_BYTE),
            Attribute::FirstUv if layout.first_uv == UvForm::Shorts => {
                (layout.uvs[0]?, 2, gl::SHORT)
            }
            Attribute::Matrices if layout.skin.is_some() => {
                (layout.stride - 8, 4, gl::UNSIGNED_BYTE)
            }
            Attribute::Matrices => (layout.copy?, 1, gl::UNSIGNED_BYTE),
            Attribute::Weights => (layout.skin.map(|_| layout.stride - 4)?, 4, gl::UNSIGNED_BYTE),
            Attribute::FirstUv => (layout.uvs[0]?, 2, gl::FLOAT),
            Attribute::SecondUv => (layout.uvs[1]?, 2, gl::FLOAT),
            Attribute::Expanded => (0, 3, gl::FLOAT),
            Attribute::Width => (12, 1, gl::FLOAT),
        };
        let (buffer, stride) = match attribute {
            Attribute::Expanded | Attribute::Width => (self.expanded.0.name, self.expanded.1 * 4),
            _ => (self.vertices.name, layout.stride),
        };
        Some(Pointer {
            serial: self.serial,
            buffer,
            components,
            kind,
            stride: stride.into(),
            offset,
        })
    }

    pub fn draw(&self, context: &mut Context, topology: Topology, indices: Range<usize>) {
        let mode = match topology {
            Topology::Triangles => gl::TRIANGLES,
            Topology::Lines => gl::LINES,
            Topology::Points => gl::POINTS,
        };
        let count = indices.end.min(self.index_count).saturating_sub(indices.start) as i32;
        if count == 0 {
            return;
        }
        if self.indices.bytes == 0 {
            call!(context.gl.DrawArrays(mode, indices.start as i32, count));
        } else {
            context.bind_buffer(gl::ELEMENT_ARRAY_BUFFER, self.indices.name);
            let first = ptr::without_provenance(indices.start * size_of::<u16>());
            call!(context.gl.DrawElements(mode, count, gl::UNSIGNED_SHORT, first));
        }
        context.stats.draw_calls += 1;
        if topology == Topology::Triangles {
            context.stats.triangles += count as u64 / 3;
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        (self.vertices.bytes + self.indices.bytes + self.expanded.0.bytes) as u64
    }

    pub(super) fn free(&self, context: &mut Context) {
        for buffer in
            [self.vertices, self.indices, self.expanded.0].iter().filter(|buffer| buffer.name != 0)
        {
            context.delete_buffer(buffer.name);
            context.stats.gpu_bytes -= buffer.bytes as u64;
        }
    }
}

impl Buffer {
    /// Replaces the whole store, which lets the driver leave the old one to a frame in flight.
    pub fn fill<T>(&mut self, context: &mut Context, target: u32, data: &[T], usage: u32) {
        let bytes = size_of_val(data);
        if self.name == 0 {
            if bytes == 0 {
                return;
            }
            call!(context.gl.GenBuffers(1, &mut self.name));
        }
        context.bind_buffer(target, self.name);
        call!(context.gl.BufferData(target, bytes as isize, data.as_ptr().cast(), usage));
        context.stats.count_upload(std::mem::replace(&mut self.bytes, bytes), bytes);
    }
}

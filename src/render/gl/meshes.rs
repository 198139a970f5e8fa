//! Meshes on the GPU: uploaded on first use, and freed once they are dropped.

use super::{Context, call, gl};
use crate::graphics::{Placer, Revision, Watcher};
use crate::render::vertices::{Layout, Needs, Packer};
use crate::{Mesh, Result, Topology};
use rustc_hash::FxHashMap;
use std::ffi::c_void;
use std::ptr;

/// The scratch memory that is kept once no mesh is changing.
const IDLE_PACKER_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Buffer {
    name: u32,
    bytes: usize,
}

#[derive(Debug, Default)]
pub(in crate::render) struct GpuChunk {
    /// Tells buffers apart when the driver reuses a name.
    serial: u64,
    vertices: Buffer,
    indices: Buffer,
    /// Where the CPU has placed a swarm, with the floats that each vertex takes there.
    placed: (Buffer, u8),
    corners: usize,
}

/// The parts of a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) enum Attribute {
    Position,
    Normal,
    Color,
    FirstUv,
    SecondUv,
    /// A placed swarm's positions, and its points' widths.
    Placed,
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
    pub fn pointer(&self, layout: Layout, attribute: Attribute) -> Option<Pointer> {
        let (offset, components, kind) = match attribute {
            Attribute::Position => (0, 3, gl::FLOAT),
            Attribute::Normal => (layout.normal?, 3, gl::BYTE),
            Attribute::Color => (layout.color?, 4, gl::UNSIGNED_BYTE),
            Attribute::FirstUv => (layout.uvs[0]?, 2, gl::FLOAT),
            Attribute::SecondUv => (layout.uvs[1]?, 2, gl::FLOAT),
            Attribute::Placed => (0, 3, gl::FLOAT),
            Attribute::Width => (12, 1, gl::FLOAT),
        };
        let (buffer, stride) = match attribute {
            Attribute::Placed | Attribute::Width => (self.placed.0.name, self.placed.1 * 4),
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

    pub fn draw(&self, context: &mut Context, topology: Topology, most_corners: usize) {
        let mode = match topology {
            Topology::Triangles => gl::TRIANGLES,
            Topology::Lines => gl::LINES,
            Topology::Points => gl::POINTS,
        };
        let count = self.corners.min(most_corners) as i32;
        if self.indices.bytes == 0 {
            call!(context.gl.DrawArrays(mode, 0, count));
        } else {
            context.bind_buffer(gl::ELEMENT_ARRAY_BUFFER, self.indices.name);
            call!(context.gl.DrawElements(mode, count, gl::UNSIGNED_SHORT, ptr::null()));
        }
        context.stats.draw_calls += 1;
        if topology == Topology::Triangles {
            context.stats.triangles += count as u64 / 3;
        }
    }

    fn free(&self, context: &mut Context) {
        for buffer in
            [self.vertices, self.indices, self.placed.0].iter().filter(|buffer| buffer.name != 0)
        {
            context.delete_buffer(buffer.name);
            context.stats.gpu_bytes -= buffer.bytes as u64;
        }
    }
}

impl Buffer {
    /// Replaces the whole store, which lets the driver leave the old one to a frame in flight.
    fn fill<T>(&mut self, context: &mut Context, target: u32, data: &[T], usage: u32) {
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

pub(in crate::render) struct GpuMesh {
    watcher: Watcher,
    /// The mesh's revision and the needs that the buffers meet.
    holds: Option<(Revision, Needs)>,
    /// How its swarm was last placed.
    placer: Option<Placer>,
    pub layout: Layout,
    pub chunks: Vec<GpuChunk>,
}

impl GpuMesh {
    /// Sends positions alone, and not again for a second pass or in still air.
    fn placed(
        &mut self,
        context: &mut Context,
        mesh: &Mesh,
        placer: Option<&Placer>,
        scratch: &mut Vec<f32>,
    ) -> &Self {
        if let (Some(placer), [chunk]) = (placer, &mut self.chunks[..])
            && self.placer.replace(*placer) != Some(*placer)
        {
            scratch.clear();
            scratch.reserve(mesh.geometry().positions().len() * 4);
            placer.place_all(mesh.geometry(), scratch);
            chunk.placed.1 = if mesh.geometry().topology() == Topology::Points { 4 } else { 3 };
            chunk.placed.0.fill(context, gl::ARRAY_BUFFER, scratch, gl::DYNAMIC_DRAW);
        }
        self
    }
}

#[derive(Default)]
pub(in crate::render) struct Meshes {
    uploaded: FxHashMap<usize, GpuMesh>,
    packer: Packer,
    placed: Vec<f32>,
    buffers_made: u64,
    any_changed: bool,
}

impl Meshes {
    /// Given a placer, it also places the mesh's swarm.
    pub fn get(
        &mut self,
        context: &mut Context,
        mesh: &Mesh,
        mut needs: Needs,
        placer: Option<&Placer>,
    ) -> Result<&GpuMesh> {
        let gpu = self.uploaded.entry(mesh.identity().key()).or_insert_with(|| GpuMesh {
            watcher: mesh.identity().watch(),
            holds: None,
            placer: None,
            layout: Layout::default(),
            chunks: Vec::new(),
        });
        // Normals stay once they are there, or lit and unlit users of a mesh would take turns.
        needs.normals |= gpu.layout.normal.is_some() || !mesh.geometry().normals().is_empty();
        let wanted = Some((mesh.revision(), needs));
        if gpu.holds == wanted {
            return Ok(gpu.placed(context, mesh, placer, &mut self.placed));
        }
        let held = gpu.holds.take();
        let is_new = held.is_none();
        let has_indices = held.is_some_and(|(held, _)| held.indices == mesh.revision().indices);
        self.any_changed |= mesh.revision().vertices > 0 || !is_new;
        let usage = if is_new { gl::STATIC_DRAW } else { gl::DYNAMIC_DRAW };
        let mut used = 0;
        self.packer.pack(mesh.geometry(), needs, |packed| {
            if used == gpu.chunks.len() {
                self.buffers_made += 1;
                gpu.chunks.push(GpuChunk { serial: self.buffers_made, ..GpuChunk::default() });
            }
            let chunk = &mut gpu.chunks[used];
            chunk.vertices.fill(context, gl::ARRAY_BUFFER, packed.vertices, usage);
            if !has_indices {
                chunk.indices.fill(context, gl::ELEMENT_ARRAY_BUFFER, packed.indices, usage);
            }
            chunk.corners = packed.corners;
            used += 1;
        });
        gpu.chunks.drain(used..).for_each(|chunk| chunk.free(context));
        gpu.layout = Layout::of(mesh.geometry(), needs);
        if is_new {
            context.check_memory("a mesh")?;
        }
        (gpu.holds, gpu.placer) = (wanted, None);
        Ok(gpu.placed(context, mesh, placer, &mut self.placed))
    }

    pub fn free_dropped(&mut self, context: &mut Context) {
        self.uploaded.retain(|_, gpu| {
            let dropped = gpu.watcher.is_dropped();
            if dropped {
                gpu.chunks.iter().for_each(|chunk| chunk.free(context));
            }
            !dropped
        });
        if !self.any_changed && self.packer.capacity_in_bytes() > IDLE_PACKER_BYTES {
            self.packer = Packer::default();
        }
    }
}

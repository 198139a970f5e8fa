//! Meshes and batches on the GPU: uploaded on first use, and freed once they are dropped.

use super::{Context, GpuChunk, gl};
use crate::graphics::{BillboardExpander, GpuSkin, Revision, Watcher};
use crate::render::backend::material_state::INSTANCES_A_DRAW;
use crate::render::backend::vertices::{Alpha, Chunk, Layout, Needs, Packer, Part, UvForm};
use crate::render::draw_list::{AlphaPass, BatchKind, Draw, DrawList, Instance};
use crate::{Mesh, Result, Topology};
use glam::Affine3;
use rustc_hash::FxHashMap;
use std::iter;

/// The scratch memory that is kept once no mesh is changing.
const IDLE_PACKER_BYTES: usize = 64 * 1024;
/// Scratch memory, dynamic batches and a mesh's copies are freed after this many frames without use.
const IDLE_FRAMES: u32 = 120;
/// The most vertices that the copies of an instanced mesh may add up to.
const COPIED_VERTICES: usize = 4096;

/// How many copies of a mesh the GPU holds for instanced draws.
pub(in crate::render) fn copies(mesh: &Mesh) -> usize {
    (COPIED_VERTICES / mesh.geometry().positions().len().max(1)).clamp(1, INSTANCES_A_DRAW)
}

#[derive(Default)]
pub(in crate::render) struct GpuMesh {
    /// The mesh's revision and the needs that the buffers meet.
    holds: Option<(Revision, Needs)>,
    /// How its billboards were last expanded.
    expander: Option<BillboardExpander>,
    /// The frames since it was used, if it is of a kind that is freed when idle.
    idle: Option<u32>,
    last_frame: u32,
    pub layout: Layout,
    pub chunks: Vec<GpuChunk>,
}

impl GpuMesh {
    /// Sends positions alone, and not again for a second pass or in still air.
    fn expanded(
        &mut self,
        context: &mut Context,
        mesh: &Mesh,
        expander: Option<&BillboardExpander>,
        scratch: &mut Vec<f32>,
    ) -> &Self {
        if let (Some(expander), [chunk]) = (expander, &mut self.chunks[..])
            && self.expander.replace(*expander) != Some(*expander)
        {
            scratch.clear();
            scratch.reserve(mesh.geometry().positions().len() * 4);
            expander.expand(mesh.geometry(), scratch);
            chunk.expanded.1 = if mesh.geometry().topology() == Topology::Points { 4 } else { 3 };
            chunk.expanded.0.fill(context, gl::ARRAY_BUFFER, scratch, gl::DYNAMIC_DRAW);
        }
        self
    }
}

#[derive(Default)]
pub(in crate::render) struct Meshes {
    /// By key, and then by a number: ES 1.1 has a material's alpha in the vertices' colours, so it holds
    /// a mesh once for each alpha that is in use.
    uploaded: FxHashMap<(usize, u32), (Watcher, GpuMesh)>,
    frame: u32,
    /// For dynamic batches. Each is filled once in a frame at most.
    streams: Vec<GpuMesh>,
    streams_used: usize,
    /// Only in a frame that preloads.
    blank: GpuMesh,
    uploader: Uploader,
    expanded: Vec<f32>,
    /// Counts down the frames for which the packer keeps its memory.
    busy: u32,
}

#[derive(Default)]
struct Uploader {
    packer: Packer,
    chunks_made: u64,
}

impl Meshes {
    /// Given an expander, it also expands the mesh's billboards.
    pub fn get(
        &mut self,
        context: &mut Context,
        (list, draw): (&DrawList, &Draw),
        mut needs: Needs,
        expander: Option<&BillboardExpander>,
    ) -> Result<&GpuMesh> {
        let mesh = draw.mesh;
        let revision = match draw.batch {
            // These follow a draw of the same vertices.
            BatchKind::Dynamic(_)
                if matches!(
                    draw.alpha_pass,
                    AlphaPass::Shaded { tap: 1.., .. } | AlphaPass::Shortfall { .. }
                ) =>
            {
                return Ok(&self.streams[self.streams_used - 1]);
            }
            BatchKind::Dynamic(_) => {
                return Ok(self.stream(context, list.instances_of(draw), needs));
            }
            BatchKind::Static(batch) => Revision { vertices: 0, indices: batch.revision },
            _ => mesh.revision(),
        };
        let (key, identity) = draw.stored_as().expect("only a dynamic batch has no key");
        let number = self.number_for(key, needs.alpha);
        let entry = self.uploaded.entry((key, number));
        let (_, gpu) = entry.or_insert_with(|| (identity.watch(), GpuMesh::default()));
        if !matches!(draw.batch, BatchKind::Static(_)) {
            // Normals stay once they are there, or lit and unlit users of a mesh would take turns.
            needs.normals |= gpu.layout.normal.is_some() || !mesh.geometry().normals().is_empty();
            needs.unit_normals |= gpu.layout.has_unit_normals;
        }
        gpu.idle = (number > 1 || matches!(draw.batch, BatchKind::Instanced(_))).then_some(0);
        gpu.last_frame = self.frame;
        let wanted = Some((revision, needs));
        if gpu.holds != wanted {
            let held = gpu.holds.take();
            if revision.vertices > 0 || held.is_some() {
                self.busy = IDLE_FRAMES;
            }
            self.uploader.upload(context, gpu, (draw, list.skin_of(draw)), needs, held);
            if held.is_none() {
                context.check_memory("a mesh")?;
            }
            (gpu.holds, gpu.expander) = (wanted, None);
        }
        Ok(gpu.expanded(context, mesh, expander, &mut self.expanded))
    }

    /// That of the mesh with this alpha, or else of one that is idle or new. Opaque vertices come first.
    #[inline]
    fn number_for(&self, key: usize, alpha: Alpha) -> u32 {
        if alpha == Alpha::Scaled(u8::MAX) {
            return 0;
        }
        let (mut idle, mut number) = (None, 1);
        while let Some((_, gpu)) = self.uploaded.get(&(key, number)) {
            if gpu.holds.is_some_and(|(_, needs)| needs.alpha == alpha) {
                return number;
            }
            idle = idle.or((self.frame.wrapping_sub(gpu.last_frame) > 1).then_some(number));
            number += 1;
        }
        idle.unwrap_or(number)
    }

    fn stream(&mut self, context: &mut Context, instances: &[Instance], needs: Needs) -> &GpuMesh {
        let Uploader { packer, chunks_made } = &mut self.uploader;
        self.streams.resize_with(self.streams.len().max(self.streams_used + 1), Default::default);
        let gpu = &mut self.streams[self.streams_used];
        (self.streams_used, self.busy, gpu.idle) = (self.streams_used + 1, IDLE_FRAMES, Some(0));

        let parts = instances.iter().scan(0, |next, &Instance { mesh, world }| {
            let part = Part { geometry: mesh.geometry(), world, first_vertex: *next };
            *next += part.geometry.positions().len();
            Some(part)
        });
        let vertices = parts.clone().map(|part| part.geometry.positions().len()).sum();
        gpu.layout = Layout::of(instances[0].mesh.geometry(), needs, UvForm::Floats);
        let packed = packer.join(parts, vertices, gpu.layout, needs.alpha);
        fill(context, chunk_at(gpu, 0, chunks_made), &packed, gl::DYNAMIC_DRAW);
        gpu
    }

    /// Six vertices of zeros, which make whole primitives of any kind.
    pub fn blank(&mut self, context: &mut Context, layout: Layout) -> &GpuMesh {
        if self.blank.chunks.is_empty() {
            let zeros = Chunk { vertices: &[0; 6 * 64], indices: &[], index_count: 6 };
            let chunk = chunk_at(&mut self.blank, 0, &mut self.uploader.chunks_made);
            fill(context, chunk, &zeros, gl::STATIC_DRAW);
            chunk.expanded.0.fill(context, gl::ARRAY_BUFFER, zeros.vertices, gl::STATIC_DRAW);
            chunk.expanded.1 = 4;
        }
        self.blank.layout = layout;
        &self.blank
    }

    /// Each key, with its bytes.
    pub fn holdings(&self) -> impl Iterator<Item = (usize, u64)> {
        self.uploaded
            .iter()
            .map(|(&(key, _), (_, gpu))| (key, gpu.chunks.iter().map(GpuChunk::bytes).sum()))
    }

    /// Begins a frame.
    pub fn free_dropped(&mut self, context: &mut Context) {
        let mut keep = |gpu: &mut GpuMesh, is_dropped: bool| {
            gpu.idle = gpu.idle.map(|frames| frames + 1);
            let is_kept = !is_dropped && gpu.idle != Some(IDLE_FRAMES);
            gpu.chunks.iter().filter(|_| !is_kept).for_each(|chunk| chunk.free(context));
            is_kept
        };
        self.frame = self.frame.wrapping_add(1);
        self.uploaded.retain(|_, (watcher, gpu)| keep(gpu, watcher.is_dropped()));
        self.streams.retain_mut(|gpu| keep(gpu, false));
        self.blank.chunks.drain(..).for_each(|chunk| chunk.free(context));
        (self.streams_used, self.busy) = (0, self.busy.saturating_sub(1));
        if self.busy == 0 && self.uploader.packer.capacity_in_bytes() > IDLE_PACKER_BYTES {
            self.uploader.packer = Packer::default();
        }
    }
}

impl Uploader {
    /// Sends what differs from what the GPU has `held`.
    fn upload(
        &mut self,
        context: &mut Context,
        gpu: &mut GpuMesh,
        (draw, skin): (&Draw, Option<&GpuSkin>),
        needs: Needs,
        held: Option<(Revision, Needs)>,
    ) {
        let (Self { packer, chunks_made }, geometry) = (self, draw.mesh.geometry());
        let usage = if held.is_none() { gl::STATIC_DRAW } else { gl::DYNAMIC_DRAW };
        if let BatchKind::Static(batch) = draw.batch {
            let parts = batch.parts.iter().map(|part| Part {
                geometry: part.mesh.geometry(),
                world: &part.world,
                first_vertex: part.first_vertex.into(),
            });
            if let (Some(_), [chunk]) = (held, &mut gpu.chunks[..]) {
                let indices = packer.join_indices(parts);
                chunk.indices.fill(context, gl::ELEMENT_ARRAY_BUFFER, indices, usage);
                chunk.index_count = indices.len();
                return;
            }
            gpu.layout = Layout::of(
                geometry,
                needs,
                UvForm::smallest(batch.parts.iter().map(|part| &part.mesh)),
            );
            let packed = packer.join(parts, batch.vertices, gpu.layout, needs.alpha);
            return fill(context, chunk_at(gpu, 0, chunks_made), &packed, usage);
        }

        let revision = draw.mesh.revision();
        let first_uv = if revision.vertices == 0 {
            UvForm::smallest(iter::once(draw.mesh))
        } else {
            UvForm::Floats
        };
        gpu.layout = Layout::of(geometry, needs, first_uv).with_skin(skin);
        if let BatchKind::Instanced(_) = draw.batch {
            let (copies, each) = (copies(draw.mesh), geometry.positions().len());
            let parts = (0..copies).map(|n| Part {
                geometry,
                world: &Affine3::IDENTITY,
                first_vertex: n * each,
            });
            gpu.layout = gpu.layout.with_copy_number();
            let packed = packer.join(parts, copies * each, gpu.layout, needs.alpha);
            return fill(context, chunk_at(gpu, 0, chunks_made), &packed, usage);
        }
        let has_indices = held.is_some_and(|(held, _)| held.indices == revision.indices);
        let mut used = 0;
        packer.pack(
            (geometry, skin.map_or(&[], |skin| skin.vertices)),
            gpu.layout,
            needs.alpha,
            |packed| {
                let chunk = chunk_at(gpu, used, chunks_made);
                match has_indices {
                    true => chunk.vertices.fill(context, gl::ARRAY_BUFFER, packed.vertices, usage),
                    false => fill(context, chunk, &packed, usage),
                }
                used += 1;
            },
        );
        gpu.chunks.drain(used..).for_each(|chunk| chunk.free(context));
    }
}

fn chunk_at<'a>(gpu: &'a mut GpuMesh, place: usize, made: &mut u64) -> &'a mut GpuChunk {
    if place == gpu.chunks.len() {
        *made += 1;
        gpu.chunks.push(GpuChunk::new(*made));
    }
    &mut gpu.chunks[place]
}

fn fill(context: &mut Context, chunk: &mut GpuChunk, packed: &Chunk, usage: u32) {
    chunk.vertices.fill(context, gl::ARRAY_BUFFER, packed.vertices, usage);
    chunk.indices.fill(context, gl::ELEMENT_ARRAY_BUFFER, packed.indices, usage);
    chunk.index_count = packed.index_count;
}

//! Large meshes with their triangles in k-d order, so that each part of space is a range of indices.

use crate::graphics::{Revision, Watcher};
use crate::math::split_longest;
use crate::{Bounds, Mesh};
use glam::Vec3;
use rustc_hash::FxHashMap;

/// A mesh that has not been split for this many frames is let go.
const IDLE_FRAMES: u64 = 120;
const DEEPEST: u32 = 9;

pub(super) struct Partition {
    /// Keeps the key from being used again.
    source: Watcher,
    revision: Revision,
    last_frame: u64,
    pub mesh: Mesh,
    /// A binary tree in the mesh's space: the halves of cell `n` are `2n` and `2n + 1`, from 1.
    pub cells: Vec<Bounds>,
}

#[derive(Default)]
pub(super) struct Partitions {
    by_mesh: FxHashMap<usize, Partition>,
    /// Kept for its memory.
    triangles: Vec<(Vec3, u32)>,
    frame: u64,
}

impl Partitions {
    pub fn begin_frame(&mut self) {
        self.frame += 1;
        self.by_mesh
            .retain(|_, it| !it.source.is_dropped() && it.last_frame + IDLE_FRAMES > self.frame);
        if self.by_mesh.is_empty() {
            self.triangles = Vec::new();
        }
    }

    pub fn get(&self, mesh: &Mesh) -> Option<&Partition> {
        self.by_mesh.get(&mesh.identity().key()).filter(|it| it.revision == mesh.revision())
    }

    /// The mesh has triangles, and `bounds` are around them.
    pub fn make(&mut self, mesh: &Mesh, bounds: Bounds) {
        let mut is_stale = false;
        let partition = self.by_mesh.entry(mesh.identity().key()).or_insert_with(|| {
            is_stale = true;
            let (source, revision) = (mesh.identity().watch(), mesh.revision());
            Partition { source, revision, last_frame: 0, mesh: mesh.clone(), cells: Vec::new() }
        });
        partition.last_frame = self.frame;
        if !is_stale && partition.revision == mesh.revision() {
            return;
        }
        let (source, triangles) = (mesh.geometry(), &mut self.triangles);
        let vertices =
            |triangle: u32| [0, 1, 2].map(|at| source.vertex_at(triangle as usize * 3 + at));
        let corners = |triangle| vertices(triangle).map(|at| source.positions()[at]);
        triangles.clear();
        // The middle of its box, which keeps the two halves of a quad together.
        let middle = |at| Bounds::around(corners(at)).unwrap_or(bounds).center();
        triangles.extend((0..source.triangle_count() as u32).map(|at| (middle(at), at)));
        partition.cells.clear();
        partition.cells.resize(2 << (triangles.len() / 2).max(1).ilog2().min(DEEPEST), bounds);
        sort(triangles, 1, &mut partition.cells, &corners);
        let reordered = partition.mesh.edit(|geometry| {
            geometry.copy_vertices_from(source);
            geometry.indices_mut().clear();
            geometry
                .indices_mut()
                .extend(triangles.iter().flat_map(|it| vertices(it.1)).map(|at| at as u32));
        });
        debug_assert!(reordered.is_ok());
        partition.revision = mesh.revision();
    }
}

fn sort(
    triangles: &mut [(Vec3, u32)],
    cell: usize,
    cells: &mut [Bounds],
    corners: &dyn Fn(u32) -> [Vec3; 3],
) {
    if cell * 2 >= cells.len() {
        cells[cell] =
            Bounds::around(triangles.iter().flat_map(|it| corners(it.1))).unwrap_or(cells[cell]);
        return;
    }
    let (low, high) = split_longest(triangles, triangles.len() / 2);
    sort(low, cell * 2, cells, corners);
    sort(high, cell * 2 + 1, cells, corners);
    cells[cell] = cells[cell * 2].union(cells[cell * 2 + 1]);
}

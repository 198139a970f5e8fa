//! The ways in which several nodes share one draw.

use super::vertices::Part;
use crate::scene::{Batch, Slot};
use crate::{Mesh, Scene};

/// The matrices and the lights that fit in the 128 vectors that ES 2.0 promises. It lets a compiler
/// count a shader's literals among those, so some are left free.
pub(super) const PALETTE: usize = 24;
pub(super) const LIGHTS_BESIDE_PALETTE: usize = 4;
/// The most vertices that the copies of a mesh may add up to.
const COPIED_VERTICES: usize = 4096;

#[derive(Clone, Copy)]
pub(super) enum Company<'a> {
    Alone,
    /// Still nodes, whose vertices stay on the GPU.
    Batch(&'a Scene, &'a Batch),
    /// Nodes with one mesh. The GPU has copies of it, and each takes its matrix from the uniforms.
    Palette(&'a Scene, &'a [Slot]),
    /// Nodes whose vertices the CPU transforms and sends in each frame.
    Stream(&'a Scene, &'a [Slot]),
}

/// How many copies of a mesh one draw with a palette takes.
pub(super) fn copies(mesh: &Mesh) -> usize {
    (COPIED_VERTICES / mesh.geometry().positions().len().max(1)).clamp(1, PALETTE)
}

pub(super) fn part(scene: &Scene, slot: Slot, first_vertex: usize) -> Part<'_> {
    let (drawable, world) = scene.drawable_at(slot);
    Part { geometry: drawable.mesh.geometry(), world, first_vertex }
}

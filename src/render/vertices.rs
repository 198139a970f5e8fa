//! Packs geometry into interleaved vertices, in chunks that 16-bit indices can reach.

use crate::Geometry;
use crate::graphics::Normals;
use glam::{Vec2, Vec3};

const MAX_CHUNK_VERTICES: usize = 1 << 16;

/// Byte offsets within a vertex. The position comes first, as three floats; then a normal as
/// three signed bytes, a colour as four bytes, and each UV as two floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Layout {
    pub stride: u8,
    pub normal: Option<u8>,
    pub color: Option<u8>,
    pub uvs: [Option<u8>; 2],
}

/// What a draw needs of the packed vertices, beyond the geometry's own data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Needs {
    /// Triangles without normals get them only once they are lit.
    pub normals: bool,
    pub alpha: Alpha,
}

/// What becomes of the vertices' own alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Alpha {
    Scaled(u8),
    Replaced(u8),
}

pub(super) struct Chunk<'a> {
    pub vertices: &'a [u8],
    /// Empty if the vertices are drawn in order.
    pub indices: &'a [u16],
    pub corners: usize,
}

/// Keeps its memory, so that a mesh that changes every frame allocates nothing.
#[derive(Default)]
pub(super) struct Packer {
    vertices: Vec<u8>,
    indices: Vec<u16>,
    derived_normals: Vec<Vec3>,
    /// For each vertex of a split mesh, the last chunk that took it, from 1, and its index there.
    taken: Vec<(u32, u16)>,
}

impl Layout {
    pub fn of(geometry: &Geometry, needs: Needs) -> Self {
        let mut stride = 12;
        let mut place = |present: bool, bytes: u8| {
            present.then(|| {
                stride += bytes;
                stride - bytes
            })
        };
        let source = geometry.normal_source();
        let normal =
            place(source == Normals::Given || (source == Normals::Derived && needs.normals), 4);
        let color = place(!geometry.colors().is_empty(), 4);
        let uvs = [geometry.uvs(), geometry.second_uvs()].map(|uvs| place(!uvs.is_empty(), 8));
        Self { stride, normal, color, uvs }
    }
}

impl Packer {
    pub fn pack(&mut self, geometry: &Geometry, needs: Needs, mut emit: impl FnMut(Chunk)) {
        let Self { vertices, indices, derived_normals, taken } = self;
        let mut normals = geometry.normals();
        if needs.normals && geometry.normal_source() == Normals::Derived {
            geometry.derive_normals(derived_normals);
            normals = derived_normals;
        }
        let write =
            |bytes: &mut Vec<u8>, at| write_vertex(bytes, geometry, normals, needs.alpha, at);
        let (count, each) = (geometry.positions().len(), geometry.topology().corners());
        let mut flush = |vertices: &mut Vec<u8>, indices: &mut Vec<u16>, corners| {
            emit(Chunk { vertices, indices, corners });
            vertices.clear();
            indices.clear();
        };
        match geometry.indices() {
            None => {
                let step = MAX_CHUNK_VERTICES / each * each;
                for start in (0..count).step_by(step) {
                    let run = start..count.min(start + step);
                    run.clone().for_each(|at| write(vertices, at));
                    flush(vertices, indices, run.len());
                }
            }
            Some(source) if count <= MAX_CHUNK_VERTICES => {
                (0..count).for_each(|at| write(vertices, at));
                indices.extend(source.iter().map(|&index| index as u16));
                flush(vertices, indices, source.len());
            }
            Some(source) => {
                taken.clear();
                taken.resize(count, (0, 0));
                let (mut chunk, mut used) = (1, 0);
                for primitive in source.chunks_exact(each) {
                    if used + each > MAX_CHUNK_VERTICES {
                        let corners = indices.len();
                        flush(vertices, indices, corners);
                        (chunk, used) = (chunk + 1, 0);
                    }
                    for at in primitive.iter().map(|&index| index as usize) {
                        if taken[at].0 != chunk {
                            taken[at] = (chunk, used as u16);
                            used += 1;
                            write(vertices, at);
                        }
                        indices.push(taken[at].1);
                    }
                }
                let corners = indices.len();
                flush(vertices, indices, corners);
            }
        }
    }

    pub fn capacity_in_bytes(&self) -> usize {
        self.vertices.capacity()
            + self.indices.capacity() * size_of::<u16>()
            + self.derived_normals.capacity() * size_of::<Vec3>()
            + self.taken.capacity() * size_of::<(u32, u16)>()
    }
}

#[inline]
fn write_vertex(
    bytes: &mut Vec<u8>,
    geometry: &Geometry,
    normals: &[Vec3],
    alpha: Alpha,
    at: usize,
) {
    bytes.extend_from_slice(
        geometry.positions()[at].to_array().map(f32::to_ne_bytes).as_flattened(),
    );
    if let Some(normal) = normals.get(at) {
        // GL normalises it again, so the longest axis can take the whole range.
        let scaled = *normal * (127.0 / normal.abs().max_element());
        let [x, y, z] = scaled.to_array().map(|v| (v + 0.5f32.copysign(v)) as i8 as u8);
        bytes.extend_from_slice(&[x, y, z, 0]);
    }
    if let Some(color) = geometry.colors().get(at) {
        let [r, g, b, a] = color.bytes();
        let a = match alpha {
            Alpha::Scaled(by) => ((u16::from(a) * u16::from(by) + 127) / 255) as u8,
            Alpha::Replaced(with) => with,
        };
        bytes.extend_from_slice(&[r, g, b, a]);
    }
    for uv in [geometry.uvs(), geometry.second_uvs()].into_iter().filter_map(|uvs| uvs.get(at)) {
        bytes.extend_from_slice(Vec2::to_array(uv).map(f32::to_ne_bytes).as_flattened());
    }
}

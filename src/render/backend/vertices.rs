//! Packs geometry into interleaved, quantised vertices, in chunks that 16-bit indices can reach.

use super::material_state::JOINT_STEP;
use crate::graphics::{GpuSkin, Normals, SkinVertex};
use crate::kernels::transform_vertices;
use crate::{Geometry, Mesh};
use glam::{Affine3, Mat3, Vec2, Vec3};

const MAX_CHUNK_VERTICES: usize = 1 << 16;
/// The steps from 0 to 1 of a texture coordinate in 16 bits: eight to a pixel of the largest texture.
pub(super) const UV_STEPS: f32 = 16384.0;

/// Byte offsets within a vertex. The position comes first, as three floats; then a normal as
/// three signed bytes, a colour as four bytes, each UV as two numbers, and a copy's number as a byte or
/// a skin's joints and weights as eight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::render) struct Layout {
    pub stride: u8,
    pub normal: Option<u8>,
    /// Whether normals are 127 long. Otherwise that is their longest axis.
    pub has_unit_normals: bool,
    pub color: Option<u8>,
    pub uvs: [Option<u8>; 2],
    pub first_uv: UvForm,
    pub copy: Option<u8>,
    pub skin: Option<SkinLayout>,
}

/// The last eight bytes of a vertex: how many of its joints are used, and how many the shader has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) struct SkinLayout {
    pub influences: u8,
    pub joints: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::render) enum UvForm {
    #[default]
    Floats,
    /// In `UV_STEPS`, which the texture's matrix takes out again.
    Shorts,
}

impl UvForm {
    /// For what is uploaded once. What changes is copied faster than it is rounded.
    pub fn smallest<'a>(meshes: impl Iterator<Item = &'a Mesh>) -> Self {
        let fits = |number: f32| number.abs() < f32::from(i16::MAX) / UV_STEPS;
        if meshes.flat_map(Mesh::uv_range).all(fits) { Self::Shorts } else { Self::Floats }
    }
}

/// What a draw needs of the packed vertices, beyond the geometry's own data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) struct Needs {
    pub normals: bool,
    /// ES 1.1 does not normalize what it takes for texture coordinates.
    pub unit_normals: bool,
    pub alpha: Alpha,
}

/// What becomes of the vertices' own alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) enum Alpha {
    Scaled(u8),
    Replaced(u8),
}

pub(super) struct Chunk<'a> {
    pub vertices: &'a [u8],
    /// Empty if the vertices are drawn in order.
    pub indices: &'a [u16],
    pub index_count: usize,
}

/// One of several meshes that share a chunk.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub geometry: &'a Geometry,
    pub world: &'a Affine3,
    pub first_vertex: usize,
}

/// Keeps its memory, so that a mesh that changes every frame allocates nothing.
#[derive(Default)]
pub(super) struct Packer {
    vertices: Vec<u8>,
    indices: Vec<u16>,
    derived_normals: Vec<Vec3>,
    /// The chunk that is being cut from a large mesh.
    cut: Vec<u8>,
    /// For each vertex of such a mesh, the last chunk that took it, from 1, and its index there.
    taken: Vec<(u32, u16)>,
}

impl Layout {
    pub fn of(geometry: &Geometry, needs: Needs, first_uv: UvForm) -> Self {
        let mut stride = 12;
        let mut place = |present: bool, bytes: u8| {
            present.then(|| {
                stride += bytes;
                stride - bytes
            })
        };
        let normal = place(needs.normals && geometry.normal_source() != Normals::Absent, 4);
        let color = place(!geometry.colors().is_empty(), 4);
        let first =
            place(!geometry.uvs().is_empty(), if first_uv == UvForm::Shorts { 4 } else { 8 });
        let uvs = [first, place(!geometry.second_uvs().is_empty(), 8)];
        Self {
            stride,
            normal,
            has_unit_normals: needs.unit_normals,
            color,
            uvs,
            first_uv,
            copy: None,
            skin: None,
        }
    }

    pub fn with_copy_number(self) -> Self {
        Self { stride: self.stride + 4, copy: Some(self.stride), ..self }
    }

    pub fn with_skin(self, skin: Option<&GpuSkin>) -> Self {
        let Some(&GpuSkin { influences, joints, .. }) = skin else { return self };
        let joints = joints.len().next_multiple_of(JOINT_STEP) as u8;
        Self { stride: self.stride + 8, skin: Some(SkinLayout { influences, joints }), ..self }
    }
}

impl Packer {
    pub fn pack(
        &mut self,
        (geometry, skin): (&Geometry, &[SkinVertex]),
        layout: Layout,
        alpha: Alpha,
        mut emit: impl FnMut(Chunk),
    ) {
        let (count, each, stride) = (
            geometry.positions().len(),
            geometry.topology().indices_each(),
            usize::from(layout.stride),
        );
        self.vertices.resize(count * stride, 0);
        self.write(Part { geometry, world: &Affine3::IDENTITY, first_vertex: 0 }, layout, alpha);
        let Self { vertices, indices, .. } = self;
        fill(vertices, layout, layout.skin.map(|_| layout.stride - 8), skin, |bytes| *bytes);
        indices.clear();
        match geometry.indices() {
            None => {
                for vertices in vertices.chunks(MAX_CHUNK_VERTICES / each * each * stride) {
                    emit(Chunk { vertices, indices, index_count: vertices.len() / stride });
                }
            }
            Some(source) if count <= MAX_CHUNK_VERTICES => {
                indices.extend(source.iter().map(|&index| index as u16));
                emit(Chunk { vertices, indices, index_count: source.len() });
            }
            Some(source) => self.split(stride, source.chunks_exact(each), emit),
        }
    }

    /// Packs triangle meshes, of so many vertices in all, into one chunk in the world's space.
    pub fn join<'a>(
        &mut self,
        parts: impl Iterator<Item = Part<'a>> + Clone,
        vertices: usize,
        layout: Layout,
        alpha: Alpha,
    ) -> Chunk<'_> {
        let stride = usize::from(layout.stride);
        self.vertices.resize(vertices * stride, 0);
        for (number, part) in parts.clone().enumerate() {
            self.write(part, layout, alpha);
            if let Some(offset) = layout.copy {
                let own = self.vertices[part.first_vertex * stride..].chunks_exact_mut(stride);
                let own = own.take(part.geometry.positions().len());
                own.for_each(|vertex| vertex[usize::from(offset)] = number as u8);
            }
        }
        self.join_indices(parts);
        Chunk { vertices: &self.vertices, indices: &self.indices, index_count: self.indices.len() }
    }

    pub fn join_indices<'a>(&mut self, parts: impl Iterator<Item = Part<'a>>) -> &[u16] {
        self.indices.clear();
        for Part { geometry, world, first_vertex } in parts {
            let (start, first) = (self.indices.len(), first_vertex as u16);
            match geometry.indices() {
                Some(indices) => {
                    self.indices.extend(indices.iter().map(|&index| first + index as u16))
                }
                None => self
                    .indices
                    .extend((0..geometry.index_count() as u16).map(|index| first + index)),
            }
            if world.matrix3.determinant() < 0.0 {
                self.indices[start..].chunks_exact_mut(3).for_each(|triangle| triangle.swap(0, 1));
            }
        }
        &self.indices
    }

    fn write(
        &mut self,
        Part { geometry, world, first_vertex }: Part,
        layout: Layout,
        alpha: Alpha,
    ) {
        let (positions, stride) = (geometry.positions(), usize::from(layout.stride));
        let out = &mut self.vertices[first_vertex * stride..][..positions.len() * stride];
        let normals = match (layout.normal, geometry.normal_source()) {
            (None, _) => &[],
            (_, Normals::Derived) => {
                geometry.derive_normals(&mut self.derived_normals);
                &self.derived_normals[..]
            }
            _ => geometry.normals(),
        };
        transform_vertices((positions, normals), (world, &cofactors(&world.matrix3)), out, stride);
        if let Some(offset) = layout.normal.filter(|_| layout.has_unit_normals) {
            out.chunks_exact_mut(stride)
                .for_each(|vertex| normalize(&mut vertex[offset.into()..][..3]));
        }
        fill(out, layout, layout.color, geometry.colors(), |color| {
            let [r, g, b, a] = color.bytes();
            match alpha {
                Alpha::Scaled(by) => [r, g, b, ((u16::from(a) * u16::from(by) + 127) / 255) as u8],
                Alpha::Replaced(with) => [r, g, b, with],
            }
        });
        let floats = |uv: &Vec2| pair::<4, 8>(uv.to_array().map(f32::to_ne_bytes));
        match layout.first_uv {
            UvForm::Floats => fill(out, layout, layout.uvs[0], geometry.uvs(), floats),
            UvForm::Shorts => fill(out, layout, layout.uvs[0], geometry.uvs(), |uv| {
                let steps = (uv * UV_STEPS).to_array().map(|at| (at + 0.5f32.copysign(at)) as i16);
                pair::<2, 4>(steps.map(i16::to_ne_bytes))
            }),
        }
        fill(out, layout, layout.uvs[1], geometry.second_uvs(), floats);
    }

    /// Cuts up a mesh that has more vertices than an index can reach.
    fn split<'a>(
        &mut self,
        stride: usize,
        primitives: impl Iterator<Item = &'a [u32]>,
        mut emit: impl FnMut(Chunk),
    ) {
        let Self { vertices: all, cut: vertices, indices, taken, .. } = self;
        vertices.clear();
        taken.clear();
        taken.resize(all.len() / stride, (0, 0));
        let mut chunk = 1;
        for primitive in primitives {
            if vertices.len() / stride + primitive.len() > MAX_CHUNK_VERTICES {
                emit(Chunk { vertices, indices, index_count: indices.len() });
                vertices.clear();
                indices.clear();
                chunk += 1;
            }
            for at in primitive.iter().map(|&index| index as usize) {
                if taken[at].0 != chunk {
                    taken[at] = (chunk, (vertices.len() / stride) as u16);
                    vertices.extend_from_slice(&all[at * stride..][..stride]);
                }
                indices.push(taken[at].1);
            }
        }
        emit(Chunk { vertices, indices, index_count: indices.len() });
    }

    pub fn capacity_in_bytes(&self) -> usize {
        self.vertices.capacity()
            + self.cut.capacity()
            + self.taken.capacity() * size_of::<(u32, u16)>()
            + self.indices.capacity() * size_of::<u16>()
            + self.derived_normals.capacity() * size_of::<Vec3>()
    }
}

fn normalize(normal: &mut [u8]) {
    let square: i32 = normal.iter().map(|&axis| i32::from(axis.cast_signed()).pow(2)).sum();
    let scale = (127.0 * 256.0 / (square.max(1) as f32).sqrt()) as i32;
    normal
        .iter_mut()
        .for_each(|axis| *axis = ((i32::from(axis.cast_signed()) * scale + 128) >> 8) as u8);
}

/// Writes one attribute of each vertex.
#[inline]
fn fill<T, const BYTES: usize>(
    out: &mut [u8],
    layout: Layout,
    offset: Option<u8>,
    values: &[T],
    encode: impl Fn(&T) -> [u8; BYTES],
) {
    let Some(offset) = offset.map(usize::from) else { return };
    for (vertex, value) in out.chunks_exact_mut(layout.stride.into()).zip(values) {
        vertex[offset..offset + BYTES].copy_from_slice(&encode(value));
    }
}

#[inline]
fn pair<const EACH: usize, const BOTH: usize>(halves: [[u8; EACH]; 2]) -> [u8; BOTH] {
    let mut both = [0; BOTH];
    both.copy_from_slice(halves.as_flattened());
    both
}

/// Turns normals: the inverse transpose, up to a positive factor. It needs no division by the
/// determinant, so it exists for a flattened mesh too.
#[inline]
pub(super) fn cofactors(&Mat3 { x_axis: x, y_axis: y, z_axis: z }: &Mat3) -> Mat3 {
    let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    if x.dot(cofactors.x_axis) < 0.0 { -cofactors } else { cofactors }
}

//! A cooked mesh: interleaved vertices and short indices, as the GPU takes them. Picking, physics and
//! batching read floats, so it is widened as it loads.

use super::fields::Fields;
use super::{TOPOLOGIES, damaged};
use crate::import::Draft;
use crate::import::budget::Budget;
use crate::scene::{Deformation, Influence, Offset};
use crate::{Color, Geometry, Mesh, Result};
use glam::{Vec2, Vec3};
use std::array;

/// The steps from 0 to 1 of a texture coordinate in 16 bits.
pub(in crate::import) const UV_STEPS: f32 = 16384.0;

/// A bit for each that a vertex has after its position, in their order.
pub(in crate::import) mod attributes {
    pub const NORMAL: u8 = 1;
    pub const COLOR: u8 = 2;
    pub const SHORT_UV: u8 = 4;
    pub const FLOAT_UV: u8 = 8;
    pub const SECOND_UV: u8 = 16;
}

/// A table spares a small CPU's slow floating point.
const fn fractions(is_signed: bool) -> [f32; 256] {
    let (mut table, mut byte) = ([0.0; 256], 0);
    while byte < 256 {
        table[byte] = if is_signed { byte as u8 as i8 as f32 / 127.0 } else { byte as f32 / 255.0 };
        byte += 1;
    }
    table
}
static SIGNED: [f32; 256] = fractions(true);
static UNSIGNED: [f32; 256] = fractions(false);

fn floats<const N: usize>(bytes: &[u8]) -> [f32; N] {
    array::from_fn(|at| f32::from_le_bytes(bytes.as_chunks().0[at]))
}

struct Vertices<'a> {
    bytes: &'a [u8],
    stride: usize,
    /// Of the next attribute.
    offset: usize,
}

impl Vertices<'_> {
    fn column<T>(
        &mut self,
        width: usize,
        budget: &mut Budget,
        read: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>> {
        let (vertices, start) = (self.bytes.chunks_exact(self.stride), self.offset);
        let count = if width == 0 { 0 } else { vertices.len() };
        budget.reserve_for::<T>(count)?;
        self.offset += width;
        Ok(vertices.take(count).map(|vertex| read(&vertex[start..start + width])).collect())
    }
}

pub(super) fn read_mesh(mut fields: Fields, budget: &mut Budget) -> Result<Mesh> {
    use attributes::*;
    let (topology, present) = (fields.one_of(&TOPOLOGIES)?, fields.bytes(1)?[0]);
    let widths = [(NORMAL, 4), (COLOR, 4), (SHORT_UV, 4), (FLOAT_UV, 8), (SECOND_UV, 8)];
    let [normal, color, short_uv, float_uv, second_uv] =
        widths.map(|(bit, width)| if present & bit == 0 { 0 } else { width });
    let stride = 12 + normal + color + short_uv + float_uv + second_uv;
    let mut vertices = Vertices { bytes: fields.counted()?, stride, offset: 0 };
    let positions = vertices.column(12, budget, |it| Vec3::from(floats(it)))?;
    let normals = vertices.column(normal, budget, |it| {
        Vec3::from(array::from_fn(|at| SIGNED[usize::from(it[at])]))
    })?;
    let colors = vertices.column(color, budget, |it| {
        bytemuck::cast::<[f32; 4], Color>(array::from_fn(|at| UNSIGNED[usize::from(it[at])]))
    })?;
    let shorts = vertices.column(short_uv, budget, |it| {
        Vec2::from([0, 1].map(|at| f32::from(i16::from_le_bytes(it.as_chunks().0[at]))))
            * UV_STEPS.recip()
    })?;
    let uvs = vertices.column(float_uv, budget, |it| Vec2::from(floats(it)))?;
    let second_uvs = vertices.column(second_uv, budget, |it| Vec2::from(floats(it)))?;

    let is_short = positions.len() <= 1 << 16;
    let geometry = Geometry::new(topology, positions).with_normals(normals).with_colors(colors);
    let mut geometry =
        geometry.with_uvs(if uvs.is_empty() { shorts } else { uvs }).with_second_uvs(second_uvs);
    if let Some(indices) = fields.optional(Fields::counted)? {
        budget.reserve_for::<u32>(indices.len() / if is_short { 2 } else { 4 })?;
        *geometry.indices_mut() = match is_short {
            true => indices.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it).into()).collect(),
            false => indices.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect(),
        };
    }
    Mesh::new(geometry).map_err(|error| damaged(error.reason()))
}

pub(super) fn read_deformation(
    mut fields: Fields,
    base: Mesh,
    draft: &mut Draft,
) -> Result<Deformation> {
    let vertices = base.geometry().positions().len();
    let morphs = fields.list(&mut draft.budget, |fields, budget| {
        fields.list(budget, |fields, _| {
            Ok(Offset {
                vertex: fields.index(vertices)? as u32,
                position: fields.floats()?.into(),
                normal: fields.floats()?.into(),
            })
        })
    })?;
    let influences =
        fields.list(&mut draft.budget, |fields, _| match (fields.bytes(2)?, fields.floats()?) {
            (&[low, high], [weight @ 0.0..=1.0]) => {
                Ok(Influence { joint: u16::from_le_bytes([low, high]), weight })
            }
            _ => Err(damaged("a skin's weight is out of range")),
        })?;
    if !influences.len().is_multiple_of(vertices) {
        return Err(damaged("a skin does not fit its mesh"));
    }
    draft.count_animation(
        morphs.iter().map(|it| size_of_val(&it[..])).sum::<usize>() + size_of_val(&influences[..]),
    );
    Ok(Deformation::new(base, morphs, influences))
}

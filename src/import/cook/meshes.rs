//! Orders a mesh for the GPU's vertex cache, and packs it.

use super::container::Section;
use crate::import::cooked::{TOPOLOGIES, UV_STEPS, attributes};
use crate::scene::Deformation;
use crate::{Geometry, Topology};
use glam::Vec2;
use optimesh::vcacheoptimizer::optimize_vertex_cache;

pub(super) struct Ordered<'a> {
    geometry: &'a Geometry,
    /// For each new vertex, the old one; and the other way about.
    sources: Vec<usize>,
    places: Vec<u32>,
    indices: Option<Vec<u32>>,
}

impl<'a> Ordered<'a> {
    /// Translucent triangles are drawn in the mesh's order, so a mesh that may be blended `keeps_order`.
    pub fn new(geometry: &'a Geometry, keeps_order: bool) -> Self {
        let (count, mut indices) =
            (geometry.positions().len(), geometry.indices().map(<[u32]>::to_vec));
        if let (Some(ordered), Some(given), Topology::Triangles, false) =
            (&mut indices, geometry.indices(), geometry.topology(), keeps_order)
        {
            optimize_vertex_cache(ordered, given, count);
        }
        // Vertices go in the order of first use. Those that no index names still count for the bounds.
        let (mut sources, mut places) = (Vec::with_capacity(count), vec![u32::MAX; count]);
        for vertex in indices.iter().flatten().map(|&it| it as usize).chain(0..count) {
            if places[vertex] == u32::MAX {
                places[vertex] = sources.len() as u32;
                sources.push(vertex);
            }
        }
        indices.iter_mut().flatten().for_each(|index| *index = places[*index as usize]);
        Self { geometry, sources, places, indices }
    }

    pub fn mesh(&self) -> Vec<u8> {
        let (geometry, mut vertices) = (self.geometry, Section::default());
        let (normals, colors, uvs, second_uvs) =
            (geometry.normals(), geometry.colors(), geometry.uvs(), geometry.second_uvs());
        let is_short =
            uvs.iter().all(|uv| uv.abs().cmplt(Vec2::splat(f32::from(i16::MAX) / UV_STEPS)).all());
        for &at in &self.sources {
            vertices.floats(geometry.positions()[at].as_ref());
            if let Some(normal) = normals.get(at) {
                vertices.bytes(
                    &(normal.normalize_or_zero() * 127.0)
                        .round()
                        .extend(0.0)
                        .to_array()
                        .map(|it| it as i8 as u8),
                );
            }
            colors.get(at).map(|color| vertices.bytes(&color.bytes()));
            uvs.get(at).map(|uv| match is_short {
                true => vertices.bytes(
                    (uv * UV_STEPS)
                        .round()
                        .to_array()
                        .map(|it| (it as i16).to_le_bytes())
                        .as_flattened(),
                ),
                false => vertices.floats(uv.as_ref()),
            });
            second_uvs.get(at).map(|uv| vertices.floats(uv.as_ref()));
        }
        let present = [
            (normals.len(), attributes::NORMAL),
            (colors.len(), attributes::COLOR),
            (uvs.len(), if is_short { attributes::SHORT_UV } else { attributes::FLOAT_UV }),
            (second_uvs.len(), attributes::SECOND_UV),
        ];
        let width = if self.sources.len() <= 1 << 16 { 2 } else { 4 };
        let indices = self.indices.as_ref().map(|all| {
            Vec::from_iter(all.iter().flat_map(|it| it.to_le_bytes().into_iter().take(width)))
        });
        let mut section = Section::default();
        section.one_of(&TOPOLOGIES, geometry.topology()).bytes(&[present
            .iter()
            .filter(|it| it.0 > 0)
            .map(|it| it.1)
            .sum()]);
        section.counted(vertices.0).optional(indices, Section::counted);
        section.0
    }

    pub fn deformation(&self, Deformation { morphs, influences, .. }: &Deformation) -> Vec<u8> {
        let mut section = Section::default();
        section.word(morphs.len());
        for offsets in morphs {
            section.word(offsets.len());
            for offset in offsets {
                section
                    .word(self.places[offset.vertex as usize] as usize)
                    .floats(offset.position.as_ref())
                    .floats(offset.normal.as_ref());
            }
        }
        let each = influences.len() / self.sources.len().max(1);
        section.word(influences.len());
        for influence in self.sources.iter().flat_map(|&at| &influences[at * each..][..each]) {
            section.bytes(&influence.joint.to_le_bytes()).floats(&[influence.weight]);
        }
        section.0
    }
}

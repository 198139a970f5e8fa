//! What follows from a mesh's skin and morphs in any pose: which joints move it, and how far.

use super::Deformation;
use crate::Bounds;
use crate::graphics::{GpuSkin, SkinVertex};
use crate::kernels::Influence;
use crate::math::Extent;
use glam::{Affine3, Vec3};

#[derive(Debug)]
pub(super) struct Rig {
    /// The joints that move a vertex, each with the box around its vertices at rest.
    joints: Vec<u16>,
    extents: Vec<Extent>,
    /// Around the vertices that no joint moves.
    unmoved: Option<Extent>,
    /// How far each morph target moves a vertex, along each axis.
    morph_reaches: Vec<Vec3>,
    /// Empty unless a GPU can skin it.
    vertices: Vec<SkinVertex>,
    influences: u8,
}

impl Rig {
    pub fn of(Deformation { base, morphs, influences, .. }: &Deformation) -> Self {
        let positions = base.geometry().positions();
        let each = influences.len() / positions.len().max(1);
        let of_vertex = |vertex: usize| {
            let all = &influences[vertex * each..][..each];
            &all[..all.iter().take_while(|it| it.weight > 0.0).count()]
        };
        let count = influences.iter().map(|it| usize::from(it.joint) + 1).max().unwrap_or(0);
        let (mut boxes, mut unmoved, mut most) = (vec![None; count], None, 0);
        for (vertex, &position) in positions.iter().enumerate() {
            let point = Bounds::new(position, position);
            let widen =
                |all: &mut Option<Bounds>| *all = Some(all.map_or(point, |it| it.union(point)));
            of_vertex(vertex).iter().for_each(|it| widen(&mut boxes[usize::from(it.joint)]));
            most = most.max(of_vertex(vertex).len());
            if of_vertex(vertex).is_empty() {
                widen(&mut unmoved);
            }
        }
        let used = boxes
            .iter()
            .zip(0..=u16::MAX)
            .filter_map(|(it, joint)| Some((joint, Extent::of(it.as_ref()?))));
        let (joints, extents): (Vec<_>, _) = used.unzip();
        let suits_gpu = unmoved.is_none() && most <= 4 && joints.len() <= 256;
        let vertices = (0..positions.len()).take_while(|_| suits_gpu);
        let reach = |all: &Vec<super::Offset>| {
            all.iter().map(|it| it.position.abs()).fold(Vec3::ZERO, Vec3::max)
        };
        Self {
            vertices: vertices.map(|vertex| packed(of_vertex(vertex), &joints)).collect(),
            influences: most as u8,
            joints,
            extents,
            unmoved: unmoved.as_ref().map(Extent::of),
            morph_reaches: morphs.iter().map(reach).collect(),
        }
    }

    pub fn joints(&self) -> impl Iterator<Item = usize> {
        self.joints.iter().map(|&joint| joint.into())
    }

    /// A vertex lies among the places that its joints would each take it to, and so within their boxes.
    pub fn bounds(&self, palette: &[Affine3], weights: &[f32]) -> Option<Bounds> {
        let reaches = self.morph_reaches.iter().zip(weights).map(|(reach, it)| reach * it.abs());
        let morphed = reaches.reduce(|a, b| a + b);
        let grown =
            |it: &Extent| Extent { half: morphed.map_or(it.half, |by| it.half + by), ..*it };
        let moved = self.joints().zip(&self.extents).map(|(joint, extent)| {
            palette.get(joint).map_or(grown(extent), |matrix| grown(extent).transformed(matrix))
        });
        let mut is_finite = true;
        let all = moved.chain(self.unmoved.as_ref().map(grown));
        let all = all.inspect(|it| is_finite &= it.center.is_finite() && it.half.is_finite());
        all.map(Bounds::of).reduce(Bounds::union).filter(|_| is_finite)
    }

    pub fn skin<'a>(&'a self, palette: &'a [Affine3], bounds: Bounds) -> Option<GpuSkin<'a>> {
        let Self { vertices, joints, influences, .. } = self;
        let has_all = joints.last().is_some_and(|&last| usize::from(last) < palette.len());
        (has_all && !vertices.is_empty()).then_some(GpuSkin {
            vertices,
            influences: *influences,
            joints,
            palette,
            bounds,
        })
    }
}

/// The heaviest takes up the rounding, or the vertex would be drawn towards the origin.
fn packed(influences: &[Influence], joints: &[u16]) -> SkinVertex {
    let mut vertex = [0, 0, 0, 0, u8::MAX, 0, 0, 0];
    for (at, influence) in influences.iter().enumerate() {
        vertex[at] = joints.partition_point(|&joint| joint < influence.joint) as u8;
        if at > 0 {
            vertex[4 + at] = vertex[4].min((influence.weight * 255.0 + 0.5) as u8);
            vertex[4] -= vertex[4 + at];
        }
    }
    vertex
}

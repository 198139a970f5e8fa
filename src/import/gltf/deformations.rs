//! Reads what deforms a glTF primitive: its morph targets, and its joints and weights.

use super::accessor::Accessor;
use super::document::Document;
use super::meshes::VertexRemap;
use super::primitive::{AccessorIndex, Attributes, Primitive};
use crate::Result;
use crate::import::{Draft, damaged};
use crate::scene::{Influence, Offset};
use glam::Vec3;
use gltf::json::mesh::Semantic;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct DeformationAccessors {
    /// Positions and normals.
    morphs: Vec<[Option<AccessorIndex>; 2]>,
    /// Joints and weights, four of each for a vertex.
    influences: Vec<[AccessorIndex; 2]>,
}

impl DeformationAccessors {
    pub fn of(primitive: &Primitive) -> Self {
        let attribute = |name| primitive.attributes.get(name);
        let set = |n| Some([attribute(Semantic::Joints(n))?, attribute(Semantic::Weights(n))?]);
        let moved = |target: &Attributes| {
            [Semantic::Positions, Semantic::Normals].map(|name| target.get(name))
        };
        Self {
            morphs: primitive.targets.iter().map(moved).collect(),
            influences: (0..).map_while(set).collect(),
        }
    }

    pub fn has_morphs(&self) -> bool {
        !self.morphs.is_empty()
    }

    /// Keeps only the vertices that each target moves: in a face, most stay put.
    pub fn morphs(
        &self,
        document: &Document,
        remap: &VertexRemap,
        draft: &mut Draft,
    ) -> Result<Vec<Vec<Offset>>> {
        let target = |sources: &[Option<AccessorIndex>; 2]| {
            let [positions, normals] =
                sources.map(|source| remap.open(document, draft, source, 3..=3));
            let (positions, normals) = (positions?, normals?);
            let read = |from: &Option<Accessor>, element| {
                from.as_ref().map_or(Vec3::ZERO, |a| a.floats(element).into())
            };
            draft.budget.spend(remap.len() as u64 * 32, "morph targets")?;
            let mut offsets = Vec::new();
            for (vertex, element) in (0..).zip(remap.elements()) {
                let (position, normal) = (read(&positions, element), read(&normals, element));
                if !(position + normal).is_finite() {
                    return Err(damaged("a morph target has a value that is NaN or infinite"));
                }
                if position != Vec3::ZERO || normal != Vec3::ZERO {
                    draft.reserve_animation::<Offset>(1)?;
                    draft.budget.reserve_for::<Offset>(1)?;
                    offsets.push(Offset { vertex, position, normal });
                }
            }
            // The second reservation of each was for the list to grow in.
            offsets.shrink_to_fit();
            draft.budget.release(size_of_val(&offsets[..]) as u64);
            Ok(offsets)
        };
        self.morphs.iter().map(target).collect()
    }

    pub fn influences(
        &self,
        document: &Document,
        remap: &VertexRemap,
        draft: &mut Draft,
    ) -> Result<Vec<Influence>> {
        let mut sets = Vec::new();
        for set in &self.influences {
            let [joints, weights] =
                set.map(|source| remap.open(document, draft, Some(source), 4..=4));
            sets.extend(joints?.zip(weights?));
            draft.reserve_animation::<[Influence; 4]>(remap.len())?;
        }
        let mut all = Vec::with_capacity(remap.len() * sets.len() * 4);
        for element in remap.elements().filter(|_| !sets.is_empty()) {
            let first = all.len();
            for (joints, weights) in &sets {
                let weights = weights.floats::<4>(element);
                if !weights.iter().all(|weight| (0.0..f32::INFINITY).contains(weight)) {
                    draft.warn("a skin weight that is negative, NaN or infinite is ignored");
                }
                let pairs = joints.floats::<4>(element).into_iter().zip(weights);
                all.extend(pairs.map(|(joint, weight)| Influence {
                    joint: joint as u16,
                    weight: if weight.is_finite() { weight.max(0.0) } else { 0.0 },
                }));
            }
            let own = &mut all[first..];
            own.sort_unstable_by(|a, b| b.weight.total_cmp(&a.weight));
            // Quantised weights, and those of some exporters, do not quite add up to 1.
            let sum: f32 = own.iter().map(|influence| influence.weight).sum();
            for influence in own {
                influence.weight = if sum.is_normal() { influence.weight / sum } else { 0.0 };
            }
        }
        Ok(all)
    }
}

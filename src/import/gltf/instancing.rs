//! Reads `EXT_mesh_gpu_instancing`. Each instance becomes a node, and the renderer batches those.

use super::accessor::Accessor;
use super::document::Document;
use super::primitive::AccessorIndex;
use crate::Result;
use crate::import::{Draft, damaged, model::LocalTransform};
use glam::{Quat, Vec3, Vec4};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
pub(super) struct InstancingJson {
    attributes: BTreeMap<String, AccessorIndex>,
}

pub(super) struct Instances<'a> {
    pub count: usize,
    /// Translation, rotation and scale.
    parts: [Option<Accessor<'a>>; 3],
}

impl InstancingJson {
    /// `None` if it has no attributes, and so no count.
    pub fn open<'a>(
        &self,
        document: &'a Document,
        draft: &mut Draft,
    ) -> Result<Option<Instances<'a>>> {
        if self.attributes.keys().any(|name| name.starts_with('_')) {
            draft.warn("custom attributes of instances, such as colours, are ignored");
        }
        let mut open = |index, widths| Accessor::open(document, draft, index, widths);
        let Some(&any) = self.attributes.values().next() else { return Ok(None) };
        let count = open(any, 1..=16)?.count();
        let [translation, rotation, scale] = [("TRANSLATION", 3), ("ROTATION", 4), ("SCALE", 3)]
            .map(|(name, n)| {
                self.attributes.get(name).map(|&index| open(index, n..=n)).transpose()
            });
        let parts = [translation?, rotation?.map(Accessor::normalized), scale?];
        if parts.iter().flatten().any(|part| part.count() != count) {
            return Err(damaged("the attributes of a node's instances differ in their count"));
        }
        Ok(Some(Instances { count, parts }))
    }
}

impl Instances<'_> {
    pub fn pose(&self, instance: usize) -> Result<LocalTransform> {
        let part = |n: usize| self.parts[n].as_ref().map(|part| Vec4::from(part.floats(instance)));
        if (0..3).filter_map(part).any(|part| !part.is_finite()) {
            return Err(damaged("the transform of an instance is NaN or infinite"));
        }
        Ok(LocalTransform::Parts {
            position: part(0).map_or(Vec3::ZERO, Vec4::truncate),
            rotation: part(1).and_then(Vec4::try_normalize).map_or(Quat::IDENTITY, Quat::from_vec4),
            scale: part(2).map_or(Vec3::ONE, Vec4::truncate),
        })
    }
}

//! The JSON of a mesh. The `gltf` crate's own drops what a morph target has besides its shape.

use crate::import::Draft;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::{self, Invalid, Valid};
use gltf::json::{self, Index};
use serde::Deserialize;
use std::collections::BTreeMap;

pub(super) type Source = Index<json::Accessor>;

#[derive(Deserialize)]
pub(super) struct MeshSource {
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f32>>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Source>,
    pub material: Option<Index<json::Material>>,
    #[serde(default)]
    pub mode: Checked<Mode>,
    #[serde(default)]
    pub targets: Vec<Attributes>,
}

#[derive(Deserialize)]
pub(super) struct Attributes(BTreeMap<Checked<Semantic>, Source>);

impl Attributes {
    pub fn get(&self, name: Semantic) -> Option<Source> {
        self.0.get(&Valid(name)).copied()
    }
}

impl Primitive {
    /// Tangents and spare coordinates serve only textures, which have their own warnings.
    pub fn warn_of_what_is_ignored(&self, draft: &mut Draft) {
        for name in self.attributes.0.keys() {
            match name {
                Valid(Semantic::Colors(1..)) => {
                    draft.warn("vertex colours other than COLOR_0 are ignored")
                }
                Invalid => draft.warn("custom vertex attributes are ignored"),
                _ => {}
            }
        }
        for name in self.targets.iter().flat_map(|target| target.0.keys()) {
            if !matches!(name, Valid(Semantic::Positions | Semantic::Normals | Semantic::Tangents))
            {
                draft.warn(format!(
                    "morph targets of {} are ignored",
                    match name {
                        Valid(name) => name.to_string(),
                        Invalid => "custom attributes".into(),
                    }
                ));
            }
        }
    }
}

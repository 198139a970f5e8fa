//! The JSON of a mesh. The `gltf` crate's own drops what a morph target has besides its shape.

use crate::import::Draft;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::{self, Invalid, Valid};
use gltf::json::{self, Index};
use serde::Deserialize;
use std::collections::BTreeMap;

pub(super) type AccessorIndex = Index<json::Accessor>;

#[derive(Deserialize)]
pub(super) struct MeshJson {
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f32>>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<AccessorIndex>,
    material: Option<Index<json::Material>>,
    #[serde(default)]
    pub mode: Checked<Mode>,
    #[serde(default)]
    pub targets: Vec<Attributes>,
    extensions: Option<Box<Extensions>>,
}

#[derive(Deserialize)]
struct Extensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    draco: Option<Compressed>,
    #[serde(rename = "KHR_materials_variants")]
    variants: Option<Variants>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compressed {
    pub buffer_view: Index<json::buffer::View>,
    /// Each one's number in the stream.
    pub attributes: BTreeMap<Checked<Semantic>, u32>,
}

#[derive(Deserialize)]
struct Variants {
    mappings: Vec<Mapping>,
}

#[derive(Deserialize)]
struct Mapping {
    material: Index<json::Material>,
    variants: Vec<usize>,
}

#[derive(Deserialize)]
pub(super) struct Attributes(BTreeMap<Checked<Semantic>, AccessorIndex>);

impl Attributes {
    pub fn get(&self, name: Semantic) -> Option<AccessorIndex> {
        self.0.get(&Valid(name)).copied()
    }

    /// Those that glTF defines, and custom ones.
    #[cfg(feature = "cook")]
    pub fn all(&self) -> impl Iterator<Item = (&Semantic, AccessorIndex)> {
        self.0.iter().filter_map(|(name, accessor)| match name {
            Valid(name) => Some((name, *accessor)),
            Invalid => None,
        })
    }

    #[cfg(feature = "draco")]
    pub fn set(&mut self, name: Semantic, accessor: AccessorIndex) {
        self.0.insert(Valid(name), accessor);
    }
}

impl Primitive {
    pub fn material(&self, variant: Option<usize>) -> Option<Index<json::Material>> {
        let of_variant = |variant| {
            let mappings = &self.extensions.as_ref()?.variants.as_ref()?.mappings;
            Some(mappings.iter().find(|mapping| mapping.variants.contains(&variant))?.material)
        };
        variant.and_then(of_variant).or(self.material)
    }

    pub fn is_compressed(&self) -> bool {
        self.extensions.as_ref().is_some_and(|all| all.draco.is_some())
    }

    #[cfg(feature = "draco")]
    pub fn take_compressed(&mut self) -> Option<Compressed> {
        self.extensions.as_mut()?.draco.take()
    }

    /// Tangents and spare coordinates serve only textures, which have their own warnings.
    pub fn warn_of_what_is_ignored(&self, draft: &mut Draft) {
        for name in self.attributes.0.keys() {
            match name {
                Valid(Semantic::Colors(1..)) => {
                    draft.warn("vertex colours other than COLOR_0 are ignored")
                }
                Valid(Semantic::Extras(_)) | Invalid => {
                    draft.warn("custom vertex attributes are ignored")
                }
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

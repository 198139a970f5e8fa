//! Reads `PALMLIGHT_baked_light`, which holds what a bake gives besides its lightmap.

use super::document::Document;
use crate::import::Draft;
use crate::{Error, ErrorKind, Result};
use gltf::json::{self, Index};
use serde::Deserialize;

pub(super) const NAME: &str = "PALMLIGHT_baked_light";
pub(super) const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct BakedJson {
    version: u32,
    /// The nodes whose lights are in the bake, in rising order.
    lights: Vec<usize>,
    /// The texture whose alpha is the sun's shadow mask.
    pub lightmap: Option<Index<json::Texture>>,
    probes: Option<Index<json::buffer::View>>,
}

impl BakedJson {
    pub fn has_light_of(&self, node: usize) -> bool {
        self.lights.binary_search(&node).is_ok()
    }
}

pub(super) fn read(document: &Document, draft: &mut Draft) -> Result<()> {
    let Some(&BakedJson { version, probes, .. }) = document.baked() else { return Ok(()) };
    if version > VERSION {
        return Err(Error::new(
            ErrorKind::Unsupported,
            format!(
                "it was baked in version {version} of the format, and this build reads up to {VERSION}"
            ),
            "bake it with the Palmlight that the game is built on",
        ));
    }
    probes.map_or(Ok(()), |view| draft.read_light_probes(document.view(view)?.bytes))
}

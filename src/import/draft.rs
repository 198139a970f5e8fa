//! A model while it is being read: its nodes so far, its warnings, and the limits it is held to.

use super::model::{Bent, Contents, Model, ModelNode, Skin};
use super::too_large;
use crate::scene::Repertoire;
use crate::{ErrorKind, Result, Texture, error::printable};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

const MAX_NODES: usize = 1_000_000;
/// Counts each instance, so that a small file cannot ask for endless work.
const MAX_TRIANGLES: usize = 100_000_000;
const MAX_DECODED_MIB: u64 = 512;
const MAX_WARNINGS: usize = 100;

pub(super) struct Draft {
    /// Where the files that the model names are looked for.
    pub folder: PathBuf,
    contents: Contents,
    warned: FxHashSet<String>,
    decoded_bytes: u64,
}

impl Draft {
    pub fn new(path: &Path) -> Self {
        Self {
            folder: path.parent().unwrap_or(path).to_owned(),
            contents: Contents::default(),
            warned: FxHashSet::default(),
            decoded_bytes: 0,
        }
    }

    /// Notes something that is left out or mended, once however often it occurs.
    pub fn warn(&mut self, warning: impl AsRef<str>) {
        if !self.warned.contains(warning.as_ref()) {
            self.warned.insert(warning.as_ref().to_owned());
            if self.contents.warnings.len() < MAX_WARNINGS {
                self.contents.warnings.push(printable(warning.as_ref()));
            }
        }
    }

    /// To be called before memory is taken for vertices, indices, buffers or pixels.
    pub fn reserve(&mut self, bytes: u64) -> Result<()> {
        self.decoded_bytes = self.decoded_bytes.saturating_add(bytes);
        if self.decoded_bytes > MAX_DECODED_MIB << 20 {
            let cause =
                format!("the model decodes to more than the limit of {MAX_DECODED_MIB} MiB");
            return Err(too_large(cause));
        }
        Ok(())
    }

    /// Room for `count` values of `T`.
    pub fn reserve_for<T>(&mut self, count: usize) -> Result<()> {
        self.reserve(count as u64 * size_of::<T>() as u64)
    }

    /// A model still draws without a texture, so only one that is past a limit is an error.
    pub fn optional_texture(&mut self, loaded: Result<Texture>) -> Result<Option<Texture>> {
        match loaded {
            Err(error) if error.kind() != ErrorKind::TooLarge => {
                self.warn(format!("a texture is left out: {}", error.reason()));
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Adds a node, whose parent was added before it, and returns its place.
    pub fn add(&mut self, node: ModelNode) -> Result<usize> {
        let contents = &mut self.contents;
        if contents.nodes.len() == MAX_NODES {
            return Err(too_large(format!("the model is past the limit of {MAX_NODES} nodes")));
        }
        let geometry = node.part.as_ref().map(|part| part.mesh.geometry());
        contents.triangle_count += geometry.map_or(0, |geometry| geometry.triangle_count());
        if contents.triangle_count > MAX_TRIANGLES {
            let cause = format!("the model is past the limit of {MAX_TRIANGLES} triangles");
            return Err(too_large(cause));
        }
        contents.nodes.push(node);
        Ok(contents.nodes.len() - 1)
    }

    pub fn node(&self, place: usize) -> &ModelNode {
        &self.contents.nodes[place]
    }

    pub fn bend(&mut self, bent: Bent) {
        self.contents.bent.push(bent);
    }

    pub fn set_skins(&mut self, skins: Vec<Skin>) {
        self.contents.skins = skins;
    }

    pub fn set_repertoire(&mut self, repertoire: Repertoire) {
        self.contents.repertoire = repertoire.into();
    }

    pub fn set_cameras(&mut self, carriers: Vec<Option<usize>>) {
        self.contents.cameras = carriers;
    }

    pub fn finish(mut self) -> Model {
        let unlisted = self.warned.len() - self.contents.warnings.len();
        if unlisted > 0 {
            self.contents.warnings.push(format!("{unlisted} more warnings are not listed"));
        }
        self.contents.nodes.shrink_to_fit();
        Model::new(self.contents)
    }
}

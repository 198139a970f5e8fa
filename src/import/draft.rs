//! A model while it is being read: its nodes so far, its warnings, and the limits it is held to.

use super::budget::Budget;
use super::model::{Bent, Contents, Model, ModelNode, Skin};
use super::progress::Progress;
use super::{locate, too_large};
use crate::scene::Repertoire;
use crate::{ErrorKind, Material, Result, error::printable};
use std::path::PathBuf;

const MAX_NODES: usize = 250_000;
/// What a node takes in the reader's lists, in the model and in a scene.
const NODE_BYTES: u64 = 768;
/// Counts each instance, so that a small file cannot ask for endless work.
const MAX_TRIANGLES: usize = 100_000_000;
const MAX_WARNINGS: usize = 100;

pub(super) struct Draft<'a> {
    pub budget: Budget,
    pub progress: Progress<'a>,
    /// Where the files that the model names are looked for.
    folders: Vec<PathBuf>,
    contents: Contents,
}

pub(super) fn check_node_count(count: usize) -> Result<()> {
    if count > MAX_NODES {
        return Err(too_large(format!("the model is past the limit of {MAX_NODES} nodes")));
    }
    Ok(())
}

impl<'a> Draft<'a> {
    pub fn new(folders: Vec<PathBuf>, progress: impl FnMut(f32) + 'a) -> Self {
        let (budget, contents) = Default::default();
        Self { budget, progress: Progress::new(progress), folders, contents }
    }

    /// Notes something that is left out or mended, once however often it occurs.
    pub fn warn(&mut self, warning: impl AsRef<str>) {
        let warnings = &mut self.contents.warnings;
        if warnings.len() > MAX_WARNINGS {
            return;
        }
        let warning = printable(&format!("{:.1000}", warning.as_ref())).replace('\n', "\\n");
        if !warnings.contains(&warning) {
            let is_full = warnings.len() == MAX_WARNINGS;
            warnings.push(if is_full { "more warnings are not listed".into() } else { warning });
        }
    }

    /// Finds a file that the model names.
    pub fn locate(&mut self, name: &str) -> Result<PathBuf> {
        locate::find_named(&self.folders, name, &mut self.budget)
    }

    /// A model still draws without `what`, so only one that is past a limit is an error.
    pub fn optional<T>(&mut self, what: &str, loaded: Result<T>) -> Result<Option<T>> {
        match loaded {
            Err(error) if error.kind() != ErrorKind::TooLarge => {
                self.warn(format!("{what} is left out: {}", error.reason()));
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Adds a node, whose parent was added before it, and returns its place.
    pub fn add(&mut self, node: ModelNode) -> Result<usize> {
        self.reserve_name(node.name.as_deref())?;
        let contents = &mut self.contents;
        check_node_count(contents.nodes.len() + 1)?;
        self.budget.reserve(NODE_BYTES)?;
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

    pub fn add_material(&mut self, name: Option<&str>, material: &Material) -> Result<()> {
        self.reserve_name(name)?;
        self.contents.materials.push((name.map(Box::from), material.clone()));
        Ok(())
    }

    /// A name is copied into the model and each scene, and grows when it is escaped for printing.
    pub fn reserve_name(&mut self, name: Option<&str>) -> Result<()> {
        self.budget.reserve_for::<[u8; 16]>(name.map_or(0, str::len))
    }

    /// Room for keys, morphs or joints, which stay in the model.
    pub fn keep<T>(&mut self, count: usize) -> Result<()> {
        self.budget.reserve_for::<T>(count)?;
        self.contents.motion_bytes += count * size_of::<T>();
        Ok(())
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
        self.progress.finish();
        self.contents.nodes.shrink_to_fit();
        Model::new(self.contents)
    }
}

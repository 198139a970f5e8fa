//! A model while it is being read: its nodes so far, its warnings, and the limits it is held to.

use super::budget::Budget;
use super::model::{Contents, DeformedNode, Model, ModelNode, SkinJoints};
use super::progress::Progress;
use super::{damaged, legacy, locate, too_large};
use crate::graphics::LightProbes;
use crate::scene::{Deformation, Repertoire};
use crate::{Error, ErrorKind, Extras, Material, Result, error::printable};
use glam::Affine3;
use std::path::{Path, PathBuf};

const MAX_NODES: usize = 250_000;
/// What a node takes in the reader's lists, in the model and in a scene.
const NODE_BYTES: u64 = 768;
/// What a material takes in the reader's maps and in the model, without its pixels.
const MATERIAL_BYTES: u64 = 1024;
/// Counts each instance, so that a small file cannot ask for endless work.
const MAX_TRIANGLES: usize = 100_000_000;
const MAX_WARNINGS: usize = 100;

pub(super) struct Draft<'a> {
    pub budget: Budget,
    pub progress: Progress<'a>,
    pub skips_preparing: bool,
    /// The material variant that the game has asked for.
    variant: Option<&'a str>,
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
    pub fn new(
        budget: Budget,
        variant: Option<&'a str>,
        folders: Vec<PathBuf>,
        progress: impl FnMut(f32) + 'a,
    ) -> Self {
        let (progress, contents) = (Progress::new(progress), Contents::default());
        Self { budget, progress, skips_preparing: false, variant, folders, contents }
    }

    /// Notes something that is left out or mended, once however often it occurs.
    pub fn warn(&mut self, warning: impl AsRef<str>) {
        let warnings = &mut self.contents.warnings;
        if warnings.len() > MAX_WARNINGS {
            return;
        }
        let warning = legacy::shown(&format!("{:.1000}", warning.as_ref()));
        let warning = printable(&warning).replace('\n', "\\n");
        if !warnings.contains(&warning) {
            let is_full = warnings.len() == MAX_WARNINGS;
            warnings.push(if is_full { "more warnings are not listed".into() } else { warning });
        }
    }

    /// Says why a file that has meshes shows none. It is logged too, since few games read warnings.
    pub fn warn_of_blank(&mut self, why: &str) {
        let warning = format!("nothing is drawn: {why}");
        let file = self.contents.files.first().map_or(Path::new("a model"), PathBuf::as_path);
        log::warn!("{}: {warning}", printable(&file.to_string_lossy()));
        // First, so that no number of others hides it.
        self.contents.warnings.insert(0, warning);
    }

    /// Finds a file that the model names.
    pub fn locate(&mut self, name: &str) -> Result<PathBuf> {
        let path = locate::find_named(&self.folders, name, &mut self.budget)?;
        self.found(name, path)
    }

    /// Finds a file that is named by another, which lies in `folder`.
    pub fn locate_in(&mut self, folder: &PathBuf, name: &str) -> Result<PathBuf> {
        let path = locate::find_named(std::slice::from_ref(folder), name, &mut self.budget)?;
        self.found(name, path)
    }

    fn found(&mut self, name: &str, path: PathBuf) -> Result<PathBuf> {
        let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
        if let Some(guess) = path.file_name().and_then(|found| found.to_str())
            && file.contains(legacy::is_legacy)
        {
            self.warn(format!("the name {file} is not UTF-8, and is taken to mean {guess}"));
        }
        self.add_file(&path).map(|()| path)
    }

    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        self.budget.spend(self.contents.files.len() as u64 * 64, "names of other files")?;
        if !self.contents.files.iter().any(|known| known.as_os_str() == path) {
            self.budget.reserve_growth::<u8>(path.as_os_str().len() + size_of::<PathBuf>())?;
            self.contents.files.push(path.into());
        }
        Ok(())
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

    /// Adds a node, whose parent was added before it, and returns its index.
    pub fn add(&mut self, mut node: ModelNode) -> Result<usize> {
        node.name = self.name(node.name.as_deref())?;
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

    pub fn node(&self, model_index: usize) -> &ModelNode {
        &self.contents.nodes[model_index]
    }

    pub fn add_material(&mut self, name: Option<&str>, material: &Material) -> Result<()> {
        let name = self.name(name)?;
        self.budget.reserve(MATERIAL_BYTES)?;
        self.contents.materials.push((name, material.clone()));
        Ok(())
    }

    /// A name is copied into the model and each scene, and grows when it is escaped for printing.
    pub fn name(&mut self, name: Option<&str>) -> Result<Option<Box<str>>> {
        self.budget.reserve_for::<[u8; 16]>(name.map_or(0, str::len))?;
        Ok(name.map(|name| legacy::shown(name).into()))
    }

    /// Fails at once if so many more nodes would.
    pub fn check_room_for_nodes(&self, count: usize) -> Result<()> {
        check_node_count(self.contents.nodes.len().saturating_add(count))?;
        self.budget.check(count as u64 * NODE_BYTES)
    }

    pub fn has_parts(&self) -> bool {
        self.contents.nodes.iter().any(|node| node.part.is_some())
    }

    /// Room for keys, morphs or joints, which stay in the model.
    pub fn reserve_animation<T>(&mut self, count: usize) -> Result<()> {
        self.budget.reserve_for::<T>(count).map(|()| self.count_animation(count * size_of::<T>()))
    }

    /// For such memory that has been reserved already.
    pub fn count_animation(&mut self, bytes: usize) {
        self.contents.motion_bytes += bytes;
    }

    /// In a scene, the node will have vertices and a matrix for each of its `joints` to itself.
    pub fn deform(&mut self, deformed: DeformedNode, joints: usize) -> Result<()> {
        let Deformation { base, morphs, influences, .. } = &*deformed.deformation;
        self.budget.reserve(base.geometry().bytes() as u64)?;
        self.budget.reserve_for::<Affine3>(joints)?;
        self.budget.reserve_for::<f32>(morphs.len())?;
        let moves = morphs.iter().map(Vec::len).sum::<usize>() + influences.len();
        self.budget.spend(moves as u64 * 8, "skins and morph targets")?;
        self.contents.deformed.push(deformed);
        Ok(())
    }

    pub fn set_skins(&mut self, skins: Vec<SkinJoints>) {
        self.contents.skins = skins;
    }

    pub fn set_repertoire(&mut self, repertoire: Repertoire) {
        self.contents.repertoire = repertoire.into();
    }

    pub fn set_cameras(&mut self, carriers: Vec<Option<usize>>) {
        self.contents.cameras = carriers;
    }

    pub fn read_light_probes(&mut self, bytes: &[u8]) -> Result<()> {
        self.budget.reserve_for::<u8>(bytes.len())?;
        let probes = LightProbes::from_bytes(bytes);
        self.contents.light_probes =
            Some(probes.ok_or_else(|| damaged("its light probes are damaged"))?.into());
        Ok(())
    }

    pub fn set_extras(&mut self, extras: Extras) {
        self.contents.extras = extras;
    }

    /// Returns the number of the one that the game has asked for.
    pub fn set_variants(&mut self, names: Vec<Box<str>>) -> Result<Option<usize>> {
        self.contents.variants = names;
        self.chosen_variant()
    }

    fn chosen_variant(&self) -> Result<Option<usize>> {
        let (Some(wanted), names) = (self.variant, &self.contents.variants) else {
            return Ok(None);
        };
        names.iter().position(|name| **name == *wanted).map(Some).ok_or_else(|| {
            let remedy = match &names[..] {
                [] => "load it without one".into(),
                names => format!("choose from: {:.1000}", names.join(", ")),
            };
            Error::argument(format!("the model has no variant \"{wanted}\""), remedy)
        })
    }

    pub fn finish(mut self) -> Result<Model> {
        self.chosen_variant()?;
        if let Some(why) = self.contents.why_blank() {
            self.warn_of_blank(why);
        }
        if !self.skips_preparing {
            self.contents.prepare_textures(&mut self.budget);
        }
        self.contents.repertoire.charge.set(self.contents.motion_bytes);
        self.progress.finish();
        self.contents.nodes.shrink_to_fit();
        Ok(Model::new(self.contents))
    }
}

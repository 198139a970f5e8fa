//! Loading with settings other than the defaults.

use super::budget::{self, Budget};
use super::files::Input;
use super::origin::Origin;
use super::{Draft, Format, Model, cooked, files, images, locate, prepare};
use crate::ledger::Account;
use crate::{Result, Texture};
use std::path::{Path, PathBuf};

/// Settings for loading. [`Model::load`], [`Texture::load`] and their like use `Loader::new()`.
///
/// ```no_run
/// use palmlight::Loader;
///
/// let loader = Loader::new().with_memory_limit(32 << 20);
/// let (kart, sky) = (loader.model("mods/kart.glb")?, loader.texture("mods/sky.png")?);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader {
    memory_limit: Option<usize>,
    variant: Option<Box<str>>,
    skips_preparing: bool,
}

impl Loader {
    /// Gives each load three quarters of the memory that is free as it starts, up to 512 MiB.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the most memory that one load may take at any moment. It never gets more than is free.
    #[must_use]
    pub fn with_memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// Loads models with the materials of one of their [variants](Model::variants). A model that
    /// lacks it is an error.
    #[must_use]
    pub fn with_variant(self, name: &str) -> Self {
        Self { variant: Some(name.into()), ..self }
    }

    /// For what is not going to be drawn.
    #[cfg(feature = "cook")]
    pub(super) fn without_preparing(self) -> Self {
        Self { skips_preparing: true, ..self }
    }

    /// The bytes that a load would be held to, if it started now.
    pub fn memory_limit(&self) -> usize {
        budget::memory_limit(self.memory_limit) as usize
    }

    pub(super) fn budget(&self) -> Budget {
        Budget::new(self.memory_limit)
    }

    /// As [`Model::load`].
    pub fn model(&self, path: impl AsRef<Path>) -> Result<Model> {
        self.model_with_progress(path, |_| {})
    }

    /// As [`Model::load_with_progress`].
    pub fn model_with_progress(
        &self,
        path: impl AsRef<Path>,
        progress: impl FnMut(f32),
    ) -> Result<Model> {
        let path = path.as_ref();
        let load = |found: PathBuf| {
            let input = Input::open(&found)?;
            let mut draft = self.draft(vec![found.parent().unwrap_or(&found).into()], progress);
            draft.add_file(&found)?;
            let format = if input.is_cooked { Format::Cooked } else { Format::of_name(path)? };
            let model = format.read(input, draft)?;
            model.contents().charge_to(&Account::open(path));
            Ok(model)
        };
        locate::find(path).and_then(load).map_err(|error| error.about(path.display()))
    }

    /// As [`Model::from_bytes`].
    pub fn model_from_bytes(&self, bytes: &[u8]) -> Result<Model> {
        let (input, format) = (Input::new(bytes, bytes.len() as u64)?, Format::of_content(bytes));
        let model = format.read(input, self.draft(locate::asset_folders(), |_| {}));
        model.map_err(|error| match format {
            Format::Gltf => error.about("glTF bytes"),
            Format::Cooked => error.about("cooked bytes"),
            Format::Obj => error.about("bytes that are not glTF, read as OBJ"),
        })
    }

    pub(super) fn draft<'a>(
        &'a self,
        folders: Vec<PathBuf>,
        progress: impl FnMut(f32) + 'a,
    ) -> Draft<'a> {
        let mut draft = Draft::new(self.budget(), self.variant.as_deref(), folders, progress);
        draft.skips_preparing = self.skips_preparing;
        draft
    }

    /// As [`Texture::load`].
    pub fn texture(&self, path: impl AsRef<Path>) -> Result<Texture> {
        let (path, mut budget) = (path.as_ref(), self.budget());
        let file =
            locate::find(path).and_then(|found| files::read_with_origin(&found, &mut budget));
        let texture =
            file.and_then(|(bytes, origin)| self.read_texture(&bytes, origin, &mut budget));
        let texture = texture.map_err(|error| error.about(path.display()))?;
        texture.image().charge.assign(&Account::open(path));
        Ok(texture)
    }

    /// As [`Texture::from_bytes`].
    pub fn texture_from_bytes(&self, bytes: &[u8]) -> Result<Texture> {
        self.read_texture(bytes, None, &mut self.budget())
    }

    fn read_texture(
        &self,
        bytes: &[u8],
        origin: Option<Origin>,
        budget: &mut Budget,
    ) -> Result<Texture> {
        let texture = match cooked::is_cooked(bytes) {
            true => cooked::read_texture(bytes, origin, budget)?,
            false => Texture::new(images::upright_image(bytes, origin, budget)?.into()),
        };
        if !self.skips_preparing {
            prepare::prepare(texture.image(), texture.sampler(), None, budget);
        }
        Ok(texture)
    }

    /// As [`read_asset`](crate::read_asset).
    pub fn bytes(&self, path: impl AsRef<Path>) -> Result<Vec<u8>> {
        let path = path.as_ref();
        let read = |found: PathBuf| match found.metadata() {
            Ok(file) if file.is_file() && file.len() == 0 => Ok(Vec::new()),
            _ => files::read(&found, &mut self.budget()),
        };
        locate::find(path).and_then(read).map_err(|error| error.about(path.display()))
    }

    /// Hands an asset's bytes to `decode`, and names the file in any error.
    pub(super) fn with_file<T>(
        &self,
        path: &Path,
        decode: impl FnOnce(&[u8], &mut Budget) -> Result<T>,
    ) -> Result<T> {
        let mut budget = self.budget();
        let bytes = locate::find(path).and_then(|found| files::read(&found, &mut budget));
        bytes.and_then(|bytes| decode(&bytes, &mut budget)).map_err(|e| e.about(path.display()))
    }
}

impl Model {
    /// Reads a `.gltf`, `.glb` or `.obj` file, and the files that it names. A relative path is
    /// looked for beside the executable, then in the working directory, and then, under
    /// `cargo run`, in the package's folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().model(path)
    }

    /// As [`Model::load`], and tells `progress` how far it has come: from 0, rising, to 1.
    pub fn load_with_progress(path: impl AsRef<Path>, progress: impl FnMut(f32)) -> Result<Self> {
        Loader::new().model_with_progress(path, progress)
    }

    /// Reads the bytes of a GLB, glTF or OBJ file. The files that it names are looked for where
    /// [`Model::load`] looks.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Loader::new().model_from_bytes(bytes)
    }
}

impl Texture {
    /// Reads a PNG, JPEG, WebP, BMP or TGA file, whatever its name ends in, and turns a photo
    /// upright. A relative path is looked for where [`Model::load`] looks.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().texture(path)
    }

    /// Decodes the bytes of such a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Loader::new().texture_from_bytes(bytes)
    }
}

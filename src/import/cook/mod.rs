//! Writes cooked files, on the desktop. `import/cooked` reads them.

mod container;
mod etc1;
mod harm;
mod meshes;
mod model;
#[cfg(test)]
mod tests;
mod textures;

use super::cooked::{self, Asset};
use super::{Loader, Model};
use crate::Result;
use container::Container;
use std::path::{Path, PathBuf};
use std::{fmt, iter};
use textures::{TextureCook, TextureUse};

/// Turns models and images into files that a small device loads at once, as `palmlight cook` does. Any number
/// of threads can share one, and a texture that several models have is compressed once.
///
/// ```no_run
/// let cooker = palmlight::Cooker::new().with_largest_texture(512);
/// let level = palmlight::Model::from_bytes(cooker.model("art/level.glb")?.bytes())?;
/// # Ok::<(), palmlight::Error>(())
/// ```
pub struct Cooker {
    textures: TextureCook,
}

/// A cooked model or texture.
pub struct Cooked {
    bytes: Vec<u8>,
    files: Vec<PathBuf>,
    warnings: Vec<String>,
    memory: Memory,
}

#[derive(Clone, Copy, Default)]
struct Memory {
    before: u64,
    after: u64,
}

impl Default for Cooker {
    fn default() -> Self {
        Self::new()
    }
}

impl Cooker {
    /// Changes whenever the same input would be cooked to other bytes.
    pub const REVISION: u32 = 1;

    /// It makes textures of up to 1,024 pixels a side, which suits the smallest devices.
    pub fn new() -> Self {
        Self { textures: TextureCook::new(1024) }
    }

    /// Sets the longest side of a texture, which is rounded down to a power of two from 64.
    #[must_use]
    pub fn with_largest_texture(self, side: u32) -> Self {
        Self { textures: TextureCook::new(1 << side.max(64).ilog2()) }
    }

    /// Whether these are the first bytes of a cooked file.
    pub fn is_cooked(start: &[u8]) -> bool {
        cooked::is_cooked(start)
    }

    /// Cooks all that [`Model::load`] reads, with each of its variants, into one file. Fails as that does.
    pub fn model(&self, path: impl AsRef<Path>) -> Result<Cooked> {
        let (path, loader) = (path.as_ref(), Loader::new().without_preparing());
        let plain = loader.model(path)?;
        let variants = plain.variants().map(|name| loader.clone().with_variant(name).model(path));
        let models =
            iter::once(Ok(plain.clone())).chain(variants).collect::<Result<Vec<Model>>>()?;
        let cook = || -> Result<_> {
            let (bytes, memory) = model::write(&models, &self.textures)?;
            // What the game could not load has to fail here.
            loader.model_from_bytes(&bytes)?;
            Ok((bytes, memory))
        };
        let (bytes, memory) = cook().map_err(|error| error.about(path.display()))?;
        let files = without_repeats(models.iter().flat_map(|it| it.contents().files.iter()));
        Ok(Cooked {
            bytes,
            files,
            warnings: without_repeats(models.iter().flat_map(Model::warnings)),
            memory,
        })
    }

    /// Cooks an image for [`Texture::load`](crate::Texture::load). The texture keeps its size, whatever it is stored at.
    pub fn texture(&self, path: impl AsRef<Path>) -> Result<Cooked> {
        let (path, mut container) = (path.as_ref(), Container::default());
        let texture = Loader::new().without_preparing().texture(path)?;
        let image = self
            .textures
            .cook(&texture, TextureUse::LOOSE)
            .map_err(|error| error.about(path.display()))?;
        container.add(image.section.to_vec());
        let (bytes, files) = (container.finish(Asset::Texture)?, vec![super::find_asset(path)?]);
        Ok(Cooked { bytes, files, warnings: Vec::new(), memory: image.memory })
    }
}

fn without_repeats<'a, T: Clone + Ord + 'a>(all: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    all.filter(|&it| seen.insert(it)).cloned().collect()
}

impl Cooked {
    /// The file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The files that it was made from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(AsRef::as_ref)
    }

    /// What [`Model::warnings`] gives for the source. The cooked file does not repeat them.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// About what the source takes once it is drawn, in bytes: its textures on the GPU, and its meshes and animations.
    pub fn memory_before(&self) -> u64 {
        self.memory.before
    }

    /// The same, once it is cooked.
    pub fn memory_after(&self) -> u64 {
        self.memory.after
    }
}

impl fmt::Debug for Cooker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cooker").finish_non_exhaustive()
    }
}

impl fmt::Debug for Cooked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cooked").field("files", &self.files).finish_non_exhaustive()
    }
}

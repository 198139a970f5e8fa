//! A cache of assets, by name.

#[cfg(feature = "audio")]
use crate::audio::Sound;
use crate::{Loader, Model, Result, Texture};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// A folder of assets, each of which is loaded once and then kept. So all nodes of one model share its meshes
/// and their draws, and a sound can be asked for by name in any frame. Clones share what is kept, on any thread,
/// and it goes with the last of them.
///
/// ```no_run
/// # use palmlight::*;
/// let (assets, mut scene) = (Assets::new("assets/models"), Scene::new());
/// for name in ["coin.glb", "tree.glb", "coin.glb"] {
///     scene.add_model(&assets.model(name)?);
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Assets(Arc<Folder>);

#[derive(Debug, Default)]
struct Folder {
    path: PathBuf,
    models: Cache<Model>,
    textures: Cache<Texture>,
    #[cfg(feature = "audio")]
    sounds: Cache<Sound>,
}

type Cache<T> = Mutex<BTreeMap<PathBuf, T>>;

impl Assets {
    /// The folder is looked for as by [`find_asset`](crate::find_asset), at each load.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(Arc::new(Folder { path: folder.into(), ..Folder::default() }))
    }

    /// As [`Model::load`].
    pub fn model(&self, name: impl AsRef<Path>) -> Result<Model> {
        self.get(&self.0.models, name.as_ref(), Loader::model)
    }

    /// As [`Texture::load`].
    pub fn texture(&self, name: impl AsRef<Path>) -> Result<Texture> {
        self.get(&self.0.textures, name.as_ref(), Loader::texture)
    }

    /// As [`Sound::load`].
    #[cfg(feature = "audio")]
    pub fn sound(&self, name: impl AsRef<Path>) -> Result<Sound> {
        self.get(&self.0.sounds, name.as_ref(), Loader::sound)
    }

    /// The lock is not held over a load, or a frame would wait for a loading thread.
    fn get<T: Clone>(
        &self,
        cache: &Cache<T>,
        name: &Path,
        load: fn(&Loader, PathBuf) -> Result<T>,
    ) -> Result<T> {
        let lock = || cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kept) = lock().get(name) {
            return Ok(kept.clone());
        }
        let loaded = load(&Loader::new(), self.0.path.join(name))?;
        Ok(lock().entry(name.into()).or_insert(loaded).clone())
    }
}

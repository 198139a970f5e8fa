//! Finds an image that another model has loaded, by its content, so that it is decoded and uploaded once.

use crate::graphics::Image;
use crate::{Result, Texture};
use rustc_hash::FxBuildHasher;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError, Weak};

static LOADED: Mutex<BTreeMap<ContentKey, Weak<Image>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::import) enum ContentKey {
    /// The length of its bytes, and two hashes of them.
    Bytes(usize, u32, u64),
    /// What it was made by, and the keys of the images that it was made from.
    Derived(Vec<u32>, Vec<usize>),
}

impl ContentKey {
    pub fn of(bytes: &[u8]) -> Self {
        Self::Bytes(bytes.len(), crc32fast::hash(bytes), FxBuildHasher.hash_one(bytes))
    }
}

/// The image that has this key, or else the one that `make` gives.
pub(in crate::import) fn shared(
    key: ContentKey,
    make: impl FnOnce() -> Result<Image>,
) -> Result<Texture> {
    let lock = || LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(image) = lock().get(&key).and_then(Weak::upgrade) {
        return Ok(Texture::new(image));
    }
    // Another thread may be making it too, and is not waited for.
    let mut made = make()?;
    made.is_shared = true;
    let (made, mut loaded) = (Arc::new(made), lock());
    if loaded.len().is_power_of_two() {
        loaded.retain(|_, image| image.strong_count() > 0);
    }
    let image = loaded.get(&key).and_then(Weak::upgrade).unwrap_or(made);
    loaded.insert(key, Arc::downgrade(&image));
    Ok(Texture::new(image))
}

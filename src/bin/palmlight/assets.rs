//! The walk through a game's files, for a package or for a copy to a device.

use crate::Failure;
use std::fmt::Display;
use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Starts the name of a cook's manifest, and of a temporary file that a killed process has left.
pub const OWN_PREFIX: &str = ".palmlight-";

/// A folder, or a file that can be read.
pub struct AssetEntry {
    pub path: PathBuf,
    /// Its path from where the walk began.
    pub inside: PathBuf,
    pub metadata: Metadata,
}

pub fn refuse(path: &Path, why: impl Display, remedy: &str) -> Failure {
    Failure::new(&format!("cannot copy {path:?}: {why}"), remedy)
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    refuse(path, error, "make it readable, or remove it or the link to it")
}

/// Links are followed, since a memory card cannot hold one and its target is not on the device.
pub fn walk(top: &Path) -> impl Iterator<Item = Result<AssetEntry, Failure>> {
    let is_asset = |it: &walkdir::DirEntry| {
        it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(OWN_PREFIX.as_bytes())
    };
    WalkDir::new(top).follow_links(true).into_iter().filter_entry(is_asset).map(move |entry| {
        let entry = entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path())));
        let (metadata, path) = entry.map_err(|error| {
            let path = error.path().unwrap_or(top);
            match error.io_error() {
                Some(error) => unreadable(path, error),
                None => refuse(path, "it links to a folder that holds it", "remove the link"),
            }
        })?;
        if metadata.is_file() {
            File::open(&path).map_err(|error| unreadable(&path, &error))?;
        } else if !metadata.is_dir() {
            return Err(refuse(&path, "it is neither a file nor a folder", "remove it"));
        }
        let inside = path.strip_prefix(top).expect("the walk began there").into();
        Ok(AssetEntry { path, inside, metadata })
    })
}

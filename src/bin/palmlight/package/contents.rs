//! The files of the game's folder on the device, which every format holds.

use crate::Failure;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use walkdir::WalkDir;

pub struct Contents {
    /// By path, so that a folder comes before what it holds.
    pub entries: BTreeMap<String, Entry>,
    /// One time for every file, so that the same input gives the same package.
    pub seconds: u32,
}

pub enum Entry {
    Folder,
    Asset(PathBuf),
    File(Vec<u8>),
    Program(Vec<u8>),
}

impl Entry {
    pub fn mode(&self) -> u16 {
        if matches!(self, Self::Folder | Self::Program(_)) { 0o755 } else { 0o644 }
    }

    /// Its length and its bytes.
    pub fn open(&self) -> io::Result<(u64, Box<dyn Read + '_>)> {
        Ok(match self {
            Self::Folder => (0, Box::new(io::empty())),
            Self::File(bytes) | Self::Program(bytes) => (bytes.len() as u64, Box::new(&bytes[..])),
            Self::Asset(path) => {
                let file = File::open(path)?;
                let length = file.metadata()?.len();
                (length, Box::new(file.take(length)))
            }
        })
    }
}

impl Contents {
    pub fn new(time: SystemTime) -> Self {
        let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        Self { entries: BTreeMap::new(), seconds: seconds.try_into().unwrap_or(u32::MAX) }
    }

    pub fn add_file(&mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Result<(), Failure> {
        self.add(path, Entry::File(bytes.into()))
    }

    pub fn add_program(&mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Result<(), Failure> {
        self.add(path, Entry::Program(bytes.into()))
    }

    fn add(&mut self, path: &str, entry: Entry) -> Result<(), Failure> {
        match self.entries.insert(path.into(), entry) {
            None => Ok(()),
            Some(_) => {
                Err(Failure::new(&format!("the package has another {path:?}"), "rename the binary"))
            }
        }
    }

    /// Links are followed, since a memory card cannot hold one and its target is not on the device.
    pub fn add_assets(&mut self, folder: &Path, output: &Path) -> Result<(), Failure> {
        let refuse = |path: &Path, why: &str, remedy| {
            Failure::new(&format!("cannot package {path:?}: {why}"), remedy)
        };
        let unreadable = |path: &Path, error: &io::Error| {
            refuse(path, &error.to_string(), "make it readable, or remove it or the link to it")
        };
        if !folder.is_dir() {
            return Err(refuse(folder, "it is not a folder", "give --assets the assets' folder"));
        }
        for found in WalkDir::new(folder).follow_links(true) {
            let found = found.map_err(|error| {
                let path = error.path().unwrap_or(folder);
                match error.io_error() {
                    Some(error) => unreadable(path, error),
                    None => refuse(path, "it links to a folder that holds it", "remove the link"),
                }
            })?;
            let path = found.path();
            if output.starts_with(path.canonicalize().map_err(|error| unreadable(path, &error))?) {
                let remedy = "choose an --output outside the assets";
                return Err(refuse(path, "the package would hold itself", remedy));
            }
            let inside = path.strip_prefix(folder).expect("the walk began there");
            let Some(inside) = inside.to_str() else {
                return Err(refuse(path, "its name is not UTF-8", "rename it"));
            };
            let entry = if found.file_type().is_dir() {
                Entry::Folder
            } else if found.file_type().is_file() {
                File::open(path).map_err(|error| unreadable(path, &error))?;
                Entry::Asset(path.into())
            } else {
                return Err(refuse(path, "it is neither a file nor a folder", "remove it"));
            };
            self.add(format!("assets/{inside}").trim_end_matches('/'), entry)?;
        }
        Ok(())
    }
}

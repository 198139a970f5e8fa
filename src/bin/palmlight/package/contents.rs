//! The files of the game's folder on the device, which every format holds.

use crate::Failure;
use crate::assets::{self, AssetEntry, refuse, unreadable};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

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

    pub fn add_assets(&mut self, folder: &Path, output: &Path) -> Result<(), Failure> {
        if !folder.is_dir() {
            return Err(refuse(folder, "it is not a folder", "give --assets the assets' folder"));
        }
        for found in assets::walk(folder) {
            let AssetEntry { path, inside, metadata } = found?;
            if output.starts_with(path.canonicalize().map_err(|error| unreadable(&path, &error))?) {
                let remedy = "choose an --output outside the assets";
                return Err(refuse(&path, "the package would hold itself", remedy));
            }
            let Some(inside) = inside.to_str() else {
                return Err(refuse(&path, "its name is not UTF-8", "rename it"));
            };
            let entry = if metadata.is_dir() { Entry::Folder } else { Entry::Asset(path) };
            self.add(format!("assets/{inside}").trim_end_matches('/'), entry)?;
        }
        Ok(())
    }
}

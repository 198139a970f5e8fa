//! What a game's folder on the device should hold, and the least that makes it so.

use crate::Failure;
use crate::assets::{self, AssetEntry};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The files and folders to send, by their place on the device.
#[derive(Default)]
pub struct Contents(BTreeMap<PathBuf, Item>);

struct Item {
    source: PathBuf,
    /// In the device's list.
    entry: Vec<u8>,
}

pub struct Update<'a> {
    /// To remove first. A folder comes after what it held.
    pub stale: Vec<&'a OsStr>,
    pub archive: File,
    pub bytes: u64,
}

impl Contents {
    /// Adds a file, or a folder with all in it.
    pub fn add(&mut self, source: &Path, place: &Path) -> Result<(), Failure> {
        for found in assets::walk(source) {
            let AssetEntry { path, inside, metadata } = found?;
            let place: PathBuf = place.iter().chain(&inside).collect();
            let entry = entry(&stamp(&metadata), &place);
            self.0.insert(place, Item { source: path, entry });
        }
        Ok(())
    }

    /// `list` is what the last update left on the device.
    pub fn update<'a>(&self, list: &'a [u8]) -> Result<Update<'a>, Failure> {
        let there: BTreeSet<_> = list.split_inclusive(|&byte| byte == 0).collect();
        let wanted: BTreeSet<_> = self.0.values().map(|item| &item.entry[..]).collect();
        let stale = there.iter().filter(|entry| !wanted.contains(*entry)).filter_map(|entry| {
            let place = entry.strip_suffix(b"\0")?.splitn(2, |&byte| byte == b' ').nth(1)?;
            Some(OsStr::from_bytes(place))
        });

        let no_room = |error: io::Error| {
            let cause = format!("cannot write a temporary file: {error}");
            Failure::new(&cause, "make room, or set TMPDIR")
        };
        let mut archive = tar::Builder::new(tempfile::tempfile().map_err(no_room)?);
        archive.mode(tar::HeaderMode::Deterministic);
        // busybox cannot unpack holes.
        archive.sparse(false);
        // A copy that breaks off leaves this list, by which the next one sends or removes each file.
        let doubted: Vec<_> = self.0.keys().flat_map(|place| entry("?", place)).collect();
        append_list(&mut archive, "contents", &doubted).map_err(no_room)?;
        for (place, item) in &self.0 {
            // Each run empties its own folder.
            if !there.contains(&item.entry[..]) || place.starts_with(super::OWN_FOLDER) {
                archive.append_path_with_name(&item.source, place).map_err(|error| {
                    let cause = format!("cannot pack {}: {error}", item.source.display());
                    Failure::new(&cause, "check the file, and that TMPDIR has room")
                })?;
            }
        }
        let list = Vec::from_iter(wanted.iter().copied()).concat();
        append_list(&mut archive, "arriving", &list).map_err(no_room)?;
        let (archive, bytes) = finish(archive).map_err(no_room)?;
        Ok(Update { stale: BTreeSet::from_iter(stale).into_iter().rev().collect(), archive, bytes })
    }
}

fn stamp(metadata: &Metadata) -> String {
    if metadata.is_dir() {
        return "folder".into();
    }
    format!("{}:{}:{}.{}", metadata.len(), metadata.mode(), metadata.mtime(), metadata.mtime_nsec())
}

/// A stamp that changes with the file, a space, its place and a NUL.
fn entry(stamp: &str, place: &Path) -> Vec<u8> {
    [stamp.as_bytes(), b" ", place.as_os_str().as_bytes(), b"\0"].concat()
}

fn append_list(archive: &mut tar::Builder<File>, name: &str, list: &[u8]) -> io::Result<()> {
    let mut header = tar::Header::new_gnu();
    header.set_size(list.len() as u64);
    header.set_mode(0o644);
    // GNU tar warns of a time of zero.
    header.set_mtime(1);
    archive.append_data(&mut header, Path::new(super::OWN_FOLDER).join(name), list)
}

fn finish(archive: tar::Builder<File>) -> io::Result<(File, u64)> {
    let mut file = archive.into_inner()?;
    let bytes = file.stream_position()?;
    file.rewind()?;
    Ok((file, bytes))
}

//! What a game's folder on the device should hold, and the least that makes it so.

use crate::Failure;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fmt::Display;
use std::fs::{File, Metadata};
use std::io::{self, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// The files and folders to send, by their place on the device.
#[derive(Default)]
pub struct Contents(BTreeMap<PathBuf, Item>);

struct Item {
    source: PathBuf,
    /// In the device's list: a stamp that changes with the file, a space, its place and a NUL.
    entry: Vec<u8>,
}

pub struct Update<'a> {
    /// To remove first.
    pub stale: Vec<&'a OsStr>,
    pub archive: File,
    pub bytes: u64,
}

pub fn unreadable(path: &Path, cause: impl Display) -> Failure {
    Failure::new(&format!("cannot read {}: {cause}", path.display()), "check the path and the file")
}

impl Contents {
    /// Adds a file, or a folder with all in it. Links are followed, since an SD card may have none.
    pub fn add(&mut self, source: &Path, place: &Path) -> Result<(), Failure> {
        for found in WalkDir::new(source).follow_links(true) {
            let (metadata, found) = found
                .and_then(|found| Ok((found.metadata()?, found)))
                .map_err(|error| unreadable(source, error))?;
            let stamp = stamp(&metadata)
                .ok_or_else(|| unreadable(found.path(), "it is neither a file nor a folder"))?;
            let place: PathBuf = place
                .iter()
                .chain(found.path().strip_prefix(source).expect("it is within"))
                .collect();
            let entry = [stamp.as_bytes(), b" ", place.as_os_str().as_bytes(), b"\0"].concat();
            self.0.insert(place, Item { source: found.into_path(), entry });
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
        let (archive, bytes) = finish(archive, &list).map_err(no_room)?;
        Ok(Update { stale: stale.collect(), archive, bytes })
    }
}

fn stamp(metadata: &Metadata) -> Option<String> {
    let (size, mode) = (metadata.len(), metadata.mode());
    let file = || format!("{size}:{mode}:{}.{}", metadata.mtime(), metadata.mtime_nsec());
    metadata.is_dir().then(|| "folder".into()).or_else(|| metadata.is_file().then(file))
}

fn finish(mut archive: tar::Builder<File>, list: &[u8]) -> io::Result<(File, u64)> {
    let mut header = tar::Header::new_gnu();
    header.set_size(list.len() as u64);
    header.set_mode(0o644);
    // GNU tar warns of a time of zero.
    header.set_mtime(1);
    archive.append_data(&mut header, Path::new(super::OWN_FOLDER).join("arriving"), list)?;
    let mut file = archive.into_inner()?;
    let bytes = file.stream_position()?;
    file.rewind()?;
    Ok((file, bytes))
}

//! Saves: values by name, on the disk or in memory, and through a recording.

use super::recording::{Question, RecordReplay};
use crate::platform::storage::{Change, MAX_SAVE_BYTES, SaveFolder, WriteQueue};
use crate::{Error, ErrorKind, Result};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Escaped, it still fits in a file's name.
const MAX_NAME_BYTES: usize = 72;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum SavePlace {
    /// Where the system keeps a game's data.
    Usual,
    Folder(PathBuf),
    Memory,
}

#[derive(Default)]
pub(super) struct SaveStore {
    /// `None` if saves are kept in `memory`.
    folder: Option<SaveFolder>,
    queue: WriteQueue,
    memory: Vec<Change>,
    /// Those that are whole, and are not of the type that the game asked for.
    misfits: Vec<String>,
}

impl SaveStore {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder: folder.map(SaveFolder), ..Self::default() }
    }

    /// Those that the disk does not show, in order.
    fn unwritten(&self) -> Vec<Change> {
        [self.memory.clone(), self.queue.pending()].concat()
    }

    fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match (self.unwritten().into_iter().rfind(|change| change.name == name), &self.folder) {
            (Some(change), _) => Ok(change.bytes.map(|bytes| bytes.to_vec())),
            (None, Some(folder)) => folder.read(name),
            (None, None) => Ok(None),
        }
    }

    fn names(&self) -> Result<BTreeSet<String>> {
        let unwritten = self.unwritten();
        let mut names = self.folder.as_ref().map_or(Ok(BTreeSet::new()), SaveFolder::names)?;
        for Change { name, bytes, .. } in unwritten {
            _ = if bytes.is_some() { names.insert(name) } else { names.remove(&name) };
        }
        Ok(names)
    }

    fn change(&mut self, name: &str, bytes: Option<Vec<u8>>, waits: bool) -> Result<()> {
        let could_not_load = self.misfits.extract_if(.., |misfit| misfit == name).count() > 0;
        let change = Change { name: name.into(), bytes: bytes.map(Into::into), could_not_load };
        match &self.folder {
            None => {
                self.memory.retain(|other| other.name != name);
                self.memory.push(change);
                Ok(())
            }
            Some(folder) if waits => {
                self.queue.wait();
                change.apply(folder)
            }
            Some(folder) => {
                let earlier = self.queue.take_failure();
                self.queue.push(folder, change);
                earlier
            }
        }
    }
}

/// The game's saves: any serde values, each by a name. A power cut leaves the old one or the new.
/// [`Frame::saves`](crate::Frame::saves) writes in the background, and
/// [`App::saves`](crate::App::saves) waits for the disk.
///
/// ```no_run
/// # use palmlight::*;
/// #[derive(Default, serde::Serialize, serde::Deserialize)]
/// struct Progress {
///     coins: u32,
///     place: Vec3,
/// }
///
/// let mut app = App::open("Caves")?;
/// let mut progress: Progress = app.saves().load("progress")?.unwrap_or_default();
/// while let Some(mut frame) = app.next_frame()? {
///     if frame.input().pressed(Key::Space) {
///         progress.coins += 1;
///         frame.saves().store("progress", &progress)?;
///     }
/// }
/// # Ok::<(), Error>(())
/// ```
pub struct Saves<'a> {
    pub(super) store: &'a mut SaveStore,
    pub(super) record_replay: &'a mut RecordReplay,
    pub(super) waits: bool,
}

impl Saves<'_> {
    /// The value that was last stored under a name, or `None` if there is none. A save that is
    /// damaged or is not a `T` is an error, and the next store keeps a copy of it.
    pub fn load<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        check_name(name)?;
        let Some(bytes) =
            self.record_replay.ask(Question::Load, name, &mut || self.store.read(name))?
        else {
            return Ok(None);
        };
        self.store.misfits.retain(|misfit| misfit != name);
        let mut rest = &bytes[..];
        let value = match ciborium::from_reader(&mut rest) {
            // Ciborium reads a tuple from the start of a longer list, and takes the rest for what follows.
            Ok(_) if !rest.is_empty() => Err("a list in it is longer than was asked for".into()),
            Ok(value) => Ok(Some(value)),
            Err(ciborium::de::Error::Semantic(_, why)) => Err(why),
            Err(error) => Err(error.to_string()),
        };
        value.map_err(|why| {
            self.store.misfits.push(name.into());
            let cause = format!("the save {name:?} does not hold what the game asked for: {why}");
            Error::new(
                ErrorKind::InvalidData,
                cause,
                "load it as the type that was stored, and give each new field `#[serde(default)]`",
            )
        })
    }

    /// As [`load`](Self::load), for a game that starts afresh without its save. An error is printed.
    pub fn load_or_default<T: DeserializeOwned + Default>(&mut self, name: &str) -> T {
        let loaded =
            self.load(name).inspect_err(|error| _ = writeln!(io::stderr(), "palmlight: {error}"));
        loaded.ok().flatten().unwrap_or_default()
    }

    /// Stores a value of up to 16 MiB, under any name of 1 to 72 bytes.
    ///
    /// In a frame it returns at once, and a failure to write comes out of the next `store`,
    /// [`check`](Self::check) or [`flush`](Self::flush).
    pub fn store<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<()> {
        let mut bytes = Vec::new();
        ciborium::into_writer(value, &mut bytes).map_err(|error| {
            Error::argument(
                format!("the save {name:?} cannot be serialized: {error}"),
                "mend its `Serialize`",
            )
        })?;
        if bytes.len() > MAX_SAVE_BYTES
            || ciborium::from_reader::<IgnoredAny, _>(&bytes[..]).is_err()
        {
            let cause =
                format!("the save {name:?} is over 16 MiB, or is nested more than 256 deep");
            return Err(Error::new(ErrorKind::TooLarge, cause, "split it into several"));
        }
        self.change(name, Some(bytes))
    }

    /// Deletes a save, if there is one.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.change(name, None)
    }

    fn change(&mut self, name: &str, mut bytes: Option<Vec<u8>>) -> Result<()> {
        check_name(name)?;
        let mut change = || self.store.change(name, bytes.take(), self.waits).map(|()| None);
        self.record_replay.ask(Question::Store, name, &mut change).map(drop)
    }

    /// The names of all saves, in order, for a menu of slots.
    pub fn names(&mut self) -> Result<Vec<String>> {
        let mut list = || {
            let names = self.store.names()?.into_iter().filter(|name| check_name(name).is_ok());
            Ok(Some(names.flat_map(|name| name.into_bytes().into_iter().chain([0xff])).collect()))
        };
        // That byte is in no UTF-8.
        let list = self.record_replay.ask(Question::Names, "", &mut list)?.unwrap_or_default();
        let names = list.split(|&byte| byte == 0xff).filter(|name| !name.is_empty());
        Ok(names.map(|name| String::from_utf8_lossy(name).into()).collect())
    }

    /// Fails, once, if a store in the background has failed. It does not wait, so a game can ask in
    /// each frame, and tell the player.
    pub fn check(&mut self) -> Result<()> {
        let mut check = || self.store.queue.take_failure().map(|()| None);
        self.record_replay.ask(Question::Failure, "", &mut check).map(drop)
    }

    /// Waits until all that has been stored is on the disk, and then does as [`check`](Self::check).
    pub fn flush(&mut self) -> Result<()> {
        self.store.queue.wait();
        self.check()
    }

    /// The folder that holds them, or `None` if they are only in memory.
    pub fn folder(&self) -> Option<&Path> {
        self.store.folder.as_ref().map(|folder| &*folder.0)
    }
}

fn check_name(name: &str) -> Result<()> {
    if (1..=MAX_NAME_BYTES).contains(&name.len()) {
        return Ok(());
    }
    let cause = format!("a save's name cannot be {} bytes long", name.len());
    Err(Error::argument(cause, format!("give from 1 to {MAX_NAME_BYTES} bytes")))
}

impl fmt::Debug for Saves<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saves").field("folder", &self.folder()).finish_non_exhaustive()
    }
}

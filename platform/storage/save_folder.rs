//! Saves on a disk. Each is two equal, checksummed files, which are overwritten in turn, since a
//! rename on FAT does not survive a power cut. docs/saving.md has the format.

use crate::{Error, ErrorKind, Result};
use percent_encoding::percent_decode_str;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fmt};

pub(crate) const MAX_SAVE_BYTES: usize = 16 << 20;
const MAGIC: &[u8; 8] = b"PALMSAVE";
const VERSION: u32 = 1;
const HEADER: usize = 20;
/// The main copy, which is read first, and its mirror.
const ENDINGS: [&str; 2] = [".save", ".mirror"];

/// Where a game of this name keeps its saves, by the XDG rules.
pub(crate) fn default_save_folder(game: &str) -> Option<PathBuf> {
    let given = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let mut name = escaped(&game.to_ascii_lowercase().replace(' ', "-")).to_string();
    name.truncate(200);
    Some(given.or_else(|| Some(env::home_dir()?.join(".local/share")))?.join(if name.is_empty() {
        "game"
    } else {
        &name
    }))
}

/// Capitals too, since FAT ignores case.
fn escaped(name: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        name.bytes().try_for_each(|byte| match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => write!(f, "{}", char::from(byte)),
            _ => write!(f, "%{byte:02X}"),
        })
    })
}

#[derive(Clone, Debug)]
pub(crate) struct SaveFolder(pub PathBuf);

impl SaveFolder {
    fn paths(&self, name: &str) -> [PathBuf; 2] {
        ENDINGS.map(|ending| self.0.join(format!("{}{ending}", escaped(name))))
    }

    /// Keeps another run of the game out, where the file system can.
    fn lock(&self) -> io::Result<File> {
        File::open(&self.0).inspect(|folder| _ = folder.lock())
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let _lock = self.lock();
        self.read_unlocked(name)
    }

    fn read_unlocked(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let [main, mirror] = self.paths(name);
        let main = read_copy(&main);
        if let Ok(Some(_)) = main {
            return main;
        }
        match (main, read_copy(&mirror)) {
            (_, Ok(Some(bytes))) => Ok(Some(bytes)),
            // The mirror is written first, so this is a first store that was cut short.
            (Ok(_), Err(error)) if error.kind() == ErrorKind::InvalidData => Ok(None),
            (main, mirror) => main.and(mirror),
        }
    }

    pub fn names(&self) -> Result<BTreeSet<String>> {
        let entries = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(BTreeSet::new()),
            entries => entries.map_err(|error| unreadable(&self.0, &error))?,
        };
        let name = |entry: fs::DirEntry| {
            let file = entry.file_name().into_string().ok()?;
            let stem = ENDINGS.iter().find_map(|ending| file.strip_suffix(ending))?;
            let name = percent_decode_str(stem).decode_utf8().ok()?.into_owned();
            let is_there = file.ends_with(ENDINGS[0]) || !matches!(self.read(&name), Ok(None));
            (is_there && escaped(&name).to_string() == stem).then_some(name)
        };
        Ok(entries.flatten().filter_map(name).collect())
    }

    /// The copy that a load would take comes last, so that it is whole while the other is not.
    pub(super) fn in_write_order(&self, name: &str) -> [PathBuf; 2] {
        let [main, mirror] = self.paths(name);
        let is_whole = |path| matches!(read_copy(path), Ok(Some(_)));
        if !is_whole(&main) && is_whole(&mirror) { [main, mirror] } else { [mirror, main] }
    }

    /// A save that is damaged, or that the game `could_not_load`, is first copied aside.
    pub fn write(&self, name: &str, bytes: &[u8], could_not_load: bool) -> Result<()> {
        let failed = |error| self.unwritable(name, &error);
        create_durably(&self.0).map_err(failed)?;
        let folder = self.lock().map_err(failed)?;
        if could_not_load || self.read_unlocked(name).is_err() {
            self.paths(name).iter().try_for_each(|path| set_aside(path)).map_err(failed)?;
        }
        let (file, [first, second]) = (encode(bytes), self.in_write_order(name));
        overwrite(&first, &file, &folder).map_err(failed)?;
        // One whole copy is a save, if it is the one that loads.
        let is_stored = || self.read_unlocked(name).is_ok_and(|now| now.as_deref() == Some(bytes));
        overwrite(&second, &file, &folder)
            .or_else(|error| if is_stored() { Ok(()) } else { Err(failed(error)) })
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let removed = self.lock().and_then(|folder| {
            let paths = self.in_write_order(name);
            let mut present = paths.iter().filter(|path| path.exists());
            present.try_for_each(|path| fs::remove_file(path).and_then(|()| sync_folder(&folder)))
        });
        removed.or_else(
            |error| if self.0.exists() { Err(self.unwritable(name, &error)) } else { Ok(()) },
        )
    }

    fn unwritable(&self, name: &str, error: &io::Error) -> Error {
        let cause = format!("cannot change the save {name:?} in {}: {error}", self.0.display());
        let remedy = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "make room on the disk",
            _ => "check that this is a folder, and that it can be written to",
        };
        Error::new(ErrorKind::Io, cause, remedy)
    }
}

pub(super) fn encode(bytes: &[u8]) -> Vec<u8> {
    let words = [VERSION, bytes.len() as u32, crc32fast::hash(bytes)].map(u32::to_le_bytes);
    [MAGIC, words.as_flattened(), bytes].concat()
}

/// `None` if the file is absent.
fn read_copy(path: &Path) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    match File::open(path)
        .and_then(|file| file.take((HEADER + MAX_SAVE_BYTES) as u64).read_to_end(&mut bytes))
    {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| unreadable(path, &error))?,
    };
    let word = |at: usize| {
        Some(u32::from_le_bytes(*bytes.strip_prefix(MAGIC)?.get(4 * at..)?.first_chunk()?))
    };
    let value = word(1).and_then(|length| bytes.get(HEADER..)?.get(..length as usize));
    let error = match (word(0), value) {
        (Some(VERSION), Some(value)) if word(2) == Some(crc32fast::hash(value)) => {
            return Ok(Some(value.into()));
        }
        (Some(version @ 2..=255), _) => {
            let cause = format!("it is a save of version {version}; this game reads {VERSION}");
            Error::new(ErrorKind::Unsupported, cause, "play a newer version of the game")
        }
        _ => Error::new(
            ErrorKind::InvalidData,
            "the save is damaged",
            "put a backup in its place, or start anew",
        ),
    };
    Err(error.about(path.display()))
}

/// In place, and never shorter, so that FAT's tables change only when a save outgrows its clusters.
fn overwrite(path: &Path, bytes: &[u8], folder: &File) -> io::Result<()> {
    let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
    let length = file.metadata()?.len();
    if length < bytes.len() as u64 {
        // A power cut can leave a file on FAT with clusters past its length, and Linux makes the disk
        // read-only when such a file grows. This frees them. The write reports any fault of the disk.
        _ = file.set_len(length);
    }
    let left_over = length.saturating_sub(bytes.len() as u64);
    file.write_all(bytes)?;
    io::copy(&mut io::repeat(0).take(left_over), &mut file)?;
    // First, since on FAT this writes the table, which the file's new length must not run ahead of.
    sync_folder(folder)?;
    file.sync_all()?;
    sync_folder(folder)
}

/// Some file systems have no way to, and nothing to lose by it.
fn sync_folder(folder: &File) -> io::Result<()> {
    folder.sync_all().or_else(|error| {
        if error.raw_os_error() == Some(libc::EINVAL) { Ok(()) } else { Err(error) }
    })
}

fn create_durably(folder: &Path) -> io::Result<()> {
    let missing = folder.ancestors().take_while(|path| !path.exists()).count();
    fs::create_dir_all(folder)?;
    let changed = folder.canonicalize()?;
    changed.ancestors().skip(1).take(missing).try_for_each(|path| sync_folder(&File::open(path)?))
}

fn set_aside(path: &Path) -> io::Result<()> {
    let mut names = (1u32..).map(|number| path.with_added_extension(format!("kept-{number}")));
    let (true, Some(aside)) = (path.exists(), names.find(|name| !name.exists())) else {
        return Ok(());
    };
    let (mut source, mut copy) = (File::open(path)?, File::create_new(&aside)?);
    io::copy(&mut source, &mut copy)
        .and_then(|_| copy.sync_all())
        .inspect_err(|_| _ = fs::remove_file(&aside))?;
    let (path, aside) = (path.display(), aside.display());
    _ = writeln!(
        io::stderr(),
        "palmlight: {}",
        crate::error::printable(&format!("{path} did not load, and is kept as {aside}"))
    );
    Ok(())
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    let cause = format!("cannot read {}: {error}", path.display());
    Error::new(ErrorKind::Io, cause, "check the disk, and that you may read it")
}

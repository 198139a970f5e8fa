//! Atomic replacement of a file: written beside it, synced, and renamed over it.

use crate::platform::rescue::Rescue;
use crate::{Error, ErrorKind, Result};
use std::ffi::CString;
use std::fmt::{self, Display};
use std::fs::{self, File, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

/// A file format, as far as telling it from others goes.
#[derive(Clone, Copy, Debug)]
pub struct FileKind {
    name: &'static str,
    matches: fn(&[u8]) -> bool,
}

impl FileKind {
    pub(crate) const WAV: Self = Self::new("a WAV sound", |start| {
        start.starts_with(b"RIFF") && start.get(8..12) == Some(b"WAVE")
    });

    /// `name` is for messages, such as "a PNG picture". `matches` is given a file's first 4 KiB.
    pub const fn new(name: &'static str, matches: fn(&[u8]) -> bool) -> Self {
        Self { name, matches }
    }
}

/// A file that appears whole or not at all, and replaces only an empty file or one of its own kind.
/// Until it is committed it has a temporary name, which goes when it is dropped or a signal ends
/// the process. A symbolic link is followed. A pipe or a terminal is written to as it is.
///
/// ```no_run
/// use palmlight::{FileKind, OutputFile};
///
/// const LEVEL: FileKind = FileKind::new("a level", |start| start.starts_with(b"LEVEL"));
/// OutputFile::write("caves.level", LEVEL, b"LEVEL 1")?;
/// # Ok::<(), palmlight::Error>(())
/// ```
pub struct OutputFile {
    /// As it was given, for messages.
    path: PathBuf,
    file: File,
    /// `None` for a stream.
    temporary: Option<Temporary>,
}

struct Temporary {
    path: PathBuf,
    destination: PathBuf,
    _removal: Rescue,
}

enum Destination {
    Stream,
    /// A path without links, and the mode of the file that is there.
    File(PathBuf, Option<Permissions>),
}

impl OutputFile {
    /// Fails as [`OutputFile::create`] would, and changes nothing: call it before long work. It
    /// returns the path without links, or `None` for a pipe or a terminal.
    pub fn check(path: impl AsRef<Path>, kind: FileKind) -> Result<Option<PathBuf>> {
        let path = path.as_ref();
        match destination(path, kind)? {
            // Opening a pipe would wait for its reader, and closing it would send the reader away.
            Destination::Stream => Ok(None),
            file => Ok(Self::open(path, file)?.temporary.map(|temporary| temporary.destination)),
        }
    }

    /// Writes and commits a whole file.
    pub fn write(path: impl AsRef<Path>, kind: FileKind, bytes: &[u8]) -> Result<()> {
        let mut output = Self::create(path, kind)?;
        output.file.write_all(bytes).map_err(|error| unwritable(&output.path, &error))?;
        output.commit()
    }

    /// Begins a file, and leaves any that is at the path as it is.
    pub fn create(path: impl AsRef<Path>, kind: FileKind) -> Result<Self> {
        Self::open(path.as_ref(), destination(path.as_ref(), kind)?)
    }

    fn open(path: &Path, destination: Destination) -> Result<Self> {
        let opened = match destination {
            Destination::Stream => File::options().append(true).open(path).map(|file| (file, None)),
            Destination::File(destination, mode) => {
                Temporary::beside(destination, mode).map(|(file, name)| (file, Some(name)))
            }
        };
        let (file, temporary) = opened.map_err(|error| unwritable(path, &error))?;
        Ok(Self { path: path.into(), file, temporary })
    }

    /// Where the bytes go.
    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// Puts what has been written in place. What is written later is added to it there.
    pub fn commit(&mut self) -> Result<()> {
        let Some(Temporary { path, destination, .. }) = &self.temporary else { return Ok(()) };
        // Without the sync, a power cut could leave the new name on an empty file.
        let renamed = self.file.sync_all().and_then(|()| fs::rename(path, destination));
        renamed.map_err(|error| unwritable(&self.path, &error))?;
        self.temporary = None;
        Ok(())
    }
}

impl fmt::Debug for OutputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OutputFile").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Temporary {
    fn beside(destination: PathBuf, mode: Option<Permissions>) -> io::Result<(File, Self)> {
        let name = format!(".palmlight-{:x}", RandomState::new().hash_one(0));
        let path = destination.with_file_name(name);
        let text = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: `unlink` is async-signal-safe, and the closure owns the name. It is arranged
        // before the file exists, so that no signal can come between the two.
        let _removal = unsafe { Rescue::new(move || _ = libc::unlink(text.as_ptr())) };
        let file = File::create_new(&path)?;
        if let Some(mode) = mode {
            // FAT has no modes, and may refuse.
            file.set_permissions(mode).ok();
        }
        Ok((file, Self { path, destination, _removal }))
    }
}

fn destination(path: &Path, kind: FileKind) -> Result<Destination> {
    let failed = |error: io::Error| unwritable(path, &error);
    let existing = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        other => Some(other.map_err(failed)?),
    };
    let file_type = existing.as_ref().map(fs::Metadata::file_type);
    if file_type.is_some_and(|it| it.is_char_device() || it.is_fifo()) {
        return Ok(Destination::Stream);
    }
    if file_type.is_some_and(|it| !it.is_file()) {
        return Err(unwritable(path, &"it is not a plain file"));
    }
    let Some(resolved) = resolve(path).map_err(failed)? else { return Ok(Destination::Stream) };
    let mode = existing.map(|existing| existing.permissions());
    if let Some(mode) = &mode {
        if mode.readonly() {
            return Err(unwritable(path, &"it is read-only"));
        }
        // A rename asks only the folder, so the file is asked here.
        let file = File::options().read(true).write(true).open(path).map_err(failed)?;
        let mut start = Vec::new();
        file.take(4096).read_to_end(&mut start).map_err(failed)?;
        if !start.is_empty() && !(kind.matches)(&start) {
            let cause = format!("{} holds something other than {}", path.display(), kind.name);
            return Err(Error::new(ErrorKind::Usage, cause, "name another file, or delete it"));
        }
    }
    Ok(Destination::File(resolved, mode))
}

/// Follows links, also to a file that is yet to be made. `None` for an open file such as
/// `/dev/stdout`, which someone else is writing too.
fn resolve(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    // The kernel follows no more.
    for _ in 0..40 {
        let is_last =
            |name: &&std::ffi::OsStr| path.as_os_str().as_bytes().ends_with(name.as_bytes());
        let name = path.file_name().filter(is_last).ok_or(io::ErrorKind::IsADirectory)?;
        let folder = path.with_file_name(".").canonicalize()?;
        match fs::read_link(&path) {
            Ok(_) if folder.starts_with("/proc") => return Ok(None),
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Some(folder.join(name))),
        }
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}

pub(crate) fn unwritable(path: &Path, cause: &dyn Display) -> Error {
    let remedy = "name a file in a folder that exists, that you can write to, and that has room";
    Error::new(ErrorKind::Io, format!("cannot write {}: {cause}", path.display()), remedy)
}

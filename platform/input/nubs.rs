//! The Pandora's nubs ship as a mouse, and are sticks only in their `absolute` mode.

use crate::platform::rescue::Rescue;
use crate::{Error, ErrorKind};
use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The mode file of each nub that is not a stick, and what it holds.
fn other_modes(root: &Path) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let files = ["nub0", "nub1"].map(|nub| root.join("proc/pandora").join(nub).join("mode"));
    // An early driver ends it with a NUL, which it would not take back.
    let read = |file: &Path| {
        fs::read(file)
            .ok()
            .map(|mode| mode.into_iter().filter(|&byte| byte != 0).collect::<Vec<_>>())
    };
    let modes = files.into_iter().filter_map(move |file| read(&file).map(|mode| (file, mode)));
    modes.filter(|(_, mode)| mode.trim_ascii() != b"absolute")
}

fn cannot_set(file: &Path, error: io::Error) -> Error {
    let cause = format!("cannot make a nub into a stick: {}: {error}", file.display());
    Error::new(ErrorKind::Io, cause, "make that file writable, or write `absolute` to it as root")
}

/// Each change makes a new event node, which arrives like any device that is plugged in.
pub(super) fn make_sticks(root: &Path) -> Vec<Rescue> {
    let set = |(file, mode): (PathBuf, Vec<u8>)| {
        let path = CString::new(file.as_os_str().as_bytes()).ok()?;
        // SAFETY: the action makes three system calls, on memory that it owns.
        let rescue = unsafe {
            Rescue::new(move || {
                let fd =
                    libc::open(path.as_ptr(), libc::O_WRONLY | libc::O_TRUNC | libc::O_CLOEXEC);
                if fd >= 0 {
                    libc::write(fd, mode.as_ptr().cast(), mode.len());
                    libc::close(fd);
                }
            })
        };
        fs::write(&file, "absolute\n").map_err(|e| log::warn!("{}", cannot_set(&file, e))).ok()?;
        Some(rescue)
    };
    other_modes(root).filter_map(set).collect()
}

/// What would keep `make_sticks` from working.
pub(super) fn obstacles(root: &Path) -> impl Iterator<Item = Error> {
    other_modes(root).filter_map(|(file, _)| {
        fs::File::options().write(true).open(&file).err().map(|error| cannot_set(&file, error))
    })
}

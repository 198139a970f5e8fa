//! What all device files share: opening them, ioctls, and the errors of both.

use crate::platform::folder::entries;
use crate::{Error, Result};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{ffi::c_ulong, io, os::fd::AsRawFd, process, sync::Arc};

/// A device file, and what came of opening it.
pub(crate) struct DeviceNode<T: ?Sized> {
    pub path: PathBuf,
    pub device: Result<Arc<T>>,
}

fn number_after(prefix: &str, path: &Path) -> Option<u32> {
    path.file_name()?.to_str()?.strip_prefix(prefix)?.parse().ok()
}

pub(crate) fn open_numbered<T: ?Sized>(
    folder: &Path,
    prefix: &str,
    wrap: fn(File) -> Arc<T>,
) -> Vec<DeviceNode<T>> {
    let mut paths = entries(folder, prefix);
    paths.retain(|path| number_after(prefix, path).is_some());
    let open = |path: PathBuf| {
        let file = File::options().read(true).write(true).open(&path);
        DeviceNode { device: file.map(wrap).map_err(|error| cannot_open(&path, &error)), path }
    };
    paths.into_iter().map(open).collect()
}

/// An ioctl.
///
/// # Safety
/// `argument` must be what the request takes: a number, or a pointer to the right type.
pub(super) unsafe fn ioctl<T>(file: &File, request: c_ulong, argument: *mut T) -> io::Result<()> {
    // SAFETY: the caller vouches for the argument.
    let status = unsafe { libc::ioctl(file.as_raw_fd(), request as _, argument) };
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub(crate) fn cannot_open(path: &Path, error: &io::Error) -> Error {
    let remedy = match error.kind() {
        io::ErrorKind::PermissionDenied => {
            "join the groups `video` and `render` (`sudo usermod -aG video,render $USER`) \
             and log in again"
        }
        _ => "look in the kernel's log (`dmesg`) for errors of the display driver",
    };
    Error::display(format!("{} cannot be opened: {error}", path.display()), remedy)
}

/// For `map_err`: the error of a request to the kernel that was meant to `act`.
pub(crate) fn kernel_failed_to(act: &'static str) -> impl Fn(io::Error) -> Error {
    move |error| {
        Error::display(
            format!("the kernel failed to {act}: {error}"),
            "try another `--display`, `--size` or `--color-bits`, and look in `dmesg`",
        )
    }
}

/// The error for a device that another program holds. It names that program if /proc shows it.
pub(crate) fn held_by_another(device: &Path) -> Error {
    let has_it_open = |process: &PathBuf| {
        let fds = entries(&process.join("fd"), "");
        fds.iter().any(|fd| fs::read_link(fd).is_ok_and(|file| file == device))
    };
    let names: Vec<_> = entries("/proc".as_ref(), "")
        .into_iter()
        .filter(|path| number_after("", path).is_some_and(|id| id != process::id()))
        .filter(has_it_open)
        .filter_map(|process| Some(fs::read_to_string(process.join("comm")).ok()?.trim().into()))
        .collect::<Vec<String>>();
    let names = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
    Error::display(
        format!("a desktop or another program{names} holds the display on {}", device.display()),
        "run inside the desktop with DISPLAY set, or stop it, \
         or switch to a free console (Ctrl+Alt+F3) and start there",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_are_listed_by_number_and_other_files_left_out() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["card10", "card2", "renderD128", "card2-old"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let nodes = open_numbered(folder.path(), "card", Arc::new);
        let names: Vec<_> = nodes.iter().map(|node| node.path.file_name().unwrap()).collect();
        assert_eq!(names, ["card2", "card10"]);
    }
}

//! The kernel's display devices, behind a trait so that tests can bring their own.

use super::console::{Terminal, Vt};
use super::fbdev::{Framebuffer, FramebufferFile};
use super::kms::{Card, CardFile};
use crate::platform::folder::entries;
use crate::{Error, Result};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{ffi::c_ulong, io, os::fd::AsRawFd, process, sync::Arc};

/// A device file, and what came of opening it.
pub(super) struct Node<T: ?Sized> {
    pub path: PathBuf,
    pub device: Result<Arc<T>>,
}

pub(super) trait Machine {
    fn cards(&self) -> Vec<Node<dyn Card>>;
    fn framebuffers(&self) -> Vec<Node<dyn Framebuffer>>;
    /// The virtual console that is on the screen, wherever the program was started from.
    fn terminal(&self) -> io::Result<Box<dyn Terminal>>;
    /// The quarter turns, clockwise, that the kernel gives the console's text.
    fn console_turns(&self) -> Option<u8>;
}

pub(super) struct Linux;

impl Machine for Linux {
    fn cards(&self) -> Vec<Node<dyn Card>> {
        open_numbered("/dev/dri".as_ref(), "card", |file| Arc::new(CardFile(file)) as _)
    }

    fn framebuffers(&self) -> Vec<Node<dyn Framebuffer>> {
        open_numbered("/dev".as_ref(), "fb", |file| Arc::new(FramebufferFile(file)) as _)
    }

    fn terminal(&self) -> io::Result<Box<dyn Terminal>> {
        // tty0 is the same console, but only its own name is open to the user who logged in there.
        let name = fs::read_to_string("/sys/class/tty/tty0/active").unwrap_or("tty0".into());
        Ok(Box::new(Vt::open(&Path::new("/dev").join(name.trim()))?))
    }

    fn console_turns(&self) -> Option<u8> {
        fs::read_to_string("/sys/class/graphics/fbcon/rotate").ok()?.trim().parse().ok()
    }
}

fn number_after(prefix: &str, path: &Path) -> Option<u32> {
    path.file_name()?.to_str()?.strip_prefix(prefix)?.parse().ok()
}

fn open_numbered<T: ?Sized>(folder: &Path, prefix: &str, wrap: fn(File) -> Arc<T>) -> Vec<Node<T>> {
    let mut paths = entries(folder, prefix);
    paths.retain(|path| number_after(prefix, path).is_some());
    let open = |path: PathBuf| {
        let file = File::options().read(true).write(true).open(&path);
        Node { device: file.map(wrap).map_err(|error| cannot_open(&path, &error)), path }
    };
    paths.into_iter().map(open).collect()
}

/// An ioctl.
///
/// # Safety
/// `argument` must be what the request takes: a number, or a pointer to the right type.
pub(super) unsafe fn control<T>(file: &File, request: c_ulong, argument: *mut T) -> io::Result<()> {
    // SAFETY: the caller vouches for the argument.
    let status = unsafe { libc::ioctl(file.as_raw_fd(), request as _, argument) };
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub(super) fn cannot_open(path: &Path, error: &io::Error) -> Error {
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
pub(super) fn kernel_failed_to(act: &'static str) -> impl Fn(io::Error) -> Error {
    move |error| {
        Error::display(
            format!("the kernel failed to {act}: {error}"),
            "try another `--display`, `--size` or `--color-bits`, and look in `dmesg`",
        )
    }
}

/// The error for a device that is in another program's hands, by name if that can be seen.
pub(super) fn held_by_another(device: &Path) -> Error {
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

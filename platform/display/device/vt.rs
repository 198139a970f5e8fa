//! A virtual terminal's ioctls, as `linux/kd.h` and `linux/vt.h` define them.

use super::file::ioctl;
use libc::{c_int, c_ulong};
use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{io, ptr};

const KDSETMODE: c_ulong = 0x4B3A;
const KDGETMODE: c_ulong = 0x4B3B;
const KDGKBMODE: c_ulong = 0x4B44;
const KDSKBMODE: c_ulong = 0x4B45;
const K_UNICODE: u8 = 3;
pub(crate) const K_OFF: u8 = 4;
const VT_GETMODE: c_ulong = 0x5601;
const VT_SETMODE: c_ulong = 0x5602;
const VT_RELDISP: c_ulong = 0x5605;
const VT_ACTIVATE: c_ulong = 0x5606;
const VT_PROCESS: u8 = 1;

/// Whether the kernel draws text on the console: `KD_TEXT` or `KD_GRAPHICS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Text = 0,
    Graphics = 1,
}

/// Who controls VT switching: `VT_AUTO` or `VT_PROCESS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SwitchMode {
    Kernel,
    /// A process, which is told by these signals.
    Process {
        release: i16,
        acquire: i16,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SwitchReply {
    Refuse = 0,
    Allow = 1,
}

/// A virtual terminal.
///
/// # Safety
/// `file`, `set_mode`, `set_switch_mode` and `answer` run in signal handlers, so they must be
/// async-signal-safe: they may make system calls, but not allocate, lock or panic.
pub(crate) unsafe trait Terminal: Send + Sync {
    fn path(&self) -> &Path;
    fn file(&self) -> &File;
    fn state(&self) -> io::Result<(Mode, SwitchMode)>;
    fn set_mode(&self, mode: Mode) -> io::Result<()>;
    fn set_switch_mode(&self, switch_mode: SwitchMode) -> io::Result<()>;
    /// Answers the kernel's request to switch away, with `VT_RELDISP`.
    fn answer(&self, answer: SwitchReply) -> io::Result<()>;
    fn activate(&self, number: u8) -> io::Result<()>;
    /// Lets keys through again, if a game that was killed left them off.
    fn unmute(&self) {}
}

#[repr(C)]
#[derive(Default)]
struct VtMode {
    mode: u8,
    wait: u8,
    release: i16,
    acquire: i16,
    unused: i16,
}

pub(crate) struct Vt {
    path: PathBuf,
    file: File,
}

impl Vt {
    /// The one that is shown, wherever the program was started from.
    pub fn on_the_screen() -> io::Result<Self> {
        // tty0 is the same console, but only its own name is open to the user who logged in there.
        let name = std::fs::read_to_string("/sys/class/tty/tty0/active").unwrap_or("tty0".into());
        let path = Path::new("/dev").join(name.trim());
        Ok(Self {
            file: File::options().write(true).custom_flags(libc::O_NOCTTY).open(&path)?,
            path,
        })
    }

    pub fn keyboard_mode(&self) -> io::Result<u8> {
        let mut mode: c_int = 0;
        // SAFETY: this is the type that the request fills.
        unsafe { ioctl(&self.file, KDGKBMODE, &mut mode) }.map(|()| mode as u8)
    }

    /// It is async-signal-safe.
    pub fn set_keyboard_mode(&self, mode: u8) -> io::Result<()> {
        self.send(KDSKBMODE, mode)
    }

    fn send(&self, request: c_ulong, number: u8) -> io::Result<()> {
        // SAFETY: it is used for requests that take a number, and this one is no valid address.
        unsafe { ioctl::<()>(&self.file, request, ptr::without_provenance_mut(number.into())) }
    }
}

// SAFETY: each is a field access or one ioctl, and an OS error does not allocate.
unsafe impl Terminal for Vt {
    fn path(&self) -> &Path {
        &self.path
    }

    fn file(&self) -> &File {
        &self.file
    }

    fn state(&self) -> io::Result<(Mode, SwitchMode)> {
        let (mut mode, mut vt) = (0 as c_int, VtMode::default());
        // SAFETY: these are the types that the requests fill.
        unsafe {
            ioctl(&self.file, KDGETMODE, &mut mode).and(ioctl(&self.file, VT_GETMODE, &mut vt))
        }?;
        let switch_mode = match vt.mode {
            VT_PROCESS => SwitchMode::Process { release: vt.release, acquire: vt.acquire },
            _ => SwitchMode::Kernel,
        };
        Ok((if mode == Mode::Text as c_int { Mode::Text } else { Mode::Graphics }, switch_mode))
    }

    fn set_mode(&self, mode: Mode) -> io::Result<()> {
        self.send(KDSETMODE, mode as u8)
    }

    fn set_switch_mode(&self, switch_mode: SwitchMode) -> io::Result<()> {
        let mut vt = VtMode::default();
        if let SwitchMode::Process { release, acquire } = switch_mode {
            vt = VtMode { mode: VT_PROCESS, release, acquire, ..vt };
        }
        // SAFETY: this is the type that the request reads.
        unsafe { ioctl(&self.file, VT_SETMODE, &mut vt) }
    }

    fn answer(&self, answer: SwitchReply) -> io::Result<()> {
        self.send(VT_RELDISP, answer as u8)
    }

    fn activate(&self, number: u8) -> io::Result<()> {
        self.send(VT_ACTIVATE, number)
    }

    fn unmute(&self) {
        if self.keyboard_mode().is_ok_and(|mode| mode == K_OFF) {
            self.set_keyboard_mode(K_UNICODE).ok();
        }
    }
}

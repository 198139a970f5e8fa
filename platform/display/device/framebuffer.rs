//! A framebuffer device's ioctls, as `linux/fb.h` defines them.

use super::file::ioctl;
use libc::c_ulong;
use std::{fs::File, io, ptr};

const FBIOGET_VSCREENINFO: c_ulong = 0x4600;
const FBIOPUT_VSCREENINFO: c_ulong = 0x4601;
const FBIOGET_FSCREENINFO: c_ulong = 0x4602;
const FBIOBLANK: c_ulong = 0x4611;
const FBIO_WAITFORVSYNC: c_ulong = 0x4004_4620;
const FB_ACTIVATE_FORCE: u32 = 128;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bitfield {
    pub offset: u32,
    pub length: u32,
    pub msb_right: u32,
}

/// `fb_var_screeninfo`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct VarScreenInfo {
    pub size: [u32; 2],
    pub virtual_size: [u32; 2],
    pub offset: [u32; 2],
    pub bits_per_pixel: u32,
    pub grayscale: u32,
    pub rgb: [Bitfield; 3],
    pub alpha: Bitfield,
    pub nonstandard: u32,
    pub activate: u32,
    pub timings: [u32; 18],
}

/// `fb_fix_screeninfo`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FixScreenInfo {
    pub id: [u8; 16],
    pub memory_start: c_ulong,
    pub memory_bytes: u32,
    pub kind: u32,
    pub kind_detail: u32,
    pub visual: u32,
    pub pan_steps: [u16; 3],
    pub stride: u32,
    pub registers_start: c_ulong,
    pub registers_bytes: u32,
    pub accelerator: u32,
    pub capabilities: [u16; 3],
}

const _: () = assert!(size_of::<VarScreenInfo>() == 160);
const _: () =
    assert!(size_of::<FixScreenInfo>() == if size_of::<c_ulong>() == 4 { 68 } else { 80 });

/// # Safety
/// `info` and `activate` run in signal handlers, so they must be async-signal-safe: they may make
/// system calls, but not allocate, lock or panic.
pub(crate) unsafe trait Framebuffer: Send + Sync {
    /// What to map, for the pixels.
    fn file(&self) -> &File;
    fn info(&self) -> io::Result<(VarScreenInfo, FixScreenInfo)>;
    /// Turns the screen on in this mode, as far as the driver allows.
    fn activate(&self, mode: VarScreenInfo);
    /// Returns at once if the driver cannot wait.
    fn wait_for_vsync(&self);
}

pub(crate) struct FramebufferFile(pub File);

// SAFETY: each is two ioctls on values on the stack, and an OS error does not allocate.
unsafe impl Framebuffer for FramebufferFile {
    fn file(&self) -> &File {
        &self.0
    }

    fn info(&self) -> io::Result<(VarScreenInfo, FixScreenInfo)> {
        let (mut variable, mut fixed) = (VarScreenInfo::default(), FixScreenInfo::default());
        // SAFETY: these are the types that the requests fill.
        unsafe {
            ioctl(&self.0, FBIOGET_VSCREENINFO, &mut variable)?;
            ioctl(&self.0, FBIOGET_FSCREENINFO, &mut fixed)?;
        }
        Ok((variable, fixed))
    }

    fn activate(&self, mode: VarScreenInfo) {
        let mut mode = VarScreenInfo { activate: FB_ACTIVATE_FORCE, ..mode };
        // SAFETY: the first takes this type; the second a number, of which zero unblanks.
        unsafe {
            let _ = ioctl(&self.0, FBIOPUT_VSCREENINFO, &mut mode);
            let _ = ioctl::<()>(&self.0, FBIOBLANK, ptr::null_mut());
        }
    }

    fn wait_for_vsync(&self) {
        // SAFETY: the request reads the number of a screen.
        let _ = unsafe { ioctl(&self.0, FBIO_WAITFORVSYNC, &mut 0_u32) };
    }
}

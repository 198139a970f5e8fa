//! A framebuffer device's requests, as `linux/fb.h` defines them.

use crate::platform::display::machine::control;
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
pub(crate) struct Variable {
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
pub(crate) struct Fixed {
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

const _: () = assert!(size_of::<Variable>() == 160);
const _: () = assert!(size_of::<Fixed>() == if size_of::<c_ulong>() == 4 { 68 } else { 80 });

/// Every method is safe in a signal handler.
pub(crate) trait Framebuffer: Send + Sync {
    /// What to map, for the pixels.
    fn file(&self) -> &File;
    fn info(&self) -> io::Result<(Variable, Fixed)>;
    /// Turns the screen on in this mode, as far as the driver allows.
    fn activate(&self, mode: Variable);
    /// Returns at once if the driver cannot wait.
    fn wait_for_vsync(&self);
}

pub(crate) struct FramebufferFile(pub File);

impl Framebuffer for FramebufferFile {
    fn file(&self) -> &File {
        &self.0
    }

    fn info(&self) -> io::Result<(Variable, Fixed)> {
        let (mut variable, mut fixed) = (Variable::default(), Fixed::default());
        // SAFETY: these are the types that the requests fill.
        unsafe {
            control(&self.0, FBIOGET_VSCREENINFO, &mut variable)?;
            control(&self.0, FBIOGET_FSCREENINFO, &mut fixed)?;
        }
        Ok((variable, fixed))
    }

    fn activate(&self, mode: Variable) {
        let mut mode = Variable { activate: FB_ACTIVATE_FORCE, ..mode };
        // SAFETY: the first takes this type; the second a number, of which zero unblanks.
        unsafe {
            let _ = control(&self.0, FBIOPUT_VSCREENINFO, &mut mode);
            let _ = control::<()>(&self.0, FBIOBLANK, ptr::null_mut());
        }
    }

    fn wait_for_vsync(&self) {
        // SAFETY: the request reads the number of a screen.
        let _ = unsafe { control(&self.0, FBIO_WAITFORVSYNC, &mut 0_u32) };
    }
}

//! How EGL reaches the framebuffer. A driver may crash on another's kind of window, so the
//! path is chosen by EGL's vendor string and never by trial.

use crate::Result;
use crate::platform::display::egl::{Context, Driver, Platform, SurfaceKind, Target};
use crate::platform::display::{Backend, SurfaceFormat};
use glam::UVec2;
use std::{fmt, ptr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PresentPath {
    /// The null window is the whole framebuffer.
    PowerVr,
    /// The window is a pointer to its size.
    Mali,
    Copied,
}

impl fmt::Display for PresentPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::PowerVr => "EGL's vendor is Imagination: drawing to PowerVR's null window",
            Self::Mali => "EGL's vendor is ARM: drawing to Mali's framebuffer window",
            Self::Copied => {
                "EGL has no framebuffer window for this: drawing off screen and copying"
            }
        })
    }
}

/// Mali's `fbdev_window`.
#[repr(C)]
pub(super) struct MaliWindow {
    width: u16,
    height: u16,
}

impl MaliWindow {
    pub fn new(size: UVec2) -> Self {
        Self { width: size.x as u16, height: size.y as u16 }
    }
}

impl PresentPath {
    /// The path that the installed EGL needs, with its driver if that has a window.
    pub fn detect() -> (Self, Option<Driver>) {
        // The same vendors' builds for GBM, Wayland and X11 take other windows.
        let driver = Platform::framebuffer().and_then(|platform| Driver::open(platform).ok());
        match driver.as_ref().map(Driver::vendor) {
            Some(vendor) if vendor.starts_with("Imagination") => (Self::PowerVr, driver),
            Some(vendor) if vendor == "ARM" => (Self::Mali, driver),
            _ => (Self::Copied, None),
        }
    }

    /// # Safety
    /// The path and the driver must be from `detect`, and the window must outlive the context.
    pub unsafe fn open_window(
        self,
        driver: &Driver,
        window: *mut MaliWindow,
        backend: Backend,
        color: SurfaceFormat,
    ) -> Result<Context> {
        let window =
            Target::Window(if self == Self::Mali { window.cast() } else { ptr::null_mut() });
        // SAFETY: it is the window that this vendor takes.
        let open = |config| unsafe { Context::open(driver.clone(), config, window) };
        driver.with_first_config(backend, color, SurfaceKind::Window, |_| true, open)
    }
}

//! The headless display: a pbuffer, with no window system.

use super::egl::Context;
use super::{Backend, ColorBits, Display, DisplayKind, Presented, Request};
use crate::Result;
use glam::UVec2;
use std::ffi::c_void;

pub(super) struct Headless {
    context: Context,
    size: UVec2,
}

impl Headless {
    pub fn open(request: &Request) -> Result<Self> {
        let size = request.size.unwrap_or(request.window_size);
        let color = request.color_bits.unwrap_or(ColorBits::ThirtyTwo);
        let context = request.with_first_driver(|api| Context::off_screen(api, color, size))?;
        Ok(Self { context, size })
    }
}

impl Display for Headless {
    fn kind(&self) -> DisplayKind {
        DisplayKind::Headless
    }

    fn backend(&self) -> Backend {
        self.context.backend()
    }

    fn size(&self) -> UVec2 {
        self.size
    }

    fn gl_function(&self, name: &str) -> *const c_void {
        self.context.gl_function(name)
    }

    fn make_current(&mut self) -> Result<Presented> {
        self.context.make_current()
    }

    fn present(&mut self) -> Result<Presented> {
        self.context.present()
    }
}

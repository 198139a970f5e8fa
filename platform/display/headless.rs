//! The headless display: a pbuffer, with no window system.

use super::egl::Context;
use super::{Backend, ColorBits, Display, DisplayKind, Presented, Request};
use crate::Result;
use glam::UVec2;
use std::ffi::c_void;

pub(super) struct Headless {
    context: Context,
    size: UVec2,
    finish: Option<Finish>,
}

type Finish = unsafe extern "system" fn();

impl Headless {
    pub fn open(request: &Request) -> Result<Self> {
        let size = request.size.unwrap_or(request.window_size);
        let color = request.format(ColorBits::ThirtyTwo);
        let context = request.with_first_driver(|api| Context::off_screen(api, color, size))?;
        // SAFETY: a null address is `None`.
        let finish = unsafe {
            std::mem::transmute::<*const c_void, Option<Finish>>(context.gl_function("glFinish"))
        };
        Ok(Self { context, size, finish })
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
        // A pbuffer's swap waits for nothing, so undrawn frames would pile up in memory.
        // SAFETY: that is its signature, and the context is current.
        unsafe { self.finish.inspect(|finish| finish()) };
        self.context.present()
    }
}

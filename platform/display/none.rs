//! No display and no GL, for a test on a machine that has neither.

use super::{Backend, Display, DisplayKind, Presented, Request, check_size};
use crate::Result;
use glam::UVec2;
use std::ffi::c_void;
use std::ptr;

pub(super) struct NoDisplay {
    backend: Backend,
    size: UVec2,
}

impl NoDisplay {
    pub fn open(request: &Request) -> Result<Self> {
        let (backend, size) = (
            request.backends.first().copied().unwrap_or(Backend::Gles2),
            request.size.unwrap_or(request.window_size),
        );
        check_size(size, UVec2::splat(8192), "a picture").map(|()| Self { backend, size })
    }
}

impl Display for NoDisplay {
    fn kind(&self) -> DisplayKind {
        DisplayKind::None
    }

    fn backend(&self) -> Backend {
        self.backend
    }

    fn size(&self) -> UVec2 {
        self.size
    }

    fn gl_function(&self, _: &str) -> *const c_void {
        ptr::null()
    }

    fn make_current(&mut self) -> Result<Presented> {
        Ok(Presented::Shown)
    }

    fn present(&mut self) -> Result<Presented> {
        Ok(Presented::Shown)
    }
}

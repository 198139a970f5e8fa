//! All that talks to Linux and to driver libraries. It knows nothing of scenes.

// Without a window, nothing reads a title or sends an event.
#![cfg_attr(not(any(feature = "x11", feature = "sdl")), allow(dead_code))]

#[cfg(feature = "audio")]
pub(crate) mod audio;
pub(crate) mod display;
pub(crate) mod firmware;
mod folder;
mod functions;
pub(crate) mod input;
pub(crate) mod lifecycle;
pub(crate) mod memory;
#[cfg(all(target_arch = "arm", target_env = "gnu", target_abi = "eabi"))]
mod old_glibc;
pub(crate) mod rescue;
pub(crate) mod storage;
pub(crate) mod text;

/// Something that keeps a display or a device from working.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Problem {
    pub cause: String,
    pub remedy: String,
}

impl From<crate::Error> for Problem {
    fn from(error: crate::Error) -> Self {
        Self { cause: error.reason().into(), remedy: error.remedy().into() }
    }
}

//! EGL 1.4, opened at run time: libraries, displays, configs and contexts.
//! Each kind of display brings a [`Platform`], a test for configs and a [`Target`].

// Only an X11 window is resized.
#![cfg_attr(not(feature = "x11"), allow(dead_code))]

mod api;
mod config;
mod context;
mod driver;
pub(super) mod library;

pub(super) use config::{Config, SurfaceKind};
pub(super) use context::{Context, Target};
pub(crate) use driver::EglReport;
pub(super) use driver::{Driver, Platform};

use crate::Error;

/// For `map_err`: the error of an EGL call that was meant to `act`.
fn failed_to(act: &'static str) -> impl Fn(api::Failure) -> Error {
    move |error| {
        Error::display(
            format!("EGL failed to {act} ({error})"),
            "check the GPU's driver (on Debian, install libegl-mesa0 and libgl1-mesa-dri)",
        )
    }
}

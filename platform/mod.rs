//! All that talks to Linux and to driver libraries. It knows nothing of scenes.

// Without a window, nothing reads a title or sends an event.
#![cfg_attr(not(feature = "x11"), allow(dead_code))]

pub(crate) mod display;
pub(crate) mod input;

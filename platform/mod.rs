//! All that talks to Linux and to driver libraries. It knows nothing of scenes.

pub(crate) mod display;
pub(crate) mod input;

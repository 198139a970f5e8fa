//! The kernel's display devices: DRM cards, framebuffers and virtual terminals. Each is behind a
//! trait, so that tests can fake it.

pub(super) mod card;
pub(super) mod file;
pub(super) mod framebuffer;
pub(super) mod vt;

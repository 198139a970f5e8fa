//! Billboards, particles and trails. Each is a component of a node.

pub(crate) mod billboards;
mod emitter;
pub(crate) mod gusts;
#[cfg(test)]
mod tests;
mod trail;

pub use billboards::{Billboards, Facing};
pub use emitter::{EmissionVolume, Emitter};
pub use trail::Trail;

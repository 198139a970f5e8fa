//! A 3D runtime for Linux handhelds whose GPU speaks only OpenGL ES 1.1 or 2.0.

#[path = "../platform/mod.rs"]
mod platform;

mod error;
mod render;

pub use error::{Error, ErrorKind, Result};
pub use platform::display::{Backend, ColorBits, DisplayKind, MouseMode, WindowMode};
pub use platform::input::{Key, MouseButton};

//! The renderer.

mod gl;

//! A 3D runtime for Linux handhelds whose GPU speaks only OpenGL ES 1.1 or 2.0.
//!
//! An [`App`] opens the display and hands out a [`Frame`] for each turn of your loop. A frame has
//! the time and the [`Input`], and draws a [`Scene`] through a [`Camera`]. A scene is a tree of
//! nodes, read through [`Node`] and changed through [`NodeMut`], that carry a [`Mesh`] with its
//! [`Material`], a [`Light`] or a camera. A [`Model`] brings a whole file of them. A [`View`] sends
//! a picture to a viewport, a [`Texture`] or a mirror, and a [`Canvas`] draws without a scene.
//! An [`Action`] binds keys and pads alike, an [`Animator`] plays a model's animations, and
//! [`outdoors`] has terrain, vegetation, particles and a sky. [`motion`] moves nodes and cameras,
//! `physics` makes them collide and drive, and [`overlay`] puts text and menus on top.
//!
//! Space is right-handed, with +Y up and -Z forward, in metres, seconds and radians. Pixels count
//! from the bottom left, and texture coordinates from the top left.

#[path = "../platform/mod.rs"]
mod platform;

mod app;
mod error;
mod graphics;
mod import;
mod kernels;
mod math;
pub mod motion;
pub mod outdoors;
pub mod overlay;
#[cfg(feature = "physics")]
pub mod physics;
mod render;
mod scene;
#[cfg(test)]
mod tests;

pub use app::{
    Action, App, Binding, Button, Config, Diagnosis, Frame, Input, Pad, Profile, RunOption, Touch,
};
pub use error::{Error, ErrorKind, Result};
pub use glam::{Affine2, EulerRot, IVec2, Mat2, Mat3, Mat4, Quat, UVec2, Vec2, Vec3, Vec4};
pub use graphics::{
    AlphaMode, Color, Combine, Filter, Geometry, Layer, LayerSlot, Material, Mesh, Mipmaps, Sides,
    Texture, Topology, UvSource, Wrap,
};
pub use import::Model;
pub use math::{Bounds, Plane, Ray};
pub use platform::display::{Backend, ColorBits, DisplayKind, MouseMode, Rotation, WindowMode};
pub use platform::input::{Key, MouseButton, PadAxis, PadButton};
pub use render::{Canvas, Clear, Stats, View};
pub use scene::{
    Aim, Animation, Animator, Camera, Fog, Hit, Keep, Light, MatrixStack, MatrixStacks, Node,
    NodeId, NodeMut, Projector, Repeat, Scene, Space, Target, Unseen, Viewport,
};

/// Compiles the Rust in the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/animation.md")]
#[doc = include_str!("../docs/debugging.md")]
#[doc = include_str!("../docs/drawing.md")]
#[doc = include_str!("../docs/input.md")]
#[doc = include_str!("../docs/models.md")]
#[doc = include_str!("../docs/motion.md")]
#[doc = include_str!("../docs/outdoors.md")]
#[doc = include_str!("../docs/overlay.md")]
#[cfg_attr(feature = "physics", doc = include_str!("../docs/physics.md"))]
#[doc = include_str!("../docs/terrain.md")]
struct Manual;

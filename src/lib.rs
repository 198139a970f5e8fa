//! A 3D runtime for Linux handhelds whose GPU speaks only OpenGL ES 1.1 or 2.0.

#[path = "../platform/mod.rs"]
mod platform;

mod app;
mod error;
mod graphics;
mod import;
mod math;
mod render;
mod scene;

pub use app::{App, Button, Config, Frame, Input, RunOption};
pub use error::{Error, ErrorKind, Result};
pub use glam::{Affine2, EulerRot, IVec2, Mat2, Mat3, Mat4, Quat, UVec2, Vec2, Vec3, Vec4};
pub use graphics::{
    AlphaMode, Color, Combine, Filter, Geometry, Layer, LayerSlot, Material, Mesh, Mipmaps, Sides,
    Texture, Topology, UvSource, Wrap,
};
pub use import::Model;
pub use math::{Bounds, Plane, Ray};
pub use platform::display::{Backend, ColorBits, DisplayKind, MouseMode, WindowMode};
pub use platform::input::{Key, MouseButton};
pub use render::{Canvas, Clear, Stats, View};
pub use scene::{
    Aim, Camera, Fog, Hit, Keep, Light, MatrixStack, MatrixStacks, Node, NodeId, NodeMut,
    Projector, Scene, Space, Target, Viewport,
};

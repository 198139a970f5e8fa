//! A 3D runtime for Linux handhelds whose GPU speaks only OpenGL ES 1.1 or 2.0.
//!
//! ```no_run
#![doc = include_str!("../examples/cube.rs")]
//! ```
//!
//! # The loop
//!
//! An [`App`] opens the display and the controls, as a [`Config`] and the user's [run
//! options](RunOption) ask. It hands out a [`Frame`] for each turn of your loop, which has the
//! time and the [`Input`]. An [`Action`] binds keys and pads alike. [`Saves`] keep what a player has done, and
//! a [`LevelLoader`] brings in the next level.
//!
//! In a frame: read the input, advance the physics, [animate](Scene::animate) the scene, update
//! the camera's rig, draw the scene, and draw the overlay. A paused game does only the last two.
//!
//! # What is drawn
//!
//! A [`Scene`] is a tree of nodes. You keep a [`NodeId`], read it through [`Node`], and change it
//! through [`NodeMut`]. A node carries a [`Mesh`] with its [`Material`] and [`Texture`]s, a
//! [`Light`] or a [`Camera`]. Those are cheap shared values that need no GL, so any thread can
//! make them. A [`Model`] brings a whole glTF or OBJ file of them, and an [`Animator`] plays its
//! animations. [`Extras`] hold what the artist wrote on its parts, and a [`Loader`] sets limits.
//!
//! [`Frame::draw`] culls, batches and draws a scene. A [`View`] sends the picture to a viewport, a
//! texture or a mirror instead, and a [`Canvas`] draws from matrix stacks, with no scene.
//!
//! # Parts of a game
//!
//! | Module | Has |
//! |---|---|
#![cfg_attr(feature = "audio", doc = " | [`audio`] | Sounds, music, and sound in space |")]
//! | [`motion`] | Movers, camera rigs and paths |
//! | [`outdoors`] | Terrain, vegetation, wind, particles, trails, sky and weather |
//! | [`overlay`] | Text, sprites and menus |
#![cfg_attr(
    feature = "physics",
    doc = " | [`physics`] | Bodies, joints, queries, characters and vehicles |"
)]
//!
//! # When it goes wrong
//!
//! Each [`Error`] names its cause and its remedy. [`Scene::explain`] says why a node cannot be
//! seen, a [`Profile`] holds a desktop run to a device's limits, and a [`Diagnosis`] lists what a
//! machine lacks. `PALMLIGHT_RECORD=FILE` saves a run on a device, and `PALMLIGHT_REPLAY=FILE`
//! plays it again on any CPU.
//!
//! # Conventions
//!
//! Space is right-handed, with +Y up and -Z forward, in metres, seconds and radians. Pixels count
//! from the bottom left, and texture coordinates from the top left. The vectors and matrices are
//! those of [glam] 0.34, exported here.
//!
//! # Features
//!
//! All are on by default: the back ends `gles1` and `gles2`; the displays `x11` and `sdl`;
//! the model formats `gltf` and `obj`; the compressions `meshopt`, `draco` and `webp`; `physics`;
//! `audio`, and its formats `wav`, `vorbis`, `flac` and `mp3`; `fonts`, for font files;
//! `cook`, which bakes light and prepares assets on the desktop; and `cli`, the `palmlight` command.

#![deny(unsafe_code)]

#[allow(unsafe_code)]
#[path = "../platform/mod.rs"]
mod platform;

mod app;
#[cfg(feature = "audio")]
pub mod audio;
mod diagnostics;
mod effects;
mod error;
mod extras;
mod graphics;
mod import;
#[allow(unsafe_code)]
mod kernels;
mod ledger;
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
    Action, App, Assets, Binding, Bindings, Button, Config, Frame, Input, LevelLoader,
    LoadProgress, Loading, Pad, Picture, RenderScale, RunOption, Saves, Touch,
};
pub use diagnostics::{Diagnosis, Profile, Unseen};
pub use error::{Error, ErrorKind, Result};
pub use extras::Extras;
pub use glam::{Affine2, EulerRot, IVec2, Mat2, Mat3, Mat4, Quat, UVec2, Vec2, Vec3, Vec4};
pub use graphics::{
    AlphaMode, Color, Combine, Filter, Fog, Geometry, Layer, LayerSlot, Light, Material, Mesh,
    Mipmaps, Shader, Shadows, Sides, Skybox, Texture, Topology, Uniform, UvSource, Wrap,
};
#[cfg(feature = "cook")]
pub use import::{Baked, Baker, Cooked, Cooker};
pub use import::{Loader, Model, find_asset, read_asset, read_json};
pub use math::{Bounds, Plane, Ray, Viewport};
pub use platform::display::{Backend, ColorBits, DisplayKind, MouseMode, Rotation, WindowMode};
pub use platform::input::{Key, MouseButton, PadAxis, PadButton};
pub use platform::storage::{FileKind, OutputFile};
pub use render::{Canvas, Clear, Stats, View};
pub use scene::{
    Aim, Animation, Animator, Camera, Hit, Keep, Layers, MatrixStack, MatrixStacks, Node, NodeId,
    NodeMut, Projector, Repeat, Scene, Space, Target,
};

/// Compiles the Rust in the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/animation.md")]
#[doc = include_str!("../docs/baking.md")]
#[doc = include_str!("../docs/debugging.md")]
#[doc = include_str!("../docs/drawing.md")]
#[doc = include_str!("../docs/effects.md")]
#[doc = include_str!("../docs/input.md")]
#[doc = include_str!("../docs/levels.md")]
#[doc = include_str!("../docs/models.md")]
#[doc = include_str!("../docs/motion.md")]
#[doc = include_str!("../docs/outdoors.md")]
#[doc = include_str!("../docs/overlay.md")]
#[cfg_attr(feature = "physics", doc = include_str!("../docs/physics.md"))]
#[cfg_attr(feature = "audio", doc = include_str!("../docs/sound.md"))]
#[doc = include_str!("../docs/saving.md")]
#[doc = include_str!("../docs/shaders.md")]
#[doc = include_str!("../docs/shadows.md")]
#[doc = include_str!("../docs/terrain.md")]
#[doc = include_str!("../docs/testing.md")]
#[doc = include_str!("../docs/transforms.md")]
struct Manual;

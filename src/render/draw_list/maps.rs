//! The maps that earlier passes have drawn for a list to sample.

use super::Lights;
use crate::Texture;
use glam::{Mat4, Vec2, Vec3};

#[derive(Default)]
pub(in crate::render) struct Maps {
    pub shadow: Option<ShadowMap>,
    /// The skybox, as a mirrored ball would show it to this camera.
    pub sphere: Option<Texture>,
}

/// The depth of the nearest caster along each of the first sun's rays, from 0 to 1.
///
/// Neither API promises a depth texture, and without framebuffer objects the map may pass through an
/// RGB565 screen. So green holds the top six bits and red the rest, and a dot product gives the depth back.
pub(in crate::render) struct ShadowMap {
    pub map: Texture,
    /// From a depth to its colour in the map, with the depth itself in alpha.
    pub ramp: Texture,
    /// From the world, and from the camera's space, to the map's coordinates and depth.
    pub from_world: Mat4,
    pub from_view: Mat4,
    /// ES 1.1 softens an edge by darkening in this many passes, each a little aside: 1, 2 or 4.
    pub taps: u8,
    /// In texels.
    pub size: Vec2,
    /// The depth that a texel's width amounts to.
    pub texel: f32,
    /// In the camera's space: the way that depth grows, and the world's +Y.
    pub depth_axis: Vec3,
    pub up: Vec3,
    /// Between these depths from the camera, shadows fade out.
    pub fade: Option<[f32; 2]>,
    /// The sun alone, in white.
    pub sun: Lights,
    /// If that sun is baked, the share of its colour that a lightmap usually loses in shadow.
    pub baked_loss: Option<Vec3>,
}

impl ShadowMap {
    /// Of red and green. ES 1.1 can state these in a byte each.
    pub const WEIGHTS: Vec2 = Vec2::new(6.0 / 255.0, 254.0 / 255.0);
    pub const LEVELS: u32 = 2048;
}

/// What a draw has to do with the shadow map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) enum ShadowRole {
    None,
    /// It is drawn into the map.
    Caster,
    Receiver,
    /// It is in the map too, and so needs a bias not to shade itself all over.
    CastingReceiver,
}

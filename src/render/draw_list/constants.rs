//! What is the same for every draw of a list.

use crate::{Color, Fog};
use glam::Mat4;

/// Whether a transform turns counter-clockwise triangles clockwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) enum Handedness {
    Kept,
    Mirrored,
}

impl Handedness {
    pub fn then(self, determinant: f32) -> Self {
        if (self == Self::Mirrored) == (determinant < 0.0) { Self::Kept } else { Self::Mirrored }
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::render) struct PassConstants {
    pub view: Mat4,
    /// What GL is given: clipped at any mirror, and turned to fit the target.
    pub projection: Mat4,
    pub view_projection: Mat4,
    /// From the camera's space to projective texture coordinates across the viewport.
    pub viewport_uv: Mat4,
    /// That of `projection` alone.
    pub handedness: Handedness,
    /// The pixels that a metre covers: a metre away, if there is perspective.
    pub pixels_a_metre: f32,
    pub ambient: Color,
    pub fog: Option<Fog>,
    /// The seconds that shaders are told.
    pub time: f64,
    /// The key of the image that is drawn into, unless that is the screen.
    pub target: Option<usize>,
}

impl PassConstants {
    /// Puts everything at the far plane, wherever that is, and lifts the fog.
    pub fn for_background(&self) -> Self {
        let mut rows = self.projection.transpose();
        rows.z_axis = rows.w_axis * 0.999_995;
        let projection = rows.transpose();
        Self { projection, view_projection: projection * self.view, fog: None, ..*self }
    }
}

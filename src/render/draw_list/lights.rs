//! The lights of a draw, in the camera's space.

use glam::Vec3;
use smallvec::SmallVec;

/// What ES 1.1 guarantees.
pub(in crate::render) const MAX_LIGHTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) struct Sun {
    pub color: Vec3,
    pub towards: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) struct Lamp {
    pub color: Vec3,
    pub position: Vec3,
    /// The light is divided by 1 + `fade` x distance².
    pub fade: f32,
    pub cone: Option<Cone>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) struct Cone {
    pub axis: Vec3,
    pub angle: f32,
    /// The power of the cosine of the angle from the axis.
    pub exponent: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::render) struct Lights {
    pub suns: SmallVec<[Sun; MAX_LIGHTS]>,
    pub lamps: SmallVec<[Lamp; MAX_LIGHTS]>,
    /// What lamps that have no place of their own add to the ambient light.
    pub ambient: Vec3,
    /// Whether the pass has any lamp, even if none reaches this draw.
    pub has_lamps: bool,
}

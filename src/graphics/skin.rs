//! A pose, as the GPU skins a mesh by it.

use crate::Bounds;
use glam::Affine3;

/// A vertex's four joints, as places in [`GpuSkin::joints`], and then their weights, which add up to 255.
pub(crate) type SkinVertex = [u8; 8];

#[derive(Clone, Copy, Debug)]
pub(crate) struct GpuSkin<'a> {
    pub vertices: &'a [SkinVertex],
    /// The most joints that any vertex has.
    pub influences: u8,
    /// The places in `palette` of those that move a vertex.
    pub joints: &'a [u16],
    #[cfg_attr(not(feature = "gles2"), allow(dead_code, reason = "only ES 2.0 skins"))]
    pub palette: &'a [Affine3],
    /// Around the posed vertices.
    pub bounds: Bounds,
}

//! What the mock hands to tests. A `u32` is GL's own enum or name, which is the same in both APIs,
//! and a rectangle is x, y, width and height from the bottom left.

use super::arrays::Stream;
use glam::{Mat4, UVec2, Vec3, Vec4};
use std::{collections::BTreeMap, rc::Rc};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Screen,
    Texture(u32),
    Renderbuffer(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Clear {
    pub target: Target,
    pub color: Option<[f32; 4]>,
    pub depth: bool,
    pub scissor: Option<[i32; 4]>,
}

/// One accepted draw. An `Option` is `None` where its feature is switched off.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Draw {
    pub mode: u32,
    /// In object space and in index order.
    pub positions: Vec<Vec3>,
    pub clip_from_object: Mat4,
    pub target: Target,
    pub viewport: [i32; 4],
    pub scissor: Option<[i32; 4]>,
    pub front_face: u32,
    pub culled_face: Option<u32>,
    /// The source and destination factors.
    pub blend: Option<(u32, u32)>,
    /// The comparison. Also `None` if the target has no depth buffer.
    pub depth_test: Option<u32>,
    /// Never without a depth test, as in GL.
    pub depth_write: bool,
    /// Those that are sampled, by rising unit.
    pub textures: Vec<BoundTexture>,
    /// On ES 1.1.
    pub fixed_function: Option<FixedFunction>,
    /// On ES 2.0: the program, or 0.
    pub program: u32,
    /// On ES 2.0: every uniform but the samplers, by its name without brackets.
    pub uniforms: BTreeMap<String, Vec<Vec4>>,
    pub indices: Vec<usize>,
    pub(super) streams: BTreeMap<String, Stream>,
}

impl Draw {
    /// An enabled array's values, in index order. ES 2.0's have their attributes' names, and
    /// ES 1.1's are `a_position`, `a_normal`, `a_color`, `a_uv0` and `a_uv1`.
    pub(crate) fn array(&self, name: &str) -> Option<Vec<Vec4>> {
        self.streams.get(name).map(|stream| stream.fetch(&self.indices))
    }

    /// The number and the type of each enabled array's components.
    pub(crate) fn formats(&self) -> Vec<(usize, u32)> {
        self.streams.values().map(|stream| (stream.components, stream.kind)).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BoundTexture {
    pub unit: u32,
    pub name: u32,
    pub size: UVec2,
    /// Those that the filter reaches.
    pub levels: Vec<Image>,
    pub wrap: [u32; 2],
    pub min_filter: u32,
    pub mag_filter: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Image {
    pub size: UVec2,
    pub format: u32,
    pub kind: u32,
    /// As uploaded, with no padding between rows.
    pub bytes: Rc<[u8]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FixedFunction {
    pub modelview: Mat4,
    pub projection: Mat4,
    pub texture_matrices: [Mat4; 2],
    pub texture_modes: [u32; 2],
    /// `None` if it is undefined, or the colour array replaces it.
    pub color: Option<Vec4>,
    pub lighting: bool,
    /// Those that shine: none without `lighting`.
    pub lights: Vec<Light>,
    pub scene_ambient: Vec4,
    pub two_sided: bool,
    pub normalize: bool,
    pub rescale_normal: bool,
    pub color_material: bool,
    /// This and `diffuse` are `None` if they are undefined.
    pub ambient: Option<Vec4>,
    pub diffuse: Option<Vec4>,
    pub specular: Vec4,
    pub emission: Vec4,
    pub shininess: f32,
    /// The comparison and its reference.
    pub alpha_test: Option<(u32, f32)>,
    pub fog: Option<Fog>,
    pub point_size: f32,
}

/// In eye space.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Light {
    pub position: Vec4,
    pub ambient: Vec4,
    pub diffuse: Vec4,
    pub specular: Vec4,
    pub spot_direction: Vec3,
    pub spot_exponent: f32,
    /// In degrees.
    pub spot_cutoff: f32,
    /// Constant, linear and quadratic.
    pub attenuation: Vec3,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fog {
    pub mode: u32,
    pub color: Vec4,
    pub start: f32,
    pub end: f32,
    pub density: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LiveObjects {
    pub buffers: usize,
    pub textures: usize,
    pub framebuffers: usize,
    pub renderbuffers: usize,
    pub shaders: usize,
    pub programs: usize,
    /// Held by buffers, textures and renderbuffers.
    pub bytes: usize,
}

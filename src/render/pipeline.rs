//! What the front end asks of a back end, in terms that suit both.

use super::gl::{Attribute, Context, GpuChunk, Loader};
use super::pass::Pass;
use super::vertices::Layout;
use crate::graphics::{BillboardExpander, SpriteBatch};
use crate::scene::Slot;
use crate::{Backend, Combine, Error, ErrorKind, Fog, Result, Scene};
use glam::{Mat4, Vec3, Vec4};
use smallvec::SmallVec;

/// A material as it applies to one mesh, with every value in the range that GL allows.
///
/// A vertex's colour is `emissive + v * (ambient + diffuse) + specular`, where `v` is the mesh's
/// own colour, or `v * color` if it is unlit. Textures apply after that, and fog last.
#[derive(Clone, Debug)]
pub(super) struct MaterialState {
    pub color: Vec4,
    pub has_vertex_colors: bool,
    pub reflectance: Option<Reflectance>,
    /// One for each texture unit in use, which is bound already.
    pub stages: SmallVec<[Stage; 2]>,
    /// The least alpha that is drawn.
    pub cutoff: Option<f32>,
    /// The fog, with the colour that it has for this material.
    pub fog: Option<(Fog, Vec4)>,
    pub point_size: Option<f32>,
    pub sprite_batch: Option<SpriteBatch>,
    pub has_palette: bool,
}

impl MaterialState {
    pub fn is_point_sprites(&self) -> bool {
        self.sprite_batch.is_some() && self.point_size.is_some()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Reflectance {
    /// The scene's ambient light as the surface reflects it.
    pub ambient: Vec3,
    pub specular: Vec3,
    pub shininess: f32,
    pub emissive: Vec3,
    pub lights_back_faces: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    pub input: Attribute,
    /// From the input to projective texture coordinates.
    pub matrix: Mat4,
    pub combine: Combine,
}

/// A back end. Each call sets only the state that differs.
pub(super) trait BackEnd {
    /// Whether the CPU has to place a swarm, and put a material's alpha into a mesh's colours.
    fn is_fixed_function(&self) -> bool;

    /// Compiles what a look needs, if anything.
    fn preload(&mut self, _pass: &Pass, _look: &MaterialState) -> Result<()> {
        Ok(())
    }

    fn set_material(
        &mut self,
        context: &mut Context,
        pass: &Pass,
        material: &MaterialState,
    ) -> Result<()>;
    /// Follows `set_material`.
    /// The matrices take the mesh to the camera's space, and to clip space.
    fn set_transform(
        &mut self,
        pass: &Pass,
        matrices: &[Mat4; 2],
        expander: Option<&BillboardExpander>,
    );
    /// Gives each copy of a mesh the matrix of one node. A fixed-function back end is never asked.
    fn set_palette(&mut self, _scene: &Scene, _nodes: &[Slot]) {}
    /// Follows `set_material`.
    fn set_vertices(&mut self, context: &mut Context, chunk: &GpuChunk, layout: Layout);
}

/// The back ends of this build, the better one first.
pub(crate) const BACKENDS: &[Backend] = &[
    #[cfg(feature = "gles2")]
    Backend::Gles2,
    #[cfg(feature = "gles1")]
    Backend::Gles1,
];

pub(crate) fn absent(backend: Backend) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format!("this build has no {backend} back end"),
        format!("build with the cargo feature `{backend}`, or run with `--backend auto`"),
    )
}

pub(super) fn open(
    backend: Backend,
    loader: Loader,
    context: &Context,
) -> Result<Box<dyn BackEnd>> {
    let _ = (loader, context);
    match backend {
        #[cfg(feature = "gles1")]
        Backend::Gles1 => Ok(Box::new(super::gles1::FixedFunction::new(loader, context)?)),
        #[cfg(feature = "gles2")]
        Backend::Gles2 => Ok(Box::new(super::gles2::Programmable::new(loader, context)?)),
        #[allow(unreachable_patterns, reason = "reached in a build that lacks a back end")]
        _ => Err(absent(backend)),
    }
}

//! What each of the two APIs does in its own way.

use super::gl::{Context, FunctionLoader, GpuChunk};
use super::material_state::MaterialState;
use super::vertices::Layout;
use crate::graphics::{BillboardExpander, GpuSkin};
use crate::render::draw_list::{Instance, PassConstants};
use crate::{Backend, Error, ErrorKind, Result};
use glam::Mat4;

/// Each call sets only the state that differs.
pub(super) trait BackEnd {
    /// Whether the CPU has to expand billboards, and put a material's alpha into a mesh's colours.
    fn is_fixed_function(&self) -> bool;

    /// Makes the shader or the tables that a material needs.
    fn preload(&mut self, context: &mut Context, material: &MaterialState) -> Result<()>;

    fn shader_count(&self) -> usize {
        0
    }

    /// How many more matrices its uniforms hold than ES 2.0 promises. `None` if it cannot skin.
    fn spare_matrices(&self) -> Option<usize> {
        None
    }

    /// Frees the programs of users' shaders that have been dropped.
    fn free_dropped(&mut self) {}

    fn set_material(
        &mut self,
        context: &mut Context,
        pass: &PassConstants,
        material: &MaterialState,
    ) -> Result<()>;
    /// Follows `set_material`. The matrices take the mesh to the camera's space, and to clip space.
    fn set_transform(
        &mut self,
        context: &mut Context,
        matrices: &[Mat4; 2],
        expander: Option<&BillboardExpander>,
    );
    /// Follows `set_material` for a user's shader, which works in the world. `set_transform` then starts from there.
    fn set_model(&mut self, _model: &Mat4) {}
    /// Gives each copy of a mesh its matrix. A fixed-function back end is never asked.
    fn set_instances(&mut self, _instances: &[Instance]) {}
    fn set_skin(&mut self, _skin: &GpuSkin) {}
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
    loader: FunctionLoader,
    context: &mut Context,
) -> Result<Box<dyn BackEnd>> {
    let _ = (loader, &context);
    match backend {
        #[cfg(feature = "gles1")]
        Backend::Gles1 => Ok(Box::new(super::gles1::FixedFunction::new(loader, context)?)),
        #[cfg(feature = "gles2")]
        Backend::Gles2 => Ok(Box::new(super::gles2::Programmable::new(loader, context)?)),
        #[allow(unreachable_patterns, reason = "reached in a build that lacks a back end")]
        _ => Err(absent(backend)),
    }
}

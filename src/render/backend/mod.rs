//! Turns draw lists into GL calls, on ES 1.1 or ES 2.0. It knows nothing of scenes.

mod back_end;
mod binding;
mod cached;
pub(super) mod gl;
#[cfg(feature = "gles1")]
mod gles1;
#[cfg(feature = "gles2")]
mod gles2;
mod lightmaps;
mod material_state;
mod pixels;
mod premultiplied;
mod rehearsal;
mod shadows;
mod stats;
mod submit;
mod vertices;

use crate::{Backend, ColorBits, Result};
use back_end::BackEnd;
pub(crate) use back_end::{BACKENDS, absent};
pub(super) use gl::TargetCopy;
use gl::{Context, Meshes, Textures};
pub(crate) use gl::{DriverReport, FunctionLoader};
use material_state::JOINT_STEP;
pub(super) use material_state::SPHERE_MAP;
pub use stats::Stats;

/// What a run is held to, beyond what its driver can do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub largest_texture: u32,
    pub hidden_extensions: &'static [&'static str],
}

impl Limits {
    pub const NONE: Self = Self { largest_texture: u32::MAX, hidden_extensions: &[] };
}

/// A GL context with all that lives in it. A lost one is simply replaced.
pub(super) struct Gpu {
    pub context: Context,
    pub textures: Textures,
    pub meshes: Meshes,
    back_end: Box<dyn BackEnd>,
    rehearsed: Vec<rehearsal::Pipeline>,
}

impl Gpu {
    pub fn new(
        backend: Backend,
        loader: FunctionLoader,
        texture_bits: ColorBits,
        limits: &Limits,
    ) -> Result<Self> {
        let mut context = Context::new(backend, loader, limits)?;
        let back_end = back_end::open(backend, loader, &mut context)?;
        Ok(Self {
            context,
            textures: Textures::new(texture_bits),
            meshes: Meshes::default(),
            back_end,
            rehearsed: Vec::new(),
        })
    }

    pub fn is_fixed_function(&self) -> bool {
        self.back_end.is_fixed_function()
    }

    /// How many lights a draw can have.
    pub fn most_lights(&self) -> usize {
        if self.is_fixed_function() {
            self.context.fixed_lights
        } else {
            super::draw_list::MAX_LIGHTS
        }
    }

    /// The most joints that it skins by, with lamps or over four suns or without.
    pub fn most_joints(&self, has_many_lights: bool) -> usize {
        self.back_end.spare_matrices().map_or(0, |spare| {
            let room = material_state::instances_a_draw(0, has_many_lights, false) + spare;
            room.min(material_state::MOST_JOINTS) / JOINT_STEP * JOINT_STEP
        })
    }

    /// Frees what has been dropped, and counts afresh.
    pub fn begin_frame(&mut self) {
        self.back_end.free_dropped();
        self.meshes.free_dropped(&mut self.context);
        self.textures.free_dropped(&mut self.context);
        self.context.stats = Stats { gpu_bytes: self.context.stats.gpu_bytes, ..Stats::default() };
    }
}

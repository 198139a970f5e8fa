//! The hot loops. Those that feed only the picture may round differently from CPU to CPU.
//! They use nothing else of the crate, so that `benches/kernels` can build them alone for ARM.

#[macro_use]
#[path = "neon/layout.rs"]
mod layout;
mod affine;
#[cfg(test)]
mod affine_tests;
mod cull;
#[cfg_attr(not(feature = "audio"), allow(dead_code))]
mod filter;
#[cfg_attr(not(feature = "audio"), allow(dead_code))]
mod mix;
#[cfg(target_arch = "arm")]
mod neon;
mod particles;
mod skin;
mod sprites;
#[cfg(test)]
mod tests;
mod transform;
#[cfg(target_pointer_width = "64")]
mod wide;

pub(crate) use cull::Planes;
#[cfg_attr(not(feature = "audio"), allow(unused_imports))]
pub(crate) use filter::{Filters, STEP_BITS, Stretch};
#[cfg_attr(not(feature = "audio"), allow(unused_imports))]
pub(crate) use mix::{BUS_BITS, GAIN_BITS};
pub(crate) use particles::{Integration, Particle, Ramp, SpritesMut};
pub(crate) use skin::Influence;
pub(crate) use sprites::{Expansion, Shape, Sprites, Sway, Thinning, Tiling};
pub(crate) use transform::transform_vertices;

/// Adding this to a float below 2^22 rounds it, and leaves the integer in the sum's low bits.
/// `round` and `floor` are library calls on these CPUs.
const ROUNDER: f32 = 12_582_912.0;

/// The instruction set that a kernel runs with. Each kernel is a method.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unit {
    #[cfg_attr(target_pointer_width = "64", allow(dead_code, reason = "only tests choose it"))]
    Scalar,
    #[cfg(target_arch = "arm")]
    Neon(neon::Neon),
    /// SSE2 or AArch64's NEON.
    #[cfg(target_pointer_width = "64")]
    Wide,
}

impl Unit {
    /// The fastest that this CPU has.
    #[inline]
    pub fn best() -> Self {
        cfg_select! {
            target_arch = "arm" => neon::Neon::detect().map_or(Self::Scalar, Self::Neon),
            target_pointer_width = "64" => Self::Wide,
            _ => Self::Scalar,
        }
    }
}

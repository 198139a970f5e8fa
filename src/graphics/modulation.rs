//! What a node does to the look of its materials.

use glam::{Vec3, Vec4};

/// In bytes, so that nodes that look alike compare equal and share draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, align(4))]
pub(crate) struct Modulation {
    pub tint: [u8; 3],
    pub opacity: u8,
    /// A colour, and how much of it covers the surface.
    pub flash: [u8; 4],
}

impl Default for Modulation {
    fn default() -> Self {
        Self::NONE
    }
}

impl Modulation {
    pub const NONE: Self = Self { tint: [u8::MAX; 3], opacity: u8::MAX, flash: [0; 4] };

    /// Tints and opacities multiply, and the stronger flash shows.
    pub fn within(self, outer: Self) -> Self {
        let product = |a: u8, b: u8| ((u16::from(a) * u16::from(b) + 127) / 255) as u8;
        Self {
            tint: [0, 1, 2].map(|at| product(self.tint[at], outer.tint[at])),
            opacity: product(self.opacity, outer.opacity),
            flash: if self.flash[3] > outer.flash[3] { self.flash } else { outer.flash },
        }
    }

    pub fn is_faded(self) -> bool {
        self.opacity < u8::MAX
    }

    pub fn casts_shadow(self) -> bool {
        self.opacity > u8::MAX / 2
    }

    pub fn tint(self) -> Vec3 {
        Vec3::from(self.tint.map(f32::from)) / 255.0
    }

    pub fn opacity(self) -> f32 {
        f32::from(self.opacity) / 255.0
    }

    pub fn flash(self) -> Option<Vec4> {
        (self.flash[3] > 0).then(|| Vec4::from(self.flash.map(f32::from)) / 255.0)
    }
}

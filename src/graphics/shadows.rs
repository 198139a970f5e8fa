//! The settings of the sun's shadows.

/// How far the sun's shadows reach, and how fine they are. [`NodeMut::set_casts_shadow`](crate::NodeMut::set_casts_shadow)
/// chooses what casts them.
///
/// ```
/// # use palmlight::*;
/// # let mut scene = Scene::new();
/// scene.set_shadows(Shadows::new().with_distance(40.0).with_resolution(1024));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadows {
    pub(crate) distance: f32,
    pub(crate) resolution: u32,
    pub(crate) taps: u8,
}

impl Default for Shadows {
    fn default() -> Self {
        Self::new()
    }
}

impl Shadows {
    /// They reach 24 metres, with a shadow map of 512 texels a side.
    pub const fn new() -> Self {
        Self { distance: 24.0, resolution: 512, taps: 4 }
    }

    /// Sets how far from the camera they have faded out. Less is sharper, and it may be infinite. Casters
    /// that all fit in so much room have their shadows at any distance.
    #[must_use]
    pub fn with_distance(self, metres: f32) -> Self {
        Self { distance: metres.max(0.01), ..self }
    }

    /// Sets in how many draws ES 1.1 darkens each surface that a shadow falls on: 4 at first, 2, or 1 for hard edges.
    #[must_use]
    pub fn with_taps(self, taps: u32) -> Self {
        Self { taps: 1 << taps.clamp(1, 4).ilog2(), ..self }
    }

    /// Sets the side of the shadow map, which is rounded up to a power of two from 64 to 2048.
    #[must_use]
    pub fn with_resolution(self, texels: u32) -> Self {
        Self { resolution: texels.clamp(64, 2048).next_power_of_two(), ..self }
    }
}

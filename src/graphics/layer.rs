//! Texture layers: a texture, where it lies, and what it does to the colour beneath.

use super::{AlphaMode, Filter, Mesh, Texture, Wrap};
use glam::{Affine2, Vec2};

/// One of a material's two texture layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LayerSlot {
    /// Applied to the lit colour.
    First,
    /// Applied to the result of the first.
    Second,
}

/// Where a layer's texture coordinates come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UvSource {
    /// The mesh's first set.
    First,
    /// The mesh's second set, or its first if it has only one.
    Second,
    /// The pixel's place in the viewport. This is how a mirror shows its reflection.
    Screen,
    /// The way that the surface faces the camera. The texture is a picture of a ball, whose look the surface takes on.
    SphereMap,
}

/// How a layer changes the colour beneath it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Combine {
    /// Multiplies it.
    Multiply,
    /// Multiplies and doubles it, so that mid grey changes nothing: for detail and light maps.
    Detail,
    /// Adds to it.
    Add,
    /// Covers it, as far as the texture is opaque, and leaves its alpha alone.
    Decal,
}

/// A texture as a material uses it.
///
/// ```
/// # use palmlight::*;
/// # let grain = Texture::from_fn(2, 2, |_, _| Color::gray(0.5))?;
/// let tiled = Layer::new(&grain).with_transform(Affine2::from_scale(Vec2::splat(8.0)));
/// let material = Material::lit(Color::GREEN).with_layer(LayerSlot::First, tiled);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub(crate) texture: Texture,
    pub(crate) transform: Affine2,
    pub(crate) uv_source: UvSource,
    pub(crate) combine: Combine,
}

impl Layer {
    /// A layer that multiplies, placed by the mesh's first texture coordinates.
    /// It is left out on a mesh that has none.
    pub fn new(texture: &Texture) -> Self {
        Self {
            texture: texture.clone(),
            transform: Affine2::IDENTITY,
            uv_source: UvSource::First,
            combine: Combine::Multiply,
        }
    }

    /// Sets the texture matrix, which the coordinates pass through.
    #[must_use]
    pub fn with_transform(self, transform: Affine2) -> Self {
        Self { transform, ..self }
    }

    /// Sets where the coordinates come from.
    #[must_use]
    pub fn with_uv_source(self, uv_source: UvSource) -> Self {
        Self { uv_source, ..self }
    }

    /// Sets how the layer changes the colour beneath it.
    #[must_use]
    pub fn with_combine(self, combine: Combine) -> Self {
        Self { combine, ..self }
    }

    /// The texture.
    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    /// The texture matrix.
    pub fn transform(&self) -> Affine2 {
        self.transform
    }

    /// The least alpha of its own that can be drawn, in a cut-out.
    pub(crate) fn cutoff(&self, alpha_mode: AlphaMode) -> Option<u8> {
        match alpha_mode {
            AlphaMode::Cutout(cutoff) if self.combine != Combine::Decal => {
                Some((cutoff * 255.0).ceil() as u8)
            }
            _ => None,
        }
    }

    /// Whether it is pixel art that would have to be resized in order to wrap, which a mesh never
    /// makes it do. Clamped, it keeps its texels as they are.
    pub(crate) fn is_better_clamped(&self, mesh: &Mesh) -> bool {
        let (sampler, size) = (self.texture.sampler(), self.texture.size());
        let stays_within =
            |corner| (self.transform.transform_point2(corner) - 0.5).abs().max_element() <= 0.5001;
        sampler.filter == Filter::Nearest
            && !(size.x.is_power_of_two() && size.y.is_power_of_two())
            && (self.uv_source, sampler.wrap == [Wrap::Clamp; 2]) == (UvSource::First, false)
            && [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].into_iter().all(stays_within)
            && mesh.has_unit_uvs()
    }
}

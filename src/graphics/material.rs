//! Materials: how a surface takes light, textures and transparency.

use super::{Color, Filter, Mesh, Opacity, Texture, Wrap};
use crate::Extras;
use glam::{Affine2, Vec2};
use std::sync::Arc;

/// What a surface's alpha does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing. This is the fastest.
    Opaque,
    /// Pixels with less alpha than this are left out, and the rest are opaque.
    Cutout(f32),
    /// The surface is mixed with what lies behind it. Such nodes are drawn last, far ones first.
    /// Its solid parts hide what is behind them, whatever that order.
    Blend,
    /// Soft edges with no sorting, for leaves. Pixels that are at least 95% opaque are drawn first,
    /// and write depth; a second pass blends the fringe. [`AlphaMode::Cutout`] costs half as much.
    TwoPass,
    /// The surface adds its light to what lies behind it, as a flame does.
    Additive,
}

/// Which faces of a triangle are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sides {
    /// The one whose corners run counter-clockwise.
    Front,
    /// The other one, lit as such: the inside of a room.
    Back,
    /// Both, each lit from its own side.
    Both,
}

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

/// The look of a surface. Cloning one is cheap; changing one leaves its clones as they were.
///
/// ```
/// use palmlight::{AlphaMode, Color, Material};
///
/// let glass = Material::lit(Color::rgba(0.6, 0.8, 1.0, 0.3))
///     .with_specular(Color::WHITE, 60.0)
///     .with_alpha_mode(AlphaMode::Blend);
/// assert!(glass.is_lit());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Material(Arc<Surface>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Surface {
    pub color: Color,
    pub shading: Shading,
    /// `None` follows the colour.
    pub ambient: Option<Color>,
    pub specular: Color,
    pub shininess: f32,
    pub emissive: Color,
    pub layers: [Option<Layer>; 2],
    pub alpha_mode: AlphaMode,
    pub sides: Sides,
    pub point_size: f32,
    pub depth_bias: f32,
    pub render_order: i8,
    pub has_fog: bool,
    /// It lies on another surface, so it writes no depth and keeps the order of adding.
    pub is_decal: bool,
    /// Its meshes have only small triangles near the camera, so fog at their vertices is right.
    pub is_finely_meshed: bool,
    pub extras: Extras,
}

impl Surface {
    /// Of all that gives it alpha, on a mesh.
    pub fn opacity(&self, mesh: &Mesh) -> Opacity {
        if self.color.a < Opacity::SOLID_ALPHA {
            return Opacity::NowhereSolid;
        }
        let layers = self.layers.iter().flatten().filter(|layer| layer.combine != Combine::Decal);
        layers.map(|layer| layer.texture.image().opacity()).fold(mesh.opacity(), Opacity::min)
    }

    pub fn unlit(color: Color) -> Self {
        Self {
            color,
            shading: Shading::Unlit,
            ambient: None,
            specular: Color::BLACK,
            shininess: 1.0,
            emissive: Color::BLACK,
            layers: [None, None],
            alpha_mode: AlphaMode::Opaque,
            sides: Sides::Front,
            point_size: 1.0,
            depth_bias: 0.0,
            render_order: 0,
            has_fog: true,
            is_decal: false,
            is_finely_meshed: false,
            extras: Extras::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shading {
    Unlit,
    Lit,
}

impl Material {
    /// A surface that shows its colour whatever the light.
    pub fn unlit(color: Color) -> Self {
        Self(Arc::new(Surface::unlit(color)))
    }

    /// A matt surface that reflects this colour of the scene's light.
    pub fn lit(color: Color) -> Self {
        Self(Arc::new(Surface { shading: Shading::Lit, ..Surface::unlit(color) }))
    }

    fn with(mut self, change: impl FnOnce(&mut Surface)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Sets how much ambient light a lit surface reflects, if that is not its colour.
    #[must_use]
    pub fn with_ambient(self, ambient: Color) -> Self {
        self.with(|surface| surface.ambient = Some(ambient))
    }

    /// Gives a lit surface highlights. `shininess` runs from 1, broad, to 128, tight.
    #[must_use]
    pub fn with_specular(self, specular: Color, shininess: f32) -> Self {
        self.with(|surface| {
            (surface.specular, surface.shininess) = (specular, 128f32.min(shininess.max(1.0)));
        })
    }

    /// Makes a lit surface glow. It lights nothing else.
    #[must_use]
    pub fn with_emissive(self, emissive: Color) -> Self {
        self.with(|surface| surface.emissive = emissive)
    }

    /// Multiplies the colour by a texture, as the first layer.
    #[must_use]
    pub fn with_texture(self, texture: &Texture) -> Self {
        self.with_layer(LayerSlot::First, Layer::new(texture))
    }

    /// Sets a texture layer.
    #[must_use]
    pub fn with_layer(self, slot: LayerSlot, layer: Layer) -> Self {
        self.with(|surface| surface.layers[slot as usize] = Some(layer))
    }

    /// Sets what alpha does.
    #[must_use]
    pub fn with_alpha_mode(self, alpha_mode: AlphaMode) -> Self {
        self.with(|surface| surface.alpha_mode = alpha_mode)
    }

    /// Sets which faces are drawn.
    #[must_use]
    pub fn with_sides(self, sides: Sides) -> Self {
        self.with(|surface| surface.sides = sides)
    }

    /// Sets the width in pixels of a mesh's points, as far as the driver allows.
    #[must_use]
    pub fn with_point_size(self, pixels: f32) -> Self {
        self.with(|surface| surface.point_size = 1024f32.min(pixels.max(1.0)))
    }

    /// Makes it win over surfaces in the same plane that have less, as a poster does over its wall.
    /// Each whole step is enough for that. It runs from -100 to 100, and starts at 0.
    #[must_use]
    pub fn with_depth_bias(self, steps: f32) -> Self {
        self.with(|surface| {
            surface.depth_bias = if steps.is_nan() { 0.0 } else { steps.clamp(-100.0, 100.0) }
        })
    }

    /// Draws it after those of a lower order, however far away each is. It starts at 0. Blended
    /// surfaces still come after all solid ones.
    #[must_use]
    pub fn with_render_order(self, order: i8) -> Self {
        self.with(|surface| surface.render_order = order)
    }

    /// Keeps fog off it, as for a beacon or a painted horizon.
    #[must_use]
    pub fn without_fog(self) -> Self {
        self.with(|surface| surface.has_fog = false)
    }

    pub(crate) fn finely_meshed(self) -> Self {
        self.with(|surface| surface.is_finely_meshed = true)
    }

    pub(crate) fn into_decal(self, beneath: Option<&Self>) -> Self {
        // The renderer gives what is not opaque up to half a step of its own.
        let bias = beneath.map_or(0.0, |it| {
            it.0.depth_bias + 0.5 * f32::from(it.0.alpha_mode != AlphaMode::Opaque)
        });
        self.with(|surface| {
            (surface.is_decal, surface.depth_bias) = (true, surface.depth_bias + bias);
            if matches!(surface.alpha_mode, AlphaMode::Opaque | AlphaMode::TwoPass) {
                surface.alpha_mode = AlphaMode::Blend;
            }
        })
    }

    /// Changes the colour.
    pub fn set_color(&mut self, color: Color) {
        Arc::make_mut(&mut self.0).color = color;
    }

    /// Changes the texture matrix of a layer, if the material has that layer.
    pub fn set_texture_transform(&mut self, slot: LayerSlot, transform: Affine2) {
        if let Some(layer) = &mut Arc::make_mut(&mut self.0).layers[slot as usize] {
            layer.transform = transform;
        }
    }

    /// The colour.
    pub fn color(&self) -> Color {
        self.0.color
    }

    /// Whether light affects the surface.
    pub fn is_lit(&self) -> bool {
        self.0.shading == Shading::Lit
    }

    /// A texture layer, if it is set.
    pub fn layer(&self, slot: LayerSlot) -> Option<&Layer> {
        self.0.layers[slot as usize].as_ref()
    }

    /// What alpha does.
    pub fn alpha_mode(&self) -> AlphaMode {
        self.0.alpha_mode
    }

    /// Which faces are drawn.
    pub fn sides(&self) -> Sides {
        self.0.sides
    }

    /// What its model's file says of it.
    pub fn extras(&self) -> &Extras {
        &self.0.extras
    }

    #[cfg(feature = "gltf")]
    pub(crate) fn with_extras(self, extras: Extras) -> Self {
        self.with(|surface| surface.extras = extras)
    }

    pub(crate) fn surface(&self) -> &Surface {
        &self.0
    }
}

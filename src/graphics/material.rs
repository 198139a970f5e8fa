//! Materials: how a surface takes light, textures and transparency.

use super::{Color, Combine, Layer, LayerSlot, Mesh, Opacity, Shader, Texture, Uniform, UvSource};
use crate::{ColorBits, Error, Extras, Result};
use glam::Affine2;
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
    /// Half the light that falls on it. Its alpha is what is left of that in a baked sun's shadow.
    pub lightmap: Option<Layer>,
    pub alpha_mode: AlphaMode,
    pub sides: Sides,
    pub point_size: f32,
    pub depth_bias: f32,
    pub render_order: i8,
    pub has_fog: bool,
    /// `None` leaves it to the kind of shadow and of surface.
    pub receives_shadows: Option<bool>,
    /// How much of the surroundings it mirrors.
    pub reflection: f32,
    pub shader: Option<Shader>,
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

    pub fn is_sphere_mapped(&self) -> bool {
        self.is_reflective()
            || self.layers.iter().flatten().any(|it| it.uv_source == UvSource::SphereMap)
    }

    pub fn is_reflective(&self) -> bool {
        // An integer test, which a small CPU does sooner.
        self.reflection.to_bits() != 0 && self.lightmap.is_none()
    }

    /// Its layers and its lightmap.
    pub fn all_layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().chain([&self.lightmap]).flatten()
    }

    pub fn receives_sun_shadows(&self) -> bool {
        self.receives_shadows.unwrap_or(self.shading == Shading::Lit)
    }

    /// Whether it may have pixels that stop the sun.
    pub fn can_cast_shadow(&self) -> bool {
        match self.alpha_mode {
            _ if self.is_decal => false,
            AlphaMode::Opaque | AlphaMode::Cutout(_) => true,
            AlphaMode::Blend | AlphaMode::TwoPass => self.color.a >= Opacity::CASTING_ALPHA,
            AlphaMode::Additive => false,
        }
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
            lightmap: None,
            alpha_mode: AlphaMode::Opaque,
            sides: Sides::Front,
            point_size: 1.0,
            depth_bias: 0.0,
            render_order: 0,
            has_fog: true,
            receives_shadows: None,
            reflection: 0.0,
            shader: None,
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

    /// Gives it baked light, in place of the scene's ambient light and of any reflection. The mesh's second UVs place
    /// it, and mid grey shows the surface in its own colour. Lamps and suns still add to a lit material.
    #[must_use]
    pub fn with_lightmap(self, lightmap: &Texture) -> Self {
        self.with_lightmap_layer(Layer::new(lightmap).with_uv_source(UvSource::Second))
    }

    pub(crate) fn with_lightmap_layer(self, mut layer: Layer) -> Self {
        // It is doubled, so sixteen bits would show as bands.
        layer.texture = layer.texture.with_bits(ColorBits::ThirtyTwo);
        self.with(|surface| surface.lightmap = Some(layer))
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

    /// Sets whether fog covers it, as it does at first. Keep it off a beacon or a painted horizon.
    #[must_use]
    pub fn with_fog(self, has_fog: bool) -> Self {
        self.with(|surface| surface.has_fog = has_fog)
    }

    /// Sets whether shadows fall on it. Otherwise the sun's fall on lit surfaces, and blob shadows on all.
    #[must_use]
    pub fn with_shadows(self, receives: bool) -> Self {
        self.with(|surface| surface.receives_shadows = Some(receives))
    }

    /// Makes it mirror the scene's [`Skybox`](crate::Skybox), or a photographer's studio if there is none.
    /// `amount` runs from 0 to 1, which is chrome. Its colour tints what it mirrors, as a metal's does.
    #[must_use]
    pub fn with_reflection(self, amount: f32) -> Self {
        self.with(|surface| surface.reflection = if amount > 0.0 { amount.min(1.0) } else { 0.0 })
    }

    /// Has a shader move its vertices and colour its pixels, with the uniforms that the shader has now.
    /// ES 1.1 draws the material without it.
    #[must_use]
    pub fn with_shader(self, shader: &Shader) -> Self {
        self.with(|surface| surface.shader = Some(shader.clone()))
    }

    /// Changes a uniform of its shader. Fails as [`Shader::set_uniform`] does, or if it has no shader.
    pub fn set_uniform(&mut self, name: &str, value: impl Into<Uniform>) -> Result<()> {
        let shader = Arc::make_mut(&mut self.0).shader.as_mut().ok_or_else(|| {
            let cause = format!("the material has no shader, and so no uniform `{name}`");
            Error::argument(cause, "give it one with `Material::with_shader`")
        })?;
        shader.set_uniform(name, value)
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

    /// Its lightmap, if it has one.
    pub fn lightmap(&self) -> Option<&Texture> {
        self.0.lightmap.as_ref().map(Layer::texture)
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

    pub(crate) fn with_extras(self, extras: Extras) -> Self {
        self.with(|surface| surface.extras = extras)
    }

    pub(crate) fn surface(&self) -> &Surface {
        &self.0
    }
}

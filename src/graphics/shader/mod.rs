//! Users' shaders: their source, and the values of their uniforms.

// Only the ES 2.0 back end compiles one.
#![cfg_attr(not(feature = "gles2"), allow(dead_code, unused_imports))]

mod limits;
mod source;
#[cfg(test)]
mod tests;
mod tokens;

use super::{Color, Texture};
use crate::{Error, Result, math};
use glam::{Vec2, Vec3, Vec4};
pub(crate) use source::{
    FIRST_UNIT, MAX_TEXTURES, MAX_VALUES, RENAMED, ShaderSource, StageText, Uses,
};
use std::fmt;
use std::sync::Arc;

/// GLSL ES 1.00 that moves vertices, colours pixels, or both, with the values of its uniforms. It serves a
/// [material](crate::Material::with_shader) or the [whole screen](crate::Frame::apply_effect).
/// Cloning one is cheap. The clones share its compiled code, and each has its own uniforms.
///
/// ```
/// use palmlight::{Color, Material, Shader};
///
/// let source = "
///     uniform float height;
///     void vertex(inout Vertex v) { v.position.y += height * sin(time + v.position.x); }
///     vec4 pixel(Pixel p) { return p.color * (0.8 + p.position.y); }";
/// let waves = Shader::from_source("waves", source)?.with_uniform("height", 0.2)?;
/// let water = Material::lit(Color::BLUE).with_shader(&waves);
/// # Ok::<(), palmlight::Error>(())
/// ```
///
/// `docs/shaders.md` lists what `Vertex` and `Pixel` hold.
#[derive(Clone, PartialEq)]
pub struct Shader(Arc<Settings>);

#[derive(Clone)]
struct Settings {
    source: Arc<ShaderSource>,
    values: [Vec4; MAX_VALUES],
    textures: [Option<Texture>; MAX_TEXTURES],
    margin: f32,
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && (&self.values, &self.textures, self.margin)
                == (&other.values, &other.textures, other.margin)
    }
}

/// The value of a shader's uniform. Each of these types converts into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Uniform {
    /// For a `float`.
    Float(f32),
    /// For a `vec2`.
    Vec2(Vec2),
    /// For a `vec3`.
    Vec3(Vec3),
    /// For a `vec4`.
    Vec4(Vec4),
    /// For a `vec3` or a `vec4`.
    Color(Color),
    /// For a `sampler2D`.
    Texture(Texture),
}

macro_rules! conversions {
    ($($variant:ident: $type:ty),*) => {$(
        impl From<$type> for Uniform {
            fn from(value: $type) -> Self {
                Self::$variant(value.to_owned())
            }
        }
    )*};
}
conversions!(Float: f32, Vec2: Vec2, Vec3: Vec3, Vec4: Vec4, Color: Color, Texture: &Texture);

impl Shader {
    /// From its text. `name` stands for the file in messages.
    ///
    /// Fails, with the line, for what ES 2.0 does not promise that every GPU can do. The driver finds other
    /// mistakes when the shader is first drawn or [preloaded](crate::App::preload).
    pub fn from_source(name: &str, source: &str) -> Result<Self> {
        let source = Arc::new(ShaderSource::parse(name, source)?);
        let margin = f32::from(source.vertex.is_some());
        let (values, textures) = Default::default();
        Ok(Self(Arc::new(Settings { source, values, textures, margin })))
    }

    /// As [`Shader::set_uniform`].
    pub fn with_uniform(mut self, name: &str, value: impl Into<Uniform>) -> Result<Self> {
        self.set_uniform(name, value).map(|()| self)
    }

    /// Changes a uniform. Numbers start at zero, and a texture has to be set before drawing.
    ///
    /// Fails if the shader declares no such uniform, if its type is another, or if a number is not finite.
    pub fn set_uniform(&mut self, name: &str, value: impl Into<Uniform>) -> Result<()> {
        self.store(name, value.into()).map_err(|error| error.about(&self.0.source.name))
    }

    fn store(&mut self, name: &str, value: Uniform) -> Result<()> {
        let Settings { source, values, textures, .. } = Arc::make_mut(&mut self.0);
        let (place, declared) = source.uniform(name)?;
        let vector = match (value, declared) {
            (Uniform::Texture(texture), "sampler2D") => {
                textures[place] = Some(texture);
                return Ok(());
            }
            (Uniform::Float(value), "float") => Vec4::splat(value),
            (Uniform::Vec2(value), "vec2") => value.extend(0.0).extend(0.0),
            (Uniform::Vec3(value), "vec3") => value.extend(0.0),
            (Uniform::Vec4(value), "vec4") => value,
            (Uniform::Color(color), "vec3" | "vec4") => color.vec4(),
            (_, declared) => {
                let remedy = match declared {
                    "float" => "give it an `f32`",
                    "vec2" => "give it a `Vec2`",
                    "vec3" => "give it a `Vec3` or a `Color`",
                    "vec4" => "give it a `Vec4` or a `Color`",
                    _ => "give it a `&Texture`",
                };
                let cause =
                    format!("the uniform `{name}` is a {declared}, and was given another type");
                return Err(Error::argument(cause, remedy));
            }
        };
        if !math::is_in_range(vector.as_ref()) {
            let cause = format!("the uniform `{name}` was given NaN, or a number past 1e15");
            return Err(Error::argument(cause, "give it a finite value"));
        }
        values[place] = vector;
        Ok(())
    }

    /// Says how far `vertex` can move a vertex, in metres, so that a mesh is not culled while it shows. It starts at 1.
    #[must_use]
    pub fn with_margin(mut self, metres: f32) -> Self {
        Arc::make_mut(&mut self.0).margin = 1e9f32.min(metres.max(0.0));
        self
    }

    pub(crate) fn source(&self) -> &ShaderSource {
        &self.0.source
    }

    /// One for each that the source declares.
    pub(crate) fn values(&self) -> &[Vec4] {
        &self.0.values[..self.source().values.len()]
    }

    /// One for each that the source declares, or the error that it was never set.
    pub(crate) fn textures(&self) -> impl Iterator<Item = Result<&Texture>> {
        self.source().textures.iter().zip(&self.0.textures).map(|(name, texture)| {
            texture.as_ref().ok_or_else(|| {
                let remedy = format!("call `with_uniform(\"{name}\", &texture)` on the shader");
                Error::argument(format!("the uniform `{name}` has no texture"), remedy)
                    .about(&self.source().name)
            })
        })
    }

    pub(crate) fn margin(&self) -> f32 {
        self.0.margin
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader").field("name", &self.source().name).finish_non_exhaustive()
    }
}

//! A linked shader program, with the values that its uniforms hold.

use super::gl;
use super::shader::{ATTRIBUTES, VECTORS_PER_LIGHT};
use super::variant::Variant;
use super::{shadow, user};
use crate::graphics::Watcher;
use crate::graphics::shader::ShaderSource;
use crate::render::backend::gl::call;
use crate::render::backend::material_state::{MAX_STAGES, MOST_JOINTS};
use crate::render::draw_list::MAX_LIGHTS;
use crate::{Error, Result};
use glam::Vec4;
use std::ffi::CStr;

pub(super) const MAX_LIGHT_VECTORS: usize = MAX_LIGHTS * VECTORS_PER_LIGHT;

/// A uniform of up to `N` vectors, which the program may well lack.
pub(super) struct UniformSlot<const N: usize> {
    location: i32,
    held: [Vec4; N],
}

impl<const N: usize> UniformSlot<N> {
    fn find(gl: &gl::Gles2, program: u32, name: &CStr) -> Self {
        // NaN equals nothing, so the first value is always sent.
        Self {
            location: call!(gl.GetUniformLocation(program, name.as_ptr())),
            held: [Vec4::NAN; N],
        }
    }

    pub fn is_used(&self) -> bool {
        self.location >= 0
    }

    /// The program has to be in use.
    #[inline]
    pub fn set(&mut self, gl: &gl::Gles2, values: &[Vec4]) {
        let held = &mut self.held[..values.len()];
        if self.location >= 0 && held != values {
            held.copy_from_slice(values);
            call!(gl.Uniform4fv(self.location, values.len() as i32, values.as_ptr().cast()));
        }
    }
}

pub(super) struct Program {
    pub variant: Variant,
    pub name: u32,
    /// That of a user's shader.
    pub source: Option<Watcher>,
    /// Whether it reads each of the attributes.
    pub reads: [bool; ATTRIBUTES.len()],
    pub mvp: UniformSlot<4>,
    pub model_view: UniformSlot<3>,
    pub normal: UniformSlot<3>,
    pub color: UniformSlot<1>,
    pub material: UniformSlot<3>,
    pub lights: UniformSlot<MAX_LIGHT_VECTORS>,
    pub uvs: [UniformSlot<3>; MAX_STAGES],
    pub reflection: UniformSlot<1>,
    pub shadow: UniformSlot<{ shadow::VECTORS }>,
    pub shadow_size: UniformSlot<1>,
    pub model: UniformSlot<6>,
    pub values: [UniformSlot<{ user::VECTORS }>; 2],
    pub fog_depth: UniformSlot<1>,
    pub fog_color: UniformSlot<1>,
    pub cutoff: UniformSlot<1>,
    pub point_size: UniformSlot<1>,
    pub matrices: UniformSlot<{ MOST_JOINTS * 3 }>,
    pub sprite_batch: UniformSlot<{ super::sprite_batch::VECTORS }>,
}

impl Program {
    /// Leaves the new program in use.
    pub fn new(gl: &gl::Gles2, variant: Variant, source: Option<&ShaderSource>) -> Result<Self> {
        let name = call!(gl.CreateProgram());
        link(gl, name, &variant, source).inspect_err(|_| call!(gl.DeleteProgram(name)))?;
        call!(gl.UseProgram(name));
        for unit in 0..8 {
            let mut sampler = *b"u_texture0\0";
            sampler[9] += unit;
            let location = call!(gl.GetUniformLocation(name, sampler.as_ptr().cast()));
            if location >= 0 {
                call!(gl.Uniform1i(location, unit.into()));
            }
        }
        let mut matrices = UniformSlot::find(gl, name, c"u_matrices");
        let mut lights = UniformSlot::find(gl, name, c"u_lights");
        // A draw of a few copies or lamps sets only theirs, and an old driver may leave the rest undefined.
        matrices.set(gl, &[Vec4::ZERO; MOST_JOINTS * 3][..variant.matrices() * 3]);
        lights.set(gl, &[Vec4::ZERO; MAX_LIGHT_VECTORS][..variant.lights() * VECTORS_PER_LIGHT]);
        Ok(Self {
            variant,
            name,
            source: source.map(|it| it.identity.watch()),
            reads: ATTRIBUTES.map(|(attribute, _)| variant.reads(attribute)),
            mvp: UniformSlot::find(gl, name, c"u_mvp"),
            model_view: UniformSlot::find(gl, name, c"u_model_view"),
            normal: UniformSlot::find(gl, name, c"u_normal"),
            color: UniformSlot::find(gl, name, c"u_color"),
            material: UniformSlot::find(gl, name, c"u_material"),
            lights,
            uvs: [c"u_uv0", c"u_uv1", c"u_uv2"].map(|uv| UniformSlot::find(gl, name, uv)),
            reflection: UniformSlot::find(gl, name, c"u_reflection"),
            shadow: UniformSlot::find(gl, name, c"u_shadow"),
            shadow_size: UniformSlot::find(gl, name, c"u_shadow_size"),
            model: UniformSlot::find(gl, name, c"u_model"),
            values: [c"u_vertex_values", c"u_pixel_values"]
                .map(|it| UniformSlot::find(gl, name, it)),
            fog_depth: UniformSlot::find(gl, name, c"u_fog_depth"),
            fog_color: UniformSlot::find(gl, name, c"u_fog_color"),
            matrices,
            sprite_batch: UniformSlot::find(gl, name, c"u_billboards"),
            cutoff: UniformSlot::find(gl, name, c"u_cutoff"),
            point_size: UniformSlot::find(gl, name, c"u_point_size"),
        })
    }
}

/// What ES 2.0 promises.
const VARYING_VECTORS: usize = 8;

fn link(
    gl: &gl::Gles2,
    program: u32,
    variant: &Variant,
    source: Option<&ShaderSource>,
) -> Result<()> {
    let sources = variant.sources(source);
    if let Some((source, count)) =
        source.zip(Some(sources.varying_vectors()).filter(|&it| it > VARYING_VECTORS))
    {
        let cause = format!(
            "{}: with this material it needs {count} varyings, and ES 2.0 promises {VARYING_VECTORS}",
            source.name
        );
        let remedy = "read fewer members of `Pixel`, or take a layer, a side or the shadows off the material";
        return Err(Error::argument(cause, remedy));
    }
    let refusal = |log: String, offset| match source {
        Some(source) => user::refusal(source, &log, offset),
        None => {
            let remedy = "use fewer lights, or run with `--backend gles1`";
            Error::display(format!("the GL driver refused a shader: {}", log.trim()), remedy)
        }
    };
    for (kind, stage) in
        [(gl::VERTEX_SHADER, &sources.vertex), (gl::FRAGMENT_SHADER, &sources.fragment)]
    {
        let (text, offset) = stage.text();
        attach(gl, program, kind, &text).map_err(|log| refusal(log, offset))?;
    }
    for (attribute, name) in ATTRIBUTES {
        call!(gl.BindAttribLocation(program, attribute as u32, name.as_ptr()));
    }
    let mut linked = 0;
    call!(gl.LinkProgram(program));
    call!(gl.GetProgramiv(program, gl::LINK_STATUS, &mut linked));
    outcome(linked, |size, length, log| call!(gl.GetProgramInfoLog(program, size, length, log)))
        .map_err(|log| refusal(log, None))
}

/// A failure gives the driver's log.
fn attach(gl: &gl::Gles2, program: u32, kind: u32, text: &str) -> Result<(), String> {
    let (shader, mut compiled) = (call!(gl.CreateShader(kind)), 0);
    call!(gl.ShaderSource(shader, 1, &text.as_ptr().cast(), &(text.len() as i32)));
    call!(gl.CompileShader(shader));
    call!(gl.GetShaderiv(shader, gl::COMPILE_STATUS, &mut compiled));
    let outcome = outcome(compiled, |size, length, log| {
        call!(gl.GetShaderInfoLog(shader, size, length, log))
    });
    call!(gl.AttachShader(program, shader));
    // It lasts for as long as the program does.
    call!(gl.DeleteShader(shader));
    outcome
}

fn outcome(
    status: i32,
    read_log: impl FnOnce(i32, *mut i32, *mut gl::types::GLchar),
) -> Result<(), String> {
    if status != 0 {
        return Ok(());
    }
    let (mut log, mut length) = ([0u8; 1024], 0);
    read_log(log.len() as i32, &mut length, log.as_mut_ptr().cast());
    Err(String::from_utf8_lossy(log.get(..length as usize).unwrap_or_default()).into_owned())
}

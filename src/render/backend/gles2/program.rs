//! A linked shader program, with the values that its uniforms hold.

use super::gl;
use super::shader::{ATTRIBUTES, ShaderText, VECTORS_PER_LIGHT, Variant};
use crate::render::backend::gl::call;
use crate::render::backend::material_state::INSTANCES_A_DRAW;
use crate::render::draw_list::MAX_LIGHTS;
use crate::{Error, Result};
use glam::Vec4;
use std::ffi::CStr;

pub(super) const MAX_LIGHT_VECTORS: usize = MAX_LIGHTS * VECTORS_PER_LIGHT;

/// A uniform of up to `N` vectors, which the program may well lack.
pub(super) struct Uniform<const N: usize> {
    location: i32,
    held: [Vec4; N],
}

impl<const N: usize> Uniform<N> {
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
    /// Whether it reads each of the attributes.
    pub reads: [bool; ATTRIBUTES.len()],
    pub mvp: Uniform<4>,
    pub model_view: Uniform<3>,
    pub normal: Uniform<3>,
    pub color: Uniform<1>,
    pub material: Uniform<3>,
    pub lights: Uniform<MAX_LIGHT_VECTORS>,
    pub uvs: [Uniform<3>; 2],
    pub fog_depth: Uniform<1>,
    pub fog_color: Uniform<1>,
    pub cutoff: Uniform<1>,
    pub point_size: Uniform<1>,
    pub instances: Uniform<{ INSTANCES_A_DRAW * 3 }>,
    pub sprite_batch: Uniform<{ super::sprite_batch::VECTORS }>,
}

impl Program {
    /// Leaves the new program in use.
    pub fn new(gl: &gl::Gles2, variant: Variant) -> Result<Self> {
        let name = call!(gl.CreateProgram());
        link(gl, name, &variant).inspect_err(|_| call!(gl.DeleteProgram(name)))?;
        call!(gl.UseProgram(name));
        for (unit, sampler) in (0..).zip([c"u_texture0", c"u_texture1"]) {
            let location = call!(gl.GetUniformLocation(name, sampler.as_ptr()));
            if location >= 0 {
                call!(gl.Uniform1i(location, unit));
            }
        }
        let mut instances = Uniform::find(gl, name, c"u_instances");
        let mut lights = Uniform::find(gl, name, c"u_lights");
        // A draw of a few copies or lamps sets only theirs, and an old driver may leave the rest undefined.
        instances.set(gl, &[Vec4::ZERO; INSTANCES_A_DRAW * 3][..variant.instances() * 3]);
        lights.set(gl, &[Vec4::ZERO; MAX_LIGHT_VECTORS][..variant.lights() * VECTORS_PER_LIGHT]);
        Ok(Self {
            variant,
            name,
            reads: ATTRIBUTES.map(|(attribute, _)| variant.reads(attribute)),
            mvp: Uniform::find(gl, name, c"u_mvp"),
            model_view: Uniform::find(gl, name, c"u_model_view"),
            normal: Uniform::find(gl, name, c"u_normal"),
            color: Uniform::find(gl, name, c"u_color"),
            material: Uniform::find(gl, name, c"u_material"),
            lights,
            uvs: [c"u_uv0", c"u_uv1"].map(|uv| Uniform::find(gl, name, uv)),
            fog_depth: Uniform::find(gl, name, c"u_fog_depth"),
            fog_color: Uniform::find(gl, name, c"u_fog_color"),
            instances,
            sprite_batch: Uniform::find(gl, name, c"u_billboards"),
            cutoff: Uniform::find(gl, name, c"u_cutoff"),
            point_size: Uniform::find(gl, name, c"u_point_size"),
        })
    }
}

fn link(gl: &gl::Gles2, program: u32, variant: &Variant) -> Result<()> {
    let sources = variant.sources();
    attach(gl, program, gl::VERTEX_SHADER, &sources.vertex)?;
    attach(gl, program, gl::FRAGMENT_SHADER, &sources.fragment)?;
    for (attribute, name) in ATTRIBUTES {
        call!(gl.BindAttribLocation(program, attribute as u32, name.as_ptr()));
    }
    let mut linked = 0;
    call!(gl.LinkProgram(program));
    call!(gl.GetProgramiv(program, gl::LINK_STATUS, &mut linked));
    outcome(linked, |size, length, log| call!(gl.GetProgramInfoLog(program, size, length, log)))
}

fn attach(gl: &gl::Gles2, program: u32, kind: u32, source: &ShaderText) -> Result<()> {
    let (text, shader, mut compiled) = (source.text(), call!(gl.CreateShader(kind)), 0);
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
) -> Result<()> {
    if status != 0 {
        return Ok(());
    }
    let (mut log, mut length) = ([0u8; 1024], 0);
    read_log(log.len() as i32, &mut length, log.as_mut_ptr().cast());
    let log = String::from_utf8_lossy(log.get(..length as usize).unwrap_or_default());
    let remedy = "use fewer lights, or run with `--backend gles1`";
    Err(Error::display(format!("the GL driver refused a shader: {}", log.trim()), remedy))
}

//! Tests of the mock itself, through the generated bindings. Each starts from a correct triangle.

/// Calls GL.
macro_rules! call {
    ($($calls:tt)*) => {{
        // SAFETY: the tests lend the mock as much memory as each call reads or writes.
        unsafe { $($calls)* }
    }};
}

mod rejections;
mod state;

use super::{Driver, MockGl, es1, es2, function, gl};
use crate::Backend;
use crate::render::backend::gl::bindings::framebuffer;
use glam::{Mat4, Vec3};
use std::ffi::CStr;
use std::ptr::null;

const CORNERS: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];
const BOTH: [Backend; 2] = [Backend::Gles1, Backend::Gles2];

const VERTEX: &str = "attribute vec3 a_position;
    uniform vec4 u_mvp[4];
    varying lowp vec4 v_color;
    void main() { v_color = u_mvp[0]; gl_Position = vec4(a_position, 1.0); }";

const FRAGMENT: &str = "precision mediump float;
    varying lowp vec4 v_color;
    void main() { gl_FragColor = v_color; }";

struct Rig {
    api: Backend,
    mock: MockGl,
    gl: gl::Gles2,
    fb: framebuffer::Gles2,
    es1: es1::Gles1,
    es2: es2::Gles2,
}

impl Rig {
    /// Vertices are in buffer 1 and indices in buffer 2. ES 2.0's program is 1.
    fn new(api: Backend, driver: Driver) -> Self {
        let mock = MockGl::new(api, driver);
        let suffix = if api == Backend::Gles1 { "OES" } else { "" };
        let rig = Self {
            api,
            mock,
            gl: gl::Gles2::load_with(function),
            fb: framebuffer::Gles2::load_with(|name| function(&format!("{name}{suffix}"))),
            es1: es1::Gles1::load_with(function),
            es2: es2::Gles2::load_with(function),
        };
        rig.buffer(gl::ARRAY_BUFFER, &CORNERS);
        rig.buffer(gl::ELEMENT_ARRAY_BUFFER, &[2u16, 0, 1]);
        if api == Backend::Gles1 {
            call!(rig.es1.VertexPointer(3, gl::FLOAT, 0, null()));
            call!(rig.es1.EnableClientState(es1::VERTEX_ARRAY));
        } else {
            call!(rig.es2.VertexAttribPointer(0, 3, gl::FLOAT, 0, 0, null()));
            call!(rig.es2.EnableVertexAttribArray(0));
            rig.program_with("", "");
        }
        rig
    }

    fn buffer<T>(&self, target: u32, data: &[T]) {
        let (mut name, size) = (0, size_of_val(data) as isize);
        call!(self.gl.GenBuffers(1, &mut name));
        call!(self.gl.BindBuffer(target, name));
        call!(self.gl.BufferData(target, size, data.as_ptr().cast(), gl::STATIC_DRAW));
    }

    fn shader(&self, stage: u32, source: &str) -> u32 {
        let shader = call!(self.es2.CreateShader(stage));
        call!(self.es2.ShaderSource(shader, 1, &source.as_ptr().cast(), &(source.len() as i32)));
        call!(self.es2.CompileShader(shader));
        shader
    }

    /// Builds and uses a program that has these declarations too.
    fn program_with(&self, vertex: &str, fragment: &str) -> u32 {
        let program = call!(self.es2.CreateProgram());
        for (stage, source) in [
            (gl::VERTEX_SHADER, format!("{VERTEX}\n{vertex}")),
            (gl::FRAGMENT_SHADER, format!("{FRAGMENT}\n{fragment}")),
        ] {
            let shader = self.shader(stage, &source);
            call!(self.es2.AttachShader(program, shader));
            call!(self.es2.DeleteShader(shader));
        }
        call!(self.es2.BindAttribLocation(program, 0, c"a_position".as_ptr()));
        call!(self.es2.BindAttribLocation(program, 1, c"a_normal".as_ptr()));
        call!(self.es2.LinkProgram(program));
        call!(self.es2.UseProgram(program));
        self.uniform(program, c"u_mvp", &Mat4::IDENTITY.to_cols_array());
        program
    }

    fn location(&self, program: u32, name: &CStr) -> i32 {
        call!(self.es2.GetUniformLocation(program, name.as_ptr()))
    }

    fn uniform(&self, program: u32, name: &CStr, values: &[f32]) {
        let count = values.len() as i32 / 4;
        call!(self.es2.Uniform4fv(self.location(program, name), count, values.as_ptr()));
    }

    fn transform(&self, matrix: Mat4) {
        match self.api {
            Backend::Gles1 => call!(self.es1.LoadMatrixf(matrix.to_cols_array().as_ptr())),
            Backend::Gles2 => self.uniform(1, c"u_mvp[0]", &matrix.to_cols_array()),
        }
    }

    /// Makes texture 1 the one that draws sample.
    fn texture(&self, format: u32, width: i32, height: i32, min_filter: u32) {
        let mut name = 0;
        call!(self.gl.GenTextures(1, &mut name));
        call!(self.gl.BindTexture(gl::TEXTURE_2D, name));
        call!(self.gl.TexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MIN_FILTER, min_filter as i32));
        self.level(0, format, width, height);
        if self.api == Backend::Gles1 {
            call!(self.gl.Enable(gl::TEXTURE_2D));
        } else {
            let program = self.program_with("", "uniform sampler2D u_texture0;");
            call!(self.es2.Uniform1i(self.location(program, c"u_texture0"), 0));
        }
    }

    /// The bytes count up from 0.
    fn level(&self, level: i32, format: u32, width: i32, height: i32) {
        let bytes: Vec<u8> = (0..4 * width * height).map(|i| i as u8).collect();
        let (target, kind, pixels) = (gl::TEXTURE_2D, gl::UNSIGNED_BYTE, bytes.as_ptr().cast());
        call!(self.gl.TexImage2D(
            target,
            level,
            format as i32,
            width,
            height,
            0,
            format,
            kind,
            pixels
        ));
    }

    /// Binds a framebuffer that draws to texture 1, and returns its status.
    fn framebuffer(&self, depth_size: i32) -> u32 {
        let (target, kind, mut name) = (gl::FRAMEBUFFER, gl::RENDERBUFFER, 0);
        call!(self.fb.GenFramebuffers(1, &mut name));
        call!(self.fb.BindFramebuffer(target, name));
        call!(self.fb.FramebufferTexture2D(target, gl::COLOR_ATTACHMENT0, gl::TEXTURE_2D, 1, 0));
        call!(self.fb.GenRenderbuffers(1, &mut name));
        call!(self.fb.BindRenderbuffer(kind, name));
        call!(self.fb.RenderbufferStorage(kind, gl::DEPTH_COMPONENT16, depth_size, depth_size));
        call!(self.fb.FramebufferRenderbuffer(target, gl::DEPTH_ATTACHMENT, kind, name));
        call!(self.fb.CheckFramebufferStatus(target))
    }

    fn draw(&self) {
        call!(self.gl.DrawElements(gl::TRIANGLES, 3, gl::UNSIGNED_SHORT, null()));
    }

    fn draw_with_colors(&self) {
        call!(self.es1.ColorPointer(4, gl::UNSIGNED_BYTE, 0, null()));
        call!(self.es1.EnableClientState(es1::COLOR_ARRAY));
        self.draw();
        call!(self.es1.DisableClientState(es1::COLOR_ARRAY));
    }
}

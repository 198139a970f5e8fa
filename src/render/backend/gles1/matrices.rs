//! GL's current matrices. Its stacks are too shallow to rely on, so each is loaded whole.

use super::gl;
use crate::render::backend::cached::Cached;
use crate::render::backend::gl::{Context, call};
use glam::Mat4;

#[derive(Clone, Copy)]
pub(super) enum Mode {
    ModelView,
    Projection,
}

pub(super) struct Matrices {
    mode: Cached<u32>,
    loaded: [Cached<Mat4>; 2],
    textures: [Cached<Mat4>; 2],
}

impl Matrices {
    pub fn new() -> Self {
        let identities = [Cached::known(Mat4::IDENTITY); 2];
        Self { mode: Cached::known(gl::MODELVIEW), loaded: identities, textures: identities }
    }

    pub fn load(&mut self, gl: &gl::Gles1, mode: Mode, matrix: &Mat4) {
        if self.loaded[mode as usize].change(*matrix) {
            self.send(gl, [gl::MODELVIEW, gl::PROJECTION][mode as usize], matrix);
        }
    }

    pub fn load_texture(
        &mut self,
        gl: &gl::Gles1,
        context: &mut Context,
        unit: usize,
        matrix: &Mat4,
    ) {
        if self.textures[unit].change(*matrix) {
            context.select_unit(unit);
            self.send(gl, gl::TEXTURE, matrix);
        }
    }

    fn send(&mut self, gl: &gl::Gles1, mode: u32, matrix: &Mat4) {
        if self.mode.change(mode) {
            call!(gl.MatrixMode(mode));
        }
        // A driver that is told of an identity leaves the multiplication out.
        if *matrix == Mat4::IDENTITY {
            call!(gl.LoadIdentity());
        } else {
            call!(gl.LoadMatrixf(matrix.as_ref().as_ptr()));
        }
    }
}

//! GL's current matrices. Its stacks are too shallow to rely on, so each is loaded whole.

use super::gl;
use super::units::UNITS;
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
    textures: [Mat4; UNITS],
}

impl Matrices {
    pub fn new() -> Self {
        let identities = [Cached::known(Mat4::IDENTITY); 2];
        Self {
            mode: Cached::known(gl::MODELVIEW),
            loaded: identities,
            textures: [Mat4::IDENTITY; UNITS],
        }
    }

    pub fn load(&mut self, gl: &gl::Gles1, mode: Mode, matrix: &Mat4) {
        if self.loaded[mode as usize].change(*matrix) {
            self.send(gl, [gl::MODELVIEW, gl::PROJECTION][mode as usize], matrix);
        }
    }

    /// `wanted` has the matrix of each unit that is on.
    pub fn load_textures(
        &mut self,
        gl: &gl::Gles1,
        context: &mut Context,
        wanted: &[Option<Mat4>; UNITS],
        has_new_unit: bool,
    ) {
        let wanted =
            || wanted.iter().enumerate().filter_map(|(unit, it)| Some((unit, it.as_ref()?)));
        // Whenever one texture matrix changes, Mesa takes the others for identities until they do too.
        let sends_all = context.is_mesa
            && (has_new_unit || wanted().any(|(unit, it)| self.textures[unit] != *it));
        for (unit, matrix) in wanted() {
            let is_new = std::mem::replace(&mut self.textures[unit], *matrix) != *matrix;
            let is_repeated = !is_new && sends_all && *matrix != Mat4::IDENTITY;
            if is_new || is_repeated {
                context.select_unit(unit);
                if is_repeated {
                    // It overlooks a matrix that is the same as the last.
                    self.send(gl, gl::TEXTURE, &Mat4::IDENTITY);
                }
                self.send(gl, gl::TEXTURE, matrix);
            }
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

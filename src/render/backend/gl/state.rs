//! Bindings and raster state, each set only when it changes.

use super::{Context, call, gl};
use crate::render::backend::cached::Cached;
use crate::render::draw_list::Handedness;
use crate::{Color, Sides, Viewport};
use glam::{UVec2, Vec4};

/// A capability of `glEnable`, which by default starts off.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::render) struct Switch(bool);

impl Switch {
    pub fn is_on(self) -> bool {
        self.0
    }

    #[inline]
    pub fn set(&mut self, gl: &gl::Gles2, capability: u32, on: bool) {
        match (std::mem::replace(&mut self.0, on), on) {
            (false, true) => call!(gl.Enable(capability)),
            (true, false) => call!(gl.Disable(capability)),
            _ => {}
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) enum Blend {
    /// Replaces the colour and writes depth.
    Off,
    /// The same for colours that stand for numbers, which must not be dithered.
    Data,
    /// Writes depth alone.
    Depth,
    Mix,
    /// Mixes only over what has the very same depth.
    MixEqual,
    /// Takes its colour's share off the picture. It is nudged towards the camera, and its last tap writes
    /// that depth, so that another surface in the same plane cannot darken the pixel again.
    Darken {
        is_last: bool,
    },
    /// Darkens only what has the very same depth, which leaves a cut-out's holes alone.
    DarkenEqual,
    /// Mixes, but not over what has the very same depth: the first pass drew that.
    Fringe,
    Add,
    /// Adds only to what has the very same depth.
    AddEqual,
    /// Adds, but only where something nearer has been drawn.
    Covered,
}

impl Blend {
    /// The depth test, whether depth is written, and the factors of the source and the destination.
    #[inline]
    fn settings(self) -> (u32, bool, Option<[u32; 2]>) {
        let (mix, add) = ([gl::SRC_ALPHA, gl::ONE_MINUS_SRC_ALPHA], [gl::SRC_ALPHA, gl::ONE]);
        let darken = [gl::ZERO, gl::ONE_MINUS_SRC_COLOR];
        // Equal depths pass as a rule, so that a decal can lie on the surface that it decorates.
        match self {
            Self::Off | Self::Data => (gl::LEQUAL, true, None),
            Self::Depth => (gl::LEQUAL, true, Some(UNCHANGED)),
            Self::Mix => (gl::LEQUAL, false, Some(mix)),
            Self::MixEqual => (gl::EQUAL, false, Some(mix)),
            Self::Darken { is_last } => (gl::LESS, is_last, Some(darken)),
            Self::DarkenEqual => (gl::EQUAL, false, Some(darken)),
            Self::Fringe => (gl::LESS, false, Some(mix)),
            Self::Add => (gl::LEQUAL, false, Some(add)),
            Self::AddEqual => (gl::EQUAL, false, Some(add)),
            Self::Covered => (gl::GREATER, false, Some(add)),
        }
    }

    /// The factors that leave in alpha how much of a pixel is covered. Light and shade cover nothing.
    fn alpha_factors(self) -> [u32; 2] {
        match self {
            Self::Mix | Self::MixEqual | Self::Fringe | Self::Covered => {
                [gl::ONE, gl::ONE_MINUS_SRC_ALPHA]
            }
            _ => UNCHANGED,
        }
    }
}

const UNCHANGED: [u32; 2] = [gl::ZERO, gl::ONE];

/// What ES 2.0 promises.
pub(super) const TEXTURE_UNITS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) struct Raster {
    pub blend: Blend,
    pub sides: Sides,
    /// In steps that each outweigh the rounding of a vertex.
    pub depth_bias: f32,
    /// Whether the colours that are blended have been multiplied by their alpha.
    pub is_premultiplied: bool,
}

#[derive(Default)]
pub(in crate::render) struct State {
    blend: Switch,
    cull: Switch,
    scissor_test: Switch,
    offsets_polygons: Switch,
    polygon_offset: Cached<[f32; 2]>,
    /// Those of the colour, and any others of alpha.
    factors: Cached<([u32; 2], Option<[u32; 2]>)>,
    /// The same two, where they differ and the driver can take only one at a time.
    factors_in_turn: Option<[[u32; 2]; 2]>,
    dither: Switch,
    depth_write: Cached<bool>,
    depth_test: Cached<u32>,
    culled_face: Cached<u32>,
    handedness: Cached<Handedness>,
    viewport: Cached<Viewport>,
    scissor: Cached<Viewport>,
    clear_color: Cached<Vec4>,
    framebuffer: u32,
    /// Whether that is a transparent target.
    has_alpha: bool,
    vertex_buffer: u32,
    index_buffer: u32,
    unit: usize,
    textures: [u32; TEXTURE_UNITS],
}

impl State {
    pub fn new() -> Self {
        Self {
            dither: Switch(true),
            depth_write: Cached::known(true),
            culled_face: Cached::known(gl::BACK),
            handedness: Cached::known(Handedness::Kept),
            ..Self::default()
        }
    }
}

/// A step of depth bias is some roundings of an `f32`, whatever the depth buffer's own precision. That
/// buffer never turns a nearer depth into a farther one, so a part of its unit is enough.
pub(super) fn bias_units(depth_bits: i32) -> f32 {
    (1u32 << depth_bits.clamp(8, 24)) as f32 / (1 << 21) as f32
}

/// The share of a pixel that a step allows for, since vertices are snapped to as few as 16 in each.
const BIAS_SLOPE: f32 = 1.0 / 16.0;

fn unbind(name: u32, bindings: &mut [&mut u32]) {
    bindings.iter_mut().filter(|bound| ***bound == name).for_each(|bound| **bound = 0);
}

impl Context {
    pub fn set_raster(&mut self, Raster { blend, sides, depth_bias, is_premultiplied }: Raster) {
        let (test, writes_depth, factors) = blend.settings();
        let factors = factors.map(|it| if is_premultiplied { [gl::ONE, it[1]] } else { it });
        self.set_depth_write(writes_depth);
        let (gl, state) = (&self.gl, &mut self.state);
        state.blend.set(gl, gl::BLEND, factors.is_some());
        state.dither.set(gl, gl::DITHER, blend != Blend::Data);
        if state.depth_test.change(test) {
            call!(gl.DepthFunc(test));
        }
        let alpha =
            state.has_alpha.then(|| blend.alpha_factors()).filter(|&it| Some(it) != factors);
        let separate = self.blend_func_separate.zip(alpha);
        state.factors_in_turn = factors.zip(alpha).filter(|_| separate.is_none()).map(Into::into);
        if let Some([source, destination]) =
            factors.filter(|&it| state.factors.change((it, separate.and(alpha))))
        {
            match separate {
                Some((set, alpha)) => call!(set(source, destination, alpha[0], alpha[1])),
                None => call!(gl.BlendFunc(source, destination)),
            }
        }
        let is_nudged = matches!(blend, Blend::Darken { .. });
        let is_offset = is_nudged || depth_bias != 0.0;
        state.offsets_polygons.set(gl, gl::POLYGON_OFFSET_FILL, is_offset);
        if is_offset {
            let units = if state.framebuffer == 0 { self.bias_units } else { bias_units(16) };
            let nudge = if is_nudged { units.max(1.5) } else { 0.0 };
            let offset = [BIAS_SLOPE * -depth_bias, units * -depth_bias - nudge];
            if state.polygon_offset.change(offset) {
                call!(gl.PolygonOffset(offset[0], offset[1]));
            }
        }
        state.cull.set(gl, gl::CULL_FACE, sides != Sides::Both);
        let face = if sides == Sides::Back { gl::FRONT } else { gl::BACK };
        if sides != Sides::Both && state.culled_face.change(face) {
            call!(gl.CullFace(face));
        }
    }

    /// Draws once, or colour and alpha in turn where they blend differently and ES 1.1 has one blend for both.
    #[inline]
    pub fn in_each_blend(&mut self, mut draw: impl FnMut(&mut Self)) {
        let Some([color, alpha]) = self.state.factors_in_turn else { return draw(self) };
        if alpha != UNCHANGED {
            call!(self.gl.ColorMask(0, 0, 0, 1));
            call!(self.gl.BlendFunc(alpha[0], alpha[1]));
            draw(self);
            call!(self.gl.BlendFunc(color[0], color[1]));
        }
        call!(self.gl.ColorMask(1, 1, 1, 0));
        draw(self);
        call!(self.gl.ColorMask(1, 1, 1, 1));
    }

    fn set_depth_write(&mut self, on: bool) {
        if self.state.depth_write.change(on) {
            call!(self.gl.DepthMask(on.into()));
        }
    }

    #[inline]
    pub fn set_handedness(&mut self, handedness: Handedness) {
        if self.state.handedness.change(handedness) {
            call!(self.gl.FrontFace(if handedness == Handedness::Kept { gl::CCW } else { gl::CW }));
        }
    }

    /// Confines triangles alone.
    pub fn move_viewport(&mut self, viewport: Viewport) {
        let (at, size) = (viewport.origin(), viewport.size().as_ivec2());
        if self.state.viewport.change(viewport) {
            call!(self.gl.Viewport(at.x, at.y, size.x, size.y));
        }
    }

    /// Confines drawing and clearing to a part of a surface of this size.
    pub fn set_viewport(&mut self, viewport: Viewport, surface: UVec2) {
        self.move_viewport(viewport);
        let (gl, state) = (&self.gl, &mut self.state);
        let (at, size) = (viewport.origin(), viewport.size().as_ivec2());
        let is_part = viewport != Viewport::whole(surface);
        state.scissor_test.set(gl, gl::SCISSOR_TEST, is_part);
        if is_part && state.scissor.change(viewport) {
            call!(gl.Scissor(at.x, at.y, size.x, size.y));
        }
    }

    /// Until the next viewport is set, draws go to the screen and change no pixel.
    pub fn hide_draws(&mut self) {
        self.bind_framebuffer(0);
        self.state.scissor_test.set(&self.gl, gl::SCISSOR_TEST, true);
        if self.state.scissor.change(Viewport::new(0, 0, 0, 0)) {
            call!(self.gl.Scissor(0, 0, 0, 0));
        }
    }

    /// Clears depth, and colour if one is given.
    pub fn clear(&mut self, color: Option<Color>) {
        self.set_depth_write(true);
        let mut buffers = gl::DEPTH_BUFFER_BIT;
        if let Some(color) = color.map(Color::clamped) {
            if self.state.clear_color.change(color) {
                call!(self.gl.ClearColor(color.x, color.y, color.z, color.w));
            }
            buffers |= gl::COLOR_BUFFER_BIT;
        }
        call!(self.gl.Clear(buffers));
    }

    pub fn bind_framebuffer(&mut self, name: u32) {
        self.bind_target(name, false);
    }

    pub fn bind_target(&mut self, name: u32, has_alpha: bool) {
        self.state.has_alpha = has_alpha;
        if let Some(framebuffers) = &self.framebuffers
            && std::mem::replace(&mut self.state.framebuffer, name) != name
        {
            call!(framebuffers.BindFramebuffer(gl::FRAMEBUFFER, name));
        }
    }

    #[inline]
    pub fn bind_buffer(&mut self, target: u32, name: u32) {
        let State { vertex_buffer, index_buffer, .. } = &mut self.state;
        let bound = if target == gl::ARRAY_BUFFER { vertex_buffer } else { index_buffer };
        if std::mem::replace(bound, name) != name {
            call!(self.gl.BindBuffer(target, name));
        }
    }

    /// Units count from `first_unit`.
    pub fn select_unit(&mut self, unit: usize) {
        if std::mem::replace(&mut self.state.unit, unit) != unit {
            call!(self.gl.ActiveTexture(gl::TEXTURE0 + (self.first_unit + unit) as u32));
        }
    }

    pub fn bind_texture(&mut self, unit: usize, name: u32) {
        if std::mem::replace(&mut self.state.textures[unit], name) != name {
            self.select_unit(unit);
            call!(self.gl.BindTexture(gl::TEXTURE_2D, name));
        }
    }

    /// Binds a texture where the calls that change one will find it.
    pub(super) fn bind_texture_to_edit(&mut self, name: u32) {
        self.bind_texture(self.state.unit, name);
    }

    // GL unbinds what is deleted, and drivers give the name out again.
    pub(super) fn delete_buffer(&mut self, name: u32) {
        unbind(name, &mut [&mut self.state.vertex_buffer, &mut self.state.index_buffer]);
        call!(self.gl.DeleteBuffers(1, &name));
    }

    pub(super) fn delete_texture(&mut self, name: u32) {
        unbind(name, &mut self.state.textures.each_mut());
        call!(self.gl.DeleteTextures(1, &name));
    }

    pub(super) fn delete_framebuffer(&mut self, name: u32, depth: u32) {
        unbind(name, &mut [&mut self.state.framebuffer]);
        if let Some(framebuffers) = &self.framebuffers {
            call!(framebuffers.DeleteFramebuffers(1, &name));
            call!(framebuffers.DeleteRenderbuffers(1, &depth));
        }
    }
}

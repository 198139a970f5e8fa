//! The switches and raster state that both APIs have, and the queries.

use super::context::{Context, Outcome, Slot, extent};
use super::entry::Out;
use super::es1;
use super::gl::*;
use std::ffi::c_char;

pub(super) const COMPARISONS: &[u32] =
    &[NEVER, LESS, EQUAL, LEQUAL, GREATER, NOTEQUAL, GEQUAL, ALWAYS];

#[rustfmt::skip]
const CAPABILITIES: [&[u32]; 3] = [
    &[BLEND, CULL_FACE, DEPTH_TEST, DITHER, POLYGON_OFFSET_FILL, SAMPLE_ALPHA_TO_COVERAGE,
      SAMPLE_COVERAGE, SCISSOR_TEST, STENCIL_TEST],
    &[es1::ALPHA_TEST, es1::CLIP_PLANE0, es1::COLOR_LOGIC_OP, es1::COLOR_MATERIAL, es1::FOG,
      es1::LIGHT0, es1::LIGHT1, es1::LIGHT2, es1::LIGHT3, es1::LIGHT4, es1::LIGHT5, es1::LIGHT6,
      es1::LIGHT7, es1::LIGHTING, es1::LINE_SMOOTH, es1::MULTISAMPLE, es1::NORMALIZE,
      es1::POINT_SMOOTH, es1::RESCALE_NORMAL, es1::SAMPLE_ALPHA_TO_ONE, TEXTURE_2D],
    &[],
];

impl Context {
    pub fn enable(&mut self, capability: u32) -> Outcome {
        self.switch(capability, true)
    }

    pub fn disable(&mut self, capability: u32) -> Outcome {
        self.switch(capability, false)
    }

    fn switch(&mut self, capability: u32, on: bool) -> Outcome {
        self.one_of_api("capability", capability, CAPABILITIES)?;
        let slot = match capability {
            TEXTURE_2D => Slot::Texturing { unit: self.word(Slot::ActiveTexture) },
            _ => Slot::Enabled(capability),
        };
        self.set(slot, &[on])?;
        self.track_color();
        Ok(())
    }

    pub fn blend_func(&mut self, source: u32, destination: u32) -> Outcome {
        let common = [ZERO, ONE, SRC_ALPHA, ONE_MINUS_SRC_ALPHA, DST_ALPHA, ONE_MINUS_DST_ALPHA];
        let constant =
            [CONSTANT_COLOR, ONE_MINUS_CONSTANT_COLOR, CONSTANT_ALPHA, ONE_MINUS_CONSTANT_ALPHA];
        let (from, to) = ([SRC_COLOR, ONE_MINUS_SRC_COLOR], [DST_COLOR, ONE_MINUS_DST_COLOR]);
        let es2 = [&common[..], &constant, &from, &to].concat();
        let es1 = [&common[..], &to].concat();
        self.one_of_api("source factor", source, [&[SRC_ALPHA_SATURATE], &es1, &es2])?;
        self.one_of_api("destination factor", destination, [&common, &from, &es2])?;
        self.set(Slot::BlendFunc, &[source, destination])
    }

    pub fn clear_color(&mut self, r: f32, g: f32, b: f32, a: f32) -> Outcome {
        self.set(Slot::ClearColor, &[r, g, b, a])
    }

    pub fn polygon_offset(&mut self, factor: f32, units: f32) -> Outcome {
        self.set(Slot::PolygonOffset, &[factor, units])
    }

    pub fn cull_face(&mut self, face: u32) -> Outcome {
        self.one_of("face", face, &[FRONT, BACK, FRONT_AND_BACK])?;
        self.set(Slot::CullFace, &[face])
    }

    pub fn front_face(&mut self, winding: u32) -> Outcome {
        self.one_of("winding", winding, &[CW, CCW])?;
        self.set(Slot::FrontFace, &[winding])
    }

    pub fn depth_func(&mut self, comparison: u32) -> Outcome {
        self.one_of("comparison", comparison, COMPARISONS)?;
        self.set(Slot::DepthFunc, &[comparison])
    }

    pub fn color_mask(&mut self, red: u8, green: u8, blue: u8, alpha: u8) -> Outcome {
        self.set(Slot::ColorMask, &[red, green, blue, alpha].map(|it| it != 0))
    }

    pub fn depth_mask(&mut self, write: u8) -> Outcome {
        self.set(Slot::DepthMask, &[write != 0])
    }

    pub fn writes_depth(&self) -> bool {
        self.word_or(Slot::DepthMask, 1) != 0
    }

    pub fn pixel_store(&mut self, parameter: u32, alignment: i32) -> Outcome {
        self.one_of("pixel store parameter", parameter, &[PACK_ALIGNMENT, UNPACK_ALIGNMENT])?;
        require!([1, 2, 4, 8].contains(&alignment), INVALID_VALUE, "no alignment is {alignment}");
        self.set(Slot::PixelStore(parameter), &[alignment])
    }

    /// From the start of one row to the next, in the caller's memory.
    pub fn row_pitch(&self, parameter: u32, row_bytes: usize) -> usize {
        row_bytes.next_multiple_of(self.word_or(Slot::PixelStore(parameter), 4) as usize)
    }

    pub fn scissor(&mut self, x: i32, y: i32, width: i32, height: i32) -> Outcome {
        extent(width, height)?;
        self.set(Slot::Scissor, &[x, y, width, height])
    }

    pub fn viewport(&mut self, x: i32, y: i32, width: i32, height: i32) -> Outcome {
        let limit = self.max_viewport_size();
        let fits = extent(width, height)?.max_element() <= limit;
        require!(fits, INVALID_VALUE, "a viewport of {width}x{height} would be clamped to {limit}");
        self.set(Slot::Viewport, &[x, y, width, height])
    }

    fn max_viewport_size(&self) -> u32 {
        self.integer_or(MAX_VIEWPORT_DIMS, self.screen.max_element().max(2048))
    }

    pub fn rectangle(&self, slot: Slot) -> [i32; 4] {
        let size = self.first_screen.as_vec2();
        self.floats_or(slot, [0.0, 0.0, size.x, size.y]).map(|number| number as i32)
    }

    pub fn scissor_box(&self) -> Option<[i32; 4]> {
        self.is_on(Slot::Enabled(SCISSOR_TEST)).then(|| self.rectangle(Slot::Scissor))
    }

    pub fn get_error(&mut self) -> Outcome<u32> {
        let first = Some(std::mem::replace(&mut self.error, NO_ERROR));
        let error = first.filter(|&code| code != NO_ERROR).or_else(|| self.more_errors.pop());
        Ok(error.unwrap_or(NO_ERROR))
    }

    pub fn get_integer(&self, parameter: u32, answer: Out<i32>) -> Outcome {
        let value = match parameter {
            MAX_VIEWPORT_DIMS => return answer.write(&[self.max_viewport_size() as i32; 2]),
            // The bare driver has the least that is allowed: points of one pixel.
            ALIASED_POINT_SIZE_RANGE => {
                return answer.write(&[1, self.max_texture_size() as i32 / 64]);
            }
            MAX_TEXTURE_SIZE => self.max_texture_size(),
            MAX_RENDERBUFFER_SIZE if self.has_framebuffers() => self.max_texture_size(),
            es1::MAX_TEXTURE_UNITS if self.is_es1() => self.texture_units(),
            MAX_VERTEX_UNIFORM_VECTORS if !self.is_es1() => 128,
            SHADER_COMPILER if !self.is_es1() => 1,
            RED_BITS | BLUE_BITS => 5,
            GREEN_BITS => 6,
            DEPTH_BITS => 16,
            _ => return self.one_of("integer (that the mock knows)", parameter, &[]),
        };
        answer.write(&[self.integer_or(parameter, value) as i32])
    }

    pub fn finish(&self) -> Outcome {
        Ok(())
    }

    pub fn get_string(&self, parameter: u32) -> Outcome<*const c_char> {
        self.one_of("string", parameter, &[VENDOR, RENDERER, VERSION, EXTENSIONS])?;
        let text = match parameter {
            VENDOR => c"Palmlight",
            RENDERER => c"Mock GL",
            VERSION if self.is_es1() => c"OpenGL ES-CM 1.1",
            VERSION => c"OpenGL ES 2.0",
            _ if self.is_es1() && self.has_framebuffers() => {
                c"GL_OES_framebuffer_object GL_OES_compressed_ETC1_RGB8_texture"
            }
            _ if self.driver == super::Driver::Typical => c"GL_OES_compressed_ETC1_RGB8_texture",
            _ => c"",
        };
        Ok(text.as_ptr())
    }
}

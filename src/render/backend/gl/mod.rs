//! The GL calls that ES 1.1 and ES 2.0 have in common: both back ends are built on these.
//!
//! Every GL call in the renderer is sound for the same reasons: `App` keeps the context current on
//! this thread, the loader has found each function, and pointers are to live data of the stated
//! size or are offsets into a bound buffer.

pub(crate) mod bindings;
mod chunk;
mod meshes;
mod report;
mod state;
mod targets;
mod texture;
mod textures;

use super::pixels::{Sizes, TextureLimits};
use super::{Limits, Stats};
use crate::render::draw_list::MAX_LIGHTS;
use crate::{Backend, Error, Result, Shader};
use bindings::{framebuffer, shared as gl};
pub(super) use chunk::{Attribute, GpuChunk, Pointer};
use glam::UVec2;
use image::RgbImage;
pub(super) use meshes::{Meshes, copies};
pub(crate) use report::DriverReport;
pub(super) use state::{Blend, Raster, State, Switch};
use std::ffi::{CStr, c_void};
use std::mem;
pub(in crate::render) use targets::TargetCopy;
pub(super) use textures::Textures;

/// Finds a GL function by name, or gives null.
pub(crate) type FunctionLoader<'a> = &'a dyn Fn(&str) -> *const c_void;

/// Calls GL; see the module's note.
macro_rules! call {
    ($($call:tt)*) => {
        // SAFETY: as the note on the `gl` module says.
        unsafe { $($call)* }
    };
}
pub(super) use call;

/// Fills a binding, and fails if the driver lacks one of its functions.
pub(super) fn load<T>(
    loader: FunctionLoader,
    fill: impl FnOnce(&mut dyn FnMut(&'static str) -> *const c_void) -> T,
) -> Result<T> {
    let mut missing = None;
    let binding = fill(&mut |name| {
        let function = loader(name);
        if function.is_null() {
            missing = Some(name);
        }
        function
    });
    missing.map_or(Ok(binding), |name| Err(lacks(name)))
}

#[cold]
fn lacks(function: &str) -> Error {
    let remedy = "install the GPU's own OpenGL ES libraries, or try the other `--backend`";
    Error::display(format!("the GL driver has no {function}"), remedy)
}

type BlendFuncSeparate = unsafe extern "system" fn(u32, u32, u32, u32);
type DiscardFramebuffer = unsafe extern "system" fn(u32, i32, *const u32);

/// A context, with its state as last set and a tally of the work given to it.
pub(in crate::render) struct Context {
    pub gl: gl::Gles2,
    /// `None` where drawing to a texture has to go by way of the screen.
    pub framebuffers: Option<framebuffer::Gles2>,
    /// Where there is one, blending can treat alpha apart from colour.
    blend_func_separate: Option<BlendFuncSeparate>,
    discard_framebuffer: Option<DiscardFramebuffer>,
    pub(super) limits: TextureLimits,
    /// The most that a framebuffer object can hold and be drawn into, which a texture may exceed.
    largest_framebuffer: UVec2,
    /// The widest point sprite, in pixels. Zero if there are none.
    pub largest_point: f32,
    /// Whether it has `MIRRORED_REPEAT`.
    mirrors_textures: bool,
    pub has_etc1: bool,
    /// The units of polygon offset in one step of depth bias, on the screen.
    bias_units: f32,
    /// Mesa's ES 1.1 has faults to work around.
    pub is_mesa: bool,
    /// For one draw on ES 1.1.
    pub fixed_lights: usize,
    /// The texture unit of a material's first layer. Those before it are the back end's.
    pub first_unit: usize,
    /// How many there are from that one.
    pub texture_units: usize,
    /// The name of the first user's shader that ES 1.1 has had to do without.
    pub skipped_shader: Option<String>,
    pub state: State,
    pub stats: Stats,
}

impl Context {
    pub fn new(backend: Backend, loader: FunctionLoader, held_to: &Limits) -> Result<Self> {
        let gl = load(loader, |find| gl::Gles2::load_with(find))?;
        let (suffix, sizes) = match backend {
            Backend::Gles1 => ("OES", Sizes::PowersOfTwo),
            Backend::Gles2 => ("", Sizes::AnyIfPlain),
        };
        // eglGetProcAddress answers for any name, so only the extension string can tell.
        let extensions = text(&gl, gl::EXTENSIONS);
        let listed = extensions.split(' ').filter(|name| !held_to.hidden_extensions.contains(name));
        let has = |wanted| backend == Backend::Gles2 || listed.clone().any(|name| name == wanted);
        let mirrors_textures = has("GL_OES_texture_mirrored_repeat");
        let suffixed = |name: &str| loader(&format!("{name}{suffix}"));
        let framebuffers = has("GL_OES_framebuffer_object")
            .then(|| load(&suffixed, |find| framebuffer::Gles2::load_with(find)).ok())
            .flatten();
        let address = (backend == Backend::Gles2).then(|| loader("glBlendFuncSeparate"));
        // SAFETY: that is the function's signature, and null becomes `None`.
        let function = |address| unsafe {
            mem::transmute::<*const c_void, Option<BlendFuncSeparate>>(address)
        };
        let can_discard = listed.clone().any(|name| name == "GL_EXT_discard_framebuffer");
        // SAFETY: as above.
        let discard_framebuffer =
            can_discard.then(|| loader("glDiscardFramebufferEXT")).and_then(|it| unsafe {
                mem::transmute::<*const c_void, Option<DiscardFramebuffer>>(it)
            });
        let mut max_side = 0;
        call!(gl.GetIntegerv(gl::MAX_TEXTURE_SIZE, &mut max_side));
        let max_side = held_to.largest_texture.min(1 << max_side.max(64).ilog2());
        let limits = TextureLimits { max_side, sizes };
        let (mut viewport, mut depth_side) = ([0; 2], 0);
        if framebuffers.is_some() {
            call!(gl.GetIntegerv(gl::MAX_VIEWPORT_DIMS, viewport.as_mut_ptr()));
            call!(gl.GetIntegerv(gl::MAX_RENDERBUFFER_SIZE, &mut depth_side));
        }
        let largest_framebuffer = viewport.map(|side| side.min(depth_side).max(1) as u32).into();
        call!(gl.PixelStorei(gl::UNPACK_ALIGNMENT, 1));
        call!(gl.Enable(gl::DEPTH_TEST));
        let mut point_sizes = [0; 2];
        call!(gl.GetIntegerv(gl::ALIASED_POINT_SIZE_RANGE, point_sizes.as_mut_ptr()));
        // A point vanishes whole when its middle leaves the screen, which shows on a wide one.
        let has_sprites = has("GL_OES_point_sprite") && has("GL_OES_point_size_array");
        let largest_point = if has_sprites { point_sizes[1].min(64) as f32 } else { 0.0 };
        let mut depth_bits = 16;
        call!(gl.GetIntegerv(gl::DEPTH_BITS, &mut depth_bits));
        Ok(Self {
            bias_units: state::bias_units(depth_bits),
            is_mesa: text(&gl, gl::VERSION).contains("Mesa"),
            // With more, the Pi's driver can run out of registers for Mesa's shader, and skips the draw.
            fixed_lights: if text(&gl, gl::RENDERER).starts_with("VC4") { 6 } else { MAX_LIGHTS },
            first_unit: 0,
            texture_units: state::TEXTURE_UNITS,
            skipped_shader: None,
            gl,
            framebuffers,
            blend_func_separate: address.and_then(function),
            discard_framebuffer,
            limits,
            largest_framebuffer,
            largest_point,
            mirrors_textures,
            has_etc1: listed.clone().any(|name| name == "GL_OES_compressed_ETC1_RGB8_texture"),
            state: State::new(),
            stats: Stats::default(),
        })
    }

    pub fn note_skipped(&mut self, shader: &Shader) {
        self.skipped_shader.get_or_insert_with(|| shader.source().name.clone());
    }

    /// Spares a tiling GPU from storing the depth of the framebuffer object that is bound.
    pub fn discard_depth(&mut self) {
        if let Some(discard) = self.discard_framebuffer {
            call!(discard(gl::FRAMEBUFFER, 1, &gl::DEPTH_ATTACHMENT));
        }
    }

    /// Waits until the GPU has drawn all.
    pub fn finish(&mut self) {
        call!(self.gl.Finish());
    }

    /// How many samples each pixel of the screen has.
    pub fn samples(&mut self) -> u32 {
        self.bind_framebuffer(0);
        let mut samples = 0;
        call!(self.gl.GetIntegerv(gl::SAMPLES, &mut samples));
        samples.max(1) as u32
    }

    /// For after an upload. Asking stalls some drivers, so a steady frame never does.
    fn check_memory(&self, what: &str) -> Result<()> {
        // Each call reads one of several flags, and a lost context may never run out of them.
        let flags = (0..8).map(|_| call!(self.gl.GetError()));
        let raised = flags.take_while(|&flag| flag != gl::NO_ERROR);
        if raised.filter(|&flag| flag == gl::OUT_OF_MEMORY).count() == 0 {
            return Ok(());
        }
        Err(Error::display(
            format!("the GPU has no memory left for {what}"),
            "use smaller textures and meshes, or drop those that are not in use",
        ))
    }

    /// The screen, top row first.
    pub fn read_screen(&mut self, size: UVec2) -> RgbImage {
        self.bind_framebuffer(0);
        let mut rgba = vec![0u8; size.element_product() as usize * 4];
        let (width, height, into) = (size.x as i32, size.y as i32, rgba.as_mut_ptr().cast());
        call!(self.gl.ReadPixels(0, 0, width, height, gl::RGBA, gl::UNSIGNED_BYTE, into));
        RgbImage::from_fn(size.x, size.y, |x, y| {
            let at = ((size.y - 1 - y) * size.x + x) as usize * 4;
            [rgba[at], rgba[at + 1], rgba[at + 2]].into()
        })
    }
}

fn text(gl: &gl::Gles2, name: u32) -> String {
    let text = call!(gl.GetString(name));
    // SAFETY: glGetString gives null or a terminated string that lasts as long as the context.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text.cast()) });
    text.unwrap_or_default().to_string_lossy().into_owned()
}

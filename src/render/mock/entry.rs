//! The C entry points: the table of functions, and the reading and writing of callers' memory.

use super::context::{Context, Names, Outcome, unsigned};
use super::{gl, with_current};
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

/// Memory that a caller lends to a GL function. Only a foreign call can make one, and that caller
/// vouches for as many elements as the specification has the function read.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct In<T>(*const T);

/// As [`In`], for memory that the function writes.
#[repr(transparent)]
pub(super) struct Out<T>(*mut T);

impl<T: Copy> In<T> {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn read(self, count: usize) -> Outcome<Vec<T>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        require!(!self.is_null(), INVALID_VALUE, "the pointer to read is null");
        // SAFETY: not null, and the caller vouches for `count` elements.
        Ok(unsafe { slice::from_raw_parts(self.0, count) }.to_vec())
    }
}

impl In<u8> {
    pub fn read_c_string(self) -> Outcome<String> {
        require!(!self.is_null(), INVALID_VALUE, "the string is null");
        // SAFETY: not null, and the caller vouches for the terminator.
        Ok(unsafe { CStr::from_ptr(self.0.cast()) }.to_string_lossy().into_owned())
    }
}

impl In<u32> {
    /// The names to delete, without the zeros that GL ignores.
    pub fn read_names(self, count: i32) -> Outcome<impl Iterator<Item = u32>> {
        Ok(self.read(unsigned("count", count)?)?.into_iter().filter(|&name| name != 0))
    }
}

impl<T: Copy> Out<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn write_at(&self, offset: usize, values: &[T]) -> Outcome {
        require!(!self.is_null(), INVALID_VALUE, "the pointer to write is null");
        // SAFETY: not null, and the caller vouches for room for the function's whole result.
        unsafe { self.0.add(offset).copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        Ok(())
    }

    pub fn write(&self, values: &[T]) -> Outcome {
        self.write_at(0, values)
    }
}

impl Out<u32> {
    pub fn generate<T: Default>(&self, count: i32, names: &mut Names<T>) -> Outcome {
        (0..unsigned("count", count)?)
            .try_for_each(|i| self.write_at(i, &[names.add(T::default())]))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Shared,
    Framebuffer,
    Es1,
    Es2,
}

impl Family {
    fn is_in(self, context: &Context) -> bool {
        match self {
            Self::Shared => true,
            Self::Framebuffer => context.has_framebuffers(),
            Self::Es1 => context.is_es1(),
            Self::Es2 => !context.is_es1(),
        }
    }
}

/// The address of a GL function, or null if this thread's context lacks it.
pub(crate) fn function(name: &str) -> *const c_void {
    let found = with_current(|context| {
        let core_name = name.strip_suffix("OES");
        let (family, address) = look_up(core_name.unwrap_or(name))?;
        let is_extension = family == Family::Framebuffer && context.is_es1();
        (family.is_in(context) && is_extension == core_name.is_some()).then_some(address)
    });
    found.expect("make a MockGl before loading functions").unwrap_or(ptr::null())
}

/// Runs one call. As in a real driver, it does nothing when no context is current.
fn enter<T: Default>(
    family: Family,
    name: &'static str,
    call: impl FnOnce(&mut Context) -> Outcome<T>,
) -> T {
    let result = with_current(|context| {
        context.log.calls.push(name);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            require!(family.is_in(context), INVALID_OPERATION, "this context lacks the function");
            call(context)
        }));
        let outcome = outcome.unwrap_or(Err(violation!(INVALID_OPERATION, "the mock panicked")));
        outcome.unwrap_or_else(|violation| {
            context.log.violations.push(format!("{name}: {}", violation.sentence));
            if context.error == gl::NO_ERROR {
                context.error = violation.code;
            }
            T::default()
        })
    });
    result.unwrap_or_default()
}

macro_rules! entry_points {
    ($($family:ident {
        $($name:ident = $method:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*
    })*) => {
        fn look_up(name: &str) -> Option<(Family, *const c_void)> {
            match name {
                $($(stringify!($name) => {
                    unsafe extern "system" fn entry($($argument: $type),*) $(-> $result)? {
                        enter(Family::$family, stringify!($name), |gl| gl.$method($($argument),*))
                    }
                    Some((Family::$family, entry as *const c_void))
                })*)*
                _ => None,
            }
        }
    };
}

entry_points! {
    Shared {
        glActiveTexture = active_texture(unit: u32);
        glBindBuffer = bind_buffer(target: u32, name: u32);
        glBindTexture = bind_texture(target: u32, name: u32);
        glBlendFunc = blend_func(source: u32, destination: u32);
        glBufferData = buffer_data(target: u32, size: isize, data: In<u8>, usage: u32);
        glClear = clear(mask: u32);
        glClearColor = clear_color(r: f32, g: f32, b: f32, a: f32);
        glCopyTexSubImage2D = copy_tex_sub_image(
            target: u32, level: i32, to_x: i32, to_y: i32, x: i32, y: i32, width: i32, height: i32);
        glCullFace = cull_face(face: u32);
        glDeleteBuffers = delete_buffers(count: i32, names: In<u32>);
        glDeleteTextures = delete_textures(count: i32, names: In<u32>);
        glColorMask = color_mask(red: u8, green: u8, blue: u8, alpha: u8);
        glDepthFunc = depth_func(comparison: u32);
        glDepthMask = depth_mask(write: u8);
        glDisable = disable(capability: u32);
        glDrawArrays = draw_arrays(mode: u32, first: i32, count: i32);
        glDrawElements = draw_elements(mode: u32, count: i32, kind: u32, offset: usize);
        glEnable = enable(capability: u32);
        glFinish = finish();
        glFrontFace = front_face(winding: u32);
        glGenBuffers = gen_buffers(count: i32, names: Out<u32>);
        glGenTextures = gen_textures(count: i32, names: Out<u32>);
        glGetError = get_error() -> u32;
        glGetIntegerv = get_integer(parameter: u32, answer: Out<i32>);
        glGetString = get_string(parameter: u32) -> *const c_char;
        glPixelStorei = pixel_store(parameter: u32, alignment: i32);
        glPolygonOffset = polygon_offset(factor: f32, units: f32);
        glReadPixels = read_pixels(
            x: i32, y: i32, width: i32, height: i32, format: u32, kind: u32, pixels: Out<u8>);
        glScissor = scissor(x: i32, y: i32, width: i32, height: i32);
        glCompressedTexImage2D = compressed_tex_image(
            target: u32, level: i32, format: u32, width: i32, height: i32, border: i32,
            length: i32, data: In<u8>);
        glTexImage2D = tex_image(
            target: u32, level: i32, internal_format: i32, width: i32, height: i32, border: i32,
            format: u32, kind: u32, pixels: In<u8>);
        glTexParameteri = tex_parameter(target: u32, parameter: u32, value: i32);
        glTexSubImage2D = tex_sub_image(
            target: u32, level: i32, x: i32, y: i32, width: i32, height: i32,
            format: u32, kind: u32, pixels: In<u8>);
        glViewport = viewport(x: i32, y: i32, width: i32, height: i32);
    }
    Framebuffer {
        glBindFramebuffer = bind_framebuffer(target: u32, name: u32);
        glBindRenderbuffer = bind_renderbuffer(target: u32, name: u32);
        glCheckFramebufferStatus = check_framebuffer_status(target: u32) -> u32;
        glDeleteFramebuffers = delete_framebuffers(count: i32, names: In<u32>);
        glDeleteRenderbuffers = delete_renderbuffers(count: i32, names: In<u32>);
        glFramebufferRenderbuffer = attach_renderbuffer(
            target: u32, point: u32, kind: u32, name: u32);
        glFramebufferTexture2D = attach_texture(
            target: u32, point: u32, kind: u32, name: u32, level: i32);
        glGenFramebuffers = gen_framebuffers(count: i32, names: Out<u32>);
        glGenRenderbuffers = gen_renderbuffers(count: i32, names: Out<u32>);
        glRenderbufferStorage = renderbuffer_storage(
            target: u32, format: u32, width: i32, height: i32);
    }
    Es1 {
        glAlphaFunc = alpha_func(comparison: u32, reference: f32);
        glClientActiveTexture = client_active_texture(unit: u32);
        glColor4f = color(r: f32, g: f32, b: f32, a: f32);
        glColorPointer = color_pointer(size: i32, kind: u32, stride: i32, offset: usize);
        glDisableClientState = disable_client_state(array: u32);
        glEnableClientState = enable_client_state(array: u32);
        glFogf = fog_scalar(parameter: u32, value: f32);
        glFogfv = fog(parameter: u32, values: In<f32>);
        glLightModelf = light_model_scalar(parameter: u32, value: f32);
        glLightModelfv = light_model(parameter: u32, values: In<f32>);
        glLightf = light_scalar(light: u32, parameter: u32, value: f32);
        glLightfv = light(light: u32, parameter: u32, values: In<f32>);
        glLoadIdentity = load_identity();
        glLoadMatrixf = load_matrix(columns: In<f32>);
        glMaterialf = material_scalar(face: u32, parameter: u32, value: f32);
        glMaterialfv = material(face: u32, parameter: u32, values: In<f32>);
        glMatrixMode = matrix_mode(mode: u32);
        glNormalPointer = normal_pointer(kind: u32, stride: i32, offset: usize);
        glPointSize = point_size(size: f32);
        glPopMatrix = pop_matrix();
        glPushMatrix = push_matrix();
        glTexCoordPointer = tex_coord_pointer(size: i32, kind: u32, stride: i32, offset: usize);
        glTexEnvf = tex_env(target: u32, parameter: u32, value: f32);
        glTexEnvfv = tex_env_color(target: u32, parameter: u32, color: In<f32>);
        glTexEnvi = tex_env(target: u32, parameter: u32, value: i32);
        glVertexPointer = vertex_pointer(size: i32, kind: u32, stride: i32, offset: usize);
    }
    Es2 {
        glAttachShader = attach_shader(program: u32, shader: u32);
        glBindAttribLocation = bind_attrib_location(program: u32, index: u32, name: In<u8>);
        glCompileShader = compile_shader(shader: u32);
        glCreateProgram = create_program() -> u32;
        glCreateShader = create_shader(stage: u32) -> u32;
        glDeleteProgram = delete_program(program: u32);
        glDeleteShader = delete_shader(shader: u32);
        glDisableVertexAttribArray = disable_attribute(index: u32);
        glEnableVertexAttribArray = enable_attribute(index: u32);
        glGetProgramInfoLog = program_log(program: u32, room: i32, length: Out<i32>, text: Out<u8>);
        glGetProgramiv = get_program(program: u32, parameter: u32, answer: Out<i32>);
        glGetShaderInfoLog = shader_log(shader: u32, room: i32, length: Out<i32>, text: Out<u8>);
        glGetShaderiv = get_shader(shader: u32, parameter: u32, answer: Out<i32>);
        glGetUniformLocation = uniform_location(program: u32, name: In<u8>) -> i32;
        glLinkProgram = link_program(program: u32);
        glShaderSource = shader_source(shader: u32, count: i32, parts: In<In<u8>>, lengths: In<i32>);
        glUniform1i = uniform_sampler(location: i32, unit: i32);
        glUniform4fv = uniform_vectors(location: i32, count: i32, values: In<f32>);
        glUseProgram = use_program(program: u32);
        glVertexAttribPointer = attribute_pointer(
            index: u32, size: i32, kind: u32, normalized: u8, stride: i32, offset: usize);
    }
}

//! Textures on the GPU, and the framebuffers that draw into them.

use super::{Context, call, gl};
use crate::graphics::{Content, Sampler, Watcher};
use crate::platform::memory;
use crate::render::pixels::{self, Encoding};
use crate::{ColorBits, Filter, Mipmaps, Result, Texture, Viewport, Wrap};
use glam::{UVec2, Vec2};
use image::RgbaImage;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

pub(in crate::render) struct GpuTexture {
    watcher: Watcher,
    pub name: u32,
    /// As stored, which need not be the texture's own.
    pub size: UVec2,
    /// The part that the picture covers, if it was padded.
    pub covered: Vec2,
    bytes: usize,
    framebuffer: Option<Framebuffer>,
}

#[derive(Clone, Copy)]
struct Framebuffer {
    name: u32,
    depth: u32,
}

pub(in crate::render) struct Textures {
    /// For a texture that does not say.
    bits: ColorBits,
    uploaded: FxHashMap<usize, GpuTexture>,
    /// The screen's size, once drawing to a texture has to go by way of the screen.
    detour: Option<UVec2>,
}

impl Textures {
    pub fn new(bits: ColorBits) -> Self {
        Self { bits, uploaded: FxHashMap::default(), detour: None }
    }
    /// Tells the size of the screen, which bounds a target that is copied from it.
    pub fn set_screen(&mut self, context: &Context, screen: UVec2) {
        if context.framebuffers.is_none() || self.detour.is_some() {
            self.detour = Some(screen);
        }
    }

    pub fn get(&mut self, context: &mut Context, texture: &Texture) -> Result<&mut GpuTexture> {
        let key = texture.identity().key();
        if !self.uploaded.contains_key(&key) {
            let mut gpu = GpuTexture::new(context, texture);
            match texture.content() {
                Content::Pixels(image) => {
                    let encoding = Encoding::of(image, texture.bits().unwrap_or(self.bits));
                    gpu.upload(context, image, texture.sampler(), encoding);
                }
                Content::Target(_) => gpu.blank(context, self.target_size(context, texture)),
            }
            context.check_memory("a texture").inspect_err(|_| gpu.free(context))?;
            self.uploaded.insert(key, gpu);
        }
        Ok(self.uploaded.get_mut(&key).expect("it was there or has just been put there"))
    }

    fn target_size(&self, context: &Context, target: &Texture) -> UVec2 {
        let limit = self.detour.unwrap_or(context.largest_framebuffer);
        let limit = limit.min(UVec2::splat(context.limits.max_side)).max(UVec2::ONE);
        if context.limits.allows_any_size(target.sampler()) {
            return target.size().min(limit);
        }
        target.size().map(u32::next_power_of_two).min(limit.map(|side| 1 << side.ilog2()))
    }

    /// Readies a target to be drawn into. Gives its stored size, and its framebuffer if it has one.
    pub fn target(
        &mut self,
        context: &mut Context,
        target: &Texture,
        screen: UVec2,
    ) -> Result<(UVec2, Option<u32>)> {
        if self.detour.is_none() {
            let gpu = self.get(context, target)?;
            if gpu.framebuffer.is_none() {
                gpu.framebuffer = gpu.attach(context);
                context.check_memory("a target's depth buffer")?;
            }
            if let Some(framebuffer) = gpu.framebuffer {
                return Ok((gpu.size, Some(framebuffer.name)));
            }
            // No specification promises that any one format can be drawn into.
            log::warn!(
                "the driver cannot draw to a texture, so targets are copied from the screen"
            );
            self.detour = Some(screen);
        }
        let size = self.target_size(context, target);
        let gpu = self.get(context, target)?;
        if gpu.size != size {
            context.bind_texture_to_edit(gpu.name);
            gpu.blank(context, size);
        }
        Ok((size, None))
    }

    /// Each key, with its size as stored and its bytes.
    pub fn holdings(&self) -> impl Iterator<Item = (usize, UVec2, u64)> {
        self.uploaded.iter().map(|(&key, gpu)| (key, gpu.size, gpu.bytes as u64))
    }

    pub fn free_dropped(&mut self, context: &mut Context) {
        self.uploaded.retain(|_, gpu| {
            let dropped = gpu.watcher.is_dropped();
            if dropped {
                gpu.free(context);
            }
            !dropped
        });
    }
}

impl GpuTexture {
    /// Leaves the new texture bound.
    fn new(context: &mut Context, texture: &Texture) -> Self {
        let mut name = 0;
        call!(context.gl.GenTextures(1, &mut name));
        context.bind_texture_to_edit(name);
        let Sampler { wrap, filter, mipmaps } = texture.sampler();
        let [across, down] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => gl::REPEAT,
            Wrap::Mirror if context.mirrors_textures => gl::MIRRORED_REPEAT,
            Wrap::Mirror => gl::REPEAT,
            Wrap::Clamp => gl::CLAMP_TO_EDGE,
        });
        let filtering = |mipmaps| match (filter, mipmaps) {
            (Filter::Nearest, Mipmaps::Off) => gl::NEAREST,
            (Filter::Nearest, Mipmaps::Nearest) => gl::NEAREST_MIPMAP_NEAREST,
            (Filter::Nearest, Mipmaps::Linear) => gl::NEAREST_MIPMAP_LINEAR,
            (Filter::Linear, Mipmaps::Off) => gl::LINEAR,
            (Filter::Linear, Mipmaps::Nearest) => gl::LINEAR_MIPMAP_NEAREST,
            (Filter::Linear, Mipmaps::Linear) => gl::LINEAR_MIPMAP_LINEAR,
        };
        for (parameter, value) in [
            (gl::TEXTURE_WRAP_S, across),
            (gl::TEXTURE_WRAP_T, down),
            (gl::TEXTURE_MAG_FILTER, filtering(Mipmaps::Off)),
            (gl::TEXTURE_MIN_FILTER, filtering(mipmaps)),
        ] {
            call!(context.gl.TexParameteri(gl::TEXTURE_2D, parameter, value as i32));
        }
        let watcher = texture.identity().watch();
        Self { watcher, name, size: UVec2::ZERO, covered: Vec2::ONE, bytes: 0, framebuffer: None }
    }

    fn upload(
        &mut self,
        context: &mut Context,
        image: &RgbaImage,
        sampler: Sampler,
        encoding: Encoding,
    ) {
        let (size, mut limits) = (UVec2::from(image.dimensions()), context.limits);
        let is_doubled = |wrap| wrap == Wrap::Mirror && !context.mirrors_textures;
        let copies = UVec2::from(sampler.wrap.map(|wrap| 1 + u32::from(is_doubled(wrap))));
        let side = pixels::affordable_side(size * copies, limits.max_side, memory::available);
        if side < limits.max_side.min(size.max_element()) {
            log::warn!("memory is short, so a {}x{} texture is drawn at {side}", size.x, size.y);
        }
        limits.max_side = side / copies.max_element();
        let (mut image, covered) = pixels::fit(image, sampler, limits);
        if copies != UVec2::ONE {
            image = Cow::Owned(pixels::with_mirror_images(&image, sampler.wrap));
        }
        (self.size, self.covered) = (image.dimensions().into(), covered / copies.as_vec2());
        for level in 0.. {
            self.fill(context, level, &image, encoding);
            if sampler.mipmaps == Mipmaps::Off || image.dimensions() == (1, 1) {
                break;
            }
            image = Cow::Owned(pixels::halved(&image));
        }
    }

    /// Without alpha, since a screen that has none cannot be copied to a texture that has.
    fn blank(&mut self, context: &mut Context, size: UVec2) {
        context.stats.gpu_bytes -= std::mem::take(&mut self.bytes) as u64;
        self.size = size;
        self.fill(context, 0, &RgbaImage::new(size.x, size.y), Encoding::Rgb888);
    }

    fn fill(&mut self, context: &mut Context, level: i32, image: &RgbaImage, encoding: Encoding) {
        let (format, kind) = match encoding {
            Encoding::Rgba8888 => (gl::RGBA, gl::UNSIGNED_BYTE),
            Encoding::Rgb888 => (gl::RGB, gl::UNSIGNED_BYTE),
            Encoding::Rgb565 => (gl::RGB, gl::UNSIGNED_SHORT_5_6_5),
            Encoding::Rgba4444 => (gl::RGBA, gl::UNSIGNED_SHORT_4_4_4_4),
        };
        let (x, y, bytes) = (image.width() as i32, image.height() as i32, encoding.encode(image));
        let (target, data) = (gl::TEXTURE_2D, bytes.as_ptr().cast());
        call!(context.gl.TexImage2D(target, level, format as i32, x, y, 0, format, kind, data));
        self.bytes += bytes.len();
        context.stats.count_upload(0, bytes.len());
    }

    fn attach(&mut self, context: &mut Context) -> Option<Framebuffer> {
        let (mut name, mut depth, size) = (0, 0, self.size.as_ivec2());
        call!(context.framebuffers.as_ref()?.GenFramebuffers(1, &mut name));
        context.bind_framebuffer(name);
        let calls = context.framebuffers.as_ref()?;
        let (frame, render) = (gl::FRAMEBUFFER, gl::RENDERBUFFER);
        call!(calls.GenRenderbuffers(1, &mut depth));
        call!(calls.BindRenderbuffer(render, depth));
        call!(calls.RenderbufferStorage(render, gl::DEPTH_COMPONENT16, size.x, size.y));
        call!(calls.FramebufferRenderbuffer(frame, gl::DEPTH_ATTACHMENT, render, depth));
        call!(calls.FramebufferTexture2D(
            frame,
            gl::COLOR_ATTACHMENT0,
            gl::TEXTURE_2D,
            self.name,
            0
        ));
        if call!(calls.CheckFramebufferStatus(frame)) != gl::FRAMEBUFFER_COMPLETE {
            context.delete_framebuffer(name, depth);
            return None;
        }
        let depth_bytes = self.size.element_product() as usize * 2;
        self.bytes += depth_bytes;
        context.stats.gpu_bytes += depth_bytes as u64;
        Some(Framebuffer { name, depth })
    }

    /// Copies a part of the screen to the same place in the texture.
    pub fn copy_from_screen(&self, context: &mut Context, part: Viewport) {
        let (at, size) = (part.origin(), part.size().as_ivec2());
        context.bind_texture_to_edit(self.name);
        call!(context.gl.CopyTexSubImage2D(
            gl::TEXTURE_2D,
            0,
            at.x,
            at.y,
            at.x,
            at.y,
            size.x,
            size.y
        ));
    }

    fn free(&self, context: &mut Context) {
        if let Some(Framebuffer { name, depth }) = self.framebuffer {
            context.delete_framebuffer(name, depth);
        }
        context.delete_texture(self.name);
        context.stats.gpu_bytes -= self.bytes as u64;
    }
}

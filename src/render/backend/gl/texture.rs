//! One GL texture: its texels, its sampler state, and any framebuffer that draws into it.

use super::{Context, call, gl};
use crate::graphics::{Pixels, Region, Sampler, Watcher};
use crate::platform::memory;
use crate::render::backend::cached::Cached;
use crate::render::backend::pixels::{self, Encoding, Fitting, Storage};
use crate::render::backend::{coverage, resample};
use crate::{Filter, Mipmaps, Viewport, Wrap};
use glam::{UVec2, Vec2};
use image::RgbaImage;
use std::borrow::Cow;

pub(super) struct GpuTexture {
    pub image: Watcher,
    pub name: u32,
    /// As stored, which need not be the image's own.
    pub size: UVec2,
    /// The part that the picture covers, if it was padded or tiled.
    pub covered: Vec2,
    pub bytes: usize,
    pub has_mipmaps: bool,
    /// That of the pixels that it holds.
    pub revision: u32,
    pub encoding: Encoding,
    /// Mip levels from 1, kept for an image that is being updated in part.
    mip_chain: Option<Vec<RgbaImage>>,
    parameters: [Cached<u32>; 4],
    pub framebuffer: Option<Framebuffer>,
}

#[derive(Clone, Copy)]
pub(super) struct Framebuffer {
    pub name: u32,
    depth: u32,
}

fn format_and_type(encoding: Encoding) -> (u32, u32) {
    match encoding {
        Encoding::Rgba8888 => (gl::RGBA, gl::UNSIGNED_BYTE),
        Encoding::Rgb888 => (gl::RGB, gl::UNSIGNED_BYTE),
        Encoding::Rgb565 => (gl::RGB, gl::UNSIGNED_SHORT_5_6_5),
        Encoding::Rgba4444 => (gl::RGBA, gl::UNSIGNED_SHORT_4_4_4_4),
    }
}

impl GpuTexture {
    /// It has no texels yet.
    pub fn new(context: &mut Context, image: Watcher) -> Self {
        let mut name = 0;
        call!(context.gl.GenTextures(1, &mut name));
        Self {
            image,
            name,
            size: UVec2::ZERO,
            covered: Vec2::ONE,
            bytes: 0,
            has_mipmaps: false,
            revision: 0,
            encoding: Encoding::Rgba8888,
            mip_chain: None,
            parameters: Default::default(),
            framebuffer: None,
        }
    }

    /// Neither API has sampler objects, so a texture's own state changes with its user.
    pub fn set_sampler(
        &mut self,
        context: &mut Context,
        Sampler { wrap, filter, mipmaps }: Sampler,
    ) {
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
        let wanted = [
            (gl::TEXTURE_WRAP_S, across),
            (gl::TEXTURE_WRAP_T, down),
            (gl::TEXTURE_MAG_FILTER, filtering(Mipmaps::Off)),
            (gl::TEXTURE_MIN_FILTER, filtering(mipmaps)),
        ];
        for (cached, (parameter, value)) in self.parameters.iter_mut().zip(wanted) {
            if cached.change(value) {
                context.bind_texture_to_edit(self.name);
                call!(context.gl.TexParameteri(gl::TEXTURE_2D, parameter, value as i32));
            }
        }
    }

    /// Replaces all its texels.
    pub fn upload(&mut self, context: &mut Context, source: &Pixels, storage: Storage) {
        let (size, limits) = (UVec2::from(source.dimensions()), context.limits);
        let tiles = storage.tiles();
        let side = pixels::affordable_side(size * tiles, limits.max_side, memory::available);
        if side < limits.max_side.min(size.max_element()) {
            log::warn!("memory is short, so a {}x{} texture is drawn at {side}", size.x, size.y);
        }
        let (mut level, covered) = pixels::fit(source, storage.fitting, side / tiles.max_element());
        if tiles != UVec2::ONE {
            level = Cow::Owned(pixels::with_mirror_images(&level, tiles));
        }
        let is_exact = matches!(level, Cow::Borrowed(_));
        let mut stored = source.stored_levels.iter().filter(|_| is_exact);
        self.begin(context, level.dimensions().into(), Encoding::of(source, storage.bits));
        (self.covered, self.revision) = (covered / tiles.as_vec2(), source.revision);
        let is_padded = storage.fitting == Some([Fitting::Padded; 2]) && covered != Vec2::ONE;
        let is_in_place =
            (is_exact || is_padded && tiles == UVec2::ONE) && storage.cutoff.is_none();
        self.mip_chain = (is_in_place && source.revision > 0).then(Vec::new);
        let coverage = storage.cutoff.filter(|_| stored.clone().next().is_none());
        let coverage = coverage.map(|cutoff| (cutoff, coverage::coverage(&level, cutoff)));
        let is_magnified = storage.fitting.is_some_and(|it| it.contains(&Fitting::Magnified));
        self.fill(context, 0, &level);
        let sharp = if is_magnified { RgbaImage::clone(&level) } else { RgbaImage::default() };
        for number in 1..=if self.has_mipmaps { self.size.max_element().ilog2() } else { 0 } {
            let own = (self.size >> number).max(UVec2::ONE);
            // Levels that are still larger than pixel art are not blurred.
            let is_sharp = is_magnified && own.cmpge(size * tiles).all();
            level = match stored.next() {
                Some(given) => Cow::Borrowed(given),
                None if is_sharp => Cow::Owned(resample::nearest(&sharp, own, own)),
                None => Cow::Owned(pixels::halved(&level)),
            };
            match coverage.filter(|_| !is_sharp) {
                Some((cutoff, share)) => self.fill(
                    context,
                    number as i32,
                    &coverage::with_coverage(&level, cutoff, share),
                ),
                None => self.fill(context, number as i32, &level),
            }
            self.mip_chain.iter_mut().for_each(|chain| chain.push(RgbaImage::clone(&level)));
        }
    }

    /// Sends only what has changed, if the way that it is stored allows, and says whether it did.
    pub fn update(
        &mut self,
        context: &mut Context,
        source: &Pixels,
        scratch: &mut Vec<u8>,
    ) -> bool {
        let size = UVec2::from(source.dimensions());
        let Some(mut region) = source.changed_since(self.revision) else { return false };
        if !self.has_mipmaps && self.size == size && self.covered == Vec2::ONE {
            self.mip_chain.get_or_insert_default();
        }
        let Some(chain) = self.mip_chain.as_mut().filter(|_| self.encoding.holds(source, region))
        else {
            return false;
        };
        // Padding repeats the edge.
        region.max = UVec2::select(region.max.cmpeq(size), self.size, region.max);
        context.bind_texture_to_edit(self.name);
        let (mut level, (format, kind)) = (&**source, format_and_type(self.encoding));
        let mut smaller = chain.iter_mut();
        for number in 0.. {
            self.encoding.encode_region(level, region, scratch);
            let ([x, y], [width, height]) =
                (region.min.as_ivec2().into(), (region.max - region.min).as_ivec2().into());
            let data = scratch.as_ptr().cast();
            call!(context.gl.TexSubImage2D(
                gl::TEXTURE_2D,
                number,
                x,
                y,
                width,
                height,
                format,
                kind,
                data
            ));
            context.stats.uploaded_bytes += scratch.len() as u64;
            let Some(next) = smaller.next() else { break };
            region = Region { min: region.min / 2, max: (region.max + 1) / 2 };
            pixels::halve_region(level, next, region);
            level = next;
        }
        self.revision = source.revision;
        true
    }

    /// Replaces its texels with black.
    pub fn blank(&mut self, context: &mut Context, size: UVec2, encoding: Encoding) {
        self.begin(context, size, encoding);
        self.fill(context, 0, &RgbaImage::new(size.x, size.y));
    }

    fn begin(&mut self, context: &mut Context, size: UVec2, encoding: Encoding) {
        context.bind_texture_to_edit(self.name);
        context.stats.gpu_bytes -= std::mem::take(&mut self.bytes) as u64;
        (self.size, self.encoding) = (size, encoding);
    }

    fn fill(&mut self, context: &mut Context, level: i32, image: &RgbaImage) {
        let (format, kind) = format_and_type(self.encoding);
        let (x, y, bytes) =
            (image.width() as i32, image.height() as i32, self.encoding.encode(image));
        let (target, data) = (gl::TEXTURE_2D, bytes.as_ptr().cast());
        call!(context.gl.TexImage2D(target, level, format as i32, x, y, 0, format, kind, data));
        self.bytes += bytes.len();
        context.stats.count_upload(0, bytes.len());
    }

    pub fn attach(&mut self, context: &mut Context) -> Option<Framebuffer> {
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

    pub fn free(&self, context: &mut Context) {
        if let Some(Framebuffer { name, depth }) = self.framebuffer {
            context.delete_framebuffer(name, depth);
        }
        context.delete_texture(self.name);
        context.stats.gpu_bytes -= self.bytes as u64;
    }
}

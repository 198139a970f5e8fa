//! One GL texture: its texels, its sampler state, and any framebuffer that draws into it.

use super::{Context, call, gl};
use crate::graphics::etc1::Compressed;
use crate::graphics::{Image, Pixels, Region, Sampler, Texels, Watcher, mipmaps};
use crate::platform::memory;
use crate::render::backend::cached::Cached;
use crate::render::backend::pixels::{self, Channels, Encoding, Storage};
use crate::{Filter, Mipmaps, Result, Viewport, Wrap};
use glam::{IVec2, UVec2, Vec2};
use image::RgbaImage;
use std::sync::Arc;

const ETC1_RGB8: u32 = 0x8D64;

pub(super) struct GpuTexture {
    pub image: Watcher,
    /// That of its image, for reports.
    pub file: Option<Arc<str>>,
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
        Encoding::Alpha8 => (gl::ALPHA, gl::UNSIGNED_BYTE),
        Encoding::Rgb565 => (gl::RGB, gl::UNSIGNED_SHORT_5_6_5),
        Encoding::Rgba4444 => (gl::RGBA, gl::UNSIGNED_SHORT_4_4_4_4),
    }
}

impl GpuTexture {
    /// It has no texels yet.
    pub fn new(context: &mut Context, image: &Image) -> Self {
        let mut name = 0;
        call!(context.gl.GenTextures(1, &mut name));
        Self {
            image: image.identity.watch(),
            file: image.charge.file().cloned(),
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
    pub fn upload(&mut self, context: &mut Context, image: &Image, storage: Storage) -> Result<()> {
        let (spec, tiles, encoding) = (storage.spec, storage.tiles(), Encoding::of(image, storage));
        let mut decoded = None;
        if image.is_compressed()
            && let Texels::Compressed(chain) = image.texels()?
        {
            if self.upload_compressed(context, &chain, storage) {
                return Ok(());
            }
            decoded = Some(Arc::new(chain.decoded(spec.cutoff)));
        }
        let (size, max_side) = (
            decoded.as_ref().map_or(image.size, |it| it.dimensions().into()),
            context.limits.max_side,
        );
        let side = pixels::affordable_side(size * tiles, max_side, memory::available);
        if side < max_side.min(size.max_element()) {
            log::warn!("memory is short, so a {}x{} texture is drawn at {side}", size.x, size.y);
        }
        let (fit, has_mipmaps) = (spec.fit(size, side / tiles.max_element()), self.has_mipmaps);
        (self.covered, self.mip_chain) = (fit.covered() / tiles.as_vec2(), None);

        let chain = image.chain(spec).filter(|it| it.fit == fit && tiles == UVec2::ONE);
        if let Some(chain) = chain.filter(|it| it.has_mipmaps || !has_mipmaps) {
            self.begin(context, fit.size, encoding);
            let levels = chain.levels().take(if has_mipmaps { usize::MAX } else { 1 });
            (0..).zip(levels).for_each(|(number, level)| self.fill(context, number, level));
            return Ok(());
        }
        let source = decoded.map_or_else(|| image.pixels(), Ok)?;
        self.begin(context, fit.size * tiles, encoding);
        let is_in_place =
            fit.is_in_place(size) && (fit.size == size || !has_mipmaps) && tiles == UVec2::ONE;
        self.revision = source.revision;
        self.mip_chain =
            (is_in_place && spec.cutoff.is_none() && source.revision > 0).then(Vec::new);
        let mut number = 0;
        spec.for_each_level(&source, (fit, tiles, has_mipmaps), &mut |level| {
            self.fill(context, number, &level);
            if let Some(chain) = self.mip_chain.as_mut().filter(|_| number > 0) {
                chain.push(level.into_owned());
            }
            number += 1;
        });
        Ok(())
    }

    /// Sends the levels as they are, if that gives what is wanted, and says whether it did.
    fn upload_compressed(
        &mut self,
        context: &mut Context,
        chain: &Compressed,
        storage: Storage,
    ) -> bool {
        let is_right = match storage.channels {
            Channels::All => context.has_etc1 && !chain.has_alpha,
            Channels::Color => context.has_etc1,
            Channels::Alpha => storage.spec.cutoff.is_none_or(|it| chain.cutoff == Some(it)),
        };
        if !is_right || storage.tiles() != UVec2::ONE {
            return false;
        }
        let encoding =
            if storage.channels == Channels::Alpha { Encoding::Alpha8 } else { Encoding::Rgb888 };
        let max_side = context.limits.max_side;
        let levels = chain.levels().skip_while(|level| level.size.max_element() > max_side);
        for (number, level) in (0..).zip(levels.take(if self.has_mipmaps { usize::MAX } else { 1 }))
        {
            if number == 0 {
                self.begin(context, level.size, encoding);
            }
            if storage.channels == Channels::Alpha {
                self.send(context, number, level.size, level.alpha);
                continue;
            }
            let ([x, y], data) = (level.size.as_ivec2().to_array(), level.blocks);
            call!(context.gl.CompressedTexImage2D(
                gl::TEXTURE_2D,
                number,
                ETC1_RGB8,
                x,
                y,
                0,
                data.len() as i32,
                data.as_ptr().cast()
            ));
            self.count(context, data.len());
        }
        true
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
            mipmaps::halve_region(level, next, region);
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
        self.send(context, level, image.dimensions().into(), &self.encoding.encode(image));
    }

    fn send(&mut self, context: &mut Context, level: i32, size: UVec2, bytes: &[u8]) {
        let ((format, kind), [x, y]) = (format_and_type(self.encoding), size.as_ivec2().to_array());
        let (target, data) = (gl::TEXTURE_2D, bytes.as_ptr().cast());
        call!(context.gl.TexImage2D(target, level, format as i32, x, y, 0, format, kind, data));
        self.count(context, bytes.len());
    }

    fn count(&mut self, context: &mut Context, bytes: usize) {
        self.bytes += bytes;
        context.stats.count_upload(0, bytes);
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

    /// Fills a part of the texture from the same place on the screen, moved by `offset`.
    pub fn copy_from_screen(&self, context: &mut Context, part: Viewport, offset: IVec2) {
        let (at, size) = (part.origin(), part.size().as_ivec2());
        context.bind_texture_to_edit(self.name);
        call!(context.gl.CopyTexSubImage2D(
            gl::TEXTURE_2D,
            0,
            at.x,
            at.y,
            at.x + offset.x,
            at.y + offset.y,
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

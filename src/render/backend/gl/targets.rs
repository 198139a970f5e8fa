//! Render targets on the GPU.
//!
//! A picture that the GPU cannot wrap as asked is resized or tiled as it is uploaded. A target has
//! no pixels to do that with, so the front end draws it into a copy, which is sampled in its place.

use super::texture::GpuTexture;
use super::{Context, Textures};
use crate::graphics::{Image, Sampler};
use crate::render::backend::pixels::{Encoding, Sizes};
use crate::{Result, Texture, Viewport, Wrap};
use glam::{IVec2, UVec2, Vec2};
use std::sync::{Arc, Weak};

pub(super) struct RenderTarget {
    pub key: usize,
    image: Weak<Image>,
    pub gpu: GpuTexture,
    copies: Vec<StandIn>,
}

struct StandIn {
    texture: Texture,
    tiles: UVec2,
    is_stale: bool,
}

/// A copy that has to be drawn before it is sampled.
pub(in crate::render) struct TargetCopy {
    pub source: Texture,
    pub copy: Texture,
    /// Each side has the source once, or then its mirror image too.
    pub tiles: UVec2,
}

impl RenderTarget {
    /// The tiles of the copy that a wrap needs, if it needs one.
    fn tiles_for(&self, context: &Context, wrap: [Wrap; 2]) -> Option<UVec2> {
        let is_tiled = wrap.map(|wrap| wrap == Wrap::Mirror && !context.mirrors_textures);
        let can_wrap = wrap == [Wrap::Clamp; 2]
            || self.gpu.size.to_array().iter().all(|it| it.is_power_of_two());
        (is_tiled != [false; 2] || !can_wrap).then(|| is_tiled.map(|it| 1 + u32::from(it)).into())
    }
}

impl Textures {
    /// Tells the size of the screen, which bounds a target that is copied from it.
    pub fn set_screen(&mut self, context: &Context, screen: UVec2) {
        if context.framebuffers.is_none() || self.detour.is_some() {
            self.detour = Some(screen);
        }
    }

    /// Whether drawing to a texture goes by way of the screen, and so loses the screen's depth.
    pub fn takes_detour(&self) -> bool {
        self.detour.is_some()
    }

    fn place_of(&self, target: &Texture) -> Option<usize> {
        self.targets.iter().position(|it| it.key == target.image_key())
    }

    fn store(&mut self, context: &mut Context, target: &Texture) -> Result<usize> {
        if let Some(place) = self.place_of(target) {
            return Ok(place);
        }
        let mut gpu = GpuTexture::new(context, target.image());
        let (size, encoding) = self.format_of(context, target);
        gpu.blank(context, size, encoding);
        gpu.set_sampler(context, Texture::new(target.image().clone()).sampler());
        context.check_memory("a texture").inspect_err(|_| gpu.free(context))?;
        let (key, image) = (target.image_key(), Arc::downgrade(target.image()));
        self.targets.push(RenderTarget { key, image, gpu, copies: Vec::new() });
        Ok(self.targets.len() - 1)
    }

    fn format_of(&self, context: &Context, target: &Texture) -> (UVec2, Encoding) {
        let limit = self.detour.unwrap_or(context.largest_framebuffer);
        let limit = limit.min(UVec2::splat(context.limits.max_side)).max(UVec2::ONE);
        let is_plain = target.image().wraps().all(|wrap| wrap == [Wrap::Clamp; 2]);
        let size = match context.limits.sizes {
            Sizes::AnyIfPlain if is_plain => target.size().min(limit),
            _ => target.size().map(u32::next_power_of_two).min(limit.map(|side| 1 << side.ilog2())),
        };
        // A screen without alpha cannot be copied to a texture that has any.
        let has_alpha = target.image().is_transparent_target() && self.detour.is_none();
        (size, if has_alpha { Encoding::Rgba8888 } else { Encoding::Rgb888 })
    }

    pub(super) fn sample_target(
        &mut self,
        context: &mut Context,
        texture: &Texture,
    ) -> Result<(u32, Vec2)> {
        let (mut place, mut sampler, mut covered) =
            (self.store(context, texture)?, texture.sampler(), Vec2::ONE);
        let target = &self.targets[place];
        if let Some(tiles) = target.tiles_for(context, sampler.wrap) {
            let copy = target.copies.iter().find(|copy| copy.tiles == tiles);
            match copy.and_then(|copy| self.place_of(&copy.texture)) {
                Some(copy) => (place, covered) = (copy, tiles.as_vec2().recip()),
                // It has never been drawn into, or this wrap is new since the pass began.
                None => sampler = Sampler { wrap: [Wrap::Clamp; 2], ..sampler },
            }
        }
        self.targets[place].gpu.set_sampler(context, sampler);
        Ok((self.targets[place].gpu.name, covered))
    }

    /// Readies a target to be drawn into. Gives its stored size, and its framebuffer if it has one.
    pub fn target(
        &mut self,
        context: &mut Context,
        target: &Texture,
        screen: UVec2,
    ) -> Result<(UVec2, Option<u32>)> {
        let place = self.store(context, target)?;
        self.targets[place].copies.iter_mut().for_each(|copy| copy.is_stale = true);
        if self.detour.is_none() {
            let gpu = &mut self.targets[place].gpu;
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
        let ((size, encoding), gpu) =
            (self.format_of(context, target), &mut self.targets[place].gpu);
        if (gpu.size, gpu.encoding) != (size, encoding) {
            gpu.blank(context, size, encoding);
        }
        Ok((size, None))
    }

    /// Fills a target from the screen, starting at a corner, which needs no framebuffer. Says whether the GPU
    /// can hold one so large.
    pub fn capture(
        &mut self,
        context: &mut Context,
        target: &Texture,
        corner: IVec2,
    ) -> Result<bool> {
        let place = self.store(context, target)?;
        let gpu = &self.targets[place].gpu;
        gpu.copy_from_screen(context, Viewport::whole(gpu.size), corner);
        Ok(gpu.size == target.size())
    }

    /// Copies a part of the screen, or all that fits, to the same place in a target that is ready.
    pub fn copy_from_screen(
        &self,
        context: &mut Context,
        target: &Texture,
        part: Option<Viewport>,
    ) {
        if let Some(gpu) = self.place_of(target).map(|place| &self.targets[place].gpu) {
            gpu.copy_from_screen(context, part.unwrap_or(Viewport::whole(gpu.size)), IVec2::ZERO);
        }
    }

    /// A copy that is missing or out of date. It counts as drawn from then on.
    pub fn next_stale_copy(&mut self, context: &Context) -> Result<Option<TargetCopy>> {
        for target in &mut self.targets {
            let Some(image) = target.image.upgrade() else { continue };
            for wrap in image.wraps() {
                let Some(tiles) = target.tiles_for(context, wrap) else { continue };
                if target.copies.iter().all(|copy| copy.tiles != tiles) {
                    let size = (target.gpu.size * tiles).min(UVec2::splat(Texture::MAX_SIDE));
                    let texture = Texture::new_target(size, image.is_transparent_target())?;
                    let texture = texture.with_wrap(Wrap::Repeat, Wrap::Repeat);
                    target.copies.push(StandIn { texture, tiles, is_stale: true });
                }
            }
            if let Some(stale) = target.copies.iter_mut().find(|copy| copy.is_stale) {
                stale.is_stale = false;
                let (copy, tiles) = (stale.texture.clone(), stale.tiles);
                return Ok(Some(TargetCopy { source: Texture::new(image), copy, tiles }));
            }
        }
        Ok(None)
    }
}

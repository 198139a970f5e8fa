//! Images on the GPU: uploaded on first use, shared by their textures, and freed once they are dropped.

use super::Context;
use super::targets::RenderTarget;
use super::texture::GpuTexture;
use crate::render::backend::pixels::{Channels, Storage, Usage};
use crate::{ColorBits, Mipmaps, Result, Texture};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

pub(in crate::render) struct Textures {
    /// For a texture that does not say.
    bits: ColorBits,
    /// By the image's key.
    uploaded: FxHashMap<(usize, Storage), GpuTexture>,
    pub(super) targets: Vec<RenderTarget>,
    /// The screen's size, once drawing to a texture has to go by way of the screen.
    pub(super) detour: Option<UVec2>,
    scratch: Vec<u8>,
}

impl Textures {
    pub fn new(bits: ColorBits) -> Self {
        let (uploaded, targets, scratch) = Default::default();
        Self { bits, uploaded, targets, detour: None, scratch }
    }

    /// Readies a texture to be sampled. Gives its GL name, and the
    /// part of that which its picture covers.
    pub fn get(
        &mut self,
        context: &mut Context,
        texture: &Texture,
        usage: Usage,
    ) -> Result<(u32, Vec2)> {
        let (image, sampler) = (texture.image(), usage.sampler);
        if image.is_target() {
            return self.sample_target(context, texture);
        }
        let bits = texture.bits().unwrap_or(self.bits);
        let storage = Storage::of(image, usage, bits, context.limits, context.mirrors_textures);
        let gpu = self.uploaded.entry((texture.image_key(), storage));
        let gpu = gpu.or_insert_with(|| GpuTexture::new(context, image));
        let lacks_levels = gpu.bytes == 0 || sampler.mipmaps != Mipmaps::Off && !gpu.has_mipmaps;
        if lacks_levels
            || gpu.revision != image.revision()
                && !gpu.update(context, &*image.pixels()?, &mut self.scratch)
        {
            gpu.has_mipmaps |= sampler.mipmaps != Mipmaps::Off;
            if let Err(error) =
                gpu.upload(context, image, storage).and_then(|()| context.check_memory("a texture"))
            {
                gpu.free(context);
                self.uploaded.remove(&(texture.image_key(), storage));
                return Err(error);
            }
            // Alpha goes first, and its colour follows.
            if storage.channels != Channels::Alpha {
                image.note_uploaded(storage.spec);
            }
        }
        gpu.set_sampler(context, sampler);
        Ok((gpu.name, gpu.covered))
    }

    /// Each image's key, with its size as stored, its bytes and its file.
    pub fn holdings(&self) -> impl Iterator<Item = (usize, UVec2, u64, Option<&str>)> {
        let images = self.uploaded.iter().map(|(&(key, _), gpu)| (key, gpu));
        let all = images.chain(self.targets.iter().map(|target| (target.key, &target.gpu)));
        all.map(|(key, gpu)| (key, gpu.size, gpu.bytes as u64, gpu.file.as_deref()))
    }

    pub fn free_dropped(&mut self, context: &mut Context) {
        let mut is_kept = |gpu: &GpuTexture| {
            let is_dropped = gpu.image.is_dropped();
            if is_dropped {
                gpu.free(context);
            }
            !is_dropped
        };
        self.uploaded.retain(|_, gpu| is_kept(gpu));
        self.targets.retain(|target| is_kept(&target.gpu));
    }
}

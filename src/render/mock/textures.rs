//! Textures: their images, their parameters, and whether they can be sampled.

use super::context::{Context, Outcome, Slot, extent, unsigned};
use super::entry::{In, Out};
use super::gl::*;
use super::snapshot::{BoundTexture, Image};
use glam::UVec2;
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Texture {
    pub levels: BTreeMap<usize, Image>,
}

impl Texture {
    pub fn size_in_bytes(&self) -> usize {
        self.levels.values().map(|image| image.bytes.len()).sum()
    }
}

fn bytes_per_pixel(format: u32, kind: u32) -> Outcome<usize> {
    match (format, kind) {
        (ALPHA | LUMINANCE, UNSIGNED_BYTE) => Ok(1),
        (LUMINANCE_ALPHA, UNSIGNED_BYTE)
        | (RGB, UNSIGNED_SHORT_5_6_5)
        | (RGBA, UNSIGNED_SHORT_4_4_4_4 | UNSIGNED_SHORT_5_5_5_1) => Ok(2),
        (RGB, UNSIGNED_BYTE) => Ok(3),
        (RGBA, UNSIGNED_BYTE) => Ok(4),
        _ => Err(violation!(INVALID_OPERATION, "format {format:#06x} has no type {kind:#06x}")),
    }
}

fn is_power_of_two(size: UVec2) -> bool {
    size.x.is_power_of_two() && size.y.is_power_of_two()
}

pub(super) fn check_inside(what: &str, corner: [i32; 2], size: UVec2, whole: UVec2) -> Outcome {
    let fits = |i: usize| corner[i] >= 0 && corner[i] as u32 + size[i] <= whole[i];
    let inside = fits(0) && fits(1);
    require!(inside, INVALID_VALUE, "{size} pixels at {corner:?} leave the {what} of {whole}");
    Ok(())
}

impl Context {
    pub fn gen_textures(&mut self, count: i32, names: Out<u32>) -> Outcome {
        names.generate(count, &mut self.textures)
    }

    pub fn delete_textures(&mut self, count: i32, names: In<u32>) -> Outcome {
        for name in names.read_names(count)? {
            self.textures.remove(name)?;
            self.detach(TEXTURE_2D, name);
            self.forget(|slot, bound| match slot {
                Slot::Texture { .. } => bound == name,
                Slot::TexParameter { texture, .. } => texture == name,
                _ => false,
            });
        }
        Ok(())
    }

    pub fn unit_index(&self, unit: u32) -> Outcome<u32> {
        let (index, limit) = (unit.wrapping_sub(TEXTURE0), self.texture_units());
        require!(index < limit, INVALID_ENUM, "texture unit {index} is past the limit of {limit}");
        Ok(index)
    }

    pub fn active_texture(&mut self, unit: u32) -> Outcome {
        self.set(Slot::ActiveTexture, &[self.unit_index(unit)?])
    }

    fn texture_slot(&self, target: u32) -> Outcome<Slot> {
        self.one_of("texture target (that the mock knows)", target, &[TEXTURE_2D])?;
        Ok(Slot::Texture { unit: self.word(Slot::ActiveTexture) })
    }

    pub fn bind_texture(&mut self, target: u32, name: u32) -> Outcome {
        self.textures.check_bindable(name)?;
        self.set(self.texture_slot(target)?, &[name])
    }

    pub fn tex_parameter(&mut self, target: u32, parameter: u32, value: i32) -> Outcome {
        let (texture, value) = (self.word(self.texture_slot(target)?), value as u32);
        self.textures.get(texture)?;
        match parameter {
            TEXTURE_WRAP_S | TEXTURE_WRAP_T => {
                self.one_of_api("wrap", value, [&[REPEAT, CLAMP_TO_EDGE], &[], &[MIRRORED_REPEAT]])
            }
            TEXTURE_MIN_FILTER
                if (NEAREST_MIPMAP_NEAREST..=LINEAR_MIPMAP_LINEAR).contains(&value) =>
            {
                Ok(())
            }
            TEXTURE_MIN_FILTER | TEXTURE_MAG_FILTER => {
                self.one_of("filter", value, &[NEAREST, LINEAR])
            }
            _ => self.one_of("texture parameter (that the mock knows)", parameter, &[]),
        }?;
        self.set(Slot::TexParameter { texture, parameter }, &[value])
    }

    #[expect(clippy::too_many_arguments, reason = "GL's own signature")]
    pub fn tex_image(
        &mut self,
        target: u32,
        level: i32,
        internal_format: i32,
        width: i32,
        height: i32,
        border: i32,
        format: u32,
        kind: u32,
        pixels: In<u8>,
    ) -> Outcome {
        let name = self.word(self.texture_slot(target)?);
        let (level, size) = (unsigned("level", level)?, extent(width, height)?);
        let limit = self.max_texture_size().unbounded_shr(level as u32);
        let fits = size.max_element() <= limit;
        require!(fits, INVALID_VALUE, "{size} is past level {level}'s size limit of {limit}");
        let any_size = !self.is_es1() && level == 0;
        require!(any_size || is_power_of_two(size), INVALID_VALUE, "{size} is not a power of two");
        require!(size.min_element() > 0, INVALID_VALUE, "the image is empty");
        require!(border == 0, INVALID_VALUE, "the border must be 0");
        require!(internal_format as u32 == format, INVALID_OPERATION, "the two formats differ");

        let (row, rows) = (size.x as usize * bytes_per_pixel(format, kind)?, size.y as usize);
        let pitch = self.row_pitch(UNPACK_ALIGNMENT, row);
        let mut bytes = vec![0; row * rows];
        if !pixels.is_null() {
            let padded = pixels.read(pitch * (rows - 1) + row)?;
            for (to, from) in bytes.chunks_mut(row).zip(padded.chunks(pitch)) {
                to.copy_from_slice(&from[..row]);
            }
        }
        let image = Image { size, format, kind, bytes: bytes.into() };
        self.textures.get_mut(name)?.levels.insert(level, image);
        Ok(())
    }

    #[expect(clippy::too_many_arguments, reason = "GL's own signature")]
    pub fn compressed_tex_image(
        &mut self,
        target: u32,
        level: i32,
        format: u32,
        width: i32,
        height: i32,
        border: i32,
        length: i32,
        data: In<u8>,
    ) -> Outcome {
        let name = self.word(self.texture_slot(target)?);
        let (level, size) = (unsigned("level", level)?, extent(width, height)?);
        let has_it = self.driver == super::Driver::Typical && format == 0x8D64;
        require!(has_it, INVALID_ENUM, "the driver lacks the format {format:#06x}");
        let fits = size.max_element() <= self.max_texture_size().unbounded_shr(level as u32);
        require!(
            fits && is_power_of_two(size) && border == 0,
            INVALID_VALUE,
            "{size} is no size for level {level}"
        );
        let blocks = ((size + 3) / 4).element_product() as usize;
        require!(
            length as usize == blocks * 8,
            INVALID_VALUE,
            "{length} bytes are not {blocks} blocks"
        );
        let image = Image { size, format, kind: 0, bytes: data.read(blocks * 8)?.into() };
        self.textures.get_mut(name)?.levels.insert(level, image);
        Ok(())
    }

    #[expect(clippy::too_many_arguments, reason = "GL's own signature")]
    pub fn tex_sub_image(
        &mut self,
        target: u32,
        level: i32,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
        format: u32,
        kind: u32,
        pixels: In<u8>,
    ) -> Outcome {
        let (name, level) = (self.word(self.texture_slot(target)?), unsigned("level", level)?);
        let (mut image, size) = (self.image(name, level)?.clone(), extent(width, height)?);
        check_inside("texture", [x, y], size, image.size)?;
        require!(
            (format, kind) == (image.format, image.kind),
            INVALID_OPERATION,
            "the formats differ"
        );
        let each = bytes_per_pixel(format, kind)?;
        let (row, mut bytes) = (size.x as usize * each, image.bytes.to_vec());
        let pitch = self.row_pitch(UNPACK_ALIGNMENT, row);
        let rows = bytes.chunks_mut(image.size.x as usize * each).skip(y as usize);
        for (to, from) in rows.zip(pixels.read(pitch * (size.y as usize - 1) + row)?.chunks(pitch))
        {
            to[x as usize * each..][..row].copy_from_slice(&from[..row]);
        }
        image.bytes = bytes.into();
        self.textures.get_mut(name)?.levels.insert(level, image);
        Ok(())
    }

    /// Only checks the copy, since there are no pixels to move.
    #[expect(clippy::too_many_arguments, reason = "GL's own signature")]
    pub fn copy_tex_sub_image(
        &self,
        target: u32,
        level: i32,
        to_x: i32,
        to_y: i32,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
    ) -> Outcome {
        let name = self.word(self.texture_slot(target)?);
        let image = self.image(name, unsigned("level", level)?)?;
        let (size, source) = (extent(width, height)?, self.surface()?);
        check_inside("texture", [to_x, to_y], size, image.size)?;
        check_inside("framebuffer", [x, y], size, source.size)?;
        self.check_not_target(name)?;
        let possible = source.has_alpha || matches!(image.format, RGB | LUMINANCE);
        require!(possible, INVALID_OPERATION, "the texture needs alpha that the framebuffer lacks");
        Ok(())
    }

    pub fn image(&self, name: u32, level: usize) -> Outcome<&Image> {
        self.textures.get(name)?.levels.get(&level).ok_or_else(|| {
            violation!(INVALID_OPERATION, "texture {name} is incomplete: it has no level {level}")
        })
    }

    /// The texture on a unit, if a draw may sample it.
    pub fn sampled_texture(&self, unit: u32) -> Outcome<BoundTexture> {
        let name = self.word(Slot::Texture { unit });
        let get = |parameter, default| {
            self.word_or(Slot::TexParameter { texture: name, parameter }, default)
        };
        let wrap = [get(TEXTURE_WRAP_S, REPEAT), get(TEXTURE_WRAP_T, REPEAT)];
        let min_filter = get(TEXTURE_MIN_FILTER, NEAREST_MIPMAP_LINEAR);
        let mipmapped = !matches!(min_filter, NEAREST | LINEAR);
        let base = self.image(name, 0)?;
        self.check_not_target(name)?;
        require!(
            is_power_of_two(base.size) || (wrap == [CLAMP_TO_EDGE; 2] && !mipmapped),
            INVALID_OPERATION,
            "texture {name} is incomplete: repeat and mipmaps need a power of two"
        );
        let mut levels = vec![base.clone()];
        let last_level = if mipmapped { base.size.max_element().ilog2() } else { 0 };
        for level in 1..=last_level {
            let image = self.image(name, level as usize)?;
            let size = (base.size >> level).max(UVec2::ONE);
            require!(
                (image.size, image.format, image.kind) == (size, base.format, base.kind),
                INVALID_OPERATION,
                "texture {name} is incomplete: level {level} does not follow from level 0"
            );
            levels.push(image.clone());
        }
        let mag_filter = get(TEXTURE_MAG_FILTER, LINEAR);
        Ok(BoundTexture { unit, name, size: base.size, levels, wrap, min_filter, mag_filter })
    }
}

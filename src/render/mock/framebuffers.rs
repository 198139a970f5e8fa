//! Framebuffers and renderbuffers, and clearing and reading whatever is being drawn to.

use super::context::{Context, Outcome, Slot, extent};
use super::entry::{In, Out};
use super::gl::*;
use super::textures::check_inside;
use super::{Clear, Target};
use glam::UVec2;

#[derive(Default)]
pub(super) struct Renderbuffer {
    size: UVec2,
    format: u32,
}

impl Renderbuffer {
    pub fn size_in_bytes(&self) -> usize {
        self.size.element_product() as usize * if self.format == STENCIL_INDEX8 { 1 } else { 2 }
    }
}

/// What draws land on.
pub(super) struct Surface {
    pub target: Target,
    pub size: UVec2,
    pub has_alpha: bool,
    pub has_depth: bool,
}

/// Each attachment point, with the formats that can be drawn to there.
const POINTS: [(u32, &[u32]); 3] = [
    (COLOR_ATTACHMENT0, &[RGB, RGBA, RGB565, RGBA4, RGB5_A1]),
    (DEPTH_ATTACHMENT, &[DEPTH_COMPONENT16]),
    (STENCIL_ATTACHMENT, &[STENCIL_INDEX8]),
];

impl Context {
    pub fn gen_framebuffers(&mut self, count: i32, names: Out<u32>) -> Outcome {
        names.generate(count, &mut self.framebuffers)
    }

    pub fn gen_renderbuffers(&mut self, count: i32, names: Out<u32>) -> Outcome {
        names.generate(count, &mut self.renderbuffers)
    }

    pub fn delete_framebuffers(&mut self, count: i32, names: In<u32>) -> Outcome {
        for name in names.read_names(count)? {
            self.framebuffers.remove(name)?;
            self.forget(|slot, bound| match slot {
                Slot::Framebuffer => bound == name,
                Slot::Attachment { framebuffer, .. } => framebuffer == name,
                _ => false,
            });
        }
        Ok(())
    }

    pub fn delete_renderbuffers(&mut self, count: i32, names: In<u32>) -> Outcome {
        for name in names.read_names(count)? {
            self.renderbuffers.remove(name)?;
            self.detach(RENDERBUFFER, name);
            self.forget(|slot, bound| slot == Slot::Renderbuffer && bound == name);
        }
        Ok(())
    }

    /// From every framebuffer: GL leaves those that are not bound holding an orphan.
    pub fn detach(&mut self, kind: u32, name: u32) {
        let attached = [name, kind].map(f64::from);
        self.settings
            .retain(|slot, value| !(matches!(slot, Slot::Attachment { .. }) && *value == attached));
    }

    pub fn bind_framebuffer(&mut self, target: u32, name: u32) -> Outcome {
        self.one_of("framebuffer target", target, &[FRAMEBUFFER])?;
        self.framebuffers.check_bindable(name)?;
        self.set(Slot::Framebuffer, &[name])
    }

    pub fn bind_renderbuffer(&mut self, target: u32, name: u32) -> Outcome {
        self.one_of("renderbuffer target", target, &[RENDERBUFFER])?;
        self.renderbuffers.check_bindable(name)?;
        self.set(Slot::Renderbuffer, &[name])
    }

    pub fn renderbuffer_storage(&mut self, target: u32, format: u32, w: i32, h: i32) -> Outcome {
        self.one_of("renderbuffer target", target, &[RENDERBUFFER])?;
        let formats = [RGB565, RGBA4, RGB5_A1, DEPTH_COMPONENT16];
        self.one_of_api("renderbuffer format", format, [&formats, &[], &[STENCIL_INDEX8]])?;
        let (size, limit) =
            (extent(w, h)?, self.integer_or(MAX_RENDERBUFFER_SIZE, self.max_texture_size()));
        require!(size.max_element() <= limit, INVALID_VALUE, "{size} is past the limit of {limit}");
        let name = self.word(Slot::Renderbuffer);
        *self.renderbuffers.get_mut(name)? = Renderbuffer { size, format };
        Ok(())
    }

    pub fn attach_renderbuffer(&mut self, target: u32, at: u32, kind: u32, name: u32) -> Outcome {
        self.one_of("renderbuffer target", kind, &[RENDERBUFFER])?;
        self.renderbuffers.check_bindable(name)?;
        self.attach(target, at, kind, name)
    }

    pub fn attach_texture(
        &mut self,
        target: u32,
        at: u32,
        kind: u32,
        name: u32,
        level: i32,
    ) -> Outcome {
        self.one_of("texture target", kind, &[TEXTURE_2D])?;
        require!(level == 0, INVALID_VALUE, "only level 0 can be drawn to");
        self.textures.check_bindable(name)?;
        self.attach(target, at, kind, name)
    }

    fn attach(&mut self, target: u32, point: u32, kind: u32, name: u32) -> Outcome {
        self.one_of("framebuffer target", target, &[FRAMEBUFFER])?;
        self.one_of("attachment point", point, &POINTS.map(|(point, _)| point))?;
        let framebuffer = self.word(Slot::Framebuffer);
        self.framebuffers.get(framebuffer)?;
        self.set(Slot::Attachment { framebuffer, point }, &[name, kind])
    }

    pub fn check_framebuffer_status(&self, target: u32) -> Outcome<u32> {
        self.one_of("framebuffer target", target, &[FRAMEBUFFER])?;
        Ok(self.surface_or_status().err().unwrap_or(FRAMEBUFFER_COMPLETE))
    }

    fn surface_or_status(&self) -> Result<Surface, u32> {
        let framebuffer = self.word(Slot::Framebuffer);
        if framebuffer == 0 {
            let size = self.screen;
            return Ok(Surface { target: Target::Screen, size, has_alpha: false, has_depth: true });
        }
        let mut surface: Option<Surface> = None;
        for (point, formats) in POINTS {
            let attached = self.floats_or(Slot::Attachment { framebuffer, point }, [0.0; 2]);
            let (target, storage) = match attached.map(|number| number as u32) {
                [0, _] => continue,
                [name, TEXTURE_2D] => {
                    (Target::Texture(name), self.image(name, 0).map(|it| (it.size, it.format)))
                }
                [name, _] => (
                    Target::Renderbuffer(name),
                    self.renderbuffers.get(name).map(|it| (it.size, it.format)),
                ),
            };
            let (size, format) = storage
                .ok()
                .filter(|(size, format)| size.min_element() > 0 && formats.contains(format))
                .ok_or(FRAMEBUFFER_INCOMPLETE_ATTACHMENT)?;
            let has_alpha = matches!(format, RGBA | RGBA4 | RGB5_A1);
            let first =
                surface.get_or_insert(Surface { target, size, has_alpha, has_depth: false });
            first.has_depth |= point == DEPTH_ATTACHMENT;
            if first.size != size {
                return Err(FRAMEBUFFER_INCOMPLETE_DIMENSIONS);
            }
        }
        surface.ok_or(FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT)
    }

    pub fn surface(&self) -> Outcome<Surface> {
        self.surface_or_status().map_err(|status| {
            violation!(
                INVALID_FRAMEBUFFER_OPERATION,
                "the framebuffer is incomplete: {status:#06x}"
            )
        })
    }

    pub fn check_not_target(&self, texture: u32) -> Outcome {
        let apart = self.surface()?.target != Target::Texture(texture);
        require!(apart, INVALID_OPERATION, "texture {texture} is also the one being drawn to");
        Ok(())
    }

    pub fn clear(&mut self, mask: u32) -> Outcome {
        let unknown = mask & !(COLOR_BUFFER_BIT | DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT);
        require!(unknown == 0, INVALID_VALUE, "no buffer has the bits {unknown:#x}");
        let depth = mask & DEPTH_BUFFER_BIT != 0;
        let works = !depth || self.writes_depth();
        require!(works, INVALID_OPERATION, "depth is not cleared while glDepthMask is off");
        let target = self.surface()?.target;
        let color = self.floats_or(Slot::ClearColor, [0.0; 4]).map(|part| part.clamp(0.0, 1.0));
        let color = (mask & COLOR_BUFFER_BIT != 0).then_some(color);
        self.cleared_to = color.unwrap_or(self.cleared_to);
        self.log.clears.push(Clear { target, color, depth, scissor: self.scissor_box() });
        Ok(())
    }

    #[expect(clippy::too_many_arguments, reason = "GL's own signature")]
    pub fn read_pixels(
        &self,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
        format: u32,
        kind: u32,
        pixels: Out<u8>,
    ) -> Outcome {
        let portable = (format, kind) == (RGBA, UNSIGNED_BYTE);
        require!(portable, INVALID_OPERATION, "only RGBA bytes can be read on every driver");
        let size = extent(width, height)?;
        check_inside("framebuffer", [x, y], size, self.surface()?.size)?;
        let row = self.cleared_to.map(|part| (part * 255.0).round() as u8).repeat(size.x as usize);
        let pitch = self.row_pitch(PACK_ALIGNMENT, row.len());
        (0..size.y as usize).try_for_each(|y| pixels.write_at(y * pitch, &row))
    }
}

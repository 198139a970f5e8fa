//! Points GL at a view's viewport or texture, and keeps the screen whole meanwhile.
//!
//! Without framebuffer objects, a texture is drawn in a corner of the screen and copied from
//! there. What that corner showed is set aside and put back.

use super::pass::{Atmosphere, Fit, Pass};
use super::submit::{BoundMaterial, Draw, Gpu};
use super::{Clear, Panel, View};
use crate::graphics::{Content, Surface};
use crate::{Color, Error, Layer, Mesh, Result, Rotation, Texture, Viewport};
use glam::{IVec2, Mat4, UVec2, Vec2, Vec3};
use std::iter;

/// Far past any screen, this keeps the arithmetic in range.
const MAX_VIEWPORT: u32 = 1 << 15;

pub(super) struct Screen {
    panel: Panel,
    /// Until a frame's first clear, its pixels are undefined.
    is_cleared: bool,
    quad: Mesh,
    set_aside: Texture,
}

/// A view that is being drawn.
pub(super) struct Destination {
    pub fit: Fit,
    /// The part of the screen that stands in for a texture.
    detour: Option<Viewport>,
}

/// GL counts a texture's rows from the bottom, and Palmlight from the top.
const UPSIDE_DOWN: Mat4 = Mat4::from_diagonal(glam::Vec4::new(1.0, -1.0, 1.0, 1.0));

impl Screen {
    pub fn new() -> Result<Self> {
        let set_aside = Texture::target(Texture::MAX_SIDE, Texture::MAX_SIDE)?;
        let quad = Mesh::quad(Vec2::splat(2.0));
        Ok(Self {
            panel: Panel { size: UVec2::ONE, rotation: Rotation::None },
            is_cleared: false,
            quad,
            set_aside,
        })
    }

    pub fn size(&self) -> UVec2 {
        self.panel.size
    }

    pub fn begin_frame(&mut self, gpu: &mut Gpu, panel: Panel) {
        self.panel = panel;
        self.restart(gpu);
    }

    /// Takes the screen's pixels to be undefined.
    pub fn restart(&mut self, gpu: &mut Gpu) {
        self.is_cleared = false;
        gpu.textures.set_screen(&gpu.context, self.panel.size);
    }

    /// Makes every pixel defined, which also spares a tiling GPU from loading the last frame.
    pub fn clear_once(&mut self, gpu: &mut Gpu) {
        gpu.context.bind_framebuffer(0);
        if !std::mem::replace(&mut self.is_cleared, true) {
            gpu.context.set_viewport(Viewport::whole(self.panel.size), self.panel.size);
            gpu.context.clear(Some(Color::BLACK));
        }
    }

    /// The viewport whose shape the camera takes. A mirror's picture has to line up with the
    /// screen's, whatever the shape of its texture.
    pub fn camera_viewport(&self, view: &View) -> Result<Viewport> {
        match (view.mirror, view.viewport) {
            (Some(_), None) => Ok(Viewport::whole(self.panel.upright_size())),
            _ => self.viewport_of(view),
        }
    }

    fn viewport_of(&self, view: &View) -> Result<Viewport> {
        let whole =
            Viewport::whole(view.target.as_ref().map_or(self.panel.upright_size(), Texture::size));
        let viewport = view.viewport.unwrap_or(whole);
        let (origin, size) = (viewport.origin().to_array(), viewport.size());
        let too_far = origin.iter().any(|at| at.unsigned_abs() > MAX_VIEWPORT);
        if size.min_element() == 0 || size.max_element() > MAX_VIEWPORT || too_far {
            let cause = format!("the viewport is {}x{} pixels at {origin:?}", size.x, size.y);
            let remedy = format!("keep its sides above zero, and all of it within {MAX_VIEWPORT}");
            return Err(Error::argument(cause, remedy));
        }
        Ok(viewport)
    }

    pub fn enter(&mut self, gpu: &mut Gpu, view: &View, background: Color) -> Result<Destination> {
        let viewport = self.viewport_of(view)?;
        let color = match view.clear {
            Clear::Background => Some(background),
            Clear::Color(color) => Some(color),
            Clear::Depth | Clear::Nothing => None,
        };
        if let Some(target) = &view.target {
            return self.enter_texture(gpu, target, viewport, color);
        }
        let height = viewport.size().y as f32;
        let viewport = self.panel.viewport(viewport);
        self.is_cleared |= color.is_some() && viewport == Viewport::whole(self.panel.size);
        self.clear_once(gpu);
        let (viewport, crop) = cropped(viewport, self.panel.size);
        gpu.context.set_viewport(viewport, self.panel.size);
        if view.clear != Clear::Nothing {
            gpu.context.clear(color);
        }
        Ok(Destination {
            fit: Fit { placement: crop * self.panel.placement(), height },
            detour: None,
        })
    }

    fn enter_texture(
        &mut self,
        gpu: &mut Gpu,
        target: &Texture,
        viewport: Viewport,
        color: Option<Color>,
    ) -> Result<Destination> {
        if matches!(target.content(), Content::Pixels(_)) {
            let cause = "the view's texture holds a picture, and cannot be drawn into";
            return Err(Error::argument(cause, "make one with `Texture::target`"));
        }
        let (stored, framebuffer) =
            gpu.textures.target(&mut gpu.context, target, self.panel.size)?;
        let (part, crop) = cropped(stored_part(viewport, target.size(), stored), stored);
        gpu.context.bind_framebuffer(framebuffer.unwrap_or(0));
        if framebuffer.is_none() {
            if self.is_cleared {
                gpu.textures.target(&mut gpu.context, &self.set_aside, self.panel.size)?;
                let aside = gpu.textures.get(&mut gpu.context, &self.set_aside)?;
                aside.copy_from_screen(&mut gpu.context, Viewport::whole(aside.size));
            }
            if color.is_none() {
                self.paint_corner(gpu, target)?;
            }
        }
        gpu.context
            .set_viewport(part, if framebuffer.is_some() { stored } else { self.panel.size });
        gpu.context.clear(color);
        Ok(Destination {
            fit: Fit {
                placement: crop * UPSIDE_DOWN,
                height: viewport.size().y as f32 * stored.y as f32 / target.size().y as f32,
            },
            detour: framebuffer.is_none().then_some(part),
        })
    }

    pub fn leave(&mut self, gpu: &mut Gpu, view: &View, destination: &Destination) -> Result<()> {
        let (Some(part), Some(target)) = (destination.detour, &view.target) else { return Ok(()) };
        gpu.textures.get(&mut gpu.context, target)?.copy_from_screen(&mut gpu.context, part);
        if self.is_cleared {
            self.paint_corner(gpu, &self.set_aside)?;
        }
        Ok(())
    }

    /// The reverse of copying a whole texture from the screen.
    fn paint_corner(&self, gpu: &mut Gpu, texture: &Texture) -> Result<()> {
        let size = gpu.textures.get(&mut gpu.context, texture)?.size;
        gpu.context.set_viewport(Viewport::whole(size), self.panel.size);
        gpu.context.clear(None);
        let surface =
            Surface { layers: [Some(Layer::new(texture)), None], ..Surface::unlit(Color::WHITE) };
        // At the far plane, so that it hides nothing that is drawn later.
        let matrices = (Mat4::IDENTITY, Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0)));
        let model = Mat4::from_translation(Vec3::Z * -0.99999);
        let atmosphere = Atmosphere { ambient: Color::BLACK, fog: None };
        let draw = Draw::new(&self.quad, &surface, model);
        Pass::new(
            matrices,
            Fit { placement: UPSIDE_DOWN, height: size.y as f32 },
            None,
            iter::empty(),
            atmosphere,
        )
        .map_or(Ok(()), |pass| gpu.submit(&pass, &draw, &mut BoundMaterial::default()))
    }
}

/// The part of a viewport that is on its surface, and the matrix that shows the same there.
/// GL would shrink a viewport that is too large, and so distort the picture.
fn cropped(viewport: Viewport, surface: UVec2) -> (Viewport, Mat4) {
    let (low, high) = (viewport.origin(), viewport.origin() + viewport.size().as_ivec2());
    let [from, to] = [low, high].map(|corner| corner.clamp(IVec2::ZERO, surface.as_ivec2()));
    let size = (to - from).as_uvec2();
    let divisor = size.max(UVec2::ONE).as_vec2();
    let crop = Mat4::from_translation(((low + high - from - to).as_vec2() / divisor).extend(0.0))
        * Mat4::from_scale((viewport.size().as_vec2() / divisor).extend(1.0));
    (Viewport::new(from.x, from.y, size.x, size.y), crop)
}

/// Where a viewport of a target lies in its stored pixels, which are stretched and upside down.
fn stored_part(viewport: Viewport, size: UVec2, stored: UVec2) -> Viewport {
    let (origin, extent, size) =
        (viewport.origin().as_vec2(), viewport.size().as_vec2(), size.as_vec2());
    let low = Vec2::new(origin.x, size.y - origin.y - extent.y);
    let [low, high] =
        [low, low + extent].map(|at| (at * stored.as_vec2() / size).round().as_ivec2());
    let extent = (high - low).as_uvec2();
    Viewport::new(low.x, low.y, extent.x, extent.y)
}

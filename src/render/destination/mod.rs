//! Points GL at a view's viewport or texture, and keeps the screen whole meanwhile.
//!
//! Without framebuffer objects, a texture is drawn in a corner of the screen and copied from
//! there. What that corner showed is set aside and put back.

mod reduced;

use super::backend::{Gpu, TargetCopy};
use super::draw_list::{AlphaPass, Draw, DrawList, Lights, Queue, SortKey};
use super::pass::{Fit, Pass, PassKind};
use super::{Clear, Panel, View};
use crate::graphics::Surface;
use crate::{
    AlphaMode, Color, Error, Filter, Layer, Mesh, Result, Rotation, Sides, Texture, Viewport,
};
use glam::{IVec2, Mat4, UVec2, Vec2};
use reduced::Reduced;
use std::mem;

/// Far past any screen, this keeps the arithmetic in range.
const MAX_VIEWPORT: u32 = 1 << 15;

pub(super) struct Destinations {
    panel: Panel,
    /// Until a frame's first clear, its pixels are undefined.
    is_cleared: bool,
    /// What stands in for the screen while the picture is drawn smaller.
    reduced: Option<Reduced>,
    quad: Mesh,
    set_aside: Texture,
    /// Empty, and kept for its memory.
    list: DrawList<'static>,
}

/// A view that is being drawn.
pub(super) struct Destination {
    pub fit: Fit,
    /// The part of the screen that stands in for a texture.
    detour: Option<Viewport>,
}

/// GL counts a texture's rows from the bottom, and Palmlight from the top.
const UPSIDE_DOWN: Mat4 = Mat4::from_diagonal(glam::Vec4::new(1.0, -1.0, 1.0, 1.0));
const CLEAR: Color = Color::rgba(0.0, 0.0, 0.0, 0.0);

impl Destinations {
    pub fn new() -> Result<Self> {
        let set_aside = Texture::target(Texture::MAX_SIDE, Texture::MAX_SIDE)?;
        let quad = Mesh::quad(Vec2::splat(2.0));
        Ok(Self {
            panel: Panel { size: UVec2::ONE, rotation: Rotation::None },
            is_cleared: false,
            reduced: None,
            quad,
            set_aside,
            list: DrawList::default(),
        })
    }

    pub fn screen_size(&self) -> UVec2 {
        self.panel.size
    }

    pub fn begin_frame(&mut self, gpu: &mut Gpu, panel: Panel) {
        self.panel = panel;
        self.restart(gpu);
    }

    /// Takes the screen's pixels to be undefined.
    pub fn restart(&mut self, gpu: &mut Gpu) {
        self.is_cleared = false;
        self.reduced.iter_mut().for_each(Reduced::restart);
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
        match (view.kind, view.viewport) {
            (PassKind::Mirror(_), None) => Ok(Viewport::whole(self.panel.upright_size())),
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
        while let Some(copy) = gpu.textures.next_stale_copy(&gpu.context)? {
            self.refresh(gpu, &copy)?;
        }
        let has_alpha = view.target.as_ref().is_some_and(|it| it.image().is_transparent_target());
        let color = match view.clear {
            Clear::Background if has_alpha => Some(CLEAR),
            Clear::Color(color) if has_alpha => {
                let straight = color.clamped();
                let [r, g, b] = (straight.truncate() * straight.w).into();
                Some(Color::rgba(r, g, b, straight.w))
            }
            Clear::Background => Some(background.with_alpha(1.0)),
            Clear::Color(color) => Some(color.with_alpha(1.0)),
            Clear::Depth | Clear::Nothing => None,
        };
        if let Some(target) = &view.target {
            return self.enter_texture(gpu, target, viewport, color);
        }
        if let Some(destination) = self.enter_reduced(gpu, view.clear, viewport, color)? {
            return Ok(destination);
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
            fit: Fit { placement: crop * self.panel.placement(), height, target: None },
            detour: None,
        })
    }

    /// The size that a target has on the GPU.
    pub fn stored_size(&self, gpu: &mut Gpu, target: &Texture) -> Result<UVec2> {
        Ok(gpu.textures.target(&mut gpu.context, target, self.panel.size)?.0)
    }

    /// Clears one of the renderer's own targets to white, and keeps drawing out of a border of its texels.
    pub fn enter_map(
        &mut self,
        gpu: &mut Gpu,
        map: &Texture,
        border: UVec2,
    ) -> Result<(View, Destination)> {
        let destination =
            self.enter_texture(gpu, map, Viewport::whole(map.size()), Some(Color::WHITE))?;
        if border != UVec2::ZERO {
            let inside = self.stored_size(gpu, map)? - 2 * border;
            gpu.context.move_viewport(Viewport::new(
                border.x as i32,
                border.y as i32,
                inside.x,
                inside.y,
            ));
        }
        Ok((View::texture(map), destination))
    }

    fn enter_texture(
        &mut self,
        gpu: &mut Gpu,
        target: &Texture,
        viewport: Viewport,
        color: Option<Color>,
    ) -> Result<Destination> {
        if !target.image().is_target() {
            let cause = "the view's texture holds a picture, and cannot be drawn into";
            return Err(Error::argument(cause, "make one with `Texture::target`"));
        }
        let (stored, framebuffer) =
            gpu.textures.target(&mut gpu.context, target, self.panel.size)?;
        let (part, crop) = cropped(stored_part(viewport, target.size(), stored), stored);
        let has_alpha = framebuffer.is_some() && target.image().is_transparent_target();
        gpu.context.bind_target(framebuffer.unwrap_or(0), has_alpha);
        if framebuffer.is_none() {
            if self.is_cleared {
                gpu.textures.target(&mut gpu.context, &self.set_aside, self.panel.size)?;
                gpu.textures.copy_from_screen(&mut gpu.context, &self.set_aside, None);
            }
            if color.is_none() {
                self.paint_corner(gpu, target, stored)?;
            }
        }
        gpu.context
            .set_viewport(part, if framebuffer.is_some() { stored } else { self.panel.size });
        gpu.context.clear(color);
        Ok(Destination {
            fit: Fit {
                placement: crop * UPSIDE_DOWN,
                height: viewport.size().y as f32 * stored.y as f32 / target.size().y as f32,
                target: Some(target.image_key()),
            },
            detour: framebuffer.is_none().then_some(part),
        })
    }

    pub fn leave(&mut self, gpu: &mut Gpu, view: &View, destination: &Destination) -> Result<()> {
        let Some(target) = &view.target else { return Ok(()) };
        let Some(part) = destination.detour else {
            if target.image().is_transparent_target() {
                // An opaque surface leaves any alpha that its texture has, so depth says where they are.
                let surface =
                    Surface { alpha_mode: AlphaMode::Additive, ..Surface::unlit(Color::BLACK) };
                self.fill(gpu, destination.fit, &surface, AlphaPass::Covered, Mat4::IDENTITY)?;
            }
            gpu.context.discard_depth();
            return Ok(());
        };
        gpu.textures.copy_from_screen(&mut gpu.context, target, Some(part));
        if self.is_cleared {
            let set_aside = self.set_aside.clone();
            let (size, _) = gpu.textures.target(&mut gpu.context, &set_aside, self.panel.size)?;
            self.paint_corner(gpu, &set_aside, size)?;
        }
        Ok(())
    }

    /// Gives all of each pixel's samples their mean, a tile at a time. Mesa's software renderer reads a
    /// pixel's first sample alone, but copies the mean.
    pub fn resolve_samples(&mut self, gpu: &mut Gpu) -> Result<()> {
        let (screen, side) = (self.panel.size, 1 << self.panel.size.min_element().min(64).ilog2());
        let (tile, counts) =
            (Texture::target(side, side)?.with_filter(Filter::Nearest), (screen + side - 1) / side);
        for number in 0..counts.element_product() {
            let corner = (UVec2::new(number % counts.x, number / counts.x) * side)
                .min(screen - side)
                .as_ivec2();
            gpu.textures.capture(&mut gpu.context, &tile, corner)?;
            gpu.context.set_viewport(Viewport::new(corner.x, corner.y, side, side), screen);
            gpu.context.clear(None);
            let fit = Fit { placement: UPSIDE_DOWN, height: side as f32, target: None };
            self.fill(gpu, fit, &showing(&tile), AlphaPass::Whole, Mat4::IDENTITY)?;
        }
        Ok(())
    }

    /// The reverse of copying a whole texture, of this stored size, from the screen.
    fn paint_corner(&mut self, gpu: &mut Gpu, texture: &Texture, size: UVec2) -> Result<()> {
        gpu.context.set_viewport(Viewport::whole(size), self.panel.size);
        gpu.context.clear(None);
        let fit = Fit { placement: UPSIDE_DOWN, height: size.y as f32, target: None };
        let plain = Texture::new(texture.image().clone());
        self.fill(gpu, fit, &showing(&plain), AlphaPass::Whole, Mat4::IDENTITY)
    }

    /// Draws a target into the copy that stands in for it, beside any mirror images.
    fn refresh(
        &mut self,
        gpu: &mut Gpu,
        TargetCopy { source, copy, tiles }: &TargetCopy,
    ) -> Result<()> {
        let destination =
            self.enter_texture(gpu, copy, Viewport::whole(copy.size()), Some(CLEAR))?;
        let surface =
            Surface { alpha_mode: AlphaMode::Blend, sides: Sides::Both, ..showing(source) };
        for tile in
            (0..tiles.y).flat_map(|y| (0..tiles.x).map(move |x| Vec2::new(x as f32, y as f32)))
        {
            let size = tiles.as_vec2().recip();
            let center = ((tile * 2.0 + 1.0) * size - 1.0) * Vec2::new(1.0, -1.0);
            let model = Mat4::from_translation(center.extend(0.0))
                * Mat4::from_scale((size * (1.0 - tile * 2.0)).extend(1.0));
            self.fill(gpu, destination.fit, &surface, AlphaPass::Whole, model)?;
        }
        self.leave(gpu, &View::texture(copy), &destination)
    }

    /// Draws a quad that `model` places in clip space. It lies at the far plane, so that it hides
    /// nothing that is drawn later.
    fn fill(
        &mut self,
        gpu: &mut Gpu,
        fit: Fit,
        surface: &Surface,
        alpha_pass: AlphaPass,
        model: Mat4,
    ) -> Result<()> {
        let Some(constants) = Pass::plain(fit).constants() else { return Ok(()) };
        let mut list = mem::take(&mut self.list);
        list.light_sets.push(Lights::default());
        list.push(
            SortKey::new(Queue::Background, 0),
            Draw { alpha_pass, ..Draw::new(&self.quad, surface, model) },
        );
        let drawn = gpu.execute(&constants, &list, None);
        self.list = list.recycled();
        drawn
    }
}

fn showing(texture: &Texture) -> Surface {
    Surface { layers: [Some(Layer::new(texture)), None], ..Surface::unlit(Color::WHITE) }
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

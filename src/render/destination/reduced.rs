//! Draws the 3D picture smaller than the screen, and stretches it to fit.
//!
//! Every view of the screen goes to one target, and so shares its depth, until the picture is needed at
//! full size: for the overlay, an effect, a screenshot or the end of the frame.

use super::{Destination, Destinations, UPSIDE_DOWN, cropped, showing};
use crate::graphics::Surface;
use crate::render::Clear;
use crate::render::backend::Gpu;
use crate::render::draw_list::AlphaPass;
use crate::render::pass::Fit;
use crate::{Color, Layer, Result, Texture, Viewport};
use glam::{Affine2, Mat4, UVec2, Vec2};

pub(super) struct Reduced {
    target: Texture,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Unused,
    /// With the target's size on the GPU, where the picture may fill only a corner, and its framebuffer.
    Drawn(UVec2, u32),
    Enlarged,
}

impl Reduced {
    pub fn restart(&mut self) {
        self.stage = Stage::Unused;
    }
}

impl Destinations {
    /// For the start of a frame.
    pub fn set_render_scale(&mut self, scale: f32) -> Result<()> {
        let size = (self.panel.size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE);
        if size == self.panel.size || size.max_element() > Texture::MAX_SIDE {
            self.reduced = None;
        } else if self.reduced.as_ref().is_none_or(|it| it.target.size() != size) {
            self.reduced =
                Some(Reduced { target: Texture::target(size.x, size.y)?, stage: Stage::Unused });
        }
        Ok(())
    }

    /// `None` if the view goes to the screen itself.
    pub(super) fn enter_reduced(
        &mut self,
        gpu: &mut Gpu,
        clear: Clear,
        upright: Viewport,
        color: Option<Color>,
    ) -> Result<Option<Destination>> {
        let can_reduce =
            |it: &&mut Reduced| it.stage != Stage::Enlarged && !gpu.textures.takes_detour();
        let Some(Reduced { target, stage }) = self.reduced.as_mut().filter(can_reduce) else {
            return Ok(None);
        };
        let (stored, Some(framebuffer)) =
            gpu.textures.target(&mut gpu.context, target, self.panel.size)?
        else {
            return Ok(None);
        };
        let (size, on_panel) = (target.size().min(stored), self.panel.viewport(upright));
        let scale = size.as_vec2() / self.panel.size.as_vec2();
        let [low, high] = [on_panel.origin(), on_panel.origin() + on_panel.size().as_ivec2()]
            .map(|corner| (corner.as_vec2() * scale).round().as_ivec2());
        let extent = (high - low).as_uvec2().max(UVec2::ONE);
        let (part, crop) = cropped(Viewport::new(low.x, low.y, extent.x, extent.y), size);

        gpu.context.bind_framebuffer(framebuffer);
        let is_first = std::mem::replace(stage, Stage::Drawn(stored, framebuffer)) == Stage::Unused;
        let is_whole = part == Viewport::whole(size);
        if is_first {
            // A clear of every tile spares the GPU from loading any.
            gpu.context.set_viewport(Viewport::whole(stored), stored);
            gpu.context.clear(color.filter(|_| is_whole).or(Some(Color::BLACK)));
        }
        gpu.context.set_viewport(part, stored);
        if clear != Clear::Nothing && !(is_first && is_whole) {
            gpu.context.clear(color);
        }
        let (placement, height) =
            (crop * self.panel.placement(), upright.size().y as f32 * scale.y);
        Ok(Some(Destination { fit: Fit { placement, height, target: None }, detour: None }))
    }

    /// Puts the reduced picture on the screen. What is drawn to the screen from then on is at full size.
    pub fn enlarge(&mut self, gpu: &mut Gpu) -> Result<()> {
        let Some(Reduced { target, stage }) = &mut self.reduced else { return Ok(()) };
        let Stage::Drawn(stored, framebuffer) = std::mem::replace(stage, Stage::Enlarged) else {
            return Ok(());
        };
        gpu.context.bind_framebuffer(framebuffer);
        gpu.context.discard_depth();
        // Filtering must not reach past the picture's corner of a larger target.
        let inset = Vec2::select(target.size().cmplt(stored), Vec2::splat(0.5), Vec2::ZERO);
        let covered = (target.size().min(stored).as_vec2() - inset) / stored.as_vec2();
        let layer = Layer::new(target).with_transform(Affine2::from_scale(covered));
        let surface = Surface { layers: [Some(layer), None], ..showing(target) };
        self.clear_once(gpu);
        let fit = Fit { placement: UPSIDE_DOWN, height: self.panel.size.y as f32, target: None };
        self.fill(gpu, fit, &surface, AlphaPass::Whole, Mat4::IDENTITY)
    }
}

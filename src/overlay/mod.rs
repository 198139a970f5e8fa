//! Sprites, panels, text and menus over the picture. They are laid out in units: a unit is a
//! whole number of pixels, chosen so that the screen is at least 320 by 240 of them.

mod batch;
mod menu;
mod panel;
mod place;
mod quads;
mod sprite;
#[cfg(test)]
mod tests;
mod text;

use crate::{Clear, Color, Frame, Mat4, MatrixStacks, Result, Texture, Vec2, View};
use batch::{Batch, Item};
pub use menu::{Menu, MenuEvent, Theme};
pub use panel::Panel;
use place::ScreenMetrics;
pub use place::{Anchor, Place};
pub use sprite::{Atlas, Sprite};
use std::fmt::{self, Display};
use text::GlyphCache;
pub use text::{Align, Font, FontStyle, TextStyle};

/// Just short of the near plane, the overlay passes the depth test with no clearing of depth,
/// which a tiling GPU pays dearly for in the middle of a frame.
const CLIP_DEPTH: f32 = -0.999_999;

/// What lies over the picture. Keep one, give it all that a frame shows, from back to front, and
/// then [`draw`](Self::draw) it.
///
/// Panels, text and menus share one texture, so a run of them is one draw call, as is a run of
/// sprites from one texture. Whatever has a NaN in it is left out.
///
/// ```no_run
/// use palmlight::App;
/// use palmlight::overlay::{Anchor, Overlay, TextStyle};
///
/// let (mut app, mut overlay) = (App::open("clock")?, Overlay::new());
/// while let Some(mut frame) = app.next_frame()? {
///     let style = TextStyle::new().with_size(2).with_shadow();
///     overlay.text(Anchor::Top.offset(0.0, -8.0), style, format_args!("{:.1}", frame.time()));
///     overlay.draw(&mut frame)?;
/// }
/// # Ok::<(), palmlight::Error>(())
/// ```
pub struct Overlay {
    glyphs: GlyphCache,
    /// Those past `used` are kept, to reuse their allocations.
    batches: Vec<Batch>,
    used: usize,
}

impl Overlay {
    /// An empty overlay. It has its own cache of glyphs, which starts at 128 KiB on the GPU.
    pub fn new() -> Self {
        Self { glyphs: GlyphCache::new(), batches: Vec::new(), used: 0 }
    }

    /// How many pixels a unit is on this screen.
    pub fn pixels_per_unit(frame: &Frame) -> f32 {
        ScreenMetrics::of(frame).unit
    }

    /// Adds a sprite.
    pub fn sprite(&mut self, place: impl Into<Place>, sprite: &Sprite) {
        self.batch(Some(&sprite.texture)).add(Item::Sprite(place.into(), sprite.params));
    }

    /// Adds a panel.
    pub fn panel(&mut self, place: impl Into<Place>, panel: Panel) {
        self.batch(None).add(Item::Panel(place.into(), panel));
    }

    /// Covers the whole screen with a colour, to dim or to fade what lies beneath.
    pub fn fill(&mut self, color: Color) {
        self.batch(None).add(Item::Fill(color));
    }

    /// Adds text, in which `\n` starts a line. With [`format_args!`] it allocates nothing.
    /// A character that no font has shows as a box, and text is cut off after 64 KiB.
    pub fn text(&mut self, place: impl Into<Place>, style: FontStyle, text: impl Display) {
        self.batch(None).add_text(place.into(), style, &text);
    }

    /// Adds a menu, at its own place.
    pub fn menu<Id>(&mut self, menu: &Menu<Id>) {
        menu.paint(self);
    }

    /// Adds the frame rate, and the draw calls, triangles and GPU memory of the frame before.
    pub fn stats(&mut self, place: impl Into<Place>, frame: &Frame) {
        let (stats, fps) = (frame.last_stats(), frame.fps());
        let (draws, triangles) = (stats.draw_calls, stats.triangles);
        let mebibytes = stats.gpu_bytes as f32 / 1_048_576.0;
        let text =
            format_args!("{fps:6.0} fps\n{draws:6} draws\n{triangles:6} tris\n{mebibytes:6.1} MiB");
        let (place, style) = (place.into(), TextStyle::new().with_align(Align::Left));
        let size = style.measure(text) + Vec2::new(8.0, 6.0);
        self.panel(place, Panel::new(size, Color::BLACK.with_alpha(0.6)));
        self.text(place.within(size, size / 2.0, Anchor::Center), style, text);
    }

    /// Draws all that was added over what the screen shows, and leaves the overlay empty.
    pub fn draw(&mut self, frame: &mut Frame) -> Result<()> {
        self.draw_from(frame, Vec2::NEG_ONE)
    }

    /// As [`draw`](Self::draw), but shows nothing. Give it a menu or a HUD behind a loading screen, and their
    /// glyphs, textures and shaders are ready when they are first shown.
    pub fn preload(&mut self, frame: &mut Frame) -> Result<()> {
        self.draw_from(frame, Vec2::splat(1e3))
    }

    /// `corner` is where the bottom left goes, in clip space.
    fn draw_from(&mut self, frame: &mut Frame, corner: Vec2) -> Result<()> {
        let (shown, spare) = self.batches.split_at_mut(std::mem::take(&mut self.used));
        spare.iter_mut().for_each(|batch| batch.retire(&self.glyphs));
        if shown.is_empty() {
            return Ok(());
        }
        let (screen, mut stacks) = (ScreenMetrics::of(frame), MatrixStacks::new());
        stacks.projection.load(
            Mat4::from_translation(corner.extend(CLIP_DEPTH))
                * Mat4::from_scale((2.0 / screen.size).extend(-1.0)),
        );
        frame.enlarge()?;
        let mut canvas = frame.canvas(&View::screen().with_clear(Clear::Nothing))?;
        self.glyphs.fit_screen(screen.size);
        shown
            .iter_mut()
            .try_for_each(|batch| batch.draw(&mut canvas, &stacks, screen, &mut self.glyphs))
    }

    /// The batch that takes the next item, of a sprite's texture or else of the glyphs.
    fn batch(&mut self, texture: Option<&Texture>) -> &mut Batch {
        if self.batches[..self.used].last().is_none_or(|last| last.texture.as_ref() != texture) {
            if self.used == self.batches.len() {
                self.batches.push(Batch::new());
            }
            self.batches[self.used].begin(texture);
            self.used += 1;
        }
        &mut self.batches[self.used - 1]
    }
}

impl Default for Overlay {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Overlay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Overlay").field("batches", &self.used).finish_non_exhaustive()
    }
}

//! A run of items that share a texture, and so a mesh and a draw call.

use super::place::ScreenMetrics;
use super::quads::Quads;
use super::sprite::SpriteParams;
use super::text::{self, GlyphCache, TextParams};
use super::{Font, FontStyle, Panel, Place};
use crate::{
    AlphaMode, Canvas, Color, Geometry, Material, MatrixStacks, Mesh, Result, Sides, Texture,
    Topology, Vec2,
};
use std::fmt::Display;
use std::mem;
use std::ops::Range;

/// Room for this many characters is made at once, so that a number that gains a digit grows nothing.
const ROOM_FOR_TEXT: usize = 256;

#[derive(Debug, PartialEq)]
pub(super) enum Item {
    Fill(Color),
    Panel(Place, Panel),
    Sprite(Place, SpriteParams),
    /// The range is of its list's text.
    Text(Place, TextParams, Option<Font>, Range<usize>),
}

/// Comparing two lists is far cheaper than laying one out.
#[derive(Default, PartialEq)]
struct List {
    items: Vec<Item>,
    text: String,
}

pub(super) struct Batch {
    /// `None` for the glyph atlas.
    pub texture: Option<Texture>,
    /// With the texture that it was last given.
    material: Option<(Material, Texture)>,
    mesh: Mesh,
    wanted: List,
    /// What the mesh holds, and for which screen and generation of the glyph cache.
    shown: List,
    shown_on: Option<(ScreenMetrics, u32)>,
}

impl Batch {
    pub fn new() -> Self {
        let empty = Geometry::new(Topology::Triangles, []);
        Self {
            texture: None,
            material: None,
            mesh: Mesh::new(empty).expect("an empty mesh is sound"),
            wanted: List::default(),
            shown: List::default(),
            shown_on: None,
        }
    }

    /// Empties the batch for a new frame.
    pub fn begin(&mut self, texture: Option<&Texture>) {
        self.wanted.items.clear();
        self.wanted.text.clear();
        if self.texture.as_ref() != texture {
            (self.texture, self.shown_on) = (texture.cloned(), None);
        }
    }

    /// Lets go of any texture and font, and keeps its memory.
    pub fn retire(&mut self, glyphs: &GlyphCache) {
        self.begin(None);
        self.shown.items.clear();
        self.shown_on = None;
        textured(&mut self.material, &glyphs.texture);
    }

    pub fn add(&mut self, item: Item) {
        #[allow(clippy::eq_op, reason = "only an item with a NaN in it differs from itself")]
        if item == item {
            self.wanted.items.push(item);
        }
    }

    pub fn add_text(&mut self, place: Place, style: FontStyle, text: &dyn Display) {
        let buffer = &mut self.wanted.text;
        if buffer.capacity() == 0 {
            buffer.reserve(ROOM_FOR_TEXT);
        }
        let start = buffer.len();
        text::write_limited(text, buffer);
        self.add(Item::Text(
            place,
            style.params,
            style.font.cloned(),
            start..self.wanted.text.len(),
        ));
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        stacks: &MatrixStacks,
        screen: ScreenMetrics,
        glyphs: &mut GlyphCache,
    ) -> Result<()> {
        let now = Some((screen, glyphs.generation));
        let mut rest = None;
        if self.shown_on != now || self.wanted != self.shown {
            self.swap_lists();
            self.shown_on = now;
            rest = self.lay_out(screen, glyphs, 0)?;
        }
        loop {
            let texture = self.texture.as_ref().unwrap_or(&glyphs.texture);
            canvas.draw(&self.mesh, textured(&mut self.material, texture), stacks)?;
            let Some(drawn) = rest else { return Ok(()) };
            glyphs.make_room();
            rest = self.lay_out(screen, glyphs, drawn)?;
        }
    }

    fn swap_lists(&mut self) {
        mem::swap(&mut self.wanted, &mut self.shown);
        // The two lists are double-buffered, so each needs the other's capacity.
        self.wanted.items.clear();
        self.wanted.items.reserve_exact(self.shown.items.capacity());
        self.wanted.text.clear();
        self.wanted.text.reserve_exact(self.shown.text.capacity());
    }

    /// Gives what [`Quads::fill`] does.
    fn lay_out(
        &mut self,
        screen: ScreenMetrics,
        glyphs: &mut GlyphCache,
        drawn: usize,
    ) -> Result<Option<usize>> {
        let (List { items, text }, mut rest) = (&self.shown, None);
        let texture = self.texture.clone().unwrap_or_else(|| glyphs.texture.clone());
        self.mesh.edit(|geometry| {
            if geometry.positions().is_empty() && !text.is_empty() {
                Quads::reserve(geometry, ROOM_FOR_TEXT);
            }
            rest = Quads::fill(geometry, (screen, glyphs), drawn, |quads| {
                for item in items {
                    match item {
                        Item::Fill(color) => quads.add_solid(Vec2::ZERO, screen.size, *color),
                        Item::Panel(place, panel) => panel.lay_out(*place, quads),
                        Item::Sprite(place, params) => params.lay_out(*place, &texture, quads),
                        Item::Text(place, params, font, range) => {
                            let style = FontStyle { font: font.as_ref(), params: *params };
                            style.lay_out(*place, &text[range.clone()], quads);
                        }
                    }
                }
            });
        })?;
        Ok(rest)
    }
}

/// Changing a material's texture allocates nothing, and making a new one would.
fn textured<'a>(kept: &'a mut Option<(Material, Texture)>, texture: &Texture) -> &'a Material {
    let stale = kept.take_if(|(_, held)| held != texture);
    let (material, _) = kept.get_or_insert_with(|| {
        let blended = || {
            Material::unlit(Color::WHITE).with_alpha_mode(AlphaMode::Blend).with_sides(Sides::Both)
        };
        (
            stale.map_or_else(blended, |(material, _)| material).with_texture(texture),
            texture.clone(),
        )
    });
    material
}

//! A run of items that share a texture, and so a mesh and a draw call.

use super::place::ScreenMetrics;
use super::quads::Quads;
use super::sprite::SpriteParams;
use super::{Panel, Place, TextStyle, text};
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
    Text(Place, TextStyle, Range<usize>),
}

/// Comparing two lists is far cheaper than laying one out.
#[derive(Default, PartialEq)]
struct List {
    items: Vec<Item>,
    text: String,
}

pub(super) struct Batch {
    texture: Texture,
    material: Option<Material>,
    mesh: Mesh,
    wanted: List,
    /// What the mesh holds, and for which screen.
    shown: List,
    shown_on: Option<ScreenMetrics>,
}

impl Batch {
    pub fn new(texture: &Texture) -> Self {
        let empty = Geometry::new(Topology::Triangles, []);
        Self {
            texture: texture.clone(),
            material: None,
            mesh: Mesh::new(empty).expect("an empty mesh is sound"),
            wanted: List::default(),
            shown: List::default(),
            shown_on: None,
        }
    }

    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    /// Empties the batch for a new frame.
    pub fn begin(&mut self, texture: &Texture) {
        self.wanted.items.clear();
        self.wanted.text.clear();
        if self.texture != *texture {
            self.material = self.material.take().map(|material| material.with_texture(texture));
            (self.texture, self.shown_on) = (texture.clone(), None);
        }
    }

    pub fn add(&mut self, item: Item) {
        #[allow(clippy::eq_op, reason = "only an item with a NaN in it differs from itself")]
        if item == item {
            self.wanted.items.push(item);
        }
    }

    pub fn add_text(&mut self, place: Place, style: TextStyle, text: &dyn Display) {
        let buffer = &mut self.wanted.text;
        if buffer.capacity() == 0 {
            buffer.reserve(ROOM_FOR_TEXT);
        }
        let start = buffer.len();
        text::write_limited(text, |piece| buffer.push_str(piece));
        self.add(Item::Text(place, style, start..self.wanted.text.len()));
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        stacks: &MatrixStacks,
        screen: ScreenMetrics,
    ) -> Result<()> {
        if self.shown_on != Some(screen) || self.wanted != self.shown {
            self.lay_out(screen)?;
        }
        let material = self.material.get_or_insert_with(|| {
            let blended = Material::unlit(Color::WHITE).with_alpha_mode(AlphaMode::Blend);
            blended.with_sides(Sides::Both).with_texture(&self.texture)
        });
        canvas.draw(&self.mesh, material, stacks)
    }

    fn lay_out(&mut self, screen: ScreenMetrics) -> Result<()> {
        mem::swap(&mut self.wanted, &mut self.shown);
        let (List { items, text }, texture) = (&self.shown, &self.texture);
        // The two lists are double-buffered, so each needs the other's capacity.
        self.wanted.items.clear();
        self.wanted.items.reserve_exact(items.capacity());
        self.wanted.text.clear();
        self.wanted.text.reserve_exact(text.capacity());
        self.shown_on = Some(screen);
        self.mesh.edit(|geometry| {
            if geometry.positions().is_empty() && !text.is_empty() {
                Quads::reserve(geometry, ROOM_FOR_TEXT);
            }
            Quads::fill(geometry, screen, |quads| {
                for item in items {
                    match item {
                        Item::Fill(color) => quads.add_solid(Vec2::ZERO, screen.size, *color),
                        Item::Panel(place, panel) => panel.lay_out(*place, quads),
                        Item::Sprite(place, params) => params.lay_out(*place, texture, quads),
                        Item::Text(place, style, range) => {
                            style.lay_out(*place, &text[range.clone()], quads);
                        }
                    }
                }
            });
        })
    }
}

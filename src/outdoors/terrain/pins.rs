//! The ground under decals, which keeps its true shape: a bump that was left out would cover them.

use super::field::{Field, Square};
use super::focus::{Eye, Focus};
use crate::graphics::Watcher;
use crate::{Bounds, Mesh};
use glam::{Vec2, Vec3Swizzles};

/// In the order of adding.
#[derive(Clone, Debug, Default)]
pub(super) struct Pins(Vec<Pin>);

#[derive(Clone, Debug)]
pub(super) struct Pin {
    number: u32,
    /// In the terrain's space.
    bounds: Bounds,
    /// Its least and greatest corner, in cells.
    pub cells: [Vec2; 2],
    decal: Watcher,
}

impl Pin {
    /// Beyond this many of the world's metres, its decal is smaller than a pixel.
    pub fn sight(&self, focus: &Focus) -> f32 {
        focus.width(self.bounds.size()) * focus.lens
    }

    /// From the eye to its farthest corner, in the world's metres.
    pub fn farthest(&self, focus: &Focus) -> f32 {
        match focus.eye {
            Eye::At(_) => {
                focus.distance_to(&self.bounds) + (self.bounds.size() * focus.scale).length()
            }
            Eye::Away(distance) => distance,
        }
    }
}

impl Pins {
    /// It lasts as long as the decal's mesh.
    pub fn add(&mut self, field: &Field, bounds: Bounds, decal: &Mesh) {
        let number = self.latest() + 1;
        let cells = [bounds.min(), bounds.max()].map(|at| field.nearest_place(at.xz()));
        self.0.retain(|pin| !pin.decal.is_dropped());
        self.0.push(Pin { number, bounds, cells, decal: decal.identity().watch() });
    }

    /// The number of the last one, or zero.
    pub fn latest(&self) -> u32 {
        self.0.last().map_or(0, |pin| pin.number)
    }

    /// Roughly the squares of full detail that those in a square take, up to the one numbered `last`.
    pub fn weight(&self, square: Square, last: u32) -> f32 {
        let own = |pin: &Pin| (pin.cells[1] - pin.cells[0] + 4.0).element_product();
        self.within(square, 0).filter(|pin| pin.number <= last).map(own).sum()
    }

    /// Those in a square that came after the one numbered `after`.
    pub fn within(&self, square: Square, after: u32) -> impl Iterator<Item = &Pin> {
        let [min, max] = [square.corner, square.corner + square.side].map(|it| it.as_vec2());
        self.0.iter().rev().take_while(move |pin| pin.number > after).filter(move |pin| {
            pin.cells[0].cmple(max).all()
                && pin.cells[1].cmpge(min).all()
                && !pin.decal.is_dropped()
        })
    }
}

//! What a chunk is built for, and how far it serves a camera that has moved on.

use super::Terrain;
use super::detail::FULL_DETAIL_STEPS;
use super::field::{Field, Square};
use super::focus::{Eye, Focus};
use super::pins::Pins;
use super::skyline::Tiles;
use glam::{BVec2, UVec2, Vec2, Vec3Swizzles};

/// How far the camera moves before a chunk is built again: a share of the distance, or some steps.
const LEEWAY: f32 = 0.1;
const LEAST_LEEWAY_STEPS: f32 = 3.0;
/// Within this many leeways, a chunk is nearly as good as new.
const GRACE: f32 = 3.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Order {
    pub square: Square,
    pub focus: Focus,
    /// The chunk is good for any eye within this many metres of the focus.
    pub leeway: f32,
    pub sharp: Tiles,
    /// The number of the last pin that it heeds, and the weight of all those.
    pub last_pin: u32,
    pub pin_weight: f32,
    /// A few triangles, that fill the square until there is a better chunk.
    pub is_rough: bool,
}

/// For each axis, whether the edge at that end has a skirt.
#[derive(Clone, Copy, Debug)]
pub(super) struct Skirts {
    pub low: BVec2,
    pub high: BVec2,
}

impl Skirts {
    /// On the edges that an eye within `margin` metres of the focus can face.
    fn facing(field: &Field, square: Square, focus: &Focus, margin: f32) -> Self {
        let Eye::At(eye) = focus.eye else { return Self { low: BVec2::TRUE, high: BVec2::TRUE } };
        let far = (square.corner + square.side).min(field.cells);
        let to_eye =
            |corner: UVec2| ((eye - field.point(corner.as_vec2(), 0.0)) * focus.scale).xz();
        Self {
            low: to_eye(square.corner).cmple(Vec2::splat(margin)),
            high: to_eye(far).cmpge(Vec2::splat(-margin)),
        }
    }

    /// Whether that eye faces a part of the terrain's rim that the square has.
    pub fn show_on_rim(field: &Field, square: Square, focus: &Focus) -> bool {
        let low = square.corner.cmpeq(UVec2::ZERO);
        let high = (square.corner + square.side).cmpge(field.cells);
        (low | high).any() && {
            let faced = Self::facing(field, square, focus, 0.0);
            (faced.low & low | faced.high & high).any()
        }
    }
}

impl Order {
    pub fn new(terrain: &Terrain, square: Square, focus: Focus, sharp: Tiles) -> Self {
        let distance = focus.distance_to(&terrain.field.bounds(square));
        let leeway = (distance * LEEWAY).max(terrain.step(&focus) * LEAST_LEEWAY_STEPS);
        Self { square, focus, leeway, sharp, last_pin: 0, pin_weight: 0.0, is_rough: false }
    }

    pub fn skirts(&self, field: &Field) -> Skirts {
        let has_all = self.is_rough || self.focus.is_outside(field);
        let margin = if has_all { f32::INFINITY } else { self.leeway * GRACE };
        Skirts::facing(field, self.square, &self.focus, margin)
    }

    pub fn serves(&self, focus: &Focus, sharp: Tiles) -> bool {
        !self.is_rough && self.sharp.serve(sharp) && self.focus.serves(focus, self.leeway)
    }

    /// Whether no decal has been laid since, on ground that it may have simplified, and most of its own remain.
    pub fn holds(&self, terrain: &Terrain, pins: &Pins) -> bool {
        let near = FULL_DETAIL_STEPS * terrain.step(&self.focus);
        pins.within(self.square, self.last_pin).all(|pin| pin.farthest(&self.focus) < near)
            && (self.pin_weight == 0.0
                || pins.weight(self.square, self.last_pin) > self.pin_weight * 0.75)
    }

    pub fn nearly_serves(&self, focus: &Focus) -> bool {
        !self.is_rough && self.focus.drift(focus) <= self.leeway * GRACE
    }

    /// Whether it is better than rough quarters. A camera outside may swing round the terrain faster than
    /// chunks are built, and at one distance it needs much the same detail from every side.
    pub fn can_stand_in_for_quarters(&self, field: &Field, focus: &Focus) -> bool {
        self.nearly_serves(focus)
            || !self.is_rough && self.focus.is_outside(field) && focus.is_outside(field) && {
                let bounds = field.bounds(self.square);
                self.focus.distance_to(&bounds) < focus.distance_to(&bounds) * 2.0
            }
    }

    /// Whether it would show no gap to that eye.
    pub fn can_stand_in(&self, field: &Field, focus: &Focus) -> bool {
        self.nearly_serves(focus) || {
            let (own, wanted) =
                (self.skirts(field), Skirts::facing(field, self.square, focus, 0.0));
            !(wanted.low & !own.low | wanted.high & !own.high).any()
        }
    }
}

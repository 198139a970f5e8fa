//! Which of a chunk's triangles have to be halved.

use super::Terrain;
use super::focus::Eye;
use super::order::Order;
use super::pins::Pins;
use super::skyline::Tiles;
use crate::Bounds;
use glam::{UVec2, Vec2, Vec3Swizzles};
use smallvec::SmallVec;
use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

/// Within this many steps of the camera, every triangle is of the smallest size.
pub(super) const FULL_DETAIL_STEPS: f32 = 16.0;
/// Light, colour and fog are worked out at the vertices, so even level ground needs some.
const WIDEST_ANGLE: f32 = 0.125;
/// Lamps have the vertices that they need as far away as this many of their sides.
const LAMP_SIDES: f32 = 40.0;
/// All the halvings that depend on one lie within this many of its long sides.
const DEPENDENTS_RADIUS: f32 = 1.25;
/// A rough chunk has 4x4 squares.
const ROUGH_HALVINGS: usize = 4;

/// The tolerance is multiplied by this outside the tiles that are to be sharp.
pub(super) const RELAXED: f32 = 3.0;

/// Lengths are in the world's metres, and corners in steps.
#[derive(Debug)]
pub(super) struct Detail {
    /// For each number of halvings that leaves a triangle that can be halved.
    levels: SmallVec<[Level; 32]>,
    /// A corner lies `corner * step + offset` from the eye, on the map.
    step: Vec2,
    offset: Vec2,
    /// From the eye to the chunk's whole range of heights, so that neighbouring corners differ as on a map.
    drop_squared: f32,
    /// How far away a deviation of one sample value shows.
    sight: f32,
    sharp: Tiles,
    first: UVec2,
    side: f32,
    pinned: Vec<Pinned>,
}

/// The ground under a decal.
#[derive(Debug)]
struct Pinned {
    min: Vec2,
    max: Vec2,
    /// How far away the decal shows.
    sight: f32,
}

#[derive(Debug)]
struct Level {
    /// Of the long side, in steps.
    length: f32,
    /// How much nearer than a corner the eye may come to what depends on it.
    slack: f32,
    /// The square of the distance within which even level ground is halved.
    always_squared: f32,
}

impl Detail {
    /// It takes over the memory of the one before.
    pub fn new(
        (terrain, pins): (&Terrain, &Pins),
        order: &Order,
        bounds: &Bounds,
        old: Option<Self>,
    ) -> Self {
        let (field, focus, steps) = (&terrain.field, &order.focus, terrain.steps_a_cell);
        let (side, metres) = ((order.square.side * steps) as f32, terrain.step(focus));
        let lengths = std::iter::successors(Some(side * SQRT_2), |it| Some(it * FRAC_1_SQRT_2));
        let level = |length: f32| {
            let (long, lamp) = (length * metres, focus.lamp_side);
            let mut always = (FULL_DETAIL_STEPS * metres).max(long / WIDEST_ANGLE);
            if long > lamp * 1.5 {
                always = always.max(lamp * LAMP_SIDES + (long - lamp * 1.5) / WIDEST_ANGLE);
            }
            if order.is_rough || terrain.tolerance == 0.0 && length > 1.5 * steps as f32 {
                always = f32::INFINITY;
            }
            let slack = order.leeway + long * DEPENDENTS_RADIUS;
            Level { length, slack, always_squared: (always + slack).powi(2) }
        };
        let most = if order.is_rough { ROUGH_HALVINGS } else { usize::MAX };
        let (step, offset, drop) = match focus.eye {
            Eye::At(eye) => (
                field.cell / steps as f32 * focus.scale.xz(),
                (field.size * -0.5 - eye).xz() * focus.scale.xz(),
                (eye.y - eye.y.max(bounds.min().y).min(bounds.max().y)) * focus.scale.y,
            ),
            Eye::Away(distance) => (Vec2::ZERO, Vec2::ZERO, distance),
        };
        let mut pinned = old.map(|it| it.pinned).unwrap_or_default();
        pinned.clear();
        pinned.extend(pins.within(order.square, 0).map(|pin| {
            let [min, max] = pin.cells.map(|it| it * steps as f32);
            Pinned { min, max, sight: pin.sight(focus) }
        }));
        Self {
            pinned,
            levels: lengths.take_while(|&length| length > 1.5).take(most).map(level).collect(),
            step,
            offset,
            drop_squared: drop * drop,
            sight: focus.lens * field.rise * focus.scale.y / terrain.tolerance,
            sharp: order.sharp,
            first: order.square.corner * steps,
            side,
        }
    }

    pub fn distance_squared(&self, corner: UVec2) -> f32 {
        (corner.as_vec2() * self.step + self.offset).length_squared() + self.drop_squared
    }

    /// Never true of a corner unless it is of those that it depends on, which keeps cracks out.
    pub fn needs(&self, terrain: &Terrain, corner: UVec2, halvings: usize) -> bool {
        let Some(level) = self.levels.get(halvings) else { return false };
        let (distance_squared, steps) = (self.distance_squared(corner), terrain.steps_a_cell);
        if distance_squared < level.always_squared {
            return true;
        }
        let deviation = match (corner.x | corner.y) & (steps - 1) {
            0 => terrain.deviations.at(corner.x >> steps.ilog2(), corner.y >> steps.ilog2()),
            _ => 0,
        };
        let sight = f32::from(deviation) * self.sight;
        let is_within = |sight: f32| distance_squared < (sight + level.slack).powi(2);
        let is_sharp = || {
            let at = (corner - self.first).as_vec2() / self.side;
            self.sharp.come_within(level.length * DEPENDENTS_RADIUS / self.side, at)
        };
        let is_pinned = |pin: &Pinned| {
            let (at, reach) = (corner.as_vec2(), level.length * DEPENDENTS_RADIUS);
            is_within(pin.sight) && at.distance_squared(at.clamp(pin.min, pin.max)) < reach * reach
        };
        let shows = || {
            is_within(sight)
                && (self.sharp == Tiles::ALL || is_within(sight / RELAXED) || is_sharp())
        };
        deviation > 0 && (shows() || self.pinned.iter().any(is_pinned))
    }
}

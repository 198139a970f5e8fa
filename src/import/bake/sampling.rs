//! Evenly spread samples, and the seeds that make them differ from texel to texel.

use fastrand::Rng;
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

/// A turn by the golden angle.
const GOLDEN_TURN: Vec2 = Vec2::new(-0.737_368_9, 0.675_490_3);

/// What random numbers are drawn for, so that no two uses share theirs.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Sides,
    Direct,
    Glow,
    Bounce,
    Pilot,
    Gather,
    Probe,
}

pub(super) fn random(stream: Stream, place: usize) -> Rng {
    Rng::with_seed((stream as u64) << 40 | place as u64)
}

/// Vogel's spiral on the unit disc, from the middle outwards, turned and shifted at random.
pub(super) fn disc(count: u32, random: &mut Rng) -> impl Iterator<Item = Vec2> + use<> {
    let (shift, mut way) = (random.f32(), Vec2::from_angle(random.f32() * TAU));
    (0..count).map(move |n| {
        way = way.rotate(GOLDEN_TURN);
        way * ((n as f32 + shift) / count as f32).sqrt()
    })
}

/// Directions about a normal, as dense as their cosines.
pub(super) fn hemisphere(
    normal: Vec3,
    count: u32,
    random: &mut Rng,
) -> impl Iterator<Item = Vec3> + use<> {
    let (x, y) = normal.any_orthonormal_pair();
    disc(count, random)
        .map(move |at| x * at.x + y * at.y + normal * (1.0 - at.length_squared()).max(1e-6).sqrt())
}

/// The weights of an even point of a triangle.
pub(super) fn in_triangle(random: &mut Rng) -> Vec2 {
    let at = Vec2::new(random.f32(), random.f32());
    if at.element_sum() > 1.0 { 1.0 - at } else { at }
}

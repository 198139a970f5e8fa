//! Collide and slide, and getting out of what has been entered.

use super::part::{Bulk, ConvexPart, Touch};
use super::surroundings::{Surroundings, Touches};
use glam::Vec3;
use smallvec::SmallVec;

pub(super) const MOST_PLANES: usize = 4;

pub(super) fn is_solid(part: &ConvexPart, _: Vec3) -> bool {
    part.bulk == Bulk::Solid
}

/// The vector nearest to `wanted` that leads into none of the planes.
pub(super) fn constrain(wanted: Vec3, normals: &[Vec3]) -> Vec3 {
    let tolerance = wanted.abs().max_element() * -1e-4;
    let is_free = |way: &Vec3| normals.iter().all(|normal| way.dot(*normal) >= tolerance);
    if is_free(&wanted) {
        return wanted;
    }
    let faces =
        normals.iter().filter(|n| wanted.dot(**n) < 0.0).map(|&n| wanted.reject_from_normalized(n));
    let pairs = normals
        .iter()
        .enumerate()
        .flat_map(|(at, a)| normals[..at].iter().map(move |b| a.cross(*b)));
    let creases =
        pairs.filter(|crease| crease.length_squared() > 1e-6).map(|it| wanted.project_onto(it));
    let longer = |a: &Vec3, b: &Vec3| a.length_squared().total_cmp(&b.length_squared());
    faces.chain(creases).filter(is_free).max_by(longer).unwrap_or(Vec3::ZERO)
}

/// Where a walk ends, and the walls that it has met, as level normals.
pub(super) struct Stride {
    pub end: Vec3,
    pub walls: SmallVec<[Vec3; MOST_PLANES]>,
    /// The lowest point at which one was met.
    pub lowest_wall: f32,
}

/// How far a surface rises along a level motion.
pub(super) fn rise(normal: Vec3, motion: Vec3) -> f32 {
    -(normal.x * motion.x + normal.z * motion.z) / normal.y
}

impl Surroundings<'_> {
    pub fn slide(
        &mut self,
        mut base: Vec3,
        mut motion: Vec3,
        stops: impl Fn(&ConvexPart, Vec3) -> bool,
    ) -> (Vec3, Touches) {
        let (mut met, mut normals) = (Touches::new(), SmallVec::<[Vec3; MOST_PLANES]>::new());
        while met.len() < MOST_PLANES && motion != Vec3::ZERO {
            let (free, touch) = self.sweep(base, motion, &stops);
            base += motion * free;
            let Some(touch) = touch else { break };
            met.push(touch);
            normals.push(touch.normal);
            motion = constrain(motion * (1.0 - free), &normals);
        }
        (base, met)
    }

    /// Follows slopes at the same level speed, and takes what is too steep for an upright wall.
    pub fn stride(&mut self, base: Vec3, mut level: Vec3, mut slope: Vec3) -> Stride {
        let mut stride = Stride { end: base, walls: SmallVec::new(), lowest_wall: f32::INFINITY };
        for _ in 0..MOST_PLANES + 2 {
            if level == Vec3::ZERO || stride.walls.len() == MOST_PLANES {
                break;
            }
            let motion = level.with_y(rise(slope, level));
            let (free, touch) = self.sweep(stride.end, motion, is_solid);
            stride.end += motion * free;
            level *= 1.0 - free;
            let Some(Touch { normal, point, .. }) = touch else { break };
            if self.is_walkable(normal) {
                slope = normal;
                continue;
            }
            // Square to the crease between it and the slope.
            let wall = (normal - slope * (normal.y / slope.y)).with_y(0.0);
            stride.walls.push(wall.normalize_or(-level.normalize_or(Vec3::X)));
            stride.lowest_wall = stride.lowest_wall.min(point.y);
            level = constrain(level, &stride.walls);
        }
        stride
    }

    /// Moves the capsule out of solids, without passing through others. Returns what it then
    /// touches, and whether it is crushed.
    pub fn depenetrate(&mut self, base: &mut Vec3, has_warped: bool) -> (Touches, bool) {
        let (slop, radius) = (self.slop, self.capsule.radius);
        let mut touches = Touches::new();
        for round in 0..=MOST_PLANES {
            touches.clear();
            let mut deepest: Option<(Touch, f32)> = None;
            for (part, touch) in
                self.touches(*base, slop * 4.0).filter(|it| it.0.bulk == Bulk::Solid)
            {
                keep_distinct(&mut touches, touch);
                if touch.gap < deepest.map_or(-slop / 2.0, |(deepest, _)| deepest.gap) {
                    deepest = Some((touch, part.max.y));
                }
            }
            let Some((Touch { gap, normal, body, .. }, top)) = deepest else { break };
            let depth = -gap - slop * 0.4;
            if round < MOST_PLANES {
                // Straight up from ground, or it would creep down a slope.
                let push = if self.is_walkable(normal) { Vec3::Y / normal.y } else { normal };
                *base = self.slide(*base, push * depth, is_solid).0;
            } else if depth > radius && (has_warped || self.world.bodies[body].is_fixed()) {
                // It has been put inside something, and its nearest way out is blocked.
                base.y = top;
                touches.clear();
            } else {
                return (touches, depth > radius / 4.0);
            }
        }
        (touches, false)
    }
}

/// Keeps the nearest of a body's touches that face much the same way.
pub(super) fn keep_distinct(touches: &mut Touches, new: Touch) {
    match touches.iter().position(|old| old.body == new.body && old.normal.dot(new.normal) > 0.9) {
        Some(at) if new.gap < touches[at].gap => touches[at] = new,
        None if touches.len() < touches.inline_size() => touches.push(new),
        _ => {}
    }
}

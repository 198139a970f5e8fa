//! Finds what a character stands on.
//!
//! A capsule would roll off a ledge, so it stands as if its sole were flat: level with the highest
//! walkable surface beneath any part of it.

use super::part::{Bulk, ConvexPart, Touch};
use super::slide::{constrain, keep_distinct, rise};
use super::surroundings::{Surroundings, Touches};
use glam::Vec3;
use rapier3d::prelude::RigidBodyHandle;
use smallvec::SmallVec;
use std::ops::Range;

/// The sole's share of the radius. All of it would find footholds in the seams of a wall.
const SOLE: f32 = 0.95;

#[derive(Clone, Copy, Debug)]
pub(super) struct Footing {
    pub body: RigidBodyHandle,
    /// Where its weight bears.
    pub point: Vec3,
    pub normal: Vec3,
    /// Of its feet. On a slope they are below the capsule.
    pub height: f32,
}

pub(super) enum Landing {
    Stands(Footing),
    /// It has come down on something that it cannot stand on.
    Steep(Touch),
    Nothing,
}

fn is_firm(part: &ConvexPart, _: Vec3) -> bool {
    part.bulk != Bulk::Light
}

impl Surroundings<'_> {
    /// How far the steepest walkable slope holds the capsule above the feet.
    pub fn most_hover(&self) -> f32 {
        self.capsule.radius * (1.0 / self.least_level - 1.0)
    }

    /// The height of the highest edge that the capsule rolls over as if it were a slope.
    pub fn lip(&self) -> f32 {
        self.capsule.radius * (1.0 - self.least_level) + self.slop
    }

    /// The highest footing within some heights. `heavy` is the highest on a heavy dynamic body,
    /// which has to be stepped on before the solver pushes it, and `light` that on a light one.
    pub fn footing(
        &mut self,
        at: Vec3,
        heights: Range<f32>,
        [heavy, light]: [f32; 2],
    ) -> Option<Footing> {
        let (sole, wide) = (self.capsule.radius * SOLE, self.capsule.radius + self.slop * 4.0);
        let span = ((at - wide).with_y(heights.start), (at + wide).with_y(heights.end.max(heavy)));
        self.cover(span);
        let limits = |part: &ConvexPart| match part.bulk {
            Bulk::Solid => (heights.start..heights.end, sole),
            Bulk::Heavy if heavy > heights.end => (heights.start..heavy, wide),
            Bulk::Heavy => (heights.start..heights.end, sole),
            Bulk::Light => (heights.start..light, sole),
        };
        let higher = |a: &Footing, b: &Footing| a.height.total_cmp(&b.height);
        let beneath = self.within(span).filter_map(|part| self.top_of(part, at, limits(part).0));
        let beneath = beneath.max_by(higher);
        let least = beneath.map_or(heights.start, |beneath| beneath.height + self.slop / 4.0);
        let ledges = self.within((span.0.with_y(least), span.1)).filter_map(|part| {
            let (heights, reach) = limits(part);
            self.ledge_of(part, at, heights, reach).filter(|ledge| ledge.height >= least)
        });
        // A crest is no ledge: the slope beneath leads up to it.
        let stands_out = |ledge: &Footing| {
            beneath.is_none_or(|it| (ledge.point - it.point).dot(it.normal) > self.slop)
        };
        ledges.filter(stands_out).max_by(higher).or(beneath)
    }

    /// A footing at the sole's rim is found from some heights only, so it lasts until it is left.
    pub fn kept_footing(&mut self, old: Footing, from: Vec3, to: Vec3) -> Option<Footing> {
        let aside = |at: Vec3| (old.point - at).with_y(0.0).length_squared();
        let heights = old.point.y - self.slop..old.point.y + self.slop;
        let highest = [heights.end; 2];
        (aside(to) <= aside(from) && self.footing(old.point, heights, highest).is_some())
            .then_some(old)
    }

    fn top_of(&self, part: &ConvexPart, at: Vec3, heights: Range<f32>) -> Option<Footing> {
        let (height, normal) = part.top(at.with_y(heights.end), heights.end - heights.start)?;
        let footing = Footing { body: part.body, point: at.with_y(height), normal, height };
        self.is_walkable(normal).then_some(footing)
    }

    /// Where a part is beside the axis, and within `reach` of it.
    fn ledge_of(
        &self,
        part: &ConvexPart,
        at: Vec3,
        heights: Range<f32>,
        reach: f32,
    ) -> Option<Footing> {
        let face = part.face_normal();
        if face.is_some_and(|normal| !self.is_walkable(normal)) {
            return None;
        }
        let (point, _) = part.project(at.with_y(heights.end.min(part.max.y)));
        let aside = (point - at).with_y(0.0);
        if aside.length_squared() > reach * reach {
            return None;
        }
        let (point, normal) = match face {
            Some(normal) => (point, normal),
            // An edge has no normal, so the top is felt for a little further in.
            None => [2.0, 8.0, 0.25].into_iter().find_map(|slops| {
                let inside = point + aside.normalize_or_zero() * self.slop * slops;
                self.top_of(part, inside, heights.clone()).map(|top| (top.point, top.normal))
            })?,
        };
        // One that is uphill counts as its slope would be beneath the axis.
        let height = point.y + rise(normal, at - point).min(0.0);
        heights.contains(&height).then_some(Footing { body: part.body, point, normal, height })
    }

    /// Moves the capsule straight up or down to a footing, or else down to `lowest`.
    pub fn land(&mut self, base: &mut Vec3, footing: Option<Footing>, lowest: f32) -> Landing {
        let climb = footing.map_or(lowest, |footing| footing.height) - base.y;
        let (free, touch) = match climb.abs() > self.slop / 4.0 {
            true => self.sweep(*base, Vec3::Y * climb, |it, normal| {
                is_firm(it, normal) && (climb < 0.0 || it.bulk == Bulk::Solid)
            }),
            false => (1.0, None),
        };
        base.y += climb * free;
        let is_walkable = touch.is_none_or(|touch| self.is_walkable(touch.normal));
        let hover = if is_walkable { self.most_hover() } else { 0.0 } + self.slop * 2.0;
        match (footing.filter(|footing| base.y - footing.height <= hover), touch) {
            (Some(footing), _) => Landing::Stands(footing),
            (None, Some(Touch { body, point, normal, .. })) if is_walkable => {
                let height = base.y - self.capsule.radius * (1.0 / normal.y - 1.0);
                Landing::Stands(Footing { body, point, normal, height })
            }
            (None, Some(touch)) => Landing::Steep(touch),
            (None, None) => Landing::Nothing,
        }
    }

    /// Slides down steep surfaces, as far as `lowest`, until they hold it.
    pub fn settle(&mut self, base: &mut Vec3, lowest: f32) -> Option<Footing> {
        self.wedged(*base).or_else(|| {
            *base = self.slide(*base, Vec3::Y * (lowest - base.y).min(0.0), is_firm).0;
            self.wedged(*base)
        })
    }

    /// Surfaces that are each too steep hold it together, in a gully or a pothole, if the way down
    /// between them is no steeper than it can walk.
    pub fn wedged(&mut self, base: Vec3) -> Option<Footing> {
        let mut touches = Touches::new();
        self.touches(base, self.slop * 2.0)
            .for_each(|(_, touch)| keep_distinct(&mut touches, touch));
        let normals: SmallVec<[Vec3; 8]> = touches.iter().map(|touch| touch.normal).collect();
        let normal = (constrain(Vec3::NEG_Y, &normals) + Vec3::Y).try_normalize()?;
        let Touch { body, point, .. } =
            touches.into_iter().max_by(|a, b| a.normal.y.total_cmp(&b.normal.y))?;
        self.is_walkable(normal).then_some(Footing { body, point, normal, height: base.y })
    }
}

//! Chooses the levels of detail that a camera sees, and builds those that are lacking.
//!
//! Until a chunk is built, something stands in for it: an older one, its parent, its quarters, or at
//! worst a rough one that is made on the spot.

use super::detail::RELAXED;
use super::field::Square;
use super::focus::Focus;
use super::mesher::Mesher;
use super::order::{Order, Skirts};
use super::pins::Pins;
use super::pool::Pool;
use super::skyline::Tiles;
use super::{Terrain, skyline};
use crate::scene::{DrawItem, ItemKind, Need, Urgency, Viewer, WorkBudget, Workshop};
use crate::{Bounds, Mesh};
use glam::Vec3;
use std::cmp::Reverse;
use std::mem;

/// The side of the smallest chunk, in steps.
const SMALLEST_CHUNK: u32 = 32;
/// A chunk is quartered when it is nearer than this many of its widths.
const NEAREST_WIDTHS: f32 = 0.6;
/// The triangles that one more draw has to save.
const TRIANGLES_A_DRAW: f32 = 100.0;
/// Past this many triangles in a picture, the ground under the skyline is relaxed.
const MOST_TRIANGLES: usize = 24_000;
/// What is out of view is looked over each time that the camera has moved this many steps.
const SURVEY_STEPS: f32 = 4.0;
/// Copying, checking and uploading a vertex.
const HANDLING_WORK: usize = 450;
const ROUGH_CHUNK_WORK: usize = 120_000;

#[derive(Debug)]
struct Seen {
    square: Square,
    /// `None` if nothing stands in for it.
    mesh: Option<Mesh>,
    skyline: Tiles,
}

/// Whether each square that is seen has a chunk.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cover {
    Whole,
    Gaps,
}

pub(super) struct Chunks {
    terrain: Terrain,
    pins: Pins,
    pool: Pool,
    mesher: Mesher,
    /// For what a picture cannot wait for.
    hasty_mesher: Mesher,
    /// Empty between pictures.
    seen: Vec<Seen>,
    /// What is in view is listed anew in each frame.
    wanted: Vec<(Order, Urgency)>,
    /// Where all round was last looked over from, and the frame's latest focus.
    surveyed: Option<Focus>,
    latest: Option<Focus>,
    made: Vec<Mesh>,
    /// The work that this frame's rough chunks have taken.
    owed: usize,
}

impl Chunks {
    pub fn new(terrain: &Terrain) -> Self {
        Self {
            terrain: terrain.clone(),
            pins: Pins::default(),
            pool: Pool::default(),
            mesher: Mesher::default(),
            hasty_mesher: Mesher::default(),
            seen: Vec::new(),
            wanted: Vec::new(),
            surveyed: None,
            latest: None,
            made: Vec::new(),
            owed: 0,
        }
    }

    pub fn collect(&mut self, viewer: &Viewer, pins: &Pins, items: &mut Vec<DrawItem>) {
        if self.pins.latest() != pins.latest() {
            self.pins = pins.clone();
        }
        let (focus, root) = (Focus::of(viewer), self.terrain.field.root());
        let is_first = self.surveyed.is_none();
        self.pool.begin_picture();
        self.visit(root, viewer, focus);
        self.meet_triangle_budget(viewer, focus);
        while let Some(at) = self.seen.iter().position(|seen| seen.mesh.is_none()) {
            let order = Order::new(&self.terrain, self.seen[at].square, focus, Tiles::ALL);
            self.owed += ROUGH_CHUNK_WORK;
            match self.build_now(Order { is_rough: true, ..order }) {
                None => _ = self.seen.remove(at),
                mesh => self.seen[at].mesh = mesh,
            }
        }
        items.extend(self.seen.drain(..).filter_map(|seen| seen.mesh).map(|mesh| {
            let material = self.terrain.material.clone();
            DrawItem { mesh, material, model: viewer.to_world, kind: ItemKind::Mesh }
        }));
        self.latest = Some(focus);
        if is_first {
            self.surveyed = Some(focus);
            self.survey(root, &focus);
            while let Some((order, _)) = self.wanted.pop() {
                let mesh = self.build_now(order);
                self.made.extend(mesh);
            }
        }
    }

    fn can_split(&self, square: Square) -> bool {
        square.side > (SMALLEST_CHUNK / self.terrain.steps_a_cell).max(1)
    }

    fn is_too_near(&self, square: Square, focus: &Focus) -> bool {
        self.can_split(square) && {
            let bounds = self.terrain.field.bounds(square);
            focus.distance_to(&bounds) < focus.width(bounds.size()) * NEAREST_WIDTHS
        }
    }

    fn visit(&mut self, square: Square, viewer: &Viewer, focus: Focus) -> Cover {
        if !self.is_seen(square, viewer, &focus) {
            return Cover::Whole;
        }
        let (start, mut own) = (self.seen.len(), None);
        if !self.is_too_near(square, &focus) {
            own = self.chunk(square, viewer, focus, Tiles::ALL);
            let Some(mesh) = &own else { return self.stand_in_by_quarters(square, viewer, &focus) };
            let triangles = mesh.geometry().triangle_count() as f32;
            let may_pay = self.can_split(square) && triangles > TRIANGLES_A_DRAW;
            if !may_pay || !self.culling_pays(square, triangles, viewer, &focus) {
                return self.show(square, own);
            }
        }
        let quarters = self.terrain.field.quarters(square);
        if quarters.map(|quarter| self.visit(quarter, viewer, focus)).max() != Some(Cover::Gaps) {
            return Cover::Whole;
        }
        let suits = |it: &Order| it.can_stand_in_for_quarters(&self.terrain.field, &focus);
        let Some(own) = own.or_else(|| self.pool.find(square, suits)) else { return Cover::Gaps };
        self.seen.truncate(start);
        self.show(square, Some(own))
    }

    fn show(&mut self, square: Square, mesh: Option<Mesh>) -> Cover {
        let cover = if mesh.is_some() { Cover::Whole } else { Cover::Gaps };
        self.seen.push(Seen { square, mesh, skyline: Tiles::NONE });
        cover
    }

    /// For a camera that has drawn back.
    fn stand_in_by_quarters(&mut self, square: Square, viewer: &Viewer, focus: &Focus) -> Cover {
        let (start, mut cover) = (self.seen.len(), Cover::Whole);
        for quarter in self.terrain.field.quarters(square) {
            if cover == Cover::Whole && self.is_seen(quarter, viewer, focus) {
                let mesh = self.pool.stand_in(&self.terrain.field, quarter, focus, Tiles::ALL);
                cover = self.show(quarter, mesh);
            }
        }
        if cover == Cover::Gaps {
            self.seen.truncate(start);
            let rough = self.pool.find(square, |it| it.is_rough);
            self.show(square, rough);
        }
        cover
    }

    fn is_seen(&self, square: Square, viewer: &Viewer, focus: &Focus) -> bool {
        let field = &self.terrain.field;
        let bounds = field.bounds(square);
        // A coarse neighbour's edge may lie outside this box, with only this chunk's skirt between.
        let gap = focus.distance_to(&bounds) * 2.0 * RELAXED * self.terrain.tolerance / focus.lens;
        let margin = Vec3::Y * gap / focus.scale.y;
        let mut min = bounds.min() - margin;
        if Skirts::show_on_rim(field, square, focus) {
            min.y = min.y.min(field.base());
        }
        viewer.frustum.sees(&Bounds::new(min, bounds.max() + margin))
    }

    /// Whether the quarters that are out of view hold enough triangles to pay for the added draws.
    fn culling_pays(&self, square: Square, triangles: f32, viewer: &Viewer, focus: &Focus) -> bool {
        let quarters = || self.terrain.field.quarters(square);
        let seen =
            quarters().filter(|&quarter| self.is_seen(quarter, viewer, focus)).count() as f32;
        triangles * (1.0 - seen / quarters().count() as f32) > (seen - 1.0) * TRIANGLES_A_DRAW
    }

    /// Relaxes as few chunks as it takes, the heaviest first.
    fn meet_triangle_budget(&mut self, viewer: &Viewer, focus: Focus) {
        let weight =
            |seen: &Seen| seen.mesh.as_ref().map_or(0, |it| it.geometry().triangle_count());
        let is_over = |all: &[Seen]| all.iter().map(weight).sum::<usize>() > MOST_TRIANGLES;
        if !is_over(&self.seen) || self.terrain.tolerance == 0.0 {
            return;
        }
        skyline::trace(&self.terrain.field, &focus, viewer.forward, |cell| {
            for Seen { square, skyline, .. } in &mut self.seen {
                skyline.add((cell.as_vec2() - square.corner.as_vec2()) / square.side as f32);
            }
        });
        self.seen.sort_unstable_by_key(|seen| Reverse(weight(seen)));

        for at in 0..self.seen.len() {
            let Seen { square, skyline, .. } = self.seen[at];
            if is_over(&self.seen)
                && let Some(mesh) = self.chunk(square, viewer, focus, skyline)
            {
                self.seen[at].mesh = Some(mesh);
            }
        }
    }

    /// The chunk itself, or else an older one while that is built.
    fn chunk(
        &mut self,
        square: Square,
        viewer: &Viewer,
        focus: Focus,
        sharp: Tiles,
    ) -> Option<Mesh> {
        let suits = |it: &Order| it.serves(&focus, sharp) && it.holds(&self.terrain, &self.pins);
        self.pool.find(square, suits).or_else(|| {
            let order = Order::new(&self.terrain, square, focus, sharp);
            if viewer.waits || self.surveyed.is_none() {
                return self.build_now(order);
            }
            let older = self.pool.stand_in(&self.terrain.field, square, &focus, sharp);
            self.want(order, if older.is_some() { Need::Stale } else { Need::Missing });
            older
        })
    }

    fn want(&mut self, order: Order, need: Need) {
        let distance = order.focus.distance_to(&self.terrain.field.bounds(order.square));
        self.wanted.push((order, Urgency { need, distance }));
    }

    /// Lists what would be far out of date if the camera turned to it.
    fn survey(&mut self, square: Square, focus: &Focus) {
        if self.is_too_near(square, focus) {
            self.terrain.field.quarters(square).for_each(|quarter| self.survey(quarter, focus));
        } else if self.pool.find(square, |order| order.nearly_serves(focus)).is_none() {
            self.want(Order::new(&self.terrain, square, *focus, Tiles::ALL), Need::Ahead);
        }
    }

    fn build_now(&mut self, order: Order) -> Option<Mesh> {
        self.hasty_mesher.begin(&self.terrain, &self.pins, order);
        let (order, built) =
            self.hasty_mesher.go_on(&self.terrain, &mut { WorkBudget::UNLIMITED }, 0)?;
        self.pool.insert(order, built)
    }

    fn most_wanted(&self) -> Option<(usize, Urgency)> {
        Urgency::most(self.wanted.iter().map(|wanted| Some(wanted.1)))
    }
}

impl Workshop for Chunks {
    fn urgency(&self) -> Option<Urgency> {
        self.most_wanted().map(|most| most.1).or(self.mesher.order().map(|_| Urgency::LEAST))
    }

    fn work(&mut self, budget: &mut WorkBudget) -> bool {
        budget.spend(mem::take(&mut self.owed));
        if self.mesher.order().is_none()
            && let Some((at, _)) = self.most_wanted()
        {
            self.mesher.begin(&self.terrain, &self.pins, self.wanted.swap_remove(at).0);
        }
        let Some((order, built)) = self.mesher.go_on(&self.terrain, budget, HANDLING_WORK) else {
            return false;
        };
        self.made.extend(self.pool.insert(order, built));
        self.wanted.retain(|(it, urgency)| {
            let is_met = match urgency.need {
                Need::Ahead => order.nearly_serves(&it.focus),
                _ => order.serves(&it.focus, it.sharp),
            };
            it.square != order.square || !is_met
        });
        true
    }

    fn end_frame(&mut self, made: &mut Vec<DrawItem>) {
        let material = &self.terrain.material;
        made.extend(self.made.drain(..).map(|it| DrawItem::variant(&it, material, ItemKind::Mesh)));
        self.wanted.retain(|(_, urgency)| urgency.need == Need::Ahead);
        self.owed = 0;
        self.pool.end_frame();
        if let (Some(focus), Some(last)) = (self.latest.take(), &self.surveyed)
            && last.drift(&focus) > self.terrain.step(&focus) * SURVEY_STEPS
        {
            self.wanted.clear();
            self.surveyed = Some(focus);
            self.survey(self.terrain.field.root(), &focus);
        }
    }
}

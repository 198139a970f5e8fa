//! World matrices. A change marks its node stale, and nothing else. A read looks for stale
//! ancestors, and an update recomputes all beneath them.

use super::{Graph, Record, Slot, step, step_over};
use crate::scene::compose::{Axes, Matrix};
use crate::scene::slot_set::SlotSet;
use crate::scene::transform;
use glam::{Affine3, Quat, Vec3};
use smallvec::SmallVec;
use std::iter;

/// Deeper than this, reading a stale node allocates.
const USUAL_DEPTH: usize = 64;
type Path = SmallVec<[Slot; USUAL_DEPTH]>;

impl Record {
    #[inline(always)]
    fn as_parent(&self) -> (Matrix, bool) {
        (Matrix::load(&self.world), self.state.concealed)
    }

    #[inline(always)]
    fn follow(&mut self, slot: Slot, (parent, is_concealed): (Matrix, bool), moved: &mut SlotSet) {
        if self.state.stale {
            (self.axes, self.state.stale) = (Axes::of(&self.local), false);
        }
        let world = parent.times(&self.axes, &self.local);
        let concealed = self.state.hidden | is_concealed;
        let has_moved =
            self.state.watched && (concealed != self.state.concealed || !world.equals(&self.world));
        world.store(&mut self.world);
        self.state.concealed = concealed;
        if has_moved {
            moved.insert(slot);
        }
    }
}

impl Graph {
    #[inline(always)]
    pub(super) fn touch(&mut self, slot: Slot) {
        let record = &mut self.records[slot.index()];
        if !std::mem::replace(&mut record.state.stale, true) {
            self.stale_parents += usize::from(record.has_children());
            let parent = record.links.parent;
            if !self.records[parent.index()].state.stale {
                self.enqueue(slot);
            }
        }
    }

    #[inline]
    pub(super) fn enqueue(&mut self, slot: Slot) {
        if !std::mem::replace(&mut self.records[slot.index()].state.queued, true) {
            self.changed.push(slot);
        }
    }

    /// Brings every world matrix up to date, and says how many were not.
    pub fn update(&mut self) -> usize {
        let (mut recomputed, mut climbed) = (0, 0);
        for position in 0..self.changed.len() {
            let changed = self.changed[position];
            let state = &mut self.records[changed.index()].state;
            state.queued = false;
            if !state.stale {
                continue;
            }
            if self.stale_parents == 0 {
                update_node(&mut self.records, changed, &mut self.moved);
                recomputed += 1;
                continue;
            }
            let (top, steps) = self.highest_stale(changed);
            recomputed +=
                update_subtree(&mut self.records, top.unwrap_or(changed), &mut self.moved);
            climbed += steps;
            if climbed > self.len {
                recomputed += self.sweep();
            }
        }
        self.revision += u64::from(recomputed > 0);
        self.changed.clear();
        self.stale_parents = 0;
        recomputed
    }

    /// Finds what is stale from the top down, for a tree so deep that climbing it costs more.
    #[cold]
    fn sweep(&mut self) -> usize {
        let (mut next, mut recomputed) = (Some(Slot::ROOT), 0);
        while let Some(slot) = next {
            next = if self.records[slot.index()].state.stale {
                recomputed += update_subtree(&mut self.records, slot, &mut self.moved);
                step_over(&self.records, slot, Slot::ROOT)
            } else {
                step(&self.records, slot, Slot::ROOT)
            };
        }
        recomputed
    }

    /// Among a node and its ancestors, with the steps upwards that it took to be sure.
    #[inline]
    fn highest_stale(&self, slot: Slot) -> (Option<Slot>, usize) {
        let (mut highest, mut unmet, mut steps) = (None, self.stale_parents, 0);
        for above in self.lineage(slot) {
            let record = &self.records[above.index()];
            if record.state.stale {
                (highest, unmet) = (Some(above), unmet - usize::from(record.has_children()));
            }
            if unmet == 0 {
                break;
            }
            steps += 1;
        }
        (highest, steps)
    }

    /// The world matrix as of the last update, or `None` if the node is not shown.
    #[inline]
    pub fn shown_world(&self, slot: Slot) -> Option<&Affine3> {
        (!self.records[slot.index()].state.concealed).then(|| self.updated_world(slot))
    }

    #[inline]
    pub fn updated_world(&self, slot: Slot) -> &Affine3 {
        &self.records[slot.index()].world
    }

    /// The world matrix now. It multiplies in the order that `update` does, for the same bits.
    pub fn world(&self, slot: Slot) -> Affine3 {
        let base = self.highest_stale(slot).0.map_or(slot, |top| self.parent(top));
        let stale: Path = self.lineage(slot).take_while(|&below| below != base).collect();
        let compose = |world, below: &Slot| world * self.local(*below).matrix();
        stale.iter().rev().fold(self.records[base.index()].world, compose)
    }

    /// `subtree`, with each node's `world`, in time linear in its size. A node that is not
    /// `wanted` is left out with all beneath it.
    pub fn subtree_worlds(
        &self,
        top: Slot,
        wanted: impl Fn(Slot) -> bool,
    ) -> impl Iterator<Item = (Slot, Affine3)> {
        let mut above = SmallVec::<[(Slot, Affine3); USUAL_DEPTH]>::new();
        let mut next = Some(top);
        iter::from_fn(move || {
            while !wanted(next?) {
                next = step_over(&self.records, next?, top);
            }
            let slot = next?;
            while above.last().is_some_and(|&(last, _)| last != self.parent(slot)) {
                above.pop();
            }
            let world = match above.last() {
                Some(&(_, parent)) => parent * self.local(slot).matrix(),
                None => self.world(slot),
            };
            above.push((slot, world));
            next = step(&self.records, slot, top);
            Some((slot, world))
        })
    }

    /// As `world`, but a long stale chain is brought up to date, not walked again and again.
    pub fn settled_world(&mut self, slot: Slot) -> Affine3 {
        if self.highest_stale(slot).1 > USUAL_DEPTH {
            self.update();
        }
        self.world(slot)
    }

    /// The products of the rotations and of the scales from the top down. A matrix cannot give
    /// these, since it does not say which axes were mirrored.
    pub fn world_rotation_and_scale(&self, slot: Slot) -> (Quat, Vec3) {
        let path: Path = self.lineage(slot).collect();
        path.iter().rev().fold((Quat::IDENTITY, Vec3::ONE), |(rotation, scale), &below| {
            let local = self.local(below);
            let rotation = rotation * transform::mirrored(local.rotation, scale);
            (transform::unit(rotation), scale * local.scale)
        })
    }
}

#[inline(always)]
fn update_node(records: &mut [Record], slot: Slot, moved: &mut SlotSet) {
    let parent = records[slot.index()].links.parent;
    let parent = records[parent.index()].as_parent();
    records[slot.index()].follow(slot, parent, moved);
}

#[inline(never)]
fn update_subtree(records: &mut [Record], top: Slot, moved: &mut SlotSet) -> usize {
    update_node(records, top, moved);
    if records[top.index()].has_children() {
        1 + update_descendants(records, top, moved)
    } else {
        1
    }
}

#[inline(never)]
fn update_descendants(records: &mut [Record], top: Slot, moved: &mut SlotSet) -> usize {
    let (mut next, mut count) = (Some(top), 0);
    // A family at a time, so that the parent's matrix stays in registers.
    while let Some(head) = next {
        let record = &records[head.index()];
        let (parent, mut child) = (record.as_parent(), record.links.first_child.node());
        let (eldest, mut grandchildren) = (child, 0);
        while let Some(slot) = child {
            let record = &mut records[slot.index()];
            record.follow(slot, parent, moved);
            grandchildren |= record.links.first_child.0;
            (child, count) = (record.links.next.node(), count + 1);
        }
        next = eldest.filter(|_| grandchildren != 0).or_else(|| step_over(records, head, top));
    }
    count
}

//! The hierarchy and its transforms, in flat arrays.
//!
//! A change marks its subtree stale, so a node that is not stale can be read as it is. Every walk
//! follows links and none recurses.

use super::slot_set::SlotSet;
use super::transform::{self, Transform};
use glam::{Affine3, Quat, Vec3};
use smallvec::SmallVec;
use std::{iter, num::NonZeroU32};

/// Names a node of one [`Scene`](crate::Scene). Once the node is removed, it names nothing, for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId {
    slot: Slot,
    generation: NonZeroU32,
}

/// A place in the arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Slot(u32);

impl Slot {
    /// The unmoving parent of the top-level nodes. It is nobody's child or sibling, so in those
    /// links it means "none".
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    fn node(self) -> Option<Self> {
        (self != Self::ROOT).then_some(self)
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Links {
    parent: Slot,
    first_child: Slot,
    next: Slot,
    /// The first child's leads round to the last.
    previous: Slot,
}

#[derive(Clone, Copy, Debug, Default)]
struct State {
    stale: bool,
    /// In `Graph::changed`.
    queued: bool,
    hidden: bool,
    /// Hidden itself or by an ancestor, as of the last update.
    concealed: bool,
    /// It goes into `Graph::moved`.
    watched: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    /// Odd while a slot holds a node, so no id matches an empty one. Zero once they are used up.
    generations: Vec<u32>,
    links: Vec<Links>,
    states: Vec<State>,
    locals: Vec<Transform>,
    worlds: Vec<Affine3>,
    free: Vec<Slot>,
    changed: Vec<Slot>,
    /// Watched nodes that updates have moved, shown or concealed.
    pub(super) moved: SlotSet,
    len: usize,
}

/// Deeper than this, reading a stale node allocates.
const USUAL_DEPTH: usize = 64;
type Path = SmallVec<[Slot; USUAL_DEPTH]>;

impl Graph {
    pub fn new() -> Self {
        Self {
            generations: vec![0],
            links: vec![Links::default()],
            states: vec![State::default()],
            locals: vec![Transform::IDENTITY],
            worlds: vec![Affine3::IDENTITY],
            free: Vec::new(),
            changed: Vec::new(),
            moved: SlotSet::default(),
            len: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn slot(&self, id: NodeId) -> Option<Slot> {
        (self.generations.get(id.slot.index()) == Some(&id.generation.get())).then_some(id.slot)
    }

    pub fn id(&self, slot: Slot) -> NodeId {
        let generation = NonZeroU32::new(self.generations[slot.index()]);
        NodeId { slot, generation: generation.expect("a live node has a generation") }
    }

    pub fn insert(&mut self) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.generations.push(0);
            self.links.push(Links::default());
            self.states.push(State::default());
            self.locals.push(Transform::IDENTITY);
            self.worlds.push(Affine3::IDENTITY);
            Slot(self.links.len() as u32 - 1)
        });
        self.generations[slot.index()] += 1;
        self.len += 1;
        self.link(slot, Slot::ROOT);
        self.touch(slot);
        slot
    }

    /// Removes a subtree, leaves first, and reports each slot that it frees.
    pub fn remove(&mut self, top: Slot, mut freed: impl FnMut(Slot)) {
        let mut slot = top;
        loop {
            while let Some(child) = self.links[slot.index()].first_child.node() {
                slot = child;
            }
            let (at, parent) = (slot.index(), self.links[slot.index()].parent);
            self.unlink(slot);
            self.states[at] = State { queued: self.states[at].queued, ..State::default() };
            self.locals[at] = Transform::IDENTITY;
            self.generations[at] = self.generations[at].wrapping_add(1);
            if self.generations[at] != 0 {
                self.free.push(slot);
            }
            self.len -= 1;
            freed(slot);
            if slot == top {
                return;
            }
            slot = parent;
        }
    }

    /// Whether `slot` is `top` or lies beneath it.
    pub fn is_within(&self, slot: Slot, top: Slot) -> bool {
        // A leaf needs no walk, which keeps building a long chain linear.
        let is_leaf = self.links[top.index()].first_child.node().is_none();
        slot == top || (!is_leaf && self.lineage(slot).any(|above| above == top))
    }

    /// The caller has ruled out a cycle.
    pub fn reparent(&mut self, slot: Slot, parent: Slot) {
        self.unlink(slot);
        self.link(slot, parent);
        self.touch(slot);
        // If it was stale already, that may have been through the parent that it has left.
        self.enqueue(slot);
    }

    fn link(&mut self, slot: Slot, parent: Slot) {
        let mut previous = slot;
        if let Some(first) = self.links[parent.index()].first_child.node() {
            previous = std::mem::replace(&mut self.links[first.index()].previous, slot);
            self.links[previous.index()].next = slot;
        } else {
            self.links[parent.index()].first_child = slot;
        }
        let links = &mut self.links[slot.index()];
        *links = Links { parent, next: Slot::ROOT, previous, ..*links };
    }

    fn unlink(&mut self, slot: Slot) {
        let Links { parent, next, previous, .. } = self.links[slot.index()];
        let first = self.links[parent.index()].first_child;
        if first == slot {
            self.links[parent.index()].first_child = next;
        } else {
            self.links[previous.index()].next = next;
        }
        self.links[next.node().unwrap_or(first).index()].previous = previous;
    }

    pub fn parent(&self, slot: Slot) -> Slot {
        self.links[slot.index()].parent
    }

    pub fn children(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        let first = self.links[slot.index()].first_child.node();
        iter::successors(first, |child| self.links[child.index()].next.node())
    }

    /// A node and its ancestors, upwards.
    pub fn lineage(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        iter::successors(slot.node(), |&below| self.parent(below).node())
    }

    /// A node and its descendants, parents first.
    pub fn subtree(&self, top: Slot) -> impl Iterator<Item = Slot> {
        iter::successors(Some(top), move |&slot| self.step(slot, top))
    }

    #[inline]
    fn step(&self, slot: Slot, top: Slot) -> Option<Slot> {
        self.links[slot.index()].first_child.node().or_else(|| self.step_over(slot, top))
    }

    /// The next node under `top` that is not beneath `slot`.
    #[inline]
    fn step_over(&self, mut slot: Slot, top: Slot) -> Option<Slot> {
        while slot != top {
            let links = &self.links[slot.index()];
            if links.next.node().is_some() {
                return Some(links.next);
            }
            slot = links.parent;
        }
        None
    }

    pub fn local(&self, slot: Slot) -> &Transform {
        &self.locals[slot.index()]
    }

    #[inline]
    pub fn local_mut(&mut self, slot: Slot) -> &mut Transform {
        self.touch(slot);
        &mut self.locals[slot.index()]
    }

    pub fn watch(&mut self, slot: Slot) {
        self.states[slot.index()].watched = true;
    }

    pub fn is_hidden(&self, slot: Slot) -> bool {
        self.states[slot.index()].hidden
    }

    pub fn set_hidden(&mut self, slot: Slot, hidden: bool) {
        if std::mem::replace(&mut self.states[slot.index()].hidden, hidden) != hidden {
            self.touch(slot);
        }
    }

    #[inline]
    fn touch(&mut self, top: Slot) {
        if !self.states[top.index()].stale {
            self.enqueue(top);
            self.mark_stale(top);
        }
    }

    fn enqueue(&mut self, slot: Slot) {
        if !std::mem::replace(&mut self.states[slot.index()].queued, true) {
            self.changed.push(slot);
        }
    }

    fn mark_stale(&mut self, top: Slot) {
        let mut next = Some(top);
        while let Some(slot) = next {
            let was_stale = std::mem::replace(&mut self.states[slot.index()].stale, true);
            next = if was_stale { self.step_over(slot, top) } else { self.step(slot, top) };
        }
    }

    /// Brings every stale node up to date, and says how many there were.
    pub fn update(&mut self) -> usize {
        let mut recomputed = 0;
        for position in 0..self.changed.len() {
            let changed = self.changed[position];
            self.states[changed.index()].queued = false;
            let Some(top) = self.stale_lineage(changed).last() else { continue };
            let mut next = Some(top);
            while let Some(slot) = next {
                let (at, parent) = (slot.index(), self.parent(slot).index());
                let (world, old) =
                    (self.worlds[parent] * self.locals[at].matrix(), self.states[at]);
                let concealed = old.hidden || self.states[parent].concealed;
                if old.watched && (world != self.worlds[at] || concealed != old.concealed) {
                    self.moved.insert(slot);
                }
                (self.worlds[at], self.states[at]) =
                    (world, State { stale: false, concealed, ..old });
                recomputed += 1;
                next = self.step(slot, top);
            }
        }
        self.changed.clear();
        recomputed
    }

    fn stale_lineage(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        self.lineage(slot).take_while(|above| self.states[above.index()].stale)
    }

    /// The world matrix as of the last update, or `None` if the node is not shown.
    #[inline]
    pub fn shown_world(&self, slot: Slot) -> Option<&Affine3> {
        (!self.states[slot.index()].concealed).then(|| self.updated_world(slot))
    }

    #[inline]
    pub fn updated_world(&self, slot: Slot) -> &Affine3 {
        &self.worlds[slot.index()]
    }

    /// The world matrix now. It multiplies in the order that `update` does, for the same bits.
    pub fn world(&self, slot: Slot) -> Affine3 {
        let stale: Path = self.stale_lineage(slot).collect();
        let base = stale.last().map_or(slot, |&top| self.parent(top));
        let compose = |world, below: &Slot| world * self.local(*below).matrix();
        stale.iter().rev().fold(self.worlds[base.index()], compose)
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
                next = self.step_over(next?, top);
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
            next = self.step(slot, top);
            Some((slot, world))
        })
    }

    /// As `world`, but a long stale chain is brought up to date, not walked again and again.
    pub fn settled_world(&mut self, slot: Slot) -> Affine3 {
        if self.stale_lineage(slot).nth(USUAL_DEPTH).is_some() {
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

    #[cfg(test)]
    pub fn age(&mut self, slot: Slot, generation: u32) {
        self.generations[slot.index()] = generation;
    }
}

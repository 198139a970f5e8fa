//! The hierarchy, in a flat array. Every walk follows links, and none recurses.

mod worlds;

use super::compose::Axes;
use super::slot_set::SlotSet;
use super::transform::Transform;
use glam::Affine3;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{iter, num::NonZeroU32};

/// Shared by all scenes, so that no two nodes have the same id. It is always odd.
static NEXT_SERIAL: AtomicU32 = AtomicU32::new(1);

/// Names a node of one [`Scene`](crate::Scene), and its copy in a clone of that scene. In any other
/// scene, or once the node is removed, it names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId {
    slot: Slot,
    serial: NonZeroU32,
}

/// The serial number depends on other threads, and the order of a game's maps must not.
impl Hash for NodeId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.slot.hash(state);
    }
}

/// A place in the array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Slot(u32);

impl Slot {
    /// The unmoving parent of the top-level nodes. It is nobody's child or sibling, so in those
    /// links it means "none".
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn number(self) -> u32 {
        self.0
    }

    pub fn numbered(number: u32) -> Self {
        Self(number)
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
    /// Its own transform, parent or visibility has changed since the last update.
    stale: bool,
    /// In `Graph::changed`, as a stale node is unless its parent is stale too.
    queued: bool,
    hidden: bool,
    /// Hidden itself or by an ancestor, as of the last update.
    concealed: bool,
    /// It goes into `Graph::moved`.
    watched: bool,
}

/// Nodes are reached by their ids, in any order, so each is kept in one piece.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Record {
    /// Odd while the slot holds a node, so no id matches an empty one. It only ever rises.
    serial: u32,
    state: State,
    links: Links,
    local: Transform,
    world: Affine3,
    /// Those of `local`, unless it is stale.
    axes: Axes,
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    records: Vec<Record>,
    free: Vec<Slot>,
    changed: Vec<Slot>,
    /// At least the number of stale nodes with children. A search upwards ends once it has met so many.
    stale_parents: usize,
    /// Watched nodes that updates have moved, shown or concealed.
    pub(super) moved: SlotSet,
    /// How many updates have found a change.
    pub(super) revision: u64,
    len: usize,
}

impl Record {
    fn empty() -> Self {
        let ((state, links), local) = (Default::default(), Transform::IDENTITY);
        Self { serial: 0, state, links, local, world: Affine3::IDENTITY, axes: Axes::of(&local) }
    }

    #[inline]
    fn has_children(&self) -> bool {
        self.links.first_child.node().is_some()
    }
}

impl Graph {
    pub fn new() -> Self {
        Self {
            records: vec![Record::empty()],
            free: Vec::new(),
            changed: Vec::new(),
            stale_parents: 0,
            moved: SlotSet::default(),
            revision: 0,
            len: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn slot(&self, id: NodeId) -> Option<Slot> {
        (self.records.get(id.slot.index())?.serial == id.serial.get()).then_some(id.slot)
    }

    pub fn id(&self, slot: Slot) -> NodeId {
        let serial = NonZeroU32::new(self.records[slot.index()].serial);
        NodeId { slot, serial: serial.expect("a live node has a serial number") }
    }

    pub fn insert(&mut self) -> Slot {
        self.insert_as(NEXT_SERIAL.fetch_add(2, Relaxed))
    }

    pub(super) fn insert_as(&mut self, serial: u32) -> Slot {
        // Once the serial numbers have wrapped round, a used slot could repeat an id, so it retires.
        let mut free = iter::from_fn(|| self.free.pop());
        let slot =
            free.find(|slot| self.records[slot.index()].serial < serial).unwrap_or_else(|| {
                self.records.push(Record::empty());
                Slot(self.records.len() as u32 - 1)
            });
        self.records[slot.index()].serial = serial;
        self.len += 1;
        self.link(slot, Slot::ROOT);
        self.touch(slot);
        slot
    }

    /// Removes a subtree, leaves first, and reports each slot that it frees.
    pub fn remove(&mut self, top: Slot, mut freed: impl FnMut(Slot)) {
        let mut slot = top;
        loop {
            while let Some(child) = self.records[slot.index()].links.first_child.node() {
                slot = child;
            }
            let (at, parent) = (slot.index(), self.records[slot.index()].links.parent);
            self.unlink(slot);
            self.records[at].state =
                State { queued: self.records[at].state.queued, ..State::default() };
            self.records[at].local = Transform::IDENTITY;
            self.records[at].serial = self.records[at].serial.wrapping_add(1);
            if self.records[at].serial != 0 {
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
        let is_leaf = self.records[top.index()].links.first_child.node().is_none();
        slot == top || (!is_leaf && self.lineage(slot).any(|above| above == top))
    }

    /// The caller has ruled out a cycle.
    pub fn reparent(&mut self, slot: Slot, parent: Slot) {
        self.unlink(slot);
        self.link(slot, parent);
        self.touch(slot);
        // If it was stale already, it may have relied on the parent that it has left.
        self.enqueue(slot);
    }

    fn link(&mut self, slot: Slot, parent: Slot) {
        let mut previous = slot;
        if let Some(first) = self.records[parent.index()].links.first_child.node() {
            previous = std::mem::replace(&mut self.records[first.index()].links.previous, slot);
            self.records[previous.index()].links.next = slot;
        } else {
            self.stale_parents += usize::from(self.records[parent.index()].state.stale);
            self.records[parent.index()].links.first_child = slot;
        }
        let links = &mut self.records[slot.index()].links;
        *links = Links { parent, next: Slot::ROOT, previous, ..*links };
    }

    fn unlink(&mut self, slot: Slot) {
        let Links { parent, next, previous, .. } = self.records[slot.index()].links;
        let first = self.records[parent.index()].links.first_child;
        if first == slot {
            self.records[parent.index()].links.first_child = next;
        } else {
            self.records[previous.index()].links.next = next;
        }
        self.records[next.node().unwrap_or(first).index()].links.previous = previous;
    }

    pub fn parent(&self, slot: Slot) -> Slot {
        self.records[slot.index()].links.parent
    }

    pub fn children(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        let first = self.records[slot.index()].links.first_child.node();
        iter::successors(first, |child| self.records[child.index()].links.next.node())
    }

    /// A node and its ancestors, upwards.
    pub fn lineage(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        iter::successors(slot.node(), |&below| self.parent(below).node())
    }

    /// A node and its descendants, parents first.
    pub fn subtree(&self, top: Slot) -> impl Iterator<Item = Slot> {
        iter::successors(Some(top), move |&slot| step(&self.records, slot, top))
    }

    pub fn local(&self, slot: Slot) -> &Transform {
        &self.records[slot.index()].local
    }

    #[inline]
    pub fn local_mut(&mut self, slot: Slot) -> &mut Transform {
        self.touch(slot);
        &mut self.records[slot.index()].local
    }

    pub fn watch(&mut self, slot: Slot) {
        self.records[slot.index()].state.watched = true;
    }

    pub fn is_hidden(&self, slot: Slot) -> bool {
        self.records[slot.index()].state.hidden
    }

    pub fn set_hidden(&mut self, slot: Slot, hidden: bool) {
        if std::mem::replace(&mut self.records[slot.index()].state.hidden, hidden) != hidden {
            self.touch(slot);
        }
    }
}

/// The next node under `top`, parents first.
#[inline]
fn step(records: &[Record], slot: Slot, top: Slot) -> Option<Slot> {
    records[slot.index()].links.first_child.node().or_else(|| step_over(records, slot, top))
}

/// The next node under `top` that is not beneath `slot`.
#[inline]
fn step_over(records: &[Record], mut slot: Slot, top: Slot) -> Option<Slot> {
    while slot != top {
        let links = &records[slot.index()].links;
        if links.next.node().is_some() {
            return Some(links.next);
        }
        slot = links.parent;
    }
    None
}

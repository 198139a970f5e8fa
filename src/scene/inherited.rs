//! A setting that a node passes on to all beneath it that have none of their own.

use super::{Attached, Graph, Slot};

#[derive(Clone, Debug)]
pub(super) struct Inherited<T> {
    /// Only for nodes that have the setting, and whether it is their own.
    values: Attached<(T, bool)>,
}

impl<T> Default for Inherited<T> {
    fn default() -> Self {
        Self { values: Attached::default() }
    }
}

impl<T: Copy + PartialEq> Inherited<T> {
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<T> {
        self.values.get(slot).map(|&(value, _)| value)
    }

    /// Whether no node has the setting.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    fn is_own(&self, slot: Slot) -> bool {
        self.values.get(slot).is_some_and(|&(_, is_own)| is_own)
    }

    /// `None` makes it follow its parent again. `changed` is told of each node that this affects.
    pub fn set(&mut self, graph: &Graph, top: Slot, own: Option<T>, mut changed: impl FnMut(Slot)) {
        let value = own.or_else(|| self.get(graph.parent(top)));
        let is_news = value != self.get(top);
        self.store(top, value, own.is_some());
        if !is_news {
            return;
        }
        changed(top);
        // Parents come first, so each has been settled before its children.
        for slot in graph.subtree(top).skip(1) {
            let value = self.get(graph.parent(slot));
            if !self.is_own(slot) && self.get(slot) != value {
                self.store(slot, value, false);
                changed(slot);
            }
        }
    }

    /// For a node that has a new parent.
    pub fn follow_parent(&mut self, graph: &Graph, slot: Slot, changed: impl FnMut(Slot)) {
        if !self.values.is_empty() && !self.is_own(slot) {
            self.set(graph, slot, None, changed);
        }
    }

    pub fn remove(&mut self, slot: Slot) {
        self.values.remove(slot);
    }

    fn store(&mut self, slot: Slot, value: Option<T>, is_own: bool) {
        match value {
            Some(value) => self.values.insert(slot, (value, is_own)),
            None => self.values.remove(slot),
        }
    }
}

//! A set of nodes that is added to one by one and emptied all at once.

use super::Slot;

#[derive(Clone, Debug, Default)]
pub(crate) struct SlotSet {
    members: Vec<Slot>,
    is_member: Vec<bool>,
}

impl SlotSet {
    #[inline]
    pub fn insert(&mut self, slot: Slot) {
        if self.is_member.len() <= slot.index() {
            self.grow(slot);
        }
        if !std::mem::replace(&mut self.is_member[slot.index()], true) {
            self.members.push(slot);
        }
    }

    #[cold]
    fn grow(&mut self, slot: Slot) {
        self.is_member.resize(slot.index() + 1, false);
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Slot> {
        self.members.drain(..).inspect(|slot| self.is_member[slot.index()] = false)
    }
}

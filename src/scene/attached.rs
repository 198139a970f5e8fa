//! Values that only some nodes have, packed so that a pass over them skips the rest.

use super::graph::Slot;

#[derive(Clone, Debug)]
pub(crate) struct Attached<T> {
    packed: Vec<(Slot, T)>,
    /// For each slot, its place in `packed`.
    places: Vec<u32>,
}

const NOWHERE: u32 = u32::MAX;

impl<T> Default for Attached<T> {
    fn default() -> Self {
        Self { packed: Vec::new(), places: Vec::new() }
    }
}

impl<T> Attached<T> {
    #[inline]
    fn place(&self, slot: Slot) -> Option<usize> {
        self.places.get(slot.index()).filter(|&&place| place != NOWHERE).map(|&p| p as usize)
    }

    pub fn get(&self, slot: Slot) -> Option<&T> {
        self.place(slot).map(|place| &self.packed[place].1)
    }

    pub fn get_mut(&mut self, slot: Slot) -> Option<&mut T> {
        self.place(slot).map(|place| &mut self.packed[place].1)
    }

    pub fn insert(&mut self, slot: Slot, value: T) {
        if let Some(old) = self.get_mut(slot) {
            *old = value;
            return;
        }
        if self.places.len() <= slot.index() {
            self.places.resize(slot.index() + 1, NOWHERE);
        }
        self.places[slot.index()] = self.packed.len() as u32;
        self.packed.push((slot, value));
    }

    pub fn remove(&mut self, slot: Slot) {
        let Some(place) = self.place(slot) else { return };
        self.packed.swap_remove(place);
        self.places[slot.index()] = NOWHERE;
        if let Some((moved, _)) = self.packed.get(place) {
            self.places[moved.index()] = place as u32;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.packed.is_empty()
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = (Slot, &mut T)> {
        self.packed.iter_mut().map(|(slot, value)| (*slot, value))
    }

    pub fn all(&self) -> &[(Slot, T)] {
        &self.packed
    }
}

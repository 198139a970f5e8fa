//! Finds nodes that lie just where an earlier one does, such as a wall's second coat.
//!
//! Drawn one by one they have the very same depth. Batching rounds that, so the later one gets a bias.

use super::{Batcher, shares_material};
use crate::Scene;
use crate::math::Extent;
use crate::scene::Slot;
use rustc_hash::FxHasher;
use std::hash::Hasher;

pub(in crate::render) const COPLANAR_RANKS: u8 = 4;

fn hash(extent: &Extent) -> usize {
    let mut hasher = FxHasher::default();
    let numbers = [extent.center, extent.half].into_iter().flat_map(|it| it.to_array());
    numbers.for_each(|number| hasher.write_u32((number + 0.0).to_bits().swap_bytes()));
    hasher.finish() as usize
}

impl Batcher {
    /// Notes where a node is, as it is added or merged, and gives the last node that was noted there.
    pub(super) fn note_place(&mut self, slot: Slot) -> Option<Slot> {
        let own = hash(self.entries.get(slot)?.extent.as_ref()?);
        if self.places.len() > 2 * self.entries.all().len() + 64 {
            let entries = &self.entries;
            self.places.retain(|&at, slot| {
                entries
                    .get(Slot::numbered(*slot))
                    .and_then(|it| it.extent)
                    .is_some_and(|it| hash(&it) == at)
            });
        }
        let other = Slot::numbered(self.places.insert(own, slot.number())?);
        (other != slot && hash(self.entries.get(other)?.extent.as_ref()?) == own).then_some(other)
    }

    /// For a node that is shown for the first time.
    pub(super) fn rank_coplanar(&mut self, slot: Slot, scene: &Scene) {
        let Some(other) = self.note_place(slot) else { return };
        let is_earlier =
            |a, b| self.entry(a).zip(self.entry(b)).is_some_and(|(a, b)| a.sequence < b.sequence);
        let (under, over) = if is_earlier(other, slot) { (other, slot) } else { (slot, other) };
        let rank = self.entry(under).map_or(0, |entry| entry.key.material.coplanar_rank);
        let rank = (rank + u8::from(!shares_material(scene, under, over))).min(COPLANAR_RANKS - 1);
        if let Some(entry) =
            self.entries.get_mut(over).filter(|it| it.key.material.coplanar_rank < rank)
        {
            entry.key.material.coplanar_rank = rank;
            self.leave_batch(over);
            self.unbatched.add(over);
        }
    }
}

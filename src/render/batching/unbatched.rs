//! The nodes that are in no static batch, sorted so that those that can share a draw are neighbours.

use super::{BatchKey, Entry, Membership, shares_material};
use crate::Scene;
use crate::scene::{Attached, Slot};

#[derive(Default)]
pub(super) struct UnbatchedList {
    sorted: Vec<Unbatched>,
    arrivals: Vec<Unbatched>,
    /// A member may have left, or changed its key or its material.
    pub is_dirty: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Unbatched {
    key: BatchKey,
    sequence: u32,
    slot: Slot,
    runs: Runs,
}

/// Numbers the runs of the list, so that a frame need not compare materials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Runs {
    /// Equal for those that can share a draw.
    pub material: u32,
    /// Equal for those of them that also have one mesh and one winding.
    pub instances: u32,
}

impl Unbatched {
    fn of(slot: Slot, entries: &Attached<Entry>) -> Option<Self> {
        let &Entry { membership, key, sequence, .. } = entries.get(slot)?;
        (membership == Membership::Unbatched).then_some(Self {
            key,
            sequence,
            slot,
            runs: Runs::default(),
        })
    }
}

impl UnbatchedList {
    pub fn add(&mut self, slot: Slot) {
        self.arrivals.push(Unbatched { slot, ..Unbatched::default() });
        self.is_dirty = true;
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, Runs)> {
        self.sorted.iter().map(|unbatched| (unbatched.slot, unbatched.runs))
    }

    /// Only what has changed is sorted, and then merged into the rest.
    pub fn sort(&mut self, entries: &Attached<Entry>, scene: &Scene) {
        if !std::mem::take(&mut self.is_dirty) {
            return;
        }
        let Self { sorted, arrivals, .. } = self;
        arrivals.retain_mut(|new| Unbatched::of(new.slot, entries).map(|now| *new = now).is_some());
        sorted.retain_mut(|old| {
            let now = Unbatched::of(old.slot, entries);
            old.runs = Runs::default();
            arrivals.extend(now.filter(|now| now != old));
            now == Some(*old)
        });
        arrivals.sort_unstable();
        let mut unmoved = sorted.len();
        sorted.extend_from_slice(arrivals);
        while let Some(last) = arrivals.pop() {
            let place = sorted[..unmoved].partition_point(|other| *other <= last);
            sorted.copy_within(place..unmoved, place + arrivals.len() + 1);
            (sorted[place + arrivals.len()], unmoved) = (last, place);
        }
        sorted.dedup();

        let (mut runs, mut last) = (Runs::default(), None::<Unbatched>);
        for own in sorted {
            let alike = last.replace(*own).filter(|last| {
                last.key.material == own.key.material && shares_material(scene, last.slot, own.slot)
            });
            runs.material += u32::from(alike.is_none());
            runs.instances += u32::from(alike.is_none_or(|last| last.key != own.key));
            own.runs = runs;
        }
    }
}

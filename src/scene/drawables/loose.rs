//! The nodes that are in no batch, sorted so that those that can share a draw are neighbours.

use super::{Drawable, Standing, Style};
use crate::scene::{Attached, Slot};

#[derive(Clone, Debug, Default)]
pub(super) struct LooseList {
    sorted: Vec<Loose>,
    arrivals: Vec<Loose>,
    /// A member may have left, or changed its style or its material.
    pub is_untidy: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Loose {
    style: Style,
    sequence: u32,
    slot: Slot,
    kin: Kin,
}

/// Numbers the runs of loose nodes, so that a frame need not compare their materials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Kin {
    /// Equal for those that can share a draw.
    pub class: u32,
    /// Equal for those of them that also have one mesh and one pose.
    pub twins: u32,
}

impl Loose {
    fn of(slot: Slot, all: &Attached<Drawable>) -> Option<Self> {
        let &Drawable { standing, style, sequence, .. } = all.get(slot)?;
        (standing == Standing::Loose).then_some(Self { style, sequence, slot, kin: Kin::default() })
    }
}

impl LooseList {
    pub fn add(&mut self, slot: Slot) {
        self.arrivals.push(Loose { slot, ..Loose::default() });
        self.is_untidy = true;
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, Kin)> {
        self.sorted.iter().map(|loose| (loose.slot, loose.kin))
    }

    /// Only what has changed is sorted, and then merged into the rest.
    pub fn tidy(&mut self, all: &Attached<Drawable>) {
        if !std::mem::take(&mut self.is_untidy) {
            return;
        }
        let Self { sorted, arrivals, .. } = self;
        arrivals.retain_mut(|new| Loose::of(new.slot, all).map(|now| *new = now).is_some());
        sorted.retain_mut(|old| {
            let now = Loose::of(old.slot, all);
            old.kin = Kin::default();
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

        let (mut kin, mut last) = (Kin::default(), None::<&Drawable>);
        for loose in sorted {
            let Some(drawable) = all.get(loose.slot) else { continue };
            let alike = last.replace(drawable).filter(|last| last.shares_with(drawable));
            kin.class += u32::from(alike.is_none());
            kin.twins += u32::from(alike.is_none_or(|last| last.style != drawable.style));
            loose.kin = kin;
        }
    }
}

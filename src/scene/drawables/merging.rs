//! Gathers still nodes into batches, a little in each frame.

use super::{Batch, Drawable, Drawables, FIRST_PATIENCE, Kin, Standing};
use crate::Bounds;
use crate::graphics::Identity;
use crate::scene::Slot;
use glam::Vec3;
use std::ops::Range;

/// Larger batches save draws, and smaller ones are culled better and are cheaper to leave.
const MOST_VERTICES: usize = 6144;
/// A batch that is smaller than this is merged again, with newcomers.
const FEW_VERTICES: usize = MOST_VERTICES / 4;
/// No more batches are made in a frame that has merged this many.
const VERTICES_A_FRAME: usize = MOST_VERTICES / 2;

#[derive(Clone, Copy, Debug)]
struct Candidate {
    slot: Slot,
    center: Vec3,
    vertices: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    candidates: Vec<Candidate>,
    /// Parts of `candidates` that are still to be merged, each of one class, with its first node.
    groups: Vec<(Slot, Range<usize>)>,
    /// The frame that it was made in.
    made_at: u64,
    /// The places of the batches that this frame has made.
    pub made: Vec<usize>,
    /// Nothing is planned until a batch is freed.
    pub is_out_of_room: bool,
}

/// The budget has no room for a batch.
struct NoRoom;

impl Candidate {
    fn new(slot: Slot, drawable: &Drawable) -> Self {
        let center = drawable.extent.map(|extent| extent.center).unwrap_or_default();
        Self { slot, center, vertices: drawable.mesh.geometry().positions().len() }
    }
}

impl Drawables {
    pub(super) fn merge_some(&mut self) {
        self.plan.made.clear();
        let is_due = self.frames.is_multiple_of(FIRST_PATIENCE.into());
        if is_due && self.plan.groups.is_empty() && !self.plan.is_out_of_room {
            self.make_plan();
        }
        let mut merged = 0;
        while merged < VERTICES_A_FRAME
            && let Some((first, group)) = self.plan.groups.pop()
        {
            let candidates = &self.plan.candidates[group.clone()];
            let vertices = candidates.iter().map(|candidate| candidate.vertices).sum::<usize>();
            if vertices <= MOST_VERTICES && self.merge(group.clone()).is_ok() {
                merged += vertices;
            } else if vertices > FEW_VERTICES {
                let batches = vertices.div_ceil(MOST_VERTICES).max(2);
                let middle = group.start + halve(&mut self.plan.candidates[group.clone()], batches);
                self.plan.groups.extend([(first, middle..group.end), (first, group.start..middle)]);
            } else {
                self.plan.groups.clear();
                self.plan.is_out_of_room = true;
            }
        }
    }

    fn make_plan(&mut self) {
        let mut plan = std::mem::take(&mut self.plan);
        plan.candidates.clear();
        let last_plan = std::mem::replace(&mut plan.made_at, self.frames);
        let is_ready = |(_, drawable, _): &(Slot, &Drawable, Kin)| {
            drawable.style.can_share()
                && self.frames - drawable.changed_at >= drawable.patience.into()
        };
        let mut ready = self.loose().filter(is_ready).peekable();
        while let Some((slot, first, kin)) = ready.next() {
            let is_small =
                |batch: &&Batch| batch.class == first.style.class && batch.vertices < FEW_VERTICES;
            let small = self.batches.iter().flatten().filter(is_small);
            let has_peer = ready.peek().is_some_and(|next| next.2.class == kin.class);
            // One that the last plan left alone has still no batch to join.
            let was_ready = first.changed_at + u64::from(first.patience) <= last_plan;
            if !has_peer && (was_ready || small.clone().next().is_none()) {
                continue;
            }
            let start = plan.candidates.len();
            plan.candidates.push(Candidate::new(slot, first));
            while let Some((slot, next, _)) = ready.next_if(|next| next.2.class == kin.class) {
                plan.candidates.push(Candidate::new(slot, next));
            }
            let members = small.flat_map(|batch| &batch.members);
            let members =
                members.filter_map(|&(slot, _)| Some(Candidate::new(slot, self.get(slot)?)));
            plan.candidates.extend(members);
            let first = plan.candidates[start..].iter().map(|candidate| candidate.slot).min();
            plan.groups.push((first.unwrap_or(slot), start..plan.candidates.len()));
        }
        drop(ready);
        // Classes are sorted by a hash of addresses, which differ from run to run.
        plan.groups.sort_unstable_by_key(|&(first, _)| first);
        self.plan = plan;
    }

    /// Leaves out whichever have changed since the plan was made.
    fn merge(&mut self, group: Range<usize>) -> Result<(), NoRoom> {
        let is_unchanged = |drawable: &&Drawable| {
            drawable.changed_at < self.plan.made_at && drawable.style.can_share()
        };
        let nodes = self.plan.candidates[group].iter().map(|candidate| candidate.slot);
        let nodes = nodes.filter_map(|slot| Some((slot, self.all.get(slot).filter(is_unchanged)?)));
        let Some((_, first)) = nodes.clone().next() else { return Ok(()) };
        let nodes = nodes.filter(|(_, drawable)| drawable.shares_with(first));
        let class = first.style.class;
        let bytes = nodes.clone().map(|(_, drawable)| {
            let geometry = drawable.mesh.geometry();
            geometry.positions().len() * class.vertex_bytes()
                + geometry.index_count() * size_of::<u16>()
        });
        let bytes = bytes.sum::<usize>();
        let bounds = nodes
            .clone()
            .filter_map(|(_, drawable)| drawable.extent.map(Bounds::of))
            .reduce(Bounds::union);
        let Some(bounds) = bounds.filter(|_| nodes.clone().count() > 1) else { return Ok(()) };
        if self.bytes + bytes > self.budget {
            return Err(NoRoom);
        }

        let mut order: Vec<_> = nodes.map(|(slot, drawable)| (drawable.sequence, slot)).collect();
        order.sort_unstable();
        let mut members: Vec<_> = order.into_iter().map(|(_, slot)| (slot, 0)).collect();
        members.iter().for_each(|&(slot, _)| self.leave_batch(slot));
        let place = self.batches.iter().position(Option::is_none).unwrap_or(self.batches.len());
        let mut vertices = 0;
        for (slot, first_vertex) in &mut members {
            let Some(drawable) = self.all.get_mut(*slot) else { continue };
            let own = drawable.mesh.geometry().positions().len();
            (*first_vertex, drawable.standing) =
                (vertices as u16, Standing::Merged(place as u32, own as u16));
            vertices += own;
        }
        let identity = Identity::default();
        let batch = Batch {
            identity,
            class,
            bounds,
            members,
            vertices,
            revision: 0,
            live_vertices: vertices,
            bytes,
        };
        self.batches.resize_with(self.batches.len().max(place + 1), || None);
        self.batches[place] = Some(batch);
        (self.bytes, self.loose.is_untidy) = (self.bytes + bytes, true);
        self.plan.made.push(place);
        Ok(())
    }
}

/// Parts nodes that fill this many batches across their longest side, and says where the second
/// part starts. Each part fills whole batches, as nearly as may be.
fn halve(candidates: &mut [Candidate], batches: usize) -> usize {
    let around = Bounds::around(candidates.iter().map(|candidate| candidate.center));
    let axis = around.map_or(0, |bounds| bounds.size().max_position());
    let middle = (candidates.len() * (batches / 2) / batches).max(1);
    candidates.select_nth_unstable_by(middle, |a, b| {
        a.center[axis].total_cmp(&b.center[axis]).then(a.slot.cmp(&b.slot))
    });
    middle
}

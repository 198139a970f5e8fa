//! Gathers still nodes into static batches, a little in each frame.

use super::{
    Batch, Batcher, Entry, FIRST_REBATCH_DELAY, MaterialKey, Membership, Runs, shares_material,
};
use crate::math::split_longest;
use crate::render::draw_list::{StaticBatch, StaticPart};
use crate::scene::{Need, Slot, WorkBudget};
use crate::{Bounds, Scene};
use glam::Vec3;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Larger batches save draws, and smaller ones are culled better and are cheaper to leave.
const MOST_VERTICES: usize = 6144;
/// Unwrapping splits vertices, and a bake must not cost draws.
const MOST_BAKED_VERTICES: usize = MOST_VERTICES * 3;
/// A batch that is smaller than this is merged again, with newcomers.
const FEW_VERTICES: usize = MOST_VERTICES / 4;
/// Merging and uploading.
const VERTEX_WORK: usize = 260;
const BATCH_WORK: usize = 20_000;

/// A node's middle, and the number of its slot.
type Candidate = (Vec3, u32);

#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    candidates: Vec<Candidate>,
    /// Parts of `candidates` that are still to be merged, each of one material, with its first node.
    groups: Vec<(Slot, usize, usize)>,
    /// The batches that have room for newcomers, sorted by material.
    small: Vec<(MaterialKey, usize)>,
    /// The frame that it was made in.
    made_at: u64,
    /// The places of the batches that this frame has made.
    pub made: Vec<usize>,
    /// Nothing is planned until a batch is freed.
    pub is_out_of_room: bool,
}

/// The budget has no room for a batch.
struct NoRoom;

fn candidate(slot: Slot, entry: &Entry) -> Candidate {
    (entry.extent.map(|extent| extent.center).unwrap_or_default(), slot.number())
}

/// Sorts them so that each half, and each half of that, lies together.
fn sort_spatially(candidates: &mut [Candidate]) {
    if candidates.len() > 1 {
        let (low, high) = split_longest(candidates, candidates.len() / 2);
        [low, high].into_iter().for_each(sort_spatially);
    }
}

impl Batcher {
    /// If it `is_urgent`, all that is not known to move is merged at once.
    pub(super) fn merge_some(&mut self, scene: &Scene, is_urgent: bool, budget: &mut WorkBudget) {
        self.plan.made.clear();
        let is_due = self.frames.is_multiple_of(FIRST_REBATCH_DELAY.into());
        if is_urgent || is_due && self.plan.groups.is_empty() && !self.plan.is_out_of_room {
            self.plan.groups.clear();
            self.make_plan(is_urgent);
        }
        budget.allow_for(Need::Ahead);
        while (!budget.is_spent() || is_urgent)
            && let Some((first, start, end)) = self.plan.groups.pop()
        {
            let instances = self.plan.candidates[start..end]
                .iter()
                .filter_map(|it| scene.mesh_at(Slot::numbered(it.1)));
            let vertices = instances.map(|it| it.mesh.geometry().positions().len()).sum::<usize>();
            let is_baked = self.entry(first).is_some_and(|it| it.key.material.is_baked);
            let most = if is_baked { MOST_BAKED_VERTICES } else { MOST_VERTICES };
            if vertices <= most && self.merge(start..end, scene).is_ok() {
                budget.spend(BATCH_WORK + vertices * VERTEX_WORK);
            } else if vertices > FEW_VERTICES && end - start > 1 {
                // Each part fills whole batches, as nearly as may be.
                let batches = vertices.div_ceil(most).max(2);
                let count = ((end - start) * (batches / 2) / batches).max(1);
                split_longest(&mut self.plan.candidates[start..end], count);
                self.plan
                    .groups
                    .extend([(first, start + count, end), (first, start, start + count)]);
            } else if vertices > most {
                // Its mesh has grown since the plan was made.
            } else {
                self.plan.groups.clear();
                self.plan.is_out_of_room = true;
            }
        }
    }

    fn make_plan(&mut self, is_urgent: bool) {
        let mut plan = std::mem::take(&mut self.plan);
        plan.candidates.clear();
        let last_plan = std::mem::replace(&mut plan.made_at, self.frames);
        let is_ready = |(_, entry, _): &(Slot, &Entry, Runs)| {
            entry.key.can_share()
                && !entry.has_range
                && (self.frames - entry.changed_at >= entry.rebatch_delay.into()
                    || is_urgent && entry.rebatch_delay == FIRST_REBATCH_DELAY)
        };
        let mut ready = self.unbatched().filter(is_ready).peekable();
        plan.small.clear();
        if ready.peek().is_some() {
            let places =
                self.batches.iter().zip(0..).filter_map(|(it, at)| Some((it.as_ref()?, at)));
            let small = places.filter(|(batch, _)| batch.merged.vertices < FEW_VERTICES);
            plan.small.extend(small.map(|(batch, place)| (batch.material, place)));
            plan.small.sort_unstable();
        }
        // Keys are sorted by a hash of addresses, which differ from run to run.
        let mut groups = BinaryHeap::from(std::mem::take(&mut plan.groups));
        while let Some((slot, first, runs)) = ready.next() {
            let from = plan.small.partition_point(|it| it.0 < first.key.material);
            let small = plan.small[from..].iter().take_while(|it| it.0 == first.key.material);
            let small = small.filter_map(|it| self.batches[it.1].as_ref());
            let is_peer = |next: &(Slot, &Entry, Runs)| next.2.material == runs.material;
            // One that the last plan left alone has still no batch to join.
            let was_ready = first.changed_at + u64::from(first.rebatch_delay) <= last_plan;
            let mut members = small.flat_map(|batch| &batch.members).peekable();
            if !ready.peek().is_some_and(is_peer) && (was_ready || members.peek().is_none()) {
                continue;
            }
            let start = plan.candidates.len();
            plan.candidates.push(candidate(slot, first));
            while let Some((slot, next, _)) = ready.next_if(is_peer) {
                plan.candidates.push(candidate(slot, next));
            }
            plan.candidates
                .extend(members.filter_map(|&slot| Some(candidate(slot, self.entry(slot)?))));
            let first = plan.candidates[start..].iter().map(|it| Slot::numbered(it.1)).min();
            groups.push((first.unwrap_or(slot), start, plan.candidates.len()));
        }
        drop(ready);
        plan.groups = groups.into_sorted_vec();
        self.plan = plan;
    }

    /// Leaves out whichever have changed since the plan was made.
    fn merge(&mut self, group: Range<usize>, scene: &Scene) -> Result<(), NoRoom> {
        if self.is_spatial {
            sort_spatially(&mut self.plan.candidates[group.clone()]);
        }
        let is_unchanged =
            |entry: &&Entry| entry.changed_at < self.plan.made_at && entry.key.can_share();
        let nodes = self.plan.candidates[group].iter().map(|it| Slot::numbered(it.1));
        let nodes = nodes.filter_map(|slot| Some((slot, self.entry(slot).filter(is_unchanged)?)));
        let Some((first, &Entry { key, .. })) = nodes.clone().next() else { return Ok(()) };
        let material = key.material;
        let nodes = nodes.filter(|&(slot, it)| {
            it.key.material == material && shares_material(scene, slot, first)
        });
        let bytes = nodes.clone().filter_map(|(slot, _)| scene.mesh_at(slot)).map(|instance| {
            let geometry = instance.mesh.geometry();
            geometry.positions().len() * material.vertex_bytes()
                + geometry.index_count() * size_of::<u16>()
        });
        let bytes = bytes.sum::<usize>();
        let bounds =
            nodes.clone().filter_map(|(_, it)| it.extent.map(Bounds::of)).reduce(Bounds::union);
        let Some(bounds) = bounds.filter(|_| nodes.clone().count() > 1) else { return Ok(()) };
        if self.bytes + bytes > self.budget {
            return Err(NoRoom);
        }

        // A heap sorts in a fraction of the code that `sort` takes.
        let rank = |at, entry: &Entry| if self.is_spatial { at } else { entry.sequence };
        let order =
            BinaryHeap::from_iter(nodes.zip(0..).map(|((slot, it), at)| (rank(at, it), slot)));
        let members = Vec::from_iter(order.into_sorted_vec().into_iter().map(|(_, slot)| slot));
        members.iter().for_each(|&slot| self.leave_batch(slot));
        let place = self.vacant.pop().unwrap_or(self.batches.len());
        let mut merged = StaticBatch {
            identity: Default::default(),
            bounds,
            parts: Vec::with_capacity(members.len()),
            vertices: 0,
            revision: 0,
        };
        for &slot in &members {
            let (Some(entry), Some(instance)) = (self.entries.get_mut(slot), scene.mesh_at(slot))
            else {
                continue;
            };
            let (mesh, world) = (instance.mesh.clone(), *scene.graph().updated_world(slot));
            let own = mesh.geometry().positions().len();
            entry.membership = Membership::Merged(place as u32, own as u16);
            merged.parts.push(StaticPart {
                mesh,
                world,
                bounds: entry.extent.map_or(bounds, Bounds::of),
                first_vertex: merged.vertices as u16,
            });
            merged.vertices += own;
            self.note_place(slot);
        }
        let batch = Batch { live_vertices: merged.vertices, merged, members, material, bytes };
        self.batches.resize_with(self.batches.len().max(place + 1), || None);
        self.batches[place] = Some(batch);
        (self.bytes, self.unbatched.is_dirty) = (self.bytes + bytes, true);
        self.plan.made.push(place);
        Ok(())
    }
}

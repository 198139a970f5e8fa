//! Gathers still nodes into static batches, a little in each frame.

use super::{Batch, Batcher, Entry, FIRST_REBATCH_DELAY, Membership, Runs, shares_material};
use crate::render::draw_list::{StaticBatch, StaticPart};
use crate::scene::Slot;
use crate::{Bounds, Scene};
use glam::Vec3;
use std::collections::BinaryHeap;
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
    /// Parts of `candidates` that are still to be merged, each of one material, with its first node.
    groups: Vec<(Slot, usize, usize)>,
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
    fn new(slot: Slot, entry: &Entry, scene: &Scene) -> Self {
        let center = entry.extent.map(|extent| extent.center).unwrap_or_default();
        let vertices = scene.mesh_at(slot).map_or(0, |it| it.mesh.geometry().positions().len());
        Self { slot, center, vertices }
    }
}

impl Batcher {
    pub(super) fn merge_some(&mut self, scene: &Scene) {
        self.plan.made.clear();
        let is_due = self.frames.is_multiple_of(FIRST_REBATCH_DELAY.into());
        if is_due && self.plan.groups.is_empty() && !self.plan.is_out_of_room {
            self.make_plan(scene);
        }
        let mut merged = 0;
        while merged < VERTICES_A_FRAME
            && let Some((first, start, end)) = self.plan.groups.pop()
        {
            let group = start..end;
            let candidates = &self.plan.candidates[group.clone()];
            let vertices = candidates.iter().map(|candidate| candidate.vertices).sum::<usize>();
            if vertices <= MOST_VERTICES && self.merge(group.clone(), scene).is_ok() {
                merged += vertices;
            } else if vertices > FEW_VERTICES {
                let batches = vertices.div_ceil(MOST_VERTICES).max(2);
                let middle = group.start + halve(&mut self.plan.candidates[group.clone()], batches);
                self.plan.groups.extend([(first, middle, end), (first, start, middle)]);
            } else {
                self.plan.groups.clear();
                self.plan.is_out_of_room = true;
            }
        }
    }

    fn make_plan(&mut self, scene: &Scene) {
        let mut plan = std::mem::take(&mut self.plan);
        plan.candidates.clear();
        let last_plan = std::mem::replace(&mut plan.made_at, self.frames);
        let is_ready = |(_, entry, _): &(Slot, &Entry, Runs)| {
            entry.key.can_share() && self.frames - entry.changed_at >= entry.rebatch_delay.into()
        };
        let mut ready = self.unbatched().filter(is_ready).peekable();
        // Keys are sorted by a hash of addresses, which differ from run to run.
        let mut groups = BinaryHeap::from(std::mem::take(&mut plan.groups));
        while let Some((slot, first, runs)) = ready.next() {
            let is_small = |batch: &&Batch| {
                batch.material == first.key.material && batch.merged.vertices < FEW_VERTICES
            };
            let small = self.batches().filter(is_small);
            let is_peer = |next: &(Slot, &Entry, Runs)| next.2.material == runs.material;
            // One that the last plan left alone has still no batch to join.
            let was_ready = first.changed_at + u64::from(first.rebatch_delay) <= last_plan;
            let mut members = small.flat_map(|batch| &batch.members).peekable();
            if !ready.peek().is_some_and(is_peer) && (was_ready || members.peek().is_none()) {
                continue;
            }
            let start = plan.candidates.len();
            plan.candidates.push(Candidate::new(slot, first, scene));
            while let Some((slot, next, _)) = ready.next_if(is_peer) {
                plan.candidates.push(Candidate::new(slot, next, scene));
            }
            plan.candidates.extend(
                members.filter_map(|&slot| Some(Candidate::new(slot, self.entry(slot)?, scene))),
            );
            let first = plan.candidates[start..].iter().map(|candidate| candidate.slot).min();
            groups.push((first.unwrap_or(slot), start, plan.candidates.len()));
        }
        drop(ready);
        plan.groups = groups.into_sorted_vec();
        self.plan = plan;
    }

    /// Leaves out whichever have changed since the plan was made.
    fn merge(&mut self, group: Range<usize>, scene: &Scene) -> Result<(), NoRoom> {
        let is_unchanged =
            |entry: &&Entry| entry.changed_at < self.plan.made_at && entry.key.can_share();
        let nodes = self.plan.candidates[group].iter().map(|candidate| candidate.slot);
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
        let order = BinaryHeap::from_iter(nodes.map(|(slot, entry)| (entry.sequence, slot)));
        let members = Vec::from_iter(order.into_sorted_vec().into_iter().map(|(_, slot)| slot));
        members.iter().for_each(|&slot| self.leave_batch(slot));
        let place = self.batches.iter().position(Option::is_none).unwrap_or(self.batches.len());
        let mut merged =
            StaticBatch { parts: Vec::with_capacity(members.len()), ..Default::default() };
        for &slot in &members {
            let (Some(entry), Some(instance)) = (self.entries.get_mut(slot), scene.mesh_at(slot))
            else {
                continue;
            };
            let (mesh, world) = (instance.mesh.clone(), *scene.graph().updated_world(slot));
            let own = mesh.geometry().positions().len();
            entry.membership = Membership::Merged(place as u32, own as u16);
            merged.parts.push(StaticPart { mesh, world, first_vertex: merged.vertices as u16 });
            merged.vertices += own;
        }
        let batch =
            Batch { live_vertices: merged.vertices, merged, members, material, bounds, bytes };
        self.batches.resize_with(self.batches.len().max(place + 1), || None);
        self.batches[place] = Some(batch);
        (self.bytes, self.unbatched.is_dirty) = (self.bytes + bytes, true);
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

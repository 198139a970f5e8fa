//! Batching: all that makes nodes share draws.
//!
//! A node is unbatched, and culled by itself, until it has been still for a while. It is then merged
//! into a static batch with others of its material, and leaves that when anything about it changes.
//! So a frame does no work for a node that stays still. Each pass groups the unbatched nodes that it
//! sees into instanced and dynamic batches.

mod coplanar;
mod grouping;
mod key;
mod merging;
mod particles;
mod unbatched;

use super::draw_list::{MAX_LIGHTS, StaticBatch};
use crate::math::Extent;
use crate::scene::{Attached, Changes, Slot, WorkBudget};
use crate::{Bounds, Scene};
pub(super) use coplanar::COPLANAR_RANKS;
pub(super) use grouping::{GroupKind, Grouper, Sharing};
pub(super) use key::Selection;
use key::{BatchKey, MaterialKey, Winding};
use merging::Plan;
pub(super) use particles::ParticleMerger;
use rustc_hash::FxHashMap;
use unbatched::{Runs, UnbatchedList};

const DEFAULT_BUDGET: usize = 16 << 20;
/// The frames that a node has to be still for. Each time that it moves out of a batch, it waits longer.
const FIRST_REBATCH_DELAY: u32 = 8;
const MOST_REBATCH_DELAY: u32 = 2048;

impl Scene {
    /// Sets the GPU memory that merging still nodes into batches may take. It starts at 16 MiB.
    /// With zero, nothing is merged, and moving nodes do not share draws either.
    pub fn set_batch_budget(&mut self, bytes: usize) {
        self.batch_budget = Some(bytes);
    }
}

/// What is kept for a node that has a mesh.
pub(super) struct Entry {
    pub sequence: u32,
    /// In the world, as of the last update. `None` if there is nothing to see.
    pub extent: Option<Extent>,
    /// The mesh's own.
    mesh_extent: Option<Extent>,
    /// How far its shader can move it, in the world.
    margin: Option<f32>,
    pub key: BatchKey,
    /// Whether it has a visibility range, which keeps it out of static batches.
    pub has_range: bool,
    membership: Membership,
    changed_at: u64,
    rebatch_delay: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Membership {
    Unbatched,
    /// The batch's place, and the vertices that the node has in it.
    Merged(u32, u16),
}

/// Still nodes of one material, near each other, that are culled and drawn as one.
pub(super) struct Batch {
    pub merged: StaticBatch,
    /// The node of each of its parts.
    pub members: Vec<Slot>,
    pub material: MaterialKey,
    live_vertices: usize,
    bytes: usize,
}

/// The batches of one scene.
#[derive(Default)]
pub(super) struct Batcher {
    entries: Attached<Entry>,
    unbatched: UnbatchedList,
    batches: Vec<Option<Batch>>,
    /// The places in `batches` that are free.
    vacant: Vec<usize>,
    plan: Plan,
    /// The number of a node, by a hash of where it has been. It may have moved since.
    places: FxHashMap<usize, u32>,
    /// Those that have just been added.
    unplaced: Vec<Slot>,
    /// Whether batches are in k-d order, to be split among lamps and probes. Otherwise they keep the order of adding.
    is_spatial: bool,
    /// The frames that have drawn the scene.
    frames: u64,
    budget: usize,
    bytes: usize,
    /// Whether nodes with lightmaps have been added since the last frame.
    has_new_level: bool,
    /// Whether any node has ever had a reflective material.
    pub has_reflections: bool,
}

impl Entry {
    /// Whether no static batch will ever hold it.
    pub fn is_drawn_alone(&self) -> bool {
        !self.key.material.is_shareable || self.has_range
    }
}

fn shares_material(scene: &Scene, a: Slot, b: Slot) -> bool {
    let [a, b] = [a, b].map(|slot| scene.mesh_at(slot).map(|it| it.material.surface()));
    a.zip(b).is_some_and(|(a, b)| std::ptr::eq(a, b) || a == b)
}

impl Batcher {
    /// Takes in all that has changed.
    pub fn update(&mut self, scene: &Scene, changes: &mut Changes) {
        self.set_budget(scene.batch_budget.unwrap_or(DEFAULT_BUDGET));
        // A new material may hash as the old one did.
        self.unbatched.is_dirty |= changes.has_material_edits;
        for slot in changes.edited.drain() {
            self.rekey(slot, scene);
            changes.moved.insert(slot);
        }
        changes.moved.drain().for_each(|slot| self.follow(slot, scene));
        let mut unplaced = std::mem::take(&mut self.unplaced);
        unplaced.drain(..).for_each(|slot| self.rank_coplanar(slot, scene));
        self.unplaced = unplaced;
        self.unbatched.sort(&self.entries, scene);
    }

    /// Merges a little. It follows the first update of each frame.
    pub fn advance(&mut self, scene: &Scene, budget: &mut WorkBudget) {
        self.frames += 1;
        // A node's light depends a little on its batch then, so none may be merged in plain sight.
        let is_urgent =
            !self.is_spatial && (scene.light_count() > MAX_LIGHTS || scene.has_light_probes());
        if is_urgent {
            self.is_spatial = true;
            (0..self.batches.len()).for_each(|place| self.dissolve(place));
            self.unbatched.sort(&self.entries, scene);
        }
        // With shadows, each node that waited would take up to six draws.
        let is_first_with_shadows = self.frames == 1 && scene.shadows_in_use().is_some();
        // Baked copies of a mesh differ in their UVs, so until they are merged each takes a draw.
        let has_new_level = std::mem::take(&mut self.has_new_level);
        self.merge_some(scene, is_urgent || is_first_with_shadows || has_new_level, budget);
        self.unbatched.sort(&self.entries, scene);
    }

    fn set_budget(&mut self, bytes: usize) {
        if std::mem::replace(&mut self.budget, bytes) == bytes {
            return;
        }
        self.plan.is_out_of_room = false;
        for place in (0..self.batches.len()).rev() {
            if self.bytes > bytes {
                self.dissolve(place);
            }
        }
    }

    fn rekey(&mut self, slot: Slot, scene: &Scene) {
        let instance = scene.mesh_at(slot);
        // Another node may have taken the slot.
        if self
            .entries
            .get(slot)
            .is_some_and(|old| instance.is_none_or(|it| it.sequence != old.sequence))
        {
            self.leave_batch(slot);
            self.entries.remove(slot);
            self.unbatched.is_dirty = true;
        }
        let Some(instance) = instance else { return };
        let material = MaterialKey::of(scene, slot, instance);
        let margin = instance.material.surface().shader.as_ref().map(|shader| shader.margin());
        self.has_reflections |= instance.material.surface().is_reflective();
        let has_range = scene.has_visibility_range(slot);
        let (mesh, mesh_extent) =
            (instance.mesh.identity().key(), scene.loose_bounds(slot).as_ref().map(Extent::of));
        if let Some(entry) = self.entries.get_mut(slot) {
            let mut key = BatchKey { material, mesh, ..entry.key };
            key.material.coplanar_rank = entry.key.material.coplanar_rank;
            (entry.mesh_extent, entry.margin, entry.has_range) = (mesh_extent, margin, has_range);
            if std::mem::replace(&mut entry.key, key) == key {
                return;
            }
        } else {
            let entry = Entry {
                sequence: instance.sequence,
                extent: None,
                mesh_extent,
                margin,
                has_range,
                key: BatchKey { material, mesh, winding: Winding::Degenerate },
                membership: Membership::Unbatched,
                changed_at: 0,
                rebatch_delay: FIRST_REBATCH_DELAY,
            };
            self.entries.insert(slot, entry);
            self.unplaced.push(slot);
            self.has_new_level |= material.is_baked;
        }
        self.unbatched.add(slot);
    }

    #[inline]
    fn follow(&mut self, slot: Slot, scene: &Scene) {
        let Some(entry) = self.entries.get_mut(slot) else { return };
        let mut winding = Winding::Degenerate;
        (entry.extent, entry.changed_at) = (None, self.frames);
        if let (Some(world), Some(own)) = (scene.graph().shown_world(slot), &entry.mesh_extent) {
            let mut extent = own.transformed(world);
            if let Some(margin) = entry.margin {
                extent.half += margin;
            }
            let reach = (extent.center.abs() + extent.half).element_sum();
            entry.extent = (reach < f32::INFINITY).then_some(extent);
            if reach < 1e10 {
                winding = Winding::of(world);
            }
        }
        let is_misplaced = std::mem::replace(&mut entry.key.winding, winding) != winding;
        if entry.membership != Membership::Unbatched {
            // Being hidden is no sign that it will move.
            if entry.extent.is_some() {
                entry.rebatch_delay = (entry.rebatch_delay * 4).min(MOST_REBATCH_DELAY);
            }
            self.leave_batch(slot);
            self.unbatched.add(slot);
        } else if is_misplaced {
            self.unbatched.is_dirty = true;
        }
    }

    fn leave_batch(&mut self, slot: Slot) {
        let Some(entry) = self.entries.get_mut(slot) else { return };
        let Membership::Merged(place, vertices) =
            std::mem::replace(&mut entry.membership, Membership::Unbatched)
        else {
            return;
        };
        let Some(batch) = &mut self.batches[place as usize] else { return };
        if let Some(at) = batch.members.iter().position(|&member| member == slot) {
            batch.members.remove(at);
            batch.merged.parts.remove(at);
        }
        batch.live_vertices -= usize::from(vertices);
        batch.merged.revision += 1;
        if batch.live_vertices * 2 <= batch.merged.vertices || batch.members.len() < 2 {
            self.dissolve(place as usize);
        }
    }

    /// The members have not changed, so they will soon be merged anew.
    fn dissolve(&mut self, place: usize) {
        let Some(batch) = self.batches[place].take() else { return };
        self.vacant.push(place);
        self.bytes -= batch.bytes;
        self.plan.is_out_of_room = false;
        for slot in batch.members {
            if let Some(entry) = self.entries.get_mut(slot) {
                entry.membership = Membership::Unbatched;
            }
            self.unbatched.add(slot);
        }
    }

    pub fn is_off(&self) -> bool {
        self.budget == 0
    }

    pub fn entries(&self) -> impl Iterator<Item = (Slot, &Entry)> {
        self.entries.all().iter().map(|(slot, entry)| (*slot, entry))
    }

    pub fn entry(&self, slot: Slot) -> Option<&Entry> {
        self.entries.get(slot)
    }

    /// With those that can share a draw next to each other.
    fn unbatched(&self) -> impl Iterator<Item = (Slot, &Entry, Runs)> {
        self.unbatched.iter().filter_map(|(slot, runs)| Some((slot, self.entries.get(slot)?, runs)))
    }

    /// Gives each shown node of a selection with its box, but for batches whose own box is of no interest.
    pub fn visit(
        &self,
        selection: Selection,
        is_of_interest: &dyn Fn(&Bounds) -> bool,
        visit: &mut dyn FnMut(Slot, &Bounds),
    ) {
        for batch in self
            .batches()
            .filter(|it| it.material.is_on(selection) && is_of_interest(&it.merged.bounds))
        {
            batch
                .members
                .iter()
                .zip(&batch.merged.parts)
                .for_each(|(&slot, part)| visit(slot, &part.bounds));
        }
        for (slot, entry, _) in self.unbatched().filter(|it| it.1.key.material.is_on(selection)) {
            entry.extent.into_iter().for_each(|extent| visit(slot, &Bounds::of(extent)));
        }
    }

    /// Those that this frame has made.
    pub fn new_batches(&self) -> impl Iterator<Item = &Batch> {
        self.plan.made.iter().filter_map(|&place| self.batches[place].as_ref())
    }

    pub fn batches(&self) -> impl Iterator<Item = &Batch> {
        self.batches.iter().flatten()
    }
}

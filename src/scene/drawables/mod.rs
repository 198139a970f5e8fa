//! The meshes of a scene, kept so that a frame does no work for a node that stays still.
//!
//! A node is loose, and culled by itself, until it has been still for a while. It is then merged
//! into a batch with others of its material, and leaves that when anything about it changes.

mod batch;
mod loose;
mod merging;
mod style;

use super::slot_set::SlotSet;
use super::{Attached, Graph, Slot};
use crate::math::Extent;
use crate::{Material, Mesh};
pub(crate) use batch::Batch;
pub(crate) use loose::Kin;
use loose::LooseList;
use merging::Plan;
use style::Class;
pub(crate) use style::{Pose, Style};

/// The frames that a node has to be still for. Each time that it leaves a batch, it waits longer.
const FIRST_PATIENCE: u32 = 8;
const MOST_PATIENCE: u32 = 2048;

#[derive(Clone, Debug)]
pub(crate) struct Drawable {
    pub mesh: Mesh,
    pub material: Material,
    /// Of two blended nodes at one depth, as sprites are, the later one is on top.
    pub sequence: u32,
    /// In the world, as of the last refresh. `None` if there is nothing to see.
    pub extent: Option<Extent>,
    /// The mesh's own.
    mesh_extent: Option<Extent>,
    pub style: Style,
    standing: Standing,
    changed_at: u64,
    patience: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Standing {
    Loose,
    /// The batch's place, and the vertices that the node has in it.
    Merged(u32, u16),
}

impl Drawable {
    #[inline]
    fn shares_with(&self, other: &Self) -> bool {
        let (own, others) = (self.material.surface(), other.material.surface());
        self.style.class == other.style.class && (std::ptr::eq(own, others) || own == others)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Drawables {
    all: Attached<Drawable>,
    added: u32,
    /// Those whose mesh or material may have changed.
    restyled: SlotSet,
    loose: LooseList,
    batches: Vec<Option<Batch>>,
    plan: Plan,
    /// The frames that have drawn this scene, and the renderer's number for the last.
    frames: u64,
    last_frame: Option<u64>,
    budget: usize,
    bytes: usize,
}

impl Drawables {
    pub fn new(budget: usize) -> Self {
        Self {
            all: Attached::default(),
            added: 0,
            restyled: SlotSet::default(),
            loose: LooseList::default(),
            batches: Vec::new(),
            plan: Plan::default(),
            frames: 0,
            last_frame: None,
            budget,
            bytes: 0,
        }
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&Drawable> {
        self.all.get(slot)
    }

    fn get_mut(&mut self, slot: Slot) -> Option<&mut Drawable> {
        self.all.get_mut(slot).inspect(|_| self.restyled.insert(slot))
    }

    pub fn mesh_mut(&mut self, slot: Slot) -> Option<&mut Mesh> {
        self.get_mut(slot).map(|drawable| &mut drawable.mesh)
    }

    pub fn material_mut(&mut self, slot: Slot) -> Option<&mut Material> {
        // The new material may hash as the old one did.
        self.loose.is_untidy = true;
        self.get_mut(slot).map(|drawable| &mut drawable.material)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Drawable> {
        self.all.all().iter().map(|(_, drawable)| drawable)
    }

    pub fn set(&mut self, slot: Slot, mesh: Mesh, material: Material) {
        self.loose.is_untidy = true;
        if let Some(old) = self.get_mut(slot) {
            (old.mesh, old.material) = (mesh, material);
            return;
        }
        self.added = self.added.wrapping_add(1);
        let drawable = Drawable {
            mesh,
            material,
            sequence: self.added,
            extent: None,
            mesh_extent: None,
            style: Style::default(),
            standing: Standing::Loose,
            changed_at: 0,
            patience: FIRST_PATIENCE,
        };
        self.all.insert(slot, drawable);
        self.restyled.insert(slot);
    }

    pub fn remove(&mut self, slot: Slot) {
        if self.all.get(slot).is_some() {
            self.leave_batch(slot);
            self.all.remove(slot);
            self.loose.is_untidy = true;
        }
    }

    pub fn budget(&self) -> usize {
        self.budget
    }

    pub fn set_budget(&mut self, bytes: usize) {
        (self.budget, self.plan.is_out_of_room) = (bytes, false);
        for place in (0..self.batches.len()).rev() {
            if self.bytes > bytes {
                self.dissolve(place);
            }
        }
    }

    /// Takes in all that changed, and merges a little. It follows an update of the graph.
    pub fn refresh(&mut self, graph: &mut Graph, frame: u64) {
        let mut restyled = std::mem::take(&mut self.restyled);
        for slot in restyled.drain() {
            let Some(drawable) = self.all.get_mut(slot) else { continue };
            let (class, mesh) =
                (Class::of(&drawable.mesh, &drawable.material), drawable.mesh.identity().key());
            let style = Style { class, mesh, ..drawable.style };
            drawable.mesh_extent = drawable.mesh.bounds().as_ref().map(Extent::of);
            if std::mem::replace(&mut drawable.style, style) != style {
                self.loose.add(slot);
            }
            graph.moved.insert(slot);
        }
        self.restyled = restyled;
        let mut moved = std::mem::take(&mut graph.moved);
        moved.drain().for_each(|slot| self.follow(slot, graph));
        graph.moved = moved;

        self.loose.tidy(&self.all);
        if self.last_frame.replace(frame) != Some(frame) {
            self.frames += 1;
            self.merge_some();
            self.loose.tidy(&self.all);
        }
    }

    #[inline]
    fn follow(&mut self, slot: Slot, graph: &Graph) {
        let Some(drawable) = self.all.get_mut(slot) else { return };
        let mut pose = Pose::Odd;
        (drawable.extent, drawable.changed_at) = (None, self.frames);
        if let (Some(world), Some(own)) = (graph.shown_world(slot), &drawable.mesh_extent) {
            let extent = own.transformed(world);
            let reach = (extent.center.abs() + extent.half).element_sum();
            drawable.extent = (reach < f32::INFINITY).then_some(extent);
            if reach < 1e10 {
                pose = Pose::of(world);
            }
        }
        let is_misplaced = std::mem::replace(&mut drawable.style.pose, pose) != pose;
        if drawable.standing != Standing::Loose {
            drawable.patience = (drawable.patience * 4).min(MOST_PATIENCE);
            self.leave_batch(slot);
            self.loose.add(slot);
        } else if is_misplaced {
            self.loose.is_untidy = true;
        }
    }

    fn leave_batch(&mut self, slot: Slot) {
        let Some(drawable) = self.all.get_mut(slot) else { return };
        let Standing::Merged(place, vertices) =
            std::mem::replace(&mut drawable.standing, Standing::Loose)
        else {
            return;
        };
        let Some(batch) = &mut self.batches[place as usize] else { return };
        batch.members.retain(|&(member, _)| member != slot);
        batch.live_vertices -= usize::from(vertices);
        batch.revision += 1;
        if batch.live_vertices * 2 <= batch.vertices || batch.members.len() < 2 {
            self.dissolve(place as usize);
        }
    }

    /// The members are loose again, and have not changed, so they will soon be merged anew.
    fn dissolve(&mut self, place: usize) {
        let Some(batch) = self.batches[place].take() else { return };
        self.bytes -= batch.bytes;
        self.plan.is_out_of_room = false;
        for (slot, _) in batch.members {
            if let Some(drawable) = self.all.get_mut(slot) {
                drawable.standing = Standing::Loose;
            }
            self.loose.add(slot);
        }
    }

    /// As of the last refresh, with those that can share a draw next to each other.
    pub fn loose(&self) -> impl Iterator<Item = (Slot, &Drawable, Kin)> {
        self.loose.iter().filter_map(|(slot, kin)| Some((slot, self.all.get(slot)?, kin)))
    }

    /// Those that this frame has made.
    pub fn new_batches(&self) -> impl Iterator<Item = &Batch> {
        self.plan.made.iter().filter_map(|&place| self.batch(place))
    }

    /// Each with its place for `batch`.
    pub fn batches(&self) -> impl Iterator<Item = (usize, &Batch)> {
        self.batches.iter().enumerate().filter_map(|(place, batch)| Some((place, batch.as_ref()?)))
    }

    pub fn batch(&self, place: usize) -> Option<&Batch> {
        self.batches[place].as_ref()
    }
}

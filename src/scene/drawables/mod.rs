//! The meshes of a scene, kept so that a frame does no work for a node that stays still.
//!
//! A node is loose, and culled by itself, until it has been still for a while. It is then merged
//! into a batch with others of its material, and leaves that when anything about it changes.

mod batch;
mod merging;
mod style;

use super::slot_set::SlotSet;
use super::{Attached, Graph, Slot};
use crate::math::Extent;
use crate::{Material, Mesh};
pub(crate) use batch::Batch;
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
    /// Those in no batch. It is sorted and exact only while `is_tidy`.
    loose: Vec<Loose>,
    is_tidy: bool,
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
            loose: Vec::new(),
            is_tidy: true,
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

    pub fn get_mut(&mut self, slot: Slot) -> Option<&mut Drawable> {
        self.all.get_mut(slot).inspect(|_| self.restyled.insert(slot))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Drawable> {
        self.all.all().iter().map(|(_, drawable)| drawable)
    }

    pub fn set(&mut self, slot: Slot, mesh: Mesh, material: Material) {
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
            self.is_tidy = false;
        }
    }

    pub fn budget(&self) -> usize {
        self.budget
    }

    pub fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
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
                self.list_as_loose(slot);
            }
            graph.moved.insert(slot);
        }
        self.restyled = restyled;
        let mut moved = std::mem::take(&mut graph.moved);
        moved.drain().for_each(|slot| self.follow(slot, graph));
        graph.moved = moved;

        self.tidy();
        if self.last_frame.replace(frame) != Some(frame) {
            self.frames += 1;
            self.merge_some();
            self.tidy();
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
            self.list_as_loose(slot);
        } else if is_misplaced {
            self.is_tidy = false;
        }
    }

    fn list_as_loose(&mut self, slot: Slot) {
        self.loose.push(Loose { slot, ..Loose::default() });
        self.is_tidy = false;
    }

    fn tidy(&mut self) {
        if std::mem::replace(&mut self.is_tidy, true) {
            return;
        }
        self.loose.retain_mut(|loose| match self.all.get(loose.slot) {
            Some(&Drawable { standing: Standing::Loose, style, sequence, .. }) => {
                *loose = Loose { style, sequence, slot: loose.slot, kin: Kin::default() };
                true
            }
            _ => false,
        });
        self.loose.sort_unstable();
        self.loose.dedup();
        let (mut kin, mut last) = (Kin::default(), None::<&Drawable>);
        for loose in &mut self.loose {
            let Some(drawable) = self.all.get(loose.slot) else { continue };
            let alike = last.replace(drawable).filter(|last| last.shares_with(drawable));
            kin.class += u32::from(alike.is_none());
            kin.twins += u32::from(alike.is_none_or(|last| last.style != drawable.style));
            loose.kin = kin;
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
        for (slot, _) in batch.members {
            if let Some(drawable) = self.all.get_mut(slot) {
                drawable.standing = Standing::Loose;
            }
            self.list_as_loose(slot);
        }
    }

    /// As of the last refresh, with those that can share a draw next to each other.
    pub fn loose(&self) -> impl Iterator<Item = (Slot, &Drawable, Kin)> {
        self.loose
            .iter()
            .filter_map(|loose| Some((loose.slot, self.all.get(loose.slot)?, loose.kin)))
    }

    /// Each with its place for `batch`.
    pub fn batches(&self) -> impl Iterator<Item = (usize, &Batch)> {
        self.batches.iter().enumerate().filter_map(|(place, batch)| Some((place, batch.as_ref()?)))
    }

    pub fn batch(&self, place: usize) -> Option<&Batch> {
        self.batches[place].as_ref()
    }
}

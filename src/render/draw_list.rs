//! The front end's work for a scene: cull to the frustum, group what can share a draw, and sort.

use super::company::Company;
use super::pass::Pass;
use super::submit::{AlphaPass, Draw};
use crate::math::Frustum;
use crate::scene::{DrawItem, Drawable, Kin, Kind, Optics, Pose, Slot};
use crate::{AlphaMode, LayerSlot, Material, Mesh, Scene};
use glam::{Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;
use std::ptr;

/// Fewer nodes than this are cheaper drawn one by one.
const LEAST_COMPANY: usize = 3;
/// Transforming more vertices than this costs the CPU more than a draw does.
const MOST_STREAMED_EACH: usize = 96;
const MOST_STREAMED_AT_ONCE: usize = 16384;

#[derive(Clone, Copy, Debug)]
struct Item {
    queue: Queue,
    /// In a queue that is sorted by state: the texture, the material and the mesh.
    order: [usize; 3],
    sequence: u32,
    source: Source,
    alpha_pass: AlphaPass,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Node(Slot),
    Piece(usize),
    Batch(usize),
    /// From one place in `members` to another.
    Palette(u32, u32),
    Stream(u32, u32),
}

/// Opaque first, because a tiling GPU hides surfaces cheaply only until the first cut-out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Queue {
    Opaque,
    Cutout,
    Backdrop,
    Blended,
}

/// How the back end draws many small meshes that move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sharing {
    Off,
    Streams,
    /// With streams for meshes that have no twins.
    Palettes,
}

/// Keeps its memory from frame to frame.
#[derive(Default)]
pub(super) struct DrawList {
    items: Vec<Item>,
    pieces: Vec<DrawItem>,
    /// The node that each piece came from.
    owners: Vec<Slot>,
    members: Vec<Slot>,
    /// The nodes of the class at hand: those with the latest mesh, and those to be streamed.
    twins: Vec<Slot>,
    streamed: Vec<Slot>,
    /// An asset is ranked by its earliest user. Addresses would order each run differently.
    ranks: FxHashMap<usize, u32>,
    /// Gives a point's depth, which is lower the farther it is.
    eye_z: Vec4,
}

impl DrawList {
    pub fn build(&mut self, scene: &mut Scene, pass: &Pass, lens: Optics, sharing: Sharing) {
        self.eye_z = pass.view.row(2);
        let frustum = Frustum::new(&(pass.projection * pass.view));
        for (place, batch) in scene.drawables().batches().filter(|(_, b)| frustum.sees(&b.bounds)) {
            self.add_nodes(Source::Batch(place), scene.drawable_at(batch.members[0].0).0);
        }
        self.add_loose(scene, &frustum, sharing);
        let mut pieces = std::mem::take(&mut self.pieces);
        scene.emit_effects(&pass.view, &pass.projection, lens, &mut pieces, |owner, count| {
            self.owners.resize(count, owner)
        });
        pieces.iter().enumerate().for_each(|(number, piece)| self.add_piece(number, piece));
        self.pieces = pieces;
        self.sort();
    }

    fn add_loose(&mut self, scene: &Scene, frustum: &Frustum, sharing: Sharing) {
        let mut last = None;
        for (slot, drawable, kin) in scene.drawables().loose() {
            if !drawable.extent.as_ref().is_some_and(|extent| frustum.sees_finite(extent)) {
                continue;
            }
            if last.is_none_or(|last: Kin| last.twins != kin.twins) {
                if sharing == Sharing::Off || !drawable.style.can_share() {
                    self.add_nodes(Source::Node(slot), drawable);
                    continue;
                }
                self.close_twins(scene, sharing);
                if last.replace(kin).is_some_and(|last| last.class != kin.class) {
                    self.close_stream(scene);
                }
            }
            self.twins.push(slot);
        }
        self.close_twins(scene, sharing);
        self.close_stream(scene);
    }

    fn close_twins(&mut self, scene: &Scene, sharing: Sharing) {
        let Some((like, _)) = self.twins.first().map(|&slot| scene.drawable_at(slot)) else {
            return;
        };
        let mut twins = std::mem::take(&mut self.twins);
        if sharing == Sharing::Palettes
            && twins.len() >= LEAST_COMPANY
            && like.style.pose == Pose::Plain
        {
            self.add_company(scene, Source::Palette, &twins);
        } else if like.mesh.geometry().positions().len() <= MOST_STREAMED_EACH {
            self.streamed.extend_from_slice(&twins);
        } else {
            self.add_each(scene, &twins);
        }
        twins.clear();
        self.twins = twins;
    }

    fn close_stream(&mut self, scene: &Scene) {
        let mut streamed = std::mem::take(&mut self.streamed);
        // Meshes come in the order of their addresses, which differs from run to run.
        streamed.sort_unstable();
        let size = |slot: &Slot| scene.drawable_at(*slot).0.mesh.geometry().positions().len();
        let largest = streamed.iter().map(size).max().unwrap_or(1);
        for nodes in streamed.chunks(MOST_STREAMED_AT_ONCE / largest) {
            match nodes.len() {
                ..LEAST_COMPANY => self.add_each(scene, nodes),
                _ => self.add_company(scene, Source::Stream, nodes),
            }
        }
        streamed.clear();
        self.streamed = streamed;
    }

    fn add_each(&mut self, scene: &Scene, nodes: &[Slot]) {
        nodes
            .iter()
            .for_each(|&slot| self.add_nodes(Source::Node(slot), scene.drawable_at(slot).0));
    }

    fn add_company(&mut self, scene: &Scene, source: fn(u32, u32) -> Source, nodes: &[Slot]) {
        let start = self.members.len() as u32;
        self.members.extend_from_slice(nodes);
        self.add_nodes(source(start, self.members.len() as u32), scene.drawable_at(nodes[0]).0);
    }

    fn add_nodes(&mut self, source: Source, first: &Drawable) {
        let center = first.extent.map(|extent| extent.center).unwrap_or_default();
        let class = first.style.class.material as usize;
        self.add(source, first.sequence, (&first.mesh, &first.material, class), center);
    }

    fn add_piece(&mut self, number: usize, DrawItem { mesh, material, model, kind }: &DrawItem) {
        // Terrain and the like come after the nodes, which stand in front of them.
        let (source, sequence) = (Source::Piece(number), (1 << 31) + number as u32);
        let mut push = |queue, depth| {
            self.items.push(Item {
                queue,
                order: [depth, 0, 0],
                sequence,
                source,
                alpha_pass: AlphaPass::Whole,
            });
        };
        match kind {
            Kind::Backdrop => push(Queue::Backdrop, 0),
            // It surrounds the camera, so it comes after all else.
            Kind::SpriteBatch(swarm) if swarm.tiling.is_some() => push(Queue::Blended, usize::MAX),
            _ => {
                let center = mesh.bounds().map(|bounds| bounds.center()).unwrap_or_default();
                let class = ptr::from_ref(material.surface()).addr();
                self.add(source, sequence, (mesh, material, class), model.transform_point3(center));
            }
        }
    }

    fn add(
        &mut self,
        source: Source,
        sequence: u32,
        (mesh, material, class): (&Mesh, &Material, usize),
        center: Vec3,
    ) {
        for &alpha_pass in AlphaPass::all(material.alpha_mode()) {
            let queue = match (material.alpha_mode(), alpha_pass) {
                (AlphaMode::Opaque, _) => Queue::Opaque,
                (AlphaMode::Cutout(_), _) | (_, AlphaPass::Core) => Queue::Cutout,
                _ => Queue::Blended,
            };
            let order = if queue == Queue::Blended {
                [ascending(self.eye_z.dot(center.extend(1.0))) as usize, 0, 0]
            } else {
                let texture =
                    material.layer(LayerSlot::First).map_or(0, |l| l.texture.identity().key());
                let assets = [texture, class, mesh.identity().key()];
                for asset in assets {
                    let rank = self.ranks.entry(asset).or_insert(sequence);
                    *rank = sequence.min(*rank);
                }
                assets
            };
            self.items.push(Item { queue, order, sequence, source, alpha_pass });
        }
    }

    fn sort(&mut self) {
        for item in self.items.iter_mut().filter(|item| item.queue <= Queue::Cutout) {
            item.order = item.order.map(|asset| self.ranks[&asset] as usize);
        }
        self.items.sort_unstable_by_key(|item| (item.queue, item.order, item.sequence));
    }

    /// In drawing order.
    pub fn draws<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = Draw<'a>> {
        let members = |start, end| &self.members[start as usize..end as usize];
        self.items.iter().filter_map(move |&Item { source, alpha_pass, .. }| {
            let (first, company) = match source {
                Source::Piece(number) => {
                    let DrawItem { mesh, material, model, kind } = &self.pieces[number];
                    return Some(Draw {
                        alpha_pass,
                        kind,
                        owner: self.owners[number],
                        ..Draw::new(mesh, material.surface(), (*model).into())
                    });
                }
                Source::Node(slot) => (slot, Company::Alone),
                Source::Batch(place) => {
                    let batch = scene.drawables().batch(place)?;
                    (batch.members[0].0, Company::Batch(scene, batch))
                }
                Source::Palette(start, end) => {
                    (members(start, end)[0], Company::Palette(scene, members(start, end)))
                }
                Source::Stream(start, end) => {
                    (members(start, end)[0], Company::Stream(scene, members(start, end)))
                }
            };
            let (drawable, world) = scene.drawable_at(first);
            let model =
                if matches!(company, Company::Alone) { (*world).into() } else { Mat4::IDENTITY };
            Some(Draw {
                alpha_pass,
                company,
                owner: first,
                ..Draw::new(&drawable.mesh, drawable.material.surface(), model)
            })
        })
    }

    /// Lets go of the pieces, so that their owners can change them without a copy.
    pub fn clear(&mut self) {
        self.items.clear();
        self.pieces.clear();
        self.owners.clear();
        self.members.clear();
        self.ranks.clear();
    }
}

/// Bits that sort as the number does.
fn ascending(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}

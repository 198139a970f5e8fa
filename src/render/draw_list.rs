//! The front end's work for a scene: cull to the frustum, then sort into drawing order.

use super::pass::Pass;
use super::submit::{Coat, Draw};
use crate::math::Frustum;
use crate::scene::{Kind, Optics, Piece};
use crate::{AlphaMode, LayerSlot, Material, Mesh, Scene};
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;
use std::ptr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    key: u64,
    sequence: u32,
    source: Source,
    coat: Coat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Node(u32),
    Piece(u32),
}

/// Opaque first, because a tiling GPU hides surfaces cheaply only until the first cut-out.
#[derive(Clone, Copy)]
enum Queue {
    Opaque,
    Cutout,
    Backdrop,
    Blended,
}

const FIELD_BITS: u32 = 20;

/// Keeps its memory from frame to frame.
#[derive(Default)]
pub(super) struct DrawList {
    items: Vec<Item>,
    pieces: Vec<Piece>,
    /// Assets are numbered as they are met. Addresses would order each run differently.
    numbers: FxHashMap<usize, u64>,
    /// Gives a point's depth, which is lower the farther it is.
    eye_z: Vec4,
}

impl DrawList {
    pub fn build(&mut self, scene: &mut Scene, pass: &Pass, lens: Optics) {
        self.eye_z = pass.view.row(2);
        let frustum = Frustum::new(&(pass.projection * pass.view));
        for (place, drawable, world) in scene.shown_drawables() {
            let bounds = drawable.mesh.bounds().map(|bounds| bounds.transformed(world));
            if let Some(bounds) = bounds.filter(|bounds| frustum.sees(bounds)) {
                let source = Source::Node(place as u32);
                self.add(
                    source,
                    drawable.sequence,
                    &drawable.mesh,
                    &drawable.material,
                    bounds.center(),
                );
            }
        }
        let mut pieces = std::mem::take(&mut self.pieces);
        scene.emit_effects(&pass.view, &pass.projection, lens, &mut pieces);
        for (number, Piece { mesh, material, model, kind }) in (0..).zip(&pieces) {
            let (source, center) = (Source::Piece(number), mesh.bounds().map(|b| b.center()));
            match kind {
                Kind::Backdrop => self.push(Queue::Backdrop, 0, number, source, Coat::Whole),
                // It surrounds the camera, so it comes after all else.
                Kind::Swarm(swarm) if swarm.tiling.is_some() => {
                    self.push(Queue::Blended, u32::MAX.into(), number, source, Coat::Whole);
                }
                _ => self.add(
                    source,
                    number,
                    mesh,
                    material,
                    model.transform_point3(center.unwrap_or_default()),
                ),
            }
        }
        self.pieces = pieces;
        self.items.sort_unstable();
    }

    fn add(
        &mut self,
        source: Source,
        sequence: u32,
        mesh: &Mesh,
        material: &Material,
        center: Vec3,
    ) {
        for &coat in Coat::all(material.alpha_mode()) {
            let queue = match (material.alpha_mode(), coat) {
                (AlphaMode::Opaque, _) => Queue::Opaque,
                (AlphaMode::Cutout(_), _) | (_, Coat::Core) => Queue::Cutout,
                _ => Queue::Blended,
            };
            let order = if matches!(queue, Queue::Blended) {
                ascending(self.eye_z.dot(center.extend(1.0))).into()
            } else {
                self.by_state([
                    material
                        .layer(LayerSlot::First)
                        .map_or(0, |layer| layer.texture.identity().key()),
                    ptr::from_ref(material.surface()).addr(),
                    mesh.identity().key(),
                ])
            };
            self.push(queue, order, sequence, source, coat);
        }
    }

    fn push(&mut self, queue: Queue, order: u64, sequence: u32, source: Source, coat: Coat) {
        let key = (queue as u64) << (3 * FIELD_BITS) | order;
        self.items.push(Item { key, sequence, source, coat });
    }

    /// Packs the assets' numbers, the dearest to change first. Past a million they wrap, which
    /// costs state changes and nothing else.
    fn by_state(&mut self, assets: [usize; 3]) -> u64 {
        assets.into_iter().fold(0, |key, asset| {
            let next = self.numbers.len() as u64 % (1 << FIELD_BITS);
            key << FIELD_BITS | *self.numbers.entry(asset).or_insert(next)
        })
    }

    /// In drawing order.
    pub fn draws<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = Draw<'a>> {
        self.items.iter().map(|&Item { source, coat, .. }| match source {
            Source::Node(place) => {
                let (drawable, world) = scene.drawable_at(place as usize);
                Draw {
                    coat,
                    ..Draw::new(&drawable.mesh, drawable.material.surface(), (*world).into())
                }
            }
            Source::Piece(number) => {
                let Piece { mesh, material, model, kind } = &self.pieces[number as usize];
                Draw { coat, kind, ..Draw::new(mesh, material.surface(), (*model).into()) }
            }
        })
    }

    /// Lets go of the pieces, so that their owners can change them without a copy.
    pub fn clear(&mut self) {
        self.items.clear();
        self.pieces.clear();
        self.numbers.clear();
    }
}

/// Bits that sort as the number does.
fn ascending(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}

//! The front end's work for a scene: cull to the frustum, then sort into drawing order.

use super::pass::Pass;
use crate::math::Frustum;
use crate::{AlphaMode, LayerSlot, Scene};
use rustc_hash::FxHashMap;
use std::ptr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    key: u64,
    sequence: u32,
    place: u32,
}

/// Opaque first, because a tiling GPU hides surfaces cheaply only until the first cut-out.
#[derive(Clone, Copy)]
enum Queue {
    Opaque,
    Cutout,
    Blended,
}

const FIELD_BITS: u32 = 20;

/// Keeps its memory from frame to frame.
#[derive(Default)]
pub(super) struct DrawList {
    items: Vec<Item>,
    /// Assets are numbered as they are met. Addresses would order each run differently.
    numbers: FxHashMap<usize, u64>,
}

impl DrawList {
    pub fn build(&mut self, scene: &Scene, pass: &Pass) {
        self.items.clear();
        self.numbers.clear();
        let frustum = Frustum::new(&(pass.projection * pass.view));
        let eye_z = pass.view.row(2);
        for (place, drawable, world) in scene.shown_drawables() {
            let bounds = drawable.mesh.bounds().map(|bounds| bounds.transformed(world));
            let Some(bounds) = bounds.filter(|bounds| frustum.sees(bounds)) else { continue };
            let material = &drawable.material;
            let queue = match material.alpha_mode() {
                AlphaMode::Opaque => Queue::Opaque,
                AlphaMode::Cutout(_) => Queue::Cutout,
                AlphaMode::Blend | AlphaMode::Additive => Queue::Blended,
            };
            let order = match queue {
                Queue::Blended => ascending(eye_z.dot(bounds.center().extend(1.0))).into(),
                Queue::Opaque | Queue::Cutout => {
                    let layer = material.layer(LayerSlot::First);
                    self.by_state([
                        layer.map_or(0, |layer| layer.texture.identity().key()),
                        ptr::from_ref(material.surface()).addr(),
                        drawable.mesh.identity().key(),
                    ])
                }
            };
            let key = (queue as u64) << (3 * FIELD_BITS) | order;
            self.items.push(Item { key, sequence: drawable.sequence, place: place as u32 });
        }
        self.items.sort_unstable();
    }

    /// Packs the assets' numbers, the dearest to change first. Past a million they wrap, which
    /// costs state changes and nothing else.
    fn by_state(&mut self, assets: [usize; 3]) -> u64 {
        assets.into_iter().fold(0, |key, asset| {
            let next = self.numbers.len() as u64 % (1 << FIELD_BITS);
            key << FIELD_BITS | *self.numbers.entry(asset).or_insert(next)
        })
    }

    /// Places for `Scene::drawable_at`, in drawing order.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.items.iter().map(|item| item.place as usize)
    }
}

/// Bits that sort as the number does.
fn ascending(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}

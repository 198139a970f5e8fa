//! A hash of a scene's state. Recordings store it, so docs/debugging.md defines it for good.

use super::{Scene, Slot};

/// FNV-1a, 32 bits at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Digest(pub u64);

impl Digest {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    fn add(&mut self, word: u32) {
        self.0 = (self.0 ^ u64::from(word)).wrapping_mul(0x100_0000_01b3);
    }

    fn add_floats(&mut self, floats: &[f32]) {
        for float in floats {
            // CPUs differ in the bits of the NaN that they make, and in the zero that `min` picks.
            self.add(if float.is_nan() { 0x7fc0_0000 } else { (float + 0.0).to_bits() });
        }
    }

    pub fn add_scene(&mut self, scene: &Scene) {
        let graph = &scene.graph;
        for slot in graph.subtree(Slot::ROOT).skip(1) {
            let local = graph.local(slot);
            self.add(graph.children(slot).count() as u32);
            self.add(graph.is_hidden(slot).into());
            self.add_floats(local.position.as_ref());
            self.add_floats(local.rotation.as_ref());
            self.add_floats(local.scale.as_ref());
            self.add_floats(local.shear.as_ref());
            self.add_floats(scene.morph_weights.get(slot).map_or(&[], |weights| weights));
        }
    }
}

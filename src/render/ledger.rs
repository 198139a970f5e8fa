//! Notes whose each draw of a frame is, so that a broken budget can name what costs most.

use super::company::Company;
use super::submit::{Draw, Gpu};
use super::{Cost, Stats};
use crate::Scene;
use std::ops::Range;

const MOST_NAMED: usize = 5;

/// Keeps its memory from frame to frame.
#[derive(Default)]
pub(super) struct Ledger {
    names: String,
    entries: Vec<Entry>,
}

struct Entry {
    name: Range<usize>,
    cost: Stats,
    /// Keys on the GPU.
    mesh: Option<usize>,
    textures: [Option<usize>; 2],
}

impl Ledger {
    pub fn clear(&mut self) {
        self.names.clear();
        self.entries.clear();
    }

    /// For a draw that took the frame's statistics from `before` to `after`.
    #[cold]
    pub fn note(&mut self, scene: &Scene, draw: &Draw, [before, after]: [Stats; 2]) {
        let start = self.names.len();
        scene.describe(draw.owner, &mut self.names);
        if matches!(draw.company, Company::Batch(..) | Company::Stream(..)) {
            self.names.push_str(", and the nodes batched with it");
        }
        let cost = Stats {
            draw_calls: after.draw_calls - before.draw_calls,
            triangles: after.triangles - before.triangles,
            ..Stats::default()
        };
        let layers = draw.surface.layers.each_ref();
        let textures = layers.map(|layer| Some(layer.as_ref()?.texture.identity().key()));
        let mesh = draw.stored_as().map(|(key, _)| key);
        self.entries.push(Entry { name: start..self.names.len(), cost, mesh, textures });
    }

    /// What has most of this cost in the frame, the greatest first.
    #[cold]
    pub fn costliest(&self, gpu: &Gpu, cost: Cost) -> Vec<(u64, String)> {
        let name = |entry: &Entry| &self.names[entry.name.clone()];
        let mut shares = Shares::default();
        if cost == Cost::GpuBytes {
            for (key, size, bytes) in gpu.textures.holdings() {
                let user = self.entries.iter().find(|entry| entry.textures.contains(&Some(key)));
                let user = user.map_or("no node in view", name);
                shares.add(format!("{}x{} texture of {user}", size.x, size.y), bytes);
            }
            for (key, bytes) in gpu.meshes.holdings() {
                let user = self.entries.iter().find(|entry| entry.mesh == Some(key));
                shares.add(format!("vertices of {}", user.map_or("no node in view", name)), bytes);
            }
        } else {
            let mut rest = cost.of(&gpu.context.stats);
            for entry in &self.entries {
                rest -= cost.of(&entry.cost);
                shares.add(name(entry).into(), cost.of(&entry.cost));
            }
            shares.add("canvases and overlays".into(), rest);
        }
        std::iter::from_fn(|| shares.take_greatest()).take(MOST_NAMED).collect()
    }
}

#[derive(Default)]
struct Shares(rustc_hash::FxHashMap<String, u64>);

impl Shares {
    fn add(&mut self, name: String, amount: u64) {
        *self.0.entry(name).or_default() += amount;
    }

    fn take_greatest(&mut self) -> Option<(u64, String)> {
        let shares = self.0.iter().filter(|&(_, &amount)| amount > 0);
        let name = shares.max_by_key(|&(name, &amount)| (amount, name))?.0.clone();
        Some((self.0.remove(&name)?, name))
    }
}

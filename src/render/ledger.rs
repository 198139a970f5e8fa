//! Notes whose each draw of a frame is, so that a broken budget can name what costs most.

use super::company::Company;
use super::submit::{AlphaPass, Draw, Gpu};
use super::{Cost, Stats};
use crate::Scene;
use rustc_hash::FxHashMap;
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
    nodes: usize,
    /// The first node's mesh, and whether the others may have any mesh.
    shape: (usize, bool),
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
        let nodes = match draw.company {
            _ if draw.alpha_pass == AlphaPass::Fringe => 0,
            Company::Alone => 1,
            Company::Palette(_, nodes) => nodes.len(),
            Company::Batch(..) | Company::Stream(..) => {
                self.names.push_str(", and the nodes batched with it");
                0
            }
        };
        let is_mixed = matches!(draw.company, Company::Batch(..) | Company::Stream(..));
        let shape = (draw.mesh.identity().key(), is_mixed);
        let cost = Stats {
            draw_calls: after.draw_calls - before.draw_calls,
            triangles: after.triangles - before.triangles,
            ..Stats::default()
        };
        let layers = draw.surface.layers.each_ref();
        let textures = layers.map(|layer| Some(layer.as_ref()?.texture.identity().key()));
        let mesh = draw.stored_as().map(|(key, _)| key);
        self.entries.push(Entry {
            name: start..self.names.len(),
            cost,
            nodes,
            shape,
            mesh,
            textures,
        });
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
            let mut alike = FxHashMap::default();
            for entry in &self.entries {
                let (_, amount, nodes) = alike.entry(entry.shape).or_insert((name(entry), 0, 0));
                (*amount, *nodes) = (*amount + cost.of(&entry.cost), *nodes + entry.nodes);
                rest -= cost.of(&entry.cost);
            }
            for (name, amount, nodes) in alike.into_values() {
                match nodes {
                    ..2 => shares.add(name.into(), amount),
                    _ => shares.add(format!("{name}, and {} more of its mesh", nodes - 1), amount),
                }
            }
            shares.add("canvases and overlays".into(), rest);
        }
        std::iter::from_fn(|| shares.take_greatest()).take(MOST_NAMED).collect()
    }
}

#[derive(Default)]
struct Shares(FxHashMap<String, u64>);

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

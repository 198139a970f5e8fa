//! Attributes each draw's cost to its node, so that a broken budget can name what costs most.

use super::Cost;
use crate::render::{DrawCost, Renderer};
use crate::{Scene, ledger};
use rustc_hash::FxHashMap;
use std::ops::Range;

const MOST_NAMED: usize = 5;

/// That of one frame. It keeps its memory for the next.
#[derive(Default)]
pub(super) struct CostReport {
    names: String,
    /// Each with its part of `names`.
    entries: Vec<(Range<usize>, DrawCost)>,
}

impl CostReport {
    pub fn clear(&mut self) {
        self.names.clear();
        self.entries.clear();
    }

    pub fn attribute(&mut self, scene: &Scene, costs: &[DrawCost]) {
        for &cost in costs {
            let start = self.names.len();
            scene.describe(cost.node, &mut self.names);
            if let Some(file) = scene.mesh_at(cost.node).and_then(|it| it.mesh.charge().file()) {
                self.names.extend([" in ", file]);
            }
            if cost.copies.is_none() {
                self.names.push_str(", and the nodes batched with it");
            }
            self.entries.push((start..self.names.len(), cost));
        }
    }

    /// What has most of this cost in the frame, the greatest first.
    #[cold]
    pub fn costliest(&self, renderer: &Renderer, cost: Cost) -> Vec<(u64, String)> {
        let name = |entry: &(Range<usize>, DrawCost)| &self.names[entry.0.clone()];
        let mut shares = Shares::default();
        if cost == Cost::MainBytes {
            let mut rest = ledger::total();
            for (file, bytes) in ledger::accounts() {
                rest = rest.saturating_sub(bytes);
                shares.add(file.to_string(), bytes);
            }
            shares.add("what the game has made, or loaded from bytes".into(), rest);
        } else if cost == Cost::GpuBytes {
            for (key, size, bytes, file) in renderer.held_images() {
                let user = self.entries.iter().find(|entry| entry.1.images.contains(&Some(key)));
                let user = file.or(user.map(name)).unwrap_or("no node in view");
                shares.add(format!("{}x{} texture of {user}", size.x, size.y), bytes);
            }
            for (key, bytes) in renderer.held_vertices() {
                let user = self.entries.iter().find(|entry| entry.1.vertices == Some(key));
                shares.add(format!("vertices of {}", user.map_or("no node in view", name)), bytes);
            }
        } else {
            let mut rest = cost.of(&renderer.stats());
            let mut alike = FxHashMap::default();
            for entry @ (_, draw) in &self.entries {
                let (_, amount, nodes) =
                    alike.entry((draw.mesh, draw.copies.is_none())).or_insert((name(entry), 0, 0));
                (*amount, *nodes) =
                    (*amount + cost.of(&draw.stats), *nodes + draw.copies.unwrap_or(0));
                rest -= cost.of(&draw.stats);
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

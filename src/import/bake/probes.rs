//! Lays out a level's light probes, and finds their light.

use super::Progress;
use super::gather::Transport;
use super::level::Level;
use super::lightmap::shown;
use super::sampling::{Stream, random};
use super::surfels::Surfel;
use crate::graphics::light_probes::{DepthMap, Probe, face_normal};
use crate::graphics::{BakedSun, LightProbes};
use crate::ledger::Charge;
use glam::Vec3;
use rustc_hash::FxHashMap;
use std::array;

/// It keeps the probes within a few megabytes, and their depth maps within what 16 bits can number.
const MOST_PROBES: usize = 20_000;
/// Open ground gets fewer, down to about this many in all.
const FEW_PROBES: usize = 6000;
/// In spacings: the least and the most that a step across open ground is, and the room that is left above the level.
const COARSE: [f32; 2] = [3.0, 12.0];
const HEADROOM: f32 = 2.5;
const BINS: usize = 256;

/// Whether each slice of the level along an axis has walls, between which light changes quickly.
fn walled_slices(level: &Level, axis: usize) -> [bool; BINS] {
    let (low, length) = (level.bounds.min()[axis], level.bounds.size()[axis]);
    let mut areas = [0.0; BINS];
    for wall in level.triangles.iter().filter(|it| it.normal.y.abs() < 0.2) {
        let area = wall.area * level.parts[wall.part as usize].density.powi(2);
        let mut bins = wall
            .corners
            .map(|it| (((it[axis] - low) / length * BINS as f32) as usize).min(BINS - 1));
        bins.sort_unstable();
        areas[bins[0]..=bins[2]]
            .iter_mut()
            .for_each(|it| *it += area / (bins[2] - bins[0] + 1) as f32);
    }
    let mean = areas.iter().sum::<f32>() / BINS as f32;
    areas.map(|it| it > mean / 4.0)
}

fn planes(
    level: &Level,
    axis: usize,
    walled: &[bool; BINS],
    [spacing, coarse]: [f32; 2],
) -> Vec<f32> {
    let (low, length) = (level.bounds.min()[axis], level.bounds.size()[axis]);
    let bin = |at: f32| (((at - low) / length * BINS as f32) as usize).min(BINS - 1);
    let end = low + length + if axis == 1 { HEADROOM * spacing } else { 0.0 };
    // An odd share, so that they miss the whole metres that walls stand on.
    let mut planes = vec![low - 0.37 * spacing];
    while let Some(&last) = planes.last().filter(|&&it| it < end) {
        let is_open = |&step: &f32| {
            let (from, to) = (last - spacing, last + (step + 1.0) * spacing);
            last > low && !walled[bin(from)..=bin(to)].contains(&true)
        };
        let step = [coarse, coarse.sqrt()].into_iter().find(is_open).unwrap_or(1.0);
        planes.push((last + spacing * step).min(end + spacing).max(last.next_up()));
    }
    planes
}

/// `cell` is how far off the points that take its light can be.
fn probe(
    light: &Transport,
    (position, cell): (Vec3, Vec3),
    spacing: f32,
    place: usize,
) -> (Probe, DepthMap) {
    let (level, random) = (light.level, &mut random(Stream::Probe, place));
    let faces: [Vec3; 6] = array::from_fn(|face| {
        let surfel = Surfel::facing(position, face_normal(face));
        light.direct(&surfel, random)
            + light.glow(&surfel, random)
            + light.gather(&surfel, light.samples, random).truncate()
    });
    let sun = level.suns.first().map_or(Vec3::ZERO, |sun| {
        let sunlight =
            sun.color * light.sunlight(&Surfel::facing(position, sun.towards), sun, random);
        // Drawing adds lights in sRGB, so this is what the sun adds there.
        let rest = (0..6)
            .map(|face| faces[face] * face_normal(face).dot(sun.towards).max(0.0).powi(2))
            .sum();
        shown(rest + sunlight) - shown(rest)
    });
    let halved = |it: f32| (it * 127.5 + 0.5) as u8;
    let faces = faces.map(|it| shown(it).to_array().map(halved));
    let depths = LightProbes::depth_map(spacing, |ray| {
        let (way, length) = ray.normalize_and_length();
        // With far walls left out, more probes share a map.
        let reach = (cell / ray.abs()).min_element() * 2.0;
        let hit = light.tracer.cast_at_solids(level, position, way, reach * length);
        hit.map_or(f32::INFINITY, |it| it.distance / length)
    });
    (Probe { faces, sun: sun.extend(0.0).to_array().map(halved), depth_map: 0 }, depths)
}

pub(super) fn bake(light: &Transport, sun_loss: Vec3, progress: &Progress) -> LightProbes {
    let (level, walled) = (light.level, [0, 1, 2].map(|axis| walled_slices(light.level, axis)));
    let mut spacing = level.unit.max(level.bounds.size().max_element() / 2000.0);
    let mut coarse = COARSE[0];
    let axes = loop {
        let axes = [0, 1, 2].map(|axis| planes(level, axis, &walled[axis], [spacing, coarse]));
        match axes.iter().map(Vec::len).product::<usize>() {
            FEW_PROBES.. if coarse < COARSE[1] => coarse += 1.0,
            MOST_PROBES.. => spacing *= 1.07,
            _ => break axes,
        }
    };
    let [xs, ys, zs] = &axes;
    let baked = progress.map(xs.len() * ys.len() * zs.len(), |at| {
        let steps = [at % xs.len(), at / xs.len() % ys.len(), at / xs.len() / ys.len()];
        let plane = |axis: usize, step: usize| axes[axis][step.min(axes[axis].len() - 1)];
        let [before, position, after] = [-1, 0, 1].map(|by| {
            Vec3::from(array::from_fn(|axis| plane(axis, steps[axis].saturating_add_signed(by))))
        });
        probe(light, (position, (position - before).max(after - position)), spacing, at)
    });
    let (mut numbers, mut depth_maps) = (FxHashMap::default(), Vec::new());
    let numbered = |(probe, depths)| {
        let depth_map = *numbers.entry(depths).or_insert_with(|| {
            depth_maps.push(depths);
            (depth_maps.len() - 1) as u16
        });
        Probe { depth_map, ..probe }
    };
    let probes = baked.into_iter().map(numbered).collect();
    let sun = level.suns.first().map(|sun| BakedSun {
        direction: -sun.towards,
        color: shown(sun.color),
        loss: sun_loss,
    });
    LightProbes { spacing, axes, probes, depth_maps, sun, charge: Charge::new(0) }
}

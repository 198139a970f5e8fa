//! Gives each draw its lights.
//!
//! While a pass has no more lights than GL has places, all draws share one set. Past that, each lit draw
//! gets the lamps that matter to it, and one that lies along many lamps is split into cells.

mod baked;
mod partition;
mod selection;

use super::draw_list::{BatchKind, Draw, DrawList, MAX_LIGHTS, PassConstants, SortKey};
use crate::graphics::Shading;
use crate::math::{Frustum, split_longest};
use crate::{Bounds, Light, Scene, Topology};
use baked::BakedLight;
pub(super) use baked::add_lamp_passes;
use glam::{Affine3, Mat4, Vec3};
use partition::{Partition, Partitions};
use selection::{PassLights, Shortfall};
use std::mem;
use std::ops::Range;

/// The error in a cell's light at which it begins to be split. At twice this it wholly is.
const TOLERANCE: f32 = 0.012;
/// A cell that lies along no more lamps than this is left whole, which bounds the draws by the lamps.
const CROWD: f32 = 2.0;

#[derive(Default)]
pub(super) struct Lighting {
    lights: PassLights,
    baked: BakedLight,
    partitions: Partitions,
    /// The places for lights that the GPU cannot use.
    unusable: usize,
    /// These are kept for their memory.
    old_order: Vec<(SortKey, u32)>,
    pending: Vec<(u32, Cell)>,
    points: Vec<(Vec3, u32)>,
}

/// A part of a draw.
#[derive(Clone, Copy)]
struct Cell {
    bounds: Bounds,
    /// What its lights are chosen for. That starts as its parent's and shrinks to its own bounds as
    /// the split becomes due, so a split never shows as a pop.
    lit_as: Bounds,
    /// How far the splits above it have gone, from 0 to 1.
    split: f32,
}

impl Cell {
    fn whole(bounds: Bounds) -> Self {
        Self { bounds, lit_as: bounds, split: 1.0 }
    }

    fn part(&self, bounds: Bounds, due: f32) -> Self {
        let split = self.split * due;
        let (min, max) = (
            self.lit_as.min().lerp(bounds.min(), split),
            self.lit_as.max().lerp(bounds.max(), split),
        );
        Self { bounds, lit_as: Bounds::new(min, max), split }
    }
}

struct Splitter<'a, 'l> {
    lights: &'l mut PassLights,
    list: &'l mut DrawList<'a>,
    frustum: Option<Frustum>,
    key: SortKey,
    /// The places in the list of single meshes whose split is due.
    pending: &'l mut Vec<(u32, Cell)>,
}

impl Lighting {
    pub fn new(most_lights: usize) -> Self {
        Self { unusable: MAX_LIGHTS - most_lights, ..Self::default() }
    }

    pub fn begin_frame(&mut self) {
        self.partitions.begin_frame();
        self.baked.begin_frame();
    }

    pub fn begin_pass(&mut self, lights: impl Iterator<Item = (Light, Vec3)>, view: &Mat4) {
        self.lights.set(lights, view, self.unusable);
    }

    /// As `begin_pass`, with all of a scene's lights, baked or not.
    pub fn begin_scene(&mut self, scene: &Scene, view: &Mat4) {
        let sun = self.baked.begin_pass(scene, view);
        let lights = sun.map(|sun| (sun, Vec3::ZERO)).into_iter().chain(scene.shown_lights());
        self.lights.set(lights, view, self.unusable + usize::from(scene.has_light_probes()));
    }

    /// Makes the sun that has this direction and colour the first, which is the one that casts shadows.
    pub fn put_sun_first(&mut self, towards: Vec3, color: Vec3) {
        let suns = self.lights.suns_mut();
        let gap = |at: &usize| {
            suns[*at].towards.distance_squared(towards) + suns[*at].color.distance_squared(color)
        };
        if let Some(nearest) = (0..suns.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))) {
            suns.swap(0, nearest);
            self.baked.follow_swap(nearest);
        }
    }

    /// `seen` has the scene and the pass's constants, if there is a scene. Cells outside its view are culled.
    pub fn assign<'a>(
        &'a mut self,
        list: &mut DrawList<'a>,
        seen: Option<(&Scene, &PassConstants)>,
    ) {
        list.light_sets.push(self.lights.shared());
        if let Some((scene, _)) = seen.filter(|it| it.0.has_light_probes()) {
            self.baked.assign(scene, list, &mut self.old_order);
        }
        if self.lights.overflows() {
            self.split(list, seen.map(|it| Frustum::new(&it.1.view_projection)));
        }
    }

    fn split<'a>(&'a mut self, list: &mut DrawList<'a>, frustum: Option<Frustum>) {
        let Self { lights, partitions, old_order: old, pending, points, .. } = self;
        let mut splitter = Splitter { lights, list, frustum, key: SortKey::default(), pending };
        // First batches, into smaller ones and single meshes.
        mem::swap(old, &mut splitter.list.order);
        for (key, place) in old.drain(..) {
            let draw = splitter.list.draws[place as usize];
            splitter.key = key;
            match draw.batch {
                _ if !is_lit(&draw) => splitter.list.order.push((key, place)),
                BatchKind::Static(batch) => {
                    splitter.split_static(draw, batch.parts_at(draw.indices), None)
                }
                BatchKind::Instanced(instances) | BatchKind::Dynamic(instances) => {
                    points.clear();
                    let all =
                        splitter.list.instances_of(&draw).iter().map(|it| it.world.translation);
                    points.extend(all.zip(instances.start..));
                    splitter.split_moving(draw, points);
                }
                BatchKind::Unbatched | BatchKind::Sprites(_) | BatchKind::Skinned(_) => {
                    let bounds = splitter.list.bounds_of(&draw);
                    bounds
                        .into_iter()
                        .for_each(|bounds| splitter.add_single(draw, Cell::whole(bounds), None));
                }
            }
        }

        // Then those meshes, into ranges of their triangles.
        for &(place, _) in &*splitter.pending {
            let mesh = splitter.list.draws[place as usize].mesh;
            mesh.bounds().into_iter().for_each(|bounds| partitions.make(mesh, bounds));
        }
        let (partitions, mut next) = (&*partitions, 0);
        mem::swap(old, &mut splitter.list.order);
        for (key, place) in old.drain(..) {
            let Some(&(_, cell)) = splitter.pending.get(next).filter(|it| it.0 == place) else {
                splitter.list.order.push((key, place));
                continue;
            };
            let draw = splitter.list.draws[place as usize];
            (splitter.key, next) = (key, next + 1);
            match partitions.get(draw.mesh) {
                Some(partition) => {
                    let (draw, triangles) = (
                        Draw { mesh: &partition.mesh, ..draw },
                        draw.mesh.geometry().triangle_count(),
                    );
                    splitter.split_mesh(draw, partition, (1, 0..triangles as u32), cell);
                }
                None => splitter.add(draw, cell),
            }
        }
        splitter.pending.clear();
    }
}

fn is_lit(draw: &Draw) -> bool {
    draw.material.shading == Shading::Lit && draw.mesh.geometry().topology() == Topology::Triangles
}

/// How far a split has become due, from 0 to 1.
fn due(Shortfall { error, crowd }: Shortfall) -> f32 {
    0f32.max((error / TOLERANCE - 1.0).min(crowd - CROWD).min(1.0))
}

impl<'a> Splitter<'a, '_> {
    fn sees(&self, bounds: &Bounds) -> bool {
        self.frustum.as_ref().is_none_or(|frustum| frustum.sees(bounds))
    }

    fn add(&mut self, draw: Draw<'a>, cell: Cell) {
        let lights = self.list.light_sets.len() as u32;
        let own = self.list.light_sets[draw.lights as usize].clone();
        self.list.light_sets.push(self.lights.select(own, &cell.lit_as));
        self.list.push(self.key, Draw { lights, ..draw });
    }

    /// `known` is how far its split is due, if the caller has worked that out.
    fn add_single(&mut self, draw: Draw<'a>, cell: Cell, known: Option<f32>) {
        let mut due = || known.unwrap_or_else(|| due(self.lights.shortfall(&cell.bounds)));
        if !matches!(draw.batch, BatchKind::Unbatched) || due() == 0.0 {
            return self.add(draw, cell);
        }
        self.pending.push((self.list.draws.len() as u32, cell));
        self.list.push(self.key, draw);
    }

    /// `parent` is the cell that it is a part of, and how far the split of that is due.
    fn cell(&self, bounds: Option<Bounds>, parent: Option<(&Cell, f32)>) -> Option<Cell> {
        let bounds = bounds.filter(|bounds| self.sees(bounds))?;
        Some(parent.map_or(Cell::whole(bounds), |(parent, due)| parent.part(bounds, due)))
    }

    /// The parts of a batch are in k-d order while lamps overflow.
    fn split_static(&mut self, draw: Draw<'a>, range: Range<usize>, parent: Option<(&Cell, f32)>) {
        let BatchKind::Static(batch) = draw.batch else { return };
        let parts = &batch.parts[range.clone()];
        let Some(cell) = self.cell(parts.iter().map(|it| it.bounds).reduce(Bounds::union), parent)
        else {
            return;
        };
        // Its parts must look as they did alone, so a large error splits it however few lamps it has.
        let shortfall = self.lights.shortfall(&cell.bounds);
        let (by_error, by_crowd) = (shortfall.error / (2.0 * TOLERANCE) - 1.0, due(shortfall));
        let due = by_error.min(1.0).max(by_crowd);
        if due == 0.0 {
            self.add(Draw { indices: Some(batch.indices_of(range)), ..draw }, cell);
        } else if let [part] = parts {
            self.add_single(
                Draw {
                    mesh: &part.mesh,
                    batch: BatchKind::Unbatched,
                    model: part.world.into(),
                    indices: None,
                    ..draw
                },
                cell,
                Some(by_crowd),
            );
        } else {
            let middle = range.start + range.len() / 2;
            self.split_static(draw, range.start..middle, Some((&cell, due)));
            self.split_static(draw, middle..range.end, Some((&cell, due)));
        }
    }

    /// Who is in such a batch changes with the view, so it stays whole only where that cannot show.
    /// `points` has each instance's position and its place in the list.
    fn split_moving(&mut self, draw: Draw<'a>, points: &mut [(Vec3, u32)]) {
        let instances = points.iter().map(|point| self.list.instances[point.1 as usize]);
        let bounds = instances.filter_map(|it| Some(it.mesh.bounds()?.transformed(it.world)));
        let Some(cell) = self.cell(bounds.reduce(Bounds::union), None) else { return };
        if let [(_, place)] = *points {
            let draw = self.list.with_instances(draw, [place].into_iter());
            return self.add_single(draw, cell, None);
        }
        if self.lights.shortfall(&cell.bounds).error > TOLERANCE {
            let (low, high) = split_longest(points, points.len() / 2);
            self.split_moving(draw, low);
            return self.split_moving(draw, high);
        }
        let draw = self.list.with_instances(draw, points.iter().map(|point| point.1));
        self.add(draw, cell);
    }

    fn split_mesh(
        &mut self,
        draw: Draw<'a>,
        partition: &Partition,
        (number, triangles): (usize, Range<u32>),
        cell: Cell,
    ) {
        let due = if number * 2 < partition.cells.len() {
            due(self.lights.shortfall(&cell.bounds))
        } else {
            0.0
        };
        if due == 0.0 {
            return self.add(
                Draw { indices: Some([triangles.start * 3, triangles.end * 3]), ..draw },
                cell,
            );
        }
        let middle = triangles.start + triangles.len() as u32 / 2;
        for (number, triangles) in
            [(number * 2, triangles.start..middle), (number * 2 + 1, middle..triangles.end)]
        {
            let bounds = partition.cells[number].transformed(&Affine3::from_mat4(draw.model));
            if let Some(part) = self.cell(Some(bounds), Some((&cell, due))) {
                self.split_mesh(draw, partition, (number, triangles), part);
            }
        }
    }
}

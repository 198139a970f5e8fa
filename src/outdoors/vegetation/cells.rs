//! The cells that have been grown for cameras. They grow all round, so that turning shows no bare ground.

use super::field::Field;
use super::growth::Growth;
use crate::effects::{billboards, gusts::Gusts};
use crate::graphics::{BillboardMode, SpriteBatch, Thinning};
use crate::scene::{DrawItem, ItemKind, Need, Urgency, Viewer, WorkBudget, Workshop};
use crate::{Geometry, Mesh, Topology};
use glam::{UVec2, Vec3, Vec3Swizzles};
use std::mem;

/// A cell that was in range within this many pictures may belong to another camera.
const PICTURES_IN_A_FRAME: u64 = 16;

pub(super) struct Cells {
    /// On its ground as that lies now.
    pub field: Field,
    cells: Vec<Cell>,
    pictures: u64,
    gusts: Gusts,
    growth: Growth,
    /// Listed anew in each frame.
    wanted: Vec<(UVec2, Urgency)>,
    /// Places in `cells`.
    made: Vec<usize>,
}

struct Cell {
    place: UVec2,
    mesh: Mesh,
    last_in_range: u64,
}

impl Cells {
    pub fn new(field: Field) -> Self {
        let (cells, gusts, growth, wanted, made) = Default::default();
        Self { field, cells, pictures: 0, gusts, growth, wanted, made }
    }

    /// The viewer is in the ground's level space.
    pub fn collect(&mut self, viewer: &Viewer, items: &mut Vec<DrawItem>) {
        self.pictures += 1;
        let (eye, distance, reach) = (viewer.eye, self.field.plants.distance, self.field.reach);
        let thinning = Thinning { center: eye, start: distance / 4.0, end: distance };
        let sway = self.gusts.sway(viewer, self.field.plants.flexibility);
        let [first, last] = [-distance, distance].map(|offset| {
            let bounds = self.field.ground.bounds;
            let within = (eye + offset - bounds.min()).min(bounds.size());
            (within.xz() / self.field.cell_side).as_uvec2().min(UVec2::splat(u32::MAX - 1))
        });
        for place in
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y)))
        {
            let room = self.field.room(place);
            let away = room.distance(eye);
            if away >= distance {
                continue;
            }
            let is_seen = viewer.frustum.sees(&room.grown(reach));
            let found = self.cells.iter().position(|cell| cell.place == place).or_else(|| {
                if self.pictures == 1 || is_seen && viewer.waits {
                    self.growth.begin(&self.field, place);
                    return self.grow(&mut { WorkBudget::UNLIMITED });
                }
                let need = if is_seen { Need::Missing } else { Need::Ahead };
                self.wanted.push((place, Urgency { need, distance: away }));
                None
            });
            let Some(found) = found else { continue };
            let Cell { mesh, last_in_range, .. } = &mut self.cells[found];
            *last_in_range = self.pictures;
            if !is_seen {
                continue;
            }
            let share = mesh.bounds().map_or(0.0, |roots| thinning.share_at(roots.distance(eye)));
            let count = mesh.geometry().colors().partition_point(|corner| corner.a < share) / 4;
            if count > 0 && billboards::is_seen(viewer, mesh, reach) {
                let sprite_batch = SpriteBatch {
                    sway,
                    thinning: Some(thinning),
                    ..SpriteBatch::new(count, BillboardMode::Along(Vec3::Y))
                };
                items.push(billboards::item(viewer, mesh, &self.field.material, sprite_batch));
            }
        }
    }

    /// Gives the cell's place in `cells`, once it is grown.
    fn grow(&mut self, budget: &mut WorkBudget) -> Option<usize> {
        let (place, grown) = self.growth.go_on(&self.field, budget)?;
        let is_spare = |cell: &Cell| cell.last_in_range + PICTURES_IN_A_FRAME < self.pictures;
        let at = self.cells.iter().position(is_spare).unwrap_or(self.cells.len());
        if at == self.cells.len() {
            let mesh = Mesh::new(Geometry::new(Topology::Triangles, [])).ok()?;
            self.cells.push(Cell { place, mesh, last_in_range: 0 });
        }
        let cell = &mut self.cells[at];
        (cell.place, cell.last_in_range) = (place, self.pictures);
        if let Err(error) = cell.mesh.edit(|geometry| mem::swap(geometry, grown)) {
            log::warn!("plants are left out: {}", error.reason());
        }
        self.wanted.retain(|wanted| wanted.0 != place);
        self.made.push(at);
        Some(at)
    }

    fn most_wanted(&self) -> Option<(UVec2, Urgency)> {
        Urgency::most(self.wanted.iter().map(|it| Some(it.1))).map(|(at, _)| self.wanted[at])
    }
}

impl Workshop for Cells {
    fn urgency(&self) -> Option<Urgency> {
        self.most_wanted().map(|most| most.1)
    }

    fn work(&mut self, budget: &mut WorkBudget) -> bool {
        if !self.wanted.iter().any(|wanted| Some(wanted.0) == self.growth.place())
            && let Some((place, _)) = self.most_wanted()
        {
            self.growth.begin(&self.field, place);
        }
        self.grow(budget).is_some()
    }

    fn end_frame(&mut self, made: &mut Vec<DrawItem>) {
        self.wanted.clear();
        let meshes = self.made.drain(..).map(|at| &self.cells[at].mesh);
        made.extend(meshes.filter(|mesh| mesh.bounds().is_some()).map(|mesh| {
            let kind = ItemKind::SpriteBatch(self.field.sprite_batch());
            DrawItem::variant(mesh, &self.field.material, kind)
        }));
    }
}

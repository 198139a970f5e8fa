//! Vegetation in a scene: a grid of cells, grown as the camera nears them and then reused.

use super::atlas::{self, Picture};
use super::ground::Ground;
use super::{MAX_PLANTS_IN_RANGE, Mask, Vegetation};
use crate::effects::{billboards, gusts::Gusts};
use crate::graphics::{BillboardMode, MAX_SPRITES, Sprite, SpriteBatch, Thinning};
use crate::scene::{Component, DrawCache, DrawItem, Renderable, Viewer};
use crate::{Bounds, Color, Material, Mesh, Result, Topology};
use fastrand::Rng;
use glam::{Mat3, UVec2, Vec2, Vec3, Vec3Swizzles};

/// A cell that was drawn within this many pictures may belong to another camera.
const PICTURES_IN_A_FRAME: u64 = 16;
/// How much of a picture is under the root, so that it does not stand on a corner on a slope.
const SUNK: f32 = 0.05;

#[derive(Clone, Debug)]
pub(super) struct Field {
    plants: Vegetation,
    pictures: Vec<Picture>,
    material: Material,
    ground: Ground,
    cell_side: f32,
    /// How far a plant can reach from its root.
    reach: f32,
}

/// The cells that have been grown for cameras.
#[derive(Default)]
struct Grown {
    cells: Vec<Cell>,
    pictures_drawn: u64,
    gusts: Gusts,
    /// Kept for its memory.
    sprites: Vec<Sprite>,
}

#[derive(Clone, Debug)]
struct Cell {
    place: UVec2,
    mesh: Mesh,
    last_drawn: u64,
}

impl Field {
    pub fn new(mut plants: Vegetation, ground: Ground) -> Result<Self> {
        let (texture, pictures) = atlas::pack(&plants.images)?;
        let widest = pictures.iter().map(|picture| picture.aspect).fold(1.0, f32::max);
        let tallest = plants.heights.start().max(*plants.heights.end());
        (plants.images, plants.distance) = (Vec::new(), plants.distance.min(1e9));
        // Smaller cells fit the view and the thinning better, but each is a draw.
        let full = (0.9 * MAX_SPRITES as f32 / plants.density).sqrt();
        Ok(Self {
            material: Material::lit(Color::WHITE)
                .with_texture(&texture)
                .with_alpha_mode(plants.alpha_mode),
            cell_side: (plants.distance * 0.4).min(full),
            reach: tallest * (widest + 2.0 * plants.flexibility),
            plants,
            pictures,
            ground,
        })
    }

    /// Takes the next seed for as long as another field would put its plants on the same spots.
    pub fn part_from(&mut self, others: &[&Self]) {
        let spots = |field: &Self| (field.plants.seed, field.cell_side);
        while others.iter().any(|other| spots(other) == spots(self)) {
            self.plants.seed = self.plants.seed.wrapping_add(1);
        }
    }

    fn corners(&self, place: UVec2) -> [Vec2; 2] {
        [place, place + 1].map(|at| self.ground.bounds.min().xz() + at.as_vec2() * self.cell_side)
    }

    /// The box that a cell's roots would lie in.
    fn room(&self, place: UVec2) -> Bounds {
        let ([low, high], bounds) = (self.corners(place), self.ground.bounds);
        Bounds::new(
            Vec3::new(low.x, bounds.min().y, low.y),
            Vec3::new(high.x, bounds.max().y, high.y).min(bounds.max()),
        )
    }

    /// The cell's place in `cells`, once it has been grown.
    fn cell(&self, grown: &mut Grown, place: UVec2, eye: Vec3) -> usize {
        if let Some(found) = grown.cells.iter().position(|cell| cell.place == place) {
            return found;
        }
        self.scatter(place, &mut grown.sprites);
        let is_spare = |cell: &Cell| {
            cell.last_drawn + PICTURES_IN_A_FRAME < grown.pictures_drawn
                && self.room(cell.place).distance(eye) > self.plants.distance
        };
        let Some(spare) = grown.cells.iter().position(is_spare) else {
            let mesh = billboards::mesh_of(Topology::Triangles, grown.sprites.iter().copied());
            grown.cells.push(Cell { place, mesh, last_drawn: 0 });
            return grown.cells.len() - 1;
        };
        grown.cells[spare].place = place;
        billboards::refill(&mut grown.cells[spare].mesh, grown.sprites.iter().copied());
        spare
    }

    /// Fills `sprites`, lowest rank first, so that a far cell draws only the start of its mesh.
    fn scatter(&self, place: UVec2, sprites: &mut Vec<Sprite>) {
        let corners = self.corners(place);
        let Self { plants, pictures, ground: ground @ Ground { bounds, .. }, .. } = self;
        let number = u64::from(place.x) << 32 | u64::from(place.y);
        let random = &mut Rng::with_seed(
            Rng::with_seed(plants.seed).u64(..) ^ Rng::with_seed(!number).u64(..),
        );
        let level = libm::cosf(plants.max_slope.clamp(0.0, 2.0));
        sprites.clear();
        ground.scatter(corners, plants.density, random, |spot, random| {
            let share = match &plants.mask {
                None => 1.0,
                Some(Mask::Function(mask)) => mask(spot.point.xz()),
                Some(Mask::Image(mask)) => {
                    let across = ((spot.point - bounds.min()) / bounds.size()).xz();
                    let at = (across * mask.size().as_vec2()).as_uvec2().min(mask.size() - 1);
                    f32::from(mask.sample(at.x, at.y).unwrap_or_default()) / f32::from(u16::MAX)
                }
            };
            if random.f32() < share
                && spot.normal.y >= level
                && plants.altitudes.contains(&spot.point.y)
            {
                let Picture { uvs: [low, high], aspect } =
                    pictures[random.u32(..pictures.len() as u32) as usize];
                let (shortest, tallest) = (*plants.heights.start(), *plants.heights.end());
                let rank = f32::from(random.u8(..)) / 255.0;
                sprites.push(Sprite {
                    root: spot.point,
                    size: Vec2::new(aspect, 1.0) * (shortest + (tallest - shortest) * random.f32()),
                    anchor: SUNK,
                    color: plants.tints[0].lerp(plants.tints[1], random.f32()).with_alpha(rank),
                    normal: Some(spot.shading),
                    uvs: if random.bool() {
                        [low, high]
                    } else {
                        [low.with_x(high.x), high.with_x(low.x)]
                    },
                });
            }
        });
        sprites.sort_unstable_by(|a, b| a.color.a.total_cmp(&b.color.a));
        sprites.truncate(MAX_SPRITES);
    }
}

impl Field {
    /// The same plants on its ground as that lies now.
    fn levelled(&self, to_world: &Mat3) -> Option<Self> {
        let mut field = Self { ground: self.ground.levelled(to_world)?, ..self.clone() };
        let in_range = field.plants.in_range(field.ground.bounds.size().xz());
        field.plants.density *= 1f32.min(MAX_PLANTS_IN_RANGE / in_range);
        Some(field)
    }

    /// The viewer is in the ground's level space.
    fn collect_cells(&self, viewer: &Viewer, grown: &mut Grown, items: &mut Vec<DrawItem>) {
        grown.pictures_drawn += 1;
        let (eye, distance, reach) = (viewer.eye, self.plants.distance, self.reach);
        let thinning = Thinning { center: eye, start: distance / 4.0, end: distance };
        let sway = grown.gusts.sway(viewer, self.plants.flexibility);
        let [first, last] = [-distance, distance].map(|offset| {
            let within = (eye + offset - self.ground.bounds.min()).min(self.ground.bounds.size());
            (within.xz() / self.cell_side).as_uvec2().min(UVec2::splat(u32::MAX - 1))
        });
        for place in
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y)))
        {
            let room = self.room(place);
            if room.distance(eye) >= distance || !viewer.frustum.sees(&room.grown(reach)) {
                continue;
            }
            let found = self.cell(grown, place, eye);
            let Cell { mesh, last_drawn, .. } = &mut grown.cells[found];
            *last_drawn = grown.pictures_drawn;
            let share = mesh.bounds().map_or(0.0, |roots| thinning.share_at(roots.distance(eye)));
            let count = mesh.geometry().colors().partition_point(|corner| corner.a < share) / 4;
            if count > 0 && billboards::is_seen(viewer, mesh, reach) {
                let sprite_batch = SpriteBatch {
                    sway,
                    thinning: Some(thinning),
                    ..SpriteBatch::new(count, BillboardMode::Along(Vec3::Y))
                };
                items.push(billboards::item(viewer, mesh, &self.material, sprite_batch));
            }
        }
    }
}

impl Renderable for Field {
    fn collect(&self, viewer: &Viewer, cache: &mut DrawCache, items: &mut Vec<DrawItem>) {
        // The first is there once its node has been scaled or tilted.
        let (levelled, grown) = cache.get_or(<(Option<Self>, Grown)>::default);
        let to_world = &viewer.to_world.matrix3;
        if !levelled.as_ref().unwrap_or(self).ground.suits(to_world) {
            let Some(field) = self.levelled(to_world) else { return };
            (*levelled, *grown) = (Some(field), Grown::default());
        }
        let field = levelled.as_ref().unwrap_or(self);
        match &field.ground.levelling {
            Some(levelling) => field.collect_cells(&viewer.within(levelling), grown, items),
            None => field.collect_cells(viewer, grown, items),
        }
    }

    fn can_cast_shadow(&self) -> bool {
        true
    }

    fn variants(&self, items: &mut Vec<DrawItem>) {
        let (sway, thinning) =
            ((self.plants.flexibility > 0.0).then(Default::default), Some(Thinning::default()));
        let sprite_batch =
            SpriteBatch { sway, thinning, ..SpriteBatch::new(1, BillboardMode::Along(Vec3::Y)) };
        items.push(billboards::variant(
            Topology::Triangles,
            Some(Vec3::Y),
            &self.material,
            sprite_batch,
        ));
    }
}

impl Component for Field {
    fn noun(&self) -> &'static str {
        "vegetation"
    }
}

//! Vegetation in a scene: its plants and its ground, divided into a grid of cells.

use super::atlas::{self, AtlasRegion};
use super::cells::Cells;
use super::ground::Ground;
use super::{MAX_PLANTS_IN_RANGE, Vegetation};
use crate::effects::billboards;
use crate::graphics::{BillboardMode, MAX_SPRITES, SpriteBatch, Thinning};
use crate::scene::{Component, DrawCache, DrawItem, Renderable, Viewer};
use crate::{Bounds, Color, Material, Result, Topology};
use glam::{Mat3, UVec2, Vec2, Vec3, Vec3Swizzles};

#[derive(Clone, Debug)]
pub(super) struct Field {
    pub plants: Vegetation,
    pub pictures: Vec<AtlasRegion>,
    pub material: Material,
    pub ground: Ground,
    pub cell_side: f32,
    /// How far a plant can reach from its root.
    pub reach: f32,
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

    pub fn corners(&self, place: UVec2) -> [Vec2; 2] {
        [place, place + 1].map(|at| self.ground.bounds.min().xz() + at.as_vec2() * self.cell_side)
    }

    /// The box that a cell's roots would lie in.
    pub fn room(&self, place: UVec2) -> Bounds {
        let ([low, high], bounds) = (self.corners(place), self.ground.bounds);
        Bounds::new(
            Vec3::new(low.x, bounds.min().y, low.y),
            Vec3::new(high.x, bounds.max().y, high.y).min(bounds.max()),
        )
    }

    /// The same plants on its ground as that lies now.
    fn levelled(&self, to_world: &Mat3) -> Option<Self> {
        let mut field = Self { ground: self.ground.levelled(to_world)?, ..self.clone() };
        let in_range = field.plants.in_range(field.ground.bounds.size().xz());
        field.plants.density *= 1f32.min(MAX_PLANTS_IN_RANGE / in_range);
        Some(field)
    }

    /// One of the kind that it draws.
    pub fn sprite_batch(&self) -> SpriteBatch {
        let (sway, thinning) =
            ((self.plants.flexibility > 0.0).then(Default::default), Some(Thinning::default()));
        SpriteBatch { sway, thinning, ..SpriteBatch::new(1, BillboardMode::Along(Vec3::Y)) }
    }
}

impl Renderable for Field {
    fn collect(&self, viewer: &Viewer, cache: &mut DrawCache, items: &mut Vec<DrawItem>) {
        let cells = cache.workshop_or(|| Cells::new(self.clone()));
        let to_world = &viewer.to_world.matrix3;
        if !cells.field.ground.suits(to_world) {
            let Some(field) = self.levelled(to_world) else { return };
            *cells = Cells::new(field);
        }
        match cells.field.ground.levelling {
            Some(levelling) => cells.collect(&viewer.within(&levelling), items),
            None => cells.collect(viewer, items),
        }
    }

    fn can_cast_shadow(&self) -> bool {
        true
    }

    fn variants(&self, items: &mut Vec<DrawItem>) {
        let sprite_batch = self.sprite_batch();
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

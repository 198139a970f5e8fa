//! Grows one cell's plants, a slice at a time.

use super::Mask;
use super::atlas::AtlasRegion;
use super::field::Field;
use super::ground::{Scattering, Spot, fraction};
use crate::graphics::{MAX_SPRITES, Sprite};
use crate::scene::WorkBudget;
use crate::{Geometry, Topology};
use fastrand::Rng;
use glam::{UVec2, Vec2, Vec3Swizzles};

/// How much of a picture is under the root, so that it does not stand on a corner on a slope.
const SUNK: f32 = 0.05;

const PLANTING_WORK: usize = 400;
const LAYING_WORK: usize = 550;
/// Checking, packing and uploading a plant's four vertices.
const HANDLING_WORK: usize = 1100;

/// Keeps its memory from cell to cell.
#[derive(Debug)]
pub(super) struct Growth {
    job: Option<Job>,
    plants: Vec<(u8, Sprite)>,
    /// Places in `plants`, lowest rank first, so that a far cell draws only the start of its mesh.
    order: Vec<u32>,
    geometry: Geometry,
}

#[derive(Debug)]
struct Job {
    place: UVec2,
    random: Rng,
    /// `None` once every plant has its spot.
    scattering: Option<Scattering>,
    /// The cosine of the steepest slope.
    level: f32,
}

impl Default for Growth {
    fn default() -> Self {
        let geometry = Geometry::new(Topology::Triangles, []);
        Self { job: None, plants: Vec::new(), order: Vec::new(), geometry }
    }
}

impl Growth {
    pub fn place(&self) -> Option<UVec2> {
        self.job.as_ref().map(|job| job.place)
    }

    /// Drops any cell that it was growing.
    pub fn begin(&mut self, field: &Field, place: UVec2) {
        let number = u64::from(place.x) << 32 | u64::from(place.y);
        let seed = Rng::with_seed(field.plants.seed).u64(..) ^ Rng::with_seed(!number).u64(..);
        self.job = Some(Job {
            place,
            random: Rng::with_seed(seed),
            scattering: Some(Scattering::new(field.corners(place), field.plants.density)),
            level: libm::cosf(field.plants.max_slope.clamp(0.0, 2.0)),
        });
        self.plants.clear();
        self.geometry.clear();
    }

    /// Gives the cell once it is whole, and the budget also has room for its upload.
    pub fn go_on(
        &mut self,
        field: &Field,
        budget: &mut WorkBudget,
    ) -> Option<(UVec2, &mut Geometry)> {
        let Job { random, scattering, level, .. } = self.job.as_mut()?;
        while let Some(spots) = scattering {
            if budget.is_spent() {
                return None;
            }
            let is_over = !spots.step(&field.ground, random, budget, |spot, random, budget| {
                if let Some(plant) = plant(field, &spot, *level, random) {
                    self.plants.push(plant);
                    budget.spend(PLANTING_WORK);
                }
            });
            if is_over {
                *scattering = None;
                sort_by_rank(&self.plants, &mut self.order);
                self.order.truncate(MAX_SPRITES);
            }
        }
        for &next in &self.order[self.geometry.positions().len() / 4..] {
            if budget.is_spent() {
                return None;
            }
            self.plants[next as usize].1.add_to(&mut self.geometry);
            budget.spend(LAYING_WORK);
        }
        let is_done = budget.try_spend((self.order.len() + 20) * HANDLING_WORK);
        self.job.take_if(|_| is_done).map(|job| (job.place, &mut self.geometry))
    }
}

/// With its rank, if one grows there.
fn plant(field: &Field, spot: &Spot, level: f32, random: &mut Rng) -> Option<(u8, Sprite)> {
    let (plants, pictures, bounds) = (&field.plants, &field.pictures, field.ground.bounds);
    let share = match &plants.mask {
        None => 1.0,
        Some(Mask::Function(mask)) => mask(spot.point.xz()),
        Some(Mask::Image(mask)) => {
            let across = (spot.point - bounds.min()).xz() / bounds.size().xz();
            let at = (across * mask.size().as_vec2()).as_uvec2().min(mask.size() - 1);
            f32::from(mask.sample(at.x, at.y).unwrap_or_default()) / f32::from(u16::MAX)
        }
    };
    let is_fit = spot.normal.y >= level && plants.altitudes.contains(&spot.point.y);
    (fraction(random) < share && is_fit).then(|| {
        let AtlasRegion { uvs: [low, high], aspect } =
            pictures[random.u32(..pictures.len() as u32) as usize];
        let (shortest, tallest) = (*plants.heights.start(), *plants.heights.end());
        let rank = random.u8(..);
        let sprite = Sprite {
            root: spot.point,
            size: Vec2::new(aspect, 1.0) * (shortest + (tallest - shortest) * fraction(random)),
            anchor: SUNK,
            color: (plants.tints[0].lerp(plants.tints[1], fraction(random)))
                .with_alpha(f32::from(rank) / 255.0),
            normal: Some(spot.shading),
            uvs: if random.bool() { [low, high] } else { [low.with_x(high.x), high.with_x(low.x)] },
        };
        (rank, sprite)
    })
}

/// A counting sort, since it has to be quick enough to do in one go.
fn sort_by_rank(plants: &[(u8, Sprite)], order: &mut Vec<u32>) {
    let mut next = [0; 257];
    plants.iter().for_each(|&(rank, _)| next[usize::from(rank) + 1] += 1);
    (1..next.len()).for_each(|rank| next[rank] += next[rank - 1]);
    order.resize(plants.len(), 0);
    for (&(rank, _), place) in plants.iter().zip(0..) {
        order[next[usize::from(rank)]] = place;
        next[usize::from(rank)] += 1;
    }
}

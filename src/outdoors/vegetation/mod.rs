//! Grass and trees, scattered over a terrain or a mesh.

mod atlas;
mod cells;
mod field;
mod ground;
mod growth;
#[cfg(test)]
pub(super) mod tests;

use super::{Heightmap, pictures};
use crate::{AlphaMode, Color, Error, ErrorKind, Keep, NodeId, NodeMut, Result, Scene, Texture};
use field::Field;
use glam::Vec2;
use ground::Ground;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The most plants that may stand within drawing distance at once.
const MAX_PLANTS_IN_RANGE: f32 = 500_000.0;

/// What to scatter, and where. Plants grow upright, and lengths are in the world's metres, however the
/// ground's node is scaled or stood up. Places are measured from that node's origin, and turn with it.
///
/// Plants are made a cell at a time as the camera nears them, all round it, always the same for one seed, so a
/// ground of any size costs only what is within the drawing distance.
///
/// ```
/// use palmlight::outdoors::{Heightmap, Terrain, Vegetation};
/// use palmlight::{Scene, Vec3};
///
/// let mut scene = Scene::new();
/// let hills = Terrain::new(&Heightmap::noise(65, 65, 1)?, Vec3::new(128.0, 12.0, 128.0))?;
/// let hills = scene.add_terrain(&hills).id();
/// scene.add_vegetation(&Vegetation::grass().with_density(4.0), hills)?;
/// scene.add_vegetation(&Vegetation::trees().with_altitudes(0.0..=8.0), hills)?;
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Vegetation {
    images: Vec<Texture>,
    heights: RangeInclusive<f32>,
    tints: [Color; 2],
    density: f32,
    max_slope: f32,
    altitudes: RangeInclusive<f32>,
    mask: Option<Mask>,
    distance: f32,
    flexibility: f32,
    alpha_mode: AlphaMode,
    seed: u64,
}

#[derive(Clone)]
enum Mask {
    Image(Heightmap),
    Function(Arc<dyn Fn(Vec2) -> f32 + Send + Sync>),
}

impl fmt::Debug for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Mask")
    }
}

impl Vegetation {
    /// Plants that each show one of these pictures, in its own proportions. Repeat a picture to
    /// make it more common.
    pub fn new(images: &[Texture]) -> Self {
        Self {
            images: images.into(),
            heights: 0.8..=1.2,
            tints: [Color::gray(0.85), Color::WHITE],
            density: 1.0,
            max_slope: 0.6,
            altitudes: f32::MIN..=f32::MAX,
            mask: None,
            distance: 40.0,
            flexibility: 0.5,
            alpha_mode: AlphaMode::TwoPass,
            seed: 0,
        }
    }

    /// Meadow grass with a few flowers.
    pub fn grass() -> Self {
        let tufts =
            [(1, None), (2, None), (3, Some(Color::WHITE)), (4, Some(Color::hex(0xf4d838)))];
        let tufts = tufts.map(|(seed, bloom)| pictures::grass(seed, bloom));
        let images = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2, 3].map(|tuft| tufts[tuft].clone());
        let tints = [Color::rgb(0.82, 0.92, 0.8), Color::rgb(1.0, 1.0, 0.9)];
        Self {
            heights: 0.35..=0.7,
            tints,
            density: 7.0,
            distance: 36.0,
            flexibility: 0.9,
            ..Self::new(&images)
        }
    }

    /// Conifers and broadleaved trees.
    pub fn trees() -> Self {
        let images = [pictures::conifer(1), pictures::conifer(2), pictures::broadleaf(3)];
        let tints = [Color::rgb(0.75, 0.88, 0.85), Color::rgb(1.0, 1.0, 0.85)];
        Self {
            heights: 7.0..=13.0,
            tints,
            density: 0.003,
            distance: 600.0,
            flexibility: 0.1,
            ..Self::new(&images)
        }
    }

    /// Sets how tall plants are.
    #[must_use]
    pub fn with_heights(self, heights: RangeInclusive<f32>) -> Self {
        Self { heights, ..self }
    }

    /// Tints each plant with a colour between these two.
    #[must_use]
    pub fn with_tints(self, one: Color, other: Color) -> Self {
        Self { tints: [one, other], ..self }
    }

    /// Sets how many plants there are to a square metre, seen from above.
    #[must_use]
    pub fn with_density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Leaves ground bare that is steeper than this, in radians.
    #[must_use]
    pub fn with_max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Leaves ground bare whose height is outside this range.
    #[must_use]
    pub fn with_altitudes(self, altitudes: RangeInclusive<f32>) -> Self {
        Self { altitudes, ..self }
    }

    /// Thins the plants by an image laid over the whole ground, top row at -Z. Black is bare.
    #[must_use]
    pub fn with_mask(self, mask: &Heightmap) -> Self {
        Self { mask: Some(Mask::Image(mask.clone())), ..self }
    }

    /// Thins the plants by a function of X and Z. Zero is bare, and 1 the full density.
    #[must_use]
    pub fn with_mask_fn(self, mask: impl Fn(Vec2) -> f32 + Send + Sync + 'static) -> Self {
        Self { mask: Some(Mask::Function(Arc::new(mask))), ..self }
    }

    /// Sets how far away the last plants shrink to nothing. Thinning starts at a quarter of that,
    /// so an infinite distance draws them all.
    #[must_use]
    pub fn with_distance(self, distance: f32) -> Self {
        Self { distance, ..self }
    }

    /// Sets how far a gale bends them, as a share of their height, up to 2.
    #[must_use]
    pub fn with_flexibility(self, flexibility: f32) -> Self {
        Self { flexibility: 2f32.min(flexibility.max(0.0)), ..self }
    }

    /// Sets how edges are drawn. [`AlphaMode::Cutout`] costs half of the usual two passes.
    #[must_use]
    pub fn with_alpha_mode(self, alpha_mode: AlphaMode) -> Self {
        Self { alpha_mode, ..self }
    }

    /// Chooses another scattering. Two vegetations on one ground never get the same.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The most plants that can be within drawing distance, on a ground of this size.
    fn in_range(&self, ground: Vec2) -> f32 {
        ground.min(Vec2::splat(self.distance * 2.0)).element_product() * self.density
    }

    fn check(&self, ground: Vec2) -> Result<()> {
        let Self { density, distance, .. } = *self;
        let heights = [*self.heights.start(), *self.heights.end()];
        if !heights.iter().chain([&density]).all(|value| (0.0..1e6).contains(value))
            || !(0.01..).contains(&distance)
        {
            let cause = format!(
                "the vegetation has density {density}, distance {distance} and heights {heights:?}"
            );
            return Err(Error::argument(
                cause,
                "give it a distance above zero, and finite figures of zero or more",
            ));
        }
        let in_range = self.in_range(ground);
        if in_range > MAX_PLANTS_IN_RANGE {
            let cause = format!(
                "{in_range:.0} plants would be in range, past the limit of {MAX_PLANTS_IN_RANGE}"
            );
            return Err(Error::new(
                ErrorKind::TooLarge,
                cause,
                "lower the density or the distance",
            ));
        }
        Ok(())
    }
}

impl Scene {
    /// Scatters plants over a node: its terrain, or else the meshes that it and the nodes beneath it
    /// have now. The new node is a child of that one, and so moves with it.
    pub fn add_vegetation(
        &mut self,
        vegetation: &Vegetation,
        ground: NodeId,
    ) -> Result<NodeMut<'_>> {
        let surface = Ground::of(self, ground)?;
        let size = surface.bounds.size();
        vegetation.check(Vec2::new(size.x, size.z))?;
        let mut field = Field::new(vegetation.clone(), surface)?;
        let others = self.node(ground).children().filter_map(|child| self.component(child.id()));
        field.part_from(&Vec::from_iter(others));
        let mut node = self.add_component(field);
        node.set_parent(ground, Keep::Local)?;
        Ok(node)
    }
}

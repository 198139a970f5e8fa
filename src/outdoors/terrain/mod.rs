//! Terrain: a heightmap with a size in metres and a look, and the queries that a game asks of it.

mod chunks;
mod colors;
mod detail;
mod deviations;
mod field;
mod focus;
mod mesher;
mod node;
mod order;
mod pins;
mod pool;
mod skyline;
#[cfg(test)]
mod tests;

use super::Heightmap;
use crate::{Bounds, Color, Combine, Error, Layer, LayerSlot, Material, Ray, Result, Texture};
pub use colors::TerrainColors;
use deviations::Deviations;
use field::Field;
use focus::Focus;
use glam::{Vec2, Vec3};
use std::sync::Arc;

/// Wider cells are drawn in parts near the camera, because Mesa's ES 1.1 gets the fog wrong on a
/// large triangle that reaches behind it.
const WIDEST_STEP: f32 = 3.0;
const SIDES: std::ops::RangeInclusive<f32> = 1e-3..=1e7;

/// A landscape, for [`Scene::add_terrain`](crate::Scene::add_terrain). Cloning one is cheap.
/// Its queries are in its own space, and agree with the full-detail triangles.
///
/// ```
/// use palmlight::Vec3;
/// use palmlight::outdoors::{Heightmap, Terrain};
///
/// let ramp = Heightmap::from_fn(2, 2, |x, _| x as f32)?;
/// let terrain = Terrain::new(&ramp, Vec3::new(100.0, 20.0, 100.0))?;
/// assert_eq!(terrain.height_at(0.0, 0.0), Some(10.0));
/// assert_eq!(terrain.height_at(51.0, 0.0), None);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Terrain {
    field: Arc<Field>,
    deviations: Arc<Deviations>,
    colors: Arc<TerrainColors>,
    material: Material,
    /// The metres that the detail texture covers.
    tile: f32,
    tolerance: f32,
    steps_a_cell: u32,
}

impl Terrain {
    /// A terrain of this size in metres, centred on the origin in X and Z. Black is at height 0 and
    /// white at `size.y`. The heightmap's top row is at -Z.
    pub fn new(heightmap: &Heightmap, size: Vec3) -> Result<Self> {
        if !(SIDES.contains(&size.x)
            && SIDES.contains(&size.z)
            && (0.0..=*SIDES.end()).contains(&size.y))
        {
            let remedy = "give X and Z from a millimetre, and Y from zero, up to 10,000 km";
            return Err(Error::argument(format!("a terrain cannot measure {size} metres"), remedy));
        }
        let field = Field::new(heightmap, size);
        let steps = (field.cell.max_element() / WIDEST_STEP).ceil().min(256.0) as u32;
        Ok(Self {
            deviations: Arc::new(Deviations::new(&field)),
            field: Arc::new(field),
            colors: Arc::default(),
            material: detailed(&colors::grain()?),
            tile: 6.0,
            tolerance: 2.0,
            steps_a_cell: steps.next_power_of_two(),
        })
    }

    /// Sets the colours, in place of [`TerrainColors::EARTH`].
    #[must_use]
    pub fn with_colors(self, colors: TerrainColors) -> Self {
        Self { colors: Arc::new(colors), ..self }
    }

    /// Tiles a texture over the ground, at a millimetre a tile or more. Mid grey changes nothing.
    #[must_use]
    pub fn with_detail(self, texture: &Texture, metres_a_tile: f32) -> Self {
        Self { material: detailed(texture), tile: metres_a_tile.max(*SIDES.start()), ..self }
    }

    /// Sets the height in pixels of the bumps that may be left out. It starts at 2, and 0 draws
    /// every triangle. In a picture of over 24,000 triangles, it is trebled under the skyline.
    #[must_use]
    pub fn with_tolerance(self, pixels: f32) -> Self {
        Self { tolerance: 1000f32.min(pixels.max(0.0)), ..self }
    }

    /// The box around the surface.
    pub fn bounds(&self) -> Bounds {
        self.field.bounds(self.field.root())
    }

    /// The height of the ground, or `None` beyond the edges.
    pub fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        Some(self.field.height(self.field.place(x, z)?))
    }

    /// The upward unit normal of the triangle there.
    pub fn normal_at(&self, x: f32, z: f32) -> Option<Vec3> {
        Some(self.field.face_normal(self.field.place(x, z)?))
    }

    /// The colour of the ground, before light and the detail texture.
    pub fn color_at(&self, x: f32, z: f32) -> Option<Color> {
        Some(self.color(self.height_at(x, z)?, self.smooth_normal_at(x, z)))
    }

    /// How far along a ray the ground is, from above or below.
    pub fn cast(&self, ray: Ray) -> Option<f32> {
        let is_sound = ray.origin().is_finite() && ray.direction() != Vec3::ZERO;
        is_sound.then(|| self.field.cast(ray, self.field.root()))?
    }

    /// The heightmap, and the size in metres that it is stretched to.
    #[cfg(feature = "physics")]
    pub(crate) fn samples(&self) -> (&Heightmap, Vec3) {
        (&self.field.map, self.field.size)
    }

    /// The normal that lights the ground. Beyond the edges it is that of the nearest point.
    fn smooth_normal_at(&self, x: f32, z: f32) -> Vec3 {
        self.field.smooth_normal(self.field.nearest_place(Vec2::new(x, z)), 1)
    }

    /// The height, the triangle's normal and the normal that lights the ground, for less than three queries.
    pub(crate) fn surface_at(&self, x: f32, z: f32) -> Option<(f32, [Vec3; 2])> {
        Some(self.field.surface(self.field.place(x, z)?))
    }

    fn color(&self, height: f32, normal: Vec3) -> Color {
        self.colors.at(height / self.field.size.y.max(f32::MIN_POSITIVE), normal)
    }

    /// The longer side of the smallest triangles' square, in the world's metres.
    fn step(&self, focus: &Focus) -> f32 {
        let cell = self.field.cell;
        focus.width(Vec3::new(cell.x, 0.0, cell.y)) / self.steps_a_cell as f32
    }
}

fn detailed(texture: &Texture) -> Material {
    let layer = Layer::new(texture).with_combine(Combine::Detail);
    Material::lit(Color::WHITE).finely_meshed().with_layer(LayerSlot::First, layer)
}

//! Terrain, vegetation, wind, particles, trails, sky and weather. Each is added to a scene as a node, and
//! [`Scene::animate`](crate::Scene::animate) brings it to life.

mod heightmap;
mod pictures;
mod sky;
mod terrain;
#[cfg(test)]
mod tests;
mod vegetation;

pub use crate::effects::{Billboards, EmissionVolume, Emitter, Facing, Trail};
pub use crate::scene::Wind;
pub use heightmap::Heightmap;
pub use sky::{Palette, Sky, Tones, Weather};
pub use terrain::{Terrain, TerrainColors};
pub use vegetation::Vegetation;

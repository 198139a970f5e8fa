//! Terrain, vegetation, wind, particles, sky and weather.

pub use crate::scene::Wind;

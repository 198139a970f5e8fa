//! Reads `KHR_lights_punctual`. Its lights are in lux and candela, and Palmlight has no exposure,
//! so intensities are normalised by the file's own lights.

use super::document::Document;
use super::materials::from_linear;
use super::{item, known};
use crate::{Light, Result};
use glam::Vec3;
use gltf::json::extensions::scene::khr_lights_punctual::{self as punctual, Type};
use gltf::json::{Index, validation::Checked};
use std::f32::consts::FRAC_PI_4;

/// Blender writes a watt as this many lumens.
const LUMENS_A_WATT: f32 = 683.0;
/// In candela: a little under a watt of Blender's.
pub(super) const FAINTEST_LAMP: f32 = 50.0;

pub(super) struct Lights<'a> {
    all: &'a [punctual::Light],
    /// The lux that shows a surface in its own colour.
    pub white: f32,
}

impl<'a> Lights<'a> {
    pub fn new(document: &'a Document) -> Self {
        let least = if document.is_from_blender() { FAINTEST_LAMP } else { LUMENS_A_WATT };
        Self::with_factors_below(document, least)
    }

    /// If every intensity is below `least`, they are taken for plain factors.
    pub fn with_factors_below(document: &'a Document, least: f32) -> Self {
        let all = document.lights();
        let brightest = |lights: &mut dyn Iterator<Item = &punctual::Light>| {
            lights.map(|light| light.intensity).fold(0.0, f32::max)
        };
        let sun = brightest(
            &mut all.iter().filter(|light| light.type_ == Checked::Valid(Type::Directional)),
        );
        // Exporters that do not keep to the units write small plain factors.
        let without_sun = if brightest(&mut all.iter()) < least { 1.0 } else { LUMENS_A_WATT };
        Self { all, white: if sun > 0.0 { sun } else { without_sun } }
    }

    pub fn get(&self, index: Index<punctual::Light>) -> Result<Light> {
        let source = item(self.all, index, "light")?;
        let strength = (source.intensity / self.white).max(0.0);
        // At five times its reach, a lamp is down to a twenty-sixth.
        let reach = strength.sqrt().min(source.range.map_or(f32::INFINITY, |range| range / 5.0));
        let (light, brightness) = match known(&source.type_, "light type")? {
            Type::Directional => (Light::sun(Vec3::NEG_Z), strength),
            Type::Point => (Light::point(reach), 1.0),
            Type::Spot => {
                let angle = source.spot.as_ref().map_or(FRAC_PI_4, |spot| spot.outer_cone_angle);
                (Light::spot(Vec3::NEG_Z, angle, reach), 1.0)
            }
        };
        Ok(light.with_color(from_linear((Vec3::from(source.color) * brightness).extend(1.0))))
    }
}

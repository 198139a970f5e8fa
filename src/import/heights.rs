//! Decodes an image's first channel, for heightmaps.

use super::budget::Budget;
use super::images::{self, SizeCheck};
use crate::{Loader, Result};
use glam::UVec2;
use std::path::Path;

/// The size, and the samples in 16 bits.
type Heights = (UVec2, Vec<u16>);

impl Loader {
    pub(crate) fn heights(&self, path: &Path, check: SizeCheck) -> Result<Heights> {
        self.with_file(path, |bytes, budget| first_channel(bytes, check, budget))
    }

    pub(crate) fn heights_from_bytes(&self, bytes: &[u8], check: SizeCheck) -> Result<Heights> {
        first_channel(bytes, check, &mut self.budget())
    }
}

fn first_channel(bytes: &[u8], check: SizeCheck, budget: &mut Budget) -> Result<Heights> {
    let raster = images::decode(bytes, check, 0, budget)?.upright(budget)?;
    budget.reserve_for::<u16>(raster.size.element_product() as usize)?;
    Ok((raster.size, raster.first_channel()))
}

//! Reads cooked files. `docs/cooking.md` gives the format, and `import/cook` writes it.

mod fields;
mod images;
mod meshes;
mod model;

use super::budget::Budget;
use super::origin::Origin;
use super::{Draft, Input};
use crate::scene::{Interpolation, Property};
use crate::{Combine, UvSource};
use crate::{Error, ErrorKind, Filter, Mipmaps, Result, Sides, Texture, Topology, Wrap};
use fields::Fields;
#[cfg(feature = "cook")]
pub(super) use meshes::{UV_STEPS, attributes};

pub(super) const SIGNATURE: &[u8; 8] = b"\x89PLC\r\n\x1a\n";
pub(super) const VERSION: u32 = 1;
/// The signature, the version, the file's length, and a checksum of all that follows.
pub(super) const HEADER_BYTES: usize = 20;
/// Stands for an absent number.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asset {
    Model,
    Texture,
}

// A value is stored as its place in one of these, so each can only be added to.
pub(super) const ASSETS: [Asset; 2] = [Asset::Model, Asset::Texture];
pub(super) const TOPOLOGIES: [Topology; 3] =
    [Topology::Triangles, Topology::Lines, Topology::Points];
pub(super) const WRAPS: [Wrap; 3] = [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp];
pub(super) const FILTERS: [Filter; 2] = [Filter::Nearest, Filter::Linear];
pub(super) const MIPMAPS: [Mipmaps; 3] = [Mipmaps::Off, Mipmaps::Nearest, Mipmaps::Linear];
pub(super) const SIDES: [Sides; 3] = [Sides::Front, Sides::Back, Sides::Both];
pub(super) const UV_SOURCES: [UvSource; 4] =
    [UvSource::First, UvSource::Second, UvSource::Screen, UvSource::SphereMap];
pub(super) const COMBINES: [Combine; 4] =
    [Combine::Multiply, Combine::Detail, Combine::Add, Combine::Decal];
pub(super) const PROPERTIES: [Property; 4] =
    [Property::Position, Property::Rotation, Property::Scale, Property::MorphWeights];
pub(super) const INTERPOLATIONS: [Interpolation; 3] =
    [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic];

/// Also if it is cut short within the signature, once that differs from a PNG's.
pub(super) fn is_cooked(start: &[u8]) -> bool {
    start.starts_with(&SIGNATURE[..4])
}

fn damaged(cause: &str) -> Error {
    Error::new(
        ErrorKind::InvalidData,
        format!("the cooked file is damaged: {cause}"),
        "copy it again, or cook its source again",
    )
}

/// A file whose checksum is right.
struct Sections<'a> {
    file: &'a [u8],
    origin: Option<Origin>,
    all: Vec<&'a [u8]>,
}

impl<'a> Sections<'a> {
    fn of(
        file: &'a [u8],
        origin: Option<Origin>,
        wanted: Asset,
        budget: &mut Budget,
    ) -> Result<Self> {
        let mut fields = Fields(file);
        if fields.bytes(SIGNATURE.len())? != SIGNATURE {
            return Err(damaged("its signature has been changed, as by a copy in text mode"));
        }
        let (version, length, checksum) = (fields.word()?, fields.word()? as usize, fields.word()?);
        if version > VERSION {
            let cause = format!(
                "it was cooked in version {version} of the format, and this build reads up to {VERSION}"
            );
            return Err(Error::new(
                ErrorKind::Unsupported,
                cause,
                "cook it with the Palmlight that the game is built on",
            ));
        }
        if length != file.len() {
            let what = if length > file.len() { "it is truncated" } else { "it is too long" };
            return Err(damaged(&format!("{what}: {} bytes, not {length}", file.len())));
        }
        if version == 0 || checksum != crc32fast::hash(&file[HEADER_BYTES..]) {
            return Err(damaged("its checksum is wrong"));
        }
        if fields.one_of(&ASSETS)? != wanted {
            let [is, call] =
                if wanted == Asset::Model { ["texture", "Texture"] } else { ["model", "Model"] };
            return Err(Error::new(
                ErrorKind::InvalidData,
                format!("this is a cooked {is}"),
                format!("use `{call}::load`"),
            ));
        }
        let all = fields.list(budget, |fields, _| fields.counted())?;
        Ok(Self { file, origin, all })
    }

    fn get(&self, number: usize) -> Result<Fields<'a>> {
        self.all
            .get(number)
            .map(|it| Fields(it))
            .ok_or_else(|| damaged("it names a section that it lacks"))
    }

    /// It leads to the others.
    fn last(&self) -> usize {
        self.all.len().wrapping_sub(1)
    }

    /// `part` lies within the file.
    fn origin_of(&self, part: &[u8]) -> Option<Origin> {
        Some(self.origin.as_ref()?.after((part.as_ptr().addr() - self.file.as_ptr().addr()) as u64))
    }
}

pub(super) fn read_model(input: Input, draft: &mut Draft) -> Result<()> {
    let origin = input.origin.clone();
    let file = input.read_all(&mut draft.budget, |read| draft.progress.reach(read * 0.8))?;
    model::read(&Sections::of(&file, origin, Asset::Model, &mut draft.budget)?, draft)?;
    draft.budget.free(file);
    Ok(())
}

pub(super) fn read_texture(
    file: &[u8],
    origin: Option<Origin>,
    budget: &mut Budget,
) -> Result<Texture> {
    let sections = Sections::of(file, origin, Asset::Texture, budget)?;
    Ok(Texture::new(images::read(&sections, sections.last(), budget)?.into()))
}

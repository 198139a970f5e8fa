//! Reads glTF 2.0 and GLB. The `gltf` crate only parses: its validation and its readers panic on
//! some damaged files, so every index and range is checked here, where it is used.

mod accessor;
mod animations;
mod baked;
mod buffers;
mod deformations;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod extensions;
mod hierarchy;
mod instancing;
#[cfg(feature = "cook")]
pub(super) mod level;
mod lights;
mod materials;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod nodes;
mod primitive;
mod text;

use super::origin::Origin;
use super::{Draft, Input, damaged};
use crate::Result;
use document::Document;
use gltf::json::{Index, validation::Checked};

/// How much of a load reading the file is taken to be.
const READING_SHARE: f32 = 0.2;

pub(super) fn read(input: Input, draft: &mut Draft) -> Result<()> {
    let origin = input.origin.clone();
    let file =
        input.read_all(&mut draft.budget, |read| draft.progress.reach(read * READING_SHARE))?;
    let document = open(file, origin, draft)?;
    baked::read(&document, draft)?;
    let primitives: usize = document.meshes.iter().map(|mesh| mesh.primitives.len()).sum();
    draft.progress.plan(primitives + document.images.len() + document.animations.len());
    let model_indices = nodes::read(&document, draft)?;
    animations::read(&document, &model_indices, draft)
}

/// With its buffers loaded and decompressed.
fn open(file: Vec<u8>, origin: Option<Origin>, draft: &mut Draft) -> Result<Document> {
    let (mut document, embedded) = Document::parse(file, origin, &mut draft.budget)?;
    extensions::check(&document, draft)?;
    document.load_buffers(embedded, draft)?;
    #[cfg(feature = "meshopt")]
    meshopt::decompress(&mut document, &mut draft.budget)?;
    #[cfg(feature = "draco")]
    draco::decompress(&mut document, &mut draft.budget)?;
    Ok(document)
}

/// The item that an index from the file names.
fn item<'a, T, I>(list: &'a [T], index: Index<I>, what: &str) -> Result<&'a T> {
    let (index, count) = (index.value(), list.len());
    list.get(index)
        .ok_or_else(|| damaged(format!("{what} {index} is out of range: the file has {count}")))
}

fn known<T: Copy>(value: &Checked<T>, what: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(damaged(format!("the {what} is not one that glTF defines"))),
    }
}

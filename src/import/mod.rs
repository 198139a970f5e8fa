//! Reads models and images from files. A damaged file gives an error that names it and the cause,
//! and whatever is left out gives a warning.

// Each format uses only a part of what they share.
#![cfg_attr(not(all(feature = "gltf", feature = "obj")), allow(dead_code))]

mod bake;
mod budget;
mod draft;
mod files;
#[cfg(feature = "gltf")]
mod gltf;
mod heights;
mod images;
mod instance;
mod locate;
mod model;
#[cfg(feature = "obj")]
mod obj;
mod progress;

use crate::{Error, ErrorKind, Result};
use draft::Draft;
use files::Input;
pub(crate) use heights::{first_channel, with_file};
pub(crate) use locate::find_asset;
pub use model::Model;
use std::path::{Path, PathBuf};

impl Model {
    /// Reads a `.gltf`, `.glb` or `.obj` file, and the files that it names. A relative path is
    /// looked for beside the executable, then in the working directory, and then, under
    /// `cargo run`, in the package's folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with_progress(path, |_| {})
    }

    /// As [`Model::load`], and tells `progress` how far it has come: from 0, rising, to 1.
    pub fn load_with_progress(path: impl AsRef<Path>, progress: impl FnMut(f32)) -> Result<Self> {
        let path = path.as_ref();
        let load = |found: PathBuf| {
            let input = Input::open(&found)?;
            let folder = found.parent().unwrap_or(&found).to_owned();
            Format::of_name(path)?.read(input, Draft::new(vec![folder], progress))
        };
        find_asset(path).and_then(load).map_err(|error| error.about(path.display()))
    }

    /// Reads the bytes of a GLB, glTF or OBJ file. The files that it names are looked for where
    /// [`Model::load`] looks.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (input, format) = (Input::new(bytes, bytes.len() as u64)?, Format::of_content(bytes));
        let model = format.read(input, Draft::new(locate::asset_folders(), |_| {}));
        model.map_err(|error| match format {
            Format::Gltf => error.about("glTF bytes"),
            Format::Obj => error.about("bytes that are not glTF, read as OBJ"),
        })
    }
}

#[derive(Clone, Copy)]
enum Format {
    Gltf,
    Obj,
}

impl Format {
    fn of_name(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "gltf" | "glb" => Ok(Self::Gltf),
            "obj" => Ok(Self::Obj),
            _ => Err(Error::new(
                ErrorKind::Unsupported,
                "the name does not end in .gltf, .glb or .obj",
                "export the model in one of these formats",
            )),
        }
    }

    /// OBJ has no signature.
    fn of_content(bytes: &[u8]) -> Self {
        match without_mark(bytes).trim_ascii_start() {
            [b'{', ..] | [b'g', b'l', b'T', b'F', ..] => Self::Gltf,
            _ => Self::Obj,
        }
    }

    fn read(self, input: Input, mut draft: Draft) -> Result<Model> {
        let reader: Result<fn(Input, &mut Draft) -> Result<()>> = match self {
            #[cfg(feature = "gltf")]
            Self::Gltf => Ok(gltf::read),
            #[cfg(not(feature = "gltf"))]
            Self::Gltf => Err(switched_off("gltf")),
            #[cfg(feature = "obj")]
            Self::Obj => Ok(obj::read),
            #[cfg(not(feature = "obj"))]
            Self::Obj => Err(switched_off("obj")),
        };
        reader?(input, &mut draft)?;
        Ok(draft.finish())
    }
}

/// Drops UTF-8's byte-order mark.
fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

#[cfg(not(all(feature = "gltf", feature = "obj")))]
fn switched_off(feature: &str) -> Error {
    let cause = format!("this build lacks the `{feature}` feature, which reads such files");
    Error::new(ErrorKind::Unsupported, cause, format!("build with `--features {feature}`"))
}

fn damaged(cause: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::InvalidData, cause, "copy or export the file again")
}

fn too_large(cause: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::TooLarge, cause, "simplify it, or split it into several files")
}

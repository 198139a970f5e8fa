//! Reads models and images from files. A damaged file gives an error that names it and the cause,
//! and whatever is left out gives a warning.

// Each format uses only a part of what they share.
#![cfg_attr(not(all(feature = "gltf", feature = "obj")), allow(dead_code))]

mod draft;
mod files;
#[cfg(feature = "gltf")]
mod gltf;
mod images;
mod instance;
mod model;
#[cfg(feature = "obj")]
mod obj;

use crate::{Error, ErrorKind, Result};
use draft::Draft;
pub use model::Model;
use std::path::Path;

impl Model {
    /// Reads a `.gltf`, `.glb` or `.obj` file, and the files that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        read(path).map(Draft::finish).map_err(|error| error.about(path.display()))
    }
}

fn read(path: &Path) -> Result<Draft> {
    let file = files::open(path)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let reader: Result<fn(std::fs::File, &mut Draft) -> Result<()>> = match extension.as_str() {
        #[cfg(feature = "gltf")]
        "gltf" | "glb" => Ok(gltf::read),
        #[cfg(not(feature = "gltf"))]
        "gltf" | "glb" => Err(switched_off("gltf")),
        #[cfg(feature = "obj")]
        "obj" => Ok(obj::read),
        #[cfg(not(feature = "obj"))]
        "obj" => Err(switched_off("obj")),
        _ => Err(Error::new(
            ErrorKind::Unsupported,
            "the name does not end in .gltf, .glb or .obj",
            "export the model in one of these formats",
        )),
    };
    let mut draft = Draft::new(path);
    reader?(file, &mut draft)?;
    Ok(draft)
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

//! Reads models, images and sounds from files. A damaged file gives an error that names it and the cause,
//! and whatever is left out gives a warning.

// Each format uses only a part of what they share.
#![cfg_attr(not(all(feature = "gltf", feature = "obj")), allow(dead_code))]

#[cfg(feature = "cook")]
mod bake;
mod budget;
#[cfg(feature = "cook")]
mod cook;
mod cooked;
mod derived;
mod draft;
#[cfg(feature = "cook")]
mod export;
mod files;
#[cfg(feature = "cook")]
mod glb;
#[cfg(feature = "gltf")]
mod gltf;
mod heights;
mod images;
mod instance;
mod json;
mod legacy;
mod loader;
mod locate;
mod measure;
mod model;
#[cfg(feature = "obj")]
mod obj;
mod origin;
mod prepare;
mod progress;
#[cfg(feature = "gltf")]
mod retarget;
mod shader;
#[cfg(feature = "audio")]
pub(crate) mod sound;

use crate::{Error, ErrorKind, Result};
#[cfg(feature = "cook")]
pub use bake::{Baked, Baker};
#[cfg(feature = "cook")]
pub use cook::{Cooked, Cooker};
use draft::Draft;
use files::Input;
pub use json::read_json;
pub use loader::Loader;
pub use locate::{find_asset, read_asset};
pub use model::Model;
use std::path::Path;

#[derive(Clone, Copy)]
enum Format {
    Gltf,
    Obj,
    Cooked,
}

impl Format {
    fn of_name(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "gltf" | "glb" => Ok(Self::Gltf),
            "obj" => Ok(Self::Obj),
            _ => Err(Error::new(
                ErrorKind::Unsupported,
                "the name does not end in .gltf, .glb or .obj",
                "import it into Blender, and export it as glTF",
            )),
        }
    }

    /// OBJ has no signature.
    fn of_content(bytes: &[u8]) -> Self {
        match without_bom(bytes).trim_ascii_start() {
            [b'{', ..] | [b'g', b'l', b'T', b'F', ..] => Self::Gltf,
            _ if cooked::is_cooked(bytes) => Self::Cooked,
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
            Self::Cooked => Ok(cooked::read_model),
        };
        reader?(input, &mut draft)?;
        draft.finish()
    }
}

/// Drops UTF-8's byte-order mark.
fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

#[allow(dead_code, reason = "a build with every feature has no use for it")]
pub(crate) fn switched_off(feature: &str) -> Error {
    let cause = format!("this build lacks the `{feature}` feature, which reads such files");
    Error::new(
        ErrorKind::Unsupported,
        cause,
        format!("add \"{feature}\" to Palmlight's features in Cargo.toml"),
    )
}

pub(crate) fn damaged(cause: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::InvalidData, cause, "download, copy or export the file again")
}

fn too_large(cause: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::TooLarge, cause, "simplify it, or split it into several files")
}

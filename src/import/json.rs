//! A game's own JSON files.

use super::Loader;
use crate::error::printable;
use crate::platform::text;
use crate::{Error, ErrorKind, Result};
use serde::de::DeserializeOwned;
use std::path::Path;

/// Reads a JSON file of the game's own, which is looked for as by [`find_asset`](crate::find_asset), into a serde type.
///
/// ```no_run
/// let spawns: Vec<palmlight::Vec3> = palmlight::read_json("assets/spawns.json")?;
/// # Ok::<(), palmlight::Error>(())
/// ```
pub fn read_json<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T> {
    let bytes = Loader::new().bytes(&path)?;
    let invalid = |cause: &str, remedy| {
        Error::new(ErrorKind::InvalidData, printable(cause), remedy).about(path.as_ref().display())
    };
    let text = text::decode(&bytes);
    if text.contains('\u{fffd}') && str::from_utf8(&bytes).is_err() {
        return Err(invalid("it is neither UTF-8 nor UTF-16", "save it as UTF-8"));
    }
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        let why = error.to_string();
        // A long value would push the line's number out.
        let start = why.rsplit_once(" at line ").map_or(&*why, |it| it.0);
        invalid(&format!("line {}: {start:.400}", error.line()), "mend the JSON there")
    })
}

//! Finds the assets that a program names, and the files that a model names.

use super::budget::Budget;
use crate::{Error, ErrorKind, Result};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Looking for a name may list a folder.
const SEARCH_STEPS: u64 = 1 << 16;

/// The file that a path from the program means. A relative one is looked for beside the
/// executable, then in the working directory, then in the package that `cargo run` runs.
pub(crate) fn find_asset(path: &Path) -> Result<PathBuf> {
    if path.is_absolute() {
        return Ok(path.to_owned());
    }
    let folders = asset_folders();
    let found = folders.iter().map(|folder| folder.join(path)).find(|path| path.exists());
    found.ok_or_else(|| not_found(&folders))
}

pub(super) fn asset_folders() -> Vec<PathBuf> {
    let executable = env::current_exe().ok().and_then(|path| Some(path.parent()?.to_owned()));
    let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let mut folders =
        Vec::from_iter([executable, env::current_dir().ok(), package].into_iter().flatten());
    folders.dedup();
    folders
}

fn not_found(folders: &[PathBuf]) -> Error {
    let folders = Vec::from_iter(folders.iter().map(|folder| folder.to_string_lossy()));
    let cause = format!("cannot read the file: it is not in {}", folders.join(" or "));
    Error::new(ErrorKind::Io, cause, "check its name, or put it there")
}

/// The file that a model means. Names written on Windows have backslashes, any case, and often
/// the folders of the artist's machine, whose files have since moved beside the model.
pub(super) fn find_named(folders: &[PathBuf], name: &str, budget: &mut Budget) -> Result<PathBuf> {
    let path = name.replace('\\', "/");
    budget.spend(SEARCH_STEPS + path.len() as u64 * 256, "names of other files")?;
    let as_written = folders.iter().map(|folder| folder.join(&path)).find(|path| path.exists());
    let loosely = |path: &str| {
        folders.iter().find_map(|folder| path.split('/').try_fold(folder.clone(), entry_like))
    };
    let found = as_written.or_else(|| loosely(&path)).or_else(|| loosely(path.rsplit('/').next()?));
    found.ok_or_else(|| not_found(folders).about(format_args!("{name:.400}")))
}

fn entry_like(folder: PathBuf, name: &str) -> Option<PathBuf> {
    Some(folder.join(name)).filter(|exact| exact.exists()).or_else(|| {
        let entries = fs::read_dir(&folder).ok()?.flatten().map(|entry| entry.file_name());
        let entries = Vec::from_iter(entries);
        let alike = |key: fn(&str) -> String| -> Vec<&OsString> {
            let wanted = key(name);
            entries.iter().filter(|entry| key(&entry.to_string_lossy()) == wanted).collect()
        };
        let found = alike(str::to_lowercase).into_iter().min().or_else(|| {
            // The code page of a name that is not UTF-8 is unknown, so only its ASCII can be told.
            let [only] = alike(outline)[..] else { return None };
            name.contains(char::REPLACEMENT_CHARACTER).then_some(only)
        })?;
        Some(folder.join(found))
    })
}

/// A name's ASCII in lower case, with one mark for each run of other characters.
fn outline(name: &str) -> String {
    let mut marks = Vec::from_iter(
        name.chars().map(|c| if c.is_ascii() { c.to_ascii_lowercase() } else { '/' }),
    );
    marks.dedup_by(|a, b| (*a, *b) == ('/', '/'));
    marks.into_iter().collect()
}

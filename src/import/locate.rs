//! Finds the assets that a program names, and the files that a model names.

use super::{budget::Budget, legacy};
use crate::{Error, ErrorKind, Result};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Looking for a name may list a folder.
const SEARCH_STEPS: u64 = 1 << 16;

/// The file or folder that an asset's path means, as every `load` finds it. A relative path is looked
/// for beside the executable, then in the working directory, and then in the package that cargo runs.
///
/// ```no_run
/// let levels = std::fs::read_dir(palmlight::find_asset("assets/levels")?);
/// # Ok::<(), palmlight::Error>(())
/// ```
pub fn find_asset(path: impl AsRef<Path>) -> Result<PathBuf> {
    let path = path.as_ref();
    let exists = |found: PathBuf| found.metadata().map(|_| found).map_err(super::files::unreadable);
    find(path).and_then(exists).map_err(|error| error.about(path.display()))
}

/// The bytes of a file of the game's own, which is looked for as by [`find_asset`].
pub fn read_asset(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    super::Loader::new().bytes(path)
}

pub(super) fn find(path: &Path) -> Result<PathBuf> {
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
    budget.spend(SEARCH_STEPS + name.len() as u64 * 256, "names of other files")?;
    let path = name.replace('\\', "/");
    let exactly = |path: &str| {
        let mut paths = folders.iter().map(|folder| folder.join(legacy::file_name(path)));
        paths.find(|path| path.exists())
    };
    let loosely = |path: &str| {
        folders.iter().find_map(|folder| path.split('/').try_fold(folder.clone(), entry_like))
    };
    // In Shift-JIS, a backslash may be half of a character.
    let found = exactly(&path).or_else(|| exactly(name));
    let found = found.or_else(|| loosely(&path)).or_else(|| loosely(path.rsplit('/').next()?));
    found.ok_or_else(|| {
        let note = if name.contains(legacy::is_legacy) { ", whose name is not UTF-8" } else { "" };
        not_found(folders).about(format_args!("{:.400}{note}", legacy::shown(name)))
    })
}

fn entry_like(folder: PathBuf, name: &str) -> Option<PathBuf> {
    Some(folder.join(legacy::file_name(name))).filter(|exact| exact.exists()).or_else(|| {
        let entries = fs::read_dir(&folder).ok()?.flatten().map(|entry| entry.file_name());
        let entries = Vec::from_iter(entries);
        let wanted = name.to_lowercase();
        let in_any_case = entries
            .iter()
            .filter(|entry| legacy::decode(entry.as_bytes()).to_lowercase() == wanted);
        let found = in_any_case.min().or_else(|| {
            // Unpacking may have turned the file's name into UTF-8. The code page is unknown, so
            // only the ASCII can be compared.
            let wanted = name.contains(legacy::is_legacy).then(|| outline(name))?;
            let mut alike =
                entries.iter().filter(|entry| entry.to_str().is_some_and(|e| outline(e) == wanted));
            alike.next().filter(|_| alike.next().is_none())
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

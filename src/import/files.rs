//! Opens files within the size limit, and finds the ones that a model names.

use super::{damaged, too_large};
use crate::{Error, ErrorKind, Result};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const MAX_FILE_MIB: u64 = 512;

pub(super) fn open(path: &Path) -> Result<File> {
    // Asked first, because opening a pipe would wait for ever.
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::new(ErrorKind::Io, "this is not a regular file", "name a file"));
    }
    match metadata.len() {
        0 => Err(damaged("the file is empty")),
        length if length > MAX_FILE_MIB << 20 => {
            Err(too_large(format!("the file is past the limit of {MAX_FILE_MIB} MiB")))
        }
        _ => File::open(path).map_err(unreadable),
    }
}

pub(super) fn read_all(mut file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

pub(super) fn unreadable(error: io::Error) -> Error {
    let remedy = "check the path, and that you may read the file";
    Error::new(ErrorKind::Io, format!("cannot read the file: {error}"), remedy)
}

/// The file that a model in `folder` means. Names written on Windows have backslashes, any case,
/// and often the folders of the artist's machine, whose files have since moved beside the model.
pub(super) fn locate(folder: &Path, name: &str) -> PathBuf {
    let name = name.replace('\\', "/");
    let as_written = folder.join(&name);
    if as_written.exists() {
        return as_written;
    }
    let in_any_case = |name: &str| name.split('/').try_fold(folder.to_owned(), entry_in_any_case);
    in_any_case(&name).or_else(|| in_any_case(name.rsplit('/').next()?)).unwrap_or(as_written)
}

fn entry_in_any_case(folder: PathBuf, name: &str) -> Option<PathBuf> {
    Some(folder.join(name)).filter(|exact| exact.exists()).or_else(|| {
        let wanted = name.to_lowercase();
        let names = fs::read_dir(folder.join(".")).ok()?.flatten().map(|entry| entry.file_name());
        let found = names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min()?;
        Some(folder.join(found))
    })
}

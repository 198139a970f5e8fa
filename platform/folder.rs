//! Lists the folders in which the kernel numbers its devices.

use std::collections::BinaryHeap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The entries whose names start with `prefix`, in the order of the numbers that follow it.
/// A folder that cannot be read has none.
pub(super) fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    // A heap takes a fraction of the code that a slice's sort does.
    let mut names = BinaryHeap::new();
    for name in entries.flatten().map(|entry| entry.file_name()) {
        if name.as_bytes().starts_with(prefix.as_bytes()) {
            names.push((name.len(), name));
        }
    }
    names.into_sorted_vec().iter().map(|(_, name)| folder.join(name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_comes_after_nine_and_other_names_are_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        for name in ["event9", "mice", "event10", "event0"] {
            fs::write(path(name), "").unwrap();
        }
        assert_eq!(entries(folder.path(), "event"), ["event0", "event9", "event10"].map(path));
    }
}

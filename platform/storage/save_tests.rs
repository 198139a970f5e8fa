//! Saves against power cuts, damage and odd names.

use super::save_folder::encode;
use super::*;
use crate::ErrorKind;
use std::fs;
use std::path::{Path, PathBuf};

fn folder() -> (tempfile::TempDir, SaveFolder) {
    let root = tempfile::tempdir().unwrap();
    let folder = SaveFolder(root.path().join("new/game"));
    (root, folder)
}

fn files(folder: &SaveFolder) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = fs::read_dir(&folder.0).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// Writes the first `cut` bytes of a store. The rest of that file is as it was, or else lost.
fn cut_store(folder: &SaveFolder, value: &[u8], cut: usize, loses_the_rest: bool) {
    let file = encode(value);
    for (path, start) in
        folder.in_write_order("slot").iter().zip([0, file.len()]).filter(|it| it.1 <= cut)
    {
        let (written, old) =
            (&file[..file.len().min(cut - start)], fs::read(path).unwrap_or_default());
        let rest = old.get(written.len()..).filter(|_| !loses_the_rest).unwrap_or_default();
        fs::write(path, [written, rest].concat()).unwrap();
    }
}

#[test]
fn two_stores_in_a_row_cut_at_any_bytes_leave_the_old_value_or_the_new() {
    let ((_root, folder), [second, third]) = (folder(), [&b"second"[..], b"3"]);
    let cuts = |value: &[u8]| 0..=2 * encode(value).len();
    for (first, loses) in
        [None, Some(&b"1st"[..])].into_iter().flat_map(|first| [(first, false), (first, true)])
    {
        for cut in cuts(second) {
            fs::create_dir_all(&folder.0).unwrap();
            first.inspect(|first| cut_store(&folder, first, usize::MAX, false));
            cut_store(&folder, second, cut, loses);
            let (loaded, state) = (folder.read("slot").unwrap(), files(&folder));
            assert!([first, Some(second)].contains(&loaded.as_deref()), "{cut}");
            assert!(cut < *cuts(second).end() || loaded.as_deref() == Some(second));
            for again in cuts(third) {
                cut_store(&folder, third, again, loses);
                assert!(
                    [loaded.as_deref(), Some(third)]
                        .contains(&folder.read("slot").unwrap().as_deref()),
                    "{cut} {again}"
                );
                files(&folder).iter().for_each(|(path, _)| fs::remove_file(path).unwrap());
                state.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
            }
            fs::remove_dir_all(&folder.0).unwrap();
        }
    }
}

#[test]
fn damage_to_one_copy_loses_nothing_and_damage_to_both_is_an_error_and_is_kept() {
    let (_root, folder) = folder();
    folder.write("slot", b"an older and longer value", false).unwrap();
    folder.write("slot", b"value", false).unwrap();
    let whole = files(&folder);
    for at in 0..encode(b"value").len() {
        let damaged = |bytes: &[u8]| [&bytes[..at], &[bytes[at] ^ 0x10], &bytes[at + 1..]].concat();
        for (path, bytes) in &whole {
            fs::write(path, damaged(bytes)).unwrap();
            assert_eq!(folder.read("slot").unwrap().unwrap(), b"value");
            fs::write(path, bytes).unwrap();
        }
        whole.iter().for_each(|(path, bytes)| fs::write(path, damaged(bytes)).unwrap());
        assert!(folder.read("slot").is_err(), "{at}");
        whole.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    }
    whole.iter().for_each(|(path, _)| fs::write(path, "scribbles").unwrap());
    assert_eq!(folder.read("slot").unwrap_err().kind(), ErrorKind::InvalidData);
    folder.write("slot", b"anew", false).unwrap();
    assert_eq!(folder.read("slot").unwrap().unwrap(), b"anew");
    assert_eq!(files(&folder).iter().filter(|(_, bytes)| bytes == b"scribbles").count(), 2);
}

#[test]
fn a_name_is_text_and_stays_apart_from_others_where_case_is_ignored() {
    let (root, folder) = folder();
    let names =
        ["../../up", "/etc/x", ".", "..", "a", "A", "%41", "a.save", "a\0b", "箱 ?:*\\", "con "];
    names.iter().for_each(|name| folder.write(name, name.as_bytes(), false).unwrap());
    names.iter().for_each(|name| assert_eq!(folder.read(name).unwrap().unwrap(), name.as_bytes()));
    assert_eq!(folder.names().unwrap(), names.map(String::from).into());
    let lower = |path: &Path| path.to_str().unwrap().to_lowercase();
    let distinct =
        std::collections::BTreeSet::from_iter(files(&folder).iter().map(|(path, _)| lower(path)));
    assert_eq!((distinct.len(), root.path().read_dir().unwrap().count()), (2 * names.len(), 1));
    names.iter().for_each(|name| folder.remove(name).unwrap());
    assert_eq!(files(&folder), []);
}

#[test]
fn a_full_disk_is_an_error_and_leaves_the_old_value() {
    let (_root, folder) = folder();
    folder.write("slot", b"old", false).unwrap();
    let [first, _] = folder.in_write_order("slot");
    fs::remove_file(&first).unwrap();
    std::os::unix::fs::symlink("/dev/full", first).unwrap();
    let queue = WriteQueue::default();
    queue.push(
        &folder,
        Change { name: "slot".into(), bytes: Some(b"new"[..].into()), could_not_load: false },
    );
    queue.wait();
    assert!(queue.take_failure().unwrap_err().reason().contains("No space left"));
    assert!(queue.take_failure().is_ok());
    assert_eq!(folder.read("slot").unwrap().unwrap(), b"old");
}

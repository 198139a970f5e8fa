use super::*;
use crate::ErrorKind;
use crate::platform::rescue::tests::{ENDINGS, child, child_ending, end, status};
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

const NOTE: FileKind = FileKind::new("a note", |start| start.starts_with(b"note"));

fn names(folder: &Path) -> Vec<String> {
    let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
    let mut names = Vec::from_iter(folder.read_dir().unwrap().flatten().map(name));
    names.sort();
    names
}

#[test]
fn only_an_empty_file_or_one_of_its_kind_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    for (held, left) in [("", "note 2"), ("note 1", "note 2"), ("no", "no"), ("a poem", "a poem")] {
        fs::write(&path, held).unwrap();
        let checked = OutputFile::check(&path, NOTE).map(drop).map_err(|error| error.kind());
        assert_eq!(fs::read_to_string(&path).unwrap(), held);
        let written = OutputFile::write(&path, NOTE, b"note 2").map_err(|error| error.kind());
        let expected = if held == left { Err(ErrorKind::Usage) } else { Ok(()) };
        assert_eq!([checked, written], [expected; 2]);
        assert_eq!(fs::read_to_string(&path).unwrap(), left);
        assert_eq!(names(folder.path()), ["a"]);
    }
}

#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_mode() {
    let folder = tempfile::tempdir().unwrap();
    let (link, file) = (folder.path().join("link"), folder.path().join("file"));
    symlink("file", &link).unwrap();
    OutputFile::write(&link, NOTE, b"note 1").unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o600)).unwrap();
    OutputFile::write(&link, NOTE, b"note 2").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&file).unwrap(), b"note 2");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_path_that_cannot_be_written_fails_the_check() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("locked"), "note").unwrap();
    fs::set_permissions(at("locked"), Permissions::from_mode(0o444)).unwrap();
    symlink("loop", at("loop")).unwrap();
    let long = "n".repeat(300);
    for name in ["", "locked", "locked/a", "loop", "lost/a", "new/", "new/.", "/proc/a", &long] {
        let error = OutputFile::check(at(name), NOTE).unwrap_err();
        assert!(error.reason().starts_with("cannot write"), "{name}: {error}");
    }
    assert_eq!(names(folder.path()), ["locked", "loop"]);
}

#[test]
fn an_open_file_is_added_to_and_a_device_is_left_in_place() {
    let mut log = tempfile::NamedTempFile::new().unwrap();
    log.write_all(b"log ").unwrap();
    OutputFile::write(format!("/proc/self/fd/{}", log.as_raw_fd()), NOTE, b"note").unwrap();
    assert_eq!(fs::read(log.path()).unwrap(), b"log note");
    OutputFile::write("/dev/null", NOTE, b"note").unwrap();
    assert!(!Path::new("/dev/null").is_file());
}

#[test]
fn however_the_process_ends_the_old_file_is_whole_and_alone() {
    if let Some(ending) = child_ending() {
        let mut output = OutputFile::create("a", NOTE).unwrap();
        output.file().write_all(b"no").unwrap();
        return end(&ending);
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a"), "note 1").unwrap();
    for (ending, expected) in ENDINGS {
        assert_eq!(status(&child(ending).current_dir(&folder).output().unwrap()), expected);
        assert_eq!(names(folder.path()), ["a"], "{ending}");
        assert_eq!(fs::read(folder.path().join("a")).unwrap(), b"note 1");
    }
}

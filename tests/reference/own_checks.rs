//! Shows that the reference test can fail.

use crate::{COPIES, check, read};
use serde_json::Value;
use std::{fs, panic, path::Path};
use tempfile::TempDir;

/// A folder that holds one of the copies alone, after an edit.
fn folder_with(file: &str, edit: impl FnOnce(&mut Value)) -> TempDir {
    let mut content = read(&Path::new(COPIES).join(file)).unwrap();
    edit(&mut content);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content.to_string()).unwrap();
    folder
}

#[test]
fn a_changed_expected_value_fails() {
    for (file, pointer) in [
        ("ogre/named.json", "/scenarios/0/ops/2/after/p/0"),
        ("ogre/named.json", "/scenarios/0/ops/5/after/q/1"),
        ("ogre/named.json", "/scenarios/0/final/2/derived_scale/1"),
        ("ogre/uniform.json", "/scenarios/0/final/1/orientation/3"),
        ("glu/vectors.json", "/look_at/0/matrix/0"),
        ("glu/vectors.json", "/perspective/0/matrix/5"),
        ("glu/vectors.json", "/ortho/0/matrix/12"),
        ("glu/vectors.json", "/frustum/0/matrix/14"),
        ("glu/vectors.json", "/project/0/window/2"),
        ("glu/vectors.json", "/unproject/0/world/0"),
    ] {
        let folder = folder_with(file, |content| {
            let value = content.pointer_mut(pointer).unwrap();
            *value = (value.as_f64().unwrap() * 1.001).into();
        });
        let failure = panic::catch_unwind(|| check(folder.path())).expect_err(pointer);
        let message = failure.downcast::<String>().unwrap();
        assert!(message.contains("differs"), "{pointer}: {message}");
    }
}

#[test]
fn a_folder_may_lack_some_files() {
    let folder = folder_with("ogre/named.json", |_| ());
    assert_eq!(check(folder.path()), "9 Ogre scenarios, 0 GLU vectors, 0 models and 0 heightmaps");
}

#[test]
#[should_panic = "holds nothing to check"]
fn a_folder_with_none_of_the_files_fails() {
    check(tempfile::tempdir().unwrap().path());
}

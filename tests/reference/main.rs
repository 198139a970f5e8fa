//! Checks the public API against what other implementations computed: the files in
//! `PALMLIGHT_REFERENCE`, or else the copies in `tests/data`.

mod compare;
mod glu;
mod heightmaps;
mod models;
mod ogre;
mod own_checks;

use serde::de::DeserializeOwned;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

const COPIES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");

/// `None` if there is no such file.
fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = path.exists().then(|| fs::read(path).unwrap())?;
    Some(serde_json::from_slice(&bytes).unwrap_or_else(|e| panic!("{}: {e}", path.display())))
}

/// Panics at the first difference, and otherwise says what it checked.
fn check(dir: &Path) -> String {
    let (scenarios, vectors, models) = (ogre::check(dir), glu::check(dir), models::check(dir));
    let heightmaps = heightmaps::check(dir);
    assert!(
        scenarios + vectors + models + heightmaps > 0,
        "{} holds nothing to check: it needs ogre/uniform.json, ogre/named.json, \
         glu/vectors.json or models/manifest.json",
        dir.display()
    );
    format!(
        "{scenarios} Ogre scenarios, {vectors} GLU vectors, {models} models and {heightmaps} heightmaps"
    )
}

#[test]
fn the_library_agrees_with_ogre_glu_and_the_models() {
    let dir = env::var_os("PALMLIGHT_REFERENCE").map_or(PathBuf::from(COPIES), PathBuf::from);
    let checked = check(&dir);
    // The harness would swallow a `println!`.
    writeln!(io::stdout(), "checked {checked} in {}", dir.display()).unwrap();
}

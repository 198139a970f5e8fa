//! `palmlight new`: makes a small game to build on.

mod models;
mod origin;
mod sounds;

use crate::build::cargo_config::CargoConfig;
use crate::device::Device;
use crate::{Failure, assets, print};
use clap::{Arg, ArgMatches, Command, value_parser};
use origin::Origin;
use std::path::{self, Path, PathBuf};
use std::{fs, io};
use toml_edit::{Array, InlineTable};

const FEATURES: [&str; 7] = ["gles1", "gles2", "x11", "sdl", "gltf", "physics", "wav"];
/// Cargo keeps these for its own folders, or the game uses crates of these names.
const TAKEN: &str = "alloc build core deps examples incremental palmlight serde std test";

pub fn command() -> Command {
    Command::new("new").about("Make a small game to build on").args([
        Arg::new("NAME")
            .help("The game's folder, which is new or empty")
            .value_parser(value_parser!(PathBuf))
            .required(true),
        Arg::new("source")
            .long("source")
            .value_name("PATH|GIT_URL")
            .help("Where the game gets Palmlight from [default: where this command came from]")
            .value_parser(value_parser!(PathBuf)),
    ])
}

pub fn run(arguments: &ArgMatches) -> Result<(), Failure> {
    let folder = arguments.get_one::<PathBuf>("NAME").expect("it is required");
    let origin =
        arguments.get_one::<PathBuf>("source").map_or_else(Origin::own, |it| Origin::named(it));
    let dependency = origin.dependency()?;
    let failed = |error| cannot_write(folder, error);
    // Making `absent` would turn `absent/../full` into a folder that has files.
    let climbs = |path: &Path| path.file_name().is_none() && !path.exists();
    if folder.ancestors().any(|it| !it.as_os_str().is_empty() && climbs(it)) {
        return Err(failed(io::ErrorKind::NotFound.into()));
    }
    let is_new = match fs::read_dir(folder).map(|mut entries| entries.next()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => true,
        Err(error) => return Err(failed(error)),
        Ok(None) => false,
        Ok(Some(entry)) => {
            let name = entry.map_err(failed)?.file_name();
            let remedy = "choose another name, or an empty folder";
            return Err(Failure::new(
                &format!("{folder:?} has files in it, such as {name:?}"),
                remedy,
            ));
        }
    };
    let whole = folder.canonicalize().or_else(|_| path::absolute(folder)).map_err(failed)?;
    let Some(title) = whole.file_name().map(|it| it.to_string_lossy()) else {
        return Err(Failure::new(&format!("{folder:?} gives the game no name"), "end it with one"));
    };
    fs::create_dir_all(folder).map_err(failed)?;
    let filled = fill(folder, &title, dependency);
    if filled.is_err() && is_new {
        _ = fs::remove_dir(folder);
    }
    filled?;
    let name = package_name(&title);
    print(&format!(
        "Made the game `{name}` in {folder:?}. In that folder:\n  cargo run\n  palmlight build --target pi\n  \
         palmlight package --target pi\n"
    ))
}

/// It is written aside and then moved in, so that a failure leaves the folder empty.
fn fill(folder: &Path, title: &str, mut dependency: InlineTable) -> Result<(), Failure> {
    let failed = |error| cannot_write(folder, error);
    let aside =
        tempfile::Builder::new().prefix(assets::OWN_PREFIX).tempdir_in(folder).map_err(failed)?;
    dependency.insert("default-features", false.into());
    dependency.insert("features", Array::from_iter(FEATURES).into());
    let manifest = format!(
        include_str!("template/manifest.toml"),
        name = package_name(title),
        palmlight = dependency
    );
    let main =
        include_str!("template/src/main.rs").replacen("\"Starter\"", &format!("{title:?}"), 1);
    let (level, hero) = (models::level()?.to_glb()?, models::hero()?.to_glb()?);
    let files: [(&str, &[u8]); _] = [
        ("Cargo.toml", manifest.as_bytes()),
        // The game starts with the versions that the library was tested with. Cargo drops the rest.
        ("Cargo.lock", include_bytes!("../../../../Cargo.lock")),
        ("README.md", include_bytes!("template/README.md")),
        (".gitignore", b"/target\n"),
        ("rustfmt.toml", include_bytes!("../../../../rustfmt.toml")),
        ("src/main.rs", main.as_bytes()),
        ("src/tests.rs", include_bytes!("template/src/tests.rs")),
        ("src/world.rs", include_bytes!("template/src/world.rs")),
        ("assets/level.glb", &level),
        ("assets/hero.glb", &hero),
    ];
    for inner in ["src", "assets"] {
        fs::create_dir(aside.path().join(inner)).map_err(failed)?;
    }
    for (name, bytes) in files {
        fs::write(aside.path().join(name), bytes).map_err(failed)?;
    }
    sounds::write(&aside.path().join("assets"))?;
    CargoConfig::read(aside.path())?.set_up(&Device::ALL)?;
    let entries = fs::read_dir(aside.path()).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let move_in = |entry: fs::DirEntry| fs::rename(entry.path(), folder.join(entry.file_name()));
    entries.and_then(|entries| entries.into_iter().try_for_each(move_in)).map_err(failed)
}

/// A name that cargo takes for a package and its program.
fn package_name(title: &str) -> String {
    let words =
        title.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|it| !it.is_empty());
    let name = Vec::from_iter(words).join("-").to_ascii_lowercase();
    match name.chars().next() {
        None => "game".into(),
        Some('a'..='z') if TAKEN.split(' ').all(|it| it != name) => name,
        Some(_) => format!("game-{name}"),
    }
}

fn cannot_write(folder: &Path, error: io::Error) -> Failure {
    Failure::new(&format!("cannot make a game in {folder:?}: {error}"), "choose another folder")
}

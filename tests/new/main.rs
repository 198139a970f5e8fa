//! `palmlight new` and `palmlight build`. `tools/test-guide` runs both with the real linker.

mod building;
#[path = "../support/mod.rs"]
mod support;

use palmlight::audio::Sound;
use palmlight::{Model, Scene};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use support::{BACKENDS, built, mean_difference, run_headless};
use tempfile::TempDir;

fn new(folder: &Path, arguments: &[&str]) -> Output {
    built("palmlight").current_dir(folder).arg("new").args(arguments).output().unwrap()
}

#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_refused(output: Output, why: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && said.contains(why) && said.contains("remedy"),
        "{said}"
    );
}

fn new_game() -> TempDir {
    let folder = TempDir::new().unwrap();
    succeeded(new(folder.path(), &["."]));
    folder
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|it| it.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
}

fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder);
    cargo
}

fn package(folder: &Path) -> serde_json::Value {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version", "1"];
    let text = succeeded(cargo(folder).args(arguments).output().unwrap());
    serde_json::from_str::<serde_json::Value>(&text).unwrap()["packages"][0].take()
}

#[test]
fn a_new_game_is_short_and_its_assets_load_with_no_warning() {
    let game = new_game();
    let lines = files(&game.path().join("src")).into_values().flatten().filter(|&it| it == b'\n');
    assert!(lines.count() < 250);
    let level = Model::load(game.path().join("assets/level.glb")).unwrap();
    let hero = Model::load(game.path().join("assets/hero.glb")).unwrap();
    assert!(level.warnings().is_empty() && hero.warnings().is_empty());
    let mut scene = Scene::new();
    scene.add_model(&level);
    let count = |kind: &str| {
        let is_one =
            |node: &palmlight::Node| node.extras().get("kind").unwrap() == Some(kind.to_owned());
        scene.nodes().filter(is_one).count()
    };
    assert!(count("start") == 1 && count("coin") > 3);
    for name in ["jump", "coin", "win", "music"] {
        assert!(
            Sound::load(game.path().join(format!("assets/{name}.wav"))).unwrap().duration() > 0.1
        );
    }
}

#[test]
fn nothing_is_written_into_a_folder_that_has_files_or_after_a_failure() {
    let folder = TempDir::new().unwrap();
    for name in ["full/notes.txt", "hidden/.git/HEAD", "file"] {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "mine").unwrap();
    }
    let before = files(folder.path());
    for name in ["full", "hidden", ".", "absent/..", "absent/../full"] {
        assert_refused(new(folder.path(), &[name]), "");
    }
    assert_refused(new(folder.path(), &["file"]), "cannot make a game");
    assert_refused(new(folder.path(), &["game", "--source", "full"]), "does not hold Palmlight");
    assert_eq!(files(folder.path()), before);
}

#[test]
fn any_name_is_the_title_and_gives_a_package_that_cargo_takes() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("Cargo.toml"), "[workspace]").unwrap();
    for (name, expected) in [
        ("My \"Best\" Game {2}", "my-best-game-2"),
        ("3d\\maze", "game-3d-maze"),
        ("build", "game-build"),
        ("Палмлайт", "game"),
        ("deep/down/sea_side/", "sea_side"),
    ] {
        succeeded(new(folder.path(), &[name]));
        let game = folder.path().join(name);
        assert_eq!(package(&game)["name"], expected);
        let title =
            format!("const TITLE: &str = {:?};", game.file_name().unwrap().to_str().unwrap());
        assert!(fs::read_to_string(game.join("src/main.rs")).unwrap().contains(&title));
    }
}

#[test]
fn the_game_depends_on_the_source_that_is_named() {
    let folder = TempDir::new().unwrap();
    let odd = folder.path().join("it's \"here\"");
    fs::create_dir(&odd).unwrap();
    let features = "gles1 gles2 x11 sdl gltf physics wav ".replace(' ', " = []\n");
    let manifest = "[package]\nname = 'palmlight'\n[lib]\npath = 'a'\n[features]\n";
    fs::write(odd.join("Cargo.toml"), manifest).unwrap();
    assert_refused(new(folder.path(), &["a", "--source", odd.to_str().unwrap()]), "is older");
    fs::write(odd.join("Cargo.toml"), format!("{manifest}{features}")).unwrap();
    for (name, source, key, expected) in [
        ("a", "it's \"here\"", "path", odd.canonicalize().unwrap().to_str().unwrap()),
        ("b", "file:///srv/palmlight.git", "source", "git+file:///srv/palmlight.git"),
        ("d", "git+file:///p?branch=next#0a1b", "source", "git+file:///p?rev=0a1b"),
        ("e", "file:///p?tag=v1", "source", "git+file:///p?tag=v1"),
        ("c", "git@example.org:me/p.git", "source", "git+ssh://git@example.org/me/p.git"),
    ] {
        succeeded(new(folder.path(), &[name, "--source", source]));
        assert_eq!(package(&folder.path().join(name))["dependencies"][0][key], expected);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_new_game_fits_the_pandora_and_looks_alike_on_both_back_ends() {
    let game = new_game();
    let pictures = Vec::from_iter(BACKENDS.iter().map(|&backend| {
        let mut command = built("examples/new_game");
        command
            .current_dir(game.path())
            .env("PALMLIGHT_PROFILE", "pandora")
            .env("PALMLIGHT_FRAMES", "12");
        let run = run_headless(&mut command, backend);
        assert_eq!(run.stats["over_budget"], serde_json::json!([]));
        assert!(run.stats["triangles"].as_u64() > Some(2000));
        run.picture
    }));
    assert!(pictures.iter().all(|it| mean_difference(it, &pictures[0]) < 2.0));
}

#[test]
#[ignore = "builds a game, which takes minutes"]
fn a_new_games_own_test_passes() {
    let (game, target) = (new_game(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("new-game"));
    // Its own profile would take three times as long to build.
    let quickly = ["--config", "profile.dev.package.'*'.opt-level=0"];
    let mut test = cargo(game.path());
    test.args(["test", "--offline"]).args(quickly).env("CARGO_TARGET_DIR", target);
    assert!(
        succeeded(test.env("PALMLIGHT_DISPLAY", "none").output().unwrap()).contains("1 passed")
    );
}

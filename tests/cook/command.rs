//! What the command writes, leaves alone and refuses.

use super::support::built;
use super::*;
use palmlight::{Cooker, Model, Texture};
use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// Its `assets` hold two models, a heightmap and a note.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        write_square(&desk.path("assets/models"), "wall", &photo(80, |_, _| 255), "");
        fs::copy("tests/data/seeds/fruit-draco.glb", desk.path("assets/FRUIT.GLB")).unwrap();
        photo(72, |_, _| 255).save(desk.path("assets/hills.png")).unwrap();
        fs::write(desk.path("assets/100% a\nnote"), "text").unwrap();
        desk
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = built("palmlight");
        command.current_dir(&self.0).arg("cook").args(line.split(' '));
        command
    }

    /// Gives the table's last line.
    #[track_caller]
    fn cook(&self, more: &str) -> String {
        let output = self.command(&format!("assets --output {more}")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().lines().last().unwrap().into()
    }

    fn tree(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let top = self.path(folder);
        files_in(&top)
            .iter()
            .map(|it| (it.strip_prefix(&top).unwrap().into(), fs::read(it).unwrap()))
            .collect()
    }

    #[track_caller]
    fn assert_refused(&self, line: &str, words: &str) {
        let (before, output) = (self.tree(""), self.command(line).output().unwrap());
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(words), "{line}: {said}");
        assert!(self.tree("") == before, "{line}");
    }
}

#[test]
fn models_are_cooked_under_their_names_and_all_else_is_copied_to_the_same_bytes_each_time() {
    let desk = Desk::new();
    let sources = desk.tree("assets");
    assert_eq!([desk.cook("out"), desk.cook("deep/er")], ["2 cooked, 4 copied, 0 unchanged"; 2]);
    let cooked = desk.tree("out");
    assert!(desk.tree("assets") == sources && desk.tree("deep/er") == cooked);
    for (name, source) in &sources {
        let is_model = name.ends_with("wall.obj") || name.ends_with("FRUIT.GLB");
        assert!(
            if is_model { Cooker::is_cooked(&cooked[name]) } else { cooked[name] == *source },
            "{name:?}"
        );
    }
    fs::remove_dir_all(desk.path("assets")).unwrap();
    assert_eq!(Model::load(desk.path("out/models/wall.obj")).unwrap().triangle_count(), 2);
    let inspected =
        built("palmlight").arg("inspect").arg(desk.path("out/FRUIT.GLB")).output().unwrap();
    assert!(String::from_utf8_lossy(&inspected.stdout).contains("triangles"));
}

#[test]
fn only_what_has_changed_is_done_again() {
    let desk = Desk::new();
    desk.cook("out");
    assert_eq!(desk.cook("out"), "0 cooked, 0 copied, 6 unchanged");
    photo(81, |_, _| 255).save(desk.path("assets/models/wall.png")).unwrap();
    assert_eq!(desk.cook("out"), "1 cooked, 1 copied, 4 unchanged");
    assert_eq!(desk.cook("out --profile pi"), "2 cooked, 0 copied, 4 unchanged");
    fs::File::options().write(true).open(desk.path("out/FRUIT.GLB")).unwrap().set_len(99).unwrap();
    assert_eq!(desk.cook("out --profile pi"), "1 cooked, 0 copied, 5 unchanged");

    fs::rename(desk.path("assets/models/wall.png"), desk.path("away.png")).unwrap();
    assert_eq!(desk.cook("out --profile pi"), "1 cooked, 0 copied, 4 unchanged");
    fs::rename(desk.path("away.png"), desk.path("assets/models/wall.png")).unwrap();
    assert_eq!(desk.cook("out --profile pi"), "1 cooked, 1 copied, 4 unchanged");

    fs::write(desk.path("out/mine.txt"), "mine").unwrap();
    fs::remove_dir_all(desk.path("assets/models")).unwrap();
    desk.cook("out");
    assert!(!desk.path("out/models").exists() && desk.path("out/mine.txt").exists());
}

#[test]
fn a_loose_image_is_cooked_only_if_it_is_named() {
    let desk = Desk::new();
    for (named, count) in [("hills.png", 3), ("assets/hills.png", 3), (".", 4)] {
        fs::remove_dir_all(desk.path("out")).ok();
        assert!(
            desk.cook(&format!("out --texture {named}")).starts_with(&format!("{count} cooked"))
        );
        assert!(Cooker::is_cooked(&fs::read(desk.path("out/hills.png")).unwrap()));
        assert_eq!(Texture::load(desk.path("out/hills.png")).unwrap().size().x, 72);
    }
    desk.assert_refused("assets --output out --texture hils.png", "hils.png");
}

#[test]
fn nothing_of_the_users_is_written_over() {
    let desk = Desk::new();
    symlink("assets/models", desk.path("link")).unwrap();
    for output in ["assets", "assets/out", ".", "link/out", "absent/../assets/out"] {
        desk.assert_refused(&format!("assets --output {output}"), "inside");
    }
    fs::create_dir(desk.path("out")).unwrap();
    symlink("../assets/models", desk.path("out/models")).unwrap();
    desk.assert_refused("assets --output out", "link");
    fs::remove_file(desk.path("out/models")).unwrap();
    fs::write(desk.path("out/hills.png"), "mine").unwrap();
    desk.assert_refused("assets --output out", "hills.png");
    desk.cook("edited");
    fs::write(desk.path("edited/hills.png"), "mine").unwrap();
    desk.assert_refused("assets --output edited", "hills.png");
    desk.assert_refused("assets --output other --profile pandorra", "pandora");
}

#[test]
fn a_damaged_model_is_named_and_the_rest_are_cooked() {
    let desk = Desk::new();
    fs::write(desk.path("assets/cut.glb"), b"glTF\x02").unwrap();
    symlink("nowhere", desk.path("assets/.#lock")).unwrap();
    let output = desk.command("assets --output out").output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("cut.glb")
    );
    assert!(desk.path("out/FRUIT.GLB").exists() && !desk.path("out/cut.glb").exists());
}

#[test]
fn an_interrupted_cook_leaves_only_whole_files_and_can_go_on() {
    let desk = Desk::new();
    (0..200).for_each(|n| fs::write(desk.path(&format!("assets/{n}.bin")), [n; 100_000]).unwrap());
    desk.cook("whole");
    let whole = desk.tree("whole");
    let mut child = desk.command("assets --output out").stdout(Stdio::null()).spawn().unwrap();
    while fs::read_dir(desk.path("out")).map_or(0, Iterator::count) < 20
        && child.try_wait().unwrap().is_none()
    {
        std::thread::yield_now();
    }
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&child),
        rustix::process::Signal::TERM,
    )
    .ok();
    child.wait().unwrap();
    for (name, bytes) in
        desk.tree("out").into_iter().filter(|it| !it.0.ends_with(".palmlight-cook.json"))
    {
        assert!(whole.get(&name) == Some(&bytes), "{name:?}");
    }
    desk.cook("out");
    assert!(desk.tree("out") == whole);
}

#[test]
fn a_model_is_cooked_again_when_a_better_match_for_its_image_appears() {
    let desk = Desk::new();
    fs::write(desk.path("assets/models/wall.mtl"), "newmtl a\nmap_Kd art/wall.png").unwrap();
    desk.cook("out");
    write_square(&desk.path("assets/models/art"), "wall", &photo(9, |_, _| 255), "");
    desk.cook("out");
    desk.cook("fresh");
    assert!(desk.tree("out") == desk.tree("fresh"));
}

#[test]
fn a_list_of_version_1_still_tells_what_a_cook_wrote() {
    let desk = Desk(TempDir::new().unwrap());
    for (name, text) in [("assets/note", "kept"), ("out/note", "kept"), ("out/100% gone", "text")] {
        fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
        fs::write(desk.path(name), text).unwrap();
    }
    fs::copy("tests/data/cooked-1/list.json", desk.path("out/.palmlight-cook.json")).unwrap();
    assert!(desk.cook("out").contains("0 copied, 1 unchanged"));
    assert!(!desk.path("out/100% gone").exists());
}

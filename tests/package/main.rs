//! `palmlight package`: what standard tools find in each package.

#![cfg(feature = "cli")]

mod bench;
mod elf;
mod launchers;
mod ports;
mod refusals;
#[path = "../support/mod.rs"]
mod support;

use bench::{Bench, TARGETS, stdout};
use serde_json::{Value, json};
use std::os::unix::fs::symlink;
use std::process::Command;
use std::{fs, time::SystemTime};

const TITLE: &str = "-Zoë's \"big\" $(x) `y` $HOME 100%s %n <&></PXML>\nUser=日本 \\";

#[test]
#[ignore = "needs tar, unzip and unsquashfs"]
fn every_package_holds_the_binary_and_the_assets_with_links_followed() {
    for target in TARGETS {
        let bench = Bench::new(target);
        let long = format!("{0}/{0}.txt", "long".repeat(40));
        let mut names = vec!["a b", "a/b", "a-b", "-é 日本 $(x)'", ".hidden", &long];
        if target != "portmaster" {
            names.push("new\nline\\*");
        }
        names.iter().for_each(|name| bench.write(format!("art/{name}"), name));
        bench.write("art/nothing", "");
        bench.write("elsewhere/far", "far ".repeat(100_000));
        symlink("../elsewhere", bench.path("art/linked")).unwrap();
        symlink("a b", bench.path("art/alias")).unwrap();
        fs::create_dir(bench.path("art/empty")).unwrap();

        let opened = bench.open(&["my-game", "--assets", "art/"]);
        for name in names {
            assert_eq!(opened.read(&format!("assets/{name}")), name);
        }
        let binary = fs::read(opened.folder.join("my-game")).unwrap();
        assert_eq!(binary, fs::read(bench.path("my-game")).unwrap());
        assert_eq!(opened.read("assets/linked/far"), "far ".repeat(100_000));
        assert_eq!([opened.read("assets/alias"), opened.read("assets/nothing")], ["a b", ""]);
        assert!(!opened.folder.join("assets/linked").is_symlink());
        assert!(opened.folder.join("assets/empty").is_dir());

        let again = bench.package(&["my-game", "--assets", "art", "--output", "new/again"]);
        assert!(fs::read(again).unwrap() == fs::read(opened.package).unwrap(), "{target}");
    }
}

#[test]
#[ignore = "needs unsquashfs and xmllint"]
fn in_a_games_folder_cargo_supplies_everything() {
    let bench = Bench::new("pandora");
    let manifest = "[package]\nname = 'my-game'\nversion = '1.2.3-rc.4+b.5'\nedition = '2024'\n\
                    authors = ['A & B <ab@example.org>', 'C']\ndescription = 'Fun'\nlicense = 'MIT'";
    bench.write("Cargo.toml", manifest);
    bench.write("src/main.rs", "");
    bench.write("assets/level", "one");
    bench.assert_refused(
        &[],
        &["arm-unknown-linux-gnueabi/release/my-game", "`palmlight build --target pandora`"],
    );
    bench.write("target/arm-unknown-linux-gnueabi/release/my-game", elf::PANDORA.bytes());
    bench.write("src/my level.rs", "");
    let (source, rule) =
        (bench.path("src/my level.rs"), "target/arm-unknown-linux-gnueabi/release/my-game.d");
    bench.write(rule, "my-game: src/main.rs src/my\\ level.rs\n");
    let set_time = |time| std::fs::File::open(&source).unwrap().set_modified(time).unwrap();
    set_time(std::time::SystemTime::now() + std::time::Duration::from_secs(60));
    bench.assert_refused(&[], &["my level.rs", "has changed"]);
    set_time(std::time::UNIX_EPOCH);

    let opened = bench.open(&[]);
    assert_eq!(opened.package, bench.path("target/package/my-game.pnd"));
    assert_eq!(opened.read("assets/level"), "one");
    let found = ["@major", "@minor", "@release", "@build", "*[name()='author']/@name"]
        .map(|part| opened.xml("PXML.xml", &format!("//{part}")));
    assert_eq!(found, ["1", "2", "3-rc", "4+b-5", "A & B, C"]);
    assert_eq!(opened.xml("PXML.xml", "//*[name()='description']"), "Fun");
    assert_eq!(opened.xml("PXML.xml", "//*[name()='license']/@name"), "MIT");

    let from_inside = stdout(bench.command(&[]).current_dir(bench.path("src")));
    assert_eq!(from_inside.trim_end(), opened.package.to_str().unwrap());
}

#[test]
#[ignore = "needs tar"]
fn of_several_builds_the_newest_is_packaged() {
    let bench = Bench::new("pi");
    bench.write("Cargo.toml", "[package]\nname = 'my-game'\nedition = '2024'");
    bench.write("src/main.rs", "");
    let old = "target/armv7-unknown-linux-gnueabihf/release/my-game";
    bench.write(old, elf::PI.bytes());
    fs::File::open(bench.path(old)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    bench.write("target/aarch64-unknown-linux-gnu/release/my-game", elf::PI_64.bytes());
    assert_eq!(fs::read(bench.open(&[]).folder.join("my-game")).unwrap(), elf::PI_64.bytes());
}

#[test]
#[ignore = "needs tar and systemd-analyze"]
fn systemd_reads_the_unit_and_its_title_as_text() {
    let bench = Bench::new("pi");
    assert!(!bench.open(&["my-game"]).folder.join("my-game.service").exists());
    let opened = bench.open(&["my-game", "--systemd", "--title", TITLE]);
    // It checks that the launcher exists, so the unit is pointed at this copy.
    let folder = tempfile::tempdir().unwrap();
    symlink(&opened.folder, folder.path().join("my-game")).unwrap();
    let unit = folder.path().join("my-game.service");
    fs::write(
        &unit,
        opened.read("my-game.service").replace("/opt", folder.path().to_str().unwrap()),
    )
    .unwrap();
    let mut verify = Command::new("systemd-analyze");
    verify.args(["verify", "--man=no"]).arg(unit);
    assert_eq!(String::from_utf8_lossy(&verify.output().unwrap().stderr), "");
    let dump = stdout(verify.env("SYSTEMD_LOG_LEVEL", "debug"));
    let description = format!("Description: {} 0.0.0\n", TITLE.replace('\n', " "));
    assert!(dump.contains(&description), "{dump}");
}

#[test]
#[ignore = "needs unzip and xmllint"]
fn a_port_describes_itself_to_portmaster_and_to_the_menu() {
    for (binary, architecture) in [(elf::PI, "armhf"), (elf::PI_64, "aarch64")] {
        let bench = Bench::with("portmaster", binary);
        let opened = bench.open(&["my-game", "--title", TITLE]);
        let port: Value = serde_json::from_str(&opened.read("port.json")).unwrap();
        assert_eq!(port["name"], "my_game.zip");
        assert!(opened.package.ends_with("my_game.zip"));
        assert_eq!(port["items"], json!(["My Game.sh", "my_game"]));
        assert_eq!(bench.path("opened").read_dir().unwrap().count(), 2);
        assert_eq!(port["attr"]["title"], TITLE);
        assert_eq!(port["attr"]["arch"], json!([architecture]));
        assert_eq!(opened.xml("gameinfo.xml", "/gameList/game/name"), TITLE);
        for file in ["//path", "//image"] {
            assert!(bench.path("opened").join(opened.xml("gameinfo.xml", file)).is_file());
        }
    }
}

#[test]
#[ignore = "needs unsquashfs and xmllint"]
fn a_pnd_is_a_gzip_image_then_its_pxml_then_its_icon() {
    let bench = Bench::new("pandora");
    let opened = bench.open(&["my-game", "--title", TITLE, "--author", "\"<&>'"]);
    let about = stdout(Command::new("unsquashfs").arg("-s").arg(&opened.package));
    assert!(about.contains("SQUASHFS 4:0") && about.contains("Compression gzip\n"), "{about}");
    let [pxml, icon] = ["PXML.xml", "icon.png"].map(|f| fs::read(opened.folder.join(f)).unwrap());
    assert!(fs::read(&opened.package).unwrap().ends_with(&[&pxml[..], &icon].concat()));
    assert_eq!(image::load_from_memory(&icon).unwrap().width(), 64);
    for n in 1..=3 {
        let title = opened.xml("PXML.xml", &format!("(//*[name()='title'])[{n}]"));
        assert_eq!(title, TITLE.replace('\n', " "));
    }
    assert_eq!(opened.xml("PXML.xml", "//*[name()='author']/@name"), "\"<&>'");
    assert_eq!(opened.folder.join(opened.xml("PXML.xml", "//@command")), opened.launcher);
}

#[test]
#[ignore = "needs tar"]
fn a_small_icon_is_kept_and_a_large_one_shrunk() {
    let bench = Bench::new("pi");
    for (given, packaged) in [((48, 32), (48, 32)), ((600, 300), (256, 128))] {
        image::RgbImage::new(given.0, given.1).save(bench.path("given.png")).unwrap();
        let icon = bench.open(&["my-game", "--icon", "given.png"]).folder.join("icon.png");
        assert_eq!(image::image_dimensions(icon).unwrap(), packaged);
    }
}

#[test]
#[cfg(feature = "cook")]
#[ignore = "needs unzip and unsquashfs"]
fn with_cook_a_package_holds_the_cooked_assets_and_no_manifest() {
    for bench in TARGETS.map(Bench::new) {
        bench.write("assets/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
        let assets = bench.open(&["my-game", "--cook"]).folder.join("assets");
        assert!(palmlight::Cooker::is_cooked(&std::fs::read(assets.join("a.obj")).unwrap()));
        assert_eq!(std::fs::read_dir(assets).unwrap().count(), 1);
    }
}

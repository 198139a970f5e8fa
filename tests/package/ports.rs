//! What PortMaster's catalogue and its firmwares need of a port.

use crate::bench::{Bench, stdout};
use crate::elf;
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

#[test]
#[ignore = "needs unzip and xmllint"]
fn a_port_has_a_screenshot_a_readme_and_licences() {
    let bench = Bench::new("portmaster");
    let hints = String::from_utf8(bench.command(&["my-game"]).output().unwrap().stderr).unwrap();
    assert!(hints.contains("--license") && hints.contains("--screenshot"), "{hints}");
    bench.write("LICENSE", "mine");
    bench.write("licenses/font.txt", "theirs");
    image::RgbImage::new(640, 480).save(bench.path("screenshot.png")).unwrap();
    assert_eq!(bench.command(&["my-game"]).output().unwrap().stderr, b"");
    let opened = bench.open(&["my-game", "--title", "<b>*Big*"]);
    assert_eq!(
        [opened.read("licenses/LICENSE"), opened.read("licenses/font.txt")],
        ["mine", "theirs"]
    );
    assert!(opened.read("my_game.md").starts_with(r"# \<b\>\*Big\*"));
    assert_eq!(opened.xml("gameinfo.xml", "//image"), "./my_game/screenshot.png");

    bench.write("about", "Fun");
    image::RgbImage::new(800, 600).save(bench.path("play.jpg")).unwrap();
    let opened = bench.open(&[
        "my-game",
        "--readme",
        "about",
        "--license",
        "about",
        "--screenshot",
        "play.jpg",
    ]);
    assert!(opened.read("my_game.md") == "Fun" && opened.folder.join("screenshot.jpg").exists());
    assert!(
        !opened.folder.join("licenses/LICENSE").exists()
            && !fs::read_to_string(&opened.launcher).unwrap().contains("play.jpg")
    );
    bench.assert_refused(&["my-game", "--screenshot", "about"], &["not a PNG"]);
}

#[test]
#[ignore = "needs unzip"]
fn a_port_of_both_architectures_starts_the_devices_own() {
    let bench = Bench::new("portmaster");
    bench.write("wide", elf::PI_64.bytes());
    bench.assert_refused(&["my-game", "my-game"], &["both binaries"]);
    let opened = bench.open(&["my-game", "wide"]);
    assert_eq!(
        serde_json::from_str::<Value>(&opened.read("port.json")).unwrap()["attr"]["arch"],
        json!(["armhf", "aarch64"])
    );
    assert_eq!(fs::read(opened.folder.join("my-game.aarch64")).unwrap(), elf::PI_64.bytes());
    assert!(!fs::read_to_string(&opened.launcher).unwrap().contains("PORT_32BIT"));
    for (architecture, expected) in
        [("armhf", "./my-game.armhf Y\n"), ("aarch64", "./my-game.aarch64\n")]
    {
        bench.write(
            format!("opened/my_game/my-game.{architecture}"),
            "#!/bin/sh\necho $0 $PORT_32BIT >seen",
        );
        bench.write("PortMaster/control.txt", format!("DEVICE_ARCH={architecture}"));
        stdout(Command::new(&opened.launcher).env("XDG_DATA_HOME", bench.path("")));
        assert_eq!(opened.read("seen"), expected);
    }
}

#[test]
#[ignore = "needs unzip"]
fn a_port_prefers_sdl_saves_in_its_folder_and_starts_with_a_whole_database_of_pads() {
    let bench = Bench::new("portmaster");
    let opened = bench.open(&["my-game"]);
    bench.write(
        "opened/my_game/PortMaster/control.txt",
        "get_controls() { sdl_controllerconfig=$(seq 100000); }",
    );
    let game = r#"echo $PALMLIGHT_PREFER_SDL "$(tail -1 "$SDL_GAMECONTROLLERCONFIG_FILE")" >"$XDG_DATA_HOME/seen""#;
    stdout(&mut opened.launch(game));
    assert_eq!(opened.read("conf/seen"), "1 100000\n");
}

#[test]
#[ignore = "needs tar"]
fn a_pi_that_cannot_run_a_package_says_which_build_it_needs() {
    for (binary, cpu, needed) in
        [(elf::PI, "armv6l", " arm-unknown"), (elf::PI_64, "armv7l", " armv7-unknown")]
    {
        let bench = Bench::with("pi", binary);
        bench.write("bin/uname", format!("#!/bin/sh\necho {cpu}"));
        fs::set_permissions(bench.path("bin/uname"), fs::Permissions::from_mode(0o755)).unwrap();
        let opened = bench.open(&["my-game"]);
        let output = opened
            .launch("")
            .env("PATH", format!("{}:/usr/bin:/bin", bench.path("bin").display()))
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(126)
                && said.contains(needed)
                && !opened.folder.join("events").exists(),
            "{said}"
        );
    }
}

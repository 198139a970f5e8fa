//! Each launcher, run with a script in the game's place.

use crate::bench::{Bench, TARGETS, stdout};
use crate::{TITLE, elf};
use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

#[test]
#[ignore = "needs tar, unzip and unsquashfs"]
fn the_game_gets_its_folder_arguments_options_and_input() {
    for target in TARGETS {
        let bench = Bench::new(target);
        bench.write("assets/level", "one\n");
        bench.write("typed", "two\n");
        let opened = bench.open(&["my-game", "--rotate=90", "--max-fps=30", "--", TITLE, "", "-x"]);
        let game = r#"{ cat assets/level -; printf '[%s]' "$@" $PALMLIGHT_ROTATE $PALMLIGHT_MAX_FPS; } >seen"#;
        let typed = fs::File::open(bench.path("typed")).unwrap();
        stdout(opened.launch(game).arg("a b").env("PALMLIGHT_MAX_FPS", "20").stdin(typed));
        assert_eq!(opened.read("seen"), format!("one\ntwo\n[{TITLE}][][-x][a b][90][20]"));
    }
}

#[test]
#[ignore = "needs tar, unzip and unsquashfs"]
fn however_the_game_ends_the_console_is_restored_and_its_status_passed_on() {
    for target in TARGETS {
        let bench = Bench::new(target);
        let opened = bench.open(&["my-game", "--title", TITLE]);
        for (game, status) in [("exit 0", 0), ("exit 7", 7), ("kill -KILL $$", 137)] {
            let output = opened.launch(game).output().unwrap();
            assert_eq!(output.status.code(), Some(status), "{target}");
            assert_eq!(opened.read("events"), "play\nrestore\n");
            let said = match target {
                "portmaster" => opened.read("log.txt"),
                _ => String::from_utf8(output.stderr).unwrap(),
            };
            let said = said.lines().filter(|line| !line.contains("Killed"));
            let expected = format!("{TITLE} ended with status {status}");
            assert_eq!(
                said.collect::<Vec<_>>().join("\n"),
                if status == 0 { "" } else { &expected }
            );
        }
    }
}

#[test]
#[ignore = "needs tar, unzip and unsquashfs"]
fn a_signal_to_the_launcher_stops_the_game_and_waits_for_it() {
    for target in TARGETS {
        let bench = Bench::new(target);
        let opened = bench.open(&["my-game"]);
        let game = "trap 'sleep 0.2; echo saved >>events; exit 9' TERM
                    sleep 0.2; : >ready; for n in $(seq 300); do sleep 0.1; done";
        let mut launcher = opened.launch(game).stderr(Stdio::null()).spawn().unwrap();
        let deadline = Instant::now() + Duration::from_secs(30);
        while !opened.folder.join("ready").exists() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        stdout(Command::new("sh").args(["-c", &format!("kill {}", launcher.id())]));
        assert_eq!(launcher.wait().unwrap().code(), Some(9), "{target}");
        assert_eq!(opened.read("events"), "play\nsaved\nrestore\n");
    }
}

#[test]
#[ignore = "needs tar"]
fn a_switch_is_set_only_if_it_was_given() {
    let bench = Bench::new("pi");
    for (arguments, expected) in [(&["my-game"][..], "\n"), (&["my-game", "--fullscreen"], "1\n")] {
        assert_eq!(
            stdout(&mut bench.open(arguments).launch("echo $PALMLIGHT_FULLSCREEN")),
            expected
        );
    }
}

#[test]
#[ignore = "needs tar"]
fn a_program_without_the_library_is_not_started_twice() {
    let bench = Bench::with("pi", elf::Elf { data: "", ..elf::PI });
    let warning = bench.command(&["my-game"]).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&warning).contains("cannot restore the console"));
    let opened = bench.open(&["my-game"]);
    stdout(&mut opened.launch(""));
    assert_eq!(opened.read("events"), "play\n");
}

#[test]
#[ignore = "needs unsquashfs"]
fn the_nubs_get_their_modes_back_after_a_sigkill() {
    let bench = Bench::new("pandora");
    let opened = bench.open(&["my-game"]);
    fs::write(&opened.launcher, opened.read("run.sh").replace("/proc/pandora", "..")).unwrap();
    bench.write("opened/nub0/mode", "mouse\n");
    bench.write("opened/nub1/mode", "scroll\n");
    let game = "echo absolute | tee ../nub0/mode ../nub1/mode; kill -KILL $$";
    assert_eq!(opened.launch(game).output().unwrap().status.code(), Some(137));
    assert_eq!([opened.read("../nub0/mode"), opened.read("../nub1/mode")], ["mouse\n", "scroll\n"]);
}

#[test]
#[ignore = "needs unzip"]
fn a_port_takes_the_pad_from_portmaster_and_hands_the_device_back() {
    let bench = Bench::new("portmaster");
    let opened = bench.open(&["my-game"]);
    let control = "CFW_NAME=test
                   get_controls() { sdl_controllerconfig='a pad'; }
                   pm_finish() { echo finish >>events; }";
    bench.write("opened/my_game/PortMaster/control.txt", control);
    bench.write("opened/my_game/PortMaster/mod_test.txt", "export NARROW=$PORT_32BIT");
    let game = r#"echo "$SDL_GAMECONTROLLERCONFIG $NARROW" >>events; exit 3"#;
    assert_eq!(opened.launch(game).status().unwrap().code(), Some(3));
    assert_eq!(opened.read("events"), "play\na pad Y\nrestore\nfinish\n");
}

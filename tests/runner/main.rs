//! `palmlight run`, against an ssh server that each test starts on loopback. Scripts play the games.

#![cfg(feature = "cli")]

mod server;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use server::{HOST, Server, write_program};
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};
use tempfile::TempDir;

const AWKWARD: &str = "-a b'c\"d $(touch x) `touch x` \\ * é;\n";
const WAITS: &str = r#"
    trap 'echo restored >$PALMLIGHT_RECORD; echo stopped >stopped; echo bye; exit 7' TERM
    echo playing
    for _ in $(seq 900); do sleep 0.1; done"#;

/// A package's folder, which holds the program `game`, and a device.
struct Desk {
    package: TempDir,
    device: Server,
}

impl Desk {
    fn new(game: &str) -> Self {
        let package = tempfile::tempdir().unwrap();
        write_program(&package.path().join("game"), game);
        Self { package, device: Server::start() }
    }

    fn here(&self, path: &str) -> PathBuf {
        self.package.path().join(path)
    }

    fn there(&self, path: &str) -> PathBuf {
        self.device.path("home/palmlight-run/game").join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.here(path).parent().unwrap()).unwrap();
        fs::write(self.here(path), text).unwrap();
    }

    fn run(&self, arguments: &[&str]) -> Command {
        let mut command = runner(&self.device.client());
        command.env("PALMLIGHT_HOST", HOST).current_dir(&self.package).args(arguments);
        command
    }

    /// Returns once the game has printed a line, which shows that output is streamed.
    fn start(&self) -> Child {
        let mut command = self.run(&["game"]);
        command.env("PALMLIGHT_RECORD", "race").process_group(0).stdout(Stdio::piped());
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "playing\n");
        child
    }

    fn await_the_stop(&self) {
        let stopped = (0..600).any(|_| {
            thread::sleep(Duration::from_millis(100));
            self.there("stopped").exists()
        });
        assert!(stopped, "the game got no SIGTERM");
    }
}

fn runner(ssh: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_palmlight"));
    command
        .env_clear()
        .env("PATH", env::var_os("PATH").unwrap())
        .env("PALMLIGHT_SSH", ssh)
        .arg("run");
    command
}

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).into()
}

fn assert_fails(command: &mut Command, status: i32, message: &str) {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
}

fn press_ctrl_c(child: &Child) {
    kill_process_group(Pid::from_child(child), Signal::INT).unwrap();
}

#[test]
fn bad_usage_is_refused_before_ssh_starts() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("game"), "").unwrap();
    for (arguments, status, message) in [
        (&["game"][..], 2, "set PALMLIGHT_HOST"),
        (&["--host=", "game"], 2, "not a host"),
        (&["--host=-V", "game"], 2, "not a host"),
        (&["--host", HOST, "absent"], 1, "cannot read absent"),
        (&["--host", HOST, "--assets", "art", "game"], 1, "cannot read art"),
    ] {
        let mut command = runner("sh -c 'touch started'");
        assert_fails(command.current_dir(&folder).args(arguments), status, message);
    }
    assert!(!folder.path().join("started").exists());
}

#[test]
#[ignore = "needs sshd"]
fn output_and_status_come_back_over_one_connection() {
    let desk = Desk::new(r"cat; printf 'out\036\377'; echo err >&2; exit $1");
    for status in [0, 3, 255] {
        let output = desk.run(&["game", &status.to_string()]).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        assert_eq!((&*output.stdout, &*output.stderr), (&b"out\x1e\xff"[..], &b"err\n"[..]));
    }
    assert_eq!(desk.device.connections(), 3);
}

#[test]
#[ignore = "needs sshd"]
fn a_game_that_dies_of_a_signal_gives_128_plus_its_number() {
    assert_eq!(Desk::new("kill -9 $$").run(&["game"]).output().unwrap().status.code(), Some(137));
}

#[test]
#[ignore = "needs sshd"]
fn arguments_values_and_paths_stay_text() {
    let desk = Desk::new(r#"printf '%s|' "$0" "$PALMLIGHT_SIZE" "$@" assets/*; cat assets/*"#);
    let program = format!("./{AWKWARD}");
    fs::rename(desk.here("game"), desk.here(&program)).unwrap();
    desk.write(&format!("art/{AWKWARD}"), "art");
    let arguments = ["--", "--host", "--help", "--frames", "", "~", AWKWARD];
    let mut command = desk.run(&["--assets=art", &format!("--device-dir={AWKWARD}"), &program]);
    command.args(arguments).arg(OsStr::from_bytes(b"\xff")).env("PALMLIGHT_SIZE", AWKWARD);
    let expected =
        format!("{program}|{AWKWARD}|{}|\u{fffd}|assets/{AWKWARD}|art", arguments.join("|"));
    assert_eq!(printed(&mut command), expected);
    assert!(desk.device.path("home").join(AWKWARD).join(AWKWARD).join("assets").is_dir());
}

#[test]
#[ignore = "needs sshd"]
fn run_options_alone_are_forwarded_and_a_flag_beats_its_variable() {
    let desk = Desk::new("env | grep -e PALMLIGHT -e SECRET | sort");
    let mut command = desk.run(&["--frames", "2", "game"]);
    command.envs([("PALMLIGHT_FRAMES", "1"), ("PALMLIGHT_MAX_FPS", "30"), ("SECRET", "1")]);
    assert_eq!(printed(&mut command), "PALMLIGHT_FRAMES=2\nPALMLIGHT_MAX_FPS=30\n");
    assert_eq!(printed(&mut desk.run(&["--fullscreen", "game"])), "PALMLIGHT_FULLSCREEN=1\n");
}

#[test]
#[ignore = "needs sshd"]
fn under_cargo_the_assets_are_the_packages() {
    let desk = Desk::new("cat assets/a; basename $PWD");
    desk.write("member/assets/a", "of ");
    let package = [("CARGO_MANIFEST_DIR", "member"), ("CARGO_PKG_NAME", "racer")];
    assert_eq!(printed(desk.run(&["game"]).envs(package)), "of racer\n");
}

#[test]
#[ignore = "needs sshd"]
fn only_changed_assets_are_copied_and_removed_ones_go() {
    let desk = Desk::new("find assets | sort | xargs; find assets -type f | sort | xargs cat");
    for name in ["changed", "gone/deep", "kept", "turns"] {
        desk.write(&format!("assets/{name}"), "1");
    }
    printed(&mut desk.run(&["game"]));
    fs::write(desk.there("assets/kept"), "k").unwrap();
    fs::write(desk.there("save"), "").unwrap();

    desk.write("assets/changed", "22");
    fs::remove_dir_all(desk.here("assets/gone")).unwrap();
    fs::remove_file(desk.here("assets/turns")).unwrap();
    desk.write("assets/turns/folder", "3");
    symlink("changed", desk.here("assets/link")).unwrap();
    let names = "assets assets/changed assets/kept assets/link assets/turns assets/turns/folder";
    assert_eq!(printed(&mut desk.run(&["game"])), format!("{names}\n22k223"));

    fs::remove_dir_all(desk.here("assets")).unwrap();
    write_program(&desk.here("game"), "ls");
    assert_eq!(printed(&mut desk.run(&["game"])), "game\nsave\n");
}

#[test]
#[ignore = "needs sshd"]
fn files_that_no_run_put_on_the_device_are_never_removed() {
    let desk = Desk::new("cat assets/*/*");
    fs::create_dir_all(desk.there("assets/levels")).unwrap();
    fs::write(desk.there("assets/levels/mine"), "mine").unwrap();
    desk.write("assets/levels/a", "a");
    assert_eq!(printed(&mut desk.run(&["--device-dir=~/palmlight-run", "game"])), "amine");
    fs::remove_dir_all(desk.here("assets")).unwrap();
    assert_eq!(printed(&mut desk.run(&["game"])), "mine");
}

#[test]
#[ignore = "needs sshd"]
fn a_killed_game_with_the_library_in_it_is_asked_to_restore_the_console() {
    let game = "if env | grep -q RESTORE=1; then touch restored; else kill -$1 $$; fi; exit\n";
    for (library, signal, is_asked) in
        [("PALMLIGHT_RESTORE\0", "9", true), ("PALMLIGHT_RESTORE\0", "15", false), ("", "9", false)]
    {
        let desk = Desk::new(&format!("{game}{library}"));
        desk.run(&["game", signal]).output().unwrap();
        assert_eq!(desk.there("restored").exists(), is_asked);
    }
}

#[test]
#[ignore = "needs sshd"]
fn a_file_that_cannot_be_written_here_stops_the_run_before_it_starts() {
    let desk = Desk::new("echo 1 | tee $PALMLIGHT_SCREENSHOT $PALMLIGHT_RECORD");
    desk.write("notes", "mine");
    for (options, status, message) in [
        (["--screenshot=absent/a.png", "--record=race"], 1, "cannot write absent/a.png"),
        (["--screenshot=a.png", "--record=notes"], 2, "notes holds something other"),
        (["--screenshot=a.png", "--record=./a.png"], 2, "two run options"),
    ] {
        assert_fails(desk.run(&options).arg("game"), status, message);
        assert!(!desk.there("game").exists());
    }
    assert_eq!(fs::read(desk.here("notes")).unwrap(), b"mine");
}

#[test]
#[ignore = "needs sshd"]
fn a_file_that_cannot_be_written_at_the_end_does_not_cost_the_others() {
    let desk = Desk::new("");
    let folder = desk.here("shots");
    let game = format!("rmdir {folder:?}; echo 1 | tee $PALMLIGHT_SCREENSHOT $PALMLIGHT_RECORD");
    write_program(&desk.here("game"), &game);
    fs::create_dir(folder).unwrap();
    let mut command = desk.run(&["--screenshot=shots/a.png", "--record=race", "game"]);
    assert_fails(&mut command, 1, "cannot write shots/a.png");
    assert_eq!(fs::read(desk.here("race")).unwrap(), b"1\n");
}

#[test]
#[ignore = "needs sshd"]
fn a_replay_goes_over_and_the_files_that_the_game_wrote_come_back() {
    let desk = Desk::new(
        "cp $PALMLIGHT_REPLAY $PALMLIGHT_SCREENSHOT; [ $1 ] || echo {} >$PALMLIGHT_STATS",
    );
    let bytes: Vec<u8> = (0..3_000_000u32).map(|n| (n % 251) as u8).collect();
    fs::write(desk.here("race"), &bytes).unwrap();
    let files = [
        ("PALMLIGHT_REPLAY", "race"),
        ("PALMLIGHT_SCREENSHOT", AWKWARD),
        ("PALMLIGHT_STATS", "s.json"),
    ];
    printed(desk.run(&["game"]).envs(files));
    assert!(fs::read(desk.here(AWKWARD)).unwrap() == bytes);
    assert_eq!(fs::read(desk.here("s.json")).unwrap(), b"{}\n");

    let older = r#"{"backend": "gles1", "draw_calls": 1}"#;
    desk.write("s.json", older);
    fs::remove_file(desk.here(AWKWARD)).unwrap();
    printed(desk.run(&["game", "no-stats"]).envs(files));
    assert_eq!(fs::read_to_string(desk.here("s.json")).unwrap(), older);
}

#[test]
#[ignore = "needs sshd"]
fn a_failed_copy_starts_no_game_and_the_next_run_mends_it() {
    let desk = Desk::new("cat assets/*");
    desk.write("assets/a", "a");
    printed(&mut desk.run(&["game"]));
    // The device's disk fills up.
    let login = fs::read_to_string(desk.device.path("login")).unwrap();
    fs::write(desk.device.path("login"), format!("ulimit -c 0; ulimit -f 8; {login}")).unwrap();
    desk.write("assets/b", &"b".repeat(3_000_000));
    assert_fails(&mut desk.run(&["game"]), 1, "cannot copy the game");

    fs::remove_file(desk.here("assets/b")).unwrap();
    assert_eq!(printed(&mut desk.run(&["game"])), "a");
}

#[test]
#[ignore = "needs sshd"]
fn a_refused_login_names_the_host() {
    let desk = Desk::new("");
    fs::remove_file(desk.device.path("home/.ssh/authorized_keys")).unwrap();
    assert_fails(&mut desk.run(&["game"]), 1, &format!("cannot reach {HOST}"));
}

#[test]
#[ignore = "needs sshd"]
fn ctrl_c_stops_the_game_gently_and_its_recording_comes_back() {
    let desk = Desk::new(WAITS);
    let child = desk.start();
    press_ctrl_c(&child);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(7), &b"bye\n"[..]));
    assert_eq!(fs::read(desk.here("race")).unwrap(), b"restored\n");
}

#[test]
#[ignore = "needs sshd"]
fn a_game_that_ignores_the_request_is_killed() {
    let desk = Desk::new("trap '' TERM; echo playing; exec sleep 90");
    let mut child = desk.start();
    press_ctrl_c(&child);
    assert_eq!(child.wait().unwrap().code(), Some(137));
}

#[test]
#[ignore = "needs sshd"]
fn a_dropped_connection_stops_the_game() {
    let desk = Desk::new(WAITS);
    let mut child = desk.start();
    desk.device.hang_up();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    desk.await_the_stop();
}

#[test]
#[ignore = "needs sshd"]
fn a_silent_connection_stops_the_game() {
    let desk = Desk::new(WAITS);
    let mut child = desk.start();
    kill_process(Pid::from_child(&child), Signal::STOP).unwrap();
    let stopped = thread::scope(|scope| scope.spawn(|| desk.await_the_stop()).join());
    kill_process(Pid::from_child(&child), Signal::CONT).unwrap();
    assert_eq!((stopped.is_ok(), child.wait().unwrap().code()), (true, Some(7)));
}

#[test]
#[ignore = "needs sshd"]
fn a_quiet_game_outlasts_the_limit_on_silence() {
    assert_eq!(printed(&mut Desk::new("sleep 18; echo done").run(&["game"])), "done\n");
}

#[test]
#[cfg(feature = "cook")]
fn with_cook_the_device_gets_the_cooked_assets_and_no_manifest() {
    let desk = Desk::new("true");
    desk.write("assets/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    let mut run = desk.run(&["--cook", "--assets", "assets", "game"]);
    assert!(run.env("CARGO_TARGET_DIR", "built").output().unwrap().status.success());
    assert!(palmlight::Cooker::is_cooked(&fs::read(desk.there("assets/a.obj")).unwrap()));
    assert_eq!(fs::read_dir(desk.there("assets")).unwrap().count(), 1);
}

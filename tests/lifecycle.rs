//! Signals to a running game. Each test runs itself again, as that game.

use palmlight::{App, Config, DisplayKind};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output};
use std::time::Duration;
use std::{env, thread};

fn raise(signal: libc::c_int) {
    // SAFETY: it takes no pointer.
    unsafe { libc::raise(signal) };
}

extern "C" fn handler(_: libc::c_int) {
    // SAFETY: the text is that long.
    unsafe { libc::write(libc::STDOUT_FILENO, c"<handled>".as_ptr().cast(), 9) };
}

fn handle(signal: libc::c_int, handler: libc::sighandler_t) {
    // SAFETY: the handlers here are async-signal-safe.
    unsafe { libc::signal(signal, handler) };
}

/// `case` is a signal's number, and words for what else the game does.
fn play(case: &str) {
    let signal = case.split(' ').next().unwrap().parse().unwrap();
    let own = handler as *const () as libc::sighandler_t;
    handle(
        signal,
        if case.contains("before") {
            own
        } else if case.contains("ignores") {
            libc::SIG_IGN
        } else {
            libc::SIG_DFL
        },
    );
    let mut app = App::open(
        Config::new("").with_display(DisplayKind::Headless).with_size(8, 8).with_frames(9),
    )
    .unwrap();
    if case.contains("replaces") {
        handle(signal, own);
    }
    #[cfg(feature = "cli")]
    if case.contains("hooks") {
        // SAFETY: the handler is async-signal-safe.
        unsafe { signal_hook::low_level::register(signal, || handler(0)) }.unwrap();
    }
    let mut last = 0;
    while let Some(frame) = app.next_frame().unwrap() {
        last = frame.index();
        if last == 2 && !case.contains("later") {
            // Its launcher passes it on too.
            (0..if case.contains("echo") { 2 } else { 1 }).for_each(|_| raise(signal));
            if case.contains("twice") {
                thread::sleep(Duration::from_millis(700));
                raise(signal);
            }
            thread::sleep(Duration::from_secs(if case.contains("hangs") { 60 } else { 0 }));
        }
    }
    drop(app);
    if case.contains("later") {
        raise(signal);
    }
    println!("<saved after frame {last}>");
}

/// Its status or its signal negated, what it printed, and whether it wrote its statistics.
fn outcome(case: &str) -> (i32, String, bool) {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Command::new(env::current_exe().unwrap());
    game.args([thread::current().name().unwrap(), "--exact", "--include-ignored", "--nocapture"]);
    let Output { status, stdout, .. } =
        game.env("CASE", case).env("PALMLIGHT_STATS", folder.path().join("s")).output().unwrap();
    let marks = String::from_utf8(stdout)
        .unwrap()
        .split('<')
        .skip(1)
        .map(|it| it.split_inclusive('>').next().unwrap().to_owned())
        .collect();
    (
        status.code().unwrap_or_else(|| -status.signal().unwrap()),
        marks,
        folder.path().read_dir().unwrap().count() == 1,
    )
}

#[test]
#[ignore = "needs Mesa"]
fn the_first_signal_gives_a_last_frame_and_the_games_own_handler_runs() {
    if let Ok(case) = env::var("CASE") {
        return play(&case);
    }
    for (case, marks) in [
        ("15", "saved after frame 3>"),
        ("1", "saved after frame 3>"),
        ("2 echo", "saved after frame 3>"),
        ("15 before", "handled>saved after frame 3>"),
        #[cfg(feature = "cli")]
        ("15 hooks", "handled>saved after frame 3>"),
        ("15 replaces", "handled>saved after frame 8>"),
        ("1 ignores", "saved after frame 8>"),
    ] {
        assert_eq!(outcome(case), (0, marks.into(), true), "{case}");
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_game_that_hangs_is_asked_twice_or_has_no_app_dies_of_the_signal() {
    if let Ok(case) = env::var("CASE") {
        return play(&case);
    }
    assert_eq!(outcome("15 hangs"), (-15, String::new(), false));
    assert_eq!(outcome("2 twice"), (-2, String::new(), false));
    assert_eq!(outcome("15 later"), (-15, String::new(), true));
}

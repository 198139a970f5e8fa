//! The console, on a fake whose state outlives the process.

use super::*;
use crate::platform::display::device::vt::SwitchReply;
use crate::platform::display::{fakes::*, testing::with_variables};
use crate::platform::rescue::tests::{ENDINGS, child, child_ending, end, status};
use std::io::Write;
use std::os::fd::FromRawFd;
use std::{env, fs::File, ptr};

const UNTAKEN: (Mode, SwitchMode) = (Mode::Text, SwitchMode::Kernel);

struct NoScanout;

// SAFETY: it does nothing.
unsafe impl Scanout for NoScanout {
    fn restore(&self) {}
}

fn take(machine: &FakeMachine) -> Console {
    FreeConsole::find(machine).unwrap().take(NoScanout)
}

#[test]
fn what_was_typed_is_not_left_for_the_shell() {
    if let Some(ending) = child_ending() {
        let _console = take(&FakeMachine::default());
        return end(&ending);
    }
    for ending in ["return", "15"] {
        // SAFETY: the pointers are to locals or null, and the descriptors are new.
        let [mut keyboard, terminal] = unsafe {
            let (mut master, mut slave) = (0, 0);
            assert_eq!(
                libc::openpty(&mut master, &mut slave, ptr::null_mut(), ptr::null(), ptr::null()),
                0
            );
            [master, slave].map(|descriptor| File::from_raw_fd(descriptor))
        };
        let has_input = |patience_ms| {
            let mut wanted =
                libc::pollfd { fd: terminal.as_raw_fd(), events: libc::POLLIN, revents: 0 };
            // SAFETY: the pointer is to one `pollfd`.
            unsafe { libc::poll(&mut wanted, 1, patience_ms) == 1 }
        };
        keyboard.write_all(b"wasd\n").unwrap();
        assert!(has_input(10_000));
        child(ending).stdin(terminal.try_clone().unwrap()).output().unwrap();
        assert!(!has_input(0), "{ending}");
    }
}

#[test]
fn the_console_comes_back_after_any_ending_and_restore_mends_a_sigkill() {
    if let Some(ending) = child_ending() {
        let console = env::var_os("CONSOLE").map(Into::into);
        let machine = FakeMachine { console, ..FakeMachine::default() };
        let _console = take(&machine);
        assert_eq!(machine.console_state(), (Mode::Graphics, PROCESS_SWITCHING));
        return end(&ending);
    }
    let machine = FakeMachine::with_console();
    let run = |ending| {
        let output = child(ending).env("CONSOLE", machine.console.as_ref().unwrap()).output();
        (status(&output.unwrap()), machine.console_state())
    };
    for (ending, expected) in ENDINGS {
        assert_eq!(run(ending), (expected, UNTAKEN), "{ending}");
    }
    // With no owner named, the kernel would refuse to switch away from graphics.
    assert_eq!(run("9"), (-9, (Mode::Graphics, PROCESS_SWITCHING)));
    assert_eq!(run("return"), (0, UNTAKEN), "the next game mends it too");
    run("9");
    assert!(restore(&machine).unwrap().contains("is back in text mode"));
    assert_eq!(machine.console_state(), UNTAKEN);
    assert!(restore(&machine).unwrap().contains("already"));
}

#[test]
fn a_switch_waits_for_the_frame_that_is_being_shown() {
    with_variables(&[], || {
        let machine = FakeMachine::with_console();
        let console = take(&machine);
        let drawing = console.begin_drawing().unwrap();
        assert_eq!(machine.switch_away(), None);
        drop(drawing);
        assert_eq!(machine.take_answer(), Some(SwitchReply::Allow));
        assert!(console.begin_drawing().is_none());
    });
}

#[test]
fn the_console_of_a_running_game_a_desktop_or_a_launcher_is_left_alone() {
    with_variables(&[], || {
        let machine = FakeMachine::with_console();
        let is_refused = || FreeConsole::find(&machine).is_err() && restore(&machine).is_err();
        let game = take(&machine);
        assert!(is_refused());
        drop(game);

        let (terminal, theirs) =
            (machine.terminal().unwrap(), SwitchMode::Process { release: 10, acquire: 10 });
        terminal.set_switch_mode(theirs).unwrap();
        drop(take(&machine));
        assert_eq!(machine.console_state(), (Mode::Text, theirs));
        terminal.set_mode(Mode::Graphics).unwrap();
        assert!(is_refused());
    });
}

use super::*;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Output};
use std::{env, hint::black_box, io::Write};

const ENDING: &str = "PALMLIGHT_TEST_ENDING";

/// Each way for a process to end but SIGKILL, with its exit code or its signal negated.
pub(crate) const ENDINGS: [(&str, i32); 10] = [
    ("return", 0),
    ("exit", 3),
    ("panic", 101),
    ("abort", -libc::SIGABRT),
    ("fault", -libc::SIGSEGV),
    ("overflow", -libc::SIGABRT),
    ("interrupt", -libc::SIGINT),
    ("1", -libc::SIGHUP),
    ("11", -libc::SIGSEGV),
    ("15", -libc::SIGTERM),
];

/// An emulated program can start another only through the emulator, which `tools/arm-run` names.
pub(crate) fn this_test_again() -> Command {
    let own = env::current_exe().unwrap().into_os_string();
    let mut words = env::var_os("ARM_EMULATOR").into_iter().chain([own]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words).args([thread::current().name().unwrap(), "--exact", "--include-ignored"]);
    command
}

/// A command that runs the calling test again, with `ending` for `child_ending` to return.
pub(crate) fn child(ending: &str) -> Command {
    let mut child = this_test_again();
    child.env(ENDING, ending);
    // Under `nohup`, the child would inherit an ignored SIGHUP.
    // SAFETY: `signal` may be called between `fork` and `exec`.
    unsafe {
        child.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        });
    }
    child
}

pub(crate) fn child_ending() -> Option<String> {
    env::var(ENDING).ok()
}

pub(crate) fn status(output: &Output) -> i32 {
    output.status.code().unwrap_or_else(|| -output.status.signal().unwrap())
}

fn overflow(depth: u32) -> u32 {
    if black_box(true) { overflow(black_box([depth; 64])[0]) + black_box(1) } else { 0 }
}

pub(crate) fn end(ending: &str) {
    // SAFETY: the process is meant to die of these, and to leave no core file.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &mem::zeroed());
        match ending {
            "return" => {}
            "exit" => process::exit(3),
            "panic" => panic!("as asked"),
            "abort" => process::abort(),
            "fault" => black_box(16 as *mut u8).write_volatile(0),
            "overflow" => _ = overflow(0),
            "interrupt" => interrupt(),
            signal => {
                libc::kill(libc::getpid(), signal.parse().unwrap());
                thread::sleep(Duration::from_secs(20));
            }
        }
    }
}

/// A rescue that does `first`, and then leaves a mark on standard output.
fn marking(first: fn()) -> Rescue {
    // SAFETY: the tests' actions make system calls alone, and the text is that long.
    unsafe {
        Rescue::new(move || {
            first();
            libc::write(libc::STDOUT_FILENO, c"<undone>".as_ptr().cast(), 8);
        })
    }
}

fn marks_and_status(ending: &str) -> (usize, i32) {
    let output = child(ending).output().unwrap();
    (String::from_utf8_lossy(&output.stdout).matches("<undone>").count(), status(&output))
}

#[test]
fn each_action_runs_once_and_the_process_still_ends_as_it_would() {
    if let Some(ending) = child_ending() {
        let _rescues = [marking(|| {}), marking(|| {})];
        return end(&ending);
    }
    for (ending, expected) in ENDINGS {
        assert_eq!(marks_and_status(ending), (2, expected), "{ending}");
    }
}

#[test]
fn a_signal_in_the_middle_of_an_action_lets_it_finish() {
    if child_ending().is_some() {
        drop(marking(|| {
            // SAFETY: it takes no pointer.
            unsafe { libc::kill(libc::getpid(), libc::SIGTERM) };
            thread::sleep(Duration::from_millis(100));
        }));
        return thread::sleep(Duration::from_secs(20));
    }
    assert_eq!(marks_and_status(""), (1, -libc::SIGTERM));
}

#[test]
fn an_ignored_signal_and_a_forked_childs_death_undo_nothing() {
    if child_ending().is_some() {
        // SAFETY: the fork makes system calls alone, and `wait` takes a null pointer.
        unsafe {
            libc::signal(libc::SIGHUP, libc::SIG_IGN);
            let _rescue = marking(|| {});
            libc::raise(libc::SIGHUP);
            std::io::stdout().flush().unwrap();
            if libc::fork() == 0 {
                libc::raise(libc::SIGTERM);
            }
            libc::wait(ptr::null_mut());
            libc::_exit(7);
        }
    }
    assert_eq!(marks_and_status(""), (0, 7));
}

#[cfg(feature = "cli")]
#[test]
fn a_later_handler_that_calls_ours_keeps_the_process_alive() {
    if child_ending().is_some() {
        let _rescue = marking(|| {});
        signal_hook::flag::register(libc::SIGTERM, std::sync::Arc::default()).unwrap();
        // SAFETY: neither takes a pointer.
        unsafe {
            libc::raise(libc::SIGTERM);
            libc::_exit(7);
        }
    }
    assert_eq!(marks_and_status(""), (0, 7));
}

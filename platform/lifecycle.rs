//! What the system tells a running game: that it should end, and that it has slept.

use super::rescue;
use libc::{c_int, c_void, siginfo_t};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, Ordering::SeqCst};
use std::{mem, ptr};

const REQUESTS: [c_int; 3] = [libc::SIGTERM, libc::SIGHUP, libc::SIGINT];
/// From the first request until the process is ended anyway. `palmlight run` allows five.
const DEADLINE_SECONDS: libc::time_t = 4;
/// A real-time signal, which leaves SIGALRM to the game.
const DEADLINE: c_int = 52;
/// A terminal and a launcher may each pass on one request, so a second counts only after this long.
const ECHO_MILLIS: u32 = 500;

/// The handler that each signal had before. One that was ignored has no entry.
static EARLIER: [OnceLock<libc::sigaction>; 3] = [const { OnceLock::new() }; 3];
/// The first signal, and when it came.
static REQUESTED: AtomicI32 = AtomicI32::new(0);
static REQUESTED_AT: AtomicU32 = AtomicU32::new(0);
static WATCHERS: AtomicU32 = AtomicU32::new(0);
static HAS_CONTINUED: AtomicBool = AtomicBool::new(false);

/// While one lives, a signal to end only asks for that, for a while.
pub(crate) struct Lifecycle {
    millis_asleep: u32,
}

/// It wraps.
fn millis(clock: libc::clockid_t) -> u32 {
    // SAFETY: zeros are a valid time, and the call is async-signal-safe.
    let time = unsafe {
        let mut time: libc::timespec = mem::zeroed();
        libc::clock_gettime(clock, &mut time);
        time
    };
    (time.tv_sec as u32).wrapping_mul(1000).wrapping_add(time.tv_nsec as u32 / 1_000_000)
}

/// Only one of these clocks runs while the machine is suspended. Before Linux 2.6.39 it reads zero.
fn millis_asleep() -> u32 {
    Some(millis(libc::CLOCK_BOOTTIME))
        .filter(|&it| it != 0)
        .map_or(0, |it| it.wrapping_sub(millis(libc::CLOCK_MONOTONIC)))
}

impl Lifecycle {
    pub fn watch() -> Self {
        WATCHERS.fetch_add(1, SeqCst);
        for (signal, earlier) in REQUESTS.into_iter().zip(&EARLIER) {
            let current = handler_of(signal);
            if current.sa_sigaction != libc::SIG_IGN && earlier.set(current).is_ok() {
                handle(signal, on_request);
            }
        }
        if handler_of(libc::SIGCONT).sa_sigaction == libc::SIG_DFL {
            handle(libc::SIGCONT, on_continue);
        }
        Self { millis_asleep: millis_asleep() }
    }

    pub fn is_asked_to_end(&self) -> bool {
        REQUESTED.load(SeqCst) != 0
    }

    /// Whether the machine has been suspended, or the process stopped, since the last call.
    pub fn has_slept(&mut self) -> bool {
        let before = mem::replace(&mut self.millis_asleep, millis_asleep());
        HAS_CONTINUED.swap(false, SeqCst) | (self.millis_asleep.wrapping_sub(before) as i32 > 500)
    }
}

impl Drop for Lifecycle {
    fn drop(&mut self) {
        WATCHERS.fetch_sub(1, SeqCst);
    }
}

type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

fn handler_of(signal: c_int) -> libc::sigaction {
    // SAFETY: zeros are a valid `sigaction`, and the call is async-signal-safe.
    unsafe {
        let mut current = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut current);
        current
    }
}

fn handle(signal: c_int, handler: Handler) {
    // SAFETY: as above, and the handlers here make system calls alone.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        (action.sa_sigaction, action.sa_flags) =
            (handler as usize, libc::SA_SIGINFO | libc::SA_RESTART);
        libc::sigaction(signal, &action, ptr::null_mut());
    }
}

extern "C" fn on_continue(_: c_int, _: *mut siginfo_t, _: *mut c_void) {
    HAS_CONTINUED.store(true, SeqCst);
}

extern "C" fn on_deadline(_: c_int, _: *mut siginfo_t, _: *mut c_void) {
    rescue::die_of(REQUESTED.load(SeqCst));
}

extern "C" fn on_request(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let earlier = REQUESTS.iter().position(|&it| it == signal).and_then(|at| EARLIER[at].get());
    let games = earlier.filter(|it| !rescue::is_fatal(it));
    // SAFETY: errno is this thread's own, and the game's handler is called as its flags say.
    unsafe {
        let errno = *libc::__errno_location();
        match games.map(|it| (it.sa_sigaction, it.sa_flags & libc::SA_SIGINFO)) {
            Some((handler, 0)) => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
            Some((handler, _)) => mem::transmute::<usize, Handler>(handler)(signal, info, context),
            None => {}
        }
        // A handler that was added later may have called this one, as signal-hook's does.
        let is_handled =
            games.is_some() || handler_of(signal).sa_sigaction != on_request as Handler as usize;
        let now = millis(libc::CLOCK_MONOTONIC);
        if REQUESTED.load(SeqCst) != 0 {
            if now.wrapping_sub(REQUESTED_AT.load(SeqCst)) > ECHO_MILLIS && !is_handled {
                rescue::die_of(signal);
            }
        } else if WATCHERS.load(SeqCst) > 0 {
            REQUESTED_AT.store(now, SeqCst);
            REQUESTED.store(signal, SeqCst);
            start_deadline();
        } else if !is_handled {
            rescue::die_of(signal);
        }
        *libc::__errno_location() = errno;
    }
}

/// By system calls, since glibc's own functions for timers may allocate.
fn start_deadline() {
    handle(DEADLINE, on_deadline);
    // SAFETY: zeros are valid for both structures, and the pointers are to locals of the kernel's types.
    unsafe {
        let (mut event, mut time, mut timer): (libc::sigevent, libc::itimerspec, c_int) =
            mem::zeroed();
        (event.sigev_notify, event.sigev_signo, time.it_value.tv_sec) =
            (libc::SIGEV_SIGNAL, DEADLINE, DEADLINE_SECONDS);
        if libc::syscall(
            libc::SYS_timer_create,
            libc::CLOCK_MONOTONIC,
            &raw mut event,
            &raw mut timer,
        ) == 0
        {
            libc::syscall(
                libc::SYS_timer_settime,
                timer,
                0,
                &raw const time,
                ptr::null_mut::<c_void>(),
            );
        }
    }
}

/// Makes the calling thread give way to the game's, which matters on one core.
pub(crate) fn lower_thread_priority() {
    // SAFETY: it takes no pointer. On Linux it changes this thread alone.
    unsafe { libc::nice(10) };
}

//! Undoes changes to the machine, such as the console's mode, however the process ends.
//!
//! This has to be global, since signal handlers are.

use libc::{c_int, c_void, siginfo_t};
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::sync::{Once, OnceLock};
use std::{mem, process, ptr, thread, time::Duration};

#[cfg(test)]
#[path = "rescue_tests.rs"]
pub(crate) mod tests;

type Undo = Box<dyn Fn() + Send + Sync>;

/// Enough for a console, a terminal, a screen, a keyboard, two nubs and four outputs, twice over.
static PENDING: [AtomicPtr<Undo>; 20] = [const { AtomicPtr::new(ptr::null_mut()) }; 20];

/// The threads that are in the middle of undoing something.
static UNDOING: AtomicU32 = AtomicU32::new(0);

/// Rust's runtime handles these, to report a stack overflow.
const FAULTS: [c_int; 2] = [libc::SIGSEGV, libc::SIGBUS];
static FAULT_HANDLERS: [OnceLock<libc::sigaction>; 2] = [const { OnceLock::new() }; 2];

/// The other signals that end a process.
const FATAL: [c_int; 18] = [
    libc::SIGABRT,
    libc::SIGALRM,
    libc::SIGFPE,
    libc::SIGHUP,
    libc::SIGILL,
    libc::SIGINT,
    libc::SIGIO,
    libc::SIGPIPE,
    libc::SIGPWR,
    libc::SIGQUIT,
    libc::SIGSYS,
    libc::SIGTERM,
    libc::SIGTRAP,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGVTALRM,
    libc::SIGXCPU,
    libc::SIGXFSZ,
];

/// Runs its action once: when it is dropped, or before that if the process exits or is killed.
pub(crate) struct Rescue {
    undo: *mut Undo,
    /// `None` if the table was full. The action then runs on drop alone.
    slot: Option<&'static AtomicPtr<Undo>>,
}

// SAFETY: the pointer is an owned box of something that is `Send + Sync`.
unsafe impl Send for Rescue {}

impl Rescue {
    /// # Safety
    /// `undo` may run in a signal handler, so it must be async-signal-safe: it may make system
    /// calls, but not allocate, lock or panic.
    pub unsafe fn new(undo: impl Fn() + Send + Sync + 'static) -> Self {
        static INSTALL: Once = Once::new();
        INSTALL.call_once(install_handlers);
        // A forked child inherits the table, but what it lists is still the parent's.
        let owner = process::id();
        let undo = move || {
            if process::id() == owner {
                undo();
            }
        };
        let undo = Box::into_raw(Box::new(Box::new(undo) as Undo));
        let claim = |slot: &&AtomicPtr<Undo>| {
            slot.compare_exchange(ptr::null_mut(), undo, Ordering::SeqCst, Ordering::SeqCst).is_ok()
        };
        Self { undo, slot: PENDING.iter().find(claim) }
    }
}

impl Drop for Rescue {
    fn drop(&mut self) {
        let release = |slot: &AtomicPtr<Undo>| {
            slot.compare_exchange(self.undo, ptr::null_mut(), Ordering::SeqCst, Ordering::SeqCst)
        };
        with_signals_blocked(|| {
            if self.slot.is_none_or(|slot| release(slot).is_ok()) {
                // SAFETY: it came from `Box::into_raw`, and no handler can reach it any more.
                unsafe { Box::from_raw(self.undo)() };
            }
        });
    }
}

/// Runs `undo` so that a fatal signal, to this thread or another, cannot cut it short.
fn with_signals_blocked(undo: impl FnOnce()) {
    // SAFETY: zeros are a valid set, and the pointers are to locals.
    let earlier = unsafe {
        let (mut all, mut earlier) = mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut earlier);
        earlier
    };
    UNDOING.fetch_add(1, Ordering::SeqCst);
    undo();
    UNDOING.fetch_sub(1, Ordering::SeqCst);
    // SAFETY: the pointer is to a local.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &earlier, ptr::null_mut()) };
}

/// Ends the process now, as Ctrl+C does, even if the game handles or ignores that signal.
pub(crate) fn interrupt() -> ! {
    die_of(libc::SIGINT)
}

/// It is async-signal-safe.
pub(super) fn die_of(signal: c_int) -> ! {
    undo_all();
    raise_default(signal);
    // SAFETY: zeros are a valid set. In a handler the signal is blocked, and waits for this.
    unsafe {
        libc::pthread_sigmask(libc::SIG_SETMASK, &mem::zeroed(), ptr::null_mut());
        libc::_exit(128 + signal)
    }
}

/// Whether all that a handler does is to end the process.
pub(super) fn is_fatal(handler: &libc::sigaction) -> bool {
    [on_signal as *const () as usize, libc::SIG_DFL].contains(&handler.sa_sigaction)
}

extern "C" fn undo_all() {
    with_signals_blocked(|| {
        for slot in PENDING.iter().rev() {
            let undo = slot.swap(ptr::null_mut(), Ordering::SeqCst);
            // SAFETY: whoever takes the pointer out owns it. It is leaked: freeing is not safe here.
            if let Some(undo) = unsafe { undo.as_ref() } {
                undo();
            }
        }
    });
    // Another thread gets two seconds to finish, so that one which hangs cannot keep us alive.
    for _ in (0..200).take_while(|_| UNDOING.load(Ordering::SeqCst) > 0) {
        thread::sleep(Duration::from_millis(10));
    }
}

fn raise_default(signal: c_int) {
    // SAFETY: both are async-signal-safe and take no pointer.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

fn is_ours(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, the pointer is to a local, and the call is
    // async-signal-safe.
    unsafe {
        let mut current: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut current);
        is_fatal(&current)
    }
}

extern "C" fn on_signal(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
    // A handler installed later may chain to this one, as signal-hook's does, and then decides.
    if !FAULTS.contains(&signal) && !is_ours(signal) {
        return;
    }
    undo_all();
    // SAFETY: with SA_SIGINFO the kernel passes a valid `info`.
    let is_real_fault = unsafe { (*info).si_code } > 0;
    let earlier =
        FAULTS.iter().position(|&fault| fault == signal).and_then(|at| FAULT_HANDLERS[at].get());
    match earlier.filter(|_| is_real_fault) {
        // SAFETY: it is what `sigaction` gave. The fault happens again, and goes to that handler.
        Some(earlier) => unsafe {
            libc::sigaction(signal, earlier, ptr::null_mut());
            // Rust's handler aborts, on a stack that has no room for a second handler.
            libc::signal(libc::SIGABRT, libc::SIG_DFL);
        },
        None => raise_default(signal),
    }
}

fn install_handlers() {
    // SAFETY: zeros are a valid `sigaction`, the pointers are to locals, and the handlers make
    // system calls alone.
    unsafe {
        libc::atexit(undo_all);
        let (mut ours, mut earlier): (libc::sigaction, libc::sigaction) = mem::zeroed();
        ours.sa_sigaction = on_signal as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigfillset(&mut ours.sa_mask);
        for (signal, kept) in FAULTS.into_iter().zip(&FAULT_HANDLERS) {
            libc::sigaction(signal, &ours, &mut earlier);
            kept.get_or_init(|| earlier);
        }
        for signal in FATAL {
            // A game that handles or ignores a signal does not die of it.
            libc::sigaction(signal, ptr::null(), &mut earlier);
            if earlier.sa_sigaction == libc::SIG_DFL {
                libc::sigaction(signal, &ours, ptr::null_mut());
            }
        }
    }
}

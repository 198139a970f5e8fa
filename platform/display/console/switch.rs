//! Answers console switches from a signal handler, so that a stalled game never holds one up.

use super::Screen;
use super::vt::{Answer, Switching, Terminal};
use libc::c_int;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Once};
use std::{mem, ptr, thread};

/// Another console is on the screen, or has been asked for.
const AWAY: u32 = 1;
/// A frame is on its way to the screen, and the answer waits for it.
const DRAWING: u32 = 2;

static LISTENER: AtomicPtr<Switch> = AtomicPtr::new(ptr::null_mut());
static HANDLERS_RUNNING: AtomicU32 = AtomicU32::new(0);

/// Real-time signals, which leave SIGUSR1 and SIGUSR2 to the game. They also mark a console as
/// Palmlight's. If both wait, the lower comes first, as a return comes before the next departure.
pub(super) const ACQUIRE: c_int = 50;
pub(super) const RELEASE: c_int = 51;
pub(super) const OURS: Switching =
    Switching::Process { release: RELEASE as i16, acquire: ACQUIRE as i16 };

pub(super) struct Switch {
    pub terminal: Option<Box<dyn Terminal>>,
    pub screen: Box<dyn Screen>,
    state: AtomicU32,
    departures: AtomicU32,
}

/// While it lives, the console stays on the screen.
pub(crate) struct Drawing<'a>(&'a Switch);

impl Drop for Drawing<'_> {
    fn drop(&mut self) {
        if self.0.state.fetch_and(!DRAWING, SeqCst) & AWAY != 0 {
            self.0.depart();
        }
    }
}

impl Switch {
    pub fn new(terminal: Option<Box<dyn Terminal>>, screen: Box<dyn Screen>) -> Self {
        Self { terminal, screen, state: AtomicU32::new(0), departures: AtomicU32::new(0) }
    }

    pub fn begin_drawing(&self) -> Option<Drawing<'_>> {
        self.state.compare_exchange(0, DRAWING, SeqCst, SeqCst).ok().map(|_| Drawing(self))
    }

    pub fn stop_drawing(&self) {
        self.state.fetch_or(AWAY, SeqCst);
    }

    pub fn is_away(&self) -> bool {
        self.state.load(SeqCst) & AWAY != 0
    }

    pub fn departures(&self) -> u32 {
        self.departures.load(SeqCst)
    }

    fn release(&self) {
        if self.state.fetch_or(AWAY, SeqCst) & DRAWING == 0 {
            self.depart();
        }
    }

    fn acquire(&self) {
        self.state.fetch_and(!AWAY, SeqCst);
    }

    fn depart(&self) {
        let answer = self.screen.let_go();
        match answer {
            Answer::Allow => _ = self.departures.fetch_add(1, SeqCst),
            Answer::Refuse => self.acquire(),
        }
        if let Some(terminal) = &self.terminal {
            let _ = terminal.answer(answer);
        }
    }
}

/// Sends the signals to a switch for as long as it lives.
pub(super) struct Listener(Arc<Switch>);

impl Listener {
    pub fn new(switch: Arc<Switch>) -> Self {
        static INSTALL: Once = Once::new();
        // SAFETY: zeros are a valid `sigaction`, and the handler makes system calls alone.
        INSTALL.call_once(|| unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_RESTART;
            libc::sigfillset(&mut action.sa_mask);
            for signal in [ACQUIRE, RELEASE] {
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        });
        LISTENER.store(Arc::as_ptr(&switch).cast_mut(), SeqCst);
        Self(switch)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let this = Arc::as_ptr(&self.0).cast_mut();
        let _ = LISTENER.compare_exchange(this, ptr::null_mut(), SeqCst, SeqCst);
        while HANDLERS_RUNNING.load(SeqCst) > 0 {
            thread::yield_now();
        }
    }
}

extern "C" fn on_signal(signal: c_int) {
    HANDLERS_RUNNING.fetch_add(1, SeqCst);
    // SAFETY: errno is this thread's own, and a `Listener` outlives the handlers that saw it.
    unsafe {
        let errno = *libc::__errno_location();
        match LISTENER.load(SeqCst).as_ref() {
            Some(switch) if signal == RELEASE => switch.release(),
            Some(switch) => switch.acquire(),
            None => {}
        }
        *libc::__errno_location() = errno;
    }
    HANDLERS_RUNNING.fetch_sub(1, SeqCst);
}

//! Answers VT switches (`VT_PROCESS` mode) from a signal handler, so that a stalled game never
//! holds one up.

use crate::platform::display::device::vt::{SwitchMode, SwitchReply, Terminal};
use libc::c_int;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Once};
use std::{mem, ptr, thread};

/// Another console is on the screen, or has been asked for.
const AWAY: u32 = 1;
/// A frame is on its way to the screen, and the answer waits for it.
const DRAWING: u32 = 2;

static SWITCHER: AtomicPtr<VtSwitcher> = AtomicPtr::new(ptr::null_mut());
static HANDLERS_RUNNING: AtomicU32 = AtomicU32::new(0);

/// Real-time signals, which leave SIGUSR1 and SIGUSR2 to the game. They also mark a console as
/// Palmlight's. If both are pending the lower is delivered first, so an acquire precedes the
/// next release.
pub(super) const ACQUIRE: c_int = 50;
pub(super) const RELEASE: c_int = 51;
pub(super) const PROCESS_SWITCHING: SwitchMode =
    SwitchMode::Process { release: RELEASE as i16, acquire: ACQUIRE as i16 };

/// The device that shows the picture.
///
/// # Safety
/// Both methods run in signal handlers, so they must be async-signal-safe: they may make system
/// calls, but not allocate, lock or panic.
pub(crate) unsafe trait Scanout: Send + Sync {
    /// Gives up the device for a VT switch, or refuses the switch.
    fn release(&self) -> SwitchReply {
        SwitchReply::Allow
    }
    /// Leaves the device as it was found.
    fn restore(&self);
}

pub(super) struct VtSwitcher {
    pub terminal: Option<Box<dyn Terminal>>,
    pub scanout: Box<dyn Scanout>,
    state: AtomicU32,
    releases: AtomicU32,
}

/// Defers a VT switch for as long as it lives.
pub(crate) struct DrawGuard<'a>(&'a VtSwitcher);

impl Drop for DrawGuard<'_> {
    fn drop(&mut self) {
        if self.0.state.fetch_and(!DRAWING, SeqCst) & AWAY != 0 {
            self.0.finish_release();
        }
    }
}

impl VtSwitcher {
    pub fn new(terminal: Option<Box<dyn Terminal>>, scanout: Box<dyn Scanout>) -> Self {
        Self { terminal, scanout, state: AtomicU32::new(0), releases: AtomicU32::new(0) }
    }

    pub fn begin_drawing(&self) -> Option<DrawGuard<'_>> {
        self.state.compare_exchange(0, DRAWING, SeqCst, SeqCst).ok().map(|_| DrawGuard(self))
    }

    pub fn stop_drawing(&self) {
        self.state.fetch_or(AWAY, SeqCst);
    }

    pub fn is_away(&self) -> bool {
        self.state.load(SeqCst) & AWAY != 0
    }

    pub fn releases(&self) -> u32 {
        self.releases.load(SeqCst)
    }

    fn release(&self) {
        if self.state.fetch_or(AWAY, SeqCst) & DRAWING == 0 {
            self.finish_release();
        }
    }

    fn acquire(&self) {
        self.state.fetch_and(!AWAY, SeqCst);
    }

    fn finish_release(&self) {
        let answer = self.scanout.release();
        match answer {
            SwitchReply::Allow => _ = self.releases.fetch_add(1, SeqCst),
            SwitchReply::Refuse => self.acquire(),
        }
        if let Some(terminal) = &self.terminal {
            let _ = terminal.answer(answer);
        }
    }
}

/// Routes the release and acquire signals to a switcher for as long as it lives.
pub(super) struct SignalRoute(Arc<VtSwitcher>);

impl SignalRoute {
    pub fn new(switch: Arc<VtSwitcher>) -> Self {
        static INSTALL: Once = Once::new();
        // SAFETY: zeros are a valid `sigaction`. The handler uses only atomics and the methods of
        // `Scanout` and `Terminal`, which are async-signal-safe.
        INSTALL.call_once(|| unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_RESTART;
            libc::sigfillset(&mut action.sa_mask);
            for signal in [ACQUIRE, RELEASE] {
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        });
        SWITCHER.store(Arc::as_ptr(&switch).cast_mut(), SeqCst);
        Self(switch)
    }
}

impl Drop for SignalRoute {
    fn drop(&mut self) {
        let this = Arc::as_ptr(&self.0).cast_mut();
        let _ = SWITCHER.compare_exchange(this, ptr::null_mut(), SeqCst, SeqCst);
        while HANDLERS_RUNNING.load(SeqCst) > 0 {
            thread::yield_now();
        }
    }
}

extern "C" fn on_signal(signal: c_int) {
    HANDLERS_RUNNING.fetch_add(1, SeqCst);
    // SAFETY: errno is this thread's own, and a `SignalRoute` outlives the handlers that saw it.
    unsafe {
        let errno = *libc::__errno_location();
        match SWITCHER.load(SeqCst).as_ref() {
            Some(switch) if signal == RELEASE => switch.release(),
            Some(switch) => switch.acquire(),
            None => {}
        }
        *libc::__errno_location() = errno;
    }
    HANDLERS_RUNNING.fetch_sub(1, SeqCst);
}

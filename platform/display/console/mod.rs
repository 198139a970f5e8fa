//! The virtual console under a KMS or fbdev display: kept from drawing text, followed through
//! switches, and put back however the process ends.
//!
//! After a SIGKILL it stays in graphics mode, but its keyboard works, and the kernel resets it at
//! the next switch, on finding that the controlling process is gone.

mod mute;
mod restore_hook;
mod switch;
#[cfg(test)]
mod tests;

use super::device::file::held_by_another;
use super::device::vt::{Mode, SwitchMode, Terminal};
use super::machine::Machine;
use crate::platform::{input::Event, rescue::Rescue};
use crate::{Error, Result};
pub(crate) use mute::Mute;
use std::fs::TryLockError;
use std::os::fd::{AsRawFd, RawFd};
use std::time::{Duration, Instant};
use std::{sync::Arc, thread};
pub(super) use switch::Scanout;
use switch::{DrawGuard, PROCESS_SWITCHING, SignalRoute, VtSwitcher};

const IDLE_FRAME: Duration = Duration::from_micros(16_667);

/// A console that no other program draws on, with nothing changed yet.
pub(super) struct FreeConsole {
    /// `None` if it cannot be had. The display then works without it.
    terminal: Option<Box<dyn Terminal>>,
    mode_at_exit: Mode,
}

impl FreeConsole {
    pub fn find(machine: &dyn Machine) -> Result<Self> {
        const NONE: FreeConsole = FreeConsole { terminal: None, mode_at_exit: Mode::Text };
        let found = machine.terminal().and_then(|terminal| Ok((terminal.state()?, terminal)));
        let Ok((state, terminal)) =
            found.inspect_err(|error| log::info!("the console is left as it is: {error}"))
        else {
            return Ok(NONE);
        };
        // The lock ends with its process, and so tells a running game from one that was killed.
        let is_in_use = matches!(terminal.file().try_lock(), Err(TryLockError::WouldBlock));
        let mode_at_exit = match state {
            (mode, SwitchMode::Kernel) => mode,
            (_, PROCESS_SWITCHING) if !is_in_use => Mode::Text,
            (Mode::Graphics, _) => return Err(held_by_another(terminal.path())),
            // A launcher controls VT switching, and that control could not be handed back to it.
            (Mode::Text, _) => return Ok(NONE),
        };
        Ok(Self { terminal: Some(terminal), mode_at_exit })
    }

    #[cfg(feature = "sdl")]
    pub fn mute_keyboard(&self) -> Option<Mute> {
        use std::io::IsTerminal;
        self.terminal.as_ref().filter(|it| it.file().is_terminal()).and_then(|_| Mute::new().ok())
    }

    pub fn take(self, scanout: impl Scanout + 'static) -> Console {
        let switch = Arc::new(VtSwitcher::new(self.terminal, Box::new(scanout)));
        let route = SignalRoute::new(switch.clone());
        let (undone, mode_at_exit) = (switch.clone(), self.mode_at_exit);
        let undo = move || {
            undone.stop_drawing();
            undone.scanout.restore();
            if let Some(terminal) = &undone.terminal {
                let _ = reset(&**terminal, mode_at_exit);
            }
            flush_input(libc::STDIN_FILENO);
        };
        // SAFETY: `Scanout` and `Terminal` are async-signal-safe, and the rest is an atomic
        // and system calls.
        let rescue = unsafe { Rescue::new(undo) };
        // In this order, because the kernel never leaves a graphics console that has no owner.
        if let Some(terminal) = &switch.terminal
            && let Err(error) = terminal
                .set_switch_mode(PROCESS_SWITCHING)
                .and_then(|()| terminal.set_mode(Mode::Graphics))
        {
            log::warn!("the console may draw over the picture: {error}");
        }
        Console {
            _rescue: rescue,
            _route: route,
            switch,
            focus: Focus::Held,
            releases_reported: 0,
            last_idle: Instant::now(),
        }
    }
}

fn reset(terminal: &dyn Terminal, mode: Mode) -> std::io::Result<()> {
    flush_input(terminal.file().as_raw_fd());
    terminal.set_mode(mode).and(terminal.set_switch_mode(SwitchMode::Kernel))
}

/// For a console that a killed game may have left.
fn mend(terminal: &dyn Terminal, mode: Mode) -> std::io::Result<()> {
    // Another program's keyboard is off because it wants that.
    if terminal.state()?.1 == PROCESS_SWITCHING {
        terminal.unmute();
    }
    reset(terminal, mode)
}

/// Discards the terminal's unread input, so that keys typed in the game do not reach the shell.
fn flush_input(terminal: RawFd) {
    // SAFETY: the calls take no pointer, and fail harmlessly on what is no terminal.
    unsafe {
        // A background job would get SIGTTOU for this, and the input is not its own.
        let foreground = libc::tcgetpgrp(terminal);
        if foreground <= 0 || foreground == libc::getpgrp() {
            libc::tcflush(terminal, libc::TCIFLUSH);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Focus {
    Held,
    Lost,
}

/// One period as the active VT. Between two, another program may have changed any display state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Activation(u32);

pub(super) struct Console {
    _rescue: Rescue,
    _route: SignalRoute,
    switch: Arc<VtSwitcher>,
    focus: Focus,
    releases_reported: u32,
    last_idle: Instant,
}

impl Console {
    /// `None` while another console is on the screen. A switch waits for the guard.
    pub fn begin_drawing(&self) -> Option<(DrawGuard<'_>, Activation)> {
        Some((self.switch.begin_drawing()?, Activation(self.switch.releases())))
    }

    /// Stands in for vsync, for a frame that is not shown.
    pub fn idle(&mut self) {
        thread::sleep(IDLE_FRAME.saturating_sub(self.last_idle.elapsed()));
        self.last_idle = Instant::now();
    }

    pub fn poll(&mut self, sink: &mut dyn FnMut(Event)) {
        let releases = self.switch.releases();
        if releases != self.releases_reported && self.focus == Focus::Held {
            self.focus = Focus::Lost;
            sink(Event::FocusLost);
        }
        self.releases_reported = releases;
        if self.focus == Focus::Lost && !self.switch.is_away() {
            self.focus = Focus::Held;
            sink(Event::FocusGained);
        }
    }

    pub fn switch_to(&self, number: u8) {
        match self.switch.terminal.as_ref().map(|terminal| terminal.activate(number)) {
            Some(Ok(())) => {}
            Some(Err(error)) => log::warn!("cannot switch to console {number}: {error}"),
            None => log::warn!("cannot switch consoles without access to this one"),
        }
    }
}

pub(super) fn restore(machine: &dyn Machine) -> Result<String> {
    let failed = |error| {
        Error::display(
            format!("the console cannot be reset: {error}"),
            "run this on the console itself, or with sudo",
        )
    };
    let terminal = machine.terminal().map_err(failed)?;
    let (state, name) = (terminal.state().map_err(failed)?, terminal.path().display());
    // Resetting the console of a desktop or of a running game would wreck it.
    let is_free = FreeConsole::find(machine)?.terminal.is_some();
    if !is_free || state == (Mode::Text, SwitchMode::Kernel) {
        return Ok(format!("{name} is in text mode already"));
    }
    mend(&*terminal, Mode::Text).map_err(failed)?;
    Ok(format!("{name} is back in text mode, and the kernel switches consoles again"))
}

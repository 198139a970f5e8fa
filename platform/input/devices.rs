//! The game's handle on the input devices, and the thread that reads them. A thread does it so that
//! a game that has stopped polling can still be quit.

use super::hub::Hub;
use super::machine::Machine;
use super::mailbox::{CAPACITY, Mailbox, lock};
use super::node::Rumble;
use super::{Event, PadSlot, nubs};
use crate::platform::rescue::Rescue;
use crate::{Error, ErrorKind, Result};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Claim {
    /// In a window: pads only, and nothing is grabbed.
    Pads,
    /// On a console: every device, and nothing that is typed reaches the shell.
    Everything,
}

pub(crate) struct Devices {
    mailbox: Arc<Mutex<Mailbox>>,
    collected: Vec<Event>,
    /// The thread holds this lock except while it sleeps.
    hub: Arc<Mutex<Hub>>,
    /// A byte wakes the thread, and the end of the stream stops it.
    waker: UnixStream,
    thread: Option<JoinHandle<()>>,
    _nub_modes: Vec<Rescue>,
}

impl Devices {
    /// Fails for `Claim::Everything` if there are event nodes and none can be opened.
    pub fn open(claim: Claim) -> Result<Self> {
        Self::open_on(Machine::real(), claim)
    }

    pub(super) fn open_on(machine: Machine, claim: Claim) -> Result<Self> {
        let _nub_modes = nubs::make_sticks(&machine.root);
        let mailbox = Arc::new(Mutex::new(Mailbox::new()));
        let hub = Arc::new(Mutex::new(Hub::open(machine, claim, mailbox.clone())?));
        let (waker, thread) = spawn(hub.clone()).map_err(|error| {
            let cause = format!("cannot start the input thread: {error}");
            Error::new(ErrorKind::Io, cause, "raise the limits on threads and open files (ulimit)")
        })?;
        let collected = Vec::with_capacity(CAPACITY);
        Ok(Self { mailbox, collected, hub, waker, thread: Some(thread), _nub_modes })
    }

    /// Hands over what has happened since the last call, in order.
    pub fn poll(&mut self, each: &mut dyn FnMut(Event)) {
        lock(&self.mailbox).collect(&mut self.collected);
        self.collected.drain(..).for_each(each);
    }

    /// Replaces the pad's last rumble. Strengths run from 0 to 1, and the time up to 32 seconds.
    pub fn rumble(&self, slot: PadSlot, strong: f32, weak: f32, length: Duration) {
        if let Some(request) = lock(&self.mailbox).rumbles.get_mut(usize::from(slot.0)) {
            *request = Some(Rumble::new(strong, weak, length));
        }
        self.wake();
    }

    pub fn pad_name(&self, slot: PadSlot) -> Option<String> {
        lock(&self.mailbox).pad_names.get(usize::from(slot.0))?.clone()
    }

    /// False while another console is shown. By the time that returns nothing is grabbed, and the
    /// last events are the releases of what was held.
    pub fn set_active(&self, is_active: bool) {
        lock(&self.hub).set_active(is_active);
        self.wake();
    }

    #[cfg(test)]
    pub(super) fn hold_up_reader(&self) -> impl Sized {
        lock(&self.hub)
    }

    fn wake(&self) {
        // If the stream is full, the thread is about to wake anyway.
        _ = (&self.waker).write(&[0]);
    }
}

impl Drop for Devices {
    fn drop(&mut self) {
        _ = self.waker.shutdown(Shutdown::Write);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn spawn(hub: Arc<Mutex<Hub>>) -> io::Result<(UnixStream, JoinHandle<()>)> {
    let (waker, wakeups) = UnixStream::pair()?;
    waker.set_nonblocking(true)?;
    Ok((waker, thread::Builder::new().spawn(move || read_until_dropped(&hub, wakeups))?))
}

fn read_until_dropped(hub: &Mutex<Hub>, mut wakeups: UnixStream) {
    let mut fds = Vec::<libc::pollfd>::new();
    loop {
        let due = {
            let mut hub = lock(hub);
            hub.pump(Instant::now(), |fd| fds.iter().any(|at| at.fd == fd && at.revents != 0));
            fds.clear();
            let all = [wakeups.as_raw_fd()].into_iter().chain(hub.fds());
            fds.extend(all.map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 }));
            hub.due()
        };
        let wait = due.map(|due| due.saturating_duration_since(Instant::now()));
        let milliseconds = wait.map_or(-1, |wait| wait.as_millis() as libc::c_int + 1);
        // SAFETY: the pointer and the length are those of `fds`. If a signal cuts the call short,
        // nothing is marked ready.
        unsafe { libc::poll(fds.as_mut_ptr(), fds.len() as libc::nfds_t, milliseconds) };
        if fds[0].revents != 0 && matches!(wakeups.read(&mut [0; 64]), Ok(0)) {
            return;
        }
    }
}

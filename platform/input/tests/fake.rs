//! A machine in a temporary folder, whose nodes are sockets that the test writes to.

use super::samples::{REPORT, raw};
use crate::platform::input::decode::{Capabilities, Snapshot};
use crate::platform::input::hub::Hub;
use crate::platform::input::machine::Machine;
use crate::platform::input::mailbox::{CAPACITY, Mailbox, lock};
use crate::platform::input::node::{EventNode, Rumble};
use crate::platform::input::{Claim, Event};
use evdev::InputEvent;
use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fs, mem};

#[derive(Default)]
pub struct State {
    pub capabilities: Capabilities,
    pub now: Snapshot,
    pub is_grabbed: bool,
    pub rumbles: Vec<Rumble>,
    /// The errno with which opening or reading fails.
    pub error: Option<i32>,
    /// Every read gives these again.
    pub endless: Vec<InputEvent>,
    queue: Vec<InputEvent>,
    /// There while the node is open.
    pub waker: Option<UnixStream>,
}

#[derive(Clone)]
pub struct FakeDevice(Arc<Mutex<State>>, pub PathBuf);

impl FakeDevice {
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    /// Adds the closing SYN_REPORT.
    pub fn send(&self, events: &[(u16, u16, i32)]) {
        let mut state = self.state();
        state.queue.extend(raw(&[events, &[REPORT]].concat()));
        state.waker.iter_mut().for_each(|waker| waker.write_all(&[0]).unwrap());
    }

    pub fn unplug(&self) {
        self.state().error = Some(libc::ENODEV);
        fs::remove_file(&self.1).unwrap();
    }

    fn check(&self) -> io::Result<()> {
        self.state().error.map_or(Ok(()), |errno| Err(io::Error::from_raw_os_error(errno)))
    }
}

struct FakeNode(FakeDevice, UnixStream);

impl AsRawFd for FakeNode {
    fn as_raw_fd(&self) -> RawFd {
        self.1.as_raw_fd()
    }
}

impl Drop for FakeNode {
    fn drop(&mut self) {
        self.0.state().waker = None;
    }
}

impl EventNode for FakeNode {
    fn capabilities(&self) -> io::Result<Capabilities> {
        Ok(self.0.state().capabilities.clone())
    }

    fn read(&mut self, each: &mut dyn FnMut(InputEvent)) -> io::Result<()> {
        self.0.check()?;
        let mut state = self.0.state();
        if state.endless.is_empty() {
            assert_ne!(self.1.read(&mut [0; 256])?, 0);
        }
        mem::take(&mut state.queue).into_iter().chain(state.endless.clone()).for_each(each);
        Ok(())
    }

    fn snapshot(&self) -> io::Result<Snapshot> {
        Ok(self.0.state().now.clone())
    }

    fn grab(&mut self) -> io::Result<()> {
        self.0.check().map(|()| self.0.state().is_grabbed = true)
    }

    fn ungrab(&mut self) -> io::Result<()> {
        self.0.check().map(|()| self.0.state().is_grabbed = false)
    }

    fn rumble(&mut self, rumble: Rumble) -> io::Result<()> {
        self.0.check().map(|()| self.0.state().rumbles.push(rumble))
    }
}

pub struct FakeMachine {
    pub root: tempfile::TempDir,
    devices: Arc<Mutex<HashMap<PathBuf, FakeDevice>>>,
    interrupted: Arc<AtomicBool>,
}

impl FakeMachine {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        Self { root, devices: Arc::default(), interrupted: Arc::default() }
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn plug(&self, capabilities: Capabilities) -> FakeDevice {
        let mut devices = lock(&self.devices);
        let name = format!("event{}", devices.len());
        self.write(
            &format!("sys/class/input/{name}/device/name"),
            capabilities.name.clone() + "\n",
        );
        let path = self.write(&format!("dev/input/{name}"), "");
        let device =
            FakeDevice(Arc::new(Mutex::new(State { capabilities, ..State::default() })), path);
        devices.insert(device.1.clone(), device.clone());
        device
    }

    pub fn was_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::SeqCst)
    }

    pub fn machine(&self) -> Machine {
        let (devices, interrupted) = (self.devices.clone(), self.interrupted.clone());
        let opener = move |path: &Path| {
            let device = lock(&devices)[path].clone();
            device.check()?;
            let (waker, wakeups) = UnixStream::pair()?;
            wakeups.set_nonblocking(true)?;
            device.state().waker = Some(waker);
            Ok(Box::new(FakeNode(device, wakeups)) as Box<dyn EventNode>)
        };
        Machine {
            root: self.root.path().into(),
            opener: Box::new(opener),
            interrupt: Box::new(move || interrupted.store(true, Ordering::SeqCst)),
            mute: || Ok(Box::new(())),
            mapping_file: None,
            mapping_lines: Default::default(),
        }
    }

    /// With the events of opening already taken.
    pub fn run(&self, claim: Claim) -> Stepper {
        let mut stepper = Stepper::new(self.machine(), claim);
        stepper.poll();
        stepper
    }
}

/// Stands in for the reader thread, with a clock that the test moves.
pub struct Stepper {
    pub hub: Hub,
    mailbox: Arc<Mutex<Mailbox>>,
    now: Instant,
}

impl Stepper {
    pub fn new(machine: Machine, claim: Claim) -> Self {
        let mailbox = Arc::new(Mutex::new(Mailbox::new()));
        Self {
            hub: Hub::open(machine, claim, mailbox.clone()).unwrap(),
            mailbox,
            now: Instant::now(),
        }
    }

    pub fn wait(&mut self, seconds: f32) {
        self.now += Duration::from_secs_f32(seconds);
        let is_ready = |fd| {
            let mut asked = libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
            // SAFETY: the pointer is to one `pollfd`.
            unsafe { libc::poll(&mut asked, 1, 0) == 1 }
        };
        self.hub.pump(self.now, is_ready);
    }

    pub fn poll(&mut self) -> Vec<Event> {
        self.wait(0.0);
        let mut events = Vec::with_capacity(CAPACITY);
        lock(&self.mailbox).collect(&mut events);
        events
    }
}

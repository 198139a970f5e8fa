//! The set of devices in use, and one pass of the reader thread's loop over it.

use super::decode::{
    Calibration, Capabilities, Database, InputKind, Outbox, PandoraPart, Translator,
};
use super::hotplug::Hotplug;
use super::machine::{Machine, cannot_open, is_unplugged};
use super::mailbox::{Mailbox, lock};
use super::node::EventNode;
use super::open_device::{Grab, OpenDevice, SlotAssignment};
use super::quit::QuitTimers;
use super::{Claim, Event, MAX_PADS, PadSlot};
use crate::{Error, Result};
use std::io;
use std::os::fd::RawFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// A path with its inode and ctime, which tells a node from a later one at the same path.
type NodeIdentity = (PathBuf, Option<(u64, i64, i64)>);

fn identity_of(path: &Path) -> NodeIdentity {
    (path.into(), path.metadata().ok().map(|node| (node.ino(), node.ctime(), node.ctime_nsec())))
}

pub(super) struct Hub {
    machine: Machine,
    claim: Claim,
    database: Database,
    hotplug: Hotplug,
    attached: Vec<OpenDevice>,
    /// Nodes of no use. Opening one again would wake its hardware for nothing.
    ignored: Vec<NodeIdentity>,
    /// Once a device that can type has had to be left to the firmware.
    mute: Option<io::Result<Box<dyn Send>>>,
    is_active: bool,
    out: Outbox,
    timers: QuitTimers,
    mailbox: Arc<Mutex<Mailbox>>,
}

impl Hub {
    pub fn open(machine: Machine, claim: Claim, mailbox: Arc<Mutex<Mailbox>>) -> Result<Self> {
        let (database, faults) = machine.database();
        faults.iter().for_each(|fault| log::warn!("{fault}"));
        let mut hub = Self {
            hotplug: Hotplug::new(machine.folder()),
            machine,
            claim,
            database,
            attached: Vec::new(),
            ignored: Vec::new(),
            mute: None,
            is_active: true,
            out: Outbox::default(),
            timers: QuitTimers::default(),
            mailbox,
        };
        if let (Some(refusal), Claim::Everything) = (hub.scan(), claim) {
            if hub.attached.is_empty() && hub.ignored.is_empty() {
                return Err(refusal.about("no input device can be read"));
            }
            log::warn!("{refusal}");
        }
        hub.pump(Instant::now(), |_| false);
        Ok(hub)
    }

    /// The descriptors to `poll`.
    pub fn fds(&self) -> impl Iterator<Item = RawFd> {
        let devices = self.attached.iter().map(|device| device.node.as_raw_fd());
        devices.chain(self.hotplug.fd()).filter(|_| self.is_active)
    }

    /// When `poll` must time out.
    pub fn due(&self) -> Option<Instant> {
        self.hotplug.due.filter(|_| self.is_active).into_iter().chain(self.timers.due()).min()
    }

    pub fn set_active(&mut self, is_active: bool) {
        if self.is_active && !is_active {
            self.attached.iter_mut().for_each(|device| device.pause(&mut self.out));
            self.post(Instant::now());
        }
        self.is_active = is_active;
    }

    pub fn pump(&mut self, now: Instant, is_ready: impl Fn(RawFd) -> bool) {
        let rumbles = std::mem::take(&mut lock(&self.mailbox).rumbles);
        if self.is_active {
            for device in &mut self.attached {
                if let Some(rumble) = device.slot().and_then(|slot| rumbles[usize::from(slot.0)]) {
                    device.rumble(rumble);
                }
            }
            self.read(now, &is_ready);
            if self.hotplug.fd().is_some_and(&is_ready) {
                self.hotplug.read(now);
            }
            if self.hotplug.due.is_some_and(|due| due <= now) {
                self.hotplug.rearm(now);
                self.scan();
                self.read(now, |_| false);
            }
            self.post(now);
        }
        if self.timers.grace_is_over(now) && lock(&self.mailbox).has_unread_quit() {
            (self.machine.interrupt)();
        }
    }

    fn read(&mut self, now: Instant, is_ready: impl Fn(RawFd) -> bool) {
        let mut at = 0;
        while let Some(device) = self.attached.get_mut(at) {
            let is_due = !device.is_synced || is_ready(device.node.as_raw_fd());
            let Some(error) = is_due.then(|| device.read(&mut self.out)).and_then(Result::err)
            else {
                at += 1;
                continue;
            };
            let mut device = self.attached.remove(at);
            device.pause(&mut self.out);
            if let Some(slot) = device.slot().filter(|&slot| self.is_free(slot)) {
                lock(&self.mailbox).pad_names[usize::from(slot.0)] = None;
                self.out.events.push(Event::PadGone(slot));
            }
            if is_unplugged(&error) {
                // Another device may have its path by now, or be waiting for its slot.
                self.hotplug.due = Some(now);
            } else {
                log::warn!("cannot read {}: {error}", device.path.display());
                self.ignored.push(identity_of(&device.path));
            }
        }
    }

    /// Opens the nodes that are new. Returns why the first that could not be opened could not.
    fn scan(&mut self) -> Option<Error> {
        let identities: Vec<_> =
            self.machine.nodes().iter().map(|path| identity_of(path)).collect();
        self.ignored.retain(|known| identities.contains(known));
        let mut refusal = None;
        for identity in identities {
            let path = &identity.0;
            if self.ignored.contains(&identity) || self.attached.iter().any(|d| d.path == *path) {
                continue;
            }
            match self.machine.open(path) {
                Ok((node, device)) => match (device.kind(), self.claim) {
                    (InputKind::Ignored, _) => self.ignored.push(identity),
                    (InputKind::Gamepad, _) | (_, Claim::Everything) => {
                        self.attach(identity.0, node, &device)
                    }
                    (_, Claim::Pads) => self.ignored.push(identity),
                },
                Err(error) if is_unplugged(&error) => {}
                Err(error) => _ = refusal.get_or_insert_with(|| cannot_open(path, &error)),
            }
        }
        refusal
    }

    fn attach(&mut self, path: PathBuf, node: Box<dyn EventNode>, device: &Capabilities) {
        let (assignment, translator) = if device.kind() == InputKind::Gamepad {
            let Some(assignment) = self.assign_slot(device) else {
                return log::warn!("{} must wait: {MAX_PADS} pads are in use", path.display());
            };
            (Some(assignment), Translator::for_pad(device, assignment.slot(), &self.database))
        } else {
            (None, Translator::new(device, Calibration::of(device, &self.machine.root)))
        };
        let must_grab =
            self.claim == Claim::Everything && device.can_type() && !self.can_share(device);
        let grab = if must_grab { Grab::OnceKeysAreUp } else { Grab::Never };
        self.attached.push(OpenDevice {
            path,
            node,
            translator,
            assignment,
            grab,
            is_synced: false,
        });
    }

    /// Whether the firmware needs it, and its keys can be kept from the shell without a grab.
    fn can_share(&mut self, device: &Capabilities) -> bool {
        device.is_the_firmwares()
            && (self.mute.get_or_insert_with(self.machine.mute).is_ok() || !device.can_command())
    }

    fn is_free(&self, slot: PadSlot) -> bool {
        self.attached.iter().all(|device| device.slot() != Some(slot))
    }

    /// Finds a pad its slot, and announces it if it is the first there.
    fn assign_slot(&mut self, pad: &Capabilities) -> Option<SlotAssignment> {
        let is_pandora = PandoraPart::of(pad).is_some();
        let mut assignments = self.attached.iter().filter_map(|device| device.assignment);
        if let Some(shared) = assignments
            .find(|assignment| is_pandora && matches!(assignment, SlotAssignment::Pandora(_)))
        {
            return Some(shared);
        }
        let slot = (0..MAX_PADS as u8).map(PadSlot).find(|&slot| self.is_free(slot))?;
        let (assignment, name) = if is_pandora {
            (SlotAssignment::Pandora(slot), "Pandora")
        } else {
            (SlotAssignment::Own(slot), pad.name.trim())
        };
        lock(&self.mailbox).pad_names[usize::from(slot.0)] = Some(name.into());
        self.out.events.push(Event::PadConnected(slot));
        Some(assignment)
    }

    fn post(&mut self, now: Instant) {
        self.out.events.iter().for_each(|&event| self.timers.observe(event, now));
        if self.claim == Claim::Pads {
            // A pad may have keys too, but in a window those come from the window system.
            use Event::{PadAxis, PadButton, PadConnected, PadGone};
            let is_a_pads =
                |e: &Event| matches!(e, PadConnected(_) | PadGone(_) | PadButton(..) | PadAxis(..));
            self.out.events.retain(is_a_pads);
        }
        if self.timers.chord_is_complete(now) {
            self.out.events.push(Event::Quit);
        }
        let mut mailbox = lock(&self.mailbox);
        for event in self.out.events.drain(..) {
            // A repeated quit does not restart the grace period.
            if event == Event::Quit && !mailbox.has_unread_quit() {
                self.timers.begin_grace(now);
            }
            mailbox.post(event);
        }
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        self.set_active(false);
    }
}

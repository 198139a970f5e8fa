//! Hotplug: says when to scan for event nodes, from inotify or, without it, every few seconds.

use inotify::{EventMask, Inotify, WatchMask};
use std::os::fd::{AsRawFd, RawFd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

const RESCAN: Duration = Duration::from_secs(3);

pub(super) struct Hotplug {
    folder: PathBuf,
    inotify: Option<Inotify>,
    /// When the next scan is due. `None` while inotify works and has reported nothing.
    pub due: Option<Instant>,
}

impl Hotplug {
    pub fn new(folder: PathBuf) -> Self {
        let mut hotplug = Self { folder, inotify: None, due: None };
        hotplug.rearm(Instant::now());
        hotplug
    }

    pub fn fd(&self) -> Option<RawFd> {
        self.inotify.as_ref().map(AsRawFd::as_raw_fd)
    }

    /// Reads inotify's events, and makes a scan due.
    pub fn read(&mut self, now: Instant) {
        self.due = Some(now);
        // The folder goes with its last node, and the watch with the folder.
        self.inotify.take_if(|inotify| match inotify.read_events(&mut [0; 4096]) {
            Ok(mut events) => events.any(|event| event.mask.contains(EventMask::IGNORED)),
            Err(error) => error.kind() != std::io::ErrorKind::WouldBlock,
        });
    }

    /// To be called just before each scan.
    pub fn rearm(&mut self, now: Instant) {
        // A node gets its permissions after it is made, hence ATTRIB.
        let changes =
            WatchMask::CREATE | WatchMask::ATTRIB | WatchMask::MOVED_TO | WatchMask::DELETE;
        self.inotify = self.inotify.take().or_else(|| {
            Inotify::init()
                .ok()
                .filter(|inotify| inotify.watches().add(&self.folder, changes).is_ok())
        });
        self.due = self.inotify.is_none().then(|| now + RESCAN);
    }
}

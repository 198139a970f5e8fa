//! Says when to look for new event nodes: on word from inotify or, without it, every few seconds.

use inotify::{EventMask, Inotify, WatchMask};
use std::os::fd::{AsRawFd, RawFd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

const RESCAN: Duration = Duration::from_secs(3);

pub(super) struct Watch {
    folder: PathBuf,
    inotify: Option<Inotify>,
    /// When to look anyway. `None` while inotify works and has said nothing.
    pub due: Option<Instant>,
}

impl Watch {
    pub fn new(folder: PathBuf) -> Self {
        let mut watch = Self { folder, inotify: None, due: None };
        watch.rearm(Instant::now());
        watch
    }

    pub fn fd(&self) -> Option<RawFd> {
        self.inotify.as_ref().map(AsRawFd::as_raw_fd)
    }

    /// Takes what inotify has to say, which makes a look due.
    pub fn read(&mut self, now: Instant) {
        self.due = Some(now);
        // The folder goes with its last node, and the watch with the folder.
        self.inotify.take_if(|inotify| match inotify.read_events(&mut [0; 4096]) {
            Ok(mut events) => events.any(|event| event.mask.contains(EventMask::IGNORED)),
            Err(error) => error.kind() != std::io::ErrorKind::WouldBlock,
        });
    }

    /// To be called just before each look.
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

//! A device in use: reading it, catching up when events were lost, and its grab.

use super::PadSlot;
use super::decode::{Outbox, Translator};
use super::node::{Node, Rumble};
use std::io::{self, ErrorKind};
use std::path::PathBuf;

/// A device that never falls silent must not starve the others.
const MAX_READS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Grab {
    Never,
    /// Whoever saw a key go down must see it come up, or it repeats there.
    OnceKeysAreUp,
    Held,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seat {
    Own(PadSlot),
    /// Shared by the Pandora's three nodes.
    Pandora(PadSlot),
}

impl Seat {
    pub fn slot(self) -> PadSlot {
        let (Self::Own(slot) | Self::Pandora(slot)) = self;
        slot
    }
}

pub(super) struct Attached {
    pub path: PathBuf,
    pub node: Box<dyn Node>,
    pub translator: Translator,
    pub seat: Option<Seat>,
    pub grab: Grab,
    /// Whether it has been read since it was opened or paused.
    pub has_begun: bool,
}

impl Attached {
    pub fn slot(&self) -> Option<PadSlot> {
        self.seat.map(Seat::slot)
    }

    /// After an error the device is of no more use.
    pub fn read(&mut self, out: &mut Outbox) -> io::Result<()> {
        for _ in 0..MAX_READS {
            // What came before the beginning was meant for someone else.
            let read = self.node.read(&mut |event| {
                if self.has_begun {
                    self.translator.feed(event, out);
                }
            });
            match read {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                read => read?,
            }
        }
        // The snapshot comes last, so that no older event undoes it.
        if !self.has_begun {
            self.translator.begin(&self.node.snapshot()?, out);
            self.has_begun = true;
        } else if self.translator.needs_snapshot() {
            self.translator.catch_up(&self.node.snapshot()?, out);
        }
        if self.grab == Grab::OnceKeysAreUp && !self.translator.is_typing() {
            match self.node.grab() {
                Ok(()) => self.grab = Grab::Held,
                Err(error) => log::warn!("cannot grab {}: {error}", self.path.display()),
            }
        }
        Ok(())
    }

    pub fn rumble(&mut self, rumble: Rumble) {
        if let Err(error) = self.node.rumble(rumble) {
            log::debug!("cannot rumble {}: {error}", self.path.display());
        }
    }

    /// Releases all that it held, and leaves the device to the system.
    pub fn pause(&mut self, out: &mut Outbox) {
        self.translator.release_all(out);
        self.has_begun = false;
        self.rumble(Rumble::default());
        if self.grab == Grab::Held {
            self.grab = Grab::OnceKeysAreUp;
            if let Err(error) = self.node.ungrab() {
                log::debug!("letting go of {}: {error}", self.path.display());
            }
        }
    }
}

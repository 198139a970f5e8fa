//! An open device: reading it, resyncing after SYN_DROPPED, and its exclusive grab (EVIOCGRAB).

use super::PadSlot;
use super::decode::{Outbox, Translator};
use super::node::{EventNode, Rumble};
use std::io::{self, ErrorKind};
use std::path::PathBuf;

/// A device that never falls silent must not starve the others.
const MAX_READS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Grab {
    Never,
    /// The grab waits, because a console that saw a press and misses the release auto-repeats it.
    OnceKeysAreUp,
    Held,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SlotAssignment {
    Own(PadSlot),
    /// Shared by the Pandora's three nodes.
    Pandora(PadSlot),
}

impl SlotAssignment {
    pub fn slot(self) -> PadSlot {
        let (Self::Own(slot) | Self::Pandora(slot)) = self;
        slot
    }
}

pub(super) struct OpenDevice {
    pub path: PathBuf,
    pub node: Box<dyn EventNode>,
    pub translator: Translator,
    pub assignment: Option<SlotAssignment>,
    pub grab: Grab,
    /// Whether it has been read since it was opened or paused.
    pub is_synced: bool,
}

impl OpenDevice {
    pub fn slot(&self) -> Option<PadSlot> {
        self.assignment.map(SlotAssignment::slot)
    }

    /// After an error the device is of no more use.
    pub fn read(&mut self, out: &mut Outbox) -> io::Result<()> {
        for _ in 0..MAX_READS {
            // Events queued before the first snapshot were meant for another program.
            let read = self.node.read(&mut |event| {
                if self.is_synced {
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
        if !self.is_synced {
            self.translator.begin(&self.node.snapshot()?, out);
            self.is_synced = true;
        } else if self.translator.needs_snapshot() {
            self.translator.resync(&self.node.snapshot()?, out);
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
        self.is_synced = false;
        self.rumble(Rumble::default());
        if self.grab == Grab::Held {
            self.grab = Grab::OnceKeysAreUp;
            if let Err(error) = self.node.ungrab() {
                log::debug!("letting go of {}: {error}", self.path.display());
            }
        }
    }
}

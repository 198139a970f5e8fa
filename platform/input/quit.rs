//! Timers for quitting: the Start and Select chord, and the grace period of a hung game.

use super::{Edge, Event, MAX_PADS, PadButton};
use std::time::{Duration, Instant};

const HOLD: Duration = Duration::from_secs(1);
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default)]
struct Chord {
    /// Start, Select and Home.
    held: [bool; 3],
    due: Option<Instant>,
}

#[derive(Default)]
pub(super) struct QuitTimers {
    chords: [Chord; MAX_PADS],
    grace_ends: Option<Instant>,
}

impl QuitTimers {
    pub fn observe(&mut self, event: Event, now: Instant) {
        const BUTTONS: [PadButton; 3] = [PadButton::Start, PadButton::Select, PadButton::Home];
        if let Event::PadButton(slot, button, edge) = event
            && let Some(at) = BUTTONS.iter().position(|&it| it == button)
        {
            let chord = &mut self.chords[usize::from(slot.0)];
            chord.held[at] = edge == Edge::Down;
            // Some handhelds' mappings have Home in place of Select.
            let [start, select, home] = chord.held;
            chord.due = (start && (select || home)).then(|| now + HOLD);
        }
    }

    /// True once for each hold.
    pub fn chord_is_complete(&mut self, now: Instant) -> bool {
        self.chords.iter_mut().any(|chord| chord.due.take_if(|due| *due <= now).is_some())
    }

    pub fn begin_grace(&mut self, now: Instant) {
        self.grace_ends = Some(now + GRACE);
    }

    /// True once for each `begin_grace`.
    pub fn grace_is_over(&mut self, now: Instant) -> bool {
        self.grace_ends.take_if(|end| *end <= now).is_some()
    }

    pub fn due(&self) -> Option<Instant> {
        self.chords.iter().filter_map(|chord| chord.due).chain(self.grace_ends).min()
    }
}

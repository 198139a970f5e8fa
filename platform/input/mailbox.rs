//! What passes between the reader thread and the game. No lock here is held across a system call.

use super::node::Rumble;
use super::{Event, MAX_PADS};
use glam::Vec2;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Well over the number of coalescing keys, which is under 600, so `coalesce` always makes room.
pub(super) const CAPACITY: usize = 1024;

pub(super) struct Mailbox {
    events: Vec<Event>,
    pub pad_names: [Option<String>; MAX_PADS],
    pub rumbles: [Option<Rumble>; MAX_PADS],
}

/// Ignores poisoning, so that a panic elsewhere cannot leave the keyboard grabbed.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The event without its value. A press and a release have different keys.
fn coalescing_key(event: Event) -> Event {
    match event {
        Event::MouseMoved(_) => Event::MouseMoved(Vec2::ZERO),
        Event::Wheel(_) => Event::Wheel(0.0),
        Event::PadAxis(slot, axis, _) => Event::PadAxis(slot, axis, 0.0),
        Event::Touch(finger, Some(_)) => Event::Touch(finger, Some(Vec2::ZERO)),
        event => event,
    }
}

impl Mailbox {
    pub fn new() -> Self {
        let events = Vec::with_capacity(CAPACITY);
        Self { events, pad_names: Default::default(), rumbles: Default::default() }
    }

    pub fn post(&mut self, event: Event) {
        if self.events.len() == CAPACITY {
            self.coalesce();
        }
        self.events.push(event);
    }

    /// `empty` has room for `CAPACITY` events.
    pub fn collect(&mut self, empty: &mut Vec<Event>) {
        std::mem::swap(&mut self.events, empty);
    }

    pub fn has_unread_quit(&self) -> bool {
        self.events.contains(&Event::Quit)
    }

    /// Keeps the last event with each key, in order, and adds up motions. The game ends in the
    /// same state, and still sees that a button was tapped.
    fn coalesce(&mut self) {
        let mut first_kept = self.events.len();
        for at in (0..self.events.len()).rev() {
            let event = self.events[at];
            let mut kept = self.events[first_kept..].iter_mut();
            match (kept.find(|later| coalescing_key(**later) == coalescing_key(event)), event) {
                (Some(Event::MouseMoved(sum)), Event::MouseMoved(motion)) => *sum += motion,
                (Some(Event::Wheel(sum)), Event::Wheel(notches)) => *sum += notches,
                (Some(_), _) => {}
                (None, _) => {
                    first_kept -= 1;
                    self.events[first_kept] = event;
                }
            }
        }
        self.events.drain(..first_kept);
    }
}

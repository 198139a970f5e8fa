//! Input on fake devices.

mod fake;
mod handhelds;
mod keyboards;
mod mappings;
mod pads;
mod pointers;
pub(super) mod samples;
mod thread;

use super::{Devices, Edge, Event, PadAxis, PadButton, PadSlot};
use std::time::{Duration, Instant};

pub(super) const FIRST: PadSlot = PadSlot(0);

pub(super) fn down(button: PadButton) -> Event {
    Event::PadButton(FIRST, button, Edge::Down)
}

pub(super) fn up(button: PadButton) -> Event {
    Event::PadButton(FIRST, button, Edge::Up)
}

pub(super) fn moved(axis: PadAxis, value: f32) -> Event {
    Event::PadAxis(FIRST, axis, value)
}

#[track_caller]
pub(super) fn wait_until(mut is_so: impl FnMut() -> bool) {
    let end = Instant::now() + Duration::from_secs(20);
    while !is_so() {
        assert!(Instant::now() < end, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Polls until as many events have come as are expected, and compares them.
#[track_caller]
pub(super) fn expect(devices: &mut Devices, expected: &[Event]) {
    let mut events = Vec::new();
    wait_until(|| {
        devices.poll(&mut |event| events.push(event));
        events.len() >= expected.len() || !expected.starts_with(&events)
    });
    assert_eq!(events, expected);
}

//! The reader thread and its queue.

use super::fake::FakeMachine;
use super::samples::*;
use super::{FIRST, down, expect, moved, up, wait_until};
use crate::platform::input::PadButton::{East, South};
use crate::platform::input::mailbox::{CAPACITY, Mailbox};
use crate::platform::input::node::Rumble;
use crate::platform::input::{Claim, Devices, Event, PadAxis, PadSlot};
use crate::render::mock::count_allocations;
use evdev::KeyCode as K;
use std::time::Duration;

#[test]
fn each_press_and_release_comes_once_and_in_order() {
    let machine = FakeMachine::new();
    let pad = machine.plug(pad());
    let mut devices = Devices::open_on(machine.machine(), Claim::Pads).unwrap();
    let mut first = Vec::new();
    devices.poll(&mut |event| first.push(event));
    assert_eq!(first, [Event::PadConnected(FIRST)]);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            (0..100).for_each(|_| pad.send(&[key(K::BTN_SOUTH, 1), REPORT, key(K::BTN_SOUTH, 0)]))
        });
        expect(&mut devices, &[down(South), up(South)].repeat(100));
    });
}

#[test]
fn polling_and_rumbling_allocate_nothing() {
    let machine = FakeMachine::new();
    let pad = machine.plug(pad());
    let mut devices = Devices::open_on(machine.machine(), Claim::Pads).unwrap();
    let mut seen = 0;
    let allocations = count_allocations(|| {
        devices.poll(&mut |_| seen += 1);
        devices.rumble(FIRST, 2.0, f32::NAN, Duration::MAX);
        devices.rumble(PadSlot(200), 1.0, 1.0, Duration::MAX);
        devices.poll(&mut |_| seen += 1);
    });
    assert_eq!((allocations, seen), (0, 1));
    let clamped = Rumble { strong: u16::MAX, weak: 0, milliseconds: 0x7fff };
    wait_until(|| pad.state().rumbles == [clamped]);
    assert_eq!([0, 1].map(|slot| devices.pad_name(PadSlot(slot))), [Some("Test pad".into()), None]);
    drop(devices);
    assert!(pad.state().waker.is_none(), "the node is closed");
    assert_eq!(pad.state().rumbles, [clamped, Rumble::default()]);
}

#[test]
fn the_thread_interrupts_a_game_that_has_hung() {
    let machine = FakeMachine::new();
    let pad = machine.plug(pad());
    let _devices = Devices::open_on(machine.machine(), Claim::Pads).unwrap();
    pad.send(&[key(K::BTN_START, 1), key(K::BTN_SELECT, 1)]);
    wait_until(|| machine.was_interrupted());
}

#[test]
fn a_full_queue_keeps_every_release_every_tap_and_the_sum_of_motions() {
    let mut mailbox = Mailbox::new();
    let early = [up(South), down(East), up(East), Event::Quit];
    early.into_iter().for_each(|event| mailbox.post(event));
    for step in 1..=5000 {
        mailbox.post(Event::Wheel(1.0));
        mailbox.post(moved(PadAxis::LeftX, step as f32 / 5000.0));
    }
    let mut events = Vec::new();
    mailbox.collect(&mut events);
    assert_eq!(events.capacity(), CAPACITY);
    assert_eq!((&events[..4], events.last()), (&early[..], Some(&moved(PadAxis::LeftX, 1.0))));
    let notches =
        events.iter().map(|event| if let Event::Wheel(notches) = event { *notches } else { 0.0 });
    assert_eq!(notches.sum::<f32>(), 5000.0);
}

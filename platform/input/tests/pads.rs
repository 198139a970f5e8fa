//! Pads: coming and going, lost events, and the Pandora.

use super::fake::{FakeMachine, Stepper};
use super::samples::*;
use super::{FIRST, down, moved, up};
use crate::platform::input::PadButton::*;
use crate::platform::input::survey::survey_of;
use crate::platform::input::{Claim, Devices, Edge, Event, MAX_PADS, PadAxis, PadSlot};
use evdev::{AbsoluteAxisCode as Abs, InputEvent, KeyCode as K, PropType};
use std::fs;

#[test]
fn sticks_have_up_positive_and_a_trigger_is_an_axis_and_a_button() {
    let machine = FakeMachine::new();
    let pad = machine.plug(pad());
    let mut run = machine.run(Claim::Pads);
    pad.send(&[axis(Abs::ABS_Y, -50), axis(Abs::ABS_RX, 9999), axis(Abs::ABS_Z, 50)]);
    let half = moved(PadAxis::LeftTrigger, 0.5);
    assert_eq!(run.poll(), [moved(PadAxis::LeftY, 0.5), moved(PadAxis::RightX, 1.0), half]);
    pad.send(&[axis(Abs::ABS_Z, 75), axis(Abs::ABS_HAT0Y, -1)]);
    assert_eq!(run.poll(), [down(Up), moved(PadAxis::LeftTrigger, 0.75), down(LeftTrigger)]);
}

#[test]
fn analogue_shoulders_are_buttons_and_a_third_hat_is_no_trigger() {
    let machine = FakeMachine::new();
    let axes = [(18, 0, 255), (19, 0, 255), (20, -1, 1), (21, -1, 1)];
    let pad = machine.plug(device("Analogue pad", [304, 305], &axes));
    let mut run = machine.run(Claim::Pads);
    pad.send(&[axis(Abs::ABS_HAT1Y, 200), axis(Abs::ABS_HAT1X, 20), axis(Abs::ABS_HAT2X, 0)]);
    assert_eq!(run.poll(), [down(LeftShoulder)]);
    pad.send(&[axis(Abs::ABS_HAT1Y, 0), axis(Abs::ABS_HAT1X, 255)]);
    assert_eq!(run.poll(), [up(LeftShoulder), down(RightShoulder)]);
}

#[test]
fn an_axis_with_no_reading_yet_or_no_range_is_at_rest() {
    let machine = FakeMachine::new();
    let pad = machine.plug(device("Cheap pad", 288..298, &[(0, 0, 255), (1, 7, 7)]));
    pad.state().now.axes = vec![(Abs::ABS_X, 0), (Abs::ABS_Y, 7)];
    let mut run = Stepper::new(machine.machine(), Claim::Pads);
    assert_eq!(run.poll(), [Event::PadConnected(FIRST)]);
    pad.send(&[axis(Abs::ABS_X, 0), axis(Abs::ABS_Y, 9)]);
    assert_eq!(run.poll(), [down(Left), moved(PadAxis::LeftX, -1.0)]);
}

#[test]
fn every_code_is_harmless_and_the_mapped_ones_arrive() {
    let machine = FakeMachine::new();
    let devices = [pad(), keyboard(), mouse(), touchscreen()].map(|device| machine.plug(device));
    let mut run = machine.run(Claim::Everything);
    let mut events = Vec::new();
    for code in (0..=0x2ff).chain([u16::MAX]) {
        for device in &devices {
            let values = [1, i32::MAX, i32::MIN, 0];
            device.send(&[1, 2, 3, 4].map(|kind| values.map(|value| (kind, code, value))).concat());
        }
        events.extend(run.poll());
    }
    events.retain(|event| matches!(event, Event::PadButton(_, _, Edge::Down)));
    let buttons = [
        South,
        East,
        West,
        North,
        LeftShoulder,
        RightShoulder,
        Select,
        Start,
        Home,
        LeftStick,
        RightStick,
    ];
    assert_eq!(events, buttons.map(down));
}

/// The kernel's record has two longs for the time, even where `time_t` has 64 bits.
#[test]
fn records_have_the_kernels_size_and_layout() {
    const SIZE: usize = if cfg!(target_pointer_width = "32") { 16 } else { 24 };
    assert_eq!(size_of::<InputEvent>(), SIZE);
    let sent = [key(K::BTN_SOUTH, 1), axis(Abs::ABS_Y, -70_000), REPORT];
    let records = sent.map(|(kind, code, value)| {
        [&[0x11; SIZE - 8][..], &kind.to_ne_bytes(), &code.to_ne_bytes(), &value.to_ne_bytes()]
            .concat()
    });
    let bytes = records.concat();
    // SAFETY: the sizes are equal, and a record is plain integers.
    let read = unsafe { bytes.as_ptr().cast::<[InputEvent; 3]>().read_unaligned() };
    assert_eq!(read.map(|event| (event.event_type().0, event.code(), event.value())), sent);
}

#[test]
fn after_dropped_events_the_state_is_read_again() {
    let machine = FakeMachine::new();
    let pad = machine.plug(pad());
    let mut run = machine.run(Claim::Pads);
    pad.state().now.keys.insert(K::BTN_EAST);
    pad.state().now.axes = vec![(Abs::ABS_X, 100)];
    pad.send(&[key(K::BTN_SOUTH, 1), REPORT, DROPPED, key(K::BTN_START, 1)]);
    assert_eq!(run.poll(), [down(South), up(South), down(East), moved(PadAxis::LeftX, 1.0)]);
}

#[test]
fn a_pad_that_drops_events_for_ever_does_not_hold_up_the_others() {
    let machine = FakeMachine::new();
    let [good, bad] = [pad(), pad()].map(|device| machine.plug(device));
    let mut run = machine.run(Claim::Pads);
    bad.state().endless = raw(&[DROPPED, REPORT]);
    bad.send(&[]);
    good.send(&[key(K::BTN_SOUTH, 1)]);
    assert_eq!(run.poll(), [down(South)]);
}

#[test]
fn a_pad_with_a_motion_sensor_and_a_touchpad_is_one_pad() {
    let machine = FakeMachine::new();
    let mut sensor = device("Sensor", [], &[0, 1, 2, 3, 4, 5].map(|code| (code, -9, 9)));
    machine.plug(sensor.clone());
    sensor.properties.insert(PropType::ACCELEROMETER);
    let touchpad = device("Touchpad", [272, 325, 330], &[(0, 0, 9), (1, 0, 9)]);
    let mut many_buttons = mouse();
    many_buttons.keys.insert(K::BTN_TRIGGER);
    for device in
        [sensor, touchpad, pad(), many_buttons, device("Virtual", 1..0x2ff, &[]), gpio_keys([116])]
    {
        machine.plug(device);
    }
    assert_eq!(
        Stepper::new(machine.machine(), Claim::Everything).poll(),
        [Event::PadConnected(FIRST)]
    );
    let kinds: Vec<_> =
        survey_of(&machine.machine()).0.iter().map(|r| r.kind.to_string()).collect();
    assert_eq!(kinds, ["ignored", "ignored", "ignored", "gamepad", "mouse", "keyboard", "ignored"]);
}

#[test]
fn the_pandoras_buttons_and_buttonless_nubs_are_one_pad() {
    let machine = FakeMachine::new();
    let [buttons, left, right] = pandora().map(|device| machine.plug(device));
    let keypad = machine.plug(keyboard());
    let mut with_clash = machine.machine();
    with_clash.mapping_lines = "19000000010000000100000000010000,Other handheld,a:b4,b:b3".into();
    let mut run = Stepper::new(with_clash, Claim::Everything);
    buttons.send(&[key(K::KEY_PAGEDOWN, 1), key(K::KEY_RIGHTCTRL, 1)]);
    left.send(&[axis(Abs::ABS_X, -256)]);
    right.send(&[axis(Abs::ABS_Y, -128)]);
    let sticks = [moved(PadAxis::LeftX, -1.0), moved(PadAxis::RightY, 0.5)];
    assert_eq!(
        run.poll(),
        [Event::PadConnected(FIRST), down(South), down(RightShoulder), sticks[0], sticks[1]]
    );
    assert!(!buttons.state().is_grabbed, "the hold switch and the lid are there");

    left.unplug();
    left.send(&[]);
    assert_eq!(run.poll(), [moved(PadAxis::LeftX, 0.0)]);
    keypad.send(&[key(K::KEY_C, 1), key(K::KEY_C, 0)]);
    assert!(!run.poll().contains(&Event::Quit), "R is not Ctrl");
    buttons.send(&[key(K::KEY_LEFTCTRL, 1)]);
    keypad.send(&[key(K::KEY_C, 1)]);
    assert!(run.poll().contains(&Event::Quit), "Select is");
}

#[test]
fn the_nubs_are_sticks_only_while_the_game_runs() {
    let machine = FakeMachine::new();
    let before = ["mouse\n", "mbuttons\n"];
    let files =
        [0, 1].map(|nub| machine.write(&format!("proc/pandora/nub{nub}/mode"), before[nub]));
    let modes = || files.each_ref().map(|file| fs::read_to_string(file).unwrap());
    assert_eq!(survey_of(&machine.machine()), (vec![], vec![]));
    assert_eq!(modes(), before);
    let devices = Devices::open_on(machine.machine(), Claim::Everything).unwrap();
    assert_eq!(modes(), ["absolute\n"; 2]);
    drop(devices);
    assert_eq!(modes(), before);
}

#[test]
fn an_unplugged_pad_is_released_and_one_that_waited_takes_its_slot() {
    let machine = FakeMachine::new();
    let pads: Vec<_> = (0..=MAX_PADS).map(|_| machine.plug(pad())).collect();
    let mut run = Stepper::new(machine.machine(), Claim::Pads);
    assert_eq!(
        run.poll(),
        (0..8).map(|slot| Event::PadConnected(PadSlot(slot))).collect::<Vec<_>>()
    );
    pads[0].send(&[key(K::BTN_SOUTH, 1), axis(Abs::ABS_X, 100)]);
    run.poll();
    pads[0].unplug();
    pads[0].send(&[]);
    let centred = moved(PadAxis::LeftX, 0.0);
    assert_eq!(run.poll(), [up(South), centred, Event::PadGone(FIRST), Event::PadConnected(FIRST)]);
}

#[test]
fn a_node_is_tried_again_when_its_permissions_arrive() {
    let machine = FakeMachine::new();
    machine.plug(keyboard());
    let mut run = machine.run(Claim::Pads);
    let pad = machine.plug(pad());
    pad.state().error = Some(libc::EACCES);
    assert_eq!(run.poll(), []);
    pad.state().error = None;
    assert_eq!((run.poll(), run.hub.due()), (vec![], None), "an idle reader has no timer");
    fs::set_permissions(&pad.1, std::os::unix::fs::PermissionsExt::from_mode(0o660)).unwrap();
    assert_eq!(run.poll(), [Event::PadConnected(FIRST)]);
}

#[test]
fn without_a_folder_to_watch_pads_are_found_by_looking_again() {
    let machine = FakeMachine::new();
    let mut run = machine.run(Claim::Pads);
    for _ in 0..2 {
        let pad = machine.plug(pad());
        run.wait(3.1);
        assert_eq!(run.poll(), [Event::PadConnected(FIRST)]);
        pad.unplug();
        pad.send(&[]);
        fs::remove_dir(machine.machine().folder()).unwrap();
        assert_eq!(run.poll(), [Event::PadGone(FIRST)]);
    }
}

#[test]
fn a_node_that_cannot_be_read_is_not_opened_over_and_over() {
    let machine = FakeMachine::new();
    let broken = machine.plug(pad());
    let mut run = machine.run(Claim::Pads);
    broken.state().error = Some(libc::EIO);
    broken.send(&[]);
    assert_eq!(run.poll(), [Event::PadGone(FIRST)]);
    broken.state().error = None;
    machine.plug(keyboard());
    assert_eq!(run.poll(), []);
}

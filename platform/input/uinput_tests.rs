//! Input on the real kernel, with devices made through uinput. Run these one at a time, on a
//! machine with no pad of its own. Some grab its keyboard for a moment.

use super::decode::{Capabilities, InputKind};
use super::tests::samples::*;
use super::tests::{FIRST, down, expect, moved, up};
use super::{Claim, Devices, Edge, Event, Finger, Key, MouseButton, PadAxis, PadButton::*, survey};
use evdev::raw_stream::RawDevice;
use evdev::uinput::{VirtualDevice, VirtualDeviceBuilder};
use evdev::{AbsInfo, AbsoluteAxisCode as Abs, AttributeSet, BusType, EventSummary, FFEffectCode};
use evdev::{FFEffectKind, InputId, KeyCode as K, UInputCode, UinputAbsSetup};
use glam::Vec2;
use std::time::Duration;

const CONNECTED: Event = Event::PadConnected(FIRST);

fn builder(device: &Capabilities) -> VirtualDeviceBuilder<'_> {
    let id = device.identity;
    let id = InputId::new(BusType(id.bus), id.vendor, id.product, id.version);
    let named = VirtualDevice::builder().unwrap().name(&device.name).input_id(id);
    let keyed = named.with_keys(&device.keys).unwrap().with_properties(&device.properties).unwrap();
    device.axes.iter().fold(
        keyed.with_relative_axes(&device.motions).unwrap(),
        |builder, &(axis, range)| {
            let info = AbsInfo::new(0, range.min, range.max, 0, 0, 0);
            builder.with_absolute_axis(&UinputAbsSetup::new(axis, info)).unwrap()
        },
    )
}

fn plug(device: Capabilities) -> VirtualDevice {
    builder(&device).build().unwrap()
}

fn send(device: &mut VirtualDevice, events: &[(u16, u16, i32)]) {
    device.emit(&raw(events)).unwrap();
}

/// Sends the events while the reader is held up, and then more than the kernel will queue.
fn overflow(devices: &Devices, device: &mut VirtualDevice, lost: &[(u16, u16, i32)], noise: Abs) {
    let _held_up = devices.hold_up_reader();
    send(device, lost);
    (0..4000).for_each(|step| send(device, &[axis(noise, step % 2)]));
}

#[test]
#[ignore = "needs /dev/uinput"]
fn a_pad_that_is_there_at_the_start_gives_several_records_a_read() {
    let mut pad = plug(pad());
    let mut devices = Devices::open(Claim::Pads).unwrap();
    expect(&mut devices, &[CONNECTED]);
    assert_eq!(devices.pad_name(FIRST).unwrap(), "Test pad");
    send(&mut pad, &[key(K::BTN_NORTH, 1), axis(Abs::ABS_Y, -100), axis(Abs::ABS_RZ, 100)]);
    let trigger = moved(PadAxis::RightTrigger, 1.0);
    expect(&mut devices, &[down(West), moved(PadAxis::LeftY, 1.0), trigger, down(RightTrigger)]);
}

#[test]
#[ignore = "needs /dev/uinput"]
fn a_pad_is_plugged_in_and_pulled_out_and_no_descriptor_is_left() {
    let descriptors = || std::fs::read_dir("/proc/self/fd").unwrap().count();
    let before = descriptors();
    let mut devices = Devices::open(Claim::Everything).unwrap();
    for _ in 0..3 {
        let mut pad = plug(pad());
        expect(&mut devices, &[CONNECTED]);
        send(&mut pad, &[key(K::BTN_SOUTH, 1), axis(Abs::ABS_X, 100)]);
        expect(&mut devices, &[down(South), moved(PadAxis::LeftX, 1.0)]);
        drop(pad);
        expect(&mut devices, &[up(South), moved(PadAxis::LeftX, 0.0), Event::PadGone(FIRST)]);
    }
    drop(devices);
    assert_eq!(descriptors(), before);
}

#[test]
#[ignore = "needs /dev/uinput"]
fn a_release_that_the_kernel_dropped_still_arrives() {
    let mut pad = plug(device("Test pad", [304, 305], &[(Abs::ABS_MISC.0, 0, 1)]));
    let mut devices = Devices::open(Claim::Pads).unwrap();
    send(&mut pad, &[key(K::BTN_SOUTH, 1)]);
    expect(&mut devices, &[CONNECTED, down(South)]);
    // The tap is lost, which shows that the queue did overflow.
    let lost = [key(K::BTN_EAST, 1), REPORT, key(K::BTN_EAST, 0), key(K::BTN_SOUTH, 0)];
    overflow(&devices, &mut pad, &lost, Abs::ABS_MISC);
    expect(&mut devices, &[up(South)]);
}

#[test]
#[ignore = "needs /dev/uinput"]
fn fingers_are_followed_even_through_an_overflow() {
    let mut screen = touchscreen();
    screen.axes.push((Abs::ABS_MISC, screen.range(Abs::ABS_MT_SLOT).unwrap()));
    let mut screen = plug(screen);
    let mut devices = Devices::open(Claim::Everything).unwrap();
    let touch = |finger, x, y| Event::Touch(Finger(finger), Some(Vec2::new(x, y)));
    send(
        &mut screen,
        &[(3, 57, 1), (3, 53, 200), (3, 54, 100), (3, 47, 1), (3, 57, 2), (3, 53, 800)],
    );
    expect(&mut devices, &[touch(0, 0.25, 0.75), touch(1, 1.0, 1.0)]);
    overflow(
        &devices,
        &mut screen,
        &[(3, 47, 0), (3, 57, -1), (3, 47, 1), (3, 54, 200)],
        Abs::ABS_MISC,
    );
    expect(&mut devices, &[Event::Touch(Finger(0), None), touch(1, 1.0, 0.5)]);
    send(&mut screen, &[(3, 57, -1)]);
    expect(&mut devices, &[Event::Touch(Finger(1), None)]);
}

#[test]
#[ignore = "needs /dev/uinput"]
fn rumble_reaches_the_driver() {
    let motors: AttributeSet<_> = [FFEffectCode::FF_RUMBLE].into_iter().collect();
    let mut pad = builder(&pad()).with_ff(&motors).unwrap().with_ff_effects_max(1).build().unwrap();
    let devices = Devices::open(Claim::Pads).unwrap();
    let (tell, heard) = std::sync::mpsc::channel();
    let driver = std::thread::spawn(move || {
        let mut effect = None;
        loop {
            for event in pad.fetch_events().unwrap().collect::<Vec<_>>() {
                match event.destructure() {
                    EventSummary::UInput(asked, UInputCode::UI_FF_UPLOAD, _) => {
                        effect = Some(pad.process_ff_upload(asked).unwrap().effect())
                    }
                    EventSummary::UInput(asked, ..) => return drop(pad.process_ff_erase(asked)),
                    EventSummary::ForceFeedback(_, _, 0) => _ = tell.send(None),
                    EventSummary::ForceFeedback(..) => {
                        _ = tell.send(effect.map(|e| (e.kind, e.replay.length)))
                    }
                    _ => {}
                }
            }
        }
    });
    for (strong, strong_magnitude, length) in [(1.0, 65535, 250), (0.5, 32767, 40), (1.0, 0, 0)] {
        devices.rumble(FIRST, strong, 0.25, Duration::from_millis(length.into()));
        let played = (FFEffectKind::Rumble { strong_magnitude, weak_magnitude: 16383 }, length);
        assert_eq!(heard.recv_timeout(Duration::from_secs(20)), Ok((length > 0).then_some(played)));
    }
    drop(devices);
    driver.join().unwrap();
}

#[test]
#[ignore = "needs /dev/uinput"]
fn a_mouse_moves_clicks_and_scrolls() {
    let mut mouse = plug(mouse());
    let mut devices = Devices::open(Claim::Everything).unwrap();
    send(&mut mouse, &[key(K::BTN_LEFT, 1), (2, 8, 1), (2, 0, 5), (2, 1, -2)]);
    let click = Event::MouseButton(MouseButton::Left, Edge::Down);
    expect(&mut devices, &[click, Event::Wheel(1.0), Event::MouseMoved(Vec2::new(5.0, 2.0))]);
}

#[test]
#[ignore = "needs /dev/uinput"]
fn the_pandoras_three_nodes_are_one_pad_and_a_power_button_is_none() {
    let _power = plug(gpio_keys([116]));
    let [mut buttons, mut left, mut right] = pandora().map(plug);
    let mut devices = Devices::open(Claim::Everything).unwrap();
    send(&mut buttons, &[key(K::KEY_END, 1)]);
    expect(&mut devices, &[CONNECTED, down(East)]);
    send(&mut left, &[axis(Abs::ABS_X, 256)]);
    expect(&mut devices, &[moved(PadAxis::LeftX, 1.0)]);
    send(&mut right, &[axis(Abs::ABS_Y, 128)]);
    expect(&mut devices, &[moved(PadAxis::RightY, -0.5)]);
    let (reports, problems) = survey();
    let pads: Vec<_> = reports.iter().filter(|report| report.kind == InputKind::Gamepad).collect();
    assert_eq!((pads.len(), problems), (3, vec![]), "{reports:?}");
}

#[test]
#[ignore = "needs /dev/uinput"]
fn no_other_reader_gets_the_keys_and_none_is_left_down() {
    let mut keyboard = plug(keyboard());
    let path = keyboard.enumerate_dev_nodes_blocking().unwrap().next().unwrap().unwrap();
    let mut other = RawDevice::open(path).unwrap();
    send(&mut keyboard, &[key(K::KEY_LEFTSHIFT, 1)]);
    let mut devices = Devices::open(Claim::Everything).unwrap();
    send(&mut keyboard, &[key(K::KEY_LEFTSHIFT, 0)]);
    send(&mut keyboard, &[key(K::KEY_RIGHTSHIFT, 1)]);
    send(&mut keyboard, &[key(K::KEY_RIGHTSHIFT, 0)]);
    expect(&mut devices, &[Edge::Down, Edge::Up].map(|edge| Event::Key(Key::RightShift, edge)));
    let keys = |other: &mut RawDevice| {
        let events = other.fetch_events().unwrap().filter(|event| event.code() != 0);
        events.map(|event| (K(event.code()), event.value())).collect::<Vec<_>>()
    };
    assert!(keys(&mut other).contains(&(K::KEY_LEFTSHIFT, 0)), "it saw the key go down");

    send(&mut keyboard, &[key(K::KEY_W, 1)]);
    expect(&mut devices, &[Event::Key(Key::W, Edge::Down)]);
    devices.set_active(false);
    expect(&mut devices, &[Event::Key(Key::W, Edge::Up)]);
    send(&mut keyboard, &[key(K::KEY_LEFTCTRL, 1), key(K::KEY_LEFTCTRL, 0)]);
    assert_eq!(keys(&mut other), [(K::KEY_LEFTCTRL, 1), (K::KEY_LEFTCTRL, 0)]);
    assert_eq!(other.get_key_state().unwrap().iter().count(), 0);

    // A pad that arrives later shows that the reader has had its turn.
    devices.set_active(true);
    let _pad = plug(pad());
    expect(&mut devices, &[CONNECTED]);
    assert_eq!(other.grab().unwrap_err().raw_os_error(), Some(libc::EBUSY));
    drop(devices);
    other.grab().unwrap();
}

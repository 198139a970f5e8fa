//! Handhelds' own controls, with the ids, codes and mapping lines that their firmwares have.

use super::down;
use super::fake::{FakeMachine, Stepper};
use super::samples::*;
use crate::platform::input::PadButton::*;
use crate::platform::input::decode::{Capabilities, Identity};
use crate::platform::input::machine::Machine;
use crate::platform::input::{Claim, Event};
use glam::Vec2;

fn with_ids([bus, vendor, product, version]: [u16; 4], device: Capabilities) -> Capabilities {
    Capabilities { identity: Identity { bus, vendor, product, version }, ..device }
}

fn h700(name: &str) -> Capabilities {
    let keys = [1, 114, 115, 354].into_iter().chain(304..=316);
    with_ids([0x19, 1, 1, 0x100], device(name, keys, &[(16, -1, 1), (17, -1, 1)]))
}

#[test]
fn south_is_the_bottom_button_whether_a_line_goes_by_label_or_by_position_or_is_missing() {
    let odroid = with_ids(
        [0x19, 0x484b, 0x1101, 0x100],
        device("retrogame_joypad", [304, 305, 307, 308, 544], &[]),
    );
    let rg351 = with_ids([3, 0x1209, 0x3100, 0x111], device("OpenSimHardware", 304..=315, &[]));
    let (odroids, anbernics) =
        ("190000004b4800000111000000010000,retrogame_joypad", "19000000010000000100000000010000");
    // The codes of the bottom, right, left and top buttons.
    for (pad, line, codes) in [
        (odroid.clone(), format!("{odroids},a:b1,b:b0,x:b2,y:b3"), [304, 305, 308, 307]),
        (odroid.clone(), format!("{odroids},a:b0,b:b1,x:b3,y:b2"), [304, 305, 308, 307]),
        (odroid, String::new(), [304, 305, 308, 307]),
        (
            h700("muOS-Keys"),
            format!("{anbernics},muOS-Keys,a:b3,b:b4,x:b6,y:b5"),
            [305, 304, 306, 307],
        ),
        (
            h700("ANBERNIC-keys"),
            format!("{anbernics},ANBERNIC-keys,a:b4,b:b3,x:b5,y:b6"),
            [305, 304, 306, 307],
        ),
        (h700("Deeplay-keys"), String::new(), [305, 304, 306, 307]),
        (
            rg351,
            "03000000091200000031000011010000,OSH,a:b0,b:b1,x:b2,y:b3".into(),
            [305, 304, 307, 306],
        ),
    ] {
        let machine = FakeMachine::new();
        let pad = machine.plug(pad);
        let mut run = Stepper::new(
            Machine { mapping_lines: line.clone().into(), ..machine.machine() },
            Claim::Everything,
        );
        run.poll();
        pad.send(&codes.map(|code| (1, code, 1)));
        assert_eq!(run.poll(), [South, East, West, North].map(down), "{line}");
    }
}

#[test]
fn what_has_the_firmwares_keys_is_grabbed_only_if_nothing_else_keeps_commands_from_the_shell() {
    let [buttons, ..] = pandora();
    let keypad = with_ids([0x19, 1, 1, 3], device("keypad", (1..=57).chain([224, 225]), &[]));
    let lid = Capabilities { has_switches: true, ..gpio_keys([1]) };
    let devices = [h700("muOS-Keys"), buttons, lid, keypad, device("USB keyboard", 1..=240, &[])];
    for can_mute in [true, false] {
        let machine = FakeMachine::new();
        let plugged = devices.clone().map(|device| machine.plug(device));
        let mute = if can_mute {
            machine.machine().mute
        } else {
            || Err(std::io::ErrorKind::PermissionDenied.into())
        };
        let _run = Stepper::new(Machine { mute, ..machine.machine() }, Claim::Everything);
        assert_eq!(
            plugged.map(|device| device.state().is_grabbed),
            [false, false, false, !can_mute, true]
        );
    }
}

#[test]
fn start_and_home_quit_a_pad_that_has_no_select() {
    let machine = FakeMachine::new();
    let pad = machine.plug(device("Pad", [304, 305, 315, 316], &[]));
    let mut run = machine.run(Claim::Everything);
    pad.send(&[(1, 315, 1), (1, 316, 1)]);
    assert_eq!(run.poll(), [down(Start), down(Home)]);
    run.wait(1.5);
    assert_eq!(run.poll(), [Event::Quit]);
}

#[test]
fn a_touch_follows_the_systems_calibration_whichever_way_its_axes_run() {
    for (file, text, expected) in [
        ("etc/pointercal", "-13868 53 54178276 43 -8681 32884616 65536 6 ", Vec2::new(0.77, 0.23)),
        ("etc/pointercal", "1 0 0 0 -1 4000 2 2000 2000\r\n", Vec2::new(0.25, 0.25)),
        (
            "etc/pointercal.xinput",
            "xinput set-int-prop \"T\" \"Evdev Axis Calibration\" 32 204 3897 3763 178;",
            Vec2::new(0.22, 0.23),
        ),
        ("etc/pointercal", "1 0 0 0 1 0 0", Vec2::new(0.24, 0.76)),
    ] {
        let machine = FakeMachine::new();
        machine.write(file, text);
        let screen = machine.plug(device("touchscreen", [330], &[(0, 0, 4095), (1, 0, 4095)]));
        let mut run = machine.run(Claim::Everything);
        screen.send(&[(3, 0, 1000), (3, 1, 1000), (1, 330, 1)]);
        let events = run.poll();
        assert!(
            matches!(events[..], [Event::Touch(_, Some(at))] if at.abs_diff_eq(expected, 0.01)),
            "{text}: {events:?}"
        );
    }
}

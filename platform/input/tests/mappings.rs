//! SDL's lines and the kernel's conventions.

use super::fake::{FakeMachine, Stepper};
use super::samples::*;
use super::{down, moved, up};
use crate::platform::input::decode::{Capabilities, Database, Identity};
use crate::platform::input::survey::survey_of;
use crate::platform::input::{Claim, PadAxis::*, PadButton};
use evdev::{AbsoluteAxisCode as Abs, KeyCode};

fn mapped(pad: &Capabilities, lines: impl AsRef<[u8]>) -> String {
    let mut database = Database::default();
    assert_eq!(database.add("file", lines.as_ref()), [""; 0]);
    database.mapping(pad).to_string()
}

#[track_caller]
fn assert_has(mapping: String, parts: &str) {
    let has = |part| mapping.split(' ').any(|word| word == part);
    assert!(parts.split(' ').all(has), "{mapping}");
}

#[test]
fn the_conventions_cover_xpad_the_specification_android_and_joysticks() {
    assert_has(mapped(&pad(), ""), "West=BTN_NORTH North=BTN_WEST LeftTrigger=ABS_Z RightY=ABS_RY");
    let by_the_book = device("", [304, 305, 307, 308, 312, 544], &[]);
    assert_has(mapped(&by_the_book, ""), "West=BTN_WEST LeftTrigger=BTN_TL2 Up=BTN_DPAD_UP");
    let android = device("", 304..320, &[0, 1, 2, 5, 9, 10, 16, 17].map(|code| (code, 0, 255)));
    assert_has(
        mapped(&android, ""),
        "West=BTN_NORTH RightX=ABS_Z LeftTrigger=ABS_BRAKE Up=-ABS_HAT0Y",
    );
    let joystick = device("", 288..298, &[(0, 0, 255), (1, 0, 255)]);
    assert_has(mapped(&joystick, ""), "South=BTN_THUMB2 Start=BTN_BASE4 Right=+ABS_X LeftX=ABS_X");
}

#[test]
fn a_switch_pro_is_mapped_by_position_with_or_without_its_driver() {
    let switch_pro = |keys: &[u16]| {
        let mut pad = device("", keys.iter().copied(), &[0, 1, 3, 4].map(|code| (code, 0, 255)));
        (pad.identity.vendor, pad.identity.product) = (0x057e, 0x2009);
        mapped(&pad, "")
    };
    assert_has(
        switch_pro(&Vec::from_iter(304..320)),
        "South=BTN_SOUTH West=BTN_C North=BTN_NORTH LeftShoulder=BTN_WEST LeftTrigger=BTN_TL Start=BTN_TR2 Home=BTN_MODE",
    );
    assert_has(
        switch_pro(&Vec::from_iter((304..319).filter(|&key| key != 306))),
        "West=BTN_WEST North=BTN_NORTH LeftShoulder=BTN_TL LeftTrigger=BTN_TL2 Start=BTN_START",
    );
}

#[test]
fn a_line_may_use_halves_inversion_and_hats() {
    let fake = FakeMachine::new();
    let pad = fake.plug(pad());
    let mut machine = fake.machine();
    let fields =
        "a:h0.4,leftx:a0~,lefttrigger:-a1,righttrigger:+a1,-righty:b0,+righty:b1,paddle1:b2";
    machine.mapping_lines = format!("{PAD_GUID},Odd,{fields}").into();
    let mut run = Stepper::new(machine, Claim::Pads);
    run.poll();
    pad.send(&[
        key(KeyCode::BTN_SOUTH, 1),
        axis(Abs::ABS_HAT0Y, 1),
        axis(Abs::ABS_X, 50),
        axis(Abs::ABS_Y, -50),
    ]);
    let south = PadButton::South;
    assert_eq!(
        run.poll(),
        [moved(RightY, 1.0), down(south), moved(LeftX, -0.5), moved(LeftTrigger, 0.5)]
    );
    pad.send(&[key(KeyCode::BTN_EAST, 1), axis(Abs::ABS_HAT0Y, -1), axis(Abs::ABS_Y, 50)]);
    assert_eq!(
        run.poll(),
        [moved(RightY, 0.0), up(south), moved(LeftTrigger, 0.0), moved(RightTrigger, 0.5)]
    );
}

#[test]
fn the_best_line_has_the_names_crc_then_the_version_then_comes_last() {
    // The published check value of CRC-16/ARC is that of this name.
    let pad = Capabilities { name: "123456789".into(), ..pad() };
    let other_version = "03000000341200007856000011010000,Other version,a:b1\n";
    let mut lines = String::new();
    for (line, winner) in [
        (other_version.to_owned(), "(Other version)"),
        (format!("{PAD_GUID},Exact,a:b1\n{other_version}"), "(Exact)"),
        (format!("{PAD_GUID},Later,a:b1,platform:Linux,\n"), "(Later)"),
        (format!("{PAD_GUID},Windows,a:b1,platform:Windows,\n"), "(Later)"),
        (format!("{PAD_GUID},Wrong CRC,a:b1,crc:1234\n"), "(Later)"),
        (format!("{PAD_GUID},CRC,a:b1,crc:bb3d\n{PAD_GUID},Plain,a:b1\n"), "(CRC)"),
        ("03003dbb341200007856000010010000,CRC in GUID,a:b1\n".to_owned(), "(CRC in GUID)"),
    ] {
        lines += &line;
        assert!(mapped(&pad, &lines).contains(winner), "{lines}");
    }
}

#[test]
fn a_pad_without_a_vendor_is_known_by_its_name() {
    let identity = Identity { bus: 5, ..Identity::default() };
    let pad = Capabilities { name: "Nameless Pad 2".into(), identity, ..pad() };
    assert_has(mapped(&pad, "050000004e616d656c65737320506100,N,a:b1"), "South=BTN_EAST");
}

#[test]
fn a_built_in_pad_refuses_the_line_of_another_handheld_with_its_ids() {
    let pad = gpio_keys([304, 305, 307, 308, 310, 544, 545, 546, 547]);
    let with_a_hat = "19000000010000000100000000010000,Other,a:b4,dpup:h0.1\n";
    let other_version = "19000000010000000100000001010000,Other,a:b1,dpup:b6\n";
    assert!(mapped(&pad, [with_a_hat, other_version].concat()).starts_with("the kernel's"));
}

#[test]
fn buttons_may_be_counted_with_the_volume_keys_first_or_last() {
    let pad = device("", [1, 114, 115].into_iter().chain(304..317), &[]);
    for fields in ["a:b0,b:b1,x:b3,y:b2,start:b7", "a:b3,b:b4,x:b6,y:b5,start:b10"] {
        assert_has(mapped(&pad, format!("{PAD_GUID},P,{fields}")), "South=BTN_SOUTH Start=BTN_TR");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = format!("{PAD_GUID},Pad é,a:b1,leftx:a3,\n# A comment\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect()
    };
    for saved in [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace(',', " , ").into(),
        clean.replace("a:b1", "\"A:B1\",guide:").into(),
        format!("{clean}\n,,,\n\u{feff}# Joined").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [utf16(u16::to_le_bytes), b"#\0\0\xd8!".into()].concat(),
        [clean.as_bytes(), b"# Latin-1: \xe9"].concat(),
    ] {
        assert_eq!(mapped(&pad(), saved), "file, line 1 (Pad é): South=BTN_EAST LeftX=ABS_RX");
    }
}

#[test]
fn a_line_without_a_name_does_not_lose_its_first_button_in_silence() {
    let faults = Database::default().add("file", format!("{PAD_GUID},a:b1,b:b0").as_bytes());
    assert_eq!(faults, ["file, line 1: the pad's name is missing before `a:b1`"]);
}

#[test]
fn a_bad_line_is_named_and_skipped_and_the_variable_beats_the_file() {
    let fake = FakeMachine::new();
    fake.plug(pad());
    let mut machine = fake.machine();
    let lines =
        format!("{PAD_GUID},Good,a:b1\n{PAD_GUID},Bad,a:é\n12,Short,a:b0\n{PAD_GUID},Empty");
    machine.mapping_file = Some(fake.write("db.txt", lines));
    let (reports, problems) = survey_of(&machine);
    assert!(
        reports[0].mapping.as_ref().unwrap().ends_with("db.txt, line 1 (Good): South=BTN_EAST")
    );
    assert_eq!(problems.len(), 3);
    for (problem, cause) in
        problems.iter().zip(["line 2: `a:é`", "line 3: `12`", "line 4: it maps no"])
    {
        assert!(problem.cause.contains(cause), "{problem:?}");
    }
    machine.mapping_lines = format!("{PAD_GUID},Variable,a:b0").into();
    assert!(survey_of(&machine).0[0].mapping.as_ref().unwrap().contains("(Variable)"));

    machine.mapping_file = Some(fake.write("junk.txt", "junk\n".repeat(1000)));
    assert_eq!(survey_of(&machine).1.last().unwrap().cause, "981 more mapping lines are bad");
    machine.mapping_file = Some(fake.root.path().into());
    assert!(survey_of(&machine).1[0].cause.contains("not a regular file"));
}

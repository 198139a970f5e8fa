//! Checks classification and pad mappings against real devices, SDL's database and a recording,
//! all in `$PALMLIGHT_REFERENCE/pads`.

/// The part of the library's private input module that needs no kernel.
#[path = "../platform"]
#[allow(dead_code, unused_imports, reason = "the library uses the rest")]
mod platform {
    pub mod text;
    pub mod input {
        pub mod decode;
        mod event;
        mod key;
        mod pad;
        pub(crate) use {event::*, key::*, pad::*};
    }
}

use evdev::{AbsoluteAxisCode as Abs, InputEvent, KeyCode, PropType, RelativeAxisCode};
use platform::input::decode::{AxisRange, Capabilities, Database, Identity, Outbox, Translator};
use platform::input::{Edge, Event, PadAxis, PadButton, PadSlot};
use serde_json::Value;

fn read(name: &str) -> String {
    let folder = std::env::var("PALMLIGHT_REFERENCE").expect("PALMLIGHT_REFERENCE names a folder");
    std::fs::read_to_string(format!("{folder}/pads/{name}")).unwrap()
}

fn list(file: &str, key: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(&read(file)).unwrap()[key].as_array().unwrap().clone()
}

fn device(label: &str) -> Capabilities {
    capabilities(list("devices.json", "devices").iter().find(|d| d["label"] == label).unwrap())
}

fn capabilities(device: &Value) -> Capabilities {
    let id = |key: &str| u16::from_str_radix(device[key].as_str().unwrap(), 16).unwrap();
    let number = |value: &Value| value.as_i64().unwrap_or(0) as i32;
    let items = |key: &str| device[key].as_array().into_iter().flatten();
    let codes = |key| items(key).map(|code| number(code) as u16);
    let axes = items("abs").map(|axis| {
        let [code, min, max, fuzz, flat] =
            ["code", "min", "max", "fuzz", "flat"].map(|key| number(&axis[key]));
        (Abs(code as u16), AxisRange { min, max, is_filtered: fuzz != 0 || flat != 0 })
    });
    let mut axes: Vec<_> = axes.collect();
    axes.sort_by_key(|(axis, _)| axis.0);
    Capabilities {
        has_switches: false,
        name: device["name"].as_str().unwrap_or_default().into(),
        identity: Identity {
            bus: id("bus"),
            vendor: id("vendor"),
            product: id("product"),
            version: id("version"),
        },
        properties: codes("props").map(PropType).collect(),
        keys: codes("keys").map(KeyCode).collect(),
        motions: codes("rel").map(RelativeAxisCode).collect(),
        axes,
    }
}

fn database() -> Database {
    let mut database = Database::default();
    assert_eq!(database.add("db", read("gamecontrollerdb_linux.txt").as_bytes()), [""; 0]);
    database
}

#[test]
#[ignore = "needs PALMLIGHT_REFERENCE, a folder with pads/"]
fn reference_devices_are_classified_without_their_names() {
    let devices = list("devices.json", "devices");
    assert_eq!(devices.len(), 19);
    for device in devices {
        let used = device["kind"].as_str().filter(|kind| ["gamepad", "keyboard"].contains(kind));
        let named = capabilities(&device);
        let nameless =
            Capabilities { name: String::new(), identity: Identity::default(), ..named.clone() };
        let kinds = [named, nameless].map(|device| device.kind().to_string());
        assert_eq!(kinds, [used.unwrap_or("ignored"); 2], "{}", device["label"]);
    }
}

#[test]
#[ignore = "needs PALMLIGHT_REFERENCE, a folder with pads/"]
fn reference_lines_all_parse_and_bind_each_control_that_they_name() {
    let text = read("gamecontrollerdb_linux.txt");
    let lines: Vec<_> = text.lines().filter(|line| line.contains("platform:Linux,")).collect();
    assert_eq!(lines.len(), 734);
    let hat = |code| (0x10..0x18).contains(&code);
    let pad = Capabilities {
        identity: Identity { bus: 3, vendor: 1, product: 1, version: 1 },
        keys: (0x120..0x2ff).map(KeyCode).collect(),
        axes: (0..0x40)
            .map(|code| (Abs(code), AxisRange { min: 0, max: 9, is_filtered: !hat(code) }))
            .collect(),
        ..Capabilities::default()
    };
    database();
    for line in lines {
        let (_, rest) = line.split_once(',').unwrap();
        let mut database = Database::default();
        database.add("db", format!("03000000010000000100000001000000,{rest}").as_bytes());
        let unused = ["misc", "paddle", "touchpad", "platform"];
        let is_used =
            |field: &&str| !field.is_empty() && !unused.iter().any(|key| field.starts_with(key));
        assert_eq!(
            database.mapping(&pad).bindings.len(),
            rest.split(',').skip(1).filter(is_used).count(),
            "{line}"
        );
    }
}

#[test]
#[ignore = "needs PALMLIGHT_REFERENCE, a folder with pads/"]
fn reference_pads_get_their_own_line_and_never_another_handhelds() {
    let database = database();
    for device in
        list("devices.json", "devices").iter().filter(|device| device["kind"] == "gamepad")
    {
        let origin = database.mapping(&capabilities(device)).origin;
        if device["name"] == "gamepad-keys" || device["name"] == "zed_joystick" {
            assert_eq!(origin, "the kernel's conventions");
        } else if let Some(name) = device["db_exact_match"]["name"].as_str() {
            assert!(origin.contains(&format!("({name})")), "{}: {origin}", device["label"]);
        }
    }
}

#[test]
#[ignore = "needs PALMLIGHT_REFERENCE, a folder with pads/"]
fn reference_lines_agree_with_the_conventions_where_drivers_keep_to_them() {
    let database = database();
    for label in ["Xbox 360 pad", "Mad Catz Xbox 360 pad", "DualShock 4 - gamepad"] {
        let [by_line, by_convention] =
            [&database, &Database::default()].map(|lines| lines.mapping(&device(label)));
        assert_ne!(by_line.origin, by_convention.origin);
        assert_eq!(by_line.bindings.len(), by_convention.bindings.len(), "{label}");
        let agree = by_line.bindings.iter().all(|binding| by_convention.bindings.contains(binding));
        assert!(agree, "{by_line}\n{by_convention}");
    }
}

#[test]
#[ignore = "needs PALMLIGHT_REFERENCE, a folder with pads/"]
fn reference_recording_replays_to_the_right_buttons_and_axes() {
    let recording = list("recording_madcatz.json", "events");
    let recording = recording.iter().map(|row| [1, 2, 3].map(|at| row[at].as_i64().unwrap()));
    for database in [database(), Database::default()] {
        let mut pad = Translator::for_pad(&device("Mad Catz Xbox 360 pad"), PadSlot(0), &database);
        let mut out = Outbox::default();
        for [kind, code, value] in recording.clone() {
            pad.feed(InputEvent::new(kind as u16, code as u16, value as i32), &mut out);
        }
        let (moves, presses): (Vec<Event>, Vec<_>) =
            out.events.iter().partition(|e| matches!(e, Event::PadAxis(..)));
        let tap =
            |button| [Edge::Down, Edge::Up].map(|edge| Event::PadButton(PadSlot(0), button, edge));
        assert_eq!(
            presses,
            [PadButton::Down, PadButton::Up, PadButton::Up, PadButton::East].map(tap).concat()
        );

        assert_eq!(moves.len(), 2 + 144 + 112);
        for (axis, code, sign) in
            [(PadAxis::LeftX, 0, 1.0), (PadAxis::LeftY, 1, -1.0), (PadAxis::RightY, 4, -1.0)]
        {
            let raw = recording.clone().filter(|row| row[..2] == [3, code]);
            let expected: Vec<_> = raw.map(|row| sign * row[2] as f32 / 32768.0).collect();
            let found = moves.iter().filter_map(|event| match *event {
                Event::PadAxis(_, moved, value) if moved == axis => Some(value),
                _ => None,
            });
            assert_eq!(found.clone().count(), expected.len(), "{axis:?}");
            assert!(found.zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4));
        }
    }
}

//! Handhelds' built-in controls, made through uinput as their drivers describe them.

use super::{Game, PATIENCE, machine};
use evdev::uinput::VirtualDevice;
use evdev::{
    AbsInfo, AbsoluteAxisCode, AttributeSet, BusType, InputEvent, InputId, KeyCode, UinputAbsSetup,
};
use palmlight::{PadButton, Vec2};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::mpsc;

const VOLUME_UP: u16 = 115;
const BRIGHTNESS_UP: u16 = 225;

fn device(
    name: &str,
    [vendor, product]: [u16; 2],
    keys: &[u16],
    axes: &[(u16, i32, i32)],
) -> VirtualDevice {
    let mut device = VirtualDevice::builder().unwrap().name(name).input_id(InputId::new(
        BusType::BUS_HOST,
        vendor,
        product,
        0x100,
    ));
    for &(code, least, most) in axes {
        device = device
            .with_absolute_axis(&UinputAbsSetup::new(
                AbsoluteAxisCode(code),
                AbsInfo::new(0, least, most, 0, 0, 0),
            ))
            .unwrap();
    }
    device
        .with_keys(&AttributeSet::from_iter(keys.iter().copied().map(KeyCode)))
        .unwrap()
        .build()
        .unwrap()
}

fn tap(device: &mut VirtualDevice, code: u16) {
    [1, 0].into_iter().for_each(|value| device.emit(&[InputEvent::new(1, code, value)]).unwrap());
}

/// Another reader of the node, as the firmware's hotkey program is, has to get the key.
fn assert_the_firmware_hears(device: &mut VirtualDevice, code: u16) {
    let node = device.enumerate_dev_nodes_blocking().unwrap().next().unwrap().unwrap();
    let (mut reader, (heard, hearing)) = (evdev::Device::open(node).unwrap(), mpsc::channel());
    std::thread::spawn(move || {
        heard.send(reader.fetch_events().unwrap().any(|event| event.code() == code))
    });
    tap(device, code);
    assert_eq!(hearing.recv_timeout(PATIENCE), Ok(true));
}

/// Presses the bottom, right, left and top buttons, and leaves a screenshot.
pub fn play(name: &str) {
    let (mut pad, faces) = match name {
        "muos" => {
            let keys = Vec::from_iter([1, 114, 115, 354].into_iter().chain(304..=316));
            (device("muOS-Keys", [1, 1], &keys, &[(16, -1, 1), (17, -1, 1)]), [305, 304, 306, 307])
        }
        "pandora" => {
            let keys = [29, 54, 56, 97, 102, 103, 104, 105, 106, 107, 108, 109, 139, 152];
            (device("gpio-keys", [1, 1], &keys, &[]), [109, 107, 102, 104])
        }
        _ => {
            let keys = [304, 305, 307, 308, 310, 311, 312, 313, 314, 315, 544, 545, 546, 547];
            (device("retrogame_joypad", [0x484b, 0x1101], &keys, &[]), [304, 305, 308, 307])
        }
    };
    let keypad_keys = Vec::from_iter((1..=57).chain([224, BRIGHTNESS_UP]));
    let mut pandoras = (name == "pandora").then(|| {
        (
            device("keypad", [1, 1], &keypad_keys, &[]),
            device("touchscreen", [0, 0], &[330], &[(0, 0, 4095), (1, 0, 4095)]),
        )
    });
    let mut game = Game::open();
    println!("on {}", game.app.display());
    game.play_until(|input| input.pad(0).is_some());
    game.settle();
    machine(&format!("@screenshot {name}"));
    for (code, button) in faces.into_iter().zip([
        PadButton::South,
        PadButton::East,
        PadButton::West,
        PadButton::North,
    ]) {
        tap(&mut pad, code);
        game.play_until(|input| input.pressed(button));
    }
    if name == "muos" {
        assert_the_firmware_hears(&mut pad, VOLUME_UP);
    }
    if let Some((keypad, screen)) = &mut pandoras {
        assert_the_firmware_hears(keypad, BRIGHTNESS_UP);
        // An X and Enter, which the shell must not get.
        [45, 28].into_iter().for_each(|code| tap(keypad, code));
        screen
            .emit(&[
                InputEvent::new(3, 0, 1000),
                InputEvent::new(3, 1, 1000),
                InputEvent::new(1, 330, 1),
            ])
            .unwrap();
        game.play_until(|input| {
            input
                .touches()
                .iter()
                .any(|touch| touch.position().abs_diff_eq(Vec2::new(616.0, 110.0), 4.0))
        });
    }
    if std::env::var_os("KILLED").is_some() {
        // SAFETY: it takes no pointer.
        unsafe { libc::raise(libc::SIGKILL) };
    }
}

/// Starts again as a user who is in the groups that `game.sh` has given the devices to.
pub fn as_a_player(arguments: &[&str]) {
    // SAFETY: the list is that long.
    assert!(unsafe {
        libc::setgroups(2, [44, 104].as_ptr()) == 0
            && libc::setgid(1000) == 0
            && libc::setuid(1000) == 0
    });
    panic!("{}", Command::new(std::env::current_exe().unwrap()).args(arguments).exec());
}

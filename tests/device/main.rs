//! Checks what one boot of the emulated machine left. `tools/test-machine` boots it and runs this.

#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use std::path::PathBuf;
use support::assert_pixel;

const GREY: [f32; 3] = [0.4; 3];
const SQUARES: [((u32, u32), [f32; 3]); 4] = [
    ((1, 198), [1.0, 0.0, 0.0]),
    ((198, 198), [0.0, 1.0, 0.0]),
    ((1, 1), [0.0, 0.0, 1.0]),
    ((198, 1), [1.0; 3]),
];

fn left(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("VD_OUT").expect("run `make test-machine`")).join(name)
}

fn json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(left(name)).unwrap()).unwrap()
}

/// Checks a screenshot from before the key, and one from after it.
fn assert_screens(name: &str, upright: fn(image::RgbImage) -> image::RgbImage) {
    for (suffix, shift) in [("", 0), ("-moved", 300)] {
        println!("{name}{suffix}");
        let screen = image::open(left(&format!("{name}{suffix}.png"))).unwrap().into_rgb8();
        assert_eq!(screen.dimensions(), (800, 480));
        let screen = upright(screen);
        for ((x, y), color) in SQUARES.into_iter().filter(|((x, _), _)| x + shift < screen.width())
        {
            assert_pixel(&screen, (x + shift, y), color);
        }
        for outside in [(202, 100), (shift + 50, 202), (screen.width() - 1, screen.height() - 1)] {
            assert_pixel(&screen, outside, GREY);
        }
    }
}

#[test]
fn the_screen_itself_shows_the_right_pixels_and_a_key_moves_the_camera() {
    for name in
        ["kms-gles1", "kms-gles2", "fbdev-gles1", "fbdev-gles2", "sdl-gles1", "sdl-gles2", "user"]
    {
        assert_screens(name, |screen| screen);
    }
}

#[test]
fn the_picture_comes_back_after_a_console_switch_and_shows_in_16_bits() {
    let open = |name: &str| image::open(left(&format!("screen-{name}.png"))).unwrap().into_rgb8();
    let game = open("kms-game");
    assert_pixel(&game, (10, 10), [1.0, 0.0, 0.0]);
    for same in ["kms-back-game", "fbdev-game", "fbdev-back-game", "kms-16-bit-game"] {
        assert!(support::mean_difference(&open(same), &game) < 4.0, "{same}");
    }
    assert!(support::mean_difference(&open("packaged-game"), &game) < 4.0);
    for console in ["kms-away", "fbdev-away", "text"] {
        assert_pixel(&open(console), (10, 10), [0.0; 3]);
    }
}

#[test]
fn a_quarter_turn_turns_the_picture_clockwise() {
    assert_screens("turned", |screen| image::imageops::rotate270(&screen));
}

#[test]
fn each_firmware_gets_the_picture_the_way_up_that_it_asks_for() {
    for name in ["arkos", "muos", "pandora"] {
        let screen = image::open(left(&format!("{name}.png"))).unwrap().into_rgb8();
        let screen = if name == "pandora" { screen } else { image::imageops::rotate90(&screen) };
        SQUARES.into_iter().for_each(|(at, color)| assert_pixel(&screen, at, color));
    }
}

#[test]
fn auto_takes_kms_and_es2() {
    let (view, doctor) = (json("view.json"), json("doctor.json"));
    for chosen in [&view, &doctor["chosen"]] {
        assert_eq!([&chosen["display"], &chosen["backend"]], ["kms", "gles2"]);
    }
}

#[test]
fn the_doctor_tells_a_keyboard_from_a_power_button_and_finds_nothing_wrong() {
    let doctor = json("doctor.json");
    let kind = |name: &str| {
        let inputs = doctor["inputs"].as_array().unwrap();
        inputs.iter().find(|input| input["name"] == name).map(|input| input["kind"].clone())
    };
    assert_eq!(kind("QEMU Virtio Keyboard"), Some("keyboard".into()));
    assert_eq!(kind("gpio-keys"), Some("ignored".into()));
    assert_eq!(doctor["problems"], serde_json::json!([]));
}

#[test]
fn the_tone_arrives_whole_in_tune_and_on_the_left() {
    let bytes = std::fs::read(left("sound.wav")).unwrap();
    let side = |at: usize| {
        Vec::from_iter(
            bytes[44..]
                .chunks_exact(4)
                .map(|it| f32::from(i16::from_le_bytes([it[at], it[at + 1]]))),
        )
    };
    let (left, is_loud) = (side(0), |sample: &f32| sample.abs() > 4000.0);
    let start = left.iter().position(is_loud).unwrap();
    let tone = &left[start..left.iter().rposition(is_loud).unwrap()];
    let turn = 2.0 * (std::f32::consts::TAU * 440.0 / 48_000.0).cos();
    let gaps = tone.windows(3).filter(|it| (it[0] + it[2] - turn * it[1]).abs() > 60.0).count();
    assert!(
        gaps == 0 && tone.len().abs_diff(3 * 48_000) < 48,
        "{gaps} gaps in {} frames",
        tone.len()
    );
    assert!(!side(2).iter().any(is_loud));
}

use super::*;
use crate::app::options::Options;
use crate::app::tests::open;
use crate::render::BACKENDS;
use crate::{Action, Key, MouseButton, PadButton, Vec2};

const SCRIPT: &str = "# Ünïcode\n\n3 RELEASE Pad:South # out of order\n1 press pad:south\n1\taxis pad1:left-x -1\n\
    2 tap key:Left-Shift\n4 press pad:right-trigger\n4 mouse 10 20.5\n4 press mouse:left#now\n";

fn load(bytes: &[u8]) -> Result<Script> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Script::load(file.path())
}

#[test]
fn each_command_reaches_its_frame_and_a_headless_run_ends_with_the_last() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, SCRIPT).unwrap();
    let (mut app, _outside) =
        open(BACKENDS[0], &Options { input: Some(file.path().into()), ..Options::default() })
            .unwrap();
    let (mut seen, gas) = (Vec::new(), Action::new("gas").with(PadAxis::RightTrigger));
    while let Some(frame) = app.next_frame().unwrap() {
        let input = frame.input();
        let clicks =
            input.held(MouseButton::Left) && input.mouse_position() == Vec2::new(10.0, 20.5);
        let tilt = input.pad(1).map(|pad| pad.left_stick().x);
        seen.push((
            input.held(PadButton::South),
            input.held(Key::LeftShift),
            tilt,
            gas.held(input) && clicks,
        ));
    }
    let left = Some(-1.0);
    let rest = [
        (true, false, left, false),
        (true, true, left, false),
        (false, false, left, false),
        (false, false, left, true),
    ];
    assert_eq!(seen, [&[(false, false, None, false)], &rest[..]].concat());
}

#[test]
fn a_script_from_notepad_is_the_same() {
    let text = format!("\u{feff}{}", SCRIPT.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(order));
    let ansi = Vec::from_iter(text.chars().skip(1).map(|it| it as u8));
    for bytes in [text.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), ansi] {
        assert_eq!(load(&bytes).unwrap(), load(SCRIPT.as_bytes()).unwrap());
    }
}

#[test]
fn a_fault_is_named_by_its_line_and_its_word() {
    for (line, word) in [
        ("-1 quit", "\"-1\""),
        ("press key:a", "\"press\""),
        ("5 push key:a", "\"push\""),
        ("5 press key:esacpe", "\"key:esacpe\""),
        ("5 press pad9:south", "\"pad9:south\""),
        ("5 press pad:left-x", "\"pad:left-x\""),
        ("5 axis pad:south 1", "\"pad:south\""),
        ("5 axis pad:left-x 0,5", "\"0,5\""),
        ("5 axis pad:left-x NaN", "\"NaN\""),
        ("5 press key:a key:b", "\"key:b\""),
        ("5 press", "control is missing"),
        ("5", "command is missing"),
    ] {
        let error = load(format!("0 quit\n\n{line}").as_bytes()).unwrap_err();
        assert!(error.reason().contains("line 3: ") && error.reason().contains(word), "{error}");
    }
    assert_eq!(load(&vec![b' '; 5 << 20]).unwrap_err().kind(), ErrorKind::TooLarge);
    assert!(load(b"1 screenshot /absent/a.png").is_err());
    assert!(load(b"1 screenshot a.jpg").is_err());
}

#[test]
fn every_control_has_a_spelling_of_its_own_that_reads_back() {
    let axes = PadAxis::ALL
        .into_iter()
        .flat_map(|axis| [Binding::Axis(axis), Binding::Positive(axis), Binding::Negative(axis)]);
    let keys = (0..128).filter_map(Key::from_code).map(Binding::from);
    for binding in keys
        .chain(MouseButton::ALL.map(Binding::from))
        .chain(PadButton::ALL.map(Binding::from))
        .chain(axes)
    {
        assert_eq!(binding.to_string().parse::<Binding>().unwrap(), binding);
    }
    let some = [Key::Digit1, Key::F11, Key::Keypad7, Key::PageUp].map(Binding::from);
    assert_eq!(
        some.map(|it| format!("{it} {}", it.name())),
        ["key:1 1", "key:f11 F11", "key:keypad-7 Keypad 7", "key:page-up Page Up"]
    );
}

#[test]
fn a_prompt_follows_the_device_that_was_last_used() {
    let (mut app, _outside) = open(BACKENDS[0], &Options::default()).unwrap();
    let steer = Action::new("steer").with_pair(Key::A, Key::D).with(PadAxis::LeftX);
    let prompts =
        ["", "0 tap pad:start", "0 tap key:x", "0 axis pad:right-y 0.2", "0 axis pad:right-y 0.9"]
            .map(|script| {
                app.play_script(script).unwrap();
                steer.prompt(app.next_frame().unwrap().unwrap().input()).to_string()
            });
    assert_eq!(prompts, ["A/D", "Left stick", "A/D", "A/D", "Left stick"]);
}

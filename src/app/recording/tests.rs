use super::format::{self, FrameInput, Record};
use crate::app::options::Options;
use crate::app::tests::{open, textured_cube};
use crate::platform::input::{Edge, Event, Finger, PadSlot};
use crate::render::{BACKENDS, mock::count_allocations};
use crate::*;
use std::fs;
use std::path::{Path, PathBuf};

const FRAMES: u64 = 12;
/// What version 1 wrote for `play`. Every release has to replay it.
const SAMPLE: &[u8] = include_bytes!("../../../tests/data/version-1.recording");

fn script(frame: u64) -> Vec<Event> {
    let pad = PadSlot(2);
    match frame {
        1 => vec![Event::Key(Key::W, Edge::Down), Event::PadConnected(pad)],
        2 => vec![Event::PadAxis(pad, PadAxis::LeftY, -0.7), Event::Wheel(2.0)],
        3 => vec![Event::PadButton(pad, PadButton::Start, Edge::Down), Event::MouseAt(Vec2::ONE)],
        4 => vec![Event::MouseButton(MouseButton::Right, Edge::Down), Event::MouseMoved(Vec2::X)],
        5 => vec![Event::Touch(Finger(1), Some(Vec2::splat(0.25))), Event::Key(Key::W, Edge::Up)],
        7 => vec![Event::Touch(Finger(1), None), Event::FocusGained],
        9 => vec![Event::FocusLost, Event::PadGone(pad)],
        _ => Vec::new(),
    }
}

struct Played {
    /// Where the cube was in each frame.
    places: Vec<Vec3>,
    said: String,
    outcome: Result<()>,
}

/// A game in which all that a frame tells moves a node. A replay is given no input.
fn play(options: Options, meddle: impl Fn(u64, &mut NodeMut)) -> Result<Played> {
    let (mut app, outside) = open(BACKENDS[0], &options)?;
    let ((mut scene, camera), mut places) = (textured_cube(), Vec::new());
    let node = scene.add_node().set_position(Vec3::Y * app.seed() as f32).id();
    let outcome = loop {
        if options.replay.is_none() {
            outside.events.replace(script(places.len() as u64));
        }
        let mut frame = match app.next_frame() {
            Ok(Some(frame)) => frame,
            ended => break ended.map(drop),
        };
        let input = frame.input();
        let buttons = [Key::W.into(), MouseButton::Right.into(), Button::from(PadButton::Start)];
        let held = buttons.into_iter().filter(|&button| input.held(button)).count();
        let touch = input.touches().first().map_or(Vec2::ZERO, Touch::position);
        let across = input.left_stick() + input.mouse_position() + input.mouse_motion() + touch;
        let up = held as f32 + input.wheel() + input.pads().count() as f32 + frame.time() as f32;
        let mut node = scene.node_mut(node);
        node.translate((across + frame.size()).extend(up) * frame.dt(), Space::World);
        meddle(frame.index(), &mut node);
        places.push(node.as_node().position());
        frame.draw(&mut scene, camera)?;
    };
    Ok(Played { places, said: app.warnings.said.concat(), outcome })
}

fn record(path: &Path) -> Played {
    let (record, frames) = (Some(path.into()), FRAMES.try_into().ok());
    play(Options { record, frames, start_time: 7.0, ..Options::default() }, |_, _| {}).unwrap()
}

fn replaying(bytes: &[u8]) -> (Options, tempfile::TempPath) {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    fs::write(&path, bytes).unwrap();
    (Options { replay: Some(PathBuf::from(&path)), ..Options::default() }, path)
}

fn replay(bytes: &[u8]) -> Result<Played> {
    let (options, _file) = replaying(bytes);
    play(options, |_, _| {})
}

#[test]
fn a_replay_tells_the_game_what_the_recorded_run_was_told() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let recorded = record(file.path());
    let replayed = replay(&fs::read(&file).unwrap()).unwrap();
    replayed.outcome.unwrap();
    assert_eq!(replayed.places, recorded.places);
    assert_eq!(replayed.said, "replayed 12 frames, and every hash is equal");
}

#[test]
fn the_sample_of_version_1_replays() {
    assert_eq!(replay(SAMPLE).unwrap().said, "replayed 12 frames, and every hash is equal");
}

#[test]
fn the_first_frame_that_differs_is_named_and_is_the_last() {
    let changes: [fn(&mut NodeMut); 4] = [
        |node| _ = node.translate(Vec3::X * 1e-4, Space::World),
        |node| _ = node.yaw(1e-4, Space::Local),
        |node| _ = node.set_scale(Vec3::NEG_ONE),
        |node| _ = node.set_visible(false),
    ];
    for change in changes {
        let (options, _file) = replaying(SAMPLE);
        let played = play(options, |frame, node| {
            if frame >= 6 {
                change(node);
            }
        });
        let Played { places, outcome, said } = played.unwrap();
        let error = outcome.unwrap_err();
        assert_eq!((error.kind(), places.len(), &*said), (ErrorKind::ReplayDiffers, 7, ""));
        assert!(error.reason().ends_with("frame 6 is the first that differs from the recording"));
    }
}

#[test]
fn a_recording_cut_anywhere_replays_up_to_the_cut() {
    let (whole, mut most) = (replay(SAMPLE).unwrap().places, 0);
    for length in 1..SAMPLE.len() {
        let Played { places, outcome, .. } = replay(&SAMPLE[..length]).unwrap();
        outcome.unwrap();
        assert!(
            whole.starts_with(&places) && (most..=most + 1).contains(&places.len()),
            "{length}"
        );
        most = places.len();
    }
    // The last cuts were within the last hash.
    assert_eq!(most, whole.len());
}

#[test]
fn the_zeros_that_a_power_cut_leaves_from_anywhere_on_are_a_cut() {
    for length in 20..=SAMPLE.len() {
        let played = replay(&[&SAMPLE[..length], &[0; 600]].concat()).unwrap();
        assert!(played.outcome.is_ok(), "{length}");
        assert!(played.places.len() >= replay(&SAMPLE[..length]).unwrap().places.len());
    }
}

#[test]
fn a_game_that_quits_before_the_recording_ends_differs_from_it() {
    let (options, _file) = replaying(SAMPLE);
    let (mut app, _outside) = open(BACKENDS[0], &options).unwrap();
    let mut frame = app.next_frame().unwrap().unwrap();
    let (mut scene, camera) = textured_cube();
    let step = frame.size().extend(frame.time() as f32) * frame.dt();
    scene.add_node().set_position(Vec3::Y + step);
    frame.draw(&mut scene, camera).unwrap();
    frame.quit();
    assert!(app.next_frame().unwrap_err().reason().ends_with("the game quit in it"));
}

#[test]
fn a_crash_leaves_the_frame_that_it_happened_in() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let options = Options { record: Some(file.path().into()), ..Options::default() };
    let crashed = std::panic::catch_unwind(|| play(options, |frame, _| assert!(frame < 5)).is_ok());
    let replayed = replay(&fs::read(&file).unwrap()).unwrap();
    assert!(
        crashed.is_err() && replayed.said.contains("6 frames") && replayed.said.contains("none")
    );
}

#[test]
fn what_is_not_a_recording_or_is_too_new_is_refused_with_its_cause() {
    let mut newer = SAMPLE.to_vec();
    newer[8] = 99;
    for (bytes, kind, cause) in [
        (&b""[..], ErrorKind::InvalidData, "not a recording"),
        (b"\x89PNG\r\n\x1a\n and so on, and on", ErrorKind::InvalidData, "not a recording"),
        (&newer, ErrorKind::Unsupported, "of version 99"),
        (&[&SAMPLE[..20], b"words"].concat(), ErrorKind::InvalidData, "damaged after 0 frames"),
    ] {
        let error = replay(bytes).err().unwrap();
        assert!(error.kind() == kind && error.reason().contains(cause), "{error}");
    }
}

#[test]
fn damage_ends_a_replay_with_an_error_or_not_at_all_but_never_with_a_panic() {
    let (mut random, mut noticed) = (fastrand::Rng::with_seed(8), 0);
    for _ in 0..300 {
        let mut bytes = SAMPLE.to_vec();
        bytes[random.usize(..SAMPLE.len())] ^= random.u8(1..);
        noticed += usize::from(replay(&bytes).and_then(|played| played.outcome).is_err());
    }
    assert!(noticed > 150, "{noticed}");
}

#[test]
fn no_run_option_writes_over_a_recording_and_a_recording_over_nothing_else() {
    let (replaying, file) = replaying(SAMPLE);
    let same = Some(file.parent().unwrap().join(".").join(file.file_name().unwrap()));
    let new = Some(file.with_extension("new"));
    for options in [
        Options { record: same.clone(), ..replaying.clone() },
        Options { stats: same.clone(), ..replaying.clone() },
        Options { screenshot: same.clone(), ..replaying },
        Options { record: new.clone(), stats: new, ..Options::default() },
    ] {
        assert_eq!(
            crate::app::outputs::check_paths(&options).unwrap_err().kind(),
            ErrorKind::Usage
        );
    }
    fs::write(&file, "a model of mine").unwrap();
    assert!(play(Options { record: same, ..Options::default() }, |_, _| {}).is_err());
    assert_eq!(fs::read(&file).unwrap(), b"a model of mine");
}

#[test]
fn every_key_and_a_pads_name_survive_the_format() {
    let keys = (0..256).filter_map(Key::from_code).map(|key| Event::Key(key, Edge::Down));
    let events = keys.chain([Event::PadConnected(PadSlot(7))]).collect();
    let frame_input = FrameInput {
        size: UVec2::ONE,
        events,
        pad_names: vec!["手柄 é".into()],
        ..FrameInput::default()
    };
    let (mut bytes, mut read) = (Vec::new(), FrameInput::default());
    format::write_frame(&frame_input, &mut bytes);
    assert!(matches!(format::read_record(&mut &bytes[..], &mut read), Ok(Record::Frame)));
    assert_eq!(read, frame_input);
}

#[test]
fn recording_a_steady_frame_allocates_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let options = Options { record: Some(file.path().into()), ..Options::default() };
    let ((mut app, _outside), (mut scene, camera)) =
        (open(BACKENDS[0], &options).unwrap(), textured_cube());
    let mut frame_input = |_| app.next_frame().unwrap().unwrap().draw(&mut scene, camera).unwrap();
    frame_input(0);
    assert_eq!(count_allocations(|| (0..10).for_each(&mut frame_input)), 0);
}

//! Saves and loading, in a run and in its replay.

use super::options::Options;
use super::saves::SavePlace;
use super::tests::{open, textured_cube};
use crate::render::BACKENDS;
use crate::render::mock::count_allocations;
use crate::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Progress {
    coins: u128,
    place: Vec3,
    best: Option<f64>,
    chests: BTreeMap<(i8, i8), String>,
}

fn progress() -> Progress {
    let chests = [((-1, 2), "箱".into())].into();
    Progress {
        coins: u128::MAX,
        place: Vec3::new(0.1, -0.0, 1e-40),
        best: Some(f64::INFINITY),
        chests,
    }
}

fn saving_in(folder: &Path) -> Options {
    Options { saves: SavePlace::Folder(folder.into()), ..Options::default() }
}

fn app(folder: &Path) -> App {
    open(BACKENDS[0], &saving_in(folder)).unwrap().0
}

fn steer() -> Action {
    Action::new("steer")
        .with_pair(Key::Left, MouseButton::Right)
        .with(PadAxis::LeftX)
        .with_reversed(Binding::Positive(PadAxis::RightY))
}

#[test]
fn the_samples_of_version_1_load_and_are_what_this_version_writes() {
    let (samples, folder) = (Path::new("tests/data/saves-1"), tempfile::tempdir().unwrap());
    let mut writer = app(folder.path());
    writer.saves().store("progress", &progress()).unwrap();
    writer.saves().store("controls", &Bindings::of([&steer()])).unwrap();
    drop(writer);
    for name in ["progress.save", "controls.save"] {
        assert_eq!(
            fs::read(folder.path().join(name)).unwrap(),
            fs::read(samples.join(name)).unwrap()
        );
    }
    let (mut reader, mut action) = (app(samples), Action::new("steer"));
    assert_eq!(reader.saves().load("progress").unwrap(), Some(progress()));
    reader.saves().load::<Bindings>("controls").unwrap().unwrap().apply([&mut action]);
    assert_eq!(action, steer());
}

#[test]
fn a_frame_reads_what_it_stored_and_all_is_on_the_disk_once_the_app_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = app(folder.path());
    let mut frame = first.next_frame().unwrap().unwrap();
    for count in 0..50 {
        frame.saves().store("count", &count).unwrap();
        frame.saves().store("gone", &count).unwrap();
        frame.saves().remove("gone").unwrap();
        assert_eq!(frame.saves().load("count").unwrap(), Some(count));
        assert_eq!(frame.saves().names().unwrap(), ["count"]);
    }
    assert_eq!(count_allocations(|| frame.saves().check().unwrap()), 0);
    drop(first);
    let mut second = app(folder.path());
    assert_eq!(["count", "gone"].map(|name| second.saves().load(name).unwrap()), [Some(49), None]);
    assert!(["", &"a".repeat(73)].iter().all(|name| second.saves().store(name, &0).is_err()));
    second.saves().store(&"A".repeat(72), &0).unwrap();
}

#[test]
fn a_save_of_another_type_is_an_error_and_outlives_the_next_store() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    app.saves().store("slot", &progress()).unwrap();
    let before = fs::read(folder.path().join("slot.save")).unwrap();
    assert_eq!(app.saves().load::<String>("slot").unwrap_err().kind(), ErrorKind::InvalidData);
    app.saves().store("slot", "text").unwrap();
    assert_eq!(fs::read(folder.path().join("slot.save.kept-1")).unwrap(), before);
}

#[test]
fn a_list_that_is_longer_than_asked_for_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    app.saves().store("slot", &([1, 2, 3], 99)).unwrap();
    assert!(app.saves().load::<([u32; 2], u32)>("slot").is_err());
    app.saves().store("place", &Vec3::ONE).unwrap();
    assert!(app.saves().load::<crate::Vec2>("place").is_err());
    assert_eq!(app.saves().load_or_default::<crate::Vec2>("place"), crate::Vec2::ZERO);
    assert_eq!(app.saves().load_or_default::<Vec3>("place"), Vec3::ONE);
}

/// Its state depends on a save, on a failure, and on how a thread gets on.
fn play(options: &Options, milliseconds: u64) -> (Vec<Vec3>, String) {
    let (mut app, outside) = open(BACKENDS[0], options).unwrap();
    outside.kind.set(DisplayKind::X11);
    let (mut scene, camera) = textured_cube();
    let (node, mut places) = (scene.add_node().id(), Vec::new());
    let mut runs: u8 = app.saves().load("runs").unwrap().unwrap_or_default();
    let is_damaged = app.saves().load::<u8>("damaged").is_err();
    let mut loading = Loading::start_with_progress(move |progress| {
        for step in 0..4 {
            thread::sleep(Duration::from_millis(milliseconds));
            progress.part(0.2..0.8).set(step as f32 / 4.0);
        }
        7
    });
    while let Some(mut frame) = app.next_frame().unwrap() {
        if let Some(level) = loading.poll(&mut frame).unwrap() {
            frame.saves().store("runs", &(runs + level)).unwrap();
            runs = frame.saves().load("runs").unwrap().unwrap_or_default();
            frame.quit();
        }
        let preloaded = frame.preload(&mut scene).unwrap();
        places.push(Vec3::new(
            loading.progress(),
            f32::from(runs) + f32::from(is_damaged),
            preloaded,
        ));
        scene.node_mut(node).set_position(places[places.len() - 1]);
        frame.draw(&mut scene, camera).unwrap();
        thread::sleep(Duration::from_millis(2));
    }
    (places, app.warnings.said.concat())
}

#[test]
fn a_run_with_a_thread_and_saves_replays_however_they_have_changed_and_changes_none() {
    let (folder, recording) =
        (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
    app(folder.path()).saves().store("runs", &3).unwrap();
    fs::write(folder.path().join("damaged.save"), "?").unwrap();
    let (recorded, _) =
        play(&Options { record: Some(recording.path().into()), ..saving_in(folder.path()) }, 4);
    assert_eq!(recorded.last().unwrap().truncate(), Vec2::new(1.0, 11.0));
    assert!(recorded.is_sorted_by_key(|place| place.x));
    let sample = Path::new("tests/data/version-2.recording");
    app(folder.path()).saves().store("runs", &100).unwrap();
    fs::remove_file(folder.path().join("damaged.save")).unwrap();
    let replay = |path: &Path, pace| {
        play(&Options { replay: Some(path.into()), ..saving_in(folder.path()) }, pace)
    };
    for milliseconds in 0..10 {
        let (replayed, said) = replay(recording.path(), milliseconds);
        assert!(replayed == recorded && said.ends_with("every hash is equal"), "{said}");
    }
    assert!(replay(sample, 0).1.ends_with("every hash is equal"));
    assert_eq!(app(folder.path()).saves().load("runs").unwrap(), Some(100));
}

#[test]
fn headless_a_loading_ends_at_its_second_poll_and_gives_its_value_once() {
    let (mut app, _outside) = open(BACKENDS[0], &Options::default()).unwrap();
    let mut loading = Loading::start(|| thread::sleep(Duration::from_millis(20)));
    let polls = [(); 3].map(|()| loading.poll(&mut app.next_frame().unwrap().unwrap()).unwrap());
    assert_eq!((polls, loading.progress()), ([None, Some(()), None], 1.0));
}

#[test]
fn a_preload_in_frames_is_spread_over_them_and_leaves_nothing_to_upload_but_meshes() {
    for &backend in BACKENDS {
        let ((mut app, outside), (mut scene, camera)) =
            (open(backend, &Options::default()).unwrap(), textured_cube());
        let headless = app.next_frame().unwrap().unwrap().preload(&mut scene).unwrap();
        assert_eq!(headless, 1.0);
        outside.kind.set(DisplayKind::X11);
        for _ in 0..8 {
            let texture = Texture::from_rgba(256, 256, vec![9; 256 * 256 * 4]).unwrap();
            scene.add_mesh(&Mesh::cube(1.0), &Material::lit(Color::WHITE).with_texture(&texture));
        }
        let (mut shares, mut most) = (vec![0.0], 0);
        while shares.last() < Some(&1.0) {
            let mut frame = app.next_frame().unwrap().unwrap();
            most = frame.last_stats().uploaded_bytes.max(most);
            shares.push(frame.preload(&mut scene).unwrap());
        }
        assert!(shares.is_sorted() && shares.len() > 8 && most < 700_000, "{shares:?} {most}");
        app.next_frame().unwrap().unwrap().draw(&mut scene, camera).unwrap();
        assert!(app.next_frame().unwrap().unwrap().last_stats().uploaded_bytes < 50_000);
    }
}

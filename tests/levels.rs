//! What a game with levels needs: its own files, assets by name, and loading behind a screen.

use palmlight::overlay::{Anchor, Menu, Overlay, TextStyle};
use palmlight::*;
use std::fs;
use tempfile::TempDir;

#[test]
fn json_reads_alike_however_it_was_saved_and_a_fault_has_its_file_and_line() {
    let folder = TempDir::new().unwrap();
    let read = |bytes: &[u8]| {
        fs::write(folder.path().join("a.json"), bytes).unwrap();
        read_json::<(String, Vec3)>(folder.path().join("a.json"))
    };
    let text = "[\"Höhle\",\r\n [1, 2.5, 3]]\r\n";
    let marked = format!("\u{feff}{text}");
    let wide = |order: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(order));
    for bytes in
        [text.into(), marked.clone().into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)]
    {
        assert_eq!(read(&bytes).unwrap(), ("Höhle".into(), Vec3::new(1.0, 2.5, 3.0)));
    }
    let faults: [(&[u8], _); 4] = [
        (b"[\"H\xf6hle\", [1, 2, 3]]", "UTF-8"),
        (b"[\"a\",\n[1, 2]]", "line 2"),
        (b"[\"a\", \"\\u001b[2J\"]", "line 1"),
        (b"", "line 1"),
    ];
    for (bytes, why) in faults {
        let said = read(bytes).unwrap_err().to_string();
        assert!(said.contains("a.json") && said.contains(why) && !said.contains('\x1b'), "{said}");
    }
}

#[test]
fn an_asset_is_loaded_once_and_a_failure_is_not_kept() {
    let folder = TempDir::new().unwrap();
    let (assets, path) = (Assets::new(folder.path()), folder.path().join("a.gltf"));
    assert_eq!(assets.model("a.gltf").unwrap_err().kind(), ErrorKind::Io);
    fs::copy("tests/data/triangle.gltf", &path).unwrap();
    let clone = assets.clone();
    let first = std::thread::spawn(move || clone.model("a.gltf")).join().unwrap().unwrap();
    fs::remove_file(path).unwrap();
    let vertices = |model: &Model| model.parts().next().unwrap().0.geometry().positions().as_ptr();
    assert_eq!(vertices(&assets.model("a.gltf").unwrap()), vertices(&first));
}

#[test]
fn a_level_comes_after_its_progress_has_risen_to_one_and_a_failure_stays() {
    let mut app =
        App::open(Config::for_test().with_display(DisplayKind::None).with_frames(8)).unwrap();
    fn empty() -> (Scene, NodeId) {
        let mut scene = Scene::new();
        let camera = scene.add_camera(Camera::two_d()).id();
        (scene, camera)
    }
    let mut good = LevelLoader::start(|_| Ok(empty()), |it| (&mut it.0, it.1));
    let mut bad =
        LevelLoader::start(|_| read_asset("absent").map(|_| empty()), |it| (&mut it.0, it.1));
    let (mut progress, mut failures) = (0.0, 0);
    while let Some(mut frame) = app.next_frame().unwrap() {
        assert_eq!(good.poll(&mut frame).unwrap().is_some(), progress == 1.0);
        assert!(good.progress() >= progress);
        progress = good.progress();
        failures += u32::from(bad.poll(&mut frame).is_err());
    }
    assert!(good.level().is_some() && bad.level().is_none() && failures > 1);
}

#[test]
#[ignore = "needs Mesa"]
fn what_was_preloaded_is_unseen_and_takes_no_more_gpu_memory_when_it_is_shown() {
    let (mut app, mut scene) = (App::open(Config::for_test()).unwrap(), Scene::new());
    scene
        .add_mesh(&Mesh::sphere(1.0, 64), &Material::unlit(Color::RED))
        .set_position(Vec3::NEG_Z * 4.0);
    let camera = scene.add_camera(Camera::perspective(1.0, 0.1, 9.0)).id();
    let (mut overlay, menu) = (Overlay::new(), Menu::new("Paused").with_button((), "Resume"));
    let fill = |overlay: &mut Overlay| {
        overlay.menu(&menu);
        overlay.text(Anchor::Center, TextStyle::new(), "0123");
    };
    let mut frame = app.next_frame().unwrap().unwrap();
    frame.canvas(&View::screen().with_clear(Clear::Color(Color::BLUE))).unwrap();
    assert_eq!(frame.preload(&mut scene).unwrap(), 1.0);
    fill(&mut overlay);
    overlay.preload(&mut frame).unwrap();
    assert_eq!(frame.picture().unwrap().unwrap().color(400, 240), Some(Color::BLUE));

    let mut frame = app.next_frame().unwrap().unwrap();
    let held = frame.last_stats().gpu_bytes;
    frame.draw(&mut scene, camera).unwrap();
    fill(&mut overlay);
    overlay.draw(&mut frame).unwrap();
    let shown = app.next_frame().unwrap().unwrap().last_stats();
    assert!(
        shown.triangles > 3000 && shown.gpu_bytes <= held && shown.uploaded_bytes < 1000,
        "{shown:?}"
    );
}

//! The `palmlight` command, as its contract describes it.

#![cfg(all(feature = "cli", feature = "gltf", feature = "obj"))]

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use support::{BACKENDS, assert_pixel, built, run_headless};
use tempfile::TempDir;

/// A folder with `model.gltf`: an unlit red triangle over the bottom left of camera 0's view.
/// Camera 1 has a near plane of zero. Within a second "right" takes it 2 to the right, and "up" 2 up.
fn folder_with_model() -> TempDir {
    let (corners, times) = ([0f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 2.0, 0.0], [0.0, 1.0]);
    let numbers = [&corners[..], &times, &corners[..3], &corners[6..]].concat();
    let accessor = |offset, count, shape| serde_json::json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": shape});
    let animation = |name, output| {
        serde_json::json!({
            "name": name,
            "samplers": [{"input": 1, "output": output}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
        })
    };
    let model = serde_json::json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [{"mesh": 0}, {"camera": 0, "translation": [1, 1, 3]}, {"camera": 1}],
        "cameras": [
            {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 1, "zfar": 9}},
            {"type": "perspective", "perspective": {"yfov": 1, "znear": 0}},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{
            "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]},
            "extensions": {"KHR_materials_unlit": {}},
        }],
        "animations": [animation("right", 2), animation("up", 3)],
        "accessors": [
            accessor(0, 3, "VEC3"), accessor(36, 2, "SCALAR"),
            accessor(0, 2, "VEC3"), accessor(44, 2, "VEC3"),
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 68}],
        "buffers": [{"uri": "model.bin", "byteLength": 68}],
    });
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("model.gltf"), model.to_string()).unwrap();
    fs::write(
        folder.path().join("model.bin"),
        numbers.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>(),
    )
    .unwrap();
    folder
}

fn palmlight(folder: &TempDir, arguments: &str) -> Command {
    let mut command = built("palmlight");
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

#[track_caller]
fn assert_fails(command: &mut Command, status: i32, words: &[&str]) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn wrong_usage_exits_2() {
    let folder = folder_with_model();
    assert_fails(&mut palmlight(&folder, ""), 2, &["Usage"]);
    assert_fails(&mut palmlight(&folder, "view"), 2, &["MODEL"]);
    assert_fails(&mut palmlight(&folder, "view model.gltf --size big"), 2, &["--size", "WxH"]);
    let mut with_variable = palmlight(&folder, "view model.gltf");
    assert_fails(
        with_variable.env("PALMLIGHT_BACKEND", "metal"),
        2,
        &["PALMLIGHT_BACKEND", "gles2"],
    );
}

#[test]
fn a_missing_file_camera_or_folder_exits_1_with_cause_and_remedy() {
    let folder = folder_with_model();
    for (arguments, cause) in [
        ("view lost.glb", "lost.glb"),
        ("view model.gltf --camera 7", "no camera 7"),
        ("view model.gltf --animation fly", "no animation \"fly\""),
        ("view model.gltf --screenshot lost/a.png", "lost/a.png"),
    ] {
        assert_fails(&mut palmlight(&folder, arguments), 1, &[cause, "remedy: "]);
    }
}

/// Each file's name and bytes.
fn contents(folder: &TempDir) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn an_output_over_a_file_of_another_kind_is_refused_before_the_display_opens() {
    let folder = folder_with_model();
    fs::write(folder.path().join("short"), "hi\n").unwrap();
    let before = contents(&folder);
    for option in ["--screenshot", "--stats", "--record"] {
        for file in ["model.gltf", "model.bin", "short"] {
            let mut view = palmlight(&folder, &format!("view model.gltf {option} {file}"));
            view.env("PALMLIGHT_EGL_LIBRARY", "./lost.so");
            assert_fails(&mut view, 2, &[file, "holds something other"]);
        }
    }
    assert_eq!(contents(&folder), before);
}

#[test]
fn a_screenshot_over_a_texture_of_the_model_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.obj", "a.mtl", "a.png", "b.tga"] {
        fs::copy(format!("tests/data/seeds/{name}"), folder.path().join(name)).unwrap();
    }
    let before = contents(&folder);
    let mut view = palmlight(&folder, "view a.obj --display headless --screenshot ./a.png");
    assert_fails(&mut view, 2, &["a.png", "this run reads"]);
    assert_eq!(contents(&folder), before);
}

#[test]
#[ignore = "needs Mesa"]
fn a_run_replaces_its_own_files_and_a_full_disk_leaves_them_whole() {
    let folder = folder_with_model();
    let view = "view model.gltf --display headless --frames 1";
    let outputs = ["--screenshot a", "--stats b", "--record c"];
    for _ in 0..2 {
        let mut command = palmlight(&folder, &format!("{view} {}", outputs.join(" ")));
        assert!(command.status().unwrap().success());
    }
    let before = contents(&folder);
    assert_eq!(before.len(), 5);
    // A write past the limit fails if the signal is ignored, and otherwise kills the process.
    for trap in ["trap '' XFSZ", ":"] {
        for output in outputs {
            let command = palmlight(&folder, &format!("{view} --size 64x64 {output}"));
            let script = format!(r#"{trap}; exec prlimit --fsize=16 --core=0 "$@""#);
            let mut limited = Command::new("sh");
            limited.args(["-c", &script, "sh"]).arg(command.get_program()).args(command.get_args());
            limited.current_dir(&folder).env("MESA_SHADER_CACHE_DISABLE", "true");
            let ended = limited.output().unwrap();
            let has_said = String::from_utf8_lossy(&ended.stderr).contains("cannot write");
            assert!(!ended.status.success() && has_said == (trap != ":"), "{ended:?}");
            assert!(contents(&folder) == before, "{trap} {output}");
        }
    }
}

#[test]
fn a_missing_egl_exits_1_with_cause_and_remedy() {
    let folder = folder_with_model();
    let mut view = palmlight(&folder, "view model.gltf --display headless");
    assert_fails(
        view.env("PALMLIGHT_EGL_LIBRARY", "./lost.so"),
        1,
        &["EGL", "lost.so", "remedy: "],
    );
}

#[test]
#[ignore = "needs Mesa"]
fn a_near_plane_of_zero_exits_1_with_cause_and_remedy() {
    let folder = folder_with_model();
    let mut view = palmlight(&folder, "view model.gltf --camera 1 --display headless --frames 1");
    assert_fails(&mut view, 1, &["near plane", "remedy: "]);
}

#[test]
#[ignore = "needs Mesa"]
fn view_looks_through_the_files_camera() {
    let folder = folder_with_model();
    for &backend in BACKENDS {
        let run = run_headless(
            &mut palmlight(&folder, "view model.gltf --camera 0 --size 100x100"),
            backend,
        );
        assert_pixel(&run.picture, (1, 96), [1.0, 0.0, 0.0]);
        assert_pixel(&run.picture, (96, 1), [1.0, 0.0, 0.0]);
        assert_pixel(
            &run.picture,
            (52, 52),
            [0x4a, 0x50, 0x5c].map(|byte: u8| f32::from(byte) / 255.0),
        );
        assert_eq!([&run.stats["draw_calls"], &run.stats["triangles"]], [1, 1]);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn view_plays_the_first_animation_or_the_one_that_is_named() {
    let folder = folder_with_model();
    for (choice, red, bare) in
        [("--time 0.5", (55, 5), (45, 5)), ("--animation up --frames 31", (5, 55), (5, 45))]
    {
        for &backend in BACKENDS {
            let mut view =
                palmlight(&folder, &format!("view model.gltf --camera 0 --size 100x100 {choice}"));
            let picture = run_headless(&mut view, backend).picture;
            assert_pixel(&picture, red, [1.0, 0.0, 0.0]);
            assert_eq!(picture.get_pixel(bare.0, 99 - bare.1).0, [0x4a, 0x50, 0x5c]);
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn view_frames_the_whole_model_on_any_screen_and_a_flag_beats_its_variable() {
    let folder = folder_with_model();
    for (width, height) in [(300, 100), (100, 300)] {
        let mut view =
            palmlight(&folder, &format!("--frames 4 view model.gltf --size {width}x{height}"));
        let run = run_headless(view.env("PALMLIGHT_SIZE", "50x50"), BACKENDS[0]);
        assert_eq!(
            (run.picture.dimensions(), run.stats["frames"].as_u64()),
            ((width, height), Some(4))
        );
        let red = || run.picture.enumerate_pixels().filter(|(.., pixel)| pixel.0 == [255, 0, 0]);
        assert!(red().all(|(x, y, _)| x > 0 && y > 0 && x < width - 1 && y < height - 1));
        assert!(red().count() > 40 * 40 / 2);
    }
}

#[test]
fn the_doctor_reports_even_when_nothing_can_be_opened() {
    let folder = folder_with_model();
    let report = |arguments| {
        let mut doctor = palmlight(&folder, arguments);
        let output = doctor
            .env("PALMLIGHT_EGL_LIBRARY", "./lost.so")
            .env_remove("DISPLAY")
            .output()
            .unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(
        ["Displays", "Input devices", "lost.so", "remedy: "]
            .iter()
            .all(|word| report("doctor").contains(word))
    );
    let json: serde_json::Value = serde_json::from_str(&report("doctor --json")).unwrap();
    assert!(json["displays"].is_array() && json["inputs"].is_array());
    assert!(json["problems"].to_string().contains("lost.so"));
}

#[test]
#[ignore = "needs Mesa"]
fn the_doctor_gives_each_back_ends_strings_and_limits() {
    let output = built("palmlight").args(["doctor", "--json"]).output().unwrap();
    let json: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(json["gl"].as_array().unwrap().len(), BACKENDS.len());
    for driver in json["gl"].as_array().unwrap() {
        assert!(driver["version"].as_str().unwrap().starts_with("OpenGL ES"));
        assert!(driver["limits"]["texture_size"].as_u64().unwrap() >= 2048);
    }
}

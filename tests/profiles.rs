//! Profiles and recordings, from the command line.

#![cfg(all(feature = "cli", feature = "obj"))]

mod support;

use std::fmt::Write;
use support::{BACKENDS, built, run_headless};

/// A square of so many triangles, as an OBJ file.
fn rug(folder: &tempfile::TempDir, triangles: usize) -> std::process::Command {
    let mut text = String::from("o rug\n");
    for strip in 0..=triangles / 2 {
        let x = strip as f32 / triangles as f32 * 2.0;
        writeln!(text, "v {x} 0 0\nv {x} 1 0").unwrap();
    }
    (1..=triangles / 2)
        .map(|n| n * 2)
        .for_each(|n| writeln!(text, "f {} {} {} {n}", n - 1, n + 1, n + 2).unwrap());
    std::fs::write(folder.path().join("rug.obj"), text).unwrap();
    let mut view = built("palmlight");
    view.args(["view", "rug.obj"]).current_dir(folder);
    view
}

#[test]
#[ignore = "needs Mesa"]
fn a_model_of_180_000_triangles_is_over_each_profiles_budget_and_is_named_once() {
    let folder = tempfile::tempdir().unwrap();
    for (profile, &backend) in ["pandora", "pi"].into_iter().zip(BACKENDS.iter().cycle()) {
        let mut view = rug(&folder, 180_000);
        view.args(["--profile", profile, "--display", "headless", "--frames", "2"]);
        let output =
            view.args(["--stats", "stats.json", "--backend", &backend.to_string()]).output();
        let said = String::from_utf8(output.unwrap().stderr).unwrap();
        assert!(
            said.matches("budget").count() == 1 && said.contains("180000 triangles  \"rug\""),
            "{said}"
        );
        let stats = std::fs::read(folder.path().join("stats.json")).unwrap();
        let stats: serde_json::Value = serde_json::from_slice(&stats).unwrap();
        assert_eq!(stats["over_budget"], serde_json::json!(["triangles"]));
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_profile_gives_its_screen_and_colour_depth_unless_a_flag_says_otherwise() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, size, is_565) in [
        ("--profile pandora", (800, 480), true),
        ("--profile pi", (1280, 720), false),
        ("--profile rg35xx", (640, 480), false),
        ("--size 90x60 --color-bits 32 --profile pandora", (90, 60), false),
    ] {
        for &backend in BACKENDS {
            let run = run_headless(rug(&folder, 2).args(flags.split(' ')), backend);
            // The background's red, 0x4a, has a form in five bits; its blue, 0x5c, has none.
            let is_rounded = run.picture.get_pixel(0, 0).0 != [0x4a, 0x50, 0x5c];
            assert_eq!((run.picture.dimensions(), is_rounded), (size, is_565), "{flags}");
            assert_eq!(run.stats["over_budget"], serde_json::json!([]));
        }
    }
}

#[test]
fn a_file_that_is_no_recording_or_is_too_new_exits_1_before_any_display_is_opened() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("newer"), b"PALMLREC\x63\0\0\0 and the rest").unwrap();
    for (file, cause) in
        [("rug.obj", "not a recording"), ("newer", "version 99"), ("absent", "cannot read")]
    {
        let output = rug(&folder, 2).args(["--replay", file]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1)
                && said.contains(&format!("{file}: "))
                && said.contains(cause),
            "{said}"
        );
    }
}

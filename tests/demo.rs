//! The game, from outside: its flags, its budget, its pictures and its menus.

#![cfg(all(feature = "cli", feature = "physics"))]

mod support;

use std::process::Command;
use support::{BACKENDS, built, mean_difference, run_headless, stand_in};

fn demo(arguments: &str) -> Command {
    let mut command = built("palmlight");
    command.arg("demo").args(arguments.split_whitespace());
    command
}

#[test]
fn a_bad_flag_or_heightmap_is_refused_with_its_cause() {
    for (arguments, status, cause) in [
        ("--hour 25", 2, "from 0 to 24"),
        ("--hour NaN", 2, "from 0 to 24"),
        ("--weather fog", 2, "clear, rain, snow"),
        ("--terrain absent.png", 1, "absent.png"),
        ("--terrain Cargo.toml", 1, "not a PNG"),
    ] {
        let output = demo(arguments).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && said.contains(cause),
            "{arguments}: {said}"
        );
    }
}

#[test]
#[ignore = "needs Mesa"]
fn every_frame_of_a_lap_in_snow_is_within_the_budget() {
    for backend in BACKENDS {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut game =
            demo("--autopilot --weather snow --display headless --profile pandora --frames 3000");
        // Counting needs no pixels.
        game.envs([("GALLIUM_NOOP", "1"), ("GALLIUM_THREAD", "0")]);
        let output =
            game.args(["--backend", &backend.to_string(), "--stats"]).arg(file.path()).output();
        assert!(String::from_utf8_lossy(&output.unwrap().stdout).contains("Lap 1: "));
        let stats: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        println!("{backend}: {}", stats["peak"]);
        assert_eq!([&stats["width"], &stats["height"]], [800, 480]);
        assert_eq!(stats["over_budget"], serde_json::json!([]));
        for (key, most) in [("draw_calls", 100), ("triangles", 60_000), ("gpu_bytes", 24 << 20)] {
            assert!((1..=most).contains(&stats["peak"][key].as_u64().unwrap()), "{stats}");
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn the_back_ends_draw_the_game_alike_and_each_flag_shows_in_the_first_frame() {
    let folder = tempfile::tempdir().unwrap();
    let slope = image::GrayImage::from_fn(40, 25, |x, y| image::Luma([(x * 3 + y * y / 5) as u8]));
    slope.save(folder.path().join("slope.png")).unwrap();
    let flags = ["", "--weather snow", "--weather rain", "--hour 0", "--terrain slope.png"];
    let pictures = flags.map(|flag| {
        let mut game = demo(&format!("--autopilot {flag}"));
        let runs = BACKENDS.iter().map(|&backend| run_headless(game.current_dir(&folder), backend));
        let mut pictures: Vec<_> = runs.map(|run| run.picture).collect();
        let difference = mean_difference(&pictures[0], &pictures[pictures.len() - 1]);
        println!("{flag}: the back ends differ by {difference:.2}");
        assert!(difference <= 8.0);
        pictures.swap_remove(0)
    });
    for (flag, picture) in flags.iter().zip(&pictures).skip(1) {
        assert!(mean_difference(&pictures[0], picture) > 8.0, "{flag} changes little");
    }
}

#[test]
#[ignore = "needs Mesa and a C compiler"]
fn after_a_context_is_lost_in_mid_race_the_picture_is_the_same_as_without_the_loss() {
    let folder = tempfile::tempdir().unwrap();
    let library = stand_in("egl_losing_context", folder.path());
    for &backend in BACKENDS {
        // The second loss leaves the game one frame to recover in.
        let [kept, early, late] = ["0", "250", "299"].map(|swap| {
            let mut game = demo("--autopilot --weather snow --size 160x96");
            game.env("PALMLIGHT_EGL_LIBRARY", &library).env("LOSE_CONTEXT_AT", swap);
            run_headless(game.env("PALMLIGHT_FRAMES", "300"), backend)
        });
        let uploaded = |run: &support::Run| run.stats["uploaded_bytes"].as_u64().unwrap();
        assert!(uploaded(&late) > 2 * uploaded(&kept), "the context was not lost");
        for lost in [early, late] {
            assert_eq!(mean_difference(&lost.picture, &kept.picture), 0.0, "on {backend}");
        }
    }
}

#[cfg(feature = "x11")]
#[test]
#[ignore = "needs Xvfb and xdotool"]
fn keys_alone_go_from_the_title_into_a_race_and_out_again_and_a_replay_ends_in_the_same_picture() {
    use std::{sync::mpsc, time::Duration};
    use support::{Running, xvfb};

    let folder = tempfile::tempdir().unwrap();
    let (_server, display) = xvfb();
    let mut game = demo("--display x11 --size 320x240 --record race --screenshot played.png");
    let mut game = Running::start(game.env("DISPLAY", &display).current_dir(&folder));
    let press = |keys: &str| {
        let sent = Command::new("xdotool")
            .arg("key")
            .args(keys.split(' '))
            .env("DISPLAY", &display)
            .status();
        assert!(sent.unwrap().success());
    };
    assert_eq!(game.line(), "Title");
    for (keys, screen) in [
        ("Return", "Racing"),
        ("Escape", "Paused"),
        ("Return", "Racing"),
        ("Escape", "Paused"),
        ("Up Return", "Title"),
    ] {
        press(keys);
        assert_eq!(game.line(), screen, "after {keys}");
    }
    press("Up Return");
    assert_eq!(
        game.1.recv_timeout(Duration::from_secs(120)),
        Err(mpsc::RecvTimeoutError::Disconnected)
    );
    assert!(game.0.wait().unwrap().success());

    let mut again = demo("--display headless --replay race --screenshot replayed.png");
    let replay = again.current_dir(&folder).output().unwrap();
    let [printed, said] =
        [replay.stdout, replay.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(replay.status.success() && said.contains("every hash is equal"), "{said}");
    assert_eq!(printed, "Title\nRacing\nPaused\nRacing\nPaused\nTitle\n");
    let [played, replayed] =
        ["played.png", "replayed.png"].map(|name| image::open(folder.path().join(name)).unwrap());
    assert!(played == replayed);

    let other = demo("--display headless --replay race --hour 3 --autopilot")
        .current_dir(&folder)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&other.stderr);
    assert!(other.status.code() == Some(1) && said.contains("frame 0 is the first"), "{said}");
}

/// Plays a script with no GL, and gives what the game printed.
fn scripted(script: &str, data: &std::path::Path, flags: &str) -> String {
    std::fs::write(data.join("script"), script).unwrap();
    let mut game = demo(&format!("--display none --input script {flags}"));
    game.env("PALMLIGHT_EGL_LIBRARY", "/absent").env_remove("PALMLIGHT_SAVES");
    let output = game.env("XDG_DATA_HOME", data).current_dir(data).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_script_goes_from_the_title_to_the_pause_and_settings_and_bindings_are_kept() {
    let data = tempfile::tempdir().unwrap();
    let race =
        "20 press pad:south\n22 release pad:south\n30 axis pad:left-x -1\n90 press key:escape";
    assert_eq!(scripted(race, data.path(), ""), "Title\nRacing\nPaused\n");

    let taps = |keys: &str| {
        String::from_iter(
            keys.split(' ').zip(1..).map(|(key, n)| format!("{} tap key:{key}\n", n * 3)),
        )
    };
    let to_mars_and_go_on_g =
        taps("down enter down down right up up up up enter down down enter g");
    scripted(&to_mars_and_go_on_g, data.path(), "");
    let config = palmlight::Config::for_test().with_display(palmlight::DisplayKind::None);
    let mut app =
        palmlight::App::open(config.with_save_folder(data.path().join("palmlight-kart"))).unwrap();
    let mut stored = |name| app.saves().load::<serde_json::Value>(name).unwrap().unwrap();
    assert_eq!(stored("settings")["planet"], "Mars");
    assert_eq!(
        stored("controls")["actions"]["go"],
        serde_json::json!(["pad:south", "pad:right-trigger-axis", "key:g"])
    );

    // The next run starts from them: one more step goes round to the Earth, and G is given up.
    scripted(
        &taps("down enter down down right up up up up enter down down down enter g"),
        data.path(),
        "",
    );
    assert_eq!(stored("settings")["planet"], "Earth");
    assert_eq!(stored("controls")["actions"]["go"][2], "key:down");
}

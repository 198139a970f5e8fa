//! Starting as firmwares make a game start: through SDL, under a compositor, and past an EGL with no driver.

#![cfg(all(feature = "cli", feature = "sdl", feature = "x11"))]

mod support;

use image::RgbImage;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use support::{BACKENDS, Running, built, xvfb};

const GREY: [u8; 3] = [102; 3];

fn probe() -> Command {
    let mut probe = built("examples/game_probe");
    probe.arg("watch").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    probe
}

#[track_caller]
fn soon<T>(mut find: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        match find() {
            Some(found) => return found,
            None => assert!(Instant::now() < deadline, "it never happened"),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Whether the probe's four squares are at the bottom left, `shift` pixels to the right.
fn shows_squares(picture: &RgbImage, shift: u32) -> bool {
    let at = |x: u32, y: u32| picture[(x + shift, picture.height() - 1 - y)].0;
    [at(1, 198), at(198, 198), at(1, 1), at(198, 1), at(202, 1), at(1, 202)]
        == [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3], GREY, GREY]
}

fn x_screen(display: &str) -> RgbImage {
    use x11rb::{connection::Connection, protocol::xproto::*};
    let (connection, screen) = x11rb::connect(Some(display)).unwrap();
    let image = connection.get_image(
        ImageFormat::Z_PIXMAP,
        connection.setup().roots[screen].root,
        0,
        0,
        320,
        240,
        !0,
    );
    let bytes = image.unwrap().reply().unwrap().data;
    RgbImage::from_vec(320, 240, bytes.chunks(4).flat_map(|it| [it[2], it[1], it[0]]).collect())
        .unwrap()
}

#[track_caller]
fn expect(game: &Running, line: &str) {
    while game.line() != line {}
}

fn signal(game: &Running, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {}", game.0.id())])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
#[ignore = "needs Mesa, SDL2, Xvfb and xdotool"]
fn sdl_shows_the_right_pixels_in_x_and_gives_keys_and_the_mouse() {
    let (_server, display) = xvfb();
    let xdotool = |words: &str| {
        assert!(
            Command::new("xdotool")
                .args(words.split(' '))
                .env("DISPLAY", &display)
                .status()
                .unwrap()
                .success()
        )
    };
    for backend in BACKENDS {
        xdotool("mousemove 5 5");
        let mut game = probe();
        game.env("DISPLAY", &display)
            .env("PALMLIGHT_DISPLAY", "sdl")
            .env("PALMLIGHT_SIZE", "320x240");
        let mut game = Running::start(game.env("PALMLIGHT_BACKEND", backend.to_string()));
        assert_eq!(game.line(), format!("sdl {backend} 320x240"));
        soon(|| shows_squares(&x_screen(&display), 0).then_some(()));
        for (words, line) in [
            ("key w", "W"),
            ("key Right", "Right"),
            ("key Shift_L", "LeftShift"),
            ("key KP_Enter", "KeypadEnter"),
            ("mousemove 30 39 click 3", "click 30 200"),
        ] {
            xdotool(words);
            expect(&game, line);
        }
        ["STOP", "CONT"].into_iter().for_each(|name| signal(&game, name));
        expect(&game, "interrupted");
        signal(&game, "TERM");
        expect(&game, "ended");
        assert!(game.0.wait().unwrap().success());
    }
}

/// Sway on a portrait panel that it turns, as ROCKNIX has it. It refuses to run as root.
fn sway(folder: &Path) -> Running {
    fs::set_permissions(folder, Permissions::from_mode(0o777)).unwrap();
    fs::write(folder.join("config"), "xwayland disable\noutput * mode 240x320 transform 90\n")
        .unwrap();
    let mut sway = Command::new("setpriv");
    if folder.metadata().unwrap().uid() == 0 {
        sway.args(["--reuid=65534", "--regid=65534", "--clear-groups"]);
    }
    sway.args(["sway", "--config"])
        .arg(folder.join("config"))
        .env_remove("DISPLAY")
        .env("XDG_RUNTIME_DIR", folder);
    sway.envs([
        ("WLR_BACKENDS", "headless"),
        ("WLR_RENDERER", "pixman"),
        ("WLR_LIBINPUT_NO_DEVICES", "1"),
    ]);
    let sway = Running::start(sway.stderr(Stdio::null()));
    soon(|| folder.join("wayland-1").exists().then_some(()));
    sway
}

#[test]
#[ignore = "needs Mesa, SDL2, sway and grim"]
fn auto_takes_sdl_under_a_compositor_and_the_picture_is_upright() {
    let folder = tempfile::tempdir().unwrap();
    let _sway = sway(folder.path());
    let variables = [
        ("XDG_RUNTIME_DIR", folder.path().to_str().unwrap()),
        ("WAYLAND_DISPLAY", "wayland-1"),
        ("PALMLIGHT_FULLSCREEN", "1"),
    ];
    for (backend, launchers) in BACKENDS
        .iter()
        .zip([[("SDL_VIDEODRIVER", "wayland"), ("PALMLIGHT_PREFER_SDL", "1")].as_slice(), &[]])
    {
        let game = Running::start(
            probe()
                .envs(variables)
                .envs(launchers.iter().copied())
                .env("PALMLIGHT_BACKEND", backend.to_string()),
        );
        assert!(game.line().starts_with(&format!("sdl {backend}")));
        soon(|| {
            let screen = Command::new("grim").arg("-").envs(variables).output().unwrap().stdout;
            let screen = image::load_from_memory(&screen).ok()?.into_rgb8();
            (screen.dimensions() == (320, 240) && shows_squares(&screen, 0)).then_some(())
        });
    }
    let doctor = built("palmlight")
        .args(["doctor", "--json"])
        .envs(variables)
        .env_remove("DISPLAY")
        .output()
        .unwrap();
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&doctor.stdout).unwrap()["chosen"]["display"],
        "sdl"
    );
}

#[test]
#[ignore = "needs Mesa, SDL2 and Xvfb"]
fn an_sdl_with_no_screen_is_an_error_or_gives_way_to_the_next_display() {
    let (_server, display) = xvfb();
    let refused =
        probe().env("PALMLIGHT_DISPLAY", "sdl").env("SDL_VIDEODRIVER", "dummy").output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("SDL found no screen"));
    let game = Running::start(
        probe()
            .env("DISPLAY", display)
            .env("PALMLIGHT_PREFER_SDL", "1")
            .env("SDL_VIDEODRIVER", "dummy"),
    );
    assert!(game.line().starts_with("x11"));
}

#[test]
#[ignore = "needs Mesa and a C compiler"]
fn an_egl_with_no_driver_gives_way_to_another() {
    let folder = tempfile::tempdir().unwrap();
    let real = |name: &str| format!("/usr/lib/{}-linux-gnu/{name}", std::env::consts::ARCH);
    fs::rename(
        support::stand_in("egl_without_driver", folder.path()),
        folder.path().join("libEGL.so.1"),
    )
    .unwrap();
    symlink(real("libEGL.so.1"), folder.path().join("libEGL.so")).unwrap();
    for variable in [None, Some(("SDL_VIDEO_EGL_DRIVER", "libEGL.so"))] {
        let mut cube = built("examples/cube");
        support::run_headless(
            cube.env("LD_LIBRARY_PATH", folder.path()).envs(variable),
            BACKENDS[0],
        );
    }
    let mut doctor = built("palmlight");
    let report = String::from_utf8(
        doctor.arg("doctor").env("LD_LIBRARY_PATH", folder.path()).output().unwrap().stdout,
    )
    .unwrap();
    assert!(report.contains("from libEGL.so\n") && report.contains("firmware: "), "{report}");
    let output = built("examples/cube")
        .env("PALMLIGHT_DISPLAY", "headless")
        .env("PALMLIGHT_EGL_LIBRARY", folder.path().join("libEGL.so.1"))
        .output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("gave no reason"));
}

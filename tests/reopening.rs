//! Opening and closing an `App` again and again, in a process that does nothing else.

mod support;

use std::process::Command;
use support::{BACKENDS, built};

fn assert_no_leak(on_display: impl Fn(&mut Command) -> &mut Command) {
    for backend in BACKENDS {
        let mut probe = built("examples/game_probe");
        probe.args(["reopen", "100"]).env("PALMLIGHT_BACKEND", backend.to_string());
        let output = on_display(probe.env("PALMLIGHT_SIZE", "64x48")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        print!("{backend}: {}", String::from_utf8_lossy(&output.stdout));
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_hundred_headless_apps_leak_no_descriptor_or_thread() {
    assert_no_leak(|probe| probe.env("PALMLIGHT_DISPLAY", "headless"));
}

#[cfg(feature = "x11")]
#[test]
#[ignore = "needs Xvfb"]
fn a_hundred_windows_leak_no_descriptor_or_thread() {
    let (_server, display) = support::xvfb();
    assert_no_leak(|probe| probe.env("PALMLIGHT_DISPLAY", "x11").env("DISPLAY", &display));
}

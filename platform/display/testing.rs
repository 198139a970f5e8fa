//! What the displays' tests share: a child process to run in, and a picture to draw.

use super::*;
use std::process::Command;
use std::{env, fs};

#[allow(clippy::all, clippy::undocumented_unsafe_blocks, unsafe_op_in_unsafe_fn, unused)]
pub(super) mod gl {
    include!(concat!(env!("OUT_DIR"), "/gl_shared.rs"));
}

pub(super) const BLUE: [u8; 3] = [0, 0, 255];
pub(super) const RED: [u8; 3] = [255, 0, 0];

pub(super) fn request(backends: &[Backend]) -> Request<'_> {
    let (size, window_mode) = (Some(UVec2::new(101, 60)), WindowMode::Windowed);
    Request {
        title: "箱 café",
        backends,
        size,
        window_size: super::DEFAULT_SIZE,
        color_bits: None,
        samples: 1,
        window_mode,
        is_resizable: true,
    }
}

/// Both back ends in both colour depths.
pub(super) fn every_format() -> impl Iterator<Item = Request<'static>> {
    [&[Backend::Gles1], &[Backend::Gles2]].into_iter().flat_map(|backend| {
        [ColorBits::Sixteen, ColorBits::ThirtyTwo]
            .map(|bits| Request { color_bits: Some(bits), ..request(backend) })
    })
}

/// Runs the calling test again in a process of its own, since threads share one environment.
/// What `prepare` returns lives until the child ends.
pub(super) fn in_child<T>(prepare: impl FnOnce(&mut Command) -> T, test: impl FnOnce()) {
    const MARK: &str = "PALMLIGHT_TEST_CHILD";
    if env::var_os(MARK).is_some() {
        return test();
    }
    let mut child = crate::platform::rescue::tests::this_test_again();
    let _kept = prepare(child.env(MARK, "1").env_remove("DISPLAY"));
    let output = child.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && report.contains(" 1 passed"), "{}\n{report}", output.status);
}

pub(super) fn with_variables(variables: &[(&str, &str)], test: impl FnOnce()) {
    in_child(|child| _ = child.envs(variables.iter().copied()), test);
}

/// Builds a stand-in, and names it in the child's variables for these libraries.
fn stand_in(child: &mut Command, text: &str, libraries: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let (source, library) = (folder.path().join("driver.c"), folder.path().join("driver.so"));
    fs::write(&source, text).unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-o"]).arg(&library).arg(source).arg("-ldl");
    assert!(cc.status().unwrap().success());
    child.envs(libraries.iter().map(|name| (format!("PALMLIGHT_{name}_LIBRARY"), &library)));
    folder
}

/// Gives the child an EGL that loses its context at call number `call` of the `cue` variable.
pub(super) fn lose_context(child: &mut Command, cue: &str, call: &str) -> tempfile::TempDir {
    let source = include_str!("../../tests/stand_ins/egl_losing_context.c");
    stand_in(child.env(cue, call), source, &["EGL"])
}

/// Runs the test in a child whose EGL, GLES and GBM are `vendor_driver.c`.
pub(super) fn with_driver(driver: &str, test: impl FnOnce()) {
    let source = include_str!("../../tests/stand_ins/vendor_driver.c");
    let libraries = ["EGL", "GLES1", "GLES2", "GBM"];
    in_child(|child| stand_in(child.env("DRIVER", driver), source, &libraries), test);
}

/// Changes a variable in a child of `in_child`.
pub(super) fn set_variable(name: &str, value: impl ToString) {
    // SAFETY: the child runs one test, and nothing else there reads the environment.
    unsafe { env::set_var(name, value.to_string()) };
}

/// The events that one poll gives.
pub(super) fn events(display: &mut dyn Display) -> Vec<Event> {
    let mut events = Vec::new();
    display.poll(&mut |event| events.push(event)).unwrap();
    events
}

pub(super) fn present(display: &mut dyn Display, frames: usize) {
    (0..frames).for_each(|_| assert_eq!(display.present().unwrap(), Presented::Shown));
}

pub(super) fn assert_steady_frames_allocate_nothing(display: &mut dyn Display) {
    present(display, 8);
    let frames = || {
        present(display, 20);
        display.poll(&mut |_| {}).unwrap();
    };
    assert_eq!(crate::render::mock::count_allocations(frames), 0);
}

pub(super) fn gl_of(display: &dyn Display) -> gl::Gles2 {
    gl::Gles2::load_with(|name| display.gl_function(name))
}

/// Draws blue, with a red square of ten pixels at the top right.
pub(super) fn paint(display: &dyn Display) {
    let (gl, size) = (gl_of(display), display.size().as_ivec2());
    // SAFETY: the calls take no pointers.
    unsafe {
        gl.Viewport(0, 0, size.x, size.y);
        gl.Disable(gl::SCISSOR_TEST);
        gl.ClearColor(0.0, 0.0, 1.0, 1.0);
        gl.Clear(gl::COLOR_BUFFER_BIT);
        gl.Enable(gl::SCISSOR_TEST);
        gl.Scissor(size.x - 10, size.y - 10, 10, 10);
        gl.ClearColor(1.0, 0.0, 0.0, 1.0);
        gl.Clear(gl::COLOR_BUFFER_BIT);
    }
}

pub(super) fn integer(display: &dyn Display, name: u32) -> i32 {
    let mut value = 0;
    // SAFETY: the tests ask only for single values.
    unsafe { gl_of(display).GetIntegerv(name, &mut value) };
    value
}

pub(super) fn assert_has_format(display: &dyn Display, request: &Request) {
    let bits = [gl::RED_BITS, gl::GREEN_BITS, gl::BLUE_BITS, gl::DEPTH_BITS, gl::SAMPLES];
    let sixteen = request.color_bits == Some(ColorBits::Sixteen);
    let expected = if sixteen { [5, 6, 5, 16, 0] } else { [8, 8, 8, 24, 0] };
    assert_eq!(bits.map(|name| integer(display, name)), expected);
    assert_eq!((display.backend(), Some(display.size())), (request.backends[0], request.size));
}

/// Expects the second `present` to replace the context, and no other.
pub(super) fn assert_second_frame_is_lost(display: &mut dyn Display) {
    for expected in [Presented::Shown, Presented::ContextReplaced, Presented::Shown] {
        paint(display);
        assert_eq!(display.present().unwrap(), expected);
        let kept_state = integer(display, gl::SCISSOR_TEST) == 1;
        assert_eq!(kept_state, expected == Presented::Shown);
    }
}

pub(super) fn assert_reopening_leaks_no_descriptor(kind: DisplayKind) {
    let cycle =
        |request: Request| open(Some(kind), &request, &mut |_| Ok(())).unwrap().present().unwrap();
    let descriptors = || fs::read_dir("/proc/self/fd").unwrap().count();
    every_format().for_each(|request| _ = cycle(request));
    let before = descriptors();
    (0..25).flat_map(|_| every_format()).for_each(|request| _ = cycle(request));
    assert_eq!(descriptors(), before);
}

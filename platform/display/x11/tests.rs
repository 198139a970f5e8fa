//! The X11 display on a real server. Each test has an Xvfb of its own.

use super::*;
use crate::platform::display::testing::*;
use crate::platform::input::{Edge, Key, MouseButton};
use glam::Vec2;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::{env, thread, time::Duration};
use x11rb::protocol::xproto::{self, AtomEnum, ConnectionExt as _, EventMask};
use x11rb::wrapper::ConnectionExt as _;

const SCREEN: UVec2 = UVec2::new(640, 400);

struct Xvfb(Child);

impl Xvfb {
    fn start(test: &mut Command, depth: u8) -> Self {
        let screen = format!("{}x{}x{depth}", SCREEN.x, SCREEN.y);
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", &screen]);
        let mut server =
            Self(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap();
        test.env("DISPLAY", format!(":{}", number.unwrap()));
        test.env("XVFB_PID", server.0.id().to_string());
        server
    }
}

impl Drop for Xvfb {
    fn drop(&mut self) {
        terminate(self.0.id());
        self.0.wait().unwrap();
    }
}

/// Unlike `Child::kill`, this lets the server remove its socket.
fn terminate(process: u32) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::kill(process as libc::pid_t, libc::SIGTERM) };
}

fn on_xvfb(depth: u8, test: impl FnOnce()) {
    in_child(|child| Xvfb::start(child, depth), test);
}

fn open_window() -> X11 {
    X11::open(&request(&[Backend::Gles2])).unwrap()
}

/// Every event that the server has sent so far.
fn events(display: &mut X11) -> Vec<Event> {
    let mut seen = Vec::new();
    for _ in 0..2 {
        display.window.server.connection.sync().unwrap();
        display.poll(&mut |event| seen.push(event)).unwrap();
    }
    seen
}

fn xdotool(display: &mut X11, script: &str) -> Vec<Event> {
    assert!(Command::new("xdotool").args(script.split(' ')).status().unwrap().success());
    events(display)
}

/// Draws one frame, and looks at it on the server.
fn assert_shows_picture(display: &mut X11, size: UVec2) {
    events(display);
    assert_eq!(display.size(), size);
    paint(display);
    display.present().unwrap();
    let Window { server, id, .. } = &display.window;
    let pixel = |(x, y): (u32, u32)| {
        let format = xproto::ImageFormat::Z_PIXMAP;
        let image = server.connection.get_image(format, *id, x as i16, y as i16, 1, 1, !0);
        let image = image.unwrap().reply().unwrap();
        let value = u32::from_le_bytes(image.data[..4].try_into().unwrap());
        let (_, visual) = server.visual(image.visual).unwrap();
        [visual.red_mask, visual.green_mask, visual.blue_mask]
            .map(|mask| (u64::from(value & mask) * 255 / u64::from(mask)) as u8)
    };
    let places = [(size.x - 1, 0), (size.x - 10, 9), (size.x - 11, 9), (0, size.y - 1)];
    // EGL's own connection may be served after this one.
    let shown = (0..200).any(|_| {
        thread::sleep(Duration::from_millis(5));
        places.map(pixel) == [RED, RED, BLUE, BLUE]
    });
    assert!(shown, "{:?} at {size}, copied: {}", places.map(pixel), display.copier.is_some());
}

fn assert_every_format_shows_and_resizes() {
    for request in every_format() {
        let mut display = X11::open(&request).unwrap();
        assert_has_format(&display, &request);
        assert_shows_picture(&mut display, request.size.unwrap());
        for size in [UVec2::new(333, 222), UVec2::new(40, 30)] {
            let script = format!("windowsize {} {} {}", display.window.id, size.x, size.y);
            xdotool(&mut display, &script);
            assert_shows_picture(&mut display, size);
        }
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn every_format_shows_and_resizes_on_a_24_bit_desktop() {
    on_xvfb(24, || {
        assert_every_format_shows_and_resizes();
        assert!(open_window().copier.is_none());
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn every_format_shows_and_resizes_on_a_16_bit_desktop() {
    on_xvfb(16, || {
        assert_every_format_shows_and_resizes();
        assert_eq!(integer(&open_window(), gl::GREEN_BITS), 6);
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_resize_before_the_first_frame_shows_in_that_frame() {
    on_xvfb(24, || {
        let mut display = open_window();
        display.set_window_mode(WindowMode::Fullscreen);
        assert_shows_picture(&mut display, SCREEN);
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn fullscreen_needs_no_window_manager() {
    on_xvfb(24, || {
        for request in every_format() {
            let request = Request { window_mode: WindowMode::Fullscreen, ..request };
            let mut display = X11::open(&request).unwrap();
            assert_eq!(display.size(), SCREEN);
            assert_shows_picture(&mut display, SCREEN);
            display.set_window_mode(WindowMode::Windowed);
            assert_shows_picture(&mut display, request.size.unwrap());
            display.set_window_mode(WindowMode::Fullscreen);
            assert_shows_picture(&mut display, SCREEN);
        }
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_window_manager_reads_the_title_switches_fullscreen_and_closes_the_window() {
    on_xvfb(24, || {
        let window_manager = Server::connect().unwrap();
        let (x, atoms, root) =
            (&window_manager.connection, window_manager.atoms, window_manager.screen().root);
        let fullscreen = atoms._NET_WM_STATE_FULLSCREEN;
        let redirect =
            xproto::ChangeWindowAttributesAux::new().event_mask(EventMask::SUBSTRUCTURE_REDIRECT);
        x.change_window_attributes(root, &redirect).unwrap();
        let replace = xproto::PropMode::REPLACE;
        x.change_property32(replace, root, atoms._NET_SUPPORTED, AtomEnum::ATOM, &[fullscreen])
            .unwrap();
        x.sync().unwrap();

        let request = Request { window_mode: WindowMode::Fullscreen, ..request(&[Backend::Gles2]) };
        let mut display = X11::open(&request).unwrap();
        let id = display.window.id;
        let property = |name| {
            x.get_property(false, id, name, AtomEnum::ANY, 0, 99).unwrap().reply().unwrap().value
        };
        assert_eq!(property(atoms._NET_WM_NAME), "箱 café".as_bytes());
        assert_eq!(property(atoms._NET_WM_STATE), fullscreen.to_ne_bytes());
        assert_eq!(property(atoms.WM_PROTOCOLS), atoms.WM_DELETE_WINDOW.to_ne_bytes());

        display.set_window_mode(WindowMode::Windowed);
        x.sync().unwrap();
        let message =
            std::iter::from_fn(|| x.poll_for_event().unwrap()).find_map(|event| match event {
                x11rb::protocol::Event::ClientMessage(message) => Some(message.data.as_data32()),
                _ => None,
            });
        assert_eq!(message, Some([0, fullscreen, 0, 1, 0]));

        let data = [atoms.WM_DELETE_WINDOW, 0, 0, 0, 0];
        let close = xproto::ClientMessageEvent::new(32, id, atoms.WM_PROTOCOLS, data);
        x.send_event(false, id, EventMask::NO_EVENT, close).unwrap().check().unwrap();
        assert_eq!(events(&mut display), [Event::Quit]);
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn keys_arrive_without_repeats_and_the_mouse_with_y_up() {
    on_xvfb(24, || {
        let mut display = open_window();
        // X starts to repeat after 0.66 s.
        let held = xdotool(&mut display, "keydown w sleep 1 keyup w");
        assert_eq!(held, [Event::Key(Key::W, Edge::Down), Event::Key(Key::W, Edge::Up)]);
        xdotool(&mut display, "mousemove 10 50");
        let expected = [
            Event::MouseMoved(Vec2::new(5.0, 20.0)),
            Event::MouseAt(Vec2::new(15.0, 29.0)),
            Event::MouseButton(MouseButton::Right, Edge::Down),
            Event::MouseButton(MouseButton::Right, Edge::Up),
            Event::Wheel(1.0),
            Event::Wheel(-1.0),
        ];
        assert_eq!(xdotool(&mut display, "mousemove 15 30 click 3 click 4 click 5"), expected);
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_captured_mouse_moves_without_bounds_while_the_window_has_the_focus() {
    on_xvfb(24, || {
        let mut display = open_window();
        let assert_captured = |display: &mut X11| {
            events(display);
            for _ in 0..4 {
                let seen = xdotool(display, "mousemove_relative 300 7");
                assert_eq!(seen, [Event::MouseMoved(Vec2::new(300.0, -7.0))]);
            }
        };
        let assert_free = |display: &mut X11| {
            events(display);
            assert_eq!(xdotool(display, "mousemove 600 300 click 1"), []);
        };
        display.set_mouse_mode(MouseMode::Captured);
        assert_captured(&mut display);

        let rival = open_window();
        assert!(events(&mut display).contains(&Event::FocusLost));
        assert_free(&mut display);
        drop(rival);
        let script = format!("windowfocus {}", display.window.id);
        xdotool(&mut display, &script);
        assert_captured(&mut display);

        display.set_mouse_mode(MouseMode::Free);
        assert_free(&mut display);
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_lost_server_is_an_error() {
    on_xvfb(24, || {
        let mut displays: Vec<_> = every_format().map(|r| X11::open(&r).unwrap()).collect();
        terminate(env::var("XVFB_PID").unwrap().parse().unwrap());
        for display in &mut displays {
            while display.window.server.connection.sync().is_ok() {}
            display.make_current().unwrap();
            paint(display);
            for error in [display.present().unwrap_err(), display.poll(&mut |_| {}).unwrap_err()] {
                assert!(error.reason().contains("lost the connection"), "{error}");
            }
        }
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_window_outlives_its_context() {
    in_child(
        |child| (Xvfb::start(child, 24), lose_context(child, "LOSE_CONTEXT_AT", "2")),
        || {
            let mut display = open_window();
            assert_second_frame_is_lost(&mut display);
            let size = display.size();
            assert_shows_picture(&mut display, size);
        },
    );
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn reopening_leaks_no_descriptor() {
    on_xvfb(24, || assert_reopening_leaks_no_descriptor(DisplayKind::X11));
}

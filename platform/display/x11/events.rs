//! Turns X's events into Palmlight's. It sends nothing to the server.

use crate::platform::display::MouseMode;
use crate::platform::input::{Edge, Event, Key, MouseButton};
use glam::{IVec2, UVec2, Vec2};
use x11rb::connection::SequenceNumber;
use x11rb::protocol::{Event as XEvent, xproto};

/// X numbers keys as evdev does, plus this.
const KEYCODE_OFFSET: u16 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Focus {
    Held,
    Elsewhere,
}

pub(super) struct Translator {
    size: UVec2,
    delete_window: xproto::Atom,
    focus: Focus,
    /// Each keycode's last edge.
    keys: [Edge; 256],
    mouse_mode: MouseMode,
    /// In X's coordinates, from the top left.
    pointer: Option<IVec2>,
    /// The request that moves the pointer, and where to. Events from before it bear a lower
    /// number, so motion on both sides of the jump is measured exactly.
    warp: Option<(SequenceNumber, IVec2)>,
}

impl Translator {
    pub fn new(size: UVec2, delete_window: xproto::Atom) -> Self {
        Self {
            size,
            delete_window,
            focus: Focus::Elsewhere,
            keys: [Edge::Up; 256],
            mouse_mode: MouseMode::Free,
            pointer: None,
            warp: None,
        }
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn focus(&self) -> Focus {
        self.focus
    }

    pub fn mouse_mode(&self) -> MouseMode {
        self.mouse_mode
    }

    pub fn set_mouse_mode(&mut self, mode: MouseMode) {
        self.mouse_mode = mode;
        // Outside the window, a free pointer moves unseen.
        self.pointer = None;
    }

    /// The middle of the window, if a captured pointer has left it.
    pub fn warp_needed(&self) -> Option<IVec2> {
        let middle = self.size.as_ivec2() / 2;
        let strayed = self.warp.is_none() && self.pointer != Some(middle);
        (self.mouse_mode == MouseMode::Captured && strayed).then_some(middle)
    }

    pub fn expect_warp(&mut self, request: SequenceNumber, to: IVec2) {
        self.warp = Some((request, to));
    }

    pub fn translate(&mut self, event: &XEvent, at: SequenceNumber, sink: &mut dyn FnMut(Event)) {
        if let Some((_, to)) = self.warp.take_if(|(request, _)| at >= *request) {
            self.pointer = Some(to);
        }
        match event {
            XEvent::KeyPress(key) => self.key(key.detail, Edge::Down, sink),
            XEvent::KeyRelease(key) => self.key(key.detail, Edge::Up, sink),
            XEvent::ButtonPress(press) => {
                button(press.detail, Edge::Down).into_iter().for_each(sink)
            }
            XEvent::ButtonRelease(end) => button(end.detail, Edge::Up).into_iter().for_each(sink),
            XEvent::MotionNotify(motion) => self.point_at(motion.event_x, motion.event_y, sink),
            XEvent::EnterNotify(entry) if self.mouse_mode == MouseMode::Free => {
                // The jump from where the pointer left the window is not motion.
                self.pointer = None;
                self.point_at(entry.event_x, entry.event_y, sink);
            }
            XEvent::FocusIn(change) if moves_focus(change) => self.focus = Focus::Held,
            XEvent::FocusOut(change) if moves_focus(change) => {
                self.focus = Focus::Elsewhere;
                self.keys.fill(Edge::Up);
                sink(Event::FocusLost);
            }
            XEvent::ConfigureNotify(window) => {
                self.size = UVec2::new(window.width.into(), window.height.into());
            }
            XEvent::ClientMessage(message) if message.data.as_data32()[0] == self.delete_window => {
                sink(Event::Quit);
            }
            XEvent::DestroyNotify(_) => sink(Event::Quit),
            XEvent::Error(error) => log::warn!("the X server refused a request: {error:?}"),
            _ => {}
        }
    }

    fn key(&mut self, keycode: u8, edge: Edge, sink: &mut dyn FnMut(Event)) {
        let repeated = std::mem::replace(&mut self.keys[usize::from(keycode)], edge) == edge;
        let key = u16::from(keycode).checked_sub(KEYCODE_OFFSET).and_then(Key::from_code);
        if let Some(key) = key.filter(|_| !repeated) {
            sink(Event::Key(key, edge));
        }
    }

    fn point_at(&mut self, x: i16, y: i16, sink: &mut dyn FnMut(Event)) {
        let now = IVec2::new(x.into(), y.into());
        if let Some(before) = self.pointer.replace(now).filter(|&before| before != now) {
            sink(Event::MouseMoved(IVec2::new(now.x - before.x, before.y - now.y).as_vec2()));
        }
        if self.mouse_mode == MouseMode::Free {
            sink(Event::MouseAt(Vec2::new(x.into(), self.size.y as f32 - 1.0 - f32::from(y))));
        }
    }
}

fn moves_focus(change: &xproto::FocusInEvent) -> bool {
    ![xproto::NotifyDetail::INFERIOR, xproto::NotifyDetail::POINTER].contains(&change.detail)
}

fn button(number: xproto::Button, edge: Edge) -> Option<Event> {
    match (number, edge) {
        (1, _) => Some(Event::MouseButton(MouseButton::Left, edge)),
        (2, _) => Some(Event::MouseButton(MouseButton::Middle, edge)),
        (3, _) => Some(Event::MouseButton(MouseButton::Right, edge)),
        (4, Edge::Down) => Some(Event::Wheel(1.0)),
        (5, Edge::Down) => Some(Event::Wheel(-1.0)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translator() -> Translator {
        Translator::new(UVec2::new(200, 100), 77)
    }

    /// The events are numbered from 0.
    fn run(translator: &mut Translator, events: &[XEvent]) -> Vec<Event> {
        let mut out = Vec::new();
        for (sequence, event) in (0..).zip(events) {
            translator.translate(event, sequence, &mut |event| out.push(event));
        }
        out
    }

    fn key(detail: u8) -> xproto::KeyPressEvent {
        xproto::KeyPressEvent { detail, ..Default::default() }
    }

    fn motion(event_x: i16, event_y: i16) -> XEvent {
        XEvent::MotionNotify(xproto::MotionNotifyEvent { event_x, event_y, ..Default::default() })
    }

    #[test]
    fn a_held_key_goes_down_once() {
        let (down, up) = (XEvent::KeyPress(key(25)), XEvent::KeyRelease(key(25)));
        let seen = run(&mut translator(), &[down.clone(), down.clone(), up, down]);
        assert_eq!(seen, [Edge::Down, Edge::Up, Edge::Down].map(|edge| Event::Key(Key::W, edge)));
    }

    #[test]
    fn a_key_released_out_of_focus_can_go_down_again() {
        let (down, away) = (XEvent::KeyPress(key(9)), XEvent::FocusOut(Default::default()));
        let escape = Event::Key(Key::Escape, Edge::Down);
        let seen = run(&mut translator(), &[down.clone(), away, down]);
        assert_eq!(seen, [escape, Event::FocusLost, escape]);
    }

    #[test]
    fn unknown_keys_and_buttons_are_ignored() {
        let keys = [0, 7, 8, 255].map(|code| XEvent::KeyPress(key(code)));
        assert_eq!(run(&mut translator(), &keys), []);
        assert_eq!([0, 6, 7, 255].map(|number| button(number, Edge::Down)), [None; 4]);
    }

    #[test]
    fn the_pointer_is_measured_from_the_bottom_left_with_y_up() {
        let expected = [
            Event::MouseAt(Vec2::ZERO),
            Event::MouseMoved(Vec2::new(5.0, 99.0)),
            Event::MouseAt(Vec2::new(5.0, 99.0)),
        ];
        assert_eq!(run(&mut translator(), &[motion(0, 99), motion(5, 0)]), expected);
    }

    #[test]
    fn a_warp_is_not_motion_and_loses_none() {
        let mut translator = translator();
        translator.set_mouse_mode(MouseMode::Captured);
        run(&mut translator, &[motion(110, 50)]);
        let middle = translator.warp_needed().unwrap();
        translator.expect_warp(1, middle);
        let seen = run(&mut translator, &[motion(113, 50), motion(100, 50), motion(104, 50)]);
        assert_eq!(seen, [3.0, 4.0].map(|x| Event::MouseMoved(Vec2::new(x, 0.0))));
    }
}

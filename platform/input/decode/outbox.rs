//! Gathers the events of all devices, which share one set of keys, mouse buttons and fingers.

use crate::platform::input::{Edge, Event, Finger, Key, MAX_FINGERS, MouseButton};
use evdev::KeyCode;

#[derive(Default)]
pub(crate) struct Outbox {
    pub events: Vec<Event>,
    /// A key is here once for each device that holds it.
    held: Vec<KeyCode>,
    /// The same for Ctrl and Alt, including those that the game is not told of.
    modifiers: Vec<KeyCode>,
    fingers: [bool; MAX_FINGERS],
}

/// Whether this was the first press or the last release.
fn count(held: &mut Vec<KeyCode>, code: KeyCode, edge: Edge) -> bool {
    let place = held.iter().position(|&other| other == code);
    match edge {
        Edge::Down => held.push(code),
        Edge::Up => _ = place.map(|place| held.swap_remove(place)),
    }
    held.iter().filter(|&&other| other == code).count() == usize::from(edge == Edge::Down)
}

const CTRL: [KeyCode; 2] = [KeyCode::KEY_LEFTCTRL, KeyCode::KEY_RIGHTCTRL];
const ALT: [KeyCode; 2] = [KeyCode::KEY_LEFTALT, KeyCode::KEY_RIGHTALT];

impl Outbox {
    pub(super) fn modifier(&mut self, code: KeyCode, edge: Edge) {
        if CTRL.contains(&code) || ALT.contains(&code) {
            count(&mut self.modifiers, code, edge);
        }
    }

    /// A key of a keyboard or a button of a mouse.
    pub(super) fn key(&mut self, code: KeyCode, edge: Edge) {
        let event = match code {
            KeyCode::BTN_LEFT => Some(Event::MouseButton(MouseButton::Left, edge)),
            KeyCode::BTN_MIDDLE => Some(Event::MouseButton(MouseButton::Middle, edge)),
            KeyCode::BTN_RIGHT => Some(Event::MouseButton(MouseButton::Right, edge)),
            _ => Key::from_code(code.0).map(|key| Event::Key(key, edge)),
        };
        if count(&mut self.held, code, edge) {
            self.events.extend(event);
        }
        if edge == Edge::Down {
            self.events.extend(self.chord(code));
        }
    }

    fn chord(&self, code: KeyCode) -> Option<Event> {
        let holds = |pair: [KeyCode; 2]| pair.iter().any(|code| self.modifiers.contains(code));
        let console = match code {
            _ if !holds(CTRL) => return None,
            KeyCode::KEY_C => return Some(Event::Quit),
            _ if (KeyCode::KEY_F1..=KeyCode::KEY_F10).contains(&code) => {
                code.0 - KeyCode::KEY_F1.0 + 1
            }
            KeyCode::KEY_F11 => 11,
            KeyCode::KEY_F12 => 12,
            _ => return None,
        };
        holds(ALT).then_some(Event::SwitchConsole(console as u8))
    }

    pub(super) fn new_finger(&mut self) -> Option<Finger> {
        let free = self.fingers.iter().position(|is_down| !is_down)?;
        self.fingers[free] = true;
        Some(Finger(free as u8))
    }

    pub(super) fn lift(&mut self, finger: Finger) {
        self.fingers[usize::from(finger.0)] = false;
        self.events.push(Event::Touch(finger, None));
    }
}

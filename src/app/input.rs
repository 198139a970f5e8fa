//! The state of the controls, as of the start of a frame.

use crate::platform::input::{Edge, Event};
use crate::{Key, MouseButton};
use glam::Vec2;

/// Anything that is either down or up. A [`Key`] or a [`MouseButton`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// A key of the keyboard.
    Key(Key),
    /// A button of the mouse.
    Mouse(MouseButton),
}

impl From<Key> for Button {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl From<MouseButton> for Button {
    fn from(button: MouseButton) -> Self {
        Self::Mouse(button)
    }
}

/// One bit for each button of a device.
#[derive(Clone, Copy, Debug, Default)]
struct Buttons {
    held: u128,
    pressed: u128,
    released: u128,
}

impl Buttons {
    fn change(&mut self, bits: u128, edge: Edge) {
        match edge {
            Edge::Down => {
                (self.pressed, self.held) = (self.pressed | bits & !self.held, self.held | bits)
            }
            Edge::Up => {
                (self.released, self.held) = (self.released | bits & self.held, self.held & !bits)
            }
        }
    }

    fn begin_frame(&mut self) {
        (self.pressed, self.released) = (0, 0);
    }
}

/// The keyboard and the mouse in this frame. Pixels count from the bottom left, with +Y up.
#[derive(Clone, Debug, Default)]
pub struct Input {
    keys: Buttons,
    mouse: Buttons,
    mouse_position: Vec2,
    mouse_motion: Vec2,
    wheel: f32,
}

impl Input {
    fn test(&self, button: Button, bits: impl Fn(&Buttons) -> u128) -> bool {
        match button {
            Button::Key(key) => bits(&self.keys) & 1 << key as u8 != 0,
            Button::Mouse(button) => bits(&self.mouse) & 1 << button as u8 != 0,
        }
    }

    /// Whether it is down.
    pub fn held(&self, button: impl Into<Button>) -> bool {
        self.test(button.into(), |buttons| buttons.held)
    }

    /// Whether it went down since the last frame, even if it is up again.
    pub fn pressed(&self, button: impl Into<Button>) -> bool {
        self.test(button.into(), |buttons| buttons.pressed)
    }

    /// Whether it came up since the last frame.
    pub fn released(&self, button: impl Into<Button>) -> bool {
        self.test(button.into(), |buttons| buttons.released)
    }

    /// -1 while the first is held, 1 while the second is, and 0 for both or neither.
    pub fn axis(&self, negative: impl Into<Button>, positive: impl Into<Button>) -> f32 {
        f32::from(self.held(positive)) - f32::from(self.held(negative))
    }

    /// Where the pointer is. It stays put while the mouse is captured.
    pub fn mouse_position(&self) -> Vec2 {
        self.mouse_position
    }

    /// How far the mouse moved since the last frame.
    pub fn mouse_motion(&self) -> Vec2 {
        self.mouse_motion
    }

    /// How many notches the wheel turned since the last frame, positive away from the user.
    pub fn wheel(&self) -> f32 {
        self.wheel
    }

    pub(super) fn begin_frame(&mut self) {
        self.keys.begin_frame();
        self.mouse.begin_frame();
        (self.mouse_motion, self.wheel) = (Vec2::ZERO, 0.0);
    }

    pub(super) fn apply(&mut self, event: Event) {
        match event {
            Event::Key(key, edge) => self.keys.change(1 << key as u8, edge),
            Event::MouseButton(button, edge) => self.mouse.change(1 << button as u8, edge),
            Event::MouseAt(position) => self.mouse_position = position,
            Event::MouseMoved(motion) => self.mouse_motion += motion,
            Event::Wheel(notches) => self.wheel += notches,
            Event::FocusLost => {
                self.keys.change(u128::MAX, Edge::Up);
                self.mouse.change(u128::MAX, Edge::Up);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(input: &mut Input, events: &[Event]) -> [bool; 3] {
        input.begin_frame();
        events.iter().for_each(|&event| input.apply(event));
        [input.pressed(Key::Menu), input.held(Key::Menu), input.released(Key::Menu)]
    }

    const DOWN: Event = Event::Key(Key::Menu, Edge::Down);
    const UP: Event = Event::Key(Key::Menu, Edge::Up);

    #[test]
    fn a_press_is_reported_for_one_frame_even_if_it_ends_within_it() {
        let mut input = Input::default();
        assert_eq!(frame(&mut input, &[DOWN]), [true, true, false]);
        assert_eq!(frame(&mut input, &[]), [false, true, false]);
        assert_eq!(frame(&mut input, &[UP]), [false, false, true]);
        assert_eq!(frame(&mut input, &[DOWN, UP]), [true, false, true]);
        assert_eq!(frame(&mut input, &[]), [false, false, false]);
    }

    #[test]
    fn losing_focus_releases_what_was_held_and_nothing_else() {
        let mut input = Input::default();
        frame(&mut input, &[DOWN]);
        assert_eq!(frame(&mut input, &[Event::FocusLost]), [false, false, true]);
        assert!(!input.released(Key::A));
    }
}

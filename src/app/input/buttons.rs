//! Button state, with edge detection.

use crate::platform::input::Edge;
use crate::{Key, MouseButton, PadButton};

/// A [`Key`], a [`MouseButton`] or a [`PadButton`]: each converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// A key of the keyboard.
    Key(Key),
    /// A button of the mouse.
    Mouse(MouseButton),
    /// A button of a pad.
    Pad(PadButton),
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

impl From<PadButton> for Button {
    fn from(button: PadButton) -> Self {
        Self::Pad(button)
    }
}

/// What can be asked of a button.
#[derive(Clone, Copy)]
pub(super) enum Phase {
    Held,
    Pressed,
    Released,
    /// Held in the frame before.
    WasHeld,
}

/// For each phase, one bit for each button of a device.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Buttons([u128; 4]);

impl Buttons {
    pub fn is(&self, phase: Phase, button: u8) -> bool {
        self.0[phase as usize] >> button & 1 != 0
    }

    pub fn change(&mut self, button: u8, edge: Edge) {
        self.change_all(1 << button, edge);
    }

    pub fn release_all(&mut self) {
        self.change_all(u128::MAX, Edge::Up);
    }

    fn change_all(&mut self, bits: u128, edge: Edge) {
        let [held, pressed, released, _] = &mut self.0;
        match edge {
            Edge::Down => (*pressed, *held) = (*pressed | bits & !*held, *held | bits),
            Edge::Up => (*released, *held) = (*released | bits & *held, *held & !bits),
        }
    }

    pub fn begin_frame(&mut self) {
        let held = self.0[Phase::Held as usize];
        self.0 = [held, 0, 0, held];
    }
}

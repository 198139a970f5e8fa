//! What input devices report, in one form whatever its source.

use super::{Key, PadAxis, PadButton, PadSlot};
use glam::Vec2;

/// A button of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MouseButton {
    /// The primary button.
    Left,
    /// The wheel, pressed.
    Middle,
    /// The secondary button.
    Right,
}

impl MouseButton {
    /// A recording numbers them in this order.
    pub(crate) const ALL: [Self; 3] = [Self::Left, Self::Middle, Self::Right];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Down,
    Up,
}

pub(crate) const MAX_FINGERS: usize = 5;

/// A finger's number, below `MAX_FINGERS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Finger(pub u8);

/// Positions and motions are in pixels, from the bottom left, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    /// Never an auto-repeat.
    Key(Key, Edge),
    MouseButton(MouseButton, Edge),
    /// Where the pointer is. Not sent while the mouse is captured.
    MouseAt(Vec2),
    /// How far the mouse moved, captured or not.
    MouseMoved(Vec2),
    /// Notches of the wheel, positive away from the user.
    Wheel(f32),
    /// Releases will go unseen from now on, so nothing counts as held.
    FocusLost,
    /// The player has been away: the machine slept, or the game lost the screen or the focus.
    Interrupted,
    /// The display is back after a `FocusLost`.
    FocusGained,
    PadConnected(PadSlot),
    /// All that it held is released.
    PadGone(PadSlot),
    PadButton(PadSlot, PadButton, Edge),
    /// With no dead zone.
    PadAxis(PadSlot, PadAxis, f32),
    /// Where a finger is, from 0 to 1 across the unrotated panel; `None` once it has lifted.
    Touch(Finger, Option<Vec2>),
    /// Ctrl+Alt+Fn, which a grabbed keyboard keeps from the kernel.
    SwitchConsole(u8),
    /// The user closed the window, pressed Ctrl+C, or held Start and Select.
    Quit,
}

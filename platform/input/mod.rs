//! What input devices report, in one form whatever its source.

mod key;

use glam::Vec2;
pub use key::Key;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Down,
    Up,
}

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
    /// The user closed the window.
    Quit,
}

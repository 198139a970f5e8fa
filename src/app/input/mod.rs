//! The state of the controls, as of the start of a frame.

mod action;
mod buttons;
mod names;
mod pad;
mod rebinding;
#[cfg(test)]
mod tests;
mod touch;

use crate::Key;
use crate::PadButton;
use crate::platform::input::{Edge, Event, MAX_PADS, PadSlot};

pub use action::{Action, Binding};
pub use buttons::Button;
use buttons::{Buttons, Phase};
use glam::Vec2;
pub(crate) use names::FACE_BUTTON_ICONS;
pub use pad::Pad;
pub use rebinding::Bindings;
pub(crate) use rebinding::{SharedAction, Sign};
pub use touch::Touch;
use touch::Touches;

/// The keyboard, the mouse, the pads and the touchscreen in this frame. Pixels count from the
/// bottom left of the upright picture, with +Y up.
///
/// A [`PadButton`](crate::PadButton) or a stick means that of any pad; [`Input::pad`] gives one.
///
/// ```
/// # use palmlight::{motion::*, outdoors::*, overlay::*, *};
/// # fn turn(frame: &mut Frame, scene: &mut Scene, camera: NodeId, ground: NodeId) -> Result<()> {
/// let input = frame.input();
/// let turn = input.axis(Key::Left, Key::Right) + input.left_stick().x;
/// let jumps = input.pressed(Key::Space) || input.pressed(PadButton::South);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Input {
    keys: Buttons,
    mouse: Buttons,
    mouse_position: Vec2,
    mouse_motion: Vec2,
    wheel: f32,
    pads: [Pad; MAX_PADS],
    touches: Touches,
    /// Whether a key or the mouse has been pressed since a pad was last used.
    has_left_pad: bool,
}

impl Input {
    pub(super) fn new(dead_zone: f32) -> Self {
        Self {
            keys: Buttons::default(),
            mouse: Buttons::default(),
            mouse_position: Vec2::ZERO,
            mouse_motion: Vec2::ZERO,
            wheel: 0.0,
            pads: std::array::from_fn(|number| Pad::unplugged(number, dead_zone)),
            touches: Touches::default(),
            has_left_pad: false,
        }
    }

    /// One pad, or all. Those that were pulled out count, so that their last releases are seen.
    fn pads_among(&self, number: Option<usize>) -> impl Iterator<Item = &Pad> {
        self.pads.iter().filter(move |pad| number.is_none_or(|number| pad.number == number))
    }

    fn is(&self, phase: Phase, button: Button, pad: Option<usize>) -> bool {
        match button {
            Button::Key(key) => self.keys.is(phase, key as u8),
            Button::Mouse(button) => self.mouse.is(phase, button as u8),
            Button::Pad(button) => {
                self.pads_among(pad).any(|pad| pad.buttons.is(phase, button as u8))
            }
        }
    }

    /// Whether it is down.
    pub fn held(&self, button: impl Into<Button>) -> bool {
        self.is(Phase::Held, button.into(), None)
    }

    /// Whether it went down since the last frame, even if it is up again.
    pub fn pressed(&self, button: impl Into<Button>) -> bool {
        self.is(Phase::Pressed, button.into(), None)
    }

    /// Whether it came up since the last frame.
    pub fn released(&self, button: impl Into<Button>) -> bool {
        self.is(Phase::Released, button.into(), None)
    }

    /// -1 while the first is held, 1 while the second is, and 0 for both or neither.
    pub fn axis(&self, negative: impl Into<Button>, positive: impl Into<Button>) -> f32 {
        f32::from(self.held(positive)) - f32::from(self.held(negative))
    }

    /// WASD, the d-pad and the left stick together: +X is right, +Y is ahead, and a diagonal is no longer than 1.
    pub fn movement(&self) -> Vec2 {
        let keys = Vec2::new(self.axis(Key::A, Key::D), self.axis(Key::S, Key::W));
        let pad = Vec2::new(
            self.axis(PadButton::Left, PadButton::Right),
            self.axis(PadButton::Down, PadButton::Up),
        );
        (keys + pad + self.left_stick()).clamp_length_max(1.0)
    }

    /// The left stick that is pushed farthest, with +Y up and a length of at most 1.
    pub fn left_stick(&self) -> Vec2 {
        self.farthest(Pad::left_stick)
    }

    /// The right stick that is pushed farthest.
    pub fn right_stick(&self) -> Vec2 {
        self.farthest(Pad::right_stick)
    }

    fn farthest(&self, stick: fn(&Pad) -> Vec2) -> Vec2 {
        let by_length = |a: &Vec2, b: &Vec2| a.length_squared().total_cmp(&b.length_squared());
        self.pads().map(stick).max_by(by_length).unwrap_or_default()
    }

    /// The pads that are plugged in, up to eight.
    pub fn pads(&self) -> impl Iterator<Item = &Pad> {
        self.pads.iter().filter(|pad| pad.name.is_some())
    }

    /// The pad with this number, if it is plugged in.
    pub fn pad(&self, number: usize) -> Option<&Pad> {
        self.pads().find(|pad| pad.number == number)
    }

    /// Whether prompts should name a pad's controls: one is plugged in, and no key or mouse button has
    /// been pressed since it was last used.
    pub fn is_using_pad(&self) -> bool {
        !self.has_left_pad && self.pads().next().is_some()
    }

    /// The fingers that are on the screen, or that lifted since the last frame.
    pub fn touches(&self) -> &[Touch] {
        self.touches.all()
    }

    /// Where the pointer is. It stays put while the mouse is captured. Without a window system
    /// nothing shows it, unless the game draws it.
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
        self.touches.begin_frame();
        (self.mouse_motion, self.wheel) = (Vec2::ZERO, 0.0);
        for pad in &mut self.pads {
            pad.buttons.begin_frame();
            pad.last_axes = pad.axes;
        }
    }

    fn pad_in(&mut self, slot: PadSlot) -> &mut Pad {
        &mut self.pads[usize::from(slot.0)]
    }

    pub(super) fn name_pad(&mut self, slot: PadSlot, name: String) {
        self.pad_in(slot).name = Some(name);
    }

    /// Takes an event that is in the upright picture's pixels, but for a touch, which is not.
    pub(super) fn apply(&mut self, event: Event) {
        self.has_left_pad = match event {
            Event::Key(key, Edge::Down) if !matches!(key, Key::VolumeDown | Key::VolumeUp) => true,
            Event::MouseButton(_, Edge::Down) => true,
            Event::PadButton(.., Edge::Down) => false,
            Event::PadAxis(.., tilt) if tilt.abs() > 0.5 => false,
            _ => self.has_left_pad,
        };
        match event {
            Event::Key(key, edge) => self.keys.change(key as u8, edge),
            Event::MouseButton(button, edge) => self.mouse.change(button as u8, edge),
            Event::MouseAt(position) => self.mouse_position = position,
            Event::MouseMoved(motion) => self.mouse_motion += motion,
            Event::Wheel(notches) => self.wheel += notches,
            Event::PadConnected(slot) => self.name_pad(slot, String::new()),
            Event::PadButton(slot, button, edge) => {
                self.pad_in(slot).buttons.change(button as u8, edge)
            }
            Event::PadAxis(slot, axis, value) => self.pad_in(slot).axes.0[axis as usize] = value,
            Event::PadGone(slot) => {
                self.pad_in(slot).release_all();
                self.pad_in(slot).name = None;
            }
            Event::Touch(finger, at) => self.touches.place(finger.0.into(), at),
            Event::FocusLost => {
                self.keys.release_all();
                self.mouse.release_all();
                self.touches.release_all();
            }
            Event::Interrupted | Event::FocusGained | Event::SwitchConsole(_) | Event::Quit => {}
        }
    }
}

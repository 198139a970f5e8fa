//! Action mapping: named actions, each bound to keys, buttons and axes.

use super::buttons::Phase;
use super::rebinding::{SharedAction, Sign};
use super::{Button, Input};
use crate::PadAxis;

/// An axis counts as held past this.
const THRESHOLD: f32 = 0.5;

/// A control that drives an [`Action`]. A key, a button and a [`PadAxis`] each convert into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Binding {
    /// 1 while the button is down.
    Button(Button),
    /// The whole of an axis.
    Axis(PadAxis),
    /// From 0 to 1 as a stick goes right or up.
    Positive(PadAxis),
    /// From 0 to 1 as a stick goes left or down.
    Negative(PadAxis),
}

impl<T: Into<Button>> From<T> for Binding {
    fn from(button: T) -> Self {
        Self::Button(button.into())
    }
}

impl From<PadAxis> for Binding {
    fn from(axis: PadAxis) -> Self {
        Self::Axis(axis)
    }
}

/// A named thing that the player can do, bound to keys, buttons and axes, so that one game plays
/// on a desktop and on a handheld.
///
/// ```no_run
/// use palmlight::{Action, App, Key, PadAxis, PadButton};
///
/// let jump = Action::new("jump").with(Key::Space).with(PadButton::South);
/// let steer = Action::new("steer").with_pair(Key::Left, Key::Right).with(PadAxis::LeftX);
/// let mut app = App::open("actions")?;
/// while let Some(frame) = app.next_frame()? {
///     if jump.pressed(frame.input()) {
///         println!("{} while steering {}", jump.name(), steer.value(frame.input()));
///     }
/// }
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Debug)]
pub struct Action {
    name: String,
    pub(super) shared: SharedAction,
}

/// A clone has controls of its own, which rebinding the first does not change.
impl Clone for Action {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), shared: self.shared.unshared() }
    }
}

impl PartialEq for Action {
    fn eq(&self, other: &Self) -> bool {
        let list = self.shared.list().clone();
        (&self.name, self.shared.pad) == (&other.name, other.shared.pad)
            && list == *other.shared.list()
    }
}

impl Action {
    /// An action that nothing is bound to yet.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), shared: SharedAction::default() }
    }

    /// The actions "right" and "ahead", on the controls of [`Input::movement`], for a game that lets them be rebound.
    pub fn movement() -> [Self; 2] {
        use crate::{Key, PadButton as Pad};
        let right = Self::new("right").with_pair(Key::A, Key::D).with_pair(Pad::Left, Pad::Right);
        let ahead = Self::new("ahead").with_pair(Key::S, Key::W).with_pair(Pad::Down, Pad::Up);
        [right.with(PadAxis::LeftX), ahead.with(PadAxis::LeftY)]
    }

    /// Adds a control.
    #[must_use]
    pub fn with(self, binding: impl Into<Binding>) -> Self {
        self.shared.list().push((binding.into(), Sign::Positive));
        self
    }

    /// Adds a control that counts the other way, such as an inverted axis.
    #[must_use]
    pub fn with_reversed(self, binding: impl Into<Binding>) -> Self {
        self.shared.list().push((binding.into(), Sign::Negative));
        self
    }

    /// Adds two controls that make an axis: the first gives -1, the second 1.
    #[must_use]
    pub fn with_pair(self, negative: impl Into<Binding>, positive: impl Into<Binding>) -> Self {
        self.with_reversed(negative).with(positive)
    }

    /// Heeds the pad with this number alone, for a game of several players.
    #[must_use]
    pub fn with_pad(mut self, number: usize) -> Self {
        self.shared.pad = Some(number);
        self
    }

    /// The name, for a menu of controls.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The controls, in the order in which they were added.
    pub fn bindings(&self) -> impl Iterator<Item = Binding> {
        self.shared.list().clone().into_iter().map(|(binding, _)| binding)
    }

    /// The sum of its controls, from -1 to 1.
    pub fn value(&self, input: &Input) -> f32 {
        self.sum(input, Phase::Held)
    }

    /// Whether its value is past a half, either way.
    pub fn held(&self, input: &Input) -> bool {
        self.value(input).abs() > THRESHOLD
    }

    /// Whether it began since the last frame, even if it has ended again.
    pub fn pressed(&self, input: &Input) -> bool {
        self.changed(input, [Phase::WasHeld, Phase::Held], Phase::Pressed)
    }

    /// Whether it ended since the last frame.
    pub fn released(&self, input: &Input) -> bool {
        self.changed(input, [Phase::Held, Phase::WasHeld], Phase::Released)
    }

    /// Whether it is held one way in `on` and not so in `off`, or was tapped in between.
    fn changed(&self, input: &Input, [off, on]: [Phase; 2], edge: Phase) -> bool {
        let (off, on) = (self.sum(input, off), self.sum(input, on));
        let is_tap = |binding| matches!(binding, Binding::Button(button) if input.is(edge, button, self.shared.pad));
        if on.abs() > THRESHOLD {
            off * on.signum() <= THRESHOLD
        } else {
            off.abs() <= THRESHOLD && self.bindings().any(is_tap)
        }
    }

    fn sum(&self, input: &Input, phase: Phase) -> f32 {
        let axis = |axis| {
            let read = input.pads_among(self.shared.pad).map(|pad| match phase {
                Phase::WasHeld => pad.last_axes.read(axis, pad.dead_zone),
                _ => pad.axis(axis),
            });
            read.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or_default()
        };
        let value = |binding| match binding {
            Binding::Button(button) => input.is(phase, button, self.shared.pad).into(),
            Binding::Axis(whole) => axis(whole),
            Binding::Positive(half) => axis(half).max(0.0),
            Binding::Negative(half) => (-axis(half)).max(0.0),
        };
        let add = |sum: f32, &(binding, sign): &(Binding, Sign)| {
            if sign == Sign::Positive { sum + value(binding) } else { sum - value(binding) }
        };
        self.shared.list().iter().fold(0.0, add).clamp(-1.0, 1.0)
    }
}

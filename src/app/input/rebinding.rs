//! Changes an action's controls, and stores them.

use super::buttons::Phase;
use super::{Action, Binding, Button, Input};
use crate::PadAxis;
use serde::{Deserialize, Serialize, de};
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const VERSION: u32 = 1;

/// The way that a control drives its action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Positive,
    Negative,
}

type List = SmallVec<[(Binding, Sign); 8]>;

/// An action's controls, which the rows of a menu can hold too.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedAction {
    list: Arc<Mutex<List>>,
    pub(super) pad: Option<usize>,
}

/// What a binding is to each side of an action: a stick's whole axis drives both, and a trigger is
/// one control as a button and as an axis.
fn half(binding: Binding, own: Sign, side: Sign) -> Option<Binding> {
    match binding {
        Binding::Axis(axis) if axis.as_button().is_none() => {
            Some(if own == side { Binding::Positive(axis) } else { Binding::Negative(axis) })
        }
        _ if own != side => None,
        Binding::Button(Button::Pad(button)) => Some(
            PadAxis::ALL
                .into_iter()
                .find(|axis| axis.as_button() == Some(button))
                .map_or(binding, Binding::Axis),
        ),
        _ => Some(binding),
    }
}

/// Whether both are sides of sticks, both are a pad's buttons, or both are keys or mouse buttons.
fn is_alike(a: Binding, b: Binding) -> bool {
    let is_stick = |it| matches!(it, Binding::Positive(_) | Binding::Negative(_));
    (a.is_on_pad(), is_stick(a)) == (b.is_on_pad(), is_stick(b))
}

impl SharedAction {
    pub(super) fn list(&self) -> MutexGuard<'_, List> {
        self.list.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn unshared(&self) -> Self {
        Self { list: Arc::new(Mutex::new(self.list().clone())), pad: self.pad }
    }

    /// The first on a pad, or else the first on the keyboard or the mouse.
    pub fn control(&self, side: Sign, is_on_pad: bool) -> Option<Binding> {
        self.list()
            .iter()
            .filter_map(|&(it, own)| half(it, own, side))
            .find(|it| it.is_on_pad() == is_on_pad)
    }

    pub fn pressed_control(&self, input: &Input) -> Option<Binding> {
        input.first_pressed(self.pad)
    }

    /// Two players' pads have the same buttons, and those are not in conflict.
    pub fn shares_device_with(&self, other: &Self, control: Binding) -> bool {
        !control.is_on_pad() || self.pad.zip(other.pad).is_none_or(|(own, other)| own == other)
    }

    /// Takes the controls that match from one side, and says whether there were any.
    fn unbind(&self, side: Sign, matches: impl Fn(Binding) -> bool) -> bool {
        let (mut list, mut has_changed) = (self.list(), false);
        let other = if side == Sign::Positive { Sign::Negative } else { Sign::Positive };
        list.retain(|entry| {
            let (binding, own) = *entry;
            let is_taken = half(binding, own, side).is_some_and(&matches);
            has_changed |= is_taken;
            !is_taken || half(binding, own, other).map(|rest| *entry = (rest, other)).is_some()
        });
        has_changed
    }

    /// The first of a side's controls that a new one takes the place of. A pad's buttons and its sticks stand side by
    /// side, so a new button leaves a stick alone unless the side has no button, and the other way round.
    pub fn displaced_by(&self, side: Sign, control: Binding) -> Option<Binding> {
        let alike = self
            .list()
            .iter()
            .filter_map(|&(it, own)| half(it, own, side))
            .find(|&it| is_alike(it, control));
        alike.or_else(|| self.control(side, control.is_on_pad()))
    }

    pub fn rebind(&self, side: Sign, control: Binding) {
        if let Some(displaced) = self.displaced_by(side, control) {
            self.unbind(side, |it| is_alike(it, displaced));
        }
        // Prompts and rows show the first.
        let place = self.list().iter().position(|&(it, own)| {
            half(it, own, side).is_some_and(|it| it.is_on_pad() == control.is_on_pad())
        });
        let mut list = self.list();
        let end = list.len();
        list.insert(place.unwrap_or(end), (control, side));
    }

    /// Gives a control up. If that leaves the side with none on that device, it takes the other.
    pub fn trade(&self, side: Sign, control: Binding, other: Option<Binding>) {
        if self.unbind(side, |it| it == control)
            && self.control(side, control.is_on_pad()).is_none()
        {
            self.list().extend(other.filter(|&other| other != control).map(|other| (other, side)));
        }
    }
}

impl Input {
    /// A key, a button, a trigger or a side of a stick that went down since the last frame: what a
    /// screen of controls waits for.
    pub fn pressed_control(&self) -> Option<Binding> {
        self.first_pressed(None)
    }

    fn first_pressed(&self, pad: Option<usize>) -> Option<Binding> {
        let button = Button::all().find(|&button| self.is(Phase::Pressed, button, pad));
        let tilt = |&(axis, sign): &(PadAxis, f32)| {
            let crossing = self
                .pads_among(pad)
                .filter(|pad| pad.last_axes.read(axis, pad.dead_zone) * sign <= 0.5);
            crossing.map(|pad| pad.axis(axis) * sign).fold(0.0, f32::max)
        };
        let halves = PadAxis::ALL.into_iter().flat_map(|axis| [(axis, 1.0), (axis, -1.0)]);
        let farthest =
            halves.filter(|it| tilt(it) > 0.5).max_by(|a, b| tilt(a).total_cmp(&tilt(b)));
        let binding =
            button.map(Binding::Button).or(farthest.map(|(axis, _)| Binding::Axis(axis)))?;
        let is_negative = button.is_none() && farthest?.1 < 0.0;
        half(binding, Sign::Positive, if is_negative { Sign::Negative } else { Sign::Positive })
    }
}

impl Action {
    /// Puts a control in place of those that drive it towards 1 on the same kind of device: the pad,
    /// or the keyboard and the mouse. Where it has both a pad's button and a stick, only the like kind goes.
    pub fn rebind(&mut self, control: impl Into<Binding>) {
        self.shared.rebind(Sign::Positive, control.into());
    }

    /// As [`Action::rebind`], for those that drive it towards -1.
    pub fn rebind_reversed(&mut self, control: impl Into<Binding>) {
        self.shared.rebind(Sign::Negative, control.into());
    }

    /// Its control on the device that the player is using, as [`Binding::prompt`] shows it. A pair
    /// shows as both.
    pub fn prompt(&self, input: &Input) -> impl Display + use<> {
        let on = |is_on_pad| {
            [Sign::Negative, Sign::Positive].map(|side| self.shared.control(side, is_on_pad))
        };
        let controls = Some(on(input.is_using_pad()))
            .filter(|it| *it != [None; 2])
            .unwrap_or_else(|| on(!input.is_using_pad()));
        fmt::from_fn(move |f| match controls {
            [Some(Binding::Negative(a)), Some(Binding::Positive(b))]
            | [Some(Binding::Positive(a)), Some(Binding::Negative(b))]
                if a == b =>
            {
                Binding::Axis(a).prompt().fmt(f)
            }
            [Some(negative), Some(positive)] => {
                write!(f, "{}/{}", negative.prompt(), positive.prompt())
            }
            [Some(only), None] | [None, Some(only)] => only.prompt().fmt(f),
            [None, None] => f.write_str("–"),
        })
    }

    pub(crate) fn share(&self) -> SharedAction {
        self.shared.clone()
    }
}

/// The controls of some actions, by the actions' names, as a value to store.
///
/// ```no_run
/// # use palmlight::*;
/// # let mut app = App::open("bindings")?;
/// let mut jump = Action::new("jump").with(Key::Space);
/// let stored: Bindings = app.saves().load("controls")?.unwrap_or_default();
/// stored.apply([&mut jump]);
/// jump.rebind(Key::Z);
/// app.saves().store("controls", &Bindings::of([&jump]))?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bindings(BTreeMap<String, List>);

impl Bindings {
    /// Those that these actions have now.
    pub fn of<'a>(actions: impl IntoIterator<Item = &'a Action>) -> Self {
        Self(
            actions.into_iter().map(|action| (key(action), action.shared.list().clone())).collect(),
        )
    }

    /// Gives each action its controls. One that is not here keeps its own.
    pub fn apply<'a>(&self, actions: impl IntoIterator<Item = &'a mut Action>) {
        for action in actions {
            self.0.get(&key(action)).inspect(|list| action.shared.list().clone_from(list));
        }
    }
}

/// Two players may each have a "jump".
fn key(action: &Action) -> String {
    action.shared.pad.map_or_else(|| action.name().into(), |pad| format!("{}@{pad}", action.name()))
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// A control that counts towards -1 has a minus before it.
    actions: BTreeMap<String, Vec<String>>,
}

impl Serialize for Bindings {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let spelt = |(it, sign): &(Binding, Sign)| {
            format!("{}{it}", if *sign == Sign::Negative { "-" } else { "" })
        };
        let actions =
            self.0.iter().map(|(name, list)| (name.clone(), list.iter().map(spelt).collect()));
        Stored { version: VERSION, actions: actions.collect() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Bindings {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { version, actions } = Stored::deserialize(deserializer)?;
        if version != VERSION {
            return Err(de::Error::custom(format_args!(
                "bindings of version {version}, where this game reads {VERSION}"
            )));
        }
        let read = |text: &String| {
            let (name, sign) = text
                .strip_prefix('-')
                .map_or((&**text, Sign::Positive), |name| (name, Sign::Negative));
            name.parse()
                .map(|it| (it, sign))
                .map_err(|error: crate::Error| de::Error::custom(error.reason()))
        };
        let lists = actions
            .into_iter()
            .map(|(name, list)| Ok((name, list.iter().map(read).collect::<Result<_, _>>()?)));
        lists.collect::<Result<_, _>>().map(Self)
    }
}

//! Runs a pad's codes through its mapping, and reports the controls that changed.

use super::mapping::{BindingInput, BindingOutput, Mapping, Span};
use crate::platform::input::{Edge, Event, PadAxis, PadButton, PadSlot};
use evdev::{AbsoluteAxisCode as Abs, KeyCode};

#[derive(Clone, Copy, PartialEq)]
enum Control {
    Button(PadButton),
    Axis(PadAxis),
}

struct Binding {
    source: BindingInput,
    target: BindingOutput,
    /// What it adds to its control.
    value: f32,
}

impl Binding {
    fn control(&self) -> Control {
        match self.target {
            BindingOutput::Button(button) => Control::Button(button),
            BindingOutput::Axis(axis, _) => Control::Axis(axis),
        }
    }

    /// `level` runs from 0 to 1 over the source's span.
    fn set(&mut self, level: f32) {
        use PadAxis::{LeftTrigger, LeftY, RightTrigger, RightY};
        let value = match (self.target, self.source) {
            (BindingOutput::Button(_), _) => f32::from(level > 0.5),
            (BindingOutput::Axis(_, Span::Negative), _) => -level,
            (
                BindingOutput::Axis(LeftTrigger | RightTrigger, _)
                | BindingOutput::Axis(_, Span::Positive),
                _,
            )
            | (_, BindingInput::Key(_)) => level,
            (BindingOutput::Axis(_, Span::Whole), _) => 2.0 * level - 1.0,
        };
        let points_down = matches!(self.target, BindingOutput::Axis(LeftY | RightY, _));
        self.value = if points_down { -value } else { value };
    }
}

pub(super) struct PadState {
    slot: PadSlot,
    bindings: Vec<Binding>,
    /// What the game was last told of each control.
    reported: Vec<(Control, f32)>,
}

impl PadState {
    pub fn new(slot: PadSlot, mapping: Mapping) -> Self {
        let at_rest = |(target, source)| Binding { source, target, value: 0.0 };
        let bindings: Vec<_> = mapping.bindings.into_iter().map(at_rest).collect();
        let mut reported = Vec::new();
        for control in bindings.iter().map(|binding| (binding.control(), 0.0)) {
            if !reported.contains(&control) {
                reported.push(control);
            }
        }
        Self { slot, bindings, reported }
    }

    pub fn uses(&self, key: KeyCode) -> bool {
        self.bindings.iter().any(|binding| binding.source == BindingInput::Key(key))
    }

    pub fn key(&mut self, key: KeyCode, edge: Edge) {
        for binding in
            self.bindings.iter_mut().filter(|binding| binding.source == BindingInput::Key(key))
        {
            binding.set(f32::from(edge == Edge::Down));
        }
    }

    /// `fraction` runs from 0 to 1 over the whole axis.
    pub fn axis(&mut self, axis: Abs, fraction: f32) {
        let level = |span| match span {
            Span::Whole => fraction,
            Span::Positive => 2.0 * fraction - 1.0,
            Span::Negative => 1.0 - 2.0 * fraction,
        };
        for binding in &mut self.bindings {
            match binding.source {
                BindingInput::Axis(code, span) if code == axis => binding.set(level(span).max(0.0)),
                BindingInput::InvertedAxis(code, span) if code == axis => {
                    binding.set(if level(span) < 0.0 { 0.0 } else { 1.0 - level(span) })
                }
                _ => {}
            }
        }
    }

    pub fn rest(&mut self) {
        self.bindings.iter_mut().for_each(|binding| binding.value = 0.0);
    }

    pub fn report(&mut self, events: &mut Vec<Event>) {
        for (control, reported) in &mut self.reported {
            let parts = self.bindings.iter().filter(|binding| binding.control() == *control);
            let value = parts.map(|binding| binding.value).sum::<f32>().clamp(-1.0, 1.0);
            let before = std::mem::replace(reported, value);
            if let Control::Axis(axis) = *control
                && value != before
            {
                events.push(Event::PadAxis(self.slot, axis, value));
            }
            let button = match *control {
                Control::Button(button) => button,
                Control::Axis(PadAxis::LeftTrigger) => PadButton::LeftTrigger,
                Control::Axis(PadAxis::RightTrigger) => PadButton::RightTrigger,
                Control::Axis(_) => continue,
            };
            if (value > 0.5) != (before > 0.5) {
                let edge = if value > 0.5 { Edge::Down } else { Edge::Up };
                events.push(Event::PadButton(self.slot, button, edge));
            }
        }
    }
}

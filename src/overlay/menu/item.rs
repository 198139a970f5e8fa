//! The rows of a menu, and how a program adds, reads and changes them.

use super::Menu;
use crate::Action;
use crate::app::{SharedAction, Sign};
use crate::overlay::text::{self, Typeface};
use std::fmt::Display;
use std::ops::RangeInclusive;

#[derive(Clone, Debug)]
pub(super) struct Item<Id> {
    pub id: Id,
    pub label: Line,
    pub widget: Widget,
    pub is_enabled: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Widget {
    Button,
    Choice { values: Vec<Line>, index: usize },
    Toggle(bool),
    Slider(Slider),
    Binding(SharedAction, Sign),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slider {
    start: f32,
    end: f32,
    /// Above zero.
    step: f32,
    pub value: f32,
}

impl Slider {
    /// From 0 at its start to 1 at its end.
    pub fn share(self) -> f32 {
        if self.start == self.end {
            0.0
        } else {
            (self.value - self.start) / (self.end - self.start)
        }
    }

    fn set(&mut self, value: f32) {
        self.value = value.max(self.start.min(self.end)).min(self.start.max(self.end));
    }

    /// To the step that is nearest to a share, or so many steps on from it. Says whether it moved.
    pub fn slide(&mut self, share: f32, steps: f32) -> bool {
        const SLACK: f32 = 1e-3;
        let (before, span) = (self.value, self.end - self.start);
        let count = (span.abs() / self.step - SLACK).ceil().max(1.0);
        let at = if share >= 1.0 { count } else { share.max(0.0) * span.abs() / self.step };
        let to = match steps {
            0.0 => at.round(),
            ..0.0 => (at - SLACK).ceil() + steps,
            _ => (at + SLACK).floor() + steps,
        };
        self.set(if to >= count { self.end } else { self.start + to * self.step.copysign(span) });
        self.value != before
    }
}

/// Text without line breaks.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    pub text: String,
    /// In the rows' font.
    pub width: f32,
}

impl Line {
    pub fn new(text: &dyn Display, typeface: Typeface) -> Self {
        let mut line = Self::default();
        line.set(text, typeface);
        line
    }

    pub fn set(&mut self, text: &dyn Display, typeface: Typeface) {
        self.text.clear();
        text::write_limited(text, &mut self.text);
        if self.text.contains('\n') {
            self.text = self.text.lines().collect::<Vec<_>>().join(" ");
        }
        self.measure(typeface);
    }

    pub fn measure(&mut self, typeface: Typeface) {
        self.width = typeface.width(&self.text).ceil();
    }
}

impl<Id: Copy + PartialEq> Menu<Id> {
    fn with_item(mut self, id: Id, label: &str, widget: Widget) -> Self {
        let label = Line::new(&label, self.theme.row_style().typeface());
        self.items.push(Item { id, label, widget, is_enabled: true });
        self.leave_disabled();
        self
    }

    fn widget(&self, id: Id) -> Option<&Widget> {
        self.find(id).map(|at| &self.items[at].widget)
    }

    fn widget_mut(&mut self, id: Id) -> Option<&mut Widget> {
        self.find(id).map(|at| &mut self.items[at].widget)
    }

    /// Adds a button.
    #[must_use]
    pub fn with_button(self, id: Id, label: &str) -> Self {
        self.with_item(id, label, Widget::Button)
    }

    /// Adds a choice among values, which starts at the first.
    #[must_use]
    pub fn with_choice(
        self,
        id: Id,
        label: &str,
        values: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        let typeface = self.theme.row_style().typeface();
        let values =
            values.into_iter().map(|value| Line::new(&value.to_string(), typeface)).collect();
        self.with_item(id, label, Widget::Choice { values, index: 0 })
    }

    /// Adds a switch, which starts on or off.
    #[must_use]
    pub fn with_toggle(self, id: Id, label: &str, is_on: bool) -> Self {
        self.with_item(id, label, Widget::Toggle(is_on))
    }

    /// Adds a slider over a range, which moves by `step` and starts at `value`.
    #[must_use]
    pub fn with_slider(
        self,
        id: Id,
        label: &str,
        range: RangeInclusive<f32>,
        step: f32,
        value: f32,
    ) -> Self {
        let (start, end) =
            Some(range.into_inner()).filter(|(a, b)| (b - a).is_finite()).unwrap_or((0.0, 1.0));
        let step = if step.is_normal() {
            step.abs()
        } else {
            ((end - start).abs() / 20.0).max(f32::MIN_POSITIVE)
        };
        let mut slider = Slider { start, end, step, value };
        slider.set(value);
        self.with_item(id, label, Widget::Slider(slider))
    }

    /// Adds a row that shows an action's control, and lets the player choose another. The row changes
    /// this very action, and not its clones. If another row has that control, the two swap.
    #[must_use]
    pub fn with_binding(self, id: Id, label: &str, action: &Action) -> Self {
        self.with_item(id, label, Widget::Binding(action.share(), Sign::Positive))
    }

    /// As [`Menu::with_binding`], for the control that drives an action towards -1.
    #[must_use]
    pub fn with_reversed_binding(self, id: Id, label: &str, action: &Action) -> Self {
        self.with_item(id, label, Widget::Binding(action.share(), Sign::Negative))
    }

    /// The index of a choice's value, or `None` if the menu has no such choice.
    pub fn choice(&self, id: Id) -> Option<usize> {
        let Widget::Choice { values, index } = self.widget(id)? else { return None };
        (!values.is_empty()).then_some(*index)
    }

    /// Sets a choice, if the menu has it, to the value with this index or else to its last.
    pub fn set_choice(&mut self, id: Id, index: usize) {
        if let Some(Widget::Choice { values, index: own }) = self.widget_mut(id) {
            *own = index.min(values.len().saturating_sub(1));
        }
    }

    /// Whether a switch is on, or `None` if the menu has no such switch.
    pub fn toggle(&self, id: Id) -> Option<bool> {
        if let Widget::Toggle(is_on) = self.widget(id)? { Some(*is_on) } else { None }
    }

    /// Sets a switch, if the menu has it.
    pub fn set_toggle(&mut self, id: Id, is_on: bool) {
        if let Some(Widget::Toggle(own)) = self.widget_mut(id) {
            *own = is_on;
        }
    }

    /// A slider's value, or `None` if the menu has no such slider.
    pub fn slider(&self, id: Id) -> Option<f32> {
        if let Widget::Slider(slider) = self.widget(id)? { Some(slider.value) } else { None }
    }

    /// Sets a slider, if the menu has it, to the nearest value in its range.
    pub fn set_slider(&mut self, id: Id, value: f32) {
        if let Some(Widget::Slider(slider)) = self.widget_mut(id) {
            slider.set(value);
        }
    }

    /// Changes a row's label, if the menu has the row. With [`format_args!`] it can be called in each frame.
    pub fn set_label(&mut self, id: Id, label: impl Display) {
        if let Some(at) = self.find(id) {
            self.items[at].label.set(&label, self.theme.row_style().typeface());
        }
    }

    /// Enables or disables a row, if the menu has it. A disabled row is faint, and the focus passes over it.
    pub fn set_enabled(&mut self, id: Id, is_enabled: bool) {
        if let Some(at) = self.find(id) {
            self.items[at].is_enabled = is_enabled;
            self.leave_disabled();
        }
    }
}

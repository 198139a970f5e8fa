//! A row that waits for the player's next control.

use super::item::{Item, Widget};
use super::{Menu, MenuEvent};
use crate::{Input, Key, PadButton, Touch};

/// In seconds.
pub(super) const TIMEOUT: f32 = 5.0;

impl<Id: Copy + PartialEq> Menu<Id> {
    /// Whether a row waits for a control. The game should then leave the buttons alone.
    pub fn is_rebinding(&self) -> bool {
        self.waiting.is_some()
    }

    pub(super) fn wait_for_control(
        &mut self,
        seconds_left: f32,
        input: &Input,
    ) -> Option<MenuEvent<Id>> {
        let Item { id, widget: Widget::Binding(action, side), .. } = &self.items[self.focus] else {
            return None;
        };
        if seconds_left <= 0.0
            || input.pressed(Key::Escape)
            || input.pressed(PadButton::Start)
            || input.touches().iter().any(Touch::pressed)
        {
            return None;
        }
        let Some(control) = action.pressed_control(input) else {
            self.waiting = Some(seconds_left);
            return None;
        };
        let given_up = action.displaced_by(*side, control);
        for (at, item) in self.items.iter().enumerate() {
            if let (Widget::Binding(other, side), true) = (&item.widget, at != self.focus)
                && other.shares_device_with(action, control)
            {
                other.trade(*side, control, given_up);
            }
        }
        action.rebind(*side, control);
        Some(MenuEvent::Rebound(*id))
    }
}

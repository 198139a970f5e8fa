//! A menu that opens and closes itself, as a pause menu does.

use super::{Menu, MenuEvent};
use crate::{Frame, Key, PadButton};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pause {
    Closed,
    Open,
    /// It is open for the rest of the frame, so the button that closes it does nothing in the game.
    Closing,
}

impl<Id: Copy + PartialEq> Menu<Id> {
    /// As [`Menu::update`], for a pause menu: call it in every frame of play. Escape, Start or an
    /// [interruption](Frame::was_interrupted) opens it, at its first row. Going back or Start closes it.
    pub fn update_as_pause(&mut self, frame: &Frame) -> Option<MenuEvent<Id>> {
        let start = frame.input().pressed(PadButton::Start) && !self.is_rebinding();
        if self.pause != Pause::Open {
            let opens = start || frame.input().pressed(Key::Escape) || frame.was_interrupted();
            self.pause = if opens { Pause::Open } else { Pause::Closed };
            if opens {
                self.move_focus(0);
                self.leave_disabled();
                self.last_frame = None;
                self.update(frame);
            }
            return None;
        }
        let event = self.update(frame);
        if start || event == Some(MenuEvent::Back) {
            self.close();
        }
        event
    }

    /// Whether a [pause menu](Menu::update_as_pause) has this frame. The game then stands still, and shows it.
    pub fn is_open(&self) -> bool {
        self.pause != Pause::Closed
    }

    /// Closes a pause menu, from the next frame.
    pub fn close(&mut self) {
        if self.pause == Pause::Open {
            (self.pause, self.waiting) = (Pause::Closing, None);
        }
    }
}

//! Menus: their items, and what the controls do to them.

mod layout;
mod navigation;
mod paint;
mod pointer;
#[cfg(test)]
mod tests;

use super::place::ScreenMetrics;
use super::{Anchor, Place};
use crate::{Button, Color, Frame, Key, MouseButton, PadButton};
use layout::{HitRegion, Layout};
use navigation::{Direction, Navigation, NavigationStep};
use pointer::{Gesture, Pointer};

const CONFIRM: [Button; 4] = [
    Button::Pad(PadButton::South),
    Button::Key(Key::Enter),
    Button::Key(Key::KeypadEnter),
    Button::Key(Key::Space),
];
const BACK: [Button; 3] =
    [Button::Pad(PadButton::East), Button::Key(Key::Escape), Button::Mouse(MouseButton::Right)];

/// What the player did in a [`Menu`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MenuEvent<Id> {
    /// Pressed this button.
    Pressed(Id),
    /// Changed this choice to the value with this index.
    Changed(Id, usize),
    /// Moved the focus to this item.
    Focused(Id),
    /// Asked to leave the menu.
    Back,
}

/// A titled list of buttons and choices, for pad, keys, touch and mouse. `Id` is any small type of
/// your own that names the items. A menu stays within 320 by 240 units, and scrolls if it has to.
///
/// ```no_run
/// use palmlight::App;
/// use palmlight::overlay::{Menu, MenuEvent, Overlay};
///
/// #[derive(Clone, Copy, PartialEq)]
/// enum Item {
///     Laps,
///     Quit,
/// }
///
/// let mut menu = Menu::new("Race").with_choice(Item::Laps, "Laps", 1..=5);
/// menu = menu.with_button(Item::Quit, "Quit");
/// let (mut app, mut overlay) = (App::open("menu")?, Overlay::new());
/// while let Some(mut frame) = app.next_frame()? {
///     match menu.update(&frame) {
///         Some(MenuEvent::Changed(Item::Laps, index)) => println!("{} laps", index + 1),
///         Some(MenuEvent::Pressed(Item::Quit) | MenuEvent::Back) => frame.quit(),
///         _ => {}
///     }
///     overlay.menu(&menu);
///     overlay.draw(&mut frame)?;
/// }
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Menu<Id> {
    title: Line,
    items: Vec<Item<Id>>,
    place: Place,
    accent: Color,
    focus: usize,
    /// The first item that is shown.
    top: usize,
    navigation: Navigation,
    pointer: Pointer,
    last_frame: Option<u64>,
}

#[derive(Clone, Debug)]
struct Item<Id> {
    id: Id,
    label: Line,
    /// `None` for a button.
    choice: Option<Choice>,
}

#[derive(Clone, Debug)]
struct Choice {
    values: Vec<Line>,
    /// The length of the longest value.
    widest: usize,
    index: usize,
}

/// Text without line breaks.
#[derive(Clone, Debug)]
struct Line {
    text: String,
    characters: usize,
}

impl Line {
    fn new(text: &str) -> Self {
        let text = text.lines().collect::<Vec<_>>().join(" ");
        Self { characters: text.chars().count(), text }
    }
}

impl<Id: Copy + PartialEq> Menu<Id> {
    /// A menu with no items, in the middle of the screen. An empty title takes no room.
    pub fn new(title: &str) -> Self {
        Self {
            title: Line::new(title),
            items: Vec::new(),
            place: Anchor::Center.into(),
            accent: Color::hex(0xffc233),
            focus: 0,
            top: 0,
            navigation: Navigation::default(),
            pointer: Pointer::default(),
            last_frame: None,
        }
    }

    /// Adds a button.
    #[must_use]
    pub fn with_button(mut self, id: Id, label: &str) -> Self {
        self.items.push(Item { id, label: Line::new(label), choice: None });
        self
    }

    /// Adds a choice among values, which starts at the first.
    #[must_use]
    pub fn with_choice(
        mut self,
        id: Id,
        label: &str,
        values: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        let values: Vec<_> = values.into_iter().map(|v| Line::new(&v.to_string())).collect();
        let widest = values.iter().map(|value| value.characters).max().unwrap_or(0);
        let choice = Some(Choice { values, widest, index: 0 });
        self.items.push(Item { id, label: Line::new(label), choice });
        self
    }

    /// Sets where it is shown.
    #[must_use]
    pub fn with_place(self, place: impl Into<Place>) -> Self {
        Self { place: place.into(), ..self }
    }

    /// Sets the colour of the focus and the trim. Dark text lies on it, so choose a light one.
    #[must_use]
    pub fn with_accent(self, accent: Color) -> Self {
        Self { accent, ..self }
    }

    /// The index of a choice's value, or `None` if the menu has no such choice.
    pub fn choice(&self, id: Id) -> Option<usize> {
        let choice = self.items[self.find(id)?].choice.as_ref()?;
        (!choice.values.is_empty()).then_some(choice.index)
    }

    /// Sets a choice, if the menu has it, to the value with this index or else to its last.
    pub fn set_choice(&mut self, id: Id, index: usize) {
        if let Some(choice) = self.find(id).and_then(|at| self.items[at].choice.as_mut()) {
            choice.index = index.min(choice.values.len().saturating_sub(1));
        }
    }

    /// The item that has the focus, unless there are none.
    pub fn focus(&self) -> Option<Id> {
        self.items.get(self.focus).map(|item| item.id)
    }

    /// Moves the focus to an item, if the menu has it.
    pub fn set_focus(&mut self, id: Id) {
        self.move_focus(self.find(id).unwrap_or(self.focus));
    }

    /// Reads the controls. Call it once in each frame that shows the menu. What is down in the
    /// first such frame is ignored, so the button that opens a menu does nothing in it.
    pub fn update(&mut self, frame: &Frame) -> Option<MenuEvent<Id>> {
        let (input, layout, focus) = (frame.input(), Layout::of(self), self.focus);
        self.top = layout.top;
        if self.last_frame.replace(frame.index()).is_none_or(|last| last + 1 != frame.index()) {
            (self.navigation, self.pointer) =
                (Navigation::starting(input), Pointer::starting(input));
            return None;
        }
        let step = self.navigation.step(input, frame.dt());
        let gesture = self.pointer.gesture(input, &layout, ScreenMetrics::of(frame));
        let any_pressed = |buttons: &[Button]| buttons.iter().any(|&button| input.pressed(button));
        let event = (step.and_then(|step| self.navigate(step)))
            .or_else(|| self.apply_gesture(gesture?, &layout))
            .or_else(|| any_pressed(&CONFIRM).then(|| self.confirm())?)
            .or_else(|| any_pressed(&BACK).then_some(MenuEvent::Back));
        event.or_else(|| self.focus().filter(|_| self.focus != focus).map(MenuEvent::Focused))
    }

    fn find(&self, id: Id) -> Option<usize> {
        self.items.iter().position(|item| item.id == id)
    }

    fn navigate(&mut self, step: NavigationStep) -> Option<MenuEvent<Id>> {
        let last = self.items.len().checked_sub(1)?;
        // A held direction stops at the end, and a new press goes round.
        let to = match step.direction {
            Direction::Left => return self.cycle_choice(-1),
            Direction::Right => return self.cycle_choice(1),
            Direction::Up if self.focus > 0 => self.focus - 1,
            Direction::Down if self.focus < last => self.focus + 1,
            _ if step.is_repeat => self.focus,
            Direction::Up => last,
            Direction::Down => 0,
        };
        self.move_focus(to);
        None
    }

    fn apply_gesture(&mut self, gesture: Gesture, layout: &Layout) -> Option<MenuEvent<Id>> {
        match gesture {
            Gesture::Point(HitRegion::Row(row) | HitRegion::Previous(row)) => {
                self.focus = self.top + row
            }
            Gesture::Point(HitRegion::Above | HitRegion::Below) => {}
            Gesture::Tap(region @ (HitRegion::Row(row) | HitRegion::Previous(row))) => {
                self.focus = self.top + row;
                let goes_back =
                    region == HitRegion::Previous(row) && self.items[self.focus].choice.is_some();
                return if goes_back { self.cycle_choice(-1) } else { self.confirm() };
            }
            Gesture::Tap(HitRegion::Above) => self.scroll(-1, layout),
            Gesture::Tap(HitRegion::Below) => self.scroll(1, layout),
            Gesture::Scroll(rows) => self.scroll(rows, layout),
        }
        None
    }

    fn confirm(&mut self) -> Option<MenuEvent<Id>> {
        let item = self.items.get(self.focus)?;
        if item.choice.is_some() { self.cycle_choice(1) } else { Some(MenuEvent::Pressed(item.id)) }
    }

    /// Steps the choice that has the focus.
    fn cycle_choice(&mut self, by: isize) -> Option<MenuEvent<Id>> {
        let Item { id, choice, .. } = self.items.get_mut(self.focus)?;
        let Choice { values, index, .. } = choice.as_mut().filter(|c| c.values.len() > 1)?;
        *index = (*index as isize + by).rem_euclid(values.len() as isize) as usize;
        Some(MenuEvent::Changed(*id, *index))
    }

    fn move_focus(&mut self, to: usize) {
        self.focus = to;
        self.top = Layout::of(self).top;
    }

    fn scroll(&mut self, rows: isize, layout: &Layout) {
        self.top = self.top.saturating_add_signed(rows).min(self.items.len() - layout.rows);
        self.focus = self.focus.clamp(self.top, self.top + layout.rows.saturating_sub(1));
    }
}

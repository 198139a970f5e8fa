//! Menus: their items, and what the controls do to them.

mod item;
mod layout;
mod navigation;
mod paint;
mod pause;
mod pointer;
mod rebinding;
#[cfg(test)]
mod tests;
mod theme;
#[cfg(test)]
mod widget_tests;

use super::place::ScreenMetrics;
use super::{Anchor, Place};
use crate::{Button, Color, Frame, Key, MouseButton, PadButton};
use item::{Item, Line, Widget};
use layout::{HitRegion, Layout};
use navigation::{Direction, Navigation, NavigationStep};
use pointer::{Gesture, Pointer};
use std::fmt::Display;
pub use theme::Theme;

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
    /// Turned this switch on or off.
    Toggled(Id, bool),
    /// Moved this slider. [`Menu::slider`] has its value.
    Slid(Id),
    /// Gave this row's action another control. It is a good moment to store the bindings.
    Rebound(Id),
    /// Moved the focus to this item.
    Focused(Id),
    /// Asked to leave the menu.
    Back,
}

/// A titled list of buttons, choices, switches, sliders and bindings, for pad, keys, touch and mouse. `Id` is any small type of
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
    /// In the title's own font.
    title_width: f32,
    items: Vec<Item<Id>>,
    place: Place,
    theme: Theme,
    focus: usize,
    /// The first item that is shown.
    top: usize,
    navigation: Navigation,
    pointer: Pointer,
    last_frame: Option<u64>,
    /// The seconds that the focused row still waits for a control.
    waiting: Option<f32>,
    /// Whether bindings show as the pad's.
    shows_pad: bool,
    pause: pause::Pause,
}

impl<Id: Copy + PartialEq> Menu<Id> {
    /// A menu with no items, in the middle of the screen. An empty title takes no room.
    pub fn new(title: &str) -> Self {
        let mut menu = Self {
            title: Line::default(),
            title_width: 0.0,
            items: Vec::new(),
            place: Anchor::Center.into(),
            theme: Theme::new(),
            focus: 0,
            top: 0,
            navigation: Navigation::default(),
            pointer: Pointer::default(),
            last_frame: None,
            waiting: None,
            shows_pad: false,
            pause: pause::Pause::Closed,
        };
        menu.set_title(title);
        menu
    }

    /// Changes the title.
    pub fn set_title(&mut self, title: impl Display) {
        self.title.set(&title, self.theme.row_style().typeface());
        self.title_width = self.theme.title_style().typeface().width(&self.title.text).ceil();
    }

    /// Sets its fonts, colours and panels.
    #[must_use]
    pub fn with_theme(mut self, theme: &Theme) -> Self {
        self.theme = theme.clone();
        let typeface = theme.row_style().typeface();
        for item in &mut self.items {
            item.label.measure(typeface);
            if let Widget::Choice { values, .. } = &mut item.widget {
                values.iter_mut().for_each(|value| value.measure(typeface));
            }
        }
        self.set_title(self.title.text.clone());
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
        Self { theme: self.theme.with_accent(accent), ..self }
    }

    /// The item that has the focus, unless none is enabled.
    pub fn focus(&self) -> Option<Id> {
        self.items.get(self.focus).filter(|item| item.is_enabled).map(|item| item.id)
    }

    /// Moves the focus to an item, if the menu has it and it is enabled.
    pub fn set_focus(&mut self, id: Id) {
        self.move_focus(
            self.find(id).filter(|&at| self.items[at].is_enabled).unwrap_or(self.focus),
        );
    }

    /// Reads the controls. Call it once in each frame that shows the menu. What is down in the
    /// first such frame is ignored, so the button that opens a menu does nothing in it.
    pub fn update(&mut self, frame: &Frame) -> Option<MenuEvent<Id>> {
        let (input, focus) = (frame.input(), self.focus);
        let layout = Layout::of(self);
        (self.top, self.shows_pad) = (layout.top, input.is_using_pad());
        let is_new =
            self.last_frame.replace(frame.index()).is_none_or(|last| last + 1 != frame.index());
        if is_new || self.waiting.is_some() {
            (self.navigation, self.pointer) =
                (Navigation::starting(input), Pointer::starting(input));
            let left = self.waiting.take().filter(|_| !is_new)?;
            return self.wait_for_control(left - frame.dt(), input);
        }
        let step = self.navigation.step(input, frame.dt());
        let is_slider =
            |row: usize| matches!(self.items[layout.top + row].widget, Widget::Slider(_));
        let gesture = self.pointer.gesture(input, &layout, ScreenMetrics::of(frame), &is_slider);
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
        let enabled = || (0..self.items.len()).filter(|&at| self.items[at].is_enabled);
        // A held direction stops at the end, and a new press goes round.
        let (next, round) = match step.direction {
            Direction::Left | Direction::Right => {
                let is_toggle = matches!(self.items.get(self.focus)?.widget, Widget::Toggle(_));
                let by = if step.direction == Direction::Left { -1 } else { 1 };
                return if is_toggle && step.is_repeat { None } else { self.adjust(by) };
            }
            Direction::Up => (enabled().rfind(|&at| at < self.focus), enabled().next_back()),
            Direction::Down => (enabled().find(|&at| at > self.focus), enabled().next()),
        };
        self.move_focus(next.or(round.filter(|_| !step.is_repeat))?);
        None
    }

    fn apply_gesture(&mut self, gesture: Gesture, layout: &Layout) -> Option<MenuEvent<Id>> {
        use HitRegion::{Above, Below, Previous, Row};
        if let Gesture::Point(Row(row) | Previous(row))
        | Gesture::Tap(Row(row) | Previous(row))
        | Gesture::Slide(row, _) = gesture
        {
            self.focus = Some(self.top + row)
                .filter(|&at| self.items.get(at).is_some_and(|item| item.is_enabled))?;
        }
        match gesture {
            Gesture::Point(_) => {}
            Gesture::Tap(Previous(_))
                if matches!(self.items[self.focus].widget, Widget::Choice { .. }) =>
            {
                return self.adjust(-1);
            }
            Gesture::Tap(Row(_) | Previous(_)) => return self.confirm(),
            Gesture::Tap(Above) => self.scroll(-1, layout),
            Gesture::Tap(Below) => self.scroll(1, layout),
            Gesture::Scroll(rows) => self.scroll(rows, layout),
            Gesture::Slide(_, share) => {
                let Item { id, widget: Widget::Slider(slider), .. } = &mut self.items[self.focus]
                else {
                    return None;
                };
                return slider.slide(share, 0.0).then_some(MenuEvent::Slid(*id));
            }
        }
        None
    }

    fn confirm(&mut self) -> Option<MenuEvent<Id>> {
        let id = self.focus()?;
        match self.items[self.focus].widget {
            Widget::Button => return Some(MenuEvent::Pressed(id)),
            Widget::Choice { .. } | Widget::Toggle(_) => return self.adjust(1),
            Widget::Binding(..) => self.waiting = Some(rebinding::TIMEOUT),
            Widget::Slider(_) => {}
        }
        None
    }

    /// Steps the value of the row that has the focus.
    fn adjust(&mut self, by: isize) -> Option<MenuEvent<Id>> {
        let id = self.focus()?;
        match &mut self.items[self.focus].widget {
            Widget::Choice { values, index } if values.len() > 1 => {
                *index = (*index as isize + by).rem_euclid(values.len() as isize) as usize;
                Some(MenuEvent::Changed(id, *index))
            }
            Widget::Toggle(is_on) => {
                *is_on = !*is_on;
                Some(MenuEvent::Toggled(id, *is_on))
            }
            Widget::Slider(slider) => {
                slider.slide(slider.share(), by as f32).then_some(MenuEvent::Slid(id))
            }
            _ => None,
        }
    }

    fn move_focus(&mut self, to: usize) {
        self.waiting.take_if(|_| to != self.focus);
        self.focus = to;
        self.top = Layout::of(self).top;
    }

    fn leave_disabled(&mut self) {
        let mut onward = (self.focus..self.items.len()).chain((0..self.focus).rev());
        if let Some(to) =
            onward.find(|&at| self.items[at].is_enabled).filter(|&at| at != self.focus)
        {
            self.move_focus(to);
        }
    }

    /// It stops short of showing disabled rows alone, since the focus has to be in view.
    fn scroll(&mut self, rows: isize, layout: &Layout) {
        let top = self.top.saturating_add_signed(rows).min(self.items.len() - layout.rows);
        let enabled = (top..top + layout.rows).filter(|&at| self.items[at].is_enabled);
        if let Some(nearest) = enabled.min_by_key(|at| at.abs_diff(self.focus)) {
            (self.top, self.focus) = (top, nearest);
        }
    }
}

//! A menu's layout, in units from its bottom left. Painting and hit testing share it.

use super::Menu;
use crate::Vec2;
use crate::overlay::font::ADVANCE;
use crate::overlay::place::{Anchor, MIN_SCREEN, Place, ScreenMetrics};

pub(super) const ROW: f32 = 21.0;
/// From the menu's side to its text.
pub(super) const INDENT: f32 = 14.0;
/// Above the rows and below them. The arrows of a menu that scrolls lie there.
pub(super) const PADDING: f32 = 9.0;
const HEADER: f32 = 36.0;
const MIN_WIDTH: f32 = 154.0;
/// What a menu leaves free at the edges of the smallest screen, which its shadow needs.
const MARGIN: f32 = 4.0;
const LARGEST: Vec2 = Vec2::new(MIN_SCREEN.x - 2.0 * MARGIN, MIN_SCREEN.y - 2.0 * MARGIN);
/// The characters that fit between the indents of the widest menu.
const COLUMNS: usize = ((LARGEST.x - 2.0 * INDENT) / ADVANCE.x) as usize;
/// A choice's arrows, each with a space.
pub(super) const ARROW_COLUMNS: usize = 4;
/// Between a label and its choice.
const GAP_COLUMNS: usize = 2;

/// What a pointer can be over. Rows count from the first that is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HitRegion {
    Above,
    Row(usize),
    /// The part of a row around a choice's left arrow.
    Previous(usize),
    Below,
}

pub(super) struct Layout {
    place: Place,
    pub size: Vec2,
    /// The height of the title's band.
    pub header: f32,
    pub title_size: u32,
    /// The first item that is shown, and how many are.
    pub top: usize,
    pub rows: usize,
    /// The characters between the indents.
    pub columns: usize,
    /// Those that a choice's label and its value may take. `None` if there are only buttons.
    pub choice_columns: Option<(usize, usize)>,
}

impl Layout {
    pub fn of<Id>(menu: &Menu<Id>) -> Self {
        let (mut button, mut choices) = (0, None);
        for item in &menu.items {
            let (label, (longest, value)) = (item.label.characters, choices.unwrap_or((0, 0)));
            match &item.choice {
                None => button = label.max(button),
                Some(choice) => choices = Some((label.max(longest), choice.widest.max(value))),
            }
        }
        // Where the two do not fit, each gets at least half of the room.
        let room = COLUMNS - ARROW_COLUMNS - GAP_COLUMNS;
        let choice_columns = choices.map(|(label, value)| {
            let value = value.min(room - label.min(room / 2));
            (label.min(room - value), value)
        });
        let choice = choice_columns.map_or(0, |(l, v)| l + GAP_COLUMNS + ARROW_COLUMNS + v);
        let title_size = if menu.title.characters * 2 <= COLUMNS { 2 } else { 1 };
        let columns = COLUMNS.min(button.max(choice).max(menu.title.characters * title_size));
        let width = MIN_WIDTH.max(columns as f32 * ADVANCE.x + 2.0 * INDENT);

        let header = if menu.title.characters > 0 { HEADER } else { 0.0 };
        let fitting = (height_at(menu.place) - header - 2.0 * PADDING) / ROW;
        let rows = (fitting as usize).max(1).min(menu.items.len());
        let top = menu.top.min(menu.items.len() - rows);
        Self {
            place: menu.place,
            size: Vec2::new(width, header + 2.0 * PADDING + rows as f32 * ROW),
            header,
            title_size: title_size as u32,
            top: top.clamp(menu.focus.saturating_sub(rows.saturating_sub(1)), menu.focus),
            rows,
            columns,
            choice_columns,
        }
    }

    pub fn at(&self, x: f32, y: f32, pivot: Anchor) -> Place {
        self.place.within(self.size, Vec2::new(x, y), pivot)
    }

    /// The bottom edge of a row.
    pub fn row_y(&self, row: usize) -> f32 {
        PADDING + (self.rows - 1 - row) as f32 * ROW
    }

    /// The middle of the choices' values.
    pub fn value_x(&self) -> f32 {
        let columns = self.choice_columns.map_or(0, |(_, value)| value) + ARROW_COLUMNS;
        self.size.x - INDENT - columns as f32 * ADVANCE.x / 2.0
    }

    pub fn hit_test(&self, pixel: Vec2, screen: ScreenMetrics) -> Option<HitRegion> {
        let corner = screen.corner(self.at(0.0, 0.0, Anchor::BottomLeft), Vec2::ZERO);
        let point = (pixel - corner) / screen.unit;
        if !(point.cmpge(Vec2::ZERO).all() && point.cmplt(self.size).all()) {
            return None;
        }
        if point.y < PADDING {
            return Some(HitRegion::Below);
        }
        let from_bottom = ((point.y - PADDING) / ROW) as usize;
        let Some(row) = self.rows.checked_sub(from_bottom + 1) else {
            return Some(HitRegion::Above);
        };
        // The left half of the value, and as far past its arrow as the right half reaches.
        let previous = 2.0 * self.value_x() - self.size.x..self.value_x();
        Some(if previous.contains(&point.x) {
            HitRegion::Previous(row)
        } else {
            HitRegion::Row(row)
        })
    }
}

/// The tallest that a thing at this place can be, and still be whole on the smallest screen.
fn height_at(place: Place) -> f32 {
    let y = MIN_SCREEN.y * place.anchor.share().y + place.offset.y;
    let below = place.pivot.share().y;
    let fits =
        |room: f32, share: f32| if share > 0.0 { (room - MARGIN) / share } else { f32::INFINITY };
    LARGEST.y.min(fits(y, below)).min(fits(MIN_SCREEN.y - y, 1.0 - below))
}

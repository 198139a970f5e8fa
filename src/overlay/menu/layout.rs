//! A menu's layout, in units from its bottom left. Painting and hit testing share it.

use super::Menu;
use super::item::Widget;
use crate::Vec2;
use crate::overlay::place::{Anchor, MIN_SCREEN, Place, ScreenMetrics};

/// From the menu's side to its text.
const INDENT: f32 = 14.0;
/// Above the rows and below them. The arrows of a menu that scrolls lie there.
pub(super) const PADDING: f32 = 9.0;
const MIN_WIDTH: f32 = 154.0;
/// What a menu leaves free at the edges of the smallest screen, which its shadow needs.
const MARGIN: f32 = 4.0;
const LARGEST: Vec2 = Vec2::new(MIN_SCREEN.x - 2.0 * MARGIN, MIN_SCREEN.y - 2.0 * MARGIN);
/// What a choice's arrow takes, with its space.
pub(super) const ARROW: f32 = 16.0;
/// Between a label and its value.
const GAP: f32 = 16.0;
pub(super) const TOGGLE: Vec2 = Vec2::new(24.0, 11.0);
const SLIDER: f32 = 88.0;
/// Each control's name fits in the room of this one, so that a menu keeps its size.
const LONGEST_CONTROL: &str = "Right stick ▶";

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
    /// Whether the title fits in its own font.
    pub has_large_title: bool,
    pub row_height: f32,
    /// What the theme adds on every side.
    pub inset: f32,
    /// The first item that is shown, and how many are.
    pub top: usize,
    pub rows: usize,
    /// The width between the indents.
    pub room: f32,
    /// What a label and its value may take. `None` if there are only buttons.
    pub columns: Option<(f32, f32)>,
}

impl Layout {
    pub fn of<Id>(menu: &Menu<Id>) -> Self {
        let (typeface, inset) = (menu.theme.row_style().typeface(), menu.theme.padding);
        let (mut button, mut columns) = (0.0f32, None::<(f32, f32)>);
        for item in &menu.items {
            let value = match &item.widget {
                Widget::Button => {
                    button = button.max(item.label.width);
                    continue;
                }
                Widget::Choice { values, .. } => {
                    values.iter().fold(0.0, |most, it| it.width.max(most)) + 2.0 * ARROW
                }
                Widget::Toggle(_) => TOGGLE.x,
                Widget::Slider(_) => SLIDER,
                Widget::Binding(..) => typeface.width(LONGEST_CONTROL).ceil(),
            };
            let (labels, values) = columns.unwrap_or_default();
            columns = Some((labels.max(item.label.width), values.max(value)));
        }
        // Where the two do not fit, each gets at least half of the room.
        let most = LARGEST.x - 2.0 * (INDENT + inset);
        let columns = columns.map(|(label, value)| {
            let value = value.min(most - GAP - label.min(((most - GAP) / 2.0 - ARROW).floor()));
            (label.min(most - GAP - value), value)
        });
        let has_large_title = menu.title_width <= most;
        let title = if has_large_title { menu.title_width } else { menu.title.width };
        let room = most
            .min(button.max(title).max(columns.map_or(0.0, |(label, value)| label + GAP + value)));

        let height = |line: f32, space: f32| (line + space).ceil().min(LARGEST.y / 3.0);
        let title_height = height(menu.theme.title_style().typeface().line_metrics()[1], 10.0);
        let header = if menu.title.text.is_empty() { 0.0 } else { title_height };
        let (row_height, frame) =
            (height(typeface.line_metrics()[1], 8.0), header + 2.0 * (PADDING + inset));
        let rows =
            (((height_at(menu.place) - frame) / row_height) as usize).max(1).min(menu.items.len());
        let top = menu.top.min(menu.items.len() - rows);
        Self {
            place: menu.place,
            size: Vec2::new(
                MIN_WIDTH.max(room + 2.0 * INDENT) + 2.0 * inset,
                frame + rows as f32 * row_height,
            ),
            header,
            has_large_title,
            row_height,
            inset,
            top: top.clamp(menu.focus.saturating_sub(rows.saturating_sub(1)), menu.focus),
            rows,
            room,
            columns,
        }
    }

    pub fn at(&self, x: f32, y: f32, pivot: Anchor) -> Place {
        self.place.within(self.size, Vec2::new(x, y), pivot)
    }

    /// The bottom edge of a row.
    pub fn row_y(&self, row: usize) -> f32 {
        self.inset + PADDING + (self.rows - 1 - row) as f32 * self.row_height
    }

    /// The left edge of the labels.
    pub fn label_x(&self) -> f32 {
        self.inset + INDENT
    }

    pub fn value_width(&self) -> f32 {
        self.columns.map_or(0.0, |(_, value)| value)
    }

    /// The middle of the values.
    pub fn value_x(&self) -> f32 {
        self.size.x - self.label_x() - self.value_width() / 2.0
    }

    fn point_at(&self, pixel: Vec2, screen: ScreenMetrics) -> Vec2 {
        (pixel - screen.corner(self.at(0.0, 0.0, Anchor::BottomLeft), Vec2::ZERO)) / screen.unit
    }

    /// How far along a slider a pixel is. It is from 0 to 1 over the slider itself.
    pub fn slider_share(&self, pixel: Vec2, screen: ScreenMetrics) -> f32 {
        (self.point_at(pixel, screen).x - self.value_x()) / self.value_width() + 0.5
    }

    pub fn hit_test(&self, pixel: Vec2, screen: ScreenMetrics) -> Option<HitRegion> {
        let point = self.point_at(pixel, screen);
        if !(point.cmpge(Vec2::ZERO).all() && point.cmplt(self.size).all()) {
            return None;
        }
        if point.y < self.inset + PADDING {
            return Some(HitRegion::Below);
        }
        let from_bottom = ((point.y - self.inset - PADDING) / self.row_height) as usize;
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

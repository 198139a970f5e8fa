//! The look of a menu, from panels and text.

use super::layout::{ARROW_COLUMNS, INDENT, Layout, PADDING, ROW};
use super::{Item, Line, Menu};
use crate::overlay::font::ADVANCE;
use crate::overlay::{Anchor, Overlay, Panel, TextStyle};
use crate::{Color, Vec2};
use std::fmt::{self, Display};

const NIGHT: Color = Color::hex(0x10141f);
const EDGE: Color = Color::hex(0x4a5570);
const LABEL: Color = Color::hex(0xe6eaf2);
const MUTED: Color = Color::hex(0x8490ab);
/// From the menu's side to the bar of the focus.
const BAR_INDENT: f32 = 6.0;
const SHADOW_OFFSET: f32 = 3.0;

impl<Id> Menu<Id> {
    pub(in crate::overlay) fn paint(&self, overlay: &mut Overlay) {
        let layout = Layout::of(self);
        let Layout { size, header, top, rows, .. } = layout;
        let mut panel = |x, y, panel| overlay.panel(layout.at(x, y, Anchor::BottomLeft), panel);
        let shade = |width, height| Panel::new(Vec2::new(width, height), NIGHT.with_alpha(0.35));
        // Only what shows of the shadow, since blending is what a small GPU pays for.
        panel(SHADOW_OFFSET, -SHADOW_OFFSET, shade(size.x, SHADOW_OFFSET));
        panel(size.x, 0.0, shade(SHADOW_OFFSET, size.y - SHADOW_OFFSET));
        panel(0.0, 0.0, Panel::new(size, NIGHT.with_alpha(0.86)).with_border(1.0, EDGE));
        if rows > 0 {
            let bar = Vec2::new(size.x - 2.0 * BAR_INDENT, ROW - 2.0);
            panel(BAR_INDENT, layout.row_y(self.focus - top) + 1.0, Panel::new(bar, self.accent));
        }
        let (middle, header_bottom) = (size.x / 2.0, size.y - header);
        if header > 0.0 {
            let band = Vec2::new(size.x - 2.0, header - 1.0);
            panel(1.0, header_bottom, Panel::new(band, EDGE.with_alpha(0.3)));
            panel(1.0, header_bottom, Panel::new(band.with_y(1.0), self.accent));
            let style = TextStyle::new().with_size(layout.title_size).with_shadow();
            let place = layout.at(middle, header_bottom + header / 2.0, Anchor::Center);
            overlay.text(place, style, self.title.ellipsized(layout.columns));
        }
        for (row, item) in self.items[top..top + rows].iter().enumerate() {
            self.paint_item(item, row, &layout, overlay);
        }
        let style = TextStyle::new().with_color(self.accent);
        if top > 0 {
            overlay.text(
                layout.at(middle, header_bottom - PADDING / 2.0 - 1.0, Anchor::Center),
                style,
                '▲',
            );
        }
        if top + rows < self.items.len() {
            overlay.text(layout.at(middle, PADDING / 2.0 + 1.0, Anchor::Center), style, '▼');
        }
    }

    fn paint_item(&self, item: &Item<Id>, row: usize, layout: &Layout, overlay: &mut Overlay) {
        let has_focus = layout.top + row == self.focus;
        let style = |color| TextStyle::new().with_color(if has_focus { NIGHT } else { color });
        let at = |x, pivot| layout.at(x, layout.row_y(row) + ROW / 2.0, pivot);
        let label = |place, columns, overlay: &mut Overlay| {
            overlay.text(place, style(LABEL), item.label.ellipsized(columns));
        };
        let Some((label_columns, value_columns)) = layout.choice_columns else {
            return label(at(layout.size.x / 2.0, Anchor::Center), layout.columns, overlay);
        };
        let Some(choice) = &item.choice else {
            return label(at(INDENT, Anchor::Left), layout.columns, overlay);
        };
        label(at(INDENT, Anchor::Left), label_columns, overlay);
        let middle = layout.value_x();
        if let Some(value) = choice.values.get(choice.index) {
            overlay.text(
                at(middle, Anchor::Center),
                style(self.accent),
                value.ellipsized(value_columns),
            );
        }
        if choice.values.len() > 1 {
            let reach = (value_columns + ARROW_COLUMNS) as f32 * ADVANCE.x / 2.0;
            overlay.text(at(middle - reach, Anchor::Left), style(MUTED), '◀');
            overlay.text(at(middle + reach, Anchor::Right), style(MUTED), '▶');
        }
    }
}

impl Line {
    /// At most this many characters, of which the last are dots if some are left out.
    fn ellipsized(&self, columns: usize) -> impl Display {
        fmt::from_fn(move |f| {
            if self.characters <= columns {
                f.write_str(&self.text)
            } else {
                write!(f, "{:.*}..", columns.saturating_sub(2), self.text)
            }
        })
    }
}

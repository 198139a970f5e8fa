//! Draws a menu with the overlay's panels, sprites and text.

use super::Menu;
use super::item::{Item, Line, Widget};
use super::layout::{ARROW, Layout, PADDING, TOGGLE};
use crate::overlay::{Anchor, FontStyle, Overlay, Panel};
use crate::{Color, Vec2};
use std::fmt::{self, Display};

/// From the menu's side to the bar of the focus.
const BAR_INDENT: f32 = 6.0;
const SHADOW_OFFSET: f32 = 3.0;
const DISABLED_ALPHA: f32 = 0.35;
const KNOB: Vec2 = Vec2::new(5.0, 11.0);

impl<Id> Menu<Id> {
    pub(in crate::overlay) fn paint(&self, overlay: &mut Overlay) {
        let (layout, theme) = (Layout::of(self), &self.theme);
        let Layout { size, header, inset, top, rows, .. } = layout;
        self.paint_panels(&layout, overlay);
        let (middle, header_bottom) = (size.x / 2.0, size.y - inset - header);
        if header > 0.0 {
            let style =
                if layout.has_large_title { theme.title_style() } else { theme.row_style() };
            let is_light = theme.text.r + theme.text.g + theme.text.b > 1.5;
            let style = theme.outlined(
                if is_light { style.with_shadow() } else { style }.with_color(theme.title),
            );
            let place = layout.at(middle, header_bottom + header / 2.0, Anchor::Center);
            let room = if layout.has_large_title { f32::INFINITY } else { layout.room };
            overlay.text(place, style, self.title.ellipsized(style, room));
        }
        for (row, item) in self.items[top..top + rows].iter().enumerate() {
            self.paint_item(item, row, &layout, overlay);
        }
        // In the built-in font, which fits the padding.
        let style = FontStyle::new().with_color(theme.accent);
        if top > 0 {
            overlay.text(
                layout.at(middle, header_bottom - PADDING / 2.0 - 1.0, Anchor::Center),
                style,
                '▲',
            );
        }
        if top + rows < self.items.len() {
            overlay.text(
                layout.at(middle, inset + PADDING / 2.0 + 1.0, Anchor::Center),
                style,
                '▼',
            );
        }
    }

    /// Sprites come before all that the glyph atlas draws, to take fewer draw calls.
    fn paint_panels(&self, layout: &Layout, overlay: &mut Overlay) {
        let (&Layout { size, header, inset, .. }, theme) = (layout, &self.theme);
        let at = |x, y| layout.at(x, y, Anchor::BottomLeft);
        if let Some(sprite) = &theme.panel {
            overlay.sprite(at(0.0, 0.0), &sprite.clone().with_size(size));
        } else {
            let shade = |width, height| {
                Panel::new(
                    Vec2::new(width, height),
                    Color::BLACK.with_alpha(0.4 * theme.background.a),
                )
            };
            // Only what shows of the shadow, since blending is what a small GPU pays for.
            overlay.panel(at(SHADOW_OFFSET, -SHADOW_OFFSET), shade(size.x, SHADOW_OFFSET));
            overlay.panel(at(size.x, 0.0), shade(SHADOW_OFFSET, size.y - SHADOW_OFFSET));
            overlay.panel(
                at(0.0, 0.0),
                Panel::new(size, theme.background).with_border(1.0, theme.border),
            );
            if header > 0.0 {
                let (band, place) = (
                    Vec2::new(size.x - 2.0, header + inset - 1.0),
                    at(1.0, size.y - inset - header),
                );
                overlay.panel(place, Panel::new(band, faded(theme.border, 0.3)));
                overlay.panel(place, Panel::new(band.with_y(1.0), theme.accent));
            }
        }
        if self.items.get(self.focus).is_some_and(|item| item.is_enabled) {
            let place = at(inset + BAR_INDENT, layout.row_y(self.focus - layout.top) + 1.0);
            let bar = Vec2::new(size.x - 2.0 * (inset + BAR_INDENT), layout.row_height - 2.0);
            match &theme.focus_bar {
                Some(sprite) => overlay.sprite(place, &sprite.clone().with_size(bar)),
                None => overlay.panel(place, Panel::new(bar, theme.accent)),
            }
        }
    }

    fn paint_item(&self, item: &Item<Id>, row: usize, layout: &Layout, overlay: &mut Overlay) {
        let (theme, has_focus) = (&self.theme, layout.top + row == self.focus && item.is_enabled);
        let [text, accent, muted] = match (has_focus, item.is_enabled) {
            (true, _) => [theme.focused_text, theme.focused_text, faded(theme.focused_text, 0.55)],
            (_, true) => [theme.text, theme.accent, faded(theme.text, 0.55)],
            _ => [faded(theme.text, DISABLED_ALPHA); 3],
        };
        let style = |color| {
            let style = theme.row_style().with_color(color);
            if has_focus || !item.is_enabled { style } else { theme.outlined(style) }
        };
        let at = |x, pivot| layout.at(x, layout.row_y(row) + layout.row_height / 2.0, pivot);
        let (place, room) = match (layout.columns, &item.widget) {
            (None, _) => (at(layout.size.x / 2.0, Anchor::Center), layout.room),
            (_, Widget::Button) => (at(layout.label_x(), Anchor::Left), layout.room),
            (Some((room, _)), _) => (at(layout.label_x(), Anchor::Left), room),
        };
        overlay.text(place, style(text), item.label.ellipsized(style(text), room));
        let (middle, width) = (layout.value_x(), layout.value_width());
        let (left, center) = (middle - width / 2.0, at(middle, Anchor::Center));
        match &item.widget {
            Widget::Button => {}
            Widget::Choice { values, index } => {
                if let Some(value) = values.get(*index) {
                    overlay.text(
                        center,
                        style(accent),
                        value.ellipsized(style(accent), width - 2.0 * ARROW),
                    );
                }
                if values.len() > 1 {
                    overlay.text(at(left, Anchor::Left), style(muted), '◀');
                    overlay.text(at(left + width, Anchor::Right), style(muted), '▶');
                }
            }
            Widget::Toggle(is_on) => {
                let (color, side) = if *is_on { (accent, 1.0) } else { (muted, -1.0) };
                let filling = faded(color, if *is_on { 0.35 } else { 0.0 });
                overlay.panel(center, Panel::new(TOGGLE, filling).with_border(1.0, color));
                let knob = Vec2::new(TOGGLE.x / 2.0 - 2.0, TOGGLE.y - 4.0);
                overlay.panel(
                    at(middle + side * knob.x / 2.0, Anchor::Center),
                    Panel::new(knob, color),
                );
            }
            Widget::Slider(slider) => {
                let filled = (slider.share() * (width - KNOB.x)).round();
                overlay.panel(
                    at(left, Anchor::Left),
                    Panel::new(Vec2::new(width, 3.0), faded(muted, 0.6)),
                );
                overlay.panel(at(left, Anchor::Left), Panel::new(Vec2::new(filled, 3.0), accent));
                overlay.panel(at(left + filled, Anchor::Left), Panel::new(KNOB, text));
            }
            Widget::Binding(action, side) => {
                match (self.waiting.filter(|_| has_focus), action.control(*side, self.shows_pad)) {
                    (Some(seconds), _) => {
                        overlay.text(center, style(accent), format_args!("? {}", seconds.ceil()))
                    }
                    (None, Some(control)) => overlay.text(center, style(accent), control.prompt()),
                    (None, None) => overlay.text(center, style(muted), '–'),
                }
            }
        }
    }
}

fn faded(color: Color, by: f32) -> Color {
    color.with_alpha(color.a * by)
}

impl Line {
    /// As much as fits in a width, and then dots if some is left out.
    fn ellipsized(&self, style: FontStyle, width: f32) -> impl Display {
        let typeface = style.typeface();
        let cut =
            (self.width > width).then(|| typeface.fit(&self.text, width - typeface.width("..")));
        fmt::from_fn(move |f| match cut {
            Some(end) => write!(f, "{}..", &self.text[..end]),
            None => f.write_str(&self.text),
        })
    }
}

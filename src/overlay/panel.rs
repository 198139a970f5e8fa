//! Plain rectangles.

use super::Place;
use super::quads::Quads;
use crate::{Color, Vec2};

/// A filled rectangle, which may be translucent and may have a border.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Panel {
    size: Vec2,
    color: Color,
    border: (f32, Color),
}

impl Panel {
    /// A rectangle of this size in units. One with no width or height shows nothing.
    pub const fn new(size: Vec2, color: Color) -> Self {
        Self { size, color, border: (0.0, color) }
    }

    /// Gives it a border this many units wide, inside its size and in place of its filling.
    #[must_use]
    pub const fn with_border(self, width: f32, color: Color) -> Self {
        Self { border: (width, color), ..self }
    }

    pub(super) fn lay_out(&self, place: Place, quads: &mut Quads) {
        let (screen, (width, border)) = (quads.screen, self.border);
        let size = (self.size * screen.unit).round();
        let low = screen.corner(place, size);
        let high = low + size;
        let width = (width.max(0.0) * screen.unit).ceil();
        if width * 2.0 >= size.min_element() {
            return quads.add_solid(low, high, border);
        }
        let (inner_low, inner_high) = (low + width, high - width);
        quads.add_solid(inner_low, inner_high, self.color);
        // No two parts overlap, or a translucent border would have darker corners.
        quads.add_solid(low, high.with_y(inner_low.y), border);
        quads.add_solid(low.with_y(inner_high.y), high, border);
        quads.add_solid(inner_low.with_x(low.x), inner_high.with_x(inner_low.x), border);
        quads.add_solid(inner_low.with_x(inner_high.x), inner_high.with_x(high.x), border);
    }
}

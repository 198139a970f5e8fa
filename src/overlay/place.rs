//! Where things go on a screen of any size.

use crate::{Frame, Vec2};

/// In units, no screen of 320x240 pixels or more is smaller than this.
pub(super) const MIN_SCREEN: Vec2 = Vec2::new(320.0, 240.0);

/// One of nine points of the screen, or of a thing on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Anchor {
    /// The top left corner.
    TopLeft,
    /// The middle of the top edge.
    Top,
    /// The top right corner.
    TopRight,
    /// The middle of the left edge.
    Left,
    /// The middle.
    Center,
    /// The middle of the right edge.
    Right,
    /// The bottom left corner.
    BottomLeft,
    /// The middle of the bottom edge.
    Bottom,
    /// The bottom right corner.
    BottomRight,
}

impl Anchor {
    /// The place that is this many units to the right of the anchor, and this many above it.
    pub const fn offset(self, x: f32, y: f32) -> Place {
        Place { anchor: self, offset: Vec2::new(x, y), pivot: self }
    }

    /// From 0 to 1, from the bottom left.
    pub(super) fn share(self) -> Vec2 {
        let (row, column) = (self as u8 / 3, self as u8 % 3);
        Vec2::new(column.into(), (2 - row).into()) / 2.0
    }
}

/// A point of the screen, and the pivot: the point of a thing that goes there. The pivot starts as
/// the anchor, so what is placed at [`Anchor::TopRight`] fits into that corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub(super) anchor: Anchor,
    pub(super) offset: Vec2,
    pub(super) pivot: Anchor,
}

impl Place {
    /// Sets which point of the thing goes to this place. A sprite turns around it.
    #[must_use]
    pub const fn with_pivot(self, pivot: Anchor) -> Self {
        Self { pivot, ..self }
    }

    /// The place at a point of a box of this size that is placed here, counted from its bottom left.
    pub(super) fn within(self, size: Vec2, point: Vec2, pivot: Anchor) -> Self {
        Self { offset: (self.offset - size * self.pivot.share()).round() + point, pivot, ..self }
    }
}

impl From<Anchor> for Place {
    fn from(anchor: Anchor) -> Self {
        anchor.offset(0.0, 0.0)
    }
}

/// The upright screen. Both fields are in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ScreenMetrics {
    pub size: Vec2,
    pub unit: f32,
}

impl ScreenMetrics {
    pub fn new(size: Vec2) -> Self {
        Self { size, unit: (size / MIN_SCREEN).min_element().floor().max(1.0) }
    }

    pub fn of(frame: &Frame) -> Self {
        Self::new(frame.size())
    }

    /// The pixel of the bottom left corner of a thing whose size is in pixels. It is a whole one,
    /// which keeps text crisp.
    pub fn corner(self, place: Place, size: Vec2) -> Vec2 {
        let point = self.size * place.anchor.share() + place.offset * self.unit;
        (point - size * place.pivot.share() + 0.5).floor()
    }
}

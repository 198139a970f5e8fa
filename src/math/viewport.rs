//! Rectangles of pixels.

use glam::{IVec2, UVec2, Vec2};

/// A rectangle of the screen or of a texture, in pixels from its bottom left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Viewport {
    origin: IVec2,
    size: UVec2,
}

impl Viewport {
    /// The rectangle whose bottom left corner is `(x, y)`.
    pub fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        Self { origin: IVec2::new(x, y), size: UVec2::new(width, height) }
    }

    pub(crate) fn whole(size: UVec2) -> Self {
        Self { origin: IVec2::ZERO, size }
    }

    /// The bottom left corner.
    pub fn origin(&self) -> IVec2 {
        self.origin
    }

    /// The width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Whether a point, such as the mouse's, is inside.
    pub fn contains(&self, point: Vec2) -> bool {
        let within = point - self.origin.as_vec2();
        within.cmpge(Vec2::ZERO).all() && within.cmplt(self.size.as_vec2()).all()
    }
}

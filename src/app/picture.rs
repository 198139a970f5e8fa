//! What a frame has drawn, for a test to look at.

use crate::{Color, UVec2};
use image::RgbImage;
use std::fmt;

/// The pixels of the screen, from [`Frame::picture`](crate::Frame::picture).
#[derive(Clone, PartialEq, Eq)]
pub struct Picture(pub(super) RgbImage);

impl Picture {
    /// Its width and height.
    pub fn size(&self) -> UVec2 {
        self.0.dimensions().into()
    }

    /// The pixel that is so far from the bottom left, or `None` outside the picture.
    pub fn color(&self, x: u32, y: u32) -> Option<Color> {
        let pixel = self.0.get_pixel_checked(x, (self.0.height() - 1).checked_sub(y)?)?;
        let [r, g, b] = pixel.0.map(|level| f32::from(level) / 255.0);
        Some(Color::rgb(r, g, b))
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Picture").field("size", &self.size()).finish_non_exhaustive()
    }
}

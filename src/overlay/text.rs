//! How text looks, and its layout.

use super::Place;
use super::font::{self, ADVANCE, Face, MARGIN};
use super::quads::{Quads, corners};
use crate::{Color, Vec2};
use std::fmt::{self, Display, Write};

/// Far more than a screen holds.
const MAX_BYTES: usize = 64 * 1024;

/// How the lines of a text line up with each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Align {
    /// By their starts.
    Left,
    /// By their middles.
    Center,
    /// By their ends.
    Right,
}

/// The look of text. At size 1, each character takes 8 by 13 units.
///
/// ```
/// use palmlight::{Vec2, overlay::TextStyle};
///
/// assert_eq!(TextStyle::new().with_size(2).measure("Lap\n1"), Vec2::new(48.0, 52.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextStyle {
    color: Color,
    size: u32,
    align: Option<Align>,
    face: Face,
}

impl TextStyle {
    /// White, at size 1 and with no shadow. Lines line up on the side of their place's pivot.
    pub const fn new() -> Self {
        Self { color: Color::WHITE, size: 1, align: None, face: Face::Plain }
    }

    /// Sets the colour.
    #[must_use]
    pub const fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets how many units wide each pixel of the font is. Zero shows nothing.
    #[must_use]
    pub const fn with_size(self, size: u32) -> Self {
        Self { size, ..self }
    }

    /// Sets how lines line up with each other. The place's pivot still places them as a whole.
    #[must_use]
    pub const fn with_align(self, align: Align) -> Self {
        Self { align: Some(align), ..self }
    }

    /// Adds a dark drop shadow, so that light text can be read over a light picture.
    #[must_use]
    pub const fn with_shadow(self) -> Self {
        Self { face: Face::Shadowed, ..self }
    }

    /// The width and height of a text in units, without its shadow.
    pub fn measure(&self, text: impl Display) -> Vec2 {
        let mut extent = TextExtent::default();
        write_limited(&text, |piece| extent.add(piece));
        extent.characters() * ADVANCE * self.size as f32
    }

    pub(super) fn lay_out(&self, place: Place, text: &str, quads: &mut Quads) {
        let (screen, mut extent) = (quads.screen, TextExtent::default());
        extent.add(text);
        let texel = screen.unit * self.size as f32;
        let (advance, block) = (ADVANCE * texel, extent.characters() * ADVANCE * texel);
        let patch_size = (ADVANCE + 2.0 * MARGIN) * texel;
        let share = match self.align {
            None => place.pivot.share().x,
            Some(Align::Left) => 0.0,
            Some(Align::Center) => 0.5,
            Some(Align::Right) => 1.0,
        };
        let corner = screen.corner(place, block) - MARGIN * texel;
        let mut pen = corner + Vec2::Y * block.y;
        for line in text.split('\n') {
            pen.y -= advance.y;
            if !(pen.y < screen.size.y && pen.y + patch_size.y > 0.0) || self.size == 0 {
                continue;
            }
            let slack = (extent.widest - printed(line).count()) as f32 * advance.x;
            pen.x = corner.x + (slack * share).floor();
            for character in printed(line) {
                if pen.x < screen.size.x
                    && pen.x + patch_size.x > 0.0
                    && let Some(patch) = font::patch(character, self.face)
                {
                    quads.add(corners(pen, pen + patch_size), patch, self.color);
                }
                pen.x += advance.x;
            }
        }
    }
}

impl Default for TextStyle {
    fn default() -> Self {
        Self::new()
    }
}

/// What takes room: not the first half of a DOS line ending, nor a byte order mark.
fn printed(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| !matches!(character, '\r' | '\u{feff}'))
}

/// The size of a text that comes in pieces.
#[derive(Default)]
struct TextExtent {
    widest: usize,
    last_line: usize,
    breaks: usize,
}

impl TextExtent {
    fn add(&mut self, piece: &str) {
        for character in printed(piece) {
            if character == '\n' {
                (self.last_line, self.breaks) = (0, self.breaks + 1);
            } else {
                self.last_line += 1;
                self.widest = self.widest.max(self.last_line);
            }
        }
    }

    fn characters(&self) -> Vec2 {
        Vec2::new(self.widest as f32, self.breaks as f32 + 1.0)
    }
}

/// Hands a text to `sink` in pieces, up to [`MAX_BYTES`].
pub(super) fn write_limited(text: &dyn Display, sink: impl FnMut(&str)) {
    struct Limited<Sink>(Sink, usize);

    impl<Sink: FnMut(&str)> Write for Limited<Sink> {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            let Self(sink, room) = self;
            sink(&piece[..piece.floor_char_boundary(*room)]);
            *room = room.saturating_sub(piece.len());
            if *room == 0 { Err(fmt::Error) } else { Ok(()) }
        }
    }

    // An error only ends the text early.
    let _ = write!(Limited(sink, MAX_BYTES), "{text}");
}

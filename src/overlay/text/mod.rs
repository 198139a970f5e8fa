//! How text looks.

mod bitmap_font;
mod cache;
mod font;
mod layout;
mod mask;
mod shaping;
mod symbols;
#[cfg(test)]
mod tests;
#[cfg(feature = "fonts")]
mod truetype;

use crate::{Color, Vec2};
pub(super) use cache::GlyphCache;
pub use font::Font;
pub(super) use shaping::Typeface;
use std::cell::Cell;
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

/// The look of text in the built-in font. At size 1, each character takes 8 by 13 units.
///
/// ```
/// use palmlight::{Vec2, overlay::TextStyle};
///
/// assert_eq!(TextStyle::new().with_size(2).measure("Lap\n1"), Vec2::new(48.0, 52.0));
/// ```
pub type TextStyle = FontStyle<'static>;

/// The look of text in any font, which it borrows.
///
/// ```no_run
/// use palmlight::{Color, overlay::{Font, TextStyle}};
///
/// let font = Font::load("title.ttf")?;
/// let style = TextStyle::new().with_font(&font, 24.0).with_outline(1.5, Color::BLACK).with_wrap(200.0);
/// assert!(style.measure("Once upon a time, there was a cave").x <= 200.0);
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FontStyle<'a> {
    pub(super) font: Option<&'a Font>,
    pub(super) params: TextParams,
}

/// All of a style but its font.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TextParams {
    color: Color,
    size: u32,
    em: f32,
    align: Option<Align>,
    has_shadow: bool,
    outline: Option<(f32, Color)>,
    wrap: Option<f32>,
}

impl FontStyle<'_> {
    /// White, at size 1 and with no shadow. Lines line up on the side of their place's pivot.
    pub const fn new() -> Self {
        let (color, align, outline, wrap) = (Color::WHITE, None, None, None);
        let params =
            TextParams { color, size: 1, em: 0.0, align, has_shadow: false, outline, wrap };
        Self { font: None, params }
    }

    /// Sets the font, and the height of its em in units: what other programs call the font's size.
    #[must_use]
    pub const fn with_font(mut self, font: &Font, em: f32) -> FontStyle<'_> {
        self.params.em = em;
        FontStyle { font: Some(font), params: self.params }
    }

    /// Sets the colour.
    #[must_use]
    pub const fn with_color(mut self, color: Color) -> Self {
        self.params.color = color;
        self
    }

    /// Makes it so many times as large: a pixel of the built-in font is that many units wide. Zero
    /// shows nothing.
    #[must_use]
    pub const fn with_size(mut self, size: u32) -> Self {
        self.params.size = size;
        self
    }

    /// Sets how lines line up with each other. The place's pivot still places them as a whole.
    #[must_use]
    pub const fn with_align(mut self, align: Align) -> Self {
        self.params.align = Some(align);
        self
    }

    /// Adds a dark drop shadow, so that light text can be read over a light picture.
    #[must_use]
    pub const fn with_shadow(mut self) -> Self {
        self.params.has_shadow = true;
        self
    }

    /// Adds an outline this many units wide, around the letters. It fades as their colour does.
    #[must_use]
    pub const fn with_outline(mut self, width: f32, color: Color) -> Self {
        self.params.outline = Some((width, color));
        self
    }

    /// Breaks lines that are wider than this many units, where Unicode allows. A wider word is split.
    #[must_use]
    pub const fn with_wrap(mut self, width: f32) -> Self {
        self.params.wrap = Some(width);
        self
    }

    /// The width and height of a text in units, without its shadow and its outline.
    pub fn measure(&self, text: impl Display) -> Vec2 {
        thread_local!(static SCRATCH: Cell<String> = const { Cell::new(String::new()) });
        let mut whole = SCRATCH.take();
        whole.clear();
        whole.reserve(256);
        write_limited(&text, &mut whole);
        let size = self.typeface().block(&whole, self.params.wrap);
        SCRATCH.set(whole);
        size
    }
}

impl<'a> FontStyle<'a> {
    pub(super) fn typeface(&self) -> Typeface<'a> {
        let size = self.params.size as f32;
        match self.font {
            Some(font) => Typeface::Scalable { font, em: self.params.em.max(0.0) * size },
            None => Typeface::Bitmap { texel: size },
        }
    }
}

impl Default for FontStyle<'_> {
    fn default() -> Self {
        Self::new()
    }
}

/// Appends a text, up to [`MAX_BYTES`] of it.
pub(super) fn write_limited(text: &dyn Display, out: &mut String) {
    struct Limited<'a>(&'a mut String, usize);

    impl Write for Limited<'_> {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            let Self(out, room) = self;
            out.push_str(&piece[..piece.floor_char_boundary(*room)]);
            *room = room.saturating_sub(piece.len());
            if *room == 0 { Err(fmt::Error) } else { Ok(()) }
        }
    }

    // An error only says that the text was cut off.
    let _ = write!(Limited(out, MAX_BYTES), "{text}");
}

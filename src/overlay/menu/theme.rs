//! How a menu looks.

use crate::Color;
use crate::overlay::{Font, FontStyle, Sprite};

/// The fonts, colours and panels of a [`Menu`](super::Menu). Cloning one is cheap.
///
/// ```no_run
/// use palmlight::overlay::{Font, Menu, Sprite, Theme};
/// use palmlight::{Color, Texture};
///
/// let wood = Sprite::new(&Texture::load("wood.png")?).with_nine_slice(8, 8, 8, 8);
/// let theme = Theme::new().with_font(&Font::load("menu.ttf")?, 14.0).with_panel(&wood).with_accent(Color::CYAN);
/// let menu = Menu::new("Paused").with_theme(&theme).with_button((), "Resume");
/// # Ok::<(), palmlight::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Theme {
    font: Option<(Font, f32)>,
    title_font: Option<(Font, f32)>,
    outline: Option<(f32, Color)>,
    pub(super) accent: Color,
    pub(super) background: Color,
    pub(super) border: Color,
    pub(super) title: Color,
    pub(super) text: Color,
    pub(super) focused_text: Color,
    pub(super) panel: Option<Sprite>,
    pub(super) focus_bar: Option<Sprite>,
    pub(super) padding: f32,
}

impl Theme {
    /// Light text in the built-in font, on dark blue, with a yellow accent.
    pub fn new() -> Self {
        Self {
            font: None,
            title_font: None,
            outline: None,
            accent: Color::hex(0xffc233),
            background: Color::hex(0x10141f).with_alpha(0.86),
            border: Color::hex(0x4a5570),
            title: Color::WHITE,
            text: Color::hex(0xe6eaf2),
            focused_text: Color::hex(0x10141f),
            panel: None,
            focus_bar: None,
            padding: 0.0,
        }
    }

    /// Sets the font of the rows, and its em in units. The title is twice that, unless it has its own.
    #[must_use]
    pub fn with_font(self, font: &Font, em: f32) -> Self {
        Self { font: Some((font.clone(), em)), ..self }
    }

    /// Sets the font of the title, and its em in units. A title that is too wide gets the rows' font.
    #[must_use]
    pub fn with_title_font(self, font: &Font, em: f32) -> Self {
        Self { title_font: Some((font.clone(), em)), ..self }
    }

    /// Outlines all text but that of the focused row, this many units wide.
    #[must_use]
    pub fn with_outline(self, width: f32, color: Color) -> Self {
        Self { outline: Some((width, color)), ..self }
    }

    /// Sets the colour of the focus, of values and of the trim.
    #[must_use]
    pub fn with_accent(self, accent: Color) -> Self {
        Self { accent, ..self }
    }

    /// Sets the colours of the plain panel: its filling, and its border.
    #[must_use]
    pub fn with_background(self, background: Color, border: Color) -> Self {
        Self { background, border, ..self }
    }

    /// Sets the colour of text, and that of text on the focus. A disabled row is a faint one.
    #[must_use]
    pub fn with_text_colors(self, text: Color, focused_text: Color) -> Self {
        Self { title: text, text, focused_text, ..self }
    }

    /// Stretches a sprite, usually a nine-slice one, behind the menu, in place of the plain panel.
    #[must_use]
    pub fn with_panel(self, panel: &Sprite) -> Self {
        Self { panel: Some(panel.clone()), ..self }
    }

    /// Stretches a sprite behind the focused row, in place of the plain bar.
    #[must_use]
    pub fn with_focus_bar(self, bar: &Sprite) -> Self {
        Self { focus_bar: Some(bar.clone()), ..self }
    }

    /// Leaves this many more units, up to 40, between the panel's edge and what it holds.
    #[must_use]
    pub fn with_padding(self, padding: f32) -> Self {
        Self { padding: 40f32.min(padding.max(0.0)).round(), ..self }
    }

    pub(super) fn row_style(&self) -> FontStyle<'_> {
        self.font
            .as_ref()
            .map_or(FontStyle::new(), |(font, em)| FontStyle::new().with_font(font, *em))
    }

    pub(super) fn title_style(&self) -> FontStyle<'_> {
        match &self.title_font {
            Some((font, em)) => FontStyle::new().with_font(font, *em),
            None => self.row_style().with_size(2),
        }
    }

    pub(super) fn outlined<'a>(&self, style: FontStyle<'a>) -> FontStyle<'a> {
        self.outline.map_or(style, |(width, color)| style.with_outline(width, color))
    }
}

impl Default for Theme {
    fn default() -> Self {
        Self::new()
    }
}

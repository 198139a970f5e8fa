//! Turns characters into glyphs on a line, with kerning and fallbacks, and breaks lines.

use super::font::{Face, Font};
use super::{bitmap_font, symbols};
use glam::Vec2;

const SOFT_HYPHEN: char = '\u{ad}';

/// A line's characters as they are drawn: a soft hyphen shows only where the line was broken.
pub(super) fn characters(line: &str) -> impl Iterator<Item = char> {
    line.chars().chain(line.ends_with(SOFT_HYPHEN).then_some('-'))
}

/// A font at a size. All lengths are in units.
#[derive(Clone, Copy)]
pub(in crate::overlay) enum Typeface<'a> {
    Bitmap { texel: f32 },
    Scalable { font: &'a Font, em: f32 },
}

#[derive(Clone, Copy)]
pub(super) enum Glyph<'a> {
    Bitmap(char),
    Symbol(char),
    Outline(&'a dyn Face, u16),
}

pub(super) struct Shaper<'a> {
    typeface: Typeface<'a>,
    pub pen: f32,
    last: Option<(&'a dyn Face, u16)>,
}

impl<'a> Shaper<'a> {
    /// Moves the pen past a character. Gives its glyph and where that starts, unless it is blank.
    #[inline]
    pub fn advance(&mut self, character: char) -> Option<(Glyph<'a>, f32)> {
        let character = match character {
            '\r'
            | SOFT_HYPHEN
            | '\u{200b}'..='\u{200f}'
            | '\u{2060}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}' => {
                return None;
            }
            '\t' | '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' => ' ',
            other => other,
        };
        let scalable = match self.typeface {
            Typeface::Scalable { font, em } => self.find(font, em, character),
            Typeface::Bitmap { .. } => None,
        };
        let (glyph, advance) = scalable.unwrap_or_else(|| {
            (
                Glyph::Bitmap(character),
                bitmap_font::advance(character) as f32 * self.typeface.texel(),
            )
        });
        let start = self.pen;
        self.pen += advance;
        (character != ' ').then_some((glyph, start))
    }

    fn find(&mut self, font: &'a Font, em: f32, character: char) -> Option<(Glyph<'a>, f32)> {
        let last = self.last.take();
        let found = font.faces.iter().find_map(|face| Some((&**face, face.glyph(character)?)));
        let Some((face, (glyph, advance))) = found else {
            return Some((Glyph::Symbol(character), symbols::advance(character)? * em));
        };
        if let Some((_, left)) = last.filter(|(other, _)| other.id() == face.id()) {
            self.pen += face.kerning(left, glyph) * em;
        }
        self.last = Some((face, glyph));
        Some((Glyph::Outline(face, glyph), advance * em))
    }
}

impl<'a> Typeface<'a> {
    pub(super) fn shaper(self) -> Shaper<'a> {
        Shaper { typeface: self, pen: 0.0, last: None }
    }

    /// The side of a pixel of the built-in font.
    pub(super) fn texel(self) -> f32 {
        match self {
            Self::Bitmap { texel } => texel,
            Self::Scalable { em, .. } => (em / bitmap_font::HEIGHT as f32).round().max(1.0),
        }
    }

    /// From the top of a line to its baseline, and to the top of the next.
    pub fn line_metrics(self) -> [f32; 2] {
        match self {
            Self::Bitmap { texel } => {
                [bitmap_font::ASCENT, bitmap_font::HEIGHT].map(|it| it as f32 * texel)
            }
            Self::Scalable { font, em } => font.faces[0].line_metrics().map(|it| it * em),
        }
    }

    pub fn width(self, line: &str) -> f32 {
        let mut shaper = self.shaper();
        characters(line).for_each(|character| _ = shaper.advance(character));
        shaper.pen
    }

    /// How many bytes of a line fit in a width.
    pub fn fit(self, line: &str, width: f32) -> usize {
        let mut shaper = self.shaper();
        let overflows = |character| {
            shaper.advance(character);
            shaper.pen > width
        };
        line.find(overflows).unwrap_or(line.len())
    }

    pub(super) fn block(self, text: &str, wrap: Option<f32>) -> Vec2 {
        let lines = self.lines(text, wrap);
        let (widest, count) =
            lines.fold((0.0f32, 0), |(most, n), line| (most.max(self.width(line)), n + 1));
        Vec2::new(widest, count as f32 * self.line_metrics()[1])
    }

    pub(super) fn lines(self, text: &str, wrap: Option<f32>) -> impl Iterator<Item = &str> {
        text.split(['\n', '\u{2028}', '\u{2029}']).flat_map(move |paragraph| {
            let mut rest = Some(paragraph.trim_end_matches(SOFT_HYPHEN));
            std::iter::from_fn(move || {
                let text = rest.take()?;
                let Some(width) = wrap else { return Some(text) };
                let (line, after) = text.split_at(self.break_in(text, width));
                rest = Some(after).filter(|after| !after.is_empty());
                Some(line.trim_end_matches([' ', '\r']))
            })
        })
    }

    fn break_in(self, text: &str, width: f32) -> usize {
        // Spaces may hang past the edge.
        let fitting = self.fit(text, width).max(text.ceil_char_boundary(1));
        let reach = text.len() - text[fitting..].trim_start_matches([' ', '\r']).len();
        // One character more tells whether a line may end at the reach.
        let breaks = unicode_linebreak::linebreaks(&text[..text.ceil_char_boundary(reach + 1)]);
        let has_room = |at| !text[..at].ends_with(SOFT_HYPHEN) || self.width(&text[..at]) <= width;
        breaks.map(|(at, _)| at).filter(|&at| at <= reach && has_room(at)).last().unwrap_or(reach)
    }
}

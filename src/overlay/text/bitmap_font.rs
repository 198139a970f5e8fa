//! The built-in font: X.Org's 8x13 bold, and the glyphs that it lacks.

use super::mask::Mask;
use crate::app::FACE_BUTTON_ICONS;
use embedded_graphics::geometry::Point;
use embedded_graphics::image::{GetPixel, ImageRaw};
use embedded_graphics::mono_font::mapping::StrGlyphMapping;
use embedded_graphics::mono_font::{self, mapping};
use embedded_graphics::pixelcolor::BinaryColor;
use glam::{IVec2, UVec2};

/// In texels, as are the other sizes.
pub(super) const HEIGHT: i32 = 13;
pub(super) const ASCENT: i32 = 11;
const WIDTH: i32 = 8;

macro_rules! pages {
    ($($module:ident $mapping:ident),*) => {
        [$((mono_font::$module::FONT_8X13_BOLD.image, mapping::$mapping)),*]
    };
}

/// Each has sixteen glyphs in a row.
static PAGES: [(ImageRaw<BinaryColor>, StrGlyphMapping); 7] = pages!(
    iso_8859_1 ISO_8859_1, iso_8859_2 ISO_8859_2, iso_8859_5 ISO_8859_5, iso_8859_7 ISO_8859_7,
    iso_8859_9 ISO_8859_9, iso_8859_13 ISO_8859_13, iso_8859_16 ISO_8859_16
);

/// Each with its first row, and then a byte for each row.
const DRAWN: [(char, i32, &[u8]); 16] = [
    ('◀', 3, &[0x08, 0x18, 0x38, 0x78, 0x38, 0x18, 0x08]),
    ('▶', 3, &[0x20, 0x30, 0x38, 0x3c, 0x38, 0x30, 0x20]),
    ('▲', 4, &[0x10, 0x38, 0x7c, 0xfe]),
    ('▼', 5, &[0xfe, 0x7c, 0x38, 0x10]),
    ('–', 6, &[0xfe]),
    ('—', 6, &[0xff]),
    ('…', 9, &[0xdb, 0xdb]),
    ('•', 4, &[0x18, 0x3c, 0x3c, 0x18]),
    ('‹', 4, &[0x0c, 0x18, 0x30, 0x30, 0x18, 0x0c]),
    ('›', 4, &[0x30, 0x18, 0x0c, 0x0c, 0x18, 0x30]),
    ('†', 1, &[0x18, 0x18, 0x7e, 0x18, 0x18, 0x18, 0x18, 0x18, 0x18]),
    ('‡', 1, &[0x18, 0x18, 0x7e, 0x18, 0x18, 0x18, 0x7e, 0x18, 0x18]),
    ('‰', 2, &[0xc4, 0xcc, 0x18, 0x30, 0x60, 0xc0, 0x80, 0x36, 0x36]),
    ('™', 1, &[0xf1, 0x5b, 0x55, 0x51]),
    ('Ґ', 0, &[0x06, 0x06, 0xfe, 0xc0, 0xc0, 0xc0, 0xc0, 0xc0, 0xc0, 0xc0, 0xc0]),
    ('ґ', 3, &[0x06, 0x06, 0x7e, 0x60, 0x60, 0x60, 0x60, 0x60]),
];
const MISSING: (char, i32, &[u8]) =
    ('\0', 2, &[0xfe, 0x82, 0x82, 0x82, 0x82, 0x82, 0x82, 0x82, 0xfe]);

pub(super) fn advance(character: char) -> i32 {
    if character >= FACE_BUTTON_ICONS[0] { 2 * WIDTH } else { WIDTH }
}

/// The mask is a texel larger than the character on every side, to hold a shadow.
pub(super) fn rasterize(character: char, mask: &mut Mask) {
    let size = IVec2::new(advance(character), HEIGHT);
    mask.reset(IVec2::new(-1, ASCENT + 1), (size + 2).as_uvec2());
    let mut fill = |is_inked: &dyn Fn(IVec2) -> bool| {
        for at in (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))) {
            mask.raise(at.as_uvec2() + UVec2::ONE, u8::from(is_inked(at)) * 255);
        }
    };
    let character = match character {
        '‐' | '‑' | '−' => '-',
        '‒' => '–',
        '‚' => ',',
        '′' | 'ʼ' => '\'',
        '″' => '"',
        other => other,
    };
    if let Some(button) = FACE_BUTTON_ICONS.iter().position(|&icon| icon == character) {
        return fill(&|at| is_in_face_buttons(at, button));
    }
    if let Some((image, mapping)) = PAGES.iter().find(|(_, mapping)| mapping.contains(character)) {
        let glyph = mapping::GlyphMapping::index(mapping, character) as i32;
        let corner = IVec2::new(glyph % 16, glyph / 16) * size;
        return fill(&|at| {
            image.pixel(Point::new(corner.x + at.x, corner.y + at.y)) == Some(BinaryColor::On)
        });
    }
    let (_, first, rows) = DRAWN.into_iter().find(|drawn| drawn.0 == character).unwrap_or(MISSING);
    fill(&|at| {
        rows.get((at.y - first) as usize).is_some_and(|row| u32::from(*row) << at.x & 0x80 != 0)
    });
}

/// Four buttons, of which one is large and solid.
fn is_in_face_buttons(at: IVec2, button: usize) -> bool {
    let middles = [[7, 10], [11, 6], [3, 6], [7, 2]].map(IVec2::from);
    let squared = |middle: IVec2| at.distance_squared(middle);
    squared(middles[button]) <= 5 || middles.into_iter().any(|middle| squared(middle) == 1)
}

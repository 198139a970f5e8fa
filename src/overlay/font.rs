//! The built-in font, baked into an atlas: each glyph plain, each again with its shadow, so that
//! shadowed text takes no more triangles, and a solid patch for panels.

use super::quads::UvRect;
use crate::{ColorBits, Filter, IVec2, Mipmaps, Texture, Vec2, Wrap};
use embedded_graphics::geometry::Point;
use embedded_graphics::image::GetPixel;
use embedded_graphics::mono_font::iso_8859_1::FONT_8X13_BOLD as FONT;
use image::{Rgba, RgbaImage};

const GLYPH: IVec2 =
    IVec2::new(FONT.character_size.width as i32, FONT.character_size.height as i32);
/// The room that a character takes at size 1, in units.
pub(super) const ADVANCE: Vec2 = Vec2::new(GLYPH.x as f32, GLYPH.y as f32);
/// A glyph's patch reaches this far past that room on every side, to hold the shadow.
pub(super) const MARGIN: f32 = 1.0;

const SIDE: u32 = 256;
const CELL: IVec2 = IVec2::new(10, 16);
const COLUMNS: i32 = 25;
/// The solid patch is this wide, so that it stays solid where the GPU gets a smaller atlas.
const SOLID_SIDE: u32 = 16;
const SOLID_MIDDLE: Vec2 = Vec2::splat(1.0 - SOLID_SIDE as f32 / 2.0 / SIDE as f32);
pub(super) const SOLID: UvRect = UvRect { top_left: SOLID_MIDDLE, bottom_right: SOLID_MIDDLE };

// The font's own glyphs come first: U+0020 to U+007F, then U+00A0 to U+00FF.
const LEFT: i32 = 192;
const RIGHT: i32 = 193;
const UP: i32 = 194;
const DOWN: i32 = 195;
const MISSING: i32 = 196;
const GLYPHS: i32 = 197;

const SHADOW: Rgba<u8> = Rgba([0, 0, 0, 221]);
/// All around a shadowed glyph, since white on snow would otherwise have no upper left edge.
const RIM: Rgba<u8> = Rgba([0, 0, 0, 85]);
const INK: Rgba<u8> = Rgba([255; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Face {
    Plain,
    Shadowed,
}

/// `None` for a blank.
#[inline]
pub(super) fn patch(character: char, face: Face) -> Option<UvRect> {
    let glyph = match character {
        '!'..='~' => character as i32 - 0x20,
        ' ' | '\t' | '\u{a0}' => return None,
        '\u{a1}'..='\u{ff}' => character as i32 - 0x40,
        '◀' => LEFT,
        '▶' => RIGHT,
        '▲' => UP,
        '▼' => DOWN,
        _ => MISSING,
    };
    let top_left = cell(glyph, face).as_vec2() / SIDE as f32;
    Some(UvRect { top_left, bottom_right: top_left + (ADVANCE + 2.0 * MARGIN) / SIDE as f32 })
}

fn cell(glyph: i32, face: Face) -> IVec2 {
    let number = glyph + face as i32 * GLYPHS;
    IVec2::new(number % COLUMNS, number / COLUMNS) * CELL
}

/// Whether a pixel of a glyph, counted from its top left, is set.
fn is_inked(glyph: i32, IVec2 { x, y }: IVec2) -> bool {
    let arrow = |from_tip: i32, aside: i32| from_tip <= 3 && aside.abs() <= from_tip;
    match glyph {
        LEFT => arrow(x - 1, y - 6),
        RIGHT => arrow(5 - x, y - 6),
        UP => arrow(y - 4, x - 3),
        DOWN => arrow(8 - y, x - 3),
        MISSING => x <= 6 && (2..=10).contains(&y) && (x % 6 == 0 || y % 8 == 2),
        // The font's own picture has sixteen glyphs in a row.
        _ => {
            let at = IVec2::new(glyph % 16, glyph / 16) * GLYPH;
            FONT.image.pixel(Point::new(at.x + x, at.y + y)).is_some_and(|pixel| pixel.is_on())
        }
    }
}

pub(super) fn bake() -> Texture {
    let mut atlas = RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        if x.min(y) >= SIDE - SOLID_SIDE { INK } else { Rgba([0; 4]) }
    });
    let mut stamp = |at: IVec2, color: Rgba<u8>| {
        let pixel = atlas.get_pixel_mut(at.x as u32, at.y as u32);
        if color[3] > pixel[3] {
            *pixel = color;
        }
    };
    for glyph in 0..GLYPHS {
        let pixels = (0..GLYPH.y).flat_map(|y| (0..GLYPH.x).map(move |x| IVec2::new(x, y)));
        for at in pixels.filter(|&at| is_inked(glyph, at)).map(|at| at + MARGIN as i32) {
            stamp(cell(glyph, Face::Plain) + at, INK);
            let at = cell(glyph, Face::Shadowed) + at;
            stamp(at, INK);
            [IVec2::ONE, IVec2::X, IVec2::Y].into_iter().for_each(|by| stamp(at + by, SHADOW));
            [IVec2::NEG_X, IVec2::NEG_Y].into_iter().for_each(|by| stamp(at + by, RIM));
        }
    }
    Texture::from_rgba(SIDE, SIDE, atlas.into_raw())
        .expect("the atlas has the size that it claims")
        .with_wrap(Wrap::Clamp, Wrap::Clamp)
        .with_filter(Filter::Nearest)
        .with_mipmaps(Mipmaps::Off)
        .with_bits(ColorBits::Sixteen)
}

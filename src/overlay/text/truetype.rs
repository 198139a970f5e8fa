//! TrueType and OpenType files: their metrics, their kerning and their outlines.

use super::font::Face;
use super::mask::Mask;
use crate::import::damaged;
use crate::{Error, ErrorKind, Result};
use ab_glyph_rasterizer::{Point, Rasterizer};
use glam::{IVec2, UVec2, Vec2};
use owned_ttf_parser::gpos::{PairAdjustment, PositioningSubtable};
use owned_ttf_parser::{self as ttf, AsFaceRef, GlyphId, OutlineBuilder, OwnedFace, Tag};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// Under this many texels to the em, a blurred top of the small letters shows.
const HINTED_BELOW: f32 = 36.0;

pub(super) struct TrueType {
    id: u32,
    file: OwnedFace,
    ems_a_unit: f32,
    x_height: Option<f32>,
    /// The lookups of GPOS that kern.
    kerning_lookups: Vec<u16>,
    /// Searching the tables for each character of each frame would be slow.
    glyphs: Memo<Option<(u16, f32)>>,
    pairs: Memo<f32>,
}

/// A direct-mapped cache, which never allocates.
struct Memo<T>(Mutex<Vec<Option<(u32, T)>>>);

impl<T: Copy> Memo<T> {
    fn new() -> Self {
        Self(Mutex::new(vec![None; 1024]))
    }

    fn get(&self, key: u32, make: impl FnOnce() -> T) -> T {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = &mut slots[(key.wrapping_mul(0x9e37_79b9) >> 22) as usize];
        slot.take_if(|(held, _)| *held != key);
        slot.get_or_insert_with(|| (key, make())).1
    }
}

impl TrueType {
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        static NEXT_ID: AtomicU32 = AtomicU32::new(1);
        let unsupported = |cause, remedy| Err(Error::new(ErrorKind::Unsupported, cause, remedy));
        if bytes.starts_with(b"wOF") {
            return unsupported(
                "the font is packed as WOFF, for the web",
                "use its TTF or OTF file",
            );
        }
        let length = bytes.len() as u64;
        let file = OwnedFace::from_vec(bytes, 0)
            .map_err(|error| damaged(format!("it is not a whole TTF or OTF font: {error}")))?;
        let face = file.as_face_ref();
        let mut records = face.raw_face().table_records.into_iter();
        if records.any(|table| u64::from(table.offset) + u64::from(table.length) > length) {
            return Err(damaged("the font is cut short"));
        }
        let tables = face.tables();
        let has = |tag| face.raw_face().table(Tag::from_bytes(tag)).is_some();
        if !has(b"glyf") && !has(b"CFF ") {
            let cause = "the font has only bitmaps, colour pictures or CFF2 outlines";
            return unsupported(cause, "use a static TTF or OTF file");
        }
        let is_drawn = |glyph| {
            face.glyph_hor_advance(glyph).is_some_and(|advance| advance > 0)
                && face.glyph_bounding_box(glyph).is_some()
        };
        if !(0..face.number_of_glyphs()).map(GlyphId).any(is_drawn) {
            return Err(damaged("the font's outlines or advances are damaged"));
        }
        if !tables.cmap.is_some_and(|cmap| cmap.subtables.into_iter().any(|it| it.is_unicode())) {
            return Err(damaged("the font has no readable map of Unicode characters"));
        }
        let features = tables.gpos.iter().flat_map(|gpos| gpos.features);
        let kerns = features.filter(|feature| feature.tag == Tag::from_bytes(b"kern"));
        let mut kerning_lookups = Vec::new();
        for lookup in kerns.flat_map(|feature| feature.lookup_indices).take(4096) {
            if !kerning_lookups.contains(&lookup) {
                kerning_lookups.push(lookup);
            }
        }
        let ems_a_unit = f32::from(face.units_per_em()).recip();
        let x = face.glyph_index('x').and_then(|x| face.glyph_bounding_box(x));
        let x_height = x.map(|x| f32::from(x.y_max) * ems_a_unit);
        let (id, glyphs, pairs) = (NEXT_ID.fetch_add(1, Relaxed), Memo::new(), Memo::new());
        Ok(Self { id, file, ems_a_unit, x_height, kerning_lookups, glyphs, pairs })
    }

    fn pair(&self, left: GlyphId, right: GlyphId) -> f32 {
        let tables = self.file.as_face_ref().tables();
        let Some(gpos) = tables.gpos.filter(|_| !self.kerning_lookups.is_empty()) else {
            let subtables = tables.kern.iter().flat_map(|kern| kern.subtables);
            let mut plain =
                subtables.filter(|it| it.horizontal && !it.has_cross_stream && !it.variable);
            return plain.find_map(|it| it.glyphs_kerning(left, right)).map_or(0.0, f32::from);
        };
        let adjustment = |subtable| match subtable {
            PositioningSubtable::Pair(PairAdjustment::Format1 { coverage, sets }) => {
                sets.get(coverage.get(left)?)?.get(right)
            }
            PositioningSubtable::Pair(PairAdjustment::Format2 { coverage, classes, matrix }) => {
                coverage
                    .get(left)
                    .and_then(|_| matrix.get((classes.0.get(left), classes.1.get(right))))
            }
            _ => None,
        };
        let lookups = self.kerning_lookups.iter().filter_map(|&index| gpos.lookups.get(index));
        let found = lookups.filter_map(|lookup| lookup.subtables.into_iter().find_map(adjustment));
        found.map(|(first, _)| f32::from(first.x_advance)).sum()
    }
}

impl Face for TrueType {
    fn id(&self) -> u32 {
        self.id
    }

    fn line_metrics(&self) -> [f32; 2] {
        let face = self.file.as_face_ref();
        let [ascent, descent, gap] = [face.ascender(), face.descender(), face.line_gap().max(0)]
            .map(|it| f32::from(it) * self.ems_a_unit);
        if ascent > descent { [ascent + gap / 2.0, ascent - descent + gap] } else { [0.9, 1.2] }
    }

    fn glyph(&self, character: char) -> Option<(u16, f32)> {
        self.glyphs.get(character.into(), || {
            let face = self.file.as_face_ref();
            let glyph = face.glyph_index(character).filter(|glyph| glyph.0 != 0)?;
            Some((glyph.0, f32::from(face.glyph_hor_advance(glyph)?) * self.ems_a_unit))
        })
    }

    fn kerning(&self, left: u16, right: u16) -> f32 {
        let key = u32::from(left) << 16 | u32::from(right);
        self.pairs.get(key, || self.pair(GlyphId(left), GlyphId(right)) * self.ems_a_unit)
    }

    fn rasterize(&self, glyph: u16, em: f32, largest: u32, mask: &mut Mask) {
        mask.reset(IVec2::ZERO, UVec2::ZERO);
        let (face, glyph) = (self.file.as_face_ref(), GlyphId(glyph));
        // Light hinting: the x-height is put on a texel's edge.
        let x_height = self.x_height.map(|it| it * em).filter(|&it| it >= 4.0 && em < HINTED_BELOW);
        let stretch = x_height.map_or(1.0, |height| (height + 0.15).round() / height);
        let scale = Vec2::new(1.0, -stretch) * em * self.ems_a_unit;
        let Some(ttf::Rect { x_min, y_min, x_max, y_max }) = face.glyph_bounding_box(glyph) else {
            return;
        };
        let corner = |x: i16, y: i16| Vec2::new(x.into(), y.into()) * scale;
        let (low, high) = (corner(x_min, y_max).floor(), corner(x_max, y_min).ceil());
        let size = (high - low).as_uvec2();
        if size.min_element() == 0 || size.max_element() > largest {
            return;
        }
        let rasterizer = Rasterizer::new(size.x as usize, size.y as usize);
        let mut pen =
            Pen { rasterizer, scale, low, high, start: Point::default(), last: Point::default() };
        face.outline_glyph(glyph, &mut pen);
        pen.close();
        mask.reset(IVec2::new(low.x as i32, -low.y as i32), size);
        pen.rasterizer
            .for_each_pixel(|index, share| mask.coverage[index] = (share * 255.0 + 0.5) as u8);
    }
}

struct Pen {
    rasterizer: Rasterizer,
    scale: Vec2,
    low: Vec2,
    high: Vec2,
    start: Point,
    last: Point,
}

impl Pen {
    /// A damaged glyph may leave its own bounds.
    fn point(&self, x: f32, y: f32) -> Point {
        let Vec2 { x, y } = (Vec2::new(x, y) * self.scale).max(self.low).min(self.high) - self.low;
        Point { x, y }
    }

    /// Gives the segment's two ends.
    fn segment_to(&mut self, x: f32, y: f32) -> [Point; 2] {
        let end = self.point(x, y);
        [std::mem::replace(&mut self.last, end), end]
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.close();
        self.start = self.segment_to(x, y)[1];
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let [from, to] = self.segment_to(x, y);
        self.rasterizer.draw_line(from, to);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let [from, to] = self.segment_to(x, y);
        self.rasterizer.draw_quad(from, self.point(x1, y1), to);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let [from, to] = self.segment_to(x, y);
        self.rasterizer.draw_cubic(from, self.point(x1, y1), self.point(x2, y2), to);
    }

    fn close(&mut self) {
        self.rasterizer.draw_line(std::mem::replace(&mut self.last, self.start), self.start);
    }
}

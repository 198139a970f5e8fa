//! Lays text out as quads, with each glyph on whole pixels.

use super::cache::{Effect, Full};
use super::shaping::{Glyph, Typeface, characters};
use super::{Align, FontStyle, TextParams};
use crate::overlay::Place;
use crate::overlay::quads::{Quads, corners};
use crate::{Color, Vec2};

const SHADOW_ALPHA: f32 = 0.8;
/// In texels.
const WIDEST_OUTLINE: f32 = 32.0;
/// In pixels. Up to this em, all digits are cached with the first, so that a counter runs smoothly.
const LARGEST_COUNTER: f32 = 72.0;

/// One pass over a text. Outlines go down first, so that none covers the letter beside it.
#[derive(Clone, Copy)]
struct TextPass {
    color: Color,
    /// In pixels.
    offset: Vec2,
    dilation: f32,
    has_shadow: bool,
}

/// A layer's glyphs of one kind, as the cache knows them.
#[derive(Clone, Copy)]
struct Strike {
    em: u16,
    effect: Effect,
    /// In pixels.
    texel: f32,
}

impl TextPass {
    /// For the built-in font's glyphs, and for the others.
    fn strikes(self, typeface: Typeface, quads: &Quads) -> [Strike; 2] {
        let effect = |radius: f32| match radius {
            _ if self.has_shadow => Effect::Shadowed,
            _ if self.dilation > 0.0 => {
                Effect::Dilated((radius.min(WIDEST_OUTLINE) * 4.0).round() as u8)
            }
            _ => Effect::Plain,
        };
        let texel = typeface.texel() * quads.screen.unit;
        let bitmap =
            Strike { em: 0, effect: effect((self.dilation / texel).round().max(1.0)), texel };
        let Typeface::Scalable { em, .. } = typeface else { return [bitmap; 2] };
        let em = em * quads.screen.unit;
        let texel = (em / quads.glyphs.largest_em()).max(1.0);
        [
            bitmap,
            Strike {
                em: ((em / texel * 4.0).round() as u16).max(1),
                effect: effect(self.dilation / texel),
                texel,
            },
        ]
    }
}

impl FontStyle<'_> {
    pub(in crate::overlay) fn lay_out(&self, place: Place, text: &str, quads: &mut Quads) {
        let (typeface, TextParams { color, has_shadow, outline, wrap, align, .. }) =
            (self.typeface(), self.params);
        let (screen, [ascent, height]) =
            (quads.screen, typeface.line_metrics().map(|it| it * quads.screen.unit));
        if !height.is_normal() {
            return;
        }
        let outline = outline.filter(|&(width, _)| width > 0.0);
        let dilation = outline.map_or(0.0, |(width, _)| width * screen.unit);
        let (is_bitmap, drop) = match typeface {
            Typeface::Bitmap { texel } => (true, texel * screen.unit),
            Typeface::Scalable { em, .. } => (false, (em * screen.unit / 16.0).round().max(1.0)),
        };
        let fill = TextPass {
            color,
            offset: Vec2::ZERO,
            dilation: 0.0,
            has_shadow: has_shadow && is_bitmap && outline.is_none(),
        };
        let layers = [
            (has_shadow && !fill.has_shadow).then(|| TextPass {
                color: Color::BLACK.with_alpha(SHADOW_ALPHA * color.a),
                offset: Vec2::new(drop, -drop),
                dilation,
                ..fill
            }),
            outline.map(|(_, own)| TextPass {
                color: own.with_alpha(own.a * color.a),
                dilation,
                ..fill
            }),
            Some(fill),
        ];
        let share = match align {
            None => place.pivot.share().x,
            Some(Align::Left) => 0.0,
            Some(Align::Center) => 0.5,
            Some(Align::Right) => 1.0,
        };
        let block = typeface.block(text, wrap) * screen.unit;
        let top_left = screen.corner(place, block) + Vec2::Y * block.y;
        let is_one_line = block.y < 1.5 * height;
        // No glyph reaches farther from its pen.
        let reach = 2.0 * height + dilation;
        for layer in layers.into_iter().flatten() {
            let (strikes, cached) = (layer.strikes(typeface, quads), quads.glyphs.len());
            let mut baseline = top_left.y + layer.offset.y - ascent + height;
            for line in typeface.lines(text, wrap) {
                baseline -= height;
                if !(baseline > -reach && baseline < screen.size.y + reach) {
                    continue;
                }
                let slack =
                    if is_one_line { 0.0 } else { block.x - typeface.width(line) * screen.unit };
                let (left, mut shaper) =
                    (top_left.x + layer.offset.x + (slack * share).floor(), typeface.shaper());
                for (glyph, x) in characters(line).filter_map(|character| shaper.advance(character))
                {
                    let pen = Vec2::new(left + x * screen.unit, baseline);
                    if pen.x > -reach && pen.x < screen.size.x + reach {
                        add_glyph(
                            glyph,
                            &strikes,
                            if is_bitmap { pen } else { pen.round() },
                            layer.color,
                            quads,
                        );
                    }
                }
            }
            if quads.glyphs.len() > cached
                && height <= LARGEST_COUNTER
                && text.contains(|it: char| it.is_ascii_digit())
            {
                for (glyph, _) in ('0'..='9').filter_map(|digit| typeface.shaper().advance(digit)) {
                    let Strike { em, effect, .. } = strike_of(glyph, &strikes);
                    let _ = quads.glyphs.get(glyph, em, effect);
                }
            }
        }
    }
}

fn strike_of(glyph: Glyph, [bitmap, scalable]: &[Strike; 2]) -> Strike {
    if matches!(glyph, Glyph::Bitmap(_)) { *bitmap } else { *scalable }
}

#[inline]
fn add_glyph(glyph: Glyph, strikes: &[Strike; 2], pen: Vec2, color: Color, quads: &mut Quads) {
    if !quads.take_turn() {
        return;
    }
    let Strike { em, effect, texel } = strike_of(glyph, strikes);
    match quads.glyphs.get(glyph, em, effect) {
        Ok(Some(patch)) => {
            let low = pen + patch.bottom_left * texel;
            let high = low + patch.size * texel;
            if low.cmplt(quads.screen.size).all()
                && high.cmpgt(Vec2::ZERO).all()
                && (high - low).is_finite()
            {
                quads.push(corners(low, high), patch.uvs, color);
            }
        }
        Ok(None) => {}
        Err(Full) => quads.stop(),
    }
}

//! Encodes ETC1, in integers, so that every machine gives the same bytes.
//!
//! Each half of a block has a base colour and a table of four steps in brightness. Both ways to halve it and both
//! precisions are tried, from the half's mean colour and then from the base that its chosen steps suggest.

use crate::graphics::etc1::{MODIFIERS, widen};
use image::RgbaImage;
use rayon::prelude::*;
use std::array;

type Rgb = [i32; 3];

#[derive(Clone, Copy)]
struct Half {
    error: i32,
    /// In 4 or 5 bits.
    base: Rgb,
    table: usize,
    selectors: [usize; 8],
}

/// Column by column. Past the picture's edge, that edge is repeated.
pub(super) fn block_at(image: &RgbaImage, across: u32, down: u32) -> [[u8; 4]; 16] {
    let (right, bottom) = (image.width() - 1, image.height() - 1);
    array::from_fn(|at| {
        image[((across * 4 + at as u32 / 4).min(right), (down * 4 + at as u32 % 4).min(bottom))].0
    })
}

/// If it `hides_clear` texels, those take their neighbours' colour, which is all that filtering can show of them.
pub(super) fn encode(image: &RgbaImage, hides_clear: bool) -> Vec<u8> {
    let (across, down) = (image.width().div_ceil(4), image.height().div_ceil(4));
    let blocks = (0..across * down).into_par_iter().map(|number| {
        let block = block_at(image, number % across, number / across);
        let is_shown = |texel: &[u8; 4]| texel[3] > 0 || !hides_clear;
        let shown = block.iter().filter(|it| is_shown(it));
        let count = shown.clone().count() as i32;
        let mean =
            |channel: usize| shown.clone().map(|it| i32::from(it[channel])).sum::<i32>() / count;
        encode_block(&block.map(|it| {
            [0, 1, 2].map(|at| if is_shown(&it) || count == 0 { it[at].into() } else { mean(at) })
        }))
    });
    blocks.collect::<Vec<_>>().into_flattened()
}

/// The base nearest to a colour, given in eighths. The steps can make up for brightness, so hue counts for more.
fn quantised(eighths: Rgb, bits: i32) -> Rgb {
    let most = (1 << bits) - 1;
    let below = eighths.map(|it| (it * most / (255 * 8)).clamp(0, most - 1));
    let corner = |ups: i32| [0, 1, 2].map(|at| below[at] + (ups >> at & 1));
    let cost = |base: &Rgb| {
        let [r, g, b] = [0, 1, 2].map(|at| widen(base[at], bits) * 8 - eighths[at]);
        4 * (r * r + g * g + b * b) - (r + g + b).pow(2)
    };
    (0..8).map(corner).min_by_key(cost).unwrap_or(below)
}

fn with_base(texels: &[Rgb; 8], base: Rgb, bits: i32) -> Half {
    let (color, mut best) = (
        base.map(|it| widen(it, bits)),
        Half { error: i32::MAX, base, table: 0, selectors: [0; 8] },
    );
    'tables: for (table, modifiers) in MODIFIERS.iter().enumerate() {
        let shades = modifiers.map(|by| color.map(|it| (it + by).clamp(0, 255)));
        let mut own = Half { error: 0, table, ..best };
        for (at, &[red, green, blue]) in texels.iter().enumerate() {
            let mut least = i32::MAX;
            for (selector, shade) in shades.iter().enumerate() {
                let (r, g, b) = (shade[0] - red, shade[1] - green, shade[2] - blue);
                if r * r + g * g + b * b < least {
                    (least, own.selectors[at]) = (r * r + g * g + b * b, selector);
                }
            }
            own.error += least;
            if own.error >= best.error {
                continue 'tables;
            }
        }
        best = own;
    }
    best
}

fn best_half(texels: &[Rgb; 8], bits: i32) -> Half {
    let sum = [0, 1, 2].map(|channel| texels.iter().map(|it| it[channel]).sum::<i32>());
    let first = with_base(texels, quantised(sum, bits), bits);
    let steps: i32 = first.selectors.iter().map(|&it| MODIFIERS[first.table][it]).sum();
    let base = quantised(sum.map(|it| it - steps), bits);
    let second = if base == first.base { first } else { with_base(texels, base, bits) };
    if second.error < first.error { second } else { first }
}

fn encode_block(block: &[Rgb; 16]) -> [u8; 8] {
    let mut best = (i32::MAX, [0; 8]);
    for is_flipped in [false, true] {
        let place = |half: usize, at: usize| {
            if is_flipped { at / 2 * 4 + half * 2 + at % 2 } else { half * 8 + at }
        };
        let texels = [0, 1].map(|half| array::from_fn(|at| block[place(half, at)]));
        let [first, mut second] = texels.each_ref().map(|it| best_half(it, 5));
        // The second base is stored as a difference of three bits.
        let near =
            [0, 1, 2].map(|at| second.base[at].clamp(first.base[at] - 4, first.base[at] + 3));
        if near != second.base {
            second = with_base(&texels[1], near, 5);
        }
        for (is_differential, [a, b]) in
            [(true, [first, second]), (false, texels.each_ref().map(|it| best_half(it, 4)))]
        {
            if a.error + b.error >= best.0 {
                continue;
            }
            let [red, green, blue] = [0, 1, 2].map(|at| match is_differential {
                true => (a.base[at] << 3 | (b.base[at] - a.base[at]) & 7) as u8,
                false => (a.base[at] << 4 | b.base[at]) as u8,
            });
            let modes = (a.table << 5 | b.table << 2) as u8
                | u8::from(is_differential) << 1
                | u8::from(is_flipped);
            let bits = |at: usize| {
                let selector = [&a, &b][at / 8].selectors[at % 8] as u32;
                (selector >> 1 << 16 | selector & 1) << place(at / 8, at % 8)
            };
            let [s, t, u, v] = (0..16).map(bits).sum::<u32>().to_be_bytes();
            best = (a.error + b.error, [red, green, blue, modes, s, t, u, v]);
        }
    }
    best.1
}

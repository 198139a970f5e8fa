//! The loops for 64-bit CPUs, which all have 4-wide SIMD. One that takes a list works on whole
//! groups of four, and returns how many items it did.

use super::filter::{FILTER_BITS, Filter, STEP_BITS, TAPS};
use super::mix::BUS_SHIFT;
use super::sprites::{SWAY_LAG, sides};
use super::{Expansion, ROUNDER, Shape, Sprites, Thinning};
use glam::{Affine3, Mat3, Mat4, Vec3};
use std::mem::MaybeUninit;
use wide::bytemuck::cast;
use wide::{f32x4, i16x8, i32x4, i32x8, u32x4};

/// One vector, in the first three lanes.
#[inline(always)]
fn lanes(vector: Vec3) -> f32x4 {
    vector.extend(0.0).to_array().into()
}

/// Each axis, in every lane.
#[inline(always)]
fn splats(vector: Vec3) -> [f32x4; 3] {
    vector.to_array().map(f32x4::splat)
}

/// A vector and the float that follows it, which makes one load.
#[inline(always)]
fn load(vectors: &[Vec3; 4], at: usize) -> f32x4 {
    // SAFETY: `Vec3` is `repr(C)`, and three floats with no padding.
    let floats: &[f32; 12] = unsafe { &*vectors.as_ptr().cast() };
    cast::<[f32; 4], _>(floats[at..at + 4].try_into().unwrap())
}

#[inline(always)]
fn dot(a: [f32x4; 3], b: [f32x4; 3]) -> f32x4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The three axes and the translation. Their fourth lanes hold anything.
#[inline(always)]
fn columns(matrix: &Affine3) -> ([f32x4; 3], f32x4) {
    // SAFETY: `Affine3` is four vectors with no padding, as `layout` asserts.
    let vectors: &[Vec3; 4] = unsafe { &*std::ptr::from_ref(matrix).cast() };
    let [last, x, y, z] = load(vectors, 8).to_array();
    ([load(vectors, 0), load(vectors, 3), load(vectors, 6)], [x, y, z, last].into())
}

#[inline(always)]
fn vec3(lanes: f32x4) -> Vec3 {
    Vec3::from_slice(lanes.as_array())
}

#[inline(always)]
pub(super) fn product(outer: &Affine3, inner: &Affine3) -> Affine3 {
    let ((axes, origin), Mat3 { x_axis, y_axis, z_axis }) = (columns(outer), inner.matrix3);
    let turned = |vector| dot(axes, splats(vector));
    let [x, y, z] = [vec3(turned(x_axis)), vec3(turned(y_axis)), vec3(turned(z_axis))];
    Affine3::from_cols(x, y, z, vec3(turned(inner.translation) + origin))
}

#[inline(always)]
pub(super) fn transform_box(matrix: &Affine3, &[center, half]: &[Vec3; 2]) -> [Vec3; 2] {
    let (axes @ [x, y, z], origin) = columns(matrix);
    let half = dot([x.abs(), y.abs(), z.abs()], splats(half));
    [vec3(dot(axes, splats(center)) + origin), vec3(half)]
}

#[inline(always)]
pub(super) fn is_in_view(clip_from_world: &Mat4, point: Vec3) -> bool {
    let [x, y, z, w] = cast::<_, [f32x4; 4]>(clip_from_world.to_cols_array());
    let clip = dot([x, y, z], splats(point)) + w;
    clip.abs().simd_le(f32x4::splat(clip.to_array()[3])).to_bitmask() == 15
}

pub(super) fn transform(
    (positions, normals): (&[Vec3], &[Vec3]),
    (matrix, normal_matrix): (&Affine3, &Mat3),
    out: &mut [u8],
    stride: usize,
) -> usize {
    let Mat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
    let (axes, origin) = ([x_axis, y_axis, z_axis].map(lanes), lanes(matrix.translation));
    let moved = |position: Vec3| cast::<_, [u8; 16]>(dot(splats(position), axes) + origin);
    if normals.is_empty() {
        for (&position, vertex) in positions.iter().zip(out.chunks_exact_mut(stride)) {
            vertex[..12].copy_from_slice(&moved(position)[..12]);
        }
        return positions.len();
    }
    assert!((16..=usize::MAX / 4).contains(&stride));
    let rows = [0, 1, 2].map(|row| splats(normal_matrix.row(row)));
    let groups = positions.as_chunks::<4>().0.iter().zip(normals.as_chunks().0);
    for ((positions, normals), out) in groups.zip(out.chunks_exact_mut(stride * 4)) {
        let [x, y, z, _] = load(normals, 8).to_array();
        let last = [y, z, normals[3].z, x].into();
        let [x, y, z, _] =
            f32x4::transpose([load(normals, 0), load(normals, 3), load(normals, 6), last]);
        let [x, y, z] = [dot([x, y, z], rows[0]), dot([x, y, z], rows[1]), dot([x, y, z], rows[2])];
        let scale = f32x4::splat(127.0) / x.abs().fast_max(y.abs()).fast_max(z.abs());
        let byte = |axis: f32x4| cast::<_, u32x4>(axis * scale + ROUNDER) & u32x4::splat(0xff);
        let packed: u32x4 = byte(x) | byte(y) << 8 | byte(z) << 16;
        for (at, normal) in packed.to_array().into_iter().enumerate() {
            // SAFETY: `out` is four strides of at least 16 bytes, and `at` is below four.
            let vertex = unsafe { out.get_unchecked_mut(at * stride..at * stride + 16) };
            vertex.copy_from_slice(&moved(positions[at]));
            vertex[12..].copy_from_slice(&normal.to_le_bytes());
        }
    }
    positions.len() / 4 * 4
}

/// Leaves points and tiled sprites, of which there are few, to the scalar loop.
pub(super) fn expand(
    expansion: &Expansion,
    sprites: Sprites,
    out: &mut [MaybeUninit<f32>],
) -> usize {
    match (sprites.shape, expansion.tiling, expansion.thinning) {
        (Shape::Quad, None, None) => quads(expansion, None, sprites, out),
        (Shape::Quad, None, Some(thinning)) => quads(expansion, Some(thinning), sprites, out),
        _ => 0,
    }
}

#[inline(always)]
fn quads(
    expansion: &Expansion,
    thinning: Option<Thinning>,
    sprites: Sprites,
    out: &mut [MaybeUninit<f32>],
) -> usize {
    fn groups<T, const EACH: usize>(values: &[T]) -> &[[[T; EACH]; 4]] {
        values.as_chunks().0.as_chunks().0
    }
    let sway = expansion.sway.unwrap_or_default();
    let (waves, [a, b, c]) = (splats(sway.waves), sway.curve().map(f32x4::splat));
    let [across, upright, lean] = [expansion.right, expansion.up, sway.lean].map(lanes);
    let unit = |value: f32x4| f32x4::ONE.fast_min(f32x4::ZERO.fast_max(value));

    let quads = groups(sprites.roots).iter().zip(groups(sprites.corners));
    let quads = quads.zip(groups::<_, 4>(sprites.colors));
    let quads = quads.zip(out.as_chunks_mut::<12>().0.as_chunks_mut::<4>().0);
    let count = quads.len() * 4;
    for (((roots, corners), colors), out) in quads {
        let roots = roots.each_ref().map(|roots| load(roots, 0));
        let [x, y, z, _] = f32x4::transpose(roots);
        let mut wave = f32x4::splat(sway.phase) - dot([x, y, z], waves);
        let scales = thinning.map(|thinning| {
            let rank = f32x4::from(colors.each_ref().map(|colors| colors[0][3]));
            wave += rank * SWAY_LAG;
            let from = [x - thinning.center.x, y - thinning.center.y, z - thinning.center.z];
            let nearness = unit((thinning.end - dot(from, from).sqrt()) * thinning.slope());
            unit(nearness * nearness * (Thinning::STEEPNESS + 1.0) - rank * Thinning::STEEPNESS)
        });
        let away = (wave - ((wave + ROUNDER) - ROUNDER)).abs();
        let gusts = (a + away * away * (b + c * away)).to_array();
        for (at, out) in out.iter_mut().enumerate() {
            let sides = f32x4::from(sides(&corners[at]));
            let sides = scales.map_or(sides, |scales| sides * scales.to_array()[at]);
            let [bottom, right, top, left] = sides.to_array();
            let up = upright + lean * gusts[at];
            let (left, right) = (across * left, across * right);
            let (bottom, top) = (roots[at] + up * bottom, roots[at] + up * top);
            // Each store's fourth lane is overwritten by the next.
            out[..4].write_copy_of_slice((bottom + left).as_array());
            out[3..7].write_copy_of_slice((bottom + right).as_array());
            out[6..10].write_copy_of_slice((top + right).as_array());
            out[9..].write_copy_of_slice(&(top + left).as_array()[..3]);
        }
    }
    count
}

/// # Safety
/// `source` has the filter's span from each place that is read.
#[cfg_attr(not(feature = "audio"), allow(dead_code))]
pub(super) unsafe fn resample(
    filter: &Filter,
    source: &[i16],
    mut position: u32,
    step: u32,
    out: &mut [i16],
) -> usize {
    let mut four = || {
        let places = [0, 1, 2, 3].map(|n| position.wrapping_add(step * n));
        position = position.wrapping_add(step * 4);
        let products = |row: usize| {
            places.map(|place| {
                let first = (place >> STEP_BITS) as usize + row * TAPS;
                // SAFETY: the caller has checked the last place, and an array of `i16` has their alignment.
                let window: [i16; TAPS] = unsafe { *source.as_ptr().add(first).cast() };
                let taps = filter.rows[filter.first_row(place) + row];
                let [samples, taps] = [window, taps].map(cast::<_, [i16x8; 2]>);
                samples[0].dot(taps[0]) + samples[1].dot(taps[1])
            })
        };
        let mut sums = products(0);
        for row in 1..filter.rows_a_phase {
            sums.iter_mut().zip(products(row)).for_each(|(sum, more)| *sum += more);
        }
        let [a, b, c, d] = i32x4::transpose(sums);
        (a + b + c + d + i32x4::splat(1 << (FILTER_BITS - 1))) >> FILTER_BITS
    };
    let groups = out.as_chunks_mut::<8>().0;
    for out in groups.iter_mut() {
        *out = i16x8::from_i32x8_saturate(cast([four(), four()])).to_array();
    }
    groups.len() * 8
}

#[cfg_attr(not(feature = "audio"), allow(dead_code))]
pub(super) fn accumulate(samples: &[i16], gain: i16, bus: &mut [i32]) -> usize {
    let groups = bus.as_chunks_mut::<32>().0.iter_mut().zip(samples.as_chunks::<32>().0);
    let done = groups.len() * 32;
    for (sums, samples) in groups {
        for (sums, samples) in sums.as_chunks_mut::<8>().0.iter_mut().zip(samples.as_chunks().0) {
            let products = i16x8::from_array(*samples).widening_mul(i16x8::splat(gain));
            *sums = (i32x8::from_array(*sums) + (products >> BUS_SHIFT)).to_array();
        }
    }
    done
}

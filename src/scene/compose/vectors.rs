//! The product in vectors of four floats.

use crate::scene::Transform;
use bytemuck::{cast, cast_mut, cast_ref, cast_slice, pod_read_unaligned};
use glam::{Affine3, Mat3};
use wide::{f32x4, u32x4};

/// The columns, each in three lanes.
#[derive(Clone, Copy)]
pub(crate) struct Matrix([f32x4; 4]);

#[inline(always)]
fn pick(vector: f32x4, lanes: [usize; 4]) -> f32x4 {
    // As integers, x86_64 shuffles without a copy first.
    let vector = cast::<_, u32x4>(vector).to_array();
    cast(u32x4::from(lanes.map(|lane| vector[lane])))
}

#[inline(always)]
fn four(floats: &[f32], first: usize) -> f32x4 {
    pod_read_unaligned(cast_slice(&floats[first..first + 4]))
}

#[inline(always)]
fn columns(matrix: &Affine3) -> [f32x4; 4] {
    let floats = cast_ref::<_, [f32; 12]>(matrix);
    [four(floats, 0), four(floats, 3), four(floats, 6), pick(four(floats, 8), [1, 2, 3, 3])]
}

#[inline(always)]
fn floats(local: &Transform) -> &[f32; 13] {
    cast_ref(local)
}

/// A node's axes, by column: the diagonal, then the element after it, and the one after that,
/// which is in the lane before its column's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes([f32x4; 3]);

impl Axes {
    #[inline(always)]
    pub fn of(local: &Transform) -> Self {
        if cast_ref::<_, [u8; 12]>(&local.shear) != &[0; 12] {
            std::hint::cold_path();
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = local.matrix().matrix3;
            let lanes = [[x.x, y.y, z.z, 0.0], [x.y, y.z, z.x, 0.0], [y.x, z.y, x.z, 0.0]];
            return Self(lanes.map(f32x4::from));
        }
        let q = four(floats(local), 3);
        let twice = q + q;
        let squares = q * twice;
        let diagonal = f32x4::ONE - (pick(squares, [1, 0, 0, 3]) + pick(squares, [2, 2, 1, 3]));
        let pairs = pick(twice, [1, 2, 0, 3]) * q;
        let turns = pick(q, [3; 4]) * pick(twice, [2, 0, 1, 3]);
        let scale = four(floats(local), 7);
        Self([
            diagonal * scale,
            (pairs + turns) * scale,
            (pairs - turns) * pick(scale, [1, 2, 0, 3]),
        ])
    }
}

impl Matrix {
    #[inline(always)]
    pub fn load(matrix: &Affine3) -> Self {
        Self(columns(matrix))
    }

    #[inline(always)]
    pub fn times(self, axes: &Axes, local: &Transform) -> Self {
        let ([x, y, z, origin], [own, next, last]) = (self.0, axes.0);
        let place = four(floats(local), 0);
        let all = |vector, lane| pick(vector, [lane; 4]);
        let turned = |a, b, c| x * a + y * b + z * c;
        Self([
            turned(all(own, 0), all(next, 0), all(last, 2)),
            turned(all(last, 0), all(own, 1), all(next, 1)),
            turned(all(next, 2), all(last, 1), all(own, 2)),
            turned(all(place, 0), all(place, 1), all(place, 2)) + origin,
        ])
    }

    #[inline(always)]
    pub fn equals(&self, other: &Affine3) -> bool {
        let other = columns(other);
        let same = |at: usize| self.0[at].simd_eq(other[at]);
        (same(0) & same(1) & same(2) & same(3)).to_bitmask() & 7 == 7
    }

    #[inline(always)]
    pub fn store(&self, out: &mut Affine3) {
        let out = cast_mut::<_, [f32; 12]>(out);
        // Each store's fourth lane is overwritten by the next.
        out[..4].copy_from_slice(self.0[0].as_array());
        out[3..7].copy_from_slice(self.0[1].as_array());
        out[6..10].copy_from_slice(self.0[2].as_array());
        let ([.., last, _], [x, y, z, _]) = (self.0[2].to_array(), self.0[3].to_array());
        out[8..].copy_from_slice(f32x4::from([last, x, y, z]).as_array());
    }
}

//! A node's world matrix from its parent's: the one product that every moving node costs.
//!
//! It is game state. So the form for 64-bit CPUs, which all have vectors of four floats, does the
//! very operations of `parent * local.matrix()`, in their order, and gives the same bits.

use super::Transform;
use glam::Affine3;

#[cfg(not(target_pointer_width = "64"))]
#[derive(Clone, Copy)]
pub(super) struct Matrix(Affine3);

#[cfg(not(target_pointer_width = "64"))]
impl Matrix {
    #[inline(always)]
    pub fn load(matrix: &Affine3) -> Self {
        Self(*matrix)
    }

    #[inline(always)]
    pub fn times(self, local: &Transform) -> Self {
        Self(self.0 * local.matrix())
    }

    #[inline(always)]
    pub fn equals(&self, other: &Affine3) -> bool {
        self.0 == *other
    }

    #[inline(always)]
    pub fn store(&self, out: &mut Affine3) {
        *out = self.0;
    }
}

#[cfg(target_pointer_width = "64")]
pub(super) use vectors::Matrix;

#[cfg(target_pointer_width = "64")]
mod vectors {
    use super::*;
    use bytemuck::{cast, cast_mut, cast_ref, cast_slice, pod_read_unaligned};
    use glam::Mat3;
    use wide::{f32x4, u32x4};

    /// The columns, each in three lanes.
    #[derive(Clone, Copy)]
    pub struct Matrix([f32x4; 4]);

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
    #[inline(always)]
    fn axes(local: &Transform) -> [f32x4; 3] {
        if cast_ref::<_, [u8; 12]>(&local.shear) != &[0; 12] {
            std::hint::cold_path();
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = local.matrix().matrix3;
            let lanes = [[x.x, y.y, z.z, 0.0], [x.y, y.z, z.x, 0.0], [y.x, z.y, x.z, 0.0]];
            return lanes.map(f32x4::from);
        }
        let q = four(floats(local), 3);
        let twice = q + q;
        let squares = q * twice;
        let diagonal = f32x4::ONE - (pick(squares, [1, 0, 0, 3]) + pick(squares, [2, 2, 1, 3]));
        let pairs = pick(twice, [1, 2, 0, 3]) * q;
        let turns = pick(q, [3; 4]) * pick(twice, [2, 0, 1, 3]);
        let scale = four(floats(local), 7);
        [diagonal * scale, (pairs + turns) * scale, (pairs - turns) * pick(scale, [1, 2, 0, 3])]
    }

    impl Matrix {
        #[inline(always)]
        pub fn load(matrix: &Affine3) -> Self {
            Self(columns(matrix))
        }

        #[inline(always)]
        pub fn times(self, local: &Transform) -> Self {
            let ([x, y, z, origin], [own, next, last]) = (self.0, axes(local));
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Quat, Vec3};

    #[test]
    fn it_gives_the_bits_of_the_plain_product() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut number = || match random.u8(..8) {
            0 => random.choice([0.0, -0.0, 1.0, 1e-40, 1e9]).unwrap(),
            _ => random.f32() * 4.0 - 2.0,
        };
        for round in 0..20_000 {
            let parent = Affine3::from_cols_array(&[(); 12].map(|()| number()));
            let [position, scale, shear] = [(); 3].map(|()| Vec3::from([(); 3].map(|()| number())));
            let rotation = Quat::from_array([(); 4].map(|()| number()));
            let shear = if round % 10 == 0 { shear } else { Vec3::ZERO };
            let local = Transform { position, rotation, scale, shear };
            let (composed, plain) = (Matrix::load(&parent).times(&local), parent * local.matrix());
            let mut stored = Affine3::NAN;
            composed.store(&mut stored);
            let bits = |matrix: Affine3| matrix.to_cols_array().map(f32::to_bits);
            assert_eq!(bits(stored), bits(plain));

            let mut nudged = plain.to_cols_array();
            nudged[round % 12] = nudged[round % 12].next_up();
            assert!(
                composed.equals(&plain) && !composed.equals(&Affine3::from_cols_array(&nudged))
            );
        }
    }
}

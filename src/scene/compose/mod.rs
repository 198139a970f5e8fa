//! A node's world matrix from its parent's: the one product that every moving node costs.
//!
//! It is game state. So the form for 64-bit CPUs, which all have vectors of four floats, does the
//! very operations of `parent * local.matrix()`, in their order, and gives the same bits.

#[cfg_attr(target_pointer_width = "64", path = "vectors.rs")]
#[cfg_attr(not(target_pointer_width = "64"), path = "scalars.rs")]
mod form;

pub(super) use form::{Axes, Matrix};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Transform;
    use glam::{Affine3, Quat, Vec3};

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
            let (composed, plain) =
                (Matrix::load(&parent).times(&Axes::of(&local), &local), parent * local.matrix());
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

//! Spherical interpolation in two steps, so that two keys pay for their angle once.
//! Recordings hash a pose, so it has the bits of `Quat::slerp`.

use crate::kernels::Unit;
use glam::{Quat, Vec3};

#[derive(Clone, Copy, Debug)]
pub(super) struct Slerp {
    /// The short way round.
    ends: [Quat; 2],
    /// Half the angle of the turn, and the reciprocal of its sine. `None` if it is too small to measure.
    arc: Option<(f32, f32)>,
}

impl Slerp {
    pub fn new(from: Quat, to: Quat) -> Self {
        let cosine = from.dot(to);
        let arc = (cosine.abs() <= 1.0 - f32::EPSILON).then(|| {
            let angle = from.angle_between(to) * 0.5;
            (angle, libm::sinf(angle).recip())
        });
        Self { ends: [from, if cosine < 0.0 { -to } else { to }], arc }
    }

    #[inline]
    pub fn at(&self, share: f32) -> Quat {
        let unit = Unit::best();
        let Some((angle, scale)) = self.arc else {
            let sum = unit.weighted_sum(&self.ends, Vec3::new(1.0 - share, share, 1.0));
            return unit.normalize(sum.as_ref());
        };
        let weights =
            Vec3::new(libm::sinf(angle * (1.0 - share)), libm::sinf(angle * share), scale);
        unit.weighted_sum(&self.ends, weights)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_the_bits_of_the_plain_slerp() {
        let mut random = fastrand::Rng::with_seed(3);
        for round in 0..20_000 {
            let mut turn = || Vec3::from([(); 3].map(|()| random.f32() * 6.0 - 3.0));
            let from = Quat::from_scaled_axis(turn());
            let to = (from * Quat::from_scaled_axis(turn() * 0.1f32.powi(round % 7))).normalize();
            let (to, share) = (if random.bool() { to } else { -to }, random.f32());
            let bits = |rotation: Quat| rotation.to_array().map(f32::to_bits);
            assert_eq!(bits(Slerp::new(from, to).at(share)), bits(from.slerp(to, share)));
        }
    }
}

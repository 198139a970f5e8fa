//! Single products give glam's bits on every unit, and culling agrees with the corners of a box.

use super::{Planes, Unit};
use fastrand::Rng;
use glam::{Affine3, Mat3, Mat4, Quat, Vec3, Vec4};

/// In one case of four, some are zero, denormal, about to underflow or not finite.
fn numbers<const N: usize>(random: &mut Rng) -> [f32; N] {
    let odd = [0.0, -0.0, 1.0, 1e-40, -1e-20, 3e-19, 1e9, 1e30, f32::INFINITY, f32::NAN];
    let has_odd = random.u8(..4) == 0;
    [(); N].map(|()| match random.u8(..3) {
        0 if has_odd => random.choice(odd).unwrap(),
        _ => random.f32() * 4.0 - 2.0,
    })
}

#[track_caller]
fn assert_same<const N: usize>(found: [f32; N], wanted: [f32; N]) {
    let bits = |float: f32| (!float.is_nan()).then_some(float.to_bits());
    assert_eq!(found.map(bits), wanted.map(bits), "{found:?}, not {wanted:?}");
}

#[test]
fn products_have_the_bits_of_the_plain_ones() {
    let random = &mut Rng::with_seed(1);
    for unit in [Unit::Scalar, Unit::best()].into_iter().cycle().take(20_000) {
        let [a, b] = [(); 2].map(|()| Affine3::from_cols_array(&numbers(random)));
        assert_same(unit.product(&a, &b).to_cols_array(), (a * b).to_cols_array());

        let [c, d] = [(); 2].map(|()| Mat4::from_cols_array(&numbers(random)));
        assert_same(unit.product4(&c, &d).to_cols_array(), (c * d).to_cols_array());

        let [u, v] = [(); 2].map(|()| Vec3::from(numbers(random)));
        let [center, half] = unit.transform_box(&a, &[u, v]);
        assert_same(center.into(), a.transform_point3(u).into());
        assert_same(half.into(), (a.matrix3.abs() * v).into());

        let [p, q] = [(); 2].map(|()| Quat::from_array(numbers(random)));
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_quat(p);
        let axes = Mat3::from_cols(x * u.x, y * u.y, z * u.z);
        assert_same(unit.axes(&p, &u).to_cols_array(), axes.to_cols_array());
        assert_same(unit.weighted_sum(&[p, q], u).into(), ((p * u.x + q * u.y) * u.z).into());

        let once = Vec4::from(p).normalize_or(Vec4::W);
        for numbers in [p.into(), once, Vec4::ZERO, Vec4::splat(1e-30), Vec4::splat(1e19)] {
            assert_same(
                unit.normalize(numbers.as_ref()).into(),
                numbers.normalize_or(Vec4::W).into(),
            );
        }
    }
}

#[test]
fn a_box_is_culled_when_all_its_corners_are_outside_one_plane() {
    let (random, mut counts) = (&mut Rng::with_seed(2), [0; 2]);
    for unit in [Unit::Scalar, Unit::best()].into_iter().cycle().take(4000) {
        let mut vector = || Vec3::from([(); 3].map(|()| random.f32() * 4.0 - 2.0));
        let lens =
            Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::new(0.0, 0.0, -2.0, -1.0), -Vec4::Z * 3.0);
        let clip =
            lens * Mat4::from_rotation_translation(Quat::from_scaled_axis(vector()), vector());
        let (planes, center, half) = (Planes::of(&clip), vector(), vector().abs() / 2.0);
        let corners = [0, 1, 2, 3, 4, 5, 6, 7].map(|at| {
            let sign = Vec3::from([1, 2, 4].map(|bit| if at & bit == 0 { -1.0 } else { 1.0 }));
            clip * (center + half * sign).extend(1.0)
        });
        let reach = |at: usize| {
            let inside = corners.map(|it| it.w + it[at / 2] * [1.0, -1.0][at % 2]);
            inside.into_iter().fold(f32::MIN, f32::max)
        };
        let least = (0..6).map(reach).fold(f32::MAX, f32::min);
        if least.abs() > 1e-4 {
            assert_eq!(unit.sees(&planes, &[center, half]), least > 0.0);
            counts[usize::from(least > 0.0)] += 1;
        }
        assert!(!unit.sees(&planes, &[center.with_y(f32::NAN), half]));
    }
    assert!(counts.iter().all(|&count| count > 400), "{counts:?}");
}

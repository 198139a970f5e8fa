//! The one tolerance: 1e-4 x max(1, largest expected component).

use palmlight::{Quat, Vec3};

#[track_caller]
pub fn numbers<const N: usize>(got: [f32; N], expected: [f32; N], what: &str) {
    let tolerance = 1e-4 * expected.iter().fold(1f32, |largest, value| largest.max(value.abs()));
    let agree = got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() <= tolerance);
    assert!(agree, "{what} differs: {got:?}, not {expected:?}");
}

#[track_caller]
pub fn vector(got: Vec3, expected: [f32; 3], what: &str) {
    numbers(got.to_array(), expected, what);
}

/// A quaternion and its negative are one rotation.
#[track_caller]
pub fn rotation(got: Quat, expected: [f32; 4], what: &str) {
    let got = got * got.dot(Quat::from_array(expected)).signum();
    numbers(got.to_array(), expected, what);
}

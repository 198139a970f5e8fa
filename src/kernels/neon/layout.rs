//! The offsets, strides and constants that the `.s` files hard-code. This is compiled for every
//! CPU, so that a desktop build catches a change. The job structs are checked in `neon` itself.

use super::particles::{Aging, CORNERS};
use super::{Influence, Particle, Planes, ROUNDER, Shape, Thinning};
use glam::{Affine3, Mat3, Mat4, Quat, Vec2, Vec3};

/// Asserts a struct's size, its fields' offsets, and the word alignment that `ldm` and `vldm` need.
macro_rules! assert_layout {
    ($type:ty, $size:literal, { $($field:ident: $offset:literal),* $(,)? }) => {
        const _: () = assert!(size_of::<$type>() == $size && align_of::<$type>() >= 4);
        $(const _: () = assert!(std::mem::offset_of!($type, $field) == $offset);)*
    };
}

assert_layout!(Vec2, 8, { x: 0, y: 4 });
assert_layout!(Vec3, 12, { x: 0, y: 4, z: 8 });
assert_layout!(Quat, 16, { x: 0, y: 4, z: 8, w: 12 });
assert_layout!(Planes, 192, { groups: 0 });
assert_layout!(Mat3, 36, { x_axis: 0, y_axis: 12, z_axis: 24 });
assert_layout!(Mat4, 64, { x_axis: 0, y_axis: 16, z_axis: 32, w_axis: 48 });
assert_layout!(Affine3, 48, { matrix3: 0, translation: 36 });
assert_layout!(Particle, 32, { position: 0, age: 12, velocity: 16 });
assert_layout!(Aging, 12, { colors_a_second: 0, growth: 4, first_size: 8 });
assert_layout!(Influence, 8, { joint: 0, weight: 4 });

// `skin.s` loads a joint with `ldrh`. Padding would hide a change of its width from the above.
const _: fn(Influence) -> u16 = |influence| influence.joint;

// The vertices that a sprite has, the floats that `expand.s` writes for one, and a quad's corners.
const _: () = assert!(Shape::Point.vertices() == 1 && Shape::Quad.vertices() == 4);
const _: () = assert!(Shape::Point.floats() == 4 && Shape::Quad.floats() == 12);
const _: () = assert!(size_of_val(&CORNERS) == 32);

// Immediates in `transform.s` and `expand.s`.
const _: () = assert!(ROUNDER.to_bits() == 0x4b40_0000);
const _: () = assert!(Thinning::STEEPNESS == 8.0);

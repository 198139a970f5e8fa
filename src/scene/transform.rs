//! A node's transform within its parent.

use glam::{Affine3, Mat3, Quat, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit)]
#[repr(C)]
pub(crate) struct Transform {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    /// What a whole matrix has beyond the rest: X per Y, X per Z and Y per Z, applied with scale.
    pub shear: Vec3,
}

impl Transform {
    pub const IDENTITY: Self = Self {
        position: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
        shear: Vec3::ZERO,
    };

    #[inline]
    pub fn matrix(&self) -> Affine3 {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_quat(self.rotation);
        let mut axes = Mat3::from_cols(x * self.scale.x, y * self.scale.y, z * self.scale.z);
        if self.shear != Vec3::ZERO {
            axes.y_axis += x * self.shear.x;
            axes.z_axis += x * self.shear.y + y * self.shear.z;
        }
        Affine3::from_mat3_translation(axes, self.position)
    }

    /// Splits any affine matrix, a flattened one too, without loss. A matrix does not say which
    /// axes are mirrored, so the scale takes the signs of `like` if they fit.
    pub fn from_matrix(matrix: &Affine3, like: Vec3) -> Self {
        let Mat3 { x_axis: a, y_axis: b, z_axis: c } = matrix.matrix3;
        let mut signs = like.signum();
        if matrix.matrix3.determinant() * signs.element_product() < 0.0 {
            signs = Vec3::new(matrix.matrix3.determinant().signum(), 1.0, 1.0);
        }
        let x = (a * signs.x).try_normalize().or_else(|| b.cross(c).try_normalize());
        let x = x.unwrap_or_else(|| (b + c).normalize_or(Vec3::Z).any_orthonormal_vector());
        let square_to_x = |v: Vec3| {
            // Where `v` is nearly along `x`, the first pass leaves mostly its own rounding error.
            let rest = v.reject_from_normalized(x).reject_from_normalized(x);
            rest.try_normalize().filter(|_| rest.length() > v.length() * 1e-5)
        };
        let y = square_to_x(b * signs.y).or_else(|| square_to_x(c).map(|z| z.cross(x)));
        let y = y.unwrap_or_else(|| x.any_orthonormal_vector());
        let z = x.cross(y);

        let shear = Vec3::new(x.dot(b), x.dot(c), y.dot(c));
        let rounding = Vec3::new(b.length(), c.length(), c.length()) * 1e-6;
        Self {
            position: matrix.translation,
            rotation: unit(Quat::from_mat3(&Mat3::from_cols(x, y, z))),
            scale: Vec3::new(x.dot(a), y.dot(b), z.dot(c)),
            shear: Vec3::select(shear.abs().cmple(rounding), Vec3::ZERO, shear),
        }
    }
}

/// Renormalises a rotation that has drifted, and leaves the bits of a good one alone.
#[inline]
pub(crate) fn unit(rotation: Quat) -> Quat {
    // Bits sort as positive numbers do, and take one comparison.
    let good = 0.99999f32.to_bits()..=1.00001f32.to_bits();
    if good.contains(&rotation.length_squared().to_bits()) {
        return rotation;
    }
    std::hint::cold_path();
    if rotation.length_squared() == 0.0 { Quat::IDENTITY } else { rotation.normalize() }
}

/// A rotation as it appears through a scale with these signs. Applied twice, it changes nothing.
pub(crate) fn mirrored(rotation: Quat, scale: Vec3) -> Quat {
    let signs = scale.signum();
    let axis = rotation.xyz() * signs * signs.element_product();
    Quat::from_vec4(axis.extend(rotation.w))
}

/// `None` if the matrix flattens space or is not finite.
pub(crate) fn inverse(matrix: &Affine3) -> Option<Affine3> {
    let Mat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
    // A flat matrix that was turned has a determinant of rounding error, not of zero.
    let rounding = x_axis.length() * y_axis.length() * z_axis.length() * 1e-6;
    let has_volume = matrix.matrix3.determinant().abs() > rounding;
    has_volume.then(|| matrix.inverse()).filter(Affine3::is_finite)
}

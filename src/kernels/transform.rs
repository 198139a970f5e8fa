//! Batch transforms: a mesh's vertices, moved into a buffer that many meshes share.

use super::{ROUNDER, Unit};
use glam::{Affine3, Mat3, Vec3};

/// Writes each position as three floats at the start of its `stride` bytes of `out`. If there are
/// normals, the next four bytes get one as signed bytes, with its longest axis near 127, and a zero.
///
/// `out` holds exactly one stride for each position, and `normals` is empty or as long as they are.
#[inline]
pub(crate) fn transform_vertices(
    vertices: (&[Vec3], &[Vec3]),
    matrices: (&Affine3, &Mat3),
    out: &mut [u8],
    stride: usize,
) {
    Unit::best().transform_vertices(vertices, matrices, out, stride);
}

impl Unit {
    /// As [`transform_vertices`].
    #[inline]
    pub fn transform_vertices(
        self,
        (positions, normals): (&[Vec3], &[Vec3]),
        matrices: (&Affine3, &Mat3),
        out: &mut [u8],
        stride: usize,
    ) {
        let done = match self {
            Self::Scalar => 0,
            #[cfg(target_arch = "arm")]
            Self::Neon(neon) => neon.transform((positions, normals), matrices, out, stride),
            #[cfg(target_pointer_width = "64")]
            Self::Wide => super::wide::transform((positions, normals), matrices, out, stride),
        };
        if done < positions.len() {
            let rest = (&positions[done..], normals.get(done..).unwrap_or_default());
            scalar(rest, matrices, &mut out[done * stride..], stride);
        }
    }
}

fn scalar(
    (positions, normals): (&[Vec3], &[Vec3]),
    (&matrix, &normal_matrix): (&Affine3, &Mat3),
    out: &mut [u8],
    stride: usize,
) {
    // Two passes, since one matrix at a time fits in the registers.
    for (&position, vertex) in positions.iter().zip(out.chunks_exact_mut(stride)) {
        let position = matrix.transform_point3(position).to_array().map(f32::to_ne_bytes);
        vertex[..12].copy_from_slice(position.as_flattened());
    }
    for (&normal, vertex) in normals.iter().zip(out.chunks_exact_mut(stride)) {
        let normal = normal_matrix * normal;
        // Non-negative floats order as their bits do, and integers are cheaper to compare.
        let [x, y, z] = normal.abs().to_array().map(f32::to_bits);
        let rounded = normal * (127.0 / f32::from_bits(x.max(y).max(z))) + ROUNDER;
        // A zero normal has become NaN, whose low bits are zero.
        let [x, y, z] = rounded.to_array().map(|axis| axis.to_bits() as u8);
        vertex[12..16].copy_from_slice(&[x, y, z, 0]);
    }
}

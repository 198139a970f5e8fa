//! Batch transforms: a mesh's vertices, moved into a buffer that many meshes share.

use glam::{Affine3, Mat3, Vec3};

/// Writes each position as three floats at the start of its `stride` bytes of `out`. If there are
/// normals, the next four bytes get one as signed bytes, with its longest axis near 127, and a zero.
///
/// `out` holds exactly one stride for each position, and `normals` is empty or as long as they are.
pub(crate) fn pose_vertices(
    (positions, normals): (&[Vec3], &[Vec3]),
    (matrix, normal_matrix): (&Affine3, &Mat3),
    out: &mut [u8],
    stride: usize,
) {
    for (at, (position, vertex)) in positions.iter().zip(out.chunks_exact_mut(stride)).enumerate() {
        let position = matrix.transform_point3(*position).to_array().map(f32::to_ne_bytes);
        vertex[..12].copy_from_slice(position.as_flattened());
        if let Some(&normal) = normals.get(at) {
            let normal = *normal_matrix * normal;
            let scaled = normal * (127.0 / normal.abs().max_element());
            let [x, y, z] = scaled.to_array().map(|v| (v + 0.5f32.copysign(v)) as i8 as u8);
            vertex[12..16].copy_from_slice(&[x, y, z, 0]);
        }
    }
}

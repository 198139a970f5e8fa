//! Linear blend skinning: each vertex goes through a weighted sum of its joints' matrices.

use super::Unit;
use glam::{Affine3, Vec3};

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Influence {
    pub joint: u16,
    pub weight: f32,
}

impl Unit {
    /// Skins the vertices that `write_unskinned` writes. It runs twice if NEON flushes a denormal.
    ///
    /// Each vertex has the same number of influences. Its list ends early at a weight that is not
    /// positive or a joint that the palette lacks, and with an empty list it stays where it is.
    ///
    /// A game sees the result by picking and in bounds, so every unit gives the same bits.
    ///
    /// `normals` is empty or as long as `positions`.
    pub fn skin(
        self,
        (positions, normals): (&mut [Vec3], &mut [Vec3]),
        write_unskinned: impl Fn(&mut [Vec3], &mut [Vec3]),
        influences: &[Influence],
        palette: &[Affine3],
    ) {
        write_unskinned(positions, normals);
        let Some(per_vertex @ 1..) = influences.len().checked_div(positions.len()) else { return };
        #[cfg(target_arch = "arm")]
        if let Self::Neon(neon) = self {
            if neon.skin((positions, normals), (influences, per_vertex), palette) {
                return;
            }
            write_unskinned(positions, normals);
        }
        let weighted = |influence: &Influence| {
            // Tested as an integer, which spares ARM a trip through the FPU's flags.
            let is_positive = influence.weight.to_bits().cast_signed() > 0;
            let joint = palette.get(usize::from(influence.joint)).filter(|_| is_positive)?;
            Some((joint.matrix3 * influence.weight, joint.translation * influence.weight))
        };
        let mut normals = normals.iter_mut();
        for (position, influences) in positions.iter_mut().zip(influences.chunks_exact(per_vertex))
        {
            let normal = normals.next();
            let joints = influences.iter().map_while(weighted);
            if let Some((axes, origin)) = joints.reduce(|a, b| (a.0 + b.0, a.1 + b.1)) {
                *position = axes * *position + origin;
                if let Some(normal) = normal {
                    *normal = axes * *normal;
                }
            }
        }
    }
}

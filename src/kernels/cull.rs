//! Frustum culling: a box against six planes.

use super::Unit;
use glam::{Mat4, Vec3, Vec4};

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Planes {
    /// Two groups of three, as the x, y, z and offset of each. The fourth lane repeats the first.
    pub(super) groups: [[[f32; 4]; 4]; 2],
    pub clip_from_world: Mat4,
}

impl Planes {
    pub fn of(&clip_from_world: &Mat4) -> Self {
        let columns = clip_from_world.to_cols_array_2d();
        let groups = [
            columns.map(|[x, y, z, w]| [w + x, w + z, w + y, w + x]),
            columns.map(|[x, y, z, w]| [w - x, w - z, w - y, w - x]),
        ];
        Self { groups, clip_from_world }
    }

    #[inline(never)]
    fn are_reached(&self, &[center, half]: &[Vec3; 2]) -> bool {
        (0..6).all(|at| {
            let plane = Vec4::from_array(self.groups[at % 2].map(|lanes| lanes[at / 2]));
            let normal = plane.truncate();
            normal.dot(center) + plane.w + normal.abs().dot(half) >= 0.0
        })
    }
}

impl Unit {
    /// Whether no plane has all of a box outside it. The box is a centre and half a size.
    #[inline(always)]
    pub fn sees(self, planes: &Planes, extent: &[Vec3; 2]) -> bool {
        // Most boxes that are seen have their middle in view, which takes a fifth of the work to tell.
        let has_middle_in_view = match self {
            Self::Scalar => {
                let middle = planes.clip_from_world * extent[0].extend(1.0);
                middle.truncate().abs().cmple(Vec3::splat(middle.w)).all()
            }
            #[cfg(target_arch = "arm")]
            Self::Neon(neon) => return neon.sees(planes, extent),
            #[cfg(target_pointer_width = "64")]
            Self::Wide => super::wide::is_in_view(&planes.clip_from_world, extent[0]),
        };
        has_middle_in_view || planes.are_reached(extent)
    }
}

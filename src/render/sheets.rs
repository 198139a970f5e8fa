//! Orders what is blended against large translucent sheets, such as water or a window.
//!
//! The middle of a sheet says little about what it hides. As in a BSP tree, all that is beyond its
//! plane is drawn first, then the sheet, and then what is on the camera's side.

use super::draw_list::{BatchKind, Draw};
use glam::{Mat4, Vec3, Vec4};

const MOST_SHEETS: usize = 4;
/// A sheet is at most this share of its width thick, which allows for waves.
const THIN: f32 = 0.1;

#[derive(Clone, Copy)]
struct Sheet {
    /// Positive on the camera's side.
    plane: Vec4,
    half_thickness: f32,
    /// How far it stretches in depth.
    depth: f32,
}

/// Those that stretch deepest, in that order.
#[derive(Default)]
pub(super) struct Sheets([Option<Sheet>; MOST_SHEETS]);

/// How far a draw's box stretches along the view, whose Z `eye_z` gives.
pub(super) fn depth_of(draw: &Draw, eye_z: Vec4) -> f32 {
    let along = (draw.model.transpose() * eye_z).truncate().abs();
    draw.mesh.bounds().map_or(0.0, |bounds| along.dot(bounds.size()))
}

impl Sheet {
    fn of(draw: &Draw, eye: Vec4, depth: f32) -> Option<Self> {
        let (bounds, geometry) = (draw.mesh.bounds()?, draw.mesh.geometry());
        let axes = [0, 1, 2].map(|axis| draw.model.col(axis).truncate());
        let size = bounds.size() * Vec3::from(axes.map(Vec3::length));
        let thinnest = size.min_position();
        let [u, v] = [1, 2].map(|next| (thinnest + next) % 3);
        let (normal, thickness) = if size[thinnest] < THIN * size[u].min(size[v]) {
            (axes[u].cross(axes[v]), size[thinnest])
        } else {
            // A pane may be aslant in its own mesh.
            let corners = geometry.triangles().next().filter(|_| geometry.triangle_count() <= 2)?;
            let [a, b, c] = corners.map(|corner| draw.model.transform_point3(corner));
            ((b - a).cross(c - a), 0.0)
        };
        let normal = normal.try_normalize()?;
        let plane = normal.extend(-normal.dot(draw.model.transform_point3(bounds.center())));
        let half_thickness = thickness / 2.0 + size.max_element() * 1e-5;
        Some(Self { plane: plane * plane.dot(eye).signum(), half_thickness, depth })
    }
}

/// The camera in the world: a point, or without perspective the direction towards it.
pub(super) fn eye(view_projection: &Mat4, eye_z: Vec4) -> Vec4 {
    let eye = view_projection.inverse().z_axis;
    let is_a_point = view_projection.row(3).truncate() != Vec3::ZERO;
    if is_a_point { eye / eye.w } else { eye_z.with_w(0.0) }
}

impl Sheets {
    pub fn offer(&mut self, draw: &Draw, eye_z: Vec4, eye: impl FnOnce() -> Vec4) {
        let depth = depth_of(draw, eye_z);
        let place = self.0.iter().position(|it| depth > it.map_or(1e-4, |sheet| sheet.depth));
        if let (Some(place), BatchKind::Unbatched) = (place, draw.batch)
            && let Some(sheet) = Sheet::of(draw, eye(), depth)
            // Another tile of the same water needs no plane of its own.
            && self.0.iter().flatten().all(|it| !it.plane.abs_diff_eq(sheet.plane, 1e-3))
        {
            self.0[place..].rotate_right(1);
            self.0[place] = Some(sheet);
        }
    }

    /// Sorts as what is at a point has to be drawn.
    pub fn sides(&self, point: Vec3) -> u32 {
        self.0.iter().flatten().fold(0, |sides, sheet| {
            let height = sheet.plane.dot(point.extend(1.0));
            sides * 3
                + u32::from(height >= -sheet.half_thickness)
                + u32::from(height > sheet.half_thickness)
        })
    }
}

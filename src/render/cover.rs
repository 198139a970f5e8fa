//! Finds the roof over a camera, so that rain and snow can keep out from under it.

use super::batching::Batcher;
use crate::scene::Viewer;
use crate::{Layers, Scene};
use glam::{Affine3, Mat3, Vec3};

/// Between the 64 places ahead of the camera that are tested, in metres.
const STEP: f32 = 0.5;
/// What is higher above the camera than this is a sky, and no roof.
const HIGHEST_ROOF: f32 = 40.0;

/// From the camera to where the cover over it ends, level and straight ahead. It is in the world.
pub(super) fn way_out(
    scene: &Scene,
    batcher: &Batcher,
    viewer: &Viewer,
    mask: Layers,
) -> Option<Vec3> {
    let ahead = viewer.to_world.transform_vector3(viewer.forward).with_y(0.0).normalize_or(Vec3::Z);
    let axes = Mat3::from_cols(Vec3::Y.cross(ahead), Vec3::Y, ahead);
    let eye = viewer.to_world.transform_point3(viewer.eye);
    let to_probe = Affine3::from_mat3_translation(axes, eye).inverse();
    let covered = |reach: f32| {
        let (middle, half) = (eye + ahead * reach / 2.0, ahead.abs() * reach / 2.0);
        let mut covered = 0;
        for (slot, entry) in batcher.entries() {
            let is_over = entry.extent.is_some_and(|it| {
                let gap = (it.center - middle).abs() - it.half - half;
                gap.x.max(gap.z) <= 0.0 && it.center.y + it.half.y > eye.y
            });
            if is_over
                && entry.key.material.is_on(mask)
                && let Some(mesh) = scene.posed_mesh(slot)
            {
                let matrix = to_probe * *scene.graph().updated_world(slot);
                for corners in mesh.geometry().triangles() {
                    covered |= places_under(corners.map(|corner| matrix.transform_point3(corner)));
                }
            }
        }
        covered
    };
    (covered(0.0) & 1 == 1)
        .then(|| ahead * (covered(64.0 * STEP).trailing_ones() + 1) as f32 * STEP)
}

/// A bit for each place along +Z that a triangle is over.
fn places_under([a, b, c]: [Vec3; 3]) -> u64 {
    let edges =
        [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| (from.x > 0.0) != (to.x > 0.0));
    let mut crossings = edges.map(|(from, to)| from.lerp(to, from.x / (from.x - to.x)));
    let (Some(one), Some(other)) = (crossings.next(), crossings.next()) else { return 0 };
    let (low, high) = (one.min(other), one.max(other));
    let [first, end] = [low.z, high.z].map(|z| u64::MAX.unbounded_shl((z / STEP).ceil() as u32));
    if high.y > 0.0 && low.y < HIGHEST_ROOF { first & !end } else { 0 }
}

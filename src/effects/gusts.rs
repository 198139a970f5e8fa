//! How the wind bends what stands on a node.

use crate::graphics::Sway;
use crate::scene::{Viewer, inverse};
use glam::Vec3;

/// Metres from one gust to the next.
const WAVELENGTH: f32 = 8.0;
/// The wind that bends a plant half as far as it can go, in metres a second.
const HALF_BENDING_SPEED: f32 = 8.0;

/// When the wind turns, its waves swing round the camera. Round the node's origin, they would
/// race through plants that are far from there.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gusts {
    last_waves: Option<Vec3>,
    offset: f32,
}

impl Gusts {
    pub fn sway(&mut self, viewer: &Viewer, flexibility: f32) -> Option<Sway> {
        let wind = viewer.wind;
        let along = inverse(&viewer.to_world)?.transform_vector3(wind.direction());
        let waves = viewer.to_world.matrix3.transpose() * wind.direction() / WAVELENGTH;
        let swing = (waves - self.last_waves.replace(waves).unwrap_or(waves)).dot(viewer.eye);
        if swing.is_finite() {
            self.offset = (self.offset + swing).rem_euclid(1.0);
        }
        // In still air it stays in the rule, or the first breeze would stall on a new shader.
        (flexibility > 0.0).then(|| Sway {
            lean: along.normalize_or_zero().with_y(0.0) * flexibility * wind.speed()
                / (wind.speed() + HALF_BENDING_SPEED),
            gustiness: wind.gustiness(),
            waves,
            phase: (wind.phase() + self.offset).fract(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Optics, Wind};
    use glam::{Affine3, Mat4};

    #[test]
    fn a_turning_wind_keeps_its_phase_at_a_camera_far_from_the_origin() {
        let (eye, mut gusts) = (Vec3::new(300.0, 2.0, -410.0), Gusts::default());
        let matrices = [&Mat4::from_translation(-eye), &Mat4::IDENTITY];
        let phases = [0.0, 0.01, 0.5, 3.0].map(|turn| {
            let wind = Wind::new(Vec3::X.rotate_y(turn), 5.0);
            let viewer =
                Viewer::new(Affine3::IDENTITY, matrices, Optics::new(matrices[1], 1.0), wind);
            let sway = gusts.sway(&viewer.unwrap(), 1.0).unwrap();
            (sway.phase - sway.waves.dot(eye)).rem_euclid(1.0)
        });
        assert!(phases.iter().all(|phase| (phase - 0.5).abs() < 1e-3), "{phases:?}");
    }
}

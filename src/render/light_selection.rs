//! Chooses the lights of a pass, and puts them in the camera's space.

use super::draw_list::{Cone, Lamp, Lights, MAX_LIGHTS, Sun};
use crate::graphics::LightKind;
use crate::{Light, math};
use glam::{Mat4, Vec3};

impl Lights {
    /// Keeps the first suns, then the lamps that are brightest at the camera. It does not cull
    /// lamps: their number would change as the camera turns, and each number is another shader.
    pub fn choose(lights: impl Iterator<Item = (Light, Vec3)>, view: &Mat4) -> Self {
        let mut chosen = Self::default();
        for (light, position) in lights {
            let color = light.color().radiance();
            let turned = |direction| view.transform_vector3(direction).try_normalize();
            let lamp = |reach: f32, cone| Lamp {
                color,
                position: view.transform_point3(position),
                fade: reach.max(0.001).powi(-2),
                cone,
            };
            match light.kind {
                LightKind::Sun { direction } if chosen.suns.len() < MAX_LIGHTS => {
                    chosen.suns.extend(turned(-direction).map(|towards| Sun { color, towards }));
                }
                LightKind::Sun { .. } => {}
                LightKind::Point { reach } => chosen.offer(lamp(reach, None)),
                LightKind::Spot { direction, angle, reach } => {
                    if let Some(axis) = turned(direction) {
                        let exponent = softening(angle);
                        chosen.offer(lamp(reach, Some(Cone { axis, angle, exponent })));
                    }
                }
            }
        }
        while chosen.suns.len() + chosen.lamps.len() > MAX_LIGHTS {
            chosen.drop_weakest_lamp();
        }
        chosen
    }

    fn offer(&mut self, lamp: Lamp) {
        if !math::is_in_range(lamp.position.as_ref()) {
            return;
        }
        if self.lamps.len() == MAX_LIGHTS {
            if self.lamps.iter().all(|other| other.strength() >= lamp.strength()) {
                return;
            }
            self.drop_weakest_lamp();
        }
        self.lamps.push(lamp);
    }

    fn drop_weakest_lamp(&mut self) {
        let strengths = self.lamps.iter().map(Lamp::strength).enumerate();
        if let Some((weakest, _)) = strengths.min_by(|a, b| a.1.total_cmp(&b.1)) {
            self.lamps.remove(weakest);
        }
    }
}

impl Lamp {
    fn strength(&self) -> f32 {
        self.color.max_element() / (1.0 + self.fade * self.position.length_squared())
    }
}

/// The exponent that leaves a tenth of the light at the cone's edge, where a hard step would show
/// the vertices. ES 1.1 allows up to 128.
fn softening(angle: f32) -> f32 {
    (libm::logf(0.1) / libm::logf(libm::cosf(angle).clamp(1e-6, 0.999))).min(128.0)
}

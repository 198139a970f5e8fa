//! Chooses the lights for a box of the world.
//!
//! The lamps that matter most to it get GL's places. The rest are merged into one virtual lamp and
//! some ambient light, so no light is lost. A lamp passes from one to the other by degrees, so all of
//! this is continuous in the lamps and in the box, and none of it depends on the camera.

use crate::graphics::LightKind;
use crate::render::draw_list::{Cone, Lamp, Lights, MAX_LIGHTS, Sun};
use crate::{Bounds, Light, math};
use glam::{Mat4, Vec3, Vec3Swizzles, Vec4};
use smallvec::SmallVec;

/// A lamp has its place wholly once it matters this much more than the first that has none.
const HANDOVER: f32 = 0.3;
/// The mean share of a light that a surface takes, over all the ways that it can face.
const MEAN_INCIDENCE: f32 = 0.25;

/// A lamp that gives a box less light than this is less of a reason to split it.
const FAINT: f32 = 0.03;
/// Mesa's ES 1.1 divides by zero for a lamp that is right on a vertex, as one at the origin often is.
const NUDGE: Vec3 = Vec3::new(0.0003, 0.0007, 0.0002);

/// All the lights of a pass.
#[derive(Default)]
pub(super) struct PassLights {
    view: Mat4,
    suns: SmallVec<[Sun; MAX_LIGHTS]>,
    /// In the world, and none of them dark.
    lamps: Vec<Lamp>,
    has_lamps: bool,
    /// The places that are kept for light probes, or cannot be used.
    reserved: usize,
    /// The same lamps, as the camera sees them, each with its brightest channel.
    in_view: Vec<(Lamp, f32)>,
    /// What each lamp is to the last box.
    influences: Vec<LampInfluence>,
    weighed: Option<Bounds>,
}

#[derive(Clone, Copy)]
struct LampInfluence {
    /// From the box's middle to the lamp.
    offset: Vec3,
    /// The squares of its distances from the middle, and from the nearest point.
    to_middle: f32,
    to_nearest: f32,
    /// Its brightest channel, as far as it is aimed at the box.
    brightness: f32,
    /// How much it matters.
    weight: f32,
    /// The share of it that has its own place.
    share: f32,
}

/// What a box's lights leave to be desired.
pub(super) struct Shortfall {
    /// How far the light of the merged lamps varies across it.
    pub error: f32,
    /// About how many lamps lie along it.
    pub crowd: f32,
}

/// How bright a lamp is at the square of a distance, from 0 to 1.
fn falloff(lamp: &Lamp, square: f32) -> f32 {
    (1.0 + lamp.fade * square).recip()
}

/// `f32::max` is a library call on 32-bit ARM. This gives 0 for a NaN too.
fn positive(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

/// 1 if a spot light's cone meets the sphere around a box, falling to 0 a little outside it.
fn aim(lamp: &Lamp, Cone { axis, angle, .. }: Cone, bounds: &Bounds) -> f32 {
    let (towards, radius) = (bounds.center() - lamp.position, bounds.size().length() / 2.0);
    let (along, (sine, cosine)) = (towards.dot(axis), libm::sincosf(angle));
    let outside = (towards - axis * along).length() * cosine - along * sine - radius;
    (1.0 - outside / (0.5 * radius + 1e-3)).clamp(0.0, 1.0)
}

impl PassLights {
    pub fn set(
        &mut self,
        lights: impl Iterator<Item = (Light, Vec3)>,
        view: &Mat4,
        reserved: usize,
    ) {
        (self.view, self.has_lamps, self.reserved) = (*view, false, reserved);
        self.weighed = None;
        self.suns.clear();
        self.lamps.clear();
        self.in_view.clear();
        for (light, position) in lights {
            let color = light.color().radiance();
            let (reach, cone) = match light.kind {
                LightKind::Sun { direction } => {
                    let towards = view.transform_vector3(-direction).try_normalize();
                    let towards = towards.filter(|_| self.places() > 0);
                    self.suns.extend(towards.map(|towards| Sun { color, towards }));
                    continue;
                }
                LightKind::Point { reach } => (reach, None),
                LightKind::Spot { direction, angle, reach } => {
                    let Some(axis) = direction.try_normalize() else { continue };
                    (reach, Some(Cone { axis, angle, exponent: softening(angle) }))
                }
            };
            self.has_lamps = true;
            if color.max_element() > 0.0
                && math::is_in_range(view.transform_point3(position).as_ref())
            {
                let fade = reach.max(0.001).powi(-2);
                let lamp = Lamp { color, position: position + NUDGE, fade, cone };
                self.lamps.push(lamp);
                self.in_view.push((self.to_view(lamp), color.max_element()));
            }
        }
    }

    pub fn suns_mut(&mut self) -> &mut [Sun] {
        &mut self.suns
    }

    fn places(&self) -> usize {
        MAX_LIGHTS - self.reserved - self.suns.len()
    }

    /// Whether there are more lamps than places for them.
    pub fn overflows(&self) -> bool {
        self.lamps.len() > self.places()
    }

    /// With every lamp, unless they overflow.
    pub fn shared(&self) -> Lights {
        let mut lights =
            Lights { suns: self.suns.clone(), has_lamps: self.has_lamps, ..Lights::default() };
        if !self.overflows() {
            lights.lamps.extend(self.in_view.iter().map(|(lamp, _)| *lamp));
        }
        lights
    }

    fn to_view(&self, lamp: Lamp) -> Lamp {
        let turned = |cone: Cone| Cone {
            axis: self.view.transform_vector3(cone.axis).normalize_or(Vec3::NEG_Z),
            ..cone
        };
        Lamp {
            position: self.view.transform_point3(lamp.position),
            cone: lamp.cone.map(turned),
            ..lamp
        }
    }

    fn weigh(&mut self, bounds: &Bounds) {
        if self.weighed.replace(*bounds) == Some(*bounds) {
            return;
        }
        let (own_places, mut greatest) = (self.places().saturating_sub(1), [0; MAX_LIGHTS + 1]);
        let center = bounds.center();
        self.influences.clear();
        for (lamp, &(_, color)) in self.lamps.iter().zip(&self.in_view) {
            let (offset, nearest) =
                (lamp.position - center, lamp.position.max(bounds.min()).min(bounds.max()));
            let (to_middle, to_nearest) =
                (offset.length_squared(), lamp.position.distance_squared(nearest));
            let brightness = lamp.cone.map_or(color, |cone| color * aim(lamp, cone, bounds));
            // The middle parts the lamps that are all inside it.
            let weight = positive(brightness / (1.0 + lamp.fade * (to_nearest + 0.1 * to_middle)));
            self.influences.push(LampInfluence {
                offset,
                to_middle,
                to_nearest,
                brightness,
                weight,
                share: 0.0,
            });
            // Positive floats sort as their bits do.
            greatest.iter_mut().fold(weight.to_bits(), |bits, it: &mut u32| {
                std::mem::replace(it, bits.max(*it)).min(bits)
            });
        }
        // The virtual lamp is exact for one lamp, so the handover is only as long as the next is bright.
        let [first_left, next] =
            [own_places, own_places + 1].map(|at| f32::from_bits(greatest[at]));
        let width = HANDOVER * next;
        for it in self.influences.iter_mut().filter(|it| it.weight > first_left) {
            let lead = it.weight - first_left;
            it.share = if lead < width { lead / width } else { 1.0 };
        }
    }

    pub fn shortfall(&mut self, bounds: &Bounds) -> Shortfall {
        self.weigh(bounds);
        let (half, axis) = (bounds.size() / 2.0, bounds.size().max_position());
        // A lamp counts if it is between the ends of the longest side, near for that length, and not faint.
        let (mut error, mut crowd, near_squared) =
            (0.0, 0.0, half[axis] * half[axis] * (4.0 / 9.0));
        for (lamp, it) in self.lamps.iter().zip(&self.influences) {
            let peak = || falloff(lamp, it.to_nearest);
            if it.share < 1.0 {
                let farthest = (it.offset.abs() + half).length_squared();
                error += (1.0 - it.share) * it.brightness * (peak() - falloff(lamp, farthest));
            }
            if it.to_nearest < near_squared {
                let along = 6.0 - 5.0 * it.offset[axis].abs() / half[axis];
                let near = 2.0 - 3.0 * it.to_nearest.sqrt() / half[axis];
                crowd += positive(
                    Vec4::new(along, near, it.brightness * peak() / FAINT, 1.0).min_element(),
                );
            }
        }
        Shortfall { error: error * MEAN_INCIDENCE, crowd }
    }

    /// Adds a box's lamps to a set that has none.
    pub fn select(&mut self, mut lights: Lights, bounds: &Bounds) -> Lights {
        self.weigh(bounds);
        let center = bounds.center();
        let (mut color, mut towards, mut total, mut square_sum, mut fade_sum) =
            (Vec3::ZERO, Vec3::ZERO, 0.0, 0.0, 0.0);
        let mut along_axes = Vec3::ZERO;
        for ((lamp, &(seen, _)), it) in self.lamps.iter().zip(&self.in_view).zip(&self.influences) {
            let LampInfluence { offset, to_middle: square, share, .. } = *it;
            if share >= 1.0 {
                lights.lamps.push(seen);
                continue;
            }
            if share > 0.0 {
                lights.lamps.push(Lamp { color: lamp.color * share, ..seen });
            }
            let direction = if square > 0.0 { offset * square.sqrt().recip() } else { Vec3::ZERO };
            let spot = lamp.cone.map_or(1.0, |cone| {
                libm::powf(positive(-direction.dot(cone.axis)), cone.exponent)
                    * aim(lamp, cone, bounds)
            });
            let arriving = lamp.color * ((1.0 - share) * falloff(lamp, square) * spot);
            let weight = arriving.max_element();
            (color, towards, total) =
                (color + arriving, towards + direction * weight, total + weight);
            along_axes += direction.abs() * weight;
            (square_sum, fade_sum) = (square_sum + square * weight, fade_sum + lamp.fade * weight);
        }
        if !(1e-6..1e9).contains(&total) {
            return lights;
        }
        // 1 if all of it comes from one side, and 0 if evenly from all. This is its first harmonic.
        let focus = if self.places() > 0 { 1f32.min(towards.length() / total) } else { 0.0 };
        // What that leaves out on each face of the box, by their areas. For a floor or a wall it is exact.
        let (size, lost) = (
            bounds.size() + 1e-3,
            (along_axes - towards.abs() * f32::from(focus > 0.0)) / (2.0 * total),
        );
        let areas = size.yzx() * size.zxy();
        lights.ambient += color * lost.dot(areas) / areas.element_sum();
        // The less focused it is, the less it changes across the box, as a farther lamp's does.
        let (square, fade) = (square_sum / total / (focus * focus), fade_sum / total);
        let position = center + towards.normalize_or_zero() * square.sqrt();
        let color = color * focus * (1.0 + fade * square);
        if focus > 1e-3 && math::is_in_range(position.as_ref()) && math::is_in_range(color.as_ref())
        {
            lights.lamps.push(self.to_view(Lamp { color, position, fade, cone: None }));
        }
        lights
    }
}

/// The exponent that leaves a tenth of the light at the cone's edge, where a hard step would show
/// the vertices. ES 1.1 allows up to 128.
fn softening(angle: f32) -> f32 {
    (libm::logf(0.1) / libm::logf(libm::cosf(angle).clamp(1e-6, 0.999))).min(128.0)
}

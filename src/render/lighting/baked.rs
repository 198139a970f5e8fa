//! The lights of draws in a baked level.
//!
//! A lightmap has the baked sun in it already. Any other mesh takes the probes' light at its middle, and a batch is split
//! until its members' light is alike. Terrain and plants go on too far for that, and take the baked sun as any other.

use super::is_lit;
use crate::graphics::{LightProbes, ProbeLight};
use crate::math::split_longest;
use crate::render::draw_list::{AlphaPass, BatchKind, Draw, DrawList, SortKey, Sun};
use crate::scene::{self, Slot};
use crate::{Bounds, Color, Light, Scene};
use glam::{Affine3, Mat4, Vec3};
use rustc_hash::FxHashMap;
use std::mem;
use std::ops::Range;
use std::sync::{Arc, Weak};

/// How far a member's light may be from its batch's. One that moves can change its batch in any frame.
const STILL_TOLERANCE: f32 = 0.04;
const MOVING_TOLERANCE: f32 = 0.02;

#[derive(Default)]
pub(super) struct BakedLight {
    view: Mat4,
    /// The baked sun's place among the pass's.
    sun: Option<usize>,
    /// What the samples were taken from: the volumes, and the light outside them.
    volumes: Vec<(Weak<LightProbes>, Affine3)>,
    outside: ProbeLight,
    /// This frame's and the last one's, by the bits of their boxes, so that what is still is sampled once.
    samples: [FxHashMap<[u32; 4], ProbeLight>; 2],
    /// Those of the batch at hand, and the middle and the place of each of its instances.
    members: Vec<ProbeLight>,
    points: Vec<(Vec3, u32)>,
}

impl BakedLight {
    pub fn begin_frame(&mut self) {
        self.samples.swap(0, 1);
        self.samples[0].clear();
    }

    /// Gives the baked sun, which has to be the pass's first.
    pub fn begin_pass(&mut self, scene: &Scene, view: &Mat4) -> Option<Light> {
        self.sun = None;
        if !scene.has_light_probes() {
            return None;
        }
        let sun = scene.baked_sun();
        (self.view, self.sun) = (*view, sun.map(|_| 0));
        let (ambient, color) = (scene.ambient().radiance(), sun.unwrap_or_default().color);
        let outside = ProbeLight { ambient, key: Vec3::ZERO, towards: Vec3::Y, sun: color };
        let now = scene.shown_light_probes().map(|(probes, world)| (Arc::as_ptr(probes), world));
        if outside != self.outside || !now.eq(self.volumes.iter().map(|it| (it.0.as_ptr(), &it.1)))
        {
            self.samples.iter_mut().for_each(FxHashMap::clear);
            self.volumes.clear();
            self.volumes.extend(scene.shown_light_probes().map(|it| (Arc::downgrade(it.0), *it.1)));
            self.outside = outside;
        }
        sun.map(|it| Light::sun(it.direction).with_color(Color::rgb(color.x, color.y, color.z)))
    }

    /// The first sun has changed places with another.
    pub fn follow_swap(&mut self, other: usize) {
        self.sun = self.sun.map(|_| other);
    }

    fn sample(&mut self, scene: &Scene, bounds: &Bounds) -> ProbeLight {
        let (center, width, outside) = (bounds.center(), bounds.size().max_element(), self.outside);
        let [now, before] = &mut self.samples;
        let key = center.extend(width).to_array().map(f32::to_bits);
        let take = || {
            let volumes = scene.shown_light_probes().filter_map(|(probes, world)| {
                let to_volume = scene::inverse(world)?;
                let point = to_volume.transform_point3(center);
                let width = width * to_volume.matrix3.x_axis.length();
                Some((probes.influence(point, width), probes, point, world))
            });
            let nearest = volumes.filter(|it| it.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
            nearest.map_or(outside, |(share, probes, point, world)| {
                let own = probes.sample(point);
                ProbeLight {
                    ambient: outside.ambient.lerp(own.ambient, share),
                    key: own.key * share,
                    towards: world.transform_vector3(own.towards).normalize_or(Vec3::Y),
                    sun: outside.sun.lerp(own.sun, share),
                }
            })
        };
        *now.entry(key).or_insert_with(|| before.get(&key).copied().unwrap_or_else(take))
    }

    /// The list has its shared set of lights. `old` is empty, and is lent for its memory.
    pub fn assign(&mut self, scene: &Scene, list: &mut DrawList, old: &mut Vec<(SortKey, u32)>) {
        let (mut without_sun, for_lightmaps) = (list.light_sets[0].clone(), list.light_sets.len());
        self.sun.map(|place| without_sun.suns.remove(place));
        list.light_sets.push(without_sun);
        mem::swap(old, &mut list.order);
        for (key, place) in old.drain(..) {
            let draw = list.draws[place as usize];
            let is_landscape = || {
                scene
                    .component_at(Slot::numbered(draw.owner))
                    .is_some_and(|it| it.can_cast_shadow())
            };
            if draw.material.lightmap.is_some() {
                list.draws[place as usize].lights = for_lightmaps as u32;
            } else if is_lit(&draw) && !is_landscape() {
                self.add_probed(scene, list, key, draw);
                continue;
            }
            list.order.push((key, place));
        }
    }

    fn add_probed<'a>(
        &mut self,
        scene: &Scene,
        list: &mut DrawList<'a>,
        key: SortKey,
        draw: Draw<'a>,
    ) {
        self.members.clear();
        match draw.batch {
            BatchKind::Static(batch) => {
                for part in &batch.parts {
                    let light = self.sample(scene, &part.bounds);
                    self.members.push(light);
                }
                self.split_static(list, key, draw, 0..batch.parts.len());
            }
            BatchKind::Instanced(instances) | BatchKind::Dynamic(instances) => {
                let mut points = mem::take(&mut self.points);
                points.clear();
                for (instance, number) in list.instances_of(&draw).iter().zip(0..) {
                    let Some(bounds) = instance.mesh.bounds() else { continue };
                    let bounds = bounds.transformed(instance.world);
                    let light = self.sample(scene, &bounds);
                    self.members.resize(number as usize + 1, light);
                    points.push((bounds.center(), number));
                }
                self.split_moving(list, key, (draw, instances.start), &mut points);
                self.points = points;
            }
            BatchKind::Unbatched | BatchKind::Sprites(_) | BatchKind::Skinned(_) => {
                let light =
                    list.bounds_of(&draw).map_or(self.outside, |it| self.sample(scene, &it));
                self.add(list, key, draw, light);
            }
        }
    }

    /// The parts are in k-d order.
    fn split_static<'a>(
        &self,
        list: &mut DrawList<'a>,
        key: SortKey,
        draw: Draw<'a>,
        parts: Range<usize>,
    ) {
        let (BatchKind::Static(batch), middle) = (draw.batch, parts.start + parts.len() / 2) else {
            return;
        };
        let light = self.members[middle];
        if self.members[parts.clone()].iter().any(|it| it.distance(&light) > STILL_TOLERANCE) {
            self.split_static(list, key, draw, parts.start..middle);
            return self.split_static(list, key, draw, middle..parts.end);
        }
        self.add(list, key, Draw { indices: Some(batch.indices_of(parts)), ..draw }, light);
    }

    /// `first` is the place of the draw's first instance.
    fn split_moving<'a>(
        &self,
        list: &mut DrawList<'a>,
        key: SortKey,
        (draw, first): (Draw<'a>, u32),
        points: &mut [(Vec3, u32)],
    ) {
        let light_of = |point: &(Vec3, u32)| self.members[point.1 as usize];
        let Some(light) = points.first().map(light_of) else { return };
        if points.iter().any(|it| light_of(it).distance(&light) > MOVING_TOLERANCE) {
            let (low, high) = split_longest(points, points.len() / 2);
            self.split_moving(list, key, (draw, first), low);
            return self.split_moving(list, key, (draw, first), high);
        }
        let draw = list.with_instances(draw, points.iter().map(|it| first + it.1));
        self.add(list, key, draw, light);
    }

    fn add<'a>(&self, list: &mut DrawList<'a>, key: SortKey, draw: Draw<'a>, light: ProbeLight) {
        let (mut lights, place) = (list.light_sets[0].clone(), list.light_sets.len() as u32);
        // The back end adds the scene's own.
        lights.ambient = light.ambient - self.outside.ambient;
        self.sun.into_iter().for_each(|place| lights.suns[place].color = light.sun);
        let towards = self.view.transform_vector3(light.towards).normalize_or(Vec3::Y);
        lights.suns.push(Sun { color: light.key, towards });
        list.light_sets.push(lights);
        list.push(key, Draw { lights: place, ..draw });
    }
}

/// For ES 1.1: follows each draw that has both vertex colours and a lightmap with one that adds its lamps and its glow.
pub(in crate::render) fn add_lamp_passes(list: &mut DrawList) {
    for at in (0..list.order.len()).rev() {
        let (key, place) = list.order[at];
        let draw = &list.draws[place as usize];
        if draw.material.lightmap.is_none() || draw.mesh.geometry().colors().is_empty() {
            continue;
        }
        let lights = &list.light_sets[draw.lights as usize];
        let is_dark = lights.suns.is_empty()
            && lights.lamps.is_empty()
            && draw.material.emissive.radiance() == Vec3::ZERO;
        if is_lit(draw) && draw.alpha_pass == AlphaPass::Whole && !is_dark {
            list.push(key, Draw { alpha_pass: AlphaPass::Lamps, ..*draw });
            list.order[at + 1..].rotate_right(1);
        }
    }
}

//! How a surface takes the sun's shadow.
//!
//! ES 2.0 leaves the sun's light out, pixel by pixel. ES 1.1 darkens the finished surface in further passes,
//! by the share of its light that is the sun's.

use super::gl::Attribute;
use super::material_state::{MaterialState, Operation, Reception, Reflectance, Stage};
use crate::render::draw_list::{Draw, PassConstants, ShadowMap, ShadowRole};
use crate::{Color, Fog};
use glam::{Mat4, Vec2, Vec3, Vec4};

/// A grid of four that is turned, so that no two share a row or a column. In texels.
const TAPS: [Vec2; 4] =
    [Vec2::new(-0.5, -0.17), Vec2::new(0.5, 0.17), Vec2::new(0.17, -0.5), Vec2::new(-0.17, 0.5)];
/// How far a tap's texel can be from the pixel's own place.
const REACH: f32 = 1.4;
/// The slope that is allowed for where a vertex's own cannot be known.
const USUAL_SLOPE: f32 = 1.8;
/// ES 1.1 has no bias for each slope, so it darkens nothing that faces the sun less squarely than this.
const GRAZING: f32 = 0.35;
/// What a lightmap is taken to give, beside a sun that is not baked.
const USUAL_LIGHTMAP: f32 = 0.6;
/// Fixed-function combiners may have only eight bits.
const FIXED_ROUNDING: f32 = 1.5 / 255.0;

/// Looks the depth up in the ramp. `to_map` starts from the positions that the stage sees.
pub(super) fn ramp_stage(to_map: &Mat4, bias: f32, operation: Operation) -> Stage {
    let rows = Mat4::from_cols(to_map.row(2) - Vec4::W * bias, Vec4::W * 0.5, Vec4::ZERO, Vec4::W);
    Stage {
        input: Attribute::Position,
        matrix: rows.transpose(),
        operation,
        is_premultiplied: false,
    }
}

/// What is left of level ground's colour in shadow, and how squarely the sun meets that ground. Under a very
/// low sun, a wall that faces it stands in.
fn remainder(
    pass: &PassConstants,
    (draw, map): (&Draw, &ShadowMap),
    material: &MaterialState,
) -> (Vec3, f32) {
    let Some((sun, others)) = material.lights.suns.split_first() else { return (Vec3::ONE, 1.0) };
    let is_level = (map.up.dot(sun.towards) * 5.0 - 0.25).clamp(0.0, 1.0);
    let normal = sun.towards.lerp(map.up, is_level).normalize_or(map.up);
    let facing = normal.dot(sun.towards).max(0.1);
    let rest = others.iter().map(|it| it.color * normal.dot(it.towards).max(0.0)).sum::<Vec3>();
    let (albedo, ambient) = match material.reflectance {
        Some(it) => (material.color.truncate().max(Vec3::splat(1e-3)), it.ambient + it.emissive),
        None => (Vec3::ONE, pass.ambient.radiance()),
    };
    let baked = if draw.material.lightmap.is_some() { USUAL_LIGHTMAP } else { 0.0 };
    let shaded = ambient + albedo * (rest + baked);
    let sunlit = shaded + albedo * sun.color * facing;
    // Light stops at 1, though colours of its own keep a vertex from getting there.
    let limit = Vec3::splat(if material.has_vertex_colors || material.reflectance.is_none() {
        f32::MAX
    } else {
        1.0
    });
    (shaded.min(limit) / sunlit.min(limit).max(Vec3::splat(1e-6)), facing)
}

/// Under a low sun, that of level ground is steeper.
fn usual_slope(map: &ShadowMap) -> f32 {
    let sunward = map.sun.suns.first().map_or(1.0, |sun| map.up.dot(sun.towards).abs());
    USUAL_SLOPE.max((map.depth_axis + map.up / sunward.max(0.1)).length())
}

pub(super) fn reception<'a>(
    pass: &PassConstants,
    draw: &Draw,
    map: &'a ShadowMap,
    material: &MaterialState,
) -> Reception<'a> {
    let slope = if draw.shadow == ShadowRole::CastingReceiver { map.texel * REACH } else { 0.0 };
    let rounding = 2.0 / ShadowMap::LEVELS as f32;
    let bias = [rounding + slope * usual_slope(map), 0.0];
    let plain = Reception { map, bias, darkness: Vec3::ZERO, is_baked: false };
    match (baked_loss(draw, map), material.reflectance) {
        (Some(loss), _) => {
            Reception { darkness: loss / loss.max_element(), is_baked: true, ..plain }
        }
        // A vertex's normal may differ from its faces'.
        (None, Some(_)) => Reception { bias: [rounding + slope * 0.4, slope], ..plain },
        (None, None) => {
            Reception { darkness: 1.0 - remainder(pass, (draw, map), material).0, ..plain }
        }
    }
}

fn baked_loss(draw: &Draw, map: &ShadowMap) -> Option<Vec3> {
    let loss = map.baked_loss.filter(|_| draw.material.lightmap.is_some())?;
    Some(loss.clamp(Vec3::splat(1e-3), Vec3::ONE))
}

/// One of ES 1.1's passes. Its colour is the share that the picture loses, and its alpha how far the surface
/// lies beyond the map's depth. If it `is_masked`, a lightmap's mask will multiply that colour.
pub(super) fn shading<'a>(
    pass: &PassConstants,
    draw: &Draw,
    (map, tap): (&'a ShadowMap, u8),
    is_masked: bool,
    mut surface: MaterialState<'a>,
) -> MaterialState<'a> {
    let ((mut left, facing), mut usual_mask) = (remainder(pass, (draw, map), &surface), 1.0);
    if let Some(loss) = baked_loss(draw, map) {
        (left, surface.reflectance) = (1.0 - loss, None);
        usual_mask = if is_masked { loss.max_element() } else { 1.0 };
    }
    let lost = (1.0 - (0..map.taps.ilog2()).fold(left, |left, _| left.map(f32::sqrt)))
        * (1.0 - draw.modulation.flash().map_or(0.0, |it| it.w))
        / usual_mask;
    let grazing = GRAZING.min(facing / 2.0);
    let color = if surface.reflectance.is_some() { lost / (facing - grazing) } else { lost };
    let reflectance = surface.reflectance.map(|own| Reflectance {
        ambient: Vec3::ZERO,
        specular: Vec3::ZERO,
        emissive: color * -grazing,
        ..own
    });
    let to_map = map.from_world * draw.model;
    let bias = if draw.shadow == ShadowRole::CastingReceiver {
        map.texel * REACH * usual_slope(map)
    } else {
        0.0
    };
    let offset = if map.taps == 1 { Vec2::ZERO } else { TAPS[usize::from(tap)] };
    let aside = Mat4::from_translation((offset / map.size).extend(0.0));
    let lookup = Stage {
        input: Attribute::Position,
        matrix: aside * to_map,
        operation: Operation::MapDepth,
        is_premultiplied: false,
    };
    MaterialState {
        lights: &map.sun,
        color: color.extend(1.0),
        has_vertex_colors: false,
        reflectance,
        stages: [lookup, ramp_stage(&to_map, bias, Operation::DepthTest)].into_iter().collect(),
        cutoff: Some(FIXED_ROUNDING),
        fog: fading(pass.fog.filter(|_| draw.material.has_fog), map.fade)
            .map(|fog| (fog, Vec4::ZERO)),
        ..surface
    }
}

/// One fog for both the scene's and the fading of far shadows.
fn fading(fog: Option<Fog>, fade: Option<[f32; 2]>) -> Option<Fog> {
    let Some([start, end]) = fade else { return fog };
    match fog.map_or(1.0, |fog| fog.clarity(start)) {
        clarity @ 0.3.. => Some(Fog::linear(Color::BLACK, end - (end - start) / clarity, end)),
        _ => fog,
    }
}

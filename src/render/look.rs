//! Works out how a material applies to one draw.

use super::gl::{Attribute, Blend, Raster};
use super::pass::Pass;
use super::pipeline::{MaterialState, Reflectance, Stage};
use super::submit::{AlphaPass, Draw};
use super::vertices::{Layout, UV_STEPS, UvForm};
use crate::graphics::Shading;
use crate::scene::Kind;
use crate::{AlphaMode, Layer, Sides, Topology, UvSource, Wrap, math};
use glam::{Mat4, Vec2, Vec4};
use smallvec::SmallVec;

/// The least alpha of two-pass alpha's first pass.
const CORE_ALPHA: f32 = 0.95;
/// Less than this changes no pixel, so it is not worth blending.
const FRINGE_ALPHA: f32 = 0.004;

pub(super) fn raster(draw: &Draw) -> Raster {
    let blend = match draw.surface.alpha_mode {
        AlphaMode::TwoPass if draw.alpha_pass == AlphaPass::Fringe => Blend::Fringe,
        AlphaMode::TwoPass => Blend::Off,
        AlphaMode::Opaque | AlphaMode::Cutout(_) => Blend::Off,
        AlphaMode::Blend => Blend::Mix,
        AlphaMode::Additive => Blend::Add,
    };
    // A sprite has no back.
    Raster {
        blend,
        sides: if matches!(draw.kind, Kind::SpriteBatch(_)) {
            Sides::Both
        } else {
            draw.surface.sides
        },
    }
}

pub(super) fn look(pass: &Pass, draw: &Draw, layout: Layout) -> MaterialState {
    let (surface, topology) = (draw.surface, draw.mesh.geometry().topology());
    let is_lit = surface.shading == Shading::Lit && layout.normal.is_some();
    let reflectance = is_lit.then(|| Reflectance {
        ambient: pass.atmosphere.ambient.radiance()
            * surface.ambient.unwrap_or(surface.color).clamped().truncate(),
        specular: surface.specular.clamped().truncate(),
        shininess: surface.shininess,
        emissive: surface.emissive.clamped().truncate(),
        lights_back_faces: surface.sides != Sides::Front && topology == Topology::Triangles,
    });
    // Added light fades to nothing in fog. Fading to the fog's colour would add that twice.
    let is_additive = surface.alpha_mode == AlphaMode::Additive;
    let fog = pass.atmosphere.fog;
    MaterialState {
        color: surface.color.clamped(),
        has_vertex_colors: layout.color.is_some(),
        reflectance,
        stages: SmallVec::new(),
        cutoff: match surface.alpha_mode {
            AlphaMode::Cutout(cutoff) => Some(1f32.min(cutoff.max(0.0))),
            AlphaMode::TwoPass if draw.alpha_pass == AlphaPass::Fringe => Some(FRINGE_ALPHA),
            AlphaMode::TwoPass => Some(CORE_ALPHA),
            _ => None,
        },
        fog: fog.map(|fog| (fog, if is_additive { Vec4::ZERO } else { fog.color().clamped() })),
        sprite_batch: if let Kind::SpriteBatch(sprite_batch) = draw.kind {
            Some(*sprite_batch)
        } else {
            None
        },
        has_palette: layout.copy.is_some(),
        point_size: (topology == Topology::Points).then_some(surface.point_size),
    }
}

/// `None` if the mesh gives the layer no coordinates, or its matrix is out of range.
pub(super) fn stage(
    pass: &Pass,
    draw: &Draw,
    layer: &Layer,
    layout: Layout,
    covered: Vec2,
) -> Option<Stage> {
    let input = match (layer.uv_source, layout.uvs) {
        // The sprite itself gives the coordinates, and this input goes unread.
        _ if draw.is_point_sprites() => Attribute::SecondUv,
        (UvSource::Screen, _) => Attribute::Position,
        (UvSource::Second, [_, Some(_)]) => Attribute::SecondUv,
        (_, [Some(_), _]) => Attribute::FirstUv,
        _ => return None,
    };
    let [x, y, offset] = layer.transform.to_cols_array_2d().map(|[u, v]| Vec4::new(u, v, 0.0, 0.0));
    let mut matrix = Mat4::from_cols(x, y, Vec4::Z, offset + Vec4::W);
    if let Some(stack) = draw.texture_matrix {
        matrix *= stack;
    }
    if input == Attribute::Position {
        matrix *= pass.viewport_uv * pass.view * draw.model;
    } else if matrix.row(3) == Vec4::W {
        // A scroll grows for ever, and a small GPU's texture coordinates have few bits.
        for (axis, wrap) in layer.texture.sampler().wrap.into_iter().enumerate() {
            if wrap != Wrap::Clamp {
                matrix.w_axis[axis] %= 2.0;
            }
        }
    }
    if input == Attribute::FirstUv && layout.first_uv == UvForm::Shorts {
        matrix.x_axis /= UV_STEPS;
        matrix.y_axis /= UV_STEPS;
    }
    if covered != Vec2::ONE {
        matrix = Mat4::from_scale(covered.extend(1.0)) * matrix;
    }
    math::is_in_range(matrix.as_ref()).then_some(Stage { input, matrix, combine: layer.combine })
}

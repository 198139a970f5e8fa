//! Works out how a material applies to one draw.

use super::gl::{Attribute, Blend, Raster};
use super::vertices::{Layout, UV_STEPS, UvForm};
use crate::graphics::{Opacity, Shading, SpriteBatch};
use crate::render::draw_list::{AlphaPass, BatchKind, Draw, Lights, PassConstants};
use crate::{AlphaMode, Combine, Fog, Layer, Sides, Topology, UvSource, Wrap, math};
use glam::{Mat4, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

/// The matrices that fit beside the lights in the 128 vectors that ES 2.0 promises. It lets a compiler
/// count a shader's literals among those, so some are left free.
pub(super) const INSTANCES_A_DRAW: usize = 24;
const INSTANCES_BESIDE_MANY_LIGHTS: usize = 20;

pub(super) fn instances_a_draw(suns: usize, has_lamps: bool) -> usize {
    if suns > 4 || has_lamps { INSTANCES_BESIDE_MANY_LIGHTS } else { INSTANCES_A_DRAW }
}

/// The least alpha of two-pass alpha's first pass.
const CORE_ALPHA: f32 = 0.95;
/// Less than this changes no pixel, so it is not worth blending.
const FRINGE_ALPHA: f32 = 0.004;

/// A material as it applies to one mesh, with every value in the range that GL allows.
///
/// A vertex's colour is `emissive + v * (ambient + diffuse) + specular`, where `v` is the mesh's
/// own colour, or `v * color` if it is unlit. Textures apply after that, and fog last.
#[derive(Clone, Debug)]
pub(super) struct MaterialState<'a> {
    pub lights: &'a Lights,
    pub color: Vec4,
    pub has_vertex_colors: bool,
    pub reflectance: Option<Reflectance>,
    /// One for each texture unit in use, which is bound already.
    pub stages: SmallVec<[Stage; 2]>,
    /// The least alpha that is drawn.
    pub cutoff: Option<f32>,
    /// The fog, with the colour that it has for this material.
    pub fog: Option<(Fog, Vec4)>,
    /// Whether the mesh has vertices behind the camera, where fixed-function fog goes wrong.
    pub reaches_behind: bool,
    pub point_size: Option<f32>,
    pub sprite_batch: Option<SpriteBatch>,
    pub is_instanced: bool,
}

impl MaterialState<'_> {
    pub fn is_point_sprites(&self) -> bool {
        self.sprite_batch.is_some() && self.point_size.is_some()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Reflectance {
    /// The scene's ambient light as the surface reflects it.
    pub ambient: Vec3,
    pub specular: Vec3,
    pub shininess: f32,
    pub emissive: Vec3,
    pub lights_back_faces: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    pub input: Attribute,
    /// From the input to projective texture coordinates.
    pub matrix: Mat4,
    pub combine: Combine,
    /// Its texels' colours have been multiplied by their alpha.
    pub is_premultiplied: bool,
}

pub(super) fn sprites(draw: &Draw) -> Option<SpriteBatch> {
    if let BatchKind::Sprites(sprites) = draw.batch { Some(*sprites) } else { None }
}

pub(super) fn is_point_sprites(draw: &Draw) -> bool {
    matches!(draw.batch, BatchKind::Sprites(_))
        && draw.mesh.geometry().topology() == Topology::Points
}

pub(super) fn raster(draw: &Draw) -> Raster {
    let blend = match draw.material.alpha_mode {
        _ if draw.alpha_pass == AlphaPass::Covered => Blend::Covered,
        _ if draw.alpha_pass == AlphaPass::Core => Blend::Off,
        AlphaMode::TwoPass => Blend::Fringe,
        AlphaMode::Cutout(_) if draw.material.is_decal => Blend::Mix,
        AlphaMode::Opaque | AlphaMode::Cutout(_) => Blend::Off,
        AlphaMode::Blend => Blend::Mix,
        AlphaMode::Additive => Blend::Add,
    };
    // A sprite has no back.
    Raster {
        blend,
        // A step of the material's outweighs all that the front end adds.
        depth_bias: draw.material.depth_bias * 16.0 + f32::from(draw.depth_bias),
        sides: if matches!(draw.batch, BatchKind::Sprites(_)) {
            Sides::Both
        } else {
            draw.material.sides
        },
    }
}

/// Without its stages.
pub(super) fn untextured<'a>(
    pass: &PassConstants,
    draw: &Draw,
    lights: &'a Lights,
    layout: Layout,
) -> MaterialState<'a> {
    let (surface, topology) = (draw.material, draw.mesh.geometry().topology());
    let is_lit = surface.shading == Shading::Lit && layout.normal.is_some();
    let reflectance = is_lit.then(|| Reflectance {
        ambient: (pass.ambient.radiance() + lights.ambient)
            * surface.ambient.unwrap_or(surface.color).clamped().truncate(),
        specular: surface.specular.clamped().truncate(),
        shininess: surface.shininess,
        emissive: surface.emissive.clamped().truncate(),
        lights_back_faces: surface.sides != Sides::Front && topology == Topology::Triangles,
    });
    // Added light fades to nothing in fog. Fading to the fog's colour would add that twice.
    let is_additive = surface.alpha_mode == AlphaMode::Additive;
    let fog = pass.fog.filter(|_| surface.has_fog);
    MaterialState {
        lights,
        color: surface.color.clamped(),
        has_vertex_colors: layout.color.is_some(),
        reflectance,
        stages: SmallVec::new(),
        cutoff: match surface.alpha_mode {
            AlphaMode::Cutout(cutoff) => Some(1f32.min(cutoff.max(0.0))),
            AlphaMode::TwoPass if draw.alpha_pass == AlphaPass::Fringe => Some(FRINGE_ALPHA),
            AlphaMode::TwoPass => Some(CORE_ALPHA),
            _ if draw.alpha_pass == AlphaPass::Core => Some(Opacity::SOLID_ALPHA),
            _ => None,
        },
        fog: fog.map(|fog| (fog, if is_additive { Vec4::ZERO } else { fog.color().clamped() })),
        reaches_behind: false,
        sprite_batch: sprites(draw),
        is_instanced: layout.copy.is_some(),
        point_size: (topology == Topology::Points).then_some(surface.point_size),
    }
}

/// `None` if the mesh gives the layer no coordinates, or its matrix is out of range.
pub(super) fn stage(
    pass: &PassConstants,
    draw: &Draw,
    layer: &Layer,
    layout: Layout,
    covered: Vec2,
) -> Option<Stage> {
    let input = match (layer.uv_source, layout.uvs) {
        // The sprite itself gives the coordinates, and this input goes unread.
        _ if is_point_sprites(draw) => Attribute::SecondUv,
        (UvSource::Screen, _) => Attribute::Position,
        (UvSource::Second, [_, Some(_)]) => Attribute::SecondUv,
        (_, [Some(_), _]) => Attribute::FirstUv,
        _ => return None,
    };
    let [x, y, offset] = layer.transform.to_cols_array_2d().map(|[u, v]| Vec4::new(u, v, 0.0, 0.0));
    let mut matrix = Mat4::from_cols(x, y, Vec4::Z, offset + Vec4::W);
    if let Some(stack) = draw.texture_matrix {
        matrix *= *stack;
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
    let (combine, is_premultiplied) =
        (layer.combine, layer.texture.image().is_transparent_target());
    math::is_in_range(matrix.as_ref()).then_some(Stage { input, matrix, combine, is_premultiplied })
}

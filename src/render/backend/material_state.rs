//! Works out how a material applies to one draw.

use super::gl::{Attribute, Blend, Raster};
use super::vertices::{Layout, SkinLayout, UV_STEPS, UvForm};
use crate::graphics::{Modulation, Opacity, Shading, SpriteBatch};
use crate::render::draw_list::{
    AlphaPass, BatchKind, Draw, Lights, PassConstants, ShadowMap, ShadowRole,
};
use crate::{AlphaMode, Combine, Fog, Layer, Shader, Sides, Topology, UvSource, Wrap, math};
use glam::{Mat4, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

/// The matrices that fit beside the lights in the 128 vectors that ES 2.0 promises. It lets a compiler
/// count a shader's literals among those, so some are left free.
pub(super) const INSTANCES_A_DRAW: usize = 24;
const INSTANCES_BESIDE_MANY_LIGHTS: usize = 20;
const INSTANCES_BESIDE_A_SHADER: usize = 12;
/// A skin's joints take the place of those matrices. Their number is rounded up, so that skins share shaders.
pub(super) const MOST_JOINTS: usize = 72;
pub(super) const JOINT_STEP: usize = 4;

pub(super) fn instances_a_draw(suns: usize, has_lamps: bool, has_shader: bool) -> usize {
    match (has_shader, suns > 4 || has_lamps) {
        (true, _) => INSTANCES_BESIDE_A_SHADER,
        (false, true) => INSTANCES_BESIDE_MANY_LIGHTS,
        (false, false) => INSTANCES_A_DRAW,
    }
}

/// A reflection or a lightmap, and two layers.
pub(super) const MAX_STAGES: usize = 3;
/// The texture unit of the shadow map, on ES 2.0.
pub(super) const SHADOW_UNIT: usize = MAX_STAGES;

/// The least alpha of two-pass alpha's first pass.
const CORE_ALPHA: f32 = 0.95;
/// Less than this changes no pixel, so it is not worth blending.
const FRINGE_ALPHA: f32 = 0.004;

/// A material as it applies to one mesh, with every value in the range that GL allows.
///
/// A vertex's colour is `emissive + v * (ambient + diffuse) + specular`, where `v` is the mesh's
/// own colour, or `v * color` if it is unlit. Textures apply after that, and fog last.
pub(super) struct MaterialState<'a> {
    pub lights: &'a Lights,
    pub color: Vec4,
    pub has_vertex_colors: bool,
    pub reflectance: Option<Reflectance>,
    /// One for each texture unit in use, which is bound already.
    pub stages: SmallVec<[Stage; MAX_STAGES]>,
    /// How much of each channel the first stage replaces, if that is a reflection or ES 1.1's lightmap.
    pub first_stage_share: Vec3,
    /// What takes the place of the alpha that the rest gives.
    pub fixed_alpha: Option<f32>,
    /// Whether the colour that it gives has been multiplied by its alpha.
    pub is_premultiplied: bool,
    /// The units for which ES 1.1 follows it with an `AlphaPass::Shortfall`.
    pub shortfalls: SmallVec<[u8; 2]>,
    /// These two are only for ES 2.0.
    pub shadow: Option<Reception<'a>>,
    pub shader: Option<ShaderState<'a>>,
    /// The least alpha that is drawn.
    pub cutoff: Option<f32>,
    /// The fog, with the colour that it has for this material.
    pub fog: Option<(Fog, Vec4)>,
    /// Whether the mesh has vertices behind the camera, where fixed-function fog goes wrong.
    pub reaches_behind: bool,
    pub point_size: Option<f32>,
    pub sprite_batch: Option<SpriteBatch>,
    pub is_instanced: bool,
    pub skin: Option<SkinLayout>,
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

/// How a surface takes the first sun's shadow.
#[derive(Clone, Copy)]
pub(super) struct Reception<'a> {
    pub map: &'a ShadowMap,
    /// What is taken off its depth, and what more for each unit of its slope.
    pub bias: [f32; 2],
    /// The share of its colour that an unlit surface loses, or a lightmap where its mask is clear.
    pub darkness: Vec3,
    /// Whether the sun is in the surface's lightmap, and not among its lights.
    pub is_baked: bool,
}

#[derive(Clone, Copy)]
pub(super) struct ShaderState<'a> {
    pub shader: &'a Shader,
    /// Whether its `pixel` is called.
    pub colors: bool,
    pub layout: Layout,
    /// From a UV to the first layer's texture, and the texels along each of its axes.
    pub picture: (Mat4, Vec2),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    pub input: Attribute,
    /// From the input to projective texture coordinates. A normal is first made a unit in the camera's space.
    pub matrix: Mat4,
    pub operation: Operation,
    /// Its texels' colours have been multiplied by their alpha.
    pub is_premultiplied: bool,
}

/// What a stage does with its texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Layer(Combine),
    /// Multiplies alpha, and leaves the colour alone.
    AlphaPlane,
    /// Multiplies the colour by the vertex's alpha, for ES 1.1 to blend a premultiplied texel.
    Premultiply,
    /// What a premultiplied texel adds to such a layer, times the share that its alpha leaves.
    Shortfall(Combine),
    /// Multiplies the colour as such a layer does, and leaves alpha alone.
    ColorPlane(Combine),
    Reflection,
    /// Adds twice the texel's light to what a lit surface has from lamps, or multiplies an unlit one by it.
    Lightmap {
        adds: bool,
        /// The layer that follows multiplies, so the result may pass 1 until then.
        has_headroom: bool,
    },
    /// Multiplies the colour by the share that the texel's alpha leaves. In a lightmap, that is the sun's.
    Mask,
    /// Replaces the colour with a caster's encoded depth.
    CasterDepth,
    /// ES 1.1's two steps of shading: the map's depth into alpha, and how far the surface lies beyond that.
    MapDepth,
    DepthTest,
}

/// From a unit normal to a sphere map.
pub(in crate::render) const SPHERE_MAP: Mat4 = Mat4::from_cols(
    Vec4::new(0.49, 0.0, 0.0, 0.0),
    Vec4::new(0.0, -0.49, 0.0, 0.0),
    Vec4::Z,
    Vec4::new(0.5, 0.5, 0.0, 1.0),
);

pub(super) fn sprites(draw: &Draw) -> Option<SpriteBatch> {
    if let BatchKind::Sprites(sprites) = draw.batch { Some(*sprites) } else { None }
}

pub(super) fn is_point_sprites(draw: &Draw) -> bool {
    matches!(draw.batch, BatchKind::Sprites(_))
        && draw.mesh.geometry().topology() == Topology::Points
}

pub(super) fn raster(draw: &Draw) -> Raster {
    if draw.shadow == ShadowRole::Caster {
        return Raster {
            blend: Blend::Data,
            sides: Sides::Both,
            depth_bias: 0.0,
            is_premultiplied: false,
        };
    }
    let blend = match (draw.alpha_pass, draw.material.alpha_mode) {
        (AlphaPass::Covered, _) => Blend::Covered,
        (AlphaPass::Shortfall { .. }, AlphaMode::Cutout(_)) if !draw.material.is_decal => {
            Blend::AddEqual
        }
        (AlphaPass::Lamps | AlphaPass::Shortfall { .. }, _) => Blend::Add,
        (AlphaPass::Core, _) => Blend::Off,
        (AlphaPass::Depth, _) => Blend::Depth,
        (AlphaPass::Shaded { is_last, .. }, AlphaMode::Opaque) => Blend::Darken { is_last },
        (AlphaPass::Shaded { .. }, _) => Blend::DarkenEqual,
        (AlphaPass::Faded, AlphaMode::Opaque | AlphaMode::Cutout(_)) => Blend::MixEqual,
        (AlphaPass::Faded, _) => Blend::Mix,
        (_, AlphaMode::TwoPass) => Blend::Fringe,
        (_, AlphaMode::Cutout(_)) if draw.material.is_decal => Blend::Mix,
        (_, AlphaMode::Opaque | AlphaMode::Cutout(_)) => Blend::Off,
        (_, AlphaMode::Blend) => Blend::Mix,
        (_, AlphaMode::Additive) => Blend::Add,
    };
    // A sprite has no back.
    Raster {
        blend,
        is_premultiplied: false,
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
    let ambient = if surface.lightmap.is_some() { Vec3::ZERO } else { pass.ambient.radiance() };
    let reflectance = is_lit.then(|| Reflectance {
        ambient: (ambient + lights.ambient)
            * surface.ambient.unwrap_or(surface.color).clamped().truncate(),
        specular: surface.specular.clamped().truncate(),
        shininess: surface.shininess,
        emissive: surface.emissive.clamped().truncate(),
        lights_back_faces: surface.sides != Sides::Front && topology == Topology::Triangles,
    });
    // Added light fades to nothing in fog. Fading to the fog's colour would add that twice.
    let is_additive =
        surface.alpha_mode == AlphaMode::Additive || draw.alpha_pass == AlphaPass::Lamps;
    let fog = pass.fog.filter(|_| surface.has_fog);
    let mut material = MaterialState {
        lights,
        color: surface.color.clamped(),
        has_vertex_colors: layout.color.is_some(),
        reflectance,
        stages: SmallVec::new(),
        first_stage_share: Vec3::ZERO,
        fixed_alpha: None,
        is_premultiplied: false,
        shortfalls: SmallVec::new(),
        shadow: None,
        shader: None,
        cutoff: match surface.alpha_mode {
            AlphaMode::Cutout(cutoff) => Some(1f32.min(cutoff.max(0.0))),
            AlphaMode::Opaque => None,
            _ if matches!(draw.alpha_pass, AlphaPass::Fringe | AlphaPass::Faded) => {
                Some(FRINGE_ALPHA)
            }
            AlphaMode::TwoPass => Some(CORE_ALPHA),
            _ if matches!(draw.alpha_pass, AlphaPass::Core | AlphaPass::Depth) => {
                Some(Opacity::SOLID_ALPHA)
            }
            _ => None,
        },
        fog: fog.map(|fog| (fog, if is_additive { Vec4::ZERO } else { fog.color().clamped() })),
        reaches_behind: false,
        sprite_batch: sprites(draw),
        is_instanced: layout.copy.is_some(),
        skin: layout.skin,
        point_size: (topology == Topology::Points).then_some(surface.point_size),
    };
    if draw.modulation != Modulation::NONE {
        modulate(&mut material, pass, draw);
    }
    material
}

/// The share of its own alpha that a draw keeps. A solid surface has its alpha replaced instead.
pub(super) fn kept_alpha(draw: &Draw) -> f32 {
    let is_solid = matches!(draw.material.alpha_mode, AlphaMode::Opaque | AlphaMode::Cutout(_));
    if is_solid || draw.alpha_pass == AlphaPass::Depth { 1.0 } else { draw.modulation.opacity() }
}

#[cold]
fn modulate(material: &mut MaterialState, pass: &PassConstants, draw: &Draw) {
    let (modulation, tint) = (draw.modulation, draw.modulation.tint());
    material.color *= tint.extend(kept_alpha(draw));
    if let Some(Reflectance { ambient, specular, emissive, .. }) = &mut material.reflectance {
        [ambient, specular, emissive].into_iter().for_each(|color| *color *= tint);
    }
    if modulation.is_faded()
        && matches!(draw.material.alpha_mode, AlphaMode::Opaque | AlphaMode::Cutout(_))
    {
        material.fixed_alpha = Some(modulation.opacity());
    }
    // Fog is the one step that follows the textures on ES 1.1, so a flash is even fog. The scene's own, as
    // it is at the mesh's middle, goes into that.
    if let Some(flash) = modulation.flash() {
        let middle = draw.mesh.bounds().map(|it| it.center()).unwrap_or_default();
        let depth = -(pass.view * draw.model).transform_point3(middle).z;
        let (clarity, haze) =
            material.fog.map_or((1.0, Vec4::ZERO), |(fog, color)| (fog.clarity(depth), color));
        let (covered, left) = (flash.w * clarity, (1.0 - flash.w) * clarity);
        let color = (flash * covered + haze * (1.0 - clarity)) / (1.0 - left);
        material.fog = Some((Fog::even(left), color.with_w(1.0).min(Vec4::ONE)));
    }
}

/// From a layer's coordinates to its texture's.
pub(super) fn layer_matrix(layer: &Layer) -> Mat4 {
    let [x, y, offset] = layer.transform.to_cols_array_2d().map(|[u, v]| Vec4::new(u, v, 0.0, 0.0));
    Mat4::from_cols(x, y, Vec4::Z, offset + Vec4::W)
}

/// `model` takes the positions that the stage sees to the world. `None` if the mesh gives the layer no coordinates, or its matrix is out of range.
pub(super) fn stage(
    pass: &PassConstants,
    (draw, model): (&Draw, &Mat4),
    layer: &Layer,
    layout: Layout,
    covered: Vec2,
) -> Option<Stage> {
    let input = match (layer.uv_source, layout.uvs) {
        // The sprite itself gives the coordinates, and this input goes unread.
        _ if is_point_sprites(draw) => Attribute::SecondUv,
        (UvSource::Screen, _) => Attribute::Position,
        (UvSource::SphereMap, _) => layout.normal.map(|_| Attribute::Normal)?,
        (UvSource::Second, [_, Some(_)]) => Attribute::SecondUv,
        (_, [Some(_), _]) => Attribute::FirstUv,
        _ => return None,
    };
    let mut matrix = layer_matrix(layer);
    if let Some(stack) = draw.texture_matrix {
        matrix *= *stack;
    }
    if input == Attribute::Position {
        matrix *= pass.viewport_uv * pass.view * *model;
    } else if input == Attribute::Normal {
        matrix *= SPHERE_MAP;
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
    let (operation, is_premultiplied) =
        (Operation::Layer(layer.combine), layer.texture.image().is_transparent_target());
    math::is_in_range(matrix.as_ref()).then_some(Stage {
        input,
        matrix,
        operation,
        is_premultiplied,
    })
}

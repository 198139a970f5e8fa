//! All that makes one program differ from another.

use super::{sprite_batch, user};
use crate::graphics::Falloff;
use crate::render::backend::gl::Attribute;
use crate::render::backend::material_state::{
    MAX_STAGES, MaterialState, Operation, instances_a_draw,
};
use crate::render::backend::vertices::SkinLayout;
use crate::render::draw_list::MAX_LIGHTS;
use glam::{Vec3, Vec4};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variant {
    pub lighting: Option<Lighting>,
    pub vertex_colors: bool,
    pub stages: [Option<Sampling>; MAX_STAGES],
    pub fog: Option<Curve>,
    pub cutout: bool,
    pub fixed_alpha: bool,
    /// Whether it gives a colour that is multiplied by its alpha, with any light that covers nothing.
    pub premultiplies: bool,
    /// Whether a shadow takes the first sun's light away, or else a part of the lightmap.
    pub shadowed: bool,
    pub lightmap_shadowed: bool,
    pub points: bool,
    pub sprite_batch: Option<sprite_batch::Rule>,
    pub instanced: bool,
    pub skin: Option<SkinLayout>,
    pub user: Option<user::Key>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lighting {
    pub suns: usize,
    /// The places for lamps: all that the suns leave, or none.
    pub lamps: usize,
    pub specular: bool,
    pub back_faces: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sampling {
    pub input: Attribute,
    pub projective: bool,
    pub operation: Operation,
    pub premultiplied: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Curve {
    Linear,
    Exponential,
    ExponentialSquared,
}

impl Variant {
    pub fn of(material: &MaterialState) -> Self {
        Self {
            lighting: material.reflectance.map(|reflectance| Lighting {
                suns: material.lights.suns.len(),
                lamps: if material.lights.has_lamps {
                    MAX_LIGHTS - material.lights.suns.len()
                } else {
                    0
                },
                specular: reflectance.specular != Vec3::ZERO,
                back_faces: reflectance.lights_back_faces,
            }),
            vertex_colors: material.has_vertex_colors,
            stages: [0, 1, 2].map(|unit| {
                material.stages.get(unit).map(|stage| Sampling {
                    input: stage.input,
                    projective: stage.matrix.row(3) != Vec4::W,
                    operation: stage.operation,
                    premultiplied: stage.is_premultiplied,
                })
            }),
            fog: material.fog.map(|(fog, _)| match fog.falloff {
                Falloff::Linear { .. } => Curve::Linear,
                Falloff::Exponential { .. } => Curve::Exponential,
                Falloff::ExponentialSquared { .. } => Curve::ExponentialSquared,
            }),
            cutout: material.cutoff.is_some(),
            fixed_alpha: material.fixed_alpha.is_some(),
            premultiplies: material.is_premultiplied,
            shadowed: material.shadow.is_some_and(|it| !it.is_baked),
            lightmap_shadowed: material.shadow.is_some_and(|it| it.is_baked),
            user: material.shader.as_ref().map(user::Key::of),
            points: material.point_size.is_some(),
            sprite_batch: material.sprite_batch.as_ref().map(sprite_batch::Rule::of),
            instanced: material.is_instanced,
            skin: material.skin,
        }
    }

    pub fn has_lightmap(&self) -> bool {
        self.stages[0].is_some_and(|it| matches!(it.operation, Operation::Lightmap { .. }))
    }

    pub fn lights(&self) -> usize {
        self.lighting.map_or(0, |lighting| lighting.suns + lighting.lamps)
    }

    /// How many matrices it has room for.
    pub fn matrices(&self) -> usize {
        let (suns, lamps) =
            self.lighting.map_or((0, 0), |lighting| (lighting.suns, lighting.lamps));
        self.skin
            .map_or(instances_a_draw(suns, lamps > 0, self.user.is_some()), |it| it.joints.into())
    }

    pub fn reads(&self, attribute: Attribute) -> bool {
        match attribute {
            Attribute::Position => true,
            Attribute::Normal => {
                self.needs_eye_normal() || self.user.is_some_and(|it| it.has_normals)
            }
            Attribute::FirstUv if self.user.is_some_and(|it| it.has_uvs) => true,
            Attribute::Color => self.vertex_colors,
            Attribute::Matrices => self.instanced || self.skin.is_some(),
            Attribute::Weights => self.skin.is_some(),
            Attribute::SecondUv if self.sprite_batch.is_some() => true,
            uv => self.stages.iter().flatten().any(|stage| stage.input == uv),
        }
    }

    pub fn needs_eye_normal(&self) -> bool {
        self.lights() > 0
            || self.stages.iter().flatten().any(|stage| stage.input == Attribute::Normal)
    }
}

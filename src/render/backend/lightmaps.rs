//! How a surface takes its lightmap: `texture x (colour x 2 x lightmap + lamps)`, in two texture units.

use super::material_state::{MaterialState, Operation, Reflectance};
use crate::Combine;

/// Completes a material whose first stage is its lightmap.
pub(super) fn finish(material: &mut MaterialState, is_fixed_function: bool) {
    let (lightmap, rest) = material.stages.split_at_mut(1);
    let next = rest.iter_mut().find(|it| it.operation != Operation::AlphaPlane);
    let next = next.filter(|it| it.operation == Operation::Layer(Combine::Multiply));
    // ES 1.1 has one colour for each vertex, so a mesh's own leave no room for the lamps'.
    if is_fixed_function && material.has_vertex_colors {
        material.reflectance = None;
    }
    let adds = material.reflectance.is_some();
    lightmap[0].operation = Operation::Lightmap { adds, has_headroom: next.is_some() };
    if !is_fixed_function {
        return;
    }
    // Each unit's result stops at 1, so it is kept at half until the texture has multiplied it.
    next.into_iter().for_each(|it| it.operation = Operation::Layer(Combine::Detail));
    // A unit cannot multiply and add, but it can interpolate. The lamps are scaled to make up for their share.
    if let Some(Reflectance { ambient, specular, emissive, .. }) = &mut material.reflectance {
        material.first_stage_share = material.color.truncate() / 2.0;
        let scale = 0.25 / (1.0 - material.first_stage_share);
        [ambient, specular, emissive].into_iter().for_each(|color| *color *= scale);
        material.color *= scale.extend(1.0);
    }
}

//! How a surface shows a transparent target, whose colours have been multiplied by their alpha.
//!
//! ES 2.0 divides again. ES 1.1 cannot, so it leaves alpha out of the blend, or else draws the surface once more
//! and adds what multiplying twice took away.

use super::gl::Blend;
use super::material_state::{MaterialState, Operation, Stage, raster};
use crate::render::draw_list::{AlphaPass, Draw};
use crate::{AlphaMode, Combine};
use glam::Vec4;

/// Completes a material that has such a stage. It may gain one, which reads the same texture as its first.
#[cold]
pub(super) fn finish(material: &mut MaterialState, draw: &Draw, is_fixed_function: bool) {
    let (mode, pass) = (draw.material.alpha_mode, draw.alpha_pass);
    let is_solid = matches!(mode, AlphaMode::Opaque | AlphaMode::Cutout(_));
    let is_blended =
        !is_solid && matches!(raster(draw).blend, Blend::Mix | Blend::Fringe | Blend::Add);
    // Where alpha is not blended by, a texel is as it would look over black.
    for Stage { operation, is_premultiplied, .. } in &mut material.stages {
        *is_premultiplied &= match operation {
            Operation::Layer(Combine::Decal) => true,
            Operation::Layer(Combine::Add) => !is_solid,
            _ => !is_solid || mode != AlphaMode::Opaque && !is_fixed_function,
        };
    }
    if let AlphaPass::Shortfall { unit } = pass {
        return keep_shortfall(material, unit.into(), is_solid);
    }
    if let [stage @ Stage { operation: Operation::Layer(Combine::Multiply | Combine::Detail), .. }] =
        material.stages[..]
        && is_fixed_function
        && is_blended
        && material.fog.is_none()
    {
        material.stages.push(Stage { operation: Operation::Premultiply, ..stage });
        material.is_premultiplied = true;
    } else if !is_fixed_function {
        material.is_premultiplied = is_blended;
    } else if pass != AlphaPass::Lamps && (is_blended || is_solid && pass != AlphaPass::Depth) {
        let units = (0..).zip(&material.stages).filter(|(_, it)| it.is_premultiplied);
        material.shortfalls = units.map(|(unit, _)| unit).collect();
    }
    // A pixel with no alpha may still hold light.
    material.cutoff.take_if(|_| material.is_premultiplied);
}

/// Leaves only the colour that one unit's texel is short of, as the later stages pass it on.
fn keep_shortfall(material: &mut MaterialState, unit: usize, is_solid: bool) {
    for (place, stage) in material.stages.iter_mut().enumerate().skip(unit) {
        let Operation::Layer(combine) = stage.operation else { continue };
        stage.operation = match combine {
            _ if place == unit => Operation::Shortfall(combine),
            Combine::Add => Operation::AlphaPlane,
            Combine::Decal => Operation::Mask,
            _ if stage.is_premultiplied => Operation::ColorPlane(combine),
            _ => stage.operation,
        };
    }
    material.cutoff = None;
    material.fog.iter_mut().for_each(|(_, color)| *color = Vec4::ZERO);
    if is_solid {
        material.fixed_alpha.get_or_insert(1.0);
    }
}

//! The vertex shader's part in expanding billboards. It is `BillboardExpander`'s rule, in GLSL.

use super::text::ShaderText;
use crate::graphics::{BillboardExpander, SpriteBatch};
use glam::Vec4;

pub(super) const VECTORS: usize = 6;

/// Follows the setting of `gl_Position`.
pub(super) const POINT_SIZE: &str =
    "gl_PointSize = max(a_uv1.x * scale * u_billboards[0].w / max(gl_Position.w, 1e-3), 1e-3)";

/// The parts of the rule that a shader has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rule {
    sways: bool,
    thins: bool,
    tiles: bool,
}

/// Right and pixels; up and the thinning's slope; lean and gustiness; waves and phase; the
/// thinning's centre and end; the tiling's shift and side.
pub(super) fn vectors(expander: &BillboardExpander) -> [Vec4; VECTORS] {
    let SpriteBatch { sway, thinning, tiling, .. } = expander.sprite_batch;
    [
        expander.right.extend(expander.pixels),
        expander
            .up
            .extend(thinning.map_or(0.0, |thinning| (thinning.end - thinning.start).recip())),
        sway.map_or(Vec4::ZERO, |sway| sway.lean.extend(sway.gustiness)),
        sway.map_or(Vec4::ZERO, |sway| sway.waves.extend(sway.phase)),
        thinning.map_or(Vec4::ZERO, |thinning| thinning.center.extend(thinning.end)),
        tiling.map_or(Vec4::ZERO, |tiling| tiling.shift.extend(tiling.side)),
    ]
}

impl Rule {
    pub fn of(sprite_batch: &SpriteBatch) -> Self {
        Self {
            sways: sprite_batch.sway.is_some(),
            thins: sprite_batch.thinning.is_some(),
            tiles: sprite_batch.tiling.is_some(),
        }
    }

    /// Changes `position` from the root to the vertex.
    pub fn place(self, vertex: &mut ShaderText, is_point: bool) {
        vertex.declare(&format!("uniform vec4 u_billboards[{VECTORS}]"));
        vertex.run("vec3 lean = vec3(0.0); float scale = 1.0, rank = 0.0");
        if self.thins {
            vertex.run("rank = own.a; own.a = 1.0");
        }
        if self.sways {
            vertex
                .run("float wave = u_billboards[3].w - dot(u_billboards[3].xyz, position.xyz) + rank * 0.3");
            vertex.run("float peak = abs(fract(wave) * 2.0 - 1.0)");
            vertex.run("lean = u_billboards[2].xyz * (1.0 + u_billboards[2].w * (peak * peak * (6.0 - 4.0 * peak) - 1.0))");
        }
        if self.tiles {
            vertex.run(
                "position.xyz = (fract(position.xyz + u_billboards[5].xyz) - 0.5) * u_billboards[5].w + lean",
            );
            vertex.run("lean = vec3(0.0)");
        }
        if self.thins {
            vertex
                .run("float gap = u_billboards[4].w - distance(position.xyz, u_billboards[4].xyz)");
            vertex.run("float nearness = clamp(gap * u_billboards[1].w, 0.0, 1.0)");
            vertex.run("scale = clamp(nearness * nearness * 9.0 - rank * 8.0, 0.0, 1.0)");
        }
        if !is_point {
            vertex.run("position.xyz += (u_billboards[0].xyz * a_uv1.x + (u_billboards[1].xyz + lean) * a_uv1.y) * scale");
        }
    }
}

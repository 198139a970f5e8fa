//! Looking up the shadow map, with percentage-closer filtering.

use super::text::{ProgramText, rows_times};
use crate::render::backend::material_state::{Reception, SHADOW_UNIT};
use crate::render::draw_list::ShadowMap;
use glam::Vec4;

pub(super) const VECTORS: usize = 5;

/// The rows that give the map's coordinates, the depth and the fade from the camera's space. Then for a lit
/// surface the axis of depth and the bias for each unit of slope, or for an unlit one its darkness.
pub(super) fn vectors(
    &Reception { map, bias, darkness, .. }: &Reception,
    is_lit: bool,
) -> [Vec4; VECTORS] {
    let [u, v, depth] = [0, 1, 2].map(|row| map.from_view.row(row));
    let fade =
        map.fade.map_or(Vec4::W, |[start, end]| Vec4::new(0.0, 0.0, 1.0, end) / (end - start));
    let last = if is_lit { map.depth_axis.extend(bias[1]) } else { darkness.extend(0.0) };
    [u, v, depth - Vec4::W * bias[0], fade, last]
}

impl ProgramText {
    /// Sets `shade` in the fragment shader: 0 in the sun, and 1 in full shadow.
    pub(super) fn shadow(&mut self, is_lit: bool) {
        self.vertex.declare(&format!("uniform vec4 u_shadow[{VECTORS}]"));
        self.vertex.run(&format!("vec4 on_map = vec4({})", rows_times("u_shadow", 4, "position")));
        if is_lit {
            // How fast the surface's depth changes across the map.
            self.vertex.run("float sunward = dot(n, u_lights[1].xyz)");
            self.vertex.run("float slope = length(u_shadow[4].xyz + n * (sign(sunward) / max(abs(sunward), 0.15)))");
            self.vertex.run("on_map.z -= u_shadow[4].w * slope");
        }
        self.pass_on("vec4", "v_shadow", "on_map");
        let (fragment, [red, green]) = (&mut self.fragment, ShadowMap::WEIGHTS.to_array());
        // The map's size, and a texel's.
        fragment.declare("uniform vec4 u_shadow_size");
        fragment.declare(&format!("uniform sampler2D u_texture{SHADOW_UNIT}"));
        fragment.run("vec2 grid = v_shadow.xy * u_shadow_size.xy - 0.5, part = fract(grid)");
        fragment.run(
            "vec4 taps = ((grid - part).xyxy + vec4(0.5, 0.5, 1.5, 1.5)) * u_shadow_size.zwzw",
        );
        let tap = |at| {
            format!("dot(texture2D(u_texture{SHADOW_UNIT}, taps.{at}).rg, vec2({red}, {green}))")
        };
        let depths = ["xy", "zy", "xw", "zw"].map(tap).join(", ");
        fragment
            .run(&format!("lowp vec4 hidden = step(vec4({depths}), vec4(min(v_shadow.z, 0.99)))"));
        fragment.run("lowp vec2 rows = mix(hidden.xz, hidden.yw, part.x)");
        fragment
            .run("lowp float shade = mix(rows.x, rows.y, part.y) * clamp(v_shadow.w, 0.0, 1.0)");
    }
}

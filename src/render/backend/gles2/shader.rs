//! Writes the smallest GLSL ES 1.00 that draws one kind of material. It follows ES 1.1's formulas,
//! so that the two back ends agree. Nothing loops, which old compilers handle badly, and the one branch is on a
//! uniform: the number of lamps.

use super::sprite_batch;
use super::text::{ProgramText, rows_times};
use super::variant::{Curve, Lighting, Sampling, Variant};
use crate::Combine;
use crate::graphics::shader::ShaderSource;
use crate::render::backend::gl::Attribute;
use crate::render::backend::material_state::Operation;
use std::ffi::CStr;

/// Each attribute is bound to its place in this list.
pub(super) const ATTRIBUTES: [(Attribute, &CStr); 7] = [
    (Attribute::Position, c"a_position"),
    (Attribute::Normal, c"a_normal"),
    (Attribute::Color, c"a_color"),
    (Attribute::FirstUv, c"a_uv0"),
    (Attribute::SecondUv, c"a_uv1"),
    (Attribute::Matrices, c"a_matrices"),
    (Attribute::Weights, c"a_weights"),
];

/// The vectors of `u_lights` that each light takes.
pub(super) const VECTORS_PER_LIGHT: usize = 3;

/// Tiled texture coordinates need high precision where there is any. Colours are marked low.
const FRAGMENT_PRECISION: &str = "#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n\
    #else\nprecision mediump float;\n#endif\n";

/// Just within the range of a `lowp` number.
const MOST_LOWP: &str = "1.99";

impl Variant {
    /// `source` is that of its user's shader.
    pub fn sources(&self, source: Option<&ShaderSource>) -> ProgramText {
        let (mut out, user) = (ProgramText::default(), self.user.zip(source));
        out.fragment.declarations.push_str(FRAGMENT_PRECISION);
        for (attribute, name) in ATTRIBUTES.into_iter().filter(|(a, _)| self.reads(*a)) {
            let kind = if attribute == Attribute::Normal { "vec3" } else { "vec4" };
            out.vertex.declare(&format!("attribute {kind} {}", name.to_string_lossy()));
        }
        out.vertex.run("vec4 position = a_position");
        if self.vertex_colors {
            out.vertex.run("vec4 own = a_color");
        }
        if self.reads(Attribute::Normal) {
            out.vertex.run("vec3 normal = a_normal");
        }
        if self.reads(Attribute::Matrices) {
            out.move_by_matrices(self);
        }
        if let Some(rule) = self.sprite_batch {
            rule.place(&mut out.vertex, self.points);
        }
        if let Some((key, source)) = user {
            out.move_vertex(self, key, source);
        }
        out.vertex.declare("uniform vec4 u_mvp[4]");
        out.vertex.run("gl_Position = mat4(u_mvp[0], u_mvp[1], u_mvp[2], u_mvp[3]) * position");
        if self.points && self.sprite_batch.is_some() {
            out.vertex.run(sprite_batch::POINT_SIZE);
        } else if self.points {
            out.vertex.declare("uniform vec4 u_point_size");
            out.vertex.run("gl_PointSize = u_point_size.x");
        }
        if self.needs_eye_normal() {
            out.vertex.declare("uniform vec4 u_normal[3]");
            out.vertex
                .run("vec3 n = mat3(u_normal[0].xyz, u_normal[1].xyz, u_normal[2].xyz) * normal");
            out.vertex.run("n *= inversesqrt(max(dot(n, n), 1e-18))");
        }
        out.color(self);
        if self.premultiplies {
            out.fragment.run("lowp vec3 glow = vec3(0.0)");
        }
        let stages = || self.stages.iter().flatten().enumerate();
        let is_depth = |(_, stage): &(usize, &Sampling)| stage.operation == Operation::CasterDepth;
        stages()
            .filter(|it| !is_depth(it))
            .for_each(|(unit, stage)| out.texture(self, unit, stage));
        if let Some((_, source)) = user.filter(|(key, _)| key.colors) {
            out.color_pixel(self, source);
        }
        stages().filter(is_depth).for_each(|(unit, stage)| out.texture(self, unit, stage));
        if self.cutout || self.fixed_alpha {
            // The least alpha, and the fixed one.
            out.fragment.declare("uniform mediump vec4 u_cutoff");
        }
        if self.cutout {
            out.fragment.run("if (color.a < u_cutoff.x) discard");
        }
        if self.fixed_alpha {
            out.fragment.run("color.a = u_cutoff.y");
        }
        if let Some(curve) = self.fog {
            out.fog(curve, self.premultiplies);
        }
        if self.premultiplies {
            out.fragment.run("color.rgb = color.rgb * color.a + glow");
        }
        out.fragment.run("gl_FragColor = color");
        out
    }
}

/// The statement that applies a layer's texel to a colour.
pub(super) fn combined(color: &str, combine: Combine, texel: &str) -> String {
    let (c, t) = (color, texel);
    match combine {
        Combine::Multiply => format!("{c} *= {t}"),
        Combine::Detail => format!("{c} *= {t}; {c}.rgb = min({c}.rgb + {c}.rgb, 1.0)"),
        Combine::Add => format!("{c} = vec4(min({c}.rgb + {t}.rgb, 1.0), {c}.a * {t}.a)"),
        Combine::Decal => format!("{c}.rgb = mix({c}.rgb, {t}.rgb, {t}.a)"),
    }
}

/// The light that covers nothing, after a stage.
fn glow(operation: Operation, texel: &str, excess: &str) -> String {
    let t = texel;
    let multiplied =
        format!("glow * ({t}.rgb * {t}.a + {excess}) + color.rgb * color.a * {excess}");
    match operation {
        Operation::Layer(Combine::Multiply) => multiplied,
        Operation::Layer(Combine::Detail) => format!("min({multiplied}, 0.5) * 2.0"),
        Operation::Layer(Combine::Add) => format!("glow * {t}.a + color.a * {excess}"),
        Operation::Layer(Combine::Decal) => format!("glow * (1.0 - {t}.a)"),
        Operation::AlphaPlane => format!("glow * {t}.a"),
        _ => "glow".into(),
    }
}

impl ProgramText {
    /// Moves `position` and `normal` by the rows of this copy's matrix, or by a blend of its joints' rows.
    fn move_by_matrices(&mut self, variant: &Variant) {
        let vertex = &mut self.vertex;
        vertex.declare(&format!("uniform vec4 u_matrices[{}]", variant.matrices() * 3));
        vertex.run("int row; vec4 x, y, z");
        let count = variant.skin.map_or(1, |skin| usize::from(skin.influences));
        for lane in "xyzw".chars().take(count) {
            let weight = if count > 1 { format!(" * a_weights.{lane}") } else { String::new() };
            let sum = if lane == 'x' { "=" } else { "+=" };
            vertex.run(&format!("row = int(a_matrices.{lane} * 3.0 + 0.5)"));
            for (name, row) in [("x", "row"), ("y", "row + 1"), ("z", "row + 2")] {
                vertex.run(&format!("{name} {sum} u_matrices[{row}]{weight}"));
            }
        }
        vertex.run("position.xyz = vec3(dot(x, position), dot(y, position), dot(z, position))");
        if variant.reads(Attribute::Normal) {
            vertex.run(match variant.skin {
                Some(_) => "normal *= mat3(x.xyz, y.xyz, z.xyz)",
                None => {
                    "normal *= mat3(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz))"
                }
            });
        }
    }

    fn color(&mut self, variant: &Variant) {
        let own = if variant.vertex_colors || variant.user.is_some() { "own * " } else { "" };
        self.vertex.declare("uniform vec4 u_color");
        let Some(lighting) = variant.lighting else {
            self.pass_on("lowp vec4", "v_color", &format!("{own}u_color"));
            self.fragment.run("lowp vec4 color = v_color");
            if variant.shadowed {
                self.shadow(false);
                self.pass_on("lowp vec3", "v_sun", "u_shadow[4].rgb");
                self.fragment.run("color.rgb *= 1.0 - shade * v_sun");
            }
            return;
        };
        // Ambient, with the number of lamps in w; emissive; specular, with the shininess in w.
        self.vertex.declare("uniform vec4 u_material[3]");
        let sides = &[("front", ""), ("back", "-")][..1 + usize::from(lighting.back_faces)];
        self.light(lighting, sides, variant.shadowed);
        let shine = |side| match lighting.specular {
            true => format!(" + u_material[2].rgb * {side}_shine"),
            false => String::new(),
        };
        for &(side, _) in sides {
            let reflected =
                format!("{own}vec4(u_material[0].rgb + u_color.rgb * {side}, u_color.a)");
            let value = format!("{reflected} + vec4(u_material[1].rgb{}, 0.0)", shine(side));
            self.pass_on("mediump vec4", &format!("v_{side}"), &value);
        }
        let (mut lit, sun) = match lighting.back_faces {
            true => (
                "(gl_FrontFacing ? v_front : v_back)".to_owned(),
                "max(gl_FrontFacing ? v_sun : -v_sun, 0.0)",
            ),
            false => ("v_front".to_owned(), "v_sun"),
        };
        if variant.shadowed {
            self.shadow(true);
            self.pass_on(
                "mediump vec3",
                "v_sun",
                &format!("({own}u_color).rgb * sun{}", shine("sun")),
            );
            lit += &format!(" - vec4(shade * {sun}, 0.0)");
        }
        // Mesa's ES 1.1 can clamp light only for each pixel, so that is where both do.
        let most = if variant.has_lightmap() { MOST_LOWP } else { "1.0" };
        self.fragment.run(&format!("lowp vec4 color = min({lit}, {most})"));
        if variant.has_lightmap() {
            self.pass_on("lowp vec3", "v_albedo", &format!("({own}u_color).rgb"));
        }
    }

    /// Sums the diffuse and the specular light on each side.
    fn light(&mut self, lighting: Lighting, sides: &[(&str, &str)], shadowed: bool) {
        let vertex = &mut self.vertex;
        for (side, _) in sides {
            vertex.run(&format!("vec3 {side} = vec3(0.0), {side}_shine = vec3(0.0)"));
        }
        let count = lighting.suns + lighting.lamps;
        if count == 0 {
            return;
        }
        vertex.declare(&format!("uniform vec4 u_lights[{}]", count * VECTORS_PER_LIGHT));
        vertex.run("vec3 towards, halfway, light; float facing, square, axial");
        if lighting.lamps > 0 {
            vertex.declare("uniform vec4 u_model_view[3]");
            vertex.run(&format!("vec3 eye = vec3({})", rows_times("u_model_view", 3, "position")));
        }
        for index in 0..count {
            let [a, b, c] =
                [0, 1, 2].map(|at| format!("u_lights[{}]", index * VECTORS_PER_LIGHT + at));
            if index < lighting.suns {
                // Colour; direction; halfway vector.
                vertex.run(&format!("light = {a}.rgb; towards = {b}.xyz; halfway = {c}.xyz"));
            } else {
                vertex.open(&format!("if (u_material[0].w > {}.5)", index - lighting.suns));
                // Colour and spot exponent; position and fade; spot axis and cosine of the cut-off.
                vertex.run(&format!("towards = {b}.xyz - eye; square = dot(towards, towards)"));
                vertex.run("towards *= inversesqrt(max(square, 1e-12))");
                vertex.run(&format!("axial = -dot(towards, {c}.xyz)"));
                let cone = format!("step({c}.w, axial) * pow(max(axial, 1e-4), {a}.w)");
                vertex.run(&format!("light = {a}.rgb * ({cone} / (1.0 + {b}.w * square))"));
                vertex.run("halfway = normalize(towards + vec3(0.0, 0.0, 1.000001))");
            }
            for (side, sign) in sides {
                vertex.run(&format!("facing = {sign}dot(n, towards)"));
                vertex.run(&format!("{side} += light * max(facing, 0.0)"));
                if lighting.specular {
                    let glint = format!("pow(max({sign}dot(n, halfway), 1e-4), u_material[2].w)");
                    vertex.run(&format!("{side}_shine += light * (float(facing > 0.0) * {glint})"));
                }
            }
            if index >= lighting.suns {
                vertex.close();
            } else if index == 0 && shadowed {
                // Only one side faces the sun, so the sign can tell which.
                let back = if lighting.back_faces { ["back", "back_shine"] } else { ["0.0"; 2] };
                vertex.run(&format!(
                    "vec3 sun = front - {}, sun_shine = front_shine - {}",
                    back[0], back[1]
                ));
            }
        }
    }

    fn texture(&mut self, variant: &Variant, unit: usize, stage: &Sampling) {
        let (size, lookup) = if stage.projective { (3, "texture2DProj") } else { (2, "texture2D") };
        let input = match stage.input {
            Attribute::Position => "position",
            Attribute::Normal => "vec4(n, 1.0)",
            Attribute::FirstUv if variant.user.is_some() => "uv0",
            Attribute::FirstUv => "a_uv0",
            _ => "a_uv1",
        };
        let read = if variant.points && variant.sprite_batch.is_some() {
            format!("texture2D(u_texture{unit}, gl_PointCoord)")
        } else {
            self.vertex.declare(&format!("uniform vec4 u_uv{unit}[{size}]"));
            let value = format!("vec{size}({})", rows_times(&format!("u_uv{unit}"), size, input));
            self.pass_on(&format!("vec{size}"), &format!("v_uv{unit}"), &value);
            format!("{lookup}(u_texture{unit}, v_uv{unit})")
        };
        if unit == 0 && variant.lightmap_shadowed {
            self.shadow(false);
            self.pass_on("lowp vec3", "v_sun", "u_shadow[4].rgb");
        }
        let (fragment, t) = (&mut self.fragment, format!("texel{unit}"));
        fragment.declare(&format!("uniform sampler2D u_texture{unit}"));
        fragment.run(&format!("lowp vec4 {t} = {read}"));
        // The light in a texel that its alpha does not account for.
        let excess = if stage.premultiplied { format!("excess{unit}") } else { "0.0".into() };
        if stage.premultiplied {
            fragment.run(&format!("lowp vec3 {excess} = max({t}.rgb - {t}.a, 0.0)"));
            fragment.run(&format!("{t}.rgb = ({t}.rgb - {excess}) / max({t}.a, 0.0039)"));
        }
        if variant.premultiplies {
            fragment.run(&format!("glow = {}", glow(stage.operation, &t, &excess)));
        }
        match stage.operation {
            Operation::Layer(combine) => {
                fragment.run(&combined("color", combine, &t));
                if stage.premultiplied && combine == Combine::Decal {
                    fragment.run(&format!("color.rgb = min(color.rgb + {excess}, 1.0)"));
                }
                if variant.has_lightmap() {
                    fragment.run("color = min(color, 1.0)");
                }
            }
            Operation::Lightmap { adds, has_headroom } => {
                if variant.lightmap_shadowed {
                    fragment.run(&format!("{t}.rgb *= 1.0 - shade * (1.0 - {t}.a) * v_sun"));
                }
                let (lamps, albedo) =
                    if adds { ("color.rgb + ", "v_albedo") } else { ("", "color.rgb") };
                let most = if has_headroom { MOST_LOWP } else { "1.0" };
                fragment.run(&format!("mediump vec3 baked = {t}.rgb * {albedo}"));
                fragment.run(&format!("color.rgb = min({lamps}baked * 2.0, {most})"));
            }
            Operation::AlphaPlane => fragment.run(&format!("color.a *= {t}.a")),
            Operation::Reflection => {
                fragment.declare("uniform lowp vec4 u_reflection");
                fragment.run(&format!("color.rgb = mix(color.rgb, {t}.rgb, u_reflection.rgb)"));
            }
            _ => fragment.run(&format!("color.rgb = {t}.rgb")),
        }
    }

    fn fog(&mut self, curve: Curve, has_glow: bool) {
        self.vertex.declare("uniform vec4 u_fog_depth");
        self.pass_on("mediump float", "v_fog", "dot(u_fog_depth, position)");
        let clear = match curve {
            Curve::Linear => "v_fog",
            Curve::Exponential => "exp2(-v_fog)",
            Curve::ExponentialSquared => "exp2(-v_fog * max(v_fog, 0.0))",
        };
        self.fragment.declare("uniform lowp vec4 u_fog_color");
        let mixed =
            format!("color.rgb = mix(u_fog_color.rgb, color.rgb, clamp({clear}, 0.0, 1.0))");
        self.fragment.run(&mixed);
        if has_glow {
            self.fragment.run(&format!("glow *= clamp({clear}, 0.0, 1.0)"));
        }
    }
}

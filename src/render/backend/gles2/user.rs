//! Puts a user's shader into the generated one.
//!
//! The user's text follows `main`, so that its macros cannot change that. Its uniforms become plain variables,
//! which are filled from one array in each stage.

use super::shader::combined;
use super::text::{ProgramText, ShaderText, rows_times};
use super::variant::Variant;
use crate::graphics::shader::{FIRST_UNIT, MAX_VALUES, RENAMED, ShaderSource, StageText};
use crate::render::backend::material_state::{Operation, ShaderState};
use crate::render::backend::vertices::{UV_STEPS, UvForm};
use crate::render::draw_list::{Lights, PassConstants};
use crate::{Error, ErrorKind};
use glam::{Affine3, Vec4};
use smallvec::SmallVec;
use std::fmt::Write;

/// The vectors of a stage's array that come before the user's.
const OWN_VECTORS: usize = 3;
pub(super) const VECTORS: usize = OWN_VECTORS + MAX_VALUES;
/// `time` starts again after so many seconds, since a float has few digits.
const PERIOD: f64 = 3600.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key {
    source: usize,
    pub colors: bool,
    pub has_normals: bool,
    pub has_uvs: bool,
}

impl Key {
    pub fn of(&ShaderState { shader, colors, layout, .. }: &ShaderState) -> Self {
        let (has_normals, has_uvs) = (layout.normal.is_some(), layout.uvs[0].is_some());
        Self { source: shader.source().identity.key(), colors, has_normals, has_uvs }
    }
}

/// The arrays of the vertex and the fragment shader. Each starts with the camera and the time. The first goes
/// on with the ambient light and the scale of a UV, and the second with the rows of the picture's matrix. The
/// picture's size is in the rest.
pub(super) fn vectors(
    pass: &PassConstants,
    lights: &Lights,
    state: &ShaderState,
) -> [SmallVec<[Vec4; VECTORS]>; 2] {
    let frame =
        Affine3::from_mat4(pass.view).inverse().translation.extend((pass.time % PERIOD) as f32);
    let uv_scale = if state.layout.first_uv == UvForm::Shorts { UV_STEPS.recip() } else { 1.0 };
    let (ambient, (matrix, size)) = (pass.ambient.radiance() + lights.ambient, state.picture);
    let own = [
        [frame, ambient.extend(uv_scale), size.extend(0.0).extend(0.0)],
        [frame, matrix.row(0).with_z(size.x), matrix.row(1).with_z(size.y)],
    ];
    own.map(|own| own.iter().chain(state.shader.values()).copied().collect())
}

impl ShaderText {
    /// `calls` is the function that `main` calls the user's through, and `picture_size` is an expression.
    fn append(
        &mut self,
        source: &ShaderSource,
        stage: &StageText,
        [array, picture_size, helpers, calls]: [&str; 4],
    ) {
        let (mut tail, mut loads) = (helpers.to_owned(), String::new());
        let mut offer = |kind: &str, name: &str, value: &str| {
            let _ = writeln!(tail, "{kind} {name};");
            let _ = write!(loads, "{name} = {value}; ");
        };
        let (camera, time) = (format!("{array}[0].xyz"), format!("{array}[0].w"));
        for (kind, name, value) in [
            ("vec3", "camera", &*camera),
            ("float", "time", &time),
            ("vec2", "picture_size", picture_size),
        ] {
            if stage.uses.has(name) {
                offer(kind, name, value);
            }
        }
        for ((place, (_, kind)), name) in (OWN_VECTORS..).zip(&source.values).zip(&stage.values) {
            name.iter().for_each(|name| offer(kind, name, &format!("{kind}({array}[{place}])")));
        }
        let _ = writeln!(tail, "void palmlight_load() {{ {loads}}}");
        let lines = tail.lines().count();
        let _ = writeln!(tail, "{}\n{calls}", stage.text);
        self.tail = Some((tail, lines));
    }
}

impl ProgramText {
    /// Takes `position` and `normal` into the world, and sets `own`, `uv0` and `moved`.
    pub(super) fn move_vertex(&mut self, variant: &Variant, key: Key, source: &ShaderSource) {
        let vertex = &mut self.vertex;
        vertex.declare("uniform vec4 u_model[6]");
        vertex.declare(&format!(
            "uniform vec4 u_vertex_values[{}]",
            OWN_VECTORS + source.values.len()
        ));
        vertex.declare(
            "struct Vertex { vec3 position; vec3 normal; vec2 uv; vec4 color; vec4 custom; }",
        );
        if key.has_normals {
            vertex.run("normal = mat3(u_model[3].xyz, u_model[4].xyz, u_model[5].xyz) * normal");
            vertex.run("normal *= inversesqrt(max(dot(normal, normal), 1e-18))");
        } else {
            vertex.run("vec3 normal = vec3(0.0, 1.0, 0.0)");
        }
        if !variant.vertex_colors {
            vertex.run("vec4 own = vec4(1.0)");
        }
        let uv = if key.has_uvs { "a_uv0.xy * u_vertex_values[1].w" } else { "vec2(0.0)" };
        let position = rows_times("u_model", 3, "position");
        vertex
            .run(&format!("Vertex moved = Vertex(vec3({position}), normal, {uv}, own, vec4(0.0))"));
        if let Some(stage) = &source.vertex {
            vertex.declare("void palmlight_vertex(inout Vertex palmlight)");
            vertex.run("palmlight_vertex(moved)");
            let calls = "void palmlight_vertex(inout Vertex palmlight) { palmlight_load(); vertex(palmlight); }";
            vertex.append(source, stage, ["u_vertex_values", "u_vertex_values[2].xy", "", calls]);
        }
        vertex.run("position.xyz = moved.position; normal = moved.normal; own = moved.color");
        vertex.run("vec4 uv0 = vec4(moved.uv / u_vertex_values[1].w, 0.0, 1.0)");
    }

    /// Has the user's function change `color`. Only what it reads is passed on from the vertices.
    pub(super) fn color_pixel(&mut self, variant: &Variant, source: &ShaderSource) {
        let Some(stage) = &source.pixel else { return };
        let members = "vec4 color; vec4 base; vec3 light; vec3 position; vec3 normal; vec3 view; vec2 uv; vec4 custom;";
        self.fragment.declare(&format!("struct Pixel {{ {members} }}"));
        self.fragment.declare(&format!(
            "uniform vec4 u_pixel_values[{}]",
            OWN_VECTORS + source.values.len()
        ));
        for unit in (FIRST_UNIT..).take(source.textures.len()) {
            self.fragment.declare(&format!("uniform sampler2D u_texture{unit}"));
        }
        self.fragment.declare("vec4 palmlight_pixel(Pixel palmlight)");
        self.fragment.run("Pixel given = Pixel(color, color, vec3(1.0), vec3(0.0), vec3(0.0), vec3(0.0), vec2(0.0), vec4(0.0))");

        let uses = |name| stage.uses.has(name);
        for (kind, name) in
            [("vec3", "position"), ("vec3", "normal"), ("vec2", "uv"), ("vec4", "custom")]
        {
            if uses(name) || name == "position" && uses("view") {
                self.pass_on(kind, &format!("v_{name}"), &format!("moved.{name}"));
                self.fragment.run(&format!("given.{name} = v_{name}"));
            }
        }
        if uses("normal") {
            self.fragment.run("given.normal = normalize(gl_FrontFacing ? v_normal : -v_normal)");
        }
        if uses("view") {
            self.fragment.run("given.view = normalize(u_pixel_values[0].xyz - v_position)");
        }
        let layers = variant.stages.iter().flatten().enumerate().filter_map(|(unit, it)| match it
            .operation
        {
            Operation::Layer(combine) => Some((unit, combine)),
            _ => None,
        });
        if uses("base") {
            self.pass_on("lowp vec4", "v_base", "own * u_color");
            self.fragment.run("given.base = v_base");
            for (unit, combine) in layers.clone() {
                self.fragment.run(&combined("given.base", combine, &format!("texel{unit}")));
            }
        }
        if let Some(lighting) = variant.lighting.filter(|_| uses("light")) {
            // The share of it that is the shadowed sun's goes in w.
            for (side, sign) in [("front", ""), ("back", "-")]
                .into_iter()
                .take(1 + usize::from(lighting.back_faces))
            {
                self.vertex.run(&format!("{side} += u_vertex_values[1].rgb"));
                let share = match variant.shadowed {
                    true => format!(
                        "dot(max({sign}sun, 0.0), vec3(1.0)) / max(dot({side}, vec3(1.0)), 1e-4)"
                    ),
                    false => "0.0".into(),
                };
                self.pass_on(
                    "mediump vec4",
                    &format!("v_{side}_light"),
                    &format!("vec4({side}, {share})"),
                );
            }
            let light = if lighting.back_faces {
                "gl_FrontFacing ? v_front_light : v_back_light"
            } else {
                "v_front_light"
            };
            self.fragment.run(&format!("mediump vec4 light = {light}"));
            let shade = if variant.shadowed { "shade" } else { "0.0" };
            self.fragment.run(&format!("given.light = light.rgb * (1.0 - {shade} * light.w)"));
        }
        self.fragment.run("color = clamp(palmlight_pixel(given), 0.0, 1.0)");

        let picture = match layers.clone().next() {
            _ if !uses("picture") => String::new(),
            Some((unit, _)) => {
                let [u, v] =
                    [1, 2].map(|row| format!("dot(u_pixel_values[{row}].xyw, vec3(uv, 1.0))"));
                format!(
                    "vec4 picture(vec2 uv) {{ return texture2D(u_texture{unit}, vec2({u}, {v})); }}\n"
                )
            }
            None => "vec4 picture(vec2 uv) { return vec4(1.0); }\n".into(),
        };
        let size = "vec2(u_pixel_values[1].z, u_pixel_values[2].z)";
        let calls =
            "vec4 palmlight_pixel(Pixel palmlight) { palmlight_load(); return pixel(palmlight); }";
        self.fragment.append(source, stage, ["u_pixel_values", size, &picture, calls]);
    }
}

/// A driver's log, with the user's file and lines. `offset` is the number of lines that came before the user's.
pub(super) fn refusal(source: &ShaderSource, log: &str, offset: Option<usize>) -> Error {
    let entries = log.lines().map(str::trim).filter(|line| !line.is_empty()).take(4).map(|entry| {
        let own = located(entry).zip(offset).filter(|&((line, _), offset)| line > offset);
        match own {
            Some(((line, message), offset)) => {
                format!("{}:{}: {message}", source.name, line - offset)
            }
            None => format!("{}: {entry}", source.name),
        }
    });
    let cause = Vec::from_iter(entries).join("\n").replace(RENAMED, "");
    let cause =
        if cause.is_empty() { format!("{}: the GL driver refused it", source.name) } else { cause };
    Error::new(ErrorKind::InvalidData, cause, "correct the shader, which has to be GLSL ES 1.00")
}

/// The line that an entry names, and what it says of it. Mesa writes `0:12(3): `, the vendors of small GPUs
/// `0:12: ` after a word or none, and NVIDIA `0(12) : `.
fn located(entry: &str) -> Option<(usize, &str)> {
    let rest = entry
        .trim_start_matches(|it: char| !it.is_ascii_digit())
        .strip_prefix('0')?
        .strip_prefix([':', '('])?;
    let (line, rest) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit())?);
    Some((line.parse().ok()?, rest.split_once(':')?.1.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_drivers_log_is_traced_to_the_users_line() {
        let source =
            ShaderSource::parse("own.glsl", "vec4 pixel(Pixel p) { return p.color; }").unwrap();
        for log in [
            "0:52(10): error: no `own_u_x'",
            "ERROR: 0:52: error: no `own_u_x'\n",
            "0(52) : error: no `own_u_x'",
        ] {
            assert_eq!(refusal(&source, log, Some(40)).reason(), "own.glsl:12: error: no `u_x'");
        }
        assert_eq!(
            refusal(&source, "out of registers", None).reason(),
            "own.glsl: out of registers"
        );
    }
}

//! Writes the smallest GLSL ES 1.00 that draws one kind of material. It follows ES 1.1's formulas,
//! so that the two back ends agree. Nothing loops, which old compilers handle badly, and the one branch is on a
//! uniform: the number of lamps.

use super::sprite_batch;
use crate::Combine;
use crate::graphics::Falloff;
use crate::render::backend::gl::Attribute;
use crate::render::backend::material_state::MaterialState;
use crate::render::backend::material_state::instances_a_draw;
use crate::render::draw_list::MAX_LIGHTS;
use glam::{Vec3, Vec4};
use std::ffi::CStr;

/// Each attribute is bound to its place in this list.
pub(super) const ATTRIBUTES: [(Attribute, &CStr); 6] = [
    (Attribute::Position, c"a_position"),
    (Attribute::Normal, c"a_normal"),
    (Attribute::Color, c"a_color"),
    (Attribute::FirstUv, c"a_uv0"),
    (Attribute::SecondUv, c"a_uv1"),
    (Attribute::Copy, c"a_copy"),
];

/// The vectors of `u_lights` that each light takes.
pub(super) const VECTORS_PER_LIGHT: usize = 3;

/// All that makes one shader differ from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variant {
    lighting: Option<Lighting>,
    vertex_colors: bool,
    stages: [Option<Sampling>; 2],
    fog: Option<Curve>,
    cutout: bool,
    points: bool,
    sprite_batch: Option<sprite_batch::Rule>,
    instanced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Lighting {
    suns: usize,
    /// The places for lamps: all that the suns leave, or none.
    lamps: usize,
    specular: bool,
    back_faces: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Sampling {
    input: Attribute,
    projective: bool,
    combine: Combine,
    premultiplied: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Curve {
    Linear,
    Exponential,
    ExponentialSquared,
}

/// One shader's source as it is put together.
#[derive(Default)]
pub(super) struct ShaderText {
    declarations: String,
    body: String,
}

// These have dozens of callers, and run only when a shader is compiled.
impl ShaderText {
    #[inline(never)]
    pub fn declare(&mut self, declaration: &str) {
        self.declarations.extend([declaration, ";\n"]);
    }

    #[inline(never)]
    pub fn run(&mut self, statement: &str) {
        self.body.extend(["    ", statement, ";\n"]);
    }

    fn open(&mut self, condition: &str) {
        self.body.extend(["    ", condition, " {\n"]);
    }

    fn close(&mut self) {
        self.body.push_str("    }\n");
    }

    pub fn text(&self) -> String {
        format!("{}void main() {{\n{}}}\n", self.declarations, self.body)
    }
}

#[derive(Default)]
pub(super) struct ProgramText {
    pub vertex: ShaderText,
    pub fragment: ShaderText,
}

/// Tiled texture coordinates need high precision where there is any. Colours are marked low.
const FRAGMENT_PRECISION: &str = "#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n\
    #else\nprecision mediump float;\n#endif\n";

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
            stages: [0, 1].map(|unit| {
                material.stages.get(unit).map(|stage| Sampling {
                    input: stage.input,
                    projective: stage.matrix.row(3) != Vec4::W,
                    combine: stage.combine,
                    premultiplied: stage.is_premultiplied,
                })
            }),
            fog: material.fog.map(|(fog, _)| match fog.falloff {
                Falloff::Linear { .. } => Curve::Linear,
                Falloff::Exponential { .. } => Curve::Exponential,
                Falloff::ExponentialSquared { .. } => Curve::ExponentialSquared,
            }),
            cutout: material.cutoff.is_some(),
            points: material.point_size.is_some(),
            sprite_batch: material.sprite_batch.as_ref().map(sprite_batch::Rule::of),
            instanced: material.is_instanced,
        }
    }

    pub fn lights(&self) -> usize {
        self.lighting.map_or(0, |lighting| lighting.suns + lighting.lamps)
    }

    /// How many matrices it has room for.
    pub fn instances(&self) -> usize {
        let (suns, lamps) =
            self.lighting.map_or((0, 0), |lighting| (lighting.suns, lighting.lamps));
        instances_a_draw(suns, lamps > 0)
    }

    pub fn reads(&self, attribute: Attribute) -> bool {
        match attribute {
            Attribute::Position => true,
            Attribute::Normal => self.lights() > 0,
            Attribute::Color => self.vertex_colors,
            Attribute::Copy => self.instanced,
            Attribute::SecondUv if self.sprite_batch.is_some() => true,
            uv => self.stages.iter().flatten().any(|stage| stage.input == uv),
        }
    }

    pub fn sources(&self) -> ProgramText {
        let mut out = ProgramText::default();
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
        if self.instanced {
            out.place_copy(self.instances(), self.reads(Attribute::Normal));
        }
        if let Some(rule) = self.sprite_batch {
            rule.place(&mut out.vertex, self.points);
        }
        out.vertex.declare("uniform vec4 u_mvp[4]");
        out.vertex.run("gl_Position = mat4(u_mvp[0], u_mvp[1], u_mvp[2], u_mvp[3]) * position");
        if self.points && self.sprite_batch.is_some() {
            out.vertex.run(sprite_batch::POINT_SIZE);
        } else if self.points {
            out.vertex.declare("uniform vec4 u_point_size");
            out.vertex.run("gl_PointSize = u_point_size.x");
        }
        out.color(self);
        for (unit, stage) in self.stages.iter().flatten().enumerate() {
            out.texture(unit, stage, self.points && self.sprite_batch.is_some());
        }
        if self.cutout {
            out.fragment.declare("uniform mediump vec4 u_cutoff");
            out.fragment.run("if (color.a < u_cutoff.x) discard");
        }
        if let Some(curve) = self.fog {
            out.fog(curve);
        }
        out.fragment.run("gl_FragColor = color");
        out
    }
}

impl ProgramText {
    fn pass_on(&mut self, kind: &str, name: &str, value: &str) {
        let declaration = format!("varying {kind} {name}");
        self.vertex.declare(&declaration);
        self.fragment.declare(&declaration);
        self.vertex.run(&format!("{name} = {value}"));
    }

    /// Takes `position` and `normal` into the world, by the rows of this copy's matrix.
    fn place_copy(&mut self, instances: usize, has_normal: bool) {
        let vertex = &mut self.vertex;
        vertex.declare(&format!("uniform vec4 u_instances[{}]", instances * 3));
        vertex.run("int row = int(a_copy.x * 3.0 + 0.5)");
        vertex.run("vec4 x = u_instances[row], y = u_instances[row + 1], z = u_instances[row + 2]");
        vertex.run("position.xyz = vec3(dot(x, position), dot(y, position), dot(z, position))");
        if has_normal {
            vertex.run(
                "normal *= mat3(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz))",
            );
        }
    }

    fn color(&mut self, variant: &Variant) {
        let own = if variant.vertex_colors { "own * " } else { "" };
        self.vertex.declare("uniform vec4 u_color");
        let Some(lighting) = variant.lighting else {
            self.pass_on("lowp vec4", "v_color", &format!("{own}u_color"));
            return self.fragment.run("lowp vec4 color = v_color");
        };
        // Ambient, with the number of lamps in w; emissive; specular, with the shininess in w.
        self.vertex.declare("uniform vec4 u_material[3]");
        let sides = &[("front", ""), ("back", "-")][..1 + usize::from(lighting.back_faces)];
        self.light(lighting, sides);
        for (side, _) in sides {
            let reflected =
                format!("{own}vec4(u_material[0].rgb + u_color.rgb * {side}, u_color.a)");
            let shine = if lighting.specular {
                format!(" + u_material[2].rgb * {side}_shine")
            } else {
                String::new()
            };
            let value = format!("{reflected} + vec4(u_material[1].rgb{shine}, 0.0)");
            self.pass_on("mediump vec4", &format!("v_{side}"), &value);
        }
        // Mesa's ES 1.1 can clamp light only for each pixel, so that is where both do.
        self.fragment.run(if lighting.back_faces {
            "lowp vec4 color = min(gl_FrontFacing ? v_front : v_back, 1.0)"
        } else {
            "lowp vec4 color = min(v_front, 1.0)"
        });
    }

    /// Sums the diffuse and the specular light on each side.
    fn light(&mut self, lighting: Lighting, sides: &[(&str, &str)]) {
        let vertex = &mut self.vertex;
        for (side, _) in sides {
            vertex.run(&format!("vec3 {side} = vec3(0.0), {side}_shine = vec3(0.0)"));
        }
        let count = lighting.suns + lighting.lamps;
        if count == 0 {
            return;
        }
        vertex.declare(&format!("uniform vec4 u_lights[{}]", count * VECTORS_PER_LIGHT));
        vertex.declare("uniform vec4 u_normal[3]");
        vertex.run("vec3 n = mat3(u_normal[0].xyz, u_normal[1].xyz, u_normal[2].xyz) * normal");
        vertex.run("n *= inversesqrt(max(dot(n, n), 1e-18))");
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
            }
        }
    }

    fn texture(&mut self, unit: usize, stage: &Sampling, is_sprite: bool) {
        let (size, lookup) = if stage.projective { (3, "texture2DProj") } else { (2, "texture2D") };
        let input = ATTRIBUTES[stage.input as usize].1.to_string_lossy();
        let read = if is_sprite {
            format!("texture2D(u_texture{unit}, gl_PointCoord)")
        } else {
            self.vertex.declare(&format!("uniform vec4 u_uv{unit}[{size}]"));
            let value = format!("vec{size}({})", rows_times(&format!("u_uv{unit}"), size, &input));
            self.pass_on(&format!("vec{size}"), &format!("v_uv{unit}"), &value);
            format!("{lookup}(u_texture{unit}, v_uv{unit})")
        };
        let (fragment, t) = (&mut self.fragment, format!("texel{unit}"));
        fragment.declare(&format!("uniform sampler2D u_texture{unit}"));
        fragment.run(&format!("lowp vec4 {t} = {read}"));
        if stage.premultiplied {
            fragment.run(&format!("{t}.rgb /= max({t}.a, 0.004)"));
        }
        fragment.run(&match stage.combine {
            Combine::Multiply => format!("color *= {t}"),
            Combine::Detail => format!("color *= {t}; color.rgb = min(color.rgb + color.rgb, 1.0)"),
            Combine::Add => format!("color = vec4(min(color.rgb + {t}.rgb, 1.0), color.a * {t}.a)"),
            Combine::Decal => format!("color.rgb = mix(color.rgb, {t}.rgb, {t}.a)"),
        });
    }

    fn fog(&mut self, curve: Curve) {
        self.vertex.declare("uniform vec4 u_fog_depth");
        self.pass_on("float", "v_fog", "dot(u_fog_depth, position)");
        let clear = match curve {
            Curve::Linear => "v_fog",
            Curve::Exponential => "exp2(-v_fog)",
            Curve::ExponentialSquared => "exp2(-v_fog * max(v_fog, 0.0))",
        };
        self.fragment.declare("uniform lowp vec4 u_fog_color");
        let mixed =
            format!("color.rgb = mix(u_fog_color.rgb, color.rgb, clamp({clear}, 0.0, 1.0))");
        self.fragment.run(&mixed);
    }
}

fn rows_times(matrix: &str, rows: usize, vector: &str) -> String {
    (0..rows).map(|row| format!("dot({matrix}[{row}], {vector})")).collect::<Vec<_>>().join(", ")
}

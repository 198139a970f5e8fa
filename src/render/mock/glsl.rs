//! Reads the declarations of generated GLSL ES 1.00, one to a line, and holds them to the
//! minimums. Of a shader's body it checks only that each `a_`, `u_` and `v_` name is declared.

use super::context::Outcome;
use super::gl::{FRAGMENT_SHADER, VERTEX_SHADER};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Precision {
    Low,
    Medium,
    High,
}

impl Precision {
    fn parse(word: &str) -> Option<Self> {
        match word {
            "lowp" => Some(Self::Low),
            "mediump" => Some(Self::Medium),
            "highp" => Some(Self::High),
            _ => None,
        }
    }

    /// The largest magnitude that every GPU holds.
    pub fn range(self) -> f32 {
        match self {
            Self::Low => 2.0,
            Self::Medium => 16384.0,
            Self::High => 2f32.powi(62),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Variable {
    pub name: String,
    kind: String,
    pub precision: Precision,
    /// `None` unless it is an array.
    pub length: Option<usize>,
}

impl Variable {
    fn parse(line: &str, words: &[&str], default: Option<Precision>) -> Outcome<Self> {
        let stated = words.first().and_then(|word| Precision::parse(word));
        let (kind, name, length) = match words[usize::from(stated.is_some())..] {
            [kind, name] => (kind, name, None),
            [kind, name, length] if line.contains('[') => {
                (kind, name, Some(length.parse().unwrap_or(0)))
            }
            _ => return Err(violation!(INVALID_OPERATION, "`{line}` is not one declaration")),
        };
        require!(length != Some(0), INVALID_OPERATION, "`{line}` needs a positive length");
        let precision = stated.or((kind == "sampler2D").then_some(Precision::Low)).or(default);
        let precision = precision.ok_or_else(|| {
            violation!(INVALID_OPERATION, "`{line}` has no default float precision")
        })?;
        Ok(Self { name: name.into(), kind: kind.into(), precision, length })
    }

    pub fn is_sampler(&self) -> bool {
        self.kind == "sampler2D"
    }

    /// Counted without packing, which small drivers do badly.
    pub fn vectors(&self) -> usize {
        self.length.unwrap_or(1)
    }
}

#[derive(Clone, Default)]
pub(super) struct Interface {
    pub attributes: Vec<Variable>,
    pub uniforms: Vec<Variable>,
    varyings: Vec<Variable>,
    pub sets_point_size: bool,
}

impl Interface {
    fn declares(&self, name: &str) -> bool {
        self.attributes.iter().chain(&self.uniforms).chain(&self.varyings).any(|it| it.name == name)
    }

    fn check_limits(&self, stage: u32) -> Outcome {
        let (attributes, vectors, samplers) =
            if stage == VERTEX_SHADER { (8, 128, 0) } else { (0, 16, 8) };
        let uniforms =
            |samplers| self.uniforms.iter().filter(move |it| it.is_sampler() == samplers);
        for (what, count, limit) in [
            ("attributes", self.attributes.len(), attributes),
            ("varyings", self.varyings.iter().map(Variable::vectors).sum(), 8),
            ("uniform vectors", uniforms(false).map(Variable::vectors).sum(), vectors),
            ("samplers", uniforms(true).count(), samplers),
        ] {
            require!(count <= limit, INVALID_OPERATION, "{count} {what} pass the limit of {limit}");
        }
        Ok(())
    }
}

pub(super) fn compile(stage: u32, source: &str) -> Outcome<Interface> {
    const FLOATS: &[&str] = &["float", "vec2", "vec3", "vec4"];
    let mut interface = Interface::default();
    let mut default = (stage == VERTEX_SHADER).then_some(Precision::High);
    let mut body = Vec::new();
    // The mock is a GPU without high precision in fragments, so it skips what is meant for others.
    let source = match source.split_once("#ifdef GL_FRAGMENT_PRECISION_HIGH\n") {
        Some((before, rest)) => {
            let otherwise = rest.split_once("#else\n").map_or(rest, |(_, after)| after);
            before.to_owned() + &otherwise.replacen("#endif\n", "", 1)
        }
        None => source.to_owned(),
    };
    for (number, line) in source.lines().enumerate() {
        let line = line.split("//").next().unwrap_or_default().trim();
        let plain = !line.starts_with('#') || (number == 0 && line == "#version 100");
        require!(plain, INVALID_OPERATION, "`{line}` is not plain GLSL ES 1.00");
        let words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let portable = stage != FRAGMENT_SHADER || !words.contains(&"highp");
        require!(portable, INVALID_OPERATION, "highp is optional in a fragment shader");
        match words[..] {
            ["precision", precision, "float"] => default = Precision::parse(precision),
            [storage @ ("attribute" | "uniform" | "varying"), ref rest @ ..] => {
                require!(line.ends_with(';'), INVALID_OPERATION, "`{line}` lacks its semicolon");
                let variable = Variable::parse(line, rest, default)?;
                let is_new = !interface.declares(&variable.name);
                require!(is_new, INVALID_OPERATION, "{} is declared twice", variable.name);
                let (list, kinds): (_, &[&str]) = match (storage, variable.length) {
                    ("attribute", None) => (&mut interface.attributes, FLOATS),
                    ("attribute", Some(_)) => (&mut interface.attributes, &[]),
                    ("uniform", None) => (&mut interface.uniforms, &["vec4", "sampler2D"]),
                    ("uniform", Some(_)) => (&mut interface.uniforms, &["vec4"]),
                    _ => (&mut interface.varyings, FLOATS),
                };
                let known = kinds.contains(&variable.kind.as_str());
                require!(known, INVALID_OPERATION, "the type in `{line}` is not among {kinds:?}");
                list.push(variable);
            }
            _ => body.extend(words),
        }
    }
    require!(default.is_some(), INVALID_OPERATION, "there is no default float precision");
    let output = if stage == VERTEX_SHADER { "gl_Position" } else { "gl_FragColor" };
    for word in ["main", output] {
        require!(body.contains(&word), INVALID_OPERATION, "the shader has no {word}");
    }
    for word in body.iter().filter(|word| matches!(word.get(..2), Some("a_" | "u_" | "v_"))) {
        require!(interface.declares(word), INVALID_OPERATION, "{word} is not declared");
    }
    interface.sets_point_size = body.contains(&"gl_PointSize");
    interface.check_limits(stage)?;
    Ok(interface)
}

pub(super) fn link(mut vertex: Interface, fragment: Interface) -> Outcome<Interface> {
    for read in &fragment.varyings {
        // Unlike a uniform's, a varying's precision may differ between the stages.
        let matches = |it: &Variable| *it == Variable { precision: it.precision, ..read.clone() };
        let written = vertex.varyings.iter().any(matches);
        require!(
            written,
            INVALID_OPERATION,
            "varying {} has no match in the vertex shader",
            read.name
        );
    }
    for uniform in fragment.uniforms {
        if let Some(twin) = vertex.uniforms.iter().find(|it| it.name == uniform.name) {
            require!(
                *twin == uniform,
                INVALID_OPERATION,
                "{} differs between the stages",
                twin.name
            );
        } else {
            vertex.uniforms.push(uniform);
        }
    }
    Ok(vertex)
}

//! Reads a user's shader: its uniforms, and the text that each of GL's two stages is to compile.
//!
//! A stage gets only the functions that it calls, since the other's would not compile there. Every
//! token keeps its line, so that a driver's message can be traced to the file.

use super::limits;
use super::tokens::{Fault, Token, closing, tokenize};
use crate::graphics::Identity;
use crate::{Error, ErrorKind, Result};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

/// With the library's own, these fill the 16 vectors and the 8 units that ES 2.0 promises a fragment shader.
pub(crate) const MAX_VALUES: usize = 8;
pub(crate) const MAX_TEXTURES: usize = 4;
/// The texture unit of a shader's first texture.
pub(crate) const FIRST_UNIT: usize = 4;
/// Goes before a user's name that the generated code might have too.
pub(crate) const RENAMED: &str = "own_";
const MAX_KIB: usize = 32;

pub(crate) struct ShaderSource {
    pub identity: Identity,
    pub name: String,
    /// Each uniform's name and type.
    pub values: Vec<(String, &'static str)>,
    pub textures: Vec<String>,
    pub vertex: Option<StageText>,
    pub pixel: Option<StageText>,
}

pub(crate) struct StageText {
    /// Without the declarations of uniforms.
    pub text: String,
    /// Whether each of the values is used, under the name that the text has for it.
    pub values: Vec<Option<String>>,
    pub uses: Uses,
}

/// What a stage names, of all that it is offered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Uses(u16);

impl Uses {
    const MEMBERS: [&str; 7] = ["position", "normal", "uv", "view", "light", "base", "custom"];
    const GLOBALS: [&str; 5] = ["time", "camera", "picture", "picture_size", "discard"];

    fn bit(name: &str) -> u16 {
        Self::MEMBERS
            .iter()
            .chain(&Self::GLOBALS)
            .position(|it| *it == name)
            .map_or(0, |at| 1 << at)
    }

    pub fn has(self, name: &str) -> bool {
        self.0 & Self::bit(name) != 0
    }
}

/// A declaration, a function or a directive.
pub(super) struct Item<'a> {
    pub tokens: Range<usize>,
    /// That of a function or a macro.
    pub name: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Vertex,
    Pixel,
}

impl ShaderSource {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        if text.len() > MAX_KIB << 10 {
            let cause = format!("{name}: a shader cannot be over {MAX_KIB} KiB");
            return Err(Error::new(ErrorKind::TooLarge, cause, "shorten it"));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let (values, textures, identity) = Default::default();
        let mut source =
            Self { identity, name: name.into(), values, textures, vertex: None, pixel: None };
        source.read(&text).map_err(|Fault { line, cause, remedy }| {
            Error::new(ErrorKind::InvalidData, format!("{name}:{line}: {cause}"), remedy)
        })?;
        if source.vertex.is_none() && source.pixel.is_none() {
            let cause = format!("{name}: the shader has no function `vertex` or `pixel`");
            let remedy = "write `void vertex(inout Vertex v)`, `vec4 pixel(Pixel p)`, or both";
            return Err(Error::new(ErrorKind::InvalidData, cause, remedy));
        }
        Ok(source)
    }

    fn read(&mut self, text: &str) -> Result<(), Fault> {
        let tokens = tokenize(text)?;
        limits::check_file(&tokens)?;
        let mut items = Vec::new();
        for item in items_of(&tokens)? {
            match &tokens[item.tokens.clone()] {
                [Token { text: "uniform", .. }, ..] => self.declare(&tokens[item.tokens])?,
                // The generated code states both.
                [Token { text: "precision", .. }, ..]
                | [_, Token { text: "version", is_directive: true, .. }, ..] => {}
                _ => items.push(item),
            }
        }
        self.vertex = self.stage_text(&tokens, &items, Stage::Vertex)?;
        self.pixel = self.stage_text(&tokens, &items, Stage::Pixel)?;
        Ok(())
    }

    fn declare(&mut self, tokens: &[Token]) -> Result<(), Fault> {
        let mut rest =
            tokens[1..].iter().skip_while(|it| ["lowp", "mediump", "highp"].contains(&it.text));
        let written = rest.next().unwrap_or(&tokens[0]);
        let kinds = ["float", "vec2", "vec3", "vec4", "sampler2D"];
        let kind = kinds.into_iter().find(|it| *it == written.text).ok_or_else(|| {
            let cause = format!("a uniform cannot be of the type `{}`", written.text);
            written.fault(cause, "use float, vec2, vec3, vec4 or sampler2D")
        })?;
        while let Some(name) = rest.next() {
            if !name.is_name() || !rest.next().is_some_and(|it| [",", ";"].contains(&it.text)) {
                let remedy = "write it as `uniform float speed;`, with no array or value";
                return Err(name.fault("this uniform's name has to be followed by `;`", remedy));
            }
            if self.uniform(name.text).is_ok() {
                return Err(name.fault(format!("`{}` is declared twice", name.text), "remove one"));
            }
            match (name.text, kind) {
                ("time", "float") => {}
                (name, "sampler2D") => self.textures.push(name.into()),
                (name, kind) => self.values.push((name.into(), kind)),
            }
            if self.values.len() > MAX_VALUES || self.textures.len() > MAX_TEXTURES {
                let cause = format!(
                    "ES 2.0 promises room for only {MAX_VALUES} uniforms and {MAX_TEXTURES} textures"
                );
                return Err(name
                    .fault(cause, "put several numbers in one vec4, or pictures in one texture"));
            }
        }
        Ok(())
    }

    /// Its place among the values or the textures, and its type.
    pub fn uniform(&self, name: &str) -> Result<(usize, &'static str)> {
        let values = self.values.iter().map(|(name, kind)| (name, *kind)).enumerate();
        let all = values.chain(self.textures.iter().map(|name| (name, "sampler2D")).enumerate());
        let found = all.clone().find(|(_, it)| it.0 == name).map(|(place, it)| (place, it.1));
        found.ok_or_else(|| {
            let names = Vec::from_iter(all.map(|(_, it)| format!("`{}`", it.0)));
            let remedy = match &names[..] {
                _ if name == "time" => {
                    "leave `time` to Palmlight, or give yours another name".to_owned()
                }
                [] => "declare it in the shader".to_owned(),
                _ => format!("declare it, or set one that it has: {}", names.join(", ")),
            };
            Error::argument(format!("the shader has no uniform `{name}`"), remedy)
        })
    }

    fn stage_text(
        &self,
        tokens: &[Token],
        items: &[Item],
        stage: Stage,
    ) -> Result<Option<StageText>, Fault> {
        let entry = if stage == Stage::Vertex { "vertex" } else { "pixel" };
        let is_function = |item: &&Item| !tokens[item.tokens.start].is_directive;
        let Some(function) = items.iter().filter(is_function).find(|it| it.name == Some(entry))
        else {
            return Ok(None);
        };
        check_signature(&tokens[function.tokens.clone()], stage)?;
        let used = reached(tokens, items, entry);
        let is_used = |item: &&Item| item.name.is_none_or(|name| used.contains(name));
        limits::check_stage(tokens, &Vec::from_iter(items.iter().filter(is_used)), stage)?;

        let (mut text, mut line, mut uses) = (String::new(), 1, Uses::default());
        for item in items {
            for at in item.tokens.clone().filter(|&at| is_used(&item) || tokens[at].is_directive) {
                let (token, is_member) = (&tokens[at], at > 0 && tokens[at - 1].text == ".");
                let is_own = self.values.iter().any(|it| it.0 == token.text)
                    || items.iter().any(|it| it.name == Some(token.text));
                if is_member == Uses::MEMBERS.contains(&token.text) && (is_member || !is_own) {
                    uses.0 |= Uses::bit(token.text);
                }
                text.extend((line..token.line).map(|_| '\n').chain(token.is_spaced.then_some(' ')));
                line = token.line;
                match self.textures.iter().position(|it| it == token.text).filter(|_| !is_member) {
                    Some(place) => _ = write!(text, "u_texture{}", FIRST_UNIT + place),
                    None => text.push_str(&renamed(token.text)),
                }
            }
        }
        let values = self.values.iter().map(|it| used.contains(&*it.0).then(|| renamed(&it.0)));
        Ok(Some(StageText { text, values: values.collect(), uses }))
    }
}

fn renamed(name: &str) -> String {
    let may_clash = ["a_", "u_", "v_"].iter().any(|prefix| name.starts_with(prefix));
    format!("{}{name}", if may_clash { RENAMED } else { "" })
}

fn items_of<'a>(tokens: &[Token<'a>]) -> Result<Vec<Item<'a>>, Fault> {
    let (mut items, mut start) = (Vec::new(), 0);
    while let Some(first) = tokens.get(start) {
        let (mut at, mut name, mut is_assigned) = (start, None, false);
        if first.is_directive {
            at += tokens[start..].iter().take_while(|it| it.line == first.line).count() - 1;
            if let [_, Token { text: "define", .. }, own, ..] = &tokens[start..=at] {
                name = Some(own.text);
            }
        }
        while !first.is_directive && tokens[at].text != ";" {
            let follows_parameters = at > start && tokens[at - 1].text == ")";
            match tokens[at].text {
                "{" if follows_parameters && is_assigned => at = tokens.len(),
                "{" if follows_parameters => {
                    at = closing(tokens, at)?;
                    break;
                }
                "(" if name.is_none() && !is_assigned && at > start => {
                    name = Some(tokens[at - 1].text);
                    at = closing(tokens, at)?;
                }
                "(" | "[" | "{" | ")" | "]" | "}" => at = closing(tokens, at)?,
                "=" => is_assigned = true,
                _ => {}
            }
            at += 1;
            if at >= tokens.len() {
                return Err(first.fault("this declaration never ends", "put a `;` after it"));
            }
        }
        items.push(Item { tokens: start..at + 1, name });
        start = at + 1;
    }
    Ok(items)
}

fn check_signature(function: &[Token], stage: Stage) -> Result<(), Fault> {
    let is_noise = |it: &&str| ["lowp", "mediump", "highp", "in", "const"].contains(it);
    let words =
        Vec::from_iter(function.iter().map(|it| it.text).filter(|it| !is_noise(it)).take(7));
    match (stage, &words[..]) {
        (Stage::Vertex, ["void", _, "(", "inout", "Vertex", _, ")"]) => Ok(()),
        (Stage::Pixel, ["vec4", _, "(", "Pixel", _, ")", _]) => Ok(()),
        (Stage::Vertex, _) => Err(function[0]
            .fault("`vertex` has the wrong signature", "write `void vertex(inout Vertex v)`")),
        (Stage::Pixel, _) => {
            Err(function[0].fault("`pixel` has the wrong signature", "write `vec4 pixel(Pixel p)`"))
        }
    }
}

/// Every name that the entry point leads to, through functions and macros, and those that declarations hold.
fn reached<'a>(tokens: &[Token<'a>], items: &[Item<'a>], entry: &'a str) -> BTreeSet<&'a str> {
    let (mut names, mut waiting) = (BTreeSet::from([entry]), vec![None, Some(entry)]);
    while let Some(name) = waiting.pop() {
        for item in items.iter().filter(|item| item.name == name) {
            let named = tokens[item.tokens.clone()].iter().filter(|it| it.is_name());
            waiting.extend(named.filter(|it| names.insert(it.text)).map(|it| Some(it.text)));
        }
    }
    names
}

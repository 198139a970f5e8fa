//! Holds a shader to what every ES 2.0 GPU has to accept, by appendix A of the GLSL ES 1.00
//! specification. A desktop's driver takes much more.

use super::source::{Item, Stage};
use super::tokens::{Fault, Token, closing};
use std::collections::BTreeSet;

/// Built-in functions and constructors, whose result is constant if their arguments are.
const PURE: [&str; 14] = [
    "int", "float", "abs", "sign", "floor", "ceil", "min", "max", "clamp", "mod", "pow", "sqrt",
    "exp2", "radians",
];

pub(super) fn check_file(tokens: &[Token]) -> Result<(), Fault> {
    for (at, token) in tokens.iter().enumerate() {
        let next = tokens.get(at + 1).map_or("", |it| it.text);
        let (cause, remedy) = match token.text {
            "version" if token.is_directive && next != "100" => (
                "ES 2.0 promises only `#version 100`",
                "write GLSL ES 1.00, and leave this line out",
            ),
            "extension" if token.is_directive => ("ES 2.0 promises no extension", "do without it"),
            "include" if token.is_directive => ("GLSL has no `#include`", "paste the text in"),
            "line" if token.is_directive && at > 0 && tokens[at - 1].text == "#" => {
                ("`#line` would put messages on the wrong lines", "remove it")
            }
            "main" if next == "(" => (
                "Palmlight writes `main`",
                "write `void vertex(inout Vertex v)`, `vec4 pixel(Pixel p)`, or both",
            ),
            "attribute" | "varying" => (
                "Palmlight declares the attributes and the varyings",
                "read them from `Vertex` and `Pixel`, and pass your own in `v.custom`",
            ),
            "gl_Position" => ("Palmlight sets `gl_Position`", "change `v.position` in `vertex`"),
            "gl_FragColor" | "gl_FragData" => {
                ("Palmlight sets `gl_FragColor`", "return the colour from `pixel`")
            }
            _ => continue,
        };
        return Err(token.fault(cause, remedy));
    }
    Ok(())
}

/// `items` are those that the stage uses.
pub(super) fn check_stage(all: &[Token], items: &[&Item], stage: Stage) -> Result<(), Fault> {
    let mut constants = Constants::default();
    for tokens in items.iter().map(|item| &all[item.tokens.clone()]) {
        // The loops that are open: each one's index, and its last token.
        let mut loops = Vec::<(&str, usize)>::new();
        for (at, token) in tokens.iter().enumerate() {
            loops.retain(|&(_, end)| at <= end);
            match (token.text, stage) {
                ("while" | "do", _) => {
                    let cause = format!("ES 2.0 does not promise `{}` loops", token.text);
                    return Err(
                        token.fault(cause, "use a `for` loop with constant bounds, and `break`")
                    );
                }
                ("highp", Stage::Pixel) => {
                    return Err(token.fault(
                        "ES 2.0 does not promise `highp` for pixels",
                        "leave it out: the best precision that the GPU has is the default",
                    ));
                }
                (
                    "texture2D" | "texture2DProj" | "texture2DLod" | "texture2DProjLod" | "picture",
                    Stage::Vertex,
                ) if tokens.get(at + 1).is_some_and(|it| it.text == "(") => {
                    let cause = "ES 2.0 does not promise that `vertex` can read a texture";
                    return Err(token.fault(cause, "read it in `pixel`, or work the value out"));
                }
                ("const", _) => constants.declare(&tokens[at..]),
                ("define", _) if token.is_directive => constants.define(&tokens[at + 1..]),
                ("for", _) if !token.is_directive => {
                    loops.push(check_loop(tokens, at, &constants)?)
                }
                ("[", _) if !token.is_directive => {
                    let index = &tokens[at + 1..closing(tokens, at)?];
                    let is_loop_index = |it: &Token| loops.iter().any(|open| open.0 == it.text);
                    if !index.iter().all(|it| constants.allows(it) || is_loop_index(it)) {
                        let cause = "ES 2.0 promises indexing only by constants and loop indices";
                        return Err(token.fault(cause, "choose with `if` or `mix`"));
                    }
                }
                _ => {}
            }
        }
    }
    Ok(())
}

/// The names that stand for constants.
#[derive(Default)]
struct Constants<'a>(BTreeSet<&'a str>);

impl<'a> Constants<'a> {
    fn allows(&self, token: &Token) -> bool {
        !token.is_name() || self.0.contains(token.text) || PURE.contains(&token.text)
    }

    /// From `const` on. A parameter may be `const` too, but it has no value.
    fn declare(&mut self, tokens: &[Token<'a>]) {
        let declaration = tokens.windows(2).take_while(|pair| ![";", "{"].contains(&pair[0].text));
        self.0.extend(declaration.filter(|pair| pair[1].text == "=").map(|pair| pair[0].text));
    }

    /// From the macro's name on.
    fn define(&mut self, tokens: &[Token<'a>]) {
        let Some((name, body)) = tokens.split_first() else { return };
        if body.iter().take_while(|it| it.line == name.line).all(|it| self.allows(it)) {
            self.0.insert(name.text);
        }
    }
}

/// Gives the index of the loop at `start`, and the place of its last token.
fn check_loop<'a>(
    tokens: &[Token<'a>],
    start: usize,
    constants: &Constants,
) -> Result<(&'a str, usize), Fault> {
    let remedy = "write it as `for (int i = 0; i < 8; i++)`, and leave early with `break`";
    let unbounded =
        || tokens[start].fault("ES 2.0 promises only loops with constant bounds and steps", remedy);
    if tokens.get(start + 1).is_none_or(|it| it.text != "(") {
        return Err(unbounded());
    }
    let header_end = closing(tokens, start + 1)?;
    let parts = Vec::from_iter(tokens[start + 2..header_end].split(|it| it.text == ";"));
    let [first, [tested, bound @ ..], step] = parts[..] else { return Err(unbounded()) };
    let first = Vec::from_iter(first.iter().skip_while(|it| it.text.ends_with('p')).copied());
    let [Token { text: "int" | "float", .. }, index, Token { text: "=", .. }, value @ ..] =
        &first[..]
    else {
        return Err(unbounded());
    };
    let is_constant = |tokens: &[Token]| {
        tokens.iter().all(|it| constants.allows(it) && !["&", "|"].contains(&it.text))
    };
    let is_step = match Vec::from_iter(step.iter().map(|it| it.text))[..] {
        [name, "+", "+"] | [name, "-", "-"] | ["+", "+", name] | ["-", "-", name] => {
            name == index.text
        }
        [name, "+" | "-", "=", ..] => name == index.text && is_constant(&step[3..]),
        _ => false,
    };
    if !(is_constant(value) && tested.text == index.text && is_constant(bound) && is_step) {
        return Err(unbounded());
    }

    let mut end = header_end + 1;
    while tokens.get(end).is_some_and(|it| it.text != ";") {
        match tokens[end].text {
            "{" => {
                end = closing(tokens, end)?;
                break;
            }
            "(" => end = closing(tokens, end)?,
            _ => {}
        }
        end += 1;
    }
    let text = |at: usize| tokens.get(at).map_or("", |it| it.text);
    let is_written = |&at: &usize| {
        let steps = |at| {
            matches!([text(at), text(at + 1)], ["+", "+"] | ["-", "-"]) && !tokens[at + 1].is_spaced
        };
        let assigns = match [text(at + 1), text(at + 2)] {
            ["=", next] => next != "=" && !["int", "float"].contains(&text(at - 1)),
            [operator, next] => next == "=" && ["+", "-", "*", "/"].contains(&operator),
        };
        text(at) == index.text && text(at - 1) != "." && (assigns || steps(at + 1) || steps(at - 2))
    };
    match (header_end + 1..end).find(is_written) {
        Some(at) => {
            Err(tokens[at]
                .fault("ES 2.0 does not promise that a loop can change its index", remedy))
        }
        None => Ok((index.text, end)),
    }
}

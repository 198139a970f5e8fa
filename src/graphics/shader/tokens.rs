//! Cuts GLSL into tokens, without its comments.

/// A mistake, and the line that it is on.
pub(super) struct Fault {
    pub line: usize,
    pub cause: String,
    pub remedy: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    /// A name, a number, or one character.
    pub text: &'a str,
    /// From 1.
    pub line: usize,
    /// Whether a space comes before it, which tells `+ +` from `++`.
    pub is_spaced: bool,
    /// Whether it is on a line of the preprocessor's.
    pub is_directive: bool,
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    pub fn fault(&self, cause: impl Into<String>, remedy: &'static str) -> Fault {
        Fault { line: self.line, cause: cause.into(), remedy }
    }
}

/// Lines end in `\n` alone.
pub(super) fn tokenize(source: &str) -> Result<Vec<Token<'_>>, Fault> {
    let (mut tokens, mut rest) = (Vec::new(), source);
    let (mut line, mut is_spaced, mut is_directive) = (1, false, false);
    while let Some(first) = rest.chars().next() {
        let fault = |cause, remedy| Fault { line, cause, remedy };
        let run_of = |is_part: fn(char) -> bool| rest.find(|it| !is_part(it)).unwrap_or(rest.len());
        let (length, is_token) = match first {
            '/' if rest.starts_with("//") => (run_of(|it| it != '\n'), false),
            '/' if rest.starts_with("/*") => {
                let end = rest[2..].find("*/");
                (
                    4 + end.ok_or_else(|| {
                        fault("this comment never ends".into(), "close it with `*/`")
                    })?,
                    false,
                )
            }
            // An editor may put a no-break space where a space was typed.
            _ if first.is_whitespace() || first == '\u{feff}' => (first.len_utf8(), false),
            'a'..='z' | 'A'..='Z' | '_' => {
                (run_of(|it| it.is_ascii_alphanumeric() || it == '_'), true)
            }
            '0'..='9' => (run_of(|it| it.is_ascii_alphanumeric() || it == '.'), true),
            _ if "#.+-/*%<>[](){}^|&~=!:;,?".contains(first) => (1, true),
            _ => {
                let cause = format!("GLSL ES 1.00 has no character {first:?}");
                return Err(fault(cause, "remove it, or type the line again in plain ASCII"));
            }
        };
        let text;
        (text, rest) = rest.split_at(length);
        if is_token {
            is_directive |= text == "#";
            tokens.push(Token { text, line, is_spaced, is_directive });
        }
        is_spaced = !is_token;
        let breaks = text.matches('\n').count();
        (line, is_directive) = (line + breaks, is_directive && breaks == 0);
    }
    Ok(tokens)
}

/// The place of the bracket that closes the one at `open`.
pub(super) fn closing(tokens: &[Token], open: usize) -> Result<usize, Fault> {
    let mut unclosed = Vec::new();
    for (at, token) in tokens.iter().enumerate().skip(open).filter(|it| !it.1.is_directive) {
        match token.text {
            "(" => unclosed.push((")", token)),
            "[" => unclosed.push(("]", token)),
            "{" => unclosed.push(("}", token)),
            ")" | "]" | "}" => match unclosed.pop() {
                Some((wanted, _)) if wanted == token.text && unclosed.is_empty() => return Ok(at),
                Some((wanted, _)) if wanted == token.text => {}
                Some((_, opener)) if opener.text != "{" => return Err(never_closed(opener)),
                _ => {
                    return Err(
                        token.fault(format!("this `{}` closes nothing", token.text), MATCH_THEM)
                    );
                }
            },
            _ => {}
        }
    }
    Err(never_closed(unclosed.last().map_or(&tokens[open], |it| it.1)))
}

const MATCH_THEM: &str = "match the brackets";

fn never_closed(opener: &Token) -> Fault {
    opener.fault(format!("this `{}` is never closed", opener.text), MATCH_THEM)
}

//! Parses glTF's JSON within the memory limit.

use crate::import::{budget::Budget, damaged, legacy, without_bom};
use crate::{Error, ErrorKind, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The most that one object of the JSON becomes.
const OBJECT_BYTES: u64 = 512;

/// A list of them doubles as it grows, and is copied as it does.
pub(super) const fn assert_fits<T>() {
    assert!(size_of::<T>() as u64 * 3 <= OBJECT_BYTES);
}

pub(super) fn parse<T: DeserializeOwned>(text: &mut [u8], budget: &mut Budget) -> Result<T> {
    blank_zero_fractions(text);
    let text = without_bom(text);
    // Some exporters pad a GLB's JSON with zeros, not spaces.
    let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let parsed = parse_within(&text[..end], budget).map_err(|error| error.about("the JSON"))?;
    parsed.map_err(|error| {
        // In Shift-JIS and its like, half of a character may be a backslash.
        if !error.is_eof() && text.contains(&b'{') && str::from_utf8(text).is_err() {
            let cause =
                format!("the JSON is not UTF-8, and does not parse: {:.1000}", error.to_string());
            return Error::new(
                ErrorKind::InvalidData,
                cause,
                "convert it to UTF-8, with `iconv` or an editor",
            );
        }
        let detail = error.to_string();
        let state = match error.is_eof() {
            true => "is truncated",
            false if detail.starts_with("number out of range") => "has an infinite number",
            false => "is not glTF 2.0",
        };
        damaged(format!("the JSON {state}: {detail:.1000}"))
    })
}

fn parse_within<T: DeserializeOwned>(
    text: &[u8],
    budget: &mut Budget,
) -> Result<serde_json::Result<T>> {
    let copy = if str::from_utf8(text).is_ok() { 0 } else { text.len() as u64 * 4 };
    budget.reserve(copy)?;
    let text = legacy::decode(text);
    let Footprint { kept, scratch } = Footprint::of(text.as_bytes());
    budget.reserve(kept + scratch)?;
    let parsed = match serde_json::from_str(&text) {
        Err(error) if is_serde_too_strict(&error) => {
            let plain = normalized_json(&text, budget)?;
            plain.and_then(|plain| serde_json::from_str(&plain).ok()).ok_or(error)
        }
        parsed => parsed,
    };
    budget.release(copy + scratch);
    Ok(parsed)
}

/// glTF lets a key be repeated, and an integer have an exponent. serde refuses both.
fn is_serde_too_strict(error: &serde_json::Error) -> bool {
    let text = error.to_string();
    text.starts_with("duplicate field") || text.starts_with("invalid type: floating point")
}

/// The same JSON with the last of each key, and with whole numbers as integers. The tree takes
/// far more memory than the text, so only a file that needs it goes this way.
fn normalized_json(text: &str, budget: &mut Budget) -> Result<Option<String>> {
    let cost = |byte| match byte {
        b'{' => 2 * OBJECT_BYTES,
        b'[' | b',' => 160,
        _ => 8,
    };
    budget.reserve(text.bytes().map(cost).sum())?;
    let Ok(mut tree) = serde_json::from_str(text) else { return Ok(None) };
    round_off(&mut tree);
    Ok(Some(tree.to_string()))
}

fn round_off(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(round_off),
        Value::Object(fields) => fields.values_mut().for_each(round_off),
        _ => {
            let is_whole = |number: &f64| f64::from(*number as u32) == *number;
            if let Some(number) = value.as_f64().filter(is_whole) {
                *value = (number as u32).into();
            }
        }
    }
}

/// All of a file that `parse` takes, with names as they are shown and whole numbers as integers. Where glTF has an object,
/// serde takes a list too, and that is refused.
#[cfg(feature = "cook")]
pub(super) fn parse_whole(text: &[u8]) -> Result<Value> {
    let text = legacy::shown(legacy::decode(without_bom(text)).trim_end_matches('\0'));
    let mut tree: Value = serde_json::from_str(&text).map_err(|error| {
        damaged(format!("the JSON is not glTF 2.0: {:.1000}", error.to_string()))
    })?;
    round_off(&mut tree);
    fn is_sound(object: &Value) -> bool {
        let lists = ["meshes", "primitives", "nodes", "materials", "images", "bufferViews"];
        let mut items = lists.into_iter().filter_map(|name| object.get(name)?.as_array()).flatten();
        object.is_object()
            && object.get("extensions").is_none_or(|it| !it.is_array())
            && items.all(is_sound)
    }
    (is_sound(&tree) && is_sound(&tree["asset"]))
        .then_some(tree)
        .ok_or_else(|| damaged("the JSON has a list where glTF has an object"))
}

/// An upper bound on the memory of parsing: `{}` is two bytes of text, and hundreds as a material.
#[derive(Default)]
struct Footprint {
    kept: u64,
    /// Where serde unescapes a string.
    scratch: u64,
}

impl Footprint {
    fn of(text: &[u8]) -> Self {
        let mut total = Self { kept: text.len() as u64, scratch: 0 };
        let (mut bytes, mut previous) = (text.iter(), b' ');
        while let Some(&byte) = bytes.next() {
            total.kept += match byte {
                // serde takes a list for a struct, too.
                b'[' if previous == b':' => 96,
                b'{' | b'[' => OBJECT_BYTES,
                b',' => 24,
                b'"' => {
                    let (start, mut has_escape) = (bytes.len(), false);
                    while bytes.find(|byte| matches!(byte, b'"' | b'\\')) == Some(&b'\\') {
                        has_escape = bytes.next().is_some();
                    }
                    let unescaped = if has_escape { start - bytes.len() } else { 0 };
                    total.scratch = total.scratch.max(unescaped as u64 * 3);
                    48
                }
                _ => 0,
            };
            previous = if byte.is_ascii_whitespace() { previous } else { byte };
        }
        total
    }
}

/// glTF lets an integer be written as `3.0`, which serde refuses. Columns stay where they were.
fn blank_zero_fractions(text: &mut [u8]) {
    let (mut at, mut in_string) = (0, false);
    while let Some(&byte) = text.get(at) {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b'.' if !in_string => {
                let end = at + 1 + text[at + 1..].iter().take_while(|&&next| next == b'0').count();
                if end > at + 1 && !text.get(end).is_some_and(u8::is_ascii_alphanumeric) {
                    text[at..end].fill(b' ');
                }
            }
            _ => {}
        }
        at += 1;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_zero_fraction_outside_a_string_is_blanked() {
        let mut text = *br#"["\"2.0", 3.0, -4.00, 1.05, 1.0e2, 7.]"#;
        super::blank_zero_fractions(&mut text);
        assert_eq!(&text, br#"["\"2.0", 3  , -4   , 1.05, 1.0e2, 7.]"#);
    }
}

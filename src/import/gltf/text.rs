//! Parses glTF's JSON within the memory limit.

use crate::Result;
use crate::import::{budget::Budget, damaged, without_mark};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The most that one object of the JSON becomes.
const OBJECT_BYTES: u64 = 512;
const _: () = assert!(size_of::<gltf::json::Material>() as u64 <= OBJECT_BYTES);

pub(super) fn parse<T: DeserializeOwned>(text: &mut [u8], budget: &mut Budget) -> Result<T> {
    budget.reserve(parsed_bytes(text)).map_err(|error| error.about("the JSON"))?;
    blank_zero_fractions(text);
    let text = without_mark(text);
    // Some exporters pad a GLB's JSON with zeros, not spaces.
    let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let text = &text[..end];
    let parsed = serde_json::from_slice(text).or_else(|error| {
        let plain = is_strictness(&error).then(|| respelled(text, budget)).flatten();
        plain.and_then(|plain| serde_json::from_slice(&plain).ok()).ok_or(error)
    });
    parsed.map_err(|error| {
        let state = if error.is_eof() { "truncated" } else { "not glTF 2.0" };
        damaged(format!("the JSON is {state}: {:.1000}", error.to_string()))
    })
}

/// glTF lets a key be repeated, and an integer have an exponent. serde refuses both.
fn is_strictness(error: &serde_json::Error) -> bool {
    let text = error.to_string();
    text.starts_with("duplicate field") || text.starts_with("invalid type: floating point")
}

/// The same JSON with the last of each key, and with whole numbers as integers. The tree takes
/// far more memory than the text, so only a file that needs it goes this way.
fn respelled(text: &[u8], budget: &mut Budget) -> Option<Vec<u8>> {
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
    let cost = |byte: &u8| match byte {
        b'{' => 2 * OBJECT_BYTES,
        b'[' | b',' => 160,
        _ => 4,
    };
    let bytes = text.iter().map(cost).sum();
    budget.reserve(bytes).ok()?;
    let mut tree = serde_json::from_slice(text).ok()?;
    round_off(&mut tree);
    budget.release(bytes);
    serde_json::to_vec(&tree).ok()
}

/// No less than parsing will take: `{}` is two bytes of text, and hundreds as a material.
fn parsed_bytes(text: &[u8]) -> u64 {
    let cost = |byte: &u8| match byte {
        b'{' => OBJECT_BYTES,
        b',' | b'"' => 16,
        _ => 1,
    };
    text.iter().map(cost).sum()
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

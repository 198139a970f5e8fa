//! Text in a legacy encoding. Its code page is unknown, so each byte that is not UTF-8 is carried
//! as a private-use character: names then compare by their bytes, and give those bytes back.

use std::borrow::Cow;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

/// Near the end of Unicode's last private-use plane.
const FIRST: u32 = 0x10_fe00;

fn carried(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(FIRST)?).ok()
}

/// It grows to at most four times the length.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let lengths = bytes.utf8_chunks().map(|chunk| chunk.valid().len() + chunk.invalid().len() * 4);
    let mut text = String::with_capacity(lengths.sum());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().filter_map(|&b| char::from_u32(FIRST + u32::from(b))));
    }
    text.into()
}

pub(super) fn is_legacy(character: char) -> bool {
    carried(character).is_some()
}

/// With U+FFFD for each byte that is not UTF-8.
pub(super) fn shown(text: &str) -> String {
    text.replace(is_legacy, "\u{fffd}")
}

/// The bytes that the file had.
pub(super) fn file_name(text: &str) -> OsString {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match carried(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    OsString::from_vec(bytes)
}

//! Text files that people write by hand.

use std::borrow::Cow;

/// Notepad and PowerShell write UTF-16, with a byte order mark. encoding_rs would put all its tables into each game.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let order = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes),
    };
    String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(order))).into()
}

/// Files that were joined have a byte order mark in the middle.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r')).map(|line| line.trim_start_matches('\u{feff}'))
}

//! Splits OBJ and MTL text into statements, a line at a time, so the file is never all in memory.

use crate::Result;
use crate::import::{Draft, Input, damaged, files, legacy, too_large};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{BufRead, BufReader};

const MAX_STATEMENT_MIB: usize = 16;
/// A line is held as bytes, as text that may be four times as long, and as a name or two from that.
const LINE_COPIES: u64 = 13;

#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    pub keyword: &'a str,
    pub rest: &'a str,
    /// About what fraction of the file has been read.
    pub reached: f32,
}

/// An error from `handle` gets the line's number.
pub(super) fn read(
    input: Input,
    draft: &mut Draft,
    mut handle: impl FnMut(Statement<'_>, &mut Draft) -> Result<()>,
) -> Result<()> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true);
    let mut reader = BufReader::new(decoder.build(input.reader));
    let (mut bytes, mut number, mut offset) = (Vec::new(), 0u64, 0u64);
    loop {
        number += 1;
        let at_line = |error: crate::Error| error.about(format_args!("line {number}"));
        let start = bytes.len();
        let has_more = append_line(&mut reader, &mut bytes, draft).map_err(at_line)?;
        let line = bytes[start..].trim_ascii_end();
        if has_more && is_continued(line) {
            bytes.truncate(start + line.len() - 1);
            bytes.push(b' ');
            continue;
        }
        offset += bytes.len() as u64 + 1;
        let text = legacy::decode(&bytes);
        // Files that were joined have a byte-order mark at each seam.
        let line = text.trim_start_matches('\u{feff}').trim();
        if !line.is_empty() && !line.starts_with('#') {
            let ((keyword, rest), reached) =
                (first_word(line), offset as f32 / input.length as f32);
            handle(Statement { keyword, rest, reached }, draft).map_err(at_line)?;
        }
        if !has_more {
            draft.budget.release(bytes.capacity() as u64 * LINE_COPIES);
            return Ok(());
        }
        bytes.clear();
    }
}

fn is_continued(line: &[u8]) -> bool {
    let Some(before) = line.strip_suffix(b"\\") else { return false };
    // In Shift-JIS, Big5 and GBK, a backslash may be the second half of a character.
    let ends_a_character =
        before.last().is_some_and(|byte| !byte.is_ascii()) && str::from_utf8(before).is_err();
    !ends_a_character && !line.contains(&b'#')
}

/// Whether the line had an end: LF, CRLF, or classic Mac OS's CR alone, which `read_line` misses.
fn append_line(reader: &mut impl BufRead, line: &mut Vec<u8>, draft: &mut Draft) -> Result<bool> {
    loop {
        let ready = reader.fill_buf().map_err(files::unreadable)?;
        let length =
            ready.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(ready.len());
        let end = ready.get(length).copied();
        let needed = line.len() + length;
        if needed > MAX_STATEMENT_MIB << 20 {
            return Err(too_large(format!("it is past the limit of {MAX_STATEMENT_MIB} MiB")));
        }
        if needed > line.capacity() {
            let capacity = needed + needed / 4;
            draft.budget.reserve((capacity - line.capacity()) as u64 * LINE_COPIES)?;
            line.reserve_exact(capacity - line.len());
        }
        line.extend(&ready[..length]);
        reader.consume(length + usize::from(end.is_some()));
        if end == Some(b'\r') && reader.fill_buf().map_err(files::unreadable)?.starts_with(b"\n") {
            reader.consume(1);
        }
        if end.is_some() || length == 0 {
            return Ok(end.is_some());
        }
    }
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// A name, which may hold spaces, up to any comment. 3ds Max names things like `Material #25`,
/// so `#` opens a comment only after a space, and not before a digit.
pub(super) fn name(text: &str) -> &str {
    let opens_comment = |&at: &usize| {
        text[..at].ends_with(char::is_whitespace)
            && !text[at + 1..].starts_with(|next: char| next.is_ascii_digit())
    };
    let comment = text.match_indices('#').map(|(at, _)| at).find(opens_comment);
    text[..comment.unwrap_or(text.len())].trim_end()
}

impl<'a> Statement<'a> {
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.rest.split('#').next().unwrap_or_default().split_ascii_whitespace()
    }

    /// Up to `N` numbers, and how many there are. Fewer than `least` is an error.
    pub fn numbers<const N: usize>(self, least: usize) -> Result<([f32; N], usize)> {
        let (mut numbers, mut count) = ([0.0; N], 0);
        for (number, word) in numbers.iter_mut().zip(self.words()) {
            *number = word
                .parse()
                .map_err(|_| damaged(format!("`{:.40}` is not a number", legacy::shown(word))))?;
            count += 1;
        }
        if count < least {
            let keyword = self.keyword;
            return Err(damaged(format!("`{keyword}` is truncated: {count} of {least} numbers")));
        }
        Ok((numbers, count))
    }

    /// The warning for a statement that is not read.
    pub fn ignored(self) -> String {
        format!("`{:.40}` statements are ignored", self.keyword)
    }
}

//! Splits OBJ and MTL text into statements, a line at a time, so the file is never all in memory.

use crate::Result;
use crate::import::{Input, damaged, files, too_large};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{BufRead, BufReader};

const MAX_STATEMENT_MIB: usize = 16;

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
    mut handle: impl FnMut(Statement<'_>) -> Result<()>,
) -> Result<()> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).strip_bom(true);
    let mut reader = BufReader::new(decoder.build(input.reader));
    let (mut bytes, mut number, mut offset) = (Vec::new(), 0u64, 0u64);
    loop {
        number += 1;
        let at_line = |error: crate::Error| error.about(format_args!("line {number}"));
        let start = bytes.len();
        let has_more = append_line(&mut reader, &mut bytes).map_err(at_line)?;
        let line = bytes[start..].trim_ascii_end();
        if has_more && line.ends_with(b"\\") && !line.contains(&b'#') {
            bytes.truncate(start + line.len() - 1);
            bytes.push(b' ');
            continue;
        }
        offset += bytes.len() as u64 + 1;
        let text = str::from_utf8(&bytes).expect("the decoder writes UTF-8");
        // Files that were joined have a byte-order mark at each seam.
        let line = text.trim_start_matches('\u{feff}').trim();
        if !line.is_empty() && !line.starts_with('#') {
            let ((keyword, rest), reached) =
                (first_word(line), offset as f32 / input.length as f32);
            handle(Statement { keyword, rest, reached }).map_err(at_line)?;
        }
        if !has_more {
            return Ok(());
        }
        bytes.clear();
    }
}

/// Whether the line had an end: LF, CRLF, or classic Mac OS's CR alone, which `read_line` misses.
fn append_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> Result<bool> {
    loop {
        let ready = reader.fill_buf().map_err(files::unreadable)?;
        let length =
            ready.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(ready.len());
        let end = ready.get(length).copied();
        line.extend(&ready[..length]);
        if line.len() > MAX_STATEMENT_MIB << 20 {
            return Err(too_large(format!("it is past the limit of {MAX_STATEMENT_MIB} MiB")));
        }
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
            *number = word.parse().map_err(|_| damaged(format!("`{word:.40}` is not a number")))?;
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

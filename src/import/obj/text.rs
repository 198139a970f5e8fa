//! Splits OBJ and MTL text into statements, a line at a time, so the file is never all in memory.

use crate::Result;
use crate::import::{damaged, files};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::{BufRead, BufReader};

#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    pub keyword: &'a str,
    pub rest: &'a str,
}

/// An error from `handle` gets the line's number.
pub(super) fn read(file: File, mut handle: impl FnMut(Statement<'_>) -> Result<()>) -> Result<()> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).strip_bom(true);
    let mut reader = BufReader::new(decoder.build(file));
    let (mut text, mut number) = (String::new(), 0);
    loop {
        let start = text.len();
        let has_ended = reader.read_line(&mut text).map_err(files::unreadable)? == 0;
        number += usize::from(!has_ended);
        let line = text[start..].trim_end();
        if line.ends_with('\\') && !line.contains('#') {
            text.truncate(start + line.len() - 1);
            text.push(' ');
            continue;
        }
        // Classic Mac OS ends a line with a carriage return alone.
        let lines = text.split('\r').map(str::trim);
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (keyword, rest) = first_word(line);
            handle(Statement { keyword, rest }).map_err(|e| e.about(format!("line {number}")))?;
        }
        if has_ended {
            return Ok(());
        }
        text.clear();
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

//! Opens files and bytes within the size limit.

use super::budget::Budget;
use super::origin::Origin;
use super::{cooked, damaged, too_large};
use crate::{Error, ErrorKind, Result};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

pub(super) const MAX_FILE_MIB: u64 = 512;
const CHUNK_BYTES: u64 = 1 << 20;

/// Bytes yet to be read: at least one, and within the limit.
pub(super) struct Input<'a> {
    pub reader: Box<dyn Read + 'a>,
    pub length: u64,
    pub origin: Option<Origin>,
    pub is_cooked: bool,
}

impl<'a> Input<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        // Asked first, because opening a pipe would wait for ever.
        let metadata = fs::metadata(path).map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(Error::new(ErrorKind::Io, "this is not a regular file", "name a file"));
        }
        let file = Arc::new(File::open(path).map_err(unreadable)?);
        let input = Self::new(file.clone(), metadata.len())?;
        Ok(Self { origin: Some(Origin { file, offset: 0 }), ..input })
    }

    pub fn new(reader: impl Read + 'a, length: u64) -> Result<Self> {
        if length > MAX_FILE_MIB << 20 {
            return Err(too_large(format!("the file is past the limit of {MAX_FILE_MIB} MiB")));
        }
        if length == 0 {
            return Err(damaged("the file is empty"));
        }
        let mut reader = BufReader::with_capacity(64, reader.take(length));
        let head = reader.fill_buf().map_err(unreadable)?;
        check_download(head)?;
        let is_cooked = cooked::is_cooked(head);
        Ok(Self { reader: Box::new(reader), length, origin: None, is_cooked })
    }

    /// `reached` is called with the fraction that has been read.
    pub fn read_all(
        mut self,
        budget: &mut Budget,
        mut reached: impl FnMut(f32),
    ) -> Result<Vec<u8>> {
        budget.reserve(self.length)?;
        let mut bytes = Vec::with_capacity(self.length as usize);
        while (&mut self.reader).take(CHUNK_BYTES).read_to_end(&mut bytes).map_err(unreadable)? > 0
        {
            reached(bytes.len() as f32 / self.length as f32);
        }
        Ok(bytes)
    }
}

/// Recognises what a failed download often leaves in place of the file.
fn check_download(head: &[u8]) -> Result<()> {
    let begins = |with: &[u8]| {
        head.trim_ascii_start().get(..with.len()).is_some_and(|it| it.eq_ignore_ascii_case(with))
    };
    let (what, remedy) = match () {
        () if begins(b"version https://git-lfs") => ("a Git LFS pointer", "run `git lfs pull`"),
        () if begins(b"<!doctype html") || begins(b"<html") => {
            ("a web page", "download it by the page's download button or raw link")
        }
        () if begins(b"PK\x03\x04") => ("a ZIP archive", "unpack it, and load what it holds"),
        () => return Ok(()),
    };
    Err(Error::new(ErrorKind::InvalidData, format!("the file is {what}"), remedy))
}

pub(super) fn read(path: &Path, budget: &mut Budget) -> Result<Vec<u8>> {
    Input::open(path)?.read_all(budget, |_| {})
}

pub(super) fn read_with_origin(
    path: &Path,
    budget: &mut Budget,
) -> Result<(Vec<u8>, Option<Origin>)> {
    let input = Input::open(path)?;
    let origin = input.origin.clone();
    Ok((input.read_all(budget, |_| {})?, origin))
}

pub(super) fn unreadable(error: io::Error) -> Error {
    let remedy = "check the path, and that you may read the file";
    Error::new(ErrorKind::Io, format!("cannot read the file: {error}"), remedy)
}

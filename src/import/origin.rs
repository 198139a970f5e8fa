//! Reads an image's bytes from their file again, so that they need no memory in between.
//!
//! The file is kept open, so it may be moved, deleted or replaced meanwhile.

use super::budget::Budget;
use super::files::unreadable;
use crate::{Error, ErrorKind, Result};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A process may usually have 1,024 files open.
const MOST_EXTENTS: usize = 256;
/// Fewer bytes are not worth an open file.
const LEAST_BYTES: usize = 32 << 10;

static EXTENTS: AtomicUsize = AtomicUsize::new(0);

/// Where some bytes start in a file.
#[derive(Clone)]
pub(super) struct Origin {
    pub file: Arc<File>,
    pub offset: u64,
}

impl Origin {
    pub fn after(&self, bytes: u64) -> Self {
        Self { file: self.file.clone(), offset: self.offset + bytes }
    }

    /// `None` if the bytes had better stay in memory.
    pub fn extent(&self, bytes: &[u8]) -> Option<FileExtent> {
        let one_more =
            |count| (count < MOST_EXTENTS && bytes.len() >= LEAST_BYTES).then_some(count + 1);
        EXTENTS.fetch_update(Relaxed, Relaxed, one_more).ok()?;
        Some(FileExtent {
            origin: self.clone(),
            length: bytes.len(),
            checksum: crc32fast::hash(bytes),
        })
    }
}

pub(super) struct FileExtent {
    origin: Origin,
    length: usize,
    checksum: u32,
}

impl FileExtent {
    pub fn read(&self, budget: &mut Budget) -> Result<Vec<u8>> {
        budget.reserve_for::<u8>(self.length)?;
        let mut bytes = vec![0; self.length];
        self.origin.file.read_exact_at(&mut bytes, self.origin.offset).map_err(unreadable)?;
        if crc32fast::hash(&bytes) != self.checksum {
            return Err(Error::new(
                ErrorKind::Io,
                "the file has been written over since it was loaded",
                "load it again",
            ));
        }
        Ok(bytes)
    }
}

impl Drop for FileExtent {
    fn drop(&mut self) {
        EXTENTS.fetch_sub(1, Relaxed);
    }
}

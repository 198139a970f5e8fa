//! Writes a recording as the game runs. Nothing is held back, so a crash loses nothing.

use super::{Turn, format};
use crate::app::outputs::unwritable;
use crate::scene::Digest;
use crate::{Error, ErrorKind, Result};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

pub(in crate::app) struct Recorder {
    path: PathBuf,
    file: File,
    /// Kept for its memory.
    bytes: Vec<u8>,
}

impl Recorder {
    pub fn create(path: &Path, seed: u64) -> Result<Self> {
        let held = path.is_file().then(|| format::take(&mut File::open(path).ok()?).ok()).flatten();
        if held.is_some_and(|start| start != *format::MAGIC) {
            let cause = format!("{} holds something other than a recording", path.display());
            return Err(Error::new(
                ErrorKind::Usage,
                cause,
                "record to another file, or delete it",
            ));
        }
        let file = File::create(path).map_err(|error| unwritable(path, error))?;
        let mut recorder = Self { path: path.into(), file, bytes: Vec::with_capacity(1024) };
        format::write_header(seed, &mut recorder.bytes);
        recorder.flush().map(|()| recorder)
    }

    /// Before the game has the frame, so that the input that crashes it is kept too.
    pub fn begin_frame(&mut self, turn: &Turn) -> Result<()> {
        format::write_frame(turn, &mut self.bytes);
        self.flush()
    }

    pub fn end_frame(&mut self, state: Digest) -> Result<()> {
        format::write_hash(state, &mut self.bytes);
        self.flush()
    }

    fn flush(&mut self) -> Result<()> {
        let written = self.file.write_all(&self.bytes);
        self.bytes.clear();
        written.map_err(|error| unwritable(&self.path, error))
    }
}

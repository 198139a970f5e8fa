//! Writes a recording as the game runs. Nothing is held back, so a crash loses nothing.

use super::{FrameInput, Outcome, Question, format};
use crate::platform::storage::unwritable;
use crate::scene::Digest;
use crate::{FileKind, OutputFile, Result};
use std::io::Write;
use std::path::{Path, PathBuf};

pub(in crate::app) const RECORDING: FileKind =
    FileKind::new("a recording", |start| start.starts_with(format::MAGIC));

pub(in crate::app) struct Recorder {
    path: PathBuf,
    /// Committed with the first frame, so that a failed start keeps the older recording.
    output: OutputFile,
    /// Reused, so that a frame does not allocate.
    bytes: Vec<u8>,
}

impl Recorder {
    pub fn create(path: &Path, seed: u64) -> Result<Self> {
        let output = OutputFile::create(path, RECORDING)?;
        let mut recorder = Self { path: path.into(), output, bytes: Vec::with_capacity(1024) };
        format::write_header(seed, &mut recorder.bytes);
        recorder.flush().map(|()| recorder)
    }

    /// Before the game has the frame, so that the input that crashes it is kept too.
    pub fn begin_frame(&mut self, frame_input: &FrameInput) -> Result<()> {
        format::write_frame(frame_input, &mut self.bytes);
        self.flush()?;
        self.output.commit()
    }

    pub fn end_frame(&mut self, state: Digest) -> Result<()> {
        format::write_hash(state, &mut self.bytes);
        self.flush()
    }

    pub fn add_answer(
        &mut self,
        question: Question,
        subject: &str,
        outcome: &Outcome,
    ) -> Result<()> {
        format::write_answer(question, subject, outcome, &mut self.bytes);
        self.flush()
    }

    fn flush(&mut self) -> Result<()> {
        let written = self.output.file().write_all(&self.bytes);
        self.bytes.clear();
        written.map_err(|error| unwritable(&self.path, &error))
    }
}

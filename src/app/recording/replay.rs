//! Reads a recording, a frame ahead, so that the last frame is known to be the last.

use super::format::{self, Fault, MAGIC, Record, Turn, VERSION};
use crate::scene::Digest;
use crate::{Error, ErrorKind, Result};
use std::fs::File;
use std::io::{BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub(in crate::app) struct Replay {
    path: PathBuf,
    source: BufReader<File>,
    pub seed: u64,
    next: Turn,
    /// Whether `next` was read whole.
    ahead: Result<(), Fault>,
    /// The present frame's, unless the recording was cut in it.
    expected: Option<Digest>,
    frames: u64,
}

impl Replay {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| unreadable(&error).about(path.display()))?;
        let mut replay = Self {
            path: path.into(),
            source: BufReader::new(file),
            seed: 0,
            next: Turn::default(),
            ahead: Err(Fault::Cut),
            expected: None,
            frames: 0,
        };
        replay.read_header().map_err(|error| error.about(path.display()))?;
        replay.read_ahead();
        replay.check_whole().map(|()| replay)
    }

    fn read_header(&mut self) -> Result<()> {
        let mut header = Vec::new();
        let read = self.source.by_ref().take(20).read_to_end(&mut header);
        read.map_err(|error| unreadable(&error))?;
        if header.is_empty() || header.iter().zip(MAGIC).any(|(found, magic)| found != magic) {
            let remedy = "name a file that `--record` or PALMLIGHT_RECORD wrote";
            return Err(Error::new(ErrorKind::InvalidData, "it is not a recording", remedy));
        }
        let mut rest = header.get(MAGIC.len()..).unwrap_or_default();
        let version = format::take(&mut rest).map_or(VERSION, u32::from_le_bytes);
        if version != VERSION {
            let cause =
                format!("it is a recording of version {version}; this game reads {VERSION}");
            let remedy = "replay it with a game built on a newer Palmlight";
            return Err(Error::new(ErrorKind::Unsupported, cause, remedy));
        }
        self.seed = format::take(&mut rest).map_or(0, u64::from_le_bytes);
        Ok(())
    }

    fn read_ahead(&mut self) {
        self.expected = None;
        self.ahead = loop {
            match format::read_record(&mut self.source, &mut self.next) {
                Ok(Record::Hash(hash)) if self.expected.is_none() && self.frames > 0 => {
                    self.expected = Some(hash);
                }
                Ok(Record::Frame) if self.expected.is_some() || self.frames == 0 => break Ok(()),
                Ok(_) => break Err(Fault::Damaged),
                Err(fault) => break Err(fault),
            }
        };
    }

    fn check_whole(&self) -> Result<()> {
        let error = match &self.ahead {
            Ok(()) | Err(Fault::Cut) => return Ok(()),
            Err(Fault::Io(error)) => unreadable(error),
            Err(Fault::Damaged) => Error::new(
                ErrorKind::InvalidData,
                format!("it is damaged after {} frames", self.frames),
                "copy it again, as a binary file, or record anew",
            ),
        };
        Err(error.about(self.path.display()))
    }

    pub fn is_read_from(&self, path: &Path) -> bool {
        let [own, other] = [self.source.get_ref().metadata(), path.metadata()]
            .map(|file| file.ok().map(|file| (file.dev(), file.ino())));
        own.is_some() && own == other
    }

    /// `None` once the frames have run out.
    pub fn next(&self) -> Option<&Turn> {
        self.ahead.is_ok().then_some(&self.next)
    }

    pub fn begin_frame(&mut self, turn: &mut Turn) {
        std::mem::swap(turn, &mut self.next);
        self.frames += 1;
        self.read_ahead();
    }

    pub fn end_frame(&self, state: Digest) -> Result<()> {
        if self.expected.is_none_or(|expected| expected == state) {
            return self.check_whole();
        }
        let cause =
            format!("frame {} is the first that differs from the recording", self.frames - 1);
        let remedy = "run the same game with the same arguments and files; it must take time, input \
            and its seed from Palmlight alone";
        Err(Error::new(ErrorKind::ReplayDiffers, cause, remedy).about(self.path.display()))
    }

    pub fn summary(&self) -> String {
        let unfinished = match self.expected {
            None if self.frames > 0 => "; the recording ends within the last, which has none",
            _ => "",
        };
        format!("replayed {} frames, and every hash is equal{unfinished}", self.frames)
    }
}

fn unreadable(error: &std::io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read it: {error}"), "name a recording that exists")
}

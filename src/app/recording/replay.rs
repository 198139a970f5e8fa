//! Reads a recording, a frame ahead, so that the last frame is known to be the last.

use super::format::{
    self, Answer, FrameInput, MAGIC, Outcome, Question, ReadError, Record, VERSION,
};
use crate::scene::Digest;
use crate::{Error, ErrorKind, Result};
use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

pub(in crate::app) struct Replay {
    path: PathBuf,
    source: BufReader<File>,
    pub seed: u64,
    next: FrameInput,
    /// Whether `next` was read whole.
    ahead: Result<(), ReadError>,
    /// The current frame's hash, unless the recording is truncated before it.
    expected: Option<Digest>,
    /// Those that were given from the current frame to the next.
    answers: Vec<Answer>,
    /// The offset of the file's trailing zeros, which a power cut leaves in place of lost data.
    zeros: u64,
    /// Whether `expected` reaches into them.
    is_doubtful: bool,
    has_compared: bool,
    frames: u64,
}

impl Replay {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| unreadable(&error).about(path.display()))?;
        let mut replay = Self {
            path: path.into(),
            zeros: start_of_trailing_zeros(&file),
            is_doubtful: false,
            has_compared: false,
            source: BufReader::new(file),
            seed: 0,
            next: FrameInput::default(),
            ahead: Err(ReadError::Truncated),
            expected: None,
            answers: Vec::new(),
            frames: 0,
        };
        replay.read_header().map_err(|error| error.about(path.display()))?;
        replay.read_ahead();
        replay.check_intact().map(|()| replay)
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
        if version > VERSION {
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
        self.answers.clear();
        self.ahead = loop {
            match format::read_record(&mut self.source, &mut self.next) {
                Ok(Record::Hash(hash)) if self.expected.is_none() && self.frames > 0 => {
                    (self.expected, self.is_doubtful) = (Some(hash), self.is_in_trailing_zeros());
                }
                Ok(Record::Answer(answer)) => self.answers.push(answer),
                Ok(Record::Frame) if self.expected.is_some() || self.frames == 0 => break Ok(()),
                Ok(_) => break Err(ReadError::Damaged),
                Err(ReadError::Damaged) if self.is_in_trailing_zeros() => {
                    break Err(ReadError::Truncated);
                }
                Err(fault) => break Err(fault),
            }
        };
    }

    fn is_in_trailing_zeros(&mut self) -> bool {
        self.source.stream_position().is_ok_and(|position| position > self.zeros)
    }

    fn check_intact(&self) -> Result<()> {
        let error = match &self.ahead {
            Ok(()) | Err(ReadError::Truncated) => return Ok(()),
            Err(ReadError::Io(error)) => unreadable(error),
            Err(ReadError::Damaged) => Error::new(
                ErrorKind::InvalidData,
                format!("it is damaged after {} frames", self.frames),
                "copy it again, as a binary file, or record anew",
            ),
        };
        Err(error.about(self.path.display()))
    }

    /// `None` once the frames have run out.
    pub fn next(&self) -> Option<&FrameInput> {
        self.ahead.is_ok().then_some(&self.next)
    }

    /// Nothing, for a question that the recorded run did not ask.
    pub fn take_answer(&mut self, question: Question, subject: &str) -> Outcome {
        let found = self
            .answers
            .iter()
            .position(|it| it.question == question as u8 && it.subject == subject.as_bytes());
        found.map_or(Ok(None), |at| self.answers.remove(at).outcome)
    }

    pub fn begin_frame(&mut self, frame_input: &mut FrameInput) {
        std::mem::swap(frame_input, &mut self.next);
        self.frames += 1;
        self.read_ahead();
    }

    pub fn end_frame(&mut self, state: Digest) -> Result<()> {
        self.has_compared |= state != Digest::EMPTY;
        self.expected.take_if(|expected| self.is_doubtful && *expected != state);
        match self.expected {
            Some(expected) if expected != state => Err(self.differs("")),
            _ => self.check_intact(),
        }
    }

    /// For a game that has quit in this frame.
    pub fn check_ended(&self) -> Result<()> {
        self.next().map_or(Ok(()), |_| Err(self.differs(": the game quit in it")))
    }

    fn differs(&self, how: &str) -> Error {
        let frame = self.frames - 1;
        let cause = format!("frame {frame} is the first that differs from the recording{how}");
        let remedy = "run the same game with the same arguments and files; it must take time, input \
            and its seed from Palmlight alone";
        Error::new(ErrorKind::ReplayDiffers, cause, remedy).about(self.path.display())
    }

    pub fn summary(&self) -> String {
        let outcome = match (self.has_compared, self.next(), self.expected) {
            (false, ..) => "no scene was drawn, so nothing was compared",
            (_, Some(_), _) => "every hash is equal; the recording goes on",
            (.., None) => "every hash is equal; the recording ends within the last, which has none",
            _ => "every hash is equal",
        };
        format!("replayed {} frames, and {outcome}", self.frames)
    }
}

fn start_of_trailing_zeros(file: &File) -> u64 {
    let Ok(mut end) = file.metadata().map(|file| file.len()) else { return u64::MAX };
    let mut block = [0; 512];
    while end > 0 {
        let start = end.saturating_sub(block.len() as u64);
        let block = &mut block[..(end - start) as usize];
        let _ = file.read_exact_at(block, start);
        match block.iter().rposition(|&byte| byte != 0) {
            Some(last) => return start + last as u64 + 1,
            None => end = start,
        }
    }
    0
}

fn unreadable(error: &std::io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read it: {error}"), "name a recording that exists")
}

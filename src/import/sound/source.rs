//! A sound file's bytes, which many readers can go through at once, and what format they are in.

use crate::import::files::{Input, unreadable};
use crate::import::{damaged, locate};
use crate::{Error, ErrorKind, Result};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Wav,
    Vorbis,
    Flac,
    Mp3,
}

enum Store {
    File(File),
    Bytes(Cow<'static, [u8]>),
}

/// Each clone has its own position.
#[derive(Clone)]
pub(crate) struct SoundSource {
    store: Arc<Store>,
    /// Where the sound begins, after any tags.
    start: u64,
    end: u64,
    position: u64,
    pub(super) format: Format,
}

impl SoundSource {
    pub fn open(path: &Path) -> Result<Self> {
        let path = locate::find(path)?;
        let length = Input::open(&path)?.length;
        Self::new(Store::File(File::open(path).map_err(unreadable)?), length)
    }

    pub fn of_bytes(bytes: Cow<'static, [u8]>) -> Result<Self> {
        let length = Input::new(&*bytes, bytes.len() as u64)?.length;
        Self::new(Store::Bytes(bytes), length)
    }

    fn new(store: Store, end: u64) -> Result<Self> {
        let mut source =
            Self { store: Arc::new(store), start: 0, end, position: 0, format: Format::Mp3 };
        // Taggers put ID3 in front of any format, and some put several.
        for _ in 0..8 {
            let [b'I', b'D', b'3', _, _, flags, a, b, c, d] = source.part(0, 10)?[..] else {
                break;
            };
            let size =
                [a, b, c, d].into_iter().fold(0, |size, byte| size << 7 | u64::from(byte & 0x7f));
            source.start += size + if flags & 0x10 == 0 { 10 } else { 20 };
            if source.start >= end {
                return Err(cut());
            }
        }
        source.format = recognise(&source.part(0, 64)?, source.start > 0)?;
        // The older kind of tag goes at the end.
        if source.format == Format::Flac
            && source.length() > 256
            && source.part(source.length() - 128, 3)? == b"TAG"
        {
            source.end -= 128;
        }
        Ok(source)
    }

    pub(super) fn length(&self) -> u64 {
        self.end - self.start
    }

    /// It is shorter at the end.
    pub(super) fn part(&self, position: u64, length: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        Self { position, ..self.clone() }
            .take(length)
            .read_to_end(&mut bytes)
            .map_err(unreadable)?;
        Ok(bytes)
    }
}

pub(super) fn cut() -> Error {
    damaged("the file is cut short")
}

fn recognise(head: &[u8], is_tagged: bool) -> Result<Format> {
    let has = |at: usize, mark: &[u8]| head.get(at..).is_some_and(|it| it.starts_with(mark));
    let other = match head {
        // A size that is too small for the header itself is one that was never filled in.
        [b'R', b'I', b'F', b'F', 0..36, 0, 0, 0, ..] => {
            return Err(damaged("the WAV file was not finished"));
        }
        _ if has(0, b"RIFF") && has(8, b"WAVE") => return Ok(Format::Wav),
        _ if has(0, b"fLaC") => return Ok(Format::Flac),
        _ if has(0, b"OggS") && has(28, b"OpusHead") => "Opus",
        _ if has(0, b"OggS") && has(29, b"FLAC") => "FLAC in Ogg",
        _ if has(0, b"OggS") => return Ok(Format::Vorbis),
        [0xff, second, ..] if second & 0xf6 == 0xf0 => "AAC",
        [0xff, second, ..] if second & 0xe6 == 0xe2 => return Ok(Format::Mp3),
        [0xff, second, ..] if second & 0xe6 == 0xe4 => "MP2",
        // A tag may be followed by padding.
        _ if is_tagged => return Ok(Format::Mp3),
        _ if has(4, b"ftyp") => "MP4",
        _ if has(0, b"RF64") || has(0, b"RIFX") => "a 64-bit or big-endian WAV",
        _ if has(0, b"FORM") => "AIFF",
        _ if has(0, b"MThd") => "MIDI",
        _ => {
            let cause = "it is not a WAV, Ogg Vorbis, FLAC or MP3 file";
            return Err(Error::new(
                ErrorKind::InvalidData,
                cause,
                "name a sound in one of those formats",
            ));
        }
    };
    Err(unsupported(other))
}

pub(super) fn unsupported(what: &str) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format!("the sound cannot be read: it is {what}"),
        "convert it to Ogg Vorbis, or to plain WAV",
    )
}

impl Read for SoundSource {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let at = self.start.saturating_add(self.position).min(self.end);
        let count = match &*self.store {
            Store::File(file) => {
                let most = (self.end - at).min(buffer.len() as u64) as usize;
                file.read_at(&mut buffer[..most], at)?
            }
            Store::Bytes(bytes) => (&bytes[at as usize..self.end as usize]).read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for SoundSource {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
